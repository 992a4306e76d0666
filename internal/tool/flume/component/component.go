// Package component holds what the parts of a Flume agent share: events, the contracts of
// sources, channels and sinks, and the properties, log and counters that each is built with.
package component

import (
	"context"
	"errors"
	"time"
)

// Kind is one value of a component's `type`.
type Kind[T any] struct {
	// Names are the alias and the Java classes, in any letter case.
	Names []string
	// New only reads properties, and touches neither disk nor network. It reports problems through the Config.
	New func(*Config) T
}

// Source brings events in.
type Source interface {
	// Open binds ports and checks folders. Its run is called once, even if ctx has ended by then,
	// and returns when the source has nothing more to give or ctx ends, with everything released.
	Open(ctx context.Context, out Output) (run func(), err error)
}

// Output is a source's interceptors, selector and channels. It is safe for concurrent use.
// Its methods may change the slice of events, and keep nothing.
type Output interface {
	// Offer is for a sender that can try again. It fails if a channel stays full for its keep-alive.
	Offer(ctx context.Context, events []Event) error
	// Push waits for room for as long as it takes. A mark that is not empty is stored as one change with the events.
	Push(ctx context.Context, events []Event, mark string) error
	// Mark is the last one that the source's channels all hold, or "". It tells a source
	// whether the Push that a kill interrupted took effect.
	Mark() string
	// Most is how many events to push at once.
	Most() int
}

// Interceptor changes events in place, and returns those that it keeps. It is called by one goroutine at a time.
type Interceptor func([]Event) ([]Event, error)

// ErrFull is the cause of a Put that found no room.
var ErrFull = errors.New("the channel is full")

// Channel is a queue of events. It is safe for concurrent use.
type Channel interface {
	Open() error
	// Put adds all of the events or none, and with them a source's mark.
	Put(ctx context.Context, events []Event, source, mark string) error
	// Mark is the last that a source has put, if the channel outlives the process.
	Mark(source string) string
	// Take fills a batch, which stays empty if nothing comes soon. One that is not empty must be given to Commit or Rollback.
	Take(ctx context.Context, into *Batch, demand Demand) error
	Commit(*Batch) error
	Rollback(*Batch)
	// Holds reports whether the batch with a receipt is certain to be delivered again.
	Holds(receipt string) bool
	// Folder is where the channel keeps the batches that Holds knows of, or "".
	Folder() string
	// Most is how many events a transaction should hold.
	Most() int
	// Volatile is how many events would be lost with the process.
	Volatile() int
	// Adopt takes the limits of a channel that is not open, if that one describes the same store.
	Adopt(Channel) bool
	Close() error
}

// Demand is what a sink wants in one batch.
type Demand struct {
	// Size is the batch size of its properties. With a backlog it gets up to Most, if that is more.
	Size, Most int
	// Linger is how long to wait for Size events, once there is one.
	Linger time.Duration
}

// Batch is events on their way out of a channel.
type Batch struct {
	// Events must not be changed. Their headers and bodies may be kept.
	Events []Event
	// Receipt names the batch for Channel.Holds.
	Receipt string
}

// Sink delivers events. It is called by one goroutine at a time.
type Sink interface {
	Demand() Demand
	// Open is called before any sink takes from the channel. An error stops the agent,
	// so a sink whose peer may come up later connects in Write.
	Open(ctx context.Context, from Channel) error
	// Write returns nil once all the events are safe. After an error they go back to the channel, and come again.
	Write(ctx context.Context, batch *Batch) error
	Close() error
}

// Ticker is a Sink with timed work.
type Ticker interface {
	// Tick is called after each commit, and several times a second when the channel is empty.
	Tick(now time.Time) error
}

// Backoff is a pause that doubles with each failure in a row. Its zero value starts afresh.
type Backoff struct{ last time.Duration }

// Next is the pause after one more failure.
func (b *Backoff) Next() time.Duration {
	b.last = min(max(2*b.last, 250*time.Millisecond), 5*time.Second)
	return b.last
}
