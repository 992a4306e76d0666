package mapreduce

import (
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// Option applies the first of args if it is one of GenericOptionsParser's or --show-shuffle, and says how many words it took.
func (j *Job) Option(args []string) (int, error) {
	if settings.PlainOption(args[0], func(option string) bool { return option == "--show-shuffle" }) == "--show-shuffle" {
		j.ShowShuffle = true
		return 1, nil
	}
	name, value, words, err := settings.GenericOption(args)
	switch {
	case err != nil || words == 0:
		return 0, err
	case name == "D":
		// Hadoop passes over a word with no equals sign, and so runs the job without the property.
		property, value, ok := strings.Cut(value, "=")
		if !ok {
			return 0, diag.Errorf("-D %s gives the property no value", property).WithHint("Write -D %s=VALUE, with no spaces around the equals sign.", property)
		}
		j.Set(property, value)
	case name == "conf":
		err = j.ReadConf(value)
	case name == "fs":
		j.Set("fs.defaultFS", value)
	case name == "files":
		j.Add(Files, value)
	case name == "archives":
		j.Add(Archives, value)
	}
	return words, err
}

// ReadConf sets the properties of a local XML file.
func (j *Job) ReadConf(path string) error {
	file, err := j.Storage.Local().Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	uri, err := j.Storage.Local().Resolve(path)
	if err != nil {
		return err
	}
	return settings.ReadSite(uri, io.NewSectionReader(file, 0, file.Size()), j.Set)
}

// Options applies the generic options that args starts with, and returns the rest.
func (j *Job) Options(args []string) ([]string, error) {
	for len(args) > 0 {
		words, err := j.Option(args)
		if err != nil {
			return nil, err
		} else if words == 0 {
			break
		}
		args = args[words:]
	}
	return slices.Clone(args), j.ChooseFileSystem()
}

// ChooseFileSystem follows -fs and the properties of S3, once the options have been read.
func (j *Job) ChooseFileSystem() error {
	for name := range j.values {
		if strings.HasPrefix(name, "fs.") {
			j.Storage.Configure(name, j.Get(name, ""))
		}
	}
	uri := j.Get("fs.defaultFS", "")
	if uri == "" {
		return nil
	}
	view, err := j.Storage.WithDefault(uri)
	if err == nil {
		j.Storage = view
	}
	return err
}

// ClassName returns the last part of the name of one of Hadoop's own classes, and any other name whole.
func ClassName(class string) string {
	if class = strings.TrimSpace(class); strings.HasPrefix(class, "org.apache.hadoop.") {
		return class[strings.LastIndex(class, ".")+1:]
	}
	return class
}

// JavaClass is the failure of a job that names a class which only a JVM can run.
type JavaClass struct{ Role, Name string }

func (c *JavaClass) Error() string { return "the " + c.Role + " " + c.Name + ", which is a Java class" }

// NeedsJava fails the job with a JavaClass.
func (j *Job) NeedsJava(role, class string) {
	j.Fail(diag.New(diag.Unsupported, "%w", &JavaClass{role, class}))
}
