package console

import (
	"bytes"
	"math"
	"net/http"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/state"
	"github.com/sengi-project/sengi/internal/tool/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// withOozie reads the state file, and so sees the jobs of every process. It creates none.
func (s *server) withOozie(r *http.Request, use func(*oozie.Manager) (any, error)) (any, error) {
	if !state.Exists(s.settings.Home) && r.PathValue("job") == "" {
		return object{"total": 0}, nil
	} else if !state.Exists(s.settings.Home) {
		return nil, notFound(diag.Errorf("there is no job %s", r.PathValue("job")))
	}
	manager, err := oozie.Open(r.Context(), s.settings, s.files)
	if err != nil {
		return nil, err
	}
	defer manager.Close()
	return use(manager)
}

func describeJob(job *jobs.Job) object {
	return object{
		"id": job.ID, "kind": job.Kind, "name": job.Name, "status": job.Status, "hasEnded": job.Status.Ended(), "parent": job.Parent,
		"user": job.User, "path": job.Path, "created": job.Created, "started": job.Started, "ended": job.Ended,
	}
}

func ooziePage(r *http.Request) oozie.Page {
	return oozie.Page{First: 1 + number(r, "from", math.MaxInt32-1), Length: pageLength, NewestFirst: true}
}

func (s *server) listWorkflows(r *http.Request) (any, error) {
	return s.withOozie(r, func(manager *oozie.Manager) (any, error) {
		kind, err := oozie.ParseKind(r.FormValue("kind"))
		if err != nil {
			return nil, err
		}
		found, total, err := manager.List(kind, ooziePage(r))
		return object{"jobs": moreslices.Map(found, describeJob), "total": total}, err
	})
}

// showWorkflow serves coordinators and bundles too.
func (s *server) showWorkflow(r *http.Request) (any, error) {
	return s.withOozie(r, func(manager *oozie.Manager) (any, error) {
		job, err := manager.Job(r.PathValue("job"))
		if err != nil {
			return nil, err
		}
		page := oozie.Page{}
		if job.Kind == jobs.Coordinator {
			page = ooziePage(r)
		}
		info, err := manager.Info(job.ID, page)
		if err != nil {
			return nil, err
		}
		shown := describeJob(info.Job)
		shown["members"], shown["total"] = moreslices.Map(info.Members, describeJob), info.Total
		shown["actions"] = moreslices.Map(info.Actions, func(a *jobs.Action) object {
			return object{"number": a.Number, "status": a.Status, "nominal": a.Nominal.String(), "workflow": a.Workflow, "missing": a.Missing, "error": a.ErrorMessage}
		})
		shown["records"] = moreslices.Map(info.Nodes, describeNode)
		if job.Kind == jobs.Workflow {
			shown["nodes"], err = workflow.Outline(info.Definition)
		}
		return shown, err
	})
}

func describeNode(n workflow.Record) object {
	shown := object{
		"name": n.Name, "status": n.Status, "started": n.Start, "ended": n.End, "transition": n.Transition, "retries": n.Retries,
		"definition": n.Conf, "errorCode": n.ErrorCode, "error": n.ErrorMessage,
	}
	if n.Type == "sub-workflow" {
		shown["workflow"] = n.ExternalID
	}
	return shown
}

// workflowLog gives the end of a long one.
func (s *server) workflowLog(r *http.Request) (any, error) {
	return s.withOozie(r, func(manager *oozie.Manager) (any, error) {
		text, err := manager.Log(r.PathValue("job"), jobs.Scope{})
		if len(text) > maxMessageBytes {
			_, text, _ = bytes.Cut(text[len(text)-maxMessageBytes:], []byte("\n"))
			text = append([]byte("[...]\n"), text...)
		}
		return object{"log": string(text)}, err
	})
}

func (s *server) steerWorkflow(r *http.Request) (any, error) {
	return s.withOozie(r, func(manager *oozie.Manager) (any, error) {
		steer := manager.Verb(r.PathValue("verb"))
		if steer == nil {
			return nil, notFound(diag.Errorf("the console can kill, suspend or resume a job"))
		}
		return object{}, steer(r.PathValue("job"))
	})
}
