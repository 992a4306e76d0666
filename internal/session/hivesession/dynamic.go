package hivesession

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
)

// The guards on an INSERT with dynamic partitions, beside mostPartitions. Each holds only if a script sets it.
const (
	mostPartitionsOfTask = "hive.exec.max.dynamic.partitions.pernode"
	mostFiles            = "hive.exec.max.created.files"
	needsPartitions      = "hive.error.on.empty.partition"
)

// defaultMostPartitions bounds the partitions of one INSERT unless mostPartitions is set.
const defaultMostPartitions = 100_000

// tableOutput takes the rows of one sink that writes a table, into one folder or into those that the rows name.
type tableOutput struct {
	*change
	table              *catalog.Table
	job                *hive.Job
	overwrite, implied bool
	// listed, if set, holds the partitions that are written. A row's one key is a place in it.
	listed []catalog.Partition
	byName map[string]*partitionOutput
	// perTask counts the partitions that each task has written to.
	perTask map[int]int
}

type partitionOutput struct {
	parts
	// written holds the tasks that have made a file.
	written map[int]bool
}

func (c *change) tableOutput(table *catalog.Table, job *hive.Job, overwrite bool) *tableOutput {
	return &tableOutput{change: c, table: table, job: job, overwrite: overwrite, byName: map[string]*partitionOutput{}, perTask: map[int]int{}}
}

func (s *statement) limit(key string) int {
	limit, _ := strconv.Atoi(s.Property(key))
	return limit
}

// staticName is the partition that the statement names in full, or "" for a table that has none.
func (o *tableOutput) staticName() string {
	return catalog.PartitionName(o.table.PartitionKeys, o.job.StaticValues)
}

func (o *tableOutput) isStatic() bool { return len(o.job.StaticValues) == len(o.table.PartitionKeys) }

// stage prepares a folder for files. Partitions that only add to the table's folder share one commit.
func (o *tableOutput) stage(name string) error {
	folder, err := o.folder(o.table, name, o.overwrite)
	if err != nil {
		return err
	}
	folder.reshaped, folder.tally.byJob = true, true
	if !o.overwrite {
		if err := o.checkMutable(o.table, folder.Location); err != nil {
			return err
		}
	}
	uri, overwrite, inside := folder.Location, o.overwrite, ""
	if !o.isStatic() && uri == storage.Join(o.table.Storage.Location, name) {
		if _, absent := o.Storage.Stat(uri); !overwrite || absent != nil {
			uri, overwrite, inside = o.table.Storage.Location, false, name+"/"
		}
	}
	commit, err := o.commitTo(uri, overwrite)
	o.byName[name] = &partitionOutput{parts: parts{commit, inside, o.job.Files, o.change, &folder.tally}, written: map[int]bool{}}
	return err
}

func (*tableOutput) HasSeparateFiles() {}

// Create is for a static output.
func (o *tableOutput) Create(task int) (io.WriteCloser, error) {
	return o.CreateIn(o.staticName(), task)
}

// Folder is the name of a partition. In a skewed table, a level for each skewed column follows.
func (o *tableOutput) Folder(keys [][]byte) (string, error) {
	if !o.job.Skewed {
		return o.partitionName(keys)
	}
	name, err := o.partitionName(keys[:len(keys)-1])
	return path.Join(name, string(keys[len(keys)-1])), err
}

func (o *tableOutput) partitionName(keys [][]byte) (string, error) {
	if o.listed != nil && len(keys) > 0 {
		place, err := strconv.Atoi(string(keys[0]))
		return o.listed[place].Name, err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	values := slices.Clone(o.job.StaticValues)
	for _, key := range keys {
		values = append(values, cmp.Or(string(key), o.Property(hive.DefaultPartitionName)))
	}
	name := catalog.PartitionName(o.table.PartitionKeys, values)
	if o.byName[name] != nil {
		return name, nil
	}
	if most := cmp.Or(o.limit(mostPartitions), defaultMostPartitions); len(o.byName) >= most {
		return "", tooManyPartitions(most, mostPartitions)
	}
	return name, o.stage(name)
}

func tooManyPartitions(most int, property string) error {
	return diag.Errorf("the rows belong to more than %d partitions", most).
		WithHint("The last columns of the query are the partition keys. If that is as meant, raise %s.", property)
}

func (o *tableOutput) CreateIn(name string, task int) (io.WriteCloser, error) {
	files, err := o.partsIn(name, task)
	if err != nil {
		return nil, err
	}
	return files.Create(task)
}

func (o *tableOutput) Location() string { return o.table.Storage.Location }

func (o *tableOutput) Entrust(name string, task int) (session.Entrusted, error) {
	files, err := o.partsIn(cmp.Or(name, o.staticName()), task)
	if err != nil {
		return session.Entrusted{}, err
	}
	return files.Entrust("", task)
}

// partsIn notes that a task has a file in a folder.
func (o *tableOutput) partsIn(name string, task int) (parts, error) {
	if o.perTask[task]++; o.listed == nil && !o.isStatic() {
		if most := o.limit(mostPartitionsOfTask); most > 0 && o.perTask[task] > most {
			return parts{}, tooManyPartitions(most, mostPartitionsOfTask)
		}
	}
	inside := ""
	if o.job.Skewed {
		levels := strings.Split(name, "/")
		keys := len(levels) - len(o.table.Skew.Columns)
		name, inside = strings.Join(levels[:keys], "/"), strings.Join(levels[keys:], "/")+"/"
	}
	partition := o.byName[name]
	partition.written[task] = true
	files := partition.parts
	files.folder += inside
	return files, nil
}

// finish gives each partition a file for every bucket, as Hive's joins and samples count on.
func (o *tableOutput) finish() error {
	if len(o.byName) == 0 && !o.implied && o.flag(needsPartitions) {
		return diag.Errorf("the query has no rows, and so fills no partition").WithHint("SET %s=false allows that.", needsPartitions)
	}
	for _, partition := range o.byName {
		for bucket := 0; o.table.Buckets != nil && !o.job.Files.SkipEmpty && bucket < o.table.Buckets.Count; bucket++ {
			if partition.written[bucket] {
				continue
			}
			file, err := partition.Create(bucket)
			if err != nil {
				return err
			}
			if err := errors.Join(o.job.Files.WriteEmpty(file), file.Close()); err != nil {
				return err
			}
		}
	}
	return nil
}
