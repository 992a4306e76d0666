package oozie

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/tool/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie/calendar"
	"github.com/sengi-project/sengi/internal/tool/oozie/el"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// view turns records into the API's objects, with times in a zone.
type view struct{ zone *javalike.Zone }

// finish spells the times, and makes null of all that is not set.
func (v view) finish(o object) object {
	for name, value := range o {
		if date, ok := value.(time.Time); ok && date.IsZero() {
			value = ""
		} else if ok {
			value = calendar.Of(date)
		}
		if value == "" || value == calendar.Time(0) || value == calendar.Never {
			o[name] = nil
		} else if date, ok := value.(calendar.Time); ok {
			o[name] = calendar.Zone{Zone: v.zone}.Wall(date).UTC().Format("Mon, 02 Jan 2006 15:04:05 ") + v.zone.Abbreviation(int64(date))
		}
	}
	return o
}

func (v view) list(kind jobs.Kind, found []*jobs.Job, total int, page oozie.Page) object {
	name := map[jobs.Kind]string{jobs.Workflow: "workflows", jobs.Coordinator: "coordinatorjobs", jobs.Bundle: "bundlejobs"}[kind]
	return object{name: moreslices.Map(found, v.job), "total": total, "offset": page.First, "len": cmp.Or(max(page.Length, 0), oozie.UsualListLength)}
}

func (v view) info(info *oozie.Info, page oozie.Page) object {
	parts := moreslices.Map(info.Nodes, func(node workflow.Record) object { return v.node(info.ID, node) })
	parts = append(parts, moreslices.Map(info.Actions, v.action)...)
	if info.Part {
		return parts[0]
	}
	o := v.job(info.Job)
	o["conf"] = info.Conf.XML()
	switch info.Kind {
	case jobs.Bundle:
		o["bundleCoordJobs"] = moreslices.Map(info.Members, v.job)
	case jobs.Coordinator:
		o["actions"], o["total"], o["offset"], o["len"] = parts, info.Total, page.First, len(parts)
	default:
		o["actions"] = parts
	}
	return o
}

// job leaves its parts out.
func (v view) job(j *jobs.Job) object {
	var o object
	switch c := j.Controls; j.Kind {
	case jobs.Workflow:
		o = object{
			"id": j.ID, "appName": j.Name, "appPath": j.Path, "externalId": j.ExternalID, "parentId": j.ParentID(), "run": j.Run, "actions": []object{},
			"startTime": j.Started, "endTime": j.Ended, "lastModTime": j.Modified, "toString": fmt.Sprintf("Workflow id[%s] status[%s]", j.ID, j.Status),
		}
	case jobs.Coordinator:
		o = object{
			"coordJobId": j.ID, "coordJobName": j.Name, "coordJobPath": j.Path, "coordExternalId": "", "bundleId": j.Parent, "actions": []object{}, "total": 0,
			"frequency": c.Frequency, "timeUnit": c.Unit, "timeZone": c.Zone, "concurrency": c.Concurrency, "timeOut": c.Timeout, "mat_throttling": c.Throttle,
			"executionPolicy": c.Order, "startTime": c.Start, "endTime": c.End, "pauseTime": j.Pause, "lastAction": j.NextMaterialized(),
			"nextMaterializedTime": j.NextMaterialized(), "toString": fmt.Sprintf("Coordinator application id[%s] status[%s]", j.ID, j.Status),
		}
	default:
		o = object{
			"bundleJobId": j.ID, "bundleJobName": j.Name, "bundleJobPath": j.Path, "bundleExternalId": "", "bundleCoordJobs": []object{},
			"timeUnit": "MINUTE", "timeOut": 0, "kickoffTime": j.KickOff, "startTime": j.Started, "endTime": c.End, "pauseTime": j.Pause,
			"toString": fmt.Sprintf("Bundle id[%s] status[%s]", j.ID, j.Status),
		}
	}
	o["status"], o["user"], o["group"], o["acl"], o["createdTime"], o["conf"], o["consoleUrl"] = j.Status, j.User, j.Group, j.Group, j.Created, "", ""
	return v.finish(o)
}

func (v view) node(job string, n workflow.Record) object {
	return v.finish(object{
		"id": job + "@" + n.Name, "name": n.Name, "type": n.Type, "status": n.Status, "conf": n.Conf, "transition": n.Transition,
		"startTime": n.Start, "endTime": n.End, "data": el.PropertiesText(n.Data), "stats": "", "externalChildIDs": "", "consoleUrl": "", "cred": "",
		"externalId": n.ExternalID, "externalStatus": n.ExternalStatus, "trackerUri": n.TrackerURI, "errorCode": n.ErrorCode, "errorMessage": n.ErrorMessage,
		"retries": 0, "userRetryCount": n.Retries, "userRetryMax": n.RetryMax, "userRetryInterval": 0,
		"toString": fmt.Sprintf("Action name[%s] status[%s]", n.Name, n.Status),
	})
}

func (v view) action(a *jobs.Action) object {
	return v.finish(object{
		"id": a.ID(), "coordJobId": a.Job, "actionNumber": a.Number, "status": a.Status, "externalId": a.Workflow,
		"createdTime": a.Created, "nominalTime": a.Nominal, "lastModifiedTime": a.Modified, "missingDependencies": strings.Join(a.Missing, "#"),
		"errorCode": a.ErrorCode, "errorMessage": a.ErrorMessage, "toString": fmt.Sprintf("CoordinatorAction name[%s] status[%s]", a.ID(), a.Status),
		"type": "", "createdConf": "", "runConf": "", "pushMissingDependencies": "", "externalStatus": "", "trackerUri": "", "consoleUrl": "",
	})
}
