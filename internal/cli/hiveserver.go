package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/service/hiveserver"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/textfile"
)

const hiveServerUsage = `Usage: hiveserver2 [-p PORT] [--hiveconf KEY=VALUE]...   run the server until Ctrl-C
       hiveserver2 --url                                 print its JDBC URL, with the password
       hiveserver2 --add-user NAME [--read-only]         add a user, or change one; the password is read from standard input
       hiveserver2 --remove-user NAME
       hiveserver2 --users`

func hiveServerService(inv *Invocation) daemon.Service {
	return hiveserver.Service(func() (hiveserver.Config, error) {
		config := hiveserver.Config{Host: process.Command{Env: inv.Env, Dir: inv.Dir}, Version: hiveRelease(inv)}
		if showsOnTerminal(inv.Stdout) {
			config.Terminal = inv.Stdout
		}
		site, err := readHiveSite(inv)
		for _, property := range append(site, inv.serverProperties...) {
			config.Properties = append(config.Properties, settings.Property{Key: property.Name, Value: property.Value})
			if ownSetting := hiveServerSettingFor(property); ownSetting != "" {
				diag.Print(inv.Stderr, diag.New(diag.Warning, "sengi's HiveServer2 does not follow %s", property.Name).WithHint("%s", ownSetting))
			}
		}
		return config, err
	})
}

// hiveServerSettingFor says what takes the place of a property that guards Hive's server, or gives "" for any other.
func hiveServerSettingFor(property hiveProperty) string {
	switch value := strings.ToLower(property.Value); {
	case property.Name == "hive.server2.thrift.bind.host" && !daemon.IsLocalName(value):
		return "It listens on loopback, unless the setting hiveserver_address names another address."
	case property.Name == "hive.server2.use.SSL" && value == "true":
		return "The settings hiveserver_certificate and hiveserver_key turn TLS on."
	case property.Name == "hive.server2.authentication":
		return "Every client needs a password: the secret, or that of a user from `hiveserver2 --add-user`."
	case property.Name == "hive.security.authorization.enabled" && value == "true":
		return "It has no grants. `hiveserver2 --add-user NAME --read-only` makes a user who can only read."
	}
	return ""
}

func runHiveServer(inv *Invocation) int {
	flags := pflag.NewFlagSet("hiveserver2", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	port, properties := flags.StringP("port", "p", "", ""), flags.StringArray("hiveconf", nil, "")
	url, users, readOnly := flags.Bool("url", false, ""), flags.Bool("users", false, ""), flags.Bool("read-only", false, "")
	added, removed := flags.String("add-user", "", ""), flags.String("remove-user", "", "")
	flags.BoolP("verbose", "v", false, "")
	args := slices.Clone(inv.Args)
	for i, arg := range args {
		arg = plainOption(arg, func(option string) bool {
			return option == "-p" || flags.Lookup(strings.TrimPrefix(option, "--")) != nil
		})
		if args[i] = arg; arg == "-hiveconf" {
			args[i] = "--hiveconf"
		}
	}
	err := flags.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Fprintln(inv.Stdout, hiveServerUsage)
		return 0
	case err != nil:
		err = diag.Errorf("%w", err).WithHint("%s", hiveServerUsage)
	case *readOnly && *added == "":
		err = diag.Errorf("--read-only goes with --add-user")
	case flags.NArg() > 1 || flags.NArg() == 1 && strings.Trim(flags.Arg(0), "0123456789") != "":
		err = diag.Errorf("hiveserver2 was given an argument that follows no option").WithHint("%s", hiveServerUsage)
	case *url:
		err = printHiveServerURL(inv)
	case *users:
		err = listHiveServerUsers(inv)
	case flags.Changed("add-user"):
		err = addHiveServerUser(inv, *added, *readOnly)
	case flags.Changed("remove-user"):
		err = hiveserver.RemoveUser(inv.Settings.Home, *removed)
	default:
		for _, text := range *properties {
			inv.serverProperties = append(inv.serverProperties, assignedProperty(text))
		}
		// The first HiveServer took its port as an argument.
		if err = inv.moveHiveServerPorts(cmp.Or(*port, flags.Arg(0))); err == nil {
			return inv.serve(hiveserver.Name)
		}
	}
	if err != nil {
		return inv.Fail(err, 1)
	}
	return 0
}

// moveHiveServerPorts follows the command line and Hive's variables, which come before the setting `ports`.
func (inv *Invocation) moveHiveServerPorts(binary string) (err error) {
	given, moved := map[string]string{}, map[string]int{}
	for _, property := range inv.serverProperties {
		given[property.Name] = property.Value
	}
	for name, port := range map[string]string{
		hiveserver.Name:     cmp.Or(binary, given["hive.server2.thrift.port"], inv.Getenv("HIVE_SERVER2_THRIFT_PORT"), inv.Getenv("HIVE_PORT")),
		hiveserver.HTTPName: cmp.Or(given["hive.server2.thrift.http.port"], inv.Getenv("HIVE_SERVER2_THRIFT_HTTP_PORT")),
	} {
		if number, err := strconv.ParseUint(port, 10, 16); err == nil {
			moved[name] = int(number)
		} else if port != "" {
			return diag.Errorf("%q is not a port", port)
		}
	}
	if _, isMoved := moved[hiveserver.HTTPName]; !isMoved && moved[hiveserver.Name] == hiveserver.HTTPPort {
		moved[hiveserver.HTTPName] = 0
	}
	var list []string
	for _, choice := range inv.Settings.Choices {
		if choice.Key == "ports" {
			list = append(list, choice.Value)
		}
	}
	for name, port := range moved {
		list = append(list, fmt.Sprint(name, "=", port))
	}
	sources := inv.sources()
	sources.Flags = map[string]string{}
	maps.Copy(sources.Flags, inv.flags)
	sources.Flags["ports"] = strings.Join(list, ",")
	inv.Settings, err = settings.Load(sources)
	return err
}

func printHiveServerURL(inv *Invocation) error {
	own, err := hiveserver.Find(inv.Settings.Home)
	if own == nil {
		return cmp.Or[error](err, diag.Errorf("HiveServer2 is not running").WithHint("`sengi serve --background hiveserver2` starts it."))
	}
	fmt.Fprintln(inv.Stdout, own.URLWithSecret())
	return err
}

func listHiveServerUsers(inv *Invocation) error {
	users, err := hiveserver.Users(inv.Settings.Home)
	for _, name := range slices.Sorted(maps.Keys(users)) {
		fmt.Fprintf(inv.Stdout, "%s\t%s\n", name, map[bool]string{true: "read-only", false: "full"}[users[name].ReadOnly])
	}
	return err
}

func addHiveServerUser(inv *Invocation, name string, readOnly bool) error {
	password, err := inv.readPassword("Password for " + name + ": ")
	if err != nil {
		return err
	}
	return hiveserver.AddUser(inv.Settings.Home, name, password, readOnly)
}

func firstLine(from io.Reader) (string, error) {
	lines := bufio.NewScanner(from)
	lines.Scan()
	text, err := textfile.Decode("the password", lines.Bytes())
	return text, cmp.Or(lines.Err(), err)
}
