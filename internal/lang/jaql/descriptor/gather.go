package descriptor

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// sequenceFile writes one SequenceFile, a record at a time.
type sequenceFile struct {
	writer container.Writer
	key    []byte
	group  *vector.Batch
}

func newSequenceFile(to io.Writer, files hadoopFiles) (*sequenceFile, error) {
	pair := files.pairType()
	writer, err := files.sequence.Create(to, pair)
	return &sequenceFile{writer, files.key, vector.NewBatch([]*vector.Type{pair.Fields[sequence.Key].Type, pair.Fields[sequence.Value].Type})}, err
}

func (f *sequenceFile) add(serialized []byte) error {
	keys, values := f.group.Columns[sequence.Key], f.group.Columns[sequence.Value]
	if row := keys.Grow(1); f.key != nil {
		keys.SetBytes(row, f.key)
	}
	values.SetBytes(values.Grow(1), serialized)
	if f.group.Rows++; len(values.Data())+8*f.group.Rows < f.writer.GroupBytes() {
		return nil
	}
	return container.WriteGroup(f.writer, f.group)
}

func (f *sequenceFile) close() error {
	return cmp.Or(container.WriteGroup(f.writer, f.group), f.writer.Close())
}

// mostHeld is how many rows of a serial source stay in memory.
const mostHeld = 4096

// gather reads a source that cannot be cut into chunks. A long one goes to a scratch file, which jobs then scan like any other.
func (s *Stores) gather(ctx context.Context, u *use, ids *plan.IDs, produce func(emit func(value) error) error) *Source {
	if u.err != nil {
		return nil
	} else if s.Storage.IsRehearsal() {
		return scanBinary(new(plan.Scan), new(use), ids)
	}
	held, spool := []value{}, new(spool)
	u.fail(produce(func(row value) error {
		if held = append(held, row); len(held) <= mostHeld {
			return nil
		}
		err := cmp.Or(ctx.Err(), spool.add(s.Storage, held))
		held = held[:0]
		return err
	}))
	if spool.file == nil {
		return &Source{Values: held}
	}
	if u.err == nil {
		u.fail(cmp.Or(spool.add(s.Storage, held), spool.records.close(), spool.buffer.Flush()))
	}
	size, err := spool.file.Seek(0, io.SeekCurrent)
	u.fail(cmp.Or(err, spool.file.Close()))
	scan := new(plan.Scan)
	source := scanBinary(scan, new(use), ids)
	source.Prepare = s.serially(scan, func() ([]format.Input, error) {
		return []format.Input{{URI: storage.LocalURI(spool.file.Name()), Size: size}}, nil
	})
	return source
}

// spool is a file in the run's scratch folder, which goes when the run ends.
type spool struct {
	file    *os.File
	buffer  *bufio.Writer
	records *sequenceFile
}

func (p *spool) add(files *storage.Namespace, rows []value) (err error) {
	if p.file == nil {
		dir, err := files.ScratchDir()
		if err != nil {
			return err
		}
		if p.file, err = os.CreateTemp(dir, "jaql-"); err != nil {
			return err
		}
		p.buffer = bufio.NewWriter(p.file)
		options := &sequence.Format{KeyClass: holder, ValueClass: holder, Opaque: true}
		if p.records, err = newSequenceFile(p.buffer, hadoopFiles{sequence: options, key: coder{}.key()}); err != nil {
			return err
		}
	}
	var serialized []byte
	for i := 0; i < len(rows) && err == nil; i++ {
		if serialized, err = appendBinary(serialized[:0], rows[i]); err == nil {
			err = p.records.add(serialized)
		}
	}
	return err
}
