package hiveserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
)

// addQuickly is AddUser with a hash that takes no time.
func (f *fixture) addQuickly(name, password string, readOnly bool) {
	account := Account{Salt: name, Rounds: 1, ReadOnly: readOnly}
	account.Hash, _ = account.hash(password)
	check(f.t, changeUsers(f.home, func(users map[string]Account) error {
		users[name] = account
		return nil
	}))
}

func TestTheHashIsPBKDF2(t *testing.T) {
	// RFC 7914, section 11.
	if got, err := (Account{Salt: "salt", Rounds: 1}).hash("passwd"); err != nil || got != "55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOnlyRightPasswordsGetIn(t *testing.T) {
	f := start(t)
	f.addQuickly("ann", "ann's password", false)
	f.addQuickly("bob", "bob's password", false)
	ann := f.connect(f.as("ann", "ann's password"))
	ann.expect("select current_user()", "ann")
	for _, wrong := range []client.Target{f.as("ann", "bob's password"), f.as("ann", ""), f.as("eve", "ann's password")} {
		noSASL := wrong
		noSASL.NoSASL = true
		for _, target := range []client.Target{wrong, f.overHTTP(wrong), noSASL} {
			if _, err := client.Connect(t.Context(), target); err == nil || !strings.Contains(err.Error(), "password is wrong") {
				t.Errorf("%+v: %v", target, err)
			}
		}
	}
	bob, annsQuery := f.connect(f.as("bob", "bob's password")), ann.begin("select 1", 0)
	if ask[wire.Response](bob, "ExecuteStatement", wire.ExecuteRequest{Session: ann.Session(), Statement: "select 1"}).Status.Code != wire.Failure ||
		ask[wire.Response](bob, "FetchResults", wire.FetchRequest{Operation: annsQuery.Operation, MaxRows: 1}).Status.Code != wire.Failure {
		t.Error("one user could use another's handle")
	}
	check(t, RemoveUser(f.home, "ann"))
	ann.expectFailure("select 1", "Invalid SessionHandle")
	f.addQuickly("bob", "bob's password", true)
	bob.expectFailure("create table t (n int)", "Invalid SessionHandle")
}

func TestWebPagesCannotUseTheHTTPPort(t *testing.T) {
	f := start(t)
	for _, spoil := range []func(*http.Request){
		func(r *http.Request) { r.Header.Set("Origin", "http://elsewhere.invalid") },
		func(r *http.Request) { r.Host = "elsewhere.invalid" },
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+f.HTTP.String()+"/cliservice", nil)
		check(t, err)
		request.SetBasicAuth("", f.Secret)
		spoil(request)
		response, err := new(http.Transport).RoundTrip(request)
		check(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusForbidden {
			t.Errorf("got %s", response.Status)
		}
	}
}

func TestOtherAddressesNeedTLS(t *testing.T) {
	s := load(t, "SENGI_HIVESERVER_ADDRESS=0.0.0.0")
	// Only the check is called, so that no port opens even if it fails.
	if _, err := (&server{Settings: s}).secure(); err == nil || !strings.Contains(err.Error(), "only with TLS") {
		t.Errorf("with no certificate: %v", err)
	}
	s = load(t, "SENGI_HIVESERVER_CERTIFICATE="+filepath.Join(t.TempDir(), "missing"))
	service := Service(func() (Config, error) { return Config{}, nil })
	if err := daemon.Run(t.Context(), s, io.Discard, []daemon.Service{service}, []string{Name}, func() {}); err == nil {
		t.Error("it started with no key")
	}

	certificate, variables := certified(t)
	other, _ := certified(t)
	f := start(t, variables...)
	f.connectOwner().expect("select 1", "1")
	for _, address := range []string{"jdbc:hive2://" + f.Binary.String() + "/;ssl=true", "jdbc:hive2://" + f.HTTP.String() + "/;ssl=true;transportMode=http;httpPath=cliservice"} {
		for settings, works := range map[string]bool{";sslTrustStore=" + certificate: true, ";sslTrustStore=" + other: false, ";ssl=false": false} {
			url, err := client.ParseURL(address + ";password=" + f.Secret + settings)
			check(t, err)
			target, err := url.Target(filepath.Clean)
			check(t, err)
			connection, err := client.Connect(t.Context(), target)
			if err == nil {
				check(t, connection.Close())
			}
			if works != (err == nil) {
				t.Errorf("%s%s: %v", address, settings, err)
			}
		}
	}
}

func TestAReadOnlyAccountOnlyReads(t *testing.T) {
	home, shared, private := t.TempDir(), t.TempDir(), t.TempDir()
	for _, dir := range []string{shared, private} {
		check(t, os.WriteFile(filepath.Join(dir, "rows"), []byte("7\n"), 0o666))
	}
	check(t, os.WriteFile(filepath.Join(home, "config.toml"), fmt.Appendf(nil, "[mounts]\n\"hdfs://lake/\" = \"file://%s\"\n", shared), 0o666))
	f := start(t, "SENGI_HOME="+home)
	f.addQuickly("guest", "guest's password", true)
	owner, guest := f.connectOwner(), f.connect(f.as("guest", "guest's password"))
	owner.run("create table t as select 1 n", "create external table shared (n int) location 'hdfs://lake/'",
		"create external table private (n int) location 'file://"+private+"'", "create view piped as select transform(n) using 'cat' from t")
	owner.expect("select '${env:TOKEN}', '${hiveconf:javax.jdo.option.ConnectionURL}', n from private", "from-the-environment\tfrom-the-site\t7")

	guest.run("use default", "show tables", "describe formatted t", "explain select * from t", "set hivevar:x=1", "set hive.groupby.position.alias=true", "reset")
	guest.expect("select t.n + shared.n from t, shared", "8")
	guest.run("set hivevar:sneak=drop table t")
	for _, statement := range []string{
		"insert into t values (2)", "drop table t", "${sneak}", "create temporary table u (n int)", "explain analyze insert into t select 2", "lock table t shared",
		"insert overwrite local directory '" + private + "' select 1", "select * from private", "select in_file('7', '" + private + "/rows')",
		"select transform(n) using 'cat' from t", "select * from piped", "select java_method('java.lang.Thread', 'activeCount')",
		"create temporary function f as 'a.B'", "add file " + private + "/rows", "dfs -ls /", "source " + private + "/rows",
		"set hive.aux.jars.path=" + private, "set hive.metastore.uris=x", "set system:user.dir=/", "set sengi.java.classes=java",
	} {
		guest.expectFailure(statement, "read-only")
	}
	guest.expectFailure("select reflect('java.lang.System', 'getenv', 'TOKEN')", "getenv")
	seen := guest.run("set -v") + guest.run("select '${env:TOKEN} ${hiveconf:javax.jdo.option.ConnectionURL} ${system:javax.jdo.option.ConnectionURL} ${system:user.dir}'")
	if strings.Contains(seen, "from-the-") || strings.Contains(seen, f.dir) {
		t.Errorf("it sees the server's surroundings:\n%s", seen)
	}
	owner.expect("select * from t", "1")
}

func TestTheAuditLogHasStatementsAndNoPasswords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit")
	f := start(t, "SENGI_HIVESERVER_AUDIT="+path)
	f.addQuickly("ann", "hunter2 is mine", false)
	ann := f.connect(f.as("ann", "hunter2 is mine"))
	ann.run("set fs.s3a.secret.key=hunter2", "create table t (n int) /* hunter2 */ tblproperties ('password'=\"hunter2\")", "select 'hunter2' union all select 'it\\'s hunter2' -- hunter2")
	ann.expectFailure("select 'hunter2", "never closed")
	check(t, ann.Close())
	for _, target := range []client.Target{f.as("ann", "hunter2"), f.as("hunter2", "ann")} {
		if _, err := client.Connect(t.Context(), target); err == nil {
			t.Fatal("a wrong password passed")
		}
	}
	log := f.log()
	text, err := os.ReadFile(path)
	check(t, err)
	var got []string
	for line := range strings.Lines(string(text)) {
		var e event
		check(t, json.Unmarshal([]byte(line), &e))
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(e.Event, e.User, e.Statement, e.Outcome, e.SQLState, e.Rows)), " "))
	}
	const want = `open ann 0
start ann set fs.s3a.secret.key=? 0
end ann done 0
start ann create table t (n int) tblproperties ('?'='?') 0
end ann done 0
start ann select '?' union all select '?' 0
end ann done 2
start ann select '?' 0
end ann failed 42000 0
close ann closed 0
denied ann 0
denied 0`
	if strings.Join(got, "\n") != want || strings.Contains(log+string(text), "hunter2") {
		t.Errorf("got\n%s\n%s", strings.Join(got, "\n"), log)
	}
}
