package hivefn

import (
	"cmp"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// SplitPairs takes a string and two patterns, and gives the entries that MakeMap needs for str_to_map.
	SplitPairs = "hive.split_pairs"
	// Replicate takes an Int64 and a value, and gives a list of the value so many times.
	Replicate = "hive.replicate"
)

func collectionFunctions() []function.Scalar {
	return []function.Scalar{fallible(SplitPairs, newSplitPairs), fallible(Replicate, newReplicate)}
}

// delimiter is a pattern, with a quick way for one that matches a single byte.
type delimiter struct {
	regex  *javalike.Regex
	single string
	pieces []javalike.Piece
}

func compileDelimiter(pattern string) (*delimiter, error) {
	regex, err := javalike.CompileRegex(pattern)
	if err != nil {
		return nil, err
	}
	single, _ := regex.ASCIISet()
	return &delimiter{regex: regex, single: single}, nil
}

// split is Pattern.split. Its result lasts until the next call.
func (d *delimiter) split(text []byte, limit int) (_ []javalike.Piece, err error) {
	if len(d.single) != 1 {
		d.pieces, err = d.regex.Split(d.pieces[:0], text, limit)
		return d.pieces, err
	}
	pieces, start := d.pieces[:0], 0
	for at := 0; at < len(text) && len(pieces)+1 != limit; at++ {
		if text[at] == d.single[0] {
			pieces, start = append(pieces, javalike.Piece{Start: start, End: at}), at+1
		}
	}
	pieces = append(pieces, javalike.Piece{Start: start, End: len(text)})
	for last := len(pieces) - 1; limit == 0 && len(text) > 0 && last >= 0 && pieces[last].Start == pieces[last].End; last-- {
		pieces = pieces[:last]
	}
	d.pieces = pieces
	return pieces, nil
}

func newSplitPairs(call function.Call) (function.Kernel, error) {
	between, err := function.NewCompiler(call.Literals[1], compileDelimiter)
	within, otherErr := function.NewCompiler(call.Literals[2], compileDelimiter)
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		outer, err := between.Of(args[1].Bytes(row))
		inner, otherErr := within.Of(args[2].Bytes(row))
		if err = cmp.Or(err, otherErr); err != nil {
			return err
		}
		text, entries := args[0].Bytes(row), out.Child(0)
		pairs, err := outer.split(text, 0)
		first := entries.Grow(len(pairs))
		out.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(len(pairs))}
		for i := 0; i < len(pairs) && err == nil; i++ {
			var parts []javalike.Piece
			if parts, err = inner.split(text[pairs[i].Start:pairs[i].End], 2); len(parts) < 2 {
				parts = append(parts[:0], javalike.Piece{End: pairs[i].End - pairs[i].Start})
				entries.Child(1).SetNull(first + i)
			}
			for side, part := range parts {
				entries.Child(side).BorrowData(args[0].Data(), args[0].ASCII)
				entries.Child(side).Spans()[first+i] = vector.Span{Offset: args[0].Spans()[row].Offset + uint32(pairs[i].Start+part.Start), Length: uint32(part.End - part.Start)}
			}
		}
		return err
	}), cmp.Or(err, otherErr)
}

// maxReplicas bounds the rows that replicate_rows makes of one batch.
const maxReplicas = 20_000_000

func newReplicate(function.Call) (function.Kernel, error) {
	var sources vector.Selection
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		sources = sources[:0]
		for row, count := range vector.Cells[int64](args[0]) {
			if out.IsNull(row) || count <= 0 {
				continue
			}
			if count > int64(maxReplicas-len(sources)) {
				return diag.New(diag.Unsupported, "replicate_rows would make more than %d rows at once", maxReplicas)
			}
			out.Spans()[row] = vector.Span{Offset: uint32(len(sources)), Length: uint32(count)}
			for range count {
				sources = append(sources, int32(row))
			}
		}
		out.Child(0).Take(args[1], sources)
		return nil
	}, nil
}
