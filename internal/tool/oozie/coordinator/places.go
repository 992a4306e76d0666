package coordinator

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

// Places is where datasets lie: in storage, or in the catalog.
type Places struct {
	Files    *storage.Namespace
	Settings *settings.Settings
}

// Exists reports whether there is a file or a folder at a URI, or a partition that has all its values.
func (p Places) Exists(ctx context.Context, uri string) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if isPartition(uri) {
		return p.hasPartition(ctx, uri)
	}
	_, err := p.Files.Stat(uri)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func (p Places) hasPartition(ctx context.Context, uri string) (bool, error) {
	wanted, err := parsePartition(uri)
	if err != nil {
		return false, err
	}
	tables := catalog.Joined(p.Settings, p.Files)
	defer tables.Close()
	table, err := tables.Table(ctx, strings.ToLower(wanted.database), strings.ToLower(wanted.table))
	if table == nil || len(wanted.keys) == 0 {
		return table != nil, err
	}
	partitions, err := tables.PartitionNames(ctx, table)
	for i, key := range wanted.keys {
		at := slices.IndexFunc(table.PartitionKeys, func(column catalog.Column) bool { return strings.EqualFold(column.Name, key) })
		if at < 0 {
			return false, diag.Errorf("%s is not partitioned by %s", table.FullName(), key)
		}
		partitions = slices.DeleteFunc(partitions, func(other catalog.Partition) bool { return other.Values()[at] != wanted.values[i] })
	}
	return len(partitions) > 0, err
}

// Clean deletes the outputs of actions that are about to be rerun. It deletes nothing if it must refuse any.
func (p Places) Clean(actions []*Action) error {
	var doomed []string
	for _, action := range actions {
		for _, output := range action.Outputs {
			if !output.Keep {
				doomed = append(doomed, output.URIs...)
			}
		}
	}
	for _, uri := range doomed {
		if isPartition(uri) {
			return appfile.Errorf("E0907", "a rerun does not drop the partition %s", uri).WithHint("Drop it with hive, and rerun with -nocleanup.")
		}
		if err := p.Files.MayDelete(uri); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, uri := range doomed {
		if err := p.Files.Remove(uri); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
