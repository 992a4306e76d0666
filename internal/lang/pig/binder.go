package pig

import (
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// binder walks the statements in order. The first error unwinds it with a panic that guard recovers.
type binder struct {
	script     *syntax.Script
	properties Properties
	// dir is the folder that cd has chosen, as a URI, or empty.
	dir string
	ids plan.IDs
	// files, which may be nil, is where loaders look for schemas, once settle has run the steps that may change them.
	files     *storage.Namespace
	columnsOf func(table string) ([]vector.Field, error)
	settle    func(paths syntax.Word, level need)

	// relations holds each alias's latest value, and under "@" the latest of all.
	relations map[string]*relation
	// unconverted lists the calls whose results keep their own types. See withOwnTypes.
	unconverted []*syntax.Call
	// scripted holds the functions that REGISTER has loaded.
	scripted map[string]scriptfn.Function
	java     java
	defines  map[string]*syntax.Function
	programs map[string]*syntax.Program
	// groupBags holds the columns of GROUP's bags, which are never null.
	groupBags map[expr.ColumnID]bool
	inputs    map[*plan.Scan]Input
	// generatedNames counts the names made up for functions' results and for relations with no alias.
	generatedNames int
	// avroRecords counts the records that Piggybank's AvroStorage has named.
	avroRecords int
	// started is the datetime that CurrentTime gives, once it has been called.
	started any
	steps   []Step
}

type failure struct {
	err error
	// deferred marks an error that counts only if the relation is printed or stored.
	deferred bool
}

func newBinder(script *syntax.Script, properties Properties) *binder {
	return &binder{
		script: script, properties: properties,
		relations: map[string]*relation{}, defines: map[string]*syntax.Function{}, inputs: map[*plan.Scan]Input{},
		scripted: map[string]scriptfn.Function{}, programs: map[string]*syntax.Program{}, groupBags: map[expr.ColumnID]bool{},
	}
}

// guard runs a part of the binder, and returns the error that it fails with.
func guard(bind func()) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			err = problem.err
		default:
			panic(problem)
		}
	}()
	bind()
	return nil
}

func (b *binder) fail(at syntax.Node, err error) {
	panic(failure{err: diag.Locate(err, b.script.Position(at))})
}

// mistyped is fail for a type error. Pig checks types only in what it runs.
func (b *binder) mistyped(at syntax.Node, err *diag.Error) {
	err = err.At(b.script.Position(at))
	warning := *err
	warning.Kind, warning.Message = diag.Warning, "in a relation that is never used, "+err.Message
	b.steps = append(b.steps, &Warning{&warning})
	panic(failure{err, true})
}

// assign gives an alias the relation that build returns, or the type error that it meets.
func (b *binder) assign(alias string, build func() *relation) {
	var result *relation
	defer func() {
		if problem := recover(); problem != nil {
			failed, ok := problem.(failure)
			if !ok || !failed.deferred {
				panic(problem)
			}
			result = &relation{err: failed.err}
		}
		b.relations[alias], b.relations["@"] = result, result
	}()
	result = build()
}

func (b *binder) refuse(at syntax.Node, what string) {
	b.fail(at, diag.New(diag.Unsupported, "sengi does not run %s", what))
}

// suggest adds the nearest of the valid names to a message, or else all of them.
func suggest(problem *diag.Error, name, plural string, valid []string) *diag.Error {
	if len(valid) == 0 {
		return problem
	}
	return problem.WithHint("The %s are: %s.", plural, strings.Join(valid, ", ")).Suggest(name, valid)
}

func (b *binder) statement(statement syntax.Statement) {
	switch s := statement.(type) {
	case *syntax.Assign:
		b.assign(s.Alias, func() *relation {
			result := b.operator(s.Relation)
			// `b = a` makes no new operator, so its fields still go by a's name.
			if _, renames := s.Relation.(*syntax.Alias); !renames {
				result.name = s.Alias
			}
			return result
		})
	case *syntax.Split:
		b.split(s)
	case *syntax.Store:
		b.store(s)
	case *syntax.Dump:
		b.dump(s)
	case *syntax.Describe:
		b.describe(s)
	case *syntax.Define:
		if s.Program != nil {
			b.programs[s.Name] = s.Program
		} else {
			b.defines[s.Name] = s.Function
		}
	}
}

func (b *binder) alias(alias *syntax.Alias) *relation {
	found, ok := b.relations[alias.Text]
	if !ok {
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(b.relations)), func(name string) bool { return name == "" || name == "@" })
		b.fail(alias, suggest(diag.Errorf("there is no relation called %s", alias.Text), alias.Text, "aliases so far", known))
	}
	if found.err != nil {
		panic(failure{found.err, true})
	}
	return found
}

func (b *binder) describe(describe *syntax.Describe) {
	name, row := describe.Input.Text, []value(nil)
	if outer, inner, nested := strings.Cut(name, "::"); nested && b.relations[name] == nil {
		row = b.nestedRow(describe.Input, b.alias(&syntax.Alias{Span: describe.Input.Span, Text: outer}), inner)
	} else {
		input := b.alias(describe.Input)
		if row = input.row; name == "@" {
			name = input.name
		}
	}
	line := "Schema for " + name + " unknown."
	if !isOpen(row) {
		line = name + ": {" + describeFields(fieldsOf(row)) + "}"
		if b.properties.Get("pig.pretty.print.schema") == "true" {
			line = name + ": {" + describeIndented(fieldsOf(row), "\n") + "}"
		}
	}
	b.steps = append(b.steps, &Print{line})
}

// describeIndented follows Schema.prettyPrint. The margin starts with a line end.
func describeIndented(fields []field, margin string) string {
	inner := margin + "    "
	return strings.Join(moreslices.Map(fields, func(f field) string {
		flat := describeFields([]field{{f.name, dataType{kind: f.kind}}})
		if f.kind == tuple || f.kind == bag || len(f.fields) > 0 {
			return inner + flat[:len(flat)-1] + describeIndented(f.fields, inner) + flat[len(flat)-1:]
		}
		return inner + flat
	}), ",") + margin
}
