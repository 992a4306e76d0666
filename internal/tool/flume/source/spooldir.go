package source

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

const (
	// settleTime is how long a file must have stayed the same before it is read, in case it is still being copied.
	settleTime     = 250 * time.Millisecond
	trackerVersion = 1
)

// Spool is the spooldir source.
type Spool struct {
	*component.Config
	folder, trackerFolder, suffix string
	include, ignore               *javalike.Regex
	deletes, renames, recursive   bool
	order                         string
	pathHeader, nameHeader        string
	pause                         time.Duration
	deserializer                  deserializer

	out    component.Output
	window window
	events []component.Event
	// queue is what is left of the last listing. Unsettled says that it left out a file that was too new.
	queue     []spooled
	unsettled bool
	// refused has the files that were reported and left alone.
	refused map[string]bool
}

type spooled struct {
	path     string
	modified time.Time
}

// tracker says how far a file has been delivered. It is saved after each push, which carries Reading and Position as its mark.
type tracker struct {
	Version int
	File    string
	// Reading is new each time that a file is started on.
	Reading  string
	Position int64
	Head     head
}

func (t tracker) mark(position int64) string {
	return t.Reading + ":" + strconv.FormatInt(position, 10)
}

// NewSpool reads the source's properties.
func NewSpool(c *component.Config) *Spool {
	c.Tuning("batchSize maxBackoff bufferMaxLines")
	s := &Spool{
		Config: c, folder: c.Path(c.Required("spoolDir")), trackerFolder: c.String("trackerDir", ".flumespool"), suffix: c.String("fileSuffix", ".COMPLETED"),
		include: c.Regex("includePattern", "^.*$"), ignore: c.Regex("ignorePattern", "^$"), recursive: c.Bool("recursiveDirectorySearch", false),
		deletes: c.Choice("deletePolicy", "never", "immediate") == "immediate", renames: c.Choice("trackingPolicy", "rename", "tracker_dir") == "rename",
		order: c.Choice("consumeOrder", "oldest", "youngest", "random"), pause: max(c.Duration("pollDelay", 500, time.Millisecond), time.Millisecond),
		pathHeader: headerKey(c, "fileHeader", "file"), nameHeader: headerKey(c, "basenameHeader", "basename"),
		deserializer: newDeserializer(c), refused: map[string]bool{},
	}
	if !filepath.IsAbs(s.trackerFolder) {
		s.trackerFolder = filepath.Join(s.folder, s.trackerFolder)
	}
	return s
}

// headerKey is the name of a header that a property turns on, or "".
func headerKey(c *component.Config, property, usual string) string {
	if key := c.String(property+"Key", usual); c.Bool(property, false) {
		return key
	}
	return ""
}

// Open is component.Source's.
func (s *Spool) Open(ctx context.Context, out component.Output) (func(), error) {
	release, err := s.prepare(out)
	return func() {
		defer release()
		poll(ctx, s.Config, s.pause, func() (bool, error) { return s.step(ctx) })
	}, err
}

// Drain delivers the files that are there, and returns.
func (s *Spool) Drain(ctx context.Context, out component.Output) error {
	release, err := s.prepare(out)
	if err != nil {
		return err
	}
	defer release()
	for more := true; more && err == nil; {
		if more, err = s.step(ctx); !more && s.unsettled {
			more = stoppable.Sleep(ctx, settleTime)
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (s *Spool) prepare(out component.Output) (release func(), err error) {
	if info, err := os.Stat(s.folder); err != nil || !info.IsDir() {
		return nil, diag.Errorf("Directory does not exist: %s", s.folder).WithHint("%s is a local folder. Make it first: mkdir -p %s", s.Key("spoolDir"), s.folder)
	}
	lock, err := component.Lock(filepath.Join(s.trackerFolder, ".sengi-lock"))
	if err != nil {
		return nil, diag.Errorf("cannot track files in %s: %w", s.trackerFolder, err).WithHint("Give each source a %s of its own that it can write to.", s.Key("trackerDir"))
	}
	s.out = out
	return func() { s.Log.Error(lock.Close()) }, nil
}

func (s *Spool) trackerPath() string { return filepath.Join(s.trackerFolder, ".sengi-position") }

func (s *Spool) save(t tracker) error {
	text, err := json.Marshal(t)
	// A position that a power cut loses only makes events come twice.
	return cmp.Or(err, storage.ReplaceContent(s.trackerPath(), text, 0o666, false))
}

// step delivers one file: that which was interrupted, or else the next.
func (s *Spool) step(ctx context.Context) (more bool, err error) {
	var t tracker
	if text, err := os.ReadFile(s.trackerPath()); err == nil && json.Unmarshal(text, &t) == nil && t.Version != trackerVersion {
		return false, diag.Errorf("%s is from another version of sengi", s.trackerPath())
	}
	if t.File == "" || exists(s.receipt(t.File)) && !s.renames {
		if len(s.queue) == 0 || s.order == "youngest" {
			if s.queue, err = s.list(); err != nil || len(s.queue) == 0 {
				return false, err
			}
		}
		t, s.queue = tracker{File: s.queue[0].path}, s.queue[1:]
	}
	file, err := os.Open(t.File)
	if errors.Is(err, fs.ErrPermission) {
		s.refuse(t.File, err)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return true, s.forget()
	} else if err != nil {
		return false, err
	}
	if err := errors.Join(s.deliver(ctx, file, t), file.Close()); err != nil {
		return false, diag.Locate(err, diag.Position{File: t.File})
	}
	if err := s.retire(t.File); err != nil {
		return false, err
	}
	return true, s.forget()
}

func (s *Spool) forget() error {
	if err := os.Remove(s.trackerPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s *Spool) deliver(ctx context.Context, file *os.File, t tracker) (err error) {
	if text, ok := strings.CutPrefix(s.out.Mark(), t.Reading+":"); ok {
		pushed, _ := strconv.ParseInt(text, 10, 64)
		t.Position = max(t.Position, pushed)
	}
	if t.Reading == "" || t.Position == 0 || !t.Head.starts(file) {
		t = tracker{Version: trackerVersion, File: t.File, Reading: rand.Text(), Head: headOf(file)}
		if err := s.save(t); err != nil {
			return err
		}
	}
	if records, ok := s.deserializer.(*avroRecords); ok {
		defer records.close()
	}
	for s.window.reset(file); ctx.Err() == nil; {
		var next int64
		if s.events, next, err = s.deserializer.read(s.events[:0], &s.window, t.Position, s.out.Most()); err != nil {
			return err
		}
		if _, isText := s.deserializer.(*lines); len(s.events) == 0 && t.Position == 0 && isText {
			// Flume makes one empty event of an empty file.
			s.events = append(s.events, component.Event{})
			s.label(t.File)
			return s.out.Push(ctx, s.events, "")
		}
		if len(s.events) == 0 {
			if info, err := file.Stat(); err != nil || !s.window.atEnd || info.Size() <= t.Position {
				return err
			}
			s.Log.Warn("%s grew while it was read, so a line may have become two events. Move only finished files into the folder.", t.File)
			s.window.reset(file)
			continue
		}
		s.label(t.File)
		if err := s.out.Push(ctx, s.events, t.mark(next)); err != nil {
			return err
		}
		if t.Position = next; s.save(t) != nil {
			s.Log.Warn("Cannot save the position in %s", s.trackerPath())
		}
	}
	return ctx.Err()
}

// label adds the file's names to a batch, whose events share their headers.
func (s *Spool) label(path string) {
	headers := s.events[0].Headers
	if s.pathHeader != "" {
		headers = headers.With(s.pathHeader, path)
	}
	if s.nameHeader != "" {
		headers = headers.With(s.nameHeader, filepath.Base(path))
	}
	for i := range s.events {
		s.events[i].Headers = headers
	}
}

// receipt is the file whose existence says that another has been delivered.
func (s *Spool) receipt(path string) string {
	if s.renames {
		return path + s.suffix
	}
	return filepath.Join(s.trackerFolder, strings.TrimPrefix(path, s.folder)+s.suffix)
}

func (s *Spool) retire(path string) error {
	switch receipt := s.receipt(path); {
	case s.deletes:
		s.Log.Info("Preparing to delete file %s", path)
		return os.Remove(path)
	case s.renames:
		s.Log.Info("Preparing to move file %s to %s", path, receipt)
		return os.Rename(path, receipt)
	default:
		s.Log.Info("Preparing to create tracker file for %s at %s", path, receipt)
		return cmp.Or(os.MkdirAll(filepath.Dir(receipt), 0o777), os.WriteFile(receipt, nil, 0o666))
	}
}

func (s *Spool) refuse(path string, reason error) {
	if !s.refused[path] {
		s.refused[path] = true
		s.Counters.Add("GenericProcessingFail", 1)
		s.Log.Error(reason)
	}
}

// list returns the files to deliver, in order.
func (s *Spool) list() (files []spooled, err error) {
	s.unsettled = false
	// The separator makes the walk follow a folder that is a link.
	top := s.folder + string(filepath.Separator)
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == top {
			return err
		}
		name := entry.Name()
		if !entry.IsDir() && strings.HasSuffix(name, s.suffix) {
			return nil
		}
		ignored, err := s.ignore.Matches([]byte(name))
		if ignored = ignored || name[0] == '.' || path == s.trackerFolder; entry.IsDir() && (ignored || !s.recursive) {
			return fs.SkipDir
		} else if ignored || err != nil {
			return err
		}
		included, err := s.include.Matches([]byte(name))
		if info, _ := os.Stat(path); included && info != nil && info.Mode().IsRegular() && s.isDue(path, info) {
			files = append(files, spooled{path, info.ModTime().Truncate(time.Millisecond)})
		}
		return err
	})
	slices.SortStableFunc(files, func(a, b spooled) int {
		byAge := a.modified.Compare(b.modified)
		if s.order == "youngest" {
			byAge = -byAge
		}
		return cmp.Or(byAge, strings.Compare(filepath.Base(a.path), filepath.Base(b.path)))
	})
	return files, err
}

func (s *Spool) isDue(path string, info fs.FileInfo) bool {
	if receipt := s.receipt(path); !s.deletes && exists(receipt) {
		if s.renames {
			s.refuse(path, diag.Errorf("File name has been re-used with different files. Spooling assumptions violated for %s", receipt).
				WithHint("%s has not been read. Give it another name.", path))
		}
		return false
	}
	if time.Since(info.ModTime()).Abs() < settleTime {
		s.unsettled = true
		return false
	}
	if s.refused[path] {
		file, err := os.Open(path)
		if err != nil || file.Close() != nil {
			return false
		}
		delete(s.refused, path)
	}
	return true
}
