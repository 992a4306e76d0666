package console

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestEachLanguageGivesTables(t *testing.T) {
	c := newClient(t)
	c.put("pets", "rex\t3\t{(a),(b)}\nb\\N\x01\t\t\n")
	for _, example := range [][3]string{
		{"pig", "a = LOAD 'pets' AS (name:chararray, age:int, tags:{(tag:chararray)}); DUMP a;", "name:chararray age:int tags:bag | rex 3 {(a),(b)} | b\\N\x01 NULL NULL"},
		{"pig", "a = LOAD 'pets'; DUMP a;", "$0 $1 $2 | rex 3 {(a),(b)} | b\\N\x01 NULL NULL"},
		{"hive", `SELECT 'a\nb' AS text, cast(NULL AS INT) AS nothing, '' AS blank, array(1, 2) AS pair`, "text:string nothing:int blank:string pair:array<int> | a\nb NULL  [1,2]"},
		{"jaql", `[{a: 'x', b: 1}, {c: [1, {d: null}]}, {a: ''}];`, `a:string b:long c:array | x 1 NULL | NULL NULL [1, {"d": null}] |  NULL NULL`},
		{"jaql", `1 + 1;`, "value:long | 2"},
		{"jaql", `read(lines('pets')) -> transform {z: 1, length: strLen($)} -> top 1;`, "z:long length:long | 1 15"},
	} {
		run := c.run(example[0], example[1])
		equal(t, table(run.Results[0].Columns, c.rows(run, "0?count=9")), example[2])
	}
	equal(t, c.run("pig", "a = LOAD 'pets' AS (name); DESCRIBE a;").Messages, "a: {name: bytearray}\n")
}

func TestAMistakeHasItsPlace(t *testing.T) {
	c := newClient(t)
	for _, example := range [][2]string{
		{"pig", "a = LOAD 'x' AS (n);\nb = FOREACH a GENERATE 'é😀', oops;"}, {"hive", "SELECT 1;\nSELECT 'é😀',                 oops;"}, {"jaql", "1;\n['é😀',                       oops];"},
	} {
		got := c.attempt(order{Language: example[0], Script: example[1]}).Problem
		equal(t, fmt.Sprint(got.File, got.Line, got.Start, got.End), "script2 30 34")
	}
}

func TestALargeResultIsPagedAndBounded(t *testing.T) {
	c := newClient(t)
	run := c.run("hive", fmt.Sprintf("SELECT n FROM (SELECT posexplode(split(space(%d), ' ')) AS (n, blank)) t; SELECT repeat('x', 5000) AS wide;", maxResultRows+4))
	equal(t, [2]int{run.Results[0].Rows, run.Results[0].Kept}, [2]int{maxResultRows + 5, maxResultRows})
	equal(t, table(nil, c.rows(run, "0?from=1023&count=2")), " | 1023 | 1024")
	equal(t, table(nil, c.rows(run, "0?from=999999&count=9")), " | 999999")
	equal(t, len(c.rows(run, "0?count=999999")), maxPageRows)
	equal(t, *c.rows(run, "1")[0][0], strings.Repeat("x", 1000)+"…")
	equal(t, c.download("/download/"+run.ID+"/1/jsonl", ""), `{"wide":"`+strings.Repeat("x", 5000)+"\"}\n")

	for range keptOutputs {
		c.attempt(order{Language: "jaql", Script: "1;", Unlisted: true})
	}
	equal(t, c.await(run.ID).Forgotten, false)
	for range keptOutputs {
		c.run("jaql", "1;")
	}
	equal(t, c.await(run.ID).Forgotten, true)
	status, _ := c.request("GET", "/api/runs/"+run.ID+"/results/0", "")
	equal(t, status, http.StatusNotFound)
}

func TestTheHistoryOutlastsTheServer(t *testing.T) {
	c := newClient(t)
	for i := range keptRuns {
		c.run("jaql", fmt.Sprint(i, ";"))
	}
	first := c.run("hive", "SELECT 'é'")
	c.attempt(order{Language: "hive", Script: "SELECT oops"})
	c.run("pig", "SET fs.s3a.secret.key 'hunter2';")
	c.attempt(order{Language: "jaql", Script: "'unlisted';", Unlisted: true})
	c.stop()
	dir := c.home.System("history", Name)
	files, err := os.ReadDir(dir)
	check(t, err)
	equal(t, len(files), keptRuns)
	for _, file := range files {
		text, err := os.ReadFile(dir + "/" + file.Name())
		check(t, err)
		equal(t, strings.Contains(string(text), "hunter2"), false)
	}
	// These are what a killed process leaves.
	check(t, os.WriteFile(dir+"/torn.json", []byte(`{"format":1,"lang`), 0o600))
	check(t, os.WriteFile(dir+"/cut.json", []byte(`{"format":1,"language":"pig","script":"cut","started":"2999-01-01T00:00:00Z","state":"RUNNING"}`), 0o600))

	c = clientAt(t, string(c.home))
	listed := ask[struct {
		Runs []struct{ State, Start string }
	}](c, "GET", "jobs", "").Runs
	equal(t, fmt.Sprint(listed[:5]), "[{FAILED cut} {SUCCEEDED /* This script was not kept, since it may have held a password. */} {FAILED SELECT oops} {SUCCEEDED SELECT 'é'} {SUCCEEDED 99;}]")
	equal(t, c.await(first.ID).Forgotten, true)
	ask[object](c, "POST", "runs/"+first.ID+"/cancel", "")
}

func TestRunsAreLimitedAndCancelled(t *testing.T) {
	c := newClient(t)
	var ids []string
	for range maxRunning {
		ids = append(ids, ask[ended](c, "POST", "runs", order{Language: "hive", Script: "SET fs.password=hunter2;\n!sleep 600;"}).ID)
	}
	status, _ := c.request("POST", "/api/runs", `{"language":"jaql","script":"1;"}`)
	equal(t, status, http.StatusTooManyRequests)
	_, listed := c.request("GET", "/api/jobs", "")
	equal(t, strings.Count(listed, "RUNNING"), maxRunning)
	equal(t, strings.Contains(listed, "hunter2"), false)
	// The others end with the server.
	ask[object](c, "POST", "runs/"+ids[0]+"/cancel", "")
	equal(t, c.await(ids[0]).State, "KILLED")

	// A shell's child that lived on would hold the run until it had made its second file.
	check(t, os.WriteFile(c.dir+"/slow.sh", []byte("(touch begun; sleep 4; touch survived) & wait"), 0o600))
	id := ask[ended](c, "POST", "runs", order{Language: "pig", Script: "sh sh slow.sh"}).ID
	for _, err := os.Stat(c.dir + "/begun"); err != nil; _, err = os.Stat(c.dir + "/begun") {
		equal(t, ask[ended](c, "GET", "runs/"+id, "").State, "RUNNING")
		if t.Failed() {
			return
		}
	}
	ask[object](c, "POST", "runs/"+id+"/cancel", "")
	equal(t, c.await(id).State, "KILLED")
	_, err := os.Stat(c.dir + "/survived")
	equal(t, os.IsNotExist(err), true)
}

func TestTextStaysTextInDownloads(t *testing.T) {
	c := newClient(t)
	run := c.run("hive", "SELECT '=1+1' AS `=sum`, '007' AS code, -5 AS small, 12345678901234567 AS id, cast(NULL AS INT) AS nothing, '<é\\001_x0041_\"' AS odd, ' @a' AS late")
	address := "/download/" + run.ID + "/0/"
	equal(t, c.download(address+"csv", ""), "\ufeff'=sum,code,small,id,nothing,odd,late\n'=1+1,007,-5,12345678901234567,,\"<é\x01_x0041_\"\"\",' @a\n")
	equal(t, c.download(address+"jsonl", ""), `{"=sum":"=1+1","code":"007","small":-5,"id":12345678901234567,"nothing":null,"odd":"\u003cé\u0001_x0041_\"","late":" @a"}`+"\n")

	workbook := c.download(address+"xlsx", "")
	archive, err := zip.NewReader(strings.NewReader(workbook), int64(len(workbook)))
	check(t, err)
	file, err := archive.Open("xl/worksheets/sheet1.xml")
	check(t, err)
	var sheet struct {
		Cells []struct {
			Number string `xml:"v"`
			Text   string `xml:"is>t"`
		} `xml:"sheetData>row>c"`
	}
	check(t, xml.NewDecoder(file).Decode(&sheet))
	equal(t, fmt.Sprint(sheet.Cells[7:]), `[{ =1+1} { 007} {-5 } { 12345678901234567} { } { <é_x0001__x005F_x0041_"} {  @a}]`)
}
