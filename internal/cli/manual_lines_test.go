package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/tool/check"
)

// checkCommandLines finds, without running a shell script, the commands and options in it that do not exist.
// It knows sengi's own commands, the tools as far as `sengi check` reads them, make's targets and the flags of go run and go test.
func checkCommandLines(t *testing.T, place, script string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), place)
	if err != nil {
		t.Error(err)
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return true
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, script[word.Pos().Offset():word.End().Offset()])
		}
		var err error
		switch args := words[1:]; {
		case words[0] == "sengi" && len(args) > 0 && slices.Contains(toolNames(), args[0]):
			call.Args = call.Args[1:]
		case words[0] == "sengi":
			err = checkOwnCommand(args)
		case words[0] == "make":
			err = checkMakeTargets(args)
		case words[0] == "go" && len(args) > 1 && (args[0] == "run" || args[0] == "test"):
			err = checkGoFlags(args[1:])
		}
		if err != nil {
			t.Errorf("%s: %s: %v", place, strings.Join(words, " "), err)
		}
		return true
	})
	var plain strings.Builder
	if err := syntax.NewPrinter().Print(&plain, file); err != nil {
		t.Fatal(err)
	}
	checkToolLines(t, place, plain.String())
}

func checkOwnCommand(args []string) error {
	root := ownCommands()
	command, args, err := root.Traverse(args)
	if err != nil || command.DisableFlagParsing {
		return err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(args); err != nil {
		return err
	}
	if args = command.Flags().Args(); command.HasSubCommands() && len(args) > 0 {
		return fmt.Errorf("there is no command %s", args[0])
	}
	return command.ValidateArgs(args)
}

func checkToolLines(t *testing.T, place, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "lines.sh"), []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	inv := &Invocation{Env: []string{"SENGI_HOME=" + t.TempDir(), "USER=alice"}, Dir: dir}
	var err error
	if inv.Settings, err = settings.Load(inv.sources()); err != nil {
		t.Fatal(err)
	}
	report, err := check.Repository(t.Context(), dir, check.Options{Settings: inv.Settings, Commands: newCheckedTools(inv)})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range report.Files {
		for _, finding := range file.Findings {
			if finding.Verdict >= check.Mistake {
				t.Errorf("%s: %s: %s", place, strings.Split(script, "\n")[max(finding.Line, 1)-1], finding.Message)
			}
		}
	}
}

// readAll joins the repository's files that match some patterns.
func readAll(patterns ...string) string {
	var text strings.Builder
	for _, pattern := range patterns {
		files, _ := filepath.Glob(filepath.Join(repository, pattern))
		for _, file := range files {
			content, _ := os.ReadFile(file)
			text.Write(content)
		}
	}
	return text.String()
}

func checkMakeTargets(args []string) error {
	rules := readAll("Makefile", "make/*.mk")
	for _, arg := range args {
		name, _, isVariable := strings.Cut(arg, "=")
		if isVariable && !strings.Contains(rules, name) || !isVariable && !strings.HasPrefix(name, "-") && !strings.Contains(rules, "\n"+name+":") {
			return fmt.Errorf("no makefile has %s", name)
		}
	}
	return nil
}

func checkGoFlags(args []string) error {
	at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "./") })
	if at < 0 || args[at] == "./..." {
		return nil
	}
	source := readAll(args[at] + "/*.go")
	if source == "" {
		return fmt.Errorf("there is no package %s", args[at])
	}
	for i, arg := range args {
		switch {
		case i > 0 && args[i-1] == "-run":
			for name := range strings.SplitSeq(strings.Split(strings.Trim(arg, "'"), "/")[0], "|") {
				if !regexp.MustCompile(`func \w*` + regexp.QuoteMeta(name)).MatchString(source) {
					return fmt.Errorf("no test is called %s", name)
				}
			}
		case !strings.HasPrefix(arg, "-"), slices.Contains(strings.Fields("-tags -run -v -timeout -short -race"), arg):
		case !strings.Contains(source, `"`+arg[1:]+`"`):
			return fmt.Errorf("%s has no flag %s", args[at], arg)
		}
	}
	return nil
}
