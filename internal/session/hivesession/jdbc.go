package hivesession

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// This file gives the session's Receiver what JDBC's DatabaseMetaData asks for. In a pattern, % and _ are wildcards.

// ListTables follows GetTablesOperation.
func (s *Session) ListTables(ctx context.Context, pattern string) error {
	const names = "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME SELF_REFERENCING_COL_NAME REF_GENERATION"
	return s.listMatching(ctx, names, pattern, func(table *catalog.Table) ([]map[string]string, error) {
		row := map[string]string{"TABLE_CAT": "", "TABLE_TYPE": "TABLE"}
		if strings.Contains(string(table.Kind), "VIEW") {
			row["TABLE_TYPE"] = "VIEW"
		}
		if comment, ok := table.Properties["comment"]; ok {
			row["REMARKS"] = comment
		}
		return []map[string]string{row}, nil
	})
}

// ListColumns follows GetColumnsOperation.
func (s *Session) ListColumns(ctx context.Context, tablePattern string) error {
	const names = "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE TYPE_NAME COLUMN_SIZE BUFFER_LENGTH DECIMAL_DIGITS NUM_PREC_RADIX NULLABLE REMARKS " +
		"COLUMN_DEF SQL_DATA_TYPE SQL_DATETIME_SUB CHAR_OCTET_LENGTH ORDINAL_POSITION IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE IS_AUTO_INCREMENT"
	return s.listMatching(ctx, names, tablePattern, func(table *catalog.Table) (rows []map[string]string, err error) {
		opened, err := serde.Open(table, &statement{Session: s, ctx: ctx})
		if err != nil {
			return nil, err
		}
		for i, c := range append(opened.Data, opened.Keys...) {
			row := jdbcType(c.Type)
			row["COLUMN_NAME"], row["ORDINAL_POSITION"], row["NULLABLE"], row["IS_NULLABLE"], row["IS_AUTO_INCREMENT"] = c.Name, strconv.Itoa(i+1), "1", "YES", "NO"
			if c.Comment != "" {
				row["REMARKS"] = c.Comment
			}
			rows = append(rows, row)
		}
		return rows, nil
	})
}

// jdbcType gives a type's number in java.sql.Types, and the sizes that TypeDescriptor has for it.
func jdbcType(t types.Type) map[string]string {
	name := t.String()[:strings.IndexAny(t.String()+"(", "(<")]
	facts := strings.Fields(map[string]string{
		"boolean": "16 - 0", "tinyint": "-6 3 0 10", "smallint": "5 5 0 10", "int": "4 10 0 10", "bigint": "-5 19 0 10", "float": "6 7 7 10", "double": "8 15 15 10",
		"decimal": "3 " + strconv.Itoa(t.Precision) + " " + strconv.Itoa(t.Scale) + " 10", "char": "1 " + strconv.Itoa(t.Length), "varchar": "12 " + strconv.Itoa(t.Length),
		"string": "12 2147483647", "binary": "-2 2147483647", "date": "91 10", "timestamp": "93 29 9", "array": "2003", "map": "2000", "struct": "2002",
	}[name])
	row := map[string]string{"TYPE_NAME": t.String(), "DATA_TYPE": "1111"}
	if t.IsPrimitive() {
		row["TYPE_NAME"] = strings.ToUpper(name)
	}
	for i, fact := range facts {
		if fact != "-" {
			row[[]string{"DATA_TYPE", "COLUMN_SIZE", "DECIMAL_DIGITS", "NUM_PREC_RADIX"}[i]] = fact
		}
	}
	return row
}

// listMatching gives the rows that describe makes of each matching table in any database. A name that a row lacks is null.
func (s *Session) listMatching(ctx context.Context, names, pattern string, describe func(*catalog.Table) ([]map[string]string, error)) error {
	matcher, err := regexp.Compile("(?is)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil {
		return err
	}
	s.result = result{header: strings.Fields(names)}
	databases, err := s.catalog.Databases(ctx)
	if err == nil {
		err = s.deliverLines(nil)
	}
	for i := 0; err == nil && i < len(databases); i++ {
		var tables []string
		tables, err = s.catalog.Tables(ctx, databases[i])
		for _, name := range tables {
			if err == nil && matcher.MatchString(name) {
				err = s.deliverDescribed(ctx, databases[i], name, describe)
			}
		}
	}
	return err
}

func (s *Session) deliverDescribed(ctx context.Context, database, name string, describe func(*catalog.Table) ([]map[string]string, error)) error {
	table, err := s.catalog.Table(ctx, database, name)
	if table == nil {
		return err
	}
	rows, err := describe(table)
	for _, row := range rows {
		row["TABLE_SCHEM"], row["TABLE_NAME"] = database, name
		fields := make([][]byte, len(s.result.header))
		for i, column := range s.result.header {
			if value, ok := row[column]; ok {
				fields[i] = []byte(value)
			}
		}
		if err := s.Results.Row(fields); err != nil {
			return err
		}
	}
	return err
}
