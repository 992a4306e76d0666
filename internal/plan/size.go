package plan

import (
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
)

// SmallInput is the size, in bytes, up to which a job runs as one of the
// original's tasks would: on one worker, with its joins as they are written.
const SmallInput = 1 << 20

// InputBytes is the size of all that a plan scans.
func InputBytes(p *Plan) int64 {
	var total int64
	Walk(p, func(n Node) {
		if scan, ok := n.(*Scan); ok {
			total += scan.bytes()
		}
	})
	return total
}

func (n *Scan) bytes() int64 {
	var total int64
	for _, split := range n.Splits {
		total += split.Length
	}
	return total
}

// rowBytes is the size that every row is taken to have.
const rowBytes = 100

// estimates holds rough sizes of nodes' outputs, from file sizes alone.
type estimates map[Node]estimate

// estimate is a size in bytes, and what it would be without any filter.
type estimate struct{ bytes, whole float64 }

func (e estimates) of(n Node) estimate {
	size, known := e[n]
	if known {
		return size
	}
	for _, input := range Inputs(n) {
		size = estimate{size.bytes + e.of(input).bytes, size.whole + e.of(input).whole}
	}
	switch n := n.(type) {
	case *Scan:
		size = estimate{float64(n.bytes()), float64(n.bytes())}
	case *Filter:
		size.bytes *= max(selectivity(n.Condition), 0.002)
	case *Aggregate:
		if size = (estimate{size.bytes / 8, size.whole / 8}); len(n.Keys) == 0 {
			size = estimate{}
		}
	case *Limit:
		size.bytes = min(size.bytes, rowBytes*float64(n.Count))
	case *Join:
		if n.Kind.NeedsOnePartner() {
			size = e.of(n.Left)
		}
		if n.Kind == Semi {
			size.bytes /= 4
		} else if n.Size > 0 {
			size.bytes = n.Size
		}
	}
	e[n] = size
	return size
}

// selectivity guesses the share of rows that meet a condition.
func selectivity(condition *expr.Expr) float64 {
	share := 0.0
	switch {
	case condition.Op == expr.OpAnd:
		share = 1
		for _, arg := range condition.Args {
			share *= selectivity(arg)
		}
	case condition.Op == expr.OpOr:
		for _, arg := range condition.Args {
			share += (1 - share) * selectivity(arg)
		}
	case condition.IsCall(function.Equal), condition.IsCall(function.IsNull):
		share = 0.1
	case condition.IsCall(function.NotEqual):
		share = 0.9
	case condition.IsCall(function.Not):
		share = 1 - selectivity(condition.Args[0])
	default:
		share = 0.4
	}
	return share
}

// SmallerSideRight returns the join, or its mirror image if the right side is large and the left is smaller.
// The image of a Semi or an Anti join is a RightOuter one, of which only the right rows are wanted.
func SmallerSideRight(join *Join) *Join {
	sizes := estimates{}
	if join.Kind == FirstMatch || sizes.of(join.Right).bytes <= max(SmallInput, sizes.of(join.Left).bytes) {
		return join
	}
	mirror := &Join{Left: join.Right, Right: join.Left, Condition: join.Condition}
	mirror.Kind = [...]JoinKind{Inner: Inner, LeftOuter: RightOuter, RightOuter: LeftOuter, FullOuter: FullOuter, Semi: RightOuter, Anti: RightOuter}[join.Kind]
	for _, key := range join.Keys {
		mirror.Keys = append(mirror.Keys, JoinKey{Left: key.Right, Right: key.Left, NullsMatch: key.NullsMatch})
	}
	return mirror
}
