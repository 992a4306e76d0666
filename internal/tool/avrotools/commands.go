package avrotools

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/vector"
)

func (t *tool) getSchema() error {
	paths, err := t.parse(1)
	if err != nil {
		return err
	}
	return t.eachHeader(paths, func(header *avro.Header) error {
		_, err := fmt.Fprintf(t.out, "%s\n", avro.AppendJSON(nil, header.Schema.JSON(), true))
		return err
	})
}

func (t *tool) getMeta() error {
	key := t.flags.String("key", "", "")
	paths, err := t.parse(1)
	if err != nil {
		return err
	}
	return t.eachHeader(paths, func(header *avro.Header) error {
		for _, entry := range header.Metadata {
			switch *key {
			case "":
				fmt.Fprintf(t.out, "%s\t%s\n", strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`).Replace(entry.Name), entry.Value)
			case entry.Name:
				fmt.Fprintln(t.out, entry.Value)
			}
		}
		return nil
	})
}

func (t *tool) toJSON() error {
	pretty, head, readerSchema := t.flags.Bool("pretty", false, ""), t.flags.Uint64("head", math.MaxUint64, ""), t.schemaOption("reader-schema")
	t.flags.Lookup("head").NoOptDefVal = "10"
	paths, err := t.parse(1)
	if err != nil {
		return err
	}
	schema, err := readerSchema()
	if err != nil {
		return err
	}
	printed, errEnough := uint64(0), errors.New("enough records")
	err = t.each(paths, func(file container.File) error {
		return avro.Values(file, schema, func(record any) error {
			if printed == *head {
				return errEnough
			}
			printed++
			_, err := t.out.Write(append(avro.AppendJSON(t.out.AvailableBuffer(), record, *pretty), '\n'))
			return cmp.Or(err, t.Context.Err())
		})
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if printed == 0 {
		fmt.Fprintln(t.out)
	}
	return nil
}

func (t *tool) fromJSON() error {
	codec, writerSchema := t.flags.String("codec", "null", ""), t.schemaOption("schema")
	t.flags.Int("level", 0, "")
	paths, err := t.parse(1)
	if err != nil {
		return err
	}
	text, err := writerSchema()
	if err != nil {
		return err
	} else if text == "" {
		return diag.Errorf("fromjson needs --schema-file or --schema")
	}
	schema, err := avro.ParseSchema(text)
	if err != nil {
		return err
	}
	write := func(records io.Reader) error { return avro.WriteValues(t.out, schema, *codec, records) }
	if paths[0] == "-" {
		return write(t.Stdin)
	}
	if uris, err := t.FindFiles(paths[0]); err == nil && len(uris) > 1 {
		return diag.Errorf("fromjson takes one file, and %s stands for %d", paths[0], len(uris))
	}
	return t.each(paths, func(file container.File) error { return write(io.NewSectionReader(file, 0, file.Size)) })
}

func (t *tool) count() error {
	paths, err := t.parse(math.MaxInt)
	if err != nil {
		return err
	}
	rows := 0
	err = t.each(paths, func(file container.File) error {
		table, err := new(avro.Format).Open(file)
		if err != nil {
			return err
		}
		return container.ReadAll(file, table, false, func(batch *vector.Batch) error { rows += batch.Rows; return t.Context.Err() })
	})
	if err == nil {
		fmt.Fprintln(t.out, rows)
	}
	return err
}

// concat checks every input before it writes, and replaces its output only when that is whole.
func (t *tool) concat() error {
	inputs, err := t.parse(math.MaxInt)
	if err != nil {
		return err
	}
	output := "-"
	if len(inputs) > 1 {
		inputs, output = inputs[:len(inputs)-1], inputs[len(inputs)-1]
	}
	var first *avro.Header
	err = t.eachHeader(inputs, func(header *avro.Header) error {
		first = cmp.Or(first, header)
		differences := []bool{header.Schema.String() != first.Schema.String(), !slices.Equal(header.UserMetadata(), first.UserMetadata()), header.Codec() != first.Codec()}
		if which := slices.Index(differences, true); which >= 0 {
			t.code = 1 + which
			return diag.Errorf("input files have different %s", []string{"schemas", "non-reserved metadata", "codecs"}[which])
		}
		return nil
	})
	if err != nil {
		return err
	}
	join := func(to io.Writer) error {
		add, err := first.Join(to)
		if err != nil {
			return err
		}
		return t.each(inputs, add)
	}
	if output == "-" {
		return join(t.out)
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(join(writer)) }()
	return t.Storage.Local().Put(output, reader, true)
}
