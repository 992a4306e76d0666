package engine

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/engine/hashtable"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// join holds the right side in a hash table, and streams the left side through it.
func (j *job) join(join *plan.Join, want layout, p pipeline) error {
	kind := join.Kind
	join = plan.SmallerSideRight(join)
	// The mirror image of a semi or anti join only marks the rows in the table, and gives them at the end.
	onlyMarks := kind.NeedsOnePartner() && join.Kind != kind
	needed, leftIDs := slices.Concat(want, expr.Columns(join.Condition)), plan.ColumnIDs(join.Left)
	left, right := within(needed, leftIDs, true), within(needed, leftIDs, false)
	have := slices.Concat(left, right)
	p = p.picking(have, want)

	table, err := j.buildJoinTable(join, right)
	if err != nil {
		return err
	}
	defer table.charge.Set(0)
	defer table.table.Free()
	var exprs []*expr.Expr
	for _, key := range join.Keys {
		exprs = append(exprs, key.Left)
	}
	columns := references(join.Left, left)
	err = j.evaluate(join.Left, append(exprs, columns...), p.after(func(w *worker, next consumer) (consumer, error) {
		probe := newProber(w, join, table, len(have), next)
		probe.onlyMarks = onlyMarks
		var err error
		if join.Condition != nil {
			probe.condition, err = expr.Compile(&w.env, have, join.Condition)
		}
		return probe.consume, err
	}))
	if err != nil || !join.Kind.KeepsUnmatchedRight() {
		return err
	}
	return j.emitRight(table, kind == plan.Semi, typesOf(columns), p)
}

// prober is one worker's part of the left side.
type prober struct {
	*worker
	*joinTable
	kind      plan.JoinKind
	onlyMarks bool
	keys      *joinKeys
	condition *expr.Program
	next      consumer

	// left is the carried columns of the current batch, of which the rows before settled have been given.
	left    vector.Batch
	settled int32
	// pending pairs have equal keys; ready ones, in which NoRow is a missing partner, are the output.
	pending, ready pairs

	// mostlyFound says that the Bloom filter would have saved little on the last batch.
	mostlyFound                bool
	lookups                    hashtable.Scratch
	candidateKeys              vector.Vector
	candidates, found, scratch vector.Selection
	out                        vector.Batch
}

type pairs struct{ left, right vector.Selection }

func (p *pairs) add(left, right int32) {
	p.left, p.right = append(p.left, left), append(p.right, right)
}
func (p *pairs) truncate(length int) { p.left, p.right = p.left[:length], p.right[:length] }

func newProber(w *worker, join *plan.Join, table *joinTable, columns int, next consumer) *prober {
	p := &prober{worker: w, joinTable: table, kind: join.Kind, keys: newJoinKeys(join.Keys), next: next}
	p.lookups.Portable = w.job.Portable
	for range columns {
		p.out.Columns = append(p.out.Columns, new(vector.Vector))
	}
	return p
}

func (p *prober) consume(in *vector.Batch) error {
	p.left, p.settled = vector.Batch{Columns: in.Columns[len(p.keys.pairs):], Rows: in.Rows}, 0
	p.lookUp(p.keys.of(in))
	// Where keys are unique, a key's number is its row's.
	unique := p.table.Len() == p.rows.Rows
	oneIsEnough := p.condition == nil && p.kind.NeedsOnePartner()
	for i, key := range p.found {
		if key == vector.NoRow {
			continue
		}
		first, end := key, key+1
		if !unique {
			first, end = p.starts[key], p.starts[key+1]
		}
		if oneIsEnough {
			end = first + 1
		} else if p.onlyMarks && p.condition == nil && p.matched[first].Load() {
			continue
		}
		for row := first; row < end; row++ {
			if p.pending.add(p.candidates[i], row); len(p.pending.left) >= p.job.BatchRows {
				if err := p.settle(0); err != nil {
					return err
				}
			}
		}
	}
	return p.settle(int32(in.Rows))
}

// lookUp sets candidates to the rows that may have a partner, and found to their keys' numbers.
func (p *prober) lookUp(keys *vector.Vector) {
	hashes := p.keys.hash(keys)
	if p.mostlyFound {
		p.candidates = p.candidates.Range(0, keys.Len())
		p.found = p.table.Find(keys, hashes, &p.lookups, p.found)
	} else {
		p.candidates = p.bloom.Filter(hashes, p.candidates)
		p.candidateKeys.Take(keys, p.candidates)
		vector.Gather(hashes, hashes, p.candidates)
		p.found = p.table.Find(&p.candidateKeys, hashes, &p.lookups, p.found)
	}
	hits := 0
	for _, key := range p.found {
		hits += int(^uint32(key) >> 31)
	}
	p.mostlyFound = 4*hits > 3*keys.Len()
}

// settle tests the pending pairs and gives what follows from them. Left rows
// before done are known to have no more partners.
func (p *prober) settle(done int32) error {
	if p.condition != nil && len(p.pending.left) > 0 {
		verdicts, err := p.condition.Run(p.assemble(&p.pending, false))
		if err != nil {
			return err
		}
		p.scratch = p.scratch.WhereTrue(verdicts.Columns[0])
		vector.Gather(p.pending.left, p.pending.left, p.scratch)
		vector.Gather(p.pending.right, p.pending.right, p.scratch)
		p.pending.truncate(len(p.scratch))
	}
	if p.kind.KeepsUnmatchedRight() {
		for _, row := range p.pending.right {
			if !p.matched[row].Load() {
				p.matched[row].Store(true)
			}
		}
	}
	if p.onlyMarks {
		p.pending.truncate(0)
	}
	result, padded := &p.pending, p.kind != plan.Inner && p.kind != plan.RightOuter
	if padded {
		result = p.interleave(done)
	}
	defer p.pending.truncate(0)
	if err := p.interrupted(); err != nil || len(result.left) == 0 {
		return err
	}
	return p.next(p.assemble(result, padded))
}

// interleave works out the output of the joins that care whether a left row has a partner.
func (p *prober) interleave(done int32) *pairs {
	p.ready.truncate(0)
	skipTo := func(row int32) {
		for ; p.settled < row; p.settled++ {
			if p.kind.KeepsUnmatchedLeft() {
				p.ready.add(p.settled, vector.NoRow)
			}
		}
	}
	for i, row := range p.pending.left {
		skipTo(row)
		if p.kind != plan.Anti && (!p.kind.NeedsOnePartner() || row == p.settled) {
			p.ready.add(row, p.pending.right[i])
		}
		p.settled = row + 1
	}
	skipTo(done)
	return &p.ready
}

func (p *prober) assemble(rows *pairs, padded bool) *vector.Batch {
	for i, column := range p.left.Columns {
		p.out.Columns[i].Take(column, rows.left)
	}
	for i, column := range p.rows.Columns {
		if out := p.out.Columns[len(p.left.Columns)+i]; padded {
			p.scratch = out.TakeOrNull(column, rows.right, p.scratch)
		} else {
			out.Take(column, rows.right)
			out.Prefetch()
		}
	}
	p.out.Rows = len(rows.left)
	return &p.out
}

// emitRight adds the right rows that found a partner, or those that found none, to the left side's last task.
func (j *job) emitRight(table *joinTable, matched bool, leftTypes []*vector.Type, p pipeline) error {
	var rows vector.Selection
	for row := range table.matched {
		if table.matched[row].Load() == matched {
			rows = append(rows, int32(row))
		}
	}
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(table.positions[a], table.positions[b]) })
	pieces := slices.Collect(slices.Chunk(rows, j.BatchRows))
	from := source{chunks: len(pieces), taskOf: func(int) int { return -1 }}
	from.open = func(w *worker, next consumer) (func(int) error, error) {
		left := vector.NewBatch(leftTypes)
		var right, out vector.Batch
		return func(chunk int) error {
			right.Take(table.rows, pieces[chunk])
			for _, column := range left.Columns {
				column.Reset(column.Type, right.Rows)
				for row := range right.Rows {
					column.SetNull(row)
				}
			}
			out.Columns, out.Rows = append(append(out.Columns[:0], left.Columns...), right.Columns...), right.Rows
			return next(&out)
		}, nil
	}
	return j.deal(from, p)
}
