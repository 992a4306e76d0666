package hivesession

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// An export is a folder with the definitions in one file. A table's files lie in exportedData, and a partition's under its name.
const (
	exportedDefinitions = "_metadata"
	exportedData        = "data"
	maxDefinitionsBytes = 1 << 30
)

// exportPath resolves a path as EximUtil does, for an export and for a LOCATION.
func (s *statement) exportPath(written *syntax.Text) (string, error) {
	path := *written
	if dir, ok := s.lookUp("system:test.tmp.dir"); ok && s.flag(hive.TestMode) && !strings.HasPrefix(storage.PathOf(path.Value), "/") {
		path.Value = dir + "/" + path.Value
	}
	return s.resolve(&path, false)
}

// requireEmpty lets a folder be missing, or hold hidden files.
func (s *statement) requireEmpty(at syntax.Node, uri string) error {
	if !s.exists(uri) {
		return nil
	}
	entries, err := s.Storage.List(uri)
	if slices.ContainsFunc(entries, func(entry storage.Entry) bool {
		return !storage.IsHidden(entry.Name()) || entry.Name() == exportedDefinitions
	}) {
		err = diag.Errorf("%s already holds files", uri).WithHint("Nothing is overwritten here. Delete them, or name another place.")
	}
	return s.failed(hive.RejectedAtCompiling, at, err)
}

// copyFolder adds the files in and below a folder to a commit, with a prefix before their names.
func (s *statement) copyFolder(commit *storage.Commit, folder, prefix string) error {
	files, err := s.dataFiles(folder)
	for i := 0; err == nil && i < len(files); i++ {
		err = errors.Join(commit.Copy(files[i].URI, prefix+strings.TrimPrefix(files[i].URI, folder+"/")), s.ctx.Err())
	}
	return err
}

func (s *statement) export(node *syntax.Export) error {
	definition, err := s.Table(node.Table)
	if err != nil {
		return err
	}
	if definition.Kind != catalog.Managed && definition.Kind != catalog.External {
		return s.failed(hive.RejectedAtCompiling, node.Table, diag.Errorf("%s is a view, and only tables are exported", definition.FullName()))
	}
	table, errTable := s.open(node.Table, definition)
	uri, errPath := s.exportPath(node.To)
	if err := cmp.Or(errTable, errPath, s.needsFiles(hive.RejectedAtCompiling, node.Table, definition, "Copy it to a plain table first.")); err != nil {
		return err
	}
	var partitions []catalog.Partition
	folders := []catalog.Partition{{Name: exportedData, Location: table.Storage.Location}}
	if len(table.Keys) > 0 || node.Partition.Keys != nil {
		partitions, err = s.namedPartitions(table, node.Partition)
		folders = partitions
	}
	if err := cmp.Or(err, s.requireEmpty(node.To, uri)); err != nil {
		return err
	}
	if definition.Commits() != nil {
		return s.failed(hive.RejectedAtCompiling, node.Table, syntax.Refusal("EXPORT of a metastore's transactional table").WithHint("Copy it with `sengi migrate` first."))
	}
	for _, folder := range folders {
		if err := s.checkReach(definition, folder.Location); err != nil {
			return err
		}
	}
	if table.HasSchema() {
		definition.Columns = table.Declared()
	}
	err = s.writeFolder(uri, false, func(commit *storage.Commit) error {
		for _, folder := range folders {
			if err := s.copyFolder(commit, folder.Location, folder.Name+"/"); err != nil {
				return err
			}
		}
		file, err := commit.Create(exportedDefinitions)
		if err != nil {
			return err
		}
		_, err = file.Write(catalog.EncodeExport(definition, partitions))
		return errors.Join(err, file.Close())
	}, (*storage.Commit).Commit)
	// Hive's IMPORT wants a folder even where there are no files.
	for i := 0; err == nil && i < len(folders); i++ {
		err = s.Storage.MkdirAll(storage.Join(uri, folders[i].Name))
	}
	return err
}

// readExport gives partitions the locations of their exported files. A table with no keys gets one, of no name, for its own.
func (s *statement) readExport(written *syntax.Text) (*catalog.Table, []catalog.Partition, error) {
	uri, err := s.exportPath(written)
	if err != nil {
		return nil, nil, err
	}
	name := storage.Join(uri, exportedDefinitions)
	if !s.exists(name) {
		return nil, nil, s.failed(hive.RejectedAtCompiling, written, s.Storage.Missing(name))
	}
	text, err := s.readStart(name, maxDefinitionsBytes)
	if err != nil {
		return nil, nil, err
	}
	table, partitions, err := catalog.DecodeExport(text)
	if err != nil {
		return nil, nil, s.failed(hive.RejectedAtCompiling, written, diag.New(diag.BadData, "%s is not what EXPORT TABLE writes: %w", name, err))
	}
	if len(table.PartitionKeys) == 0 {
		return table, []catalog.Partition{{Location: storage.Join(uri, exportedData)}}, nil
	}
	for i := range partitions {
		partitions[i].Location = storage.Join(uri, partitions[i].Name)
	}
	return table, partitions, nil
}

// importTable follows ImportSemanticAnalyzer.
func (s *statement) importTable(node *syntax.Import) error {
	table, sources, err := s.readExport(node.From)
	if err != nil {
		return err
	}
	name := s.qualify(node.Table)
	if name.Table == "" {
		name.Span, name.Table = node.From.Span, table.Name
	}
	table.Database, table.Name, table.Owner, table.Created = name.Database, name.Table, s.Settings.User, time.Now().Unix()
	if table.Kind = catalog.Managed; node.External {
		table.Kind = catalog.External
	}
	if err := errors.Join(s.checkTableName(name), s.lockForChange(name), s.undoDeadMoves()); err != nil {
		return err
	}
	opened, errOpen := s.open(node.From, table)
	location, errLocation := s.defaultLocation(name)
	existing, errExisting := s.catalog.Table(s.ctx, name.Database, name.Table)
	if node.Location != nil && errLocation == nil {
		location, errLocation = s.exportPath(node.Location)
	}
	if err := cmp.Or(errOpen, errLocation, errExisting); err != nil {
		return err
	}
	if node.Partition.Keys != nil {
		wanted, err := s.environment().PartitionName(s.command, node.Partition, opened, node.Partition)
		if sources = slices.DeleteFunc(sources, func(p catalog.Partition) bool { return p.Name != wanted }); len(sources) == 0 || err != nil {
			return s.failed(hive.UnknownPartition, node.Partition, cmp.Or[error](err, diag.Errorf("the export has no such partition")))
		}
	}
	inPlace := node.External && node.Location == nil
	switch {
	case existing != nil:
		if node.Location == nil {
			location = existing.Storage.Location
		}
		if difference := s.importDifference(opened, existing, location); difference != "" {
			return s.failed(hive.RejectedAtCompiling, name, diag.Errorf("the table %s exists, and %s", existing.FullName(), difference).WithHint("Import under another name."))
		}
		if existing, err = s.forChange(name, existing); err != nil {
			return err
		}
		return s.importFiles(name, existing, false, sources, location, inPlace)
	case inPlace && len(table.PartitionKeys) == 0:
		location = sources[0].Location
	}
	table.Storage.Location = location
	return s.importFiles(name, table, true, sources, location, inPlace)
}

// importDifference says why an export cannot go into a table, or is "".
func (s *statement) importDifference(exported *serde.Table, definition *catalog.Table, location string) string {
	existing, err := serde.Open(definition, s)
	switch {
	case definition.View != nil:
		return "is a view"
	case err != nil:
		return err.Error()
	case exported.Kind == catalog.External && (len(existing.Keys) == 0 || existing.Kind != catalog.External):
		return "IMPORT EXTERNAL only adds partitions to an external table"
	case len(existing.Keys) == 0 && location != existing.Storage.Location:
		return "has another location"
	case !sameColumns(exported.Declared(), existing.Declared()) || !sameColumns(exported.PartitionKeys, existing.PartitionKeys):
		return "has other columns or partition keys"
	case !exported.SameFormat(existing):
		return "has another format"
	case !reflect.DeepEqual(exported.Buckets, existing.Buckets):
		return "has other buckets"
	}
	return ""
}

// importFiles copies the sources to their folders under a location, unless they stay in place, and then records them.
func (s *statement) importFiles(at syntax.Node, table *catalog.Table, create bool, sources []catalog.Partition, location string, inPlace bool) (err error) {
	change := catalog.Change{Table: table, Create: create}
	for _, source := range sources {
		if !inPlace {
			source.Location = storage.Join(location, source.Name)
			err = cmp.Or(s.clearUnclaimed(source.Location), s.requireEmpty(at, source.Location))
		}
		if source.Name != "" {
			err, change.Add = cmp.Or(err, s.checkNewPartition(at, table, source.Name)), append(change.Add, source)
		}
		if err != nil {
			return err
		}
	}
	if inPlace {
		if err := s.Storage.MkdirAll(table.Storage.Location); err != nil {
			return err
		}
		return s.apply(change)
	}
	// Each folder that the catalog does not have yet is marked, so that a rerun after a kill clears it.
	marked := create || len(change.Add) > 0
	return s.writeFolder(location, false, func(commit *storage.Commit) (err error) {
		for i := 0; err == nil && i < len(sources); i++ {
			prefix := strings.TrimPrefix(sources[i].Name+"/", "/")
			if err = s.copyFolder(commit, sources[i].Location, prefix); err == nil && marked && !s.exists(storage.Join(location, prefix)) {
				err = markUnclaimed(commit, prefix)
			}
		}
		return err
	}, func(commit *storage.Commit) error {
		return s.exclusively(table, func() (err error) {
			if err = commit.Commit(); err == nil && marked {
				err = s.catalog.Apply(s.ctx, change)
			}
			for i := 0; err == nil && i < len(sources); i++ {
				err = s.removeMark(storage.Join(location, sources[i].Name))
			}
			return err
		})
	})
}

func markUnclaimed(commit *storage.Commit, prefix string) error {
	mark, err := commit.Create(prefix + unclaimedMark)
	if err != nil {
		return err
	}
	return mark.Close()
}
