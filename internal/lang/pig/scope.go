package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// scope is what an expression can name.
type scope struct {
	// row is the input's fields or, if it has no schema, one spread value.
	row []value
	// locals are the aliases of a FOREACH block, which hide fields.
	locals map[string]local
	// outer is the block's own scope, if row is that of a bag inside it.
	outer *scope
	// from is the operator's input, to which the relations that it reads as scalars are joined.
	from *relation
}

// has reports whether a name means something here.
func (s scope) has(name string) bool {
	_, isLocal := s.locals[name]
	return isLocal || len(matching(s.row, name)) > 0 || s.outer != nil && s.outer.has(name)
}

// matching returns the places of the fields with that name or, failing those, that name after a "::".
func matching(row []value, name string) []int {
	var exact, qualified []int
	for i, v := range row {
		if v.name == name {
			exact = append(exact, i)
		} else if isQualified(v.name, name) {
			qualified = append(qualified, i)
		}
	}
	if exact != nil {
		return exact
	}
	return qualified
}

// place returns a column's index in a row.
func (b *binder) place(row []value, column *syntax.Column) int {
	if column.Name == "" {
		if !isOpen(row) && column.Index >= len(row) {
			b.fail(column, diag.Errorf("there is no field $%d", column.Index).WithHint("Positions count from $0, and the schema is (%s).", describeFields(fieldsOf(row))))
		}
		return column.Index
	}
	places := matching(row, column.Name)
	if len(places) > 1 {
		names := moreslices.Map(places, func(i int) string { return row[i].name })
		b.fail(column, diag.Errorf("%s could be more than one field", column.Name).WithHint("Write %s.", strings.Join(names, " or ")))
	}
	if len(places) == 0 {
		b.fail(column, unknownField(row, column.Name))
	}
	return places[0]
}

func unknownField(row []value, name string) error {
	problem := diag.Errorf("there is no field called %s", name)
	if isOpen(row) {
		return problem.WithHint("These rows have no schema. Use positions ($0, $1, ...), or name the fields with AS.")
	}
	var names, shortNames []string
	for _, v := range row {
		if v.name == "" {
			continue
		}
		if v.kind == bag && hasField(v.fields[0].fields, name) {
			return problem.WithHint("It is inside the bag %s: write %[1]s.%s, or group if it is the key.", v.name, name)
		}
		names, shortNames = append(names, v.name), append(shortNames, v.name[strings.LastIndexByte(v.name, ':')+1:])
	}
	if nearest := diag.Nearest(name, shortNames); nearest != "" && !strings.Contains(name, "::") {
		names = []string{nearest}
	}
	return suggest(problem, name, "fields", names)
}

func fieldAt(row []value, index int) value {
	if !isOpen(row) {
		return row[index]
	}
	return untyped(expr.Call(function.Element, row[0].expr.Type.Element, row[0].expr, constant(int32(index)).expr))
}

func (b *binder) column(s scope, column *syntax.Column) value {
	local, isLocal := s.locals[column.Name]
	isField := column.Name == "" || len(matching(s.row, column.Name)) > 0
	switch {
	case isLocal && local.formula != nil:
		s.locals = local.earlier
		return b.expression(s, local.formula)
	case s.outer != nil && !isField && s.outer.has(column.Name):
		return b.column(*s.outer, column)
	case isLocal && s.outer == nil:
		return local.value
	case !isField && s.from != nil && b.relations[column.Name] != nil && diag.Nearest(column.Name, moreslices.Map(s.row, func(v value) string { return v.name })) == "":
		b.fail(column, diag.Errorf("%s is a relation, and these rows have no field of that name", column.Name).
			WithHint("Only GROUP or COGROUP makes it a bag. If it has one row, write %s.field.", column.Name))
	}
	return fieldAt(s.row, b.place(s.row, column))
}

// expand binds a list of arguments, in which * and ranges stand for several values.
func (b *binder) expand(s scope, args ...syntax.Expr) []value {
	var values []value
	for _, arg := range args {
		if fields, ok := arg.(*syntax.Range); ok {
			values = append(values, b.fieldRange(s.row, fields)...)
		} else {
			values = append(values, b.expression(s, arg))
		}
		if len(values) > maxSize {
			b.checkSize(arg, values...)
		}
	}
	return values
}

func (b *binder) fieldRange(row []value, fields *syntax.Range) []value {
	first := 0
	if fields.From != nil {
		first = b.place(row, fields.From)
	}
	switch {
	case fields.To == nil && isOpen(row) && first > 0:
		return []value{row[0].with(transform(pigfn.Drop, row[0].expr, constant(int32(first)).expr))}
	case fields.To == nil:
		return row[first:]
	}
	last := b.place(row, fields.To)
	if last < first {
		b.fail(fields, diag.Errorf("this range ends before it starts"))
	}
	var values []value
	for i := first; i <= last && len(values) <= maxSize; i++ {
		values = append(values, fieldAt(row, i))
	}
	return values
}

func (b *binder) projection(s scope, projection *syntax.Projection) value {
	if of, ok := projection.Of.(*syntax.Column); ok && of.Name != "" && !s.has(of.Name) && b.relations[of.Name] != nil && s.from != nil {
		return b.relationAsScalar(s, of, projection)
	} else if ok && of.Name != "" && !s.has(of.Name) {
		if holders := holdersOf(s.row, projection.Columns[0].Name); len(holders) == 1 {
			b.fail(of, diag.Errorf("there is no field called %s", of.Name).WithHint("Did you mean %s, which holds %s?", holders[0], projection.Columns[0].Name))
		}
	}
	of := b.expression(s, projection.Of)
	pick := func(from value) []value {
		return moreslices.Map(projection.Columns, func(column *syntax.Column) value { return b.member(from, column) })
	}
	switch of.kind {
	case bag:
		column, element := b.element(of)
		picked := b.pack(projection, pick(element))
		return value{field: field{dataType: bagOf(picked.dataType)}, expr: expr.Each(of.expr, column, picked.expr)}
	case tuple:
		picked := pick(of)
		if len(picked) == 1 {
			return picked[0]
		}
		name := strings.Join(append([]string{orNull(of.name)}, moreslices.Map(picked, func(v value) string { return v.name })...), "_")
		packed := b.pack(projection, picked).named(name)
		return packed.with(expr.Case(isNull(of.expr), expr.Literal(packed.expr.Type, nil), packed.expr))
	case bytearray:
		return b.pickUntyped(projection, of)
	}
	b.fail(projection, diag.Errorf("only a tuple or a bag has fields, and this is %s", of.kind))
	return value{}
}

// holdersOf names the bags and tuples of a row that have a field.
func holdersOf(row []value, name string) (holders []string) {
	for _, v := range row {
		if v.name != "" && name != "" && (v.kind == bag && hasField(v.fields[0].fields, name) || v.kind == tuple && hasField(v.fields, name)) {
			holders = append(holders, v.name)
		}
	}
	return holders
}

func hasField(fields []field, name string) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.name == name || isQualified(f.name, name) })
}

// member binds one field of a tuple, which may have thousands.
func (b *binder) member(of value, column *syntax.Column) value {
	if of.open {
		return b.column(scope{row: of.members()}, column)
	}
	place := column.Index
	if column.Name != "" {
		isIt := func(f field) bool { return f.name == column.Name }
		if place = slices.IndexFunc(of.fields, isIt); place >= 0 && slices.ContainsFunc(of.fields[place+1:], isIt) {
			place = -1
		}
	}
	if place < 0 || place >= len(of.fields) {
		return b.column(scope{row: of.members()}, column)
	}
	return value{field: of.fields[place], expr: expr.Field(of.expr, place)}
}

// orNull is what Java makes of a missing name when it joins strings.
func orNull(name string) string {
	if name == "" {
		return "null"
	}
	return name
}

// relationAsScalar binds relation.field, which reads the one row of another relation, or null if it has none.
func (b *binder) relationAsScalar(s scope, name *syntax.Column, projection *syntax.Projection) value {
	other := b.alias(&syntax.Alias{Span: name.Span, Text: name.Name})
	if len(projection.Columns) > 1 {
		b.fail(projection, diag.Errorf("%s is a relation here, not a field, so only one of its fields can be read", name.Name))
	}
	problem := name.Name + " is a relation here, not a field, and it has more than one row"
	for _, meant := range []string{name.Name + "::" + projection.Columns[0].Name, projection.Columns[0].Name} {
		if projection.Columns[0].Name != "" && len(matching(s.row, meant)) == 1 {
			problem += "; for the field of this row, write " + meant
			break
		}
	}
	v := b.column(scope{row: other.row}, projection.Columns[0])
	rows, first := b.ids.New(vector.Of(vector.Int64)), b.ids.New(v.expr.Type)
	s.from.node = &plan.Join{Left: s.from.node, Right: &plan.Aggregate{Input: other.node, Calls: []plan.AggregateCall{
		{Column: rows, Function: function.Count}, {Column: first, Function: function.First, Args: []*expr.Expr{v.expr}},
	}}}
	several := call(function.Greater, vector.Bool, rows.Ref(), constant(int64(1)).expr)
	return v.with(expr.Case(several, b.stop(projection, first.Type, problem), first.Ref()))
}

// stop is an expression that fails the job on any row that reaches it.
func (b *binder) stop(at syntax.Node, layout *vector.Type, message string) *expr.Expr {
	return expr.Call(function.Fail, layout, constant(message).expr).At(b.script.Position(at))
}

// isQualified reports whether full is name after one or more aliases.
func isQualified(full, name string) bool {
	aliases, ok := strings.CutSuffix(full, name)
	return ok && strings.HasSuffix(aliases, "::")
}

// qualify puts an alias before the names in a row.
func qualify(alias string, row []value) []value {
	return moreslices.Map(row, func(v value) value {
		if v.name != "" {
			v.name = alias + "::" + v.name
		}
		return v
	})
}
