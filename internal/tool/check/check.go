// Package check says which of a repository's jobs sengi can run, and runs none of them.
//
// Each file is read by the parser and the binder that would run it, over a storage.NewRehearsal and a catalog in memory. A file that
// starts others, as a shell script or a workflow does, is followed into them with its arguments. So the work is a tree of visits.
//
//	The frame      repository, kinds, visit, report, print, html, hosts, secrets, walk
//	Languages      pig, hive, tables, jaql, flume, small
//	Callers        shell, shell_words, shell_commands, command, oozie
package check

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Options are what a check starts with.
type Options struct {
	Settings *settings.Settings
	// Parameters give values to the parameters, variables and properties that the repository does not set.
	Parameters map[string]string
	Commands   Commands
}

// Commands knows sengi's.
type Commands interface {
	Has(name string) bool
	// ReadScript decodes one as they all do.
	ReadScript(name string, from io.Reader) (*diag.Source, error)
	// Check reads a command line, and tells the command what that would start. It returns what is wrong with the line.
	Check(command *Command) error
}

// checker is one check under way.
type checker struct {
	Options
	*repository
	ctx context.Context
	// tables is nil until a script needs it. What scripts define in one round is lent to others in the next.
	tables         *catalog.Catalog
	defined, known definitions
	// jarOf has the jar of each class, once one has been asked for.
	jarOf map[string]string
	// secrets has the passwords that files and parameters give.
	secrets map[string]bool
	// steps counts down those that are left.
	steps int
	// generated counts the scripts under way that are no files of the repository.
	generated int
}

const (
	// A shell's statement is one step.
	maxSteps, stepsOfCall, bytesInStep = 500_000, 25, 256
	// maxRounds bounds a chain of scripts in which each makes its table from that of the one before.
	maxRounds = 10
)

// Repository checks the files under a local folder.
func Repository(ctx context.Context, folder string, options Options) (_ *Report, err error) {
	c := &checker{Options: options, ctx: ctx, defined: definitions{}, known: definitions{}, secrets: map[string]bool{}, steps: maxSteps}
	for name, value := range options.Parameters {
		if secret.IsName(name) {
			c.noteSecret(value)
		}
	}
	if c.repository, err = openRepository(ctx, folder); err != nil {
		return nil, err
	}
	defer func() {
		if err = errors.Join(err, c.root.Close()); c.tables != nil {
			err = errors.Join(err, c.tables.Close())
		}
	}()
	files := slices.SortedFunc(maps.Values(c.files), func(a, b *file) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.path, b.path)) })
	var roots []*visit
	// A file that another starts is judged with that one's arguments, and not alone.
	started := map[*file]bool{}
	for _, f := range files {
		if f.kind != unlisted && !started[f] && ctx.Err() == nil {
			root := c.visitAlone(f)
			root.each(func(v *visit) { started[v.file] = started[v.file] || v.file != f })
			roots = append(roots, root)
		}
	}
	roots = slices.DeleteFunc(roots, func(root *visit) bool { return started[root.file] })
	for round, again := 1, true; again && round < maxRounds && ctx.Err() == nil; round++ {
		c.known, again = c.defined.clone(), false
		for i, root := range roots {
			if c.known.hasAny(root.lacked()) {
				roots[i], again = c.visitAlone(root.file), true
			}
		}
	}
	return c.report(roots), ctx.Err()
}

// storageFrom gives the view of a file that runs in a folder of the repository.
func (c *checker) storageFrom(dir string) *storage.Namespace {
	return storage.NewRehearsal(c.Settings, c.onHost(dir), c.opener(dir))
}
