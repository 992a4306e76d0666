package streaming

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// Usage is what -help prints.
const Usage = `Usage: mapred streaming [options]     or     hadoop jar hadoop-streaming.jar [options]

  -input PATH...          Files, folders or globs to read
  -output PATH            A folder that does not exist yet
  -mapper COMMAND         Gets lines, and prints a key, a tab and a value on each
  -combiner COMMAND       Runs on each mapper's sorted output
  -reducer COMMAND        Gets lines sorted by key. NONE for no reducers, aggregate for the built-in one
  -numReduceTasks N       How many reducers, and so files (default 1)
  -files A,B#NAME         Put files in each task's working directory. Also -file, -archives, -cacheFile, -cacheArchive
  -cmdenv NAME=VALUE      Add to each task's environment
  -D NAME=VALUE           Set a property. Also -jobconf, -conf FILE
  -inputformat CLASS      Also -outputformat, -partitioner, -inputreader
  -io FORM                text, keyonlytext, rawbytes or typedbytes
  -lazyOutput             Make no empty files
  -mapdebug SCRIPT        Run after a mapper fails. Also -reducedebug
  --show-shuffle          Print sample records at each stage
`

// options holds each one's values, by its name without the dash.
type options map[string][]string

// arity is how many values an option takes: 0, 1, or with 2 any number. It is -1 for any other word.
func arity(word string) int {
	for count, names := range [...]string{
		"background verbose info help debug lazyOutput",
		"output mapper combiner reducer dfs additionalconfspec inputformat outputformat partitioner numReduceTasks inputreader mapdebug reducedebug jobconf cmdenv io",
		"input file cacheFile cacheArchive",
	} {
		if name, ok := strings.CutPrefix(word, "-"); ok && slices.Contains(strings.Fields(names), strings.TrimPrefix(name, "-")) {
			return count
		}
	}
	return -1
}

// parse takes generic options anywhere, though Hadoop wants them first.
func parse(job *mapreduce.Job, args []string) (options, error) {
	parsed, open, previous := options{}, "", ""
	for len(args) > 0 {
		words, err := job.Option(args)
		if err != nil {
			return nil, err
		}
		word := settings.PlainOption(args[0], func(option string) bool { return arity(option) >= 0 })
		switch name, count := strings.TrimLeft(word, "-"), arity(word); {
		case words > 0:
			open = ""
		case count == 0:
			parsed[name], open, words = []string{""}, "", 1
		case count > 0 && (len(args) == 1 || arity(args[1]) >= 0):
			return nil, diag.Errorf("%s needs a value", word)
		case count > 0:
			if parsed[name], open, words = append(parsed[name], args[1]), name, 2; count == 1 {
				open = ""
			}
		case open != "" && !strings.HasPrefix(word, "-") && strings.TrimSpace(word) != "":
			parsed[open], words = append(parsed[open], word), 1
		default:
			return nil, strayWord(previous, word)
		}
		previous, args = args[words-1], args[words:]
	}
	return parsed, job.ChooseFileSystem()
}

func strayWord(previous, word string) error {
	switch {
	case strings.TrimSpace(word) == "" || word != strings.TrimSpace(word):
		return diag.Errorf("the argument %q is not an option", word).WithHint("Look for a space after a backslash, or CRLF line ends in the script.")
	case strings.HasSuffix(word, "\u2019") || strings.HasSuffix(word, "\u201d"):
		return diag.Errorf("the argument %s ends in a curly quote", word).WithHint("Type straight ones.")
	case strings.HasSuffix(previous, ","):
		return diag.Errorf("the argument %s belongs to no option", word).WithHint("A list has no spaces after its commas: %s%s", previous, word)
	case strings.HasPrefix(word, "-"):
		return diag.Errorf("there is no option %s", word).WithHint("-help lists them.")
	default:
		return diag.Errorf("the argument %s belongs to no option", word).WithHint(`Put a command of several words in quotes, as in -mapper "python mapper.py".`)
	}
}

// first is an option's first value, which is the one that Hadoop uses.
func (o options) first(name, otherwise string) string {
	if len(o[name]) == 0 {
		return otherwise
	}
	return o[name][0]
}

func (o options) has(name string) bool { return len(o[name]) > 0 }

// setProperties applies the options that stand for properties.
func (o options) setProperties(job *mapreduce.Job) {
	for _, path := range o["additionalconfspec"] {
		job.Fail(job.ReadConf(path))
	}
	for _, pair := range o["jobconf"] {
		name, value, _ := strings.Cut(pair, "=")
		job.Set(name, value)
	}
	for option, properties := range map[string]string{
		"dfs": "fs.defaultFS", "numReduceTasks": mapreduce.Reducers, "partitioner": mapreduce.Partitioner,
		"io": "stream.map.input stream.map.output stream.reduce.input stream.reduce.output",
	} {
		for _, property := range strings.Fields(properties) {
			if o.has(option) {
				job.Set(property, o.first(option, ""))
			}
		}
	}
	for option, property := range map[string]string{"file": mapreduce.Files, "cacheFile": cacheFiles, "cacheArchive": cacheArchives} {
		for _, path := range o[option] {
			job.Add(property, path)
		}
	}
	if o.first("reducer", "") == "NONE" {
		job.Set(mapreduce.Reducers, "0")
	}
	job.Set(mapreduce.JobName, job.Get(mapreduce.JobName, "streamjob"))
	job.Fail(job.ChooseFileSystem())
}
