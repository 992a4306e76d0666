package cluster

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
)

// need is how little a node's consumers would like its rows divided. It saves a shuffle where a consumer would have to regroup them.
type need uint8

const (
	anyShares need = iota
	// wholeSplits keeps the portions of a scan whole, for functions that count in them.
	wholeSplits
	// wholeParts keeps all portions whole, for a write, unless costly work lies between.
	wholeParts
	// wholePortions does so in any case, for a program.
	wholePortions
	oneShare
)

// facts are what the rest of a plan means for one node.
type facts struct {
	consumers int
	need      need
	// wanted are the columns that its consumers read.
	wanted []expr.Column
	// bytes is the input that its rows come from.
	bytes int64
	// stays is set for a node that the coordinator runs.
	stays bool
	// leading, for a sort below windows, is how many of its first keys are the same throughout a window's partition.
	leading int
	// closed is set for a window whose partitions each lie in one share.
	closed bool
}

// hereBytes is the size of input up to which the coordinator reads the held side of a join itself: less than a stage takes to start.
const hereBytes = 128 << 20

// survey finds the facts of every node, and reports whether tasks have anything to read.
func (c *coordinator) survey(p *plan.Plan) (spreads bool, err error) {
	var nodes []plan.Node
	var unreachable error
	plan.Walk(p, func(n plan.Node) {
		own := new(facts)
		nodes, c.facts[n] = append(nodes, n), own
		for _, input := range plan.Inputs(n) {
			c.facts[input].consumers++
			own.bytes = min(own.bytes+c.facts[input].bytes, 1<<60)
		}
		obstacle := c.obstacleIn(n)
		if scan, ok := n.(*plan.Scan); ok {
			if own.bytes, own.stays = scan.Bytes(), len(scan.Splits) == 0; scan.Table == nil && !own.stays {
				if err := c.Runner.Check(c.ctx, filesOf(scan)); err != nil {
					if obstacle = "the reading of " + scan.Splits[0].File; !c.isTemporary(scan.Splits[0].File) {
						unreachable = diag.Locate(err, scan.Position)
					}
				}
			}
		}
		own.stays = own.stays || obstacle != ""
		// It is no news that rows for the screen are printed here.
		if write, isWrite := n.(*plan.Write); obstacle != "" && (!isWrite || c.writesInTasks(write)) {
			c.obstacles[obstacle] = true
		}
	})
	for _, n := range slices.Backward(nodes) {
		c.passDown(n)
		_, isScan := n.(*plan.Scan)
		spreads = spreads || isScan && !c.facts[n].stays
	}
	if !spreads {
		return false, unreachable
	}
	return true, nil
}

// isTemporary reports whether a file is one of the command's own, such as what a Java loader has read.
func (c *coordinator) isTemporary(uri string) bool {
	scratch, err := c.Config.ScratchDir()
	return err == nil && strings.HasPrefix(uri, storage.LocalURI(scratch)+"/")
}

func filesOf(scan *plan.Scan) []string {
	files := make([]string, len(scan.Splits))
	for i, split := range scan.Splits {
		files[i] = split.File
	}
	return slices.Compact(files)
}

// obstacleIn names what keeps a node from running in a task, if anything.
func (c *coordinator) obstacleIn(n plan.Node) (obstacle string) {
	check := func(name string, isScalar bool) bool {
		if !c.Travels(name) || isScalar && c.Config.Functions.Scalar(name).Sequential {
			obstacle = "the function " + name
		}
		return obstacle != ""
	}
	const notUTF8 = "what has a name or an option that is not UTF-8"
	switch n := n.(type) {
	case *plan.Scan:
		if n.Table != nil {
			return "the reading of the table " + n.Table.Name
		} else if losesText(n.Format, filesOf(n)) {
			return notUTF8
		}
	case *plan.Write:
		if losesText(n.Format) {
			return notUTF8
		}
	case *plan.Pipe:
		if len(n.Program.Kept) > 0 || n.Program.Runner != "" && !c.RunnersTravel {
			return "the program `" + cmp.Or(n.Program.Command, "of the job") + "`"
		} else if losesText(n.Feed, n.Program, n.Result) {
			return notUTF8
		}
	case *plan.Aggregate:
		for _, call := range n.Calls {
			check(call.Function, false)
		}
	case *plan.Window:
		for _, call := range n.Calls {
			check(call.Function, false)
		}
	}
	for _, e := range plan.Expressions(n) {
		e.Contains(func(e *expr.Expr) bool { return e.Function != "" && check(e.Function, e.Op == expr.OpCall) })
	}
	return obstacle
}

func losesText(values ...any) bool {
	text, err := json.Marshal(values)
	return err != nil || LosesText(text)
}

func (c *coordinator) listObstacles() []string { return slices.Sorted(maps.Keys(c.obstacles)) }

func (c *coordinator) volatile(exprs ...*expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool {
		return e.IsVolatile(c.Config.Functions)
	})
}

// seesAllRows reports whether a node's functions must meet their rows in one sequence, as in a small job on one machine.
func (c *coordinator) seesAllRows(n plan.Node) bool {
	return c.Small && !c.Stateless && c.volatile(plan.Expressions(n)...)
}

// passDown adds to the facts of a node's inputs. Those of the node itself are complete.
func (c *coordinator) passDown(n plan.Node) {
	own, inputs := c.facts[n], plan.Inputs(n)
	read := expr.Columns(plan.Expressions(n)...)
	for _, column := range own.wanted {
		read = append(read, column.ID)
	}
	passed := c.needOfInput(n)
	for i, input := range inputs {
		below := c.facts[input]
		if union, ok := n.(*plan.Union); ok {
			read = union.Sources[i]
		}
		below.wanted = joinColumns(below.wanted, slices.DeleteFunc(slices.Clone(input.Columns()), func(column expr.Column) bool { return !slices.Contains(read, column.ID) }))
		if join, ok := n.(*plan.Join); ok && (i == 0) == join.HoldsLeft {
			if below.bytes <= min(c.limit(hereBytes), own.bytes-below.bytes) {
				c.keepHere(input)
			}
			continue
		} else if ok && below.bytes <= min(c.limit(shareBytes), own.bytes-below.bytes-1) {
			// One task would stream it, in a stage of its own.
			c.keepHere(input)
		}
		// Tasks would only hand such rows on.
		if _, isScan := input.(*plan.Scan); isScan && own.stays {
			below.stays = true
		}
		below.need = max(below.need, passed)
	}
}

// keepHere has the coordinator read the files below a node, unless others want the same rows.
func (c *coordinator) keepHere(n plan.Node) {
	if _, isScan := n.(*plan.Scan); isScan {
		c.facts[n].stays = true
	}
	for _, input := range plan.Inputs(n) {
		if c.facts[n].consumers == 1 {
			c.keepHere(input)
		}
	}
}

func (c *coordinator) needOfInput(n plan.Node) (passed need) {
	own, costly := c.facts[n], c.volatile(plan.Expressions(n)...)
	switch n := n.(type) {
	case *plan.Write:
		if c.writesInTasks(n) {
			passed = wholeParts
		}
	case *plan.Pipe:
		passed = max(own.need, wholePortions)
	case *plan.Window:
		if passed, costly, own.closed = own.need, true, c.closeWindow(n); !own.closed {
			passed = oneShare
		}
	case *plan.Aggregate, *plan.Sort, *plan.Exchange, *plan.Limit:
	default:
		passed = own.need
	}
	switch {
	case own.stays:
		return anyShares
	case c.seesAllRows(n):
		return oneShare
	case costly && passed <= wholeParts:
		return wholeSplits
	}
	return passed
}

// closeWindow reports whether the sort or the exchange below a window can keep each of its partitions in one share, and sees that it does.
func (c *coordinator) closeWindow(window *plan.Window) bool {
	keys := slices.DeleteFunc(slices.Clone(window.Partition), func(key *expr.Expr) bool { return !plan.HasOneForm(key.Type) })
	for n := window.Input; len(keys) > 0; n = plan.Inputs(n)[0] {
		switch n := n.(type) {
		case *plan.Filter, *plan.Window, *plan.Contenders, *plan.Flatten:
		case *plan.Project:
			definitions := plan.Definitions(n.Outputs)
			for i, key := range keys {
				keys[i] = key.Substitute(definitions)
			}
		case *plan.Exchange:
			return c.follows(n.Hash, keys)
		case *plan.Sort:
			leading := 0
			for leading < len(n.Keys) && c.follows(n.Keys[leading].Expr, keys) {
				leading++
			}
			if own := c.facts[n]; leading > 0 && (own.leading == 0 || leading < own.leading) {
				own.leading = leading
			}
			return leading > 0
		default:
			return false
		}
	}
	return false
}

// follows reports whether rows that agree in some keys agree in an expression.
func (c *coordinator) follows(e *expr.Expr, keys []*expr.Expr) bool {
	return !c.volatile(e) && (slices.ContainsFunc(keys, e.Equal) ||
		e.Op != expr.OpColumn && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !c.follows(arg, keys) }))
}
