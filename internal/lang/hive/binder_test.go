package hive

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// testWarehouse gives every table the same columns, and a size of 1 GB for each letter of its name.
// Tables whose names start with p have ten partitions, and those that start with o are ORC.
type testWarehouse struct{}

func (w testWarehouse) Table(name syntax.TableName) (*catalog.Table, error) {
	table := &catalog.Table{Name: name.Table, Columns: []catalog.Column{
		{Name: "i", Type: "int"}, {Name: "s", Type: "string"}, {Name: "d", Type: "double"}, {Name: "m", Type: "decimal(5,2)"},
		{Name: "b", Type: "boolean"}, {Name: "a", Type: "array<int>"}, {Name: "day", Type: "date"}, {Name: "ts", Type: "timestamp"},
		{Name: "v", Type: "varchar(5)"}, {Name: "n", Type: "map<char(2),struct<x:binary,u:uniontype<int,string>>>"},
	}}
	if table.Storage, _ = serde.StoredAs("textfile", w); strings.HasPrefix(name.Table, "o") {
		table.Storage, _ = serde.StoredAs("orc", w)
	}
	if table.Storage.Location = name.Table; strings.HasPrefix(name.Table, "p") {
		table.PartitionKeys = []catalog.Column{{Name: "k", Type: "int"}}
	}
	return table, nil
}

func (testWarehouse) Complete(*catalog.Table, []catalog.Partition) error { return nil }

func (testWarehouse) NoteNoPartitions(syntax.Node, *catalog.Table) {}

func (testWarehouse) Partitions(*catalog.Table) (partitions []catalog.Partition, _ error) {
	for k := range 10 {
		partitions = append(partitions, catalog.Partition{Name: fmt.Sprint("k=", k), Location: fmt.Sprint(k)})
	}
	return partitions, nil
}

func (testWarehouse) Files(_ syntax.Node, _ *serde.Table, folders []string) (files [][]format.Input, _ error) {
	for _, folder := range folders {
		files = append(files, []format.Input{{URI: folder, Size: int64(min(len(folder), 9)) << 30}})
	}
	return files, nil
}

func (testWarehouse) Has(release.Change) bool { return false }

func (testWarehouse) ReadFile(string) ([]byte, error) { return nil, fs.ErrNotExist }

func (testWarehouse) Property(key string) string {
	value, _ := serde.Default(key)
	return value
}

func testEnvironment() *Environment {
	set := hivefn.Set()
	return &Environment{Functions: function.NewRegistry(set), OrderByPosition: true, Warehouse: testWarehouse{}, Settings: testWarehouse{}}
}

// bindFirst binds a script's first command. The job is nil for a statement that runs none.
func bindFirst(env *Environment, script string) (job *Job, err error) {
	for command := range syntax.Commands(diag.NewSource("test", script)) {
		if command, err = command.Substitute(func(name string) (string, bool) { return "${" + name[1:] + "} 1", len(name) > 1 }); err != nil {
			return nil, err
		}
		node, err := syntax.Parse(command)
		switch node := node.(type) {
		case *syntax.Query:
			job, err = env.Print(command, node)
		case *syntax.AlterTable:
			definition, _ := env.Table(node.Table)
			_, err = env.Alter(command, node, definition)
		case *syntax.CreateTable:
			_, job, err = env.CreateTable(command, node, "default")
		case *syntax.CreateView:
			err = env.DefineView(command, node, &catalog.Table{Name: node.Name.Table, Properties: map[string]string{}}, "default")
		case *syntax.CreateMacro:
			_, err = env.DefineMacro(command, node)
		case *syntax.AlterConstraints:
			if table, _ := env.Table(node.Table); table != nil && node.Add != nil {
				err = env.Constrain(command, table.Clone(), []syntax.Constraint{*node.Add}, "default")
			}
		case *syntax.Update:
			return bindEdit(env, node.Table, func(table *serde.Table) *Edit { return env.Update(command, node, table) })
		case *syntax.Merge:
			return bindEdit(env, node.Table, func(table *serde.Table) *Edit { return env.Merge(command, node, table) })
		case *syntax.Insert:
			if node.Directory != nil {
				return env.Inserts(command, []*syntax.Insert{node}, []*serde.Table{nil})
			}
			definition, _ := env.Table(node.Table)
			table, _ := serde.Open(definition, env.Settings)
			job, err = env.Inserts(command, []*syntax.Insert{node}, []*serde.Table{table})
		}
		return job, err
	}
	return nil, nil
}

func mustPrepare(t *testing.T, query string) *plan.Plan {
	env := testEnvironment()
	job, err := bindFirst(env, query)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Prepare(job.Plan, plan.Options{Functions: env.Functions})
}

// outline lists a plan's nodes, inputs first, with what makes each costly.
func outline(p *plan.Plan) string {
	var parts []string
	plan.Walk(p, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Scan:
			parts = append(parts, fmt.Sprintf("scan(%s fields=%d)", n.Splits[0].File, len(n.Fields)))
		case *plan.Join:
			parts = append(parts, fmt.Sprintf("join(keys=%d rest=%t)", len(n.Keys), n.Condition != nil))
		case *plan.Project, *plan.Write:
		default:
			parts = append(parts, strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan.")))
		}
	})
	return strings.Join(parts, " ")
}

func TestEverydayQueriesBindToLeanPlans(t *testing.T) {
	for query, want := range map[string]string{
		"select w, count(*) from t lateral view explode(split(s, ' ')) v as w group by w":     "scan(t fields=1) flatten aggregate sort",
		"select s, sum(d) x from t where i > 5 group by s order by x desc limit 3":            "scan(t fields=3) filter aggregate sort limit",
		"select t.s, count(*) from t join big on t.i = big.i where t.d < 1 group by t.s":      "scan(big fields=1) scan(t fields=3) filter join(keys=1 rest=false) aggregate sort",
		"select count(*) from big, t where big.d = t.d":                                       "scan(big fields=1) scan(t fields=1) join(keys=1 rest=false) aggregate",
		"select count(*) from t left join (select distinct s from u) v on t.s <=> v.s":        "scan(t fields=1) scan(u fields=1) aggregate join(keys=1 rest=false) aggregate",
		"select count(*) from t full join u on t.i = u.i and t.m = u.i and length(t.s) > u.i": "scan(t fields=3) scan(u fields=1) join(keys=2 rest=true) aggregate",
	} {
		if got := outline(mustPrepare(t, query)); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}

func scansOf(p *plan.Plan) (scans []*plan.Scan) {
	plan.Walk(p, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			scans = append(scans, scan)
		}
	})
	return scans
}

func TestFiltersPrunePartitions(t *testing.T) {
	for query, want := range map[string]string{
		"select count(*) from p":                                                      "0123456789",
		"select i from p where k = '3'":                                               "3",
		"select i from p where k between 2 and 4 and i > 0":                           "234",
		"select i from p where k in (1, 5) and i > 0 or k % 4 = 3":                    "1357",
		"select i from p where k = 1 or i = 1":                                        "0123456789",
		"select i from p where k < 2 and regexp_extract(s, s) = 'a'":                  "01",
		"select * from (select k + 1 x from p group by k) q where x = 1":              "0",
		"select 1 from p a join p b on a.i = b.i and b.k = 2 where a.k > 7":           "89 2",
		"select 1 from p a left join p b on a.k = 1 and b.k = 2":                      "0123456789 2",
		"select * from (select k from p limit 5) q where k = 1":                       "0123456789",
		"select * from (select k from p union all select k + 1 from p) q where k = 1": "1 0",
	} {
		var read []string
		for _, scan := range scansOf(mustPrepare(t, query)) {
			var folders []string
			for _, split := range scan.Splits {
				folders = append(folders, split.File)
			}
			read = append(read, strings.Join(slices.Compact(folders), ""))
		}
		if got := strings.Join(read, " "); got != want {
			t.Errorf("%s reads %q, want %q", query, got, want)
		}
	}
}

// Each condition is false for all rows between the bounds, which are those of the fields in order.
func TestStatisticsAnswerEverydayFilters(t *testing.T) {
	bounds := map[int][2]any{
		0: {int32(1), int32(9)}, 1: {"b", "c"}, 2: {1.0, 2.0}, 3: {vector.Int128Of(100), vector.Int128Of(200)},
		6: {vector.Days(0), vector.Days(9)}, 7: {vector.Instant{}, vector.Instant{Seconds: 59}}, 8: {"b", "c"},
	}
	for _, condition := range []string{
		"i > 9", "i = 10L", "i = '0'", "i in (0, 10)", "i between 10 and 20", "s < 'b'", "s in ('a', 'd')", "v = 'd'", "d < 1", "d = 2.5", "3 <= i - 0 and d <= 0.5",
		"m > 2", "m < 0.5", "m between 3 and 4", "day >= '1970-02-01'", "day = date '1971-01-01'", "day between '1971-01-01' and '1972-01-01'", "ts > '1970-01-01 00:01:00'",
	} {
		var filter *plan.Filter
		plan.Walk(mustPrepare(t, "select count(*) from o where "+condition), func(n plan.Node) {
			if found, ok := n.(*plan.Filter); ok {
				filter = found
			}
		})
		project := filter.Input.(*plan.Project)
		statistics := func(field int) format.Statistics {
			return format.Statistics{Min: bounds[field][0], Max: bounds[field][1]}
		}
		if !project.Input.(*plan.Scan).Predicate(project, filter.Condition).RulesOut(statistics) {
			t.Errorf("%s, bound as %s, skips nothing", condition, filter.Condition)
		}
	}
}

func TestRefusalsNameTheConstruct(t *testing.T) {
	var doubling strings.Builder
	for level := range 20 {
		fmt.Fprintf(&doubling, "t%d as (select * from t%d union all select * from t%[2]d), ", level+1, level)
	}
	for script, name := range map[string]string{
		"create role readers": "CREATE ROLE",
		"create table t (a int) row format serde 'x.OpenCSVSerde'":                 "OpenCSVSerde",
		"grant select on t to user ann":                                            "GRANT",
		"create table t (a int) stored as inputformat 'x.In' outputformat 'x.Out'": "x.In",
		"start transaction":             "START TRANSACTION",
		"select bloom_filter(i) from t": "bloom_filter",
		"select i from t group by cube (i" + strings.Repeat(", i + 1", 16) + ")":                         "cubes of more than",
		"select transform(i) using 'cat' as a recordreader 'x.Reader' from t":                            "x.Reader",
		"select " + strings.Repeat("(", 100_000):                                                         "nested more than",
		"select 1" + strings.Repeat("+1", 100_000):                                                       "nested more than",
		"select 1 from " + strings.Repeat("(", 100_000):                                                  "nested more than",
		"select " + strings.Repeat("(", 40) + "b" + strings.Repeat(" in (true, false))", 40) + " from t": "operations",
		"with " + doubling.String() + "u as (select 1) select * from t20":                                "read tables more than",
	} {
		_, err := bindFirst(testEnvironment(), script)
		if err == nil || diag.From(err).Kind != diag.Unsupported || !strings.Contains(err.Error(), name) {
			t.Errorf("%.80s: got %v, want a refusal of %s", script, err, name)
		}
	}
}

// FuzzBind demands a placed message, or a plan whose every expression compiles against its input.
func FuzzBind(f *testing.F) {
	for _, seed := range []string{
		"select (select max(i) from u where u.d < t.d), (i, s) not in (select i, t.s from u limit 2) from t where exists (select 1 from u where u.i = t.i) or i in (select 1)",
		"select concat(x.*) from t x join u using (i), table (values (1, 2)) v (p, q) intersect all select a.s from uniquejoin preserve t a (i), u b (b.i) minus (select 'a')",
		"select grouping__id, grouping(s), std(d), percentile(i, array(0.5)), rank() over (order by sum(m)) from t group by s, i grouping sets (s, (s, i), ())",
		"select lag(s, 2, 'x') over w, avg(m) over (w range between 2 preceding and 1 following) from t window w as (partition by s order by m desc)",
		"select n from matchpath(on noop(on t cluster by s) arg1('a.a*'), arg2('a'), arg3(i > 0), arg4('size(tpath) as n')) p",
		"select distinct s, sum(m * 1.5) / count(distinct i, d) x from t where s like 'a%' group by s having x > 1 order by 2 desc nulls first limit 1, 2",
		"with c as (select * from t) select c.*, p, v from c full join u on c.i <=> u.d lateral view outer posexplode(u.a) e as p, v",
		"select case i when 1 then 'a' else cast(d as decimal(4,1)) end, a[0] not between -1 and ${xy}, round(m, -1) from t union select null, true, 1e2",
		"select ts - day + interval (i) hour, day - 3 months, extract(year from -interval '1-2' year to month), floor(ts to week), date_format(s, 'y'), trunc(m, i) from t",
		"select cast(ts as timestamp with local time zone) < timestamplocaltz '2020-01-01 00:00:00 Z', ~i & 3, s like any ('a', _utf8 0x61), i in (1, 2, 3, 4) is not true from t",
		"create or replace view v (x comment 'c', y) partitioned on (y) as with c as (select * from t) select i + 1, c.s from c order by i",
		"alter table t add constraint c check (i > 0 and s like 'a%') enable novalidate rely",
		"create table t (a int not null default -1 references u(i) disable, constraint k primary key (a) disable)",
		"create temporary macro m(x int, y struct<A:int>) if(x > 0, y.a, -x)",
		"describe formatted d.t partition (k='1') n.$value$.u",
		"show table extended in d like 't*' partition (k=1)",
		"analyze table p partition (k) compute statistics for columns i, s",
		"create index i on table t (i) as 'compact' with deferred rebuild comment 'c'",
		"insert into t (i, s) values (1, 'a\\n'), (-2.0, null)",
		"from (select explode(array(array(1))) x) q insert overwrite local directory 'd' row format delimited fields terminated by ',' select x",
		"create table t (a array<decimal(5,2)> comment 'c') row format delimited null defined as '' location 'l' tblproperties ('k'='v')",
		"select n['a'].u, map(v, day)[1], struct(ts, 1) in ((ts, 2)), cast(ts as char(3)), e.* from o lateral view explode(n) e where day < '2020-1-1'",
		"insert overwrite table p partition (k='1') select i, s, d, m, b, a, ts, day, create_union(0, v) is null, n from p where k > 2 or i = 1",
		"create table t (a int) partitioned by (d date) clustered by (a) sorted by (a desc) into 2 buckets stored as avro",
		"alter table p partition (k='1') change column i j struct<A:int> comment '' after s cascade",
		"alter table t skewed by (i, s) on ((1, 'a')) stored as directories",
		"from (from t map i, a using 'a \"b c\"' as (k int, v array<int>) distribute by k sort by (v desc, k)) q reduce q.* row format delimited using 'c' cluster by key limit 1",
		"from t x insert into t (i) select i where b insert overwrite directory 'd' select count(*), max(input__file__name)",
		"select row__id, block__offset__inside__file from p ('k'='v') tablesample (bucket 1 out of 2 on i, s) x join t tablesample (1k) y",
		"insert into t (i, s) values (default, concat('a', 1))",
		"update t set i = i + 1, s = default where i in (select i from p tablesample (2 rows))",
		"merge into t a using (select * from p) b on a.i = b.i when matched and b.b then delete when matched then update set s = b.s when not matched then insert (i) values (b.i)",
		"alter table p partition (k='1') compact 'major' and wait",
		"import external table t partition (k=1) from 'a' location 'b'",
		"create table t as select concat_ws(',', collect_set(s)), if(b, 1Y, 2L) from t x left semi join u y on x.s = y.i group by b",
	} {
		f.Add(seed)
	}
	env := testEnvironment()
	f.Fuzz(func(t *testing.T, script string) {
		job, err := bindFirst(env, script)
		if err != nil && (diag.From(err).Kind == diag.Bug || diag.From(err).Position.Line == 0) {
			t.Fatal(err)
		}
		if job == nil {
			return
		}
		plan.Walk(job.Plan, func(n plan.Node) {
			var layout []expr.ColumnID
			for _, input := range plan.Inputs(n) {
				layout = append(layout, plan.ColumnIDs(input)...)
			}
			if _, err := expr.Compile(&expr.Environment{Functions: env.Functions}, layout, plan.Expressions(n)...); err != nil {
				t.Fatal(err)
			}
		})
		plan.Prepare(job.Plan, plan.Options{Functions: env.Functions})
	})
}

func bindEdit(env *Environment, name syntax.TableName, start func(*serde.Table) *Edit) (*Job, error) {
	definition, _ := env.Table(name)
	table, _ := serde.Open(definition, env.Settings)
	edit := start(table)
	job, err := edit.Write(nil)
	if err == nil && edit.ChangesRows() {
		_, _, err = edit.Search(nil)
	}
	return job, err
}
