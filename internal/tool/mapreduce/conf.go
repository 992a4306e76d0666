package mapreduce

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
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

// oldNames pairs Hadoop 1's name for a property with today's.
const oldNames = `mapred.reduce.tasks mapreduce.job.reduces
mapred.map.tasks mapreduce.job.maps
mapred.job.name mapreduce.job.name
mapred.job.id mapreduce.job.id
user.name mapreduce.job.user.name
mapred.job.queue.name mapreduce.job.queuename
mapred.input.dir mapreduce.input.fileinputformat.inputdir
mapred.output.dir mapreduce.output.fileoutputformat.outputdir
mapred.work.output.dir mapreduce.task.output.dir
mapred.input.dir.recursive mapreduce.input.fileinputformat.input.dir.recursive
mapred.input.pathFilter.class mapreduce.input.pathFilter.class
mapred.min.split.size mapreduce.input.fileinputformat.split.minsize
mapred.max.split.size mapreduce.input.fileinputformat.split.maxsize
dfs.block.size dfs.blocksize
mapred.line.input.format.linespermap mapreduce.input.lineinputformat.linespermap
mapred.linerecordreader.maxlength mapreduce.input.linerecordreader.line.maxlength
key.value.separator.in.input.line mapreduce.input.keyvaluelinerecordreader.key.value.separator
mapred.output.compress mapreduce.output.fileoutputformat.compress
mapred.output.compression.codec mapreduce.output.fileoutputformat.compress.codec
mapred.output.compression.type mapreduce.output.fileoutputformat.compress.type
mapred.textoutputformat.separator mapreduce.output.textoutputformat.separator
mapred.output.key.comparator.class mapreduce.job.output.key.comparator.class
mapred.output.value.groupfn.class mapreduce.job.output.group.comparator.class
map.output.key.field.separator mapreduce.map.output.key.field.separator
mapred.text.key.comparator.options mapreduce.partition.keycomparator.options
mapred.text.key.partitioner.options mapreduce.partition.keypartitioner.options
mapred.data.field.separator mapreduce.fieldsel.data.field.separator
map.output.key.value.fields.spec mapreduce.fieldsel.map.output.key.value.fields.spec
reduce.output.key.value.fields.spec mapreduce.fieldsel.reduce.output.key.value.fields.spec
mapred.mapper.regex mapreduce.mapper.regex
mapred.mapper.regex.group mapreduce.mapper.regexmapper..group
mapred.task.timeout mapreduce.task.timeout
mapred.map.max.attempts mapreduce.map.maxattempts
mapred.reduce.max.attempts mapreduce.reduce.maxattempts
mapred.cache.files mapreduce.job.cache.files
mapred.cache.archives mapreduce.job.cache.archives
mapred.map.child.env mapreduce.map.env
mapred.reduce.child.env mapreduce.reduce.env
mapred.tip.id mapreduce.task.id
mapred.task.id mapreduce.task.attempt.id
mapred.task.is.map mapreduce.task.ismap
mapred.task.partition mapreduce.task.partition
map.input.file mapreduce.map.input.file
map.input.start mapreduce.map.input.start
map.input.length mapreduce.map.input.length
fs.default.name fs.defaultFS`

// Conf is a job's properties. Each answers to its old name too.
type Conf struct {
	values, current map[string]string
	// problem is the first value that was asked for as what it is not.
	problem error
}

func newConf() *Conf {
	c := &Conf{values: map[string]string{}, current: map[string]string{}}
	for line := range strings.Lines(oldNames) {
		names := strings.Fields(line)
		c.current[names[0]] = names[1]
	}
	return c
}

// With returns a copy with more properties, given as names and values in turn.
func (c *Conf) With(pairs ...string) *Conf {
	copied := &Conf{values: maps.Clone(c.values), current: c.current}
	for pair := range slices.Chunk(pairs, 2) {
		copied.Set(pair[0], pair[1])
	}
	return copied
}

// Set replaces a property's value.
func (c *Conf) Set(name, value string) { c.values[c.currentName(name)] = value }

// Add extends a list that has commas between its items.
func (c *Conf) Add(name, items string) {
	c.Set(name, strings.TrimPrefix(c.values[c.currentName(name)]+","+items, ","))
}

func (c *Conf) currentName(name string) string {
	if current, ok := c.current[strings.TrimSpace(name)]; ok {
		return current
	}
	return strings.TrimSpace(name)
}

// maxExpansions is Configuration.MAX_SUBST.
const maxExpansions = 20

// Get replaces each ${name} in the value by that property's.
func (c *Conf) Get(name, otherwise string) string {
	value, ok := c.values[c.currentName(name)]
	if !ok {
		return otherwise
	}
	for i := 0; i < maxExpansions && strings.Contains(value, "${"); i++ {
		variable := regexp.MustCompile(`\$\{([^}$ ]+)\}`).FindStringSubmatch(value)
		if variable == nil {
			break
		}
		replacement, ok := c.values[c.currentName(variable[1])]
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
	for old, current := range c.current {
		if _, ok := c.values[current]; ok {
			add(old)
		}
	}
	slices.Sort(pairs)
	return pairs
}
