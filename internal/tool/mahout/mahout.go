// Package mahout is the `mahout` command: the drivers of Mahout 0.9 to 0.13, with their options and files.
//
// A driver reads its input into memory, works on all cores, and commits its output once. Where the releases differ, it follows 0.13.
package mahout

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Host is what a driver runs with.
type Host struct {
	Settings       *settings.Settings
	Storage        *storage.Namespace
	Stdout, Stderr io.Writer
}

// driver is one of Mahout's programs.
type driver struct {
	// name may be empty for a program that is run only by its class, which is given without classPrefix.
	name, class, summary string
	options              []option
	run                  func(*job) error
}

const classPrefix = "org.apache.mahout."

// refusedDrivers are the other short names of Mahout 0.9 to 0.13.
const refusedDrivers = `arff.vector baumwelch cat cleansvd clusterpp cmdump concatmatrices cvb0_local hmmpredict lucene.vector lucene2seq
	matrixdump matrixmult qualcluster regexconverter resplit runAdaptiveLogistic seq2encoded seqmailarchives seqwiki spectralkmeans
	streamingkmeans svd trainAdaptiveLogistic transpose validateAdaptiveLogistic vecdist viterbi
	spark-itemsimilarity spark-rowsimilarity spark-shell spark-trainnb spark-testnb h2o-node
	lda ldatopics prepare20newsgroups trainclassifier testclassifier`

func findDriver(name string) (driver, bool) {
	all := drivers()
	at := slices.IndexFunc(all, func(d driver) bool { return name != "" && d.name == name || classPrefix+d.class == name })
	if at < 0 {
		return driver{}, false
	}
	return all[at], true
}

// Has reports whether a short name or a class is built in.
func Has(name string) bool {
	_, found := findDriver(name)
	return found
}

// Run is `mahout args...`.
func Run(ctx context.Context, host Host, args []string) (err error) {
	defer diag.Recover(&err)
	if len(args) == 0 {
		return cmp.Or[error](listDrivers(host.Stderr), diag.Errorf("a program must be named"))
	}
	if isHelp(args[0]) {
		return listDrivers(host.Stdout)
	}
	d, found := findDriver(args[0])
	if !found {
		return unknownDriver(args[0])
	}
	if slices.ContainsFunc(args[1:], isHelp) {
		return d.printHelp(host.Stdout)
	}
	j := &job{Host: host, ctx: ctx, driver: d, given: map[string][]string{}}
	if err := j.parse(args[1:]); err != nil {
		return err
	}
	if host.Storage.IsRehearsal() {
		return storage.ErrRehearsal
	}
	started := time.Now()
	j.bar = progress.Start(host.Stderr)
	defer func() { j.bar.Close() }()
	if err = d.run(j); j.problem != nil || err != nil {
		return cmp.Or(j.problem, err)
	}
	j.log("Program took %d ms", time.Since(started).Milliseconds())
	return nil
}

func isHelp(arg string) bool {
	known := func(option string) bool { return option == "-h" || option == "--help" || option == "-help" }
	return known(settings.PlainOption(arg, known))
}

func unknownDriver(name string) error {
	const hint = "`mahout --help` lists the programs that are built in."
	if slices.Contains(strings.Fields(refusedDrivers), name) || strings.Contains(name, ".") {
		return diag.New(diag.Unsupported, "this version of sengi has no `mahout %s`", name).WithHint(hint)
	}
	var names []string
	for _, d := range drivers() {
		names = append(names, d.title())
	}
	err := diag.Errorf("Unknown program '%s' chosen", name)
	return err.WithHint(hint).Suggest(name, names)
}

func (d driver) title() string { return cmp.Or(d.name, classPrefix+d.class) }

func listDrivers(to io.Writer) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "Usage: mahout PROGRAM [options]\n`mahout PROGRAM --help` lists a program's options.\n\n")
	for _, d := range drivers() {
		if d.name != "" {
			fmt.Fprintf(table, "  %s\t%s\n", d.name, d.summary)
		}
	}
	for _, d := range drivers() {
		if d.name == "" {
			fmt.Fprintf(table, "  %s: %s\n", d.title(), d.summary)
		}
	}
	return table.Flush()
}
