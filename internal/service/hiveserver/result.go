package hiveserver

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

const (
	// pageBytes is how much of a result is stored at a time.
	pageBytes = 64 << 10
	// replyBytes is where a fetch stops short of the rows that were asked for.
	replyBytes = 4 << 20
)

// result keeps a statement's rows for its client. The statement never waits for that: pages go to disk when memory is short.
// They stay until the result is closed, since a client may start again from the first.
type result struct {
	javaTimestamps bool
	// Only the statement uses these, until it has ended.
	pager   *memory.Pager
	filling block
	filled  int
	total   int64

	mutex   sync.Mutex
	columns []hivesession.Column
	shape   block
	pages   []memory.Page
	ended   bool
	failure error
	// changed is closed, and replaced, at each new page. ready is closed at the first, or at the end.
	changed, ready chan struct{}

	// fetching guards the client's place.
	fetching sync.Mutex
	reader   memory.Pager
	current  block
	nextPage int
	offset   int64
}

func newResult(pager *memory.Pager, javaTimestamps bool) *result {
	return &result{pager: pager, javaTimestamps: javaTimestamps, changed: make(chan struct{}), ready: make(chan struct{})}
}

// Columns is for hivesession.Receiver.
func (r *result) Columns(columns []hivesession.Column) error {
	r.filling = nil
	for _, c := range columns {
		r.filling = append(r.filling, column{form: formOf(c.Type.Kind, r.javaTimestamps)})
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.columns, r.shape = columns, r.filling.empty()
	return nil
}

// Row is for hivesession.Receiver.
func (r *result) Row(fields [][]byte) error {
	if len(fields) != len(r.filling) {
		return diag.New(diag.Bug, "a row has %d values for %d columns", len(fields), len(r.filling))
	}
	for i, field := range fields {
		if err := r.filling[i].add(field); err != nil {
			return err
		}
		r.filled += len(field) + 4
	}
	if r.total++; r.filled < pageBytes {
		return nil
	}
	return r.store()
}

func (r *result) store() error {
	size := r.filling.size() + pageOverhead*len(r.filling)
	if size > math.MaxInt32/2 {
		return diag.New(diag.Unsupported, "a row of more than 1 GiB in a result")
	}
	page, err := r.pager.Put(size, r.filling.appendPage)
	if err != nil {
		return err
	}
	for i := range r.filling {
		c := &r.filling[i]
		c.values, c.nulls, r.filled = c.values[:0], c.nulls[:0], 0
	}
	r.announce(func() { r.pages = append(r.pages, page) })
	return nil
}

func (r *result) announce(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.pages) == 0 && !r.ended {
		close(r.ready)
	}
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// end stores the last rows. A client sees them with the end, so that it need not ask again to learn of that.
func (r *result) end(failure error) {
	var last []memory.Page
	if failure == nil && r.filling.rows() > 0 {
		var page memory.Page
		if page, failure = r.pager.Put(r.filling.size()+pageOverhead*len(r.filling), r.filling.appendPage); failure == nil {
			last = append(last, page)
		}
	}
	r.filling = nil
	r.announce(func() { r.pages, r.ended, r.failure = append(r.pages, last...), true, cmp.Or(r.failure, failure) })
}

// progress is a moment's view of a result.
type progress struct {
	columns []hivesession.Column
	shape   block
	pages   []memory.Page
	ended   bool
	failure error
	changed <-chan struct{}
}

func (r *result) progress() progress {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return progress{r.columns, r.shape, r.pages, r.ended, r.failure, r.changed}
}

// fetch waits for the next rows, and gives none only at the end. A statement that has failed gives no more.
func (r *result) fetch(ctx context.Context, most int64, rewind bool) (rows block, offset int64, more bool, err error) {
	if err := await(ctx, r.ready); err != nil {
		return nil, 0, false, err
	}
	r.fetching.Lock()
	defer r.fetching.Unlock()
	now := r.progress()
	if rewind || r.current == nil {
		r.current, r.nextPage, r.offset = now.shape.empty(), 0, 0
	}
	for rows = now.shape.empty(); now.failure == nil; now = r.progress() {
		switch wanted := most - int64(rows.rows()); {
		case wanted <= 0 || rows.size() >= replyBytes || now.ended && r.current.rows() == 0 && r.nextPage == len(now.pages):
			offset, r.offset = r.offset, r.offset+int64(rows.rows())
			return rows, offset, !now.ended || r.current.rows() > 0 || r.nextPage < len(now.pages), nil
		case r.current.rows() > 0:
			taken := min(wanted, int64(r.current.rows()))
			rows.take(r.current, int(taken), 1+min(int(wanted/taken), len(now.pages)-r.nextPage, replyBytes/max(pageBytes, r.current.size())))
		case r.nextPage < len(now.pages):
			var page []byte
			if page, err = r.reader.Bytes(now.pages[r.nextPage]); err == nil {
				r.current.view(page)
				r.nextPage++
			}
		default:
			err = await(ctx, now.changed)
		}
		if err != nil {
			// The rows that were taken are lost, so no later fetch may go on as if they were not.
			r.announce(func() { r.failure = errors.Join(errors.New("a fetch was cut short"), err) })
			return nil, 0, false, err
		}
	}
	return nil, 0, false, now.failure
}

// close follows end.
func (r *result) close() error {
	r.fetching.Lock()
	defer r.fetching.Unlock()
	r.announce(func() {
		for _, page := range r.pages {
			page.Release()
		}
		r.pages, r.current, r.failure = nil, nil, errNoOperation()
	})
	return memory.Close(r.pager)
}

func await(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
