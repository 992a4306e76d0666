// Package formats names every file format, for plans and for commands that open any file.
package formats

import (
	"bytes"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/binstorage"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/images"
	"github.com/sengi-project/sengi/internal/format/orc"
	"github.com/sengi-project/sengi/internal/format/parquet"
	"github.com/sengi-project/sengi/internal/format/rcfile"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/format/tera"
	"github.com/sengi-project/sengi/internal/format/text"
)

// Spec names a format and its options in a plan. Exactly one format is set,
// or Text and Sequence together for a SequenceFile whose values are text records.
type Spec struct {
	Text *format.Text `json:",omitempty"`

	Avro       *avro.Format       `json:",omitempty"`
	BinStorage *binstorage.Format `json:",omitempty"`
	Images     *images.Format     `json:",omitempty"`
	ORC        *orc.Format        `json:",omitempty"`
	Parquet    *parquet.Format    `json:",omitempty"`
	RCFile     *rcfile.Format     `json:",omitempty"`
	Sequence   *sequence.Format   `json:",omitempty"`
	// Tera is for scans, and TeraOutput for writes: the records have no framing, so they are written as lines are.
	Tera       *tera.Format  `json:",omitempty"`
	TeraOutput *tera.Encoder `json:",omitempty"`

	container.Declared
}

// Container returns the binary format that s names, or nil for text, images and TeraOutput.
func (s Spec) Container() container.Format {
	switch {
	case s.Avro != nil:
		return s.Avro
	case s.BinStorage != nil:
		return s.BinStorage
	case s.ORC != nil:
		return s.ORC
	case s.Parquet != nil:
		return s.Parquet
	case s.RCFile != nil:
		return s.RCFile
	case s.Tera != nil:
		return s.Tera
	case s.Sequence != nil && s.Text != nil:
		return textRows{s.Sequence, *s.Text}
	case s.Sequence != nil:
		return s.Sequence.Declare(s.Schema)
	default:
		return nil
	}
}

// Name is what people call the format.
func (s Spec) Name() string {
	if s.Images != nil {
		return "images"
	}
	switch s.Container().(type) {
	case *avro.Format:
		return "Avro"
	case *binstorage.Format:
		return "BinStorage"
	case *orc.Format:
		return "ORC"
	case *parquet.Format:
		return "Parquet"
	case *rcfile.Format:
		return "RCFile"
	case *tera.Format:
		return "TeraSort"
	case *sequence.Format, textRows:
		return "SequenceFile"
	default:
		return "text"
	}
}

// CostlyFields lists those that take so long to read that a scan should test all the others first.
func (s Spec) CostlyFields() []int {
	if s.Images != nil {
		return images.PixelFields(s.Schema)
	}
	return nil
}

// NewSource cuts a scan's input into chunks.
func (s Spec) NewSource(request format.Request) (format.Source, error) {
	if s.Images != nil {
		return images.NewSource(s.Schema, request)
	}
	if rows, ok := s.Container().(textRows); ok {
		return rows.newSource(request)
	}
	if binary := s.Container(); binary != nil {
		return container.NewSource(binary, s.Declared, request)
	}
	return newTextSource(*s.Text, request)
}

// NewEncoder returns one worker's encoder for a format that is not a container.
func (s Spec) NewEncoder(columns int) (format.Encoder, error) {
	if s.TeraOutput != nil {
		return *s.TeraOutput, nil
	}
	return text.NewEncoder(*s.Text, columns)
}

// MagicBytes is how much of a file's start Detect needs.
const MagicBytes = 64

// Detect returns the binary format that a file starts like, with default options.
func Detect(start []byte) (Spec, bool) {
	begins := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	switch {
	case begins("Obj\x00"), begins("Obj\x01"):
		return Spec{Avro: new(avro.Format)}, true
	case begins(binstorage.Magic):
		return Spec{BinStorage: new(binstorage.Format)}, true
	case begins("ORC"):
		return Spec{ORC: new(orc.Format)}, true
	case begins("PAR1"):
		return Spec{Parquet: new(parquet.Format)}, true
	case begins("RCF\x01"), begins("SEQ\x06") && bytes.Contains(start, []byte("RCFile$KeyBuffer")):
		return Spec{RCFile: &rcfile.Format{Null: `\N`}}, true
	case begins("SEQ") && len(start) > 3 && start[3] <= 6:
		return Spec{Sequence: new(sequence.Format)}, true
	default:
		return Spec{}, false
	}
}
