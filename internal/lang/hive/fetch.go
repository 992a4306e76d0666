package hive

import (
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// FetchDelimiter parts the fields of Fetch's rows.
const FetchDelimiter = 1

// Fetch is Print for a caller that takes the fields apart. Null is \N, and a backslash
// stands before a delimiter or a backslash in a value, and makes r and n stand for CR and LF.
func (env *Environment) Fetch(command *syntax.Command, query *syntax.Query) (*Job, error) {
	escape := &format.Escape{Byte: '\\', Separators: []byte{FetchDelimiter}, LineEnds: true}
	spec := formats.Spec{Text: &format.Text{Delimiter: FetchDelimiter, Null: serde.DefaultNull, Escape: escape}}
	return env.bindJob(command, func(b *binder) *Job {
		result := b.bindQuery(nil, query)
		job := b.job(result, spec, func(v value) value {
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
