// Package migratetest runs HiveQL and migrations in a home, for tests.
package migratetest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
	"github.com/sengi-project/sengi/internal/tool/migrate"
	"github.com/sengi-project/sengi/internal/tool/shadowed"
)

// Home is the environment of a user, with SENGI_HOME in it.
type Home map[string]string

// New makes an empty one, with some more names and values.
func New(t *testing.T, pairs ...string) Home {
	return Home{"SENGI_HOME": t.TempDir(), "USER": "ann"}.With(pairs...)
}

// With is the same home under other settings.
func (h Home) With(pairs ...string) Home {
	h = maps.Clone(h)
	for i := 0; i < len(pairs); i += 2 {
		h[pairs[i]] = pairs[i+1]
	}
	return h
}

// Sandbox gives the operating system's name for a path there.
func (h Home) Sandbox(path string) string {
	return filepath.Join(settings.Home(h["SENGI_HOME"]).Sandbox(), path)
}

func (h Home) open(output *strings.Builder, body func(*settings.Settings, *storage.Namespace) error) error {
	config, err := settings.Load(settings.Sources{Getenv: func(name string) string { return h[name] }})
	if err != nil {
		return err
	}
	files := storage.New(config, h["SENGI_HOME"], output).Reach(drivers.All())
	return errors.Join(body(config, files), files.Close())
}

// Try runs a script, and returns its results and its messages.
func (h Home) Try(ctx context.Context, script string) (rows, messages string, err error) {
	var stdout, stderr strings.Builder
	err = h.open(&stderr, func(config *settings.Settings, files *storage.Namespace) error {
		var failure error
		session := hivesession.New(hivesession.Config{
			Settings: config, Storage: files, Stdout: &stdout, Stderr: &stderr, Silent: true, Host: process.Command{Dir: h["SENGI_HOME"], Env: os.Environ()},
			Report: func(err error, code int) int { failure = err; diag.Print(&stderr, err); return code },
		})
		session.Run(ctx, diag.NewSource("script", script))
		return errors.Join(failure, session.Close())
	})
	return stdout.String(), stderr.String(), err
}

// Hive returns the results of a script that must run.
func (h Home) Hive(t *testing.T, script string) string {
	t.Helper()
	rows, messages, err := h.Try(t.Context(), script)
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, messages)
	}
	return rows
}

// Expect compares a script's results.
func (h Home) Expect(t *testing.T, script, want string) {
	t.Helper()
	if got := h.Hive(t, script); got != want {
		t.Errorf("%s:\ngot\n%swant\n%s", script, got, want)
	}
}

// Refuses demands that a script fails with some words.
func (h Home) Refuses(t *testing.T, script, words string) {
	t.Helper()
	if _, messages, err := h.Try(t.Context(), script); err == nil || !strings.Contains(messages, words) {
		t.Errorf("%s: got %v and %q, want %q", script, err, messages, words)
	}
}

// Migrate completes a migration as the command does, and returns what it prints. Wrap, if set, stands between it and its source.
func (h Home) Migrate(ctx context.Context, m migrate.Migration, wrap func(migrate.Reader) migrate.Reader) (string, error) {
	var output strings.Builder
	err := h.open(&output, func(config *settings.Settings, files *storage.Namespace) error {
		source := storage.New(migrate.Unshadowed(config), h["SENGI_HOME"], &output).Reach(drivers.All())
		m.Settings, m.Storage, m.Source, m.From, m.Workers, m.Stdout, m.Stderr = config, files, source, config.Metastore, 4, &output, &output
		if m.To == "" {
			m.To = storage.SandboxRoot + "/"
		}
		if wrap != nil {
			m.Source = wrap(m.Source)
		}
		return errors.Join(m.Run(ctx), source.Close())
	})
	return output.String(), err
}

// Migrates demands that a migration prints each of some words, and fails just if they say so.
func (h Home) Migrates(t *testing.T, m migrate.Migration, words ...string) {
	t.Helper()
	output, err := h.Migrate(t.Context(), m, nil)
	if (err != nil) != strings.Contains(strings.Join(words, " "), "NOT MOVED") {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, word := range words {
		if !strings.Contains(output, word) {
			t.Errorf("no %q in\n%s", word, output)
		}
	}
}

// DropShadow does what `sengi shadow drop` does, and returns what it prints.
func (h Home) DropShadow(t *testing.T, root string) string {
	t.Helper()
	var output strings.Builder
	if err := h.open(&output, func(config *settings.Settings, files *storage.Namespace) error {
		held, err := shadowed.Find(t.Context(), config.Home, root)
		if err != nil {
			return err
		}
		return errors.Join(held.Print(&output), held.Drop(t.Context(), files, &output), held.Close())
	}); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

// Write makes a local file and its folders.
func Write(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// Tree spells out all that a local folder holds.
func Tree(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(filepath.Join(dir, name))
		}
		fmt.Fprintf(&all, "%s %q\n", name, content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}
