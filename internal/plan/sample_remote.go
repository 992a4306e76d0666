package plan

import (
	"errors"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/storage"
)

const (
	// fetchedBytes covers a piece, and what the text reader takes beyond it to end its last line.
	fetchedBytes  = pieceBytes + 8<<10
	fetchesAtOnce = 32
	// remoteSpacing keeps a sample's requests fewer than the scan's own, but for the least that any sample takes.
	remoteSpacing = 4 << 20
)

func isRemote(split format.Split) bool {
	return storage.IsRemote(split.File) && storage.RootOf(split.File) != ""
}

// spacingOf gives how many of a scan's bytes each piece stands for.
func spacingOf(scan *Scan) int64 {
	if len(scan.Splits) > 0 && isRemote(scan.Splits[0]) {
		return remoteSpacing
	}
	return pieceSpacing
}

// fetched is a file of which some ranges are at hand.
type fetched struct {
	open   func() (format.File, error)
	ranges []fetchedRange
}

type fetchedRange struct {
	offset int64
	data   []byte
}

func (f *fetched) ReadAt(into []byte, offset int64) (int, error) {
	for _, r := range f.ranges {
		if offset >= r.offset && offset+int64(len(into)) <= r.offset+int64(len(r.data)) {
			return copy(into, r.data[offset-r.offset:]), nil
		}
	}
	file, err := f.open()
	if err != nil {
		return 0, err
	}
	return file.ReadAt(into, offset)
}

func (*fetched) Close() error { return nil }

// fetchRemote reads side by side the pieces that lie on a cluster or in a bucket, where each takes a round trip.
// It gives a stand-in for open, which lasts until release.
func fetchRemote(pieces []format.Split, open func(string) (format.File, error)) (_ func(string) (format.File, error), release func()) {
	files := map[string]*fetched{}
	for _, piece := range pieces {
		if !isRemote(piece) {
			continue
		}
		room := func(offset int64) fetchedRange {
			return fetchedRange{offset, make([]byte, min(fetchedBytes, piece.Size-offset))}
		}
		if files[piece.File] == nil {
			files[piece.File] = &fetched{open: sync.OnceValues(func() (format.File, error) { return open(piece.File) }), ranges: []fetchedRange{room(0)}}
		}
		if f := files[piece.File]; piece.Offset > 0 {
			f.ranges = append(f.ranges, room(piece.Offset))
		}
	}
	var group errgroup.Group
	group.SetLimit(fetchesAtOnce)
	// Every file is opened in the first round.
	for round, more := 0, true; more; round++ {
		more = false
		for _, f := range files {
			if round >= len(f.ranges) {
				continue
			}
			more = true
			group.Go(func() error {
				r, count := &f.ranges[round], 0
				file, err := f.open()
				if err == nil {
					count, err = file.ReadAt(r.data, r.offset)
				}
				if err != nil && !errors.Is(err, io.EOF) {
					count = 0
				}
				r.data = slices.Clip(r.data[:count])
				return nil
			})
		}
	}
	// What failed is read again, and reported then.
	_ = group.Wait()
	standIn := func(uri string) (format.File, error) {
		if f := files[uri]; f != nil {
			return f, nil
		}
		return open(uri)
	}
	return standIn, func() {
		for _, f := range files {
			if file, err := f.open(); err == nil {
				file.Close()
			}
		}
	}
}
