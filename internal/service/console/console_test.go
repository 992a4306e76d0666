package console

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/daemon/daemontest"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/session/pigsession"
	"github.com/sengi-project/sengi/internal/settings"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// client talks to a console of its own.
type client struct {
	t                   *testing.T
	home                settings.Home
	dir, origin, secret string
	stop                func()
}

func newClient(t *testing.T) *client { return clientAt(t, t.TempDir()) }

func clientAt(t *testing.T, home string) *client {
	s, dir := daemontest.Settings(t, home), t.TempDir()
	addresses, stop := daemontest.Run(t, s, Service(func() Shells {
		return Shells{
			Env: os.Environ(), Dir: dir,
			ReadScript: func(_ *Job, name string) (*diag.Source, error) { return nil, diag.Errorf("there is no %s", name) },
			OpenPig: func(job *Job, config pigsession.Config) (*pigsession.Shell, error) {
				return pigsession.NewShell(job.Context, config)
			},
			PrepareHive: func(*Job, *hivesession.Session) int { return 0 },
		}
	}))
	secret, err := daemon.Secret(s.Home)
	check(t, err)
	return &client{t, s.Home, dir, "http://" + addresses[Name], secret, stop}
}

// request takes headers as names and values in turn.
func (c *client) request(method, path, body string, headers ...string) (status int, answer string) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.origin+path, strings.NewReader(body))
	check(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.secret)
	for ; len(headers) > 0; headers = headers[2:] {
		if request.Header.Set(headers[0], headers[1]); headers[0] == "Host" {
			request.Host = headers[1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	check(c.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(c.t, err)
	return response.StatusCode, string(text)
}

func ask[T any](c *client, method, path string, body any) (answer T) {
	c.t.Helper()
	text, isText := body.(string)
	if !isText {
		encoded, err := json.Marshal(body)
		check(c.t, err)
		text = string(encoded)
	}
	status, text := c.request(method, "/api/"+path, text)
	if status != http.StatusOK {
		c.t.Fatalf("%s %s: %d %s", method, path, status, text)
	}
	check(c.t, json.Unmarshal([]byte(text), &answer))
	return answer
}

func (c *client) put(path, content string) {
	c.t.Helper()
	ask[object](c, "PUT", "files?path="+url.QueryEscape(path), content)
}

func (c *client) download(address, path string) string {
	c.t.Helper()
	permit := ask[struct{ Permit string }](c, "POST", "permit", object{"address": address, "path": path}).Permit
	status, content := c.request("GET", address+"?"+url.Values{"path": {path}, "permit": {permit}}.Encode(), "", "Authorization", "")
	if status != http.StatusOK {
		c.t.Fatalf("%s: %d %s", address, status, content)
	}
	return content
}

type ended struct {
	ID, State, Messages string
	Problem             *problem
	Results             []*result
	Graph               dataflow.Graph
	Forgotten           bool
}

func (c *client) await(id string) (run ended) {
	c.t.Helper()
	for run.State = "RUNNING"; run.State == "RUNNING"; {
		run = ask[ended](c, "GET", "runs/"+id, "")
	}
	return run
}

func (c *client) attempt(wanted order) ended {
	c.t.Helper()
	return c.await(ask[ended](c, "POST", "runs", wanted).ID)
}

func (c *client) run(language, script string) ended {
	c.t.Helper()
	run := c.attempt(order{Language: language, Script: script})
	if run.State != "SUCCEEDED" {
		c.t.Fatalf("%s: %+v\n%s", script, run.Problem, run.Messages)
	}
	return run
}

// table spells columns and rows on one line.
func table(columns []cells.Column, rows []cells.Row) string {
	var names, lines []string
	for _, column := range columns {
		names = append(names, strings.TrimSuffix(column.Name+":"+column.Type, ":"))
	}
	for _, row := range rows {
		fields := make([]string, len(row))
		for i, field := range row {
			if fields[i] = "NULL"; field != nil {
				fields[i] = *field
			}
		}
		lines = append(lines, strings.Join(fields, " "))
	}
	return strings.Join(append([]string{strings.Join(names, " ")}, lines...), " | ")
}

func (c *client) rows(run ended, query string) []cells.Row {
	c.t.Helper()
	return ask[struct{ Rows []cells.Row }](c, "GET", "runs/"+run.ID+"/results/"+query, "").Rows
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestOnlyTheOwnPageWithTheSecretIsAnswered(t *testing.T) {
	c := newClient(t)
	status := func(method, path, body string, headers ...string) int {
		code, _ := c.request(method, path, body, headers...)
		return code
	}
	for _, route := range [][2]string{{"GET", "/api/files?path=/"}, {"POST", "/api/folders?path=/made"}} {
		method, path := route[0], route[1]
		equal(t, status(method, path, "", "Authorization", ""), http.StatusUnauthorized)
		equal(t, status(method, path, "", "Authorization", "Bearer "), http.StatusUnauthorized)
		equal(t, status(method, path, "", "Authorization", "Bearer "+c.secret[1:]), http.StatusUnauthorized)
		equal(t, status(method, path, "", "Origin", "http://127.0.0.1:1"), http.StatusForbidden)
		equal(t, status(method, path, "", "Origin", "null"), http.StatusForbidden)
		equal(t, status(method, path, "", "Sec-Fetch-Site", "same-site"), http.StatusForbidden)
		equal(t, status(method, path, "", "Host", "console.example"), http.StatusForbidden)
		equal(t, status("GET", "/api/files?path=/made", ""), http.StatusNotFound)
		equal(t, status(method, path, "", "Origin", c.origin, "Sec-Fetch-Site", "same-origin"), http.StatusOK)
	}

	link, err := Link(c.home)
	check(t, err)
	ticket := strings.TrimPrefix(link, c.origin+"/#ticket=")
	equal(t, strings.Contains(link, c.secret), false)
	equal(t, status("GET", "/api/jobs", "", "Authorization", "Bearer "+ticket), http.StatusUnauthorized)
	key := ask[struct{ Key string }](c, "POST", "sign-in", object{"secret": ticket}).Key
	equal(t, status("GET", "/api/jobs", "", "Authorization", "Bearer "+key), http.StatusOK)
	old := sign(c.secret, signingIn, time.Now().Unix()-1)
	_, signature, _ := strings.Cut(old, ".")
	for _, wrong := range []string{"", old, "zzzzzzz." + signature, sign("another", signingIn, time.Now().Unix()+99)} {
		equal(t, status("POST", "/api/sign-in", `{"secret":"`+wrong+`"}`), http.StatusUnauthorized)
	}

	c.put("/a", "1")
	c.put("/b", "2")
	permit := ask[struct{ Permit string }](c, "POST", "permit", object{"address": "/download/file", "path": "/a"}).Permit
	equal(t, status("GET", "/download/file?path=/a&permit="+permit, ""), http.StatusOK)
	equal(t, status("GET", "/download/file?path=/b&permit="+permit, ""), http.StatusUnauthorized)
}

func TestSuggestionsComeFromTheCatalogAndTheFunctions(t *testing.T) {
	c := newClient(t)
	c.put("data/sales.csv", "")
	c.run("hive", "CREATE DATABASE shop; CREATE TABLE shop.sales (quantity INT);")
	for _, example := range [][3]string{
		{"hive", "USE shop; SELECT quan| FROM sales", "quantity"},
		{"hive", "SELECT regexp_re|", "regexp_replace("},
		{"hive", "LOAD DATA INPATH 'data/s|", "data/sales.csv"},
		{"pig", "%declare x `touch ran`\nsh touch ran\nREGISTER 'f.py' USING jython;\na = LOAD 'x' AS (quantity:int);\nb = oops;\nc = FILTER a\nBY quan|", "quantity"},
		{"pig", "a = LOAD 'x';\nb = FOREACH a GENERATE TOKENI|", "TOKENIZE"},
		{"jaql", "strToUpp|", "strToUpperCase"},
		{"jaql", "x = [{quantity: 1}]; x -> filter $.quan|", "quantity"},
	} {
		before, after, _ := strings.Cut(example[1], "|")
		got := ask[struct {
			Word    string
			Choices []string
		}](c, "POST", "complete", object{"language": example[0], "before": before, "after": after})
		if strings.Join(got.Choices, " ") != example[2] || !strings.HasSuffix(before, got.Word) || !strings.HasPrefix(example[2], got.Word) {
			t.Errorf("%s: got %+v", example[1], got)
		}
		// No place of the cursor is an error.
		for at := range before {
			ask[object](c, "POST", "complete", object{"language": example[0], "before": before[:at], "after": before[at:]})
		}
	}
	if made, _ := os.ReadDir(c.dir); len(made) > 0 {
		t.Errorf("a suggestion made %v", made)
	}
}
