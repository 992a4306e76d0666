package jdbc

import (
	"cmp"
	"database/sql/driver"
	"regexp"
	"strconv"
	"strings"

	ora "github.com/sijms/go-ora/v2"
)

// oracleURL restates the thin driver's URLs for the Go driver.
func oracleURL(login Login, rest string, given properties) (string, error) {
	wrong := malformed("jdbc:oracle:thin:@//HOST:PORT/SERVICE or jdbc:oracle:thin:@HOST:PORT:SID")
	rest, isThin := strings.CutPrefix(rest, "thin:")
	at := strings.LastIndex(rest, "@")
	if !isThin || at < 0 {
		return "", wrong
	}
	user, password, _ := strings.Cut(rest[:at], "/")
	user, password, rest = cmp.Or(login.User, user, given["user"]), cmp.Or(login.Password, password, given["password"]), rest[at+1:]
	if strings.HasPrefix(rest, "(") {
		return ora.BuildJDBC(user, password, rest, nil), nil
	}
	address, service, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
	host, portText, _ := strings.Cut(address, ":")
	portText, sid, _ := strings.Cut(portText, ":")
	port, err := strconv.Atoi(cmp.Or(portText, "1521"))
	if err != nil || host == "" || service+sid == "" {
		return "", wrong
	}
	var options map[string]string
	if sid != "" {
		options = map[string]string{"SID": sid}
	}
	return ora.BuildUrl(host, port, service, user, password, options), nil
}

// openOracle leaves names unquoted, so that they match in any letter case.
// oraclePlaces finds the hosts of a descriptor, or else the one of the driver's URL.
func oraclePlaces(written, target string) (places []string) {
	for _, match := range regexp.MustCompile(`(?i)\(\s*HOST\s*=\s*([^)\s]+)`).FindAllStringSubmatch(written, -1) {
		places = append(places, match[1])
	}
	if places == nil {
		return []string{hostOf(target)}
	}
	return places
}

func openOracle(login Login, rest string, given properties) (*Database, error) {
	target, err := oracleURL(login, rest, given)
	if err != nil {
		return nil, err
	}
	const owner = "COALESCE(UPPER(:1), USER)"
	return &Database{
		Product: Oracle, places: oraclePlaces(rest, target), marker: ":", nowQuery: "SELECT SYSDATE FROM DUAL",
		databasesQuery: "SELECT USERNAME FROM ALL_USERS",
		tablesQuery:    "SELECT TABLE_NAME FROM ALL_TABLES WHERE OWNER = " + owner + " ORDER BY TABLE_NAME",
		keyQuery: `SELECT k.COLUMN_NAME FROM ALL_CONSTRAINTS c JOIN ALL_CONS_COLUMNS k ON k.OWNER = c.OWNER AND k.CONSTRAINT_NAME = c.CONSTRAINT_NAME
			WHERE c.CONSTRAINT_TYPE = 'P' AND UPPER(:2) IN (c.OWNER || '.' || c.TABLE_NAME, CASE WHEN c.OWNER = ` + owner + " THEN c.TABLE_NAME END) ORDER BY k.POSITION",
		connect: connectDriver(Oracle, ora.NewConnector(target), func(rows driver.Rows, i int, _ driver.Value) Column {
			return describeByName(rows, i, oracleType)
		}),
	}, nil
}

func oracleType(name string) Type {
	switch {
	case name == "NUMBER", name == "FLOAT":
		return TypeNumeric
	case strings.HasSuffix(name, "BFLOAT"):
		return TypeReal
	case strings.HasSuffix(name, "BDOUBLE"):
		return TypeDouble
	case name == "DATE", strings.HasPrefix(name, "TIMESTAMP"):
		return TypeTimestamp
	case name == "RAW":
		return TypeVarBinary
	case strings.HasSuffix(name, "RAW"), name == "OCIBLOBLOCATOR":
		return TypeLongVarBinary
	}
	return TypeVarChar
}

// isQuery reports whether a statement starts as one that has a result.
func isQuery(statement string) bool {
	statement = strings.ToUpper(strings.TrimLeft(statement, "( \t\r\n"))
	return strings.HasPrefix(statement, "SELECT") || strings.HasPrefix(statement, "WITH")
}
