package console

import (
	"bufio"
	"errors"
	"io"
	"math"
	"net/http"
	"os"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/cells"
)

const (
	// A run keeps this much. Rows past a limit are counted, and the script goes on.
	maxResults, maxResultRows, maxOutputBytes = 50, 1_000_000, 128 << 20
	maxColumns                                = 2000
	// indexEvery is the distance, in rows, between the offsets that a result remembers.
	indexEvery = 512
	// A page of rows ends at either limit.
	maxPageRows, maxPageBytes = 5000, 2 << 20
)

// output holds the rows of a run's results, as lines of package cells, in one temporary file. It is written by
// the run alone, and read once that has ended.
type output struct {
	scratchDir func() (string, error)
	results    []*result
	// dropped counts the results after maxResults.
	dropped int

	file    *os.File
	buffer  *bufio.Writer
	size    int64
	line    []byte
	failure error
}

// result is a cells.Table.
type result struct {
	Title   string         `json:"title"`
	Columns []cells.Column `json:"columns"`
	// Kept is how many of its Rows can be read.
	Rows int `json:"rows"`
	Kept int `json:"kept"`
	// Narrowed says that it had more than maxColumns, and Interrupted that the run failed after it began.
	Narrowed    bool `json:"narrowed"`
	Interrupted bool `json:"interrupted"`

	output  *output
	offsets []int64
	// isFull says that no more rows are kept.
	isFull bool
}

// begin is a cells.Results.
func (o *output) begin(title string) cells.Table {
	next := &result{Title: title, output: o, isFull: len(o.results) == maxResults}
	if next.isFull {
		o.dropped++
	} else {
		o.results = append(o.results, next)
	}
	return next
}

func (r *result) SetColumns(columns []cells.Column) {
	r.Columns, r.Narrowed = slices.Clone(columns[:min(len(columns), maxColumns)]), len(columns) > maxColumns
}

func (r *result) Row(fields [][]byte) error {
	o := r.output
	if r.Rows++; r.isFull {
		return nil
	}
	o.line = o.line[:0]
	for i, field := range fields[:min(len(fields), maxColumns)] {
		o.line = cells.Append(o.line, i, field)
	}
	if len(fields) == 0 {
		o.line = cells.Append(o.line, 0, nil)
	}
	if r.isFull = r.Kept == maxResultRows || o.size+int64(len(o.line)) >= maxOutputBytes; r.isFull {
		return nil
	}
	if r.Kept%indexEvery == 0 {
		r.offsets = append(r.offsets, o.size)
	}
	r.Kept++
	return o.write(append(o.line, '\n'))
}

func (o *output) write(line []byte) error {
	if o.file == nil && o.failure == nil {
		var dir string
		if dir, o.failure = o.scratchDir(); o.failure == nil {
			o.file, o.failure = os.CreateTemp(dir, "result-")
			o.buffer = bufio.NewWriterSize(o.file, 64<<10)
		}
	}
	if o.failure == nil {
		_, o.failure = o.buffer.Write(line)
		o.size += int64(len(line))
	}
	return o.failure
}

func (o *output) finish() error {
	if o.file == nil {
		return o.failure
	}
	err := errors.Join(o.buffer.Flush(), o.file.Close())
	o.buffer, o.line = nil, nil
	return err
}

// interrupt marks the last result, since nothing says whether it was complete. One with no rows is dropped.
func (o *output) interrupt() {
	if last := len(o.results) - 1; last >= 0 && o.dropped == 0 {
		if o.results[last].Interrupted = true; o.results[last].Rows == 0 {
			o.results = o.results[:last]
		}
	}
}

// discard lets a reader that has begun go on, where the system allows that. Elsewhere the file goes with the scratch folder.
func (o *output) discard() {
	if o.file != nil {
		_ = os.Remove(o.file.Name())
	}
}

// each visits the kept rows from one on, each with a field for every column, until visit returns false.
func (r *result) each(from int, visit func(fields [][]byte) bool) error {
	if from >= r.Kept {
		return nil
	}
	file, err := os.Open(r.output.file.Name())
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(io.NewSectionReader(file, r.offsets[from/indexEvery], math.MaxInt64/2))
	lines.Buffer(make([]byte, 64<<10), maxOutputBytes)
	var splitter cells.Splitter
	padded := make([][]byte, len(r.Columns))
	for row := from - from%indexEvery; row < r.Kept; row++ {
		if !lines.Scan() {
			return errors.Join(lines.Err(), io.ErrUnexpectedEOF)
		}
		if row >= from {
			clear(padded[copy(padded, splitter.Split(lines.Bytes())):])
			if !visit(padded) {
				break
			}
		}
	}
	return nil
}

func (rs *runs) findResult(r *http.Request) (*result, error) {
	found, err := rs.find(r)
	if err != nil {
		return nil, err
	}
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	place, err := strconv.Atoi(r.PathValue("result"))
	if !found.hasEnded() || found.output == nil || err != nil || place < 0 || place >= len(found.output.results) {
		return nil, notFound(diag.Errorf("the console does not have those rows").WithHint("It keeps those of the last %d runs. Run the script again.", keptOutputs))
	}
	return found.output.results[place], nil
}

// rows answers with at least one row, if there is one, and fewer than were asked for if they are long.
func (rs *runs) rows(r *http.Request) (any, error) {
	found, err := rs.findResult(r)
	if err != nil {
		return nil, err
	}
	rows, count, size := []cells.Row{}, number(r, "count", maxPageRows), 0
	err = found.each(number(r, "from", found.Kept), func(fields [][]byte) bool {
		for _, field := range fields {
			size += min(len(field), cells.ShownBytes) + len(`"",`)
		}
		rows = append(rows, cells.NewRow(fields))
		return len(rows) < count && size < maxPageBytes
	})
	return object{"rows": rows}, err
}
