package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/storage"
)

// step is what one path at the destination needs.
type step uint8

const (
	// leave is for what is none of the migration's business, and keep for a copy that is up to date.
	leave step = iota
	keep
	// note is keep for a file that the ledger does not yet describe.
	note
	makeFolder
	create
	replace
	remove
	// refuse is for a file that is in the way, and that no migration made.
	refuse
)

// pair is one path, in the source and at the destination. Either may lack it.
type pair struct {
	origin, target string
	source, copied *storage.Entry
	// holdsRows says that a table would read a file there.
	holdsRows bool

	step step
	// record is what the ledger is to have: all of it for note, and for replace the checksum of the present file.
	record record
}

// stamp changes when a file does.
func stamp(file *storage.Entry) string {
	return fmt.Sprintf("%d %d", file.Size, file.ModTime.UnixMilli())
}

// roughStamp is equal for a listing and a Stat, which on S3 gives whole seconds.
func roughStamp(file *storage.Entry) string {
	return fmt.Sprintf("%d %d", file.Size, file.ModTime.Unix())
}

// judge chooses the step, and changes nothing. Only its checksum makes a file the migration's to replace or delete.
func (r *run) judge(p *pair) error {
	switch {
	case p.copied == nil && p.source.IsDir:
		p.step = makeFolder
		return nil
	case p.copied == nil:
		p.step = create
		return nil
	case p.source != nil && p.source.IsDir != p.copied.IsDir:
		p.step = refuse
		return nil
	case p.copied.IsDir:
		return nil
	}
	known, err := r.ledger.find(r.ctx, p.target)
	if err != nil {
		return err
	}
	untouched, made := known.Copy == roughStamp(p.copied), known.Origin == p.origin && known.Made
	if p.source != nil && untouched && known.Origin == p.origin && known.Source == stamp(p.source) && !r.Verify {
		p.step = keep
		return nil
	}
	var present, original string
	mayBeEqual := p.source != nil && p.source.Size == p.copied.Size
	if made || mayBeEqual {
		present, err = checksum(r.ctx, r.Storage, p.target)
	}
	if mayBeEqual && err == nil {
		original, err = checksum(r.ctx, r.Source, p.source.URI)
	}
	switch made = made && (present == known.Checksum || present == known.Earlier); {
	case mayBeEqual && present == original && (known.Origin == "" || known.Origin == p.origin):
		p.step, p.record = note, record{Origin: p.origin, Made: made, Source: stamp(p.source), Copy: roughStamp(p.copied), Checksum: present}
	case mayBeEqual && present == original:
		p.step = keep
	case made && p.source != nil:
		p.step, p.record.Earlier = replace, present
	case made:
		p.step = remove
	case p.source != nil || p.holdsRows:
		p.step = refuse
	}
	return err
}

func (r *run) take(p *pair, meter *progress.Meter) error {
	switch p.step {
	case makeFolder:
		return r.Storage.MkdirAll(p.target)
	case note:
		// A run that was killed may not have got this far.
		if err := r.Storage.Sync(p.target); err != nil && p.record.Made {
			return err
		}
		return r.ledger.save(r.ctx, p.target, p.record)
	case remove:
		if err := r.Storage.Remove(p.target); err != nil {
			return err
		}
		return r.ledger.forget(r.ctx, p.target)
	default:
		return r.copyFile(p, meter)
	}
}

// copyFile has the ledger know a file's checksum before the file shows, so that a kill cannot leave one that looks like a stranger's.
func (r *run) copyFile(p *pair, meter *progress.Meter) error {
	file, err := r.Source.Open(p.source.URI)
	if err != nil {
		return err
	}
	defer file.Close()
	noted := record{Origin: p.origin, Made: true, Earlier: p.record.Earlier}
	content := newSummer(r.ctx, file, meter)
	content.atEnd = func() error {
		noted.Checksum = content.sum()
		return r.ledger.save(r.ctx, p.target, noted)
	}
	if err := r.Storage.Put(p.target, content, p.step == replace); err != nil {
		return err
	}
	if err := r.Storage.Sync(p.target); err != nil {
		return err
	}
	written, err := checksum(r.ctx, r.Storage, p.target)
	if err != nil {
		return err
	} else if written != noted.Checksum {
		return errors.Join(diag.Errorf("%s reads back with another checksum than it was written with", p.target).WithHint("Check the destination's disks."),
			r.Storage.Remove(p.target))
	}
	copied, err := r.Storage.Stat(p.target)
	if err != nil {
		return err
	}
	noted.Source, noted.Copy, noted.Earlier = stamp(p.source), roughStamp(&copied), ""
	return r.ledger.save(r.ctx, p.target, noted)
}

// summer reads a file in large pieces, as a cluster or a bucket wants, and takes its checksum on the way.
type summer struct {
	ctx    context.Context
	file   storage.File
	meter  *progress.Meter
	hash   *xxh3.Hasher
	offset int64
	// unread is the rest of buffer.
	buffer, unread []byte
	// atEnd, if set, is called once, before the end is reported.
	atEnd func() error
}

const pieceBytes = 4 << 20

func newSummer(ctx context.Context, file storage.File, meter *progress.Meter) *summer {
	return &summer{ctx: ctx, file: file, meter: meter, hash: xxh3.New(), buffer: make([]byte, min(file.Size(), pieceBytes))}
}

func (s *summer) sum() string { return fmt.Sprintf("%x", s.hash.Sum128().Bytes()) }

func (s *summer) fill() error {
	if s.offset == s.file.Size() {
		if atEnd := s.atEnd; atEnd != nil {
			s.atEnd = nil
			if err := atEnd(); err != nil {
				return err
			}
		}
		return io.EOF
	}
	piece := s.buffer[:min(s.file.Size()-s.offset, pieceBytes)]
	if size, err := s.file.ReadAt(piece, s.offset); size < len(piece) && (err == nil || errors.Is(err, io.EOF)) {
		return diag.Errorf("a file was cut short while it was read")
	} else if size < len(piece) {
		return err
	}
	_, _ = s.hash.Write(piece) // It cannot fail.
	s.offset, s.unread = s.offset+int64(len(piece)), piece
	s.meter.Advance(int64(len(piece)), 0, int64(len(piece)))
	return s.ctx.Err()
}

func (s *summer) Read(into []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
	size := copy(into, s.unread)
	s.unread = s.unread[size:]
	return size, nil
}

func checksum(ctx context.Context, files Reader, uri string) (string, error) {
	file, err := files.Open(uri)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content := newSummer(ctx, file, nil)
	for err == nil {
		err = content.fill()
	}
	if content.offset < file.Size() || ctx.Err() != nil {
		return "", err
	}
	return content.sum(), nil
}
