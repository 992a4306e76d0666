//go:build unix

package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/oozie/action/mailtest"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// rig runs actions in a home of its own. Its tools only note their command lines.
type rig struct {
	t        *testing.T
	dir      string
	env      process.Env
	files    *storage.Namespace
	commands [][]string
	call     workflow.Call
}

// newRig takes paths and their contents in turn.
func newRig(t *testing.T, files ...string) *rig {
	t.Helper()
	r := &rig{t: t, dir: t.TempDir()}
	r.env = process.Env{"SENGI_HOME=" + r.dir, "USER=alice", "PATH=" + r.dir + ":" + os.Getenv("PATH")}
	config, err := settings.Load(settings.Sources{Getenv: r.env.Get})
	r.must(err)
	r.files = storage.New(config, r.dir, t.Output())
	t.Cleanup(func() { r.must(r.files.Close()) })
	for pair := range slices.Chunk(files, 2) {
		r.must(r.files.Put(pair[0], strings.NewReader(pair[1]), true))
	}
	r.call = workflow.Call{
		JobID: "job-W", Node: "node", App: &workflow.Application{File: storage.SandboxRoot + "/app/workflow.xml"},
		Log: process.Shared(t.Output()), Checkpoint: func(int) error { return nil },
	}
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) Env() (process.Env, error) { return r.env, nil }

func (r *rig) Run(_ mapreduce.Environment, name string, args []string) int {
	r.commands = append(r.commands, append([]string{name}, args...))
	return 0
}

func (r *rig) runUnder(ctx context.Context, element string) workflow.Outcome {
	r.t.Helper()
	var err error
	r.call.Element, err = appfile.Parse("workflow.xml", element)
	r.must(err)
	r.call.Conf, err = appfile.ConfOf(r.call.Element.Child("configuration"))
	r.must(err)
	return (&Runner{Tools: r, Dir: r.dir}).Run(ctx, &r.call)
}

// expect runs an action that must end with an error code and a part of a message, or with neither.
func (r *rig) expect(element, code, message string) workflow.Outcome {
	r.t.Helper()
	outcome := r.runUnder(r.t.Context(), element)
	if outcome.ErrorCode != code || !strings.Contains(outcome.ErrorMessage, message) {
		r.t.Errorf("%s: got %s (%s), want %q (%s)", element, outcome.ErrorCode, outcome.ErrorMessage, code, message)
	}
	return outcome
}

// tree lists what lies under /d, each with its mode if that is not the usual one.
func (r *rig) tree() string {
	var names []string
	for _, glob := range []string{"/d/*", "/d/*/*", "/d/*/*/*"} {
		entries, err := r.files.Glob(glob)
		r.must(err)
		for _, entry := range entries {
			attributes, err := r.files.Attributes(entry.URI)
			r.must(err)
			name := strings.TrimPrefix(storage.PathOf(entry.URI), "/d/")
			if mode := attributes.Mode.Perm(); mode != 0o644 && mode != 0o755 {
				name += fmt.Sprintf(":%o", mode)
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// The results and the codes are those of Oozie's FsActionExecutor over HDFS.
func TestFS(t *testing.T) {
	const before = "a b s s/t s/t/u s/x"
	for _, c := range []struct{ commands, code, tree string }{
		{"<delete path='/d/[ab]'/><delete path='/d/none'/>", "", "s s/t s/t/u s/x"},
		{"<mkdir path='/d/n/m'/><mkdir path='/d/a'/><touchz path='/d/n/z'/><touchz path='/d/n/z'/>", "", "a b n n/m n/z s s/t s/t/u s/x"},
		{"<move source='/d/a' target='/d/c'/>", "", "b c s s/t s/t/u s/x"},
		{"<move source='/d/[ab]' target='/d/s'/>", "", "s s/a s/b s/t s/t/u s/x"},
		{"<move source='/d/a' target='../../d/s'/>", "", "b s s/a s/t s/t/u s/x"},
		{"<chmod path='/d/s' permissions='700'/>", "", "a b s/t/u s/t:700 s/x:700 s:700"},
		{"<chmod path='/d/s' permissions='-rwxr-x---' dir-files='false'/>", "", "a b s/t s/t/u s/x s:750"},
		{"<chmod path='/d/s' permissions='700'><recursive/></chmod>", "", "a b s/t/u:700 s/t:700 s/x:700 s:700"},
		{"<move source='/d/none' target='/d/c'/><delete path='/d/a'/>", "FS006", before},
		{"<move source='/d/a' target='/d/b'/>", "FS008", before},
		{"<move source='/d/a' target='/d/no/parent'/>", "FS008", before},
		{"<move source='/d/s' target='/d/s/t'/>", "FS008", before},
		{"<move source='/d/[ab]' target='/d/c'/>", "FS012", before},
		{"<chgrp path='/d/none' group='g'/>", "FS009", before},
		{"<chmod path='/d/a' permissions='u+x'/>", "FS010", before},
		{"<delete path='d/a'/>", "FS011", before},
		{"<delete path=''/>", "FS011", before},
		{"<delete path='/'/>", "FS005", before},
		{"<touchz path='/d/a'/>", "Exception", before},
	} {
		r := newRig(t, "/d/a", "1", "/d/b", "2", "/d/s/x", "3", "/d/s/t/u", "4")
		if r.expect("<fs>"+c.commands+"</fs>", c.code, ""); r.tree() != c.tree {
			t.Errorf("%s: got %s, want %s", c.commands, r.tree(), c.tree)
		}
	}
}

func TestChgrpAndSetrep(t *testing.T) {
	r := newRig(t, "/d/a", "1")
	r.expect("<fs><chgrp path='/d' group='staff'/><setrep path='/d/a' replication-factor='2'/></fs>", "", "")
	if got, err := r.files.Attributes("/d/a"); got.Group != "staff" || got.Replication != 2 {
		t.Errorf("got %+v (%v)", got, err)
	}
}

func TestAnInterruptedSwapLosesNothing(t *testing.T) {
	const swap = "<fs><delete path='/d/live'/><move source='/d/new' target='/d/live'/><mkdir path='/d/new'/></fs>"
	for _, stored := range []bool{false, true} {
		for failing := range 2 {
			r, calls := newRig(t, "/d/live/old", "", "/d/new/fresh", ""), 0
			progress := 0
			r.call.Checkpoint = func(reached int) error {
				if calls++; calls != failing+1 || stored {
					progress = reached
				}
				return map[bool]error{true: errors.New("killed")}[calls == failing+1]
			}
			r.expect(swap, "JA009", "killed")
			r.call.Resumed, r.call.Progress = true, progress
			if r.expect(swap, "", ""); r.tree() != "live live/fresh new" {
				t.Errorf("after checkpoint %d (stored: %v): got %s", failing, stored, r.tree())
			}
		}
	}
}

func TestFailuresComeBeforePrepareDeletes(t *testing.T) {
	for rest, code := range map[string]string{
		"<script>none.pig</script>":                                   "JA008",
		"<script>s.pig</script><job-xml>none.xml</job-xml>":           "JA008",
		"<script>s.pig</script><job-xml>bad.xml</job-xml>":            "EL_ERROR",
		"<script>s.pig</script><file>s.pig#../outside</file>":         "JA009",
		"<script>s.pig</script><archive>bad.xml#not-packed</archive>": "JA009",
		"<script></script><file>s.pig</file>":                         "JA008",
	} {
		r := newRig(t, "/d/out", "", "/app/s.pig", "", "/app/bad.xml", appfile.Conf{"a": "${unset}"}.XML())
		if r.expect("<pig><prepare><delete path='/d/out'/></prepare>"+rest+"</pig>", code, ""); r.tree() != "out" || r.commands != nil {
			t.Errorf("%s: left %q, and ran %v", rest, r.tree(), r.commands)
		}
	}
}

func TestShell(t *testing.T) {
	r := newRig(t, "/app/lib/crlf.sh", "#!/bin/sh\r\ntrue\r\n", "/app/lib/plain.sh", "true\n", "/app/lib/sleeps.sh", "sleep 0\n")
	r.expect("<shell><exec>plain.sh</exec><env-var>PATH=/nowhere</env-var></shell>", "", "")
	r.expect("<shell><exec>sleeps.sh</exec><env-var>PATH=/nowhere:$PATH</env-var></shell>", "", "")
	shell := func(script string) string {
		return "<shell><exec>/bin/sh</exec><argument>-c</argument><argument>" + script + "</argument><capture-output/></shell>"
	}
	if got := r.expect(shell(`echo '# note'; echo a=1; echo 'b : two words'; echo c=3 >&amp;2`), "", "").Data; !maps.Equal(got, map[string]string{"a": "1", "b": "two words"}) {
		t.Errorf("captured %v", got)
	}
	r.expect(shell("echo 'login --password hunter2 failed' >&amp;2; exit 3"), "JA018", "exit code 3: login --password ***** failed")
	r.expect(shell("head -c 2000000 /dev/zero | tr '\\0' x"), "JA018", "limit of 1 MiB")
	r.expect("<shell><exec>unshipped.sh</exec></shell>", "JA018", "no program or file unshipped.sh")
	r.expect("<shell><exec>crlf.sh</exec></shell>", "JA018", "CRLF")
	if !r.expect("<shell><exec>true</exec><env-var>NAME</env-var></shell>", "JA010", "").Fatal {
		t.Error("a bad <env-var> does not fail the job")
	}
}

// cancelling ends a context at the first thing that is written.
type cancelling context.CancelFunc

func (c cancelling) Write(data []byte) (int, error) {
	c()
	return len(data), nil
}

func TestAKillEndsAShellAndItsChildren(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.call.Log = cancelling(cancel)
	if outcome := r.runUnder(ctx, "<shell><exec>sh</exec><argument>-c</argument><argument>sleep 1000 &amp; echo started; wait</argument></shell>"); outcome.ErrorCode == "" {
		t.Errorf("got %+v", outcome)
	}
}

// Oozie's SqoopActionExecutor cuts a command at spaces alone, and drops a leading "sqoop".
func TestSqoopsCommandLine(t *testing.T) {
	const splitter = "<configuration><property><name>oozie.action.sqoop.shellsplitter</name><value>true</value></property></configuration>"
	for inside, want := range map[string]string{
		`<command>sqoop export  --enclosed-by " --by "\t"</command>`:         `sqoop|export|--enclosed-by|"|--by|"\t"`,
		`<arg>import</arg><arg>--query</arg><arg>a b</arg><arg/>`:            "sqoop|import|--query|a b|",
		splitter + `<command>import --query "a 'b'" ''</command>`:            "sqoop|import|--query|a 'b'|",
		appfile.Conf{"k": "v"}.XML() + "<command>job --exec daily</command>": "sqoop|job|-D|k=v|--exec|daily",
	} {
		r := newRig(t)
		if r.expect("<sqoop>"+inside+"</sqoop>", "", ""); strings.Join(r.commands[0], "|") != want {
			t.Errorf("%s: got %q, want %s", inside, r.commands, want)
		}
	}
}

func TestSSH(t *testing.T) {
	r := newRig(t)
	// This ssh runs the command here, and notes the login.
	r.must(os.WriteFile(filepath.Join(r.dir, "ssh"), []byte("#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done\necho \"$2\" >> logins\nexec sh -c \"$3\"\n"), 0o777))
	ssh := func(host, rest string) string {
		return "<ssh><host>" + host + "</host>" + rest + "<capture-output/></ssh>"
	}
	r.expect(ssh("mock.invalid", "<command>true</command>"), "COULD_NOT_CONNECT", "the ssh action is not enabled")
	r.env = r.env.With("SENGI_SSH_HOSTS=mock.invalid")
	r.expect(ssh("other.invalid", "<command>true</command>"), "COULD_NOT_CONNECT", "ssh_hosts")
	r.expect(ssh("-v@mock.invalid", "<command>true</command>"), "COULD_NOT_RESOLVE_HOST", "")
	r.expect(ssh("mock.invalid", "<command>exit 2</command>"), "EXECUTION_FAILED", "exit code 2")
	got := r.expect(ssh("bob@mock.invalid", `<command>printf 'n=%s|%s'</command><arg>a b; $HOME's</arg><arg>"c d"</arg>`), "", "").Data
	if logins, _ := os.ReadFile(filepath.Join(r.dir, "logins")); got["n"] != "a b; $HOME's|c d" || string(logins) != "alice@mock.invalid\nbob@mock.invalid\n" {
		t.Errorf("got %q, after the logins %q", got, logins)
	}
	r.env = r.env.With("SENGI_SHADOW=hdfs://production.invalid")
	r.expect(ssh("mock.invalid", "<command>true</command>"), "COULD_NOT_CONNECT", "under a shadow mount")
}

func TestEmail(t *testing.T) {
	r := newRig(t, "/d/report.csv", "1,2\n")
	server, err := mailtest.Start()
	r.must(err)
	defer server.Close()
	email := func(to, rest string) string {
		return "<email><to>" + to + "</to><subject>Café\nBcc: c@example.org</subject><body>one\n.\ntwo</body>" + rest + "</email>"
	}
	r.expect(email("a@example.org", ""), "EM007", "the email action is not enabled")
	r.must(os.WriteFile(filepath.Join(r.dir, "password"), []byte("hunter2\n"), 0o600))
	r.env = r.env.With("SENGI_SMTP=smtp://bob@" + server.Addr().String() + "?from=jobs@example.org&password_file=" + filepath.Join(r.dir, "password"))
	r.expect(email("", ""), "EM001", "")
	r.expect(email("nobody", ""), "EM004", "")
	r.expect(email("a@example.org,unknown@example.org", ""), "EM007", "no such user")
	r.expect(email("a@example.org", "<attachment>/d/none</attachment>"), "EM008", "")
	r.expect(email("a@example.org", "<attachment>file://"+r.dir+"/password</attachment>"), "EM008", "local file")
	r.expect(email("a@example.org, b@example.org", "<bcc>d@example.org</bcc><content_type>text/html</content_type>"), "", "")
	r.expect(email("a@example.org", "<attachment>/d/report.csv</attachment>"), "", "")
	r.env = r.env.With("SENGI_SHADOW=hdfs://production.invalid")
	r.expect(email("a@example.org", ""), "EM007", "under a shadow mount")
	sent := server.Take()
	if len(sent) != 2 {
		t.Fatalf("got %+v", sent)
	}
	plain := sent[0]
	subject, err := new(mime.WordDecoder).DecodeHeader(plain.Header.Get("Subject"))
	if got := fmt.Sprint(plain.Login, plain.Recipients, plain.Header["From"], plain.Header["Bcc"], plain.Header["Content-Type"], subject, err); plain.Body != "one\n.\ntwo" ||
		got != "bob hunter2[a@example.org b@example.org d@example.org] [<jobs@example.org>] [] [text/html; charset=utf-8]Café Bcc: c@example.org<nil>" {
		t.Errorf("got %s with %q", got, plain.Body)
	}
	_, parameters, err := mime.ParseMediaType(sent[1].Header.Get("Content-Type"))
	r.must(err)
	parts := multipart.NewReader(strings.NewReader(sent[1].Body), parameters["boundary"])
	for _, want := range []string{" b25lCi4KdHdv", "report.csv MSwyCg=="} {
		part, err := parts.NextPart()
		r.must(err)
		if content, _ := io.ReadAll(part); part.FileName()+" "+strings.TrimSpace(string(content)) != want {
			t.Errorf("got %s with %q, want %s", part.FileName(), content, want)
		}
	}
}

func FuzzParentOfEmptyClass(f *testing.F) {
	f.Add([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x34\x00\x04\x0a\x00\x00\x00\x00\x07\x00\x03\x01\x00\x01P\x00\x21\x00\x00\x00\x02\x00\x00\x00\x00\x00\x01"))
	f.Fuzz(func(t *testing.T, class []byte) {
		if parent := strings.TrimRight(parentOfEmptyClass(class), "\x00"); !strings.Contains(string(class), parent) {
			t.Errorf("%q is not in the class", parent)
		}
	})
}
