package coordinator

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/calendar"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// Order says which of the actions that are ready run, and which first.
type Order string

// LastOnly skips an action once the next is due, and None skips one that is more than a minute late.
const (
	FIFO     Order = "FIFO"
	LIFO     Order = "LIFO"
	LastOnly Order = "LAST_ONLY"
	None     Order = "NONE"
)

// Controls are a coordinator's plain settings. Their JSON form is stored.
type Controls struct {
	// Frequency is a count of the Unit, or a cron expression with the Unit CRON.
	Frequency, Unit, Zone string
	Start, End            calendar.Time
	// Timeout is in minutes. A negative Concurrency sets no limit. Throttle bounds the actions that wait for data.
	Timeout, Concurrency, Throttle int
	Order                          Order
}

// Coordinator is an evaluated definition. It is read-only.
type Coordinator struct {
	App  *Application
	Name string
	Controls
	Schedule calendar.Schedule

	root            *appfile.Element
	inputs, outputs []event
	// logic is nil if all inputs are needed.
	logic        *condition
	workflowPath string
}

// Read finds the coordinator that a job's properties name, and checks it, up to the properties of its first action.
func Read(files *storage.Namespace, given appfile.Conf, now calendar.Time) (*Coordinator, error) {
	files = workflow.UserFiles(files, given)
	app, err := readApplication(files, given, AppPathProperty, "coordinator", "coord-config-default.xml")
	if err != nil {
		return nil, err
	}
	app.Includes = map[string]string{}
	c, err := compile(app, now, func(path string) (text string, err error) {
		text, err = appfile.ReadText(files, path)
		app.Includes[path] = text
		return text, err
	})
	if err != nil {
		return nil, err
	}
	first := c.Schedule.Next(calendar.Cursor{})
	start, end := c.Schedule.Offset.Format(c.Start), c.Schedule.Offset.Format(c.End)
	switch {
	case c.Start >= c.End:
		return nil, c.root.Errorf("E1003", "the start, %v, must be earlier than the end, %v", start, end)
	case c.Schedule.Cron != nil && first.Due >= c.End:
		return nil, c.root.Errorf("E1003", "the frequency %q gives no action between %v and %v", c.Frequency, start, end)
	}
	_, err = c.FirstAction(now)
	return c, err
}

// FirstAction has the Properties that it would have if none of its inputs had to be searched for.
func (c *Coordinator) FirstAction(now calendar.Time) (*Action, error) {
	action, err := c.Materialize("", c.Schedule.Next(calendar.Cursor{}).Nominal, now)
	if err == nil {
		action.Properties, err = c.properties(action, c.logic.unmet())
	}
	return action, err
}

// Restore evaluates again what Read found when the job was submitted.
func Restore(app *Application, submitted calendar.Time) (*Coordinator, error) {
	return compile(app, submitted, func(path string) (string, error) { return app.Includes[path], nil })
}

func compile(app *Application, submitted calendar.Time, include func(path string) (string, error)) (*Coordinator, error) {
	root, err := app.parse("coordinator-app")
	if err != nil {
		return nil, err
	}
	e := &evaluator{conf: app.Conf}
	c := &Coordinator{App: app, Name: e.text(attribute(root, "name")), root: root}
	c.readSchedule(e, submitted)
	c.readControls(e, root.Child("controls"))
	datasets := e.datasets(root.Child("datasets"), include)
	c.inputs = e.events(root.Child("input-events").All("data-in"), datasets)
	c.outputs = e.events(root.Child("output-events").All("data-out"), datasets)
	if logic := root.Child("input-logic"); logic != nil {
		c.logic = e.condition(logic.Children[0], c.inputs, noLimit, noLimit)
	}
	c.workflowPath = e.text(content(root.Child("action").Child("workflow").Child("app-path")))
	return c, e.err
}

func (c *Coordinator) readSchedule(e *evaluator, submitted calendar.Time) {
	frequency, text := e.frequency(c.root)
	zone := e.zone(c.root)
	c.Start, c.End = e.date(attribute(c.root, "start")), e.date(attribute(c.root, "end"))
	c.Frequency, c.Unit, c.Zone = text, string(frequency.Unit), zone.ID
	c.Schedule = calendar.Schedule{Series: calendar.NewSeries(frequency, zone, c.Start), Submitted: submitted, Offset: *e.offset}
	if frequency.Count == 0 {
		cron, err := calendar.ParseCron(text)
		e.fail(attribute(c.root, "frequency").blame("E1003", err))
		c.Unit, c.Schedule.Cron = "CRON", cron
	}
}

func (c *Coordinator) readControls(e *evaluator, controls *appfile.Element) {
	const usualThrottle, maxThrottle = 12, 500
	c.Timeout = e.timeout(content(controls.Child("timeout")))
	c.Concurrency = e.integer(content(controls.Child("concurrency")), 1)
	if c.Throttle = e.integer(content(controls.Child("throttle")), usualThrottle); c.Throttle < 1 || c.Throttle > maxThrottle {
		c.Throttle = maxThrottle
	}
	c.Order = cmp.Or(Order(e.text(content(controls.Child("execution")))), FIFO)
	if !slices.Contains([]Order{FIFO, LIFO, LastOnly, None}, c.Order) {
		e.fail(controls.Child("execution").Errorf("E1003", "the execution order %q is not FIFO, LIFO, LAST_ONLY or NONE", c.Order))
	}
}

// HasSLA reports whether the action has an <sla:info>, which nothing acts on.
func (c *Coordinator) HasSLA() bool { return c.root.Child("action").Child("info") != nil }

func unknownName[V any](what, name string, known map[string]V) error {
	return diag.Errorf("there is no %s called %q", what, name).Suggest(name, slices.Sorted(maps.Keys(known)))
}
