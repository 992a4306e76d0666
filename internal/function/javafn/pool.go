// Package javafn runs users' Java classes for Pig and Hive, in one JVM that takes a batch of rows at a time.
// The JVM keeps nothing between jobs, so it starts when a class is first needed, and may be replaced between them.
package javafn

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Role is what a class is used as, and the name of the class in java/ that drives it. Its comments say what it takes and answers.
type Role string

// The roles.
const (
	PigEval       Role = "PigEval"
	PigLoad       Role = "PigLoad"
	PigStore      Role = "PigStore"
	PigPartition  Role = "PigPartition"
	PigStream     Role = "PigStream"
	HiveFunction  Role = "HiveSite"
	HiveScalar    Role = "HiveScalar"
	HiveAggregate Role = "HiveAggregate"
	HiveTable     Role = "HiveTable"
	HiveSerDe     Role = "HiveSerDe"
	HiveInput     Role = "HiveInput"
)

// ForcedClasses is the property that lists the starts of the names of classes that run in Java even though sengi has them in Go.
const ForcedClasses = "sengi.java.classes"

// IsForced reports whether a value of ForcedClasses names a class.
func IsForced(list, class string) bool {
	for start := range strings.SplitSeq(list, ",") {
		if start = strings.TrimSpace(start); start != "" && strings.HasPrefix(class, strings.TrimSuffix(start, "*")) {
			return true
		}
	}
	return false
}

// Site is one use of a class in a script.
type Site struct {
	Role  Role
	Class string
	// Jars are local files and folders, which come after Apache's jars.
	Jars []string
	// Options are what a constructor takes.
	Options    []string
	Properties map[string]string
	// Args hold boxed scalars, and []any, []string and map[string]string of them.
	Args []any
	// Signature tells this site's properties from others' in Pig's UDFContext.
	Signature string
	Position  diag.Position

	// keepsState is set by Describe, for a function that may carry something from one row to the next.
	keepsState bool
}

func (s *Site) boxed() []any {
	return []any{s.Jars, string(s.Role), s.Class, s.Options, s.Properties, s.Args, s.Signature}
}

// Answer is what Java says of a site. A part that is missing reads as its type's zero.
type Answer struct{ value any }

// Exists reports whether the answer is not null.
func (a Answer) Exists() bool { return a.value != nil }

// At is a member of a list.
func (a Answer) At(i int) Answer {
	if list, _ := a.value.([]any); i < len(list) {
		return Answer{list[i]}
	}
	return Answer{}
}

// List is the members of a list.
func (a Answer) List() (members []Answer) {
	list, _ := a.value.([]any)
	for _, member := range list {
		members = append(members, Answer{member})
	}
	return members
}

// Texts is a list of strings.
func (a Answer) Texts() (texts []string) {
	for _, member := range a.List() {
		texts = append(texts, member.Text())
	}
	return texts
}

// Text is a string.
func (a Answer) Text() string {
	text, _ := a.value.(string)
	return text
}

// Int is an int.
func (a Answer) Int() int {
	number, _ := a.value.(int32)
	return int(number)
}

// True is a boolean.
func (a Answer) True() bool { return a.value == true }

// Pool holds the JVM of a run. Only kernels may use it concurrently.
type Pool struct {
	set      jvm.Set
	settings *settings.Settings
	files    *storage.Namespace
	host     process.Command
	// ctx ends the JVM if it ends during a request.
	ctx     context.Context
	runtime *jvm.Runtime
	refusal error
	// shared holds the jars that Apache's own classes must see.
	shared []string
	// placed maps the names of files in the JVM's working directory to local paths, and copies maps URIs to theirs.
	placed, copies map[string]string
	// entries holds the names in each jar that has been searched.
	entries map[string]map[string]bool
	calls   []*Call

	mutex     sync.Mutex
	running   *sidecar
	instances []*instance
}

// NewPool starts nothing. The JVM gets the host's environment, directory and error stream. The caller must Close the pool.
func NewPool(set jvm.Set, config *settings.Settings, files *storage.Namespace, host process.Command) *Pool {
	return &Pool{set: set, settings: config, files: files, host: host, ctx: context.Background()}
}

// Begin ties the requests from now on to a context.
func (p *Pool) Begin(ctx context.Context) { p.ctx = ctx }

// Forbid makes all that needs a JVM fail with an error.
func (p *Pool) Forbid(refusal error) { p.refusal = refusal }

// Close ends the JVM. The next request starts another.
func (p *Pool) Close() {
	if p.running != nil {
		p.running.close()
		p.running = nil
	}
}

// Check fails if there is no Java to run a class, and says what to install.
func (p *Pool) Check(class string) (err error) {
	if p.refusal != nil {
		return p.refusal
	}
	if p.runtime == nil && !p.files.IsRehearsal() {
		p.runtime, err = jvm.Find(p.settings, p.host.Env, p.set, "the class "+class)
	}
	return err
}

// AddHive lets Pig's classes use Hive's.
func (p *Pool) AddHive(class string) error {
	if p.shared != nil {
		return nil
	}
	runtime, err := jvm.Find(p.settings, p.host.Env, jvm.Hive, "the class "+class)
	if err == nil {
		p.Close()
		p.shared = runtime.ClassPath()
	}
	return err
}

// Needed is the answer to any request in a rehearsal, which starts no JVM.
type Needed struct{ Class string }

func (n *Needed) Error() string { return "the class " + n.Class + " needs Java" }

func (p *Pool) sidecar(class string) (_ *sidecar, err error) {
	if p.files.IsRehearsal() {
		return nil, &Needed{class}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	// A JVM that dies during a job fails that job.
	if p.running == nil || len(p.instances) == 0 && p.running.hasExited() {
		if err = p.Check(class); err == nil {
			p.running, err = p.start()
		}
	}
	return p.running, err
}

// Describe asks a class what a binder must know.
func (p *Pool) Describe(site *Site) (Answer, error) {
	answer, err := p.ask(site, "describe", site.boxed())
	site.keepsState = answer.At(1).True()
	return answer.At(0), err
}

// Run has a storer do its work, an EvalFunc list its overloads, or a GenericUDTF tell whether it forwards rows as it closes.
func (p *Pool) Run(site *Site, files ...string) (Answer, error) {
	return p.ask(site, "run", site.boxed(), files)
}

func (p *Pool) ask(site *Site, words ...any) (answer Answer, err error) {
	running, err := p.sidecar(site.Class)
	if err == nil {
		err = running.exchange(p.ctx, binderLane, site.Class, newRequest(words...), func(reply []byte) error {
			values, err := boxed(reply, 1)
			if err == nil {
				answer.value = values[0]
			}
			return err
		})
	}
	return answer, diag.Locate(err, site.Position)
}

// Finish must follow each job, and takes and returns its failure. Unless it has failed, its functions
// are told that their input has ended, and may fail it then. So Finish comes before the commit.
func (p *Pool) Finish(failure error) error {
	for _, opened := range p.instances {
		verb := "finish"
		if failure != nil {
			verb = "drop"
		}
		failure = cmp.Or(failure, opened.send(newRequest(verb, opened.number), ignore))
	}
	p.instances = nil
	return failure
}
