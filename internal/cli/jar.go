package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/tool/jar"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// namesClass reports whether a word that is no command of the launcher is meant as a Java class, and not a slip of the finger.
func (inv *Invocation) namesClass(word, pathVariable string) bool {
	isName := regexp.MustCompile(`^[\pL_$][\pL\d_$]*(\.[\pL_$][\pL\d_$]*)*$`).MatchString(word)
	return isName && (strings.Contains(word, ".") || word != strings.ToLower(word) || inv.Getenv(pathVariable) != "")
}

// javaClass is `hadoop CLASS`.
func (inv *Invocation) javaClass(args []string) int {
	return inv.mapReduce(inv.inJava(jar.RunClass), args)
}

// classPath is `hadoop classpath`.
func (inv *Invocation) classPath(args []string) int {
	expands := slices.Equal(args, []string{"--glob"})
	if len(args) > 0 && !expands {
		return inv.Fail(diag.New(diag.Unsupported, "%s classpath %s", inv.Name, args[0]).WithHint("Usage: %s classpath [--glob]", inv.Name), 1)
	}
	java, err := jvm.Find(inv.Settings, inv.Env, jvm.Hadoop, "`"+inv.Name+" classpath`")
	if err != nil {
		return inv.Fail(err, 1)
	}
	entries := java.ClassPath()
	for _, entry := range jar.UserClassPath(inv.Getenv("HADOOP_CLASSPATH")) {
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	if expands {
		entries = jvm.Expand(entries, inv.Dir)
	} else if len(entries) == 1 {
		// A shell would expand a lone wildcard in `javac -cp $(hadoop classpath)`.
		entries = append(entries, java.Folders[0])
	}
	return inv.printPath(entries, nil)
}

type mapReduceTool func(mapreduce.Environment, []string) (int, error)

// inJava passes standard input to a Java program, and its exit code back.
func (inv *Invocation) inJava(run mapReduceTool) mapReduceTool {
	return func(env mapreduce.Environment, args []string) (int, error) {
		env.Host.Stdin = inv.Stdin
		code, err := run(env, args)
		if err == nil && code != 0 {
			err = mapreduce.ErrSaid
		}
		return code, err
	}
}

// orRealJar hands a job to Hadoop's own jar, if that is a file, when the built-in tool finds that it names a Java class.
func (inv *Invocation) orRealJar(builtIn mapReduceTool, name string) mapReduceTool {
	return func(env mapreduce.Environment, args []string) (int, error) {
		code, err := builtIn(env, args)
		if _, needsJava := errors.AsType[*mapreduce.JavaClass](err); !needsJava {
			return code, err
		}
		if name = inv.realJar(name); name == "" {
			return code, diag.From(err).WithHint("Only Hadoop's own jar can run it. Give `hadoop jar` the path of a real one.")
		}
		code, failure := inv.inJava(jar.Run)(env, append([]string{name}, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--show-shuffle" })...))
		if failure != nil && !errors.Is(failure, mapreduce.ErrSaid) && env.Context.Err() == nil {
			fmt.Fprintf(inv.Stderr, "note: the job needs Java for %s\n", diag.From(err).Message)
		}
		return code, failure
	}
}

// realJar gives the file of one of Hadoop's jars, or "". Under `sengi run`, $HADOOP_HOME is sengi, so the real install is tried too.
func (inv *Invocation) realJar(name string) string {
	// `sengi run` puts empty jars under $HADOOP_HOME.
	isReal := func(info os.FileInfo) bool { return info.Mode().IsRegular() && info.Size() != int64(len(emptyJar)) }
	if info, err := os.Stat(inv.Path(name)); err == nil && isReal(info) {
		return name
	}
	for _, root := range slices.Concat(inv.Settings.Jars, jvm.Installs(inv.Env)) {
		for _, folder := range []string{".", "share/hadoop/tools/lib", "share/hadoop/mapreduce"} {
			found, _ := filepath.Glob(filepath.Join(root, filepath.FromSlash(folder), filepath.Base(name)))
			for _, file := range found {
				if info, err := os.Stat(file); err == nil && isReal(info) {
					return file
				}
			}
		}
	}
	return ""
}
