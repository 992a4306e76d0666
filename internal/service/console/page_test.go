//go:build peers

package console

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// markup would run, or at least make an element, wherever it was taken for HTML. It is also a file's name.
const markup = `<img src=x onerror=alert(1)>`

// visit is a user at the built program's console. Each step goes on from the one before.
type visit struct {
	*browser
	dir, link, origin string
}

func TestAVisitInChromium(t *testing.T) {
	v := &visit{dir: t.TempDir()}
	v.serve(t)
	v.browser = startChromium(t)
	for _, step := range []struct {
		name string
		run  func()
	}{
		{"sign in", v.signIn}, {"upload", v.upload}, {"Pig", v.runPig}, {"chart and download", v.chart}, {"dataflow", v.dataflow},
		{"Hive", v.runHive}, {"Jaql", v.runJaql}, {"mistakes and drafts", v.edit}, {"cancel", v.cancel}, {"examples", v.examples},
		{"slips", v.slips}, {"workflow", v.followWorkflow}, {"services", v.services}, {"nothing amiss", v.nothingAmiss}, {"another origin", v.anotherOrigin},
	} {
		if !t.Run(step.name, func(t *testing.T) { v.t = t; step.run() }) {
			break
		}
	}
}

func (v *visit) sengi(args ...string) *exec.Cmd {
	command := exec.Command(os.Getenv("SENGI"), args...)
	command.Dir = v.dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + v.dir, "SENGI_HOME=" + filepath.Join(v.dir, "home"), "SENGI_PORTS=any", "HADOOP_USER_NAME=alice"}
	return command
}

func (v *visit) run(input string, args ...string) string {
	v.t.Helper()
	command := v.sengi(args...)
	command.Stdin, command.Stderr = strings.NewReader(input), v.t.Output()
	said, err := command.Output()
	check(v.t, err)
	return string(said)
}

func start(t *testing.T, command *exec.Cmd) {
	t.Helper()
	check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
	})
}

func (v *visit) serve(t *testing.T) {
	server := v.sengi("serve", "console", "oozie", "hbase")
	out, err := server.StdoutPipe()
	check(t, err)
	server.Stderr = t.Output()
	start(t, server)
	_, err = bufio.NewReader(out).ReadString('\n')
	check(t, err)
	link, err := v.sengi("serve", "--link").Output()
	check(t, err)
	v.link = strings.TrimSpace(string(link))
	v.origin, _, _ = strings.Cut(v.link, "/#")
}

func (v *visit) file(name, content string) string {
	path := filepath.Join(v.dir, name)
	check(v.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (v *visit) page(name string) {
	v.t.Helper()
	v.click("header a", name)
	v.expect(`texts("h1")`, []string{name})
}

func (v *visit) typeScript(language, script string) {
	v.t.Helper()
	v.page("Editor")
	v.click("[role=tab]", language)
	v.expect(`const area = one("textarea", `+js(language)+`); area.focus(); area.select(); true`, true)
	v.write(script)
}

func (v *visit) runScript(language, script string) {
	v.t.Helper()
	v.typeScript(language, script)
	v.press("Control+Enter")
}

func (v *visit) expectRows(rows ...[]string) {
	v.t.Helper()
	v.expect(`all(".grid tbody tr").map((row) => [...row.querySelectorAll("td:not(.rest)")].map((cell) => cell.textContent))`, rows)
	v.expect(`all("main img").length`, 0)
}

// expectLabels asks Chromium for the name of each control, as a screen reader would.
func (v *visit) expectLabels() {
	v.t.Helper()
	for _, node := range v.send("Accessibility.getFullAXTree", object{})["nodes"].([]any) {
		role, _ := node.(object)["role"].(object)
		name, _ := node.(object)["name"].(object)
		if kind, _ := role["value"].(string); slices.Contains(strings.Fields("button link textbox searchbox combobox tab tablist region navigation"), kind) && name["value"] == "" {
			v.t.Errorf("a %s has no name: %v", kind, node)
		}
	}
}

func (v *visit) signIn() {
	v.open(v.origin)
	v.expect(`texts("h1")`, []string{"Sign in to sengi"})
	v.write("guess")
	v.press("Enter")
	v.expect(`Boolean(one("[role=alert]", "not the secret"))`, true)
	v.open(v.link)
	v.expect(`[texts("h1")[0], location.hash]`, []string{"Editor", "#/editor"})
	v.expectLabels()
}

func (v *visit) upload() {
	v.page("Files")
	v.chooseFiles(v.file("sales.csv", "\ufeffpen,3\r\nink,5\r\npen,4\r\n"+markup+",1\r\n"), v.file(markup, markup))
	v.expect(`texts(".entry")`, []string{markup, "sales.csv"})
	v.expectLabels()
	if got := v.run("", "hdfs", "dfs", "-cat", "/user/alice/"+markup); got != markup {
		v.t.Errorf("the upload holds %q", got)
	}
	v.click(".entry", markup)
	v.expect(`[texts(".trail [aria-current]"), texts("pre"), all("main img").length]`, []any{[]string{markup}, []string{markup}, 0})
	v.page("Files")
	v.click(".entry", "sales.csv")
	v.expectRows([]string{"pen", "3"}, []string{"ink", "5"}, []string{"pen", "4"}, []string{markup, "1"})
}

func (v *visit) expectTotals() {
	v.t.Helper()
	v.expectRows([]string{"pen", "7"}, []string{"ink", "5"}, []string{markup, "1"})
}

const pigTotals = `sales = LOAD 'sales.csv' USING PigStorage(',') AS (item:chararray, sold:int);
items = GROUP sales BY item;
totals = FOREACH items GENERATE group AS item, SUM(sales.sold) AS sold;
ranked = ORDER totals BY sold DESC;
DUMP ranked;
`

func (v *visit) runPig() {
	v.runScript("Pig", pigTotals)
	v.expectTotals()
	v.expect(`[texts(".copy .keyword")[0], texts(".copy .function"), texts(".copy .string")[0]]`, []any{"LOAD", []string{"PigStorage", "SUM"}, "'sales.csv'"})
	v.expectLabels()
}

func (v *visit) chart() {
	v.click("button", "Download as CSV")
	if got, want := v.downloaded("ranked.csv"), "\ufeffitem,sold\npen,7\nink,5\n"+markup+",1\n"; got != want {
		v.t.Errorf("got %q, want %q", got, want)
	}
	v.click("[role=tab]", "Table")
	v.press("ArrowRight")
	v.expect(`texts(".chart .name")`, []string{"pen", "ink", markup})
	v.expect(`const widths = all(".chart rect").map((bar) => bar.getBBox().width); widths.map((width) => Math.round(width / widths[2]))`, []int{7, 5, 1})
	v.expectLabels()
	v.evaluate(`all(".tools select")[0].focus()`)
	v.press("ArrowDown")
	v.expect(`[all(".chart g path").length, all(".chart circle").length]`, []int{1, 3})
}

func (v *visit) dataflow() {
	v.typeScript("Pig", pigTotals+"STORE ranked INTO 'ranked';")
	v.click(".actions button", "Dataflow")
	v.expect(`all(".node").map((node) => node.ariaLabel.replace(/ · [^,]*/, ""))`, []string{
		"LOAD, sales, 4 rows", "GROUP, items, 3 rows, after sales", "FOREACH, totals, 3 rows, after items", "ORDER, ranked, 3 rows, after totals",
		"DUMP, 3 rows, after ranked", "STORE, ranked, 3 rows, after ranked",
	})
	v.click(".node", "totals, 3")
	v.press("ArrowRight")
	v.expectTotals()
	v.expect(`texts(".copy .pointed")`, []string{"ranked = ORDER totals BY sold DESC;"})
	if listed := v.run("", "hdfs", "dfs", "-ls"); strings.Contains(listed, "ranked") {
		v.t.Errorf("drawing wrote a file:\n%s", listed)
	}
}

func (v *visit) runHive() {
	v.runScript("Hive", `CREATE TABLE sales (item STRING, sold INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
dfs -cp sales.csv /user/hive/warehouse/sales/;
SELECT item, sum(sold) AS sold FROM sales GROUP BY item ORDER BY sold DESC;`)
	v.expectTotals()
	v.page("Tables")
	v.click(".index a", "sales")
	v.expect(`texts(".list code")`, []string{"item", "string", "sold", "int"})
	v.click("[role=tab]", "Rows")
	v.expectRows([]string{"pen", "3"}, []string{"ink", "5"}, []string{"pen", "4"}, []string{markup, "1"})
	v.expectLabels()
}

func (v *visit) runJaql() {
	v.runScript("Jaql", `read(del('sales.csv', {schema: schema {item: string, sold: long}}))
-> group by item = $.item into {item, sold: sum($[*].sold)} -> sort by [$.sold desc];`)
	v.expectTotals()
}

func (v *visit) edit() {
	v.typeScript("Hive", "SELECT * FROM sal")
	v.press("Control+Space")
	v.expect(`texts("[role=option]")`, []string{"sales"})
	v.press("Enter")
	v.write(";\nSELECT '😀', slod FROM sales;")
	v.press("Control+Enter")
	v.expect(`[texts(".copy u")[0], texts(".problem .place")[0], Boolean(one(".problem", "sold"))]`, []any{"slod", "Line 2", true})
	v.evaluate("window.isOld = true")
	v.send("Page.reload", object{})
	v.expect(`!window.isOld && all("textarea")[0].value`, "SELECT * FROM sales;\nSELECT '😀', slod FROM sales;")
	v.click("header button", "Dark theme")
	v.expect(`getComputedStyle(document.body).colorScheme`, "dark")
}

func (v *visit) cancel() {
	v.runScript("Pig", "sh sleep 600")
	v.click(".actions button", "Cancel")
	v.expect(`texts(".status .badge")`, []string{"Cancelled"})
	v.page("Jobs")
	v.expect(`texts(".list .badge").slice(0, 3)`, []string{"Cancelled", "Failed", "Succeeded"})
	v.expectLabels()
}

func (v *visit) slips() {
	v.runScript("Pig", "a = LOAD 'example/sightings.csv' AS (day, place);\nDUMP a;")
	v.expect(`Boolean(one(".note", "no line holds the delimiter"))`, true)
	v.evaluate(`const area = all("textarea")[0]; area.setSelectionRange(area.value.indexOf("DUMP"), area.value.length)`)
	v.click(".actions button", "Run selection")
	v.expect(`Boolean(one(".note", "Only the selection ran"))`, true)
}

// examples has the three languages check each other.
func (v *visit) examples() {
	var answers []string
	for _, language := range []string{"Pig", "Hive", "Jaql"} {
		v.evaluate(`window.isOld = true; for (const name of ["draft", "run"]) localStorage.removeItem("sengi.1." + name + "." + ` + js(strings.ToLower(language)) + `)`)
		v.send("Page.reload", object{})
		v.expect(`!window.isOld`, true)
		v.page("Editor")
		v.click("[role=tab]", language)
		v.click(".empty button", "Try a "+language+" example")
		v.expect(`all("textarea")[0].value.includes("forest")`, true)
		v.click(".actions button", "Dataflow")
		v.expect(`Boolean(one(".status", "Succeeded"))`, true)
		v.click(".actions button", "Run")
		v.expect(`all(".results .grid tbody tr").length`, 7)
		if answers = append(answers, v.evaluate(`texts(".grid tbody tr")`)); answers[len(answers)-1] != answers[0] {
			v.t.Errorf("the examples differ: %s", answers)
		}
	}
}

func (v *visit) followWorkflow() {
	gate := filepath.Join(v.dir, "gate")
	v.run(`<workflow-app xmlns="uri:oozie:workflow:0.5" name="nightly">
		<start to="wait"/>
		<action name="wait">
			<shell xmlns="uri:oozie:shell-action:0.3"><exec>sh</exec><argument>-c</argument><argument>until [ -e '`+gate+`' ]; do sleep 0.05; done</argument></shell>
			<ok to="publish"/><error to="fail"/>
		</action>
		<action name="publish"><fs><mkdir path="hdfs://sandbox/user/alice/published"/></fs><ok to="end"/><error to="fail"/></action>
		<kill name="fail"><message>failed</message></kill><end name="end"/>
	</workflow-app>`, "hdfs", "dfs", "-put", "-", "/user/alice/workflow.xml")
	v.page("Workflows")
	v.expect(`texts(".empty strong")`, []string{"No workflows yet"})
	id := v.run("", "oozie", "job", "-submit", "-config", v.file("job.properties", "oozie.wf.application.path=hdfs://sandbox/user/alice/workflow.xml\n"))
	v.run("", "oozie", "job", "-start", strings.TrimSpace(strings.TrimPrefix(id, "job:")))
	v.click(".list a", "nightly")
	const states = `[texts(".heading .badge")[0], ...all(".node").map((node) => node.querySelector("strong").textContent + " " + node.querySelector("span").textContent.split(" · ")[0])]`
	v.expect(states, []string{"Running", "start OK", "wait Running", "publish Waiting", "fail Waiting", "end Waiting"})
	v.expectLabels()
	v.file("gate", "")
	v.expect(states, []string{"Succeeded", "start OK", "wait OK", "publish OK", "fail Not reached", "end OK"})
	v.expect(`all(".graph .taken").length`, 3)
	v.click("summary", "Log")
	v.expect(`texts(".log pre")[0].includes("publish")`, true)
}

func (v *visit) services() {
	v.run("create 'visits', 'd'\n", "hbase", "shell", "-n")
	start(v.t, v.sengi("flume-ng", "agent", "-n", "a1", "-f", v.file("agent.conf", `a1.sources = r1
a1.channels = c1
a1.sinks = k1
a1.sources.r1.type = exec
a1.sources.r1.command = seq 25
a1.sources.r1.channels = c1
a1.channels.c1.type = memory
a1.sinks.k1.type = null
a1.sinks.k1.channel = c1
`)))
	v.page("Services")
	v.expect(`texts(".pair > :last-child td")`, []string{"Enabled", "visits", "d"})
	v.expect(`all(".node").map((node) => node.ariaLabel).sort()`, []string{
		"exec source, r1, 25 events in", "memory channel, c1, 0 waiting, after r1", "null sink, k1, 25 events out, after c1",
	})
	v.expectLabels()
}

func (v *visit) nothingAmiss() {
	for _, address := range v.requested {
		if !strings.HasPrefix(address, v.origin+"/") {
			v.t.Errorf("the page asked for %s", address)
		}
	}
	if len(v.requested) == 0 || len(v.complaints) > 0 {
		v.t.Errorf("after %d requests: %s", len(v.requested), v.complaints)
	}
	if got := v.evaluate(`document.body.innerHTML = "<b>"`); !strings.Contains(got, "TrustedHTML") {
		v.t.Errorf("the policy allows markup from a string: %s", got)
	}
}

// anotherOrigin is a page on another port, which has even been given the key.
func (v *visit) anotherOrigin() {
	key := v.evaluate(`localStorage.getItem("sengi.1.key")`)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html><h1>Other</h1>") }))
	defer other.Close()
	v.open(other.URL)
	v.expect(`texts("h1")`, []string{"Other"})
	ask := `fetch(` + js(v.origin) + ` + "/api/folders?path=/planted", {method: "POST", headers: {Authorization: "Bearer " + ` + key + `}}).then(() => "answered", () => "refused")`
	v.expect(ask, "refused")
	if listed := v.run("", "hdfs", "dfs", "-ls", "/"); strings.Contains(listed, "planted") {
		v.t.Errorf("another origin made a folder:\n%s", listed)
	}
	v.open(v.origin)
	v.expect(`texts("h1")`, []string{"Editor"})
	v.expect(ask, "answered")
}
