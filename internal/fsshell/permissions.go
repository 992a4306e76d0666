package fsshell

import (
	"cmp"
	"io/fs"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/storage"
)

func (c *call) changeAttributes(i item, change func(*storage.Attributes)) error {
	before, err := c.Storage.Attributes(i.URI)
	after := before
	if change(&after); err != nil || reflect.DeepEqual(after, before) {
		return err
	}
	return c.Storage.SetAttributes(i.URI, after)
}

// changeAll changes each path and, with -R, all below it.
func (c *call) changeAll(patterns []string, change func(a *storage.Attributes, isDir bool)) error {
	return c.forTrees(patterns, c.flags["R"], func(i item) error {
		return c.changeAttributes(i, func(a *storage.Attributes) { change(a, i.IsDir) })
	})
}

func isAccountName(name string) bool {
	return strings.Trim(strings.ToLower(name), "-_./@abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

func changeOwner(c *call, args []string) error {
	owner, group, _ := strings.Cut(strings.TrimSpace(args[0]), ":")
	switch {
	case !isAccountName(owner + group):
		return c.misuse("'%s' does not match expected pattern for [owner][:group].", args[0])
	case owner+group == "":
		return c.misuse("'%s' does not specify owner or group.", args[0])
	}
	return c.changeAll(args[1:], func(a *storage.Attributes, _ bool) {
		a.Owner, a.Group = cmp.Or(owner, a.Owner), cmp.Or(group, a.Group)
	})
}

func changeGroup(c *call, args []string) error {
	group := strings.TrimSpace(args[0])
	if group == "" || !isAccountName(group) {
		return c.misuse("'%s' does not match expected pattern for group", args[0])
	}
	return c.changeAll(args[1:], func(a *storage.Attributes, _ bool) { a.Group = group })
}

func changeMode(c *call, args []string) error {
	change, ok := parseMode(args[0])
	if !ok {
		return c.misuse("chmod : mode '%s' does not match the expected pattern.", args[0])
	}
	return c.changeAll(args[1:], func(a *storage.Attributes, isDir bool) { a.Mode = change.apply(a.Mode, isDir) })
}

// modeChange has one step for each class of user. As in PermissionParser, a
// later clause for a class replaces an earlier one, so "u+r,u+w" only adds w.
type modeChange struct{ user, group, others modeStep }

type modeStep struct {
	// operator is one of + - =, or 0 to change nothing.
	operator byte
	// bits are placed as for others, whose step alone may hold fs.ModeSticky.
	bits fs.FileMode
	// searchOnly is X: x, but only for what is a folder or already executable.
	searchOnly bool
}

func parseMode(text string) (change modeChange, ok bool) {
	if octal := regexp.MustCompile(`^\s*\+?([01]?[0-7]{3})\s*$`).FindStringSubmatch(text); octal != nil {
		number, _ := strconv.ParseUint(octal[1], 8, 32)
		step := func(shift int) modeStep { return modeStep{operator: '=', bits: fs.FileMode(number>>shift) & 7} }
		change = modeChange{step(6), step(3), step(0)}
		if number&0o1000 != 0 {
			change.others.bits |= fs.ModeSticky
		}
		return change, true
	}
	clauses := regexp.MustCompile(`^\s*([ugoa]*)[+=-]*([+=-])([rwxXt]+)([,\s]*)`)
	for {
		clause := clauses.FindStringSubmatch(text)
		if clause == nil {
			return modeChange{}, false
		}
		step := modeStep{operator: clause[2][0], searchOnly: strings.Contains(clause[3], "X")}
		for _, letter := range clause[3] {
			step.bits |= map[rune]fs.FileMode{'r': 4, 'w': 2, 'x': 1, 'X': 1, 't': fs.ModeSticky}[letter]
		}
		// Beside another class, "a" counts for nothing.
		classes := cmp.Or(strings.ReplaceAll(clause[1], "a", ""), "ugo")
		for _, class := range classes {
			*map[rune]*modeStep{'u': &change.user, 'g': &change.group, 'o': &change.others}[class] = step
		}
		if text = text[len(clause[0]):]; text == "" {
			return change, true
		}
		if !strings.Contains(clause[4], ",") {
			return modeChange{}, false
		}
	}
}

func (m modeChange) apply(mode fs.FileMode, isDir bool) fs.FileMode {
	searchable := isDir || mode&0o111 != 0
	return m.user.apply(mode>>6&7, searchable)&7<<6 | m.group.apply(mode>>3&7, searchable)&7<<3 |
		m.others.apply(mode&(7|fs.ModeSticky), searchable)
}

func (s modeStep) apply(old fs.FileMode, searchable bool) fs.FileMode {
	bits := s.bits
	if s.searchOnly && !searchable {
		bits &^= 1
	}
	switch s.operator {
	case '-':
		return old &^ bits
	case '=':
		return bits
	}
	return old | bits
}
