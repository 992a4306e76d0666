package sqoop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// check refuses options that are missing or that contradict each other.
func (c *command) check() error {
	needs := map[string]string{
		"eval": "connect query", "export": "connect table export-dir", "create-hive-table": "connect table",
		"merge": "new-data onto target-dir merge-key class-name", "job": "", "version": "",
	}
	needed, listed := needs[c.Tool]
	if !listed {
		needed = "connect"
	}
	for option := range strings.FieldsSeq(needed) {
		if !c.has(option) {
			return diag.Errorf("Required argument --%s is missing", option).WithHint("`sqoop help %s` lists the options.", c.Tool)
		}
	}
	if (c.Tool == "import" || c.Tool == "codegen") && !c.has("table") && !c.has("query") {
		return diag.Errorf("--table or --query is required for %s", c.Tool)
	}
	for _, group := range []string{
		"table query", "target-dir warehouse-dir", "append delete-target-dir", "incremental delete-target-dir", "class-name package-name",
		"password P password-file", "hive-drop-import-delims hive-delims-replacement", "staging-table update-key",
		"as-textfile as-sequencefile as-avrodatafile as-parquetfile", "hive-import as-sequencefile as-avrodatafile",
		"validate query", "validate where", "validate incremental", "create delete exec show seed list",
		"hbase-table hive-import", "hbase-table as-sequencefile as-avrodatafile as-parquetfile", "hbase-table validate", "hbase-table direct",
	} {
		if given := slices.DeleteFunc(strings.Fields(group), func(option string) bool { return !c.has(option) }); len(given) > 1 {
			return diag.Errorf("%s and %s cannot be used together", spelt(given[0]), spelt(given[1]))
		}
	}
	for _, pair := range [][2]string{
		{"hbase-table", "column-family"}, {"column-family", "hbase-table"}, {"hbase-bulkload", "hbase-table"}, {"hbase-row-key", "hbase-table"}, {"hbase-create-table", "hbase-table"},
		{"incremental", "check-column"}, {"check-column", "incremental"}, {"clear-staging-table", "staging-table"}, {"jar-file", "class-name"},
		{"hive-partition-value", "hive-partition-key"},
	} {
		if c.has(pair[0]) && !c.has(pair[1]) {
			return diag.Errorf("--%s needs --%s", pair[0], pair[1])
		}
	}
	return cmp.Or(c.checkValues(), c.checkPurpose())
}

// checkPurpose refuses what no database could make work.
func (c *command) checkPurpose() error {
	const transformer = "sqoop.hbase.insert.put.transformer.class"
	imports := strings.HasPrefix(c.Tool, "import")
	importsQuery, intoHive := imports && c.has("query"), imports && c.has("hive-import")
	limit, _ := strconv.ParseInt(c.get("split-limit"), 10, 64)
	switch {
	case c.Tool == "job" && !slices.ContainsFunc(strings.Fields("create exec show delete list seed"), c.has):
		return diag.Errorf("No job operation specified").WithHint("Give --create, --exec, --show, --delete, --list or --seed.")
	case c.has("create") && len(c.Extra) == 0:
		return diag.Errorf("No tool specified; cannot create a job").WithHint("Write: sqoop job --create NAME -- import ..., with a space after the two dashes.")
	case c.has("create") && (c.Extra[0] == "job" || c.Extra[0] == "help"):
		return diag.Errorf("sqoop %s cannot be saved as a job", c.Extra[0])
	case c.has("query") && c.Tool != "eval" && !strings.Contains(c.get("query"), conditions):
		return diag.Errorf("the query must contain '%s' in its WHERE clause", conditions).WithHint(`Between double quotes, a shell needs \%s.`, conditions)
	case importsQuery && !c.has("target-dir") && !intoHive && !c.has("hbase-table"):
		return diag.Errorf("Must specify destination with --target-dir")
	case importsQuery && intoHive && !c.has("hive-table"):
		return diag.Errorf("When importing a query to Hive, you must specify --hive-table")
	case importsQuery && c.get("split-by") == "" && (c.mappers() > 1 || limit > 0 || c.has("boundary-query")):
		return diag.Errorf("When importing query results in parallel, you must specify --split-by").WithHint("Or add -m 1.")
	case intoHive && c.get("incremental") == "lastmodified":
		return diag.Errorf("--incremental lastmodified cannot be used with --hive-import").WithHint("Import with --merge-key into the folder of an external table.")
	case intoHive && c.has("hive-partition-key") && !c.has("hive-partition-value"):
		return diag.Errorf("--hive-partition-key needs --hive-partition-value")
	case c.has("hbase-table") && c.Properties[transformer] != "":
		return diag.New(diag.Unsupported, "the property %s", transformer)
	case c.has("staging-table") && strings.EqualFold(c.get("staging-table"), c.get("table")):
		return diag.Errorf("the staging table must not be the table itself")
	}
	return nil
}

func (c *command) checkValues() error {
	for _, option := range []string{"num-mappers", "split-limit", "fetch-size", "inline-lob-limit", "direct-split-size"} {
		if _, err := strconv.ParseInt(c.getOr(option, "1"), 10, 64); err != nil {
			return diag.Errorf("--%s takes a number, and not %q", option, c.get(option))
		}
	}
	for _, choice := range [][3]string{{"incremental", "append", "lastmodified"}, {"update-mode", "updateonly", "allowinsert"}} {
		if value := c.getOr(choice[0], choice[1]); value != choice[1] && value != choice[2] {
			return diag.Errorf("--%s is %s or %s, and not %q", choice[0], choice[1], choice[2], value)
		}
	}
	for _, option := range []string{"target-dir", "warehouse-dir", "export-dir", "table", "hive-table", "onto", "new-data", "external-table-dir"} {
		if c.getOr(option, "-") == "" {
			return diag.Errorf("--%s is empty", option)
		}
	}
	if strings.EqualFold(c.Properties["sqoop.bigdecimal.format.string"], "false") {
		return diag.New(diag.Unsupported, "sqoop.bigdecimal.format.string=false").WithHint("Decimals are always written without an exponent.")
	}
	return nil
}
