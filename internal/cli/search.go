package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/sengi-project/sengi/internal/connector/search"
	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/connector/search/query"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/storage"
	searchtool "github.com/sengi-project/sengi/internal/tool/search"
)

const searchUsage = `Usage:
  sengi search index INDEX PATH...       Index files of any format, or replace an index
  sengi search index INDEX --table NAME  Index a Hive table or view
      --format NAME     For text: ` + searchtool.Formats + `. documents takes each file whole
      --columns A,B     Names for the columns of a csv or tsv file that has no header
      --delimiter C
      --text A,B        Fields to cut into words
      --keyword A,B     Fields to match whole and exactly
      --number A,B      Fields to compare by value
      --stored A,B      Fields to keep, but not to search

  sengi search query INDEX QUERY         Show the best hits of a query in Lucene's classic syntax
  -n, --limit N         How many: 10, or 0 for all
      --count           Print only the number of hits
      --field A,B       Where to look for terms that name no field: all fields of text
      --and             Require every term, unless OR stands beside it
      --show A,B        The fields to show: all
      --json            Print a line of JSON for each hit

  sengi search fields INDEX              List an index's fields

A query that starts with a minus needs -- before it.`

// searchAction declares its flags, and returns what runs once they are read.
type searchAction func(*Invocation, *pflag.FlagSet) func(args []string) error

var errSearchUsage = errors.New("these are not the arguments that the command takes")

func searchCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{Use: "search", Short: "Index files or a Hive table, and search them in Lucene's syntax", Long: searchUsage, DisableFlagParsing: true}
	return command, func(inv *Invocation) int { return withSettings(inv, runSearch) }
}

func runSearch(inv *Invocation) int {
	flags := pflag.NewFlagSet("search", pflag.ContinueOnError)
	help, args := flags.BoolP("help", "h", false, ""), inv.Args
	run := func([]string) error { return errSearchUsage }
	if len(args) > 0 {
		if command := map[string]searchAction{"index": searchIndex, "query": searchQuery, "fields": searchFields}[args[0]]; command != nil {
			run, args = command(inv, flags), args[1:]
		}
	}
	if slices.Equal(args, []string{"-help"}) {
		args = []string{"--help"}
	}
	args, err := parseFlags(flags, args)
	if err == nil && *help {
		fmt.Fprintln(inv.Stdout, searchUsage)
		printOwnHelpPage(inv.Stdout, "sengi search")
		return 0
	} else if err == nil {
		if err = run(args); err == nil {
			return 0
		} else if !errors.Is(err, errSearchUsage) {
			return inv.Fail(err, 1)
		}
	}
	return inv.Fail(diag.From(err).WithHint("%s", searchUsage), exitUsage)
}

func searchIndex(inv *Invocation, flags *pflag.FlagSet) func([]string) error {
	var files searchtool.Files
	flags.StringVar(&files.Format, "format", "", "")
	flags.StringSliceVar(&files.Columns, "columns", nil, "")
	flags.StringVar(&files.Delimiter, "delimiter", "", "")
	table := flags.String("table", "", "")
	var ofKind [index.Stored + 1][]string
	for kind := range ofKind {
		flags.StringSliceVar(&ofKind[kind], index.Kind(kind).String(), nil, "")
	}
	return func(args []string) error {
		if len(args) == 0 || (len(args) == 1) != (*table != "") || *table != "" && slices.ContainsFunc([]string{"format", "columns", "delimiter"}, flags.Changed) {
			return errSearchUsage
		}
		build := search.Build{Path: args[0], Replace: true}
		for kind, names := range ofKind {
			for _, name := range names {
				if err := build.SetKind(name, index.Kind(kind)); err != nil {
					return err
				}
			}
		}
		if *table != "" {
			return inv.buildIndex(build, func(draft *search.Draft) error {
				return searchtool.ReadTable(inv.Context, hiveConfig(inv, nil), *table, draft)
			})
		}
		return inv.indexFiles(build, &files, args[1:])
	}
}

func (inv *Invocation) indexFiles(build search.Build, files *searchtool.Files, paths []string) error {
	if err := files.Check(); err != nil {
		return err
	}
	uris, err := inv.findDocuments(files.Format, paths)
	if err != nil {
		return err
	}
	// The index may lie in a folder that it is of.
	uris = slices.DeleteFunc(uris, search.IsIndexFile)
	bar := progress.Start(inv.Stderr)
	defer bar.Close()
	files.Meter = bar.Meter
	for _, uri := range uris {
		entry, err := inv.Storage.Stat(uri)
		if err != nil {
			return err
		}
		bar.Expect(entry.Size)
		if _, compressed := codec.ForName(uri); compressed {
			// That is about what text shrinks by.
			entry.Size *= 3
		}
		build.InputBytes += entry.Size
	}
	return inv.buildIndex(build, func(draft *search.Draft) error {
		defer bar.Close()
		for _, uri := range uris {
			if err := inv.withFile(uri, func(file container.File) error { return files.Read(inv.Context, file, draft) }); err != nil {
				return err
			}
		}
		for _, warning := range files.Warnings() {
			diag.Print(inv.Stderr, warning)
		}
		return nil
	})
}

// findDocuments hides names as jobs do, unless the format is one of people's own writing.
func (inv *Invocation) findDocuments(format string, paths []string) ([]string, error) {
	if format == "documents" || format == "lines" {
		return inv.findFilesBy((*storage.Namespace).PersonalFiles, paths)
	}
	return inv.findFiles(paths...)
}

func (inv *Invocation) buildIndex(build search.Build, fill func(*search.Draft) error) error {
	uri, err := inv.Storage.Resolve(build.Path)
	if err != nil {
		return err
	}
	summary, err := search.Store{Settings: inv.Settings, Storage: inv.Storage}.Build(inv.Context, build, fill)
	if err == nil {
		_, err = fmt.Fprintf(inv.Stdout, "%s has %s", uri, searchtool.Describe(summary))
	}
	return err
}

// withIndex looks in the default file system, where indexes are written, and then among local files.
func (inv *Invocation) withIndex(path string, use func(*search.Index) error) error {
	store := search.Store{Settings: inv.Settings, Storage: inv.Storage}
	if _, err := inv.Storage.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if _, err := inv.Storage.Local().Stat(path); err == nil {
			store.Storage = inv.Storage.Local()
		}
	}
	x, err := store.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(x), x.Close())
}

func searchFields(inv *Invocation, _ *pflag.FlagSet) func([]string) error {
	return func(args []string) error {
		if len(args) != 1 {
			return errSearchUsage
		}
		return inv.withIndex(args[0], func(x *search.Index) error {
			_, err := fmt.Fprint(inv.Stdout, searchtool.Describe(x.Summary()))
			return err
		})
	}
}

func searchQuery(inv *Invocation, flags *pflag.FlagSet) func([]string) error {
	var options query.Options
	var printer searchtool.Printer
	flags.StringSliceVar(&options.Default, "field", nil, "")
	flags.BoolVar(&options.And, "and", false, "")
	flags.StringSliceVar(&printer.Show, "show", nil, "")
	flags.BoolVar(&printer.JSON, "json", false, "")
	limit, onlyCount := flags.Uint32P("limit", "n", 10, ""), flags.Bool("count", false, "")
	file, isFile := inv.Stdout.(*os.File)
	printer.Terminal = isFile && term.IsTerminal(int(file.Fd())) && inv.Getenv("TERM") != "dumb" && inv.Getenv("NO_COLOR") == ""
	return func(args []string) error {
		switch {
		case len(args) > 2:
			return diag.Errorf("the query must be one argument").WithHint("Put it in single quotes, which also keep its own quotes from the shell.")
		case len(args) < 2:
			return errSearchUsage
		case *limit == 0:
			*limit = math.MaxInt32
		}
		return inv.withIndex(args[0], func(x *search.Index) error {
			fields := x.Summary().Fields
			for _, name := range printer.Show {
				if !slices.ContainsFunc(fields, func(f index.Field) bool { return searchtool.Covers(name, f.Name) }) {
					return diag.Errorf("the index has no field %s to show", name).WithHint("%s", query.FieldHint(name, fields))
				}
			}
			s, err := x.Search(args[1], options)
			if err != nil {
				return err
			}
			for _, warning := range s.Warnings {
				diag.Print(inv.Stderr, warning)
			}
			count, err := s.Count(inv.Context)
			if err != nil {
				return err
			} else if *onlyCount {
				_, err = fmt.Fprintln(inv.Stdout, count)
				return err
			}
			hits, err := s.Top(inv.Context, int(*limit))
			if err == nil {
				err = printer.Print(inv.Stdout, x, s, hits)
			}
			if err == nil {
				fmt.Fprintf(inv.Stderr, "Hits: %d. Shown: %d.\n", count, len(hits))
			}
			return err
		})
	}
}
