package hivesession

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
)

// This file has what a server asks of a session.

// Set is SET for a name such as hivevar:day.
func (s *Session) Set(name, value string) error {
	if strings.Contains(name, "=") {
		return diag.Errorf("%q cannot be a property's name", name)
	}
	return s.set(name + "=" + value)
}

// Overlaid runs something with properties that last only as long as it does.
func (s *Session) Overlaid(properties map[string]string, run func() error) error {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		key := currentName(name)
		if before, was := s.hiveconf[key]; was {
			defer func() { s.hiveconf[key] = before }()
		} else {
			defer delete(s.hiveconf, key)
		}
		if err := s.Set("hiveconf:"+key, properties[name]); err != nil {
			return hive.Failed(hive.RejectedAtCompiling, diag.Position{}, err)
		}
	}
	return run()
}

// MayHaveResult is false for a command that is sure to give a Receiver no columns.
func MayHaveResult(command *syntax.Command) bool {
	if word, rest := command.ShellWord(true); word != "" {
		return word == "dfs" || word == "list" || word == "set" && !strings.Contains(rest, "=")
	}
	node, err := syntax.Parse(command)
	switch node.(type) {
	case *syntax.Use, *syntax.CreateMacro:
		return false
	case *syntax.Explain, *syntax.CheckPartitions:
		return true
	}
	// It may parse once its variables are put in.
	return err != nil || onlyReads(node)
}

// A read-only session is kept so by what it is given, whatever it is asked to run. Its storage is confined, and so takes none of the
// exclusive locks behind which the catalog changes. Its contexts start no programs, its Java pool no JVM, and it has no environment.
// The lists below only refuse early, in plainer words.

func errReadOnly(what string) error {
	return diag.Errorf("this account is read-only, and cannot %s", what)
}

// confined returns the configuration of a read-only session.
func (c Config) confined() Config {
	own := *c.Settings
	own.Engine, own.Login, own.LoginDir = "local", own.User, ""
	c.Storage.Confine()
	c.Settings, c.Host = &own, process.Command{}
	c.ReadScript = func(string) (*diag.Source, error) { return nil, errReadOnly("read the server's local files") }
	return c
}

func (s *Session) restrain(ctx context.Context) context.Context {
	if !s.ReadOnly {
		return ctx
	}
	return process.Forbid(ctx, errReadOnly("run programs"))
}

// repairing runs a repair of what a killed statement left, which a read-only session must be able to do too.
func (s *statement) repairing(repair func() error) error {
	if !s.ReadOnly {
		return repair()
	}
	confined := s.Storage
	s.Storage = storage.New(s.Settings, "", s.Stderr).Reach(drivers.All())
	defer func() { s.Storage = confined }()
	return errors.Join(repair(), s.Storage.Close())
}

// mayRun looks for TRANSFORM, which a view can bring into a query.
func (s *Session) mayRun(p *plan.Plan) (err error) {
	if s.ReadOnly {
		plan.Walk(p, func(node plan.Node) {
			if _, isPipe := node.(*plan.Pipe); isPipe {
				err = errReadOnly("run programs")
			}
		})
	}
	return err
}

func onlyReads(node syntax.Statement) bool {
	switch node := node.(type) {
	case *syntax.Explain:
		return onlyReads(node.Statement)
	case *syntax.Query, *syntax.Use, *syntax.CreateMacro, *syntax.Describe, *syntax.DescribeDatabase, *syntax.DescribeFunction,
		*syntax.Show, *syntax.ShowDatabases, *syntax.ShowFunctions, *syntax.ShowPartitions:
		return true
	}
	return false
}

// isHarmless tells the properties that a read-only session may see and set: not those that name hosts, files, jars and logins.
func isHarmless(key string) bool {
	key = strings.ToLower(key)
	starts := func(starts string) bool {
		return slices.ContainsFunc(strings.Fields(starts), func(start string) bool { return strings.HasPrefix(key, start) })
	}
	return !strings.ContainsAny(key, ".:") || starts("hive. mapred. mapreduce. tez. textinputformat. orc. parquet. avro.") &&
		!starts("hive.metastore. hive.aux. hive.reloadable. hive.zookeeper. hive.server2.authentication")
}

func (v *variables) hides(key string) bool {
	return v.isGuarded && (secret.IsName(key) || !isHarmless(key))
}
