// Package cluster runs a prepared plan on many machines. The coordinator, which is the process
// that the user started, cuts the plan into stages and hands them one at a time to a Runner.
// The runner supplies scheduling, retry and the shuffle, and understands nothing of what it moves.
//
// A task is one run of
//
//	sengi task --number N [--threads N] [--memory SIZE] [--scratch FOLDER]
//
// Its standard input is frames in any order: the stage's Common and Secrets, and partition N of each of
// its Inputs. Its standard output is frames for partitions of the stage's shuffle, and for the
// coordinator. It reads all its input before it writes a frame. It may run again, or twice at once.
// It ends with 0, or with a Failure frame and ExitRetry or ExitHopeless.
package cluster

import (
	"context"
	"encoding/json"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
)

// Runner is a cluster. It lasts for a whole command, starts when it is first needed, and is safe for concurrent use.
type Runner interface {
	// Check refuses a job whose tasks could not reach these qualified URIs. It comes before the job's first stage.
	Check(ctx context.Context, uris []string) error
	// Slots is how many tasks run at once.
	Slots(ctx context.Context) (int, error)
	// Run returns once one attempt at each task has succeeded, and the stage has received its frames for
	// the coordinator. If a task fails for good, the error is ParseFailure's. The result is nil if there are no Partitions.
	Run(ctx context.Context, stage *Stage) (Shuffle, error)
	Close() error
}

// Shuffle is a runner's hold on the frames that a stage has made for its partitions. Several stages may read it.
type Shuffle interface {
	// Release comes at the end of the job, even of one that was cancelled.
	Release() error
}

// Stage is a set of tasks that differ only in their numbers and partitions.
type Stage struct {
	// Name is for people.
	Name  string
	Tasks int
	// Common writes the frames that every task reads: what to do, and the broadcast rows. It may be called again until the job ends.
	Common func(io.Writer) error
	// Secrets is one more such frame, with the keys to storage. Keep it out of logs, command lines and job configurations.
	Secrets []byte
	// Inputs all have the same number of partitions, which is not below Tasks. Task i reads partition i of each.
	Inputs []Shuffle
	// Partitions is 0 if all frames go to the coordinator, and else the same for all stages of a job.
	Partitions int

	// Receive takes the payload, which it does not keep, of each frame for the coordinator from exactly one successful attempt at
	// each task: if it can be, the one whose other frames are in the shuffle. Frames may come in any order, one at a time.
	Receive func(payload []byte) error
	// Progress may be told how many tasks have ended so far. It is never nil.
	Progress func(ended int)
}

// The exit codes of a task that has failed.
const (
	// ExitRetry is for a failure that another attempt may not have, such as that of a connection.
	ExitRetry = 1
	// ExitHopeless is for a fault in the job or its data.
	ExitHopeless = 3
)

// ParseFailure restores the message in the payload of a Failure frame, which is one line of text.
func ParseFailure(payload []byte) error {
	message := new(diag.Error)
	if json.Unmarshal(payload, message) != nil || message.Kind > diag.Warning {
		return diag.Errorf("a task failed: %.2000s", payload)
	}
	at := &message.Position
	if at.Start < 0 || at.Start > at.End || at.End > len(at.Text) {
		at.Text, at.Start, at.End = "", 0, 0
	}
	return message
}
