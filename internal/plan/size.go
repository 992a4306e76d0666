package plan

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

// estimates holds rough sizes of nodes' outputs, in bytes, from file sizes alone.
type estimates map[Node]float64

func (e estimates) of(n Node) float64 {
	size, known := e[n]
	if known {
		return size
	}
	for _, input := range Inputs(n) {
		size += e.of(input)
	}
	switch n := n.(type) {
	case *Scan:
		size = float64(n.bytes())
	case *Filter:
		size /= 2
	case *Aggregate:
		if size /= 8; len(n.Keys) == 0 {
			size = 0
		}
	case *Limit:
		size = min(size, 100*float64(n.Count))
	}
	e[n] = size
	return size
}

// SmallerSideRight returns the join, or its mirror image if the right side is large and the left is smaller.
func SmallerSideRight(join *Join) *Join {
	sizes := estimates{}
	if join.Kind.NeedsOnePartner() || sizes.of(join.Right) <= max(SmallInput, sizes.of(join.Left)) {
		return join
	}
	mirror := &Join{Left: join.Right, Right: join.Left, Condition: join.Condition}
	mirror.Kind = [...]JoinKind{Inner: Inner, LeftOuter: RightOuter, RightOuter: LeftOuter, FullOuter: FullOuter}[join.Kind]
	for _, key := range join.Keys {
		mirror.Keys = append(mirror.Keys, JoinKey{Left: key.Right, Right: key.Left, NullsMatch: key.NullsMatch})
	}
	return mirror
}
