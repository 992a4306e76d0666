package sqoop

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/vector"
)

// connect opens the first session. The caller closes it.
func (r *run) connect() (*jdbc.Conn, error) {
	login := jdbc.Login{URL: r.get("connect"), User: r.get("username"), Dir: r.Dir, Properties: map[string]string{}, Guard: r.Settings.MayWrite}
	schema, err := r.schema()
	if err == nil && r.has("connection-param-file") {
		err = r.readConnectionProperties(login.Properties)
	}
	if err == nil {
		login.Password, err = r.password()
	}
	if err != nil {
		return nil, err
	}
	database, err := jdbc.Open(login)
	if err == nil && r.Tool == "export" {
		err = database.MayWrite()
	}
	if err != nil {
		return nil, err
	}
	// With --driver, Sqoop leaves a name unquoted, and so it may have a schema.
	database.Schema, database.DottedNames = schema, r.has("driver")
	return r.connectTo(database)
}

func (r *run) connectTo(database *jdbc.Database) (*jdbc.Conn, error) {
	conn, err := database.Connect(r.ctx)
	if err == nil {
		conn.Warn = r.warn
	}
	return conn, err
}

// schema reads the connector's own arguments.
func (r *run) schema() (schema string, err error) {
	for rest := r.Extra; len(rest) > 0; rest = rest[1:] {
		switch name, value, attached := strings.Cut(strings.TrimLeft(rest[0], "-–—"), "="); {
		case name == "schema" && attached:
			schema = value
		case name == "schema" && len(rest) > 1:
			schema, rest = rest[1], rest[1:]
		case name == "non-resilient", name == "resilient", name == "default-character-set" && strings.HasPrefix(value, "utf8"):
		default:
			return "", diag.New(diag.Unsupported, "the connector's argument --%.40s", name).WithHint("After \"--\", sengi takes --schema.")
		}
	}
	return schema, nil
}

func (r *run) readConnectionProperties(into map[string]string) error {
	file, err := r.ReadFile(r.get("connection-param-file"))
	if err != nil {
		return err
	}
	properties, err := settings.ParseProperties(file)
	for _, property := range properties {
		into[property.Key] = property.Value
	}
	return err
}

func (r *run) password() (string, error) {
	switch {
	case r.has("P"):
		return r.AskPassword()
	case !r.has("password-file"):
		return r.get("password"), nil
	}
	file, err := r.Storage.Open(r.get("password-file"))
	if err != nil {
		return "", diag.Errorf("cannot read the password file: %w", err).WithHint("A local file is named as file:///PATH.")
	}
	defer file.Close()
	const longest = 4096
	content, err := io.ReadAll(io.NewSectionReader(file, 0, min(file.Size(), longest)))
	if slices.Contains(content, 0) || file.Size() > longest {
		return "", diag.Errorf("the password file is saved as UTF-16, or holds no password").At(diag.Position{File: r.get("password-file")})
	}
	return strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n"), err
}

func (r *run) listDatabases() error { return r.printNames((*jdbc.Conn).Databases) }
func (r *run) listTables() error    { return r.printNames((*jdbc.Conn).Tables) }

func (r *run) printNames(list func(*jdbc.Conn, context.Context) ([]string, error)) error {
	conn, err := r.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	names, err := list(conn, r.ctx)
	if err == nil && len(names) > 0 {
		_, err = fmt.Fprintln(r.Stdout, strings.Join(names, "\n"))
	}
	return err
}

// eval prints each result as ResultSetPrinter does.
func (r *run) eval() error {
	const widest = 20
	conn, err := r.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	out, rule, widths := bufio.NewWriter(r.Stdout), "", []int(nil)
	printRow := func(cell func(i int) []byte) error {
		for i, width := range widths {
			text := cell(i)
			fmt.Fprintf(out, "| %s%*s ", text, max(0, width-javalike.Length(text)), "")
		}
		_, err := out.WriteString("| \n")
		return err
	}
	err = conn.Query(r.ctx, r.get("query"), func(columns []jdbc.Column) error {
		fmt.Fprint(out, rule)
		rule, widths = "-\n", make([]int, len(columns))
		for i := range columns {
			if columns[i].Class, widths[i] = jdbc.String, columns[i].Width; widths[i] == 0 || widths[i] > widest {
				widths[i] = widest
			}
			rule = strings.Repeat("-", widths[i]+len(" | ")) + rule
		}
		fmt.Fprint(out, rule)
		defer fmt.Fprint(out, rule)
		return printRow(func(i int) []byte { return []byte(columns[i].Name) })
	}, func(batch *vector.Batch) (err error) {
		for row := 0; row < batch.Rows && err == nil; row++ {
			err = printRow(func(i int) []byte {
				if batch.Columns[i].IsNull(row) {
					return []byte("(null)")
				}
				return []byte(string([]rune(string(batch.Columns[i].Bytes(row)))))
			})
		}
		return err
	})
	fmt.Fprint(out, rule)
	return cmp.Or(err, out.Flush())
}
