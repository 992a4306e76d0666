package sqoop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/storage"
)

// hiveTable is a destination whose files wait in the scratch folder until Hive loads them.
type hiveTable struct {
	*folder
	t              *transfer
	database, name string
	create         string
}

func (t *transfer) hiveName() (database, name string, err error) {
	database, name = t.getOr("hive-database", catalog.DefaultDatabase), t.getOr("hive-table", t.Table)
	if before, after, qualified := strings.Cut(name, "."); qualified {
		database, name = before, after
	}
	if name == "" {
		err = diag.Errorf("When importing a query to Hive, you must specify --hive-table")
	}
	return strings.ToLower(database), strings.ToLower(name), err
}

// findHiveTable gives nil if there is none.
func (r *run) findHiveTable(database, name string) (*catalog.Table, error) {
	tables := catalog.Joined(r.Settings, r.Storage)
	defer tables.Close()
	return tables.Table(r.ctx, database, name)
}

func (t *transfer) beginHive(l *layout) (_ destination, err error) {
	h := &hiveTable{t: t}
	if h.database, h.name, err = t.hiveName(); err != nil {
		return nil, err
	}
	existing, err := t.findHiveTable(h.database, h.name)
	if err == nil {
		err = t.checkHiveImport(existing)
	}
	if err == nil {
		err = t.fitToTable(l, existing)
	}
	if err == nil {
		h.create, err = t.createStatement(l, h.database, h.name)
	}
	if err != nil {
		return nil, err
	}
	scratch, err := t.scratchURI()
	if err == nil {
		h.folder, err = t.beginFolder(l, scratch, storage.CreateNew)
	}
	if err != nil {
		return nil, err
	}
	h.bare = true
	return h, nil
}

func (t *transfer) checkHiveImport(existing *catalog.Table) error {
	switch {
	case existing != nil && t.has("create-hive-table"):
		return diag.Errorf("Table %s already exists", existing.FullName()).WithHint("Leave out --create-hive-table, or drop the table.")
	case t.targetDir() == "" || t.has("delete-target-dir") || t.has("append") || t.has("incremental") || t.fileKind() == parquetFile:
		return nil
	}
	if entry, err := t.Storage.Stat(t.targetDir()); err == nil {
		return folderExists(entry.URI)
	}
	return nil
}

// hiveText reads the delimiter and the escape of a table of delimited text. crlf says that line ends can be escaped.
func hiveText(table *catalog.Table) (field, escape string, crlf, isText bool) {
	property := func(key string) string { return cmp.Or(table.Properties[key], table.Storage.SerDeProperties[key]) }
	field = string(rune(serde.SeparatorByte(cmp.Or(property("field.delim"), property("serialization.format")), 1)))
	if property("escape.delim") != "" {
		escape = string(rune(serde.SeparatorByte(property("escape.delim"), '\\')))
	}
	return field, escape, strings.EqualFold(property("serialization.escape.crlf"), "true"), strings.HasSuffix(table.Storage.SerDe, "LazySimpleSerDe")
}

// fitToTable decides on escapes. A new table has them once a value needs them, or if later imports are to come.
func (t *transfer) fitToTable(l *layout, table *catalog.Table) error {
	out := &l.Output
	if l.kind != textFile {
		return nil
	}
	if t.mayEscape = table == nil; table == nil {
		if l.forHive = true; t.mustEscape || t.has("incremental") {
			out.Letters, out.Escape = true, cmp.Or(out.Escape, `\`)
		}
		return nil
	}
	field, escape, _, isText := hiveText(table)
	switch l.forHive = isText; {
	case !isText:
	case field != out.Field && len(l.Columns) > 1:
		return diag.Errorf("the table %s parts its fields by %q, and this import by %q", table.FullName(), field, out.Field).
			WithHint("Add --fields-terminated-by '%s'.", octal(field))
	case escape != "":
		// Hive reads escaped line ends whatever the table says of writing them.
		out.Letters, out.Escape = true, escape
	}
	for i, column := range table.Columns {
		if from := jdbc.Find(l.Columns, column.Name); isText && from >= 0 && from != i {
			t.warn(diag.New(diag.Warning, "%s is column %d of this import, and column %d of the table %s", column.Name, from+1, i+1, table.FullName()).
				WithHint("Hive goes by position. Give --columns in the table's order."))
			break
		}
	}
	return nil
}

func octal(character string) string { return fmt.Sprintf(`\%03o`, character[0]) }

func hiveIdentifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// hiveString also hides what Hive's shell would substitute or cut at.
func hiveString(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "$", `\044`, ";", `\073`).Replace(text) + "'"
}

// hiveType follows HiveTypes, and is empty for a type that has no rule.
func hiveType(column jdbc.Column) string {
	switch class := column.Type.Class(); {
	case column.Type == jdbc.TypeTinyInt:
		return "TINYINT"
	case class == jdbc.Integer, class == jdbc.Date && column.Class == jdbc.Integer:
		return "INT"
	case class == jdbc.Long:
		return "BIGINT"
	case class.IsNumber():
		return "DOUBLE"
	case class == jdbc.Boolean && column.Class != jdbc.Boolean && column.Class != jdbc.String:
		return "BIGINT"
	case class == jdbc.Boolean && column.Class == jdbc.Boolean:
		return "BOOLEAN"
	case class.IsBinary():
		return ""
	}
	return "STRING"
}

func (t *transfer) hiveColumns(l *layout) (string, error) {
	mapping, err := t.mapping("map-column-hive")
	if err != nil {
		return "", err
	}
	types := make([]string, len(l.Columns))
	for name, mapped := range mapping {
		i, err := findColumn(l.Columns, name, "map-column-hive")
		if err != nil {
			return "", err
		}
		types[i] = mapped
	}
	for i, column := range l.Columns {
		if l.kind == parquetFile {
			// The files decide.
			column.Name, types[i] = l.stored.Fields[i].Name, format.TypeName(l.stored.Fields[i].Type)
		}
		switch types[i] = cmp.Or(types[i], hiveType(column)); {
		case types[i] == "":
			return "", diag.Errorf("Hive does not support the SQL type for column %s", column.Name).WithHint("Add --map-column-hive %s=STRING.", column.Name)
		case strings.EqualFold(column.Name, t.get("hive-partition-key")):
			return "", diag.Errorf("Partition key %s cannot be a column to import", column.Name).WithHint("Leave it out with --columns.")
		}
		types[i] = hiveIdentifier(column.Name) + " " + types[i]
	}
	return strings.Join(types, ", "), nil
}

// createStatement follows TableDefWriter.
func (t *transfer) createStatement(l *layout, database, name string) (string, error) {
	columns, err := t.hiveColumns(l)
	if err != nil {
		return "", err
	}
	for _, word := range append(columnNames(l.Columns), database, name, t.get("hive-partition-key")) {
		// Hive's shell acts on these even between backquotes.
		if strings.ContainsAny(word, ";'\"\r\n") || strings.Contains(word, "${") {
			return "", diag.Errorf("Hive cannot take the name %q", word).WithHint("Give it another, with AS in a --query or with --hive-table.")
		}
	}
	text, out := "CREATE TABLE ", l.Output
	if t.has("external-table-dir") {
		text = "CREATE EXTERNAL TABLE "
	}
	if !t.has("create-hive-table") {
		text += "IF NOT EXISTS "
	}
	text += hiveIdentifier(database) + "." + hiveIdentifier(name) + " ( " + columns + ") COMMENT 'Imported by sqoop on " + time.Now().Format("2006/01/02 15:04:05") + "'"
	if t.has("hive-partition-key") {
		text += " PARTITIONED BY (" + hiveIdentifier(t.get("hive-partition-key")) + " STRING)"
	}
	switch {
	case l.kind == parquetFile:
		text += " STORED AS PARQUET"
	case len(out.Field) > 1 || len(out.Escape) > 1 || out.Line != "\n":
		return "", diag.Errorf("Hive needs delimiters in ASCII, and lines that end in \\n")
	case out.Letters:
		text += " ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('field.delim'='" + octal(out.Field) +
			"', 'serialization.format'='" + octal(out.Field) + `', 'line.delim'='\012', 'escape.delim'='` + octal(out.Escape) +
			"', 'serialization.escape.crlf'='true') STORED AS TEXTFILE"
	default:
		text += " ROW FORMAT DELIMITED FIELDS TERMINATED BY '" + octal(out.Field) + `' LINES TERMINATED BY '\012' STORED AS TEXTFILE`
	}
	if t.has("external-table-dir") {
		text += " LOCATION " + hiveString(t.get("external-table-dir"))
	}
	return text, nil
}

func (h *hiveTable) commit(files *storage.Namespace) error {
	t := h.t
	if err := h.folder.commit(t.Storage); err != nil {
		return err
	}
	if err := t.RunHive(t.Storage, diag.NewSource("--hive-import", h.create)); err != nil {
		return err
	}
	table, err := t.findHiveTable(h.database, h.name)
	if err != nil || table == nil {
		return cmp.Or[error](err, diag.Errorf("the table %s was dropped meanwhile", h.name))
	}
	if _, escape, _, isText := hiveText(table); isText && h.kind == textFile && (escape != "") != h.Output.Letters {
		return diag.Errorf("the table %s was made or altered meanwhile, with other escapes", table.FullName()).WithHint("Run the import again.")
	}
	location, partition := table.Storage.Location, ""
	if t.has("hive-partition-key") {
		location = storage.Join(location, catalog.PartitionName([]catalog.Column{{Name: strings.ToLower(t.get("hive-partition-key"))}}, []string{t.get("hive-partition-value")}))
		partition = " PARTITION (" + hiveIdentifier(t.get("hive-partition-key")) + "=" + hiveString(t.get("hive-partition-value")) + ")"
	}
	// Sqoop's files pass through the target folder, so deleting that may be how a script replaces the table's rows.
	doomed, overwrite := "", ""
	if t.has("delete-target-dir") && t.targetDir() != "" {
		if doomed, err = t.Storage.Resolve(t.targetDir()); err != nil {
			return err
		}
	}
	if holdsTable := doomed != "" && storage.Contains(doomed, location); holdsTable || t.has("hive-overwrite") {
		if overwrite = " OVERWRITE"; holdsTable {
			doomed = ""
		}
	}
	load := "LOAD DATA LOCAL INPATH " + hiveString(h.staged.Target()) + overwrite + " INTO TABLE " + hiveIdentifier(h.database) + "." + hiveIdentifier(h.name) + partition
	if err := t.RunHive(files, diag.NewSource("--hive-import", load)); err != nil {
		return err
	}
	if h.Output.Letters {
		t.say("The table %s escapes its delimiters with %s.", table.FullName(), h.Output.Escape)
	}
	if err = t.Storage.Remove(h.staged.Target()); doomed != "" && !storage.Contains(location, doomed) {
		err = errors.Join(err, t.Storage.Remove(doomed))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.warnf("%w", err)
	}
	return nil
}

// explainForHive replaces the advice for a delimiter that an existing table cannot hold.
func explainForHive(cause delimiterError) error {
	return cause.message.WithHint("The Hive table has no escape character. Add --hive-delims-replacement ' ' or --hive-drop-import-delims for a line end.\n" +
		"To keep every value, drop the table or import into a new one: it will be made with escapes.")
}

func (r *run) createHiveTable() error {
	conn, err := r.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	t, err := r.newTransfer(conn, r.get("table"))
	if err != nil {
		return err
	}
	database, name, err := t.hiveName()
	if err != nil {
		return err
	}
	create, err := t.createStatement(&layout{record: *t.record, kind: textFile}, database, name)
	if err != nil {
		return err
	}
	return r.RunHive(r.Storage, diag.NewSource("create-hive-table", create))
}

// followHiveEscapes has an export undo those of the table that owns a folder, which an import may have added.
func (r *run) followHiveEscapes(in *syntax, folder string) error {
	tables := catalog.New(r.Settings.Home)
	defer tables.Close()
	names, err := tables.TablesAt(r.ctx, folder)
	if err != nil || len(names) == 0 {
		return err
	}
	database, name, _ := strings.Cut(names[0], ".")
	table, err := tables.Table(r.ctx, database, name)
	if table != nil {
		if _, escape, crlf, isText := hiveText(table); isText && crlf && escape != "" {
			in.Escape, in.Letters = escape, true
		}
	}
	return err
}
