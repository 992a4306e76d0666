package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/plan"
)

// runStage does all the pending deliveries.
func (c *coordinator) runStage() error {
	deliveries := c.pending
	if c.pending, c.stages = nil, c.stages+1; len(deliveries) == 0 {
		return diag.New(diag.Bug, "the parts of the job are waiting for each other")
	}
	p, sinks := assemble(deliveries)
	if c.explained != nil {
		c.explainStage(p, deliveries)
		return nil
	}
	stage, err := c.newStage(p, sinks)
	if err != nil {
		return err
	}
	reports := make([]*report, stage.Tasks)
	stage.Receive = func(payload []byte) error { return c.receive(payload, reports) }
	c.meter(stage, sinks)
	shuffle, err := c.Runner.Run(c.ctx, stage)
	if shuffle != nil {
		c.shuffles = append(c.shuffles, shuffle)
	}
	if err != nil {
		return err
	}
	for number, done := range reports {
		if done == nil || len(done.Sinks) != len(sinks) {
			return diag.Errorf("the cluster says that task %d of stage %d succeeded, but its report is missing", number, c.stages)
		} else if err := c.Collect(done.Kit); err != nil {
			return err
		}
		c.dirt.Add(done.Dirt...)
		for _, warning := range done.Warnings {
			c.warn(warning)
		}
	}
	c.judge(reports)
	sink := 0
	for _, d := range deliveries {
		for _, b := range d.from.branches {
			for _, done := range reports[:len(b.shares)] {
				d.reports = append(d.reports, done.Sinks[sink])
			}
			sink++
		}
		d.stage, d.shuffle = c.stages, shuffle
		if err := c.settle(d); err != nil {
			return err
		}
	}
	return nil
}

// judge passes on a warning about a scan's input as a whole only if every task that read some of it has one.
func (c *coordinator) judge(reports []*report) {
	verdicts := map[int]*diag.Error{}
	for _, done := range reports {
		for scan, warning := range done.Verdicts {
			if _, known := verdicts[scan]; !known || warning == nil {
				verdicts[scan] = warning
			}
		}
	}
	for _, scan := range slices.Sorted(maps.Keys(verdicts)) {
		if verdicts[scan] != nil {
			c.warn(verdicts[scan])
		}
	}
}

// assemble makes a sink of each branch.
func assemble(deliveries []*delivery) (p *plan.Plan, sinks []sinkSpec) {
	p = new(plan.Plan)
	for _, d := range deliveries {
		shares, at, rank := d.from.shares(), 0, 0
		for _, b := range d.from.branches {
			sink := sinkSpec{Route: &d.route}
			for range b.shares {
				if rank++; at == 0 || !shares[at].continues(shares[at-1]) {
					rank = 0
				}
				own := sinkShare{share: shares[at], Sender: at, Rank: rank}
				if d.backwards {
					own.Sender = len(shares) - 1 - at
				}
				if d.write != nil {
					sink.Route, own.Parts = nil, d.parts[at]
				} else if d.route.Way == fixed {
					own.Partition = d.partitions[at]
				}
				sink.Shares, at = append(sink.Shares, own), at+1
			}
			p.Sinks, sinks = append(p.Sinks, d.sink(b.root)), append(sinks, sink)
		}
	}
	return withoutIdleSharing(p), sinks
}

// withoutIdleSharing drops the Shared nodes whose other consumers are in other stages.
func withoutIdleSharing(p *plan.Plan) *plan.Plan {
	consumers, copies, lean := map[plan.Node]int{}, map[plan.Node]plan.Node{}, new(plan.Plan)
	plan.Walk(p, func(n plan.Node) {
		for _, input := range plan.Inputs(n) {
			consumers[input]++
		}
	})
	plan.Walk(p, func(n plan.Node) {
		inputs := plan.Inputs(n)
		for i, input := range inputs {
			inputs[i] = copies[input]
		}
		if _, shared := n.(*plan.Shared); shared && consumers[n] == 1 {
			copies[n] = inputs[0]
		} else {
			copies[n] = plan.WithInputs(n, inputs...)
		}
	})
	for _, sink := range p.Sinks {
		lean.Sinks = append(lean.Sinks, copies[sink].(*plan.Write))
	}
	return lean
}

func (c *coordinator) newStage(p *plan.Plan, sinks []sinkSpec) (_ *Stage, err error) {
	stage := &Stage{Name: fmt.Sprintf("stage %d: %s", c.stages, summary(p))}
	told := spec{
		Build: build(), Sinks: sinks, Inputs: map[int]input{}, Kit: c.Kit, Seed: 1 + rand.Uint64()>>1,
		OneWorker: c.Small, ForceSpill: c.Config.ForceSpill, Portable: c.Config.Portable, BatchRows: c.Config.BatchRows, ChunkBytes: c.Config.ChunkBytes,
	}
	for _, sink := range sinks {
		if stage.Tasks = max(stage.Tasks, len(sink.Shares)); sink.Route != nil && sink.Route.Way != unshuffled {
			stage.Partitions = c.width
		}
	}
	// A shuffle belongs to a stage, and may hold several sets.
	var broadcast []storedPage
	files, shuffles := map[int]string{}, map[int]Shuffle{}
	plan.Walk(p, func(n plan.Node) {
		for _, number := range shippedFiles(n) {
			files[number] = c.shipped[number]
		}
		set, reads := setOf(n)
		if _, known := told.Inputs[set]; !reads || known {
			return
		}
		if d := c.sets[set]; set == d.route.Copied {
			told.Inputs[set], broadcast = input{[]int64{d.rows()}, true}, append(broadcast, c.store.sets[set]...)
		} else {
			told.Inputs[set], shuffles[d.stage] = input{Rows: d.rowsOfPartitions()}, d.shuffle
		}
	})
	for _, number := range slices.Sorted(maps.Keys(shuffles)) {
		stage.Inputs = append(stage.Inputs, shuffles[number])
	}
	if told.Plan, err = plan.Marshal(p); err != nil {
		return nil, err
	}
	payload, err := marshalPayload(specPayload, told)
	if err != nil {
		return nil, err
	}
	stage.Common = func(to io.Writer) error { return c.writeCommon(to, payload, broadcast, files) }
	var secrets bytes.Buffer
	err = WriteFrame(&secrets, everyTask, append([]byte{secretsPayload}, c.Secrets...))
	stage.Secrets = secrets.Bytes()
	return stage, err
}

func (d *delivery) rowsOfPartitions() []int64 {
	rows := make([]int64, d.route.Partitions)
	for _, report := range d.reports {
		for partition, count := range report.Shuffled {
			rows[partition] += count
		}
	}
	return rows
}

func (c *coordinator) writeCommon(to io.Writer, told []byte, broadcast []storedPage, files map[int]string) error {
	err := WriteFrame(to, everyTask, told)
	var pager memory.Pager
	for i := 0; i < len(broadcast) && err == nil; i++ {
		var payload []byte
		if payload, err = pager.Bytes(broadcast[i].Page); err == nil {
			err = WriteFrame(to, everyTask, payload)
		}
	}
	for number, uri := range files {
		if err == nil {
			err = c.writeFile(to, uri, fmt.Sprint(number))
		}
	}
	return err
}

func (c *coordinator) receive(payload []byte, reports []*report) error {
	if len(payload) > 0 && payload[0] == pagePayload {
		return c.store.add(payload)
	}
	done := new(report)
	if len(payload) == 0 || payload[0] != reportPayload || json.Unmarshal(payload[1:], done) != nil || done.Task < 0 || done.Task >= len(reports) {
		return errDamaged()
	}
	reports[done.Task] = done
	return nil
}

// meter counts each task that ends as an equal part of the stage's input.
func (c *coordinator) meter(stage *Stage, sinks []sinkSpec) {
	var bytes int64
	for _, sink := range sinks {
		for _, own := range sink.Shares {
			for _, split := range own.Splits {
				bytes += split.Length
			}
		}
	}
	counted, each := 0, bytes/int64(stage.Tasks)
	c.Config.Meter.Begin(stage.Tasks)
	stage.Progress = func(ended int) {
		for ; counted < min(ended, stage.Tasks); counted++ {
			c.Config.Meter.Advance(each, 0, each)
			c.Config.Meter.Step()
		}
	}
}
