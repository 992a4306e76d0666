package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// position is an entry of Flume's position file, which either program can take over from the other.
type position struct {
	Inode int64  `json:"inode"`
	Pos   int64  `json:"pos"`
	File  string `json:"file"`
}

// markPrefix starts the mark of a push from a position, which ends with where the push ends.
// It holds the time of the position file, and so means nothing once that is saved again or edited.
func (t *taildir) markPrefix(p position) string {
	var saved int64
	if info, err := os.Stat(t.positionFile); err == nil {
		saved = info.ModTime().UnixNano()
	}
	return fmt.Sprintf("%d:%d:%d:", saved, p.Inode, p.Pos)
}

func (t *taildir) save() error {
	positions := make([]position, len(t.files))
	for i, f := range t.files {
		positions[i] = f.position
	}
	text, err := json.Marshal(positions)
	if err != nil || bytes.Equal(text, t.saved) {
		return err
	}
	if err := storage.ReplaceContent(t.positionFile, text, 0o666, true); err != nil {
		return err
	}
	t.saved = text
	return nil
}

func (t *taildir) load() (positions []position, err error) {
	text, err := os.ReadFile(t.positionFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); err == nil && len(text) > 0 {
		err = json.Unmarshal(text, &positions)
	}
	if err == nil && slices.ContainsFunc(positions, func(p position) bool { return p.Pos < 0 || p.File == "" }) {
		err = errors.New("an entry lacks its file, or has a negative pos")
	}
	if err != nil {
		return nil, diag.Errorf("cannot read the positions: %w", err).At(diag.Position{File: t.positionFile}).
			WithHint(`The file should be like [{"inode":12,"pos":0,"file":"/var/log/a.log"}]. Delete it to read all files afresh.`)
	}
	return positions, nil
}

// resume finds the files, and where the last run left each.
func (t *taildir) resume() error {
	saved, err := t.load()
	if err == nil {
		err = t.scan(time.Now())
	}
	if err != nil {
		return err
	}
	unplaced := slices.Clone(t.files)
	place := func(matches func(position, *tailed) bool) {
		saved = slices.DeleteFunc(saved, func(p position) bool {
			at := slices.IndexFunc(unplaced, func(f *tailed) bool { return matches(p, f) })
			if at < 0 {
				return false
			}
			f := unplaced[at]
			unplaced = slices.Delete(unplaced, at, at+1)
			if text, ok := strings.CutPrefix(t.out.Mark(), t.markPrefix(p)); ok {
				p.Pos, _ = strconv.ParseInt(text, 10, 64)
			}
			f.Pos = p.Pos
			t.Log.Info("Updated position, file: %s, inode: %d, pos: %d", f.File, f.Inode, f.Pos)
			return true
		})
	}
	place(func(p position, f *tailed) bool { return p.Inode == f.Inode && p.File == f.File })
	// A rotation adds to a name. Any other file with the inode may have got it from one that was deleted.
	place(func(p position, f *tailed) bool {
		return p.Inode == f.Inode && strings.HasPrefix(f.File, p.File) && endsLine(f.File, p.Pos)
	})
	place(func(p position, f *tailed) bool { return p.Inode == 0 && p.File == f.File })
	for _, p := range saved {
		t.Log.Info("Missing file: %s, inode: %d, pos: %d", p.File, p.Inode, p.Pos)
		if slices.ContainsFunc(unplaced, func(f *tailed) bool { return f.File == p.File }) {
			t.Log.Warn("%s is not the file that the position was saved for. If it is a copy of that, stop the agent and set its inode to 0 in %s.", p.File, t.positionFile)
		}
	}
	for _, f := range unplaced {
		if t.skipToEnd {
			f.Pos = f.size
		}
	}
	return t.save()
}

// endsLine reports whether a line of a file ends just before an offset.
func endsLine(path string, offset int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], offset-1)
	return err == nil && last[0] == '\n'
}
