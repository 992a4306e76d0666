package cli

import (
	"cmp"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/cluster/spark"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/state"
)

func doctorCommand() (*cobra.Command, func(*Invocation) int) {
	return &cobra.Command{Use: "doctor", Short: "Show where the data lives, the settings in force and what was found", Args: cobra.NoArgs},
		func(inv *Invocation) int { return withSettings(inv, runDoctor) }
}

// runDoctor creates nothing. It fails if a job would fail for a setting or the state file.
func runDoctor(inv *Invocation) (code int) {
	home, env := inv.Settings.Home, process.Env(inv.Env)
	table := tabwriter.NewWriter(inv.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "sengi %s\n\nData\n", version())
	for _, place := range [][2]string{{"sandbox", home.Sandbox()}, {"state", state.Path(home)}, {"settings", home.Config()}} {
		if _, err := os.Stat(place[1]); err != nil {
			place[1] += " (not created yet)"
		}
		fmt.Fprintf(table, "  %s\t%s\n", place[0], place[1])
	}

	fmt.Fprint(table, "\nSettings\n")
	for _, choice := range inv.Settings.Choices {
		fmt.Fprintf(table, "  %s\t%s (%s)\n", choice.Key, secret.Hide(choice.Value), choice.Origin)
	}
	for _, mount := range inv.Settings.Mounts {
		fmt.Fprintf(table, "  mount\t%s -> %s\n", mount.Prefix, mount.Target)
	}
	if debug := env.Get("SENGI_DEBUG"); debug != "" {
		fmt.Fprintf(table, "  debug\t%s (SENGI_DEBUG)\n", debug)
	}

	fmt.Fprint(table, "\nOn this machine (the file shell, Pig and Hive need none of these)\n")
	fmt.Fprintf(table, "  Java\t%s\n", cmp.Or(jvm.FindJava(env), "not found"))
	for _, set := range jvm.Sets() {
		folders := jvm.JoinPath(jvm.FindJars(inv.Settings, env, set))
		fmt.Fprintf(table, "  %s's jars\t%s\n", set.Title(), cmp.Or(folders, "not found (`sengi java setup "+string(set)+"` gets them)"))
	}
	fmt.Fprintf(table, "  Spark\t%s\n", cmp.Or(spark.FindSubmit(env), "not found"))
	fmt.Fprintf(table, "  Python 2\t%s\n", cmp.Or(env.Find("python2", "python2.7", "jython"), "not found"))
	engine, engineErr := session.DiagnoseEngine(inv.Settings, inv.Storage, process.Command{Env: env, Dir: inv.Dir})
	if engine != "" {
		fmt.Fprintf(table, "\nThe engine %s\n  %s\n", inv.Settings.Engine, engine)
	}
	if err := table.Flush(); err != nil {
		return inv.Fail(err, 1)
	}

	for _, err := range append(diagnose(inv), engineErr) {
		if err != nil {
			code = inv.Fail(err, 1)
		}
	}
	return code
}

func diagnose(inv *Invocation) []error {
	_, err := inv.Storage.WithDefault(inv.Settings.FS)
	results := []error{err}
	for _, mount := range inv.Settings.Mounts {
		_, err := inv.Storage.Resolve(mount.Prefix)
		results = append(results, err)
	}
	if state.Exists(inv.Settings.Home) {
		db, err := state.Open(inv.Context, inv.Settings.Home)
		if err == nil {
			err = db.Close()
		}
		results = append(results, err)
	}
	return results
}
