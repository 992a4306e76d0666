package fsshell

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// splitDestination takes the last of several arguments. One alone goes to ".".
func splitDestination(args []string) (sources []string, destination string) {
	if len(args) == 1 {
		return args, "."
	}
	return args[:len(args)-1], args[len(args)-1]
}

// destination expands a glob that must name one path.
func (c *call) destination(pattern string) (item, error) {
	matches, err := c.expand(pattern)
	switch {
	case err != nil:
		return item{}, err
	case len(matches) == 0:
		return item{}, pathError(pattern, notFound)
	case len(matches) > 1:
		return item{}, pathError(pattern, "Too many matches")
	}
	return matches[0], nil
}

func meansStdin(name string) bool { return name == "-" || name == "/dev/stdin" }

// moving is a flag that cannot be typed. It makes a copy delete each source that has arrived whole.
const moving = " moving"

func moveToLocal(*call, []string) error {
	return diag.Errorf("Option '-moveToLocal' is not implemented yet.").WithHint("Nor is it in Hadoop. Use -get, then -rm.")
}

func put(c *call, args []string) error {
	names, last := splitDestination(args)
	destination, err := c.destination(last)
	if err != nil {
		return err
	}
	if len(names) == 1 && meansStdin(names[0]) {
		return c.putStdin(destination, filepath.Base(names[0]))
	}
	sources := make([]item, len(names))
	for i, name := range names {
		if sources[i], err = c.local(name); err != nil {
			return err
		}
	}
	return c.transfer(sources, destination, c.copy)
}

func (c *call) putStdin(destination item, name string) error {
	target, err := c.targetIn(destination, name)
	if err != nil {
		return err
	}
	if err := c.mayWrite(target); err != nil {
		return err
	}
	return c.produced(
		func(w io.Writer) error { _, err := io.Copy(w, c.Stdin); return err },
		func(content io.Reader) error { return c.write(target, content) })
}

func get(c *call, args []string) error { return c.transferGlobs(args, c.local, c.copy) }

func copyPaths(c *call, args []string) error { return c.transferGlobs(args, c.destination, c.copy) }

func move(c *call, args []string) error {
	return c.transferGlobs(args, c.destination, func(source, target item) error {
		switch {
		case storage.RootOf(source.URI) != storage.RootOf(target.URI):
			return pathError(source.shown, "Does not match target filesystem")
		case target.exists:
			return pathError(target.shown, fileExists)
		}
		return c.Storage.Rename(source.URI, target.URI)
	})
}

func (c *call) transferGlobs(args []string, find func(string) (item, error), action func(source, target item) error) error {
	patterns, last := splitDestination(args)
	destination, err := find(last)
	if err != nil {
		return err
	}
	sources, err := c.expandAll(patterns, false)
	if err != nil {
		return err
	}
	return c.transfer(sources, destination, action)
}

// transfer makes the checks of CommandWithDestination, then acts on each source.
func (c *call) transfer(sources []item, destination item, action func(source, target item) error) error {
	switch {
	case destination.IsDir:
	case len(sources) > 1 && destination.exists:
		return pathError(destination.shown, notDirectory).WithHint("%s", storage.NotFolderHint(destination.URI))
	case len(sources) > 1:
		return pathError(destination.shown, notFound).WithHint("%s", makeFolderHint(destination.URI))
	case destination.exists && !c.flags["f"]:
		return pathError(destination.shown, fileExists)
	case !destination.exists:
		if err := c.needParent(destination); err != nil {
			return err
		}
	}
	c.forEach(sources, c.readable(func(source item) error {
		target, err := c.targetIn(destination, source.Name())
		switch {
		case err != nil:
			return err
		case source.IsDir && source.URI == target.URI:
			return diag.Errorf("%s to %s: are identical", quote(source.shown), quote(target.URI))
		case source.IsDir && storage.Contains(source.URI, target.URI):
			return diag.Errorf("%s to %s: is a subdirectory of itself", quote(source.shown), quote(target.shown))
		}
		return action(source, target)
	}))
	return nil
}

// targetIn is where something called name ends up: inside a folder, or else at
// the destination itself.
func (c *call) targetIn(destination item, name string) (item, error) {
	switch {
	case destination.IsDir && name == "/":
		return destination, nil
	case destination.IsDir:
		return c.stat(destination.child(storage.Entry{URI: storage.Join(destination.URI, name)}))
	case destination.spelledAsFolder():
		return item{}, pathError(destination.shown, notFound)
	}
	return destination, nil
}

func (c *call) mayWrite(target item) error {
	if target.exists && (target.IsDir || !c.flags["f"]) {
		return pathError(target.shown, fileExists)
	}
	return nil
}

// maxDepth is HDFS's limit on a path's parts. It also ends a copy that links
// have led into its own output.
const maxDepth = 1000

func (c *call) copy(source, target item) error {
	var err error
	if c.flags[moving] {
		if err := c.mayMove(source, target); err != nil {
			return err
		}
	}
	if source.IsDir {
		err = c.copyFolder(source, target)
	} else if err = c.mayWrite(target); err == nil {
		err = c.read(source, func(content io.Reader) error { return c.write(target, content) })
	}
	if err == nil && c.flags["crc"] && !source.IsDir {
		err = c.writeCRCFile(target)
	}
	if err == nil {
		err = c.preserve(source, target, c.preserved())
	}
	if err != nil || !c.flags[moving] {
		return err
	}
	if source.IsDir && c.exit != 0 {
		// It holds what could not be copied.
		return nil
	}
	if err := c.Storage.Sync(target.URI); err != nil {
		return err
	}
	return c.Storage.Remove(source.URI)
}

func (c *call) mayMove(source, target item) error {
	if target.IsDir {
		return pathError(target.shown, fileExists)
	}
	if c.Storage.SameFile(source.URI, target.URI) {
		return diag.Errorf("%s to %s: are identical", quote(source.shown), quote(target.shown))
	}
	if info, err := os.Lstat(storage.HostPath(source.URI)); err == nil && source.IsDir && !info.IsDir() {
		return pathError(source.shown, "Is a link to a folder, and was not moved")
	}
	return c.Storage.MayDelete(source.URI)
}

// writeCRCFile puts beside a local file the .NAME.crc of ChecksumFileSystem.
func (c *call) writeCRCFile(file item) error {
	sums := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("crc\x00"), bytesPerChecksum))
	return c.produced(func(w io.Writer) error {
		return c.read(file, func(content io.Reader) error { _, err := writeChunkSums(w, content, crc32.IEEETable); return err })
	}, func(content io.Reader) error {
		return c.Storage.Put(storage.Join(file.URI, "..", "."+file.Name()+".crc"), io.MultiReader(sums, content), true)
	})
}

func (c *call) copyFolder(source, target item) error {
	switch {
	case target.exists && !target.IsDir:
		return pathError(target.shown, notDirectory)
	case strings.Count(target.URI, "/") > maxDepth:
		return pathError(source.shown, "Is nested more than 1000 deep")
	case c.Storage.IsOwnData(source.URI):
		return pathError(source.shown, "Holds sengi's own data, and was not copied")
	}
	children, err := c.children(source)
	if err != nil {
		return err
	}
	if err := c.Storage.MkdirAll(target.URI); err != nil {
		return err
	}
	target.IsDir = true
	c.forEach(children, func(child item) error {
		childTarget, err := c.targetIn(target, child.Name())
		if err != nil {
			return err
		}
		return c.copy(child, childTarget)
	})
	return nil
}

// write creates a file, or replaces the one that target was seen to be.
func (c *call) write(target item, content io.Reader) error {
	if err := c.Storage.Put(target.URI, content, target.exists); err != nil {
		return err
	}
	if c.replication == 0 && c.blockSize == 0 || !hasBlocks(target.URI) {
		return nil
	}
	return c.changeAttributes(target, func(a *storage.Attributes) {
		// -l asks for one copy, which is the default.
		if a.BlockSize = c.blockSize; !c.flags["l"] {
			a.Replication = cmp.Or(c.replication, a.Replication)
		}
	})
}

// preserved spells -p, or cp's -p[topax], in distcp's letters.
func (c *call) preserved() (kept string) {
	for flag := range c.flags {
		if letters, ok := strings.CutPrefix(flag, "p"); ok {
			kept += strings.ReplaceAll(cmp.Or(letters, "top"), "o", "ug")
		}
	}
	return kept
}

// preserve copies attributes: times, user, group, permissions, ACL, extended attributes, replication and block size, by first letter, or x.
func (c *call) preserve(source, target item, kept string) error {
	if kept == "" {
		return nil
	}
	keeps := func(letter string) bool { return strings.Contains(kept, letter) }
	if storage.IsS3(target.URI) && !strings.ContainsAny(kept, "ax") {
		return nil
	}
	from, err := c.Storage.AttributesOf(source.Entry)
	if err == nil && keeps("t") {
		err = c.Storage.SetModTime(target.URI, source.ModTime)
	}
	if err != nil {
		return err
	}
	return c.changeAttributes(target, func(a *storage.Attributes) {
		// The sandbox's owners and groups need not exist on this machine.
		owners := storage.IsLocal(source.URI) || !storage.IsLocal(target.URI)
		if owners && keeps("u") {
			a.Owner = from.Owner
		}
		if owners && keeps("g") {
			a.Group = from.Group
		}
		if keeps("p") || keeps("a") {
			a.Mode = from.Mode
		}
		if keeps("a") && len(from.ACL) > 0 {
			a.ACL = from.ACL
		}
		if keeps("x") && len(from.XAttrs) > 0 {
			a.XAttrs = from.XAttrs
		}
		if keeps("t") {
			a.Accessed = from.Accessed
		}
		if keeps("r") && hasBlocks(target.URI) && !storage.IsS3(source.URI) {
			a.Replication = from.Replication
		}
		if keeps("b") && hasBlocks(target.URI) {
			a.BlockSize = from.BlockSize
		}
	})
}

// getMerge writes nothing if a source is missing, where Hadoop may empty the destination.
func getMerge(c *call, args []string) error {
	patterns, last := splitDestination(args)
	destination, err := c.local(last)
	if err != nil {
		return err
	}
	if destination.IsDir {
		return pathError(destination.shown, isDirectory)
	}
	var files []item
	err = c.forArguments(patterns, c.readable(func(source item) (err error) {
		found := []item{source}
		if source.IsDir {
			found, err = c.children(source)
			slices.SortFunc(found, byPath)
		}
		files = append(files, found...)
		return err
	}))
	if err != nil || c.exit != 0 {
		return err
	}
	merge := func(w io.Writer) error { return c.merge(w, files) }
	switch destination.shown {
	case "/dev/stdout":
		return merge(c.out)
	case os.DevNull:
		return merge(io.Discard)
	}
	// Hadoop writes through a link.
	if linked, err := filepath.EvalSymlinks(storage.HostPath(destination.URI)); err == nil {
		destination.URI = storage.LocalURI(linked)
	}
	return c.produced(merge, func(content io.Reader) error { return c.write(destination, content) })
}

func (c *call) merge(w io.Writer, files []item) error {
	for _, file := range files {
		if file.IsDir || file.Size == 0 && c.flags["skip-empty-file"] {
			continue
		}
		if err := c.copyTo(w, file); err != nil {
			return err
		}
		if c.flags["nl"] {
			if _, err := io.WriteString(w, "\n"); err != nil {
				return err
			}
		}
	}
	return nil
}
