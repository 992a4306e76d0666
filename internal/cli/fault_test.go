//go:build linux && amd64

package cli

import (
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/zeebo/xxh3"
)

var (
	faultMoments = flag.Int("moments", 0, "at how many of a job's file operations to try each fault; 1000 is all, and 0 a small sample")
	faultSeed    = flag.Uint64("fault-seed", 1, "picks those operations")
)

// fault begins at one operation.
type fault struct {
	name   string
	errno  syscall.Errno
	signal syscall.Signal
}

var faults = []fault{{name: "error", errno: syscall.EIO}, {name: "full", errno: syscall.ENOSPC}, {name: "interrupt", signal: syscall.SIGINT}, {name: "kill", signal: syscall.SIGKILL}}

// mayBeginAt passes over a signal between two operations that change nothing, which is like one before the next that does.
func (f fault) mayBeginAt(op operation) bool {
	return op.growing || f.errno == syscall.EIO || f.signal != 0 && slices.Contains([]string{"remove", "read", "sync", "truncate"}, op.name)
}

// outcome is how a job ended.
type outcome struct {
	// operations are all that the fault could have begun at.
	operations []operation
	said       string
	err        error
}

// note tells a server's scripts something.
func (h faultyHome) note(name, text string) {
	h.must(os.WriteFile(h.path("notes", name), []byte(text), 0o666))
}

// run starts afresh, with the fault at the operation numbered moment.
func (h faultyHome) run(f fault, moment int) (o outcome) {
	h.copy("start", "live")
	h.must(os.RemoveAll(h.path("notes")))
	h.must(os.Mkdir(h.path("notes"), 0o777))
	var output strings.Builder
	job := h.command(h.keys["run"][0])
	job.Stdout, job.Stderr, job.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	var client chan string
	o.err = runWatched(job, h.path("live"), func(op operation) syscall.Errno {
		if client == nil && h.has("client") {
			client = make(chan string)
			go func() {
				said, _ := h.do("client")
				// It fails if the server has ended.
				_ = job.Process.Signal(syscall.SIGTERM)
				client <- said
			}()
		}
		if !f.mayBeginAt(op) {
			return 0
		}
		o.operations = append(o.operations, op)
		begins := len(o.operations)-1 == moment
		if begins && f.signal != 0 {
			// It fails if the job has ended.
			_ = syscall.Kill(-job.Process.Pid, f.signal)
		}
		if begins {
			h.note("fault", f.name)
			h.note("stop", "")
		}
		if begins || len(o.operations) > moment && f.errno == syscall.ENOSPC {
			return f.errno
		}
		return 0
	})
	if o.said = output.String(); client != nil {
		h.note("stop", "")
		o.said += <-client
	}
	return o
}

// A job that meets a fault at any file operation, SQLite's and its programs' included, either
// succeeds or names the cause. The next command finds the old data or the new, and nothing else.
func TestAFaultAtAnyMomentLeavesDataWhole(t *testing.T) {
	allowInterrupts(t)
	for _, job := range readFaultyJobs(t) {
		t.Run(job.name, func(t *testing.T) {
			t.Parallel()
			newFaultyHome(t, job, t.TempDir()).tryAll()
		})
	}
}

var varyingName = regexp.MustCompile(`[\w-]*(\d|[A-Z]{9})[\w-]*`)

// stage is the same for operations that do the same to files of one kind.
func (op operation) stage() string {
	return op.name + " " + varyingName.ReplaceAllString(op.path, "*")
}

// spread shuffles the numbers of operations so that no stage comes twice before each has come once, those that read or write first.
func spread(all []operation, random *rand.Rand) []int {
	moments, met, turns := random.Perm(len(all)), map[string]int{}, make([]int, len(all))
	for _, moment := range moments {
		op := all[moment]
		if turns[moment] = 2 * met[op.stage()]; !op.growing && op.name != "read" {
			turns[moment]++
		}
		met[op.stage()]++
	}
	slices.SortStableFunc(moments, func(a, b int) int { return turns[a] - turns[b] })
	return moments
}

// states are what a job with no fault finds and leaves.
type states struct{ old, changed string }

// rehearse keeps the home as it is for each run to start from, and runs the job with no fault.
func (h faultyHome) rehearse() (s states, all []operation) {
	if !h.has("check") {
		s.old = h.state()
	}
	h.copy("live", "start")
	const never = 1 << 30
	o := h.run(faults[0], never)
	if h.has("check") {
		if said, err := h.do("check"); err != nil {
			h.Fatalf("with no fault, the check fails: %v\n%s\n%s", err, said, o.said)
		}
		return s, o.operations
	}
	spills := func(op operation) bool { return op.name == "write" && strings.Contains(op.path, "/spill-") }
	if s.changed = h.state(); o.err != nil || s.changed == s.old || h.is("spilling") && !slices.ContainsFunc(o.operations, spills) {
		h.Fatalf("with no fault, the job failed, changed nothing or did not spill: %v\n%s\n%s", o.err, o.said, s.changed)
	}
	return s, o.operations
}

func (h faultyHome) tries() int {
	switch {
	case *faultMoments > 0:
		return *faultMoments
	case h.is("spilling") && !testing.Short():
		return 12
	}
	return 1
}

func (h faultyHome) tryAll() {
	s, all := h.rehearse()
	for _, f := range faults {
		h.Run(f.name, func(t *testing.T) {
			h := faultyHome{t, h.faultyJob, h.dir}
			open := slices.DeleteFunc(slices.Clone(all), func(op operation) bool { return !f.mayBeginAt(op) })
			moments := spread(open, rand.New(rand.NewPCG(*faultSeed, xxh3.HashString(t.Name()))))
			for _, moment := range moments[:min(h.tries(), len(moments))] {
				o := h.run(f, moment)
				// Workers may take their turns in another order, and end before the moment.
				at := o.operations[min(moment, len(o.operations)-1)]
				t.Logf("%s (%d of %d): %v", at.stage(), moment, len(open), o.err)
				if problem := h.judge(f, at, o, s); problem != "" {
					t.Errorf("%s (%d): %s: %v\n%s", at.stage(), moment, problem, o.err, o.said)
				}
			}
		})
	}
}

var (
	faultCause    = regexp.MustCompile(`(?i)input/output error|i/o error|no space left|disk is full|malformed|unable to open database`)
	faultFile     = regexp.MustCompile(`/live/|hdfs://|cannot restore /`)
	faultNextStep = regexp.MustCompile(`(?m)^ +(Free some|Check that|The new data is safe)|-skipTrash`)
	// Another program, or a user's database, gives its own account.
	faultOfAnother = regexp.MustCompile("cat` failed|Maven could not|SQLite says|connect to SQLite")
)

// judge names what is wrong after a fault, or returns "".
func (h faultyHome) judge(f fault, at operation, o outcome, s states) string {
	left := h.files(faultyScratch)
	if problem := h.judgeData(f, o, s); problem != "" || f.signal == syscall.SIGKILL {
		return problem
	}
	cleaningUp := f.errno == syscall.EIO && (strings.Contains(o.said, "warning") || at.name == "remove")
	switch {
	case strings.Contains(o.said, "internal error") || strings.Contains(o.said, "goroutine "):
		return "a crash or a hang"
	case h.has("client") && (o.err == nil || f.signal != 0 || o.err.Error() == "signal: terminated" || o.err.Error() == "exit status 143"):
	case left != "" && !cleaningUp && !h.has("client"):
		return "temporary files are left:\n" + left
	case f.signal == syscall.SIGINT && strings.Contains(strings.ToLower(o.said), "error"):
		return "Ctrl-C is reported as an error"
	case f.signal == syscall.SIGINT || o.err == nil:
	case !faultCause.MatchString(o.said):
		return "the message lacks the cause"
	case faultOfAnother.MatchString(o.said):
	case !faultFile.MatchString(o.said) || !faultNextStep.MatchString(o.said):
		return "the message lacks the file or the next step"
	}
	return ""
}

func (h faultyHome) judgeData(f fault, o outcome, s states) string {
	if h.has("check") {
		if said, err := h.do("check"); err != nil {
			return "the check fails: " + err.Error() + "\n" + said
		}
		return ""
	}
	state := h.state()
	switch {
	case state == s.changed && o.err != nil && f.errno != 0 && !h.is("stepwise") && !strings.Contains(o.said, "The new data is safe"):
		return "a failure changed the data, and does not say so"
	case state == s.changed:
		return ""
	case f.signal == syscall.SIGKILL && h.is("growing") && strings.HasPrefix(state, strings.TrimSuffix(s.old, "\"\n")):
		return ""
	case o.err == nil && (!h.is("stepwise") || !strings.Contains(o.said, "warning")):
		return "a success left this:\n" + linesNotIn(state, s.changed) + "and not this:\n" + linesNotIn(s.changed, state)
	case state != s.old && !h.is("stepwise"), linesNotIn(state, s.old+s.changed) != "", linesNotIn(s.old, state+linesNotIn(s.old, s.changed)) != "":
		return "the data is neither old nor new. Added:\n" + linesNotIn(state, s.old) + "Lost:\n" + linesNotIn(s.old, state)
	}
	again := "run"
	if h.has("again") {
		again = "again"
	}
	if said, err := h.do(again); err != nil {
		return "a second run fails: " + err.Error() + "\n" + said
	} else if state = h.state(); state != s.changed {
		return "a second run leaves this:\n" + linesNotIn(state, s.changed) + "and not this:\n" + linesNotIn(s.changed, state)
	}
	return ""
}

func linesNotIn(text, other string) (rest string) {
	for line := range strings.Lines(text) {
		if !strings.Contains("\n"+other, "\n"+line) {
			rest += line
		}
	}
	return rest
}
