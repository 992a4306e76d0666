package index

import (
	"errors"
	"runtime/debug"
	"slices"

	"github.com/blevesearch/vellum"

	"github.com/sengi-project/sengi/internal/diag"
)

// Reader reads an index in memory. It is not safe for concurrent use. The methods of its parts panic at damage, which Guard makes an error.
type Reader struct {
	Segments  []*Segment
	Documents int32
	// Fields are in the order in which they first came.
	Fields []Field

	totals map[Field]*Totals
	block  storedBlock
}

// Totals are one field's, over all segments.
type Totals struct {
	// Documents counts those that have a term in the field.
	Documents int64

	terms int64
	worth *Worth
}

// Segment is a run of documents, which it numbers from 0.
type Segment struct {
	segmentEntry
	// First is the number in the whole index of its first.
	First int32

	data   []byte
	fields map[Field]*SegmentField
}

// SegmentField is one field of one segment.
type SegmentField struct {
	fieldEntry
	data       []byte
	portable   bool
	dictionary *vellum.FST
}

// NewReader takes the bytes of a file. Portable turns assembly off.
func NewReader(file []byte, portable bool) (_ *Reader, err error) {
	defer Guard(&err)()
	entries, err := readDirectory(file)
	if err != nil {
		return nil, err
	}
	r := &Reader{totals: map[Field]*Totals{}}
	for _, entry := range entries {
		s := &Segment{segmentEntry: entry, First: r.Documents, data: file[entry.Start:], fields: map[Field]*SegmentField{}}
		r.Segments, r.Documents = append(r.Segments, s), r.Documents+s.Documents
		for _, f := range entry.Fields {
			if r.totals[f.Field] == nil {
				r.Fields, r.totals[f.Field] = append(r.Fields, f.Field), new(Totals)
			}
			r.totals[f.Field].Documents += f.Documents
			if r.totals[f.Field].terms += f.Terms; f.Terms > 0 {
				s.fields[f.Field] = &SegmentField{fieldEntry: f, data: s.data, portable: portable}
			}
		}
	}
	return r, nil
}

// Guard turns into an error the panics of a read from a damaged file, or one that shrinks. Use it as `defer Guard(&err)()`.
func Guard(err *error) func() {
	before := debug.SetPanicOnFault(true)
	return func() {
		debug.SetPanicOnFault(before)
		switch cause := recover().(type) {
		case nil:
		case *diag.Error:
			*err = cause
		default:
			*err = diag.New(diag.BadData, "the index is damaged (%v)", cause).WithHint("Build it again. If that does not help, please report this.")
		}
	}
}

// Totals returns nil for a field that no document has.
func (r *Reader) Totals(field Field) *Totals { return r.totals[field] }

// Worth is the field's in the whole index.
func (t *Totals) Worth() *Worth {
	if t.worth == nil {
		t.worth = NewWorth(t.terms, t.Documents)
	}
	return t.worth
}

// Field returns nil if the segment has no terms or numbers there.
func (s *Segment) Field(field Field) *SegmentField { return s.fields[field] }

// NewSet returns an empty one, in the memory of old.
func (s *Segment) NewSet(old Set) Set {
	words := int(s.Documents+63) / 64
	old = slices.Grow(old[:0], words)[:words]
	clear(old)
	return old
}

// AllNorms has one for each document.
func (f *SegmentField) AllNorms() []byte { return f.data[f.Norms:] }

// Headroom is the most that an impact grows by, when the whole index's Worth takes the place of the segment's own.
func (f *SegmentField) Headroom(whole *Totals) float32 {
	const rounding = 1.000001
	own, all := averageLength(f.Terms, f.Documents), averageLength(whole.terms, whole.Documents)
	if own == all {
		return 1
	}
	return max(1, all/own) * rounding
}

// Term is where a term's postings are. The zero value has none.
type Term struct {
	// Count is the number of its documents.
	Count int

	data     []byte
	portable bool
}

// termAt also returns the offset of the next term.
func (f *SegmentField) termAt(offset uint64) (Term, uint64) {
	start := f.data[f.Postings:][offset:]
	count, rest := cutNumber(start)
	size, rest := cutNumber(rest)
	if count == 0 || count > End || size > uint64(len(rest)) {
		panic(damaged())
	}
	return Term{int(count), rest, f.portable}, offset + uint64(len(start)-len(rest)) + size
}

func (f *SegmentField) terms() *vellum.FST {
	if f.dictionary == nil {
		var err error
		f.dictionary, err = vellum.Load(f.data[f.Dictionary:f.Norms])
		must(err)
	}
	return f.dictionary
}

// Find looks a term up. The field may be nil.
func (f *SegmentField) Find(text []byte) (term Term) {
	if f != nil {
		offset, found, err := f.terms().Get(text)
		if must(err); found {
			term, _ = f.termAt(offset)
		}
	}
	return term
}

// EachBetween visits the terms from one text up to another, or to the end if that is nil. Their postings are neighbours, so only the ends are looked up.
func (f *SegmentField) EachBetween(from, to []byte, visit func(Term)) {
	end := uint64(f.Dictionary - f.Postings)
	offsetOf := func(text []byte) uint64 {
		first, err := f.terms().Iterator(text, nil)
		if errors.Is(err, vellum.ErrIteratorDone) {
			return end
		}
		must(err)
		_, offset := first.Current()
		return offset
	}
	at := offsetOf(from)
	if to != nil {
		end = offsetOf(to)
	}
	for at < end {
		var term Term
		term, at = f.termAt(at)
		visit(term)
	}
}
