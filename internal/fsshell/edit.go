package fsshell

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

func touch(c *call, args []string) error {
	when := time.Now()
	if c.flags["t"] {
		var err error
		if when, err = time.ParseInLocation("20060102:150405", c.values["t"], time.Local); err != nil {
			return c.misuse("Unable to parse the specified timestamp %s. The expected format is yyyyMMdd:HHmmss", c.values["t"])
		}
	}
	return c.forArguments(args, func(file item) (err error) {
		if file.IsDir {
			return pathError(file.shown, isDirectory)
		} else if !file.exists {
			if err := c.needParent(file); err != nil || c.flags["c"] {
				return err
			}
			if err := c.write(file, strings.NewReader("")); err != nil {
				return err
			}
			if file, err = c.stat(file); err != nil {
				return err
			}
		}
		onlyAccess, onlyChange := c.flags["a"] && !c.flags["m"], c.flags["m"] && !c.flags["a"]
		err = c.changeAttributes(file, func(a *storage.Attributes) {
			if !onlyChange {
				a.Accessed = when.UnixMilli()
			} else if !storage.IsLocal(file.URI) {
				a.Accessed = accessTime(file, *a).UnixMilli()
			}
		})
		if err != nil || onlyAccess {
			return err
		}
		return c.Storage.SetModTime(file.URI, when)
	})
}

// parseCount reads a command's leading number.
func (c *call) parseCount(text string, bits int, complaint string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, bits)
	if err != nil {
		c.notice("%s: %s", c.name, complaint)
		return 0, c.misuse("For input string: %q", text)
	}
	return number, nil
}

func setReplication(c *call, args []string) error {
	copies, err := c.parseCount(args[0], 16, "Illegal replication, a positive integer expected")
	if err != nil {
		return err
	} else if copies < 1 {
		return c.misuse("replication must be >= 1")
	}
	var changed []string
	err = c.forTrees(args[1:], true, func(file item) error {
		switch refused := c.refuseOnCluster(file.URI, "w"); {
		case file.IsDir:
			return nil
		case refused != nil:
			return refused
		case storage.IsLocal(file.URI):
		case copies > maxReplication:
			return diag.Errorf("Requested replication factor of %d exceeds maximum of %d for %s", copies, maxReplication, storage.PathOf(file.URI))
		default:
			if err := c.changeAttributes(file, func(a *storage.Attributes) { a.Replication = int(copies) }); err != nil {
				return err
			}
		}
		fmt.Fprintf(c.out, "Replication %d set: %s\n", copies, file.shown)
		if c.flags["w"] {
			changed = append(changed, file.shown)
		}
		return nil
	})
	for _, name := range changed {
		fmt.Fprintf(c.out, "Waiting for %s ... done\n", name)
	}
	return err
}

func truncate(c *call, args []string) error {
	length, err := c.parseCount(args[0], 64, "Illegal length, a non-negative integer expected")
	if err != nil {
		return err
	} else if length < 0 {
		return c.misuse("length must be >= 0")
	}
	files, err := c.expandAll(args[1:], false)
	for _, file := range files {
		switch {
		case !file.exists:
			c.report(pathError(file.shown, notFound))
		case file.IsDir:
			c.report(pathError(file.shown, isDirectory))
		case length > file.Size:
			return c.misuse("Cannot truncate to a larger file size. Current size: %d, truncate size: %d.", file.Size, length)
		default:
			if c.flags["w"] && length != file.Size && !storage.IsLocal(file.URI) && length%defaultBlockSize != 0 {
				fmt.Fprintf(c.out, "Waiting for %s ...\n", file.shown)
			}
			failure := c.Storage.Truncate(file.URI, length)
			if c.report(failure); failure == nil {
				fmt.Fprintf(c.out, "Truncated %s to length: %d\n", file.shown, length)
			}
		}
	}
	return err
}

// appendToFile looks for every source before it changes anything.
func appendToFile(c *call, args []string) error {
	if len(args) < 2 {
		return diag.Errorf("missing destination argument")
	}
	names, last := splitDestination(args)
	target, err := c.destination(last)
	if err != nil {
		return err
	} else if target.IsDir {
		return pathError(target.shown, isDirectory)
	}
	produce := func(w io.Writer) error { _, err := io.Copy(w, c.Stdin); return err }
	isStdin := slices.ContainsFunc(names, meansStdin)
	if isStdin && len(names) > 1 {
		return diag.Errorf("stdin (-) must be the sole input argument when present")
	} else if !isStdin {
		sources, err := c.files(names, c.local)
		if err != nil {
			return err
		}
		produce = func(w io.Writer) error { return c.merge(w, sources) }
	}
	return c.produced(produce, func(content io.Reader) error {
		if !target.exists {
			return c.write(target, content)
		}
		if !isStdin {
			content = storage.Repeatable{Reader: content}
		}
		return c.Storage.Append(target.URI, content)
	})
}

// files looks up names that must all be files.
func (c *call) files(names []string, find func(string) (item, error)) ([]item, error) {
	files := make([]item, len(names))
	for i, name := range names {
		var err error
		switch files[i], err = find(name); {
		case err != nil:
			return nil, err
		case !files[i].exists:
			return nil, pathError(name, notFound)
		case files[i].IsDir:
			return nil, pathError(name, isDirectory)
		}
	}
	return files, nil
}

// concat replaces the target whole, and only then deletes the sources.
func concat(c *call, args []string) error {
	files, err := c.expandAll(args, false)
	if err != nil || c.exit != 0 {
		return err
	}
	if len(files) < 3 {
		return diag.Errorf("The number of source paths is less than 2. %s", c.command.usage)
	}
	target, seen := files[0], map[string]bool{}
	for i, file := range files {
		switch {
		case i == 0 && (!file.exists || file.IsDir):
			return diag.Errorf("Target path %s does not exist or is not file.", file.URI)
		case !file.exists || file.IsDir:
			return diag.Errorf("%s does not exist or is not file.", file.URI)
		case storage.Parent(file.URI) != storage.Parent(target.URI):
			return diag.Errorf("Source file %s is not in the same directory with the target %s", storage.PathOf(file.URI), storage.PathOf(target.URI))
		case seen[file.URI]:
			return pathError(file.shown, "Is named twice")
		}
		seen[file.URI] = true
	}
	attributes, err := c.Storage.Attributes(target.URI)
	if err == nil {
		err = c.produced(func(w io.Writer) error { return c.merge(w, files) }, func(content io.Reader) error { return c.write(target, content) })
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(c.Storage.Sync(target.URI), c.Storage.SetAttributes(target.URI, attributes)); err != nil {
		return err
	}
	c.forEach(files[1:], func(source item) error { return c.Storage.Remove(source.URI) })
	return nil
}
