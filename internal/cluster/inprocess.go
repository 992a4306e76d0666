package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
)

// InProcess is a Runner for tests of all else. It does the worst that a cluster may: tasks run
// in any order, some run twice, and frames arrive in any order. Shuffles stay in memory.
type InProcess struct {
	// Work is as the package's. The output of an attempt that is lost will be dropped.
	Work func(ctx context.Context, number int, lost bool, in io.Reader, out io.Writer) error
	// Seed picks the orders.
	Seed uint64
}

// partitions has whole frames.
type partitions [][][]byte

func (partitions) Release() error { return nil }

// Check implements Runner.
func (InProcess) Check(context.Context, []string) error { return nil }

// Slots implements Runner.
func (InProcess) Slots(context.Context) (int, error) { return 3, nil }

// Close implements Runner.
func (InProcess) Close() error { return nil }

// Run implements Runner.
func (r InProcess) Run(ctx context.Context, stage *Stage) (Shuffle, error) {
	random := rand.New(rand.NewPCG(r.Seed, uint64(len(stage.Name))))
	scrambled := func(frames [][]byte) [][]byte {
		random.Shuffle(len(frames), func(a, b int) { frames[a], frames[b] = frames[b], frames[a] })
		return frames
	}
	var common bytes.Buffer
	if err := stage.Common(&common); err != nil {
		return nil, err
	}
	made, results := make(partitions, stage.Partitions), [][]byte{}
	// Of several failures, that of the first task is what a job on one machine would have met.
	failures := make([]error, stage.Tasks)
	for ended, number := range random.Perm(stage.Tasks) {
		input := [][]byte{stage.Secrets}
		err := eachFrame(common.Bytes(), func(_ int, frame []byte) { input = append(input, frame) })
		for _, shuffle := range stage.Inputs {
			input = append(input, shuffle.(partitions)[number]...)
		}
		var output bytes.Buffer
		attempts := []io.Writer{&output}
		if random.IntN(3) == 0 {
			attempts = slices.Insert(attempts, random.IntN(2), io.Discard)
		}
		for _, out := range attempts {
			// A failure is in the frames too.
			_ = r.Work(ctx, number, out == io.Discard, bytes.NewReader(slices.Concat(scrambled(input)...)), out)
		}
		err = errors.Join(err, eachFrame(output.Bytes(), func(destination int, frame []byte) {
			switch destination {
			case Coordinator:
				results = append(results, frame[frameHeaderBytes:])
			case Failure:
				failures[number] = ParseFailure(frame[frameHeaderBytes:])
			default:
				made[destination] = append(made[destination], frame)
			}
		}))
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		stage.Progress(ended + 1)
	}
	err := cmp.Or(failures...)
	for _, payload := range scrambled(results) {
		if err == nil {
			err = stage.Receive(payload)
		}
	}
	if err != nil || stage.Partitions == 0 {
		return nil, err
	}
	return made, nil
}

func eachFrame(frames []byte, visit func(destination int, frame []byte)) error {
	for len(frames) > 0 {
		destination, payload, err := ReadFrame(bytes.NewReader(frames), nil)
		if err != nil {
			return err
		}
		size := frameHeaderBytes + len(payload)
		visit(destination, frames[:size])
		frames = frames[size:]
	}
	return nil
}
