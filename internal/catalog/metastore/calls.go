package metastore

import (
	"context"
	"errors"
	"maps"
	"slices"
)

// The arguments that many methods share.
type (
	one[T any] struct {
		Value T `thrift:"1"`
	}
	named struct {
		Database string `thrift:"1"`
		Name     string `thrift:"2"`
	}
)

// batchSize is the default of hive.metastore.batch.retrieve.max.
const batchSize = 300

// Databases lists their names.
func (c *Client) Databases(ctx context.Context) ([]string, error) {
	return require[[]string](ctx, c, "get_all_databases", struct{}{})
}

// Database returns nil if there is none of that name.
func (c *Client) Database(ctx context.Context, name string) (*Database, error) {
	database, err := ask[Database](ctx, c, "get_database", missingFirst, one[string]{name})
	if errors.Is(err, errNoMethod) {
		return ask[Database](ctx, c, "get_database_req", missingFirst, one[one[string]]{one[string]{name}})
	}
	return database, err
}

// Tables lists the names of a database's tables and views.
func (c *Client) Tables(ctx context.Context, database string) ([]string, error) {
	return require[[]string](ctx, c, "get_all_tables", one[string]{database})
}

// Table returns nil if there is none of that name.
func (c *Client) Table(ctx context.Context, database, name string) (*Table, error) {
	// Hive 3 shows an insert-only table only to a client that says that it knows the kind.
	const knowsInsertOnly = 2
	type request struct {
		Database     string       `thrift:"1"`
		Name         string       `thrift:"2"`
		Capabilities one[[]int32] `thrift:"3"`
	}
	// This method came with Hive 2.3, and the older one went with Hive 4.0.1.
	found, err := ask[one[Table]](ctx, c, "get_table_req", missingSecond, one[request]{request{database, name, one[[]int32]{[]int32{knowsInsertOnly}}}})
	if errors.Is(err, errNoMethod) {
		return ask[Table](ctx, c, "get_table", missingSecond, named{database, name})
	} else if found == nil {
		return nil, err
	}
	return &found.Value, nil
}

// PartitionNames lists all of a table's.
func (c *Client) PartitionNames(ctx context.Context, database, table string) ([]string, error) {
	return require[[]string](ctx, c, "get_partition_names", struct {
		Database string `thrift:"1"`
		Table    string `thrift:"2"`
		Most     int16  `thrift:"3"`
	}{database, table, -1})
}

// Partitions hands over, in no order, those of the named ones that exist.
func (c *Client) Partitions(ctx context.Context, database, table string, names []string, take func(*Partition) error) error {
	type request struct {
		Database string   `thrift:"1"`
		Table    string   `thrift:"2"`
		Names    []string `thrift:"3"`
	}
	for batch := range slices.Chunk(names, batchSize) {
		found, err := require[one[[]Partition]](ctx, c, "get_partitions_by_names_req", one[request]{request{database, table, batch}})
		if errors.Is(err, errNoMethod) {
			found.Value, err = require[[]Partition](ctx, c, "get_partitions_by_names", request{database, table, batch})
		}
		for i := 0; err == nil && i < len(found.Value); i++ {
			err = take(&found.Value[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Functions lists the names of a database's.
func (c *Client) Functions(ctx context.Context, database string) ([]string, error) {
	return require[[]string](ctx, c, "get_functions", named{database, "*"})
}

// Function returns nil if there is none of that name.
func (c *Client) Function(ctx context.Context, database, name string) (*Function, error) {
	// Hive 2 reports a missing function as a failure of its own.
	if names, err := c.Functions(ctx, database); !slices.Contains(names, name) {
		return nil, err
	}
	return ask[Function](ctx, c, "get_function", missingSecond, named{database, name})
}

// Statistics gives those of some columns for each of some partitions, or with none, those of the table under "".
func (c *Client) Statistics(ctx context.Context, database, table string, columns, partitions []string) (map[string][]Statistics, error) {
	// Hive 4 keeps a set for each engine.
	const engine = "hive"
	if len(partitions) == 0 {
		type request struct {
			Database string   `thrift:"1"`
			Table    string   `thrift:"2"`
			Columns  []string `thrift:"3,required"`
			Engine   string   `thrift:"6"`
		}
		found, err := require[one[[]Statistics]](ctx, c, "get_table_statistics_req", one[request]{request{database, table, columns, engine}})
		return map[string][]Statistics{"": found.Value}, err
	}
	type request struct {
		Database   string   `thrift:"1"`
		Table      string   `thrift:"2"`
		Columns    []string `thrift:"3,required"`
		Partitions []string `thrift:"4"`
		Engine     string   `thrift:"7"`
	}
	all := map[string][]Statistics{}
	for batch := range slices.Chunk(partitions, batchSize) {
		found, err := require[one[map[string][]Statistics]](ctx, c, "get_partitions_statistics_req", one[request]{request{database, table, columns, batch, engine}})
		if err != nil {
			return nil, err
		}
		maps.Copy(all, found.Value)
	}
	return all, nil
}
