package fsshell

import (
	"fmt"
	"strings"

	"github.com/sengi-project/sengi/internal/settings"
)

const usagePrefix = "Usage: hadoop fs [generic options]"

const genericHelp = `
Generic options come before the command:
  -fs <file:///|hdfs://host:port>   the file system of plain paths
  -D <property=value>               set a property
  -conf <file>                      read properties from an XML file
`

func (cmd command) synopsis() string { return strings.TrimSpace("-" + cmd.name + " " + cmd.usage) }

func (cmd command) usageLine() string { return usagePrefix + " " + cmd.synopsis() }

func (cmd command) description() string {
	if cmd.replacement != "" {
		return fmt.Sprintf("%s :\n  An old name for %s.", cmd.synopsis(), cmd.replacement)
	}
	return fmt.Sprintf("%s :\n  %s", cmd.synopsis(), cmd.summary)
}

// asksForHelp leaves out -h, which is a flag of several commands.
func (c *call) asksForHelp(args []string) bool {
	return len(args) == 1 && strings.HasSuffix(args[0], "help") && settings.IsHelpOption(settings.PlainOption(args[0], settings.IsHelpOption))
}

// showHelp keeps the exit code of Hadoop, which takes the request for a wrong argument.
func (c *call) showHelp() {
	fmt.Fprintln(c.out, usagePrefix, c.command.description())
	if c.exit = exitUsage; c.name == "find" {
		c.exit = exitFailed
	}
}

func allUsage() string {
	var text strings.Builder
	text.WriteString(usagePrefix + "\n")
	for _, cmd := range commands() {
		if cmd.summary != "" {
			fmt.Fprintf(&text, "\t[%s]\n", cmd.synopsis())
		}
	}
	return text.String() + genericHelp
}

func usage(c *call, names []string) error {
	if len(names) == 0 {
		fmt.Fprint(c.out, allUsage())
	}
	return c.describe(names, command.usageLine)
}

func help(c *call, names []string) error {
	if len(names) == 0 {
		fmt.Fprint(c.out, usagePrefix+" -COMMAND [arguments]\n"+genericHelp+"\n")
		for _, cmd := range commands() {
			if cmd.summary != "" {
				names = append(names, cmd.name)
			}
		}
	}
	return c.describe(names, command.description)
}

func (c *call) describe(names []string, word func(command) string) error {
	for _, name := range names {
		cmd, ok := findCommand("-" + name)
		if !ok {
			return c.misuse("%s: Unknown command", quote(name))
		}
		if cmd.run == nil {
			return cmd.refusal()
		}
		fmt.Fprintln(c.out, word(cmd))
	}
	return nil
}
