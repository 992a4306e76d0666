// Package jdbc reaches the relational database that a JDBC URL names, without Java.
//
// Rows cross this package as batches of text. A value is what toString gives for the object that a JDBC
// driver returns for its column's Class, except that a binary value is its own bytes. That form loses
// nothing, and is what most jobs write. Class.Decode and Class.Encode convert to and from typed vectors.
package jdbc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/vector"
)

// Product is a kind of database.
type Product string

// The products that have a driver. MySQL includes MariaDB.
const (
	MySQL      Product = "MySQL"
	PostgreSQL Product = "PostgreSQL"
	SQLite     Product = "SQLite"
	SQLServer  Product = "SQL Server"
	Oracle     Product = "Oracle"
)

// Database is where connections go, and the SQL that is spoken there. It is safe for concurrent use.
type Database struct {
	Product Product
	// Schema, if set, qualifies the names of tables.
	Schema string
	// DottedNames lets the name of a table start with its own schema and a dot.
	DottedNames bool

	// quotes holds the opening and the closing quote of a name. It is empty if names go unquoted.
	quotes string
	// The queries about tables take the schema, which may be empty. That for a key then takes the table.
	databasesQuery, tablesQuery, keyQuery string
	nowQuery                              string
	// marker starts a numbered parameter. If it is empty, each parameter is "?".
	marker  string
	connect func(context.Context) (link, error)
	// places has the servers or the file, as a Login's Guard takes them, and refusal is its answer.
	places  []string
	refusal error
}

// link is one driver's connection.
type link interface {
	// query passes each result of a statement to the reader. After a failure only close may be called.
	query(ctx context.Context, statement string, args []string, to *reader) error
	// execRows runs a statement once for every group of rows, whose values are its parameters, and counts the rows that it reaches.
	execRows(ctx context.Context, statement func(rows int) string, group int, columns []Column, rows *vector.Batch) (int64, error)
	begin(context.Context) (commit func() error, err error)
	close()
}

// Conn is one session, for one goroutine at a time. After any failure it can only be closed.
type Conn struct {
	*Database
	link link
	// Warn, if set, is told of values that lose something on their way.
	Warn func(error)
}

// Connect opens a session.
func (d *Database) Connect(ctx context.Context) (*Conn, error) {
	opened, err := d.connect(ctx)
	if err != nil {
		return nil, diag.Errorf("cannot connect to %s: %w", d.Product, err).
			WithHint("Check that the server runs, and the URL, the user and the password.")
	}
	conn := &Conn{Database: d, link: opened}
	if statement := d.Product.readOnlyStatement(); d.refusal != nil && statement != "" {
		if err := opened.query(ctx, statement, nil, &reader{conn: conn}); err != nil {
			conn.Close()
			return nil, conn.failure(ctx, err)
		}
	}
	return conn, nil
}

// Close ends the session, and so undoes a transaction that is open.
func (c *Conn) Close() { c.link.close() }

// QuoteName makes a column's name safe in a statement.
func (d *Database) QuoteName(name string) string {
	if d.quotes == "" {
		return name
	}
	return d.quotes[:1] + strings.ReplaceAll(name, d.quotes[1:], d.quotes[1:]+d.quotes[1:]) + d.quotes[1:]
}

// QuoteTable is QuoteName for a table, after the schema if there is one.
func (d *Database) QuoteTable(name string) string {
	parts := d.qualify(name)
	if parts[0] == "" {
		return d.QuoteName(parts[1])
	}
	return d.QuoteName(parts[0]) + "." + d.QuoteName(parts[1])
}

// qualify gives a table's schema, which may be empty, and its own name.
func (d *Database) qualify(table string) []string {
	if d.DottedNames && strings.Contains(table, ".") {
		return strings.SplitN(table, ".", 2)
	}
	return []string{d.Schema, table}
}

// QuoteNames lists columns, parted by commas.
func (d *Database) QuoteNames(columns []Column) string {
	return joined(columns, ", ", func(_ int, column Column) string { return d.QuoteName(column.Name) })
}

func joined(columns []Column, separator string, each func(int, Column) string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = each(i, column)
	}
	return strings.Join(parts, separator)
}

// Literal writes a number, a boolean, a date or a time in SQL. It refuses text that is no value of the class.
// For PostgreSQL, a Timestamp may have an offset.
func (d *Database) Literal(class Class, text string) (string, error) {
	if class.IsNumber() {
		class = BigDecimal
	}
	if wall, offset, found := cutOffset([]byte(text)); found && class == Timestamp && d.Product == PostgreSQL {
		if value, ok := class.Parse(nil, wall); ok {
			return "'" + string(appendOffset(value, offset)) + "'", nil
		}
	}
	value, ok := class.Parse(nil, []byte(text))
	switch text = string(value); {
	case !ok || class == String || class.IsBinary():
		return "", diag.Errorf("the value is no %s", class)
	case class == Boolean && d.Product != PostgreSQL:
		return string(booleanDigit(value)), nil
	case !class.IsTemporal():
		return text, nil
	case d.Product == Oracle && class == Date:
		return "DATE '" + text + "'", nil
	case d.Product == Oracle:
		return "TIMESTAMP '" + text + "'", nil
	case d.Product == SQLServer && class == Timestamp:
		// Only this form is read alike in every language.
		text = strings.Replace(text, " ", "T", 1)
	case d.Product == SQLite:
		text = shortestTime(text)
	}
	return "'" + strings.TrimSuffix(text, ".0") + "'", nil
}

// Comparable makes an expression of a class fit to be compared with a Literal, and for MIN and MAX.
func (d *Database) Comparable(class Class, expression string) string {
	if d.Product == SQLite && (class == Date || class == Timestamp) {
		return sqliteTimeFunction + class.String() + "(" + expression + ")"
	}
	return expression
}

// Query runs a statement. For each result, choose gets its columns and may change their classes. The rows then go to visit.
func (c *Conn) Query(ctx context.Context, statement string, choose func([]Column) error, visit func(*vector.Batch) error, args ...string) error {
	if err := c.mayRun(statement); err != nil {
		return err
	}
	return c.failure(ctx, c.link.query(ctx, statement, args, &reader{conn: c, choose: choose, visit: visit}))
}

var errOtherColumns = errors.New("the query no longer gives the same columns")

// Read is a faster Query, for one result whose columns an earlier query has given.
func (c *Conn) Read(ctx context.Context, query string, columns []Column, visit func(*vector.Batch) error) error {
	if err := c.mayRun(query); err != nil {
		return err
	}
	to := &reader{conn: c, visit: visit, choose: func(found []Column) error {
		if !slices.EqualFunc(found, columns, func(a, b Column) bool { return a.oid == b.oid }) {
			return errOtherColumns
		}
		copy(found, columns)
		return nil
	}}
	switch l := c.link.(type) {
	case *postgresLink:
		return c.failure(ctx, l.read(ctx, query, columns, to))
	case *driverLink:
		if l.socket != nil && l.socket.isPlain() && len(query) < mysqlLongestPacket-1 {
			return c.failure(ctx, l.socket.readMySQL(ctx, query, slices.Clone(columns), to))
		}
	}
	return c.failure(ctx, c.link.query(ctx, query, nil, to))
}

// callerError is a failure of the caller's code, which is not to be blamed on the database.
type callerError struct{ error }

func fromCaller(err error) error {
	if err == nil {
		return nil
	}
	return callerError{err}
}

func (c *Conn) failure(ctx context.Context, err error) error {
	switch own, isOwn := errors.AsType[callerError](err); {
	case err == nil:
		return nil
	case isOwn:
		return own.error
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return diag.Errorf("%s closed the connection", c.Product).WithHint("The server's log may say why.")
	}
	return diag.Errorf("%s says: %w", c.Product, withDetails(err))
}

// Values gives the whole of a small result, with nil for null and a string for all else.
func (c *Conn) Values(ctx context.Context, query string, args ...string) (columns []Column, rows [][]any, err error) {
	err = c.Query(ctx, query, func(found []Column) error { columns = found; return nil }, func(batch *vector.Batch) error {
		for row := range batch.Rows {
			values := make([]any, len(columns))
			for i, v := range batch.Columns {
				if !v.IsNull(row) {
					values[i] = string(v.Bytes(row))
				}
			}
			rows = append(rows, values)
		}
		return nil
	}, args...)
	return columns, rows, err
}

// Exec runs a statement that has no result.
func (c *Conn) Exec(ctx context.Context, statement string) error {
	_, _, err := c.Values(ctx, statement)
	return err
}

// Strings gives the first column of a small result, without its nulls.
func (c *Conn) Strings(ctx context.Context, query string, args ...string) (values []string, err error) {
	_, rows, err := c.Values(ctx, query, args...)
	for _, row := range rows {
		if len(row) > 0 && row[0] != nil {
			values = append(values, row[0].(string))
		}
	}
	return values, err
}

// one gives the value of a query for one.
func (c *Conn) one(ctx context.Context, query string, args ...string) (string, error) {
	values, err := c.Strings(ctx, query, args...)
	return append(values, "")[0], err
}

// Databases lists those of the server.
func (c *Conn) Databases(ctx context.Context) ([]string, error) {
	return c.Strings(ctx, c.databasesQuery)
}

// Tables lists those of the schema.
func (c *Conn) Tables(ctx context.Context) ([]string, error) {
	return c.Strings(ctx, c.tablesQuery, c.Schema)
}

// PrimaryKey lists the columns of a table's key, if it has one.
func (c *Conn) PrimaryKey(ctx context.Context, table string) ([]string, error) {
	return c.Strings(ctx, c.keyQuery, c.qualify(table)...)
}

// Now is the server's clock, as a Timestamp. Offsets is as for a Column.
func (c *Conn) Now(ctx context.Context, offsets bool) (now string, err error) {
	err = c.Query(ctx, c.nowQuery, func(found []Column) error {
		found[0].Class, found[0].Offsets = Timestamp, offsets
		return nil
	}, func(batch *vector.Batch) error {
		now = string(batch.Columns[0].Bytes(0))
		return nil
	})
	return now, err
}

// Count is the number of rows in a table.
func (c *Conn) Count(ctx context.Context, table string) (count int64, err error) {
	text, err := c.one(ctx, "SELECT COUNT(*) FROM "+c.QuoteTable(table))
	if err == nil {
		_, err = fmt.Sscan(text, &count)
	}
	return count, err
}

// Columns describes those of a table.
func (c *Conn) Columns(ctx context.Context, table string) ([]Column, error) {
	columns, _, err := c.Values(ctx, "SELECT t.* FROM "+c.QuoteTable(table)+" t WHERE 1 = 0")
	return columns, err
}

// Find gives the place of a column by its name, or else by that name in another letter case, or -1.
func Find(columns []Column, name string) int {
	if i := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}
