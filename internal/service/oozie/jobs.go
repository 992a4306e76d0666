package oozie

import (
	"cmp"

	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/tool/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

func (a api) submit(r *request) (any, error) {
	if r.params.Has("jobtype") {
		return nil, r.unsupported("jobtype")
	}
	conf, err := r.conf()
	if err != nil {
		return nil, err
	}
	if conf["oozie.jobs.api.generated.xml"] != "" {
		return nil, appfile.Errorf("E0303", "sengi does not take a generated workflow").WithHint("Put it in the application's folder as workflow.xml.")
	}
	if user := cmp.Or(r.params.Get("doAs"), r.params.Get("user.name")); user != "" {
		conf.AddDefaults(appfile.Conf{workflow.UserProperty: user})
	}
	var id string
	switch action := r.params.Get("action"); action {
	case "dryrun":
		id, err = a.DryRun(r.Context(), conf)
	case "", "start":
		id, err = a.Submit(conf, action == "start")
	default:
		err = r.unsupported("action")
	}
	return created{"id": id}, err
}

func (r *request) listing() (jobs.Kind, oozie.Page, error) {
	kind, kindErr := oozie.ParseKind(r.params.Get("jobtype"))
	page, pageErr := r.page()
	return kind, page, cmp.Or(kindErr, pageErr)
}

func (a api) list(r *request) (any, error) {
	if r.params.Has("bulk") {
		return nil, r.unsupported("bulk")
	}
	if external := r.params.Get("external-id"); external != "" {
		found, _, err := a.Select(jobs.WithExternalID(external))
		if len(found) == 0 {
			return object{"id": ""}, err
		}
		return object{"id": found[0].ID}, nil
	}
	kind, page, err := r.listing()
	if err != nil {
		return nil, err
	}
	found, total, err := a.List(kind, page)
	return r.list(kind, found, total, page), err
}

func (a api) changeMany(r *request) (any, error) {
	verb := a.Verb(r.params.Get("action"))
	if verb == nil {
		return nil, r.unsupported("action")
	}
	kind, page, err := r.listing()
	if err != nil {
		return nil, err
	}
	changed, err := a.Each(kind, page, verb)
	return r.list(kind, changed, len(changed), page), err
}

func (a api) show(r *request) (any, error) {
	id := r.PathValue("id")
	page, pageErr := r.page()
	scope, scopeErr := r.scope()
	if err := cmp.Or(pageErr, scopeErr); err != nil {
		return nil, err
	}
	switch what := cmp.Or(r.params.Get("show"), "info"); {
	case r.params.Get("logfilter") != "":
		return nil, r.unsupported("logfilter")
	case what == "status":
		status, err := a.Status(id)
		return object{"status": status}, err
	case what == "log":
		text, err := a.Log(id, scope)
		return document{"text/plain", string(text)}, err
	case what == "allruns":
		runs, err := a.Runs(id)
		return r.list(jobs.Workflow, runs, len(runs), page), err
	case what == "info" || what == "definition":
		info, err := a.Info(id, page)
		if err != nil || what == "definition" {
			return document{"application/xml", info.Definition}, err
		}
		return r.info(info, page), nil
	}
	return nil, r.unsupported("show")
}

func (a api) change(r *request) (any, error) {
	conf, confErr := r.conf()
	scope, scopeErr := r.scope()
	if err := cmp.Or(confErr, scopeErr); err != nil {
		return nil, err
	}
	how := oozie.Rerun{Scope: scope, Refresh: r.is("refresh"), NoCleanup: r.is("nocleanup"), Failed: r.is("failed"), Conf: conf}
	chosen := func(actions []*jobs.Action, err error) (any, error) {
		return object{"actions": moreslices.Map(actions, r.action)}, err
	}
	switch id, action := r.PathValue("id"), r.params.Get("action"); {
	case action == "coord-rerun":
		return chosen(a.RerunActions(id, how))
	case action == "ignore":
		return chosen(a.Ignore(id, scope))
	case action == "kill" && scope != jobs.Scope{}:
		return chosen(a.KillActions(id, scope))
	case scope != jobs.Scope{}:
		return nil, r.unsupported("scope")
	case a.Verb(action) != nil:
		return nil, a.Verb(action)(id)
	case action == "start":
		return nil, a.Start(id)
	case action == "change":
		return nil, a.Change(id, r.params.Get("value"))
	case action == "rerun":
		return nil, a.RerunWorkflow(id, conf)
	case action == "bundle-rerun":
		how.Dates = r.params.Get("date-scope")
		return nil, a.RerunBundle(id, workflow.List(r.params.Get("coord-scope")), how)
	}
	return nil, r.unsupported("action")
}
