package cluster

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
)

// Machine is where one attempt at a task runs.
type Machine struct {
	Number, Threads int
	// Memory is the budget in bytes.
	Memory int64
	// Scratch is a folder in which the task makes its own, or "" for the system's.
	Scratch string
	// Equip is given the job's Secrets and Kit, and the task's own folder.
	Equip func(secrets, kit []byte, scratch string) (*Equipment, error)
}

// Equipment is what a task needs of the layers above.
type Equipment struct {
	// Config has Functions, Open, Folder, Runners and Host.
	Config  engine.Config
	Storage *storage.Namespace
	// Close is called once, whether or not the task has failed. The job's Collect gets what it returns.
	Close func() ([]byte, error)
}

// Work does one attempt at a task, as the package's comment describes. It returns the exit code, and the failure that it has reported.
// That is for the cluster's log, so it does not quote the script's line, which may also set a key.
func Work(ctx context.Context, machine Machine, in io.Reader, out io.Writer) (code int, err error) {
	t := &task{Machine: machine, out: bufio.NewWriterSize(out, 64<<10)}
	if err = t.work(ctx, in); err == nil {
		if err = t.out.Flush(); err == nil {
			return 0, nil
		}
	}
	message, code := diag.From(err), ExitRetry
	if message.Kind != diag.UserError {
		code = ExitHopeless
	}
	// The exit code tells of a failure that cannot be written.
	if text, err := json.Marshal(message.WithHint("%s", message.NextSteps())); err == nil {
		_ = errors.Join(t.emit(Failure, text), t.out.Flush())
	}
	return code, message.At(diag.Position{File: message.Position.File, Line: message.Position.Line})
}

type task struct {
	Machine
	spec    spec
	secrets []byte
	store   *pageStore
	folder  string

	outMutex sync.Mutex
	out      *bufio.Writer
}

func (t *task) emit(destination int, payload []byte) error {
	t.outMutex.Lock()
	defer t.outMutex.Unlock()
	return WriteFrame(t.out, destination, payload)
}

func (t *task) scratchDir() (string, error) { return t.folder, nil }

func (t *task) work(ctx context.Context, in io.Reader) (err error) {
	defer diag.Recover(&err)
	if t.folder, err = os.MkdirTemp(t.Scratch, "sengi-task-"); err != nil {
		return err
	}
	defer os.RemoveAll(t.folder)
	t.store = newPageStore(t.Memory, t.scratchDir)
	defer t.store.close()
	if err := t.readInput(ctx, in); err != nil {
		return err
	}
	equipment, err := t.Equip(t.secrets, t.spec.Kit, t.folder)
	if err != nil {
		return err
	}
	done := &report{Task: t.Number, Sinks: make([]*sinkReport, len(t.spec.Sinks))}
	err = t.run(ctx, equipment, done)
	kit, closeErr := equipment.Close()
	if done.Kit = kit; err != nil || closeErr != nil {
		return cmp.Or(err, closeErr)
	}
	payload, err := marshalPayload(reportPayload, done)
	if err != nil {
		return err
	}
	return t.emit(Coordinator, payload)
}

func (t *task) readInput(ctx context.Context, in io.Reader) (err error) {
	in = bufio.NewReaderSize(in, 64<<10)
	var payload []byte
	for err == nil {
		if _, payload, err = ReadFrame(in, payload); err == nil {
			err = cmp.Or(ctx.Err(), t.accept(payload))
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case t.spec.Build == "":
		return diag.Errorf("the task's input says nothing of what to do").WithHint("Only the Spark and YARN engines run this command.")
	case t.spec.Build != build():
		return diag.New(diag.Unsupported, "a task of sengi %s in a job of sengi %s", build(), t.spec.Build).WithHint("Point the setting task_binary at the job's version.")
	}
	return nil
}

func (t *task) accept(payload []byte) error {
	if len(payload) == 0 {
		return errDamaged()
	}
	switch payload[0] {
	case specPayload:
		if json.Unmarshal(payload[1:], &t.spec) != nil {
			return errDamaged()
		}
		return nil
	case secretsPayload:
		t.secrets = slices.Clone(payload[1:])
		return nil
	case pagePayload:
		return t.store.add(payload)
	case filePayload:
		return placePiece(t.folder, payload)
	default:
		return errDamaged()
	}
}

// sinkOutput is a sender or a partWriter.
type sinkOutput interface {
	engine.Output
	finish() (*sinkReport, error)
}

// The senders of a task have one part in sendersShare of its memory.
const sendersShare = 8

func (t *task) run(ctx context.Context, equipment *Equipment, done *report) error {
	whole, err := plan.Unmarshal(t.spec.Plan)
	if err != nil {
		return err
	}
	own, outputs, sets := new(plan.Plan), map[int]sinkOutput{}, map[int]bool{}
	config := equipment.Config
	config.Outputs = map[string]engine.Output{}
	for i, sink := range t.spec.Sinks {
		if t.Number >= len(sink.Shares) {
			continue
		}
		share := sink.Shares[t.Number]
		if sink.Route == nil {
			outputs[i] = newPartWriter(share, equipment.Storage)
		} else {
			outputs[i] = newSender(sink.Route, share, t.Memory/sendersShare/int64(len(t.spec.Sinks)), t.emit)
		}
		whole.Sinks[i].Target = strconv.Itoa(i)
		own.Sinks, config.Outputs[whole.Sinks[i].Target] = append(own.Sinks, whole.Sinks[i]), outputs[i]
		plan.Walk(&plan.Plan{Sinks: whole.Sinks[i : i+1]}, func(n plan.Node) { t.fillIn(n, share.share, sets) })
	}
	if err := t.settle(sets); err != nil {
		return err
	}
	config.Drivers, config.ScratchDir, config.Dirt = t.store.driversFor(own, nil), t.scratchDir, &done.Dirt
	config.Workers, config.Memory, config.Seed = t.Threads, t.Memory-t.Memory/storeShare, t.spec.Seed+uint64(t.Number)
	config.BatchRows, config.ChunkBytes, config.ForceSpill, config.Portable = t.spec.BatchRows, t.spec.ChunkBytes, t.spec.ForceSpill, t.spec.Portable
	if t.spec.OneWorker {
		config.Workers = 1
	}
	config.Judge, config.Unwatched = done.judging(whole), true
	warnings, err := engine.Run(ctx, config, own)
	for _, warning := range warnings {
		done.Warnings = append(done.Warnings, diag.From(warning))
	}
	for i, output := range outputs {
		if err == nil {
			done.Sinks[i], err = output.finish()
		}
	}
	return err
}

// judging returns an engine.Config's Judge.
func (r *report) judging(p *plan.Plan) func(*plan.Scan, error) {
	places := map[plan.Node]int{}
	plan.Walk(p, func(n plan.Node) { places[n] = len(places) })
	r.Verdicts = map[int]*diag.Error{}
	return func(scan *plan.Scan, warning error) {
		if r.Verdicts[places[scan]] = nil; warning != nil {
			r.Verdicts[places[scan]] = diag.From(warning)
		}
	}
}

// fillIn gives a node what it needs of the task's share, and notes the set of pages that it reads.
func (t *task) fillIn(n plan.Node, own share, sets map[int]bool) {
	switch n := n.(type) {
	case *plan.Scan:
		set, readsPages := setOf(n)
		if !readsPages {
			n.Splits = own.Splits
		} else if sets[set] = true; !t.spec.Inputs[set].Broadcast {
			n.Splits[0].Offset, n.Splits[0].Task = int64(own.Base), own.Count-1
		}
	case *plan.Exchange:
		n.Count = cmp.Or(n.Count, own.Reducers)
	case *plan.Pipe:
		findShippedFiles(n, t.folder)
	}
}

// settle keeps only the sets that the task reads.
func (t *task) settle(sets map[int]bool) error {
	for _, set := range slices.Collect(maps.Keys(t.store.sets)) {
		if !sets[set] {
			t.store.drop(set)
		}
	}
	for set := range sets {
		input, partition := t.spec.Inputs[set], t.Number
		if input.Broadcast {
			partition = 0
		}
		if err := t.store.settle(set, input.Rows[partition]); err != nil {
			return err
		}
	}
	return nil
}
