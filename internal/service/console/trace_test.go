package console

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// userData lists the sandbox's files and the working folder's, and the tables.
func (c *client) userData() (listed string) {
	for _, root := range []string{string(c.home), c.dir} {
		check(c.t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == c.home.System() {
				return fs.SkipDir
			}
			info, err := entry.Info()
			if listed += path + "\n"; err == nil && !entry.IsDir() {
				listed += fmt.Sprintln(info.Size(), info.ModTime())
			}
			return err
		}))
	}
	_, tables := c.request("GET", "/api/tables", "")
	return listed + tables
}

// trace spells each step as "KIND name line inputs rows", and fails if anything was written.
func (c *client) trace(language, script string, limit int64) (run ended, steps string) {
	c.t.Helper()
	before := c.userData()
	if run = c.attempt(order{Language: language, Script: script, TracedRows: limit}); run.Problem != nil {
		c.t.Fatalf("%s: %+v", script, run.Problem)
	}
	equal(c.t, c.userData(), before)
	for _, step := range run.Graph.Steps {
		rows := fmt.Sprint(step.Rows)
		if step.Problem != "" {
			rows = "-"
		} else if step.Partial {
			rows += "*"
		}
		steps += strings.Join(strings.Fields(fmt.Sprintln(step.Kind, step.Name, step.Line, step.Inputs, rows)), " ") + "; "
	}
	for _, skipped := range run.Graph.Skipped {
		steps += fmt.Sprint("skips ", skipped.Line, "; ")
	}
	return run, steps
}

func sampleOf(run ended, step int) string {
	return table(run.Graph.Steps[step].Sample.Columns, run.Graph.Steps[step].Sample.Rows)
}

func newShop(t *testing.T) *client {
	c := newClient(t)
	c.put("/shop/sales/1", "pen,3\nink,5\npen,4\ncap,1\n")
	c.put("/shop/prices/1", "pen,2\nink,10\n")
	return c
}

func TestPigsDataflow(t *testing.T) {
	c := newShop(t)
	const script = `rmf /shop/prices
sales = LOAD '/shop/sales' USING PigStorage(',') AS (item:chararray, sold:int);
prices = LOAD '/shop/prices' USING PigStorage(',') AS (item:chararray, price:int);
SPLIT sales INTO many IF sold > 1, few OTHERWISE;
both = JOIN many BY item, prices BY item;
items = GROUP both BY many::item;
top = LIMIT items 1;
STORE top INTO '/shop/out';
again = LOAD '/shop/out';
piped = STREAM few THROUGH ` + "`touch ran`" + `;
sh touch ran
DUMP piped;`
	run, steps := c.trace("pig", script, 100)
	equal(t, steps, "LOAD sales 2 [] 4; LOAD prices 3 [] 2; SPLIT many 4 [0] 3; SPLIT few 4 [0] 1; JOIN both 5 [2 1] 3; GROUP items 6 [4] 2; LIMIT top 7 [5] 1; "+
		"LOAD again 9 [] -; STREAM piped 10 [3] -; STORE /shop/out 8 [6] 1; DUMP 12 [8] -; skips 1; skips 11; ")
	equal(t, sampleOf(run, 6), "group:chararray both:bag | ink {(ink,5,ink,10)}")
	equal(t, run.Graph.Steps[0].Time > 0 && run.Graph.Steps[4].Time > 0, true)

	_, steps = c.trace("pig", "a = LOAD '/shop/sales' USING PigStorage(',');\nb = FILTER a BY $0 == 'pen';", 2)
	equal(t, steps, "LOAD a 1 [] 2*; FILTER b 2 [0] 1*; ")
	before := c.userData()
	equal(t, c.attempt(order{Language: "pig", Script: "%declare x `touch ran`\n", TracedRows: 9}).Problem.Kind, "unsupported")
	equal(t, c.userData(), before)
}

func TestHivesDataflow(t *testing.T) {
	c := newShop(t)
	c.run("hive", `CREATE EXTERNAL TABLE sales (item STRING, sold INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '/shop/sales';
CREATE EXTERNAL TABLE prices (item STRING, price INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '/shop/prices';
CREATE TABLE daily (item STRING) PARTITIONED BY (sold INT);
INSERT INTO daily PARTITION (sold = 3) VALUES ('pen'), ('cap'); INSERT INTO daily PARTITION (sold = 5) VALUES ('ink');`)
	_, daily := c.request("GET", "/api/tables/default/daily", "")
	equal(t, strings.Contains(daily, `{"location":"/user/hive/warehouse/daily/sold=5","name":"sold=5"}`), true)
	run, steps := c.trace("hive", `DROP TABLE sales;
dfs -rm -r /shop;
!touch ran;
SET hivevar:least=1;
CREATE TABLE best AS SELECT s.item, sum(sold * price) AS total
FROM sales s JOIN prices p ON s.item = p.item
WHERE sold > ${least}
GROUP BY s.item
HAVING total > 20
ORDER BY total;
EXPLAIN ANALYZE INSERT INTO sales VALUES ('a', 1);`, 100)
	equal(t, steps, "FROM sales 6 [] 4; FROM prices 6 [] 2; JOIN 6 [0 1] 3; WHERE 7 [2] 3; GROUP BY 8 [3] 2; HAVING 9 [4] 1; SELECT 5 [5] 1; ORDER BY 10 [6] 1; "+
		"CREATE TABLE best 5 [7] 1; skips 1; skips 2; skips 3; skips 11; ")
	equal(t, sampleOf(run, 4), "item:string total:bigint | ink 50 | pen 14")

	for script, want := range map[string]string{
		"SELECT item FROM sales s WHERE EXISTS (SELECT 1 FROM prices p WHERE p.item = s.item)": "FROM sales 1 [] 4; WHERE 1 [0] 3; SELECT 1 [1] 3; ",
		"SELECT item, (SELECT max(price) FROM prices) FROM sales LIMIT 1":                      "FROM sales 1 [] 4; SELECT 1 [0] 4; LIMIT 1 [1] 1; ",
		"SELECT item, rank() OVER (ORDER BY sum(sold)) FROM sales GROUP BY item":               "FROM sales 1 [] 4; SELECT 1 [0] 3; ",
		"INSERT OVERWRITE DIRECTORY '/shop' SELECT * FROM daily WHERE sold = 3":                "FROM daily 1 [] 2; WHERE 1 [0] 2; SELECT 1 [1] 2; INSERT /shop 1 [2] 2; ",
		"INSERT OVERWRITE TABLE sales SELECT * FROM sales UNION ALL SELECT * FROM prices":      "FROM sales 1 [] 4; SELECT 1 [0] 4; FROM prices 1 [] 2; SELECT 1 [2] 2; UNION 1 [1 3] 6; INSERT sales 1 [4] 6; ",
		"SELECT TRANSFORM (item) USING 'touch ran' FROM sales":                                 "FROM sales 1 [] 4; SELECT 1 [0] 4; TRANSFORM 1 [1] -; ",
	} {
		_, steps := c.trace("hive", script, 100)
		equal(t, steps, want)
	}
}

func TestJaqlsDataflow(t *testing.T) {
	c := newShop(t)
	run, steps := c.trace("jaql", `hdfsShell('-rm -r /shop');
sales = read(del('/shop/sales', {schema: schema {item: string, sold: long}}));
sales -> filter $.sold > 1
  -> group by item = $.item into {item, total: sum($[*].sold)}
  -> write(hdfs('/shop/out'));
[1, 2, 3] -> transform $ * 2 -> top 2;`, 100)
	equal(t, steps, "read sales 2 [] 4; filter 3 [0] 3; group 4 [1] 2; write /shop/out 5 [2] 2; array 6 [] 3; transform 6 [4] 3; top 6 [5] 2; skips 1; ")
	equal(t, sampleOf(run, 2), "item:string total:long | ink 5 | pen 7")
	for _, script := range []string{
		`shell := hdfsShell; ['-mkdir /made'] -> transform shell($);`,
		`read(lines('/shop/sales')) -> transform ([$] -> write(lines(strcat('/made/', $))));`,
		`fs := [hdfsShell]; read(lines('/shop/sales')) -> transform (fs[0])(strcat('-mkdir /', $));`,
		`[1] -> localWrite(file('made')); exec([], 'touch ran'); writeAdapterRegistry('made');`,
		`[1, 2] -> tee(-> write(hdfs('made')));`,
	} {
		c.trace("jaql", script, 100)
	}
}
