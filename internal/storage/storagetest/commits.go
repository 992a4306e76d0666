package storagetest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/storage"
)

func testCreateNew(f *Fixture) {
	content := Files{"part-0": "a", "sub/part-1": "b", storage.SuccessFile: ""}
	first, second := f.Stage("new/out", storage.CreateNew, content), f.Stage("new/out", storage.CreateNew, Files{"late": "c"})
	f.expectNames(f.List("."))()
	f.Must(first.Commit())
	f.fails(second.Commit(), fs.ErrExist)
	f.fails(errorOf(f.Begin("new/out", storage.CreateNew)), fs.ErrExist)
	f.fails(errorOf(f.Begin("new/out/part-0/x", storage.CreateNew)), nil)
	f.fails(errorOf(f.Begin("new/out/part-0", storage.Overwrite)), nil)
	f.Expect("new/out", content)
	f.Must(f.Stage("nothing", storage.CreateNew, nil).Commit())
	f.Expect("nothing", Files{})
}

func testOverwrite(f *Fixture) {
	f.Write(Files{"t/0": "old", "t/1": "old", "t/p/0": "old", "t/q": "old", "t/r/s/0": "old", "t/_SUCCESS": "", "t2/0": "beside"})
	content := Files{"0": "new", "p": "was a folder", "q/0": "was a file", storage.SuccessFile: ""}
	commit := f.Stage("t", storage.Overwrite, content)
	f.Expect("t", Files{"0": "old", "1": "old", "p/0": "old", "q": "old", "r/s/0": "old", "_SUCCESS": ""})
	f.Must(commit.Commit())
	f.Expect("t", content)
	f.expectNames(f.List("t"))("t/0", "t/_SUCCESS", "t/p", "t/q/")
	f.Must(f.Stage("t", storage.Overwrite, nil).Commit())
	f.expectNames(f.List("t"))()
	f.Must(f.Stage("fresh/t", storage.Overwrite, Files{"0": "x"}).Commit())
	f.Expect(".", Files{"t2/0": "beside", "fresh/t/0": "x"})
}

func testAppend(f *Fixture) {
	for _, text := range []string{"1", "2", "3"} {
		f.Must(f.Stage("t", storage.Append, Files{"0": text, "p/a.gz": text, storage.SuccessFile: ""}).Commit())
	}
	f.Expect("t", Files{"0": "1", "0_copy_1": "2", "0_copy_2": "3", "p/a.gz": "1", "p/a_copy_1.gz": "2", "p/a_copy_2.gz": "3", "_SUCCESS": ""})
	first, second := f.Stage("u", storage.Append, Files{"0": "1"}), f.Stage("u", storage.Append, Files{"0": "2"})
	f.Must(f.CommitAll([]*storage.Commit{first, second}, nil, nil))
	f.Expect("u", Files{"0": "1", "0_copy_1": "2"})
}

func testAbort(f *Fixture) {
	f.Write(Files{"t/0": "old"})
	f.Must(f.Stage("t", storage.Overwrite, Files{"0": "new"}).Abort())
	f.Must(f.Stage("a/b", storage.CreateNew, Files{"0": "new"}).Abort())
	// Close must drop this one.
	f.Stage("t", storage.Append, Files{"1": "new"})
	f.expectNames(f.List("."))("t/")
	f.Expect("t", Files{"0": "old"})
}

func testMove(f *Fixture) {
	f.Write(Files{"in/a": "1", "in/b": "", "in/c": "3", "t/a": "old"})
	commit := f.Stage("t", storage.Append, nil)
	f.Must(errors.Join(commit.Move("in/a", "a"), commit.Move("in/b", "b"), commit.Copy("in/c", "c")))
	f.Expect("in", Files{"a": "1", "b": "", "c": "3"})
	f.Must(commit.Commit())
	f.Expect(".", Files{"in/c": "3", "t/a": "old", "t/a_copy_1": "1", "t/b": "", "t/c": "3"})
	commit = f.Stage("t", storage.Overwrite, nil)
	f.Must(commit.Move("t/c", "c"))
	f.Must(commit.Commit())
	f.Expect("t", Files{"c": "3"})
}

func testAttempts(f *Fixture) {
	commit := f.Stage("out", storage.CreateNew, Files{"0": "first try"})
	f.Fill(commit, Files{"0": "second try"})
	file, err := commit.Create("1")
	f.Must(err)
	first, second := storage.Claim(file, []byte("in ")), storage.Claim(file, []byte("order"))
	f.Must(errors.Join(second(), first(), file.Close(), commit.Commit()))
	f.Expect("out", Files{"0": "second try", "1": "in order"})
}

func (f *Fixture) throughJSON(from, to any) {
	text, err := json.Marshal(from)
	f.Must(err)
	f.Must(json.Unmarshal(text, to))
}

func testTasks(f *Fixture) {
	f.Write(Files{"t/0": "old"})
	commit := f.Stage("t", storage.Append, nil)
	shared, err := commit.Share()
	f.Must(err)
	var stage storage.Stage
	f.throughJSON(shared, &stage)
	task := func(content Files) (parts []storage.Part) {
		files := f.Again(f.subject.Drivers)
		attempt, err := files.Join(stage)
		f.Must(err)
		f.Fill(attempt, content)
		handed, err := attempt.HandOver()
		f.Must(errors.Join(err, files.Close()))
		f.throughJSON(handed, &parts)
		return parts
	}
	winner := task(Files{"0": "winner", "p/0": "winner"})
	task(Files{"0": "speculative", "q/0": "speculative"})
	killed, err := f.Again(f.subject.Drivers).Join(stage)
	f.Must(err)
	unfinished, err := killed.Create("1")
	f.Must(err)
	f.Must(errorOf(io.WriteString(unfinished, strings.Repeat("killed", 2<<20))))
	f.Must(errors.Join(commit.Adopt(winner), commit.Adopt(task(Files{"1": "retried"})), commit.MarkSuccess()))
	f.Expect("t", Files{"0": "old"})
	f.Must(commit.Commit())
	// An attempt that outlives its job may fail, and must not show.
	_ = unfinished.Close()
	f.Expect("t", Files{"0": "old", "0_copy_1": "winner", "p/0": "winner", "1": "retried", "_SUCCESS": ""})
}

// stageThree needs Files{"t/old": "old", "u/0": "old"}.
func (f *Fixture) stageThree() []*storage.Commit {
	shelved, err := f.BeginOnShelf("t", new(storage.Shelves))
	f.Must(err)
	f.Fill(shelved, Files{"0": "t"})
	return []*storage.Commit{shelved, f.Stage("u", storage.Append, Files{"0": "u"}), f.Stage("v/w", storage.CreateNew, Files{"0": "v"})}
}

func threeDone() Files { return Files{"t/0": "t", "u/0": "old", "u/0_copy_1": "u", "v/w/0": "v"} }

func testTransaction(f *Fixture) {
	f.Write(Files{"t/old": "old", "u/0": "old"})
	elsewhere := storage.Join(storage.LocalURI(f.T.TempDir()), "out")
	commits, recorded := append(f.stageThree(), f.Stage(elsewhere, storage.CreateNew, Files{"0": "local"})), false
	f.Must(f.CommitAll(commits, []byte("note"), func() error { recorded = true; return nil }))
	if !recorded {
		f.T.Fatal("nothing was recorded")
	}
	f.Expect(".", threeDone())
	f.Expect(elsewhere, Files{"0": "local"})
}

var errCut = errors.New("the connection was cut")

// cutOff is a remote that can stage, but neither finish nor discard.
type cutOff struct{ storage.Remote }

type cutOffStaging struct{ storage.RemoteStaging }

func (r cutOff) Server() string { return storage.ServerOf(r.Remote) }

func (r cutOff) Staging(stage storage.Stage) storage.RemoteStaging {
	return cutOffStaging{r.Remote.Staging(stage)}
}

func (cutOffStaging) Finish([]byte) error { return errCut }
func (cutOffStaging) Discard() error      { return errCut }

func cuttingOff(drivers storage.Drivers) storage.Drivers {
	cut := storage.Drivers{Remote: slices.Clone(drivers.Remote)}
	for i, driver := range drivers.Remote {
		cut.Remote[i].Open = func(site storage.Site) (storage.Remote, error) {
			remote, err := driver.Open(site)
			return cutOff{remote}, err
		}
	}
	if drivers.Shadow != nil {
		cut.Shadow = func(site storage.Site, real storage.Reader, sandbox storage.Sandbox) (storage.Remote, error) {
			remote, err := drivers.Shadow(site, real, sandbox)
			return cutOff{remote}, err
		}
	}
	return cut
}

// testRepair ends a command after its decision, with a remote's folders unpublished, and with one commit undecided.
func testRepair(f *Fixture) {
	f.Write(Files{"t/old": "old", "u/0": "old"})
	dying := f.Again(cuttingOff(f.subject.Drivers))
	dying.Stage("never", storage.CreateNew, Files{"0": "undecided"})
	f.fails(dying.CommitAll(dying.stageThree(), []byte("note"), func() error { return errCut }), storage.ErrUnfinished)
	next, note := f.Again(f.subject.Drivers), ""
	next.Expect(".", threeDone())
	f.Must(next.Settle(context.Background(), func(text []byte) error { note = string(text); return nil }))
	if note != "note" {
		f.T.Fatalf("the note is %q", note)
	}
}
