package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
)

func linkCommand() (*cobra.Command, func(*Invocation) int) {
	return &cobra.Command{
		Use: "link DIR", Short: "Put hadoop, hdfs, pig, hive and the other names in a folder", Args: cobra.ExactArgs(1),
		Long: "Puts a link to sengi in DIR under each tool's name. If any of the names is taken\nby something else, it changes nothing.",
	}, runLink
}

func runLink(inv *Invocation) int {
	dir := inv.Path(inv.Args[0])
	program, err := os.Executable()
	if err != nil {
		return inv.Fail(err, 1)
	}
	if strings.Contains(program, string(filepath.Separator)+"go-build") {
		return inv.Fail(diag.Errorf("this sengi is a temporary build, so links to it would break").
			WithHint("Install it first: go install ./cmd/sengi"), 1)
	}
	names := toolNames()
	var taken []string
	for _, name := range names {
		if !mayLink(linkPath(dir, name), program) {
			taken = append(taken, name)
		}
	}
	if len(taken) > 0 {
		return inv.Fail(diag.Errorf("%s already has %s, which sengi did not put there", dir, strings.Join(taken, ", ")).
			WithHint("Nothing was changed. Choose another folder, or use `sengi run`."), 1)
	}
	if err := makeLinks(dir, program, names); err != nil {
		return inv.Fail(err, 1)
	}
	fmt.Fprintf(inv.Stdout, "Linked %s in %s\n", strings.Join(names, ", "), dir)
	if found := process.Env(inv.Env).Find("hadoop"); found != linkPath(dir, "hadoop") {
		fmt.Fprintf(inv.Stderr, "note: to use them, put that folder first on your PATH: export PATH=%s:\"$PATH\"\n", process.Quote(dir))
	}
	return 0
}

func toolNames() []string {
	var names []string
	for _, t := range tools() {
		names = append(names, t.name)
	}
	return names
}

func linkPath(dir, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, name)
}

// mayLink reports whether name is free, or is a link to this or another sengi.
func mayLink(name, program string) bool {
	target, err := os.Readlink(name)
	return errors.Is(err, fs.ErrNotExist) || target == program || strings.TrimSuffix(filepath.Base(target), ".exe") == "sengi"
}

// makeLinks replaces each name in one step, since other jobs may be using it.
func makeLinks(dir, program string, names []string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range names {
		link := linkPath(dir, name)
		if target, _ := os.Readlink(link); target == program {
			continue
		}
		if err := os.Symlink(program, link); err == nil {
			continue
		} else if !errors.Is(err, fs.ErrExist) {
			if runtime.GOOS == "windows" {
				return diag.From(err).WithHint("Windows makes symbolic links only in Developer Mode. Turn that on, or run each tool as in `sengi pig job.pig`.")
			}
			return err
		}
		temporary := link + "." + rand.Text()
		if err := os.Symlink(program, temporary); err != nil {
			return err
		}
		if err := os.Rename(temporary, link); err != nil {
			return errors.Join(err, os.Remove(temporary))
		}
	}
	return nil
}
