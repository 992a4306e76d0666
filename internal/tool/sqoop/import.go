package sqoop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// conditions is where a query takes the condition of each split.
const conditions = "$CONDITIONS"

// transfer is the import of one table or query.
type transfer struct {
	*run
	*record
	conn *jdbc.Conn
	// all has every column of the table, and keys names those of its primary key.
	all  []jdbc.Column
	keys []string
	// filters are the conditions that every row meets.
	filters []string
	// mayEscape says that the Hive table is new, and mustEscape that a value has been found to hold a delimiter.
	mayEscape, mustEscape bool
}

func (r *run) importOne() error {
	conn, err := r.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	return r.importTable(conn, r.get("table"))
}

func (r *run) importAll() error {
	conn, err := r.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	tables, err := conn.Tables(r.ctx)
	for _, table := range tables {
		if slices.Contains(r.list("exclude-tables"), table) {
			r.say("Skipping table: %s", table)
			continue
		}
		r.say("Importing table: %s", table)
		if err := r.importTable(conn, table); err != nil {
			return err
		}
	}
	return err
}

// newTransfer finds the columns of a table, or of --query if there is none.
func (r *run) newTransfer(conn *jdbc.Conn, table string) (t *transfer, err error) {
	t = &transfer{run: r, conn: conn}
	switch query := r.get("query"); {
	case table != "":
		if t.all, err = conn.Columns(r.ctx, table); err == nil {
			t.keys, err = conn.PrimaryKey(r.ctx, table)
		}
		if where := r.get("where"); strings.TrimSpace(where) != "" {
			t.filters = []string{"( " + where + " )"}
		}
	default:
		if r.has("where") {
			r.warnf("--where has no effect on a --query")
		}
		if (r.mappers() > 1 || r.has("incremental")) && orBesideConditions(query) {
			r.warn(diag.New(diag.Warning, "the query has an OR beside %s, so rows may be imported more than once", conditions).
				WithHint("Write it as WHERE (a OR b) AND %s.", conditions))
		}
		t.all, err = t.describeQuery()
	}
	if err != nil {
		return nil, err
	}
	columns, err := r.chosenColumns(t.all)
	if err == nil {
		t.record, err = r.newRecord(table, columns)
	}
	return t, err
}

func (t *transfer) describeQuery() ([]jdbc.Column, error) {
	query := t.query("1 = 0")
	if t.conn.Product == jdbc.SQLite {
		// Only a value tells the type of an expression.
		query = "SELECT * FROM (" + t.query("1 = 1") + ") LIMIT 1"
	}
	columns, _, err := t.conn.Values(t.ctx, query)
	if err == nil && len(columns) == 0 {
		err = diag.Errorf("the query gives no columns")
	}
	return columns, err
}

// chosenColumns applies --columns.
func (r *run) chosenColumns(all []jdbc.Column) (chosen []jdbc.Column, err error) {
	if len(r.list("columns")) == 0 {
		return slices.Clone(all), nil
	}
	for _, name := range r.list("columns") {
		i, err := findColumn(all, name, "columns")
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// query is --query with the filters and a condition in place.
func (t *transfer) query(condition string) string {
	return strings.ReplaceAll(strings.TrimRight(t.get("query"), "; \t\r\n"), conditions, "("+t.where(condition)+")")
}

func (t *transfer) where(condition string) string {
	return strings.Join(append(slices.Clip(t.filters), "( "+condition+" )"), " AND ")
}

// selectFrom is a query for some expressions over the rows that meet a condition.
func (t *transfer) selectFrom(expressions, condition string) string {
	if t.Table == "" {
		return "SELECT " + expressions + " FROM (" + t.query(condition) + ") t1"
	}
	return "SELECT " + expressions + " FROM " + t.conn.QuoteTable(t.Table) + " WHERE " + t.where(condition)
}

func (r *run) importTable(conn *jdbc.Conn, table string) error {
	t, err := r.newTransfer(conn, table)
	if err == nil {
		err = t.followDirect()
	}
	if err != nil {
		return err
	}
	lastValue, isNew, err := t.limitToNewRows()
	if err != nil {
		return err
	}
	if !isNew {
		r.say("No new rows detected since last import.")
		return nil
	}
	files := r.Storage
	if r.receipt != "" && lastValue != "" {
		files = files.WithReceipt(r.receipt, lastValue)
	}
	rows, err := t.attempt(files)
	if cause, holdsDelimiter := errors.AsType[delimiterError](err); holdsDelimiter && t.mayEscape {
		t.mustEscape = true
		rows, err = t.attempt(files)
	} else if holdsDelimiter && r.has("hive-import") {
		err = explainForHive(cause)
	}
	if err == nil && r.receipt != "" && lastValue != "" {
		// A destination that is not made of files has not set it.
		if stored, _, _ := files.Receipt(r.receipt); stored != lastValue {
			err = files.SetReceipt(r.receipt, lastValue)
		}
	}
	if err != nil {
		return err
	}
	r.say("Retrieved %d records.", rows)
	if lastValue != "" && r.receipt == "" {
		r.say("The next import of new rows takes:\n --incremental %s\n  --check-column %s\n  --last-value %s", r.get("incremental"), r.get("check-column"), lastValue)
	}
	// It is too late for Ctrl-C.
	if err := r.saveClass(context.WithoutCancel(r.ctx), t.record); err != nil {
		r.warnf("the import is complete, but its columns are not noted for sqoop merge: %w", err)
	}
	return nil
}

// followDirect prints values as mysqldump does, where Sqoop would run that.
func (t *transfer) followDirect() error {
	switch {
	case !t.has("direct") || t.Table == "":
	case t.conn.Product == jdbc.PostgreSQL:
		return diag.New(diag.Unsupported, "--direct with PostgreSQL, which prints values as psql does").WithHint("Leave it out. The import is as fast without it.")
	case t.conn.Product != jdbc.MySQL || t.has("columns"):
	case t.fileKind() != textFile:
		return diag.Errorf("--direct with MySQL writes only text")
	default:
		t.Output.NullString, t.Output.NullOther = "NULL", "NULL"
		for i, column := range t.Columns {
			if !column.Class.IsBinary() {
				t.Columns[i].Verbatim, t.Columns[i].Class = true, jdbc.String
			}
		}
	}
	return nil
}

// targetDir is empty for a query that has none.
func (t *transfer) targetDir() string {
	if t.has("warehouse-dir") && t.Table != "" {
		return strings.TrimSuffix(t.get("warehouse-dir"), "/") + "/" + t.Table
	}
	return cmp.Or(t.get("target-dir"), t.Table)
}

// destination begins the place that the options send rows to.
func (t *transfer) destination() (destination, error) {
	if t.has("hbase-table") {
		return t.beginHBase()
	}
	if t.fileKind() != textFile {
		t.keepOffsets(jdbc.Column.HasZone)
	}
	if t.has("merge-key") && (t.get("incremental") != "lastmodified" || t.has("append")) {
		t.warnf("--merge-key has no effect, except with --incremental lastmodified and no --append")
	}
	l, err := t.newLayout(t.record, t.fileKind())
	if err != nil {
		return nil, err
	}
	if len(t.keys) > 0 {
		l.key = max(0, jdbc.Find(t.Columns, t.keys[0]))
	}
	if t.has("hive-import") {
		return t.beginHive(l)
	}
	for _, option := range []string{"hive-table", "hive-database", "hive-overwrite", "create-hive-table", "hive-partition-key", "map-column-hive", "external-table-dir"} {
		if t.has(option) {
			t.warnf("--%s has no effect without --hive-import", option)
		}
	}
	path := t.targetDir()
	_, missing := t.Storage.Stat(path)
	switch mode := t.get("incremental"); {
	case t.has("append") || mode == "append":
		return t.beginFolder(l, path, storage.Append)
	case t.has("delete-target-dir"):
		return t.beginFolder(l, path, storage.Overwrite)
	case mode != "lastmodified" || missing != nil:
		return t.beginFolder(l, path, storage.CreateNew)
	case !t.has("merge-key"):
		return nil, diag.Errorf("--merge-key or --append is required when using --incremental lastmodified and the output directory exists")
	}
	// What this import wrote before is read as it was written.
	if l.Input.NullString, l.Input.NullOther = l.Output.NullString, l.Output.NullOther; !t.hasDelimiters("input-") {
		l.Input = l.Output
	}
	return t.beginMerge(l, path, path, storage.Overwrite)
}

// attempt copies all rows and commits them, or leaves everything as it was.
func (t *transfer) attempt(files *storage.Namespace) (int64, error) {
	to, err := t.destination()
	if err != nil {
		return 0, err
	}
	defer to.abort()
	splits, err := t.splits()
	if err != nil {
		return 0, err
	}
	var rows atomic.Int64
	err = stoppable.Each(t.ctx, len(splits), min(t.mappers(), maxConnections), func(ctx context.Context, task int) (err error) {
		defer diag.Recover(&err)
		return t.copySplit(ctx, splits[task], to, task, &rows)
	})
	if err != nil {
		return 0, err
	}
	if t.has("validate") {
		if err := t.validate(t.conn, t.Table, rows.Load()); err != nil {
			return 0, err
		}
	}
	return rows.Load(), to.commit(files)
}

// maxConnections bounds the tasks that run at once.
const maxConnections = 16

func (c *command) mappers() int {
	count, _ := strconv.Atoi(c.getOr("num-mappers", "4"))
	return min(max(count, 1), maxSplits)
}

func (t *transfer) copySplit(ctx context.Context, split split, to destination, task int, rows *atomic.Int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	conn, err := t.connectTo(t.conn.Database)
	if err != nil {
		return err
	}
	defer conn.Close()
	file, err := to.part(task)
	if err != nil {
		return err
	}
	for _, condition := range split {
		if err == nil {
			err = conn.Read(ctx, t.rowsQuery(condition), t.Columns, func(batch *vector.Batch) error {
				rows.Add(int64(batch.Rows))
				return file.write(batch)
			})
		}
	}
	if failure, ok := errors.AsType[*diag.Error](err); ok && failure.Kind == diag.BadData && failure.Hint == "" {
		err = failure.WithHint("--map-column-java COLUMN=String takes any value as the database prints it.")
	}
	return cmp.Or(err, file.close())
}

func (t *transfer) rowsQuery(condition string) string {
	if t.Table == "" && !t.has("columns") {
		return t.query(condition)
	}
	return t.selectFrom(t.conn.QuoteNames(t.Columns), condition)
}

func (r *run) validate(conn *jdbc.Conn, table string, copied int64) error {
	count, err := conn.Count(r.ctx, table)
	if err == nil && count != copied {
		err = diag.New(diag.BadData, "Validation failed: %s has %d rows, and %d were copied", table, count, copied)
	}
	return err
}
