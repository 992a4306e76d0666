package hivesession

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/storage"
)

// This file lays out DESCRIBE as TextMetaDataFormatter and MetaDataFormatUtils do.

// keysApart, if false, leaves out the second list of a table's partition keys.
const keysApart = "hive.display.partition.cols.separately"

func columnHeader() []string { return []string{"col_name", "data_type", "comment"} }

// description is a table, or one of its partitions.
type description struct {
	*statement
	*syntax.Describe
	sheet
	table *serde.Table
	// partition has no name for a whole table.
	partition unit
	// shaped is the table with the partition's columns and storage.
	shaped *serde.Table
	// written is the last step of Column as the script has it.
	written string
}

func (s *statement) describe(node *syntax.Describe) (err error) {
	if name := node.Table; name.Database != "" {
		// Until Hive 2, table.column named a column.
		database, err := s.catalog.Database(s.ctx, name.Database)
		if table, _ := s.catalog.Table(s.ctx, s.database, name.Database); database == nil && err == nil && table != nil {
			node.Table.Database, node.Table.Table, node.Column = "", table.Name, append([]syntax.Name{{Span: name.Span, Text: name.Table}}, node.Column...)
		}
	}
	d := &description{statement: s, Describe: node}
	if d.table, err = s.shownTable(node.Table); err != nil {
		return err
	}
	if d.shaped, d.partition = d.table, wholeTable(d.table.Table); node.Partition.Keys != nil {
		if d.partition, err = s.existingPartition(d.table, node.Partition); err != nil {
			return err
		}
		if d.shaped, err = s.open(node.Table, d.table.As(d.partition.Partition)); err != nil {
			return err
		}
	} else if len(d.table.Keys) > 0 && node.Column == nil && node.Style != "" {
		if err := s.sumPartitions(d.table.Table); err != nil {
			return err
		}
	}
	if node.Column != nil {
		return d.describeColumn()
	}
	return d.describeTable()
}

// existingPartition returns the one that a spec names in full.
func (s *statement) existingPartition(table *serde.Table, spec syntax.PartitionSpec) (unit, error) {
	name, err := s.environment().PartitionName(s.command, spec, table, spec)
	if err != nil {
		return unit{}, err
	}
	partition, err := s.catalog.Partition(s.ctx, table.Table, name)
	if partition == nil {
		return unit{}, cmp.Or(err, s.noSuchPartition(spec, table.Table))
	}
	u := unitOf(*partition)
	completeProperties(u.Properties, u.Created)
	return u, nil
}

func (d *description) header(names []string) {
	d.add("# ")
	if d.row(names...); !d.Has(release.DescribeLayout) {
		d.add("\n")
	}
}

func (d *description) columns(columns []serde.Column) {
	for _, c := range columns {
		if d.Has(release.DescribeLayout) {
			c.Comment = breakLines(c.Comment)
		}
		if d.Column == nil {
			c.Type = c.Type.Spelt()
		}
		zoned := types.LocalTimestamp.String()
		d.row(d.nameOf(c), strings.ReplaceAll(c.Type.String(), zoned, zoned+"('"+serde.LocalZone(d)+"')"), c.Comment)
	}
}

func (d *description) describeTable() error {
	listed := slices.Concat(d.shaped.Data, d.table.Keys)
	if d.Style == "formatted" {
		listed = d.shaped.Data
	}
	if d.inJSON() {
		return d.printJSON(map[string]any{"columns": columnsInJSON(listed)}, columnHeader()...)
	}
	if d.Style == "formatted" || d.Style == "pretty" {
		d.header(columnHeader())
	}
	if d.columns(listed); len(d.table.Keys) > 0 && !strings.EqualFold(d.Property(keysApart), "false") {
		d.heading("Partition Information")
		d.header(columnHeader())
		d.columns(d.table.Keys)
	}
	switch d.Style {
	case "formatted":
		d.details()
		d.constraints(d.table.Table)
	case "extended":
		d.extended()
		d.constraintsInBrief(d.table.Table)
	}
	return d.printSheet(&d.sheet, columnHeader()...)
}

func (d *description) details() {
	table, isView := d.table, d.table.Kind == catalog.VirtualView
	if d.partition.Name != "" {
		d.heading("Detailed Partition Information")
		d.field("Partition Value:", javaList(d.partition.Values()))
		d.field("Database:", table.Database)
		d.field("Table:", table.Name)
		d.field("CreateTime:", javaDate(d.partition.Created))
		d.field("LastAccessTime:", javaDate(0))
		d.field("Location:", cmp.Or(d.partition.Location, "null"))
		if d.properties("Partition Parameters:", d.partition.Properties, escapeToASCII); !isView {
			d.storage()
		}
		return
	}
	d.heading("Detailed Table Information")
	if d.field("Database:", table.Database); d.Has(release.DescribeLayout) {
		d.field("OwnerType:", cmp.Or(table.OwnerType, "USER"))
	}
	d.field("Owner:", table.Owner)
	d.field("CreateTime:", javaDate(table.Created))
	d.field("LastAccessTime:", javaDate(0))
	if d.field("Retention:", "0"); !isView {
		d.field("Location:", table.Storage.Location)
	}
	d.field("Table Type:", string(table.Kind))
	d.properties("Table Parameters:", table.Properties, func(value string) string { return breakLines(escapeQuotes(value)) })
	if d.storage(); table.View != nil {
		d.heading("View Information")
		d.field("View Original Text:", table.View.Query)
		d.field("View Expanded Text:", table.View.Expanded)
		d.field("View Rewrite Enabled:", map[bool]string{true: "Yes", false: "No"}[table.View.Rewrite])
	}
}

func (d *description) storage() {
	shown := d.shownStorage(d.shaped.Table)
	d.heading("Storage Information")
	d.field("SerDe Library:", shown.SerDe)
	d.field("InputFormat:", shown.InputFormat)
	d.field("OutputFormat:", shown.OutputFormat)
	d.field("Compressed:", "No")
	d.field("Num Buckets:", strconv.Itoa(shown.buckets))
	d.field("Bucket Columns:", javaList(shown.bucketColumns))
	if d.field("Sort Columns:", javaList(shown.sortColumns)); shown.skewedFolders {
		d.field("Stored As SubDirectories:", "Yes")
	}
	if shown.skewedColumns != nil {
		d.field("Skewed Columns:", javaList(shown.skewedColumns))
		d.field("Skewed Values:", javaList(shown.skewedValues))
		d.skewedFolders()
	}
	d.properties("Storage Desc Params:", shown.SerDeProperties, escapeToASCII)
}

func fieldSchemas(columns []serde.Column) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = fmt.Sprintf("FieldSchema(name:%s, type:%s, comment:%s)", c.Name, c.Type.Spelt(), cmp.Or(c.Comment, "null"))
	}
	return javaList(items)
}

// extended prints the metastore's record as Thrift's toString does.
func (d *description) extended() {
	table, shown, ending := d.table, d.shownStorage(d.shaped.Table), ""
	descriptor := fmt.Sprintf("StorageDescriptor(cols:%s, location:%s, inputFormat:%s, outputFormat:%s, compressed:false, numBuckets:%d, "+
		"serdeInfo:SerDeInfo(name:null, serializationLib:%s, parameters:%s), bucketCols:%s, sortCols:%s, parameters:{}, "+
		"skewedInfo:SkewedInfo(skewedColNames:%s, skewedColValues:%s, skewedColValueLocationMaps:{}), storedAsSubDirectories:%t)",
		fieldSchemas(d.shaped.Data), shown.Location, shown.InputFormat, shown.OutputFormat, shown.buckets, shown.SerDe, javaMap(shown.SerDeProperties),
		javaList(shown.bucketColumns), javaList(shown.sortColumns), javaList(shown.skewedColumns), javaList(shown.skewedValues), shown.skewedFolders)
	if d.Has(release.DescribeLayout) {
		ending = ", catName:hive"
	}
	if d.partition.Name != "" {
		d.add(fmt.Sprintf("\nDetailed Partition Information\tPartition(values:%s, dbName:%s, tableName:%s, createTime:%d, lastAccessTime:0, sd:%s, parameters:%s%s)\t\n",
			javaList(d.partition.Values()), table.Database, table.Name, d.partition.Created, descriptor, javaMap(d.partition.Properties), ending))
		return
	}
	view := cmp.Or(table.View, &catalog.View{Query: "null", Expanded: "null"})
	record := fmt.Sprintf("Table(tableName:%s, dbName:%s, owner:%s, createTime:%d, lastAccessTime:0, retention:0, sd:%s, partitionKeys:%s, parameters:%s, "+
		"viewOriginalText:%s, viewExpandedText:%s, tableType:%s, rewriteEnabled:%t", table.Name, table.Database, table.Owner, table.Created, descriptor,
		fieldSchemas(table.Keys), javaMap(table.Properties), view.Query, view.Expanded, table.Kind, view.Rewrite)
	if ending != "" {
		record = escapeQuotes(record) + ending + ", ownerType:" + cmp.Or(table.OwnerType, "USER")
	}
	d.add("\nDetailed Table Information\t", record, ")\t\n")
}

func (s *statement) describeDatabase(node *syntax.DescribeDatabase) error {
	database, err := s.shownDatabase(node.Name)
	if err != nil {
		return err
	}
	names, properties := []string{"db_name", "comment", "location", "owner_name", "owner_type", "parameters"}, ""
	if node.Extended && len(database.Properties) > 0 {
		properties = javaMap(database.Properties)
	}
	if s.inJSON() {
		return s.printJSON(databaseInJSON(database, node.Extended), names...)
	}
	var t sheet
	t.add(strings.Join([]string{database.Name, escapeQuotes(database.Comment), database.Location, database.Owner, database.OwnerType, properties}, "\t"))
	return s.printSheet(&t, names...)
}

// shownDatabase fills in what the catalog leaves out.
func (s *statement) shownDatabase(name syntax.Name) (*catalog.Database, error) {
	database, err := s.requireDatabase(name)
	if err != nil {
		return nil, err
	}
	if database.Name == catalog.DefaultDatabase {
		if database.Comment = "Default Hive database"; database.Owner == "" {
			database.Owner, database.OwnerType = "public", "ROLE"
		}
	}
	database.OwnerType = cmp.Or(database.OwnerType, "USER")
	if database.Location = cmp.Or(database.Location, database.ClusterLocation); database.Location == "" {
		database.Location, err = s.Storage.Resolve(s.warehouse())
	}
	return database, err
}

// skewedFolders shows those that SET SKEWED LOCATION named, and those that writes have made.
func (d *description) skewedFolders() {
	skew, folders := d.shaped.Skew, map[string]string{}
	for _, values := range skew.Values {
		if uri := storage.Join(d.shaped.Storage.Location, skew.Folder(values)); skew.Directories && d.exists(uri) {
			folders[strings.Join(values, ", ")] = uri
		}
	}
	if maps.Copy(folders, skew.Locations); len(folders) == 0 {
		return
	}
	// A warehouse that is no path leaves the folders in full.
	warehouse, _ := d.Storage.Resolve(d.warehouse())
	var whole, truncated []string
	for _, values := range slices.Sorted(maps.Keys(folders)) {
		whole, truncated = append(whole, "["+values+"]="+folders[values]), append(truncated, "["+values+"]="+strings.TrimPrefix(folders[values], warehouse))
	}
	d.field("Skewed Value to Path:", "{"+strings.Join(whole, ", ")+"}")
	d.field("Skewed Value to Truncated Path:", "{"+strings.Join(truncated, ", ")+"}")
}
