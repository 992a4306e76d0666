package cli

import (
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/tool/diff"
)

// The exit codes of diff.
const exitDifferent, exitTrouble = 1, 2

func diffCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "diff A B", Short: "Compare the rows of two outputs or tables, in any order", Args: cobra.ExactArgs(2),
		Long: "Each side is a file, a folder or a glob, among local files or else in the sandbox, or table:NAME for a Hive table.\n" +
			"Exits with 0 if the rows are the same, 1 if they differ, and 2 after an error.\n" +
			"--delimiter, --null, --syntax and --header describe text. Given twice, the first is for A and the second for B.",
	}
	var options diff.Options
	var tolerance diff.Tolerance
	flags := command.Flags()
	flags.StringSliceVarP(&options.Key, "key", "k", nil, "the `columns` that identify a row, by name or by number from 1")
	flags.Float64Var(&tolerance.Relative, "tolerance", 0, "let numbers differ by this `share` of the larger; 0 makes 1.0 equal 1")
	flags.Float64Var(&tolerance.Absolute, "abs-tolerance", 0, "let numbers differ by this `amount`")
	flags.BoolVar(&options.Unordered, "unordered", false, "ignore the order within bags, arrays and maps")
	flags.BoolVar(&options.ValuesOnly, "values-only", false, "ignore the names and types of columns")
	flags.BoolVar(&options.NoFolders, "no-folders", false, "ignore which subfolder or partition a row is in")
	flags.BoolVar(&options.Exact, "exact", false, "compare the rows themselves, and not first their hashes")
	flags.IntVarP(&options.Shown, "show", "n", 10, "the `number` of differences to show")
	delimiters := flags.StringArrayP("delimiter", "d", nil, `the `+"`text`"+` between fields, such as , or \t or \001 (default: guessed)`)
	nulls := flags.StringArray("null", nil, "the `text` of a null; Pig's is '' (default \\N)")
	syntaxes := flags.StringArray("syntax", nil, "`plain`, or csv for quoted fields")
	headers := flags.StringArray("header", nil, "the `number` of lines to skip in each file")
	return command, func(inv *Invocation) int {
		if flags.Changed("tolerance") || flags.Changed("abs-tolerance") {
			options.Tolerance = &tolerance
		}
		if least := min(tolerance.Relative, tolerance.Absolute); !(least >= 0) || tolerance.Relative >= 1 || math.IsInf(tolerance.Absolute, 0) {
			return inv.Fail(diag.Errorf("a tolerance cannot be negative or infinite, and --tolerance must be below 1"), exitTrouble)
		}
		sides, err := diffSides(inv.Args, *delimiters, *nulls, *syntaxes, *headers)
		if err != nil {
			return inv.Fail(err, exitTrouble)
		}
		return withSettingsOr(inv, exitTrouble, func(inv *Invocation) int {
			result, err := diff.Compare(inv.Context, diff.Host{Settings: inv.Settings, Storage: inv.Storage, Warnings: inv.Stderr}, sides, options)
			if err == nil {
				err = result.Print(inv.Stdout)
			}
			if err != nil {
				return inv.Fail(err, exitTrouble)
			} else if !result.Equal() {
				return exitDifferent
			}
			return 0
		})
	}
}

// withSettingsOr is withSettings for a command whose exit code 1 is an answer, and so has another for bad settings.
func withSettingsOr(inv *Invocation, trouble int, command func(*Invocation) int) int {
	started := false
	code := withSettings(inv, func(inv *Invocation) int {
		started = true
		return command(inv)
	})
	if !started {
		return trouble
	}
	return code
}

func diffSides(names, delimiters, nulls, syntaxes, headers []string) (sides [2]diff.Side, err error) {
	if max(len(delimiters), len(nulls), len(syntaxes), len(headers)) > len(sides) {
		return sides, diag.Errorf("an option for text may be given once for both sides, or twice")
	}
	for i := range sides {
		pick := func(values []string, usual string) string {
			if len(values) == 0 {
				return usual
			}
			return values[min(i, len(values)-1)]
		}
		side, syntax := diff.Side{Name: names[i], Delimiter: pick(delimiters, ""), Null: pick(nulls, `\N`)}, pick(syntaxes, "plain")
		if side.CSV = syntax == "csv"; !side.CSV && syntax != "plain" {
			return sides, diag.Errorf("--syntax is plain or csv, and not %q", syntax)
		}
		if side.Header, err = strconv.Atoi(pick(headers, "0")); err != nil || side.Header < 0 {
			return sides, diag.Errorf("--header takes a number of lines")
		}
		if unescaped, err := strconv.Unquote(`"` + side.Delimiter + `"`); err == nil && strings.HasPrefix(side.Delimiter, `\`) {
			side.Delimiter = unescaped
		}
		sides[i] = side
	}
	return sides, nil
}
