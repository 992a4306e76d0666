package spatial

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

const commonOptions = " shape column separator overwrite local parallel background verbose"

// parameters follows OperationsParams: an argument is a path, NAME:VALUE, -NAME for true or -no-NAME for false.
// A value that is asked for as what it is not leaves a problem, which the job must look at before it writes.
type parameters struct {
	paths   []string
	values  map[string][]string
	usage   string
	problem error
}

func parseParameters(args []string, usage, options string, warnings io.Writer) (*parameters, error) {
	p, known := &parameters{values: map[string][]string{}, usage: usage}, strings.Fields(options+commonOptions)
	for _, arg := range args {
		arg = settings.PlainOption(arg, func(string) bool { return true })
		name, value, hasColon := strings.Cut(arg, ":")
		switch {
		case strings.HasPrefix(arg, "-D"):
			return nil, p.misuse("%s must come right after the operation's name", arg)
		case strings.HasPrefix(arg, "-"):
			var negated bool
			name, negated = strings.CutPrefix(strings.TrimLeft(arg, "-"), "no-")
			value = strconv.FormatBool(!negated)
		case !hasColon || strings.Contains(arg, ":/"):
			p.paths = append(p.paths, arg)
			continue
		}
		if name = strings.ToLower(name); !slices.Contains(known, name) {
			warning := diag.New(diag.Warning, "%s means nothing here, and was ignored", arg)
			warning = warning.Suggest(name, known)
			diag.Print(warnings, warning)
			continue
		}
		p.values[name] = append(p.values[name], value)
	}
	return p, nil
}

func (p *parameters) misuse(format string, args ...any) error {
	return diag.Errorf(format, args...).WithHint("%s", p.usage)
}

func (p *parameters) fail(err error) {
	if p.problem == nil {
		p.problem = err
	}
}

func (p *parameters) has(name string) bool { return len(p.values[name]) > 0 }

func (p *parameters) require(names ...string) {
	for _, name := range names {
		if !p.has(name) {
			p.fail(p.misuse("%s: is missing", name))
		}
	}
}

func (p *parameters) text(name, otherwise string) string {
	if !p.has(name) {
		return otherwise
	}
	if len(slices.Compact(slices.Clone(p.values[name]))) > 1 {
		p.fail(p.misuse("%s has more than one value", name))
	}
	return p.values[name][0]
}

func (p *parameters) flag(name string, otherwise bool) bool {
	value := strings.ToLower(p.text(name, strconv.FormatBool(otherwise)))
	if !slices.Contains([]string{"true", "yes", "false", "no"}, value) {
		p.fail(p.misuse("%s:%s must be yes or no", name, value))
	}
	return value == "true" || value == "yes"
}

// refuseIf names an option of the original that would change the result.
func (p *parameters) refuseIf(given bool, option string) {
	if given {
		p.fail(diag.New(diag.Unsupported, "shadoop's %s", option))
	}
}

func (p *parameters) whole(name string, otherwise, least, most int64) int64 {
	text := p.text(name, strconv.FormatInt(otherwise, 10))
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil || value < least || value > most {
		p.fail(p.misuse("%s:%s must be a whole number from %d to %d", name, text, least, most))
		return otherwise
	}
	return value
}

// numbers reads one of an option's values, which must be so many numbers with commas between.
func (p *parameters) numbers(name, value string, count int) []float64 {
	numbers := make([]float64, count)
	if rest, ok := cutNumbers([]byte(value), numbers); !ok || len(rest) > 0 {
		p.fail(p.misuse("%s:%s must be %d numbers, with commas and no spaces between", name, value, count))
	}
	return numbers
}

func (p *parameters) box(name, value string) box {
	at := p.numbers(name, value, 4)
	b := box{X1: at[0], Y1: at[1], X2: at[2], Y2: at[3]}
	if b.IsEmpty() {
		p.fail(p.misuse("%s:%s must give the least corner, and then the greatest", name, value))
	}
	return b
}

// parseSize reads bytes, as in 100.mb, or as in Hadoop's 128m.
func parseSize(text string) (int64, bool) {
	digits := strings.TrimRight(strings.ToLower(text), ".kmgtb")
	unit := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text)[len(digits):], "."), "b")
	size, err := strconv.ParseInt(digits, 10, 64)
	power := slices.Index([]string{"", "k", "m", "g", "t"}, unit)
	if err != nil || power < 0 || size < 0 || size > math.MaxInt64>>(10*power+1) {
		return 0, false
	}
	return size << (10 * power), true
}
