package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/examples"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
)

func examplesCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "examples [NAME [DIR]]", Short: "List the example jobs, or copy one out with its data", Args: cobra.MaximumNArgs(2),
		Long: "With no NAME, lists the examples and what each needs. With one, copies it to DIR, which is ./NAME by default,\n" +
			"and says how to run it. The data is invented, and the same each time. No file is ever overwritten.",
		Example: "  sengi examples clickstream\n  sengi run clickstream/job.sh",
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			for _, example := range examples.All() {
				names = append(names, cobra.CompletionWithDesc(example.Name, example.Summary))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	onlyData := command.Flags().Bool("data", false, "write only the example's generated data, to DIR/data")
	return command, func(inv *Invocation) int {
		var err error
		switch {
		case len(inv.Args) > 0:
			err = copyExample(inv, *onlyData)
		case *onlyData:
			return inv.Fail(diag.Errorf("--data needs an example's name").WithHint("`sengi examples` lists them."), exitUsage)
		default:
			err = listExamples(inv.Stdout)
		}
		if err != nil {
			return inv.Fail(err, 1)
		}
		return 0
	}
}

func listExamples(to io.Writer) error {
	all := examples.All()
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tNEEDS\tJOB")
	for _, example := range all {
		fmt.Fprintf(table, "%s\t%s\t%s\n", example.Name, cmp.Or(example.Needs, "nothing"), example.Summary)
	}
	fmt.Fprintf(table, "\nTo copy one here: sengi examples %s\n", all[0].Name)
	return table.Flush()
}

func copyExample(inv *Invocation, onlyData bool) error {
	example, err := examples.Find(inv.Args[0])
	if err != nil {
		return err
	}
	dir := filepath.Clean(inv.Args[len(inv.Args)-1])
	if onlyData {
		return examples.Copy(inv.Path(dir), example.Data())
	}
	files, err := example.Files()
	if err != nil {
		return err
	}
	if err := examples.Copy(inv.Path(dir), files); err != nil {
		return err
	}
	// The bash on a Windows PATH is often that of WSL, which cannot run this binary.
	_, noShell := findShell(inv.Env)
	_, err = io.WriteString(inv.Stdout, exampleSteps(example, dir, noShell == nil && runtime.GOOS != "windows"))
	return err
}

// exampleSteps says what to type once an example is in dir.
func exampleSteps(example examples.Example, dir string, hasShell bool) string {
	text := fmt.Sprintf("Copied %s to %s. ", example.Name, dir)
	needs := example.Needs
	var steps []string
	if example.SetUp != "" {
		steps = append(steps, example.SetUp)
	}
	switch {
	case hasShell:
		steps = append(steps, "sengi run "+typedPath(filepath.Join(dir, "job.sh")))
	case len(example.WithoutShell) > 0:
		steps = append(append(steps, "cd "+typedPath(dir)), example.WithoutShell...)
	default:
		needs = strings.TrimPrefix(needs+" and bash", " and ")
		steps = append(steps, "sengi run "+typedPath(filepath.Join(dir, "job.sh")))
	}
	if needs != "" {
		text += "It needs " + needs + ". "
	}
	return text + "To run it:\n\n  " + strings.Join(steps, "\n  ") + "\n"
}

// typedPath quotes a path for this system's command line, if it needs that.
func typedPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "." + string(filepath.Separator) + path
	}
	switch {
	case !strings.ContainsAny(path, " \t\n!\"#$%&'()*,;<=>?[]^`{|}~") && (runtime.GOOS == "windows" || !strings.Contains(path, `\`)):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return process.Quote(path)
}
