package mapreduce

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/history"
	"github.com/sengi-project/sengi/internal/session"
)

// This file takes a job's probes and runners to a cluster's tasks, and brings back their counters and side files.

// KitName is that of the session.Kit.
const KitName = "mapreduce"

// Remake returns, for a task's copy of a job, the runner that a recipe describes.
type Remake func(j *Job, recipe []byte) (session.Runner, error)

type packedJob struct {
	// Properties are bytes, since a separator need not be UTF-8.
	Properties map[string][]byte
	Splits     []format.Split
	ID         history.ID
	Probes     []packedProbe
	Recipes    map[string]json.RawMessage
}

type packedProbe struct {
	Title       string
	CountsBytes bool
	Keys        int
}

type taskReport struct {
	Counters  history.Counters
	Probes    []probeReport
	SideFiles []sideFile
}

type probeReport struct {
	Bytes, Groups int64
	Records       map[int]int64
	Samples       map[int][]string
	Edges         [][]byte
}

type sideFile struct {
	// Folder counts the task's side folders.
	Folder  int
	Name    string
	Content []byte
}

// mostSideBytes bounds the side files of one task, which travel in its report.
const mostSideBytes = 32 << 20

func (j *Job) kit() session.Kit {
	return session.Kit{Name: KitName, Pack: j.pack, Unpack: Unpacker(j.Remake), Collect: j.collect, Functions: j.probeFunctions(), HasRunners: true, Stateless: true}
}

func (j *Job) pack() (_ []byte, err error) {
	packed := packedJob{Properties: map[string][]byte{}, Splits: j.Splits, ID: j.ID, Recipes: map[string]json.RawMessage{}}
	for name, value := range j.values {
		packed.Properties[name] = []byte(value)
	}
	for _, p := range j.probes {
		packed.Probes = append(packed.Probes, packedProbe{p.title, p.countsBytes, p.keys})
	}
	for name, recipe := range j.recipes {
		if packed.Recipes[name], err = json.Marshal(recipe); err != nil {
			return nil, err
		}
	}
	return json.Marshal(packed)
}

// Unpacker returns the kit's. A job with no runners needs no Remake.
func Unpacker(remake Remake) session.Unpacker {
	return func(at session.TaskSite, text []byte) (_ *session.Unpacked, err error) {
		var packed packedJob
		if err := json.Unmarshal(text, &packed); err != nil {
			return nil, err
		}
		j := Environment{Context: at.Context, Settings: at.Settings, Storage: at.Storage, Host: at.Host}.NewJob()
		j.Splits, j.ID, j.side.parent = packed.Splits, packed.ID, at.Scratch
		for name, value := range packed.Properties {
			j.values[name] = string(value)
		}
		for _, p := range packed.Probes {
			j.addProbe(&probe{title: p.Title, countsBytes: p.CountsBytes, keys: p.Keys})
		}
		for name, recipe := range packed.Recipes {
			if j.runners[name], err = remake(j, recipe); err != nil {
				return nil, err
			}
		}
		return &session.Unpacked{Functions: j.probeFunctions(), Runners: j.runners, Close: j.report}, nil
	}
}

func (j *Job) report() ([]byte, error) {
	report := taskReport{Counters: j.Counters.counters}
	for _, p := range j.probes {
		seen := probeReport{Bytes: p.bytes, Groups: p.groups, Records: p.records, Samples: p.samples}
		for edge := range p.edges {
			seen.Edges = append(seen.Edges, []byte(edge))
		}
		report.Probes = append(report.Probes, seen)
	}
	var size int64
	for number, folder := range j.side.kept {
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			info, err := os.Stat(filepath.Join(folder, name))
			if err != nil {
				return err
			} else if size += info.Size(); size > mostSideBytes {
				return diag.New(diag.Unsupported, "more than %d MB in the %s of a task on a cluster", mostSideBytes>>20, WorkOutput).WithHint("Use the local engine for this job.")
			}
			content, err := os.ReadFile(filepath.Join(folder, name))
			report.SideFiles = append(report.SideFiles, sideFile{number, name, content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(report)
}

func (j *Job) collect(text []byte) error {
	var report taskReport
	if err := json.Unmarshal(text, &report); err != nil {
		return err
	}
	if !j.Counters.Merge(&Counters{counters: report.Counters}) {
		return diag.Errorf("the job has more than %d counters", MaxCounters)
	}
	for i, seen := range report.Probes {
		p := j.probes[i]
		p.bytes, p.groups = p.bytes+seen.Bytes, p.groups+seen.Groups
		for task, records := range seen.Records {
			samples := slices.Concat(p.samples[task], seen.Samples[task])
			p.records[task], p.samples[task] = p.records[task]+records, samples[:min(len(samples), shownRecords)]
		}
		for _, edge := range seen.Edges {
			p.edges[string(edge)] = true
		}
	}
	var folder string
	for i, file := range report.SideFiles {
		var err error
		if i == 0 || file.Folder != report.SideFiles[i-1].Folder {
			if folder, _, err = j.NewSideFolder(); err != nil {
				return err
			}
			j.KeepSideFolder(folder)
		}
		name := filepath.Join(folder, filepath.Clean("/"+file.Name))
		if err = os.MkdirAll(filepath.Dir(name), 0o700); err == nil {
			err = os.WriteFile(name, file.Content, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
