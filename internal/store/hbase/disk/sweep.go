package disk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/sengi-project/sengi/internal/store/hbase"
)

const (
	sweepCheck = 3 * time.Second
	// flushSize and majorPeriod are HBase's defaults.
	flushSize   = 128 << 20
	majorPeriod = 7 * 24 * 3600 * 1000
	// sweptTogether is how many rows a sweep locks at a time.
	sweptTogether = 64
	// checkEvery is how many keys or rows a long read passes between looks at its context.
	checkEvery = 1024
)

// sieve is shown a table's keys in order, and says which a flush or a major compaction keeps.
type sieve struct {
	table *table
	major bool
	now   int64

	masks masks
	// column is the last key up to its version, and familyEnd where its family ends there.
	column    []byte
	familyEnd int
	family    *family
	versions  int
	finished  bool
}

func (s *sieve) keeps(key, stored []byte) bool {
	if column := key[:len(key)-versionSize]; !bytes.Equal(column, s.column) {
		if s.family == nil || !bytes.HasPrefix(key, s.column[:s.familyEnd]) {
			row := rowPrefixSize(key)
			if s.family = s.table.familyAt(key[row:]); s.family == nil {
				s.column = s.column[:0]
				return false
			}
			s.familyEnd = row + len(s.family.prefix)
			s.masks.startFamily()
		}
		s.column, s.versions, s.finished = append(s.column[:0], column...), 0, false
		s.masks.startColumn()
	}
	f := s.family
	timestamp, kind := versionOf(key)
	expired := timestamp < f.oldest(s.now)
	_, life := splitValue(stored)
	switch {
	case s.finished, expired && f.minVersions == 0, outlived(timestamp, life, s.now):
		return false
	case kind != hbase.TypePut && (f.keepDeleted == "TRUE" || f.keepDeleted == "TTL" && !expired):
		return true
	case kind != hbase.TypePut:
		s.masks.add(timestamp, kind)
		return !s.major
	case s.masks.hidesRest(timestamp):
		s.finished = true
	case s.masks.hidesVersion(timestamp):
		return false
	default:
		s.versions++
		s.finished = s.versions > f.versions || expired && s.versions > f.minVersions
	}
	return !s.finished
}

// sift visits every key of a table as it is now.
func (s *Store) sift(ctx context.Context, t *table, major bool, visit func(key, value []byte, keep bool) error) error {
	iter, err := s.db.NewIter(&pebble.IterOptions{LowerBound: t.Space.start(), UpperBound: t.Space.end()})
	if err != nil {
		return err
	}
	sieve := &sieve{table: t, major: major, now: s.clock.now()}
	for n, valid := 1, iter.First(); valid && err == nil; n, valid = n+1, iter.Next() {
		// Pebble may reuse a value's bytes when it is asked for the value again.
		key, value := iter.Key(), iter.Value()
		if err = visit(key, value, sieve.keeps(key, value)); err == nil && n%checkEvery == 0 {
			err = s.interrupted(ctx)
		}
	}
	return cmp.Or(iter.Close(), err)
}

func (s *Store) Compact(ctx context.Context, name hbase.TableName, major bool) error {
	if err := s.enter(ctx); err != nil {
		return err
	}
	defer s.leave()
	t, err := s.catalog.Load().table(name)
	if err != nil {
		return err
	}
	started, written := s.clock.now(), t.unswept.Load()
	var rows [][]byte
	removed := false
	err = s.sift(ctx, t, major, func(key, _ []byte, keep bool) error {
		if keep || len(rows) > 0 && bytes.HasPrefix(key, rows[len(rows)-1]) {
			return nil
		}
		var err error
		if len(rows) == sweptTogether {
			err, rows = s.sweepRows(t, rows, major), rows[:0]
		}
		rows, removed = append(rows, bytes.Clone(key[:rowPrefixSize(key)])), true
		return err
	})
	if err == nil {
		err = s.sweepRows(t, rows, major)
	}
	if err == nil && removed && (major || t.Dropped) {
		err = s.db.Compact(s.closing, t.Space.start(), t.Space.end(), false)
	}
	if err != nil {
		return err
	}
	return s.changeEntered(func(c *catalog) error {
		if now := c.Tables[name.Short()]; now != nil && now.Space == t.Space {
			now.unswept.Add(-min(written, now.unswept.Load()))
			now.Dropped = now.Dropped && (now.LastGeneration != t.LastGeneration || len(now.families) != len(t.families))
			if major {
				now.LastMajor = started
			}
		}
		return nil
	})
}

// sweepRows sifts rows again under their locks, since they and their table may have changed, and deletes what does not stay.
func (s *Store) sweepRows(was *table, prefixes [][]byte, major bool) error {
	var stripes stripeSet
	var scratch []byte
	for _, prefix := range prefixes {
		stripes.add(hashRow(unescape(prefix[spaceSize:], &scratch)))
	}
	s.locks.lock(&stripes, true)
	defer s.locks.unlock(&stripes, true)
	t := s.catalog.Load().Tables[was.Definition.Name]
	if t == nil || t.Space != was.Space {
		return nil
	}
	iter, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	batch := s.db.NewBatch()
	defer batch.Close()
	sieve := &sieve{table: t, major: major, now: s.clock.now()}
	for _, prefix := range prefixes {
		for valid := iter.SeekPrefixGE(prefix); valid && err == nil; valid = iter.Next() {
			if !sieve.keeps(iter.Key(), iter.Value()) {
				err = batch.Delete(iter.Key(), nil)
			}
		}
		err = cmp.Or(err, iter.Error())
	}
	if err := cmp.Or(iter.Close(), err); err != nil {
		return err
	}
	return batch.Commit(pebble.NoSync)
}

func (s *Store) sweepWhenDue() {
	ticker := time.NewTicker(sweepCheck)
	defer ticker.Stop()
	for {
		select {
		case <-s.closing.Done():
			return
		case <-ticker.C:
			s.sweepDue()
		}
	}
}

func (s *Store) sweepDue() {
	s.sweeping.Store(true)
	defer s.sweeping.Store(false)
	for name, t := range s.catalog.Load().Tables {
		major := s.clock.now()-t.LastMajor > majorPeriod
		if !major && !s.flushIsDue(t) {
			continue
		}
		if err := s.Compact(s.closing, name, major); err != nil && s.closing.Err() == nil && !errors.Is(err, hbase.TableNotFound) {
			fmt.Fprintf(s.log, "hbase: cannot compact %s: %v\n", name, err)
		}
	}
}

// flushIsDue lets writes add up to a table's own size, so that sweeps cost a fixed share of the writing.
func (s *Store) flushIsDue(t *table) bool {
	written := t.unswept.Load()
	if t.Dropped || written < flushSize || s.enter(s.closing) != nil {
		return t.Dropped
	}
	defer s.leave()
	size, err := s.db.EstimateDiskUsage(t.Space.start(), t.Space.end())
	return err == nil && uint64(written) >= size
}
