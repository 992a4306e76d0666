package jdbc

import (
	"cmp"
	"database/sql/driver"
	"net"
	"net/url"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"
)

const sqlServerForm = "jdbc:sqlserver://HOST:PORT;databaseName=DATABASE"

// sqlServerURL restates Microsoft's and jTDS's URLs for the Go driver.
func sqlServerURL(login Login, rest string, given properties) (string, error) {
	rest, hasHost := strings.CutPrefix(rest, "//")
	if !hasHost {
		return "", malformed(sqlServerForm)
	}
	rest, pairs, _ := strings.Cut(rest, ";")
	given.add(pairs, ";")
	rest, database, _ := strings.Cut(rest, "/")
	host, port, _ := strings.Cut(rest, ":")
	host, instance, _ := strings.Cut(host, `\`)
	target := url.URL{
		Scheme: "sqlserver", Host: cmp.Or(host, given["servername"], "localhost"), Path: cmp.Or(instance, given["instancename"], given["instance"]),
		User: url.UserPassword(cmp.Or(login.User, given["user"], given["username"]), cmp.Or(login.Password, given["password"])),
	}
	if port = cmp.Or(port, given["portnumber"], given["port"]); port != "" {
		target.Host = net.JoinHostPort(target.Host, port)
	}
	options := url.Values{"database": {cmp.Or(given["databasename"], given["database"], database)}}
	for _, name := range []string{"encrypt", "trustservercertificate", "hostnameincertificate", "applicationintent"} {
		if value := given[name]; value != "" {
			options.Set(name, value)
		}
	}
	target.RawQuery = options.Encode()
	return target.String(), given.refuse("integratedSecurity", "authentication", "trustStore", "domain")
}

func openSQLServer(login Login, rest string, given properties) (*Database, error) {
	target, err := sqlServerURL(login, rest, given)
	if err != nil {
		return nil, err
	}
	connector, err := mssql.NewConnector(target)
	if err != nil {
		return nil, malformed(sqlServerForm)
	}
	const schema = "COALESCE(NULLIF(@p1, ''), SCHEMA_NAME())"
	return &Database{
		Product: SQLServer, places: []string{hostOf(target)}, quotes: "[]", marker: "@p", nowQuery: "SELECT CURRENT_TIMESTAMP",
		databasesQuery: "SELECT name FROM sys.databases",
		tablesQuery:    "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = " + schema + " ORDER BY TABLE_NAME",
		keyQuery: `SELECT k.COLUMN_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS c JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE k
			ON k.CONSTRAINT_SCHEMA = c.CONSTRAINT_SCHEMA AND k.CONSTRAINT_NAME = c.CONSTRAINT_NAME
			WHERE c.CONSTRAINT_TYPE = 'PRIMARY KEY' AND c.TABLE_SCHEMA = ` + schema + " AND c.TABLE_NAME = @p2 ORDER BY k.ORDINAL_POSITION",
		connect: connectDriver(SQLServer, connector, func(rows driver.Rows, i int, _ driver.Value) Column {
			column := describeByName(rows, i, sqlServerType)
			if typeName(rows, i) == "UNIQUEIDENTIFIER" {
				column.quirk = sqlServerGUID
			}
			return column
		}),
	}, nil
}

func sqlServerType(name string) Type {
	switch name {
	case "BIT":
		return TypeBit
	case "TINYINT":
		return TypeTinyInt
	case "SMALLINT":
		return TypeSmallInt
	case "INT":
		return TypeInteger
	case "BIGINT":
		return TypeBigInt
	case "REAL":
		return TypeReal
	case "FLOAT":
		return TypeDouble
	case "DECIMAL", "MONEY", "SMALLMONEY":
		return TypeDecimal
	case "DATE":
		return TypeDate
	case "TIME":
		return TypeTime
	case "DATETIME", "DATETIME2", "SMALLDATETIME":
		return TypeTimestamp
	case "DATETIMEOFFSET":
		return TypeOther
	case "BINARY", "VARBINARY":
		return TypeVarBinary
	case "IMAGE":
		return TypeLongVarBinary
	}
	return TypeVarChar
}

func appendGUID(dst, value []byte) []byte {
	var id mssql.UniqueIdentifier
	if id.Scan(value) != nil {
		return append(dst, value...)
	}
	return append(dst, id.String()...)
}
