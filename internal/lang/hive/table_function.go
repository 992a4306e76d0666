package hive

import (
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// tableBuiltins have rules that give the rows for one input row: an array or a map, or a struct if there is always one.
func tableBuiltins() []*Builtin {
	return []*Builtin{
		declare("explode", "array or map -> col, or key and value", "A row for each element or entry.", "explode(array(7, 8)) => 7; 8", (*binder).exploded),
		declare("posexplode", "array -> pos, val", "A row for each element, with its position from 0.", "posexplode(array(7, 8)) => 0 | 7; 1 | 8", (*binder).exploded),
		declare("inline", "array of structs -> the fields", "A row for each struct.", "inline(array(struct(1, 'a'))) => 1 | a",
			func(b *binder, node *syntax.Call, args []value) value {
				if t := args[0].typ; t.Kind != types.Array || t.Element().Kind != types.Struct {
					b.fail(RejectedAtCompiling, node.Args[0], "inline needs an array of structs, but this is %s", t)
				}
				return args[0]
			}),
		declare("stack", "int, any... -> col0, col1, ...", "The values dealt into a constant number of rows.", "stack(2, 1, 'a', 2, 'b') => 1 | a; 2 | b", (*binder).stack),
		declare("replicate_rows", "bigint, any... -> col0, col1, ...", "All its arguments, in so many rows.", "replicate_rows(2L, 'a') => 2 | a; 2 | a",
			func(b *binder, node *syntax.Call, args []value) value {
				args[0] = b.passed(node.Args[0], args[0], "bigint")
				row := numberedStruct(args, 0)
				return b.checked(node, call(hivefn.Replicate, types.ArrayOf(row.typ), args[0], row))
			}),
		declare("json_tuple", "text, text... -> c0, c1, ...", "One row with the values of a JSON object's keys.", `json_tuple('{"a":1,"b":[2]}', 'b', 'c') => [2] | NULL`, (*binder).namedParts),
		declare("parse_url_tuple", "text, text... -> c0, c1, ...", "One row with the parts that parse_url knows. A parameter is QUERY:name.",
			"parse_url_tuple('http://example.com/a?k=v', 'HOST', 'QUERY:k') => example.com | v", (*binder).namedParts),
	}
}

// isTableFunction takes nil.
func (f *Builtin) isTableFunction() bool {
	return f != nil && (f.tabulates || slices.Contains([]string{"explode", "posexplode", "inline", "stack", "replicate_rows", "json_tuple", "parse_url_tuple"}, f.Names))
}

func (b *binder) tableArgument(s *scope, node *syntax.Call) value {
	resolved, f := b.resolveCall(node)
	if !f.isTableFunction() {
		b.bindCall(s, node)
		b.fail(RejectedAtCompiling, node.Name, "LATERAL VIEW needs a table function, such as explode")
	}
	return b.bindBuiltin(s, b.withStarsExpanded(s, resolved), f)
}

func (b *binder) exploded(node *syntax.Call, args []value) value {
	if name, t := node.Name.Text, args[0].typ; t.Kind != types.Array && (name != "explode" || t.Kind != types.Map) {
		b.check(RejectedAtCompiling, node.Args[0], diag.Errorf("%s needs an array, but this is %s", name, t).
			WithHint("split(text, ',') makes an array of a string."))
	}
	return args[0]
}

// maxStackRows bounds the rows of stack, which may be more than its values fill.
const maxStackRows = 50_000

// stack converts nothing: the values of a column must have one type, as in GenericUDTFStack.
func (b *binder) stack(node *syntax.Call, args []value) value {
	count, _ := b.constant(args[0]).(int32)
	if count < 1 || count > maxStackRows {
		b.fail(RejectedAtCompiling, node.Args[0], "the number of rows must be a constant int from 1 to %d", maxStackRows)
	}
	values, width := args[1:], (len(args)-2)/int(count)+1
	columns := make([]types.Type, width)
	for i, v := range values {
		if t := &columns[i%width]; t.Kind == types.Void {
			*t = v.typ
		} else if v.typ.Kind != types.Void && !v.typ.Equal(*t) {
			b.check(RejectedAtCompiling, node.Args[i+1], diag.Errorf("this is %s, but its column is %s", v.typ, *t).WithHint("Cast the values to one type."))
		}
	}
	values = append(values, slices.Repeat([]value{literal(types.Void, nil)}, int(count)*width-len(values))...)
	var rows []value
	for row := range slices.Chunk(values, width) {
		for i, t := range columns {
			row[i] = b.convert(row[i], t)
		}
		rows = append(rows, numberedStruct(row, 0))
	}
	return call(function.MakeList, types.ArrayOf(rows[0].typ), rows...)
}

func (b *binder) namedParts(node *syntax.Call, args []value) value {
	for i, arg := range args {
		args[i] = b.passed(node.Args[i], arg, "text")
	}
	row := makeStruct(args[1:], func(i int) string { return "c" + strconv.Itoa(i) })
	return b.checked(node, call(kernelOf(node), row.typ, args...))
}

// flatten applies a table function to the input, and returns the columns that it adds.
func (b *binder) flatten(input *relation, node *syntax.Call, rows value, outer bool, table string, aliases []syntax.Name) (added []column) {
	if node, _ = b.resolveCall(node); rows.typ.Kind == types.Struct {
		added = b.spread(input, b.computed(input, rows)[0], table)
	} else {
		flatten := &plan.Flatten{Input: input.node, List: rows.Expr, Element: b.ids.New(rows.Type.Element), Outer: outer}
		element := value{Expr: flatten.Element.Ref(), typ: types.FromVector(rows.typ.Vector().Element)}
		switch input.node = flatten; {
		case node.Name.Text == "posexplode":
			flatten.Index = b.ids.New(vector.Of(vector.Int32))
			added = []column{{table: table, name: "pos", value: value{Expr: flatten.Index.Ref(), typ: types.Of(types.Int)}}, {table: table, name: "val", value: element}}
		case node.Name.Text == "explode" && rows.typ.Kind == types.Array:
			added = []column{{table: table, name: "col", value: element}}
		default:
			added = b.spread(input, element, table)
		}
	}
	if len(aliases) > 0 && len(aliases) != len(added) {
		b.fail(RejectedAtCompiling, aliases[0], "there are %d aliases, but %s gives %d", len(aliases), node.Name.Text, len(added))
	}
	for i, alias := range aliases {
		added[i].name = alias.Text
	}
	return added
}

// spread adds a column to the input for each field of a struct.
func (b *binder) spread(input *relation, record value, table string) (added []column) {
	fields := make([]value, len(record.typ.Members))
	for i := range fields {
		fields[i] = field(record, i)
	}
	for i, v := range b.computed(input, fields...) {
		added = append(added, column{table: table, name: record.typ.Members[i].Name, value: v})
	}
	return added
}

// computed adds values to the input as columns, and returns those.
func (b *binder) computed(input *relation, values ...value) []value {
	project := &plan.Project{Input: input.node}
	for _, kept := range input.node.Columns() {
		project.Outputs = append(project.Outputs, plan.Keep(kept))
	}
	for i, v := range values {
		definition := b.ids.Define(v.Expr)
		project.Outputs, values[i] = append(project.Outputs, definition), value{Expr: definition.Column().Ref(), typ: v.typ}
	}
	input.node = project
	return values
}
