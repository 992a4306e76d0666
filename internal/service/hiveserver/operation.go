package hiveserver

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
)

// operation is a statement or a request for metadata, from its arrival until its client closes it.
type operation struct {
	session *session
	id      wire.Identifier
	cancel  context.CancelCauseFunc
	result  *result
	log     journal
	// done is closed when it has ended.
	done chan struct{}
	// These are in milliseconds since 1970. The first two are 0 until then.
	started, completed, used atomic.Int64
}

// The causes with which an operation is stopped.
var (
	errCancelled = errors.New("the statement was cancelled")
	errTimedOut  = errors.New("the statement took longer than its time-out")
)

func errNoOperation() error {
	return diag.Errorf("Invalid OperationHandle: it has been closed, or was idle for too long")
}

func (o *operation) queryID() string { return hex.EncodeToString([]byte(o.id.GUID)) }

// state is Finished from a query's first rows on, as for Hive's fetch task. A later failure reaches the client when it fetches.
func (o *operation) state() (wire.State, error) {
	switch now := o.result.progress(); {
	case errors.Is(now.failure, errCancelled):
		return wire.Cancelled, now.failure
	case errors.Is(now.failure, errTimedOut):
		return wire.TimedOut, now.failure
	case now.failure != nil:
		return wire.Failed, now.failure
	case now.ended || len(now.pages) > 0:
		return wire.Finished, nil
	case o.started.Load() > 0:
		return wire.Running, nil
	}
	return wire.Pending, nil
}

// awaitReady waits until there are rows or an end, but no longer than patience.
func (o *operation) awaitReady(ctx context.Context, patience time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// The caller looks at the state.
	_ = await(ctx, o.result.ready)
}

// statusOf gives a failure the numbers and the first words by which clients know HiveServer2's.
func statusOf(err error) wire.Status {
	if err == nil {
		return wire.Status{}
	}
	var text strings.Builder
	state, code := "HY000", hive.Code(0)
	if failure, ok := errors.AsType[*hive.Failure](err); ok {
		code = failure.Code
	}
	switch {
	case errors.Is(err, errCancelled):
		state = "HY008"
	case errors.Is(err, errTimedOut):
		state = "HYT00"
	case code == hive.TableNotFound:
		// SQLAlchemy looks for these words to learn that a table is missing.
		at := diag.From(err).Position
		state = "42S02"
		fmt.Fprintf(&text, "Error while compiling statement: FAILED: SemanticException [Error %d]: Table not found %s\n", code, strings.ReplaceAll(at.Text[at.Start:at.End], "`", ""))
	case isRejection(err):
		state = "42000"
		fmt.Fprintf(&text, "Error while compiling statement: FAILED: [Error %d]\n", code)
	case code != 0:
		state = "08S01"
		text.WriteString("Error while processing statement: FAILED\n")
	}
	diag.Print(&text, err)
	return wire.Status{Code: wire.Failure, SQLState: &state, ErrorCode: new(int32(code)), Message: new(strings.TrimSpace(text.String()))}
}

// isRejection tells the failures that Hive finds as it compiles.
func isRejection(err error) bool {
	failure, ok := errors.AsType[*hive.Failure](err)
	return ok && failure.Code >= hive.TableNotFound
}

// maxLog is how much of an operation's log is kept.
const maxLog = 256 << 10

// journal is an operation's log. It is safe for concurrent use.
type journal struct {
	mutex sync.Mutex
	text  []byte
	read  int
}

func (j *journal) Write(data []byte) (int, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if room := maxLog - len(j.text); room > 0 {
		if j.text = append(j.text, data[:min(room, len(data))]...); room <= len(data) {
			j.text = append(j.text, "\n(The rest of the log is left out.)\n"...)
		}
	}
	return len(data), nil
}

// messages is all but the lines of progress.
func (j *journal) messages() (text string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for line := range strings.Lines(string(j.text)) {
		if !strings.HasPrefix(line, wire.Progress) {
			text += line
		}
	}
	return strings.TrimSpace(text)
}

// fetch gives the whole lines that are new.
func (j *journal) fetch(most int64, rewind bool) block {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if rewind {
		j.read = 0
	}
	lines := block{{form: formOf(types.String, false)}}
	for ; most > 0; most-- {
		line, _, whole := bytes.Cut(j.text[j.read:], []byte("\n"))
		if !whole {
			break
		}
		// Text cannot fail.
		_ = lines[0].add(line)
		j.read += len(line) + 1
	}
	return lines
}
