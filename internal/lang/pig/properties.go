package pig

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/settings"
)

// Properties are the settings that change what a job writes. The zero value is Pig's default.
type Properties struct {
	// DefaultParallel is the number of reducers where no PARALLEL clause gives one.
	DefaultParallel int
	// SplitBytes, if above 0, is how much input goes to one map task.
	SplitBytes                        int64
	NoSplitCombination, NoSuccessFile bool
	// TimeZone is the id of the zone for datetimes that name none, or empty for the machine's.
	TimeZone string

	// given holds every property as it was set. Copies share it, so Set replaces it.
	given map[string]string
}

// Set takes one property. Those that only tune a cluster are ignored.
func (p *Properties) Set(key, value string) (err error) {
	isTrue := strings.EqualFold(value, "true")
	before := *p
	defer func() {
		if err != nil {
			*p = before
		}
	}()
	p.given = map[string]string{}
	maps.Copy(p.given, before.given)
	p.given[key] = value
	switch key {
	case "default_parallel":
		p.DefaultParallel, err = strconv.Atoi(value)
	case "pig.maxCombinedSplitSize":
		p.SplitBytes, err = strconv.ParseInt(value, 10, 64)
	case "pig.splitCombination":
		p.NoSplitCombination = !isTrue
	case "pig.noSplitCombination":
		p.NoSplitCombination = isTrue
	case "mapreduce.fileoutputcommitter.marksuccessfuljobs":
		p.NoSuccessFile = !isTrue
	case "pig.datetime.default.tz":
		if p.TimeZone = value; javalike.LoadJodaZone(value) == nil {
			return diag.Errorf("there is no time zone called %q", value).WithHint("Write a region such as Europe/Paris, or an offset such as +08:00.")
		}
	default:
		if changesResults(key, isTrue) {
			return diag.New(diag.Unsupported, "sengi does not honour the property %s, which changes a job's results", key)
		}
	}
	if err != nil {
		return diag.Errorf("%s needs a whole number, not %q", key, value)
	}
	return nil
}

// Get returns a property as it was set, or "".
func (p *Properties) Get(key string) string { return p.given[key] }

// All gives every property as it was set.
func (p *Properties) All() iter.Seq2[string, string] { return maps.All(p.given) }

// either returns a property by its new name or its old one.
func (p *Properties) either(name string) string {
	return cmp.Or(p.Get(name), p.Get(settings.OldName(name)))
}

// compressesOutput takes only "true" in lower case, as Pig does.
func (p *Properties) compressesOutput() bool {
	return p.either("mapreduce.output.fileoutputformat.compress") == "true"
}

// outputCodec is the class that compresses output, or "" if none is named.
func (p *Properties) outputCodec() string {
	return p.either("mapreduce.output.fileoutputformat.compress.codec")
}

func changesResults(key string, isTrue bool) bool {
	if key == "pig.error-handling.enabled" || key == "pig.location.check.strict" {
		return isTrue
	}
	return slices.Contains([]string{
		"mapreduce.input.linerecordreader.line.maxlength", "mapreduce.input.pathFilter.class", "mapreduce.output.basename",
		"pig.default.load.func", "pig.default.store.func", "fs.defaultFS",
	}, settings.CurrentName(key))
}
