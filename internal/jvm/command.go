package jvm

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/storage"
)

// Launch describes a JVM.
type Launch struct {
	// Files is what the JVM sees through Hadoop's FileSystem, and its default file system is the JVM's.
	Files *storage.Namespace
	// Sources, if any, are compiled as by Compile, and lead the class path.
	Sources fs.FS
	// ClassPath comes after Apache's jars.
	ClassPath []string
	// Options are the JVM's own.
	Options []string
	// Properties are what every new Configuration holds.
	Properties map[string]string
	Main       string
	Args       []string
}

// Command prepares a JVM, which sees no inherited configuration and does not outlive this process.
// The caller gives it a Dir and streams, runs it, and then calls release.
func (r *Runtime) Command(ctx context.Context, launch Launch) (command process.Command, release func(), err error) {
	work, err := workFolder(launch.Files)
	if err != nil {
		return command, nil, err
	}
	classPath := []string{work}
	if launch.Sources != nil {
		classes, err := r.Compile(ctx, launch.Files, launch.Sources)
		if err != nil {
			return command, nil, err
		}
		classPath = append(classPath, classes)
	}
	args := slices.Concat([]string{r.Java, "-Dfile.encoding=UTF-8"}, launch.Options,
		[]string{"-cp", JoinPath(slices.Concat(classPath, r.ClassPath(), launch.ClassPath)), launch.Main}, launch.Args)
	return process.Command{Args: args, Env: r.env, Tied: true}, func() { os.RemoveAll(work) }, nil
}
