package fsshell

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// command declares one command. One without run is refused by name.
type command struct {
	name, usage, summary string
	// flags are separated by spaces. A trailing "=" takes a number that only tunes, and ":" any value.
	flags            string
	minArgs, maxArgs int
	// ownOptions marks a command that reads its options itself.
	ownOptions bool
	// replacement names what a deprecated command stands for.
	replacement string
	run         func(c *call, args []string) error
}

const (
	many        = math.MaxInt
	threadUsage = "[-t <thread count>] [-q <thread pool queue size>]"
	getUsage    = "[-f] [-p] [-crc] [-ignoreCrc] " + threadUsage + " <src> ... <localdst>"
	putUsage    = "[-f] [-p] [-l] [-d] " + threadUsage + " <localsrc> ... <dst>"
	listFlags   = "C d h q R t S r u e"
	removeFlags = "f r R skipTrash safely"
)

func commands() []command {
	return []command{
		{name: "appendToFile", usage: "[-n] <localsrc> ... <dst>", summary: "Add local files, or standard input as -, to the end of a file.", flags: "n", maxArgs: many, run: appendToFile},
		{name: "cat", usage: "[-ignoreCrc] <src> ...", summary: "Print files.", flags: "ignoreCrc", minArgs: 1, maxArgs: many, run: cat},
		{name: "checksum", usage: "[-v] <src> ...", summary: "Print the checksum that HDFS would give. -v adds the block size.", flags: "v", minArgs: 1, maxArgs: many, run: checksum},
		{name: "chgrp", usage: "[-R] GROUP PATH...", summary: "Set the group.", flags: "R", minArgs: 2, maxArgs: many, run: changeGroup},
		{name: "chmod", usage: "[-R] <MODE[,MODE]... | OCTALMODE> PATH...", summary: "Set permissions. The sandbox records them and does not enforce them.",
			flags: "R", minArgs: 2, maxArgs: many, run: changeMode},
		{name: "chown", usage: "[-R] [OWNER][:[GROUP]] PATH...", summary: "Set the owner, the group or both.", flags: "R", minArgs: 2, maxArgs: many, run: changeOwner},
		{name: "concat", usage: "<target path> <src path> <src path> ...", summary: "Add files to the end of another in the same folder, and delete them.", maxArgs: many, run: concat},
		{name: "copyFromLocal", usage: putUsage, summary: "The same as -put.", flags: "f p l d t= q=", minArgs: 1, maxArgs: many, run: put},
		{name: "copyToLocal", usage: getUsage, summary: "The same as -get.", flags: "f p crc ignoreCrc t= q=", minArgs: 1, maxArgs: many, run: get},
		{name: "count", usage: "[-q] [-h] [-v] [-t [<storage type>]] [-u] [-x] [-e] [-s] <path> ...", summary: "Count folders, files and bytes. -q, -u: with quotas; -h: short sizes; -v: a header.",
			flags: "q h v t: u x e s", minArgs: 1, maxArgs: many, run: count},
		{name: "cp", usage: "[-f] [-p | -p[topax]] [-d] " + threadUsage + " <src> ... <dst>", summary: "Copy files and folders. -f replaces files; -p keeps times, owners and permissions.",
			flags: "f d t= q=", minArgs: 2, maxArgs: many, run: copyPaths},
		{name: "createSnapshot"},
		{name: "deleteSnapshot"},
		{name: "df", usage: "[-h] [<path> ...]", summary: "Show the disk's size and free space.", flags: "h", maxArgs: many, run: diskFree},
		{name: "du", usage: "[-s] [-h] [-v] [-x] <path> ...", summary: "Show sizes, without and with replicas. -s: one line for each path; -h: short sizes; -v: a header.",
			flags: "s h v x", maxArgs: many, run: diskUsage},
		{name: "dus", replacement: "du -s", flags: "s h v x", maxArgs: many, run: withFlag("s", diskUsage)},
		{name: "expunge", usage: "[-immediate] [-fs <path>]", summary: "Delete old trash, and date the current trash. -immediate deletes it all.", flags: "immediate fs:", run: expunge},
		{name: "find", usage: "<path> ... <expression> ...", summary: "Search folders with -name, -iname, -print, -print0 and -a.", ownOptions: true, minArgs: 1, maxArgs: many, run: find},
		{name: "get", usage: getUsage, summary: "Copy to local files. -f replaces files.", flags: "f p crc ignoreCrc t= q=", minArgs: 1, maxArgs: many, run: get},
		{name: "getfacl", usage: "[-R] <path>", summary: "Show access control lists.", flags: "R", maxArgs: many, run: getACL},
		{name: "getfattr", usage: "[-R] {-n name | -d} [-e en] <path>", summary: "Show one extended attribute, or all, as text, hex or base64.", ownOptions: true, maxArgs: many, run: getXAttrs},
		{name: "getmerge", usage: "[-nl] [-skip-empty-file] <src> <localdst>", summary: "Join files into one local file. -nl adds a newline after each.",
			flags: "nl skip-empty-file", minArgs: 2, maxArgs: many, run: getMerge},
		{name: "head", usage: "<file>", summary: "Print a file's first kilobyte.", minArgs: 1, maxArgs: 1, run: head},
		{name: "help", usage: "[cmd ...]", summary: "Describe commands.", maxArgs: many, run: help},
		{name: "ls", usage: "[-C] [-d] [-h] [-q] [-R] [-t] [-S] [-r] [-u] [-e] [<path> ...]",
			summary: "List paths. -C: names only; -d: folders as files; -h: short sizes; -R: recursively; -t, -S: by time or size; -r: reversed.",
			flags:   listFlags, maxArgs: many, run: list},
		{name: "lsr", replacement: "ls -R", flags: listFlags, maxArgs: many, run: withFlag("R", list)},
		{name: "mkdir", usage: "[-p] <path> ...", summary: "Create folders. -p creates parents, and accepts a folder that exists.", flags: "p", minArgs: 1, maxArgs: many, run: makeDirs},
		{name: "moveFromLocal", usage: "[-f] [-p] [-l] [-d] <localsrc> ... <dst>", summary: "Like -put, then delete what was copied.", flags: "f p l d", minArgs: 1, maxArgs: many, run: withFlag(moving, put)},
		{name: "moveToLocal", usage: "<src> <localdst>", summary: "Fails, as in Hadoop.", maxArgs: many, run: moveToLocal},
		{name: "mv", usage: "<src> ... <dst>", summary: "Move within one file system.", minArgs: 2, maxArgs: many, run: move},
		{name: "put", usage: putUsage, summary: "Copy from local files, or from standard input as -. -f replaces files.", flags: "f p l d t= q=", minArgs: 1, maxArgs: many, run: put},
		{name: "renameSnapshot"},
		{name: "rm", usage: "[-f] [-r|-R] [-skipTrash] [-safely] <src> ...", summary: "Delete, or move to the trash if fs.trash.interval is set. -r deletes folders; -f accepts a missing path.",
			flags: removeFlags, minArgs: 1, maxArgs: many, run: remove},
		{name: "rmdir", usage: "[--ignore-fail-on-non-empty] <dir> ...", summary: "Delete empty folders.", flags: "-ignore-fail-on-non-empty", minArgs: 1, maxArgs: many, run: removeDirs},
		{name: "rmr", replacement: "-rm -r", flags: removeFlags, minArgs: 1, maxArgs: many, run: withFlag("R", remove)},
		{name: "setfacl", usage: "[-R] [{-b|-k} {-m|-x <acl_spec>} <path>]|[--set <acl_spec> <path>]",
			summary: "Change access control lists. -m adds entries, -x removes some, -k the default ones and -b all.", flags: "b k R m x -set", maxArgs: many, run: setACL},
		{name: "setfattr", usage: "{-n name [-v value] | -x name} <path>", summary: "Set or remove an extended attribute.", ownOptions: true, maxArgs: many, run: setXAttr},
		{name: "setrep", usage: "[-R] [-w] <rep> <path> ...", summary: "Record a replication factor. No copies are made.", flags: "R w", minArgs: 2, maxArgs: many, run: setReplication},
		{name: "stat", usage: "[format] <path> ...", flags: "R", minArgs: 1, maxArgs: many, run: stat,
			summary: "Describe paths. %n: name; %b: size; %F: kind; %a, %A: mode; %u: owner; %g: group; %r: replication; %o: block size; %y, %Y: changed; %x, %X: accessed."},
		{name: "tail", usage: "[-f] [-s <sleep interval>] <file>", summary: "Print a file's last kilobyte. -f follows it, looking every -s milliseconds.", flags: "f s:", minArgs: 1, maxArgs: 1, run: tail},
		{name: "test", usage: "-[defswrz] <path>", summary: "Exit with 0 if the path exists (-e), is a folder (-d) or a file (-f), or is empty (-z) or not (-s).",
			flags: "e d f s z w r", minArgs: 1, maxArgs: 1, run: test},
		{name: "text", usage: "[-ignoreCrc] <src> ...", summary: "Print files as text, decoding compression and binary formats.", flags: "ignoreCrc", minArgs: 1, maxArgs: many, run: text},
		{name: "touch", usage: "[-a] [-m] [-t TIMESTAMP (yyyyMMdd:HHmmss) ] [-c] <path> ...", summary: "Set the times of access (-a) and change (-m). Without -c, create missing files.",
			flags: "a m t: c", minArgs: 1, maxArgs: many, run: touch},
		{name: "touchz", usage: "<path> ...", summary: "Create empty files.", minArgs: 1, maxArgs: many, run: touchEmpty},
		{name: "truncate", usage: "[-w] <length> <path> ...", summary: "Shorten files.", flags: "w", minArgs: 2, maxArgs: many, run: truncate},
		{name: "usage", usage: "[cmd ...]", summary: "Show commands' arguments.", maxArgs: many, run: usage},
	}
}

func withFlag(flag string, run func(*call, []string) error) func(*call, []string) error {
	return func(c *call, args []string) error {
		c.flags[flag] = true
		return run(c, args)
	}
}

// findCommand takes a name with its dash.
func findCommand(option string) (command, bool) {
	for _, candidate := range commands() {
		if name, dashed := strings.CutPrefix(option, "-"); dashed && candidate.name == name {
			return candidate, true
		}
	}
	return command{}, false
}

func (c *call) dispatch(args []string) (err error) {
	if len(args) == 0 {
		return usageError(strings.TrimSuffix(allUsage(), "\n"))
	}
	typed := settings.PlainOption(args[0], func(option string) bool { _, ok := findCommand(option); return ok })
	if typed == "--help" || typed == "-h" {
		typed = "-help"
	}
	found, ok := findCommand(typed)
	if !ok {
		return unknownCommand(typed)
	}
	c.name, c.command = found.name, found
	if found.run == nil {
		return found.refusal()
	}
	if found.replacement != "" {
		fmt.Fprintf(c.Stderr, "%s: DEPRECATED: Please use '%s' instead.\n", c.name, found.replacement)
	}
	if c.asksForHelp(args[1:]) {
		c.showHelp()
		return nil
	}
	if args, err = c.parseFlags(args[1:]); err != nil {
		return err
	}
	switch {
	case len(args) < found.minArgs:
		return c.misuse("Not enough arguments: expected %d but got %d", found.minArgs, len(args))
	case len(args) > found.maxArgs:
		return c.misuse("Too many arguments: expected %d but got %d", found.maxArgs, len(args))
	case c.problem != nil:
		return nil
	}
	return found.run(c, args)
}

func (cmd command) refusal() error {
	return diag.New(diag.Unsupported, "sengi has no snapshots, so no -%s", cmd.name).WithHint("Copy the folder with -cp -p instead.")
}

func unknownCommand(typed string) error {
	message := typed + ": Unknown command\n"
	if _, ok := findCommand("-" + typed); ok {
		return usageError(message + "Did you mean -" + typed + "?  This command begins with a dash.")
	}
	var names []string
	for _, candidate := range commands() {
		names = append(names, "-"+candidate.name)
	}
	if nearest := diag.Nearest(typed, names); nearest != "" {
		return usageError(message + "  Did you mean " + nearest + "?")
	}
	return usageError(message + "  `hadoop fs -help` lists the commands.")
}

// parseFlags follows CommandFormat: flags come first, one to an argument.
func (c *call) parseFlags(args []string) (operands []string, err error) {
	if c.command.ownOptions {
		return args, nil
	}
	accepted := strings.Fields(c.command.flags)
	known := func(option string) bool {
		name := option[1:]
		return slices.Contains(accepted, name) || slices.Contains(accepted, name+"=") || slices.Contains(accepted, name+":") ||
			c.name == "cp" && strings.HasPrefix(name, "p") && strings.Trim(name, "topax") == ""
	}
	for ; len(args) > 0; args = args[1:] {
		option := settings.PlainOption(args[0], known)
		name, dashed := strings.CutPrefix(option, "-")
		switch {
		case !dashed || name == "":
			return append(operands, args...), nil
		case name == "-":
			return append(operands, args[1:]...), nil
		case slices.Contains(accepted, name+":"):
			if c.flags[name] = true; len(args) > 1+c.command.minArgs && !strings.HasPrefix(args[1], "-") {
				c.values[name], args = args[1], args[1:]
			}
		case slices.Contains(accepted, name+"="):
			if len(args) > 1 && !strings.HasPrefix(args[1], "-") {
				if _, err := strconv.Atoi(args[1]); err != nil {
					return nil, c.misuse("For input string: %q", args[1])
				}
				args = args[1:]
			}
		case known(option):
			c.flags[name] = true
		case c.name == "chmod":
			// A mode such as -w looks like a flag.
			operands = append(operands, option)
		default:
			return nil, c.misuse("Illegal option %s", option)
		}
	}
	return operands, nil
}
