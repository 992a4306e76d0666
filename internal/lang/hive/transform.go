package hive

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
)

// The properties that TRANSFORM follows.
const (
	ScriptSerDe        = "hive.script.serde"
	ScriptRecordReader = "hive.script.recordreader"
	ScriptRecordWriter = "hive.script.recordwriter"
	ScriptIDVariable   = "hive.script.operator.id.env.var"
	EscapeScriptRows   = "hive.transform.escape.input"
	scriptWrapper      = "hive.exec.script.wrapper"
)

// The only record classes that sengi has.
const (
	TextRecordReader = "org.apache.hadoop.hive.ql.exec.TextRecordReader"
	TextRecordWriter = "org.apache.hadoop.hive.ql.exec.TextRecordWriter"
)

// bindTransform follows SemanticAnalyzer.genScriptPlan.
func (b *binder) bindTransform(names with, node *syntax.Select) relation {
	script, plain := node.Transform, *node
	plain.Transform, b.skipsPlanner = nil, true
	input := b.bindQuery(names, &syntax.Query{Body: &plain})
	b.needsJob = true
	pipe := &plan.Pipe{Source: plan.Source{Position: b.position(script)}, Input: input.node, Program: b.program(script)}
	b.feed(script, pipe, input.columns)
	return b.project(relation{node: pipe, columns: b.collect(script, pipe), bytes: input.bytes})
}

func (b *binder) program(script *syntax.Transform) plan.Program {
	words := process.Words(script.Command)
	if len(words) == 0 {
		b.fail(RejectedAtCompiling, script, "the command is empty")
	}
	var program plan.Program
	if b.Script != nil {
		program = b.Script()
	}
	program.Command, program.Words = script.Command, append(process.Words(b.Settings.Property(scriptWrapper)), words...)
	// A fresh column's number differs for each use of a script.
	id := strconv.Itoa(int(b.ids.New(nil).ID))
	program.Env = append(program.Env, VariableName(b.Settings.Property(ScriptIDVariable))+"=SCR_"+id)
	return program
}

// VariableName is the name of a property in a script's environment.
func VariableName(key string) string {
	return strings.Map(func(c rune) rune {
		if c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' {
			return c
		}
		return '_'
	}, key)
}

// channelTable is the table whose files are like the rows that pass through a channel.
func (b *binder) channelTable(script *syntax.Transform, channel syntax.Channel, columns []catalog.Column, records, recordsProperty string) *catalog.Table {
	if class := cmp.Or(channel.Records, &syntax.Text{Value: cmp.Or(b.Settings.Property(recordsProperty), records)}).Value; class != records {
		b.refuse(script, "the class %s for a script's records", class)
	}
	storage := b.storedAs(syntax.Name{Text: string(serde.Text)})
	if channel.Format == nil || channel.Format.SerDe != nil {
		storage.SerDeProperties = map[string]string{"field.delim": "\t"}
	}
	if channel.Format == nil {
		storage.SerDe = cmp.Or(b.Settings.Property(ScriptSerDe), storage.SerDe)
	} else if storage = b.storage(*channel.Format, storage); b.flag(EscapeScriptRows) {
		b.refuse(script, "ROW FORMAT for a script under %s=true", EscapeScriptRows)
	}
	return &catalog.Table{Storage: storage, Columns: columns}
}

// feed spells the rows for the program. With no ROW FORMAT, DelimitedJSONSerDe does, which gives nested values as JSON.
func (b *binder) feed(script *syntax.Transform, pipe *plan.Pipe, given []column) {
	var columns []catalog.Column
	for i, c := range given {
		if script.Feed.Format == nil && (!c.typ.IsPrimitive() || c.typ.Kind == types.Binary) {
			given[i].value = b.printedFor(c.value)
		}
		columns = append(columns, catalog.Column{Name: "_col" + strconv.Itoa(i), Type: given[i].typ.String()})
	}
	table := b.channelTable(script, script.Feed, columns, TextRecordWriter, ScriptRecordWriter)
	if script.Feed.Format == nil {
		table.Storage.SerDe = serde.LazySimple
	}
	opened := b.openChannel(script, table)
	files, err := opened.Writing()
	b.check(RejectedAtCompiling, script, err)
	pipe.Feed = files.Spec
	for i, c := range given {
		field := b.writeField(files.Layout, b.cast(script, c.value, opened.Data[i].Type))
		if b.flag(EscapeScriptRows) {
			field, pipe.Feed.Text.Null = call(hivefn.EscapeForScript, field.typ, field), `\`+serde.DefaultNull
		}
		pipe.Fields = append(pipe.Fields, field.Expr)
	}
}

// printedFor is a nested or binary value as text.
func (b *binder) printedFor(v value) value {
	if v.typ.Kind == types.Binary {
		return decoded(convert(v, types.Of(types.String)))
	}
	return text(hivefn.PrintJSON, exact(v))
}

// collect reads what the program prints. With no AS, the key is its first field, and the value all the rest.
func (b *binder) collect(script *syntax.Transform, pipe *plan.Pipe) (columns []column) {
	names, stored := []string{"key", "value"}, []catalog.Column{{Name: "_col0", Type: "string"}, {Name: "_col1", Type: "string"}}
	if script.Columns != nil {
		names, stored = nil, nil
	}
	for i, c := range script.Columns {
		if slices.Contains(names, c.Name.Text) {
			b.check(RejectedAtCompiling, c.Name, diag.Errorf("there are two columns called %s", c.Name.Text))
		}
		names, stored = append(names, c.Name.Text), append(stored, catalog.Column{Name: "_col" + strconv.Itoa(i), Type: c.Type.String()})
	}
	table := b.channelTable(script, script.Result, stored, TextRecordReader, ScriptRecordReader)
	if script.Columns == nil && script.Result.Format == nil {
		table.Storage.SerDeProperties["serialization.last.column.takes.rest"] = "true"
	}
	opened := b.openChannel(script, table)
	files, err := opened.Reading()
	b.check(RejectedAtCompiling, script, err)
	// The session's delimiter of records is for tables only.
	pipe.Result, files.Spec.Text.RecordDelimiter = files.Spec, ""
	for i, c := range opened.Data {
		field := value{typ: c.Type}
		if files.Layout != nil {
			field.typ = types.Of(types.Binary)
		}
		read := plan.ScanField{Column: b.ids.New(field.typ.Vector()), Index: i}
		if field.Expr, pipe.Outputs = read.Column.Ref(), append(pipe.Outputs, read); b.flag(EscapeScriptRows) && files.Layout != nil {
			field = call(hivefn.UnescapeFromScript, field.typ, field)
		}
		columns = append(columns, column{name: names[i], value: readField(files.Layout, field, c.Type)})
	}
	return columns
}

func (b *binder) openChannel(script *syntax.Transform, table *catalog.Table) *serde.Table {
	opened := b.open(script, table)
	if opened.InJava() {
		b.refuse(script, "TRANSFORM with a SerDe from a jar")
	}
	return opened
}
