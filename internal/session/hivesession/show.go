package hivesession

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

func (s *statement) showMetadata(node *syntax.Show) error {
	if node.Table.Database == "" {
		node.Table.Database = node.Database.Text
	}
	switch node.What {
	case "tables", "views", "materialized views", "table extended":
		return s.showTables(node)
	case "create database":
		return s.showCreateDatabase(node.Database)
	case "conf":
		return s.showConf(node.Pattern)
	case "locks", "transactions", "compactions":
		return s.showActivity(node)
	}
	table, err := s.shownTable(node.Table)
	if err != nil {
		return err
	}
	switch node.What {
	case "columns":
		return s.showColumns(table, node.Pattern)
	case "create table":
		return s.showCreateTable(node.Table, table)
	case "tblproperties":
		return s.showProperties(table, node.Pattern)
	default:
		return s.showIndexes(table.Table, node.What == "formatted index")
	}
}

// matching keeps the names that a pattern allows. That is a regular expression in which * means .*.
func (s *statement) matching(names []string, pattern *syntax.Text) ([]string, error) {
	if pattern == nil {
		return names, nil
	}
	regex, err := javalike.CompileRegex("(?i)" + strings.ReplaceAll(strings.TrimSpace(pattern.Value), "*", ".*"))
	if err != nil {
		return nil, s.failed(hive.TaskFailed, pattern, err)
	}
	return regex.Filter(names)
}

// wildcards leaves only *, . and | special in a pattern, as the metastore does for names of tables and databases.
func wildcards(pattern *syntax.Text) *syntax.Text {
	if pattern == nil {
		return nil
	}
	plain := strings.NewReplacer(`\\`, `\\`, `\*`, "*", `\.`, ".", `\|`, "|").Replace(regexp.QuoteMeta(pattern.Value))
	return &syntax.Text{Span: pattern.Span, Value: plain}
}

// show prints the names that match.
func (s *statement) show(header string, names []string, pattern *syntax.Text) error {
	names, err := s.matching(names, wildcards(pattern))
	if err != nil {
		return err
	}
	if key := map[string]string{"tab_name": "tables", "database_name": "databases"}[header]; key != "" && s.inJSON() {
		return s.printJSON(map[string][]string{key: append([]string{}, names...)}, header)
	}
	return errors.Join(s.printHeader(header), s.printLines(names))
}

func (s *statement) showTables(node *syntax.Show) error {
	database := cmp.Or(node.Database.Text, s.database)
	if node.Database.Text != "" {
		if _, err := s.requireDatabase(node.Database); err != nil {
			return err
		}
	}
	names, err := s.catalog.Tables(s.ctx, database)
	if err == nil {
		names, err = s.matching(names, wildcards(node.Pattern))
	}
	if err != nil {
		return err
	}
	var kept []string
	var t sheet
	for i := 0; i < len(names) && err == nil; i++ {
		var table *catalog.Table
		if node.What == "table extended" {
			err = s.tableStatus(&t, syntax.TableName{Span: node.Span, Database: database, Table: names[i]}, node.Partition)
		} else if node.What == "tables" {
			kept = append(kept, names[i])
		} else if table, err = s.catalog.Table(s.ctx, database, names[i]); table != nil && strings.ToLower(kindWord(table.Kind))+"s" == node.What {
			kept = append(kept, names[i])
		}
	}
	switch {
	case err != nil:
		return err
	case node.What != "table extended":
		return s.show("tab_name", kept, nil)
	case len(names) != 1 && node.Partition.Keys != nil:
		return s.failed(hive.TableNotFound, node.Partition, diag.Errorf("with PARTITION, the pattern must be the name of one table"))
	}
	return s.printSheet(&t, "tab_name")
}

// thriftStruct is MetaStoreUtils.getDDLFromFieldSchema.
func thriftStruct(name string, columns []serde.Column) string {
	thrift := map[string]string{"boolean": "bool", "tinyint": "byte", "smallint": "i16", "int": "i32", "bigint": "i64", "array": "list"}
	words, fields := regexp.MustCompile(`[\pL\d]+`), make([]string, len(columns))
	for i, c := range columns {
		fields[i] = words.ReplaceAllStringFunc(c.Type.Spelt().String(), func(word string) string { return cmp.Or(thrift[word], word) }) + " " + c.Name
	}
	return "struct " + name + " { " + strings.Join(fields, ", ") + "}"
}

// tableStatus is one table's part of SHOW TABLE EXTENDED.
func (s *statement) tableStatus(t *sheet, name syntax.TableName, spec syntax.PartitionSpec) error {
	// Holding one table's lock at a time cannot keep a writer of several waiting for ever.
	defer s.readLocks.release()
	table, err := s.shownTable(name)
	if err != nil {
		return err
	}
	units, err := s.units(table, spec)
	shown, keys := s.shownStorage(table.Table), ""
	if err == nil && spec.Keys != nil {
		var one unit
		one, err = s.existingPartition(table, spec)
		shown = s.shownStorage(table.As(one.Partition))
	}
	if err != nil {
		return err
	}
	if len(table.Keys) > 0 {
		keys = thriftStruct("partition_columns", table.Keys)
	}
	t.add(fmt.Sprintf("tableName:%s\nowner:%s\nlocation:%s\ninputformat:%s\noutputformat:%s\ncolumns:%s\npartitioned:%t\npartitionColumns:%s\n",
		table.Name, table.Owner, shown.Location, shown.InputFormat, shown.OutputFormat, thriftStruct("columns", table.Data), keys != "", keys))
	if len(units) > 0 && table.Kind != catalog.VirtualView {
		err = s.fileStatus(t, units)
	}
	t.add("\n")
	return err
}

func (s *statement) fileStatus(t *sheet, units []unit) error {
	var files, total, smallest, largest, updated int64
	for _, u := range units {
		entries, err := s.dataFiles(u.Location)
		if err != nil {
			return err
		}
		if folder, err := s.Storage.Stat(u.Location); err == nil {
			updated = max(updated, folder.ModTime.UnixMilli())
		}
		for _, entry := range entries {
			if files++; files == 1 || entry.Size < smallest {
				smallest = entry.Size
			}
			total, largest, updated = total+entry.Size, max(largest, entry.Size), max(updated, entry.ModTime.UnixMilli())
		}
	}
	t.add(fmt.Sprintf("totalNumberFiles:%d\ntotalFileSize:%d\nmaxFileSize:%d\nminFileSize:%d\nlastAccessTime:0\nlastUpdateTime:%d\n", files, total, largest, smallest, updated))
	return nil
}

func (s *statement) showColumns(table *serde.Table, pattern *syntax.Text) error {
	var names []string
	for _, c := range slices.Concat(table.Data, table.Keys) {
		names = append(names, c.Name)
	}
	names, err := s.matching(names, pattern)
	if err != nil {
		return err
	}
	if s.Has(release.DescribeLayout) {
		slices.Sort(names)
	}
	for i := range names {
		names[i] = pad(names[i])
	}
	return s.show("field", names, nil)
}

func (s *statement) showProperties(table *serde.Table, key *syntax.Text) error {
	var t sheet
	if key == nil {
		for _, key := range slices.Sorted(maps.Keys(table.Properties)) {
			t.add(key, "\t", table.Properties[key], "\n")
		}
	} else if value, has := table.Properties[key.Value]; has {
		t.add(value)
	} else {
		t.add("Table ", table.FullName(), " does not have property: ", key.Value)
	}
	return s.printSheet(&t, "prpt_name", "prpt_value")
}

// showConf gives a default where sengi has one, and in place of Hive's help says what sengi does with the property.
func (s *statement) showConf(key *syntax.Text) error {
	value, followed := followedProperty(key.Value)
	about := "sengi follows this property."
	if !followed {
		var fixed bool
		if value, fixed = fixedProperty(key.Value); fixed {
			about = "sengi allows only this value."
		} else if about = "sengi keeps no default for this property."; !strings.Contains(key.Value, ".") {
			return s.failed(hive.TaskFailed, key, diag.Errorf("there is no property %s", key.Value))
		}
	}
	kind := "STRING"
	if _, err := strconv.Atoi(value); err == nil {
		kind = "INT"
	} else if value == "true" || value == "false" {
		kind = "BOOLEAN"
	}
	var t sheet
	t.add(value, "\t", kind, "\t", about)
	return s.printSheet(&t, "default", "type", "desc")
}

// showActivity lists only what this session has taken with LOCK. A transaction or a compaction ends with its statement.
func (s *statement) showActivity(node *syntax.Show) error {
	var t sheet
	var names string
	switch node.What {
	case "transactions":
		names = "txnid state startedtime lastheartbeattime user host"
		t.add("Transaction ID\tTransaction State\tStarted Time\tLast Heartbeat Time\tUser\tHostname")
	case "compactions":
		names = "dbname tabname partname type state workerid starttime duration hadoopjobid"
		t.add("Database\tTable\tPartition\tType\tState\tWorker\tStart Time\tDuration(ms)\tHadoopJobId")
	default:
		if names = "tab_name mode"; strings.HasSuffix(s.Property("hive.txn.manager"), "DbTxnManager") {
			names = "lockid database table partition lock_state blocked_by lock_type transaction_id last_heartbeat acquired_at user hostname agent_info"
			t.add("Lock ID\tDatabase\tTable\tPartition\tState\tBlocked By\tType\tTransaction ID\tLast Heartbeat\tAcquired At\tUser\tHostname\tAgent Info")
		}
		t.add(s.heldLocks(node)...)
	}
	return s.printSheet(&t, strings.Fields(names)...)
}

func (s *statement) heldLocks(node *syntax.Show) (lines []string) {
	wanted := node.Database.Text
	if node.Table.Table != "" {
		wanted = s.qualify(node.Table).Database + "." + node.Table.Table
	}
	for object, lock := range s.userLocks {
		if name := object[strings.LastIndex(object, " ")+1:]; wanted == "" || name == wanted {
			lines = append(lines, strings.Replace(name, ".", "@", 1)+map[bool]string{true: "\tEXCLUSIVE\n", false: "\tSHARED\n"}[lock.modes[object] == storage.Exclusive])
		}
	}
	slices.Sort(lines)
	return lines
}
