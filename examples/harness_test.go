package examples

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestMain builds sengi, unless $SENGI names a build.
func TestMain(m *testing.M) {
	if os.Getenv("SENGI") == "" {
		dir, err := os.MkdirTemp("", "sengi")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		if output, err := exec.Command("go", "build", "-o", dir, "../cmd/sengi").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v\n%s", err, output))
		}
		os.Setenv("SENGI", filepath.Join(dir, "sengi"))
	}
	m.Run()
}

// copied is an example in a user's home folder, whose name has spaces and letters outside ASCII.
type copied struct {
	*testing.T
	example Example
	dir     string
	env     []string
}

// copyOut makes the test a parallel one. The pairs in env are added to its commands' environment.
func copyOut(t *testing.T, name string, env ...string) copied {
	t.Helper()
	t.Parallel()
	home := filepath.Join(t.TempDir(), "zoë の home")
	c := copied{T: t, dir: filepath.Join(home, name)}
	c.env = slices.Concat(os.Environ(), []string{"SENGI_HOME=" + filepath.Join(home, "sengi")}, env)
	var err error
	c.example, err = Find(name)
	c.check(err)
	files, err := c.example.Files()
	c.check(err)
	c.check(Copy(c.dir, files))
	return c
}

func (c copied) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// try runs sengi in a folder.
func (c copied) try(dir string, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(c.Context(), 5*time.Minute)
	defer cancel()
	var out, messages bytes.Buffer
	command := exec.CommandContext(ctx, os.Getenv("SENGI"), args...)
	command.Dir, command.Env, command.Stdout, command.Stderr, command.WaitDelay = dir, c.env, &out, &messages, 10*time.Second
	err = command.Run()
	return out.String(), messages.String(), err
}

func (c copied) sengiIn(dir string, args ...string) string {
	c.Helper()
	stdout, stderr, err := c.try(dir, args...)
	if err != nil {
		c.Fatalf("sengi %s: %v\n%s%s", strings.Join(args, " "), err, stdout, stderr)
	}
	return stdout
}

// sengi runs a command in the example's folder, and returns its standard output.
func (c copied) sengi(args ...string) string {
	c.Helper()
	return c.sengiIn(c.dir, args...)
}

// job runs job.sh from another folder, and returns its standard output.
func (c copied) job(args ...string) string {
	c.Helper()
	return c.sengiIn(filepath.Dir(c.dir), append([]string{"run", filepath.Join(c.dir, "job.sh")}, args...)...)
}

// lines returns those of the example's files that match a pattern, such as data/*.csv.
func (c copied) lines(pattern string) (lines []string) {
	c.Helper()
	names, err := filepath.Glob(filepath.Join(c.dir, pattern))
	if c.check(err); len(names) == 0 {
		c.Fatalf("no file matches %s", pattern)
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		c.check(err)
		lines = append(lines, strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")...)
	}
	return lines
}

// rows cuts each of those lines into fields.
func (c copied) rows(pattern, separator string) (rows [][]string) {
	c.Helper()
	for _, line := range c.lines(pattern) {
		rows = append(rows, strings.Split(line, separator))
	}
	return rows
}

// number parses a whole number.
func (c copied) number(text string) (n int) {
	c.Helper()
	_, err := fmt.Sscanf(text+"\n", "%d\n", &n)
	c.check(err)
	return n
}

func (c copied) same(got, want string) {
	c.Helper()
	if got != want {
		c.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
