// Package hbasejob runs the MapReduce programs that come with HBase.
package hbasejob

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/connector"
	hbaseconnector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/jobs"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// program takes from least to most arguments after the generic options.
type program struct {
	// name is the one that HBase's jar knows it by.
	name, arguments string
	classes         []string
	least, most     int
	run             func(*job, []string) error
}

const (
	classes   = "org.apache.hadoop.hbase."
	unlimited = 1 << 30
)

func programs() []program {
	return []program{
		{"importtsv", "-Dimporttsv.columns=HBASE_ROW_KEY,FAMILY:COLUMN,... TABLE INPUT", []string{"mapreduce.ImportTsv"}, 2, 2, importTSV},
		{"completebulkload", "FOLDER TABLE", []string{"mapreduce.LoadIncrementalHFiles", "tool.LoadIncrementalHFiles", "tool.BulkLoadHFilesTool"}, 2, 2, completeBulkLoad},
		{"rowcounter", "TABLE [--range=START,STOP[;...]] [--starttime=T] [--endtime=T] [--expectedCount=N] [COLUMN]...", []string{"mapreduce.RowCounter"}, 1, unlimited, countRows},
		{"export", "TABLE OUTPUT [VERSIONS [STARTTIME [ENDTIME [^PATTERN|PREFIX]]]]", []string{"mapreduce.Export"}, 2, 6, export},
		{"import", "TABLE INPUT", []string{"mapreduce.Import"}, 2, 2, importExported},
	}
}

// Driver is the main class of HBase's jar, whose first argument names a program.
const Driver = classes + "mapreduce.Driver"

func find(name string) int {
	class, qualified := strings.CutPrefix(name, classes)
	return slices.IndexFunc(programs(), func(p program) bool { return p.name == name || qualified && slices.Contains(p.classes, class) })
}

// Has reports whether a program, or a class, is built in.
func Has(name string) bool { return name == Driver || find(name) >= 0 }

const exitUsage, exitFailed = 255, 1

// Run takes a program's name or class, and its arguments. It returns the exit code that goes with its error.
func Run(env mapreduce.Environment, args []string) (code int, err error) {
	if len(args) > 0 && args[0] == Driver {
		args = args[1:]
	}
	if len(args) == 0 || find(args[0]) < 0 {
		var usage []string
		for _, p := range programs() {
			usage = append(usage, "  "+p.name+" "+p.arguments)
		}
		if mapreduce.AsksForHelp(args) {
			return exitUsage, env.ShowUsage("hadoop jar hbase-mapreduce.jar PROGRAM [arguments]\nThese are built in:\n%s", strings.Join(usage, "\n"))
		}
		return exitUsage, diag.New(diag.Unsupported, "sengi has no HBase program %q", strings.Join(args[:min(1, len(args))], "")).
			WithHint("These are built in:\n%s", strings.Join(usage, "\n"))
	}
	p, j := programs()[find(args[0])], &job{Job: env.NewJob()}
	if mapreduce.AsksForHelp(args[1:]) {
		// Only RowCounter has the option. The others take it for too few arguments.
		if p.name != "rowcounter" {
			code = exitUsage
		}
		return code, env.ShowUsage("%s [-DNAME=VALUE]... %s", p.name, p.arguments)
	}
	if args, err = j.Options(args[1:]); err != nil {
		return exitUsage, err
	} else if len(args) < p.least || len(args) > p.most {
		return exitUsage, diag.Errorf("%s has %d arguments after its options", p.name, len(args)).WithHint("Usage: %s [-DNAME=VALUE]... %s", p.name, p.arguments)
	}
	if j.client, err = hbaseconnector.Connect(env.Context, env.Settings); err != nil {
		return exitFailed, err
	}
	j.program = p.name
	return exitFailed, errors.Join(p.run(j, args), j.client.Close())
}

// job is a program under way.
type job struct {
	*mapreduce.Job
	program string
	client  hbase.Client
	table   hbase.TableName
}

// useTable also names the job.
func (j *job) useTable(name string) {
	j.table = hbase.TableName(name)
	j.Set(mapreduce.JobName, j.Get(mapreduce.JobName, j.program+"_"+name))
}

// refuse fails the job if any of some properties is set.
func (j *job) refuse(properties ...string) {
	for _, name := range properties {
		if j.Get(name, "") != "" {
			j.Fail(diag.New(diag.Unsupported, "%s with the property %s", j.program, name))
		}
	}
}

// number fails the job if a text is not one, from 0 up.
func (j *job) number(what, text string) int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 0 {
		j.Fail(diag.Errorf("%s must be a whole number from 0 up, but is %q", what, text))
	}
	return number
}

func (j *job) timeRange(start, end string) *hbase.TimeRange {
	times := &hbase.TimeRange{Min: j.number("the start time", cmp.Or(start, "0")), Max: j.number("the end time", cmp.Or(end, strconv.FormatInt(hbase.Latest, 10)))}
	if times.Max < times.Min {
		j.Fail(diag.Errorf("the end time, %d, is before the start time, %d", times.Max, times.Min))
	}
	return times
}

func (j *job) countRecords(read, written int64) {
	j.Counters.Add(mapreduce.FrameworkCounters, "Map input records", read)
	j.Counters.Add(mapreduce.FrameworkCounters, "Map output records", written)
}

// stageAndSend sends what fill has staged, unless that fails.
func (j *job) stageAndSend(fill func(io.Writer) error) (err error) {
	stage := &connector.Stage{ScratchDir: j.Storage.ScratchDir}
	defer func() { err = errors.Join(err, stage.Close()) }()
	if err := fill(stage); err != nil {
		return err
	}
	return j.send(stage.Reader())
}

func (j *job) send(staged io.Reader) error {
	return jobs.Send(j.Context, j.client, j.table, staged, j.Settings.Memory)
}

func (j *job) open(uri string) (format.File, error) { return j.Storage.Open(uri) }

// readFiles passes the records of files to visit, in order.
func (j *job) readFiles(files []format.Input, spec formats.Spec, fields []int, visit func(file string, block format.Block) error) (err error) {
	const chunkBytes = 256 << 10
	source, err := spec.NewSource(format.Request{Splits: format.Splits(files, math.MaxInt64/2, false), Open: j.open, Fields: fields, Workers: 1, ChunkBytes: chunkBytes})
	if err != nil {
		return err
	}
	reader := source.NewReader(func(string, int, string, int64) {})
	for chunk := 0; chunk < source.Chunks() && err == nil; chunk++ {
		err = reader.Read(chunk, func(block format.Block) error { return cmp.Or(j.Context.Err(), visit(source.Split(chunk).File, block)) })
	}
	if warning := source.Warning(); warning != nil {
		diag.Print(j.Host.Stderr, warning)
	}
	return errors.Join(err, reader.Close())
}
