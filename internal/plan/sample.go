package plan

import (
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/vector"
)

// A sample is pieces of pieceBytes from all over the files: one for each pieceSpacing bytes, within limits.
// Files of up to leastPieces pieces are read whole.
const (
	pieceBytes, pieceSpacing = 512, 16 << 10
	leastPieces, mostPieces  = 64, 512
	// mostSampledFiles bounds the files that are opened.
	mostSampledFiles = 32
)

// sample is a few of a table's records.
type sample struct {
	// scan is the first that asked for them.
	scan *Scan
	// fields is by ScanField.Index.
	fields map[int]*vector.Vector
	// pieces and partitions have each record's chunk, and its row of the scan's constants.
	pieces, partitions vector.Selection
	// rows estimates the records of the whole table.
	rows float64
}

// sampler reads each table's sample when it is first wanted.
type sampler struct {
	*optimizer
	// plan has all the scans that may ask, so that one read gets the fields of all.
	plan    *Plan
	samples []*sample
	answers map[question]float64
}

func newSampler(o *optimizer, p *Plan) *sampler {
	return &sampler{optimizer: o, plan: p, answers: map[question]float64{}}
}

// ReadsSameAs reports whether one pass over files could feed both scans.
func (n *Scan) ReadsSameAs(other *Scan) bool {
	return n.Table == other.Table && slices.Equal(n.Splits, other.Splits) && reflect.DeepEqual(n.Format, other.Format)
}

// isSeekable reports whether a record in the middle of the files can be read without those before it.
func (n *Scan) isSeekable() bool {
	text := n.Format.Text
	return text != nil && n.Format.Container() == nil && text.RecordDelimiter == "" && text.Element == "" && (text.CSV == nil || !text.CSV.Multiline) &&
		!text.Jaql.SpansLines() && !slices.ContainsFunc(n.Splits, func(split format.Split) bool { _, compressed := codec.ForName(split.File); return compressed })
}

// of returns nil if the files have no cheap sample. What is wrong with them is left for the job to report.
func (s *sampler) of(scan *Scan) *sample {
	if s == nil {
		return nil
	}
	at := slices.IndexFunc(s.samples, func(known *sample) bool { return known.scan.ReadsSameAs(scan) })
	if at < 0 {
		at, s.samples = len(s.samples), append(s.samples, &sample{scan: scan, fields: map[int]*vector.Vector{}})
		if !scan.isSeekable() || s.read(s.samples[at]) != nil {
			s.samples[at].pieces = nil
		}
	}
	if len(s.samples[at].pieces) == 0 {
		return nil
	}
	return s.samples[at]
}

func (s *sampler) read(into *sample) (err error) {
	defer diag.Recover(&err)
	request := format.Request{Splits: piecesOf(into.scan), Open: s.Open, Workers: 1, ChunkBytes: pieceBytes, Portable: true}
	var release func()
	request.Open, release = fetchRemote(request.Splits, s.Open)
	defer release()
	for _, scan := range scansOf(s.plan) {
		for _, field := range scan.Fields {
			if !field.Constant && into.fields[field.Index] == nil && scan.ReadsSameAs(into.scan) {
				request.Fields, into.fields[field.Index] = append(request.Fields, field.Index), vector.New(field.Column.Type, 0)
			}
		}
	}
	slices.Sort(request.Fields)
	source, err := into.scan.Format.NewSource(request)
	if err != nil {
		return err
	}
	reader := source.NewReader(func(string, int, string, int64) {})
	defer reader.Close()
	var rows vector.Selection
	var values vector.Vector
	for chunk := 0; chunk < source.Chunks() && err == nil; chunk++ {
		err = reader.Read(chunk, func(block format.Block) error {
			rows = rows.Range(0, block.Rows())
			for _, index := range request.Fields {
				block.Field(index, into.fields[index].Type, rows, &values)
				into.fields[index].Append(&values)
			}
			for range rows {
				into.pieces, into.partitions = append(into.pieces, int32(chunk)), append(into.partitions, int32(source.Split(chunk).Partition))
			}
			return nil
		})
	}
	into.rows = float64(len(into.pieces)) * float64(into.scan.Bytes()) / float64(max(1, (&Scan{Splits: request.Splits}).Bytes()))
	return err
}

// piecesOf picks the parts of a scan's splits to sample.
func piecesOf(scan *Scan) (pieces []format.Split) {
	var some Scan
	for i := 0; i < len(scan.Splits); i += (len(scan.Splits) + mostSampledFiles - 1) / mostSampledFiles {
		some.Splits = append(some.Splits, scan.Splits[i])
	}
	step := max(pieceBytes, some.Bytes()/min(max(scan.Bytes()/spacingOf(scan), leastPieces), mostPieces))
	var start int64
	for _, split := range some.Splits {
		for ; start < split.Length; start += step {
			piece := split
			piece.Offset, piece.Length = split.Offset+start, min(pieceBytes, split.Length-start)
			pieces = append(pieces, piece)
		}
		start -= split.Length
	}
	return pieces
}

// scanBelow returns the scan that n only filters and projects, and e in terms of its columns, or nil.
func (o *optimizer) scanBelow(n Node, e *expr.Expr) (*Scan, *expr.Expr) {
	switch n := n.(type) {
	case *Scan:
		return n, e
	case *Filter:
		return o.scanBelow(n.Input, e)
	case *Project:
		if inlined, ok := o.inline(Definitions(n.Outputs), e); ok {
			return o.scanBelow(n.Input, inlined[0])
		}
	}
	return nil, nil
}

// question is a measure of an expression over a sample. Its text is the same for every scan of those files.
type question struct {
	from          *sample
	measure, text string
}

// ask measures e, which reads n's columns, over the sample of the scan below n, whether n's filters
// pass the records or not. The answer is 0 if there is no sample, or if e might be a user's code.
func (s *sampler) ask(n Node, e *expr.Expr, name string, measure func(*sample, *vector.Vector) float64) float64 {
	if s == nil {
		return 0
	}
	scan, e := s.scanBelow(n, e)
	if scan == nil || !s.movable(e) || s.of(scan) == nil {
		return 0
	}
	places := map[expr.ColumnID]*expr.Expr{}
	for _, field := range scan.Fields {
		places[field.Column.ID] = expr.Call(strconv.FormatBool(field.Constant), field.Column.Type, int32Literal(int32(field.Index)))
	}
	q := question{s.of(scan), name, e.Substitute(places).String()}
	answer, asked := s.answers[q]
	if !asked {
		if values := s.evaluate(q.from, scan, e); values != nil {
			answer = measure(q.from, values)
		}
		s.answers[q] = answer
	}
	return answer
}

func (s *sampler) evaluate(from *sample, scan *Scan, e *expr.Expr) *vector.Vector {
	batch, layout := &vector.Batch{Rows: len(from.pieces)}, expr.Columns(e)
	for _, id := range layout {
		field := scan.Fields[slices.Index(ColumnIDs(scan), id)]
		values := from.fields[field.Index]
		if field.Constant {
			values = new(vector.Vector)
			values.Take(scan.Constants[field.Index], from.partitions)
		}
		if values == nil || !values.Type.Equal(field.Column.Type) {
			return nil
		}
		batch.Columns = append(batch.Columns, values)
	}
	program, err := expr.Compile(&expr.Environment{Functions: s.Functions, Context: new(dirtyFlag), Portable: true}, layout, e)
	if err == nil {
		batch, err = program.Run(batch)
	}
	if err != nil {
		return nil
	}
	return batch.Columns[0]
}

// share estimates the part of a table's rows that meet a condition, or gives 0.
func (s *sampler) share(n Node, condition *expr.Expr) float64 {
	return s.ask(n, condition, "share", func(_ *sample, verdicts *vector.Vector) float64 {
		passed, sampled := float64(len(vector.Selection(nil).WhereTrue(verdicts))), float64(verdicts.Len())
		if parts := condition.Conjuncts(); passed == 0 && len(parts) > 1 {
			// The rows are too rare for the sample, but those that meet each part may not be.
			share := 1.0
			for _, part := range parts {
				share *= s.share(n, part)
			}
			return min(share, 1/sampled)
		}
		return max(passed, 0.5) / sampled
	})
}

// distinct estimates how many values e has in a whole table, or gives 0.
func (s *sampler) distinct(n Node, e *expr.Expr) float64 {
	return s.ask(n, e, "distinct", (*sample).distinct)
}

func (s *sample) distinct(values *vector.Vector) float64 {
	var keys vector.Vector
	new(vector.KeyEncoder).Encode([]*vector.Vector{values}, []vector.KeyOrder{vector.EqualityOrder}, &keys)
	// Equal values often lie together, as the lines of an order do, so runs of them are counted and not rows.
	seen, runs, neighbours, changes := map[string]bool{}, 0.0, 0.0, 0.0
	for row := range keys.Len() {
		follows := row > 0 && s.pieces[row] == s.pieces[row-1]
		changed := row == 0 || !slices.Equal(keys.Bytes(row), keys.Bytes(row-1))
		if changed {
			seen[string(keys.Bytes(row))], runs = true, runs+1
		}
		if follows {
			if neighbours++; changed {
				changes++
			}
		}
	}
	count := min(populationOf(runs, float64(len(seen))), s.rows*(changes+1)/(neighbours+1), rangeOf(values))
	return max(count, float64(len(seen)))
}

// populationOf returns the number of equally likely values from which so many draws give so many different ones.
func populationOf(draws, different float64) float64 {
	if different == draws {
		return math.Inf(1)
	}
	population := different
	for population < draws*draws && drawn(population, draws) < different-0.5 {
		population *= 1.1
	}
	return population
}

// drawn is how many different values are expected among some draws from a population.
func drawn(population, draws float64) float64 { return -population * math.Expm1(-draws/population) }

// rangeOf is how many integers or days lie from the least to the greatest of some.
func rangeOf(values *vector.Vector) float64 {
	if kind := values.Type.Kind; !kind.IsInteger() && kind != vector.Date {
		return math.Inf(1)
	}
	low, high := uint64(math.MaxUint64), uint64(0)
	for row, word := range vector.Words(values, nil) {
		if !values.IsNull(row) {
			low, high = min(low, word), max(high, word)
		}
	}
	return float64(high-min(low, high)) + 1
}
