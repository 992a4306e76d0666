// Package streaming runs Hadoop Streaming jobs: other programs as mappers and reducers, around the engine's shuffle.
package streaming

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/vector"
)

// StreamJob's exit codes.
const (
	exitFailed      = 1
	exitNotLaunched = 5
)

// job is one command line.
type job struct {
	*mapreduce.Job
	options options
	// files are put in each task's working directory.
	files []plan.PlacedFile
}

// Run takes the arguments that follow the jar. It returns the exit code that goes with its error.
func Run(env mapreduce.Environment, args []string) (code int, err error) {
	if len(args) > 0 && (args[0] == "dumptb" || args[0] == "loadtb") {
		return exitFailed, diag.New(diag.Unsupported, "Streaming's %s command", args[0]).WithHint("A job with -io typedbytes reads and writes the same data.")
	} else if len(args) > 0 && args[0] == "streamjob" {
		args = args[1:]
	}
	j := &job{Job: env.NewJob()}
	j.Remake = Remake
	switch j.options, err = parse(j.Job, args); {
	case err != nil:
		return exitFailed, err
	case j.options.has("help") || j.options.has("info"):
		_, err = fmt.Fprint(env.Host.Stdout, Usage)
		return exitFailed, err
	case !j.options.has("input") || !j.options.has("output"):
		return exitFailed, diag.Errorf("a job needs both -input and -output").WithHint("%s", strings.TrimSpace(Usage))
	}
	j.options.setProperties(j.Job)
	if j.files, err = j.shippedFiles(); err != nil {
		return exitFailed, err
	}
	output := mapreduce.Output{Path: j.options.first("output", ""), Class: j.options.first("outputformat", mapreduce.TextOutput), Lazy: j.options.has("lazyOutput")}
	if err = j.Write(j.build(), output); errors.Is(err, mapreduce.ErrNotLaunched) {
		return exitNotLaunched, err
	} else if err == nil {
		j.Log("Output directory: %s", output.Path)
	}
	return exitFailed, err
}

func (j *job) build() mapreduce.Records {
	class := j.inputFormat()
	records := j.Read(class, j.List(j.options["input"]...))
	ignoresKey := j.Flag("stream.map.input.ignoreKey", mapreduce.ClassName(class) == mapreduce.TextInput)
	records = j.Mapped(j.step(stage{name: "mapper", side: "map", ignoresKey: ignoresKey})(records))
	if j.ReduceTasks() == 0 {
		return records
	}
	if mapper := j.options.first("mapper", identityMapper); mapreduce.ClassName(mapper) == "IdentityMapper" &&
		records.Key.Type.Kind == vector.Int64 && j.isCommand(j.options.first("reducer", identityReducer)) {
		j.Fail(diag.Errorf("Type mismatch in key from map: IdentityMapper passes on each line's offset, and the reducer needs text").WithHint("Add -mapper cat."))
	}
	// The aggregate reducer gives the same answer without its combiner.
	if j.options.has("combiner") && !isAggregate(j.options.first("reducer", "")) {
		records = j.CombineAndShuffle(records, j.step(stage{name: "combiner", side: "reduce"}))
	} else {
		records = j.Shuffle(records, nil)
	}
	return j.Reduced(j.step(stage{name: "reducer", side: "reduce"})(records))
}

func (j *job) inputFormat() string {
	class := j.options.first("inputformat", mapreduce.TextInput)
	if !j.options.has("inputreader") || j.options.has("inputformat") && mapreduce.ClassName(class) == mapreduce.TextInput {
		return class
	}
	words := strings.Split(j.options.first("inputreader", ""), ",")
	for _, pair := range words[1:] {
		name, value, _ := strings.Cut(pair, "=")
		j.Set("stream.recordreader."+name, value)
	}
	if mapreduce.ClassName(words[0]) == "StreamXmlRecord" {
		return mapreduce.XMLInput
	}
	return words[0]
}

const identityMapper, identityReducer = "org.apache.hadoop.mapred.lib.IdentityMapper", "org.apache.hadoop.mapred.lib.IdentityReducer"

func isAggregate(reducer string) bool {
	return strings.EqualFold(reducer, "aggregate") || mapreduce.ClassName(reducer) == "ValueAggregatorReducer"
}

// isCommand tells a command from a class, which has a package and a capital, and is not a file.
func (j *job) isCommand(text string) bool {
	if isAggregate(text) {
		return false
	}
	return !regexp.MustCompile(`^([a-z_]\w*\.)+[A-Z][\w$]{2,}$`).MatchString(text) || j.isFile(text)
}

// step is the mapper, the combiner or the reducer.
func (j *job) step(s stage) mapreduce.Step {
	text := j.options.first(s.name, map[bool]string{true: identityMapper, false: identityReducer}[s.isMapper()])
	if j.isCommand(text) {
		return j.command(s, text)
	}
	switch name := mapreduce.ClassName(text); {
	case name == "IdentityMapper" || name == "IdentityReducer":
		return mapreduce.Identity
	case name == "InverseMapper":
		return mapreduce.Inverse
	case name == "TokenCountMapper":
		return j.Words
	case name == "RegexMapper":
		return func(r mapreduce.Records) mapreduce.Records {
			return j.Matches(r, j.Get("mapreduce.mapper.regex", ""), j.Number("mapreduce.mapper.regexmapper..group", 0, 0))
		}
	case name == "FieldSelectionMapReduce":
		return func(r mapreduce.Records) mapreduce.Records { return j.SelectFields(r, s.isMapper(), s.ignoresKey) }
	case name == "LongSumReducer" && !s.isMapper():
		return j.longSum
	case s.name == "reducer" && isAggregate(text):
		return j.aggregate
	default:
		j.NeedsJava(s.name, text)
		return mapreduce.Identity
	}
}
