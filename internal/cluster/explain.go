package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/plan"
)

// Explain lists the steps that a job takes if all its rows prove to be many. It starts nothing, and needs no outputs.
func Explain(ctx context.Context, job Job, p *plan.Plan) (lines []string, err error) {
	defer diag.Recover(&err)
	c := newCoordinator(ctx, job, p)
	c.explained, c.width = &lines, 16
	spreads, err := c.survey(p)
	if err != nil {
		return nil, err
	}
	for _, obstacle := range c.listObstacles() {
		lines = append(lines, "# The coordinator runs "+obstacle+".")
	}
	if !spreads {
		return append(lines, "# No part of this plan runs on the cluster."), nil
	}
	lines = append(lines,
		"# The stages on the cluster, at most. Rows that prove to be few are broadcast or left to the coordinator, and stages then drop out.",
		"# Rows for the screen go to the coordinator.")
	err = c.run(p)
	return lines, err
}

// summary names a stage's operators, in the order that rows meet them.
func summary(p *plan.Plan) string {
	var names []string
	plan.Walk(p, func(n plan.Node) {
		name, _ := plan.Describe(n)
		if _, readsPages := setOf(n); !readsPages && !slices.Contains([]string{"Project", "Write", "Shared", "Union"}, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	if names == nil {
		return "pass rows on"
	}
	return strings.ToLower(strings.Join(names, ", "))
}

// rowsName is how EXPLAIN calls what a delivery gives.
func rowsName(d *delivery) string { return fmt.Sprint("rows ", d.route.Shuffled/2+1) }

func (d *delivery) describe() string {
	switch {
	case d.write != nil:
		return "to files"
	case d.from.here != nil:
		return rowsName(d) + ", for tasks"
	case d.route.Way == unshuffled:
		return rowsName(d) + ", to the coordinator"
	case d.route.Way == byHash && len(d.keys) > 0:
		return fmt.Sprintf("%s, by the hash of %v", rowsName(d), references(d.keys))
	case d.route.Way == byRange:
		return fmt.Sprintf("%s, by ranges of %v", rowsName(d), references(d.keys))
	case d.route.Way == byReducer:
		return fmt.Sprintf("%s, to %d reducers", rowsName(d), d.route.Reducers)
	case d.route.Samples:
		return rowsName(d) + ", stored and sampled"
	case d.route.Partitions == 1:
		return rowsName(d) + ", to one task"
	default:
		return rowsName(d) + ", stored"
	}
}

func (c *coordinator) explainStage(p *plan.Plan, deliveries []*delivery) {
	var ends []string
	for _, d := range deliveries {
		ends = append(ends, slices.Repeat([]string{d.describe()}, len(d.from.branches))...)
		// Two samples make two ranges.
		d.done, d.copied, d.reports = true, d.copyBytes == anySize, []*sinkReport{{Samples: [][]byte{{0}, {1}}, Stride: 1}}
	}
	c.draw(fmt.Sprint("Stage ", c.stages), p, ends)
}

func (c *coordinator) explainHere(p *plan.Plan, outputs map[string]engine.Output) {
	ends := make([]string, len(p.Sinks))
	if output, ok := outputs[""].(*sender); ok {
		ends[0] = c.sets[output.Copied].describe()
	}
	c.draw("Coordinator", p, ends)
}

func (c *coordinator) draw(title string, p *plan.Plan, ends []string) {
	drawing := plan.Draw(plan.Outline(p, func(n plan.Node) string {
		if sink, ok := n.(*plan.Write); ok {
			return ends[slices.Index(p.Sinks, sink)]
		} else if set, reads := setOf(n); reads && set == c.sets[set].route.Copied {
			return "all of " + rowsName(c.sets[set])
		} else if reads {
			return "a partition of " + rowsName(c.sets[set])
		}
		return ""
	}))
	*c.explained = append(*c.explained, title)
	// The first line is a heading.
	for _, line := range strings.Split(strings.TrimSuffix(drawing, "\n"), "\n")[1:] {
		*c.explained = append(*c.explained, "  "+line)
	}
}
