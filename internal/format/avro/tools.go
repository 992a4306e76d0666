package avro

import (
	"cmp"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file serves avro-tools, which deals in whole records and their JSON encoding.

// Values passes on each record of a file as a JSON value, read with a schema unless that is empty.
func Values(file container.File, schema string, visit func(any) error) error {
	if schema != "" {
		return resolvedValues(file, schema, visit)
	}
	header, err := ReadHeader(file)
	if err != nil {
		return err
	}
	return header.eachBlock(file, func(offset, rows int64, records []byte) error {
		return blockValues(header.Schema, offset, rows, records, visit)
	})
}

func blockValues(s *Schema, offset, rows int64, records []byte, visit func(any) error) error {
	r := valueReader{cursor: cursor{rest: records}, budget: len(records) + maxEmptyItems}
	for ; rows > 0 && r.err == nil; rows-- {
		if value := r.item(s, 0); r.err == nil {
			if err := visit(value); err != nil {
				return err
			}
		}
	}
	if len(r.rest) > 0 || r.err != nil {
		return container.Damaged(offset, "%w", cmp.Or(r.err, errLeftOver))
	}
	return nil
}

// resolvedValues leaves resolution to the scan, and encodes its rows again.
func resolvedValues(file container.File, schema string, visit func(any) error) error {
	opened, err := (&Format{Schema: schema, Typing: plain}).Open(file)
	if err != nil {
		return err
	}
	w := &writer{row: opened.Schema()}
	if w.schema, err = ParseSchema(schema); err != nil {
		return err
	}
	return container.ReadAll(file, opened, true, func(batch *vector.Batch) error {
		var records []byte
		encode, err := w.bindRows(batch)
		for row := 0; row < batch.Rows && err == nil; row++ {
			records, err = encode(records, row)
		}
		if err != nil {
			return err
		}
		return blockValues(w.schema, 0, int64(batch.Rows), records, visit)
	})
}

// WriteValues writes a file of the records that from holds as JSON.
func WriteValues(to io.Writer, schema *Schema, codec string, from io.Reader) error {
	file, err := newFileWriter(to, schema, codec)
	if err != nil {
		return err
	}
	var encoder valueEncoder
	// Like Jackson, this follows a byte-order mark.
	decoder, rows := newJSONDecoder(transform.NewReader(from, unicode.BOMOverride(transform.Nop))), 0
	for number := 1; ; number++ {
		value, err := readJSON(decoder, 0)
		done := errors.Is(err, io.EOF)
		if err == nil {
			err, rows = encoder.encode(schema, value, 0), rows+1
		}
		if err != nil && !done {
			return diag.New(diag.BadData, "record %d, near byte %d: %w", number, decoder.InputOffset(), err)
		}
		if rows > 0 && (done || len(encoder.out) >= blockBytes) {
			if _, err := to.Write(file.appendBlock(nil, rows, encoder.out)); err != nil {
				return err
			}
			encoder.out, rows = encoder.out[:0], 0
		}
		if done {
			return nil
		}
	}
}

// Join starts a file with h's schema, codec and metadata. The result appends the records of a file with the same schema.
func (h *Header) Join(to io.Writer) (func(container.File) error, error) {
	w, err := newFileWriter(to, h.Schema, h.Codec(), h.UserMetadata()...)
	return func(file container.File) error {
		header, err := ReadHeader(file)
		if err != nil {
			return err
		}
		return header.eachBlock(file, func(_, rows int64, records []byte) error {
			_, err := to.Write(w.appendBlock(nil, int(rows), records))
			return err
		})
	}, err
}
