package jvm

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/storage"
)

// Compile gives a folder with the classes of every .java file in sources, which must be Java 8. They are compiled against
// the runtime's jars and the folders of earlier calls, once for each version of the sources and the jars, by whichever process asks first.
func (r *Runtime) Compile(ctx context.Context, files *storage.Namespace, sources fs.FS, classPath ...string) (string, error) {
	hash := xxh3.New()
	fmt.Fprintln(hash, r.Jars())
	for _, compiled := range classPath {
		// Its name is such a hash, and stays when sengi's folder is moved or copied.
		fmt.Fprintln(hash, filepath.Base(compiled))
	}
	var names []string
	err := fs.WalkDir(sources, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".java") {
			return err
		}
		text, err := fs.ReadFile(sources, name)
		fmt.Fprintln(hash, name, xxh3.Hash128(text))
		names = append(names, filepath.FromSlash(name))
		return err
	})
	if err != nil {
		return "", err
	}
	classes := r.settings.Home.System("java", fmt.Sprintf("%016x", hash.Sum64()))
	if isFolder(classes) {
		return classes, nil
	}
	unlock, err := files.Lock(ctx, "the Java compiler", storage.Exclusive)
	if err != nil {
		return "", err
	}
	defer unlock()
	if isFolder(classes) {
		return classes, nil
	}
	work, err := WorkFolder(files)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.CopyFS(filepath.Join(work, "sources"), sources); err != nil {
		return "", err
	}
	if err := r.javac(ctx, work, names, classPath); err != nil {
		return "", err
	}
	if _, err := r.settings.Home.MakeSystem("java"); err != nil {
		return "", err
	}
	return classes, os.Rename(filepath.Join(work, "classes"), classes)
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// WorkFolder makes a folder that goes when files is closed, or after a crash.
func WorkFolder(files *storage.Namespace) (string, error) {
	scratch, err := files.ScratchDir()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(scratch, "java")
}

// Home is the folder of the JDK, or of the bare runtime.
func (r *Runtime) Home() string {
	java, err := filepath.EvalSymlinks(r.Java)
	if err != nil {
		java = r.Java
	}
	home := filepath.Dir(filepath.Dir(java))
	// Java 8 keeps its runtime inside the JDK.
	if filepath.Base(home) == "jre" {
		return filepath.Dir(home)
	}
	return home
}

func (r *Runtime) javac(ctx context.Context, work string, names, classPath []string) error {
	javac := r.env.Find(filepath.Join(r.Home(), "bin", "javac"), "javac")
	if javac == "" {
		return diag.Errorf("%s needs Java, and %s has no compiler for sengi's part of it", r.user, r.Java).
			WithHint("Install a JDK, not only a runtime, and put it on the PATH or in JAVA_HOME.")
	}
	classes := filepath.Join(work, "classes")
	if err := os.Mkdir(classes, 0o777); err != nil {
		return err
	}
	args := []string{javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", classes,
		"-cp", JoinPath(slices.Concat(classPath, r.ClassPath()))}
	// Classes for Java 8 run on whichever Java comes next, if they are also bound to its library.
	if _, err := os.Stat(filepath.Join(filepath.Dir(javac), "..", "lib", "ct.sym")); err == nil && r.Version() > 8 {
		args = append(args, "--release", "8")
	} else {
		args = append(args, "-source", "8", "-target", "8")
	}
	var said bytes.Buffer
	code, err := process.Command{Args: append(args, names...), Env: withUTF8(r.env), Dir: filepath.Join(work, "sources"), Stdout: &said, Stderr: &said, Tied: true}.Run(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil && code != 0:
		return diag.Errorf("cannot compile sengi's Java against the jars in %s:\n%s", strings.Join(r.Folders, ", "), bytes.TrimSpace(said.Bytes())).
			WithHint("`sengi java setup` gets jars that are known to work.")
	}
	return err
}

// Version is Java's major version, or 0 if its folder does not say.
func (r *Runtime) Version() (major int) {
	release, _ := os.ReadFile(filepath.Join(r.Home(), "release"))
	_, version, _ := strings.Cut(string(release), `JAVA_VERSION="`)
	_, _ = fmt.Sscanf(strings.TrimPrefix(version, "1."), "%d", &major)
	return major
}
