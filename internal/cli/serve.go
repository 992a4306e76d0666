package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	hbaseconnector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/daemon"
	hbaseservice "github.com/sengi-project/sengi/internal/service/hbase"
	"github.com/sengi-project/sengi/internal/service/hbase/rest"
	"github.com/sengi-project/sengi/internal/service/hbase/thrift"
	"github.com/sengi-project/sengi/internal/service/health"
	"github.com/sengi-project/sengi/internal/service/voldemort"
)

// services lists what `sengi serve` can run, but for the health check. It is also called for the help, when inv has no settings.
func services(inv *Invocation) []daemon.Service {
	return []daemon.Service{
		// Jobs.
		oozieService(inv),
		hiveServerService(inv),

		// Coordination.
		zookeeperService(inv),

		// HBase.
		hbaseservice.Service(),
		hbaseconnector.Owner(),

		// HBase's gateways.
		rest.Service(),
		thrift.Service(),

		// Voldemort.
		voldemort.Service(),

		// The console.
		consoleService(inv),
	}
}

func serveCommand() (*cobra.Command, func(*Invocation) int) {
	long := "Runs the named services, or else those marked *, on loopback until Ctrl-C.\n"
	for _, service := range append(services(new(Invocation)), health.Service(nil)) {
		long += fmt.Sprintf("\n  %s %-13s %s", map[bool]string{false: "*", true: " "}[service.OnRequest], service.Name, service.Summary)
	}
	command := &cobra.Command{Use: "serve [SERVICE...]", Short: "Run the web console and the servers: HiveServer2, Oozie, ZooKeeper, HBase and Voldemort", Long: long}
	flags := command.Flags()
	secret := flags.Bool("secret", false, "print the password of the servers that can run scripts")
	link := flags.Bool("link", false, "print a link that signs a browser in to the running console")
	status := flags.Bool("status", false, "list the services that are running")
	background := flags.Bool("background", false, "start each service in a process of its own, and return")
	stop := flags.Bool("stop", false, "stop the named services, or else all")
	command.MarkFlagsMutuallyExclusive("secret", "link", "status", "background", "stop")
	return command, func(inv *Invocation) int {
		return withSettings(inv, func(inv *Invocation) int {
			switch {
			case *secret:
				return printSecret(inv)
			case *link:
				return printConsoleLink(inv)
			case *status:
				return listServices(inv)
			case *stop:
				return stopServices(inv)
			case *background:
				return eachService(inv.wantedServices(), inv.startService)
			}
			if err := inv.hideClusterClient(); err != nil {
				return inv.Fail(err, 1)
			}
			return inv.serve(inv.wantedServices()...)
		})
	}
}

func (inv *Invocation) wantedServices() []string {
	if len(inv.Args) > 0 {
		return inv.Args
	}
	return append(usualServices(inv), "health")
}

func usualServices(inv *Invocation) (names []string) {
	for _, service := range services(inv) {
		if !service.OnRequest {
			names = append(names, service.Name)
		}
	}
	return names
}

// serve runs services in the foreground.
func (inv *Invocation) serve(names ...string) int {
	watched := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "health" })
	if len(watched) == 0 {
		watched = usualServices(inv)
	}
	known := append(services(inv), health.Service(watched))
	if err := daemon.Run(inv.Context, inv.Settings, inv.Stderr, known, names, func() { inv.mentionConsole(names...) }); err != nil {
		return inv.Fail(err, 1)
	}
	return 0
}

// startService starts one in the background, and says so.
func (inv *Invocation) startService(name string) int {
	_, already := daemon.Find(inv.Settings.Home, name)
	record, err := daemon.Start(inv.Context, inv.Settings, inv.Env, name)
	if err != nil {
		return inv.Fail(err, 1)
	}
	if already {
		fmt.Fprintf(inv.Stdout, "%s is already running%s, as process %d.\n", name, record.Where(), record.PID)
	} else {
		fmt.Fprintf(inv.Stdout, "%s is running%s, as process %d. Its log is %s\n", name, record.Where(), record.PID, daemon.LogPath(inv.Settings.Home, name))
	}
	inv.mentionConsole(name)
	return 0
}

// stopService stops one, and says so.
func (inv *Invocation) stopService(name string) int {
	was, err := daemon.Stop(inv.Context, inv.Settings.Home, name)
	if err != nil {
		return inv.Fail(err, 1)
	}
	fmt.Fprintf(inv.Stdout, "%s %s.\n", name, map[bool]string{true: "has stopped", false: "was not running"}[was])
	return 0
}

func stopServices(inv *Invocation) int {
	if len(inv.Args) > 0 {
		return eachService(inv.Args, inv.stopService)
	}
	return eachService(runningServices(inv), func(name string) int {
		if _, running := daemon.Find(inv.Settings.Home, name); running {
			return inv.stopService(name)
		}
		// It went with one that needed it.
		fmt.Fprintf(inv.Stdout, "%s has stopped.\n", name)
		return 0
	})
}

// stoppingOrder has each service before those that it needs.
func stoppingOrder(inv *Invocation) (names []string) {
	for _, service := range slices.Backward(append(services(inv), health.Service(nil))) {
		names = append(names, service.Name)
	}
	return names
}

// runningServices is in stopping order.
func runningServices(inv *Invocation) []string {
	return slices.DeleteFunc(stoppingOrder(inv), func(name string) bool {
		_, running := daemon.Find(inv.Settings.Home, name)
		return !running
	})
}

func eachService(names []string, act func(name string) int) int {
	for _, name := range names {
		if code := act(name); code != 0 {
			return code
		}
	}
	return 0
}

func listServices(inv *Invocation) int {
	running := daemon.Running(inv.Settings.Home)
	for _, record := range running {
		fmt.Fprintf(inv.Stdout, "%d %s%s\n", record.PID, record.Name, record.Where())
	}
	if len(running) == 0 {
		fmt.Fprintln(inv.Stderr, "sengi has no services running, and needs none for files and jobs.")
	}
	return 0
}

func printSecret(inv *Invocation) int {
	secret, err := daemon.Secret(inv.Settings.Home)
	if err != nil {
		return inv.Fail(err, 1)
	}
	fmt.Fprintln(inv.Stdout, secret)
	return 0
}
