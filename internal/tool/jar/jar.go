// Package jar runs users' MapReduce programs on Hadoop's own jars and its local runner.
package jar

import (
	"archive/zip"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

//go:embed java
var sources embed.FS

// The exit codes of RunJar's own complaints, and of a JVM that could not run its class.
const (
	exitNoJar  = 255
	exitFailed = 1
)

// Run is `hadoop jar`: args start with the jar. It returns the program's exit code, or that which goes with its error.
func Run(env mapreduce.Environment, args []string) (code int, err error) {
	name := args[0]
	if !filepath.IsAbs(name) {
		name = filepath.Join(env.Host.Dir, name)
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return exitNoJar, diag.Errorf("JAR does not exist or is not a normal file: %s", name)
	}
	archive, err := zip.OpenReader(name)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return exitFailed, diag.Errorf("Error opening job jar: %s: %w", name, err)
	}
	defer archive.Close()
	// As in RunJar, the manifest's choice comes before the command line's.
	class := attribute(archive, "Main-Class")
	if class == "" && len(args) < 2 {
		return exitNoJar, diag.Errorf("%s does not name its main class", args[0]).WithHint("Usage: hadoop jar JAR MAIN_CLASS [arguments]")
	} else if class == "" {
		class = args[1]
	}
	if env.Host.Env.Get("HADOOP_CLASSPATH") == "" {
		if err := findClass(archive, args[0], class); err != nil {
			return exitFailed, err
		}
	}
	return launch(env, fmt.Sprintf("the class %s in %s", class, args[0]), filepath.Base(name), "org.apache.hadoop.util.RunJar", args)
}

// RunClass is `hadoop CLASS`: args start with a class on HADOOP_CLASSPATH.
func RunClass(env mapreduce.Environment, args []string) (code int, err error) {
	return launch(env, "the class "+args[0], args[0], args[0], args[1:])
}

// RunMain is RunClass with options for the JVM, and with user to name the program in errors.
func RunMain(env mapreduce.Environment, user, class string, options, args []string) (code int, err error) {
	return launch(env, user, class, class, args, options...)
}

// MainClass is the one that a jar's manifest names, or "" if it cannot tell.
func MainClass(name string) string {
	archive, err := zip.OpenReader(name)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return ""
	}
	defer archive.Close()
	return MainClassOf(archive)
}

// MainClassOf is MainClass for a jar that is open.
func MainClassOf(archive fs.FS) string { return attribute(archive, "Main-Class") }

// attribute reads a line of the manifest, which a jar need not have.
func attribute(archive fs.FS, name string) string {
	file, err := archive.Open("META-INF/MANIFEST.MF")
	if err != nil {
		return ""
	}
	defer file.Close()
	// The main section comes first, and may be followed by a digest of every class.
	manifest, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	for line := range strings.Lines(strings.NewReplacer("\r\n ", "", "\n ", "").Replace(string(manifest))) {
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// findClass fails if the main class is not in the jar, and could be nowhere else.
func findClass(archive *zip.ReadCloser, jar, class string) error {
	class = strings.ReplaceAll(class, "/", ".")
	var classes []string
	for _, file := range archive.File {
		if strings.HasSuffix(file.Name, ".jar") {
			return nil
		} else if name, isClass := strings.CutSuffix(strings.TrimPrefix(file.Name, "classes/"), ".class"); isClass {
			classes = append(classes, strings.ReplaceAll(name, "/", "."))
		}
	}
	if slices.Contains(classes, class) || strings.HasPrefix(class, "org.apache.") || strings.HasPrefix(class, "classes.") || attribute(archive, "Class-Path") != "" {
		return nil
	}
	missing, meant := diag.Errorf("ClassNotFoundException: %s has no class %s", jar, class), diag.Nearest(class, classes)
	simple := func(name string) string { return name[strings.LastIndex(name, ".")+1:] }
	if i := slices.IndexFunc(classes, func(name string) bool { return simple(name) == simple(class) }); i >= 0 {
		meant = classes[i]
	}
	if meant == "" {
		return missing.WithHint("The main class comes after the jar, unless the jar's manifest names it.")
	}
	return missing.WithHint("Did you mean %s?", meant)
}

// leastHeap holds Hadoop and one task's sort buffer.
const leastHeap = 512 << 20

// launch starts main. User names it in errors, and jobName stands in for a job without a name.
func launch(env mapreduce.Environment, user, jobName, main string, args []string, options ...string) (code int, err error) {
	host := env.Host
	java, err := jvm.Find(env.Settings, host.Env, jvm.Hadoop, user)
	if err != nil {
		return exitFailed, err
	}
	ctx, stop := context.WithCancelCause(env.Context)
	defer stop(nil)
	jobs := &jobs{env: env, defaultName: jobName, stop: stop, running: map[string]*job{}}
	command, release, err := java.Command(ctx, jvm.Launch{
		Files: env.Storage, Sources: sources, Calls: jobs.calls(), Deleted: jobs.noteDeleted, Main: main, Args: args,
		// Java 8 keeps com.sun.tools.javac.Main in tools.jar.
		ClassPath: append(UserClassPath(host.Env.Get("HADOOP_CLASSPATH")), filepath.Join(java.Home(), "lib", "tools.jar")),
		Resources: map[string]string{"META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider": "sengi.Runner$Provider\n"},
		Options: slices.Concat([]string{fmt.Sprintf("-Xmx%dm", max(env.Settings.Memory, leastHeap)>>20), fmt.Sprint("-Dsengi.threads=", env.Settings.Threads)},
			strings.Fields(host.Env.Get("HADOOP_OPTS")), strings.Fields(host.Env.Get("HADOOP_CLIENT_OPTS")), options),
		Properties: map[string]string{
			"mapreduce.client.completion.pollinterval": "50", "mapreduce.client.progressmonitor.pollinterval": "50",
			"mapreduce.client.libjars.wildcard": "false", "hadoop.service.shutdown.timeout": "365d",
			// Where the output cannot be staged, this keeps it out of sight until the job has succeeded.
			"mapreduce.fileoutputcommitter.algorithm.version": "1",
		},
	})
	if err != nil {
		return exitFailed, err
	}
	command.Dir, command.Stdin, command.Stdout, command.Stderr = host.Dir, host.Stdin, host.Stdout, host.Stderr
	input, isFile := host.Stdin.(*os.File)
	command.Group = !isFile || !term.IsTerminal(int(input.Fd()))
	code, err = command.Run(ctx)
	release()
	if code != 0 && jobs.takenOutput != "" {
		diag.Print(host.Stderr, storage.OutputExists(jobs.takenOutput))
	}
	if err := cmp.Or(jobs.close(), env.Context.Err(), err); err != nil {
		return exitFailed, err
	}
	return code, nil
}

// UserClassPath splits HADOOP_CLASSPATH.
func UserClassPath(variable string) []string {
	return slices.DeleteFunc(filepath.SplitList(variable), func(entry string) bool { return entry == "" })
}
