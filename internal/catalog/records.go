package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog/metastore"
	"github.com/sengi-project/sengi/internal/javalike"
)

// This file turns the metastore's records into definitions.

// MaxBuckets bounds the files that one INSERT makes.
const MaxBuckets = 1 << 16

func columnsOf(records []metastore.Column) (columns []Column) {
	for _, c := range records {
		columns = append(columns, Column{Name: strings.ToLower(c.Name), Type: c.Type, Comment: c.Comment})
	}
	return columns
}

func shapeOf(record metastore.Storage) (*Shape, error) {
	shape := &Shape{Columns: columnsOf(record.Columns), Storage: Storage{
		InputFormat: record.InputFormat, OutputFormat: record.OutputFormat, SerDe: record.SerDe.Class, SerDeProperties: record.SerDe.Properties,
	}}
	if skew := record.Skew; len(skew.Columns) > 0 {
		shape.Skew = &Skew{Columns: skew.Columns, Values: skew.Values, Directories: record.Directories}
		if slices.ContainsFunc(skew.Values, func(values []string) bool { return len(values) != len(skew.Columns) }) {
			return nil, errors.New("it does not have a skewed value for each skewed column")
		}
	}
	if record.BucketCount <= 0 || len(record.BucketColumns) == 0 {
		return shape, nil
	}
	shape.Buckets = &Buckets{Count: int(record.BucketCount)}
	for _, name := range record.BucketColumns {
		shape.Buckets.Columns = append(shape.Buckets.Columns, strings.ToLower(name))
	}
	for _, key := range record.SortedBy {
		shape.Buckets.SortedBy = append(shape.Buckets.SortedBy, SortColumn{strings.ToLower(key.Column), key.Ascending == 0})
	}
	if record.BucketCount > MaxBuckets {
		return nil, fmt.Errorf("it has more than %d buckets", MaxBuckets)
	}
	// Hive keeps the name of a column that has gone, and such buckets can no longer be told apart.
	if slices.ContainsFunc(shape.Buckets.Names(), func(name string) bool { return !HasColumn(shape.Columns, name) }) {
		shape.Buckets = nil
	}
	return shape, nil
}

func ownerType(number int32) string {
	if number == metastore.Role {
		return "ROLE"
	}
	return ""
}

func tableOf(record *metastore.Table) *Table {
	table := &Table{
		Database: strings.ToLower(record.Database), Name: strings.ToLower(record.Name), Kind: TableKind(record.Kind), Origin: new(Origin),
		Owner: record.Owner, OwnerType: ownerType(record.OwnerType), Created: int64(record.Created),
		PartitionKeys: columnsOf(record.Keys), Properties: record.Properties,
	}
	shape, err := shapeOf(record.Storage)
	table = table.As(Partition{Shape: shape, Location: record.Storage.Location})
	external := strings.EqualFold(table.Properties["EXTERNAL"], "true")
	delete(table.Properties, "EXTERNAL")
	if table.Kind == VirtualView || table.Kind == MaterializedView {
		table.View = &View{Query: record.Query, Expanded: cmp.Or(record.Expanded, record.Query), Database: table.Database, Rewrite: record.Rewrite, RunsExpanded: true}
	} else if external || table.Kind != Managed {
		table.Kind = External
	}
	if table.Kind == VirtualView {
		// A view has no classes, and the catalog gives it those of text.
		table.Storage = Storage{
			InputFormat: "org.apache.hadoop.mapred.TextInputFormat", OutputFormat: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
			SerDe: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
		}
	}
	if table.Unreadable = foreignKind(record); err != nil {
		table.Unreadable = err.Error()
	}
	return table
}

// hbaseHandler is the one storage handler that sengi has.
const hbaseHandler = "org.apache.hadoop.hive.hbase.HBaseStorageHandler"

// foreignKind says why a table's rows are not simply those of the files in its folders, as its SerDe reads them.
func foreignKind(record *metastore.Table) string {
	properties := record.Properties
	provider, handler := strings.ToLower(properties["spark.sql.sources.provider"]), properties["storage_handler"]
	// Spark records these for a table that it cannot describe to Hive.
	placeholder := len(record.Storage.Columns) == 1 && record.Storage.Columns[0].Name == "col" && record.Storage.Columns[0].Type == "array<string>"
	switch {
	case strings.EqualFold(properties["table_type"], "iceberg") || strings.Contains(handler, "Iceberg"):
		return "it is an Iceberg table"
	case provider == "delta" || strings.HasPrefix(handler, "io.delta."):
		return "it is a Delta Lake table"
	case provider == "hudi" || strings.Contains(record.Storage.InputFormat, ".Hoodie"):
		return "it is a Hudi table"
	case provider != "" && provider != "hive" && (placeholder || strings.HasSuffix(record.Storage.InputFormat, ".SequenceFileInputFormat")):
		return "it is a table of Spark's own, USING " + provider
	case provider != "" && len(record.Keys) > 0 && provider != "hive" && properties["spark.sql.partitionProvider"] != "catalog":
		return "it is a table of Spark's own, whose partitions the metastore does not list"
	case handler != "" && handler != hbaseHandler:
		return "it is stored by " + handler
	case properties["presto_view"] == "true":
		return "it is a view of Presto's or Trino's"
	case record.Kind == "INDEX_TABLE":
		return "it is the table of an index"
	}
	return ""
}

func functionOf(record *metastore.Function) *Function {
	f := &Function{Class: record.Class}
	for _, r := range record.Resources {
		f.Resources = append(f.Resources, Resource{Kind: cmp.Or(map[int32]string{1: "jar", 3: "archive"}[r.Kind], "file"), URI: r.URI})
	}
	return f
}

// constraintsOf joins the columns of each.
func constraintsOf(columns []metastore.Constraint) (all []Constraint) {
	slices.SortStableFunc(columns, func(a, b metastore.Constraint) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Position, b.Position))
	})
	for i, c := range columns {
		if i == 0 || c.Name != columns[i-1].Name {
			all = append(all, Constraint{Name: c.Name, Kind: ConstraintKind(c.Kind), Enforced: c.Enforced, Expression: c.Expression, Parent: c.Parent})
		}
		last := &all[len(all)-1]
		if c.Column != "" {
			last.Columns = append(last.Columns, c.Column)
		}
		if c.Parent != "" {
			last.ParentColumns = append(last.ParentColumns, c.ParentColumn)
		}
	}
	return all
}

func integerText(n int64) string  { return strconv.FormatInt(n, 10) }
func doubleText(x float64) string { return string(javalike.AppendDouble(nil, x)) }

func decimalText(d metastore.Decimal) string {
	digits := new(big.Int).SetBytes(d.Unscaled)
	if len(d.Unscaled) > 0 && d.Unscaled[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(d.Unscaled))))
	}
	value, ok := new(big.Rat).SetString(fmt.Sprintf("%se%d", digits, -int(d.Scale)))
	if !ok {
		return ""
	}
	places, _ := value.FloatPrec()
	return value.FloatString(places)
}

func fillRange[T any](c *ColumnStatistics, known *metastore.Range[T], text func(T) string) {
	if known == nil {
		return
	}
	if c.Nulls, c.Distinct = integerText(known.Nulls), integerText(known.Distinct); known.Min != nil && known.Max != nil {
		c.Min, c.Max = text(*known.Min), text(*known.Max)
	}
}

// statisticsOf gives them by column.
func statisticsOf(records []metastore.Statistics) map[string]ColumnStatistics {
	if len(records) == 0 {
		return nil
	}
	all := map[string]ColumnStatistics{}
	for _, record := range records {
		c, data := ColumnStatistics{Type: record.Type}, record.Data
		fillRange(&c, data.Integer, integerText)
		fillRange(&c, data.Double, doubleText)
		fillRange(&c, data.Decimal, decimalText)
		fillRange(&c, data.Timestamp, func(seconds metastore.Epoch) string { return integerText(seconds.Since) })
		fillRange(&c, data.Date, func(days metastore.Epoch) string {
			return time.Unix(days.Since*24*60*60, 0).UTC().Format(time.DateOnly)
		})
		if counts := data.Boolean; counts != nil {
			c.Trues, c.Falses, c.Nulls = integerText(counts.Trues), integerText(counts.Falses), integerText(counts.Nulls)
		}
		if lengths := cmp.Or(data.Text, data.Binary); lengths != nil {
			c.MaxLength, c.AverageLength, c.Nulls = integerText(lengths.Max), doubleText(lengths.Average), integerText(lengths.Nulls)
		}
		if data.Text != nil {
			c.Distinct = integerText(data.Text.Distinct)
		}
		all[strings.ToLower(record.Column)] = c
	}
	return all
}
