package fsshell

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/storage"
)

// lister prints lines as Hadoop's Ls does. Its columns only ever widen, a
// folder at a time.
type lister struct {
	*call
	recursive                                      bool
	sizeWidth, ownerWidth, groupWidth, policyWidth int
	// listed has what a real cluster has told of the entries of folders in hand, by URI.
	listed map[string]storage.Attributes
}

// listingGroup is how many entries of a recursive listing Ls measures at once.
const listingGroup = 100

func list(c *call, args []string) error {
	l := &lister{call: c, recursive: c.flags["R"] && !c.flags["d"], sizeWidth: 10, listed: map[string]storage.Attributes{}}
	return c.forArguments(orElse(args, "."), c.readable(func(i item) error {
		if err := c.refuseOnCluster(i.URI, "e"); err != nil {
			return err
		} else if i.IsDir && !c.flags["d"] {
			return l.folder(i)
		}
		return l.print([]item{i})
	}))
}

func (l *lister) folder(dir item) error {
	items, err := l.children(dir)
	if err != nil || len(items) == 0 {
		return err
	}
	if cluster, path, ok := l.clusterOf(dir.URI); ok && !l.flags["C"] {
		byName, err := cluster.ListAttributes(path)
		if err != nil {
			return err
		}
		for name, attributes := range byName {
			l.listed[storage.Join(dir.URI, name)] = attributes
		}
	}
	// Ls accepts -t, -S and -r beside -R, and then does not sort.
	if l.recursive {
		for group := range slices.Chunk(items, listingGroup) {
			if err := l.print(group); err != nil {
				return err
			}
		}
		return nil
	}
	if !l.flags["C"] {
		fmt.Fprintf(l.out, "Found %d items\n", len(items))
	}
	if err := l.useAccessTimes(items); err != nil {
		return err
	}
	slices.SortFunc(items, byPath)
	slices.SortStableFunc(items, l.compare)
	return l.print(items)
}

func (l *lister) attributesOf(i item) (storage.Attributes, error) {
	if attributes, ok := l.listed[i.URI]; ok {
		return attributes, nil
	}
	return l.Storage.AttributesOf(i.Entry)
}

// useAccessTimes makes -t sort by the time that -u shows.
func (l *lister) useAccessTimes(items []item) error {
	for at := 0; l.flags["u"] && at < len(items); at++ {
		attributes, err := l.attributesOf(items[at])
		if err != nil {
			return err
		}
		items[at].ModTime = accessTime(items[at], attributes)
	}
	return nil
}

func (l *lister) compare(a, b item) int {
	if l.flags["r"] {
		a, b = b, a
	}
	switch {
	case l.flags["t"]:
		return b.ModTime.Compare(a.ModTime)
	case l.flags["S"]:
		return cmp.Compare(b.Size, a.Size)
	}
	return byPath(a, b)
}

func (l *lister) print(items []item) error {
	attributes := make(map[string]storage.Attributes, len(items))
	if !l.flags["C"] {
		for _, i := range items {
			found, err := l.attributesOf(i)
			if delete(l.listed, i.URI); err != nil {
				return err
			}
			attributes[i.URI] = found
			l.sizeWidth = max(l.sizeWidth, len(strconv.FormatInt(i.Size, 10)))
			l.policyWidth = max(l.policyWidth, len(codingPolicy(i)))
			l.ownerWidth = max(l.ownerWidth, utf8.RuneCountInString(found.Owner))
			l.groupWidth = max(l.groupWidth, utf8.RuneCountInString(found.Group))
		}
	}
	l.forEach(items, func(i item) error {
		l.line(i, attributes[i.URI])
		if l.recursive && i.IsDir {
			return l.folder(i)
		}
		return nil
	})
	return nil
}

func (l *lister) line(i item, attributes storage.Attributes) {
	if l.flags["C"] {
		fmt.Fprintln(l.out, i.shown)
		return
	}
	kind, replication, size, name := "-", strconv.Itoa(attributes.Replication), strconv.FormatInt(i.Size, 10), i.shown
	if i.IsDir {
		kind, replication = "d", "-"
	}
	if l.flags["h"] {
		size = shortSize(i.Size)
	}
	if l.flags["q"] {
		name = strings.Map(printable, name)
	}
	aclMark, policy, shownTime := " ", "", i.ModTime
	if len(attributes.ACL) > 0 {
		aclMark = "+"
	}
	if l.flags["e"] && l.policyWidth > 0 {
		policy = fmt.Sprintf("%*s ", l.policyWidth, codingPolicy(i))
	}
	if l.flags["u"] {
		shownTime = accessTime(i, attributes)
	}
	fmt.Fprintf(l.out, "%s%s%s%3s %-*s %-*s %s%*s %s %s\n", kind, permissions(attributes.Mode), aclMark, replication,
		l.ownerWidth, attributes.Owner, l.groupWidth, attributes.Group, policy, l.sizeWidth, size, shownTime.Format("2006-01-02 15:04"), name)
}

// codingPolicy is what HDFS says of a path without erasure coding.
func codingPolicy(i item) string {
	if i.IsDir {
		return ""
	}
	return "Replicated"
}

func printable(r rune) rune {
	if unicode.IsGraphic(r) || unicode.In(r, unicode.Z) {
		return r
	}
	return '?'
}

func permissions(mode fs.FileMode) string {
	text := mode.Perm().String()[1:]
	switch {
	case mode&fs.ModeSticky == 0:
		return text
	case mode&1 == 0:
		return text[:8] + "T"
	}
	return text[:8] + "t"
}

func shortSize(size int64) string { return prefixedSize(size, "", 1) }

// prefixedSize follows TraditionalBinaryPrefix.long2String, which rounds halves up.
func prefixedSize(size int64, unit string, decimals int) string {
	const prefixes = "KMGTPE"
	if size < 1024 {
		return strings.TrimSpace(fmt.Sprint(size, " ", unit))
	}
	prefix := (bits.Len64(uint64(size))-1)/10 - 1
	scaled := big.NewRat(size, 1<<(10*prefix+10))
	if scaled.IsInt() {
		decimals = 0
	}
	digits := scaled.FloatString(decimals)
	if rest, carried := strings.CutPrefix(digits, "1024"); carried {
		prefix, digits = prefix+1, "1"+rest
	}
	return fmt.Sprintf("%s %c%s", digits, prefixes[prefix], unit)
}
