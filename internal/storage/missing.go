package storage

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Missing returns the error for an input that does not exist. It matches fs.ErrNotExist.
func (n *Namespace) Missing(name string) error { return n.missing(name, n.MissingHint(name)) }

func (n *Namespace) missing(name, hint string) error {
	uri, err := n.Resolve(name)
	if err != nil {
		return err
	}
	return explainedError{cause: fs.ErrNotExist, message: diag.Errorf("Input path does not exist: %s", uri).WithHint("%s", hint)}
}

// MissingHint says which part of a path or glob is not there, and what may have been meant. It is "" if it cannot tell.
func (n *Namespace) MissingHint(name string) string {
	uri, err := n.Resolve(name)
	if err != nil {
		return ""
	}
	if hint := n.LocalHint(uri); hint != "" {
		return hint
	}
	start, rest := n.existingStart(uri)
	switch {
	case len(rest) == 0:
		return ""
	case !start.IsDir:
		return fmt.Sprintf("%s is a file, not a folder. %s", n.Spell(name, start.URI), NotFolderHint(start.URI))
	}
	if at := slices.IndexFunc(rest, func(part string) bool { return part[0] == '<' && strings.HasSuffix(part, ">") }); at >= 0 {
		return fmt.Sprintf("%s looks like a placeholder. Put a real name in its place.", rest[at])
	}
	entries, err := n.List(start.URI)
	if err != nil {
		return ""
	}
	if meant := n.respell(entries, rest); meant != "" {
		return fmt.Sprintf("Did you mean %s?", n.Spell(name, meant))
	}
	if meant := n.findElsewhere(uri); Contains(SandboxRoot+"/user/hive/warehouse", meant) {
		return fmt.Sprintf("Did you mean %s? Hive's LOAD DATA moves a file into its table.", n.Spell(name, meant))
	} else if meant != "" {
		return fmt.Sprintf("Did you mean %s?", n.Spell(name, meant))
	}
	hint := fmt.Sprintf("%s has no %s. %s", PathOf(start.URI), rest[0], describeContent(entries))
	if base := path.Base(uri); IsSandbox(uri) && !isPartOfOutput(base) {
		if _, err := n.Local().Stat("./" + base); err == nil {
			return fmt.Sprintf("%s\nTo copy in the %s of the working directory: %s", hint, base, n.copyIn(base, PathOf(Parent(uri)), Parent(uri)))
		}
		hint += "\nA local file gets there with hadoop fs -put."
	}
	return hint
}

// NotFolderHint is the next step where a folder is needed and uri is a file.
func NotFolderHint(uri string) string {
	if IsLocal(uri) {
		return ""
	}
	return "If -put is given a folder that does not exist, it makes a file of that name.\n" +
		"Move or delete the file, make the folder with hadoop fs -mkdir -p, and put it again."
}

// LocalHint gives both fixes for a path that the sandbox lacks but local files
// have, or "" if that is not the case.
func (n *Namespace) LocalHint(name string) string {
	uri, err := n.Resolve(name)
	if err != nil || !IsSandbox(uri) {
		return ""
	}
	local := strings.TrimPrefix(strings.TrimPrefix(uri, n.UserDir()+"/"), SandboxRoot)
	if matches, _ := n.Local().Glob(local); len(matches) == 0 {
		return ""
	}
	return fmt.Sprintf("%s is among your local files, but not in the sandbox that stands in for HDFS.\n"+
		"Either copy it in: %s\nor use local files throughout: export SENGI_FS=file:///", local, n.copyIn(local, path.Dir(local), Parent(uri)))
}

// copyIn is the command that puts a local file in a folder, which is given as it would be typed and as a URI.
func (n *Namespace) copyIn(local, folder, uri string) string {
	command := fmt.Sprintf("hadoop fs -put %s %s", local, folder)
	if _, err := n.Stat(uri); err != nil {
		return fmt.Sprintf("hadoop fs -mkdir -p %s && %s", folder, command)
	}
	return command
}

// existingStart cuts uri after its longest start that exists. Rest is empty if all of it exists, or none.
func (n *Namespace) existingStart(uri string) (start Entry, rest []string) {
	for ; ; uri = Parent(uri) {
		if start, err := n.Stat(uri); err == nil {
			slices.Reverse(rest)
			return start, rest
		} else if Parent(uri) == uri || len(rest) == maxMissingParts {
			return Entry{}, nil
		}
		rest = append(rest, path.Base(uri))
	}
}

// Limits on the work that a hint may take.
const (
	maxMissingParts    = 16
	maxSearchedFolders = 200
	maxShownNames      = 8
)

// respell follows parts down from a folder's entries, taking a similar name for each that is not there. It is "" unless that leads to something.
func (n *Namespace) respell(entries []Entry, parts []string) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	at := slices.Index(names, parts[0])
	if at < 0 {
		at = slices.Index(names, cmp.Or(diag.Nearest(parts[0], names), longerOrShorter(parts[0], names)))
	}
	switch {
	case at < 0:
		return ""
	case n.matches(Join(entries[at].URI, parts[1:]...)):
		return Join(entries[at].URI, parts[1:]...)
	case len(parts) == 1:
		return entries[at].URI
	case !entries[at].IsDir:
		return ""
	}
	entries, _ = n.List(entries[at].URI)
	return n.respell(entries, parts[1:])
}

// longerOrShorter finds a name that starts with the typed one, or the other way round, as with a suffix left out. The shorter is over half the longer.
func longerOrShorter(typed string, names []string) string {
	for _, name := range names {
		if (strings.HasPrefix(name, typed) || strings.HasPrefix(typed, name)) && 2*min(len(name), len(typed)) > max(len(name), len(typed)) {
			return name
		}
	}
	return ""
}

func (n *Namespace) matches(pattern string) bool {
	found, _ := n.Glob(pattern)
	return len(found) > 0
}

// isPartOfOutput reports whether a name could be in any job's output, and so tells nothing about its folder.
func isPartOfOutput(name string) bool {
	return HasGlob(name) || IsHidden(name) || strings.HasPrefix(name, "part-") || strings.HasPrefix(name, "0000")
}

// findElsewhere searches the top of the sandbox for the end of uri. Of several, it takes that with the longest end in common.
func (n *Namespace) findElsewhere(uri string) (best string) {
	parts := strings.Split(strings.TrimPrefix(PathOf(uri), "/"), "/")
	last := len(parts) - 1
	for last >= 0 && isPartOfOutput(parts[last]) {
		last--
	}
	if last < 0 || !IsSandbox(uri) || n.IsRehearsal() {
		return ""
	}
	folders := []string{SandboxRoot + "/"}
	for i := 0; i < min(len(folders), maxSearchedFolders); i++ {
		entries, _ := n.List(folders[i])
		for _, entry := range entries {
			if entry.IsDir && !IsHidden(entry.Name()) {
				folders = append(folders, entry.URI)
			}
			if entry.Name() != parts[last] {
				continue
			}
			if found := Join(entry.URI, parts[last+1:]...); commonEnd(found, uri) > commonEnd(best, uri) && n.matches(found) {
				best = found
			}
		}
	}
	return best
}

func commonEnd(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	return length
}

func describeContent(entries []Entry) string {
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	switch {
	case len(names) == 0:
		return "It is empty."
	case len(names) > maxShownNames:
		return fmt.Sprintf("It holds %s and %d more.", strings.Join(names[:maxShownNames], ", "), len(names)-maxShownNames)
	}
	return fmt.Sprintf("It holds %s.", strings.Join(names, ", "))
}
