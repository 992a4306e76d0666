package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/tool/check"
)

func checkCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "check DIR", Short: "Say which of a repository's jobs will run, and run none", Args: cobra.ExactArgs(1),
		Long: "Reads the scripts, workflows and configurations under a folder, and gives each a verdict:\n" +
			"native, java, tool (it needs one that sengi does not replace), unknown, mistake or unsupported.\n" +
			"Exits with 1 if any has one of the last three, and with 2 after an error. It writes nothing but its report.",
	}
	form := command.Flags().String("format", "text", "the report's `form`: text, json or html")
	pairs := command.Flags().StringArrayP("param", "p", nil, "`NAME=VALUE` for a parameter, variable or property that the repository does not set")
	names := command.Flags().StringSlice("allow", nil, "`verdicts` that do not fail the check: unknown, mistake or unsupported")
	return command, func(inv *Invocation) int {
		write := map[string]func(*check.Report, io.Writer) error{"text": (*check.Report).WriteText, "json": (*check.Report).WriteJSON, "html": (*check.Report).WriteHTML}[*form]
		if write == nil {
			return inv.Fail(diag.Errorf("--format is text, json or html, and not %q", *form), exitTrouble)
		}
		parameters := map[string]string{}
		for _, pair := range *pairs {
			name, value, isPair := strings.Cut(pair, "=")
			if parameters[name] = value; !isPair {
				return inv.Fail(diag.Errorf("--param takes NAME=VALUE"), exitTrouble)
			}
		}
		var allowed []check.Verdict
		for _, name := range *names {
			at := slices.IndexFunc(check.Verdicts(), func(verdict check.Verdict) bool { return verdict.String() == name })
			if at < 0 {
				return inv.Fail(diag.Errorf("--allow takes unknown, mistake and unsupported, and not %q", name), exitTrouble)
			}
			allowed = append(allowed, check.Verdicts()[at])
		}
		return withSettingsOr(inv, exitTrouble, func(inv *Invocation) int {
			report, err := check.Repository(inv.Context, inv.Path(inv.Args[0]), check.Options{Settings: inv.Settings, Parameters: parameters, Commands: newCheckedTools(inv)})
			if err == nil {
				err = write(report, inv.Stdout)
			}
			if err != nil {
				return inv.Fail(err, exitTrouble)
			} else if !report.Passes(allowed) {
				return exitDifferent
			}
			return 0
		})
	}
}
