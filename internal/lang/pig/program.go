// Package pig binds Pig Latin to plans, as Pig 0.17 reads it.
package pig

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
)

// Step is a *Job, a *Print, a *Warning, a *FileCommand, an *Explain or an *Illustration. A script's steps run in order.
type Step interface{ step() }

// Job is a DUMP or a STORE.
type Job struct {
	Write *plan.Write
	// Inputs are the job's scans. They have no splits, since an earlier step
	// may write their files: whoever runs the job lists those.
	Inputs []Input
	// Output is nil for a DUMP.
	Output     *Output
	Properties Properties
	// Streams have further output files, which join the Output.
	Streams []*plan.Pipe
	// Shown is set for a DUMP. Its sink can stand in for Write where rows are shown as a table.
	Shown *dataflow.Step
}

// Input is a LOAD. Path is a comma-separated list of globs.
type Input struct {
	Scan *plan.Scan
	Path string
	// Table makes Path the name of one.
	Table bool
	// Java, if set, is a LoadFunc that makes the files to scan.
	Java *javafn.Site
}

// Output is where a STORE writes.
type Output struct {
	Path string
	// PartPrefix and PartSuffix stand around each task's number in its file's name.
	PartPrefix, PartSuffix string
	// Overwrite replaces whatever is at the path.
	Overwrite bool
	// Files are written beside the parts, by name.
	Files map[string]string
	// Table, if set, makes Path the name of one.
	Table *TableOutput
	// Java, if set, is a StoreFunc that takes the parts.
	Java *javafn.Site
}

// Print is a line for standard output.
type Print struct{ Line string }

// Warning is a remark for standard error.
type Warning struct{ Message error }

// FileCommand is a command that reads or changes files.
type FileCommand struct {
	// Name is Grunt's, in lower case, such as fs, sh or rmf, or is mapreduce for that operator's jar.
	Name string
	Args []string
	// Dir is the folder that cd has chosen, as a URI, or empty.
	Dir      string
	Position diag.Position
}

func (*Job) step()         {}
func (*Print) step()       {}
func (*Warning) step()     {}
func (*FileCommand) step() {}
