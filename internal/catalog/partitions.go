package catalog

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
)

// PartitionName joins values to the first keys, as Warehouse.makePartName does.
func PartitionName(keys []Column, values []string) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = Escape(keys[i].Name) + "=" + Escape(value)
	}
	return strings.Join(parts, "/")
}

// Values undoes PartitionName.
func (p Partition) Values() (values []string) {
	for part := range strings.SplitSeq(p.Name, "/") {
		_, value, _ := strings.Cut(part, "=")
		values = append(values, Unescape(value))
	}
	return values
}

// Escape makes text safe in a folder's name, as FileUtils.escapePathName does.
func Escape(text string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// Unescape follows FileUtils.unescapePathName. A % without two hexadecimal digits stands for itself.
func Unescape(text string) string {
	var plain []byte
	for {
		before, rest, found := strings.Cut(text, "%")
		if plain = append(plain, before...); !found {
			return string(plain)
		}
		if code, err := strconv.ParseUint(rest[:min(2, len(rest))], 16, 8); err == nil && len(rest) >= 2 {
			plain, text = append(plain, string(rune(code))...), rest[2:]
		} else {
			plain, text = append(plain, '%'), rest
		}
	}
}

const tableID = "(SELECT id FROM catalog_tables WHERE database = ?1 AND name = ?2)"

// Partitions lists a table's partitions in the order of their names.
func (c *Catalog) Partitions(ctx context.Context, table *Table) ([]Partition, error) {
	partitions, err := c.PartitionNames(ctx, table)
	if err != nil {
		return nil, err
	}
	return partitions, c.Complete(ctx, table, partitions)
}

// Partition returns nil if the table has none of that name.
func (c *Catalog) Partition(ctx context.Context, table *Table, name string) (*Partition, error) {
	if table.InMetastore() {
		return c.clusterPartition(ctx, table, name)
	}
	found, err := c.partitions(ctx, table, "AND name = ?3", name)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// PartitionsIn lists the partitions of a table whose folder is a qualified URI or lies inside it.
func (c *Catalog) PartitionsIn(ctx context.Context, table *Table, uri string) ([]Partition, error) {
	const inside = "AND location >= ?3 AND location < ?3 || '0' AND (location = ?3 OR location > ?3 || '/')"
	return c.partitions(ctx, table, inside, strings.TrimSuffix(uri, "/"))
}

// partitions gives those of one shape the same pointer.
func (c *Catalog) partitions(ctx context.Context, table *Table, clause string, args ...any) (partitions []Partition, err error) {
	if table.Temporary {
		return nil, nil
	}
	shapes := map[string]*Shape{"": table.Shape()}
	err = c.each(ctx, func(rows *sql.Rows) error {
		var partition Partition
		var shape, definition string
		err := rows.Scan(&partition.Name, &partition.Location, &shape, &definition)
		if err == nil && shapes[shape] == nil {
			shapes[shape] = new(Shape)
			err = decode(shape, shapes[shape], partition.Name)
		}
		if partition.Shape = shapes[shape]; err == nil && definition != "{}" {
			err = decode(definition, &partition, partition.Name)
		}
		partitions = append(partitions, partition)
		return err
	}, "SELECT name, location, shape, definition FROM catalog_partitions WHERE table_id = "+tableID+" "+clause, append([]any{table.Database, table.Name}, args...)...)
	return partitions, err
}
