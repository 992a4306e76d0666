package jdbc

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/vector"
)

// Mode says what a row does to a table.
type Mode uint8

const (
	// Insert adds the row.
	Insert Mode = iota
	// Update changes the rows that have its keys, if any.
	Update
	// Upsert changes those, or else adds the row. MySQL goes by the table's own unique keys.
	Upsert
)

// Target is where rows go.
type Target struct {
	Table   string
	Columns []Column
	Mode    Mode
	// Keys are places in Columns.
	Keys []int
}

// Rows passes batches to emit, and returns its error as it is.
type Rows func(emit func(*vector.Batch) error) error

// Transaction runs change, and commits unless it fails.
func (c *Conn) Transaction(ctx context.Context, change func() error) error {
	if c.refusal != nil {
		return c.refusal
	}
	commit, err := c.link.begin(ctx)
	if err != nil {
		return c.failure(ctx, err)
	}
	if err := change(); err != nil {
		return err
	}
	return c.failure(ctx, commit())
}

// Undoable reports whether a transaction covers a table. It does not for MyISAM.
func (c *Conn) Undoable(ctx context.Context, table string) (undoable bool, err error) {
	if undoable = true; c.Product == MySQL {
		undoable, _, err = c.mysqlEngine(ctx, table)
	}
	return undoable, err
}

// Write sends rows, through the database's bulk loader where that acts as INSERT does. Call it inside a Transaction.
// It counts the rows that were sent, and for Update, those of the table that they matched.
func (c *Conn) Write(ctx context.Context, target Target, rows Rows) (sent, matched int64, err error) {
	counted := func(emit func(*vector.Batch) error) error {
		return rows(func(batch *vector.Batch) error {
			sent += int64(batch.Rows)
			return emit(batch)
		})
	}
	loadable := false
	switch {
	case target.Mode != Insert:
	case c.Product == MySQL:
		_, loadable, err = c.mysqlEngine(ctx, target.Table)
	case c.Product == PostgreSQL:
		loadable, err = c.postgresLoadable(ctx, target.Table)
	}
	switch {
	case err != nil:
	case loadable:
		err = c.load(ctx, target, counted, func() int64 { return sent })
	default:
		matched, err = c.runStatements(ctx, target, counted)
	}
	return sent, matched, err
}

func (c *Conn) runStatements(ctx context.Context, target Target, rows Rows) (matched int64, err error) {
	// The keys come last among the parameters.
	var order []int
	for i := range target.Columns {
		if !slices.Contains(target.Keys, i) {
			order = append(order, i)
		}
	}
	if len(order) == 0 && target.Mode == Update {
		return 0, diag.Errorf("every column is a key, so there is nothing to update")
	}
	order = append(order, target.Keys...)
	columns, ordered := make([]Column, len(order)), &vector.Batch{Columns: make([]*vector.Vector, len(order))}
	for i, from := range order {
		columns[i] = target.Columns[from]
	}
	group := 1
	if c.Product == MySQL && target.Mode != Update {
		group = max(1, 10_000/len(columns))
	}
	statement := func(rows int) string { return c.statement(target, columns, rows) }
	err = rows(func(batch *vector.Batch) error {
		for i, from := range order {
			ordered.Columns[i] = batch.Columns[from]
		}
		ordered.Rows = batch.Rows
		reached, err := c.link.execRows(ctx, statement, group, columns, ordered)
		matched += reached
		return c.failure(ctx, err)
	})
	return matched, err
}

// statement is the SQL for some rows of columns that end with the keys.
func (d *Database) statement(target Target, columns []Column, rows int) string {
	table, split := d.QuoteTable(target.Table), len(columns)-len(target.Keys)
	values, keys := columns[:split], columns[split:]
	parameter := func(i int, _ Column) string {
		if d.marker == "" {
			return "?"
		}
		return fmt.Sprint(d.marker, i+1)
	}
	// each joins a pattern, in which %[1]s is a column's name and %[2]s its parameter.
	each := func(some []Column, first int, pattern, separator string) string {
		return joined(some, separator, func(i int, column Column) string {
			return fmt.Sprintf(pattern, d.QuoteName(column.Name), parameter(first+i, column))
		})
	}
	row := "(" + joined(columns, ", ", parameter) + ")"
	insert := "INSERT INTO " + table + " (" + d.QuoteNames(columns) + ") VALUES " + row + strings.Repeat(", "+row, rows-1)
	switch {
	case target.Mode == Insert:
		return insert
	case target.Mode == Update:
		return "UPDATE " + table + " SET " + each(values, 0, "%s = %s", ", ") + " WHERE " + each(keys, split, "%s = %s", " AND ")
	case d.Product == MySQL:
		return insert + " ON DUPLICATE KEY UPDATE " + each(columns, 0, "%[1]s = VALUES(%[1]s)", ", ")
	case d.Product == PostgreSQL, d.Product == SQLite:
		return insert + " ON CONFLICT (" + d.QuoteNames(keys) + ") DO UPDATE SET " + each(columns, 0, "%[1]s = EXCLUDED.%[1]s", ", ")
	}
	from, end, update := " FROM DUAL", "", ""
	if d.Product == SQLServer {
		from, end = "", ";"
	}
	if len(values) > 0 {
		update = " WHEN MATCHED THEN UPDATE SET " + each(values, 0, "t.%[1]s = s.%[1]s", ", ")
	}
	return "MERGE INTO " + table + " t USING (SELECT " + each(columns, 0, "%[2]s AS %[1]s", ", ") + from + ") s ON (" + each(keys, 0, "t.%[1]s = s.%[1]s", " AND ") + ")" +
		update + " WHEN NOT MATCHED THEN INSERT (" + d.QuoteNames(columns) + ") VALUES (" + each(columns, 0, "s.%[1]s", ", ") + ")" + end
}

var errLoadEnded = errors.New("the load has ended")

// load encodes rows on another goroutine, while the server takes the earlier ones.
func (c *Conn) load(ctx context.Context, target Target, rows Rows, sent func() int64) error {
	from, to := io.Pipe()
	encoded := make(chan error, 1)
	go func() {
		var err error
		defer func() { encoded <- err; to.CloseWithError(err) }()
		defer diag.Recover(&err)
		hexPrefix, lines := "", []byte(nil)
		if c.Product == PostgreSQL {
			hexPrefix = `\\x`
		}
		err = rows(func(batch *vector.Batch) error {
			lines = appendLoadLines(lines[:0], target.Columns, batch, hexPrefix)
			_, err := to.Write(lines)
			return err
		})
	}()
	var err error
	if c.Product == MySQL {
		err = c.loadMySQL(ctx, target, from, sent)
	} else {
		err = c.loadPostgres(ctx, target, from)
	}
	from.CloseWithError(errLoadEnded)
	if failure := <-encoded; failure != nil && !errors.Is(failure, errLoadEnded) {
		return failure
	} else if err == nil {
		return failure
	}
	return cmp.Or(ctx.Err(), c.failure(ctx, err))
}

// appendLoadLines writes the text that both COPY and LOAD DATA read.
func appendLoadLines(dst []byte, columns []Column, batch *vector.Batch, hexPrefix string) []byte {
	for row := range batch.Rows {
		for i, v := range batch.Columns {
			switch column := &columns[i]; {
			case v.IsNull(row):
				dst = append(dst, `\N`...)
			case column.Class == String:
				dst = appendLoadEscaped(dst, v.Bytes(row))
			default:
				dst = appendForServer(dst, column, v.Bytes(row), hexPrefix)
			}
			dst = append(dst, '\t')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst
}

func appendLoadEscaped(dst, text []byte) []byte {
	start := 0
	for i, c := range text {
		if c > '\r' && c != '\\' {
			continue
		}
		if at := strings.IndexByte("\t\n\r\\", c); at >= 0 {
			dst, start = append(append(dst, text[start:i]...), '\\', `tnr\`[at]), i+1
		}
	}
	return append(dst, text[start:]...)
}

// appendForServer gives a value as the server reads it from text.
func appendForServer(dst []byte, column *Column, value []byte, hexPrefix string) []byte {
	switch {
	case column.Class == Boolean:
		return append(dst, booleanDigit(value)...)
	case column.Class.IsBinary():
		return hex.AppendEncode(append(dst, hexPrefix...), value)
	case column.quirk == postgresMoney:
		if grown, ok := BigDecimal.Parse(dst, value); ok {
			return grown
		}
	}
	return append(dst, value...)
}
