package cluster

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/engine/hashtable"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// A page is sealed at a size between these, as memory allows.
	smallestPage, largestPage = 32 << 10, 1 << 20
	// rowNumberBits is the part of a row's number that counts within its share.
	rowNumberBits = 42
	// A share keeps between half of mostSamples and all of them, each cut to sampleBytes.
	mostSamples, sampleBytes = 256, 128
	// workersOfTask is more than any task has.
	workersOfTask = 4096
)

// sender is the engine.RowOutput that takes one share along a route.
type sender struct {
	// Output is nil, since the engine creates no parts.
	engine.Output
	*route
	sinkShare
	emit      func(destination int, payload []byte) error
	pageBytes int
	// copyRoom is how large the copy may be.
	copyRoom int64
	report   sinkReport

	coder    pageCoder
	shuffled []pageMaker
	copied   pageMaker
	// held has the copy's pages while it may yet prove too large.
	held   [][]byte
	listed map[string]bool

	rows                        vector.Batch
	numbers, portions, reducers vector.Vector
	encoder                     vector.KeyEncoder
	keys                        vector.Vector
	hashes                      []uint64
	targets                     vector.Selection
	grouping                    vector.Grouping
}

// pageMaker gathers the rows for one destination.
type pageMaker struct {
	pageHeader
	destination int
	pending     *vector.Batch
}

// newSender plans on memory bytes for its pages, and as many for its copy.
func newSender(r *route, own sinkShare, memory int64, emit func(int, []byte) error) *sender {
	s := &sender{route: r, sinkShare: own, emit: emit, copyRoom: min(r.CopyBytes, 2*memory), listed: map[string]bool{}}
	// A batch grows by doubling.
	s.pageBytes = int(min(max(memory/2/int64(r.Partitions+1), smallestPage), largestPage))
	s.report = sinkReport{Shuffled: make([]int64, r.Partitions), Copied: r.CopyBytes != 0, Stride: 1}
	s.copied = pageMaker{pageHeader: pageHeader{set: r.Copied, sender: own.Sender}, destination: Coordinator}
	for partition := range r.Partitions {
		s.shuffled = append(s.shuffled, pageMaker{pageHeader: pageHeader{set: r.Shuffled, sender: own.Sender}, destination: partition})
	}
	return s
}

// Firsts implements engine.Portion.
func (s sinkShare) Firsts() (task, worker int) { return s.First, s.Rank * workersOfTask }

func (s *sender) Take(portion int, batch *vector.Batch) error {
	portion += s.First
	keys := batch.Columns[s.Columns:]
	s.rows.Columns, s.rows.Rows = append(s.rows.Columns[:0], batch.Columns[:s.Columns]...), batch.Rows
	if s.Numbers {
		s.numbers.Sequence(int64(s.Sender)<<rowNumberBits+s.report.Rows, batch.Rows)
		s.portions.Reset(vector.Of(vector.Int32), batch.Rows)
		for row, cells := 0, vector.Cells[int32](&s.portions); row < len(cells); row++ {
			cells[row] = int32(portion)
		}
		s.rows.Columns = append(s.rows.Columns, &s.numbers, &s.portions)
	}
	if s.Samples {
		s.sample(keys, batch.Rows)
	} else if s.ListsKeys {
		s.list(portion, keys)
	}
	s.report.Rows += int64(batch.Rows)
	if s.report.Copied {
		if err := s.add(&s.copied, portion, nil); err != nil {
			return err
		}
	}
	switch {
	case s.Way == unshuffled:
		return nil
	case s.Way == fixed:
		return s.add(&s.shuffled[s.Partition], portion, nil)
	case s.Way == byReducer:
		s.pickByReducer()
	case s.Partitions == 1:
		return s.add(&s.shuffled[0], 0, nil)
	default:
		s.pickByKeys(keys)
	}
	s.grouping.Build(s.targets, s.Partitions, nil)
	for partition := range s.shuffled {
		if rows := s.grouping.Members(partition); len(rows) > 0 {
			if err := s.add(&s.shuffled[partition], 0, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sender) pickByKeys(keys []*vector.Vector) {
	s.encoder.Encode(keys, s.Orders, &s.keys)
	s.targets = s.targets.Resize(s.rows.Rows)
	if s.Way == byRange {
		for row := range s.targets {
			key := s.keys.Bytes(row)
			s.targets[row] = int32(sort.Search(len(s.Bounds), func(i int) bool { return bytes.Compare(key, s.Bounds[i]) < 0 }))
		}
		return
	}
	s.hashes = hashtable.Hash(&s.keys, s.hashes)
	for row, hash := range s.hashes {
		// The product keeps the partition from telling on any bits that the task's own tables use.
		partition, _ := bits.Mul64(hash*0x9e3779b97f4a7c15, uint64(s.Partitions))
		s.targets[row] = int32(partition)
	}
}

func (s *sender) pickByReducer() {
	hashes := s.rows.Columns[s.Columns-1]
	s.targets = s.targets.Resize(s.rows.Rows)
	s.reducers.Reset(hashes.Type, s.rows.Rows)
	within, length := vector.Cells[int32](&s.reducers), int32(s.RunLength)
	for row, hash := range vector.Cells[int32](hashes) {
		if hashes.IsNull(row) {
			hash = 0
		}
		reducer := hash & math.MaxInt32 % int32(s.Reducers)
		s.targets[row], within[row] = reducer/length, reducer%length
	}
	s.rows.Columns[s.Columns-1] = &s.reducers
}

// sample keeps the key of every Stride-th row, and doubles the stride when it has too many.
func (s *sender) sample(keys []*vector.Vector, rows int) {
	r, encoded := &s.report, false
	for {
		row := int64(len(r.Samples))*r.Stride - r.Rows
		if row >= int64(rows) {
			return
		}
		if !encoded {
			s.encoder.Encode(keys, s.Orders, &s.keys)
			encoded = true
		}
		key := s.keys.Bytes(int(row))
		if r.Samples = append(r.Samples, slices.Clone(key[:min(len(key), sampleBytes)])); len(r.Samples) == mostSamples {
			for i := range mostSamples / 2 {
				r.Samples[i] = r.Samples[2*i]
			}
			r.Samples, r.Stride = r.Samples[:mostSamples/2], 2*r.Stride
		}
	}
}

func (s *sender) list(portion int, keys []*vector.Vector) {
	if last := len(s.report.Keys) - 1; last >= 0 && s.report.Keys[last].Portion != portion {
		clear(s.listed)
	}
	s.encoder.Encode(keys, s.Orders, &s.keys)
	for row := range s.keys.Len() {
		if s.listed[string(s.keys.Bytes(row))] {
			continue
		}
		s.listed[string(s.keys.Bytes(row))] = true
		found := folderKeys{portion, make([][]byte, len(keys))}
		for i, key := range keys {
			if !key.IsNull(row) {
				found.Keys[i] = append([]byte{}, key.Bytes(row)...)
			}
		}
		s.report.Keys = append(s.report.Keys, found)
	}
}

// add takes some of the current rows or, given nil, all.
func (s *sender) add(to *pageMaker, portion int, rows vector.Selection) error {
	if to.pending == nil {
		to.pending = vector.NewBatch(s.rows.Types())
	}
	if portion != to.portion {
		if err := s.seal(to); err != nil {
			return err
		}
	}
	if to.portion = portion; rows == nil {
		to.pending.Append(&s.rows)
	} else {
		to.pending.AppendRows(&s.rows, rows)
	}
	// Rows with no columns still need a bound.
	if to.pending.SerializedSize()+to.pending.Rows >= s.pageBytes {
		return s.seal(to)
	}
	return nil
}

func (s *sender) seal(from *pageMaker) error {
	if from.pending == nil || from.pending.Rows == 0 {
		return nil
	}
	defer from.pending.Clear()
	payload := s.coder.encode(from.pageHeader, from.pending)
	if from.sequence++; from.destination != Coordinator {
		s.report.Shuffled[from.destination] += int64(from.pending.Rows)
		return s.emit(from.destination, payload)
	}
	switch s.report.Bytes += int64(len(s.coder.plain) + from.pending.Rows); {
	case s.CopyBytes == anySize:
		return s.emit(Coordinator, payload)
	case s.report.Bytes > s.copyRoom:
		s.report.Copied, s.held = false, nil
	default:
		s.held = append(s.held, slices.Clone(payload))
	}
	return nil
}

func (s *sender) End(portions int) (err error) {
	s.report.Portions = portions
	for i := 0; i < len(s.shuffled) && err == nil; i++ {
		err = s.seal(&s.shuffled[i])
	}
	if err == nil && s.report.Copied {
		err = s.seal(&s.copied)
	}
	for i := 0; i < len(s.held) && err == nil; i++ {
		err = s.emit(Coordinator, s.held[i])
	}
	s.shuffled, s.copied.pending, s.held = nil, nil, nil
	return err
}

func (s *sender) finish() (*sinkReport, error) { return &s.report, nil }
