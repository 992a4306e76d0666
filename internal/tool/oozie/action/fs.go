package action

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/coordinator"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

func (a *attempt) prepare() error {
	for _, kind := range []string{"delete", "mkdir"} {
		for _, command := range a.Element.Child("prepare").All(kind) {
			if err := a.fileCommand(command, appfile.Trim(command.Attr("path")), false); err != nil {
				return appfile.Errorf(codeFailed, "<prepare> failed: %s", diag.From(err).Message).At(command.Position).WithHint("%s", diag.From(err).Hint)
			}
		}
	}
	return nil
}

// fs runs its commands in order. After an interruption it goes on from the move that it had reached,
// since repeating an earlier delete could destroy what that move has put in place.
func (a *attempt) fs() error {
	for i, command := range a.Element.Children {
		name, isCommand := command.Attrs["path"]
		isMove := command.Name == "move"
		if isMove {
			name = command.Attr("source")
		}
		if !isCommand && !isMove || i < a.Progress {
			continue
		}
		name = appfile.Trim(name)
		if root, _ := storage.Split(name); root == "" && !path.IsAbs(name) {
			return command.Errorf("FS011", "the path %q cannot be relative", name)
		}
		mayBeDone := a.Resumed && i == a.Progress
		err := context.Cause(a.Context)
		if err == nil && isMove {
			err = a.Checkpoint(i)
		}
		if err == nil {
			err = diag.Locate(a.fileCommand(command, name, mayBeDone), command.Position)
		}
		if err == nil && isMove {
			err = a.Checkpoint(i + 1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) fileCommand(command *appfile.Element, name string, mayBeDone bool) error {
	if strings.HasPrefix(name, "hcat://") && command.Name == "delete" {
		return a.dropPartition(name)
	}
	switch command.Name {
	case "delete":
		return coded("FS005", a.delete(name, command.Attr("skip-trash") == "false"))
	case "mkdir":
		if _, err := a.Storage.Stat(name); err == nil {
			return nil
		}
		return coded("FS004", a.Storage.MkdirAll(name))
	case "move":
		return a.move(name, appfile.Trim(command.Attr("target")), mayBeDone)
	case "touchz":
		if entry, err := a.Storage.Stat(name); err == nil && (entry.IsDir || entry.Size > 0) {
			return appfile.Errorf("Exception", "%s exists, and is not an empty file", name)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return a.Storage.Put(name, strings.NewReader(""), true)
	}
	change, err := attributeChange(command, a.Settings.User)
	if err != nil {
		return err
	}
	matches, err := a.Storage.Glob(name)
	if err == nil && len(matches) == 0 {
		return appfile.Errorf("FS009", "%s: nothing matches %s", command.Name, name)
	}
	// A folder's own entries change with it, unless dir-files is false.
	depth := 1
	if dirFiles, given := command.Attrs["dir-files"]; given && !workflow.IsTrue(dirFiles) || command.Name == "setrep" {
		depth = 0
	} else if command.Child("recursive") != nil {
		depth = -1
	}
	return cmp.Or(err, a.changeAll(matches, depth, change))
}

func (a *attempt) delete(pattern string, toTrash bool) error {
	if toTrash {
		const day = "fs.trash.interval=1440"
		return a.tool("hdfs", "dfs", "-D", day, "-rm", "-r", "-f", pattern)
	}
	matches, err := a.Storage.Glob(pattern)
	for _, match := range matches {
		if err := a.Storage.Remove(match.URI); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return err
}

// move has the rules of HDFS's rename: into a folder that exists, and never over a file.
func (a *attempt) move(pattern, target string, mayBeDone bool) error {
	sourceRoot, _ := storage.Split(pattern)
	if root, _ := storage.Split(target); root == "" && path.IsAbs(target) {
		target = sourceRoot + target
	}
	target, err := a.Storage.Resolve(target)
	if err != nil {
		return err
	}
	sources, err := a.Storage.Glob(pattern)
	existing, _ := a.Storage.Stat(target)
	switch {
	case err != nil || len(sources) == 0 && mayBeDone:
		return err
	case len(sources) == 0:
		return appfile.Errorf("FS006", "move: the source %s does not exist", pattern)
	case storage.RootOf(sources[0].URI) != storage.RootOf(target):
		return appfile.Errorf("FS007", "move: %s is on another file system than %s", target, pattern)
	case len(sources) > 1 && !existing.IsDir:
		return appfile.Errorf("FS012", "move: %s matches several paths, and %s is not a folder", pattern, target)
	}
	for _, source := range sources {
		to := target
		if existing.IsDir {
			to = storage.Join(target, source.Name())
		}
		if to != source.URI {
			if err := a.Storage.Rename(source.URI, to); err != nil {
				return appfile.Errorf("FS008", "move: could not move %s to %s: %s", source.URI, to, diag.From(err).Message)
			}
		}
	}
	return nil
}

func attributeChange(command *appfile.Element, user string) (func(*storage.Attributes), error) {
	switch command.Name {
	case "chgrp":
		return func(to *storage.Attributes) { to.Owner, to.Group = user, command.Attr("group") }, nil
	case "setrep":
		factor, err := strconv.ParseInt(command.Attr("replication-factor"), 10, 16)
		if err != nil || factor < 1 {
			return nil, appfile.Errorf("NumberFormatException", "%q is not a replication factor", command.Attr("replication-factor"))
		}
		return func(to *storage.Attributes) {
			if to.Replication > 0 {
				to.Replication = int(factor)
			}
		}, nil
	}
	mode, ok := parseMode(appfile.Trim(command.Attr("permissions")))
	if !ok {
		return nil, appfile.Errorf("FS010", "chmod: %q is neither three octal digits nor a form such as -rwxr-x---", command.Attr("permissions"))
	}
	return func(to *storage.Attributes) { to.Mode = mode }, nil
}

func parseMode(text string) (mode fs.FileMode, ok bool) {
	if len(text) != len("-rwxrwxrwx") {
		bits, err := strconv.ParseUint(text, 8, 9)
		return fs.FileMode(bits), err == nil && len(text) == 3
	}
	for _, letter := range []byte(text[1:]) {
		if mode <<= 1; letter != '-' && letter != 'T' {
			mode |= 1
		}
	}
	if text[9] == 't' || text[9] == 'T' {
		mode |= fs.ModeSticky
	}
	return mode, true
}

// changeAll changes entries, and what lies up to depth levels under them. A negative depth has no limit.
func (a *attempt) changeAll(entries []storage.Entry, depth int, change func(*storage.Attributes)) error {
	for _, entry := range entries {
		if entry.IsDir && depth != 0 {
			inner, err := a.Storage.List(entry.URI)
			if err := cmp.Or(err, a.changeAll(inner, depth-1, change)); err != nil {
				return err
			}
		}
		attributes, err := a.Storage.Attributes(entry.URI)
		if err != nil {
			return err
		}
		change(&attributes)
		if err := a.Storage.SetAttributes(entry.URI, attributes); err != nil {
			return err
		}
	}
	return nil
}

// dropPartition takes hcat://HOST/DATABASE/TABLE/KEY=value;KEY=value. With no keys, it drops the table.
func (a *attempt) dropPartition(uri string) error {
	database, table, keys, values, err := coordinator.SplitPartition(uri)
	if err != nil {
		return coded("FS005", err)
	}
	quoted := func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
	use, statement := "USE "+quoted(database)+";", "DROP TABLE IF EXISTS "+quoted(table)
	if len(keys) > 0 {
		for i, key := range keys {
			// A value holds no quote.
			keys[i] = quoted(key) + "='" + strings.ReplaceAll(values[i], `\`, `\\`) + "'"
		}
		statement = "ALTER TABLE " + quoted(table) + " DROP IF EXISTS PARTITION (" + strings.Join(keys, ", ") + ")"
	}
	return a.tool("hive", "-S", "-i", os.DevNull, "--hiveconf", "hive.variable.substitute=false", "-e", use+statement)
}
