package rest

import (
	"encoding/xml"
	"fmt"
	"runtime"
	"strings"

	"github.com/sengi-project/sengi/internal/service/hbase/gateway"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

type (
	tableList struct {
		XMLName xml.Name `xml:"TableList" json:"-"`
		Tables  []named  `xml:"table" json:"table"`
	}
	named struct {
		Name string `xml:"name,attr" json:"name"`
	}
)

func (l tableList) String() string {
	var text strings.Builder
	for _, table := range l.Tables {
		fmt.Fprintln(&text, table.Name)
	}
	return text.String()
}

func (l tableList) protobuf() message {
	m := message{}
	for _, table := range l.Tables {
		m = m.WithText(1, table.Name)
	}
	return m
}

func (x *exchange) listTables() error { return x.listTablesOf("") }

// listTablesOf gives whole names if the namespace is "".
func (x *exchange) listTablesOf(namespace string) error {
	tables, err := x.client.Tables(x.ctx)
	if err != nil {
		return err
	}
	list := tableList{Tables: []named{}}
	for _, table := range tables {
		if in, own := table.Name.Split(); in == namespace {
			list.Tables = append(list.Tables, named{own})
		} else if namespace == "" {
			list.Tables = append(list.Tables, named{string(table.Name)})
		}
	}
	return x.send(list)
}

type gatewayVersion struct {
	XMLName xml.Name `xml:"Version" json:"-"`
	REST    string   `xml:",attr"`
	JVM     string   `xml:",attr"`
	OS      string   `xml:",attr"`
	Server  string   `xml:",attr"`
	Jersey  string   `xml:",attr"`
}

func (v gatewayVersion) String() string {
	return fmt.Sprintf("rest %s [JVM: %s] [OS: %s] [Server: %s] [Jersey: %s]\n", v.REST, v.JVM, v.OS, v.Server, v.Jersey)
}

func (v gatewayVersion) protobuf() message {
	return message{}.WithText(1, v.REST).WithText(2, v.JVM).WithText(3, v.OS).WithText(4, v.Server).WithText(5, v.Jersey)
}

func (x *exchange) version() error {
	return x.send(gatewayVersion{REST: "0.0.3", OS: runtime.GOOS + " " + runtime.GOARCH, Server: "sengi"})
}

type clusterVersion struct {
	XMLName xml.Name `xml:"ClusterVersion" json:"-"`
	Version string   `xml:",attr"`
}

func (v clusterVersion) String() string  { return v.Version }
func (clusterVersion) protobuf() message { return nil }

func (x *exchange) clusterVersion() error {
	status, err := x.client.Status(x.ctx)
	if err != nil {
		return err
	}
	return x.send(clusterVersion{Version: status.Version})
}

// clusterStatus has the totals, and none of the original's figures for each server.
type clusterStatus struct {
	XMLName xml.Name `xml:"ClusterStatus" json:"-"`
	Regions int      `xml:"regions,attr" json:"regions"`
	Load    float64  `xml:"averageLoad,attr" json:"averageLoad"`
	status  hbase.Status
}

func (s clusterStatus) String() string {
	return fmt.Sprintf("%d live servers, %d dead servers, %.4f average load\n\n", s.status.Servers, s.status.DeadServers, s.Load)
}

func (clusterStatus) protobuf() message { return nil }

func (x *exchange) clusterStatus() error {
	status, err := x.client.Status(x.ctx)
	if err != nil {
		return err
	}
	return x.send(clusterStatus{Regions: status.Regions, Load: float64(status.Regions) / float64(max(status.Servers, 1)), status: status})
}

type tableInfo struct {
	XMLName xml.Name `xml:"TableInfo" json:"-"`
	Name    string   `xml:"name,attr" json:"name"`
	Regions []region `xml:"Region" json:"Region"`
}

type region struct {
	ID       int64  `xml:"id,attr" json:"id"`
	Start    string `xml:"startKey,attr" json:"startKey"`
	End      string `xml:"endKey,attr" json:"endKey"`
	Location string `xml:"location,attr" json:"location"`
	Name     string `xml:"name,attr" json:"name"`
}

func (t tableInfo) String() string {
	only := t.Regions[0]
	return fmt.Sprintf("%s [\n  id=%d\n  startKey=''\n  endKey=''\n  location='%s'\n]\n\n", only.Name, only.ID, only.Location)
}

func (t tableInfo) protobuf() message {
	only := t.Regions[0]
	return message{}.WithText(1, t.Name).With(2, message{}.WithText(1, only.Name).WithText(2, "").WithText(3, "").WithInt(4, only.ID).WithText(5, only.Location))
}

func (x *exchange) regions() error {
	if err := x.exists(); err != nil {
		return err
	}
	return x.send(tableInfo{Name: string(x.table), Regions: []region{{ID: gateway.RegionID, Location: x.RegionServer(), Name: string(gateway.RegionName(x.table))}}})
}
