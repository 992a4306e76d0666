// Package examples runs the programs of Hadoop's stock examples jar on the engine.
package examples

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// program takes from least to most arguments after the generic options.
type program struct {
	name, arguments string
	least, most     int
	run             func(job *mapreduce.Job, args []string) error
}

const unlimited = 1 << 30

func programs() []program {
	return []program{
		{"grep", "IN OUT PATTERN [GROUP]", 3, 4, grep},
		{"pi", "MAPS SAMPLES", 2, 2, pi},
		{"sort", "[-r REDUCERS] [-inFormat CLASS] [-outFormat CLASS] [-outKey CLASS] [-outValue CLASS] IN OUT", 2, unlimited, sort},
		{"teragen", "ROWS OUT", 2, 2, teraGen},
		{"terasort", "IN OUT", 2, 2, teraSort},
		{"teravalidate", "IN REPORT", 2, 2, teraValidate},
		{"wordcount", "IN... OUT", 2, unlimited, wordCount},
	}
}

// The exit codes of ExampleDriver.
const (
	exitUsage  = 2
	exitFailed = 255
)

// Has reports whether a program of the jar is built in.
func Has(name string) bool {
	return slices.ContainsFunc(programs(), func(p program) bool { return p.name == name })
}

// Run takes the arguments that follow the jar. It returns the exit code that goes with its error.
func Run(env mapreduce.Environment, args []string) (code int, err error) {
	var usage []string
	for _, p := range programs() {
		if usage = append(usage, "  "+p.name+" "+p.arguments); len(args) == 0 || args[0] != p.name {
			continue
		}
		if mapreduce.AsksForHelp(args[1:]) {
			return exitUsage, env.ShowUsage("%s [-D NAME=VALUE]... %s", p.name, p.arguments)
		}
		job := env.NewJob()
		job.NewAPI = true
		if args, err = job.Options(args[1:]); err != nil {
			return exitUsage, err
		} else if len(args) < p.least || len(args) > p.most {
			return exitUsage, diag.Errorf("%s has the wrong number of arguments", p.name).WithHint("Usage: %s [-D NAME=VALUE]... %s", p.name, p.arguments)
		}
		job.Set(mapreduce.JobName, p.name)
		return exitFailed, p.run(job, args)
	}
	if mapreduce.AsksForHelp(args) {
		return exitFailed, env.ShowUsage("hadoop jar hadoop-mapreduce-examples.jar EXAMPLE [arguments]\nThese are built in:\n%s", strings.Join(usage, "\n"))
	}
	return exitFailed, diag.Errorf("the first argument must name an example").WithHint("These are built in:\n%s", strings.Join(usage, "\n"))
}

func count(what, text string, least int64) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < least {
		return 0, diag.Errorf("%s must be a whole number from %d up, but is %q", what, least, text)
	}
	return number, nil
}

func wordCount(job *mapreduce.Job, args []string) error {
	words := job.Mapped(job.Words(job.Read(mapreduce.TextInput, job.List(args[:len(args)-1]...))))
	if job.ReduceTasks() > 0 {
		words = job.Reduced(job.Shuffle(job.Sum(words), nil))
	}
	return job.Write(words, mapreduce.Output{Path: args[len(args)-1], Class: mapreduce.TextOutput})
}

// grep is two jobs in Hadoop, the second of which reads the matches in order and sorts them by falling count.
func grep(job *mapreduce.Job, args []string) error {
	group, err := count("the group", append(args, "0")[3], 0)
	if err != nil {
		return err
	}
	job.Set(mapreduce.Reducers, "1")
	totals := job.Sorted(job.Sum(job.Mapped(job.Matches(job.Read(mapreduce.TextInput, job.List(args[0])), args[2], int(group)))))
	job.Set(mapreduce.Comparator, "LongWritable$DecreasingComparator")
	return job.Write(job.Reduced(job.Shuffle(mapreduce.Inverse(totals), nil)), mapreduce.Output{Path: args[1], Class: mapreduce.TextOutput})
}

func sort(job *mapreduce.Job, args []string) error {
	chosen := map[string]string{"-r": "1", "-inFormat": mapreduce.SequenceInput, "-outFormat": mapreduce.SequenceOutput, "-outKey": "", "-outValue": ""}
	var paths []string
	for ; len(args) > 0; args = args[1:] {
		switch _, isOption := chosen[args[0]]; {
		case args[0] == "-totalOrder":
			return diag.New(diag.Unsupported, "sort -totalOrder").WithHint("With one reducer, which is the default, the order is total.")
		case isOption && len(args) > 1:
			chosen[args[0]], args = args[1], args[1:]
		default:
			paths = append(paths, args[0])
		}
	}
	if len(paths) != 2 {
		return diag.Errorf("sort takes an input and an output, but has %s", fmt.Sprint(paths))
	}
	job.Set(mapreduce.Reducers, chosen["-r"])
	records := job.Mapped(job.Read(chosen["-inFormat"], job.List(paths[0])))
	if job.ReduceTasks() > 0 {
		records = job.Reduced(job.Shuffle(records, nil))
	}
	return job.Write(records, mapreduce.Output{Path: paths[1], Class: chosen["-outFormat"]})
}
