package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// workshop is a folder and a home of its own.
type workshop struct {
	*testing.T
	Host
	dir string
}

func newWorkshop(t *testing.T, debug string) workshop {
	dir := t.TempDir()
	variables := map[string]string{"SENGI_HOME": filepath.Join(dir, "home"), "SENGI_DEBUG": debug, "SENGI_THREADS": "3", "USER": "ada"}
	config, err := settings.Load(settings.Sources{Getenv: func(name string) string { return variables[name] }, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	files := storage.New(config, dir, io.Discard)
	t.Cleanup(func() { files.Close() })
	return workshop{t, Host{config, files, io.Discard}, dir}
}

func (w workshop) write(name, text string) {
	name = filepath.Join(w.dir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) hive(script string) {
	session := hivesession.New(hivesession.Config{Settings: w.Settings, Storage: w.Storage, Stdout: io.Discard, Stderr: io.Discard, Report: func(err error, code int) int {
		w.Fatal(err)
		return code
	}})
	defer session.Close()
	session.Run(w.Context(), diag.NewSource("script", script))
}

func (w workshop) compare(a, b Side, options Options) *Result {
	w.Helper()
	result, err := Compare(w.Context(), w.Host, [2]Side{a, b}, options)
	if err != nil {
		w.Fatal(err)
	}
	return result
}

func plain(name string) Side { return Side{Name: name, Null: `\N`} }

func TestTextIsEqualOnlyWhereAnOptionSaysSo(t *testing.T) {
	exact, close := &Tolerance{}, &Tolerance{Relative: 1e-9}
	for _, c := range []struct {
		a, b    string
		second  Side
		options Options
		equal   bool
	}{
		{a: "a\nb\na\n", b: "\ufeffa\r\na\r\nb", equal: true},
		{a: "", b: "", equal: true},
		{a: "a\nb\na\n", b: "a\nb\nb\n"},
		{a: "a\n", b: "a\n\n"},
		{a: "a\n", b: ""},
		{a: "a\t\n", b: "a\n", options: Options{Key: []string{"1"}}},
		{a: "a\t1\n", b: "a,1\n", options: Options{Tolerance: exact}},
		{a: "a\t1\n", b: "a,1\n", second: Side{Delimiter: ",", Null: `\N`}, equal: true},
		{a: "a\t\\N\n", b: "a\t\n"},
		{a: "a\t\\N\n", b: "a\t\n", second: Side{Delimiter: "\t"}, equal: true},
		{a: "a\t\n", b: "a\t\n", second: Side{Delimiter: "\t"}},
		{a: "x,y\t1\n", b: "name,n\n\"x,y\",1\n", second: Side{CSV: true, Header: 1, Null: `\N`}, equal: true},
		{a: "1\n", b: "1.0\n"},
		{a: "{(a),(b)}\n", b: "{(b),(a)}\n", options: Options{Unordered: true}, equal: true},
		{a: "{\"a\":1,\"b\":2.0}\r\n", b: "{\"a\":1,\"b\":2}\n", options: Options{Tolerance: exact}, equal: true},
		{a: "1\t1e3\t-0.0\n", b: "1.0\t1000.00\t0\n", options: Options{Tolerance: exact}, equal: true},
		{a: "0.1\n", b: "0.10000000000000000001\n", options: Options{Tolerance: exact}},
		{a: "007\n", b: "7\n", options: Options{Tolerance: close}},
		{a: "1000000000001\n", b: "1000000000002\n", options: Options{Tolerance: close}},
		{a: "a\t0.3\t{(1.5)}\n", b: "a\t0.30000000000000004\t{(1.5000000001)}\n", options: Options{Tolerance: close}, equal: true},
		{a: "a\t0.3\n", b: "a\t0.30001\n", options: Options{Tolerance: close}},
		{a: "a\t0.3\n", b: "b\t0.3\n", options: Options{Tolerance: close}},
		{a: "0.3\n0.3\n", b: "0.30000000000000004\n", options: Options{Tolerance: close}},
		{a: "0.0499999\n", b: "0.0500001\n", options: Options{Tolerance: &Tolerance{Absolute: 0.001}}, equal: true},
		{a: "k\t{(1,2),(3,4)}\n", b: "k\t{(3,4),(1,2)}\n"},
		{a: "k\t{(1,2),(3,4)}\n", b: "k\t{(3,4),(1,2)}\n", options: Options{Unordered: true}, equal: true},
		{a: "k\t{(1,2),(3,4)}\n", b: "k\t{(2,1),(3,4)}\n", options: Options{Unordered: true}},
		{a: "k\t[\"a,b\"]\n", b: "k\t[\"b,a\"]\n", options: Options{Unordered: true}},
	} {
		w := newWorkshop(t, "")
		w.write("a/part-0", c.a)
		w.write("a/_SUCCESS", "not data")
		w.write("b", c.b)
		second := cmp.Or(c.second, plain("b"))
		second.Name = "b"
		if got := w.compare(plain("a"), second, c.options).Equal(); got != c.equal {
			t.Errorf("%q and %q with %+v: equal is %v", c.a, c.b, c.options, got)
		}
	}
}

func TestAKeyPairsRowsAndNamesWhatChanged(t *testing.T) {
	w := newWorkshop(t, "")
	w.write("a", "1\tx\t2.5\n2\ty\t1.0\n3\tz\t0\n3\tz\t0\n")
	w.write("b", "2\tY \t1.0000001\n1\tx\t2.5000001\n4\t\x1b\t\\N\n")
	var text strings.Builder
	if err := w.compare(plain("a"), plain("b"), Options{Key: []string{"1"}, Tolerance: &Tolerance{Relative: 1e-6}, Shown: 9}).Print(&text); err != nil {
		t.Fatal(err)
	}
	want := "< 2\ty\t1.0\n> 2\tY\\x20\t1.0000001\n  column 2: \"y\" became \"Y\\x20\"\n< 3\tz\t0  (2 times)\n> 4\t\\x1b\t\\N\n" +
		"Different: 2 of 4 rows only in a, 1 of 3 rows only in b, 1 changed, 1 equal only within the tolerance.\n"
	if text.String() != want {
		t.Errorf("got\n%swant\n%s", &text, want)
	}
}

func TestTablesAndFormats(t *testing.T) {
	w := newWorkshop(t, "")
	w.write("rows", "1\x01a\x011.50\x01x\n2\x01\\N\x010.25\x01y\n")
	w.write("padded", "é  \n")
	w.write("tabs", "2\t\\N\t0.25\ty\n1\ta\t1.50\tx\n")
	w.hive(`set hive.exec.dynamic.partition.mode=nonstrict;
		create table t (id int, name string, price decimal(5,2), part string); load data local inpath 'rows' into table t;
		create table o stored as orc as select cast(id as bigint) id, name, price, part from t;
		create table v stored as avro as select part, price, name, id from t;
		create table p (id int, name string, price decimal(9,3)) partitioned by (part string) stored as parquet;
		insert into p partition (part) select * from t;
		create table moved like p; insert into moved partition (part) select id, name, price, if(id = 1, 'y', 'x') from t;
		create table texts stored as orc as select cast(id as string) id, name, price, part from t;
		create table marker stored as orc as select id, coalesce(name, '\\\\N') name, price, part from t;
		create table chars stored as orc as select cast('é' as char(3)) c;
		create table maps stored as orc as select map('a', 1, 'b', 2) m, array(1, 2) l;
		create table spam stored as parquet as select map('b', 2, 'a', 1) m, array(2, 1) l;`)
	const warehouse = "/user/hive/warehouse/"
	for _, c := range []struct {
		a, b    string
		options Options
		equal   bool
	}{
		{"table:t", "table:p", Options{}, true},
		{"table:t", "tabs", Options{Key: []string{"ID"}}, true},
		{warehouse + "o", "rows", Options{}, true},
		{warehouse + "o", warehouse + "v", Options{}, true},
		{warehouse + "p", "table:default.t", Options{Exact: true}, true},
		{warehouse + "p", warehouse + "moved", Options{}, false},
		{warehouse + "p", warehouse + "moved", Options{NoFolders: true}, true},
		{warehouse + "p/*", warehouse + "moved/*", Options{}, false},
		{warehouse + "p/part=*/*", warehouse + "moved/*/*", Options{}, false},
		{warehouse + "p/*/*", "table:t", Options{}, true},
		{warehouse + "o/0*", "r*ws", Options{}, true},
		{"table:chars", "padded", Options{}, true},
		{"table:t", "table:texts", Options{}, false},
		{"table:t", "table:texts", Options{ValuesOnly: true}, true},
		{"table:t", "table:marker", Options{}, false},
		{"table:maps", warehouse + "spam", Options{}, false},
		{"table:maps", warehouse + "spam", Options{Unordered: true}, true},
	} {
		c.options.Shown = 9
		if result := w.compare(plain(c.a), plain(c.b), c.options); result.Equal() != c.equal || result.Rows[0] == 0 {
			t.Errorf("%s and %s with %+v: %+v", c.a, c.b, c.options, result)
		}
	}
	for _, name := range []string{"table:none", "none"} {
		if _, err := Compare(t.Context(), w.Host, [2]Side{plain("rows"), plain(name)}, Options{}); err == nil {
			t.Errorf("%s is missing, and gave no error", name)
		}
	}
}

func TestCountsAgreeWithAMap(t *testing.T) {
	for seed, debug := range []string{"", "always-parallel,force-spill,chunk=512", "always-parallel,batch=3", "no-optimizer"} {
		random, w := rand.New(rand.NewPCG(uint64(seed), 0)), newWorkshop(t, debug)
		surplus := map[string]int64{}
		for side, name := range []string{"a", "b"} {
			var text strings.Builder
			for range 3000 {
				line := fmt.Sprint(random.IntN(40), "\t", strings.Repeat("\x00\x01", random.IntN(30)), "\n")
				text.WriteString(line)
				surplus[line] += int64(1 - 2*side)
			}
			w.write(name, text.String())
		}
		var want [2]int64
		for _, count := range surplus {
			want[0], want[1] = want[0]+max(count, 0), want[1]+max(-count, 0)
		}
		for _, options := range []Options{{}, {Exact: true}, {Key: []string{"1"}}, {Tolerance: &Tolerance{}}} {
			result := w.compare(Side{Name: "a", Delimiter: "\t"}, Side{Name: "b", Delimiter: "\t"}, options)
			if got := [2]int64{result.Only[0] + result.Changed, result.Only[1] + result.Changed}; got != want || result.Rows != [2]int64{3000, 3000} {
				t.Errorf("%q with %+v: got %v of %v, want %v", debug, options, got, result.Rows, want)
			}
		}
	}
}

func TestRowsPairWithoutAKeyThoughEveryNumberIsOff(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), newWorkshop(t, "")
	var a, b strings.Builder
	for range 5000 {
		x, y := float64(random.IntN(3))+0.3, random.Float64()
		fmt.Fprintf(&a, "%v\t%v\n", x*(1+1e-11*random.Float64()), y)
		fmt.Fprintf(&b, "%v\t%v\n", x*(1+1e-11*random.Float64()), y*(1+5e-10))
	}
	w.write("a", a.String())
	w.write("b", b.String()+"9.5\t1\n")
	if result := w.compare(plain("a"), plain("b"), Options{Tolerance: &Tolerance{Relative: 1e-9}}); result.Only != [2]int64{0, 1} || result.Close != 5000 {
		t.Errorf("got %+v", result)
	}
}

func FuzzFields(f *testing.F) {
	f.Add([]byte("{(b,1.5),(a,[\"x\\\"\",2e3])}"), []byte("\x00\x01"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		fields := [][]byte{append([]byte{}, a...), nil, append([]byte{}, b...)}
		if got := fieldsOf(appendField(appendField(appendField(nil, fields[0]), nil), fields[2])); !reflect.DeepEqual(got, fields) {
			t.Errorf("%q came back as %q", fields, got)
		}
		if sorted := sortMembers(a); !bytes.Equal(slices.Sorted(slices.Values(sorted)), slices.Sorted(slices.Values(a))) {
			t.Errorf("%q was sorted to %q", a, sorted)
		}
		if x, y := skeletonOf(fields[:1]), skeletonOf(fields[2:]); new(Tolerance).accepts(x, y) && len(x.numbers) == 0 && !bytes.Equal(a, b) {
			t.Errorf("%q passes for %q", a, b)
		}
	})
}
