package jaqlsession

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// harness is a session over local files in a folder of its own.
type harness struct {
	*testing.T
	*Session
	dir     string
	printed strings.Builder
}

func start(t *testing.T, env map[string]string) *harness { return startSession(t, env, true) }

// startShell prints fields in the order in which the shell does.
func startShell(t *testing.T) *harness { return startSession(t, nil, false) }

func startSession(t *testing.T, env map[string]string, sortFields bool) *harness {
	h := &harness{T: t, dir: t.TempDir()}
	flags := map[string]string{"home": filepath.Join(h.dir, "home"), "fs": "file:///"}
	config, err := settings.Load(settings.Sources{Flags: flags, Getenv: func(name string) string { return env[name] }, Dir: h.dir})
	if err != nil {
		t.Fatal(err)
	}
	files := storage.New(config, h.dir, io.Discard)
	h.Session = New(Options{Settings: config, Storage: files, Dir: h.dir, Results: &h.printed, Stdout: io.Discard, Stderr: io.Discard, SortFields: sortFields})
	t.Cleanup(func() {
		if err := h.Close(); err != nil {
			t.Error(err)
		}
		if err := files.Close(); err != nil {
			t.Error(err)
		}
	})
	return h
}

// try returns what a script prints, without white space.
func (h *harness) try(script string) (string, error) {
	h.printed.Reset()
	_, err := h.Open(diag.NewSource("t", script)).RunAll(h.T.Context())
	return strings.Join(strings.Fields(h.printed.String()), ""), err
}

func (h *harness) run(script string) string {
	h.Helper()
	printed, err := h.try(script)
	if err != nil {
		h.Fatalf("%s\n%v\n%s", script, err, diag.From(err).Hint)
	}
	return printed
}

// store makes a variable for a file of JSON lines.
func (h *harness) store(name string, lines []string) {
	if err := os.WriteFile(filepath.Join(h.dir, name), []byte(strings.Join(lines, "\n")), 0o666); err != nil {
		h.Fatal(err)
	}
	h.run(fmt.Sprintf(`%s = read(hdfs(%[1]q, {format: 'org.apache.hadoop.mapred.TextInputFormat',
		converter: 'com.ibm.jaql.io.hadoop.converter.FromJsonTextConverter'}));`, name))
}

func oneOf(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomRow(random *rand.Rand) string {
	var fields []string
	for _, field := range [][]string{
		{"k", "1", "2", "3", `"a"`, "null", "[1]", `{"z":1}`}, {"n", "0", "5", "-7", "2.5", "null"},
		{"r", `{"x":1}`, `{"x":null,"y":"b"}`, `{"x":2,"y":"a"}`, "{}", "null"}, {"a", "[]", "[1,2]", "[3,null,3]", "null"},
	} {
		if random.IntN(5) > 0 {
			fields = append(fields, fmt.Sprintf("%q:%s", field[0], oneOf(random, field[1:]...)))
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// randomPipe chains operators that each keep the shape of randomRow.
func randomPipe(random *rand.Rand, input string) string {
	pipe := input
	for range 1 + random.IntN(4) {
		key := oneOf(random, "$.k", "$.r.x", "{$.k, $.r.y}", "[$.n, $.k]", "$.r")
		other := "(" + input + " -> filter $.n > 0)"
		pipe = fmt.Sprintf(oneOf(random,
			"%s -> filter "+oneOf(random, "$.n > 0", "isdefined $.k", "not isnull $.r.x", "$.k == 1 or 3 in $.a", "isdefined ($.r).x"),
			"%s -> transform "+oneOf(random, "{$.k, n: $.n + 1, $.r, $.a}", "{${* - .n}.*, n: count($.a)}", "${.k, .r}", "{k: $.r.x, r: {$.r.y}}", "(m = $.n * $.n * $.n - $.n, {n: m + m, k: m})"),
			"%s -> expand "+oneOf(random, "each e (e.a -> transform {n: $, e.k, e.r})", "[$, {$.k}]", "if ($.n > 0) [$]"),
			"%s -> group by g = "+key+" into {k: g, n: "+oneOf(random, "count($)", "sum($[*].n)", "any($[*].n -> filter $ == 5)", "count([$[0]])", "max($ -> filter $.k == 1 -> transform $.r.x)", "count($ -> filter $.k == g)")+", a: $[*].n -> sort by [$]}",
			"%s -> sort by ["+key+" desc, $] -> top 7",
			"%s -> distinct()",
			"union(%s, "+other+")",
			"join "+oneOf(random, "", "preserve")+" p in (%s), "+oneOf(random, "", "preserve")+" q in "+other+" where p.k == q.k into {p.k, q.n, q.r, p.a} -> distinct()",
			"group (%s) by g = "+key+" as p, "+other+" by g = $.k as q into {k: g, n: count(p) - sum(q[*].n), r: {x: count(q)}}",
		), pipe)
	}
	return pipe + " -> sort by [$];"
}

// The binder has two forms of each operator: a plan's node, and kernels over an array.
func TestAPipeGivesTheSameOverAFileAndOverAnArray(t *testing.T) {
	for seed, debug := range []string{"", "batch=3,always-parallel,chunk=64", "force-spill", "no-optimizer,serialize-plan", "cut=1"} {
		h, random := start(t, map[string]string{"SENGI_DEBUG": debug}), rand.New(rand.NewPCG(uint64(seed), 0))
		rows := make([]string, 40)
		for i := range rows {
			rows[i] = randomRow(random)
		}
		h.store("stored", rows)
		h.run("held = [" + strings.Join(rows, ",") + "];")
		for range 30 {
			pipe := randomPipe(random, "INPUT")
			// Numbers that are equal may be written either way.
			got := strings.ReplaceAll(h.run(strings.ReplaceAll(pipe, "INPUT", "stored")), ".0", "")
			if want := strings.ReplaceAll(h.run(strings.ReplaceAll(pipe, "INPUT", "held")), ".0", ""); got != want {
				t.Fatalf("with %q: %s\nfile  %s\narray %s", debug, pipe, got, want)
			}
		}
	}
}

func TestOnlyThePathsThatAQueryReadsReachTheScan(t *testing.T) {
	h := start(t, nil)
	h.store("rows", []string{"{}"})
	h.run("city = fn(r) r.user.city;")
	for query, columns := range map[string]int{
		"rows -> filter $.n > 1 -> group by c = city($) into {c, total: sum($[*].n), rows: count($)}": 2,
		"rows -> transform {whole: $, $.n} -> sort by [$.whole.m] -> top 3 -> transform $.whole.k":    2,
		"count(rows)": 0,
	} {
		h.run("explain " + query + ";")
		_, scan, found := strings.Cut(h.printed.String(), "Scan")
		if got := strings.Count(scan, "#"); !found || got != columns || strings.Contains(h.printed.String(), "collect") {
			t.Errorf("%s should scan %d columns, and build no array:\n%s", query, columns, &h.printed)
		}
	}
}

func TestFailuresNameTheirPlace(t *testing.T) {
	h := start(t, nil)
	h.store("rows", []string{`{"a": {"b": 1}}`, `{"a": 5}`})
	for script, want := range map[string]string{
		"rows -> transform $.a.b;":                          "t:1:22: error: this path takes a field of a value that is not a record",
		"rows -> filter $.a;":                               `t:1:9: error: expected true, false or null, but found the record {"b": 1}`,
		"rows -> transform {$.*, a: 1};":                    `t:1:19: error: this record would have two fields named "a"`,
		"(fn(a, b) a)(1);":                                  "t:1:12: error: this function needs an argument for b",
		"f = javaudf('F');":                                 "t:1:5: unsupported: javaudf loads a Java class, and sengi runs none for Jaql",
		"(f = fn(g) g(g), f(f));":                           "t:1:12: unsupported: functions call one another more than 5000 deep",
		"while (a = 0, true) [a];":                          "t:1:1: unsupported: a function's result nests more than 500 arrays and records",
		"timeout(while (n = 0, true) n, 10);":               "t:1:1: error: this took longer than its 10 milliseconds",
		"(r = read(hdfs('x')), [] -> write(hdfs('x')), r);": `t:1:6: error: the statement writes to "x" before it has finished with what it read from there`,
	} {
		if _, err := h.try(script); err == nil || err.Error() != want {
			t.Errorf("%s\n got %v\nwant %s", script, err, want)
		}
	}
}

// The original gave these answers, for the same keys.
func TestAGroupIsAMapReduceJobOnlyIfAllItsInputsAllowIt(t *testing.T) {
	const inJob, inMemory = "[[null,false],[1,false],[2,false],[3,false],[4,false]]", "[[null,true],[2,false],[1,false],[4,false],[3,true]]"
	h := start(t, nil)
	h.run(`held = [1, 1, 2, null, null, 3]; held -> write(hdfs('h')); held -> write(file('f')); [1, 2, 4] -> write(hdfs('d'));
		h = read(hdfs('h')); d = read(hdfs('d'));`)
	for input, want := range map[string]string{
		"h": inJob, "union(h, h)": inJob, "h -> distinct()": inJob, "h -> filter randomDouble() < 2": inJob,
		"held": inMemory, "read(file('f'))": inMemory, "localRead(hdfs('h'))": inMemory, "union(h, held)": inMemory, "append(h, h)": inMemory,
		"h -> top 9": inMemory, "h[0:9]": inMemory, "h -> sort by [isnull $]": inMemory,
	} {
		got := h.run("rows = " + input + "; group rows by k = $ as left, d by k = $ as right into [k, isnull right];")
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestOnlyWhatNeedsAWholePipeIsBoundByMemory(t *testing.T) {
	h := start(t, map[string]string{"SENGI_MEMORY": "16m"})
	rows := make([]string, 6000)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"n": %d, "m": %s, "text": "%04000d"}`, i, []string{"null", strconv.Itoa(i)}[i%2], i)
	}
	h.store("rows", rows)
	for script, want := range map[string]string{
		"any(rows).n;": "0", "any(rows[*].m);": "1", "slice(rows, 4, 5)[*].n;": "[4,5]", "count(append(rows, null, rows));": "12000",
		"rows -> group by k = mod($.n, 2) into [$[0].n, $[0].m, any($[*].m), any($).n];": "[[0,null,null,0],[1,1,1,1]]",
		"rows -> group into [$[0].m, any($[*].m)];":                                      "[[null,1]]",
	} {
		if got := h.run(script); got != want {
			t.Errorf("%s gives %s, want %s", script, got, want)
		}
	}
	for script, want := range map[string]string{
		"all := rows;": "a whole pipe", "reverse(rows);": "a whole pipe", "all := rows -> group into reverse($);": "one group",
	} {
		if _, err := h.try(script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s fails with %v, which should name %s", script, err, want)
		}
	}
}

// The original gave these answers.
func TestANullBoundLeavesASliceOpen(t *testing.T) {
	h := start(t, nil)
	h.store("stored", []string{"3", "1", "2"})
	h.run("held = [3, 1, 2]; none = null;")
	for script, want := range map[string]string{
		"%s -> top none;": "[3,1,2]", "%s -> top none by [$];": "[1,2,3]", "%s[none:*];": "[3,1,2]", "%s[0:none];": "[3,1,2]", "slice(%s, none, 1);": "[3,1]",
		"[{n: null}, {n: 1}, {}] -> transform each r (%s -> top r.n);": "[[3,1,2],[3],[3,1,2]]",
	} {
		for _, input := range []string{"stored", "held"} {
			if got := h.run(fmt.Sprintf(script, input)); got != want {
				t.Errorf("%s over %s gives %s, want %s", script, input, got, want)
			}
		}
	}
}

func TestAWideRecordIsALookUpTable(t *testing.T) {
	h := start(t, nil)
	h.store("rows", []string{`"k7"`, `"k99"`, `"k100"`, "null", `"k0"`})
	got := h.run("table = range(100) -> transform {(strcat('k', $)): 2 * $} -> record(); rows -> transform table.($);")
	if want := "[14,198,null,null,0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARandomValueIsDrawnOnce(t *testing.T) {
	h := start(t, nil)
	h.store("rows", strings.Fields(strings.Repeat("1 ", 200)))
	for _, script := range []string{
		"(r = randomDouble(), r == r);",
		"0 == count(rows -> transform (r = randomDouble(), r - r) -> filter $ != 0);",
		"0 == count(rows -> transform {r: randomDouble()} -> transform [$, $.r] -> filter $[0].r != $[1]);",
		"(some = rows -> transform randomLong(), min(some) == min(some));",
		"0 == count(rows -> transform randomLong() -> group by k = $ into k == $[0] -> filter not $);",
	} {
		if got := h.run(script); got != "true" {
			t.Errorf("%s gives %s", script, got)
		}
	}
}

func TestALongArrayIsNotRepeatedForEachRowOfABatch(t *testing.T) {
	h := start(t, nil)
	h.run("long := range(3000) -> transform {k: $};")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := h.run("range(1000) -> transform each n (count(long -> filter $.k < n) + max(long[*].k)) -> sum();")
	runtime.ReadMemStats(&after)
	if want, allocated := strconv.Itoa(999*1000/2+2999*1000), after.TotalAlloc-before.TotalAlloc; got != want || allocated > 20<<20 {
		t.Errorf("got %s with %d bytes, want %s", got, allocated, want)
	}
}
