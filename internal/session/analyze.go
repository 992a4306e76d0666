package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
)

// Explanation is what EXPLAIN shows.
type Explanation struct {
	Sinks []*plan.Operator `xml:"operator" json:"plan"`
	// Stages are the lines of a table, if the plan was run, or else those of the stages on a cluster.
	Stages []string `xml:"stage" json:"stages,omitempty"`
}

func (e Explanation) String() string {
	if e.Stages == nil {
		return plan.Draw(e.Sinks)
	}
	return plan.Draw(e.Sinks) + "\n" + strings.Join(e.Stages, "\n") + "\n"
}

// Explain optimizes a plan. With analyze it also runs it, and keeps no output. Label is as for plan.Outline.
func (s *Session) Explain(ctx context.Context, p *plan.Plan, analyze bool, label func(plan.Node) string) (_ Explanation, err error) {
	if s.storage.IsRehearsal() {
		return Explanation{}, storage.ErrRehearsal
	}
	drivers := s.newDrivers()
	defer func() { err = cmp.Or(err, drivers.Close()) }()
	// A plan can be shown before its tables exist.
	if err := measureTables(ctx, p, drivers); err != nil && analyze {
		return Explanation{}, err
	}
	prepared, err := s.prepare(p, drivers)
	if err != nil {
		return Explanation{}, err
	}
	if !analyze {
		stages, err := s.explainStages(ctx, prepared)
		return Explanation{plan.Outline(prepared, label), stages}, err
	}
	profile, outputs := new(engine.Profile), map[string]Output{}
	for _, sink := range prepared.Sinks {
		outputs[sink.Target] = discard{}
	}
	if err := s.run(ctx, prepared, outputs, drivers, profile); err != nil {
		return Explanation{}, err
	}
	ids := map[plan.Node]int{}
	sinks := plan.Outline(prepared, func(node plan.Node) string {
		ids[node] = len(ids) + 1
		return strings.TrimSpace(fmt.Sprintf("%s [%s]", label(node), describeCost(ids[node], profile.Cost(node))))
	})
	return Explanation{sinks, describeStages(profile, ids)}, nil
}

func describeCost(id int, cost engine.Cost) string {
	text := fmt.Sprint("@", id)
	if cost.Read > 0 && cost.Read != cost.Rows {
		text += fmt.Sprint(" read=", cost.Read)
	}
	if cost.Counted {
		text += fmt.Sprint(" rows=", cost.Rows)
	}
	if cost.Time > 0 {
		text += " time=" + milliseconds(cost.Time)
	}
	if cost.Spilled > 0 {
		text += fmt.Sprint(" spilled=", cost.Spilled)
	}
	return text
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1fms", d.Seconds()*1000) }

// manyWorkers is the number for which a profile says how far the job could scale.
const manyWorkers = 16

func describeStages(profile *engine.Profile, ids map[plan.Node]int) []string {
	names := func(nodes ...plan.Node) string {
		var all []string
		for _, node := range nodes {
			name, _ := plan.Describe(node)
			if id, shown := ids[node]; shown {
				name += fmt.Sprint(" @", id)
			}
			all = append(all, name)
		}
		return strings.Join(all, ", ")
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name string, s engine.Stage) {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\t%s\n", name, s.Chunks, milliseconds(s.Wall), milliseconds(s.Work), milliseconds(s.Alone), milliseconds(s.Serial))
	}
	fmt.Fprintln(table, "Stage\tChunks\tWall\tWork\tAlone\tSerial")
	var total, between engine.Stage
	var shortest time.Duration
	for _, s := range profile.Stages {
		if s.From == nil {
			between = s
		} else {
			row(names(s.From)+" to "+names(s.To...), s)
		}
		total.Chunks, total.Wall, total.Work = total.Chunks+s.Chunks, total.Wall+s.Wall, total.Work+s.Work
		total.Alone, total.Serial = total.Alone+s.Alone, total.Serial+s.Serial
		shortest += max(s.Serial, s.Work/manyWorkers)
	}
	row("Between stages", between)
	row("Total", total)
	_ = table.Flush() // A Builder takes every write.
	fmt.Fprintf(&text, "Workers: %d. The serial parts let %d workers be at most %.1f times as fast as one.", profile.Workers, manyWorkers, float64(total.Work)/float64(max(shortest, 1)))
	return strings.Split(text.String(), "\n")
}

// discard is an output that keeps nothing.
type discard struct{}

func (discard) Create(int) (io.WriteCloser, error)             { return Stream(io.Discard).Create(0) }
func (d discard) CreateIn(string, int) (io.WriteCloser, error) { return d.Create(0) }
func (discard) HasSeparateFiles()                              {}
func (discard) Folder([][]byte) (string, error)                { return "all", nil }
