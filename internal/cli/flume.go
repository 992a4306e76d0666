package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/tool/flume"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

const (
	flumeRelease   = "1.11.0"
	flumeGCPercent = 25
	flumeUsage     = `Usage: flume-ng agent --name NAME --conf-file FILE [options]
       flume-ng avro-client (--host HOST --port PORT | --rpcProps FILE) [options]
       flume-ng version
For agent:
  -n, --name NAME        the agent to run, of those in the file
  -f, --conf-file FILE   its properties; a later file overrides an earlier one
  --no-reload-conf       do not follow changes to the files
  -i, --poll-interval N  seconds between looks at the files (default 1)
  -d, --dryrun           check the files, and start nothing
  -DNAME=VALUE           such as -Dflume.monitoring.type=http -Dflume.monitoring.port=41414
For avro-client:
  -H, --host HOST        where an avro source listens, with -p, --port PORT
  -P, --rpcProps FILE    the hosts as properties, for failover or load balancing
  -F, --filename FILE    send its lines, and not those of standard input
  --dirname FOLDER       send its files, and mark each as .COMPLETED
  -R, --headerFile FILE  properties that become each event's headers`
)

// flumeOptions are by their long names. One without a value has "".
type flumeOptions struct {
	values  map[string][]string
	defines map[string]string
}

func (o flumeOptions) get(name string) string {
	if values := o.values[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// parseFlumeOptions takes one dash or two before any name. Each option is its long name, any letter, and "=" if it has a value.
func parseFlumeOptions(args []string, own ...string) (flumeOptions, error) {
	o := flumeOptions{map[string][]string{}, map[string]string{}}
	all := slices.Concat(own, []string{"conf c =", "classpath C =", "plugins-path =", "dryrun d", "help h"})
	find := func(arg string) []string {
		for _, option := range all {
			if names := strings.Fields(option); strings.HasPrefix(arg, "-") && slices.Contains(names, strings.TrimLeft(arg, "-")) {
				return names
			}
		}
		return nil
	}
	for ; len(args) > 0; args = args[1:] {
		arg := settings.PlainOption(args[0], func(option string) bool {
			name, _, _ := strings.Cut(option, "=")
			return find(name) != nil || strings.HasPrefix(option, "-D") || strings.HasPrefix(option, "-X")
		})
		name, value, joined := strings.Cut(arg, "=")
		switch names := find(name); {
		case name == "-D" && len(args) > 1:
			args = args[1:]
			name, value, _ = strings.Cut(args[0], "=")
			o.defines[name] = value
		case strings.HasPrefix(name, "-D"):
			o.defines[name[2:]] = value
		case strings.HasPrefix(name, "-X"):
		case names == nil:
			return o, diag.Errorf("flume-ng has no option %s", name).WithHint("`flume-ng help` lists them.")
		case joined || !slices.Contains(names, "="):
			o.values[names[0]] = append(o.values[names[0]], value)
		case len(args) == 1:
			return o, diag.Errorf("%s needs a value", name)
		default:
			args = args[1:]
			o.values[names[0]] = append(o.values[names[0]], args[0])
		}
	}
	return o, nil
}

func runFlume(inv *Invocation) int {
	if len(inv.Args) == 0 {
		fmt.Fprintln(inv.Stderr, flumeUsage)
		return 1
	}
	var run func(*Invocation, flumeOptions) error
	var own []string
	switch inv.Args[0] {
	case "agent", "node":
		run, own = runFlumeAgent, flumeAgentOptions()
	case "avro-client":
		run, own = runAvroClient, []string{"host H =", "port p =", "rpcProps P =", "filename F =", "dirname =", "headerFile R ="}
	case "version":
		fmt.Fprintf(inv.Stdout, "Flume %s\nThis is sengi %s, which follows that release.\n", flumeRelease, version())
		return 0
	case "help", "--help", "-h":
	default:
		return inv.Fail(diag.Errorf("sengi has no `flume-ng %s`", inv.Args[0]).WithHint("The first word must be agent, avro-client, version or help."), 1)
	}
	options, err := parseFlumeOptions(inv.Args[1:], own...)
	if run == nil || options.values["help"] != nil {
		fmt.Fprintln(inv.Stdout, flumeUsage)
		return 0
	}
	if err == nil {
		err = run(inv, options)
	}
	if err != nil && inv.Context.Err() != nil && !errors.Is(err, context.Canceled) {
		// Fail is silent after a signal, which is how an agent always ends.
		diag.Print(inv.Stderr, err)
	}
	if err = cmp.Or(err, inv.Context.Err()); err != nil {
		return inv.Fail(err, 1)
	}
	return 0
}

func flumeHost(inv *Invocation, agent string) component.Host {
	inv.Stderr = progress.Off(inv.Stderr)
	return component.Host{
		Settings: inv.Settings, Storage: inv.Storage, Agent: agent,
		Process: process.Command{Env: inv.Env, Dir: inv.Dir, Stdout: process.Shared(inv.Stdout), Stderr: process.Shared(inv.Stderr)},
	}
}

func flumeAgentOptions() []string {
	return []string{"name n =", "conf-file f =", "conf-uri u =", "no-reload-conf", "poll-interval i =", "zkConnString z =", "zkBasePath p ="}
}

// files lists those of an agent.
func (o flumeOptions) files() ([]string, error) {
	files := o.values["conf-file"]
	for _, uri := range o.values["conf-uri"] {
		if uri = strings.TrimPrefix(strings.TrimPrefix(uri, "file://"), "file:"); strings.Contains(uri, ":/") || strings.HasPrefix(uri, "classpath:") {
			return nil, diag.New(diag.Unsupported, "sengi's Flume reads its properties only from local files").WithHint("Save them in one, and give it with --conf-file.")
		}
		files = append(files, uri)
	}
	switch {
	case o.values["zkConnString"] != nil:
		return nil, diag.New(diag.Unsupported, "sengi's Flume does not read its properties from ZooKeeper").WithHint("Save them in a file, and give it with --conf-file.")
	case o.get("name") == "" || len(files) == 0:
		return nil, diag.Errorf("an agent needs --name and --conf-file").WithHint("For example: flume-ng agent --name a1 --conf-file example.conf")
	}
	return files, nil
}

func runFlumeAgent(inv *Invocation, o flumeOptions) error {
	files, err := o.files()
	if err != nil {
		return err
	}
	seconds, err := strconv.ParseUint(cmp.Or(o.get("poll-interval"), "1"), 10, 31)
	switch {
	case err != nil:
		return diag.Errorf("--poll-interval must be a number of seconds")
	case o.values["no-reload-conf"] != nil:
		seconds = 0
	}
	agent := &flume.Agent{Host: flumeHost(inv, o.get("name")), Defines: o.defines, ReloadEvery: time.Duration(seconds) * time.Second}
	agent.ReadFiles = func() (sources []*diag.Source, err error) {
		sources = make([]*diag.Source, len(files))
		for i := 0; i < len(files) && err == nil; i++ {
			sources[i], err = inv.ReadScript(files[i])
		}
		return sources, err
	}
	if o.values["dryrun"] != nil {
		return agent.Check()
	}
	if inv.ownsProcess && inv.Getenv("GOGC") == "" {
		// An agent runs for months, and its heap is a few buffers without pointers, which cost little to collect.
		debug.SetGCPercent(flumeGCPercent)
	}
	return agent.Run(inv.Context)
}

func runAvroClient(inv *Invocation, o flumeOptions) (err error) {
	client := &flume.Client{Host: flumeHost(inv, ""), Folder: o.get("dirname"), Lines: inv.Stdin}
	switch {
	case o.get("filename") != "" && client.Folder != "":
		return diag.Errorf("--filename and --dirname cannot be used together")
	case o.get("rpcProps") != "":
		client.Connection, err = inv.readProperties(o.get("rpcProps"))
	case o.get("host") == "" || o.get("port") == "":
		return diag.Errorf("avro-client needs --host and --port, or --rpcProps")
	default:
		client.Connection = []settings.Property{{Key: "hosts", Value: "h1"}, {Key: "hosts.h1", Value: net.JoinHostPort(o.get("host"), o.get("port"))}}
	}
	if err == nil && o.get("headerFile") != "" {
		client.Headers, err = inv.readProperties(o.get("headerFile"))
	}
	if err != nil || o.values["dryrun"] != nil {
		return err
	}
	if name := o.get("filename"); name != "" {
		file, err := os.Open(inv.Path(name))
		if err != nil {
			return err
		}
		defer file.Close()
		client.Lines = file
	}
	return client.Run(inv.Context)
}

// refuseOldFlume is `flume`, the command of the releases before 1.0.
func refuseOldFlume(inv *Invocation) int {
	return inv.Fail(diag.New(diag.Unsupported, "flume is the command of Flume 0.9, and sengi runs Flume 1's agents").
		WithHint("Write the flow as a source, a channel and a sink, with an interceptor for each decorator. Then run: flume-ng agent -n NAME -f FILE"), 1)
}
