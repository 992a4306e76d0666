package fsshell

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Whole sessions recorded from Hadoop are in internal/cli/testdata/fs.

// The sizes are as Hadoop 3.3.6's -ls -h printed them.
func TestShortSize(t *testing.T) {
	for size, want := range map[int64]string{
		1023: "1023", 1024: "1 K", 1025: "1.0 K", 1075: "1.0 K", 1076: "1.1 K", 1280: "1.3 K", 1536: "1.5 K",
		1048524: "1023.9 K", 1048525: "1.0 M", 1048575: "1.0 M", 1048576: "1 M", 5505024: "5.3 M", 3221225473: "3.0 G",
	} {
		if got := shortSize(size); got != want {
			t.Errorf("%d gave %q, want %q", size, got, want)
		}
	}
}

func TestEveryOctalModeSetsItself(t *testing.T) {
	for number := range fs.FileMode(0o2000) {
		want := number&0o777 | number>>9*fs.ModeSticky
		change, ok := parseMode(fmt.Sprintf("%04o", uint32(number)))
		if got := change.apply(fs.ModeSticky|0o525, false); !ok || got != want {
			t.Fatalf("%04o gave %v", uint32(number), got)
		}
	}
}

func FuzzParseMode(f *testing.F) {
	for _, seed := range []string{"755", "+1777", "u+x,go=rX", "a-t, +w", "u+", "+x0", ""} {
		f.Add(seed, uint16(0o644), false)
	}
	f.Fuzz(func(t *testing.T, text string, bits uint16, isDir bool) {
		change, ok := parseMode(text)
		old := fs.FileMode(bits) & fs.ModePerm
		got := change.apply(old, isDir)
		if !ok && got != old || got&^(fs.ModePerm|fs.ModeSticky) != 0 {
			t.Errorf("%q turned %v into %v", text, old, got)
		}
		if ok && !strings.ContainsAny(text, "-=01234567") && got&old != old {
			t.Errorf("%q took bits from %v: %v", text, old, got)
		}
	})
}

func newShell(t *testing.T) (Shell, *strings.Builder) {
	var output strings.Builder
	config := &settings.Settings{Home: settings.Home(t.TempDir()), FS: "hdfs:///", User: "alice", Login: "alice"}
	namespace := storage.New(config, t.TempDir(), &output)
	t.Cleanup(func() { namespace.Close() })
	return Shell{Storage: namespace, Stdout: &output, Stderr: &output}, &output
}

// Ls puts the newest first, and cp -p keeps times.
func TestTimes(t *testing.T) {
	shell, output := newShell(t)
	shell.Run(t.Context(), strings.Fields("-touchz a b c"))
	for name, year := range map[string]int{"a": 2002, "b": 2003, "c": 2001} {
		if err := shell.Storage.SetModTime(name, time.Date(year, 2, 3, 16, 5, 0, 0, time.Local)); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{"-ls -C -t", "-ls -C -t -r", "-cp -p c d", "-ls d"} {
		shell.Run(t.Context(), strings.Fields(line))
	}
	if want := "b\na\nc\nc\na\nb\n-rw-r--r--   1 alice supergroup          0 2001-02-03 16:05 d\n"; output.String() != want {
		t.Errorf("got:\n%s", output)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputIsAFailure(t *testing.T) {
	shell, output := newShell(t)
	shell.Stdout = fullDisk{}
	if code := shell.Run(t.Context(), []string{"-ls", "/"}); code != 1 || !strings.HasPrefix(output.String(), "ls: Unable to write to output stream") {
		t.Errorf("exit code %d, and %q", code, output)
	}
}

func FuzzParseACL(f *testing.F) {
	for _, seed := range []string{"user:bob:rw-,default:group::r-x", "mask::---", "default", "other:x:rwx", "user::rwx,,", ":"} {
		f.Add(seed, uint16(0o640))
	}
	f.Fuzz(func(t *testing.T, text string, bits uint16) {
		spec, err := parseACL(text, true)
		if err != nil {
			return
		}
		attributes := storage.Attributes{Mode: fs.FileMode(bits) & fs.ModePerm}
		merged, err := attributes.FullACL().Merge(spec)
		if err != nil {
			return
		}
		attributes.SetFullACL(merged)
		for _, entry := range spec {
			again, err := parseACL(entry.String(), true)
			if err != nil || again[0] != entry || !slices.Contains(attributes.FullACL(), entry) {
				t.Errorf("%q lost %v: %v", text, entry, attributes.FullACL())
			}
		}
	})
}

// watcher passes on each write.
type watcher chan string

func (w watcher) Write(data []byte) (int, error) { w <- string(data); return len(data), nil }

func TestTailFollows(t *testing.T) {
	shell, _ := newShell(t)
	if err := shell.Storage.Put("log", strings.NewReader(strings.Repeat("x", 2000)), false); err != nil {
		t.Fatal(err)
	}
	printed, ended := make(watcher), make(chan int)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	shell.Stdout = printed
	go func() { ended <- shell.Run(ctx, strings.Fields("-tail -f -s 1 log")) }()
	if first := <-printed; len(first) != 1024 {
		t.Errorf("it began with %d bytes", len(first))
	}
	if err := shell.Storage.Append("log", strings.NewReader("!")); err != nil {
		t.Fatal(err)
	}
	next := <-printed
	if stop(); next != "!" || <-ended != exitInterrupted {
		t.Errorf("it went on with %q", next)
	}
}
