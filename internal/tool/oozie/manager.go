// Package oozie submits, controls and runs Oozie's jobs.
//
// The state file is the only truth. Any process may change a job there, in one transaction, and a runner makes the world
// follow: it is `oozie job -run` in the foreground, or the server. A runner owns the families of jobs that it has
// taken for as long as it holds its lock, so after a crash another can take them and go on.
package oozie

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/calendar"
	"github.com/sengi-project/sengi/internal/tool/oozie/coordinator"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// Version is the release of Oozie whose commands and API these follow.
const Version = "5.2.1"

// retention is how long a job is remembered after its end.
const retention = 30 * 24 * time.Hour

// Manager is one process's access to a home's jobs. It is safe for concurrent use.
type Manager struct {
	store    *jobs.Store
	settings *settings.Settings
	files    *storage.Namespace
	now      func() time.Time
	// recheck is how often a coordinator looks at the clock and for its data, if that takes little time.
	recheck time.Duration
	// changed wakes this process's runner. Those of others find out by polling.
	changed chan struct{}
}

// Open opens the state file. The caller must Close the result.
func Open(ctx context.Context, s *settings.Settings, files *storage.Namespace) (*Manager, error) {
	store, err := jobs.Open(ctx, s.Home)
	if err != nil {
		return nil, err
	}
	return &Manager{store: store, settings: s, files: files, now: time.Now, recheck: time.Second / 2, changed: make(chan struct{}, 1)}, nil
}

// Close releases the state file.
func (m *Manager) Close() error { return m.store.Close() }

func (m *Manager) wake() {
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// change is a transaction at one moment.
type change struct {
	*jobs.Tx
	now time.Time
	// said collects the lines that went to jobs' logs.
	said []string
	// moved is set once any job has been added or settled.
	moved bool
}

// update returns the lines that the change logged.
func (m *Manager) update(do func(*change) error) (said []string, err error) {
	var c change
	defer func() {
		if c.moved {
			m.wake()
		}
	}()
	if err := m.store.Update(func(tx *jobs.Tx) error {
		c = change{Tx: tx, now: m.now()}
		return do(&c)
	}); err != nil {
		return nil, err
	}
	return c.said, nil
}

// edit changes one job.
func (m *Manager) edit(id string, do func(*change, *jobs.Job) error) error {
	_, err := m.update(onJob(id, do))
	return err
}

func onJob(id string, do func(*change, *jobs.Job) error) func(*change) error {
	return func(c *change) error {
		job, err := c.Job(id)
		if err != nil {
			return err
		}
		return do(c, job)
	}
}

func (c *change) log(id, format string, args ...any) {
	line := c.now.Format(time.DateTime) + " " + secret.Hide(fmt.Sprintf(format, args...)) + "\n"
	c.AppendLog(id, []byte(line))
	c.said = append(c.said, line)
}

// submission is a job that has been read and checked. It has one of the three.
type submission struct {
	workflow    *workflow.Application
	coordinator *coordinator.Coordinator
	bundle      *coordinator.Bundle
	members     []*coordinator.Coordinator
}

func (m *Manager) read(given appfile.Conf, now time.Time) (s submission, err error) {
	conf := maps.Clone(given)
	conf.AddDefaults(appfile.Conf{workflow.UserProperty: m.settings.User})
	var paths []string
	for _, property := range []string{workflow.AppPathProperty, coordinator.AppPathProperty, coordinator.BundlePathProperty} {
		if appfile.Trim(conf[property]) != "" {
			paths = append(paths, property)
		}
	}
	switch {
	case len(paths) == 0:
		err = appfile.Errorf("E0302", "the properties name no application").
			WithHint("Set %s, %s or %s.", workflow.AppPathProperty, coordinator.AppPathProperty, coordinator.BundlePathProperty)
	case len(paths) > 1:
		err = appfile.Errorf("E0302", "a job may set only one of %s", strings.Join(paths, " and "))
	case paths[0] == workflow.AppPathProperty:
		s.workflow, err = workflow.Read(m.files, conf)
	case paths[0] == coordinator.AppPathProperty:
		s.coordinator, err = coordinator.Read(m.files, conf, calendar.Of(now))
	default:
		s.bundle, err = coordinator.ReadBundle(m.files, conf)
	}
	return s, err
}

// Submit checks and records a job, and returns its ID. Without start, a workflow waits for Start, and a bundle for its kick-off time, if any.
func (m *Manager) Submit(conf appfile.Conf, start bool) (id string, err error) {
	now := m.now()
	s, err := m.read(conf, now)
	if err == nil && s.bundle != nil && (start || s.bundle.KickOff == 0) {
		s.members, err = m.readMembers(s.bundle)
	}
	if err != nil {
		return "", err
	}
	_, err = m.update(func(c *change) error {
		c.Purge(now.Add(-retention))
		switch {
		case s.workflow != nil && start:
			id = c.addWorkflow(s.workflow, &jobs.Job{Status: jobs.Running}).ID
		case s.workflow != nil:
			id = c.addWorkflow(s.workflow, &jobs.Job{Status: jobs.Prep}).ID
		case s.coordinator != nil:
			id = c.addCoordinator(s.coordinator, &jobs.Job{}).ID
		default:
			job := &jobs.Job{Kind: jobs.Bundle, Status: jobs.Prep, Name: s.bundle.Name, KickOff: s.bundle.KickOff}
			c.add(job, s.bundle.App, s.bundle.App.Conf, coordinator.BundlePathProperty)
			if id = job.ID; s.members != nil {
				return c.startBundle(job, s.members)
			}
		}
		return nil
	})
	return id, err
}

func (c *change) add(job *jobs.Job, application any, conf appfile.Conf, pathProperty string) {
	job.Path, job.User = appfile.Trim(conf[pathProperty]), appfile.Trim(conf[workflow.UserProperty])
	job.Group = cmp.Or(conf["oozie.job.acl"], conf["group.name"])
	job.Created, job.Modified = cmp.Or(job.Created, c.now), c.now
	if job.Status == jobs.Running {
		job.Started = c.now
	}
	c.Add(job, application)
	c.moved = true
	for _, name := range conf.Names() {
		if job.Parent == "" && strings.HasPrefix(name, "oozie.") && strings.HasSuffix(name, ".notification.url") {
			c.log(job.ID, "%s: %s will not be called", job.ID, name)
		}
	}
}

func (c *change) addWorkflow(app *workflow.Application, job *jobs.Job) *jobs.Job {
	job.Kind, job.Name, job.ExternalID = jobs.Workflow, app.Name, app.Conf["oozie.wf.external.id"]
	c.add(job, app, app.Conf, workflow.AppPathProperty)
	return job
}

func (c *change) addCoordinator(read *coordinator.Coordinator, job *jobs.Job) *jobs.Job {
	job.Kind, job.Status, job.Name, job.Created = jobs.Coordinator, jobs.Prep, read.Name, read.Schedule.Submitted.UTC()
	job.Controls, job.Next = read.Controls, read.Schedule.Next(calendar.Cursor{})
	c.add(job, read.App, read.App.Conf, coordinator.AppPathProperty)
	if read.HasSLA() {
		c.log(job.ID, "%s: the SLA is not watched, and no alert will be sent", job.ID)
	}
	return job
}

// Valid is what Oozie says of any file that passes Validate.
const Valid = "Valid workflow-app"

// Validate checks the form of a workflow, a coordinator or a bundle.
func Validate(name, text string) error {
	root, err := appfile.Parse(name, text)
	if err != nil {
		return err
	}
	if root.Name == "coordinator-app" || root.Name == "bundle-app" {
		return coordinator.Validate(root)
	}
	return workflow.Validate(root)
}

// ActionMark comes before each action in a coordinator's dry run.
const ActionMark = "action for new instance"

// DryRun checks a job, and records nothing. For a workflow it gives "OK", and for a bundle the evaluated definition.
// For a coordinator it adds the actions of the first hour, or else the first one.
func (m *Manager) DryRun(ctx context.Context, conf appfile.Conf) (string, error) {
	now := m.now()
	s, err := m.read(conf, now)
	switch {
	case err != nil:
		return "", err
	case s.workflow != nil:
		return "OK", nil
	case s.bundle != nil:
		_, err = m.readMembers(s.bundle)
		return s.bundle.String() + "\n", err
	}
	read := s.coordinator
	var text strings.Builder
	text.WriteString(read.String() + "\n***actions for instance***")
	for at := read.Schedule.Next(calendar.Cursor{}); at.Due < read.End && at.Number <= int64(read.Throttle); at = read.Schedule.Next(at) {
		if at.Number > 1 && at.Due >= read.Start+calendar.OneHour {
			break
		}
		action, err := read.Materialize(jobs.ActionID("dryrun", at.Number), at.Nominal, calendar.Of(now))
		if err == nil {
			_, err = read.Check(action, 0, m.exists(ctx, read))
		}
		if err != nil {
			return "", err
		}
		if action.Properties != nil {
			action.Properties = workflow.HideConf(action.Properties)
		}
		text.WriteString(ActionMark + read.Describe(action, at.Number))
	}
	return text.String(), nil
}

func (m *Manager) places(conf appfile.Conf) coordinator.Places {
	return coordinator.Places{Files: workflow.UserFiles(m.files, conf), Settings: m.settings}
}

func (m *Manager) exists(ctx context.Context, of *coordinator.Coordinator) coordinator.Exists {
	places := m.places(of.App.Conf)
	return func(uri string) (bool, error) { return places.Exists(ctx, uri) }
}

// Explain gives an error as Oozie's code and a message of one line, with the place if it has one.
func Explain(err error, otherwise appfile.Code) (code, message string) {
	code, cause := string(cmp.Or(appfile.CodeOf(err), otherwise)), diag.From(err)
	message = code + ": " + strings.TrimPrefix(cause.Message, code+": ")
	if cause.Position.File != "" {
		message += " (" + cause.Position.String() + ")"
	}
	return code, secret.Hide(strings.Join(strings.Fields(message+". "+cause.NextSteps()), " "))
}
