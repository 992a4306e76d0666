package hivesession

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// change is all that one statement writes. Readers see all of it or none, also after a kill.
type change struct {
	*statement
	// mutex is held by the outputs of a job, whose sinks may run side by side.
	mutex sync.Mutex
	// commits are by their folders. Those that replace one are published before those that add to one.
	commits map[commitKey]*storage.Commit
	// names holds the files that jobs have made.
	names  map[stagedName]bool
	tables []*changedTable
	// innermost holds folders that are known to have no table or partition inside them.
	innermost map[string]bool
	shelves   storage.Shelves
}

type commitKey struct {
	uri       string
	overwrite bool
}

type stagedName struct {
	commit *storage.Commit
	name   string
}

// changedTable is a table that a change writes to.
type changedTable struct {
	*catalog.Table
	// folders are by the partition's name. A table without partitions has one, under "".
	folders map[string]*changedFolder
	// recorded, once many folders are written, holds all the partitions that the catalog has.
	recorded map[string]*catalog.Partition
}

// manyFolders is the number from which one look at the whole table costs less than a look for each.
const manyFolders = 16

// partition returns nil if the catalog has none of that name.
func (c *change) partition(table *changedTable, name string) (*catalog.Partition, error) {
	if len(table.folders) < manyFolders {
		return c.catalog.Partition(c.ctx, table.Table, name)
	}
	if table.recorded == nil {
		all, err := c.allPartitions(table.Table)
		inside, errInside := c.catalog.TablesUnder(c.ctx, table.Storage.Location)
		if err := errors.Join(err, errInside); err != nil {
			return nil, err
		}
		table.recorded = map[string]*catalog.Partition{}
		tidy := !slices.ContainsFunc(inside, func(owner string) bool { return owner != table.FullName() })
		for i, partition := range all {
			table.recorded[partition.Name] = &all[i]
			tidy = tidy && partition.Location == storage.Join(table.Storage.Location, partition.Name)
		}
		for i := 0; tidy && i < len(all); i++ {
			c.innermost[all[i].Location] = true
		}
	}
	return table.recorded[name], nil
}

// changedFolder is a partition, or a whole table that has none.
type changedFolder struct {
	catalog.Partition
	// isNew is set for a partition that the catalog lacks.
	isNew bool
	// replaced says that the old files go. reshaped says that a partition takes its table's shape.
	replaced, reshaped bool
	// keepsOriginals says that the old files must outlive a rewriting of their rows.
	keepsOriginals bool
	tally          tally
}

// change has fill stage what a statement writes, and publishes it. The tables must be locked for a change.
func (s *statement) change(fill func(*change) error) (err error) {
	c := &change{statement: s, commits: map[commitKey]*storage.Commit{}, names: map[stagedName]bool{}, innermost: map[string]bool{}}
	defer func() {
		for _, commit := range c.commits {
			err = errors.Join(err, commit.Abort())
		}
	}()
	if err := fill(c); err != nil || s.explaining != nil {
		return err
	}
	for _, table := range c.tables {
		if err := c.prepareToAdd(table); err != nil {
			return err
		}
	}
	return c.publish()
}

// commitTo returns the one commit that replaces a folder, or the one that adds to it.
func (c *change) commitTo(uri string, overwrite bool) (commit *storage.Commit, err error) {
	key := commitKey{uri, overwrite}
	if c.commits[key] == nil {
		if overwrite && c.innermost[uri] {
			commit, err = c.Storage.BeginOnShelf(uri, &c.shelves)
		} else {
			commit, err = c.begin(uri, overwrite)
		}
		if err != nil {
			return nil, err
		}
		c.commits[key] = commit
	}
	return c.commits[key], nil
}

// folder notes a write to a partition or, if that is "", to a table that has none.
func (c *change) folder(table *catalog.Table, partition string, overwrite bool) (*changedFolder, error) {
	place := slices.IndexFunc(c.tables, func(other *changedTable) bool { return other.Name == table.Name && other.Database == table.Database })
	if place < 0 {
		place, c.tables = len(c.tables), append(c.tables, &changedTable{Table: table, folders: map[string]*changedFolder{}})
	}
	folder := c.tables[place].folders[partition]
	if folder == nil {
		folder = &changedFolder{Partition: catalog.Partition{Name: partition, Location: storage.Join(table.Storage.Location, partition)}}
		if partition != "" {
			existing, err := c.partition(c.tables[place], partition)
			if err != nil {
				return nil, err
			}
			if folder.isNew, folder.Created = existing == nil, time.Now().Unix(); existing != nil {
				folder.Partition = *existing
			}
			if err := c.checkWritablePartition(table, folder.Partition, folder.isNew); err != nil {
				return nil, err
			}
		}
		c.tables[place].folders[partition] = folder
	}
	folder.replaced, folder.reshaped = folder.replaced || overwrite, folder.reshaped || overwrite
	return folder, nil
}

// prepareToAdd writes afresh the old rows of each folder that could not be read together with the files being added:
// one whose partition is about to take another format, and one that holds the folders of Hive's transactions.
func (c *change) prepareToAdd(table *changedTable) error {
	var stale []catalog.Partition
	at, transactional := syntax.Span{End: len(c.command.Text)}, table.Transactional()
	for _, name := range slices.Sorted(maps.Keys(table.folders)) {
		folder := table.folders[name]
		converted := folder.reshaped && !sameFormat(folder.Shape, table.Table)
		if folder.replaced || !converted && (!transactional || !c.holdsFolders(folder.Location)) {
			continue
		}
		stale, folder.keepsOriginals = append(stale, folder.Partition), converted || table.Kind == catalog.External
	}
	if len(stale) == 0 {
		return nil
	}
	return c.rewrite(at, table.Table, stale)
}

func sameFormat(shape *catalog.Shape, table *catalog.Table) bool {
	return shape == nil || shape.Storage.InputFormat == table.Storage.InputFormat && shape.Storage.SerDe == table.Storage.SerDe &&
		maps.Equal(shape.Storage.SerDeProperties, table.Storage.SerDeProperties) && serde.ReadsAdded(shape, table.Columns)
}

func (s *statement) holdsFolders(uri string) bool {
	// What cannot be listed may hold some.
	entries, err := s.Storage.List(uri)
	return err != nil && !errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(entries, func(entry storage.Entry) bool { return entry.IsDir && !storage.IsHidden(entry.Name()) })
}

// records returns what the catalog must learn once the files are in place.
func (c *change) records() (records []catalog.Change) {
	for _, table := range c.tables {
		record, shape := catalog.Change{Table: table.Table, Altered: c.noteWrites(table)}, table.Shape()
		for _, name := range slices.Sorted(maps.Keys(table.folders)) {
			folder := table.folders[name]
			reshaped := folder.reshaped && folder.Shape != nil && !reflect.DeepEqual(folder.Shape, shape)
			if reshaped {
				// As in Hive, a partition keeps its columns, and they are what its new files are read with.
				kept := *shape
				kept.Columns = folder.Columns
				if folder.Shape = &kept; !serde.ReadsAdded(&kept, table.Columns) {
					folder.Shape = nil
				}
			}
			if !folder.isNew && name != "" {
				record.Drop = append(record.Drop, folder.Partition)
			}
			if name != "" {
				record.Add = append(record.Add, folder.Partition)
			}
		}
		if len(record.Add) > 0 || record.Altered != nil {
			records = append(records, record)
		}
	}
	return records
}

// orderedCommits refuses a folder that would be replaced together with one inside it.
func (c *change) orderedCommits() ([]*storage.Commit, error) {
	var replacing, adding []*storage.Commit
	for key, commit := range c.commits {
		for uri := key.uri; storage.Parent(uri) != uri; {
			if uri = storage.Parent(uri); c.commits[commitKey{uri, true}] != nil {
				return nil, diag.Errorf("the statement would overwrite %s, and write to %s inside it", uri, key.uri)
			}
		}
		if key.overwrite {
			replacing = append(replacing, commit)
		} else {
			adding = append(adding, commit)
		}
	}
	return append(replacing, adding...), nil
}

// trashOld is for the folders of tables. Hive has no trash for INSERT OVERWRITE DIRECTORY.
func (c *change) trashOld() error {
	for _, table := range c.tables {
		for _, folder := range table.folders {
			if commit := c.commits[commitKey{folder.Location, true}]; commit != nil && !skipsTrash(table.Table) {
				if err := commit.TrashOld(c.Property(storage.TrashInterval)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *change) publish() error {
	commits, err := c.orderedCommits()
	if err != nil || len(commits) == 0 {
		return err
	}
	if err := c.trashOld(); err != nil {
		return err
	}
	records := c.records()
	note, err := noteOf(records)
	if err != nil {
		return err
	}
	tables := make([]*catalog.Table, len(c.tables))
	for i, table := range c.tables {
		tables[i] = table.Table
	}
	return c.exclusivelyAll(tables, func() error {
		return c.Storage.CommitAll(commits, note, func() error { return errors.Join(c.noteAllFiles(), c.record(records)) })
	})
}

// record makes the changes one table at a time. The note completes them after a kill.
func (s *statement) record(records []catalog.Change) error {
	for _, record := range records {
		if err := s.catalog.Apply(s.ctx, record); err != nil {
			return err
		}
	}
	return nil
}

// notedTable is a catalog.Change in a transaction's note. Its JSON form is stored.
type notedTable struct {
	Database, Name string
	Altered        *catalog.Table `json:",omitempty"`
	Partitions     []notedPartition
}

type notedPartition struct {
	Name, Location string
	Shape          *catalog.Shape `json:",omitempty"`
	Rest           catalog.Partition
}

func noteOf(records []catalog.Change) ([]byte, error) {
	if len(records) == 0 {
		return nil, nil
	}
	tables := []notedTable{}
	for _, record := range records {
		noted := notedTable{Database: record.Table.Database, Name: record.Table.Name, Altered: record.Altered}
		for _, partition := range record.Add {
			noted.Partitions = append(noted.Partitions, notedPartition{partition.Name, partition.Location, partition.Shape, partition})
		}
		if !record.Table.Temporary {
			tables = append(tables, noted)
		}
	}
	return json.Marshal(tables)
}

// settle records what a killed statement had put in place. Every lock is followed by it.
func (s *statement) settle() error {
	return s.Storage.Settle(s.ctx, func(note []byte) error {
		var tables []notedTable
		err := json.Unmarshal(note, &tables)
		for i := 0; err == nil && i < len(tables); i++ {
			err = s.recordNoted(tables[i])
		}
		return err
	})
}

func (s *statement) recordNoted(noted notedTable) error {
	table, err := s.catalog.PermanentTable(s.ctx, noted.Database, noted.Name)
	// The copy that was being written may have gone with its shadow.
	if table == nil || table.InMetastore() {
		return err
	}
	record := catalog.Change{Table: table, Altered: noted.Altered}
	if noted.Altered != nil {
		record.Altered.Database, record.Altered.Name = noted.Database, noted.Name
	}
	for _, partition := range noted.Partitions {
		partition.Rest.Name, partition.Rest.Location, partition.Rest.Shape = partition.Name, partition.Location, partition.Shape
		record.Add = append(record.Add, partition.Rest)
	}
	record.Drop = record.Add
	return s.catalog.Apply(s.ctx, record)
}
