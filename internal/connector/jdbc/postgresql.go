package jdbc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func openPostgreSQL(login Login, rest string, given properties) (*Database, error) {
	if !strings.HasPrefix(rest, "//") {
		rest = "///" + rest
	}
	at, ok := parseServer(rest, "5432", given)
	if !ok {
		return nil, malformed("jdbc:postgresql://HOST:PORT/DATABASE")
	}
	user, mode := cmp.Or(login.User, given["user"]), "prefer"
	if ssl, isSet := given["ssl"]; isSet && ssl != "false" {
		if mode = "verify-full"; strings.HasSuffix(given["sslfactory"], "NonValidatingFactory") {
			mode = "require"
		}
	}
	options := url.Values{"sslmode": {cmp.Or(given["sslmode"], mode)}, "user": {user}, "dbname": {cmp.Or(at.database, user)}}
	for _, name := range []string{"sslcert", "sslkey", "sslrootcert", "options"} {
		if value := given[name]; value != "" {
			options.Set(name, value)
		}
	}
	config, err := pgconn.ParseConfig("postgresql://" + at.address() + "?" + strings.ReplaceAll(options.Encode(), "+", "%20"))
	if err != nil {
		return nil, err
	}
	config.Password, config.ConnectTimeout, config.DialFunc = cmp.Or(login.Password, given["password"], config.Password), connectTimeout, dialBuffered
	// These make the server print values as it does for the JDBC driver.
	setup := "SET client_encoding = 'UTF8'; SET DateStyle = 'ISO'; SET extra_float_digits = 3; SET bytea_output = 'hex'; " +
		"SET TimeZone = '" + postgresZone(javalike.DefaultZoneID()) + "'"
	if schema := given["currentschema"]; schema != "" {
		config.RuntimeParams["search_path"] = schema
	}
	const schema = "COALESCE(NULLIF($1::text, ''), CURRENT_SCHEMA())"
	return &Database{
		Product: PostgreSQL, places: []string{at.address()}, quotes: `""`, marker: "$", nowQuery: "SELECT CURRENT_TIMESTAMP",
		databasesQuery: "SELECT datname FROM pg_catalog.pg_database",
		tablesQuery:    "SELECT tablename FROM pg_catalog.pg_tables WHERE schemaname = " + schema + " ORDER BY tablename",
		keyQuery: `SELECT a.attname FROM pg_catalog.pg_index i JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY(i.indkey)
			WHERE i.indisprimary AND i.indrelid = ` + postgresTable + " ORDER BY a.attnum",
		connect: func(ctx context.Context) (link, error) {
			conn, err := pgconn.ConnectConfig(ctx, config.Copy())
			if err != nil {
				return nil, err
			}
			opened := &postgresLink{conn: conn}
			if err = conn.Exec(ctx, setup).Close(); err != nil {
				opened.close()
			}
			return opened, err
		},
	}, nil
}

// postgresTable finds the table $2, in the schema $1 if that is not empty.
const postgresTable = "to_regclass(concat(quote_ident(NULLIF($1::text, '')) || '.', quote_ident($2::text)))"

// postgresZone turns the sign of an offset around, since PostgreSQL counts westward in a zone's name.
func postgresZone(id string) string {
	if strings.HasPrefix(id, "GMT") {
		return strings.NewReplacer("+", "-", "-", "+").Replace(id)
	}
	return id
}

// withDetails adds the row and the key that PostgreSQL tells apart from its message.
func withDetails(err error) error {
	if said, ok := errors.AsType[*pgconn.PgError](err); ok && said.Detail+said.Where != "" {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(said.Detail+" "+said.Where))
	}
	return err
}

type postgresLink struct {
	conn *pgconn.PgConn
	// prepared names the statements of execRows.
	prepared map[string]string
}

func (l *postgresLink) close() {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	l.conn.Close(ctx)
}

func (l *postgresLink) begin(ctx context.Context) (func() error, error) {
	return func() error { return l.conn.Exec(ctx, "COMMIT").Close() }, l.conn.Exec(ctx, "BEGIN").Close()
}

func (l *postgresLink) query(ctx context.Context, statement string, args []string, to *reader) error {
	if len(args) > 0 {
		values := make([][]byte, len(args))
		for i, arg := range args {
			values[i] = append([]byte{}, arg...)
		}
		return readPostgresResult(l.conn.ExecParams(ctx, statement, values, nil, nil, nil), to)
	}
	results := l.conn.Exec(ctx, statement)
	for results.NextResult() {
		if err := readPostgresResult(results.ResultReader(), to); err != nil {
			return err
		}
	}
	return results.Close()
}

func readPostgresResult(result *pgconn.ResultReader, to *reader) error {
	var columns []Column
	for _, field := range result.FieldDescriptions() {
		columns = append(columns, describePostgres(field))
	}
	if len(columns) > 0 {
		if err := to.start(columns); err != nil {
			return err
		}
	}
	for len(columns) > 0 && result.NextRow() {
		for i, value := range result.Values() {
			to.add(i, value)
		}
		if err := to.endRow(); err != nil {
			return err
		}
	}
	if _, err := result.Close(); err != nil {
		return err
	}
	return to.flush()
}

// The numbers of built-in types.
const (
	oidBool        = 16
	oidBytea       = 17
	oidChar        = 18
	oidName        = 19
	oidInt8        = 20
	oidInt2        = 21
	oidInt4        = 23
	oidText        = 25
	oidOID         = 26
	oidFloat4      = 700
	oidFloat8      = 701
	oidMoney       = 790
	oidBPChar      = 1042
	oidVarchar     = 1043
	oidDate        = 1082
	oidTime        = 1083
	oidTimestamp   = 1114
	oidTimestampTZ = 1184
	oidTimeTZ      = 1266
	oidBit         = 1560
	oidNumeric     = 1700
)

// describePostgres follows the JDBC driver's TypeInfoCache.
func describePostgres(field pgconn.FieldDescription) Column {
	// A modifier counts four bytes of header, and is -1 if nothing was declared.
	declared := max(int(field.TypeModifier)-4, 0)
	as := func(t Type, width int, q quirk) Column {
		return Column{Name: field.Name, Type: t, Class: t.Class(), Width: width, quirk: q, oid: field.DataTypeOID}
	}
	switch field.DataTypeOID {
	case oidBool:
		return as(TypeBit, 1, 0)
	case oidBit:
		if field.TypeModifier > 1 {
			return as(TypeOther, int(field.TypeModifier), 0)
		}
		return as(TypeBit, 1, 0)
	case oidBytea:
		return as(TypeBinary, 0, postgresBytes)
	case oidInt2:
		return as(TypeSmallInt, 6, 0)
	case oidInt4:
		return as(TypeInteger, 11, 0)
	case oidInt8:
		return as(TypeBigInt, 20, 0)
	case oidOID:
		return as(TypeBigInt, 10, 0)
	case oidFloat4:
		return as(TypeReal, 15, 0)
	case oidFloat8:
		return as(TypeDouble, 25, 0)
	case oidMoney:
		return as(TypeDouble, 0, postgresMoney)
	case oidNumeric:
		column := as(TypeNumeric, 0, 0)
		if column.Precision, column.Scale = declared>>16, declared&0xffff; declared > 0 {
			column.Width = 1 + column.Precision + min(column.Scale, 1)
		}
		return column
	case oidDate:
		return as(TypeDate, 13, 0)
	case oidTime, oidTimeTZ:
		return as(TypeTime, 15, 0)
	case oidTimestamp, oidTimestampTZ:
		return as(TypeTimestamp, 0, 0)
	case oidChar, oidBPChar:
		return as(TypeChar, declared, 0)
	case oidName, oidText, oidVarchar:
		return as(TypeVarChar, declared, 0)
	}
	return as(TypeOther, 0, 0)
}

// execRows sends a whole batch before it reads any answer.
func (l *postgresLink) execRows(ctx context.Context, statement func(int) string, _ int, columns []Column, rows *vector.Batch) (reached int64, err error) {
	text := statement(1)
	if l.prepared[text] == "" {
		name := fmt.Sprint("sengi", len(l.prepared))
		if _, err := l.conn.Prepare(ctx, name, text, nil); err != nil {
			return 0, err
		}
		if l.prepared == nil {
			l.prepared = map[string]string{}
		}
		l.prepared[text] = name
	}
	var batch pgconn.Batch
	name, values, buffer := l.prepared[text], make([][]byte, len(columns)), make([]byte, 0, 1024)
	for row := range rows.Rows {
		buffer = buffer[:0]
		for i, v := range rows.Columns {
			if values[i] = nil; !v.IsNull(row) {
				start := len(buffer)
				buffer = appendForServer(buffer, &columns[i], v.Bytes(row), `\x`)
				values[i] = buffer[start:]
			}
		}
		batch.ExecPrepared(name, values, nil, nil)
	}
	results := l.conn.ExecBatch(ctx, &batch)
	for results.NextResult() {
		// Closing the whole gives the failure again.
		tag, _ := results.ResultReader().Close()
		reached += tag.RowsAffected()
	}
	return reached, results.Close()
}

// postgresLoadable is false for a view, and for a table with rules or row security, which COPY cannot honour.
func (c *Conn) postgresLoadable(ctx context.Context, table string) (bool, error) {
	plain, err := c.one(ctx, "SELECT relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity FROM pg_catalog.pg_class WHERE oid = "+postgresTable, c.qualify(table)...)
	return plain == "true", err
}

func (c *Conn) loadPostgres(ctx context.Context, target Target, lines io.Reader) error {
	_, err := c.link.(*postgresLink).conn.CopyFrom(ctx, lines, "COPY "+c.QuoteTable(target.Table)+" ("+c.QuoteNames(target.Columns)+") FROM STDIN")
	return err
}
