package oozie

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/coordinator"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// Job fails with jobs.NoSuchJob for an unknown ID.
func (m *Manager) Job(id string) (job *jobs.Job, err error) {
	err = m.store.View(func(tx *jobs.Tx) error {
		job, err = tx.Job(id)
		return err
	})
	return job, err
}

// Page selects from a list. First counts from 1. A Length of 0 or less asks for the usual one.
type Page struct {
	Filter        string
	First, Length int
	NewestFirst   bool
}

func (p Page) length(usual int) int {
	const longest = 100_000
	return min(cmp.Or(max(p.Length, 0), usual), longest)
}

// Info is a job with what it is made of.
type Info struct {
	*jobs.Job
	// Definition is the XML as it was submitted. Conf has its passwords hidden.
	Definition string
	Conf       appfile.Conf
	// A workflow has Nodes, a coordinator Actions, and a bundle Members. Total counts the actions on all pages.
	Nodes   []workflow.Record
	Actions []*jobs.Action
	Members []*jobs.Job
	Total   int
	// Part is set if the ID names a node or an action, which is then the only one.
	Part bool
}

// Status is that of a job, or with JOB@NAME of a node or an action.
func (m *Manager) Status(id string) (jobs.Status, error) {
	info, err := m.Info(id, Page{Length: 1})
	switch {
	case err != nil:
		return "", err
	case !info.Part:
		return info.Status, nil
	case info.Kind == jobs.Workflow:
		return jobs.Status(info.Nodes[0].Status), nil
	}
	return info.Actions[0].Status, nil
}

// Info describes a job, or with JOB@NAME a workflow's node or a coordinator's action.
func (m *Manager) Info(id string, page Page) (*Info, error) {
	id, part, isPart := strings.Cut(id, "@")
	info := &Info{Part: isPart}
	return info, m.store.View(func(tx *jobs.Tx) (err error) {
		if info.Job, err = tx.Job(id); err != nil {
			return err
		}
		app, err := jobs.Application[coordinator.Application](tx, id)
		if err != nil {
			return err
		}
		info.Definition, info.Conf = secret.Hide(app.Text), workflow.HideConf(app.Conf)
		if isPart {
			return info.readPart(tx, part)
		}
		return info.readParts(tx, page)
	})
}

func (i *Info) readPart(tx *jobs.Tx, name string) (err error) {
	if number, err := strconv.ParseInt(name, 10, 64); err == nil && i.Kind == jobs.Coordinator {
		action, err := tx.Action(i.ID, number)
		i.Actions = []*jobs.Action{action}
		return err
	}
	i.Nodes, err = tx.Nodes(i.ID)
	if i.Nodes = slices.DeleteFunc(i.Nodes, func(node workflow.Record) bool { return node.Name != name }); err == nil && len(i.Nodes) == 0 {
		return appfile.Errorf(jobs.NoSuchAction, "Action does not exist [%s@%s]", i.ID, name)
	}
	return err
}

func (i *Info) readParts(tx *jobs.Tx, page Page) (err error) {
	const usualLength = 1000
	switch {
	case i.Kind != jobs.Coordinator && page.Filter != "":
		return appfile.Errorf("E0302", "only a coordinator's actions can be filtered")
	case i.Kind == jobs.Bundle:
		i.Members, err = tx.Jobs(jobs.ChildrenOf(i.ID))
		return err
	case i.Kind == jobs.Workflow:
		i.Nodes, err = tx.Nodes(i.ID)
		i.Nodes = i.Nodes[min(max(page.First, 1)-1, len(i.Nodes)):]
		i.Nodes = i.Nodes[:min(page.length(len(i.Nodes)), len(i.Nodes))]
		return err
	}
	query, err := jobs.ActionsOf(i.ID).FilterActions(page.Filter)
	if err != nil {
		return err
	}
	tally, err := tx.CountActions(query)
	if i.Total = tally.Total(); err == nil {
		i.Actions, err = tx.Actions(query.NewestFirst(page.NewestFirst).Page(page.First, page.length(usualLength)))
	}
	return err
}

// ParseKind reads a job type: wf, which is also the default, coordinator or bundle.
func ParseKind(jobType string) (jobs.Kind, error) {
	switch jobType = strings.ToLower(jobType); {
	case jobType == "" || strings.Contains(jobType, "wf"):
		return jobs.Workflow, nil
	case strings.HasPrefix(jobType, "coord"):
		return jobs.Coordinator, nil
	case strings.HasPrefix(jobType, "bundle"):
		return jobs.Bundle, nil
	}
	return "", appfile.Errorf("E0303", "the job type %q is not wf, coordinator or bundle", jobType)
}

// UsualListLength is the length of a page of jobs.
const UsualListLength = 50

// List returns a page of the jobs of a kind, newest first, and how many pass the filter.
func (m *Manager) List(kind jobs.Kind, page Page) (found []*jobs.Job, total int, err error) {
	query, err := jobs.Filter(kind, page.Filter, m.now())
	if err != nil {
		return nil, 0, err
	}
	return m.Select(query.Page(page.First, page.length(UsualListLength)))
}

// Select returns the jobs on a query's page, and how many there are on all.
func (m *Manager) Select(query jobs.Query) (found []*jobs.Job, total int, err error) {
	err = m.store.View(func(tx *jobs.Tx) error {
		if total, err = tx.CountJobs(query); err == nil {
			found, err = tx.Jobs(query)
		}
		return err
	})
	return found, total, err
}

// Runs lists the workflows that a coordinator's action has had.
func (m *Manager) Runs(actionID string) ([]*jobs.Job, error) {
	info, err := m.Info(actionID, Page{})
	if err != nil {
		return nil, err
	}
	if !info.Part || info.Kind != jobs.Coordinator {
		return nil, appfile.Errorf("E0303", "%s is not a coordinator's action", actionID)
	}
	found, _, err := m.Select(jobs.ChildrenOf(info.ID).ForAction(info.Actions[0].Number))
	return found, err
}

// Verb returns Kill, Suspend or Resume by its name in lower case, or else nil.
func (m *Manager) Verb(name string) func(id string) error {
	return map[string]func(string) error{"kill": m.Kill, "suspend": m.Suspend, "resume": m.Resume}[name]
}

// Each applies a Verb to a page of jobs, and returns those whose status it changed.
func (m *Manager) Each(kind jobs.Kind, page Page, do func(id string) error) (changed []*jobs.Job, err error) {
	if page.Filter == "" {
		return nil, appfile.Errorf("E0420", "changing several jobs needs a filter").WithHint("For all that are running, give status=RUNNING.")
	}
	found, _, err := m.List(kind, page)
	for _, before := range found {
		if err := do(before.ID); err != nil {
			return nil, err
		}
		after, err := m.Job(before.ID)
		if err != nil {
			return nil, err
		}
		if after.Status != before.Status {
			changed = append(changed, after)
		}
	}
	return changed, err
}

// Log returns a job's log. With a scope, or the ID of a coordinator's action, it returns the logs of those actions' workflows.
func (m *Manager) Log(id string, scope jobs.Scope) ([]byte, error) {
	id, part, _ := strings.Cut(id, "@")
	var text bytes.Buffer
	err := m.store.View(func(tx *jobs.Tx) error {
		job, err := tx.Job(id)
		if err != nil {
			return err
		}
		if job.Kind == jobs.Coordinator && part != "" {
			scope = jobs.Scope{Actions: part}
		}
		if scope == (jobs.Scope{}) {
			return tx.WriteLog(id, &text)
		}
		actions, err := scoped(tx, job, scope)
		for i := 0; err == nil && i < len(actions); i++ {
			if text.Len() > 4*maxLogBytes {
				return appfile.Errorf("E0307", "those logs hold more than %d MiB", 4*maxLogBytes>>20).WithHint("Ask for fewer actions.")
			}
			err = tx.WriteLog(actions[i].Workflow, &text)
		}
		return err
	})
	return []byte(secret.Hide(text.String())), err
}
