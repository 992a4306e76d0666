package sqoop

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	hivesyntax "github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/vector"
)

// Problems lists what can be found wrong with a command line with no database: each option that sengi refuses, and one
// other thing. Only the host's ReadFile and Dir are used. A partial line, as in an options file, may lack the tool and any option.
func Problems(host Host, args []string, partial bool) (problems []error) {
	args, err := expandOptionsFiles(args, host.ReadFile)
	switch {
	case err != nil:
		return []error{err}
	case len(args) == 0 && !partial:
		return []error{diag.Errorf("no tool is named")}
	case len(args) == 0 || slices.Contains([]string{"help", "--help", "-help", "-h"}, args[0]):
		return nil
	case partial && strings.HasPrefix(args[0], "-") && slices.Contains(args, "--export-dir"):
		args = append([]string{"export"}, args...)
	case partial && strings.HasPrefix(args[0], "-"):
		args = append([]string{"import"}, args...)
	}
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if name, isOption := strings.CutPrefix(name, "--"); isOption && isRefused(name) {
			problems = append(problems, unknownOption(name, nil))
		}
	}
	if err := firstProblem(host, args, partial); err != nil && (problems == nil || diag.From(err).Kind != diag.Unsupported) {
		problems = append(problems, err)
	}
	return problems
}

func firstProblem(host Host, args []string, partial bool) error {
	c, err := parseCommand(args[0], args[1:])
	if err != nil || c.has("help") {
		return err
	}
	// With a database that sengi lacks, nothing else matters. Opening one connects to nothing, but SQLite's looks for its file.
	if url := c.get("connect"); url != "" && !strings.HasPrefix(url, "jdbc:sqlite:") {
		if _, err := jdbc.Open(jdbc.Login{URL: url, User: c.get("username"), Dir: host.Dir}); err != nil {
			return err
		}
	}
	check := c.check
	if partial {
		check = c.checkValues
	}
	switch err = check(); {
	case err != nil:
		return err
	case c.has("create") && len(c.Extra) > 0:
		return firstProblem(host, c.Extra, partial)
	case c.has("direct") && strings.HasPrefix(c.get("connect"), "jdbc:postgresql:") && (c.Tool == "export" || strings.HasPrefix(c.Tool, "import")):
		return diag.New(diag.Unsupported, "--direct with PostgreSQL").WithHint("Leave it out.")
	case c.Tool != "job":
		host.Stderr = io.Discard
		return (&run{Host: host, command: c}).rehearse()
	}
	return nil
}

// rehearse reads the options as a transfer does, for a table that has the columns which they map to Java's classes.
func (r *run) rehearse() error {
	_, err := r.schema()
	if err == nil && r.has("connection-param-file") {
		err = r.readConnectionProperties(map[string]string{})
	}
	mapped, javaErr := r.mapping("map-column-java")
	hiveTypes, hiveErr := r.mapping("map-column-hive")
	if err = cmp.Or(err, javaErr, hiveErr); err != nil {
		return err
	}
	var columns []jdbc.Column
	for name := range mapped {
		columns = append(columns, jdbc.Column{Name: strings.Trim(name, "`\"")})
	}
	delete(r.Options, "jar-file")
	rec, err := r.newRecord(r.get("table"), columns)
	if err != nil || !strings.HasPrefix(r.Tool, "import") {
		return err
	}
	if r.has("hbase-table") {
		return cmp.Or(hbase.TableName(r.get("hbase-table")).Check(), hbase.Family{Name: r.get("column-family")}.Check())
	}
	rec.Columns = nil
	l, err := r.newLayout(rec, r.fileKind())
	if err == nil && l.kind == parquetFile {
		_, err = l.container.Create(io.Discard, vector.StructOf(vector.Field{Name: "any", Type: vector.Of(vector.Int64)}))
	} else if err == nil && r.has("hive-import") {
		err = checkHiveTypes(hiveTypes)
	}
	if err == nil && r.has("hive-import") {
		delete(r.Options, "map-column-hive")
		_, err = (&transfer{run: r, record: rec}).createStatement(l, r.get("hive-database"), r.get("hive-table"))
	}
	return err
}

// checkHiveTypes parses each as Sqoop writes it: into a column's definition, where a comment may follow.
func checkHiveTypes(types map[string]string) error {
	for _, column := range slices.Sorted(maps.Keys(types)) {
		text, _, _ := strings.Cut(strings.ToLower(types[column]), " comment ")
		if _, err := hivesyntax.ParseType(text); err != nil {
			return diag.Errorf("--map-column-hive gives %s the type %s: %s", column, types[column], diag.From(err).Message)
		}
	}
	return nil
}
