package jaqltext

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/json"
	"github.com/sengi-project/sengi/internal/format/record"
	"github.com/sengi-project/sengi/internal/vector"
)

// Where a path leads to no value, its field holds one of these marks as an Int8.
const (
	// Lacking says that the last record has no such name.
	Lacking int8 = iota
	// BeyondNull says that an earlier step met null or an absent field.
	BeyondNull
	// BeyondAtom says that a step met a value that is not a record.
	BeyondAtom
)

// NewParser reads the paths of options that request.Fields lists.
func NewParser(options *format.Text, request format.Request) record.Parser {
	if options.Jaql.Syntax != format.JaqlJSON {
		return &delParser{Jaql: options.Jaql, delimiter: options.Delimiter, width: len(options.Jaql.Columns)}
	}
	p := &jsonParser{Jaql: options.Jaql, finder: json.NewPathFinder(MaxDepth, request.Portable), slots: map[int][]int{}}
	for _, field := range request.Fields {
		if field >= 0 {
			p.slots[field] = p.finder.Want(p.Paths[field])
		}
	}
	return p
}

// jsonParser checks each record and notes where the wanted values are. They are converted later, and only for the rows that are asked for.
type jsonParser struct {
	*format.Jaql
	finder *json.PathFinder
	// slots has the finder's, for each field.
	slots map[int][]int
	run   *record.Run
	// tokens has a row of slots for each record.
	tokens []json.Token

	// A record that is not strict JSON is parsed whole, into a row of loose. looseRows is empty if there are none, and else has NoRow for the others.
	loose     vector.Vector
	looseRows vector.Selection
	reader    reader
	later     vector.Selection
}

func (p *jsonParser) Parse(run *record.Run) (vector.Selection, error) {
	data, from := run.Extent()
	width := p.finder.Width()
	p.run, p.looseRows = run, p.looseRows[:0]
	p.tokens = slices.Grow(p.tokens[:0], width*len(run.Spans))[:width*len(run.Spans)]
	clear(p.tokens)
	p.finder.Load(data, from)
	var trailed record.Tally
	for i, span := range run.Spans {
		end := int(span.End())
		next, ok := p.finder.Find(int(span.Offset), end, p.tokens[i*width:(i+1)*width])
		if ok && (next == end || isSeparator(data[next:end])) {
			continue
		}
		next, err := p.parseLoosely(i)
		if err == nil && !isSeparator(data[next:end]) {
			if trailed.Add(i); p.Layout != format.JaqlLines {
				p.reader.peek()
				p.reader.expected("the end of the value")
				err = p.reader.fault
			}
		}
		if err != nil {
			return nil, &record.Error{Record: i, Err: p.explain(err, data[span.Offset:end])}
		}
	}
	trailed.Report(run, "lines had more after their JSON value, which was ignored")
	return nil, nil
}

// isSeparator reports whether text is blank but for at most one comma.
func isSeparator(text []byte) bool {
	text = bytes.TrimPrefix(text[SkipBlank(text, 0):], []byte(","))
	return SkipBlank(text, 0) == len(text)
}

func (p *jsonParser) parseLoosely(i int) (next int, err error) {
	if len(p.looseRows) == 0 {
		p.loose.Reset(vector.Of(vector.Tagged), 0)
		p.looseRows = p.looseRows.Resize(len(p.run.Spans))
		for row := range p.looseRows {
			p.looseRows[row] = vector.NoRow
		}
	}
	span, row := p.run.Spans[i], p.loose.Grow(1)
	p.looseRows[i] = int32(row)
	next, err = p.reader.parse(p.run.Data[:span.End()], int(span.Offset), &p.loose, row)
	p.reportRepairs(i)
	return next, err
}

func (p *jsonParser) reportRepairs(i int) {
	if p.reader.repaired {
		p.reader.repaired = false
		p.run.Dirty("strings that are not UTF-8 had bytes replaced by U+FFFD", 1, i)
	}
}

// explain adds the likely cause to a reader's fault in a record.
func (p *jsonParser) explain(err error, text []byte) error {
	fault, _ := errors.AsType[*record.Fault](err)
	message := diag.New(diag.BadData, "%w", fault.Err)
	switch text = bytes.TrimSpace(text); {
	case p.Layout != format.JaqlLines:
	case len(text) == 0:
		message = diag.New(diag.BadData, "the line is blank, and each must hold a JSON value").WithHint("jsonText(...) passes over blank lines.")
	case fault.At == len(p.reader.text):
		message = message.WithHint("Each line must hold one whole value. For an array, or values that span lines, use jsonText(...).")
	}
	return &record.Fault{At: fault.At, Err: message}
}

// Field gives each row the same row of its kind's child, so that the common kinds take one tight loop. Then it adds the other values.
func (p *jsonParser) Field(index int, t *vector.Type, rows vector.Selection, out *vector.Vector) {
	out.Reset(t, len(rows))
	slots, width, data := p.slots[index], p.finder.Width(), p.run.Data
	tags, tokens := vector.Cells[vector.Tag](out)[:len(rows)], p.tokens[slots[len(slots)-1]:]
	child := func(kind vector.Kind) *vector.Vector {
		values := out.WritableTaggedValues(kind)
		values.Grow(len(rows))
		return values
	}
	var (
		spans    []vector.Span
		longs    []int64
		doubles  []float64
		booleans []bool
		// copies says that some string cannot point into the records.
		copies bool
	)
	p.later = p.later[:0]
	for i, row := range rows {
		token, kind := &tokens[int(row)*width], vector.Null
		switch {
		case len(p.looseRows) > 0 && p.looseRows[row] != vector.NoRow:
			copies = true
		case token.Kind == json.String:
			if token.Escaped || !p.run.ASCII && !utf8.Valid(data[token.From:token.To]) {
				copies = true
				break
			}
			if spans == nil {
				spans = child(vector.String).Spans()
			}
			spans[i], kind = vector.Span{Offset: token.From, Length: token.To - token.From}, vector.String
		case token.Kind == json.Integer:
			if value, ok := token.ShortInteger(data); ok {
				if longs == nil {
					longs = vector.Cells[int64](child(vector.Int64))
				}
				longs[i], kind = value, vector.Int64
			}
		case token.Kind == json.Real:
			if value, ok := token.ShortDouble(data); ok {
				if doubles == nil {
					doubles = vector.Cells[float64](child(vector.Float64))
				}
				doubles[i], kind = value, vector.Float64
			}
		case token.Kind == json.True || token.Kind == json.False:
			if booleans == nil {
				booleans = vector.Cells[bool](child(vector.Bool))
			}
			booleans[i], kind = token.Kind == json.True, vector.Bool
		}
		if tags[i] = (vector.Tag{Row: uint32(i), Kind: uint32(kind)}); kind == vector.Null {
			p.later = append(p.later, int32(i))
		}
	}
	if strings := out.TaggedValues(vector.String); strings != nil && !copies {
		strings.BorrowData(data, p.run.ASCII)
	} else if strings != nil {
		strings.AppendEach(nil, func(dst []byte, i int) []byte { return append(dst, data[spans[i].Offset:spans[i].End()]...) })
	}
	for _, i := range p.later {
		p.fill(index, slots, int(rows[i]), out, int(i))
	}
}

// fill gives a row of out any value of a record's field.
func (p *jsonParser) fill(field int, slots []int, i int, out *vector.Vector, row int) {
	span, tokens := p.run.Spans[i], p.tokens[i*p.finder.Width():]
	token := tokens[slots[len(slots)-1]]
	at := token.From
	switch isLoose := len(p.looseRows) > 0 && p.looseRows[i] != vector.NoRow; {
	case isLoose && len(slots) > 1:
		out.SetValue(row, follow(&p.loose, int(p.looseRows[i]), p.Paths[field]))
		return
	case isLoose:
		at = span.Offset
	case token.To == 0:
		setMark(out, row, markOf(tokens, slots))
		return
	case token.Kind == json.String:
		at--
	}
	if _, err := p.reader.parse(p.run.Data[:span.End()], int(at), out, row); err != nil {
		p.run.Fail(i, p.explain(err, p.run.Data[span.Offset:span.End()]))
	}
	p.reportRepairs(i)
}

func setMark(out *vector.Vector, row int, mark int8) {
	marks, at := out.ClaimTagged(row, vector.Int8)
	vector.Cells[int8](marks)[at] = mark
}

// markOf says why the last of a path's slots is empty.
func markOf(tokens []json.Token, slots []int) int8 {
	for _, slot := range slots[:len(slots)-1] {
		switch token := tokens[slot]; {
		case token.Kind == json.Null:
			return BeyondNull
		case token.Kind != json.Object:
			return BeyondAtom
		}
	}
	return Lacking
}

// follow boxes what a path leads to from a row of a Tagged vector, or a mark.
func follow(v *vector.Vector, row int, path []string) any {
	for step, name := range path {
		tag := vector.Cells[vector.Tag](v)[row]
		if v.IsNull(row) {
			return BeyondNull
		} else if vector.Kind(tag.Kind) != vector.Map {
			return BeyondAtom
		}
		records := v.TaggedValues(vector.Map)
		span, names := records.Spans()[tag.Row], records.Child(0).Child(0)
		// The reader gives entry n the string n.
		for row = int(span.Offset); row < int(span.End()) && string(names.TaggedValues(vector.String).Bytes(row)) != name; {
			row++
		}
		if v = records.Child(0).Child(1); row == int(span.End()) && step == len(path)-1 {
			return Lacking
		} else if row == int(span.End()) {
			return BeyondNull
		}
	}
	return v.Value(row)
}
