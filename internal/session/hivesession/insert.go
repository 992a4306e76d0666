package hivesession

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
)

// insertsIntoExternal, if false, keeps INSERT away from external tables.
const insertsIntoExternal = "hive.insert.into.external.tables"

// insert runs one INSERT, or those of a multi-insert as one job and one change.
func (s *statement) insert(nodes ...*syntax.Insert) error {
	tables, err := s.targets(nodes)
	if err != nil {
		return err
	}
	job, err := s.environment().Inserts(s.command, nodes, tables)
	if err != nil {
		return err
	}
	if s.explaining != nil {
		return s.runPlan(job.Plan, nil)
	}
	return s.change(func(c *change) error { return c.runInserts(nodes, tables, job) })
}

// targets locks and opens the tables that INSERTs write, in the order of their names. A directory gives nil.
func (s *statement) targets(nodes []*syntax.Insert) ([]*serde.Table, error) {
	var names []syntax.TableName
	for _, node := range nodes {
		if node.Directory == nil {
			names = append(names, s.qualify(node.Table))
		}
	}
	slices.SortFunc(names, func(a, b syntax.TableName) int {
		return cmp.Or(strings.Compare(a.Database, b.Database), strings.Compare(a.Table, b.Table))
	})
	for _, name := range names {
		if err := s.lockForChange(name); err != nil {
			return nil, err
		}
	}
	tables := make([]*serde.Table, len(nodes))
	for i, node := range nodes {
		if node.Directory != nil {
			continue
		}
		var err error
		if tables[i], err = s.target(node.Table); err != nil {
			return nil, err
		}
		if tables[i].Kind == catalog.External && strings.EqualFold(s.Property(insertsIntoExternal), "false") {
			return nil, s.failed(hive.ExternalInsert, node.Table, diag.Errorf("%s is external, and %s is false", tables[i].FullName(), insertsIntoExternal))
		}
	}
	return tables, nil
}

func (c *change) runInserts(nodes []*syntax.Insert, tables []*serde.Table, job *hive.Job) error {
	outputs := make([]session.Output, len(nodes))
	for i, node := range nodes {
		var err error
		if node.Directory != nil {
			outputs[i], err = c.directoryOutput(node, job.Parts[i])
			err = c.failed(hive.TaskFailed, node.Directory, err)
		} else {
			outputs[i], err = c.insertOutput(node, tables[i].Table, job.Parts[i])
			err = c.failed(hive.TaskFailed, node.Table, err)
		}
		if err != nil {
			return err
		}
	}
	if err := c.printHeader(job.Header...); err != nil {
		return err
	}
	return c.runParts(job.Parts, outputs)
}

func (c *change) directoryOutput(node *syntax.Insert, job *hive.Job) (session.Output, error) {
	uri, err := c.resolve(node.Directory, node.Local)
	if err != nil {
		return nil, err
	}
	if c.commits[commitKey{uri, true}] != nil {
		return nil, c.overwrittenTwice(node.Directory, uri)
	}
	commit, err := c.commitTo(uri, true)
	return parts{commit: commit, files: job.Files, change: c}, err
}

func (s *statement) overwrittenTwice(at syntax.Node, what string) error {
	return s.failed(hive.OutputRepeated, at, diag.Errorf("the statement overwrites %s twice", what).WithHint("Join the two queries with UNION ALL."))
}

// insertOutput returns nil if the INSERT is to write no files.
func (c *change) insertOutput(node *syntax.Insert, table *catalog.Table, job *hive.Job) (session.Output, error) {
	if serde.InHBase(table) {
		return nil, c.forgetStatistics(table)
	}
	output := c.tableOutput(table, job, node.Overwrite)
	if output.implied = node.Implied; !output.isStatic() {
		return output, nil
	}
	name := output.staticName()
	if node.IfNotExists {
		if existing, err := c.catalog.Partition(c.ctx, table, name); existing != nil || err != nil {
			return nil, err
		}
	}
	folder, err := c.folder(table, name, false)
	if err != nil {
		return nil, err
	}
	if node.Overwrite && folder.replaced {
		return nil, c.overwrittenTwice(node.Table, strings.TrimSpace(table.FullName()+" "+name))
	}
	return output, output.stage(name)
}

// checkMutable refuses to add to a folder of an immutable table that has data.
func (s *statement) checkMutable(table *catalog.Table, uri string) error {
	if !strings.EqualFold(table.Properties["immutable"], "true") {
		return nil
	}
	if files, err := s.Storage.Inputs(uri, storage.InputOptions{Literal: true, Recursive: true}); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if len(files) == 0 {
		return nil
	}
	return hive.Failed(hive.ImmutableTable, s.command.Whole(),
		diag.Errorf("%s is immutable, and already has data in %s", table.FullName(), uri).WithHint("INSERT OVERWRITE may replace it."))
}

// runParts runs jobs of one sink each as one plan. It leaves out those that write files and whose output is nil.
func (c *change) runParts(jobs []*hive.Job, outputs []session.Output) error {
	whole, byTarget := *jobs[0].Plan, map[string]session.Output{}
	whole.Sinks = nil
	for i, job := range jobs {
		if sink := job.Plan.Sinks[0]; outputs[i] != nil || sink.Table != nil {
			whole.Sinks, byTarget[sink.Target] = append(whole.Sinks, sink), outputs[i]
		}
	}
	if len(whole.Sinks) == 0 {
		return nil
	}
	err := c.runPlan(&whole, byTarget)
	for _, output := range outputs {
		if table, ok := output.(*tableOutput); ok && err == nil {
			err = table.finish()
		}
	}
	return hive.Failed(hive.JobFailed, c.command.Whole(), err)
}

// replacing returns the output of a job that gives all the rows of some partitions, or of a table that has none.
func (c *change) replacing(table *serde.Table, partitions []catalog.Partition, job *hive.Job) (session.Output, error) {
	output := c.tableOutput(table.Table, job, true)
	output.listed = partitions
	owners := map[string]string{}
	for _, partition := range partitions {
		// Each would write all the folder's rows.
		if other, shared := owners[partition.Location]; shared {
			return nil, diag.Errorf("the partitions %s and %s share the folder %s, so their rows cannot be written again", other, partition.Name, partition.Location).
				WithHint("Drop one of them first. The files stay for the other.")
		}
		owners[partition.Location] = partition.Name
		if err := output.stage(partition.Name); err != nil {
			return nil, err
		}
		if err := c.keepOriginals(table, partition.Name); err != nil {
			return nil, err
		}
	}
	return output, nil
}

// rewrite stages the rows of some partitions, or of the one called "", as plain files in the table's shape.
func (c *change) rewrite(at syntax.Node, definition *catalog.Table, partitions []catalog.Partition) error {
	table, err := c.open(at, definition)
	if err != nil {
		return err
	}
	job, err := c.environment().Rewrite(c.command, at, table, partitions)
	if err != nil {
		return err
	}
	output, err := c.replacing(table, partitions, job)
	if err != nil {
		return err
	}
	return c.runParts([]*hive.Job{job}, []session.Output{output})
}

// claimName gives a file another name if one of the statement's other sinks has taken this one.
func (c *change) claimName(commit *storage.Commit, name string) (string, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if most := c.limit(mostFiles); most > 0 && len(c.names) >= most {
		return "", diag.Errorf("the statement makes more than %d files", most).WithHint("If that is as meant, raise %s.", mostFiles)
	}
	unused := name
	for n := 1; c.names[stagedName{commit, unused}]; n++ {
		unused = storage.CopyName(name, n)
	}
	c.names[stagedName{commit, unused}] = true
	return unused, nil
}
