package cli

import (
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/settings"
)

// helpPages has an example for every command, and the usage of each that does not print its own. A page is:
//
//	== COMMAND, COMMAND... | FILE IN docs
//	Text, in which $0 is the command. If it does not start with "Usage:", it follows the command's own usage.
//	$ an example
//
// "TOOL *" stands for each subcommand that an example names, which prints a usage of its own. "TOOL ..." does too, but the tool's usage covers them all.
//
//go:embed help.txt
var helpPages string

type helpPage struct {
	commands, examples []string
	text, manual       string
}

func readHelpPages() (pages []helpPage) {
	for line := range strings.Lines(helpPages) {
		if heading, starts := strings.CutPrefix(line, "== "); starts {
			commands, manual, _ := strings.Cut(strings.TrimSpace(heading), " | ")
			pages = append(pages, helpPage{commands: strings.Split(commands, ", "), manual: manual})
		} else if page := &pages[len(pages)-1]; strings.HasPrefix(line, "$ ") {
			page.examples = append(page.examples, strings.TrimSpace(line[2:]))
		} else {
			page.text += line
		}
	}
	return pages
}

// findHelpPage also returns the subcommand to ask for the usage, if the page has none.
func findHelpPage(words []string) (_ helpPage, subcommand []string, found bool) {
	command, pages := strings.Join(words, " "), readHelpPages()
	for _, page := range pages {
		if slices.Contains(page.commands, command) {
			return page, words[1:], true
		}
	}
	for _, page := range pages {
		for length := 1; length < len(words) && len(page.examplesOf(command)) > 0; length++ {
			switch parent := strings.Join(words[:length], " "); {
			case slices.Contains(page.commands, parent+" *"):
				return page, words[1:], true
			case slices.Contains(page.commands, parent+" ..."):
				return page, nil, true
			}
		}
	}
	return helpPage{}, nil, false
}

func (p helpPage) examplesOf(command string) []string {
	return slices.DeleteFunc(slices.Clone(p.examples), func(example string) bool { return !strings.HasPrefix(example+" ", command+" ") })
}

// print writes the page for one of its commands. The launcher goes before each example.
func (p helpPage) print(to io.Writer, command, launcher string) {
	if text := strings.TrimSpace(strings.ReplaceAll(p.text, "$0", command)); strings.HasPrefix(text, "Usage:") {
		fmt.Fprintln(to, text)
	} else if text != "" {
		fmt.Fprintf(to, "\n%s\n", text)
	}
	for i, example := range p.examples {
		p.examples[i] = strings.ReplaceAll(example, "$0", command)
	}
	examples := p.examplesOf(command)
	if len(examples) == 0 {
		examples = p.examples
	}
	if len(examples) > 0 {
		fmt.Fprintln(to, "\nExamples:")
	}
	for _, example := range examples[:min(len(examples), 3)] {
		fmt.Fprintf(to, "  %s%s\n", launcher, example)
	}
	fmt.Fprintf(to, "\nThe manual has more, in docs/%s.\n", p.manual)
}

// helpRequest gives the command that a tool's arguments ask about, and the word that asks. That is "" if they ask for nothing.
// The word must end the line, since what follows a jar or a class is the user's.
func helpRequest(name string, args []string) (words []string, word string) {
	if len(args) == 0 {
		return nil, ""
	}
	last := plainOption(args[len(args)-1], settings.IsHelpOption)
	switch {
	case args[0] == "help" && len(args) <= 2 && slices.Contains(strings.Fields(toolsWithSubcommands), name):
		return append([]string{name}, args[1:]...), "help"
	case strings.HasSuffix(name, ".sh") && name != "zkCli.sh" && slices.Contains(args, "--help"):
		// No such script has an operand that could be meant, and it must not start or stop a server first.
		return []string{name}, "--help"
	case len(args) <= 2 && (settings.IsHelpOption(last) || name == "hive" && last == "-H"):
		return append([]string{name}, args[:len(args)-1]...), last
	}
	return nil, ""
}

// toolsWithSubcommands take `help [COMMAND]`. To any other, that word may name a script.
const toolsWithSubcommands = "hadoop hdfs mapred yarn hbase sqoop flume-ng oozie mahout shadoop hipi voldemort avro-tools"

// isLacked reports whether a tool is on the PATH only to be refused. Its help says what to use.
func isLacked(name string) bool { return name == "hcat" || name == "flume" || name == "hibDownload.sh" }

// helpExit is the original's exit code after its help, which is on standard output. It is 0 where the original has no help.
func helpExit(words []string, word string) int {
	switch name := words[0]; {
	case name == "jaqlshell":
		// JaqlShellArguments.printHelpAndExit. The script jaql has no help: it passes the word to java.
		return 1
	case name == "sqoop" && len(words) > 1 && word != "help":
		// BaseSqoopTool.applyCommonOptions prints it, and then throws.
		return 1
	case name == "hive" && (word == "-H" || word == "-help"):
		// The script answers --help, and leaves these to CliDriver.run.
		return 2
	case isLacked(name):
		// A script that probes for one of these must not take it to be there.
		return 1
	}
	return 0
}

// answerHelp answers a request for a tool's help, if inv.Args is one. ownUsage runs the tool with inv.Args.
func (inv *Invocation) answerHelp(launcher string, ownUsage func() int) (code int, answered bool) {
	words, word := helpRequest(inv.Name, inv.Args)
	if word == "" {
		return 0, false
	}
	page, subcommand, found := findHelpPage(words)
	if !found {
		return 0, false
	}
	if !strings.HasPrefix(page.text, "Usage:") {
		inv.Args = slices.Concat(subcommand, []string{"--help"})
		if code := ownUsage(); code != 0 {
			return code, true
		}
	}
	page.print(inv.Stdout, strings.Join(words, " "), launcher)
	return helpExit(words, word), true
}

// addHelp has `sengi help TOOL` show the tool's help, and ends that of sengi's own commands with their pages.
func addHelp(root *cobra.Command, inv *Invocation) {
	// Cobra would add these two only after plainOwnOptions has looked for them.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	usual := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		if named, isTool := findTool(command.Name()); isTool && command.Parent() == root {
			named.start(inv, []string{"--help"})
			return
		}
		usual(command, args)
		printOwnHelpPage(inv.Stdout, command.CommandPath())
	})
}

func printOwnHelpPage(to io.Writer, command string) {
	if page, _, found := findHelpPage(strings.Fields(command)); found {
		page.print(to, command, "")
	}
}
