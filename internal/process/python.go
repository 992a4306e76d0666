package process

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// PythonAudit is the module that checks code written for Python 2 while Python 3 runs it.
//
//go:embed python/sengi_audit.py
var PythonAudit string

//go:embed python/sengi_checked.py
var checkedLauncher string

// needsChecks is sengi_checked.py's status for a script that may be Python 2 code.
const needsChecks = 3

// readsScript fails if its Python cannot read a file. Python 2's compile does not ask for an encoding, though its launcher does.
const readsScript = `import re, sys
text = open(sys.argv[1], "rb").read()
if sys.version_info[0] == 2 and not re.match("\xef\xbb\xbf|(.*\n)?.*coding[:=]", text): text.decode("ascii")
compile(text.replace(b"\r\n", b"\n") + b"\n", "script", "exec")`

// python picks what plain `python` stands for, as docs/mapreduce.md lists.
func (c Command) python(ctx context.Context, args []string) ([]string, error) {
	candidates, probe := []string{"python", "python2.7", "python2"}, []string{"-S", "-c", "pass"}
	script := slices.IndexFunc(args, func(arg string) bool { return c.start(arg) != nil })
	if chosen := strings.Fields(c.Env.Get("SENGI_PYTHON")); len(chosen) > 0 {
		candidates, args, script = chosen[:1], append(chosen[1:], args...), -1
	} else if script < 0 || slices.Contains(args[:script], "-c") || slices.Contains(args[:script], "-m") {
		candidates, script = append(candidates, "python3"), -1
	} else if named := InterpreterOf(string(c.start(args[script]))); named != nil && strings.Contains(named[0], "python3") {
		candidates, script = []string{"python3", "python"}, -1
	} else {
		probe = []string{"-S", "-c", readsScript, args[script]}
	}
	for _, candidate := range candidates {
		if program := c.Env.Find(candidate); program != "" && c.try(ctx, new(Tail), append([]string{program}, probe...)) == 0 {
			return append([]string{program}, args...), nil
		}
	}
	if program := c.Env.Find("python3"); program != "" && script >= 0 {
		return c.checkedPython(ctx, append([]string{program}, args[:script]...), args[script:])
	}
	return nil, diag.Errorf("no Python was found that can run it").WithHint("sengi tried %s. Install one, or name it in SENGI_PYTHON.", strings.Join(candidates, ", "))
}

func (c Command) checkedPython(ctx context.Context, python3, script []string) ([]string, error) {
	launch := func(mode string) []string {
		return slices.Concat(python3, []string{"-c", checkedLauncher, PythonAudit, mode}, script)
	}
	var said Tail
	switch c.try(ctx, &said, launch("check")) {
	case 0:
		return slices.Concat(python3, script), nil
	case needsChecks:
		if c.Stderr != nil {
			diag.Print(c.Stderr, diag.New(diag.Warning, "%s may be Python 2 code, and there is no Python 2 here, so Python 3 runs it", script[0]).
				WithHint("The job stops at any difference that sengi knows of. If it is Python 3 code, run it as python3."))
		}
		return launch("run"), nil
	default:
		return nil, diag.Errorf("Python 3 cannot run %s", script[0]).WithHint("%s", said.String())
	}
}

// try gives a program's exit status, or -1 if it did not start.
func (c Command) try(ctx context.Context, stderr *Tail, args []string) int {
	code, err := Command{Args: args, Env: c.Env, Dir: c.Dir, Stderr: stderr}.Run(ctx)
	if err != nil {
		return -1
	}
	return code
}
