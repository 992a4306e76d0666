package mahout

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/settings"
)

// arity is how many words follow an option.
type arity uint8

const (
	one arity = iota
	none
	many
	// maybeOne is a truth value, which is true if the word is left out.
	maybeOne
)

// option is written --long, or -short if it has that.
type option struct {
	long, short, otherwise, help string
	arity                        arity
	needed                       bool
}

func flag(long, short, help string) option {
	return option{long: long, short: short, help: help, arity: none}
}

// optional takes a value. Otherwise is its default, or empty.
func optional(long, short, otherwise, help string) option {
	return option{long: long, short: short, otherwise: otherwise, help: help}
}

func required(long, short, help string) option {
	return option{long: long, short: short, help: help, needed: true}
}

// boolean takes true or false, and is false by default.
func boolean(long, short, help string) option {
	return option{long: long, short: short, help: help, arity: maybeOne}
}

// list takes every word up to the next option.
func list(long, short, help string) option {
	return option{long: long, short: short, help: help, arity: many}
}

func inputOption(help string) option  { return required("input", "i", help) }
func outputOption(help string) option { return required("output", "o", help) }
func overwriteOption() option         { return flag("overwrite", "ow", "Replace the output") }
func seedOption(short string) option {
	return optional("randomSeed", short, "0", "The seed of the random choices")
}

func methodOption() option {
	return optional("method", "xm", "mapreduce", "mapreduce or sequential, which decides the layout of the output")
}

// isSequential reads methodOption.
func (j *job) isSequential() bool {
	return j.choice("method", "mapreduce", "sequential") == "sequential"
}

// frameOptions are those that AbstractJob gives every driver.
func frameOptions() []option {
	return []option{{long: "tempDir", otherwise: "temp"}, {long: "startPhase"}, {long: "endPhase"}}
}

func (j *job) findOption(spelled func(option) bool) (option, bool) {
	for _, o := range slices.Concat(j.driver.options, frameOptions()) {
		if spelled(o) {
			return o, true
		}
	}
	return option{}, false
}

func (j *job) optionOf(arg string) (option, bool) {
	if o, found := j.findOption(func(o option) bool { return arg == "--"+o.long || o.short != "" && arg == "-"+o.short }); found {
		return o, true
	}
	return j.findOption(func(o option) bool { return arg == "-"+o.long })
}

func (j *job) isOption(arg string) bool {
	_, found := j.optionOf(arg)
	return found
}

// parse reads the driver's options, and Hadoop's generic ones among them.
func (j *job) parse(args []string) error {
	for len(args) > 0 {
		o, found := j.optionOf(settings.PlainOption(args[0], j.isOption))
		if !found {
			words, err := j.genericOption(args)
			if err != nil {
				return err
			}
			args = args[words:]
			continue
		}
		values := args[1:]
		if end := slices.IndexFunc(values, j.endsValues); end >= 0 {
			values = values[:end]
		}
		switch {
		case o.arity == none:
			values = nil
		case len(values) == 0 && o.arity != maybeOne:
			return j.usage("%s needs a value", args[0])
		case o.arity == many:
			args, j.given[o.long] = args[1+len(values):], append(j.given[o.long], values...)
			continue
		}
		values = values[:min(len(values), 1)]
		args, j.given[o.long] = args[1+len(values):], values
	}
	for _, o := range j.driver.options {
		if o.needed && !j.has(o.long) {
			return j.usage("Missing required option --%s", o.long)
		}
	}
	if j.has("startPhase") && j.text("startPhase") != "0" || j.has("endPhase") && j.text("endPhase") != strconv.Itoa(math.MaxInt32) {
		return diag.New(diag.Unsupported, "--startPhase and --endPhase").WithHint("sengi runs a program whole, and keeps no intermediate files.")
	}
	return nil
}

// endsValues lets a negative number or a pattern be a value, unless it spells an option.
func (j *job) endsValues(arg string) bool {
	_, _, words, _ := settings.GenericOption([]string{arg, ""})
	return words > 0 || strings.HasPrefix(arg, "--") || j.isOption(settings.PlainOption(arg, j.isOption))
}

func (j *job) genericOption(args []string) (words int, err error) {
	name, value, words, err := settings.GenericOption(args)
	switch {
	case err != nil:
		return 0, err
	case words == 0:
		var names []string
		for _, o := range j.driver.options {
			names = append(names, "--"+o.long)
		}
		return 0, j.usage("Unexpected %s", args[0]).Suggest(args[0], names)
	case name == "D":
		property, value, _ := strings.Cut(value, "=")
		j.setProperty(property, value)
	case name == "fs":
		j.setProperty("fs.defaultFS", value)
	case name == "conf":
		site, err := j.readNamed(j.Storage.Local(), value)
		if err != nil {
			return 0, err
		}
		uri, err := j.Storage.Local().Resolve(value)
		if err == nil {
			err = settings.ReadSite(uri, bytes.NewReader(site), j.setProperty)
		}
		return words, cmp.Or(err, j.problem)
	}
	return words, j.problem
}

// setProperty follows the properties that say what is read and written. The others tune a cluster.
func (j *job) setProperty(name, value string) {
	j.Storage.Configure(name, value)
	switch settings.CurrentName(name) {
	case "mapreduce.input.fileinputformat.inputdir":
		j.given["input"] = []string{cmp.Or(j.text("input"), value)}
	case "mapreduce.output.fileoutputformat.outputdir":
		j.given["output"] = []string{cmp.Or(j.text("output"), value)}
	case "mapreduce.input.fileinputformat.input.dir.recursive":
		j.recursive = strings.EqualFold(value, "true")
	case "fs.defaultFS":
		view, err := j.Storage.WithDefault(value)
		if j.fail(err); err == nil {
			j.Storage = view
		}
	case "mapreduce.input.pathFilter.class", "textinputformat.record.delimiter",
		"mapreduce.output.textoutputformat.separator":
		j.fail(diag.New(diag.Unsupported, "the property %s=%s", name, value).WithHint("It would change the result, so it cannot be ignored."))
	}
}

func (j *job) usage(problem string, args ...any) *diag.Error {
	return diag.Errorf(problem, args...).WithHint("`mahout %s --help` lists the options.", j.driver.title())
}

// has reports whether an option was given. Here and below, name is the long one.
func (j *job) has(name string) bool {
	_, given := j.given[name]
	return given
}

// text is an option's value, or its default.
func (j *job) text(name string) string {
	if values := j.given[name]; len(values) > 0 {
		return values[0]
	}
	o, _ := j.findOption(func(o option) bool { return o.long == name })
	return o.otherwise
}

// integer is at least least. Like the other readers of values, it fails the job if the value is not what is asked for.
func (j *job) integer(name string, least int) int {
	value, err := strconv.Atoi(j.text(name))
	if err != nil || value < least {
		j.fail(j.usage("--%s must be a whole number from %d up, but is %q", name, least, j.text(name)))
		return least
	}
	return value
}

// limit is an integer that has no bound by default.
func (j *job) limit(name string) int {
	if !j.has(name) {
		return math.MaxInt
	}
	return j.integer(name, 0)
}

// number is finite.
func (j *job) number(name string) float64 {
	value, ok := javalike.ParseDouble([]byte(j.text(name)))
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		j.fail(j.usage("--%s must be a number, but is %q", name, j.text(name)))
		return 0
	}
	return value
}

// truth reads a boolean option. Mahout takes any word but true as false, so that `-b yes` would be silently wrong.
func (j *job) truth(name string) bool {
	if j.text(name) == "" {
		return j.has(name)
	}
	return j.choice(name, "false", "true") == "true"
}

// choice returns the one of choices that the value is, in any letter case.
func (j *job) choice(name string, choices ...string) string {
	at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, j.text(name)) })
	if at < 0 {
		j.fail(j.usage("--%s must be one of %s, but is %q", name, strings.Join(choices, ", "), j.text(name)))
	}
	return choices[max(at, 0)]
}

// seed reads seedOption.
func (j *job) seed() int64 { return int64(j.integer("randomSeed", math.MinInt)) }

func (d driver) printHelp(to io.Writer) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Usage: mahout %s [options]\n%s.\n\n", d.title(), d.summary)
	for _, o := range d.options {
		names := "--" + o.long
		if o.short != "" {
			names += " (-" + o.short + ")"
		}
		switch names += [...]string{one: " VALUE", none: "", many: " VALUE...", maybeOne: " true|false"}[o.arity]; {
		case o.needed:
			o.help += " (required)"
		case o.otherwise != "":
			o.help += " (default " + strings.ReplaceAll(o.otherwise, "\t", `\t`) + ")"
		}
		fmt.Fprintf(table, "  %s\t%s\n", names, o.help)
	}
	return table.Flush()
}
