package console

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/history"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/storage"
)

const archiveFormat = 1

// archive keeps the history from one process to the next, as a file for each run. A failure of its own fails no run.
type archive struct {
	dir string
	log io.Writer
}

// archived is a run without its rows and messages.
type archived struct {
	Format     int           `json:"format"`
	Language   string        `json:"language"`
	Script     string        `json:"script"`
	TracedRows int64         `json:"traced_rows,omitempty"`
	Started    time.Time     `json:"started"`
	Took       time.Duration `json:"nanoseconds"`
	State      history.State `json:"state"`
	Failure    string        `json:"failure,omitempty"`
}

func (a archive) path(id string) string { return filepath.Join(a.dir, id+".json") }

// save is for the run's own goroutine, before the work and after it.
func (a archive) save(r *run) {
	if r.Unlisted {
		return
	}
	kept := archived{archiveFormat, r.Language, r.Script, r.TracedRows, r.started, r.took, r.state, ""}
	if r.failure != nil {
		kept.Failure = diag.From(r.failure).Message
	}
	if secret.MayBeIn(kept.Script + " " + kept.Failure) {
		kept.Script, kept.Failure = "/* This script was not kept, since it may have held a password. */", ""
	}
	text, err := json.Marshal(kept)
	if err == nil {
		err = storage.ReplaceContent(a.path(r.id), text, 0o600, false)
	}
	if err != nil {
		fmt.Fprintf(a.log, "%s: cannot keep the history: %v\n", Name, err)
	}
}

// remove leaves a file that it cannot delete to the next process.
func (a archive) remove(r *run) { _ = os.Remove(a.path(r.id)) }

// load gives runs that have ended, oldest first. It passes over a file that is damaged, or of another format.
func (a archive) load() (all []*run) {
	files, _ := os.ReadDir(a.dir)
	for _, file := range files {
		var kept archived
		id := strings.TrimSuffix(file.Name(), ".json")
		if text, err := os.ReadFile(a.path(id)); err != nil || json.Unmarshal(text, &kept) != nil || kept.Format != archiveFormat || checkLanguage(kept.Language) != nil {
			continue
		}
		r := &run{
			order: order{Language: kept.Language, Script: kept.Script, TracedRows: kept.TracedRows},
			id:    id, started: kept.Started, took: kept.Took, state: kept.State, stop: func() {}, done: make(chan struct{}),
		}
		if kept.State == history.Running {
			r.state, r.failure = history.Failed, diag.Errorf("the console's process ended before the script did")
		} else if kept.Failure != "" {
			r.failure = diag.Errorf("%s", kept.Failure)
		}
		close(r.done)
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b *run) int { return a.started.Compare(b.started) })
	return all
}
