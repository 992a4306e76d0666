package check

import (
	"archive/zip"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/tool/hbaseshell"
	"github.com/sengi-project/sengi/internal/tool/jar"
	"github.com/sengi-project/sengi/internal/tool/sqoop"
)

// This file has the kinds of file whose tools do nearly all the checking.

func (v *visit) hbase(source *diag.Source, args []string) {
	problems, needs := hbaseshell.Rehearse(v.ctx, source, args, func(name string) (string, error) {
		file, err := v.include(name, unlisted)
		if err != nil {
			return "", err
		}
		return file.Text, nil
	})
	for _, what := range needs {
		v.need(what)
	}
	for _, err := range problems {
		v.failUnless(isUnknown(diag.From(err).Position.Text), err)
	}
}

// sqoop checks a command line. What is wrong with an option of a file is said in the file too.
func (v *visit) sqoop(args []string, partial bool) {
	var files []*diag.Source
	host := sqoop.Host{Dir: v.onHost(v.dir), ReadFile: func(name string) (source *diag.Source, err error) {
		if partial {
			source, err = v.read(v.file)
		} else if source, err = v.include(name, sqoopOptions); errors.As(err, new(missingFile)) {
			return nil, diag.Errorf("%v, so %w", err, errUnread)
		}
		if err == nil {
			files = append(files, source)
		}
		return source, err
	}}
	for i, arg := range args[:max(len(args)-1, 0)] {
		if slices.Contains([]string{"--target-dir", "--warehouse-dir", "--export-dir"}, arg) {
			v.here().path(args[i+1])
		}
	}
	for _, err := range sqoop.Problems(host, args, partial) {
		message := diag.From(err).Message
		for _, file := range files {
			number := 0
			for line := range strings.Lines(file.Text) {
				number++
				line = strings.Trim(line, " \t\r\n'\"")
				if database := strings.SplitN(line, ":", 3); len(database) == 3 && database[0] == "jdbc" {
					line = "jdbc:" + database[1]
				}
				if (strings.HasPrefix(line, "--") || strings.HasPrefix(line, "jdbc:")) && slices.Contains(strings.Fields(message), line) {
					err = diag.Locate(err, diag.Position{File: file.Name, Line: number})
				}
			}
		}
		v.failUnless(slices.ContainsFunc(args, isUnknown), err)
	}
}

func (v *visit) sqoopOptions(*diag.Source) { v.sqoop([]string{"--options-file", v.Path}, true) }

// site checks the properties that sengi reads, which are Hive's.
func (v *visit) site(source *diag.Source) {
	if path.Base(v.Path) != "hive-site.xml" {
		return
	}
	h, err := v.newHive(v.Path)
	if err == nil {
		err = settings.ReadSiteAlone(v.Path, strings.NewReader(source.Text), func(name, value string) {
			at := max(strings.Index(source.Text, name), 0)
			v.fail(diag.Locate(h.Configure(name, strings.TrimSpace(value)), source.Position(at, at)))
		})
	}
	v.fail(err)
}

func (v *visit) python(source *diag.Source) {
	v.needPython(source.Text)
	for _, imported := range v.file.imports {
		at := max(strings.Index(source.Text, imported), 0)
		if p := v.at(source.Position(at, at)); imported == "org.apache.pig.scripting" {
			p.unknown("this makes its Pig Latin as it runs")
		} else {
			p.tool(imported)
		}
	}
}

func (v *visit) javaSource() {
	v.Verdict, v.Classes = Java, []string{v.file.class}
	refused := [][2]string{
		{"org.apache.flume.interceptor.", "Flume's Java plugins"}, {"org.apache.flume.sink.", "Flume's Java plugins"}, {"org.apache.flume.source.", "Flume's Java plugins"},
		{"org.apache.hadoop.hbase.coprocessor.", "HBase's coprocessors"}, {"org.apache.hadoop.hive.ql.metadata.HiveStorageHandler", "Hive's storage handlers from jars"},
		{"org.apache.oozie.action.ActionExecutor", "Oozie's custom actions"},
	}
	for _, imported := range v.file.imports {
		if strings.HasPrefix(imported, "org.apache.spark.") {
			v.here().tool("Spark")
		}
		for _, pair := range refused {
			if strings.HasPrefix(imported, pair[0]) {
				v.here().add(Unsupported, "sengi does not run "+pair[1], "")
			}
		}
	}
}

// openJar gives use the entries of a jar in the repository.
func (c *checker) openJar(f *file, use func(*zip.Reader)) error {
	open, err := c.root.Open(f.path)
	if err != nil {
		return err
	}
	defer open.Close()
	info, err := open.Stat()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(open, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	use(archive)
	return nil
}

func (v *visit) jar() {
	v.Verdict = Java
	err := v.openJar(v.file, func(archive *zip.Reader) {
		for _, entry := range archive.File {
			if name, isClass := strings.CutSuffix(entry.Name, ".class"); isClass && !strings.Contains(name, "$") {
				v.Classes = append(v.Classes, strings.ReplaceAll(name, "/", "."))
			}
		}
	})
	if err != nil {
		v.here().unknown("this cannot be read as a jar")
	}
}

// mainClass is "" if the jar is not in the repository, or names none.
func (v *visit) mainClass(written string) (class string) {
	if f := v.find(v.dir, written); f != nil {
		// The jar's own visit says if it cannot be read.
		_ = v.openJar(f, func(archive *zip.Reader) { class = jar.MainClassOf(archive) })
	}
	return class
}

// whereIs says where the repository has a class, if it does.
func (c *checker) whereIs(class string) string {
	outer, _, _ := strings.Cut(class, "$")
	if c.jarOf == nil {
		c.jarOf = map[string]string{}
		for _, f := range c.files {
			if f.kind != javaArchive {
				continue
			}
			listing := c.newVisit(f, javaArchive)
			listing.jar()
			for _, name := range listing.Classes {
				if c.jarOf[name] == "" || f.path < c.jarOf[name] {
					c.jarOf[name] = f.path
				}
			}
		}
	}
	if c.jarOf[outer] != "" {
		return "It is in " + c.jarOf[outer] + "."
	}
	for _, f := range c.named[outer[strings.LastIndexByte(outer, '.')+1:]+".java"] {
		if f.class == outer {
			return "Its source is " + f.path + "."
		}
	}
	if javafn.IsApaches(class) || strings.HasPrefix(class, "org.apache.hadoop.") {
		return "If it is Apache's, `sengi java setup` installs it."
	}
	return "The repository has neither its source nor a jar with it."
}
