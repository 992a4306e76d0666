package workflow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

// act runs an action, with its retries. If the job stops meanwhile, the record stays unfinished.
func (r *run) act(n *node) Record {
	record := r.begin(n)
	past := r.record(n.name)
	if past.Type == record.Type {
		record.Retries, record.ExternalID, record.End = past.Retries, past.ExternalID, past.End
		record.Status, record.Start = past.Status, cmp.Or(past.Start, record.Start)
	}
	record.RetryMax = n.retry.max
	for {
		if record.Status == UserRetry && !r.sleepUntil(record.End.Add(n.retry.delay(record.Retries))) {
			return record
		}
		call, err := r.prepareCall(n)
		if err != nil {
			return r.fail(record, "EL_ERROR", err)
		}
		call.Resumed, call.Progress, past = past.Status == Running, past.Progress, Record{}
		record = r.attempt(record, call)
		switch {
		case record.ErrorCode == "" && (record.ExternalStatus == string(Succeeded) || record.ExternalStatus == string(OK)):
			record.Transition = n.next[0].name
			return r.end(record, OK)
		case r.ctx.Err() != nil:
			return record
		case record.Fatal:
			return r.end(record, Failed)
		case !n.retry.allows(record):
			record.Transition = n.next[1].name
			return r.end(record, Error)
		}
		record.Retries++
		r.end(record, UserRetry)
		record = r.record(n.name)
		r.note(fmt.Sprintf("%s: retry %d of %d follows in %v", n.name, record.Retries, n.retry.max, n.retry.delay(record.Retries)))
	}
}

func (r *run) sleepUntil(moment time.Time) bool {
	stoppable.Sleep(r.ctx, time.Until(moment))
	return r.await()
}

func (r *run) prepareCall(n *node) (_ *Call, err error) {
	work := workOf(n.element)
	switch work.Name {
	case "email", "ssh":
	case "sub-workflow":
		work = inherit(work, r.graph.global, nil)
	default:
		work = inherit(work, r.graph.global, r.App.Defaults)
	}
	call := &Call{JobID: r.ID, Node: n.name, Run: r.Run, App: r.App, Scope: r.scope(), Files: r.files, Log: r.log}
	if call.Element, err = call.Scope.ExpandElement(work); err != nil {
		return nil, err
	}
	call.shown = call.Element
	if masked, found := hideExpressions(work); found {
		if call.shown, err = call.Scope.ExpandElement(masked); err != nil {
			call.shown = masked
		}
	}
	call.Conf, err = appfile.ConfOf(call.Element.Child("configuration"))
	return call, err
}

// attempt saves the start of an action, runs it, and returns the record with its outcome.
func (r *run) attempt(record Record, call *Call) Record {
	element, rerun := call.Element, record.Status == Prep
	record.Status, record.End, record.Outcome = Running, time.Time{}, Outcome{ExternalID: record.ExternalID}
	record.Conf = HideElement(call.shown).String()
	record.TrackerURI = cmp.Or(element.Child("resource-manager").Value(), element.Child("job-tracker").Value(), element.Child("host").Value())
	r.note(record.Name + " started: " + record.Type)
	if record.Type == "sub-workflow" {
		return r.runChild(record, call, rerun)
	}
	call.Checkpoint = func(progress int) error {
		reached := record
		reached.Progress = progress
		r.save(reached)
		return context.Cause(r.ctx)
	}
	if call.Checkpoint(call.Progress) == nil {
		record.Outcome = r.runAction(call)
	}
	return record
}

// runAction keeps a fault in one action from ending a server.
func (r *run) runAction(call *Call) Outcome {
	var outcome Outcome
	if err := func() (err error) {
		defer diag.Recover(&err)
		outcome = r.Actions.Run(r.ctx, call)
		return nil
	}(); err != nil {
		diag.Print(r.log, err)
		outcome = Outcome{ErrorCode: "JA020", ErrorMessage: err.Error()}
	}
	if outcome.ErrorCode == "" {
		outcome.ExternalStatus = cmp.Or(outcome.ExternalStatus, string(Succeeded))
	}
	return outcome
}

const (
	// ParentProperty is the ID of a sub-workflow's parent.
	ParentProperty = "oozie.wf.parent.id"
	depthProperty  = "oozie.action.subworkflow.depth"
	maxChildDepth  = 50
)

func (r *run) runChild(record Record, call *Call, rerun bool) Record {
	child := Child{Node: record.Name, ID: record.ExternalID, Rerun: rerun, Started: func(id string) error {
		record.ExternalID = id
		r.save(record)
		return context.Cause(r.ctx)
	}}
	var status Status
	conf, err := r.childConf(call, rerun)
	if err == nil {
		child.App, err = Read(r.Files, conf)
	}
	if err != nil && appfile.CodeOf(err) == "" {
		err = appfile.Errorf("E0803", "%w", err)
	}
	if err == nil {
		status, err = r.Journal.SubWorkflow(r.ctx, child)
	}
	switch code := appfile.CodeOf(err); {
	case err == nil:
		record.ExternalStatus = string(status)
	case code == "":
		r.stop(err)
	default:
		diag.Print(r.log, err)
		record.ExternalStatus, record.ErrorCode, record.ErrorMessage = string(Error), string(code), err.Error()
	}
	return record
}

func (r *run) childConf(call *Call, rerun bool) (appfile.Conf, error) {
	depth, _ := strconv.Atoi(r.App.Conf[depthProperty])
	if depth >= maxChildDepth {
		return nil, call.Element.Errorf("SUBWF001", "sub-workflows may be nested at most %d deep", maxChildDepth)
	}
	conf := maps.Clone(r.App.Conf)
	if call.Element.Child("propagate-configuration") == nil {
		maps.DeleteFunc(conf, func(name, _ string) bool { return !strings.HasPrefix(name, "oozie.") })
	} else if r.graph.global != nil {
		conf[globalProperty] = encodeGlobal(r.graph.global)
	}
	maps.Copy(conf, call.Conf)
	if IsTrue(conf["oozie.wf.subworkflow.classpath.inheritance"]) {
		conf[LibPathProperty] += "," + storage.Join(r.App.Dir(), "lib")
	}
	conf[UserProperty], conf[AppPathProperty] = r.App.User(), call.Element.Child("app-path").Value()
	conf[ParentProperty], conf[depthProperty] = r.ID, strconv.Itoa(max(depth, 0)+1)
	if rerun {
		conf[FailNodesProperty] = "true"
	}
	return conf, nil
}
