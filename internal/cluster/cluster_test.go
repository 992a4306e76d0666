package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// The random plans of package engine, and the whole jobs of package cli, check the answers of every operator in stages.
// These tests are of how the work is divided, and of what a cluster may do wrong.

const (
	// random depends only on function.Entropy, fail stops the job, and home is unknown to tasks.
	random, fail, home = "test.random", "test.fail", "test.home"
	// The file "many" has the numbers below this, in a scrambled order, and "few" has three of them.
	manyLines = 6000
)

// rig runs plans on files in memory, and watches the stages.
type rig struct {
	InProcess
	t      *testing.T
	ids    plan.IDs
	files  map[string]string
	job    Job
	stages []*Stage
	// shuffles has what each stage made, after tamper has seen it.
	shuffles    []partitions
	tamper      func(partitions)
	unreachable error
	stayed      []string
}

type memoryFile struct{ *strings.Reader }

func (memoryFile) Close() error { return nil }

func newRig(t *testing.T, cut int64) *rig {
	r := &rig{t: t, files: map[string]string{"few": "00007\n00008\n00009\n"}, tamper: func(partitions) {}}
	var many strings.Builder
	for line := range manyLines {
		fmt.Fprintf(&many, "%05d\n", line*7919%manyLines)
	}
	r.files["many"] = many.String()
	scalar := func(name string, kernel function.Kernel) function.Scalar {
		return function.Scalar{Declaration: function.Declaration{Name: name}, Volatile: true, New: function.Always(kernel)}
	}
	functions := function.NewRegistry(function.Set{Scalars: []function.Scalar{
		scalar(random, func(ctx function.Context, _ []*vector.Vector, out *vector.Vector) error {
			for row := range out.Len() {
				out.SetBytes(row, fmt.Append(nil, function.Entropy(ctx)))
			}
			return nil
		}),
		scalar(fail, func(function.Context, []*vector.Vector, *vector.Vector) error {
			return diag.New(diag.BadData, "no good").At(diag.Position{File: "job.pig", Line: 3}).WithHint("Try another.")
		}),
		scalar(home, func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
			out.View(out.Type, args[0])
			return nil
		}),
	}})
	scratch := t.TempDir()
	config := engine.Config{
		Functions: functions, Open: func(name string) (format.File, error) { return memoryFile{strings.NewReader(r.files[name])}, nil },
		ScratchDir: func() (string, error) { return scratch, nil }, Workers: 2, BatchRows: 100, ChunkBytes: 1000, Memory: 64 << 20,
	}
	r.Work = func(ctx context.Context, number int, _ bool, in io.Reader, out io.Writer) error {
		_, err := Work(ctx, Machine{Number: number, Threads: 2, Memory: config.Memory, Scratch: scratch, Equip: func(_, _ []byte, _ string) (*Equipment, error) {
			return &Equipment{Config: config, Close: func() ([]byte, error) { return nil, nil }}, nil
		}}, in, out)
		return err
	}
	r.job = Job{
		Runner: r, Config: config, Cut: cut, Travels: func(name string) bool { return name != home },
		Collect: func([]byte) error { return nil }, Stays: func(parts []string) { r.stayed = parts },
	}
	return r
}

func (r *rig) Check(context.Context, []string) error { return r.unreachable }

func (r *rig) Run(ctx context.Context, stage *Stage) (Shuffle, error) {
	shuffle, err := r.InProcess.Run(ctx, stage)
	made, _ := shuffle.(partitions)
	r.tamper(made)
	r.stages, r.shuffles = append(r.stages, stage), append(r.shuffles, made)
	return shuffle, err
}

func (r *rig) scan(name string) (*plan.Scan, *expr.Expr) {
	line := r.ids.New(vector.Of(vector.Bytes))
	return &plan.Scan{
		Format: formats.Spec{Text: &format.Text{Delimiter: ','}}, Fields: []plan.ScanField{{Column: line}},
		Splits: format.Splits([]format.Input{{URI: name, Size: int64(len(r.files[name]))}}, 10_000, false),
	}, line.Ref()
}

func sorted(input plan.Node, key *expr.Expr) *plan.Sort {
	return &plan.Sort{Input: input, Keys: []plan.SortKey{{Expr: key}}}
}

func (r *rig) distinct(input plan.Node, key *expr.Expr) (plan.Node, *expr.Expr) {
	column := r.ids.Define(key)
	return &plan.Aggregate{Input: input, Keys: []plan.Definition{column}}, column.Column().Ref()
}

func sink(input plan.Node, field *expr.Expr) *plan.Write {
	return &plan.Write{Input: input, Fields: []*expr.Expr{field}, Format: formats.Spec{Text: new(format.Text)}}
}

type textOutput struct{ strings.Builder }

func (o *textOutput) Create(int) (io.WriteCloser, error) { return o, nil }
func (*textOutput) Close() error                         { return nil }

func (r *rig) prepare(sinks []*plan.Write) *plan.Plan {
	return plan.Prepare(&plan.Plan{Sinks: sinks}, plan.Options{Functions: r.job.Config.Functions})
}

// run returns the lines of the last sink.
func (r *rig) run(sinks ...*plan.Write) ([]string, error) {
	var last *textOutput
	r.job.Config.Outputs = map[string]engine.Output{}
	for i, sink := range sinks {
		sink.Target, last = fmt.Sprint(i), new(textOutput)
		r.job.Config.Outputs[sink.Target] = last
	}
	_, err := Run(r.t.Context(), r.job, r.prepare(sinks))
	return strings.Fields(last.String()), err
}

func TestAGlobalOrderIsDealtInEvenRanges(t *testing.T) {
	r := newRig(t, 1)
	scan, line := r.scan("many")
	lines, err := r.run(sink(sorted(scan, line), line))
	if err != nil || len(lines) != manyLines || !slices.IsSorted(lines) || len(r.stages) != 3 {
		t.Fatalf("%d lines, in order: %v, %d stages, %v", len(lines), slices.IsSorted(lines), len(r.stages), err)
	}
	for partition, frames := range r.shuffles[1] {
		rows := 0
		for _, frame := range frames {
			header, _, err := parsePage(frame[frameHeaderBytes:])
			if rows += header.rows; err != nil {
				t.Fatal(err)
			}
		}
		if even := manyLines / 3; rows < even*8/10 || rows > even*12/10 {
			t.Errorf("partition %d has %d rows", partition, rows)
		}
	}
}

func TestIndependentWorkSharesAStageAndSmallResultsNeedNoMore(t *testing.T) {
	r := newRig(t, 1<<20)
	many, line := r.scan("many")
	few, wanted := r.scan("few")
	join := &plan.Join{Left: many, Right: few, Keys: []plan.JoinKey{{Left: line, Right: wanted}}}
	groups, key := r.distinct(join, line)
	other, otherLine := r.scan("many")
	lines, err := r.run(sink(r.distinct(other, otherLine)), sink(sorted(groups, key), key))
	if want := []string{"00007", "00008", "00009"}; err != nil || !slices.Equal(lines, want) || len(r.stages) != 1 || r.stages[0].Tasks != 3 {
		t.Errorf("got %q and %v in %d stages", lines, err, len(r.stages))
	}
}

func TestAShuffleThatLosesRepeatsOrChangesAFrameFailsTheJob(t *testing.T) {
	for want, tamper := range map[string]func([][]byte) [][]byte{
		"rows were sent": func(frames [][]byte) [][]byte { return frames[1:] },
		"arrived":        func(frames [][]byte) [][]byte { return append(frames, frames[0]) },
		"is damaged":     func(frames [][]byte) [][]byte { frames[0][len(frames[0])-1]++; return frames },
	} {
		r := newRig(t, 1)
		r.tamper = func(made partitions) {
			if made != nil {
				made[0] = tamper(made[0])
			}
		}
		if lines, err := r.run(sink(r.distinct(r.scan("many")))); err == nil || !strings.Contains(err.Error(), want) || len(lines) > 0 {
			t.Errorf("got %d lines and %v, want %q", len(lines), err, want)
		}
	}
}

func TestAnotherAttemptDealsRandomKeysTheSameWay(t *testing.T) {
	r := newRig(t, 1)
	scan, line := r.scan("many")
	if lines, err := r.run(sink(r.distinct(scan, expr.Call(random, line.Type, line)))); err != nil || len(lines) != manyLines {
		t.Fatalf("%d different numbers, and %v", len(lines), err)
	}
	var input bytes.Buffer
	var outputs [2]bytes.Buffer
	err := r.stages[0].Common(&input)
	for i := range outputs {
		err = errors.Join(err, r.Work(t.Context(), 1, false, bytes.NewReader(input.Bytes()), &outputs[i]))
	}
	if err != nil || outputs[0].Len() < manyLines || !bytes.Equal(outputs[0].Bytes(), outputs[1].Bytes()) {
		t.Errorf("the attempts wrote %d and %d bytes, which differ: %v", outputs[0].Len(), outputs[1].Len(), err)
	}
}

func TestATasksMessageReachesTheUser(t *testing.T) {
	r := newRig(t, 1)
	scan, line := r.scan("many")
	_, err := r.run(sink(scan, expr.Call(fail, line.Type, line)))
	if err == nil || err.Error() != "job.pig:3: bad data: no good" || diag.From(err).Hint != "Try another." {
		t.Errorf("got %#v", err)
	}
}

func TestWhatTasksCannotDoStaysAndIsNamed(t *testing.T) {
	r := newRig(t, 1)
	groups, key := r.distinct(r.scan("many"))
	kept := r.ids.Define(expr.Call(home, key.Type, key))
	lines, err := r.run(sink(&plan.Project{Input: groups, Outputs: []plan.Definition{kept}}, kept.Column().Ref()))
	if err != nil || len(lines) != manyLines || len(r.stages) != 2 || !slices.Equal(r.stayed, []string{"the function " + home}) {
		t.Errorf("%d lines, %d stages, %q stayed, %v", len(lines), len(r.stages), r.stayed, err)
	}

	r = newRig(t, 1)
	r.files["latin"] = "a\xe9b\xe9"
	scan, line := r.scan("latin")
	scan.Format.Text.RecordDelimiter = "\xe9"
	if lines, err := r.run(sink(scan, line)); err != nil || !slices.Equal(lines, []string{"a", "b"}) || len(r.stayed) != 1 {
		t.Errorf("a delimiter that is not UTF-8 gave %q and %v, and %q stayed", lines, err, r.stayed)
	}

	r = newRig(t, 1)
	r.unreachable = errors.New("out of reach")
	if _, err := r.run(sink(r.scan("many"))); !errors.Is(err, r.unreachable) || len(r.stages) > 0 {
		t.Errorf("input that no task can reach gave %v", err)
	}
}

func TestExplainListsStagesAndRunsNone(t *testing.T) {
	r := newRig(t, 1)
	groups, key := r.distinct(r.scan("many"))
	lines, err := Explain(t.Context(), r.job, r.prepare([]*plan.Write{sink(sorted(groups, key), key)}))
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return !strings.HasPrefix(line, "Stage") && !strings.HasPrefix(line, "  Write")
	})
	want := []string{"Stage 1", "  Write rows 1, by the hash of [#2]", "Stage 2", "  Write rows 2, to one task", "Stage 3", "  Write to files"}
	if err != nil || !slices.Equal(lines, want) || len(r.stages) > 0 {
		t.Errorf("got %q and %v", lines, err)
	}
}

func TestShippedFilesArriveWhole(t *testing.T) {
	r := newRig(t, 1)
	r.files["lib/large"], r.files["lib/exact"], r.files["lib/empty"] = strings.Repeat(r.files["many"], 70), strings.Repeat("x", largestPage), ""
	names := []string{"lib/large", "lib/exact", "lib/empty"}
	r.job.Config.Folder = func(uri string) ([]string, bool, error) { return names, uri == "lib", nil }
	var frames bytes.Buffer
	var payloads [][]byte
	err := errors.Join((&coordinator{Job: r.job}).writeFile(&frames, "lib", "lib"),
		eachFrame(frames.Bytes(), func(_ int, frame []byte) { payloads = append(payloads, frame[frameHeaderBytes:]) }))
	folder := t.TempDir()
	for _, payload := range slices.Backward(payloads) {
		err = errors.Join(err, placePiece(folder, payload))
	}
	for _, name := range names {
		if content, readErr := os.ReadFile(filepath.Join(folder, name)); err != nil || readErr != nil || string(content) != r.files[name] {
			t.Errorf("%s has %d bytes: %v, %v", name, len(content), err, readErr)
		}
	}
}

// FuzzTaskInput has a task read frames that no coordinator wrote.
func FuzzTaskInput(f *testing.F) {
	page := new(pageCoder).encode(pageHeader{set: 1}, &vector.Batch{Columns: []*vector.Vector{vector.FromValues(vector.Of(vector.String), "a", nil)}, Rows: 2})
	for _, payload := range [][]byte{page, []byte(`S{"Build":"0"}`), []byte("Kkeys"), []byte("F\x00\x00\x00\x00\x00\x00\x00\x00../x\x00text"), nil} {
		var frame bytes.Buffer
		if err := WriteFrame(&frame, 0, payload); err != nil {
			f.Fatal(err)
		}
		f.Add(frame.Bytes())
	}
	scratch := f.TempDir()
	f.Fuzz(func(t *testing.T, input []byte) {
		var out bytes.Buffer
		code, err := Work(t.Context(), Machine{Memory: 1 << 20, Scratch: scratch}, bytes.NewReader(input), &out)
		destination, payload, _ := ReadFrame(&out, nil)
		if code == 0 || destination != Failure || diag.From(ParseFailure(payload)).Kind == diag.Bug {
			t.Errorf("exit code %d, a frame for %d, and %v", code, destination, err)
		}
		if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
			t.Errorf("the task left %v: %v", left, err)
		}
	})
}
