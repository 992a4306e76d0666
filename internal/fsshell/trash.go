package fsshell

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// checkpointLayout is the name that -expunge gives the current trash.
const checkpointLayout = "060102150405"

// trashMinutes is how long the trash for a qualified URI keeps things, or 0 for no trash.
func (c *call) trashMinutes(uri string) (float64, error) {
	given, inherited := c.properties[storage.TrashInterval], ""
	if name := filepath.Join(c.SiteDir, "core-site.xml"); given == "" && c.SiteDir != "" {
		site, err := os.Open(name)
		if err == nil {
			defer site.Close()
			err = settings.ReadSite(name, site, func(name, value string) {
				if name == storage.TrashInterval {
					inherited = value
				}
			})
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	return c.Storage.TrashMinutes(uri, given, inherited)
}

// moveToTrash leaves alone what is already there.
func (c *call) moveToTrash(i item) (moved bool, err error) {
	target, err := c.Storage.MoveToTrash(i.URI)
	switch {
	case err != nil && diag.From(err).Hint != "", errors.Is(err, fs.ErrNotExist):
		return false, err
	case err != nil:
		return false, diag.Errorf("%s. Consider using -skipTrash option", diag.From(err).Message)
	case target != "":
		c.notice("Moved: '%s' to trash at: %s", i.URI, target)
	}
	return target != "", nil
}

// confirmDelete is -safely.
func (c *call) confirmDelete(i item) (bool, error) {
	limit, err := c.number("hadoop.shell.safely.delete.limit.num.files", 100)
	if err != nil || limit <= 0 {
		return err == nil, err
	}
	total, err := c.summarize(i)
	if err != nil || total.files <= limit {
		return err == nil, err
	}
	if c.answers == nil {
		c.answers = bufio.NewScanner(c.Stdin)
	}
	for {
		c.out.Flush()
		fmt.Fprintf(c.Stderr, "Proceed deleting %d files? (Y or N) ", total.files)
		answered := make(chan bool, 1)
		go func() { answered <- c.answers.Scan() }()
		select {
		case <-c.ctx.Done():
			return false, c.ctx.Err()
		case ok := <-answered:
			if !ok {
				return false, pathError(i.shown, "Was kept, since no answer came")
			}
		}
		switch strings.ToLower(strings.TrimSpace(c.answers.Text())) {
		case "y", "yes":
			return true, nil
		case "n", "no":
			c.notice("Delete aborted at user request.\n")
			return false, nil
		}
		c.notice("Invalid input: %s", c.answers.Text())
	}
}

// expunge deletes the checkpoints older than the interval, then makes one of the current trash.
func expunge(c *call, _ []string) (err error) {
	if c.values["fs"] != "" {
		if c.Storage, err = c.Storage.WithDefault(c.values["fs"]); err != nil {
			return err
		}
	}
	trash, err := c.Storage.TrashFor("/")
	if err != nil {
		return err
	}
	minutes, err := c.trashMinutes(trash)
	if err != nil {
		return err
	}
	entries, err := c.Storage.List(trash)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		stamp, _, _ := strings.Cut(entry.Name(), "-")
		made, malformed := time.ParseInLocation(checkpointLayout, stamp, time.Local)
		switch isCurrent := entry.Name() == storage.CurrentTrash; {
		case !isCurrent && malformed != nil:
			c.notice("Unexpected item in trash: %s. Ignoring.", storage.PathOf(entry.URI))
		case c.flags["immediate"] || !isCurrent && time.Since(made).Minutes() > minutes:
			c.report(c.announce(c.Storage.Remove(entry.URI), "Deleted trash checkpoint: ", entry.URI))
		case isCurrent:
			// Digits sort first, so the old checkpoints have been dealt with.
			plain := storage.Join(trash, time.Now().Format(checkpointLayout))
			checkpoint, err := plain, c.Storage.Rename(entry.URI, plain)
			for attempt := 1; errors.Is(err, fs.ErrExist); attempt++ {
				checkpoint = fmt.Sprint(plain, "-", attempt)
				err = c.Storage.Rename(entry.URI, checkpoint)
			}
			c.report(c.announce(err, "Created trash checkpoint: ", checkpoint))
		}
	}
	return err
}

func (c *call) announce(failure error, success, uri string) error {
	if failure == nil {
		c.notice("%s%s", success, storage.PathOf(uri))
	}
	return failure
}
