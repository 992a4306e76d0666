package jdbc

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"database/sql/driver"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
)

func openMySQL(login Login, rest string, given properties) (*Database, error) {
	at, ok := parseServer(rest, "3306", given)
	if !ok {
		return nil, malformed("jdbc:mysql://HOST:PORT/DATABASE")
	}
	if err := checkMySQLProperties(given); err != nil {
		return nil, err
	}
	config := mysql.NewConfig()
	config.Net, config.Addr, config.DBName = "tcp", at.address(), at.database
	config.User, config.Passwd = cmp.Or(login.User, given["user"]), cmp.Or(login.Password, given["password"])
	config.TLSConfig, config.Timeout, config.DialFunc, config.Logger = mysqlTLS(given), connectTimeout, dialBuffered, &mysql.NopLogger{}
	config.InterpolateParams, config.ClientFoundRows, config.MultiStatements = true, true, given.is("allowmultiqueries", "true")
	// As Connector/J does for a streamed result, give a slow reader time.
	config.Params = map[string]string{"net_write_timeout": "600"}
	if variables := given["sessionvariables"]; variables != "" {
		name, value, _ := strings.Cut(variables, "=")
		config.Params[name] = value
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	const inSchema = "TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE())"
	return &Database{
		Product: MySQL, places: []string{at.address()}, quotes: "``", nowQuery: "SELECT CURRENT_TIMESTAMP()",
		databasesQuery: "SELECT SCHEMA_NAME FROM INFORMATION_SCHEMA.SCHEMATA",
		tablesQuery:    "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE " + inSchema + " ORDER BY TABLE_NAME",
		keyQuery: "SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS WHERE " + inSchema +
			" AND TABLE_NAME = ? AND COLUMN_KEY = 'PRI' ORDER BY ORDINAL_POSITION",
		connect: connectDriver(MySQL, connector, func(rows driver.Rows, i int, _ driver.Value) Column {
			return describeMySQL(rows, i, !given.is("tinyint1isbit", "false"))
		}),
	}, nil
}

func checkMySQLProperties(given properties) error {
	if given.is("zerodatetimebehavior", "round") {
		return given.refuse("zeroDateTimeBehavior")
	}
	if name := given["servertimezone"]; name != "" && (given.is("usetimezone", "true") || given.is("uselegacydatetimecode", "false")) {
		zone, _ := javalike.LoadZone(name)
		theirs, isFixed := zone.Fixed()
		if ours, alsoFixed := javalike.DefaultZone().Fixed(); zone.ID != javalike.DefaultZoneID() && (!isFixed || !alsoFixed || ours != theirs) {
			return diag.New(diag.Unsupported, "shifting times from serverTimezone=%s to %s", name, javalike.DefaultZoneID()).
				WithHint("Drop useTimezone and useLegacyDatetimeCode, to get times as the server shows them.")
		}
	}
	return given.refuse("trustCertificateKeyStoreUrl", "clientCertificateKeyStoreUrl", "serverSslCert", "socketFactory", "noDatetimeStringSync")
}

func mysqlTLS(given properties) string {
	switch mode := strings.ToLower(given["sslmode"]); {
	case strings.HasPrefix(mode, "verify"), given.is("verifyservercertificate", "true"):
		return "true"
	case mode == "disabled", mode == "disable", mode == "" && given.is("usessl", "false"):
		return "false"
	case mode == "" && given.is("usessl", "true") && !given.is("verifyservercertificate", "false"):
		return "true"
	case mode == "required", mode == "trust", given.is("requiressl", "true"), given.is("usessl", "true"):
		return "skip-verify"
	}
	return "preferred"
}

// mysqlType follows Connector/J 5.1, with the wider type that an unsigned integer needs.
func mysqlType(name string) Type {
	switch name {
	case "BIT":
		return TypeBit
	case "TINYINT", "UNSIGNED TINYINT":
		return TypeTinyInt
	case "SMALLINT", "UNSIGNED SMALLINT":
		return TypeSmallInt
	case "INT", "MEDIUMINT":
		return TypeInteger
	case "BIGINT", "UNSIGNED BIGINT", "UNSIGNED INT", "UNSIGNED MEDIUMINT":
		return TypeBigInt
	case "FLOAT":
		return TypeReal
	case "DOUBLE":
		return TypeDouble
	case "DECIMAL":
		return TypeDecimal
	case "DATE", "YEAR":
		return TypeDate
	case "TIME":
		return TypeTime
	case "DATETIME", "TIMESTAMP":
		return TypeTimestamp
	case "CHAR", "ENUM", "SET", "JSON":
		return TypeChar
	case "TEXT", "TINYTEXT", "MEDIUMTEXT", "LONGTEXT":
		return TypeLongVarChar
	case "BINARY", "GEOMETRY":
		return TypeBinary
	case "VARBINARY", "TINYBLOB", "VECTOR":
		return TypeVarBinary
	case "BLOB", "MEDIUMBLOB", "LONGBLOB":
		return TypeLongVarBinary
	}
	return TypeVarChar
}

func describeMySQL(rows driver.Rows, i int, tinyIsBit bool) Column {
	const zeroFillFlag, bytesPerCharacter = 64, 4
	column, name := describeByName(rows, i, mysqlType), typeName(rows, i)
	// The driver has no method for a column's length or flags.
	field := reflect.ValueOf(rows).Elem().FieldByName("rs").FieldByName("columns").Index(i)
	column.Width = int(field.FieldByName("length").Uint())
	switch {
	case name == "BIT":
		column.quirk = mysqlBits
	case name == "YEAR":
		column.quirk, column.Class = mysqlYear, Integer
	case column.Type == TypeTinyInt && column.Width == 1 && tinyIsBit:
		column.Type, column.Class = TypeBit, Boolean
	case column.Type == TypeLongVarBinary && column.Width <= math.MaxUint8:
		column.Type, column.Class = TypeVarBinary, Bytes
	case column.Class == String:
		column.Width /= bytesPerCharacter
	case field.FieldByName("flags").Uint()&zeroFillFlag != 0:
		column.quirk = mysqlZeroFill
	}
	return column
}

func appendBits(dst, bits []byte) []byte {
	var number uint64
	for _, b := range bits {
		number = number<<8 | uint64(b)
	}
	return strconv.AppendUint(dst, number, 10)
}

// appendPrintedFloat prints as MySQL does: with the declared decimals, or else with an exponent only if the number is very large or small.
func appendPrintedFloat(dst []byte, column *Column, value float64, bits int) []byte {
	const undeclared = 31
	switch size := math.Abs(value); {
	case math.IsInf(value, 0):
		return javalike.AppendDouble(dst, value)
	case column.Scale > 0 && column.Scale < undeclared:
		return strconv.AppendFloat(dst, value, 'f', column.Scale, bits)
	case size == 0 || size >= 1e-15 && size < 1e15:
		return strconv.AppendFloat(dst, value, 'f', -1, bits)
	}
	return append(dst, bytes.Replace(strconv.AppendFloat(nil, value, 'e', -1, bits), []byte("+"), nil, 1)...)
}

// appendMySQLTimeString is Connector/J's getString, which goes through the temporal class.
func appendMySQLTimeString(dst []byte, column *Column, text []byte) ([]byte, outcome) {
	if column.quirk == mysqlYear {
		return append(append(dst, text...), "-01-01"...), exact
	}
	if grown, result := appendTemporal(dst, column.Type.Class(), text); result == exact || result == absent {
		return grown, result
	}
	return append(dst, text...), exact
}

// mysqlEngine says whether a table's changes can be undone, and whether LOAD DATA LOCAL may fill it.
func (c *Conn) mysqlEngine(ctx context.Context, table string) (undoable, loadable bool, err error) {
	transactions, err := c.one(ctx, `SELECT e.TRANSACTIONS FROM INFORMATION_SCHEMA.TABLES t JOIN INFORMATION_SCHEMA.ENGINES e ON e.ENGINE = t.ENGINE
		WHERE t.TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND t.TABLE_NAME = ?`, c.qualify(table)...)
	if err != nil {
		return false, false, err
	}
	allowed, err := c.one(ctx, "SELECT @@local_infile + 0")
	return transactions != "NO", transactions == "YES" && allowed == "1", err
}

// loadMySQL runs LOAD DATA LOCAL. That turns errors into warnings, so they are turned back.
func (c *Conn) loadMySQL(ctx context.Context, target Target, lines io.Reader, sent func() int64) error {
	name := rand.Text()
	mysql.RegisterReaderHandler(name, func() io.Reader { return struct{ io.Reader }{lines} })
	defer mysql.DeregisterReaderHandler(name)
	var conversions []string
	fields := joined(target.Columns, ", ", func(i int, column Column) string {
		conversion := "%s = UNHEX(@v%d)"
		if column.quirk == mysqlBits {
			conversion = "%s = CAST(@v%d AS UNSIGNED)"
		} else if !column.Class.IsBinary() {
			return c.QuoteName(column.Name)
		}
		conversions = append(conversions, fmt.Sprintf(conversion, c.QuoteName(column.Name), i))
		return fmt.Sprint("@v", i)
	})
	statement := fmt.Sprintf("LOAD DATA LOCAL INFILE 'Reader::%s' INTO TABLE %s CHARACTER SET utf8mb4 "+
		"FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' (%s)", name, c.QuoteTable(target.Table), fields)
	if len(conversions) > 0 {
		statement += " SET " + strings.Join(conversions, ", ")
	}
	mode, err := c.one(ctx, "SELECT @@sql_mode")
	if err == nil {
		err = c.Exec(ctx, "SET sql_notes = 0")
	}
	if err != nil {
		return fromCaller(err)
	}
	loaded, err := c.link.(*driverLink).exec(ctx, statement, nil)
	if err != nil {
		return err
	}
	_, warnings, err := c.Values(ctx, "SHOW WARNINGS LIMIT 1")
	switch {
	case err != nil:
		return fromCaller(err)
	case len(warnings) == 0 && loaded != sent():
		return fmt.Errorf("%d of %d rows were taken", loaded, sent())
	case len(warnings) == 0:
	case loaded != sent() || strings.Contains(mode, "STRICT_"):
		return fmt.Errorf("%s", warnings[0][2])
	case c.Warn != nil:
		c.Warn(diag.New(diag.Warning, "MySQL changed values to fit, as its sql_mode allows: %s", warnings[0][2]))
	}
	return nil
}
