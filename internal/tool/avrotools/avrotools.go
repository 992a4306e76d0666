// Package avrotools is avro-tools, which prints what version 1.11 does.
package avrotools

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Usage lists the commands.
const Usage = `Usage: avro-tools getschema FILE
       avro-tools getmeta [--key KEY] FILE
       avro-tools tojson [--pretty] [--head[=N]] [--reader-schema JSON | --reader-schema-file FILE] FILE
       avro-tools fromjson (--schema JSON | --schema-file FILE) [--codec NAME] FILE > OUTPUT
       avro-tools count FILE...
       avro-tools concat FILE... OUTPUT
A FILE of - is standard input.`

// Host is what a run may use.
type Host struct {
	Context context.Context
	Storage *storage.Namespace
	Stdin   io.Reader
	Stdout  io.Writer
	// FindFiles returns the URIs that paths stand for, and WithFile opens one for the length of a call.
	FindFiles func(paths ...string) ([]string, error)
	WithFile  func(uri string, use func(container.File) error) error
}

// tool is one run.
type tool struct {
	Host
	args  []string
	flags *pflag.FlagSet
	out   *bufio.Writer
	// code is the exit code of a failure.
	code  int
	stdin []byte
}

// Run takes a command and its arguments. With an error, it gives the original's exit code for that.
func Run(host Host, args []string) (code int, err error) {
	t := &tool{Host: host, args: args, flags: pflag.NewFlagSet("avro-tools", pflag.ContinueOnError), out: bufio.NewWriterSize(host.Stdout, 64<<10), code: 1}
	t.flags.SetOutput(io.Discard)
	run := map[string]func() error{"getschema": t.getSchema, "getmeta": t.getMeta, "tojson": t.toJSON, "fromjson": t.fromJSON, "count": t.count, "concat": t.concat}[args[0]]
	if run == nil {
		return 1, diag.New(diag.Unsupported, "sengi has no `avro-tools %s`", args[0]).WithHint("%s", Usage)
	}
	if err := cmp.Or(run(), t.out.Flush()); err != nil {
		return t.code, err
	}
	return 0, nil
}

// parse returns at least one operand, and at most limit. The original also takes options with one dash.
func (t *tool) parse(limit int) ([]string, error) {
	var args []string
	for _, arg := range t.args[1:] {
		known := func(option string) bool {
			name, _, _ := strings.Cut(strings.TrimPrefix(option, "--"), "=")
			return strings.HasPrefix(option, "--") && t.flags.Lookup(name) != nil
		}
		if arg = settings.PlainOption(arg, known); known("-" + arg) {
			arg = "-" + arg
		}
		if _, err := strconv.Atoi(arg); err == nil && len(args) > 0 && args[len(args)-1] == "--head" {
			args, arg = args[:len(args)-1], "--head="+arg
		}
		args = append(args, arg)
	}
	err := t.flags.Parse(args)
	if count := t.flags.NArg(); err == nil && (count == 0 || count > limit) {
		err = fmt.Errorf("%s cannot take %d files", t.args[0], count)
	}
	if err != nil {
		return nil, diag.Errorf("%w", err).WithHint("%s", Usage)
	}
	return t.flags.Args(), nil
}

// each opens the files that paths stand for.
func (t *tool) each(paths []string, use func(container.File) error) error {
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
		uris, err := t.FindFiles(path)
		for i := 0; i < len(uris) && err == nil; i++ {
			err = cmp.Or(t.WithFile(uris[i], use), t.Context.Err())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tool) eachHeader(paths []string, use func(*avro.Header) error) error {
	return t.each(paths, func(file container.File) error {
		header, err := avro.ReadHeader(file)
		if err != nil {
			return err
		}
		return use(header)
	})
}

// schemaOption declares --NAME and --NAME-file. Its result gives the schema's text once they are parsed.
func (t *tool) schemaOption(name string) func() (string, error) {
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
