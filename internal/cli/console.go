package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/service/console"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/session/pigsession"
)

// consoleService gives each script what its language's command would, with no options.
func consoleService(inv *Invocation) daemon.Service {
	within := func(job *console.Job, name string) *Invocation {
		return &Invocation{
			Context: job.Context, Name: name, Env: inv.Env, Dir: inv.Dir, Settings: job.Settings, Storage: job.Storage,
			Stdin: strings.NewReader(""), Stdout: job.Messages, Stderr: job.Messages,
		}
	}
	return console.Service(func() console.Shells {
		// Only a folder that an option names can be refused.
		modules, _ := (&jaqlShell{inv: inv}).folders()
		return console.Shells{
			Env: inv.Env, Dir: inv.Dir, JaqlPath: modules,
			ReadScript: func(job *console.Job, name string) (*diag.Source, error) { return within(job, "").readHiveScript(name) },
			PrepareHive: func(job *console.Job, shell *hivesession.Session) int {
				return new(hiveOptions).prepare(within(job, "hive"), shell)
			},
			OpenPig: func(job *console.Job, config pigsession.Config) (*pigsession.Shell, error) {
				return openPig(within(job, "pig"), config)
			},
		}
	})
}

func openPig(inv *Invocation, config pigsession.Config) (*pigsession.Shell, error) {
	options, err := parsePigOptions(inv)
	if err != nil {
		return nil, err
	}
	config.Properties = options.properties
	if err := options.place(inv, &config); err != nil {
		return nil, err
	}
	shell, err := pigsession.NewShell(inv.Context, config)
	if err == nil {
		_, err = options.bootUp(inv, shell)
	}
	if err != nil {
		shell.Close()
	}
	return shell, err
}

// mentionConsole prints the link if the console is among some services. The link is as good as a password for a day, so only a terminal gets it unasked.
func (inv *Invocation) mentionConsole(services ...string) {
	switch {
	case !slices.Contains(services, console.Name):
	case !showsOnTerminal(inv.Stdout):
		fmt.Fprintln(inv.Stdout, "To open the console, get a link from: sengi serve --link")
	default:
		if link, err := console.Link(inv.Settings.Home); err != nil {
			diag.Print(inv.Stderr, err)
		} else if link != "" {
			fmt.Fprintln(inv.Stdout, "Open the console:", link)
		}
	}
}

func printConsoleLink(inv *Invocation) int {
	link, err := console.Link(inv.Settings.Home)
	if err == nil && link == "" {
		err = diag.Errorf("the console is not running").WithHint("`sengi serve --background console` starts it.")
	}
	if err != nil {
		return inv.Fail(err, 1)
	}
	fmt.Fprintln(inv.Stdout, link)
	return 0
}
