package descriptor

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// connect goes by the URL alone, so the option driver is not needed.
func (s *Stores) connect(ctx context.Context, u *use) (*jdbc.Conn, error) {
	login := jdbc.Login{URL: u.location(), User: option[string](u, "user"), Password: option[string](u, "password"), Dir: s.Host.Dir, Guard: s.Settings.MayWrite}
	if u.err != nil {
		return nil, u.err
	}
	if s.Storage.IsRehearsal() {
		return nil, cmp.Or(checkURL(login), storage.ErrRehearsal)
	}
	database, err := jdbc.Open(login)
	if err != nil {
		return nil, err
	}
	conn, err := database.Connect(ctx)
	if err == nil {
		conn.Warn = func(warning error) { diag.Print(s.Host.Stderr, warning) }
	}
	return conn, err
}

// checkURL connects to nothing. It leaves out SQLite's, whose file would have to be there.
func checkURL(login jdbc.Login) (err error) {
	if !strings.HasPrefix(login.URL, "jdbc:sqlite:") {
		_, err = jdbc.Open(login)
	}
	return err
}

// query follows JdbcInputAdapter: a record for each row, in which a name that has no small letter is put in lower case.
func (s *Stores) query(ctx context.Context, u *use, emit func(value) error) error {
	statement, err := required[string]("the option query", get(u.options, "query"))
	u.fail(err)
	conn, err := s.connect(ctx, u)
	if err != nil {
		return err
	}
	defer conn.Close()
	var columns []jdbc.Column
	return conn.Query(ctx, statement, func(found []jdbc.Column) error {
		columns = slices.Clone(found)
		for i, column := range columns {
			if column.Name == strings.ToUpper(column.Name) {
				columns[i].Name = strings.ToLower(column.Name)
			}
			if slices.ContainsFunc(columns[:i], func(earlier jdbc.Column) bool { return earlier.Name == columns[i].Name }) {
				return diag.Errorf("the query gives two columns named %s", column.Name).WithHint("Rename one with AS.")
			}
		}
		return nil
	}, func(batch *vector.Batch) (err error) {
		for row := 0; row < batch.Rows && err == nil; row++ {
			r := make(record, len(columns))
			for i, column := range columns {
				if r[i].Name = column.Name; err == nil && !batch.Columns[i].IsNull(row) {
					r[i].Value, err = fromSQL(column.Class, batch.Columns[i].Bytes(row))
				}
			}
			if err == nil {
				err = emit(r)
			}
		}
		return err
	})
}

func fromSQL(class jdbc.Class, text []byte) (value, error) {
	switch {
	case class == jdbc.Boolean:
		return string(text) == "true", nil
	case class == jdbc.Integer, class == jdbc.Long:
		return strconv.ParseInt(string(text), 10, 64)
	case class.IsNumber():
		return jaqlfn.ParseDecimal(string(text))
	case class.IsTemporal():
		millis, _, ok := class.Millis(text)
		if !ok {
			return nil, diag.New(diag.BadData, "%q is not a date", text)
		}
		return jaqlfn.Date(millis), nil
	case class.IsBinary():
		return append([]byte{}, text...), nil
	}
	return string(text), nil
}

func appendSQL(dst []byte, class jdbc.Class, v value) (_ []byte, ok bool) {
	var text []byte
	switch v := v.(type) {
	case []byte:
		return append(dst, v...), class.IsBinary()
	case vector.Zoned:
		if class.IsTemporal() {
			return class.AppendMillis(dst, v.Millis, -1), true
		}
	case vector.BigNumber:
		text = javalike.BigDecimal(v).AppendPlain(nil)
	}
	if text == nil {
		text = jaqlfn.AppendText(nil, v)
	}
	if class == jdbc.String || class.IsBinary() {
		return append(dst, text...), true
	}
	return class.Parse(dst, text)
}

// insertRows is how many rows go to the database at a time.
const insertRows = 1024

// insert adds a row to the option table for each record, in one transaction. The option columns may leave some to their defaults.
func (j *job) insert(ctx context.Context) error {
	table, err := required[string]("the option table", get(j.use.options, "table"))
	j.fail(err)
	listed := option[[]value](j.use, "columns")
	conn, err := j.connect(ctx, j.use)
	if err != nil {
		return err
	}
	defer conn.Close()
	all, err := conn.Columns(ctx, table)
	if err = cmp.Or(conn.MayWrite(), err); err != nil {
		return err
	}
	target := jdbc.Target{Table: table}
	for _, given := range listed {
		name, _ := given.(string)
		if jdbc.Find(all, name) < 0 {
			return diag.Errorf("the table %s has no column %s", table, brief(given))
		}
		target.Columns = append(target.Columns, all[jdbc.Find(all, name)])
	}
	if listed == nil {
		target.Columns = all
	}
	return conn.Transaction(ctx, func() error {
		_, _, err := conn.Write(ctx, target, func(emit func(*vector.Batch) error) error {
			batch := jdbc.NewBatch(target.Columns)
			err := j.each(appendBinaryRow, func(serialized []byte) error {
				row, err := coder{}.decode(serialized, nil)
				if err == nil {
					err = addSQLRow(batch, target, row)
				}
				if err != nil || batch.Rows < insertRows {
					return err
				}
				defer batch.Clear()
				return emit(batch)
			})
			if err != nil || batch.Rows == 0 {
				return err
			}
			return emit(batch)
		})
		return err
	})
}

func addSQLRow(batch *vector.Batch, target jdbc.Target, row value) error {
	r, err := required[record]("a row for a database", row)
	if err != nil {
		return err
	}
	for _, column := range batch.Columns {
		column.SetNull(column.Grow(1))
	}
	for _, field := range r {
		place := jdbc.Find(target.Columns, field.Name)
		if place < 0 {
			return diag.Errorf("the field %s is not among the columns that are written to %s", field.Name, target.Table)
		}
		if cells, class := batch.Columns[place], target.Columns[place].Class; field.Value != nil {
			grown, ok := appendSQL(cells.Data(), class, field.Value)
			if !ok {
				return diag.New(diag.BadData, "the field %s is %s, and its column takes a %s", field.Name, brief(field.Value), class)
			}
			cells.SetAppended(batch.Rows, grown)
			cells.WritableNulls()[batch.Rows] = false
		}
	}
	batch.Rows++
	return nil
}
