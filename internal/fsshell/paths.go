package fsshell

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/sengi-project/sengi/internal/storage"
)

func makeDirs(c *call, args []string) error {
	return c.forArguments(args, func(dir item) error {
		switch {
		case dir.exists && !dir.IsDir:
			return pathError(dir.shown, notDirectory)
		case c.flags["p"]:
		case dir.exists && !c.Storage.IsProvided(dir.URI):
			// Set-up scripts create the provided folders, which a new cluster lacks.
			return pathError(dir.shown, fileExists)
		default:
			parent := storage.Parent(dir.URI)
			if _, err := c.Storage.Stat(parent); errors.Is(err, fs.ErrNotExist) {
				return pathError(parent, notFound).WithHint("Add -p to create the parent folders.")
			}
		}
		return c.Storage.MkdirAll(dir.URI)
	})
}

func remove(c *call, args []string) (err error) {
	minutes := 0.0
	if !c.flags["skipTrash"] {
		if minutes, err = c.trashMinutes(storage.SandboxRoot); err != nil {
			return err
		}
	}
	items, err := c.expandAll(args, c.flags["f"])
	c.forEach(items, func(i item) error {
		if i.IsDir && !c.flags["r"] && !c.flags["R"] {
			return pathError(i.shown, isDirectory)
		}
		minutes := minutes
		if storage.IsRemote(i.URI) && !c.flags["skipTrash"] {
			var err error
			if minutes, err = c.trashMinutes(i.URI); err != nil {
				return err
			}
		}
		switch err := c.discard(i, minutes > 0); {
		case !errors.Is(err, fs.ErrNotExist):
			return err
		case !c.flags["f"]:
			return pathError(i.shown, notFound)
		}
		return nil
	})
	return err
}

func (c *call) discard(i item, toTrash bool) error {
	if toTrash && i.exists {
		if moved, err := c.moveToTrash(i); moved || err != nil {
			return err
		}
	}
	if c.flags["safely"] && i.exists {
		if agreed, err := c.confirmDelete(i); !agreed {
			return err
		}
	}
	err := c.Storage.Remove(i.URI)
	if err == nil {
		fmt.Fprintln(c.out, "Deleted", i.shown)
	}
	return err
}

func removeDirs(c *call, args []string) error {
	return c.forArguments(args, existing(func(dir item) error {
		if !dir.IsDir {
			return pathError(dir.shown, notDirectory)
		}
		entries, err := c.Storage.List(dir.URI)
		switch {
		case err != nil:
			return err
		case len(entries) == 0:
			return c.Storage.RemoveEmpty(dir.URI)
		case c.flags["-ignore-fail-on-non-empty"]:
			return nil
		}
		return pathError(dir.shown, "Directory is not empty")
	}))
}

func touchEmpty(c *call, args []string) error {
	return c.forArguments(args, func(file item) error {
		switch {
		case file.IsDir:
			return pathError(file.shown, isDirectory)
		case file.Size > 0:
			return pathError(file.shown, "Not a zero-length file")
		case !file.exists:
			if err := c.needParent(file); err != nil {
				return err
			}
		}
		return c.write(file, strings.NewReader(""))
	})
}

// test finds every path readable and writable, as HDFS does with permissions off.
func test(c *call, args []string) error {
	switch {
	case len(c.flags) == 0:
		return c.misuse("No test flag given")
	case len(c.flags) > 1:
		return c.misuse("Only one test flag is allowed")
	}
	return c.forArguments(args, func(i item) error {
		if !i.exists || c.flags["d"] && !i.IsDir || c.flags["f"] && i.IsDir || c.flags["s"] && i.Size == 0 || c.flags["z"] && i.Size > 0 {
			c.exit = exitFailed
		}
		return nil
	})
}
