package hbasejob

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/hbase/jobs"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

// bulkMagic starts a bulk file, in which staged mutations follow. It stands in for HFiles, and ends in its version.
const (
	bulkName  = "sengi-hbase-bulk-"
	bulkMagic = bulkName + "1\n"
)

func writeBulkFile(commit *storage.Commit, fill func(io.Writer) error) error {
	file, err := commit.Create("part-r-00000")
	if err != nil {
		return err
	}
	if _, err = io.WriteString(file, bulkMagic); err == nil {
		err = fill(file)
	}
	return errors.Join(err, file.Close())
}

// checkTarget checks the table that a job writes. For a bulk load, it may be missing unless create.table says no.
func (j *job) checkTarget(families []string, bulk bool) (missing bool, err error) {
	if bulk && strings.EqualFold(j.Get("create.table", "yes"), "yes") {
		if _, err := j.client.Table(j.Context, j.table); errors.Is(err, hbase.TableNotFound) {
			return true, nil
		}
	}
	return false, jobs.Check(j.Context, j.client, j.table, families, true)
}

// completeBulkLoad reads all files before it loads any, and then deletes them, as HBase moves its own.
func completeBulkLoad(j *job, args []string) error {
	j.useTable(args[1])
	files, err := j.Storage.Inputs(args[0], storage.InputOptions{Recursive: true})
	if err != nil {
		return err
	} else if len(files) == 0 {
		diag.Print(j.Host.Stderr, diag.New(diag.Warning, "%s has no files to load", args[0]))
		return nil
	}
	var families []string
	for _, file := range files {
		err := j.readBulkFile(file.URI, func(staged io.Reader) error {
			found, err := jobs.Verify(staged)
			families = append(families, found...)
			return err
		})
		if err != nil {
			return err
		}
	}
	slices.Sort(families)
	families = slices.Compact(families)
	missing, err := j.checkTarget(families, true)
	if missing {
		err = jobs.Create(j.Context, j.client, j.table, families)
	}
	for i := 0; i < len(files) && err == nil; i++ {
		if err = j.readBulkFile(files[i].URI, j.send); err == nil {
			err = j.Storage.Remove(files[i].URI)
		}
	}
	return err
}

func (j *job) readBulkFile(uri string, read func(io.Reader) error) error {
	file, err := j.Storage.Open(uri)
	if err != nil {
		return err
	}
	defer file.Close()
	from, magic := io.NewSectionReader(file, 0, file.Size()), make([]byte, len(bulkMagic))
	if _, err := io.ReadFull(from, magic); string(magic) != bulkMagic && strings.HasPrefix(string(magic), bulkName) {
		return diag.New(diag.Unsupported, "%s has a format that this sengi does not read", uri).WithHint("Use the newer sengi that wrote it.")
	} else if err != nil || string(magic) != bulkMagic {
		return diag.New(diag.Unsupported, "%s was not written by sengi's importtsv.bulk.output, and sengi reads no HFiles", uri).
			WithHint("To bring a table from a cluster, use export there and import here.")
	}
	return diag.Locate(read(from), diag.Position{File: uri})
}
