package engine

import (
	"cmp"
	"io"

	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// maxHeldOutput is how much a worker holds if it is its turn to write, so that the bytes are still in cache.
// Otherwise it goes on, up to maxWaitingOutput if memory allows, so that large chunks such as row groups are still read side by side.
const (
	maxHeldOutput    = 512 << 10
	maxWaitingOutput = 128 << 20
)

// mustPassOn reports whether a worker that holds so many bytes for its turn may take no more.
func (w *worker) mustPassOn(held int, order *turns) bool {
	most := min(maxWaitingOutput, w.job.Memory/int64(8*len(w.job.workers)))
	return held >= maxHeldOutput && (int64(held) >= most || order.has(w.chunk))
}

// write encodes rows on all workers, which take turns, in chunk order, to give them their place in a part.
func (j *job) write(write *plan.Write, output Output) (err error) {
	if rows, ok := output.(RowOutput); ok {
		return j.writeRows(write, rows)
	}
	parts := j.newPartSet(write, output)
	if write.FolderKeys > 0 {
		err = j.writeFolders(write, parts)
	} else {
		err = j.writeTasks(write, parts)
	}
	if err = parts.finish(err); j.ctx.Err() != nil {
		return err
	}
	return diag.Locate(err, write.Position)
}

// writeTasks makes a part for each task.
func (j *job) writeTasks(write *plan.Write, parts *partSet) error {
	created := 0
	reach := func(task int) (err error) {
		for ; created <= task && err == nil; created++ {
			number := created
			err = parts.enter(&part{partSet: parts, round: number, create: func() (io.WriteCloser, error) { return parts.output.Create(number) }})
		}
		return err
	}
	order := new(turns)
	encoders := newPerWorker(j, func(w *worker) (e *chunkEncoder, err error) {
		e = &chunkEncoder{worker: w, parts: parts, order: order, reach: reach}
		switch {
		case write.Pieces:
			e.pieces = new(pieces)
		case write.Table != nil:
			e.forTable, err = j.Drivers[write.Table.Driver].NewEncoder(write.Table)
		case write.Format.Container() == nil:
			e.encoder, err = write.Format.NewEncoder(len(write.Fields))
		}
		return e, err
	})
	p := encoders.pipeline(func(e *chunkEncoder, batch *vector.Batch) error { return e.add(nil, batch) })
	p.endChunk = encoders.hook((*chunkEncoder).endChunk)
	if err := j.evaluate(write.Input, write.Fields, p); err != nil {
		return err
	}
	return reach(p.tasks - 1)
}

// chunkEncoder holds one worker's output until its turn: as bytes if it has an
// encoder, and as rows for a container, whose groups span many chunks.
type chunkEncoder struct {
	*worker
	parts *partSet
	order *turns
	// reach, if set, opens the part of a task, which takes the rows that name no other.
	reach    func(task int) error
	encoder  format.Encoder
	forTable connector.Encoder
	pieces   *pieces

	held      []segment
	bytes     []byte
	rowsBytes int
	// unwritten are the writes whose place has been claimed.
	unwritten []func() error
}

// segment is consecutive rows of one part: the lines in bytes[from:to], or batches.
type segment struct {
	part           *part
	rows, from, to int
	batches        []*vector.Batch
}

func (e *chunkEncoder) add(to *part, batch *vector.Batch) error {
	if len(e.held) == 0 || e.held[len(e.held)-1].part != to {
		e.held = append(e.held, segment{part: to, from: len(e.bytes)})
	}
	last := &e.held[len(e.held)-1]
	switch {
	case e.pieces != nil:
		e.bytes = e.pieces.append(e.bytes, batch)
	case e.encoder != nil:
		e.bytes = e.encoder.Append(e.bytes, batch)
	case e.forTable != nil:
		var err error
		if e.bytes, err = e.forTable.Append(e.bytes, batch); err != nil {
			return err
		}
	default:
		kept := e.parts.spare.copyOf(batch)
		last.batches, e.rowsBytes = append(last.batches, kept), e.rowsBytes+kept.SerializedSize()
	}
	if last.rows, last.to = last.rows+batch.Rows, len(e.bytes); to != nil && int64(last.rows) == to.allRows.Load() {
		return e.writeWholePart()
	}
	if e.mustPassOn(len(e.bytes)+e.rowsBytes, e.order) {
		return e.flush()
	}
	return nil
}

// writeWholePart writes the last segment, which needs no turn since it has all the rows of its part.
func (e *chunkEncoder) writeWholePart() error {
	whole := e.held[len(e.held)-1]
	for _, batch := range whole.batches {
		e.rowsBytes -= batch.SerializedSize()
	}
	err := whole.part.open()
	if err == nil {
		e.place(whole.part, whole)
	}
	err = cmp.Or(err, e.writeClaimed())
	whole.part.close(err == nil)
	e.held[len(e.held)-1] = segment{}
	e.held, e.bytes = e.held[:len(e.held)-1], e.bytes[:whole.from]
	return cmp.Or(err, e.parts.backlog.awaitRoom())
}

// flush empties the encoder in the middle of a chunk, and so keeps the turn.
func (e *chunkEncoder) flush() error { return e.inTurn(func() {}) }

func (e *chunkEncoder) endChunk() error { return e.inTurn(e.order.pass) }

// inTurn places what is held, calls done, and then does what needs no turn.
func (e *chunkEncoder) inTurn(done func()) (err error) {
	if err := e.waiting(func() error { return e.order.await(e.worker, e.chunk) }); err != nil {
		return err
	}
	// Even after a failure, a part is closed only once its claims are written.
	defer func() { err = cmp.Or(err, e.writeClaimed(), e.parts.backlog.awaitRoom()) }()
	if err = e.exclusively(e.placeHeld); err == nil {
		done()
	}
	return err
}

func (e *chunkEncoder) placeHeld() error {
	if e.reach != nil {
		if err := e.reach(e.task); err != nil {
			return err
		}
	}
	for _, s := range e.held {
		if s.part == nil {
			s.part = e.parts.current[0]
		} else if err := e.parts.enter(s.part); err != nil {
			return err
		}
		e.place(s.part, s)
	}
	clear(e.held)
	e.held, e.bytes, e.rowsBytes = e.held[:0], e.bytes[:0], 0
	return nil
}

// place gives a segment to an open part.
func (e *chunkEncoder) place(to *part, s segment) {
	if e.pieces != nil {
		e.unwritten = append(e.unwritten, to.claim(to.pieces.follow(e.pieces), 0))
		s.rows = 0
	}
	if s.to > s.from {
		e.unwritten = append(e.unwritten, to.claim(e.bytes[s.from:s.to], s.rows))
	}
	for _, batch := range s.batches {
		to.addRows(batch)
	}
}

func (e *chunkEncoder) writeClaimed() (err error) {
	for _, write := range e.unwritten {
		err = cmp.Or(err, write())
	}
	e.unwritten = e.unwritten[:0]
	return err
}
