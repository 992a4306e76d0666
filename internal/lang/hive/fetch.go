package hive

import (
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// FetchDelimiter parts the fields of Fetch's rows.
const FetchDelimiter = cells.Delimiter

// fetchFormat writes the lines of package cells.
func fetchFormat() formats.Spec {
	escape := &format.Escape{Byte: '\\', Separators: []byte{FetchDelimiter}, LineEnds: true}
	return formats.Spec{Text: &format.Text{Delimiter: FetchDelimiter, Null: serde.DefaultNull, Escape: escape}}
}

// Fetch is Print for a caller that takes the fields apart, as package cells does.
func (env *Environment) Fetch(command *syntax.Command, query *syntax.Query) (*Job, error) {
	return env.bindJob(command, func(b *binder) *Job {
		result := b.bindQuery(nil, query)
		job := b.job(result, fetchFormat(), func(v value) value {
			if v.typ.Kind == types.Binary {
				return text(function.Retype, v)
			}
			return b.printed(v)
		})
		for _, c := range result.columns {
			job.Types = append(job.Types, c.typ)
		}
		return job
	})
}
