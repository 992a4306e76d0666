package engine

import (
	"strings"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/progress"
)

// scanMeter counts one pass over some files as the work of each scan that it feeds. A nil one counts nothing.
type scanMeter struct {
	meter       *progress.Meter
	size, scans int64
	// own is set for the engine's own files, which are not part of the job's input.
	own bool
	// byChunks is set for a format that reads only a part of its files.
	byChunks bool
	counted  atomic.Int64
}

// meterScan makes a request's reads count.
func (r *execution) meterScan(taps []*tap, request *format.Request) *scanMeter {
	if r.Meter == nil {
		return nil
	}
	scan := taps[0].scan
	m := &scanMeter{meter: r.Meter, scans: int64(len(taps)), byChunks: scan.Table != nil || scan.Format.Container() != nil}
	for _, split := range scan.Splits {
		m.size, m.own = m.size+split.Length, strings.HasPrefix(split.File, scratchScheme)
	}
	if m.own {
		r.Meter.Keep(m.size)
	}
	if open := request.Open; !m.byChunks {
		request.Open = func(uri string) (format.File, error) {
			file, err := open(uri)
			if err != nil {
				return nil, err
			}
			return meteredFile{file, m}, nil
		}
	}
	return m
}

func (m *scanMeter) addBytes(bytes int64) {
	// Chunks overlap a little.
	if bytes -= max(0, min(bytes, m.counted.Add(bytes)-m.size)); m.own {
		m.meter.Take(bytes)
	} else {
		m.meter.Advance(bytes*m.scans, 0, bytes)
	}
}

func (m *scanMeter) addRows(rows int) {
	if m != nil && !m.own {
		m.meter.Advance(0, int64(rows), 0)
	}
}

func (m *scanMeter) endChunk(chunks int) {
	if m != nil && m.byChunks {
		m.addBytes(m.size / int64(chunks))
	}
}

// end counts what the scan has skipped.
func (m *scanMeter) end() {
	if m != nil {
		m.addBytes(m.size)
	}
}

type meteredFile struct {
	format.File
	meter *scanMeter
}

func (f meteredFile) ReadAt(into []byte, offset int64) (int, error) {
	count, err := f.File.ReadAt(into, offset)
	f.meter.addBytes(int64(count))
	return count, err
}
