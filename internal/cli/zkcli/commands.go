package zkcli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/store/zookeeper/wire"
)

type command struct {
	name, syntax string
	// letters lists the options. One that takes a value is followed by a colon.
	letters string
	// least is the number of operands that it needs.
	least int
	// offline lets it run after the session has ended.
	offline bool
	run     func(*Shell, context.Context, call) error
}

func commands() []command {
	return []command{
		{"addWatch", "[-m PERSISTENT|PERSISTENT_RECURSIVE] path", "m:", 1, false, (*Shell).addWatch},
		{"addauth", "scheme auth", "", 1, false, (*Shell).addAuth},
		{"close", "", "", 0, false, (*Shell).closeSession},
		{"config", "[-c] [-w] [-s]", "cws", 0, false, (*Shell).config},
		{"connect", "host:port", "", 0, true, (*Shell).reconnect},
		{"create", "[-s] [-e] [-c] [-t ttl] path [data] [acl]", "sect:", 1, false, (*Shell).create},
		{"delete", "[-v version] path", "v:", 1, false, (*Shell).delete},
		{"deleteall", "path [-b batch size]", "b:", 1, false, (*Shell).deleteAll},
		{"delquota", "[-n|-b|-N|-B] path", "nbNB", 1, false, (*Shell).deleteQuota},
		{"get", "[-s] [-w] [-b] [-x] path", "swbx", 1, false, (*Shell).get},
		{"getAcl", "[-s] path", "s", 1, false, (*Shell).getACL},
		{"getAllChildrenNumber", "path", "", 1, false, (*Shell).countDescendants},
		{"getEphemerals", "path", "", 0, false, (*Shell).listEphemerals},
		{"history", "", "", 0, true, (*Shell).printHistory},
		{"listquota", "path", "", 1, false, (*Shell).listQuota},
		{"ls", "[-s] [-w] [-R] path", "swR", 1, false, (*Shell).list},
		{"ls2", "path", "", 1, false, (*Shell).listWithStat},
		{"printwatches", "on|off", "", 0, true, (*Shell).printWatches},
		{"quit", "", "", 0, true, (*Shell).quit},
		{"reconfig", "(not supported)", "*", 0, true, func(*Shell, context.Context, call) error {
			return diag.New(diag.Unsupported, "reconfig").WithHint("Change an ensemble's members with Apache's zkCli.sh.")
		}},
		{"redo", "cmdno", "", 1, true, (*Shell).redo},
		{"removewatches", "path [-c|-d|-p|-r|-a] [-l]", "cdpral", 1, false, (*Shell).removeWatches},
		{"rmr", "path", "", 1, false, (*Shell).deleteAll},
		{"set", "path data [-s] [-v version] [-b]", "sv:b", 2, false, (*Shell).set},
		{"setAcl", "[-s] [-v version] [-R] path acl", "sv:R", 2, false, (*Shell).setACL},
		{"setquota", "-n|-b|-N|-B val path", "n:b:N:B:", 1, false, (*Shell).setQuota},
		{"stat", "[-w] path", "w", 1, false, (*Shell).stat},
		{"sync", "path", "", 1, false, (*Shell).sync},
		{"version", "", "", 0, false, (*Shell).printVersion},
		{"whoami", "", "", 0, false, (*Shell).whoAmI},
	}
}

// changes reports whether the command writes to the tree.
func (c command) changes() bool {
	return slices.Contains(strings.Fields("create delete deleteall delquota rmr set setAcl setquota"), c.name)
}

// call is a command as it was typed.
type call struct {
	command  *command
	options  map[byte]string
	operands []string
}

func (c call) has(letter byte) bool {
	_, ok := c.options[letter]
	return ok
}

// operand is fallback if there are too few.
func (c call) operand(index int, fallback string) string {
	if index < len(c.operands) {
		return c.operands[index]
	}
	return fallback
}

func (c call) misused() error { return errors.New(c.command.name + " " + c.command.syntax) }

// version comes from -v, or from the operand that ZooKeeper 3.4 took it from.
func (c call) version(oldPlace int) (int32, error) {
	text, ok := c.options['v']
	if !ok {
		text = c.operand(oldPlace, "-1")
	}
	version, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, diag.Errorf("%q is not a version", text).WithHint("Put quotes around data that holds blanks.")
	}
	return int32(version), nil
}

// parse takes options from anywhere before "--". Their letters may be joined.
func (c *command) parse(words []string) (call, error) {
	parsed := call{command: c, options: map[byte]string{}}
	known := func(option string) bool { return len(option) == 2 && strings.Contains(c.letters, option[1:]) }
	for i := 0; i < len(words) && c.letters != "*"; i++ {
		word := settings.PlainOption(words[i], known)
		if strings.IndexAny(words[i], "“‘") == 0 && !strings.ContainsAny(words[i], "”’") && i+1 < len(words) {
			return parsed, diag.Errorf("%s starts with a curly quote", words[i]).WithHint(`Only " and ' hold words together.`)
		}
		if word == "--" {
			parsed.operands = append(parsed.operands, words[i+1:]...)
			break
		} else if len(words[i]) < 2 || words[i][0] != '-' && !known(word) || word[0] != '-' {
			parsed.operands = append(parsed.operands, words[i])
			continue
		}
		for letters := word[1:]; letters != ""; {
			letter := letters[0]
			at := strings.IndexByte(c.letters, letter)
			if at < 0 || letter == ':' {
				return parsed, fmt.Errorf("org.apache.commons.cli.UnrecognizedOptionException: Unrecognized option: %s", word)
			}
			if parsed.options[letter], letters = "", letters[1:]; !strings.HasPrefix(c.letters[at+1:], ":") {
				continue
			}
			if letters == "" {
				if i++; i == len(words) {
					return parsed, fmt.Errorf("org.apache.commons.cli.MissingArgumentException: Missing argument for option: %c", letter)
				}
				letters = words[i]
			}
			parsed.options[letter], letters = strings.TrimPrefix(letters, "="), ""
		}
	}
	if len(parsed.operands) < c.least {
		return parsed, parsed.misused()
	}
	return parsed, nil
}

func (s *Shell) quit(context.Context, call) error {
	s.client.Close()
	s.done = true
	return nil
}

func (s *Shell) closeSession(context.Context, call) error {
	s.client.Close()
	return nil
}

func (s *Shell) reconnect(ctx context.Context, c call) error {
	return s.connect(ctx, c.operand(0, s.servers))
}

func (s *Shell) printHistory(context.Context, call) error {
	for number := max(len(s.history)-11, 0); number < len(s.history); number++ {
		s.print("%d - %s", number, s.history[number])
	}
	return nil
}

func (s *Shell) redo(ctx context.Context, c call) error {
	number, err := strconv.Atoi(c.operands[0])
	if err != nil || number < 0 || number >= len(s.history)-1 {
		return message("Command index out of range")
	}
	words := splitWords(s.history[number])
	if words[0] == "redo" {
		return message("No redoing redos")
	}
	s.history[len(s.history)-1] = s.history[number]
	s.Run(ctx, words)
	return nil
}

// message is a complaint in the original's words.
type message string

func (m message) Error() string { return string(m) }

func (s *Shell) printWatches(_ context.Context, c call) error {
	if len(c.operands) > 0 {
		s.setQuiet(c.operands[0] != "on")
	} else {
		s.print("printwatches is %s", map[bool]string{false: "on", true: "off"}[s.quiet])
	}
	return nil
}

func (s *Shell) printVersion(context.Context, call) error {
	s.print("ZooKeeper CLI version: %s-sengi", wire.Release)
	return nil
}

func (s *Shell) addWatch(ctx context.Context, c call) error {
	mode := strings.ToUpper(c.options['m'])
	if len(c.operands) != 1 || c.has('m') && mode != "PERSISTENT" && mode != "PERSISTENT_RECURSIVE" {
		return c.misused()
	}
	return s.client.AddWatch(ctx, c.operands[0], mode != "PERSISTENT")
}

func (s *Shell) removeWatches(ctx context.Context, c call) error {
	which := wire.AnyWatch
	switch {
	case c.has('c'):
		which = wire.ChildWatch
	case c.has('d'):
		which = wire.DataWatch
	case c.has('p'):
		which = wire.PersistentWatch
	case c.has('r'):
		which = wire.RecursiveWatch
	}
	removed, err := s.client.RemoveWatches(ctx, c.operands[0], which)
	for _, kind := range removed {
		name := map[wire.WatchType]string{wire.ChildWatch: "Child", wire.DataWatch: "Data", wire.PersistentWatch: "Persistent", wire.RecursiveWatch: "Persistent"}[kind]
		s.announce("SyncConnected", name+"WatchRemoved", c.operands[0], -1)
	}
	return err
}

func (s *Shell) sync(ctx context.Context, c call) error {
	err := s.client.Sync(ctx, c.operands[0])
	if err == nil {
		s.print("Sync is OK")
	}
	return err
}
