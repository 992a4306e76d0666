package hbasejob

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/hbase/jobs"
	"github.com/sengi-project/sengi/internal/connector/hbase/wire"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/vector"
)

// An export is SequenceFiles of keys and Results. A Result is a protocol buffer after its length.

func exportSchema() *vector.Type {
	return vector.StructOf(vector.Field{Name: "key", Type: vector.Of(vector.Bytes)}, vector.Field{Name: "value", Type: vector.Of(vector.Bytes)})
}

// exportScan follows ExportUtils. It takes the arguments after the output.
func (j *job) exportScan(args []string) hbase.Scan {
	const properties = "hbase.mapreduce."
	args = append(slices.Clone(args), "", "", "", "")
	scan := hbase.Scan{
		Start: hbase.FromPrintable(j.Get(properties+"scan.row.start", "")), Stop: hbase.FromPrintable(j.Get(properties+"scan.row.stop", "")),
		Raw: j.Flag(properties+"include.deleted.rows", false), Batch: max(0, j.Number("hbase.export.scanner.batch", 0, -1)),
		Query: hbase.Query{Versions: int(min(hbase.AllVersions, j.number("the number of versions", cmp.Or(args[0], "1")))), Time: j.timeRange(args[1], args[2])},
	}
	for _, family := range j.Conf.List(properties + "scan.column.family") {
		scan.Columns = append(scan.Columns, hbase.Column{Family: family, WholeFamily: true})
	}
	if pattern, isPattern := strings.CutPrefix(args[3], "^"); isPattern {
		filter := jobs.KeysWith(pattern)
		scan.Filter = &filter
	} else if args[3] != "" {
		scan.Filter = &hbase.Filter{Kind: hbase.PrefixFilter, Key: hbase.FromPrintable(args[3])}
	}
	j.refuse("hbase.export.visibility.labels")
	return scan
}

func export(j *job, args []string) error {
	j.useTable(args[0])
	scan, files := j.exportScan(args[2:]), j.SequenceFormat()
	files.KeyClass, files.ValueClass = sequence.HBaseKey, sequence.HBaseResult
	return j.Run(args[1], func(commit *storage.Commit) error {
		file, err := commit.Create("part-m-00000")
		if err != nil {
			return err
		}
		writer, err := files.Create(file, exportSchema())
		if err == nil {
			err = j.exportRows(scan, writer)
		}
		return errors.Join(err, file.Close())
	})
}

func (j *job) exportRows(scan hbase.Scan, writer container.Writer) error {
	group := vector.NewBatch([]*vector.Type{vector.Of(vector.Bytes), vector.Of(vector.Bytes)})
	keys, values := group.Columns[sequence.Key], group.Columns[sequence.Value]
	flush := func() error {
		if group.Rows = keys.Len(); group.Rows == 0 {
			return nil
		}
		j.countRecords(int64(group.Rows), int64(group.Rows))
		return container.WriteGroup(writer, group)
	}
	var message []byte
	err := j.eachRow(scan, func(row hbase.Row) (err error) {
		if message, err = wire.Marshal(message[:0], wire.RowMessage(&row)); err != nil {
			return err
		}
		keys.SetBytes(keys.Grow(1), row.Key)
		last := values.Grow(1)
		values.SetAppended(last, append(binary.AppendUvarint(values.Data(), uint64(len(message))), message...))
		if len(values.Data()) < writer.GroupBytes() {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return writer.Close()
}

func importExported(j *job, args []string) error {
	j.useTable(args[0])
	j.refuse("import.bulk.output", "import.filter.class", "hbase.import.version")
	files, renames := j.List(args[1]), map[string]string{}
	for _, pair := range j.Conf.List("HBASE_IMPORTER_RENAME_CFS") {
		if from, to, ok := strings.Cut(pair, ":"); ok {
			renames[from] = to
		} else {
			j.Fail(diag.Errorf("HBASE_IMPORTER_RENAME_CFS takes OLD:NEW,..., and not %q", pair))
		}
	}
	return j.Run("", func(*storage.Commit) error {
		if _, err := j.checkTarget(nil, false); err != nil {
			return err
		}
		return j.stageAndSend(func(to io.Writer) error { return j.convertResults(files, &importer{renames: renames}, to) })
	})
}

func (j *job) convertResults(files []format.Input, rows *importer, to io.Writer) error {
	var values vector.Vector
	var all vector.Selection
	var staged []byte
	spec := formats.Spec{Sequence: new(sequence.Format), Declared: container.Declared{Schema: exportSchema()}}
	err := j.readFiles(files, spec, []int{sequence.Value}, func(file string, block format.Block) (err error) {
		all, staged = all.Range(0, block.Rows()), staged[:0]
		block.Field(sequence.Value, vector.Of(vector.Bytes), all, &values)
		for row := range all {
			if staged, err = rows.appendResult(staged, values.Bytes(row)); err != nil {
				return diag.Locate(err, diag.Position{File: file})
			}
		}
		j.countRecords(int64(len(all)), int64(len(all)))
		_, err = to.Write(staged)
		return err
	})
	if err == nil {
		_, err = j.checkTarget(rows.families, false)
	}
	return err
}

// importer stages exported rows, with their timestamps and their delete markers.
type importer struct {
	renames       map[string]string
	families      []string
	puts, deletes hbase.Mutation
}

func (m *importer) appendResult(dst, result []byte) (_ []byte, err error) {
	var row hbase.Row
	size, start := binary.Uvarint(result)
	if start <= 0 || size != uint64(len(result)-start) || wire.Unmarshal(result[start:], wire.RowMessage(&row)) != nil {
		return dst, diag.New(diag.BadData, "a value is not a row of HBase").WithHint("import reads what export writes, in HBase 0.96 or later.")
	}
	m.puts, m.deletes = hbase.Mutation{Row: row.Key, Cells: m.puts.Cells[:0]}, hbase.Mutation{Kind: hbase.Delete, Row: row.Key, Cells: m.deletes.Cells[:0]}
	for _, cell := range row.Cells {
		if cell.Family = cmp.Or(m.renames[cell.Family], cell.Family); !slices.Contains(m.families, cell.Family) {
			m.families = append(m.families, cell.Family)
		}
		if cell.Type == hbase.TypePut {
			m.puts.Cells = append(m.puts.Cells, cell)
		} else {
			m.deletes.Cells = append(m.deletes.Cells, cell)
		}
	}
	for _, mutation := range []*hbase.Mutation{&m.puts, &m.deletes} {
		if len(mutation.Cells) > 0 && err == nil {
			dst, err = jobs.AppendMutation(dst, mutation)
		}
	}
	return dst, err
}
