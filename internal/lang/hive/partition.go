package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file gives meaning to PARTITION (...). The catalog keeps a partition's values as text.

// DefaultPartitionName is the property that spells a null or empty value.
const DefaultPartitionName = "hive.exec.default.partition.name"

// keyColumns gives the values of partitions in their keys' types, as a column for each key.
// The default partition is null, except under a text key, where Hive shows its name.
func (b *binder) keyColumns(at syntax.Node, table *serde.Table, partitions []catalog.Partition) []*vector.Vector {
	texts, null := vector.NewBatch(slices.Repeat([]*vector.Type{vector.Of(vector.String)}, len(table.Keys))), b.Settings.Property(DefaultPartitionName)
	for _, partition := range partitions {
		for i, written := range partition.Values() {
			if texts.Columns[i].AppendValue(written); written == null && !table.Keys[i].Type.IsText() {
				texts.Columns[i].SetNull(texts.Rows)
			}
		}
		texts.Rows++
	}
	columns := make([]*vector.Vector, len(table.Keys))
	for i, key := range table.Keys {
		written := expr.Column{ID: 1, Type: vector.Of(vector.String)}
		typed, err := b.evaluate(b.keyValue(value{Expr: written.Ref(), typ: types.Of(types.String)}, key.Type).Expr,
			[]expr.ColumnID{written.ID}, &vector.Batch{Columns: texts.Columns[i : i+1], Rows: texts.Rows})
		b.check(TaskFailed, at, err)
		columns[i] = vector.New(key.Type.Vector(), 0)
		columns[i].Append(typed)
	}
	return columns
}

func (b *binder) keyValue(written value, t types.Type) value {
	if t.Kind == types.Boolean && !b.has(release.FalseWords) {
		return readField(serde.JobLayout(), written, t)
	}
	return b.convert(written, t)
}

// keyText spells a value in a partition's name.
func (b *binder) keyText(v value) value { return b.convert(padded(v), types.Of(types.String)) }

// keysOf puts the keys of a spec in the table's order, with nil for those left out.
func (b *binder) keysOf(table *serde.Table, spec syntax.PartitionSpec) []*syntax.PartitionKey {
	keys := make([]*syntax.PartitionKey, len(table.Keys))
	for i, key := range spec.Keys {
		place := b.keyPlace(table, key.Name)
		if keys[place] != nil {
			b.fail(RejectedAtCompiling, key.Name, "the key %s is given twice", key.Name.Text)
		}
		keys[place] = &spec.Keys[i]
	}
	return keys
}

func (b *binder) keyPlace(table *serde.Table, name syntax.Name) int {
	names := columnNames(table.Keys)
	place := slices.Index(names, name.Text)
	if place < 0 {
		b.check(RejectedAtCompiling, name, diag.Errorf("%s is not partitioned by %s", table.Name, name.Text).WithHint("%s", Suggest(name.Text, "partition keys", names)))
	}
	return place
}

func columnNames(columns []serde.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// givenText is a key's value as text. Under a text key Hive evaluates a number first, so day=01 names day=1
// (BaseSemanticAnalyzer.validatePartColumnType).
func (b *binder) givenText(key syntax.PartitionKey, t types.Type) string {
	if key.Number != nil && t.IsText() && b.checksKeyTypes() {
		if text, ok := b.constant(b.keyText(b.bindLiteral(key.Number))).(string); ok {
			return text
		}
	}
	return key.Value.Value
}

func (b *binder) checksKeyTypes() bool {
	return !strings.EqualFold(b.Settings.Property("hive.typecheck.on.insert"), "false")
}

// givenValue is the value of a key in its type.
func (b *binder) givenValue(key syntax.PartitionKey, t types.Type) value {
	if key.Value == nil {
		b.fail(RejectedAtCompiling, key.Name, "the key %s needs a value here", key.Name.Text)
	}
	if key.Value.Value == b.Settings.Property(DefaultPartitionName) && !t.IsText() {
		return literalOf(t, nil)
	}
	typed := b.keyValue(literal(types.String, b.givenText(key, t)), t)
	if b.constant(typed) == nil {
		b.fail(BadPartitionValue, key.Value, "the key %s is %s, and %q is not", key.Name.Text, t, key.Value.Value)
	}
	return typed
}

// staticValues spells the keys that have values, which must be the first ones.
func (b *binder) staticValues(at syntax.Node, table *serde.Table, spec syntax.PartitionSpec) (values []string) {
	for i, key := range b.keysOf(table, spec) {
		switch {
		case key == nil:
			if spec.Keys != nil {
				at = spec
			}
			b.check(RejectedAtCompiling, at, diag.Errorf("%s is partitioned by %s, which needs a value", table.Name, table.Keys[i].Name).
				WithHint("Name every key, as in PARTITION (%s='...').", table.Keys[i].Name))
		case key.Value == nil:
		case len(values) < i:
			b.fail(DynamicBeforeStatic, key.Name, "the key %s has a value, so the keys before it need one too", key.Name.Text)
		case key.Value.Value == "":
			b.fail(TaskFailed, key.Value, "a partition's value cannot be empty")
		default:
			values = append(values, b.spelt(*key, table.Keys[i].Type))
		}
	}
	return values
}

// spelt is a given value in the usual form of its type, so that '01' and 1 name one partition.
func (b *binder) spelt(key syntax.PartitionKey, t types.Type) string {
	if !b.checksKeyTypes() {
		// A number then keeps its suffix too.
		if written := b.command.Text[key.Value.Start:key.Value.End]; strings.HasPrefix(written, key.Value.Value) && !strings.ContainsAny(written, `'"`) {
			return written
		}
		return key.Value.Value
	}
	text, ok := b.constant(b.keyText(b.givenValue(key, t))).(string)
	switch {
	case !ok || key.Value.Value == b.Settings.Property(DefaultPartitionName):
		return key.Value.Value
	case t.Kind == types.Timestamp && !strings.Contains(text, "."):
		// This is java.sql.Timestamp's form.
		return text + ".0"
	default:
		return text
	}
}

// PartitionName returns the name of the one partition that a spec names, or "" for a table that has none.
func (env *Environment) PartitionName(command *syntax.Command, at syntax.Node, table *serde.Table, spec syntax.PartitionSpec) (name string, err error) {
	defer catch(&err)
	b := &binder{Environment: env, command: command}
	values := b.staticValues(at, table, spec)
	if len(values) < len(table.Keys) {
		b.givenValue(*b.keysOf(table, spec)[len(values)], types.Type{})
	}
	name = catalog.PartitionName(table.PartitionKeys, values)
	for i, key := range b.keysOf(table, spec) {
		values[i] = b.givenText(*key, table.Keys[i].Type)
	}
	// A partition that was made before its key changed type, or by MSCK, keeps its spelling.
	if written := catalog.PartitionName(table.PartitionKeys, values); written != name {
		all, err := b.Partitions(table.Table)
		if err != nil || slices.ContainsFunc(all, func(p catalog.Partition) bool { return p.Name == written }) {
			return written, err
		}
	}
	return name, nil
}

// Matching returns the partitions that meet all of a spec's conditions.
func (env *Environment) Matching(command *syntax.Command, table *serde.Table, spec syntax.PartitionSpec, all []catalog.Partition) (matching []catalog.Partition, err error) {
	defer catch(&err)
	b := &binder{Environment: env, command: command}
	columns, ids := make([]value, len(table.Keys)), make([]expr.ColumnID, len(table.Keys))
	for i, key := range table.Keys {
		columns[i] = value{Expr: b.ids.New(key.Type.Vector()).Ref(), typ: key.Type}
		ids[i] = columns[i].Column
	}
	conditions := []*expr.Expr{literal(types.Boolean, true).Expr}
	for _, key := range spec.Keys {
		c := columns[b.keyPlace(table, key.Name)]
		switch given := b.givenValue(key, c.typ); {
		case b.constant(given) != nil && (key.Symbol == "=" || key.Symbol == "<>" || key.Value.Value != b.Settings.Property(DefaultPartitionName)):
			conditions = append(conditions, b.compare(key.Name, key.Symbol, c, given).Expr)
		case key.Symbol == "=":
			conditions = append(conditions, test(function.IsNull, c).Expr)
		case key.Symbol == "<>":
			conditions = append(conditions, isNotNull(c).Expr)
		default:
			b.fail(RejectedAtCompiling, key.Value, "the default partition is only compared with = or <>")
		}
	}
	passes, err := b.evaluate(expr.And(conditions...), ids, &vector.Batch{Columns: b.keyColumns(spec, table, all), Rows: len(all)})
	b.check(TaskFailed, spec, err)
	for _, row := range (vector.Selection{}).WhereTrue(passes) {
		matching = append(matching, all[row])
	}
	return matching, nil
}

// Named returns the partitions that agree with the values in a spec. If all keys have one, that is one partition at most.
func (env *Environment) Named(command *syntax.Command, table *serde.Table, spec syntax.PartitionSpec, all []catalog.Partition) (named []catalog.Partition, err error) {
	defer catch(&err)
	var values []string
	given := syntax.PartitionSpec{Span: spec.Span}
	b := &binder{Environment: env, command: command}
	for i, key := range b.keysOf(table, spec) {
		if key != nil && key.Value != nil {
			given.Keys, values = append(given.Keys, *key), append(values, b.givenText(*key, table.Keys[i].Type))
		}
	}
	if len(values) < len(table.Keys) {
		return env.Matching(command, table, given, all)
	}
	// Names that differ, such as p=01 and p=1, can have equal values once their key has changed its type.
	name := catalog.PartitionName(table.PartitionKeys, values)
	if i := slices.IndexFunc(all, func(p catalog.Partition) bool { return p.Name == name }); i >= 0 {
		return all[i : i+1], nil
	}
	named, err = env.Matching(command, table, given, all)
	return named[:min(len(named), 1)], err
}
