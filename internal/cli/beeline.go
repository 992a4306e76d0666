package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/cli/beeline"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/settings"
)

const beelineUsage = `Usage: beeline -u jdbc:hive2:// [options] [-e STATEMENTS]... [-f SCRIPT]
  -u URL                  jdbc:hive2://[HOST:PORT][/DATABASE][;SETTING=VALUE...][?KEY=VALUE;...][#NAME=VALUE;...]
  -i SCRIPT               a script to run after connecting
  --hivevar NAME=VALUE    a value for ${NAME}
  --hiveconf KEY=VALUE    a property, as SET gives
  --outputformat=FORMAT   table, vertical, csv2, tsv2, dsv, csv, tsv, xmlattr, xmlelements, json or jsonfile
  --showHeader=false      leave out the names of the columns
  --silent=true           print only results, warnings and errors
  --force=true            go on after a failure
  --SETTING=VALUE         any other of the settings that !set lists
  -n NAME, -p PASSWORD    the login for a server; -w FILE reads the password from a file
A host is contacted only if it is this home's running server, or SENGI_HIVESERVER_REMOTE lists it. Otherwise sengi's own tables are used.`

// The exit codes of BeeLine, beside the number of -e options that failed.
const (
	beelineExitNotRun    = 1
	beelineExitFailed    = 2
	beelineExitBadOption = 255
)

type beelineOptions struct {
	hiveOptions
	url      string
	commands []string
	settings [][2]string

	user, password, passwordFile string
	asksPassword                 bool
}

func parseBeelineOptions(args []string) (*beelineOptions, error) {
	o := new(beelineOptions)
	withValue := []string{"-u", "-e", "-f", "-i", "-n", "-w", "-a", "-d", "--password-file", "--hivevar", "--hiveconf", "-hivevar", "-hiveconf"}
	for len(args) > 0 {
		option, value := settings.PlainOption(args[0], func(option string) bool { return slices.Contains(withValue, option) }), ""
		args = args[1:]
		hasValue := false
		if name, attached, ok := strings.Cut(option, "="); ok && slices.Contains(withValue, name) {
			option, value = name, attached
		} else if slices.Contains(withValue, option) || option == "-p" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			if len(args) == 0 {
				return nil, diag.Errorf("%s needs a value", option).WithHint("%s", beelineUsage)
			}
			value, args, hasValue = args[0], args[1:], true
		}
		switch name, setting, assigned := strings.Cut(strings.TrimLeft(option, "-"), "="); {
		case !strings.HasPrefix(option, "-"):
			return nil, diag.Errorf("beeline was given an argument that follows no option").WithHint("A URL goes after -u, a script after -f, and statements after -e, in one pair of quotes.")
		case name == "u":
			o.url = value
		case name == "e":
			o.commands = append(o.commands, value)
		case name == "f":
			o.file = value
		case name == "i":
			o.initFiles = append(o.initFiles, value)
		case name == "hivevar":
			o.variables = append(o.variables, assignedProperty(value))
		case name == "hiveconf":
			o.properties = append(o.properties, assignedProperty(value))
		case name == "h" || name == "help":
			o.help = true
		case name == "version":
			o.version = true
		case name == "r" || name == "reconnect" || name == "property-file":
			return nil, diag.New(diag.Unsupported, "sengi's beeline does not have %s", option)
		case option == "-n":
			o.user = value
		case option == "-p":
			o.password, o.asksPassword = value, !hasValue
		case option == "-w" || option == "--password-file":
			o.passwordFile = value
		case slices.Contains(withValue, option):
		case !strings.HasPrefix(option, "--"):
			return nil, diag.Errorf("beeline has no option %.2s", option).WithHint("%s", beelineUsage)
		case assigned:
			o.settings = append(o.settings, [2]string{name, setting})
		default:
			o.settings = append(o.settings, [2]string{name, "true"})
		}
	}
	return o, nil
}

// separatedQuote is SeparatedValuesOutputFormat's choice, which a system property makes.
func separatedQuote(inv *Invocation) string {
	switch {
	case strings.Contains(inv.Getenv("HADOOP_CLIENT_OPTS")+" "+inv.Getenv("HADOOP_OPTS"), "-Ddisable.quoting.for.sv=false"):
		return `"`
	case release.Release(inv.Settings.HiveVersion).Has(release.UnquotedValues):
		return ""
	}
	return "\x00"
}

func newBeeline(inv *Invocation, options *beelineOptions) *beeline.Shell {
	return beeline.New(beeline.Config{
		Stdout: inv.Stdout, Stderr: inv.Stderr, ReadScript: inv.readHiveScript, Path: inv.Path, Report: func(err error) { inv.Fail(err, 0) },
		Version: hiveRelease(inv), Quote: separatedQuote(inv), InitFiles: options.initFiles,
		RunProgram: func(ctx context.Context, line string) (int, error) { return hiveConfig(inv, nil).RunProgram(ctx, line) },
		User:       options.user, Password: options.password,
		Open: func(ctx context.Context, url client.URL, results hivesession.Receiver, progress func(string)) (beeline.Session, error) {
			if url.Host != "" {
				if connection, err := inv.reachHiveServer(ctx, url, &options.hiveOptions); err != nil {
					return nil, err
				} else if connection != nil {
					return &remoteSession{Connection: connection, inv: inv, results: results, progress: progress}, nil
				}
			}
			session := hivesession.New(hiveConfig(inv, results))
			if err := options.embed(ctx, inv, session, url); err != nil {
				return nil, errors.Join(err, session.Close())
			}
			return session, nil
		},
	})
}

// embed prepares a session in this process.
func (o *beelineOptions) embed(ctx context.Context, inv *Invocation, session *hivesession.Session, url client.URL) error {
	err := o.configure(inv, session)
	for _, variable := range url.Variables {
		session.Define(variable[0], variable[1])
	}
	for _, property := range url.Properties {
		err = cmp.Or(err, session.Configure(property[0], property[1]))
	}
	if err == nil && url.Database != "" && session.Run(ctx, diag.NewSource("the URL", "use `"+strings.ReplaceAll(url.Database, "`", "``")+"`")) != 0 {
		return beeline.ErrReported
	}
	return err
}

// findPassword reads that of -w, or asks for it after a bare -p. An embedded session needs none.
func (o *beelineOptions) findPassword(inv *Invocation) (err error) {
	if url, _ := client.ParseURL(o.url); url.Host == "" && o.url != "" {
		return nil
	} else if o.asksPassword && isTerminal(inv.Stdin) {
		o.password, err = inv.readPassword("Enter password: ")
		return err
	} else if o.passwordFile == "" {
		return nil
	}
	file, err := os.Open(inv.Path(o.passwordFile))
	if err != nil {
		return diag.Errorf("cannot read the password: %w", err)
	}
	defer file.Close()
	o.password, err = firstLine(file)
	return err
}

func runBeeline(inv *Invocation) int {
	options, err := parseBeelineOptions(inv.Args)
	switch {
	case err != nil:
		return inv.Fail(err, beelineExitBadOption)
	case options.help:
		fmt.Fprintln(inv.Stdout, beelineUsage)
		return 0
	case options.version:
		return printHiveVersion(inv)
	case options.commands != nil && options.file != "":
		return inv.Fail(diag.Errorf("-e and -f cannot be used together"), beelineExitNotRun)
	}
	if err := options.findPassword(inv); err != nil {
		return inv.Fail(err, beelineExitNotRun)
	}
	shell := newBeeline(inv, options)
	defer shell.Close()
	for _, setting := range options.settings {
		if err := shell.Set(setting[0], setting[1]); err != nil {
			return inv.Fail(err, beelineExitBadOption)
		}
	}
	code := options.run(inv, shell)
	if err := inv.Context.Err(); err != nil {
		return inv.Fail(err, code)
	}
	return code
}

func (o *beelineOptions) run(inv *Invocation, shell *beeline.Shell) (code int) {
	codeOf := map[bool]int{false: beelineExitFailed}
	switch connected := o.url == "" || shell.Connect(inv.Context, o.url); {
	case !connected && o.commands != nil:
		return beelineExitNotRun
	case !connected:
		return beelineExitFailed
	case o.file != "":
		return codeOf[shell.RunFile(inv.Context, o.file, true)]
	case o.commands != nil:
		for _, text := range o.commands {
			if !shell.Done() && !shell.RunScript(inv.Context, diag.NewSource("-e", text), false) {
				code = min(code+1, beelineExitBadOption)
			}
		}
		return code
	}
	err := prompter{
		history: "beeline", onlySemicolons: true, prompt: shell.Prompt, continuation: shell.Continuation, complete: beeline.Complete,
		suggest: func(typed string) (int, []string) { return shell.Suggest(inv.Context, typed) },
		oneLine: func(text string) string { return hiveOneLine(beeline.WithoutLogin(text)) },
	}.loop(inv, func(ctx context.Context, script *diag.Source) bool {
		if found, _ := pendingCommands(script); found {
			code = codeOf[shell.RunScript(ctx, script, false)]
		}
		return shell.Done()
	})
	if err != nil {
		return inv.Fail(err, beelineExitFailed)
	}
	return code
}
