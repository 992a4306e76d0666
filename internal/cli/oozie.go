package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	oozieservice "github.com/sengi-project/sengi/internal/service/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie/report"
)

const oozieUsage = `Usage: oozie job -run | -submit | -dryrun  -config FILE [-D NAME=VALUE]...
       oozie job -start | -suspend | -resume | -definition | -configcontent  ID
       oozie job -info ID[@PART] [-verbose] [-offset N] [-len N] [-filter FILTER] [-order desc] [-allruns]
       oozie job -log | -kill | -ignore  ID [-action 1,4-7 | -date START::END]
       oozie job -rerun WORKFLOW [-config FILE] [-D oozie.wf.rerun.failnodes=true]
       oozie job -rerun COORDINATOR (-action 1,4-7 | -date START::END) [-refresh] [-nocleanup] [-failed]
       oozie job -rerun BUNDLE [-coordinator NAMES] [-date START::END] [-refresh] [-nocleanup]
       oozie job -change ID -value 'endtime=DATE;pausetime=DATE;concurrency=N'
       oozie job -poll ID [-timeout MINUTES] [-interval MINUTES] [-verbose]
       oozie jobs [-jobtype wf|coordinator|bundle] [-filter FILTER] [-offset N] [-len N] [-verbose] [-kill | -suspend | -resume]
       oozie validate FILE
       oozie admin -status | -version
       oozie version

Times are in GMT, unless -localtime, -timezone ZONE or OOZIE_TIMEZONE says otherwise.
A job runs in the foreground, unless a server is up: sengi serve --background oozie
`

// exitOozie is the -1 with which Oozie's command fails.
const exitOozie = 255

// oozieCommand is one command line.
type oozieCommand struct {
	*oozieOptions
	inv *Invocation
	// out is flushed at the end, and before any wait.
	out     *bufio.Writer
	print   report.Printer
	manager *oozie.Manager
}

func runOozie(inv *Invocation) int {
	if len(inv.Args) == 0 {
		fmt.Fprint(inv.Stderr, oozieUsage)
		return exitOozie
	}
	c := &oozieCommand{inv: inv, out: bufio.NewWriter(inv.Stdout)}
	if err := cmp.Or(c.run(inv.Args[0], inv.Args[1:]), c.out.Flush()); err != nil {
		return inv.Fail(err, exitOozie)
	}
	return 0
}

func isOozieHelp(name string) bool {
	return slices.Contains([]string{"help", "h"}, strings.TrimLeft(name, "-"))
}

func parseOozieCommand(name string, args []string) (*oozieOptions, error) {
	syntax, known := oozieSyntaxes()[name]
	switch {
	case slices.Contains([]string{"pig", "hive", "sqoop", "mapreduce", "sla", "info"}, name):
		return nil, diag.New(diag.Unsupported, "oozie %s", name).WithHint("`oozie help` lists what there is. Pig, Hive, Sqoop and MapReduce have commands of their own.")
	case !known:
		return nil, diag.Errorf("oozie has no command %q", name).WithHint("The commands are job, jobs, validate, admin, version and help.")
	}
	return parseOozieOptions(name, syntax, args)
}

func (c *oozieCommand) run(name string, args []string) (err error) {
	if isOozieHelp(name) {
		fmt.Fprint(c.out, oozieUsage)
		return nil
	}
	if c.oozieOptions, err = parseOozieCommand(name, args); err != nil {
		return err
	}
	c.noteURL()
	switch name {
	case "version":
		fmt.Fprintf(c.out, "Oozie client build version: %s\nThis is sengi %s.\n", oozie.Version, version())
		return nil
	case "admin":
		c.admin()
		return nil
	case "validate":
		return c.validate()
	}
	if c.print, err = c.printer(); err != nil {
		return err
	}
	if c.manager, err = oozie.Open(c.inv.Context, c.inv.Settings, c.inv.Storage); err != nil {
		return err
	}
	defer c.manager.Close()
	if name == "jobs" {
		return c.jobs()
	}
	return c.job()
}

// noteURL says that another machine's address means this home's jobs. No address is ever contacted.
func (c *oozieCommand) noteURL() {
	address := cmp.Or(c.values["oozie"], c.inv.Getenv("OOZIE_URL"))
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" && !daemon.IsLocalName(parsed.Hostname()) {
		fmt.Fprintf(c.inv.Stderr, "note: %s is not contacted. It stands for sengi's own Oozie.\n", parsed.Host)
	}
}

func (c *oozieCommand) printer() (report.Printer, error) {
	id := cmp.Or(c.values["timezone"], c.inv.Getenv("OOZIE_TIMEZONE"), "GMT")
	if c.has("localtime") {
		id = javalike.DefaultZoneID()
	}
	zone, known := javalike.LoadZone(id)
	if !known {
		return report.Printer{}, diag.Errorf("%q is not a time zone", id).WithHint("Name one such as America/Los_Angeles.")
	}
	return report.Printer{Out: c.out, Zone: zone, Verbose: c.has("verbose")}, nil
}

func (c *oozieCommand) admin() {
	switch c.verb {
	case "status":
		fmt.Fprintln(c.out, "System mode: NORMAL")
	case "version":
		fmt.Fprintf(c.out, "Oozie server build version: {\"build.version\":%q}\n", oozie.Version)
	default:
		fmt.Fprintln(c.out, "There is no share library to list or update: sengi's actions need none.")
	}
}

func (c *oozieCommand) validate() error {
	if len(c.args) != 1 {
		return diag.Errorf("oozie validate needs one file")
	}
	text, err := c.inv.readXML(c.args[0])
	if err == nil {
		err = oozie.Validate(c.args[0], text)
	}
	if err == nil {
		fmt.Fprintln(c.out, oozie.Valid)
	}
	return err
}

func (c *oozieCommand) jobs() error {
	kind, kindErr := oozie.ParseKind(c.values["jobtype"])
	page, pageErr := c.page()
	if err := cmp.Or(kindErr, pageErr); err != nil {
		return err
	}
	for _, verb := range []string{"kill", "suspend", "resume"} {
		if c.has(verb) {
			changed, err := c.manager.Each(kind, page, c.manager.Verb(verb))
			if err == nil {
				c.print.Changed(changed, strings.TrimSuffix(verb, "e")+"ed")
			}
			return err
		}
	}
	found, _, err := c.manager.List(kind, page)
	if err == nil {
		c.print.List(found)
	}
	return err
}

func oozieService(inv *Invocation) daemon.Service {
	return daemon.Service{Name: oozieservice.Name, Summary: "Runs Oozie's jobs in the background, and answers its REST API", Run: func(ctx context.Context, host *daemon.Host) error {
		return oozieservice.Run(ctx, host, inv.Storage, inv.oozieActions())
	}}
}

// runOozieDaemon is oozied.sh, oozie-start.sh, oozie-stop.sh and oozie-run.sh.
func runOozieDaemon(inv *Invocation) int {
	verb := strings.TrimSuffix(strings.TrimPrefix(inv.Name, "oozie-"), ".sh")
	if verb == "oozied" && len(inv.Args) > 0 {
		verb = inv.Args[0]
	}
	switch verb {
	case "start":
		return inv.startService(oozieservice.Name)
	case "stop":
		return inv.stopService(oozieservice.Name)
	case "run":
		return inv.serve(oozieservice.Name)
	}
	return inv.Fail(diag.Errorf("%s needs start, stop or run", inv.Name), 1)
}

// runOozieSetup is oozie-setup.sh and ooziedb.sh.
func runOozieSetup(inv *Invocation) int {
	if len(inv.Args) > 0 && (inv.Args[0] == "export" || inv.Args[0] == "import") {
		return inv.Fail(diag.New(diag.Unsupported, "%s %s", inv.Name, inv.Args[0]).WithHint("Submit the coordinators anew, with a later start."), 1)
	}
	fmt.Fprintf(inv.Stdout, "%s: nothing was set up. sengi's Oozie needs no database, share library or web archive.\n", inv.Name)
	return 0
}
