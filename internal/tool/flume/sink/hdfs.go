package sink

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// filesInBatch bounds the files that a backlog fills before they are renamed.
const filesInBatch = 64

// hdfs writes events to files that it rolls. Between batches every file is whole, and on the disk.
type hdfs struct {
	*component.Config
	folder, prefix                   *component.Template
	suffix, inUsePrefix, inUseSuffix string
	layout                           layout
	ending                           string
	demand                           component.Demand
	rollCount, rollSize, maxOpen     int
	rollInterval, idleTimeout        time.Duration

	journal *journal
	// open has the file that takes each bucket's events. Full ones are renamed once their last batch is committed.
	open    map[string]*output
	full    []*output
	touched []*output
	// number is the last that a file has had.
	number int64
	// A failed rename is tried again at retryAt.
	retryAt time.Time
	key     []byte
	buffer  []byte
}

// output is a file in use.
type output struct {
	names
	// shown are the names as the properties spell them.
	shown  names
	bucket string
	encode encoder
	// pending are its events from the batch in hand.
	pending []component.Event
	// events and bodyBytes decide when it rolls. Size counts the file's own bytes.
	events, bodyBytes int
	size              int64
	exists            bool
	opened, written   time.Time
}

func newHDFS(sink *component.Config) component.Sink {
	c := sink.Sub("hdfs")
	c.Tuning("minBlockReplicas callTimeout threadsPoolSize rollTimerPoolSize closeTries retryInterval useRawLocalFileSystem kerberosPrincipal kerberosKeytab proxyUser txnEventMax")
	h := &hdfs{
		Config: sink, folder: c.Template("path", c.Required("path"), c, "second"), prefix: c.Template("filePrefix", c.String("filePrefix", "FlumeData"), c, "second"),
		inUsePrefix: c.String("inUsePrefix", ""), inUseSuffix: c.String("inUseSuffix", ".tmp"), demand: component.Demand{Size: c.Int("batchSize", 100, 1), Most: backlogBatch},
		rollCount: c.Limit("rollCount", 10), rollSize: c.Limit("rollSize", 1024), maxOpen: c.Int("maxOpenFiles", 5000, 1),
		rollInterval: c.Duration("rollInterval", 30, time.Second), idleTimeout: c.Duration("idleTimeout", 0, time.Second), open: map[string]*output{},
	}
	h.layout, h.suffix, h.ending = hdfsLayout(sink)
	if h.suffix = c.String("fileSuffix", h.suffix); c.Bool("emptyInUseSuffix", false) {
		h.inUseSuffix = ""
	}
	return h
}

func (h *hdfs) Demand() component.Demand { return h.demand }

func (h *hdfs) Open(_ context.Context, from component.Channel) (err error) {
	// A path with no escapes up to its third slash shows a file system that is not there at once.
	if fixed, _, _ := strings.Cut(h.String("hdfs.path", ""), "%"); strings.Count(fixed, "/") > 2 {
		if _, err := h.Storage.Resolve(fixed); err != nil {
			return err
		}
	}
	h.journal, err = openJournal(h.Config, from)
	return err
}

func (h *hdfs) Write(_ context.Context, batch *component.Batch) error {
	filled := len(h.full)
	err := h.sort(batch.Events, time.Now())
	if err == nil {
		err = h.flush(batch.Receipt)
	}
	for _, o := range h.touched {
		clear(o.pending)
		if o.pending = o.pending[:0]; err != nil {
			// Its encoder has seen events that will come again, so it takes no more.
			h.retire(o)
		}
	}
	// The batch that would fill the most files that are wanted is the next one's size.
	h.demand.Most = min(backlogBatch, len(batch.Events)*filesInBatch/max(len(h.full)-filled, 1))
	h.touched = h.touched[:0]
	return err
}

// sort gives each event to a file.
func (h *hdfs) sort(events []component.Event, now time.Time) (err error) {
	var o *output
	for i, event := range events {
		if i == 0 || !event.Headers.Same(events[i-1].Headers) {
			if o, err = h.find(event.Headers, now); err != nil {
				return err
			}
		}
		// As in Flume, a file that is full stays in use until the next event, and its size is that of the bodies.
		if o != nil && (h.rollCount > 0 && o.events >= h.rollCount || h.rollSize > 0 && o.bodyBytes >= h.rollSize) {
			h.retire(o)
			o = nil
		}
		if o == nil {
			if o, err = h.begin(event.Headers, now); err != nil {
				return err
			}
		}
		if len(o.pending) == 0 {
			h.touched, o.written = append(h.touched, o), now
		}
		o.pending, o.events, o.bodyBytes = append(o.pending, event), o.events+1, o.bodyBytes+len(event.Body)
	}
	return nil
}

// find leaves the bucket's name in key, and returns its file if it has one.
func (h *hdfs) find(headers component.Headers, now time.Time) (_ *output, err error) {
	if h.key, err = h.folder.Append(h.key[:0], headers, now); err == nil {
		h.key, err = h.prefix.Append(append(h.key, '/'), headers, now)
	}
	return h.open[string(h.key)], err
}

// begin names a file for the bucket in key.
func (h *hdfs) begin(headers component.Headers, now time.Time) (*output, error) {
	folder, err := h.folder.Append(nil, headers, now)
	if err != nil {
		return nil, err
	}
	o := &output{bucket: string(h.key), encode: h.layout(), opened: now}
	o.Ending = h.ending
	for taken := true; taken; taken = h.has(o.InUse) || h.has(o.Final) {
		h.number = max(h.number, now.UnixMilli()) + 1
		name := o.bucket[len(folder)+1:] + "." + strconv.FormatInt(h.number, 10) + h.suffix
		o.shown = names{InUse: string(folder) + "/" + h.inUsePrefix + name + h.inUseSuffix, Final: string(folder) + "/" + name}
		if o.InUse, err = h.Storage.Resolve(o.shown.InUse); err == nil {
			o.Final, err = h.Storage.Resolve(o.shown.Final)
		}
		if err != nil {
			return nil, err
		}
	}
	if storage.IsS3(o.Final) {
		o.InUse = spoolName(h.Config)
	}
	if len(h.open) >= h.maxOpen {
		h.retire(slices.MinFunc(slices.Collect(maps.Values(h.open)), func(a, b *output) int { return a.written.Compare(b.written) }))
	}
	h.open[o.bucket] = o
	return o, nil
}

func (h *hdfs) has(uri string) bool {
	_, err := h.Storage.Stat(uri)
	return err == nil
}

func (h *hdfs) retire(o *output) {
	if h.open[o.bucket] == o {
		delete(h.open, o.bucket)
		h.full = append(h.full, o)
	}
}

// flush writes the batch in hand. The files' sizes change only if all of it is safe.
func (h *hdfs) flush(receipt string) error {
	var fresh []names
	for _, o := range h.touched {
		if !o.exists {
			fresh = append(fresh, o.names)
		}
	}
	if err := h.journal.add(entry{Started: fresh}); err != nil {
		return err
	}
	sizes := map[string]int64{}
	for _, o := range h.touched {
		if err := h.append(o); err != nil {
			h.Counters.Add("ConnectionFailedCount", 1)
			return err
		}
		sizes[o.InUse] = o.size + int64(len(h.buffer))
	}
	var flushes errgroup.Group
	flushes.SetLimit(flushesAtOnce)
	for _, o := range h.touched {
		flushes.Go(func() error { return h.Storage.Sync(o.InUse) })
	}
	if err := flushes.Wait(); err != nil {
		return err
	}
	if err := h.journal.add(entry{Sizes: sizes, Receipt: receipt}); err != nil {
		return err
	}
	for _, o := range h.touched {
		o.size = sizes[o.InUse]
	}
	return nil
}

func (h *hdfs) append(o *output) (err error) {
	if h.buffer, err = o.encode(h.buffer[:0], o.pending); err != nil {
		return err
	}
	if o.exists {
		return h.Storage.Append(o.InUse, bytes.NewReader(h.buffer))
	}
	h.Log.Info("Creating %s", o.shown.InUse)
	if err = h.Storage.Put(o.InUse, bytes.NewReader(h.buffer), false); errors.Is(err, fs.ErrExist) {
		// Another agent has just taken the name, and a recovery must leave its file alone.
		return errors.Join(err, h.journal.add(entry{Ended: []string{o.InUse}}))
	}
	o.exists = true
	h.Counters.Add("ConnectionCreatedCount", 1)
	return err
}

func (h *hdfs) Tick(now time.Time) error {
	for _, o := range h.open {
		if h.rollInterval > 0 && now.Sub(o.opened) >= h.rollInterval || h.idleTimeout > 0 && now.Sub(o.written) >= h.idleTimeout {
			h.retire(o)
		}
	}
	if now.Before(h.retryAt) {
		return nil
	}
	err := h.finishFull()
	if err != nil {
		h.retryAt = now.Add(5 * time.Second)
	}
	return err
}

func (h *hdfs) finishFull() (failure error) {
	for _, o := range h.full {
		if o.exists {
			h.Log.Info("Closing %s", o.shown.InUse)
		}
	}
	var ended []string
	var left []*output
	for i, err := range finishAll(h.Config, h.full) {
		if o := h.full[i]; err != nil {
			left, failure = append(left, o), cmp.Or(failure, err)
		} else if ended = append(ended, o.InUse); o.exists {
			h.Counters.Add("ConnectionClosedCount", 1)
		}
	}
	h.full = left
	if err := h.journal.add(entry{Ended: ended}); err != nil || !h.journal.isLong() {
		return cmp.Or(failure, err)
	}
	summary := entry{Sizes: map[string]int64{}}
	for _, o := range slices.AppendSeq(slices.Clone(h.full), maps.Values(h.open)) {
		summary.Started, summary.Sizes[o.InUse] = append(summary.Started, o.names), o.size
	}
	return cmp.Or(failure, h.journal.restart(summary))
}

func (h *hdfs) Close() error {
	for _, o := range h.open {
		h.retire(o)
	}
	err := h.finishFull()
	return errors.Join(err, h.journal.close(len(h.full) == 0))
}
