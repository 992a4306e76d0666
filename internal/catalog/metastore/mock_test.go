package metastore_test

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/catalog/metastore"
	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
)

// mock is a metastore with one database, for the versions and the sizes that the real one of the tests does not have.
type mock struct {
	// lacks lists the methods that its version does not have.
	lacks  []string
	tables map[string]metastore.Table
	// partitions are those of every table that has keys. Their folders are in the table's.
	partitions []string

	mutex sync.Mutex
	// fetched counts the partitions that were asked for, and sockets are the open connections.
	fetched int
	sockets []net.Conn
}

func textTable(name, location string, properties map[string]string, keys ...metastore.Column) metastore.Table {
	return metastore.Table{Database: "db", Name: name, Kind: "MANAGED_TABLE", Keys: keys, Properties: properties, Storage: metastore.Storage{
		Columns: []metastore.Column{{Name: "n", Type: "int"}}, Location: location,
		InputFormat: "org.apache.hadoop.mapred.TextInputFormat", OutputFormat: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
		SerDe: metastore.SerDe{Class: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
	}}
}

type (
	plainArguments struct {
		Database string   `thrift:"1"`
		Name     string   `thrift:"2"`
		Names    []string `thrift:"3"`
	}
	request struct {
		Inner plainArguments `thrift:"1"`
	}
	value[T any] struct {
		Value T `thrift:"0"`
	}
	first[T any] struct {
		Value T `thrift:"1"`
	}
	second struct {
		Value first[string] `thrift:"2"`
	}
)

// start returns the URI.
func (m *mock) start(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close(); m.hangUp() })
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			m.mutex.Lock()
			m.sockets = append(m.sockets, socket)
			m.mutex.Unlock()
			go m.converse(t, thriftrpc.NewServer(socket, 1<<20))
		}
	}()
	return "thrift://" + listener.Addr().String()
}

func (m *mock) hangUp() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, socket := range m.sockets {
		socket.Close()
	}
}

func (m *mock) converse(t *testing.T, server *thriftrpc.Server) {
	for {
		var arguments request
		call, err := server.Receive(t.Context(), func(method string) any {
			if strings.HasSuffix(method, "_req") {
				return &arguments
			}
			return &arguments.Inner
		})
		if err != nil {
			return
		}
		if !strings.HasPrefix(call.Method, "get_") && call.Method != "set_ugi" {
			t.Errorf("the metastore got %s", call.Method)
		}
		if reply := m.answer(call.Method, arguments.Inner); reply == nil || slices.Contains(m.lacks, call.Method) {
			err = server.Refuse(t.Context(), call, "Invalid method name")
		} else {
			err = server.Reply(t.Context(), call, reply)
		}
		if err != nil {
			return
		}
	}
}

func (m *mock) answer(method string, arguments plainArguments) any {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	table, exists := m.tables[arguments.Name]
	switch exists = exists && arguments.Database == "db"; method {
	case "get_all_databases":
		return value[[]string]{[]string{"db"}}
	case "get_database":
		if arguments.Database != "db" {
			return first[first[string]]{}
		}
		return value[metastore.Database]{metastore.Database{Name: "db", Location: "hdfs://namenode/warehouse/db.db"}}
	case "get_all_tables":
		names := []string{}
		for name := range m.tables {
			names = append(names, name)
		}
		return value[[]string]{names}
	case "get_functions":
		return value[[]string]{[]string{}}
	case "get_table", "get_table_req":
		if !exists {
			return second{}
		} else if method == "get_table" {
			return value[metastore.Table]{table}
		}
		return value[first[metastore.Table]]{first[metastore.Table]{table}}
	case "get_partition_names":
		return value[[]string]{m.partitions}
	case "get_partitions_by_names", "get_partitions_by_names_req":
		var found []metastore.Partition
		for _, name := range slices.Backward(arguments.Names) {
			partition := metastore.Partition{Values: catalog.Partition{Name: name}.Values(), Storage: table.Storage}
			partition.Storage.Location += "/" + name
			found = append(found, partition)
		}
		if !slices.Contains(m.lacks, method) {
			m.fetched += len(found)
		}
		if method == "get_partitions_by_names" {
			return value[[]metastore.Partition]{found}
		}
		return value[first[[]metastore.Partition]]{first[[]metastore.Partition]{found}}
	case "get_table_statistics_req", "get_partitions_statistics_req":
		return value[struct{}]{}
	case "get_open_txns_info":
		return value[first[int64]]{first[int64]{50}}
	case "get_valid_write_ids":
		type ids struct {
			Last    int64   `thrift:"2"`
			Invalid []int64 `thrift:"3"`
			Aborted []byte  `thrift:"5"`
		}
		return value[first[[]ids]]{first[[]ids]{[]ids{{5, []int64{3, 4}, []byte{2}}}}}
	}
	return nil
}

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("k=", i))
	}
	return names
}
