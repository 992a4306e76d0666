package cli

import (
	"fmt"
	"os"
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

// printConsoleLinkFor does so if the console is among some services. It keeps the link,
// which is as good as a password for a day, out of the log of a service in the background.
func (inv *Invocation) printConsoleLinkFor(services ...string) {
	if !slices.Contains(services, console.Name) {
		return
	}
	if file, ok := inv.Stdout.(*os.File); ok {
		own, _ := file.Stat()
		if log, err := os.Stat(daemon.LogPath(inv.Settings.Home, console.Name)); err == nil && os.SameFile(own, log) {
			return
		}
	}
	if link, err := console.Link(inv.Settings.Home); err != nil {
		diag.Print(inv.Stderr, err)
	} else if link != "" {
		fmt.Fprintln(inv.Stdout, "Open the console:", link)
	}
}
