package hivesession

import (
	"errors"
	"fmt"
	"io"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
)

// parts names a job's files as Hive's tasks do.
type parts struct {
	commit *storage.Commit
	// folder is "", or a path inside the commit that ends in a slash.
	folder string
	files  *serde.Files
	// change, if set, keeps the names of several sinks apart.
	change *change
	// tally, if set, counts the rows.
	tally *tally
}

func (parts) HasSeparateFiles() {}

func (p parts) Create(task int) (io.WriteCloser, error) {
	if p.files.SkipEmpty {
		return &sparsePart{create: func() (io.WriteCloser, error) { return p.create(task) }}, nil
	}
	return p.create(task)
}

// claimName is called once for a task.
func (p parts) claimName(task int) (string, error) {
	name := fmt.Sprintf("%s%06d_0%s", p.folder, task, p.files.Suffix)
	if p.change == nil {
		return name, nil
	}
	return p.change.claimName(p.commit, name)
}

func (p parts) Location() string { return p.commit.Target() }

func (p parts) Entrust(_ string, task int) (session.Entrusted, error) {
	name, err := p.claimName(task)
	part := session.Entrusted{Commit: p.commit, Name: name, Codec: p.files.Codec, SkipEmpty: p.files.SkipEmpty}
	if p.tally != nil {
		part.Count = func(rows, lineBytes, _ int64) {
			p.tally.rows.Add(rows)
			p.tally.bytes.Add(lineBytes)
		}
	}
	return part, err
}

func (p parts) create(task int) (io.WriteCloser, error) {
	name, err := p.claimName(task)
	if err != nil {
		return nil, err
	}
	file, err := p.commit.Create(name)
	if err == nil {
		file, err = p.files.Codec.Wrap(file)
	}
	if err == nil && p.tally != nil {
		file = talliedPart{file, p.tally}
	}
	return file, err
}

// writeFolder stages what fill makes, and has publish commit it. Until then the old data is untouched.
func (s *statement) writeFolder(uri string, overwrite bool, fill, publish func(*storage.Commit) error) error {
	commit, err := s.begin(uri, overwrite)
	if err != nil {
		return err
	}
	if err = fill(commit); err == nil {
		err = publish(commit)
	}
	return errors.Join(err, commit.Abort())
}

func (s *statement) begin(uri string, overwrite bool) (*storage.Commit, error) {
	if !overwrite {
		return s.Storage.Begin(uri, storage.Append)
	}
	if err := s.protectTablesUnder(uri); err != nil {
		return nil, err
	}
	return s.Storage.Begin(uri, storage.Overwrite)
}

// protectTablesUnder refuses to overwrite a folder that holds the folders of tables.
func (s *statement) protectTablesUnder(uri string) error {
	inside, err := s.catalog.TablesUnder(s.ctx, uri)
	if len(inside) > 0 {
		return diag.Errorf("will not overwrite %s, which holds the table %s", uri, inside[0]).WithHint("Name a folder that holds only this statement's data.")
	}
	return err
}

// writeTable fills a table or, unless partition is "", one of its partitions.
func (s *statement) writeTable(table *catalog.Table, partition string, overwrite bool, fill func(*storage.Commit) error) error {
	return s.change(func(c *change) error {
		folder, err := c.folder(table, partition, overwrite)
		if err != nil {
			return err
		}
		commit, err := c.commitTo(folder.Location, overwrite)
		if err != nil {
			return err
		}
		return fill(commit)
	})
}

// target locks a table against other writers, and opens it for a write.
func (s *statement) target(name syntax.TableName) (*serde.Table, error) {
	definition, err := s.tableForChange(name)
	if err != nil {
		return nil, err
	}
	return s.open(name, definition)
}

// tableForChange locks a table against other writers, and looks it up.
func (s *statement) tableForChange(name syntax.TableName) (*catalog.Table, error) {
	return s.kindForChange(name, catalog.Managed)
}

func (s *statement) resolve(written *syntax.Text, local bool) (string, error) {
	files := s.Storage
	if local {
		files = files.Local()
	}
	if written.Value == "" {
		return "", s.failed(hive.RejectedAtCompiling, written, diag.Errorf("the path is empty"))
	}
	uri, err := files.Resolve(written.Value)
	if err == nil && local && !storage.IsLocal(uri) {
		err = diag.Errorf("LOCAL needs a local path, but this is %s", uri)
	}
	return uri, s.failed(hive.RejectedAtCompiling, written, err)
}
