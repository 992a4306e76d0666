package hivesession

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
)

// This file has the statements that replace a table's files with others made from them, or with none.

// managed locks and opens a table whose files are Hive's to change.
func (s *statement) managed(name syntax.TableName, verb string) (*serde.Table, error) {
	table, err := s.target(name)
	if err == nil {
		err = s.needsFiles(hive.TruncatesNonNative, name, table.Table, "Use hbase shell.")
	}
	if err == nil && table.Kind != catalog.Managed {
		err = s.failed(hive.RejectedAtCompiling, name, diag.Errorf("%s is not a managed table, so it cannot be %s", table.FullName(), verb))
	}
	return table, err
}

func (s *statement) truncate(node *syntax.Truncate) error {
	table, err := s.managed(node.Table, "truncated")
	if err != nil {
		return err
	}
	if node.Columns != nil {
		return s.truncateColumns(node, table)
	}
	partitions := []catalog.Partition{{Location: table.Storage.Location}}
	if len(table.Keys) > 0 || node.Partition.Keys != nil {
		if partitions, err = s.namedPartitions(table, node.Partition); err != nil {
			return err
		}
	}
	return s.replaceFiles(table.Table, partitions, nil)
}

// replaceFiles overwrites each folder with what fill makes, or without one, with nothing. Readers see all of that or none.
func (s *statement) replaceFiles(table *catalog.Table, partitions []catalog.Partition, fill func(*storage.Commit) error) error {
	return s.change(func(c *change) error {
		for _, partition := range partitions {
			folder, err := c.folder(table, partition.Name, true)
			if err != nil {
				return err
			}
			folder.reshaped, folder.tally.byJob, folder.tally.emptied = false, fill == nil, fill == nil
			commit, err := c.commitTo(folder.Location, true)
			if err == nil && fill != nil {
				err = fill(commit)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// storedFolder is the files of a table or of one partition.
type storedFolder struct {
	catalog.Partition
	// table has the partition's own shape.
	table *serde.Table
	files []format.Input
}

func (s *statement) storedFolder(at syntax.Node, table *serde.Table, spec syntax.PartitionSpec) (folder storedFolder, err error) {
	if folder.Partition, err = s.onePartition(at, table, spec); err != nil {
		return folder, err
	}
	if folder.ArchiveLevel() > 0 {
		return folder, s.failed(hive.RejectedAtCompiling, spec, diag.Errorf("the partition %s is archived", folder.Name))
	}
	if folder.table, err = s.open(at, table.As(folder.Partition)); err != nil {
		return folder, err
	}
	entries, err := s.dataFiles(folder.Location)
	for _, entry := range entries {
		folder.files = append(folder.files, format.Input{URI: entry.URI, Size: entry.Size})
	}
	return folder, err
}

func (s *statement) truncateColumns(node *syntax.Truncate, table *serde.Table) error {
	folder, err := s.storedFolder(node.Table, table, node.Partition)
	if err != nil {
		return err
	}
	if table = folder.table; table.Container != serde.RCFile || table.Transactional() {
		return s.failed(hive.RejectedAtCompiling, node.Table, diag.Errorf("only the columns of RCFiles can be truncated, outside transactions"))
	}
	var blank []int
	for _, name := range node.Columns {
		place := slices.IndexFunc(table.Data, func(c serde.Column) bool { return c.Name == name.Text })
		switch {
		case place < 0:
			return s.failed(hive.InvalidColumn, name, diag.Errorf("the files of %s have no column %s", table.Name, name.Text))
		case table.Buckets != nil && slices.Contains(table.Buckets.Columns, name.Text), table.Skew != nil && table.Skew.Directories && slices.Contains(table.Skew.Columns, name.Text):
			return s.failed(hive.RejectedAtCompiling, name, diag.Errorf("%s decides which file a row is in, so it cannot be truncated", name.Text))
		}
		blank = append(blank, place)
	}
	return s.replaceFiles(table.Table, []catalog.Partition{folder.Partition}, func(commit *storage.Commit) error {
		for _, file := range folder.files {
			spec, err := s.verbatim(table, file)
			if err == nil {
				err = s.copyRows(commit, strings.TrimPrefix(file.URI, folder.Location+"/"), spec, []format.Input{file}, blank)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// concatenate merges the files that lie in one folder and have the same columns.
func (s *statement) concatenate(node *syntax.Concatenate) error {
	table, err := s.managed(node.Table, "concatenated")
	if err != nil {
		return err
	}
	folder, err := s.storedFolder(node.Table, table, node.Partition)
	switch table = folder.table; {
	case err != nil || table.Transactional():
		return err
	case table.Container != serde.RCFile && table.Container != serde.ORC || table.Buckets != nil:
		return s.failed(hive.RejectedAtCompiling, node.Table, diag.Errorf("only ORC files and RCFiles are concatenated, and not those of buckets"))
	}
	type group struct {
		parent string
		spec   serde.Verbatim
		files  []format.Input
	}
	var groups []group
	for _, file := range folder.files {
		spec, err := s.verbatim(table, file)
		if err != nil {
			return err
		}
		parent := strings.TrimPrefix(storage.Parent(file.URI)+"/", folder.Location+"/")
		switch i := slices.IndexFunc(groups, func(g group) bool { return g.parent == parent && reflect.DeepEqual(g.spec, spec) }); {
		case spec.Schema == nil:
		case i < 0:
			groups = append(groups, group{parent, spec, []format.Input{file}})
		default:
			groups[i].files = append(groups[i].files, file)
		}
	}
	return s.replaceFiles(table.Table, []catalog.Partition{folder.Partition}, func(commit *storage.Commit) (err error) {
		made := map[string]int{}
		for i := 0; err == nil && i < len(groups); i++ {
			parent := groups[i].parent
			err = s.copyRows(commit, fmt.Sprintf("%s%06d_0", parent, made[parent]), groups[i].spec, groups[i].files, nil)
			made[parent]++
		}
		return err
	})
}

// verbatim returns the options that read and write a file with its own columns. One of no bytes has no Schema.
func (s *statement) verbatim(table *serde.Table, input format.Input) (spec serde.Verbatim, err error) {
	if input.Size == 0 {
		return spec, nil
	}
	err = container.WithInput(s.Storage.Open, input, func(file container.File) (err error) {
		spec, err = table.Verbatim(file)
		return err
	})
	return spec, err
}

func (s *statement) copyRows(commit *storage.Commit, name string, spec serde.Verbatim, files []format.Input, blank []int) error {
	if spec.Schema == nil || len(files) == 1 && blank == nil {
		return commit.Move(files[0].URI, name)
	}
	err := s.engine.Execute(s.ctx, hive.CopyFiles(spec.Spec, files, blank), map[string]session.Output{hive.Target: namedParts{commit, name}})
	return hive.Failed(hive.JobFailed, s.command.Whole(), err)
}

// namedParts gives its name to the first file, and numbers any others.
type namedParts struct {
	commit *storage.Commit
	name   string
}

func (p namedParts) Create(task int) (io.WriteCloser, error) {
	if task > 0 {
		p.name = storage.CopyName(p.name, task)
	}
	return p.commit.Create(p.name)
}
