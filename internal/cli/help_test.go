package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/tool/hipi"
)

// ask runs a command in this process, and fails if it leaves anything in its home or its folder.
func ask(t *testing.T, name string, args ...string) (stdout string, code int) {
	t.Helper()
	var out, errs strings.Builder
	dir := t.TempDir()
	code = Run(&Invocation{
		Context: t.Context(), Name: name, Args: args, Env: []string{"SENGI_HOME=" + filepath.Join(dir, "home"), "SENGI_PORTS=any", "USER=alice"}, Dir: dir,
		Stdin: strings.NewReader(""), Stdout: &out, Stderr: &errs,
	})
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%s %q made %s", name, args, left[0].Name())
	}
	if errs.Len() > 0 && !strings.Contains(errs.String(), "hadoop dfs is deprecated") {
		t.Errorf("%s %q wrote to standard error:\n%s", name, args, &errs)
	}
	return out.String(), code
}

// everyCommand lists the tools, their subcommands and sengi's own commands, from the registries or else from the tools' own lists.
func everyCommand(t *testing.T) []string {
	commands := toolNames()
	add := func(parent string, names ...string) {
		if len(names) == 0 {
			t.Errorf("found no subcommands of %s", parent)
		}
		for _, name := range names {
			commands = append(commands, parent+" "+name)
		}
	}
	for _, launcher := range []string{"hadoop", "hdfs", "mapred", "yarn"} {
		own, _ := launcherCommands(launcher)
		add(launcher, strings.Fields(own+" classpath version")...)
	}
	for _, command := range hbaseCommands() {
		add("hbase", command.name)
	}
	for _, command := range hipi.Commands() {
		if command.Usage != "" {
			add("hipi", command.Name)
		}
	}
	for name := range strings.FieldsSeq("sqoop mahout oozie flume-ng shadoop voldemort avro-tools") {
		listed := regexp.MustCompile(`(?m)^(?:Usage:)? +` + name + ` ([a-z|-]+)`)
		if name == "sqoop" || name == "mahout" {
			listed = regexp.MustCompile(`(?m)^  ([\w.-]+)(?:  |: )`)
		}
		usage, _ := ask(t, name, "--help")
		var names []string
		for _, match := range listed.FindAllStringSubmatch(usage, -1) {
			names = append(names, strings.Split(match[1], "|")...)
		}
		add(name, slices.DeleteFunc(names, func(name string) bool { return name == "help" })...)
	}
	var walk func(*cobra.Command)
	walk = func(command *cobra.Command) {
		if command.GroupID != "tools" && !command.Hidden {
			commands = append(commands, command.CommandPath())
			for _, child := range command.Commands() {
				walk(child)
			}
		}
	}
	walk(ownCommands())
	slices.Sort(commands)
	return slices.Compact(commands)
}

func ownCommands() *cobra.Command { return sengiCommand(&Invocation{}, new(int)) }

func TestEveryCommandHasHelp(t *testing.T) {
	var examples []string
	for _, command := range everyCommand(t) {
		words := strings.Fields(command)
		help, _ := ask(t, words[0], append(words[1:], "--help")...)
		shown := regexp.MustCompile(`\nExamples:\n((?:  .*\n)+)`).FindStringSubmatch(help)
		if !strings.Contains(strings.ToLower(help), "usage:") || shown == nil || strings.Contains(help, "$0") {
			t.Errorf("%s --help needs a usage line and an example, which help.txt can give. It prints:\n%s", command, help)
			continue
		}
		if !strings.Contains(shown[1], command) && !isLacked(command) {
			t.Errorf("%s --help has no example of that command:\n%s", command, shown[1])
		}
		examples = append(examples, shown[1])
		for _, word := range []string{"-h", "-help", "–help"} {
			if other, _ := ask(t, words[0], append(words[1:], word)...); other != help {
				t.Errorf("%s %s is not as --help:\n%s", command, word, other)
			}
		}
		if slices.Contains(strings.Fields(toolsWithSubcommands), words[0]) {
			if other, code := ask(t, words[0], append([]string{"help"}, words[1:]...)...); other != help || code != 0 {
				t.Errorf("%s help %q exits with %d, and is not as --help:\n%s", words[0], words[1:], code, other)
			}
		}
	}
	checkCommandLines(t, "the examples in help.txt", strings.Join(examples, ""))
	for _, page := range readHelpPages() {
		if _, err := os.Stat(filepath.Join(repository, "docs", page.manual)); err != nil {
			t.Error(err)
		}
	}
}

// The codes that are not 0 are those of the originals' source, which helpExit names.
func TestHelpExitsAsTheOriginalsDoes(t *testing.T) {
	for line, want := range map[string]int{
		"hadoop --help": 0, "hdfs fsck -h": 0, "pig -h": 0, "hive --help": 0, "hive -H": 2, "hive -help": 2, "beeline --help": 0, "jaqlshell -h": 1, "jaql --help": 0,
		"sqoop help import": 0, "sqoop import --help": 1, "mahout kmeans --help": 0, "oozie help": 0, "flume-ng help": 0, "hcat --help": 1,
		"sengi -help": 0, "sengi help pig": 0, "sengi --threads 1 pig -help": 0, "start-hbase.sh --config conf --help": 0, "oozied.sh start --help": 0,
	} {
		words := strings.Fields(line)
		if help, code := ask(t, words[0], words[1:]...); code != want || !strings.Contains(help, "Examples:") {
			t.Errorf("%s exits with %d, want %d, and prints:\n%s", line, code, want, help)
		}
	}
}

// Each original takes the word for a mistake, and gives that exit code: FsShell, ExampleDriver, and HBase's Driver and tools.
// RowCounter alone has the option.
func TestProgramsWithNoHelpOfTheirOwnShowTheirUsage(t *testing.T) {
	const examples, hbase = "hadoop jar hadoop-mapreduce-examples.jar ", "hbase org.apache.hadoop.hbase.mapreduce."
	for line, want := range map[string]int{
		"hadoop fs -ls --help": 255, "hdfs dfs -chmod -help": 255, "hadoop fs -find --help": 1, examples + "--help": 255, examples + "wordcount –help": 2,
		hbase + "ImportTsv --help": 255, hbase + "RowCounter -h": 0, hbase + "Driver --help": 255, "hadoop jar hbase-mapreduce.jar export --help": 255,
	} {
		words := strings.Fields(line)
		if help, code := ask(t, words[0], words[1:]...); code != want || !strings.HasPrefix(help, "Usage: ") {
			t.Errorf("%s exits with %d, want %d, and prints:\n%s", line, code, want, help)
		}
	}
}

func TestAToolsExamplesCanBeTypedAsItWas(t *testing.T) {
	for _, line := range []string{"sengi pig --help", "sengi help pig"} {
		if help, _ := ask(t, "sengi", strings.Fields(line)[1:]...); !strings.HasPrefix(help, "Usage: pig") || !strings.Contains(help, "\n  sengi pig -x local") {
			t.Errorf("%s prints:\n%s", line, help)
		}
	}
}

func TestAnOptionOfAJobIsNoRequestForHelp(t *testing.T) {
	for _, line := range []string{
		"hadoop fs -ls -h", "hadoop fs -help rm", "hadoop jar my.jar --help", "hadoop org.example.Tool --help", "pig help", "pig job.pig -h",
		"hive -e -h", "hibInfo.sh photos.hib -h", "zkCli.sh help", "zkCli.sh create /app --help",
	} {
		words := strings.Fields(line)
		if command, word := helpRequest(words[0], words[1:]); word != "" {
			if _, _, found := findHelpPage(command); found {
				t.Errorf("%s is taken for a request for help", line)
			}
		}
	}
}
