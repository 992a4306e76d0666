package client

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Scheme starts every URL.
const Scheme = "jdbc:hive2://"

// URL is jdbc:hive2://[HOST[:PORT]][/DATABASE][;SETTINGS][?PROPERTIES][#VARIABLES].
type URL struct {
	// Host is "" for an embedded session, and Port 0 if none was given. Of a list of ZooKeeper's servers, they are the first's.
	Host     string
	Port     uint16
	Database string
	// Settings have their names in lower case. They include user and password.
	Settings              map[string]string
	Properties, Variables [][2]string
	hasHostList           bool
}

func pairs(list string) (all [][2]string) {
	for pair := range strings.SplitSeq(list, ";") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			all = append(all, [2]string{name, value})
		}
	}
	return all
}

// ParseURL repeats nothing of the text in an error, since it may hold a password.
func ParseURL(text string) (URL, error) {
	rest, ok := strings.CutPrefix(text, Scheme)
	if strings.HasPrefix(text, "jdbc:hive://") {
		return URL{}, diag.New(diag.Unsupported, "jdbc:hive:// is the URL of the first HiveServer").WithHint("Write %s in its place.", Scheme)
	} else if !ok {
		return URL{}, diag.New(diag.Unsupported, "sengi's beeline takes only URLs that start with %s", Scheme)
	}
	rest, variables, _ := strings.Cut(rest, "#")
	rest, properties, _ := strings.Cut(rest, "?")
	rest, settings, _ := strings.Cut(rest, ";")
	u := URL{Settings: map[string]string{}, Properties: pairs(properties), Variables: pairs(variables)}
	for _, pair := range pairs(settings) {
		u.Settings[strings.ToLower(pair[0])] = pair[1]
	}
	u.Host, u.Database, _ = strings.Cut(rest, "/")
	if strings.Contains(rest, "@") {
		return URL{}, diag.Errorf("a login cannot stand before the URL's host").WithHint("Give it with -n and -p.")
	}
	if u.Host, _, u.hasHostList = strings.Cut(u.Host, ","); u.Host == "" {
		return u, nil
	}
	var port uint64
	var err error
	if colon := strings.LastIndexByte(u.Host, ':'); colon > strings.LastIndexByte(u.Host, ']') {
		port, err = strconv.ParseUint(u.Host[colon+1:], 10, 16)
		u.Host, u.Port = u.Host[:colon], uint16(port)
	}
	if u.Host = strings.Trim(u.Host, "[]"); err != nil || u.Host == "" {
		return URL{}, diag.Errorf("the URL's host and port must be such as localhost:10000")
	}
	return u, nil
}

// Configuration is what OpenSession takes.
func (u URL) Configuration() map[string]string {
	configuration := map[string]string{}
	for _, property := range u.Properties {
		configuration["set:hiveconf:"+property[0]] = property[1]
	}
	delete(configuration, "set:hiveconf:"+oldMode)
	delete(configuration, "set:hiveconf:"+oldPath)
	for _, variable := range u.Variables {
		configuration["set:hivevar:"+variable[0]] = variable[1]
	}
	if u.Database != "" {
		configuration["use:database"] = u.Database
	}
	if user := u.Settings["hive.server2.proxy.user"]; user != "" {
		configuration["hive.server2.proxy.user"] = user
	}
	return configuration
}

// Older drivers took transportMode and httpPath as these properties.
const oldMode, oldPath = "hive.server2.transport.mode", "hive.server2.thrift.http.path"

// Target is how the JDBC driver would reach the URL's server, whose port must be set. Path makes a local file's name absolute.
func (u URL) Target(path func(string) string) (Target, error) {
	t := Target{
		Address: net.JoinHostPort(u.Host, strconv.Itoa(int(u.Port))), NoSASL: strings.EqualFold(u.Settings["auth"], "noSasl"),
		User: cmp.Or(u.Settings["user"], "anonymous"), Password: cmp.Or(u.Settings["password"], "anonymous"), Configuration: u.Configuration(),
	}
	if auth := strings.ToLower(u.Settings["auth"]); u.Settings["principal"] != "" || auth == "delegationtoken" || auth == "browser" || auth == "jwt" {
		return t, diag.New(diag.Unsupported, "logging in to HiveServer2 other than with a password, such as with Kerberos")
	} else if u.hasHostList || u.Settings["servicediscoverymode"] != "" {
		return t, diag.New(diag.Unsupported, "finding a server through ZooKeeper").WithHint("Name one server's host and port.")
	} else if strings.EqualFold(u.Settings["twoway"], "true") {
		return t, diag.New(diag.Unsupported, "twoWay, a login with a client's certificate")
	}
	mode, httpPath := u.Settings["transportmode"], u.Settings["httppath"]
	for _, property := range u.Properties {
		switch property[0] {
		case oldMode:
			mode = property[1]
		case oldPath:
			httpPath = property[1]
		}
	}
	if strings.EqualFold(mode, "http") {
		t.HTTPPath = "/" + strings.TrimPrefix(httpPath, "/")
	}
	if !strings.EqualFold(u.Settings["ssl"], "true") {
		return t, nil
	}
	t.TLS = &tls.Config{ServerName: u.Host, MinVersion: tls.VersionTLS12}
	if store := u.Settings["ssltruststore"]; store != "" {
		text, err := os.ReadFile(path(store))
		if t.TLS.RootCAs = x509.NewCertPool(); err != nil {
			return t, diag.Errorf("cannot read sslTrustStore: %w", err)
		} else if !t.TLS.RootCAs.AppendCertsFromPEM(text) {
			return t, diag.New(diag.Unsupported, "an sslTrustStore that is not a PEM file").WithHint("keytool -list -rfc -keystore %s > trusted.pem makes one.", store)
		}
	}
	return t, nil
}
