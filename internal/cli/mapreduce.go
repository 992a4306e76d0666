package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/tool/examples"
	"github.com/sengi-project/sengi/internal/tool/jar"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/streaming"
)

// jar is `hadoop jar` and `yarn jar`. Hadoop's own jars are known by their names, and need not exist.
func (inv *Invocation) jar(args []string) int {
	if len(args) == 0 {
		return inv.Fail(diag.Errorf("a jar must be named").WithHint("Usage: %s jar JAR [MAIN_CLASS] [arguments]", inv.Name), 255)
	}
	if rest, isMahouts := inv.mahoutJob(args); isMahouts {
		return inv.mahout(inv.Storage, rest)
	}
	isHadoops := func(kind string) bool { return isHadoopsJar(args[0], kind) }
	rest := args[1:]
	// A glob may have matched the jar's sources and tests too.
	for len(rest) > 0 && strings.HasSuffix(rest[0], ".jar") && (isHadoops("stream") || isHadoops("example")) {
		rest = rest[1:]
	}
	if command, ok := inv.hipiJar(args[0]); ok {
		return inv.hipi(command, filepath.Base(args[0]), rest)
	}
	switch {
	case isHBaseJar(args[0]):
		return inv.hbaseJar(rest)
	case isSpatialJob(args):
		return inv.shadoop(args[1:])
	case isHadoops("stream"):
		return inv.streamingWith(args[0], rest)
	case isHadoops("example") && (len(rest) == 0 || examples.Has(rest[0]) || mapreduce.AsksForHelp(rest)):
		return inv.mapReduce(inv.orRealJar(examples.Run, args[0]), rest)
	case isHadoops("example"):
		if file := inv.realJar(args[0]); file != "" {
			return inv.mapReduce(inv.inJava(jar.Run), append([]string{file}, rest...))
		}
		return inv.Fail(diag.New(diag.Unsupported, "the example %s is not built in, and there is no real jar at %s", rest[0], args[0]).
			WithHint("Give the path of the real jar, or leave out the example's name to list those that are built in."), 255)
	}
	return inv.mapReduce(inv.inJava(jar.Run), args)
}

func isHadoopsJar(path, kind string) bool {
	name := filepath.Base(path)
	return (strings.HasPrefix(name, "hadoop") || strings.HasPrefix(name, "*")) && strings.Contains(name, kind)
}

func (inv *Invocation) streaming(args []string) int {
	return inv.streamingWith("hadoop-streaming*.jar", args)
}

func (inv *Invocation) streamingWith(jarName string, args []string) int {
	var failure error
	code := inv.mapReduce(func(env mapreduce.Environment, args []string) (code int, _ error) {
		code, failure = inv.orRealJar(streaming.Run, jarName)(env, args)
		return code, failure
	}, args)
	// The real jar says this itself.
	if failure != nil && !errors.Is(failure, mapreduce.ErrSaid) && inv.Context.Err() == nil {
		fmt.Fprintln(inv.Stderr, "Streaming Command Failed!")
	}
	return code
}

func (inv *Invocation) mapReduce(run mapReduceTool, args []string) int {
	host := process.Command{Env: inv.Env, Dir: inv.Dir, Stdout: inv.Stdout, Stderr: process.Shared(inv.Stderr)}
	if code, err := run(mapreduce.Environment{Context: inv.Context, Settings: inv.Settings, Storage: inv.Storage, Host: host}, args); errors.Is(err, mapreduce.ErrSaid) {
		return code
	} else if err != nil {
		return inv.Fail(err, code)
	}
	return 0
}
