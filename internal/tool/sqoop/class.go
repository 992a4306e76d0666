package sqoop

import (
	"archive/zip"
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/state"
)

// withState opens the file of sengi's records.
func (r *run) withState(use func(*sql.DB) error) error { return r.withStateUntil(r.ctx, use) }

func (r *run) withStateUntil(ctx context.Context, use func(*sql.DB) error) error {
	db, err := state.Open(ctx, r.Settings.Home)
	if err != nil {
		return err
	}
	defer db.Close()
	return state.Explain(r.Settings.Home, use(db))
}

// saveClass notes a record under its class's name, where Sqoop would leave a jar.
func (r *run) saveClass(ctx context.Context, rec *record) error {
	encoded, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	return r.withStateUntil(ctx, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `INSERT INTO sqoop_classes VALUES (?, ?)
			ON CONFLICT DO UPDATE SET record = excluded.record WHERE record <> excluded.record`, rec.Class, encoded)
		return err
	})
}

func (r *run) codegen() error {
	conn, err := r.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	t, err := r.newTransfer(conn, r.get("table"))
	if err == nil {
		err = r.saveClass(r.ctx, t.record)
	}
	if err == nil {
		r.say("No Java is generated. sqoop merge --class-name %s knows the columns.", t.Class)
	}
	return err
}

// findClass reads --class-name from --jar-file if that exists, and otherwise from what an import or codegen has noted.
func (r *run) findClass() (*record, error) {
	if rec, err := r.readJar(); !errors.Is(err, fs.ErrNotExist) {
		return rec, err
	}
	rec := new(record)
	return rec, r.withState(func(db *sql.DB) error {
		var encoded []byte
		switch err := db.QueryRowContext(r.ctx, "SELECT record FROM sqoop_classes WHERE name = ?", r.get("class-name")).Scan(&encoded); {
		case errors.Is(err, sql.ErrNoRows):
			return diag.Errorf("the class %s is in no --jar-file, and no import has noted it", r.get("class-name")).
				WithHint("Run sqoop codegen with that --class-name, and the options of the import.")
		case err != nil:
			return err
		}
		return json.Unmarshal(encoded, rec)
	})
}

// followJar gives a record the classes and delimiters that were compiled into --jar-file.
func (r *run) followJar(rec *record) error {
	compiled, err := r.findClass()
	if err != nil {
		return err
	}
	if len(compiled.Columns) != len(rec.Columns) {
		return diag.Errorf("the class %s has %d fields, for %d columns", compiled.Class, len(compiled.Columns), len(rec.Columns))
	}
	for i := range rec.Columns {
		rec.Columns[i].Class = compiled.Columns[i].Class
	}
	rec.Input, rec.Output = compiled.Input, compiled.Output
	return nil
}

func (r *run) readJar() (*record, error) {
	if found, err := os.Stat(r.localPath(r.get("jar-file"))); !r.has("jar-file") || err == nil && found.IsDir() {
		return nil, fs.ErrNotExist
	}
	place := diag.Position{File: r.get("jar-file")}
	jar, err := zip.OpenReader(r.localPath(place.File))
	if err != nil {
		return nil, diag.Locate(err, place)
	}
	defer jar.Close()
	file, err := jar.Open(strings.ReplaceAll(r.get("class-name"), ".", "/") + ".class")
	if err != nil {
		return nil, diag.Errorf("the jar has no class %s", r.get("class-name")).At(place)
	}
	defer file.Close()
	code, err := io.ReadAll(io.LimitReader(file, 16<<20))
	rec, ok := readClassFile(code)
	if err != nil || !ok {
		return nil, diag.New(diag.Unsupported, "the class %s, which is not as Sqoop generates it", r.get("class-name")).At(place)
	}
	rec.Class, rec.Table = r.get("class-name"), r.get("class-name")[strings.LastIndex(r.get("class-name"), ".")+1:]
	return rec, nil
}

// classFile reads the few things that a generated class is needed for. It runs nothing.
type classFile struct {
	writable.Cursor
	// texts has the constants that are text, by their numbers.
	texts map[int]string
}

func (c *classFile) readConstants() {
	c.Bytes(8)
	literals := map[int]int{}
	for i, count := 1, c.Fixed(2); i < count && !c.Failed; i++ {
		switch tag := c.Fixed(1); tag {
		case 1:
			c.texts[i] = string(c.Bytes(c.Fixed(2)))
		case 8:
			literals[i] = c.Fixed(2)
		case 5, 6:
			c.Bytes(8)
			i++
		case 7, 16, 19, 20:
			c.Bytes(2)
		case 15:
			c.Bytes(3)
		default:
			c.Bytes(4)
		}
	}
	for i, text := range literals {
		c.texts[i] = c.texts[text]
	}
}

// eachMember visits the fields or the methods. code is a method's, after its sizes.
func (c *classFile) eachMember(visit func(flags int, name, descriptor string, code []byte)) {
	for count := c.Fixed(2); count > 0 && !c.Failed; count-- {
		flags, name, descriptor := c.Fixed(2), c.texts[c.Fixed(2)], c.texts[c.Fixed(2)]
		var code []byte
		for attributes := c.Fixed(2); attributes > 0 && !c.Failed; attributes-- {
			if kind, content := c.texts[c.Fixed(2)], c.Bytes(c.Fixed(4)); kind == "Code" && len(content) > 8 {
				code = content[8:]
			}
		}
		visit(flags, name, descriptor, code)
	}
}

func readClassFile(content []byte) (*record, bool) {
	const private = 2
	c, rec := classFile{writable.Cursor{Data: content}, map[int]string{}}, new(record)
	c.readConstants()
	c.Bytes(6)
	c.Bytes(2 * c.Fixed(2))
	c.eachMember(func(flags int, name, descriptor string, _ []byte) {
		if class, known := jdbc.ClassNamed(strings.TrimSuffix(descriptor, ";")); known && flags == private {
			rec.Columns = append(rec.Columns, jdbc.Column{Name: name, Class: class, Type: class.Type()})
		}
	})
	nulls := map[string][]string{}
	c.eachMember(func(_ int, name, _ string, code []byte) {
		if name == "<clinit>" {
			from := writable.Cursor{Data: code}
			rec.Output, rec.Input = readDelimiterSet(&from), readDelimiterSet(&from)
			c.Failed = c.Failed || from.Failed
		}
		if name = strings.TrimRight(name, "0123456789"); name == "toString" || name == "__loadFromFields" {
			nulls[name] = append(nulls[name], c.nullTexts(code, name == "toString")...)
		}
	})
	for name, s := range map[string]*syntax{"toString": &rec.Output, "__loadFromFields": &rec.Input} {
		if len(nulls[name]) < len(rec.Columns) {
			return nil, false
		}
		for i, column := range rec.Columns {
			if column.Class == jdbc.String {
				s.NullString = nulls[name][i]
			} else {
				s.NullOther = nulls[name][i]
			}
		}
	}
	return rec, !c.Failed && len(rec.Columns) > 0 && rec.Output.Field != "" && rec.Output.Line != "" && rec.Input.Field != "" && rec.Input.Line != ""
}

// nullTexts finds each column's text for null: the constant after "getfield; ifnonnull" when printing, and before "invokevirtual; ifeq" or "ifne" when parsing.
func (c *classFile) nullTexts(code []byte, printing bool) (texts []string) {
	const ldc, ldcWide, getField, ifNonNull, invokeVirtual, ifEqual, ifNotEqual = 0x12, 0x13, 0xb4, 0xc7, 0xb6, 0x99, 0x9a
	for at := 6; at+7 < len(code); at++ {
		size, number := 2, int(code[at+1])
		if code[at] == ldcWide {
			size, number = 3, number<<8|int(code[at+2])
		} else if code[at] != ldc {
			continue
		}
		text, isText := c.texts[number]
		after := code[at+size:]
		if isText && (printing && code[at-6] == getField && code[at-3] == ifNonNull || !printing && after[0] == invokeVirtual && bytes.IndexByte([]byte{ifEqual, ifNotEqual}, after[3]) >= 0) {
			texts = append(texts, text)
		}
	}
	return texts
}

// readDelimiterSet reads the code of `x = new DelimiterSet(field, line, enclose, escape, required)`.
func readDelimiterSet(code *writable.Cursor) syntax {
	const iconst0, iconst5, bipush, sipush = 3, 8, 0x10, 0x11
	character := func() string {
		value := code.Fixed(1)
		switch {
		case value == bipush || value == sipush:
			value = code.Fixed(1 + value - bipush)
		case value >= iconst0 && value <= iconst5:
			value -= iconst0
		default:
			code.Failed = true
		}
		return strings.TrimPrefix(string(rune(value)), "\x00")
	}
	code.Bytes(4)
	defer code.Bytes(6)
	return syntax{Field: character(), Line: character(), Enclose: character(), Escape: character(), EncloseAll: character() != ""}
}
