package jdbc

import (
	"cmp"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// connectTimeout bounds the wait for a server that does not answer.
const connectTimeout = 30 * time.Second

// Login is what DriverManager.getConnection takes.
type Login struct {
	URL, User, Password string
	// Properties add to those of the URL.
	Properties map[string]string
	// Dir is where a relative file name starts.
	Dir string
	// Guard, if set, is asked whether the database may be changed. It is Settings.MayWrite.
	Guard func(deed string, places ...string) error
}

// properties has its names in lower case.
type properties map[string]string

func (p properties) is(name, value string) bool { return strings.EqualFold(p[name], value) }

// add reads NAME=value pairs.
func (p properties) add(pairs, separator string) {
	for pair := range strings.SplitSeq(pairs, separator) {
		name, value, _ := strings.Cut(pair, "=")
		if decoded, err := url.QueryUnescape(value); err == nil && separator == "&" {
			value = decoded
		}
		p[strings.ToLower(strings.TrimSpace(name))] = value
	}
}

// refuse names the first of some properties that is set.
func (p properties) refuse(names ...string) error {
	for _, name := range names {
		if value := p[strings.ToLower(name)]; value != "" && !strings.EqualFold(value, "false") {
			return diag.New(diag.Unsupported, "the connection property %s", name)
		}
	}
	return nil
}

// Open reads a URL. It connects to nothing.
func Open(login Login) (*Database, error) {
	database, err := openByScheme(login)
	if err == nil && login.Guard != nil {
		database.refusal = login.Guard("change the "+string(database.Product)+" database", database.places...)
	}
	return database, err
}

func openByScheme(login Login) (*Database, error) {
	given := properties{}
	for name, value := range login.Properties {
		given[strings.ToLower(name)] = value
	}
	rest, isJDBC := strings.CutPrefix(strings.TrimSpace(login.URL), "jdbc:")
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(rest, "jtds:"), ":")
	switch scheme = strings.ToLower(scheme); {
	case !isJDBC:
		return nil, malformed("jdbc:mysql://HOST:PORT/DATABASE")
	case scheme == "mysql", scheme == "mariadb":
		return openMySQL(login, rest, given)
	case scheme == "postgresql":
		return openPostgreSQL(login, rest, given)
	case scheme == "sqlite":
		return openSQLite(login, rest)
	case scheme == "sqlserver":
		return openSQLServer(login, rest, given)
	case scheme == "oracle":
		return openOracle(login, rest, given)
	}
	return nil, diag.New(diag.Unsupported, "the database jdbc:%.20s", scheme).
		WithHint("sengi has drivers for jdbc:mysql, mariadb, postgresql, sqlite, sqlserver and oracle.")
}

// malformed leaves the URL out, since it may hold a password.
func malformed(form string) error {
	return diag.Errorf("the JDBC URL cannot be read").WithHint("Write it as in %s, between straight quotes.", form)
}

// server is a URL's //HOST:PORT/DATABASE.
type server struct{ host, port, database string }

func (s server) address() string { return net.JoinHostPort(s.host, s.port) }

// hostOf gives the HOST:PORT of a Go driver's URL.
func hostOf(target string) string {
	address := target[strings.LastIndex(strings.SplitN(target, "?", 2)[0], "@")+1:]
	return address[:strings.IndexAny(address+"/", "/?")]
}

// parseServer adds the part after "?" to given.
func parseServer(rest, usualPort string, given properties) (server, bool) {
	rest, query, _ := strings.Cut(rest, "?")
	given.add(query, "&")
	parsed, err := url.Parse(rest)
	if err != nil || !strings.HasPrefix(rest, "//") || parsed.User != nil || strings.Contains(parsed.Host, ",") {
		return server{}, false
	}
	return server{cmp.Or(parsed.Hostname(), "localhost"), cmp.Or(parsed.Port(), usualPort), strings.Trim(parsed.Path, "/")}, true
}
