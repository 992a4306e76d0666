package jdbc

import (
	"context"
	"database/sql/driver"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

// sqliteFile never creates its file, so a misspelt name is an error.
type sqliteFile string

func (f sqliteFile) Driver() driver.Driver { return &sqlite.Driver{} }

func (f sqliteFile) Connect(context.Context) (driver.Conn, error) {
	if _, err := os.Stat(string(f)); err != nil {
		return nil, err
	}
	name := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(string(f))), RawQuery: "_pragma=busy_timeout(60000)&_txlock=immediate"}
	var engine sqlite.Driver
	for _, class := range []Class{Date, Timestamp} {
		err := engine.RegisterDeterministicScalarFunction(sqliteTimeFunction+class.String(), 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			return comparableTime(class, args[0]), nil
		})
		if err != nil {
			return nil, err
		}
	}
	return engine.Open(name.String())
}

// sqliteTimeFunction, with the name of a class after it, is comparableTime in SQL.
const sqliteTimeFunction = "sengi"

// comparableTime gives each time one spelling, since SQLite compares what was stored: milliseconds, or text with a T or with needless zeros.
func comparableTime(class Class, stored driver.Value) driver.Value {
	switch stored := stored.(type) {
	case int64:
		return shortestTime(string(class.AppendMillis(nil, stored, -1)))
	case string:
		if len(stored) == len("yyyy-mm-dd hh:mm") {
			stored += ":00"
		}
		if text, result := appendTemporal(nil, class, []byte(stored)); result <= altered {
			return shortestTime(string(text))
		}
	}
	return stored
}

func shortestTime(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, ".0"), " 00:00:00")
}

func openSQLite(login Login, rest string) (*Database, error) {
	name, _, _ := strings.Cut(strings.TrimPrefix(rest, "file:"), "?")
	if name == "" {
		return nil, malformed("jdbc:sqlite:FILE")
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(login.Dir, name)
	}
	return &Database{
		Product: SQLite, places: []string{name}, quotes: `""`, nowQuery: "SELECT CURRENT_TIMESTAMP",
		databasesQuery: "SELECT name FROM pragma_database_list",
		tablesQuery:    "SELECT name FROM pragma_table_list WHERE schema = COALESCE(NULLIF(?, ''), 'main') AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name",
		keyQuery:       "SELECT name FROM pragma_table_info(?2, COALESCE(NULLIF(?1, ''), 'main')) WHERE pk > 0 ORDER BY pk",
		connect:        connectDriver(SQLite, sqliteFile(name), describeSQLite),
	}, nil
}

// describeSQLite goes by the declared type, and for an expression, by its first value.
func describeSQLite(rows driver.Rows, i int, first driver.Value) Column {
	return describeByName(rows, i, func(declared string) Type {
		if declared == "" {
			switch first.(type) {
			case int64:
				return TypeBigInt
			case float64:
				return TypeDouble
			}
		}
		for _, rule := range [...]struct {
			part string
			is   Type
		}{
			{"BOOL", TypeBit}, {"INT", TypeBigInt}, {"DATETIME", TypeTimestamp}, {"TIMESTAMP", TypeTimestamp}, {"DATE", TypeDate}, {"TIME", TypeTime},
			{"BLOB", TypeVarBinary}, {"BINARY", TypeVarBinary}, {"REAL", TypeDouble}, {"FLOA", TypeDouble}, {"DOUB", TypeDouble},
			{"DECIMAL", TypeDecimal}, {"NUMERIC", TypeNumeric},
		} {
			if strings.Contains(declared, rule.part) {
				return rule.is
			}
		}
		return TypeVarChar
	})
}
