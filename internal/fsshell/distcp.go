package fsshell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
)

// DistCp's exit codes, -2 and -999. An invalid argument is exitUsage.
const (
	exitDuplicate  = 254
	exitCopyFailed = 25
)

const distCpUsage = "Usage: hadoop distcp [-update | -overwrite] [-delete] [-p[rbugpcaxt]] [-i] [-skipcrccheck] [-m <maps>] {-f <list> | <source> ...} <target>"

// DistCp is `hadoop distcp`, copying that many files at once. It returns the exit code.
func (shell Shell) DistCp(ctx context.Context, threads int, args []string) int {
	return shell.run(ctx, "distcp", args, func(c *call, args []string) error {
		d := &distCp{call: c, planned: map[string]item{}}
		failure := exitUsage
		err := d.plan(args)
		if errors.Is(err, errDuplicate) {
			failure = exitDuplicate
		} else if err == nil && c.exit == 0 {
			failure, err = exitCopyFailed, d.carryOut(threads)
		}
		if c.report(err); c.exit != 0 && (err != nil || failure != exitCopyFailed) {
			c.exit = failure
		} else {
			// What -i let pass is no failure.
			c.exit = 0
		}
		return nil
	})
}

var errDuplicate = errors.New("would cause duplicates")

type distCp struct {
	*call
	target item
	// kept holds the letters of -p.
	kept string
	// steps has parents before their children, and planned the source for each target's URI.
	steps   []copyStep
	planned map[string]item
}

type copyStep struct {
	source, target item
	copied         bool
	err            error
}

func distCpMisuse(format string, args ...any) error {
	return diag.Errorf("Invalid arguments: "+format, args...).WithHint("%s", distCpUsage)
}

// readOptions returns the paths. Options may come anywhere.
func (d *distCp) readOptions(args []string) (paths []string, err error) {
	plain := strings.Fields("-update -overwrite -delete -i -skipcrccheck -append -async -direct -useiterator -v")
	valued := strings.Fields("-f -m -bandwidth -strategy -numListstatusThreads -copybuffersize -blocksperchunk -log -filelimit -sizelimit")
	refused := strings.Fields("-atomic -tmp -diff -rdiff -filters -xtrack")
	preserves := func(option string) bool {
		return strings.HasPrefix(option, "-p") && strings.Trim(option[1:], "rbugpcaxte") == ""
	}
	for ; len(args) > 0; args = args[1:] {
		switch option := settings.PlainOption(args[0], func(option string) bool {
			return slices.Contains(slices.Concat(plain, valued, refused), option) || preserves(option)
		}); {
		case !strings.HasPrefix(option, "-"):
			paths = append(paths, option)
		case slices.Contains(refused, option):
			return nil, diag.New(diag.Unsupported, "the option %s", option)
		case slices.Contains(plain, option):
			d.flags[option[1:]] = true
		case preserves(option):
			d.kept += cmp.Or(option[2:], "rbugpct")
		case !slices.Contains(valued, option):
			return nil, distCpMisuse("Unrecognized option: %s", option)
		case len(args) == 1:
			return nil, distCpMisuse("Missing argument for option: %s", option)
		default:
			d.values[option[1:]], args = args[1], args[1:]
		}
	}
	switch list := d.values["f"]; {
	case len(paths) == 0:
		return nil, distCpMisuse("Target path not specified")
	case list != "" && len(paths) > 1:
		return nil, distCpMisuse("Both source file listing and source paths present")
	case list == "" && len(paths) == 1:
		return nil, distCpMisuse("Neither source file listing nor source paths present")
	case d.flags["update"] && d.flags["overwrite"]:
		return nil, distCpMisuse("Overwrite and update options are mutually exclusive")
	case d.flags["delete"] && !d.syncs():
		return nil, distCpMisuse("Delete missing is applicable only with update or overwrite options")
	case list != "":
		listed, err := d.readList(list)
		return append(listed, paths...), err
	}
	return paths, nil
}

// syncs reports whether a source folder stands for its contents.
func (d *distCp) syncs() bool { return d.flags["update"] || d.flags["overwrite"] }

func (d *distCp) readList(name string) (paths []string, err error) {
	const maxListBytes = 256 << 20
	err = d.forLiteral(name, func(list item) error {
		if list.Size > maxListBytes {
			return pathError(name, "Is over 256 MB, the limit for a list of paths")
		}
		return d.read(list, func(content io.Reader) error {
			text, err := textfile.Read(name, content, maxListBytes>>20)
			paths = textfile.Lines(text)
			return err
		})
	})
	if err == nil && len(paths) == 0 {
		err = pathError(name, "Lists nothing to copy")
	}
	return paths, err
}

// plan lists all the work before any is done, as SimpleCopyListing does.
func (d *distCp) plan(args []string) error {
	paths, err := d.readOptions(args)
	if err != nil {
		return err
	}
	patterns, last := splitDestination(paths)
	if d.target, err = d.literal(d.Storage, last); err != nil {
		return err
	}
	sources, err := d.expandAll(patterns, false)
	if err != nil {
		return err
	}
	for _, source := range sources {
		top := d.target.URI
		switch toFile := d.target.exists && !d.target.IsDir; {
		case !source.exists:
			return diag.Errorf("%s doesn't exist", source.shown).WithHint("%s", d.Storage.LocalHint(source.URI))
		case toFile && len(sources) > 1:
			return diag.Errorf("Multiple source being copied to a file: %s", top)
		case toFile && source.IsDir:
			return diag.Errorf("Cannot copy %s, which is not a file to %s", source.URI, top)
		case toFile:
			d.flags["overwrite"] = true
		case len(sources) == 1 && !d.target.exists, source.IsDir && d.syncs():
		default:
			top = storage.Join(top, source.name())
		}
		if err := d.planTree(source, top); err != nil {
			return err
		}
	}
	return nil
}

func (d *distCp) planTree(source item, top string) error {
	return d.walk(source, func(i item) error {
		target, err := d.stat(item{Entry: storage.Entry{URI: storage.Join(top, strings.TrimPrefix(i.URI, source.URI))}})
		target.shown = target.URI
		switch other, taken := d.planned[target.URI]; {
		case err != nil:
			return err
		case target.exists && d.Storage.SameFile(i.URI, target.URI), i.URI == source.URI && d.Storage.SameFile(i.URI, d.target.URI):
			return diag.Errorf("%s and %s are the same place", source.shown, d.target.shown).
				WithHint("Every hdfs:// host means the sandbox, unless the settings remote, shadow or [mounts] say otherwise.")
		case d.flags["delete"] && i.URI == source.URI && d.Storage.Holds(d.target.URI, i.URI):
			return diag.Errorf("-delete would delete the source %s, which is inside the target", source.shown)
		case i.IsDir && d.Storage.IsOwnData(i.URI):
			return pathError(i.shown, "Holds sengi's own data")
		case taken && (!i.IsDir || !other.IsDir):
			return diag.Errorf("File %s and %s %w. Aborting", other.URI, i.URI, errDuplicate)
		case target.exists && target.IsDir != i.IsDir:
			return diag.Errorf("Can't replace %s with %s, since only one is a folder", target.URI, i.URI)
		}
		d.planned[target.URI], d.steps = i, append(d.steps, copyStep{source: i, target: target})
		return nil
	})
}

func (d *distCp) carryOut(threads int) error {
	if d.flags["delete"] && d.target.IsDir {
		if err := d.Storage.MayDelete(d.target.URI); err != nil {
			return err
		}
	}
	workers, ctx := errgroup.WithContext(d.ctx)
	workers.SetLimit(threads)
	for i := 0; i < len(d.steps) && ctx.Err() == nil; i++ {
		step := &d.steps[i]
		if step.source.IsDir {
			if err := d.Storage.MkdirAll(step.target.URI); err != nil {
				return errors.Join(err, workers.Wait())
			}
			continue
		}
		workers.Go(func() error {
			if step.err = d.copyFile(step); d.flags["i"] {
				return nil
			}
			return step.err
		})
	}
	if err := cmp.Or(workers.Wait(), d.ctx.Err()); err != nil {
		return err
	}
	if d.flags["delete"] && d.target.IsDir {
		if err := d.deleteMissing(d.target); err != nil {
			return err
		}
	}
	return d.finish()
}

// finish gives the folders their attributes, now that their contents no longer change, and prints the totals.
func (d *distCp) finish() error {
	var copied, skipped, failed, size int64
	for _, step := range slices.Backward(d.steps) {
		switch d.report(step.err); {
		case step.source.IsDir && d.syncs() && d.target.exists && step.target.URI == d.target.URI:
		case step.source.IsDir:
			if err := d.preserve(step.source, step.target, d.kept); err != nil {
				return err
			}
		case step.err != nil:
			failed++
		case step.copied:
			copied, size = copied+1, size+step.source.Size
		default:
			skipped++
		}
	}
	d.notice("DistCp Counters\n\tBytes Copied=%d\n\tFiles Copied=%d\n\tFiles Skipped=%d\n\tFiles Failed=%d", size, copied, skipped, failed)
	if d.values["log"] != "" {
		fmt.Fprintln(d.Stderr, "note: sengi writes no log in", d.values["log"])
	}
	return nil
}

// copyFile runs beside other calls of itself.
func (d *distCp) copyFile(step *copyStep) (err error) {
	switch source, target := step.source, step.target; {
	case !target.exists, d.flags["overwrite"], d.flags["update"] && source.Size != target.Size:
		step.copied = true
	case d.flags["update"] && !d.flags["skipcrccheck"]:
		if step.copied, err = d.differ(source, target); err != nil {
			return err
		}
	}
	if !step.copied {
		return d.preserve(step.source, step.target, d.kept)
	}
	if err := d.read(step.source, func(content io.Reader) error { return d.write(step.target, content) }); err != nil {
		return err
	}
	if d.kept == "" && d.blockSize == 0 {
		// Hadoop 3 keeps the block size unasked.
		return d.preserve(step.source, step.target, "b")
	}
	return d.preserve(step.source, step.target, d.kept)
}

// differ compares two files of one size.
func (d *distCp) differ(a, b item) (different bool, err error) {
	err = d.read(a, func(first io.Reader) error {
		return d.read(b, func(second io.Reader) error {
			const piece = 256 << 10
			x, y := make([]byte, min(piece, a.Size)), make([]byte, min(piece, a.Size))
			for left := a.Size; left > 0 && !different; left -= piece {
				_, errX := io.ReadFull(first, x[:min(piece, left)])
				_, errY := io.ReadFull(second, y[:min(piece, left)])
				if different = !bytes.Equal(x, y); errX != nil || errY != nil {
					return cmp.Or(errX, errY)
				}
			}
			return nil
		})
	})
	return different, err
}

func (d *distCp) deleteMissing(folder item) error {
	children, err := d.children(folder)
	for _, child := range children {
		switch _, wanted := d.planned[child.URI]; {
		case err != nil:
		case !wanted:
			err = d.Storage.Remove(child.URI)
		case child.IsDir:
			err = d.deleteMissing(child)
		}
	}
	return err
}
