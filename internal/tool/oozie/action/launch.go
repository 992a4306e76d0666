package action

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// launch is an action that runs in a working directory of its own, as in Oozie's launcher.
type launch struct {
	*attempt
	// conf is the action's configuration over its job-xml files.
	conf appfile.Conf
	// private is a folder for sengi's own files, beside the working directory.
	private string
	shipped []shipped
}

// shipped is something in the working directory.
type shipped struct {
	uri, name string
	isArchive bool
}

func (s shipped) isJar() bool { return !s.isArchive && strings.HasSuffix(s.name, ".jar") }

func (a *attempt) launch(run func(*launch) error) (err error) {
	l := &launch{attempt: a}
	a.outcome.ExternalID = fmt.Sprintf("%s@%d", a.id(), a.Run)
	scratch, err := a.Storage.ScratchDir()
	if err != nil {
		return err
	}
	startDir := a.Host.Dir
	l.private, a.Host.Dir = scratch, filepath.Join(scratch, "action")
	if err := os.Mkdir(a.Host.Dir, 0o777); err != nil {
		return err
	}
	// Whatever is missing fails the action before <prepare> deletes anything.
	for _, step := range []func() error{l.readConf, l.shipAll, l.checkLauncherClass} {
		if err := step(); err != nil {
			return err
		}
	}
	a.outcome.ExternalStatus = "FAILED/KILLED"
	if err := a.prepare(); err != nil {
		return err
	}
	files := storage.New(a.Settings, a.Host.Dir, io.Discard).Reach(drivers.All())
	defer func() { err = errors.Join(err, files.Close()) }()
	if a.Storage = files; strings.HasPrefix(a.Settings.FS, storage.LocalRoot) {
		// An output with a relative path must not vanish with the working directory.
		a.Storage = files.WithDir(storage.LocalURI(startDir))
	}
	l.setLauncherEnv()
	if err := run(l); err != nil {
		return err
	}
	a.outcome.ExternalStatus = string(workflow.Succeeded)
	return nil
}

// inApp resolves a path as Oozie does those of files: from the application's folder, and on its file system.
func (a *attempt) inApp(name string) string {
	root, _ := storage.Split(a.App.Dir())
	switch ownRoot, _ := storage.Split(name); {
	case ownRoot != "":
		return name
	case path.IsAbs(name):
		return root + name
	}
	return a.App.Dir() + "/" + name
}

func (l *launch) readConf() error {
	l.conf = appfile.Conf{}
	for _, name := range append(workflow.List(l.Conf["oozie.hive.defaults"]), l.Element.Values("job-xml")...) {
		conf, err := appfile.ReadConf(l.Storage, l.inApp(name))
		if err != nil {
			return err
		}
		for _, property := range conf.Names() {
			if l.conf[property], err = l.Scope.Expand(appfile.Trim(conf[property])); err != nil {
				return appfile.Errorf(codeExpression, "the property %s: %w", property, err).At(diag.Position{File: name})
			}
		}
	}
	maps.Copy(l.conf, l.Conf)
	return nil
}

// toolConf is the configuration without what is Oozie's own, or names the cluster.
func (l *launch) toolConf() appfile.Conf {
	conf := maps.Clone(l.conf)
	maps.DeleteFunc(conf, func(name, _ string) bool {
		return strings.HasPrefix(name, "oozie.") || slices.Contains([]string{"fs.defaultFS", "fs.default.name", "mapred.job.tracker", "mapreduce.framework.name"}, name)
	})
	return conf
}

// asOptions gives each property as an option with NAME=value.
func asOptions(option string, conf appfile.Conf) (args []string) {
	for _, name := range conf.Names() {
		args = append(args, option, name+"="+conf[name])
	}
	return args
}

func flagged(option string, values []string) (args []string) {
	for _, value := range values {
		args = append(args, option, value)
	}
	return args
}

// setLauncherEnv applies the variables that the configuration gives the launcher.
func (l *launch) setLauncherEnv() {
	pairs := slices.Concat(workflow.List(l.conf["oozie.launcher.mapred.child.env"]), workflow.List(l.conf["oozie.launcher.mapreduce.map.env"]),
		workflow.List(l.conf["oozie.launcher.yarn.app.mapreduce.am.env"]))
	start := len(pairs)
	for part := range strings.SplitSeq(l.conf["oozie.launcher.env"], ":") {
		if len(pairs) > start && !strings.Contains(part, "=") {
			pairs[len(pairs)-1] += ":" + part
		} else if part != "" {
			pairs = append(pairs, part)
		}
	}
	for _, pair := range pairs {
		l.setVariable(os.Expand(pair, l.Host.Env.Get))
	}
}

// setVariable keeps sengi's tools first on the PATH, so that no script reaches a real cluster's client.
func (l *launch) setVariable(pair string) {
	if list, isPath := strings.CutPrefix(pair, "PATH="); isPath {
		own, _, _ := strings.Cut(l.Host.Env.Get("PATH"), string(os.PathListSeparator))
		pair = "PATH=" + own + string(os.PathListSeparator) + list
	}
	l.Host.Env = l.Host.Env.With(pair)
}

// shipAll fills the working directory, with the script first. The first file of a name wins.
func (l *launch) shipAll() error {
	if script := l.Element.Child("script"); script != nil {
		if script.Value() == "" {
			return script.Errorf(codeNotFound, "<script> is empty")
		}
		if err := l.shipNamed(script.Value(), false); err != nil {
			return err
		}
	}
	for _, kind := range []string{"file", "archive"} {
		for _, item := range workflow.List(strings.Join(l.Element.Values(kind), ",")) {
			if err := l.shipNamed(item, kind == "archive"); err != nil {
				return err
			}
		}
	}
	for _, folder := range append([]string{storage.Join(l.App.Dir(), "lib")},
		workflow.List(l.App.Conf[workflow.LibPathProperty]+","+l.conf["oozie.launcher."+workflow.LibPathProperty])...) {
		if err := l.shipLibrary(folder); err != nil {
			return err
		}
	}
	return nil
}

// shipLibrary takes a folder that need not exist. Most name the share lib of a cluster, whose tools are built in.
func (l *launch) shipLibrary(folder string) error {
	entry, err := l.Storage.Stat(folder)
	entries := []storage.Entry{entry}
	if err == nil && entry.IsDir {
		entries, err = l.Storage.List(entry.URI)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if err == nil && !entry.IsDir {
			err = l.ship(entry, shipped{uri: entry.URI, name: entry.Name()})
		}
	}
	return err
}

// shipNamed takes a path that may end in #NAME.
func (l *launch) shipNamed(item string, isArchive bool) error {
	written, name, _ := strings.Cut(item, "#")
	entry, err := l.Storage.Stat(l.inApp(written))
	if err != nil {
		return err
	}
	return l.ship(entry, shipped{uri: entry.URI, name: cmp.Or(name, entry.Name()), isArchive: isArchive})
}

func (l *launch) has(name string) bool {
	return slices.ContainsFunc(l.shipped, func(file shipped) bool { return file.name == name })
}

func (l *launch) ship(entry storage.Entry, file shipped) error {
	if !filepath.IsLocal(file.name) || filepath.Base(file.name) != file.name {
		return diag.Errorf("%s cannot be the name of a file in the action's directory", file.name)
	}
	if l.has(file.name) {
		return nil
	}
	l.shipped = append(l.shipped, file)
	target := filepath.Join(l.Host.Dir, file.name)
	if !file.isArchive {
		return l.place(entry, target)
	}
	archive, err := l.Storage.Open(entry.URI)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := os.Mkdir(target, 0o777); err != nil {
		return err
	}
	return diag.Locate(storage.Unpack(io.NewSectionReader(archive, 0, archive.Size()), target), diag.Position{File: entry.URI})
}

// place copies a file, so that the action cannot change the application. A jar is only linked, since many are large and few are read.
func (l *launch) place(entry storage.Entry, target string) error {
	if entry.IsDir {
		entries, err := l.Storage.List(entry.URI)
		err = cmp.Or(err, os.Mkdir(target, 0o777))
		for _, inner := range entries {
			if err == nil {
				err = l.place(inner, filepath.Join(target, inner.Name()))
			}
		}
		return err
	}
	if strings.HasSuffix(target, ".jar") {
		if source, err := l.Storage.Direct(entry.URI); err == nil && os.Symlink(source, target) == nil {
			return nil
		}
	}
	source, err := l.Storage.Open(entry.URI)
	if err != nil {
		return err
	}
	defer source.Close()
	// A child that another action forks must not inherit the open file, or the program could not be started.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	copied, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.NewSectionReader(source, 0, source.Size()))
	return errors.Join(err, copied.Close())
}

// jars lists the local paths of the jars in the working directory.
func (l *launch) jars() (paths []string) {
	for _, file := range l.shipped {
		if file.isJar() {
			paths = append(paths, filepath.Join(l.Host.Dir, file.name))
		}
	}
	return paths
}

// writePrivate writes a file for the action's program, and returns its path.
func (l *launch) writePrivate(name, text string) (string, error) {
	name = filepath.Join(l.private, name)
	return name, os.WriteFile(name, []byte(text), 0o600)
}

// writeConf writes the configuration as programs expect to find it.
func (l *launch) writeConf(conf appfile.Conf) (string, error) {
	conf.AddDefaults(appfile.Conf{
		workflow.UserProperty: l.Settings.User, "oozie.job.id": l.JobID, "oozie.action.id": l.id(),
		"mapreduce.job.user.name": l.Settings.User,
	})
	return l.writePrivate("action.xml", conf.XML())
}
