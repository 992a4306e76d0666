package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// tally counts files, but for gone, which counts the folders that the source lacks.
type tally struct {
	copied, removed, kept, gone, folders int
	bytes                                int64
}

func (t *tally) add(more tally) {
	*t = tally{t.copied + more.copied, t.removed + more.removed, t.kept + more.kept, t.gone + more.gone, t.folders + more.folders, t.bytes + more.bytes}
}

func (t *tally) count(p *pair) {
	switch p.step {
	case create, replace:
		t.copied, t.bytes = t.copied+1, t.bytes+p.source.Size
	case remove:
		t.removed++
	case keep, note:
		t.kept++
	case makeFolder:
		t.folders++
	}
}

func (t *tally) changed() bool { return t.copied+t.removed+t.folders > 0 }

func (t *tally) words() (words []string) {
	if t.copied > 0 {
		words = append(words, fmt.Sprintf("%s copied (%s)", diag.Count(t.copied, "file"), diag.Count(int(t.bytes), "byte")))
	}
	if t.kept > 0 {
		words = append(words, diag.Count(t.kept, "file")+" in place")
	}
	if t.removed > 0 {
		words = append(words, diag.Count(t.removed, "outdated file")+" deleted")
	}
	return words
}

// outcome is what became of one table, function or folder.
type outcome struct {
	tally
	verb       string
	partitions int
	remarks    []string
}

func verbFor(isNew, changed bool) string {
	switch {
	case !changed:
		return "up to date"
	case isNew:
		return "migrated"
	}
	return "caught up"
}

// report has a line for each thing as it ends.
type report struct {
	out    io.Writer
	dryRun bool
	total  tally
	failed []string
}

func (r *report) add(name string, result outcome, err error) {
	if errors.Is(err, context.Canceled) {
		return
	} else if err != nil {
		problem := diag.From(err)
		r.failed = append(r.failed, name+": "+problem.Message+strings.TrimRight("\n"+problem.NextSteps(), "\n"))
		fmt.Fprintf(r.out, "%-11s %s\n", "NOT MOVED", name)
		return
	}
	r.total.add(result.tally)
	var words []string
	if result.partitions > 0 {
		words = append(words, diag.Count(result.partitions, "partition"))
	}
	if words = append(append(words, result.words()...), result.remarks...); len(words) > 0 {
		name += ": "
	}
	fmt.Fprintf(r.out, "%-11s %s%s\n", result.verb, name, strings.Join(words, ", "))
}

func (r *report) finish() error {
	if words := r.total.words(); len(words) > 0 {
		fmt.Fprintf(r.out, "In all: %s.\n", strings.Join(words, ", "))
	}
	if r.dryRun {
		fmt.Fprintln(r.out, "That was a dry run, and nothing was changed.")
	}
	if len(r.failed) == 0 {
		return nil
	}
	fmt.Fprintln(r.out, "\nNot moved:")
	for _, failure := range r.failed {
		fmt.Fprintf(r.out, "  %s\n", strings.ReplaceAll(failure, "\n", "\n    "))
	}
	return diag.Errorf("could not move %d of the chosen tables, functions and folders", len(r.failed))
}
