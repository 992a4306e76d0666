// Package engine runs plans. It knows no dialect.
//
// A source (a scan, or the result of an operator that must see all its input)
// is cut into chunks. Chunk i goes to worker i mod n, which pushes its batches
// through the streaming operators above it and into a sink. Operators and
// sinks keep their state per worker, and merge it in a fixed order, so equal
// settings give equal bytes.
package engine

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/vector"
)

// Defaults for Config, chosen so that a chunk stays in cache from read to sink.
const (
	DefaultBatchRows  = 1024
	DefaultChunkBytes = 256 << 10
)

// Config is all that a plan needs in order to run.
type Config struct {
	Functions *function.Registry
	Open      format.Opener
	// Folder gives the URIs in a folder, or false for anything else. Only a Pipe's stored files need it.
	Folder func(uri string) (children []string, isFolder bool, err error)
	// Outputs has an entry for each Write's target.
	Outputs map[string]Output
	// Drivers has an entry for each that a Scan's or a Write's table names.
	Drivers connector.Drivers
	// Runners has an entry for each that a Pipe names.
	Runners map[string]Runner
	// ScratchDir returns the folder for spill files. It is called only if one is needed.
	ScratchDir func() (string, error)

	// Host is the environment, working directory and error stream of child programs.
	Host process.Command
	// Unwatched says that the user does not see that stream, so a failure must quote it.
	Unwatched bool

	Workers, BatchRows, ChunkBytes int
	// Memory is the budget in bytes.
	Memory int64
	// ForceSpill makes every operator that can spill do so after a few rows.
	ForceSpill bool
	// Portable turns assembly off.
	Portable bool
	// Profile, if set, is given the rows and times of each node and stage.
	Profile *Profile
	// Meter, if set, counts the bytes of input and of pages as work.
	Meter *progress.Meter
	// Seed, unless it is 0, makes the run's random numbers the same each time.
	Seed uint64
	// Dirt, if set, takes the counts of dirty data, which Run then does not describe.
	Dirt *DirtCounts
	// Judge, if set, takes each scan that has met records, with what looks wrong with its input as a whole or nil. Run then does not return those.
	Judge func(scan *plan.Scan, warning error)
}

// Output takes the bytes of a Write. Create is called once for each task, in
// order, even for one with no rows. Unless it is a FileOutput, each part is closed before the next.
type Output interface {
	Create(task int) (io.WriteCloser, error)
}

// FileOutput is an Output whose parts are separate files. Several may be open at once, and be written and closed side by side.
type FileOutput interface {
	Output
	HasSeparateFiles()
}

// Portion is an Output of a plan that is one of several, each with some of a job's tasks. Functions and
// runners then see tasks and workers numbered from these. The output itself is given numbers from 0.
type Portion interface {
	Firsts() (task, worker int)
}

// Tallier is a part that wants to know how many rows it is given and, if they are lines, their length without the ends.
type Tallier interface{ Tally(rows, bytes int) }

// maxTogether is how many sinks may run at once, each with its own buffers.
const maxTogether = 32

// Run executes a plan from plan.Prepare. It returns warnings about dirty data, even when it fails.
func Run(ctx context.Context, config Config, p *plan.Plan) (warnings []error, err error) {
	r := &execution{Config: config, ctx: ctx, budget: memory.NewBudget(config.Memory), spools: map[*plan.Shared]*spool{}}
	if r.Meter != nil {
		r.Meter.Expect(plan.InputBytes(p))
	}
	r.Profile.start(r.Workers)
	defer r.Profile.endStage(nil, nil, 0)
	defer func() {
		var pagers []*memory.Pager
		for _, w := range r.allWorkers {
			pagers = append(pagers, &w.pager)
		}
		err, warnings = errors.Join(err, memory.Close(pagers...)), r.report()
	}()
	defer diag.Recover(&err)
	for sinks := range slices.Chunk(p.Sinks, maxTogether) {
		if err := r.writeTogether(sinks); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// execution is one run of a plan.
type execution struct {
	Config
	ctx        context.Context
	budget     *memory.Budget
	spools     map[*plan.Shared]*spool
	warnings   []error
	allWorkers []*worker
	// filled counts the spools that are ready.
	filled int
	// awaited has the scans below Early nodes that have not begun.
	awaited map[*plan.Scan]bool
	counted countedBlocks
}

// job produces the rows of one sink.
type job struct {
	*execution
	workers []*worker
	// pause lets the other jobs go on, until the tap has been fed or, given nil, for a turn.
	pause func(*tap) error
	// keyFilters wait for the scans, or the projections of scans, that joins have handed them to.
	keyFilters map[plan.Node][]keyFilter
	// current is the node whose own code the job is in, if there is a Profile.
	current *account
	// firstTask and firstWorker are those of a Portion.
	firstTask, firstWorker int
}

// layout lists the columns of a batch, in order.
type layout = []expr.ColumnID

// produce pushes all of a node's rows down a pipeline, as batches of the
// wanted columns, and returns when they have all been consumed.
func (j *job) produce(n plan.Node, want layout, p pipeline) error {
	p = j.measuring(n, p)
	defer j.enter(n)()
	switch n := n.(type) {
	case *plan.Scan:
		return j.scan(n, nil, nil, want, p)
	case *plan.Values:
		return j.values(n, want, p)
	case *plan.Filter:
		return j.filter(n, want, p)
	case *plan.Project:
		if len(j.keyFilters[n]) > 0 {
			return j.scan(scanUnder(n), n, nil, want, p)
		}
		return j.evaluate(n.Input, definitionsOf(n.Outputs, want), p)
	case *plan.Flatten:
		return j.flatten(n, want, p)
	case *plan.Aggregate:
		return j.aggregate(n, want, p)
	case *plan.Join:
		return j.join(n, want, p)
	case *plan.Sort:
		return j.sort(n, want, p)
	case *plan.Exchange:
		return j.exchange(n, want, p)
	case *plan.Limit:
		return j.limit(n, want, p)
	case *plan.Union:
		return j.union(n, want, p)
	case *plan.Contenders:
		return j.contenders(n, want, p)
	case *plan.Window:
		return j.window(n, want, p)
	case *plan.Pipe:
		return j.pipe(n, want, p)
	case *plan.Shared:
		return j.shared(n, want, p)
	default:
		return diag.New(diag.Bug, "the engine cannot run a %T", n)
	}
}

func definitionsOf(definitions []plan.Definition, want layout) []*expr.Expr {
	byID := plan.Definitions(definitions)
	exprs := make([]*expr.Expr, len(want))
	for i, id := range want {
		exprs[i] = byID[id]
	}
	return exprs
}

// references reads the wanted columns of a node.
func references(n plan.Node, want layout) []*expr.Expr {
	var all []plan.Definition
	for _, column := range n.Columns() {
		all = append(all, plan.Keep(column))
	}
	return definitionsOf(all, want)
}

func typesOf(exprs []*expr.Expr) []*vector.Type {
	types := make([]*vector.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type
	}
	return types
}

// within returns the ids that are, or are not, among others, each once.
func within(ids, others layout, inside bool) layout {
	var kept layout
	for _, id := range ids {
		if slices.Contains(others, id) == inside && !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept
}
