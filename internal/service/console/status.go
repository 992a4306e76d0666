package console

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	hbaseconnector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/history"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/tool/flume"
)

// listJobs gives the console's own runs and a page of the home's MapReduce jobs, each newest first.
func (s *server) listJobs(r *http.Request) (any, error) {
	past, err := history.List(r.Context(), s.settings.Home, s.files)
	slices.Reverse(past)
	listed := moreslices.Map(pageOf(r, past), func(job history.Job) object {
		return object{
			"id": job.Job(), "name": job.Name, "state": job.State, "started": job.Started, "finished": job.Finished, "failure": secret.Hide(job.Failure), "counters": job.Counters,
		}
	})
	return object{"runs": s.runs.list(), "jobs": listed, "total": len(past)}, err
}

func (rs *runs) list() (listed []object) {
	const shownBytes = 200
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	for _, r := range slices.Backward(rs.all) {
		if !r.Unlisted {
			start := strings.TrimSpace(r.Script)
			words := strings.Fields(secret.Hide(start[:min(len(start), 10*shownBytes)]))
			listed = append(listed, r.summary())
			listed[len(listed)-1]["start"] = cells.Shorten([]byte(strings.Join(words, " ")), shownBytes)
		}
	}
	return listed
}

func (s *server) status(r *http.Request) (any, error) {
	running := daemon.Running(s.settings.Home)
	shown := object{
		"services": moreslices.Map(running, func(record daemon.Record) object {
			return object{"name": record.Name, "pid": record.PID, "addresses": record.Addresses}
		}),
		"flume": flume.Running(s.settings.Home),
	}
	// To connect to a store that nobody has open would start a process.
	if s.settings.HBaseCluster != "" || slices.ContainsFunc(running, func(record daemon.Record) bool {
		return record.Name == "hbase" || record.Name == hbaseconnector.OwnerName
	}) {
		store, err := s.hbaseStatus(r.Context())
		shown["hbase"], shown["hbaseProblem"] = store, problemOf(err)
	}
	return shown, nil
}

func (s *server) hbaseStatus(ctx context.Context) (object, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	client, err := hbaseconnector.Connect(ctx, s.settings)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	status, err := client.Status(ctx)
	if err != nil {
		return nil, err
	}
	tables, err := client.Tables(ctx)
	return object{
		"version": status.Version, "servers": status.Servers, "deadServers": status.DeadServers, "regions": status.Regions, "total": len(tables),
		"tables": moreslices.Map(tables[:min(len(tables), pageLength)], func(table hbase.Table) object {
			families := moreslices.Map(table.Families, func(family hbase.Family) object { return object{"name": family.Name, "versions": family.Versions()} })
			return object{"name": table.Name, "disabled": table.Disabled, "families": families}
		}),
	}, err
}
