package mapreduce

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// The properties that more than one package reads.
const (
	Reducers = "mapreduce.job.reduces"
	Maps     = "mapreduce.job.maps"
	JobName  = "mapreduce.job.name"
	// Files and Archives list what each task finds in its working directory.
	Files    = "tmpfiles"
	Archives = "tmparchives"
)

// Conf is a job's properties. Each answers to its old name too.
type Conf struct {
	values map[string]string
	// problem is the first value that was asked for as what it is not.
	problem error
}

func newConf() *Conf { return &Conf{values: map[string]string{}} }

// With returns a copy with more properties, given as names and values in turn.
func (c *Conf) With(pairs ...string) *Conf {
	copied := &Conf{values: maps.Clone(c.values)}
	for pair := range slices.Chunk(pairs, 2) {
		copied.Set(pair[0], pair[1])
	}
	return copied
}

// Set replaces a property's value.
func (c *Conf) Set(name, value string) { c.values[currentName(name)] = value }

// Add extends a list that has commas between its items.
func (c *Conf) Add(name, items string) {
	c.Set(name, strings.TrimPrefix(c.values[currentName(name)]+","+items, ","))
}

func currentName(name string) string { return settings.CurrentName(strings.TrimSpace(name)) }

// maxExpansions is Configuration.MAX_SUBST.
const maxExpansions = 20

// Get replaces each ${name} in the value by that property's.
func (c *Conf) Get(name, otherwise string) string {
	value, ok := c.values[currentName(name)]
	if !ok {
		return otherwise
	}
	for i := 0; i < maxExpansions && strings.Contains(value, "${"); i++ {
		variable := regexp.MustCompile(`\$\{([^}$ ]+)\}`).FindStringSubmatch(value)
		if variable == nil {
			break
		}
		replacement, ok := c.values[currentName(variable[1])]
		if !ok {
			break
		}
		value = strings.Replace(value, variable[0], replacement, 1)
	}
	return value
}

// List reads items with commas between.
func (c *Conf) List(name string) []string {
	return strings.FieldsFunc(c.Get(name, ""), func(char rune) bool { return char == ',' })
}

// Flag takes any word but true and false as the default, as Hadoop does.
func (c *Conf) Flag(name string, otherwise bool) bool {
	value := strings.ToLower(strings.TrimSpace(c.Get(name, "")))
	return value == "true" || value != "false" && otherwise
}

// Number gives the default for a value that is not a number of at least least, and the job then fails.
func (c *Conf) Number(name string, otherwise, least int) int {
	text := strings.TrimSpace(c.Get(name, strconv.Itoa(otherwise)))
	value, err := strconv.Atoi(text)
	if err != nil || value < least {
		c.Fail(diag.Errorf("%s must be a whole number from %d up, but is %q", name, least, text))
		return otherwise
	}
	return value
}

// Fail records the first thing that is wrong with the job. Nil is nothing.
func (c *Conf) Fail(err error) {
	if c.problem == nil {
		c.problem = err
	}
}

// Variables gives every property, under both its names, as Streaming puts it in a task's environment.
func (c *Conf) Variables() (pairs []string) {
	limit := c.Number("stream.jobconf.truncate.limit", -1, -1)
	add := func(name string) {
		value := c.Get(name, "")
		if limit >= 0 {
			value = value[:min(limit, len(value))]
		}
		pairs = append(pairs, strings.Map(func(char rune) rune {
			if char >= '0' && char <= '9' || char|0x20 >= 'a' && char|0x20 <= 'z' {
				return char
			}
			return '_'
		}, name)+"="+value)
	}
	for name := range c.values {
		add(name)
	}
	for old, current := range settings.Renamed() {
		if _, ok := c.values[current]; ok {
			add(old)
		}
	}
	slices.Sort(pairs)
	return pairs
}
