package hive

import (
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// Target names the one output of a Job's plan.
const Target = "result"

// Job is a bound statement that runs a plan.
type Job struct {
	Plan *plan.Plan
	// Header names the result's columns, as hive.cli.print.header shows them.
	Header []string
	// Types has those of the columns, in a job from Fetch.
	Types []types.Type
	// Files is set if the job stores its rows.
	Files *serde.Files
	// StaticValues are those of the table's first partition keys. The plan's folder keys give the others.
	StaticValues []string
	// Skewed says that one more folder key names a folder inside the partition's.
	Skewed bool
	// Parts has a Job for each sink of a plan that may have several.
	Parts []*Job
}

// bindJob runs a body that may return nil. If the job reads partitioned tables, it is bound twice:
// first with no files, to see which partitions its filters leave, and then with the files of those.
func (env *Environment) bindJob(command *syntax.Command, body func(*binder) *Job) (job *Job, err error) {
	defer catch(&err)
	b := &binder{Environment: env, command: command, mayAsk: env.Ask != nil}
	if job = b.finish(body(b)); len(b.partitioned) == 0 && !b.samplesBytes {
		return job, nil
	}
	b.prune(job.Plan)
	b = &binder{Environment: env, command: command, partitioned: b.partitioned, pruned: true, mayAsk: b.mayAsk, answers: b.answers, fetched: b.isFetched(job)}
	return b.finish(body(b)), nil
}

// finish turns a job's subqueries into joins.
func (b *binder) finish(job *Job) *Job {
	if job != nil && job.Plan != nil {
		b.watching(job.Plan, func() { b.check(RejectedAtCompiling, b.whole(), b.subqueries.Expand(job.Plan, &b.ids, b.Functions)) })
		b.checkNoCrossProduct(job.Plan)
	}
	return job
}

func (b *binder) whole() syntax.Span { return syntax.Span{End: len(b.command.Text)} }

// job writes the result's columns, each in the form that the format takes.
func (b *binder) job(result relation, spec formats.Spec, render func(value) value) *Job {
	write := &plan.Write{Source: plan.Source{Position: b.command.Whole()}, Input: result.node, Format: spec, Target: Target}
	job := &Job{Plan: &plan.Plan{Sinks: []*plan.Write{write}}}
	for _, c := range result.columns {
		write.Fields, job.Header = append(write.Fields, render(c.value).Expr), append(job.Header, b.heading(c))
	}
	return job
}

func (b *binder) heading(c column) string {
	if c.header != "" && c.table == "" {
		return c.header
	}
	if !b.QualifiedHeaders {
		return c.name
	}
	return c.qualified()
}

// Print binds a query whose rows go to the screen.
func (env *Environment) Print(command *syntax.Command, query *syntax.Query) (*Job, error) {
	return env.bindJob(command, func(b *binder) *Job {
		return b.job(b.bindQuery(nil, query), formats.Spec{Text: &format.Text{Delimiter: '\t', Null: "NULL"}}, func(v value) value {
			printed := b.printed(v)
			if b.flag(EscapeLineEnds) {
				printed = text(hivefn.Replace, printed, literal(types.String, "\r"), literal(types.String, `\r`))
				printed = text(hivefn.Replace, printed, literal(types.String, "\n"), literal(types.String, `\n`))
			}
			return printed
		})
	})
}

// EscapeLineEnds is the property that makes the shell print CR and LF in a value as \r and \n.
const EscapeLineEnds = "hive.cli.print.escape.crlf"

// printed follows DelimitedJSONSerDe. A job's rows reach it through a text file, which
// gives constant decimals their declared scale, turns [""] into [] and drops null keys.
func (b *binder) printed(v value) value {
	// Under these settings, a fetch task computes nothing.
	conversion := b.Settings.Property("hive.fetch.task.conversion")
	afterJob := b.needsJob || conversion == "minimal" || conversion == "none"
	switch {
	case v.typ.Kind == types.Char && (afterJob || !v.unpadded):
		return decoded(padded(v))
	case v.typ.IsText() || v.typ.Kind == types.Binary:
		return decoded(b.convert(v, types.Of(types.String)))
	case v.typ.Kind == types.Decimal:
		if !b.needsJob && (!afterJob || b.relations == 0) {
			v = b.narrowed(v)
		}
		return text(hivefn.FormatPadded, v)
	case v.typ.IsPrimitive():
		return b.convert(v, types.Of(types.String))
	}
	if layout := serde.JobLayout(); afterJob && v.typ.Levels() < len(layout.Separators) {
		v = readField(layout, b.writeField(layout, v), v.typ)
	}
	if !b.needsJob && conversion != "none" {
		v.typ = v.typ.Spelt()
	}
	return decoded(text(hivefn.PrintJSON, exact(v), b.localZone()))
}
