package javafn

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/storage"
)

// TempDir makes a folder that lasts no longer than the run.
func (p *Pool) TempDir() (string, error) { return jvm.WorkFolder(p.files) }

// Load has a LoadFunc or an InputFormat copy its records to files in a new TempDir. The caller may remove them.
func (p *Pool) Load(site *Site) (files []format.Input, err error) {
	folder, err := p.TempDir()
	if err != nil {
		return nil, err
	}
	written, err := p.Run(site, folder)
	for _, name := range written.Texts() {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		}
		files = append(files, format.Input{URI: storage.LocalURI(name), Size: info.Size()})
	}
	return files, err
}

// RemoveLoaded removes files that Load gave. What stays goes with the run's scratch folder.
func RemoveLoaded(files []format.Input) {
	for _, file := range files {
		_ = os.Remove(storage.HostPath(file.URI))
	}
}

// local gives a path to a file or a folder, which is copied once if it is not on this machine's own file system.
func (p *Pool) local(entry storage.Entry) (string, error) {
	if storage.IsLocal(entry.URI) {
		return storage.HostPath(entry.URI), nil
	}
	version := entry.URI + " " + entry.ModTime.String()
	if copied, ok := p.copies[version]; ok {
		return copied, nil
	}
	folder, err := p.TempDir()
	if err != nil {
		return "", err
	}
	if p.copies == nil {
		p.copies = map[string]string{}
	}
	copied := filepath.Join(folder, entry.Name())
	if err = p.copy(entry, copied); err == nil {
		p.copies[version] = copied
	}
	return copied, err
}

func (p *Pool) copy(entry storage.Entry, to string) error {
	if entry.IsDir {
		children, err := p.files.List(entry.URI)
		err = cmp.Or(err, os.Mkdir(to, 0o777))
		for i := 0; err == nil && i < len(children); i++ {
			err = p.copy(children[i], filepath.Join(to, children[i].Name()))
		}
		return err
	}
	source, err := p.files.Open(entry.URI)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, io.NewSectionReader(source, 0, source.Size()))
	return errors.Join(err, target.Close())
}

// ClassPath is what some names of jars stand for.
type ClassPath struct {
	// Jars are for Site.Jars.
	Jars []string
	// Missing are the names that match nothing. They matter only if a class is not found.
	Missing []string
}

// FindJars takes globs, which are local unless they have a scheme.
func (p *Pool) FindJars(names []string) (found ClassPath, err error) {
	if p.files.IsRehearsal() {
		return found, nil
	}
	for _, name := range names {
		// A name on a host that sengi cannot reach, or in Ivy, is as good as missing.
		matches, _ := p.files.Local().Glob(name)
		if len(matches) == 0 {
			found.Missing = append(found.Missing, name)
		}
		for _, match := range matches {
			jar, err := p.local(match)
			if err != nil {
				return found, err
			}
			if !slices.Contains(found.Jars, jar) {
				found.Jars = append(found.Jars, jar)
			}
		}
	}
	return found, nil
}

// Hint says which jars are missing, or is empty.
func (c ClassPath) Hint() string {
	if len(c.Missing) == 0 {
		return ""
	}
	return "These jars do not exist: " + strings.Join(c.Missing, ", ") + "."
}

// Has reports, without Java, whether a class is in one of some jars or folders.
func (p *Pool) Has(in ClassPath, class string) bool {
	name := strings.ReplaceAll(class, ".", "/") + ".class"
	return fs.ValidPath(name) && slices.ContainsFunc(in.Jars, func(jar string) bool {
		if _, err := os.Stat(filepath.Join(jar, filepath.FromSlash(name))); err == nil {
			return true
		}
		return p.entriesOf(jar)[name]
	})
}

// IsApaches reports whether a class is in a package of Pig's or of Hive's.
func IsApaches(class string) bool {
	return strings.HasPrefix(class, "org.apache.pig.") || strings.HasPrefix(class, "org.apache.hadoop.hive.") || strings.HasPrefix(class, "org.apache.hive.")
}

// InApacheJars reports whether the jars of Pig or of Hive are installed, and have a class.
func (p *Pool) InApacheJars(class string) bool {
	if !IsApaches(class) {
		return false
	}
	installed := jvm.Runtime{Folders: jvm.FindJars(p.settings, p.host.Env, p.set)}
	own := ClassPath{Jars: slices.DeleteFunc(installed.Jars(), func(jar string) bool { return !strings.HasPrefix(filepath.Base(jar), string(p.set)) })}
	return p.Has(own, class)
}

// entriesOf finds none in what is not a jar, as Java does.
func (p *Pool) entriesOf(jar string) map[string]bool {
	if p.entries[jar] != nil {
		return p.entries[jar]
	}
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return nil
	}
	defer archive.Close()
	if p.entries == nil {
		p.entries = map[string]map[string]bool{}
	}
	p.entries[jar] = map[string]bool{}
	for _, file := range archive.File {
		p.entries[jar][file.Name] = true
	}
	return p.entries[jar]
}

// Place puts a file of a namespace in the JVM's working directory, as the distributed cache does.
// What follows a # is its name there. No job may be under way.
func (p *Pool) Place(from *storage.Namespace, written string) error {
	source, name, _ := strings.Cut(written, "#")
	if name = cmp.Or(name, path.Base(source)); !filepath.IsLocal(name) || filepath.Base(name) != name {
		return diag.Errorf("%q cannot be a file's name in a function's working directory", name)
	}
	entry, err := from.Stat(source)
	if err != nil {
		return err
	}
	local, err := p.local(entry)
	if err != nil || local == cmp.Or(p.placed[name], filepath.Join(p.host.Dir, name)) {
		return err
	}
	if p.placed == nil {
		p.placed = map[string]string{}
	}
	p.placed[name] = local
	// A JVM cannot change its directory.
	p.Close()
	return nil
}

// workingDir is the host's or, once files have been placed, a folder with links to those and to what the host's holds.
func (p *Pool) workingDir() (string, error) {
	if len(p.placed) == 0 {
		return p.host.Dir, nil
	}
	dir, err := p.TempDir()
	for name, local := range p.placed {
		if err == nil {
			err = os.Symlink(local, filepath.Join(dir, name))
		}
	}
	// A directory that cannot be listed has nothing to offer.
	own, _ := os.ReadDir(p.host.Dir)
	for _, entry := range own {
		if name := entry.Name(); err == nil && p.placed[name] == "" {
			err = os.Symlink(filepath.Join(p.host.Dir, name), filepath.Join(dir, name))
		}
	}
	return dir, err
}
