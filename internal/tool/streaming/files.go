package streaming

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// These list what is shipped from the default file system. The generic options' paths are local.
const (
	cacheFiles    = "mapreduce.job.cache.files"
	cacheArchives = "mapreduce.job.cache.archives"
)

// shippedFiles finds each file, and unpacks each archive. A path may end in #NAME, for its name in a task's directory.
func (j *job) shippedFiles() (files []plan.PlacedFile, err error) {
	for _, property := range []string{mapreduce.Files, cacheFiles, mapreduce.Archives, cacheArchives} {
		namespace := j.Storage
		if property == mapreduce.Files || property == mapreduce.Archives {
			namespace = namespace.Local()
		}
		for _, item := range j.Conf.List(property) {
			written, name, _ := strings.Cut(item, "#")
			entry, err := namespace.Stat(written)
			if err != nil && j.Storage.IsRehearsal() {
				return nil, diag.Errorf("%s: %w", written, fs.ErrNotExist)
			} else if err != nil {
				return nil, missingFile(namespace, written)
			}
			file := plan.PlacedFile{Path: entry.URI, Name: cmp.Or(name, entry.Name())}
			if !filepath.IsLocal(file.Name) || path.Base(file.Name) != file.Name {
				return nil, diag.Errorf("%s cannot be the name of a file in a task's directory", file.Name)
			}
			if (property == mapreduce.Archives || property == cacheArchives) && !j.Storage.IsRehearsal() {
				if file.Path, err = j.Storage.UnpackToScratch(entry.URI); err != nil {
					return nil, diag.Locate(err, diag.Position{File: written})
				}
				file.Local = true
			}
			switch other := slices.IndexFunc(files, func(other plan.PlacedFile) bool { return other.Name == file.Name }); {
			case other < 0:
				files = append(files, file)
			case files[other].Path != file.Path:
				return nil, diag.Errorf("two shipped files are called %s", file.Name).WithHint("Give one another name, as in -files path#other.")
			}
		}
	}
	return files, nil
}

func missingFile(namespace *storage.Namespace, written string) error {
	missing := diag.Errorf("File: %s does not exist", written)
	folder, name := path.Split(written)
	// A folder that cannot be listed suggests nothing.
	entries, _ := namespace.List(cmp.Or(folder, "."))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if meant := alike(name, names); meant != "" {
		return missing.WithHint("The job ships it to its tasks. Did you mean %s?", folder+meant)
	}
	return missing.WithHint("The job ships it to its tasks. Its path starts from the working directory.")
}

// alike returns the file that a name may stand for: a misspelling, or the same with a word more or less, as in wc_mapper.py for mapper.py.
func alike(name string, files []string) string {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file == name })
	stem := func(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
	within := func(a, b string) bool { return len(stem(a)) > 2 && strings.Contains(stem(b), stem(a)) }
	if i := slices.IndexFunc(files, func(file string) bool {
		return path.Ext(file) == path.Ext(name) && (within(name, file) || within(file, name))
	}); i >= 0 {
		return files[i]
	}
	return diag.Nearest(name, files)
}

// shippedFor suggests the shipped file that was meant by a program that is not there, or returns "".
func (j *job) shippedFor(program string) string {
	var names []string
	for _, file := range j.files {
		names = append(names, file.Name)
	}
	if name := path.Base(program); name != program && j.isShipped(name) {
		return name
	}
	return alike(path.Base(program), names)
}

// How many of the working directory's files a task is lent though its command does not name them, and how large.
const (
	maxLentFiles = 200
	maxLentBytes = 128 << 10
)

// filesFor adds to the shipped files copies of those in the working directory, since a job that
// was tried on the local runner finds them there. Links would let a task's scratch files replace them.
func (j *job) filesFor(words []string) []plan.PlacedFile {
	files := slices.Clone(j.files)
	if j.Storage.IsRehearsal() {
		return files
	}
	// A cluster gets only what the job names, since a working directory may hold keys.
	isLocal := j.Settings.Engine == "local"
	// A folder that cannot be listed lends nothing.
	entries, _ := os.ReadDir(j.Host.Dir)
	for _, entry := range entries {
		name := entry.Name()
		info, err := os.Stat(filepath.Join(j.Host.Dir, name))
		switch named := slices.Contains(words, name) || slices.Contains(words, "./"+name); {
		case err != nil || !info.Mode().IsRegular() || j.isShipped(name):
		case len(words) > 0 && name == words[0] && info.Mode()&0o111 == 0 && j.Host.Env.Find(name) != "":
			// Data that is called sort does not hide the program.
		case named || isLocal && info.Size() <= maxLentBytes && len(files) < len(j.files)+maxLentFiles && isReadable(filepath.Join(j.Host.Dir, name)):
			files = append(files, plan.PlacedFile{Path: name, Name: name, Local: true})
		}
	}
	return files
}

func isReadable(path string) bool {
	file, err := os.Open(path)
	return err == nil && file.Close() == nil
}

func (j *job) isShipped(name string) bool {
	return slices.ContainsFunc(j.files, func(file plan.PlacedFile) bool { return file.Name == name })
}

// isFile reports whether a task will find a file of that name.
func (j *job) isFile(name string) bool {
	_, err := j.Storage.Local().Stat(name)
	return err == nil || j.isShipped(name)
}

// locate gives a task's path for a program or its script: the shipped name, or for one in another folder, its own.
func (j *job) locate(program string) string {
	uri, _ := j.Storage.Local().Resolve(program)
	if i := slices.IndexFunc(j.files, func(file plan.PlacedFile) bool { return file.Path == uri }); i >= 0 && path.Base(uri) == j.files[i].Name {
		return j.files[i].Name
	}
	folder, _, isNested := strings.Cut(path.Clean(program), "/")
	if info, err := os.Stat(filepath.Join(j.Host.Dir, program)); isNested && folder != "" && !j.isShipped(folder) && err == nil && info.Mode().IsRegular() {
		return filepath.Join(j.Host.Dir, program)
	}
	return program
}
