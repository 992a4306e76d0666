package hivesession

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// This file gives the session's Receiver what JDBC's DatabaseMetaData asks for. It follows GetTablesOperation and its siblings.

// Subject is what an Inquiry lists.
type Subject string

// The subjects.
const (
	Catalogs    Subject = "catalogs"
	Databases   Subject = "databases"
	TableTypes  Subject = "table types"
	Tables      Subject = "tables"
	Columns     Subject = "columns"
	Functions   Subject = "functions"
	Types       Subject = "types"
	PrimaryKeys Subject = "primary keys"
	ForeignKeys Subject = "foreign keys"
)

// Inquiry has patterns, in which % and _ are wildcards unless a backslash precedes them. For keys it has plain names. An empty one matches all.
type Inquiry struct {
	Subject Subject
	// Name is a table's or a function's.
	Database, Name, Column     string
	ParentDatabase, ParentName string
	TableTypes                 []string
}

// facts is a row, by the names of its columns. Those that it lacks are null.
type facts map[string]string

// heading lists a subject's columns, each with its type unless that is string. KEQ_SEQ is Hive's spelling.
func (subject Subject) heading() string {
	return map[Subject]string{
		Catalogs: "TABLE_CAT", Databases: "TABLE_SCHEM TABLE_CATALOG", TableTypes: "TABLE_TYPE",
		Tables: "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME SELF_REFERENCING_COL_NAME REF_GENERATION",
		Columns: "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int BUFFER_LENGTH:tinyint DECIMAL_DIGITS:int NUM_PREC_RADIX:int " +
			"NULLABLE:int REMARKS COLUMN_DEF SQL_DATA_TYPE:int SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE " +
			"SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:smallint IS_AUTO_INCREMENT",
		Functions: "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME",
		Types: "TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:smallint CASE_SENSITIVE:boolean SEARCHABLE:smallint " +
			"UNSIGNED_ATTRIBUTE:boolean FIXED_PREC_SCALE:boolean AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:smallint MAXIMUM_SCALE:smallint " +
			"SQL_DATA_TYPE:int SQL_DATETIME_SUB:int NUM_PREC_RADIX:int",
		PrimaryKeys: "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEQ_SEQ:int PK_NAME",
		ForeignKeys: "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME FKCOLUMN_NAME KEQ_SEQ:int " +
			"UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME DEFERRABILITY:int",
	}[subject]
}

// Inquire gives the Receiver one result.
func (s *Session) Inquire(ctx context.Context, q Inquiry) error {
	running := s.newStatement(ctx, nil)
	defer running.end()
	rows, err := running.inquire(q)
	if err != nil {
		return err
	}
	var columns []Column
	kinds := map[string]types.Kind{"": types.String, "boolean": types.Boolean, "tinyint": types.TinyInt, "smallint": types.SmallInt, "int": types.Int}
	for column := range strings.FieldsSeq(q.Subject.heading()) {
		name, kind, _ := strings.Cut(column, ":")
		columns = append(columns, Column{name, types.Of(kinds[kind])})
	}
	err = s.Results.Columns(columns)
	for i := 0; err == nil && i < len(rows); i++ {
		fields := make([][]byte, len(columns))
		for j, column := range columns {
			if value, ok := rows[i][column.Name]; ok {
				fields[j] = []byte(value)
			}
		}
		err = s.Results.Row(fields)
	}
	return err
}

func (s *statement) inquire(q Inquiry) (rows []facts, err error) {
	switch q.Subject {
	case Databases:
		names, err := s.catalog.Databases(s.ctx)
		for _, name := range slices.DeleteFunc(names, unlike(q.Database, false)) {
			rows = append(rows, facts{"TABLE_SCHEM": name, "TABLE_CATALOG": ""})
		}
		return rows, err
	case TableTypes:
		return []facts{{"TABLE_TYPE": "TABLE"}, {"TABLE_TYPE": "VIEW"}, {"TABLE_TYPE": "MATERIALIZED_VIEW"}}, nil
	case Tables:
		return s.ofEachTable(q, q.tableFacts)
	case Columns:
		return s.ofEachTable(q, func(table *catalog.Table) []facts { return s.columnFacts(table, unlike(q.Column, false)) })
	case PrimaryKeys:
		return s.ofEachTable(q, primaryKeyFacts)
	case ForeignKeys:
		return s.ofEachTable(q, func(table *catalog.Table) []facts { return s.foreignKeyFacts(table, q) })
	case Functions:
		return s.functionFacts(q)
	case Types:
		return s.typeFacts(), nil
	default:
		// Hive has no catalogs.
		return nil, nil
	}
}

// unlike returns the test for names that a pattern, or a plain name, does not match.
func unlike(pattern string, isPlain bool) func(name string) bool {
	if pattern == "" || isPlain {
		return func(name string) bool { return pattern != "" && !strings.EqualFold(name, pattern) }
	}
	// The metastore takes * and .* as well, and impyla sends the latter.
	wildcards := strings.NewReplacer(`\\%`, "%", `\\_`, "_", `\.\*`, ".*", `\*`, ".*", "%", ".*", "_", ".")
	matcher, err := regexp.Compile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	return func(name string) bool { return err != nil || !matcher.MatchString(name) }
}

func (s *statement) ofEachTable(q Inquiry, describe func(*catalog.Table) []facts) (rows []facts, err error) {
	isPlain := q.Subject == PrimaryKeys || q.Subject == ForeignKeys
	databases, err := s.catalog.Databases(s.ctx)
	if err != nil {
		return nil, err
	}
	for _, database := range slices.DeleteFunc(databases, unlike(q.Database, isPlain)) {
		names, err := s.catalog.Tables(s.ctx, database)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.DeleteFunc(names, unlike(q.Name, isPlain)) {
			table, err := s.catalog.Table(s.ctx, database, name)
			if err != nil {
				return nil, err
			} else if table == nil {
				continue
			}
			for _, row := range describe(table) {
				row["TABLE_SCHEM"], row["TABLE_NAME"] = database, name
				rows = append(rows, row)
			}
		}
	}
	return rows, s.ctx.Err()
}

func (q Inquiry) tableFacts(table *catalog.Table) []facts {
	row := facts{"TABLE_CAT": "", "TABLE_TYPE": "TABLE"}
	if strings.Contains(string(table.Kind), "VIEW") {
		row["TABLE_TYPE"] = strings.TrimPrefix(string(table.Kind), "VIRTUAL_")
	}
	if comment, ok := table.Properties["comment"]; ok {
		row["REMARKS"] = comment
	}
	isWanted := func(kind string) bool {
		kind = strings.ToUpper(strings.TrimSpace(kind))
		return kind == row["TABLE_TYPE"] || kind == string(table.Kind)
	}
	if len(q.TableTypes) > 0 && !slices.ContainsFunc(q.TableTypes, isWanted) {
		return nil
	}
	return []facts{row}
}

func primaryKey(table *catalog.Table) catalog.Constraint {
	for _, constraint := range table.Constraints {
		if constraint.Kind == catalog.PrimaryKey {
			return constraint
		}
	}
	return catalog.Constraint{}
}

// columnFacts leaves out, with a warning, a table that cannot be opened. Tools ask for all tables at once.
func (s *statement) columnFacts(table *catalog.Table, unwanted func(string) bool) (rows []facts) {
	opened, err := serde.Open(table, s)
	if err != nil {
		diag.Print(s.Stderr, diag.New(diag.Warning, "the columns of %s are left out: %s", table.FullName(), diag.From(err).Message))
		return nil
	}
	for i, c := range slices.Concat(opened.Data, opened.Keys) {
		row := jdbcType(c.Type)
		maps.Copy(row, facts{"COLUMN_NAME": c.Name, "ORDINAL_POSITION": strconv.Itoa(i + 1), "NULLABLE": "1", "IS_NULLABLE": "YES", "IS_AUTO_INCREMENT": "NO"})
		if slices.Contains(primaryKey(table).Columns, c.Name) {
			row["NULLABLE"], row["IS_NULLABLE"] = "0", "NO"
		}
		if c.Comment != "" {
			row["REMARKS"] = c.Comment
		}
		if !unwanted(c.Name) {
			rows = append(rows, row)
		}
	}
	return rows
}

func primaryKeyFacts(table *catalog.Table) (rows []facts) {
	key := primaryKey(table)
	for i, column := range key.Columns {
		rows = append(rows, facts{"COLUMN_NAME": column, "KEQ_SEQ": strconv.Itoa(i + 1), "PK_NAME": key.Name})
	}
	return rows
}

func (s *statement) foreignKeyFacts(table *catalog.Table, q Inquiry) (rows []facts) {
	for _, key := range table.Constraints {
		database, name, _ := strings.Cut(key.Parent, ".")
		if key.Kind != catalog.ForeignKey || unlike(q.ParentDatabase, true)(database) || unlike(q.ParentName, true)(name) {
			continue
		}
		// Without the parent, only its key's name is missing.
		parent, _ := s.catalog.Table(s.ctx, database, name)
		for i, column := range key.Columns[:min(len(key.Columns), len(key.ParentColumns))] {
			row := facts{
				"PKTABLE_SCHEM": database, "PKTABLE_NAME": name, "PKCOLUMN_NAME": key.ParentColumns[i], "FKTABLE_SCHEM": table.Database, "FKTABLE_NAME": table.Name,
				"FKCOLUMN_NAME": column, "KEQ_SEQ": strconv.Itoa(i + 1), "UPDATE_RULE": "0", "DELETE_RULE": "0", "FK_NAME": key.Name, "DEFERRABILITY": "0",
			}
			if rows = append(rows, row); parent != nil {
				row["PK_NAME"] = primaryKey(parent).Name
			}
		}
	}
	return rows
}

// functionFacts finds none in any database, as Hive does: a permanent function has that in its name.
func (s *statement) functionFacts(q Inquiry) (rows []facts, err error) {
	if q.Database != "" {
		return nil, nil
	}
	names, err := s.definedNames()
	names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(append(names, hive.BuiltinNames()...), maps.Keys(s.macros)))))
	tableFunctions := hive.TableFunctionNames()
	for _, name := range slices.DeleteFunc(names, unlike(q.Name, false)) {
		row := facts{"FUNCTION_NAME": name, "REMARKS": "", "FUNCTION_TYPE": "1", "SPECIFIC_NAME": "org.apache.hadoop.hive.ql.exec.FunctionInfo"}
		if rows = append(rows, row); slices.Contains(tableFunctions, name) {
			row["FUNCTION_TYPE"] = "2"
		}
	}
	return rows, err
}

func (s *statement) typeFacts() (rows []facts) {
	for _, kind := range []types.Kind{
		types.Void, types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double, types.String, types.Char, types.Varchar,
		types.Date, types.Timestamp, types.LocalTimestamp, types.YearMonth, types.DayTime, types.Binary, types.Decimal, types.Array, types.Map, types.Struct, types.Union,
	} {
		if kind == types.LocalTimestamp && s.Release != release.Hive3 {
			continue
		}
		t := types.Type{Kind: kind, Precision: types.MaxPrecision}
		row := jdbcKind(t)
		maps.Copy(row, facts{
			"NULLABLE": "1", "CASE_SENSITIVE": strconv.FormatBool(kind == types.String), "SEARCHABLE": "0", "UNSIGNED_ATTRIBUTE": strconv.FormatBool(!t.IsNumber()),
			"FIXED_PREC_SCALE": "false", "AUTO_INCREMENT": "false", "MINIMUM_SCALE": "0", "MAXIMUM_SCALE": "0",
		})
		if t.IsPrimitive() {
			row["SEARCHABLE"] = "3"
		}
		if rows = append(rows, row); t.IsNumber() {
			row["PRECISION"] = row["COLUMN_SIZE"]
		}
	}
	return rows
}

func jdbcType(t types.Type) facts {
	row := jdbcKind(t)
	if !t.IsPrimitive() {
		row["TYPE_NAME"] = t.String()
	}
	return row
}

// jdbcKind gives a type's number in java.sql.Types, and the sizes that TypeDescriptor has for it.
func jdbcKind(t types.Type) facts {
	sizes := strings.Fields(map[string]string{
		"boolean": "16 - 0", "tinyint": "-6 3 0 10", "smallint": "5 5 0 10", "int": "4 10 0 10", "bigint": "-5 19 0 10", "float": "6 7 7 10", "double": "8 15 15 10",
		"decimal": "3 " + strconv.Itoa(t.Precision) + " " + strconv.Itoa(t.Scale) + " 10", "char": "1 " + strconv.Itoa(t.Length), "varchar": "12 " + strconv.Itoa(t.Length),
		"string": "12 2147483647", "binary": "-2 2147483647", "date": "91 10", "timestamp": "93 29 9", "array": "2003", "map": "2000", "struct": "2002",
		"void": "0", types.LocalTimestamp.String(): "1111 31",
	}[t.Kind.String()])
	row := facts{"TYPE_NAME": strings.ToUpper(t.Kind.String()), "DATA_TYPE": "1111"}
	for i, size := range sizes {
		if size != "-" {
			row[[]string{"DATA_TYPE", "COLUMN_SIZE", "DECIMAL_DIGITS", "NUM_PREC_RADIX"}[i]] = size
		}
	}
	return row
}
