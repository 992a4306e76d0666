// Package gateway holds what HBase's REST and Thrift gateways share: the way to the tables, and the scanners that outlive a request.
package gateway

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net"
	"sync"

	connector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/wire"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

// MaxRequest is the most bytes of one request.
const MaxRequest = 64 << 20

// MaxReply bounds a reply that is gathered in memory.
const MaxReply = 256 << 20

// Gateway may be used concurrently.
type Gateway struct {
	Scanners

	settings *settings.Settings
	mutex    sync.Mutex
	client   hbase.Client
}

// Service runs serve on a port that has the service's name.
func Service(name, summary string, port int, serve func(context.Context, *daemon.Host, net.Listener, *Gateway) error) daemon.Service {
	return daemon.Service{Name: name, Summary: summary, OnRequest: true, Run: func(ctx context.Context, host *daemon.Host) error {
		listener, err := host.ListenPrivately(name, port)
		if err == nil {
			err = host.Ready()
		}
		if err != nil {
			return err
		}
		g := New(host.Settings)
		defer g.Close()
		return serve(ctx, host, listener, g)
	}}
}

// New connects to nothing until a request needs it.
func New(s *settings.Settings) *Gateway { return &Gateway{settings: s} }

// Client reaches the HBase of the settings.
func (g *Gateway) Client(ctx context.Context) (hbase.Client, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.client == nil {
		client, err := connector.Connect(context.WithoutCancel(ctx), g.settings)
		if err != nil {
			return nil, err
		}
		g.client = client
	}
	return g.client, nil
}

// Close ends the scanners and the connection.
func (g *Gateway) Close() {
	g.closeAll()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.client != nil {
		g.client.Close()
	}
}

// RegionID is that of every table's one region.
const RegionID = 1

// RegionName names a table's one region.
func RegionName(table hbase.TableName) []byte {
	return (&wire.Region{Table: table.Short(), ID: RegionID}).Name()
}

// RegionServer is where the native protocol is served, or would be.
func (g *Gateway) RegionServer() string {
	record, _ := daemon.Find(g.settings.Home, "hbase")
	return cmp.Or(record.Addresses["hbase-regionserver"], "localhost:16020")
}

// Between is a scan with the rule of Java's older calls, which the original gateways use: equal ends ask for that row.
func Between(start, stop []byte) hbase.Scan {
	return hbase.Scan{Start: start, Stop: stop, IncludeStop: len(start) > 0 && bytes.Equal(start, stop)}
}

// Columns reads names such as family:qualifier and family.
func Columns[T ~[]byte | ~string](names []T) (columns []hbase.Column) {
	for _, name := range names {
		columns = append(columns, hbase.ParseColumn([]byte(name)))
	}
	return columns
}

// AppendColumn writes family:qualifier.
func AppendColumn(out []byte, cell *hbase.Cell) []byte {
	return append(append(append(out, cell.Family...), ':'), cell.Qualifier...)
}

// Value is a cell to write. Its column must have a colon.
func Value(column, value []byte, timestamp int64) (hbase.Cell, error) {
	parsed := hbase.ParseColumn(column)
	if parsed.WholeFamily {
		return hbase.Cell{}, hbase.IllegalArgument.Errorf("the column %s is not of the form family:qualifier", hbase.Printable(column))
	}
	return hbase.Cell{Family: parsed.Family, Qualifier: parsed.Qualifier, Value: value, Timestamp: timestamp}, nil
}

// Marker deletes the versions of a column, or of a family, up to a timestamp.
func Marker(column []byte, timestamp int64) hbase.Cell {
	parsed, kind := hbase.ParseColumn(column), hbase.TypeDeleteColumn
	if parsed.WholeFamily {
		kind = hbase.TypeDeleteFamily
	}
	return hbase.Cell{Family: parsed.Family, Qualifier: parsed.Qualifier, Timestamp: timestamp, Type: kind}
}

// Equals is the condition that a column has a value, or with no value that it has none.
func Equals(row, column, value []byte) (*hbase.Condition, error) {
	cell, err := Value(column, nil, 0)
	return &hbase.Condition{Row: row, Family: cell.Family, Qualifier: cell.Qualifier, Op: hbase.Equal, Value: value}, err
}

// Attributes returns all of a family's, with the defaults of those that it leaves out.
func Attributes(family hbase.Family) map[string]string {
	all := hbase.FamilyDefaults()
	maps.Copy(all, family.Attributes)
	return all
}

// Size is about the memory that a row takes.
func Size(row hbase.Row) int {
	const cellOverhead = 80
	size := len(row.Key)
	for i := range row.Cells {
		size += cellOverhead + len(row.Cells[i].Qualifier) + len(row.Cells[i].Value)
	}
	return size
}
