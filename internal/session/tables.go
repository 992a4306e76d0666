package session

import (
	"context"
	"errors"
	"io"
	"maps"

	"github.com/sengi-project/sengi/internal/connector"
	hbaseconnector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/jobs"
	"github.com/sengi-project/sengi/internal/connector/hbase/mapping"
	"github.com/sengi-project/sengi/internal/connector/search"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

// This file serves the scans and writes of tables that are not files.

// HBase connects to the store that the settings name. The caller closes the client.
func (s *Session) HBase(ctx context.Context) (hbase.Client, error) {
	if s.storage.IsRehearsal() {
		return nil, storage.ErrRehearsal
	}
	return hbaseconnector.Connect(ctx, s.settings)
}

// newDrivers lists every connector.
func (s *Session) newDrivers() connector.Drivers {
	return connector.Drivers{
		mapping.Driver:    &jobs.Driver{Connect: s.HBase, Memory: s.settings.Memory},
		search.DriverName: search.Driver{Store: search.Store{Settings: s.settings, Storage: s.storage}},
	}
}

// measureTables gives each scan of a table its one split, even after a failure.
func measureTables(ctx context.Context, p *plan.Plan, drivers connector.Drivers) (err error) {
	plan.Walk(p, func(node plan.Node) {
		scan, ok := node.(*plan.Scan)
		if !ok || scan.Table == nil {
			return
		}
		var size int64
		if err == nil {
			size, err = drivers[scan.Table.Driver].Size(ctx, scan.Table, plan.SmallInput)
			err = diag.Locate(err, scan.Position)
		}
		scan.Splits = []format.Split{{File: scan.Table.Name, Size: size, Length: size}}
	})
	return err
}

// runAndSend runs a prepared plan, and only then sends the rows of the sinks that are tables.
func (s *Session) runAndSend(ctx context.Context, prepared *plan.Plan, outputs map[string]Output, drivers connector.Drivers) (err error) {
	all, stages := map[string]Output{}, map[*plan.Write]*connector.Stage{}
	maps.Copy(all, outputs)
	defer func() {
		for _, stage := range stages {
			err = errors.Join(err, stage.Close())
		}
	}()
	for _, sink := range prepared.Sinks {
		if sink.Table == nil {
			continue
		}
		if err := drivers[sink.Table.Driver].CheckWrite(ctx, sink.Table); err != nil {
			return diag.Locate(err, sink.Position)
		}
		stages[sink] = &connector.Stage{ScratchDir: s.storage.ScratchDir}
		all[sink.Target] = staging{stages[sink]}
	}
	if err := s.run(ctx, prepared, all, drivers, nil); err != nil {
		return err
	}
	for _, sink := range prepared.Sinks {
		if sink.Table == nil {
			continue
		}
		if err := drivers[sink.Table.Driver].Send(ctx, sink.Table, stages[sink].Reader()); err != nil {
			return diag.Locate(err, sink.Position)
		}
		ctx = context.WithoutCancel(ctx)
	}
	return nil
}

// staging joins all parts in a stage.
type staging struct{ io.Writer }

func (s staging) Create(int) (io.WriteCloser, error) { return s, nil }
func (s staging) Close() error                       { return nil }
