package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/fsshell"
)

func runHadoop(inv *Invocation) int {
	return runLauncher(inv, []string{"fs", "dfs"}, `archive checknative conftest credential daemonlog dfsadmin distch distcp
		dtutil envvars fsck gridmix jnipath job kdiag kerbname key kms namenode datanode pipes queue s3guard trace`)
}

func runHDFS(inv *Invocation) int {
	return runLauncher(inv, []string{"dfs"}, `balancer cacheadmin crypto datanode debug dfsadmin diskbalancer ec envvars fetchdt
		fsck getconf groups haadmin jmxget journalnode lsSnapshottableDir mover namenode oev oiv secondarynamenode snapshotDiff
		storagepolicies zkfc`)
}

func runMapred(inv *Invocation) int {
	return runLauncher(inv, []string{"fs"}, `archive distcp envvars historyserver job pipes queue`)
}

// runLauncher is the bin/hadoop or bin/hdfs script. Refused lists the original's other commands.
func runLauncher(inv *Invocation, shellNames []string, refused string) int {
	usage := fmt.Sprintf("Usage: %[1]s %[2]s -COMMAND [arguments]    (`%[1]s %[2]s -help` lists them)\n       %[1]s version", inv.Name, shellNames[0])
	options := []string{"--loglevel", "--config", "--help", "-help", "-h"}
	args := inv.Args
	for len(args) > 0 {
		switch command := plainOption(args[0], func(option string) bool { return slices.Contains(options, option) }); {
		case slices.Contains(shellNames, command):
			if inv.Name == "hadoop" && command == "dfs" {
				fmt.Fprintln(inv.Stderr, "WARNING: hadoop dfs is deprecated. Use hdfs dfs.")
			}
			return inv.fileShell(args[1:])
		case command == "jar" && inv.Name != "hdfs":
			return inv.jar(args[1:])
		case command == "streaming" && inv.Name == "mapred":
			return inv.streaming(args[1:])
		case command == "classpath":
			return inv.classPath(args[1:])
		case command == "version":
			// Scripts read the release from the first line.
			fmt.Fprintf(inv.Stdout, "Hadoop 3.3.6\nThis is sengi %s, which follows that release.\n", version())
			return 0
		case command == "--loglevel" && len(args) > 1:
			args = args[2:]
		case command == "--config":
			return inv.Fail(diag.New(diag.Unsupported, "%s --config", inv.Name).WithHint("sengi does not reach clusters. Set SENGI_FS or [mounts] instead."), 1)
		case command == "--help", command == "-help", command == "-h", command == "help":
			fmt.Fprintln(inv.Stdout, usage)
			return 0
		case slices.Contains(strings.Fields(refused), command):
			return inv.Fail(diag.New(diag.Unsupported, "this version of sengi has no `%s %s`", inv.Name, command).WithHint("%s", usage), 1)
		case inv.namesClass(command):
			return inv.javaClass(args)
		default:
			return inv.Fail(diag.Errorf("%s is not a command of %s", command, inv.Name).WithHint("%s", usage), 1)
		}
	}
	fmt.Fprintln(inv.Stderr, usage)
	return 1
}

func (inv *Invocation) fileShell(args []string) int {
	code := fsshell.Shell{Storage: inv.Storage, Stdin: inv.Stdin, Stdout: inv.Stdout, Stderr: inv.Stderr}.Run(inv.Context, args)
	if err := inv.Context.Err(); err != nil && code != 0 {
		return inv.Fail(err, code)
	}
	return code
}
