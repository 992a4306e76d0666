// Package history records the MapReduce jobs that have run, for `mapred job` and `yarn application`.
package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/state"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
)

// Kept is how many of the latest jobs the history holds.
const Kept = 1000

// ID has the two parts of Hadoop's: a time in milliseconds, which here is the job's start, and a number.
type ID struct{ Started, Number int64 }

func (id ID) spell(kind string) string { return fmt.Sprintf("%s_%d_%04d", kind, id.Started, id.Number) }

// Job is the id as MapReduce spells it.
func (id ID) Job() string { return id.spell("job") }

// Application is the id as YARN spells it.
func (id ID) Application() string { return id.spell("application") }

// Task names a task, or with an attempt from 0 up, one try at it.
func (id ID) Task(isMap bool, task, attempt int) string {
	place := fmt.Sprintf("_%s_%06d", map[bool]string{true: "m", false: "r"}[isMap], task)
	if attempt < 0 {
		return id.spell("task") + place
	}
	return fmt.Sprintf("%s%s_%d", id.spell("attempt"), place, attempt)
}

// State has the values of Hadoop's JobStatus.State.
type State string

// A job is Running until it ends in one of the others.
const (
	Running   State = "RUNNING"
	Succeeded State = "SUCCEEDED"
	Failed    State = "FAILED"
	Killed    State = "KILLED"
)

// Counter is one of a job's counts. Its JSON form is stored.
type Counter struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// Counters are in the order in which they are shown.
type Counters []Counter

// String lays them out as Hadoop does.
func (c Counters) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Counters: %d", len(c))
	for i, counter := range c {
		if i == 0 || counter.Group != c[i-1].Group {
			text.WriteString("\n\t" + counter.Group)
		}
		fmt.Fprintf(&text, "\n\t\t%s=%d", counter.Name, counter.Value)
	}
	return text.String()
}

// Job is one line of the history.
type Job struct {
	ID
	Name, User string
	State      State
	// Finished is in milliseconds since 1970, or 0.
	Finished int64
	// Failure says why a job did not succeed.
	Failure  string
	Counters Counters
}

// ErrKilled ends the context of a job that another command has asked to stop.
var ErrKilled = errors.New("the job was killed")

// Entry is a running job's hold on its line.
type Entry struct {
	ID
	// Context ends when the job should stop.
	Context context.Context
	home    settings.Home
	db      *sql.DB
	stop    context.CancelCauseFunc
	unlock  func()
}

// aliveLock is held while a job runs, so that one whose process has died is known. Names are reused to bound their files.
func aliveLock(id ID) string { return fmt.Sprint("the job ", id.Number%Kept) }

// killPoll is how often a job looks for a request to stop.
const killPoll = 500 * time.Millisecond

// Begin records a job as running. The caller must End it.
func Begin(ctx context.Context, config *settings.Settings, files *storage.Namespace, name string) (*Entry, error) {
	db, err := state.Open(ctx, config.Home)
	if err != nil {
		return nil, err
	}
	entry := &Entry{ID: ID{Started: time.Now().UnixMilli()}, home: config.Home, db: db, unlock: func() {}}
	err = state.Update(ctx, db, func(tx *sql.Tx) error {
		row := tx.QueryRowContext(ctx, "INSERT INTO jobs (started, name, user, state) VALUES (?, ?, ?, ?) RETURNING number", entry.Started, name, config.User, Running)
		if err := row.Scan(&entry.Number); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, "DELETE FROM jobs WHERE number <= ?", entry.Number-Kept); err != nil {
			return err
		}
		unlock, err := files.Lock(ctx, aliveLock(entry.ID), storage.Shared)
		if err == nil {
			entry.unlock = unlock
		}
		return err
	})
	if err != nil {
		entry.unlock()
		return nil, errors.Join(state.Explain(config.Home, err), db.Close())
	}
	entry.Context, entry.stop = context.WithCancelCause(ctx)
	go entry.awaitKill()
	return entry, nil
}

func (e *Entry) awaitKill() {
	for {
		if !stoppable.Sleep(e.Context, killPoll) {
			return
		}
		var asked bool
		if e.db.QueryRow("SELECT kill FROM jobs WHERE number = ?", e.Number).Scan(&asked) == nil && asked {
			e.stop(ErrKilled)
		}
	}
}

// End records how the job went. It returns the job's failure, which for a killed job says so.
// A job whose output is in place has succeeded even if the history cannot say so, so that is only a warning.
func (e *Entry) End(failure error, counters Counters, warnings io.Writer) error {
	defer e.unlock()
	outcome, why := Succeeded, ""
	if failure != nil {
		if outcome = Failed; e.Context.Err() != nil {
			outcome = Killed
		}
		if errors.Is(context.Cause(e.Context), ErrKilled) {
			failure = diag.Errorf("%s was killed by another command", e.Job())
		}
		why = diag.From(failure).Message
	}
	e.stop(nil)
	stored, err := json.Marshal(counters)
	if err == nil {
		_, err = e.db.Exec("UPDATE jobs SET state = ?, finished = ?, failure = ?, counters = ? WHERE number = ?", outcome, time.Now().UnixMilli(), why, stored, e.Number)
	}
	if err = errors.Join(state.Explain(e.home, err), e.db.Close()); err != nil && failure == nil {
		diag.Print(warnings, diag.New(diag.Warning, "the history will list %s as killed: %s", e.Job(), diag.From(err).Message))
	}
	return failure
}

// List gives the jobs, oldest first. One whose process died is Killed.
func List(ctx context.Context, home settings.Home, files *storage.Namespace) (jobs []Job, err error) {
	if !state.Exists(home) {
		return nil, nil
	}
	db, err := state.Open(ctx, home)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	// The write lock keeps jobs from starting or ending meanwhile.
	err = state.Update(ctx, db, func(tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx, "SELECT started, number, name, user, state, finished, failure, counters FROM jobs ORDER BY number")
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var job Job
			var counters []byte
			if err := rows.Scan(&job.Started, &job.Number, &job.Name, &job.User, &job.State, &job.Finished, &job.Failure, &counters); err != nil {
				return err
			}
			if job.State == Running && !isAlive(ctx, files, job.ID) {
				job.State, job.Failure = Killed, "its process ended before it did"
			}
			if err := json.Unmarshal(counters, &job.Counters); err != nil {
				return err
			}
			jobs = append(jobs, job)
		}
		return rows.Err()
	})
	return jobs, state.Explain(home, err)
}

func isAlive(ctx context.Context, files *storage.Namespace, id ID) bool {
	impatient, cancel := context.WithCancel(ctx)
	cancel()
	unlock, err := files.Lock(impatient, aliveLock(id), storage.Exclusive)
	if err == nil {
		unlock()
	}
	return err != nil
}

// Kill asks a running job to stop, and does not wait for it.
func Kill(ctx context.Context, home settings.Home, id ID) error {
	db, err := state.Open(ctx, home)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "UPDATE jobs SET kill = TRUE WHERE number = ?", id.Number)
	return errors.Join(state.Explain(home, err), db.Close())
}
