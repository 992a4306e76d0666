// Package learn is `sengi ml`: it reads rows into memory, trains a model of package ml on them, and stores, applies and judges it.
package learn

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/ml"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Host is what a command runs with.
type Host struct {
	Context        context.Context
	Settings       *settings.Settings
	Storage        *storage.Namespace
	Stdout, Stderr io.Writer
	// FindFiles returns the URIs that paths stand for.
	FindFiles func(paths ...string) ([]string, error)
	// Query runs HiveQL. A null field is nil.
	Query func(hiveQL string, columns func(names []string) error, row func(fields [][]byte) error) error
}

// job is one run of a command. Flags write straight into it.
type job struct {
	Host
	run   ml.Run
	bar   progress.Bar
	input input
	// files is nil if the rows come from Hive.
	files []format.Input

	label, id                         string
	modelPath, outputPath, reportPath string
	overwrite                         bool
}

// Command declares `sengi ml`. The caller gives each command under it that has no children a Run, which calls run.
func Command() (command *cobra.Command, run func(Host, []string) error) {
	var chosen func(Host, []string) error
	leaf := func(use, short string, operands int, declare func(*job, *pflag.FlagSet) func([]string) error) *cobra.Command {
		j, c := new(job), &cobra.Command{Use: use, Short: short}
		j.input.declare(c.Flags())
		c.Flags().BoolVar(&j.overwrite, "overwrite", false, "replace the files that this command writes, if they exist")
		work := declare(j, c.Flags())
		c.Args = func(_ *cobra.Command, args []string) error { return j.checkOperands(args, operands) }
		c.PreRun = func(*cobra.Command, []string) {
			chosen = func(host Host, args []string) error { return j.start(host, args[:operands], args[operands:], work) }
		}
		return c
	}
	train := group("train ALGORITHM", "Train a model, and store it")
	for _, a := range algorithms() {
		train.AddCommand(leaf(a.name+" INPUT... --model FILE", a.summary, 0, a.declareTraining))
	}
	command = group("ml COMMAND", "Machine learning on CSV, libsvm or Hive tables: train, predict, evaluate")
	command.AddCommand(train,
		leaf("predict MODEL INPUT...", "Print a model's prediction for each row, as CSV", 1, declarePrediction),
		leaf("evaluate MODEL INPUT...", "Print how well a model does on some rows", 1, declareEvaluation))
	return command, func(host Host, args []string) error { return chosen(host, args) }
}

// group is a command that only holds others.
func group(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(c *cobra.Command, args []string) error {
			var names []string
			for _, child := range c.Commands() {
				names = append(names, child.Name())
			}
			choices := "Choose from " + strings.Join(names, ", ") + "."
			if len(args) == 0 {
				return diag.Errorf("`%s` needs a word after it", c.CommandPath()).WithHint("%s", choices)
			}
			return diag.Errorf("`%s` has no %q", c.CommandPath(), args[0]).WithHint("%s", choices).Suggest(args[0], names)
		}}
}

func (j *job) checkOperands(args []string, operands int) error {
	sources := 0
	for _, given := range []bool{len(args) > operands, j.input.table != "", j.input.query != ""} {
		if given {
			sources++
		}
	}
	switch {
	case len(args) < operands:
		return diag.Errorf("no model is named")
	case sources != 1:
		return diag.Errorf("name one source of rows: files, --table or --query")
	case len(args) == operands && (j.input.format != "auto" || j.input.delimiter != "" || j.input.header.Changed):
		return diag.Errorf("--format, --delimiter and --header are only for files")
	case strings.ContainsAny(j.input.delimiter, "\"\r\n"):
		return diag.Errorf("--delimiter cannot hold a quote or a line end")
	}
	return nil
}

func (j *job) start(host Host, operands, paths []string, work func(operands []string) error) error {
	j.Host, j.bar = host, progress.Start(host.Stderr)
	defer func() { j.bar.Close() }()
	j.run = ml.Run{
		Context: host.Context, Threads: host.Settings.Threads, Seed: j.run.Seed,
		Portable: host.Settings.Debug.NoAssembly, Memory: host.Settings.Memory,
	}
	uris, err := j.FindFiles(paths...)
	if err != nil {
		return err
	}
	for _, uri := range uris {
		entry, err := j.Storage.Stat(uri)
		if err != nil {
			return err
		}
		j.files = append(j.files, format.Input{URI: uri, Size: entry.Size})
	}
	if err := j.checkOutputs(uris); err != nil {
		return err
	}
	return work(operands)
}

// phase starts the bar afresh, for work on so many rows. With all its input counted as read, it follows the steps that the work begins.
func (j *job) phase(rows int) {
	j.bar.Close()
	j.bar = progress.Start(j.Stderr)
	j.bar.Advance(1, int64(rows), 0)
	j.run.Meter = j.bar.Meter
}

// checkOutputs refuses, before any work is done, what would fail or do harm after it.
func (j *job) checkOutputs(inUse []string) error {
	for _, path := range []string{j.modelPath, j.outputPath, j.reportPath} {
		if path == "" {
			continue
		}
		uri, err := j.Storage.Local().Resolve(path)
		if err != nil {
			return err
		}
		entry, err := j.Storage.Stat(uri)
		switch {
		case slices.ContainsFunc(inUse, func(used string) bool { return used == uri || err == nil && j.Storage.SameFile(used, uri) }):
			return diag.Errorf("%s is also read or written by this command", path).WithHint("Choose another name.")
		case err == nil && entry.IsDir:
			return diag.Errorf("%s is a folder", path).WithHint("Name a file.")
		case err == nil && !j.overwrite:
			return diag.Errorf("%s already exists", path).WithHint("Choose another name, or add --overwrite.")
		}
		inUse = append(inUse, uri)
	}
	return nil
}

// write makes a file whole, or not at all. A path is local unless it is a URI.
func (j *job) write(path string, content func(io.Writer) error) error {
	reader, writer := io.Pipe()
	stored := make(chan error)
	go func() {
		err := j.Storage.Local().Put(path, reader, j.overwrite)
		reader.CloseWithError(err)
		stored <- err
	}()
	err := content(writer)
	writer.CloseWithError(err)
	return cmp.Or(err, <-stored)
}

func (j *job) warn(message error) { diag.Print(j.Stderr, message) }

// checked is a flag whose value is refused as it is read.
type checked struct {
	kind string
	get  func() string
	set  func(string) error
}

func (c checked) String() string        { return c.get() }
func (c checked) Set(text string) error { return c.set(text) }
func (c checked) Type() string          { return c.kind }

// choice declares a flag that takes one of some words. The first is the default.
func choice(flags *pflag.FlagSet, into *string, name, usage string, words ...string) {
	*into = words[0]
	flags.Var(checked{"word", func() string { return *into }, func(text string) error {
		if *into = strings.ToLower(text); !slices.Contains(words, *into) {
			return fmt.Errorf("choose from %s", strings.Join(words, ", "))
		}
		return nil
	}}, name, usage+": "+strings.Join(words, ", "))
}

// number declares a flag that takes a value from least to most.
func number[T int | float64](flags *pflag.FlagSet, into *T, name string, initial, least, most T, usage string) {
	*into = initial
	// A name of one letter also takes one dash.
	short := ""
	if len(name) == 1 {
		short = name
	}
	flags.VarP(checked{"number", func() string { return fmt.Sprint(*into) }, func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(value) || value < float64(least) || value > float64(most) || float64(T(value)) != value {
			kind := "a number"
			if _, whole := any(least).(int); whole {
				kind = "a whole number"
			}
			return fmt.Errorf("give %s from %v to %v", kind, least, most)
		}
		*into = T(value)
		return nil
	}}, name, short, usage)
}
