package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/vector"
)

const avroToolsUsage = `Usage: avro-tools getschema FILE
       avro-tools getmeta [--key KEY] FILE
       avro-tools tojson [--pretty] [--head[=N]] [--reader-schema JSON | --reader-schema-file FILE] FILE
       avro-tools fromjson (--schema JSON | --schema-file FILE) [--codec NAME] FILE > OUTPUT
       avro-tools count FILE...
       avro-tools concat FILE... OUTPUT
A FILE of - is standard input.`

// avroTool is one run of avro-tools, which prints what version 1.11 does.
type avroTool struct {
	*Invocation
	flags *pflag.FlagSet
	out   *bufio.Writer
	// code is the exit code of a failure.
	code  int
	stdin []byte
}

func runAvroTools(inv *Invocation) int {
	if slices.Contains(inv.Args, "--help") {
		fmt.Fprintln(inv.Stdout, avroToolsUsage)
		return 0
	}
	if len(inv.Args) == 0 {
		fmt.Fprintln(inv.Stderr, avroToolsUsage)
		return 1
	}
	t := &avroTool{Invocation: inv, flags: pflag.NewFlagSet(inv.Name, pflag.ContinueOnError), out: bufio.NewWriterSize(inv.Stdout, 64<<10), code: 1}
	t.flags.SetOutput(io.Discard)
	run := map[string]func() error{"getschema": t.getSchema, "getmeta": t.getMeta, "tojson": t.toJSON, "fromjson": t.fromJSON, "count": t.count, "concat": t.concat}[inv.Args[0]]
	if run == nil {
		return inv.Fail(diag.New(diag.Unsupported, "sengi has no `avro-tools %s`", inv.Args[0]).WithHint("%s", avroToolsUsage), 1)
	}
	if err := cmp.Or(run(), t.out.Flush()); err != nil {
		return inv.Fail(err, t.code)
	}
	return 0
}

// parse returns at least one operand, and at most limit. The original also takes options with one dash.
func (t *avroTool) parse(limit int) ([]string, error) {
	var args []string
	for _, arg := range t.Args[1:] {
		known := func(option string) bool {
			name, _, _ := strings.Cut(strings.TrimPrefix(option, "--"), "=")
			return strings.HasPrefix(option, "--") && t.flags.Lookup(name) != nil
		}
		if arg = plainOption(arg, known); known("-" + arg) {
			arg = "-" + arg
		}
		if _, err := strconv.Atoi(arg); err == nil && len(args) > 0 && args[len(args)-1] == "--head" {
			args, arg = args[:len(args)-1], "--head="+arg
		}
		args = append(args, arg)
	}
	err := t.flags.Parse(args)
	if count := t.flags.NArg(); err == nil && (count == 0 || count > limit) {
		err = fmt.Errorf("%s cannot take %d files", t.Args[0], count)
	}
	if err != nil {
		return nil, diag.Errorf("%w", err).WithHint("%s", avroToolsUsage)
	}
	return t.flags.Args(), nil
}

// each opens the files that paths stand for.
func (t *avroTool) each(paths []string, use func(container.File) error) error {
	for _, path := range paths {
		if path == "-" {
			var err error
			if t.stdin == nil {
				t.stdin, err = io.ReadAll(t.Stdin)
			}
			if err == nil {
				err = use(container.File{Input: format.Input{Size: int64(len(t.stdin))}, ReaderAt: bytes.NewReader(t.stdin)})
			}
			if err != nil {
				return diag.Locate(err, diag.Position{File: "standard input"})
			}
			continue
		}
		uris, err := t.findFiles(path)
		for i := 0; i < len(uris) && err == nil; i++ {
			err = cmp.Or(t.withFile(uris[i], use), t.Context.Err())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *avroTool) eachHeader(paths []string, use func(*avro.Header) error) error {
	return t.each(paths, func(file container.File) error {
		header, err := avro.ReadHeader(file)
		if err != nil {
			return err
		}
		return use(header)
	})
}

// schemaOption declares --NAME and --NAME-file. Its result gives the schema's text once they are parsed.
func (t *avroTool) schemaOption(name string) func() (string, error) {
	text, path := t.flags.String(name, "", ""), t.flags.String(name+"-file", "", "")
	return func() (string, error) {
		if *path == "" {
			return *text, nil
		}
		var content []byte
		err := t.each([]string{*path}, func(file container.File) (err error) {
			if content, err = file.Read(nil, 0, file.Size); err == nil {
				_, err = avro.ParseSchema(string(content))
			}
			return err
		})
		return string(content), err
	}
}

func (t *avroTool) getSchema() error {
	paths, err := t.parse(1)
	if err != nil {
		return err
	}
	return t.eachHeader(paths, func(header *avro.Header) error {
		_, err := fmt.Fprintf(t.out, "%s\n", avro.AppendJSON(nil, header.Schema.JSON(), true))
		return err
	})
}

func (t *avroTool) getMeta() error {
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

func (t *avroTool) toJSON() error {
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

func (t *avroTool) fromJSON() error {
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
	if uris, err := t.findFiles(paths[0]); err == nil && len(uris) > 1 {
		return diag.Errorf("fromjson takes one file, and %s stands for %d", paths[0], len(uris))
	}
	return t.each(paths, func(file container.File) error { return write(io.NewSectionReader(file, 0, file.Size)) })
}

func (t *avroTool) count() error {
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
func (t *avroTool) concat() error {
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
