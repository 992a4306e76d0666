package engine_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
	"github.com/sengi-project/sengi/internal/vector/vectortest"
)

// storedParts lets tasks write files. It keeps for itself the parts that the coordinator writes.
type storedParts struct {
	*parts
	commit *storage.Commit
}

func (p storedParts) Location() string { return p.commit.Target() }

func (p storedParts) Entrust(_ string, task int) (cluster.Entrusted, error) {
	return cluster.Entrusted{Commit: p.commit, Name: fmt.Sprintf("%05d", task)}, nil
}

func (p storedParts) read(f *storagetest.Fixture) []string {
	f.Must(p.commit.Commit())
	entries, err := f.List(p.commit.Target())
	f.Must(err)
	for _, entry := range entries {
		file, err := f.Open(entry.URI)
		f.Must(err)
		text, err := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
		f.Must(err)
		f.Must(file.Close())
		p.texts = append(p.texts, string(text))
	}
	return p.texts
}

func clusterJob(config engine.Config, files *storage.Namespace, seed uint64) cluster.Job {
	work := func(ctx context.Context, number int, _ bool, in io.Reader, out io.Writer) error {
		_, err := cluster.Work(ctx, cluster.Machine{
			Number: number, Threads: config.Workers, Memory: config.Memory, Scratch: scratch,
			Equip: func(_, _ []byte, _ string) (*cluster.Equipment, error) {
				return &cluster.Equipment{Config: engine.Config{Functions: functions, Open: config.Open}, Storage: files, Close: func() ([]byte, error) { return nil, nil }}, nil
			},
		}, in, out)
		return err
	}
	return cluster.Job{
		Runner: cluster.InProcess{Work: work, Seed: seed}, Config: config,
		Travels: functions.Has, Collect: func([]byte) error { return nil }, Stays: func([]string) {},
	}
}

// The reference gives the rows and their order, and one machine how they are divided into parts.
func TestRandomPlansGiveTheSamePartsInStages(t *testing.T) {
	f := storagetest.New(t, storagetest.Subject{Dir: "hdfs:///tmp"})
	for seed := range *randomPlans / 3 {
		m, whole, want := randomPlan(seed)
		config := configFor(m.files, nil)
		config.Workers, config.BatchRows, config.ChunkBytes = 1+m.IntN(3), vectortest.Pick(m.Rand, 1, 3, 64), vectortest.Pick(m.Rand, 7, 60)
		config.ForceSpill = m.chance(6)
		prepared := plan.Prepare(whole, plan.Options{Functions: functions, NoRewrites: m.chance(5), TrimBags: m.chance(2), SpreadBagsFrom: int64(m.IntN(2)), Open: config.Open, AsIfLarge: m.chance(2)})
		alone := map[string]engine.Output{}
		for _, sink := range whole.Sinks {
			alone[sink.Target] = new(parts)
		}
		config.Outputs = alone
		if _, err := engine.Run(t.Context(), config, prepared); err != nil {
			t.Fatal(err)
		}
		config.Outputs = map[string]engine.Output{}
		for _, sink := range whole.Sinks {
			if config.Outputs[sink.Target] = new(parts); m.chance(3) {
				commit, err := f.Begin(fmt.Sprint(seed, "-", sink.Target), storage.CreateNew)
				f.Must(err)
				config.Outputs[sink.Target] = storedParts{new(parts), commit}
			}
		}
		job := clusterJob(config, f.Namespace, uint64(seed))
		job.Cut = vectortest.Pick[int64](m.Rand, 1, 1, 300, 1500, 1<<20)
		_, err := cluster.Run(t.Context(), job, prepared)
		for _, sink := range whole.Sinks {
			var got []string
			switch output := config.Outputs[sink.Target].(type) {
			case storedParts:
				got = output.read(f)
			case *parts:
				got = output.texts
			}
			if local := alone[sink.Target].(*parts).texts; err != nil || strings.Join(got, "") != want[sink.Target] || !slices.Equal(got, local) {
				t.Fatalf("seed %d, cut %d, sink %s: %+v\n%s\ngot:\n%q\non one machine:\n%q\nwant:\n%q", seed, job.Cut, sink.Target, err, prepared, got, local, want[sink.Target])
			}
		}
	}
}
