package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	oozieservice "github.com/sengi-project/sengi/internal/service/oozie"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

func (c *oozieCommand) job() error {
	scope, err := c.scope()
	if err != nil {
		return err
	}
	if scope != (jobs.Scope{}) && !slices.Contains([]string{"kill", "ignore", "rerun", "log"}, c.verb) {
		return diag.Errorf("-%s takes neither -action nor -date", c.verb)
	}
	if slices.Contains([]string{"run", "submit", "start", "resume", "rerun"}, c.verb) {
		if err := daemon.CheckShadows(c.inv.Settings, oozieservice.Name); err != nil {
			return err
		}
	}
	switch c.verb {
	case "run", "submit", "dryrun":
		return c.submit()
	case "start":
		return c.thenDrive(c.manager.Start(c.id))
	case "resume":
		return c.thenDrive(c.manager.Resume(c.id))
	case "suspend":
		return c.manager.Suspend(c.id)
	case "kill", "ignore":
		return c.drop(scope)
	case "change":
		if !c.has("value") {
			return diag.Errorf("-change needs -value")
		}
		defer c.noteIfAbandoned()
		return c.manager.Change(c.id, c.values["value"])
	case "rerun":
		return c.thenDrive(c.rerun(scope))
	case "log":
		text, err := c.manager.Log(c.id, scope)
		fmt.Fprintf(c.out, "%s", text)
		return err
	case "poll":
		return c.poll()
	}
	return c.show()
}

func (c *oozieCommand) submit() error {
	if !c.has("config") && !c.has("D") {
		return diag.Errorf("-%s needs the job's properties", c.verb).WithHint("Add -config job.properties.")
	}
	conf, err := c.conf(c.inv)
	if err != nil {
		return err
	}
	if c.verb == "dryrun" {
		text, err := c.manager.DryRun(c.inv.Context, conf)
		if err == nil {
			c.print.DryRun(text)
		}
		return err
	}
	if c.id, err = c.manager.Submit(conf, c.verb == "run"); err != nil {
		return err
	}
	fmt.Fprintln(c.out, "job:", c.id)
	// The log begins with anything in the job that will not be acted on.
	notes, err := c.manager.Log(c.id, jobs.Scope{})
	if fmt.Fprintf(c.inv.Stderr, "%s", notes); c.verb == "submit" {
		c.noteIfAbandoned()
		return err
	}
	return c.thenDrive(err)
}

func (c *oozieCommand) hasServer() bool {
	_, running := daemon.Find(c.inv.Settings.Home, oozieservice.Name)
	return running
}

func (c *oozieCommand) noteIfAbandoned() {
	id, _, _ := strings.Cut(c.id, "@")
	if job, err := c.manager.Job(id); err == nil && !c.hasServer() && c.manager.IsAbandoned(job) {
		fmt.Fprintf(c.inv.Stderr, "note: nothing is running this job. To go on with it: oozie job -resume %s\n", job.Root)
	}
}

// thenDrive runs the job in the foreground after a command that has succeeded, unless another process will.
// As with Oozie, the exit code does not tell how the job ends.
func (c *oozieCommand) thenDrive(commandErr error) error {
	if err := cmp.Or(commandErr, c.out.Flush()); err != nil || c.hasServer() {
		return err
	}
	job, err := c.manager.Job(c.id)
	if err != nil || !job.Active() {
		return err
	}
	if root, err := c.manager.Job(job.Root); err != nil || root.Held || root.Kind == jobs.Workflow && root.Status == jobs.Suspended {
		c.noteIfAbandoned()
		return err
	}
	if job.Kind != jobs.Workflow {
		fmt.Fprintln(c.inv.Stderr, "note: with no server, the job runs here until it ends. For the background, first run: sengi serve --background oozie")
	}
	err = c.manager.Drive(c.inv.Context, c.id, c.inv.oozieActions(), c.inv.Stderr)
	switch {
	case errors.Is(err, oozie.ErrTaken):
		return nil
	case err != nil:
		// A server that starts later must not take up what its user has stopped.
		if c.manager.Suspend(job.Root) == nil {
			fmt.Fprintf(c.inv.Stderr, "note: the job is suspended. To go on with it: oozie job -resume %s\n", job.Root)
		}
		return err
	}
	if job, err = c.manager.Job(c.id); err == nil && job.Status.IsError() {
		diag.Print(c.inv.Stderr, diag.New(diag.Warning, "the job has ended as %s", job.Status).WithHint("For the details: oozie job -info %s -verbose", c.id))
	}
	return err
}

// drop is -kill and -ignore.
func (c *oozieCommand) drop(scope jobs.Scope) error {
	drop := c.manager.Ignore
	if c.verb == "kill" {
		if drop = c.manager.KillActions; scope == (jobs.Scope{}) {
			return c.manager.Kill(c.id)
		}
	}
	actions, err := drop(c.id, scope)
	if err == nil {
		c.print.Chosen(actions, c.verb == "ignore")
	}
	return err
}

func (c *oozieCommand) rerun(scope jobs.Scope) error {
	conf, confErr := c.conf(c.inv)
	job, jobErr := c.manager.Job(c.id)
	if err := cmp.Or(confErr, jobErr); err != nil {
		return err
	}
	how := oozie.Rerun{Scope: scope, Refresh: c.has("refresh"), NoCleanup: c.has("nocleanup"), Failed: c.has("failed"), Conf: conf}
	switch {
	case job.Kind == jobs.Workflow && scope == jobs.Scope{}:
		return c.manager.RerunWorkflow(c.id, conf)
	case job.Kind != jobs.Bundle || c.has("action"):
		actions, err := c.manager.RerunActions(c.id, how)
		if err == nil {
			c.print.Chosen(actions, false)
		}
		return err
	}
	names, dates := c.values["coordinator"], cmp.Or(scope.Dates, "null")
	if err := c.manager.RerunBundle(c.id, workflow.List(names), how); err != nil {
		return err
	}
	if names != "" {
		fmt.Fprintf(c.out, "Coordinators [%s] of bundle %s are scheduled to rerun on date ranges [%s].\n", names, c.id, dates)
	} else {
		fmt.Fprintf(c.out, "All coordinators of bundle %s are scheduled to rerun on the date ranges [%s].\n", c.id, dates)
	}
	return nil
}

// show is -info, -definition and -configcontent.
func (c *oozieCommand) show() error {
	if c.has("allruns") {
		runs, err := c.manager.Runs(c.id)
		c.print.Runs(runs)
		return err
	}
	page, err := c.page()
	if err != nil {
		return err
	}
	info, err := c.manager.Info(c.id, page)
	switch {
	case err != nil:
	case c.verb == "definition":
		fmt.Fprintln(c.out, info.Definition)
	case c.verb == "configcontent":
		fmt.Fprintln(c.out, info.Conf.XML())
	default:
		c.print.Info(info)
		c.noteIfAbandoned()
	}
	return err
}

// poll returns as soon as the job has ended. The interval says only how often -verbose prints.
func (c *oozieCommand) poll() error {
	timeout, timeoutErr := c.number("timeout", 30)
	interval, intervalErr := c.number("interval", 5)
	if err := cmp.Or(timeoutErr, intervalErr); err != nil {
		return err
	}
	c.noteIfAbandoned()
	for began, printed := time.Now(), (time.Time{}); ; {
		status, err := c.manager.Status(c.id)
		if err != nil {
			return err
		}
		last := status.Ended() || timeout > 0 && time.Since(began).Minutes() > float64(timeout)
		if c.has("verbose") && (last || time.Since(printed).Minutes() >= float64(max(interval, 1))) {
			fmt.Fprintln(c.out, status)
			printed = time.Now()
		}
		if err := c.out.Flush(); err != nil || last {
			return err
		}
		if !stoppable.Sleep(c.inv.Context, 100*time.Millisecond) {
			return c.inv.Context.Err()
		}
	}
}
