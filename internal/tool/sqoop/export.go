package sqoop

import (
	"cmp"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// export writes all rows in one transaction.
func (r *run) export() error {
	files, err := r.listInputs(r.get("export-dir"))
	if err != nil {
		return err
	}
	conn, err := r.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	rec, err := r.exportRecord(conn, files)
	if err != nil {
		return err
	}
	target, err := r.exportTarget(rec)
	if err != nil {
		return err
	}
	rows := r.readFiles(rec, files)
	undoable, err := conn.Undoable(r.ctx, target.Table)
	if err == nil && !undoable {
		// At least a fault in the files must show before the first row is written.
		err = rows(func(*vector.Batch) error { return nil })
	}
	if err != nil {
		return err
	}
	var sent, matched int64
	err = conn.Transaction(r.ctx, func() (err error) {
		if r.has("staging-table") {
			sent, err = r.writeStaged(conn, target, rows)
		} else {
			sent, matched, err = conn.Write(r.ctx, target, rows)
		}
		if err == nil && r.has("validate") {
			err = r.validate(conn, target.Table, sent)
		}
		return err
	})
	switch {
	case err != nil && !undoable:
		r.warnf("the engine of %s has no transactions, so the table may hold some of the rows", target.Table)
	case err == nil && target.Mode == jdbc.Update && matched < sent:
		r.warnf("--update-key matched %d rows, for %d records; --update-mode allowinsert adds the others", matched, sent)
	}
	if err == nil {
		r.say("Exported %d records.", sent)
	}
	return err
}

func (r *run) exportRecord(conn *jdbc.Conn, files []storage.Entry) (*record, error) {
	all, err := conn.Columns(r.ctx, r.get("table"))
	if err != nil {
		return nil, err
	}
	columns, err := r.chosenColumns(all)
	if err != nil {
		return nil, err
	}
	rec, err := r.newRecord(r.get("table"), columns)
	if err != nil || len(files) == 0 {
		return rec, err
	}
	rec.keepOffsets(jdbc.Column.HasZone)
	switch in := &rec.Input; {
	case !r.has("direct"):
	case conn.Product == jdbc.MySQL:
		// These are the rules of mysqlimport, to which Sqoop would pass the lines. No text is the byte 255.
		in.Letters, in.EncloseAll, in.Escape, in.NullString = true, false, cmp.Or(in.Escape, `\`), "\xff"
		if in.NullOther = "NULL"; in.Enclose != "" {
			in.NullString = "NULL"
		}
	case conn.Product == jdbc.PostgreSQL:
		return nil, diag.New(diag.Unsupported, "--direct with PostgreSQL, which reads files as CSV").
			WithHint(`Leave it out. The export uses COPY without it. For empty fields as nulls, add --input-null-string ''.`)
	}
	return rec, r.followHiveEscapes(&rec.Input, storage.Parent(files[0].URI))
}

func (r *run) exportTarget(rec *record) (jdbc.Target, error) {
	target := jdbc.Target{Table: rec.Table, Columns: rec.Columns}
	for _, name := range r.list("update-key") {
		i, err := findColumn(rec.Columns, name, "update-key")
		if err != nil {
			return target, err
		}
		if target.Keys, target.Mode = append(target.Keys, i), jdbc.Update; r.get("update-mode") == "allowinsert" {
			target.Mode = jdbc.Upsert
		}
	}
	if r.has("update-mode") && target.Mode == jdbc.Insert {
		r.warnf("--update-mode has no effect without --update-key")
	}
	return target, nil
}

// writeStaged fills the staging table, and then moves its rows.
func (r *run) writeStaged(conn *jdbc.Conn, target jdbc.Target, rows jdbc.Rows) (sent int64, err error) {
	name := r.get("staging-table")
	final, staging := conn.QuoteTable(target.Table), conn.QuoteTable(name)
	if r.has("clear-staging-table") {
		err = conn.Exec(r.ctx, "DELETE FROM "+staging)
	} else if count, failure := conn.Count(r.ctx, name); failure != nil || count > 0 {
		err = cmp.Or[error](failure, diag.Errorf("the staging table %s is not empty", name).WithHint("Add --clear-staging-table."))
	}
	if target.Table = name; err == nil {
		sent, _, err = conn.Write(r.ctx, target, rows)
	}
	columns := conn.QuoteNames(target.Columns)
	for _, statement := range []string{"INSERT INTO " + final + " (" + columns + ") SELECT " + columns + " FROM " + staging, "DELETE FROM " + staging} {
		if err == nil {
			err = conn.Exec(r.ctx, statement)
		}
	}
	return sent, err
}
