package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/tool/examples"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/streaming"
)

// jar is `hadoop jar` and `yarn jar`. Hadoop's own jars are known by their names, and need not exist.
func (inv *Invocation) jar(args []string) int {
	if len(args) == 0 {
		return inv.Fail(diag.Errorf("a jar must be named").WithHint("Usage: %s jar JAR [MAIN_CLASS] [arguments]", inv.Name), 255)
	}
	isHadoops := func(kind string) bool {
		name := filepath.Base(args[0])
		return (strings.HasPrefix(name, "hadoop") || strings.HasPrefix(name, "*")) && strings.Contains(name, kind)
	}
	rest := args[1:]
	// A glob may have matched the jar's sources and tests too.
	for len(rest) > 0 && strings.HasSuffix(rest[0], ".jar") && (isHadoops("stream") || isHadoops("example")) {
		rest = rest[1:]
	}
	switch {
	case isHadoops("stream"):
		return inv.streaming(rest)
	case isHadoops("example") && (len(rest) == 0 || examples.Has(rest[0])):
		return inv.mapReduce(examples.Run, rest)
	}
	return inv.Fail(diag.New(diag.Unsupported, "running the jar %s", args[0]), 255)
}

func (inv *Invocation) streaming(args []string) int {
	code := inv.mapReduce(streaming.Run, args)
	if code != 0 && inv.Context.Err() == nil {
		fmt.Fprintln(inv.Stderr, "Streaming Command Failed!")
	}
	return code
}

func (inv *Invocation) mapReduce(run func(mapreduce.Environment, []string) (int, error), args []string) int {
	host := process.Command{Env: inv.Env, Dir: inv.Dir, Stdout: inv.Stdout, Stderr: process.Shared(inv.Stderr)}
	if code, err := run(mapreduce.Environment{Context: inv.Context, Settings: inv.Settings, Storage: inv.Storage, Host: host}, args); err != nil {
		return inv.Fail(err, code)
	}
	return 0
}
