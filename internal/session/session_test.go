package session_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

type messages chan string

func (m messages) Write(text []byte) (int, error) {
	m <- string(text)
	return len(text), nil
}

func TestAFunctionThatOutlastsCtrlCIsExplained(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	warnings, said := make(messages), ""
	slow := function.Scalar{Declaration: function.Declaration{Name: "slow"}, Volatile: true, New: function.Always(func(function.Context, []*vector.Vector, *vector.Vector) error {
		cancel()
		said = <-warnings
		return nil
	})}
	text := vector.Of(vector.String)
	column := new(plan.IDs).New(text)
	write := &plan.Write{Fields: []*expr.Expr{expr.Call("slow", text, column.Ref())},
		Input: &plan.Values{Rows: 2, Outputs: []expr.Column{column}, Vectors: []*vector.Vector{vector.FromValues(text, "first", "second")}}}
	write.Format.Text = &format.Text{}
	config := &settings.Settings{Home: settings.Home(t.TempDir()), Threads: 1, Memory: 1 << 20, Debug: settings.Debug{BatchRows: 1}}
	files := storage.New(config, t.TempDir(), io.Discard)
	defer files.Close()
	err := session.New(config, files, warnings, function.Set{Scalars: []function.Scalar{slow}}).
		Execute(ctx, &plan.Plan{Sinks: []*plan.Write{write}}, map[string]session.Output{"": session.Stream(io.Discard)})
	if !errors.Is(err, context.Canceled) || !strings.Contains(said, "Ctrl-C again") {
		t.Errorf("the job ended with %v, and said %q", err, said)
	}
}
