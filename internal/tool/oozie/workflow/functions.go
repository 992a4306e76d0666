package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/calendar"
	"github.com/sengi-project/sengi/internal/tool/oozie/el"
)

// The group of the built-in counters, under the name that RECORDS has and under Hadoop's own.
const (
	recordsGroup = "org.apache.hadoop.mapred.Task$Counter"
	TaskCounters = "org.apache.hadoop.mapreduce.TaskCounter"
)

func (r *run) scope() el.Scope {
	if r.rehearsed != nil {
		return *r.rehearsed
	}
	return el.Scope{Variable: r.variable, Function: r.function}
}

func (r *run) variable(name string) (any, bool) {
	if value, set := r.App.Conf[name]; set {
		return unescaped(appfile.Trim(value)), true
	}
	switch name {
	case "RECORDS":
		return recordsGroup, true
	case "MAP_IN", "REDUCE_IN", "MAP_OUT", "REDUCE_OUT":
		return name + "PUT_RECORDS", true
	case "GROUPS":
		return "REDUCE_INPUT_GROUPS", true
	}
	return el.Constant(name)
}

// unescaped reads a property as XML text if it is that. Oozie pastes properties into the XML, so people write &amp; in them.
func unescaped(value string) string {
	if strings.ContainsAny(value, "&<") {
		if element, err := appfile.Parse("", "<v>"+value+"</v>"); err == nil && len(element.Children) == 0 {
			return element.Text
		}
	}
	return value
}

// explain adds the next step to a failed evaluation. It drops a line of source that holds a password.
func explain(err error) error {
	failure := *diag.From(err)
	if namesSecret(failure.Position.Text) {
		failure.Position = diag.Position{File: failure.Position.File, Line: failure.Position.Line}
	}
	if unresolved, ok := errors.AsType[*el.UnresolvedError](err); ok {
		return failure.WithHint("Set %s in the job's properties, where an empty value counts as none. A property with a dot or a dash in its name needs ${wf:conf('...')}.", unresolved.Name)
	}
	return &failure
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func ofString(call func(string) (any, error)) el.Function {
	return el.OfStrings(1, func(args []string) (any, error) { return call(args[0]) })
}

func (r *run) function(name string) (el.Function, bool) {
	ofNode := func(field func(Record) string) (el.Function, bool) {
		return ofString(func(node string) (any, error) { return orNull(field(r.record(node))), nil }), true
	}
	switch name {
	case "timestamp":
		return el.Fixed(calendar.OffsetNamed(r.App.Conf[calendar.OffsetProperty]).Format(calendar.Of(time.Now()))), true
	case "wf:id":
		return el.Fixed(r.ID), true
	case "wf:name":
		return el.Fixed(r.App.Name), true
	case "wf:appPath":
		return el.Fixed(r.App.Path()), true
	case "wf:user":
		return el.Fixed(r.App.User()), true
	case "wf:group":
		return el.Fixed(orNull(cmp.Or(r.App.Conf["oozie.job.acl"], r.App.Conf["group.name"]))), true
	case "wf:run":
		return el.Fixed(r.Run), true
	case "wf:lastErrorNode":
		return el.Fixed(r.lastError()), true
	case "wf:conf":
		return ofString(func(property string) (any, error) { return orNull(unescaped(r.App.Conf[property])), nil }), true
	case "wf:callback":
		return ofString(func(string) (any, error) {
			return nil, diag.New(diag.Unsupported, "no action runs outside sengi, so there is no address to call back")
		}), true
	case "wf:transition":
		return ofNode(func(record Record) string { return record.Transition })
	case "wf:errorCode":
		return ofNode(func(record Record) string { return record.ErrorCode })
	case "wf:errorMessage":
		return ofNode(func(record Record) string { return record.ErrorMessage })
	case "wf:actionExternalId":
		return ofNode(func(record Record) string { return record.ExternalID })
	case "wf:actionTrackerUri":
		return ofNode(func(record Record) string { return record.TrackerURI })
	case "wf:actionExternalStatus":
		return ofNode(func(record Record) string { return record.ExternalStatus })
	case "wf:actionData":
		return ofString(func(node string) (any, error) { return r.record(node).Data, nil }), true
	case "hadoop:counters":
		return ofString(r.counters), true
	case "hadoop:conf":
		return el.OfStrings(2, r.hadoopProperty), true
	case "hcat:exists":
		return ofString(func(uri string) (any, error) { return r.Exists(r.ctx, uri) }), r.Exists != nil
	case "fs:exists":
		return ofString(func(pattern string) (any, error) {
			matches, err := r.files.Glob(pattern)
			return len(matches) > 0, err
		}), true
	case "fs:isDir":
		return r.ofFile(false, func(entry storage.Entry) (any, error) { return entry.IsDir, nil }), true
	case "fs:fileSize":
		return r.ofFile(-1, func(entry storage.Entry) (any, error) { return entry.Size, nil }), true
	case "fs:dirSize":
		return r.ofFile(-1, r.dirSize), true
	case "fs:blockSize":
		return r.ofFile(-1, r.blockSize), true
	}
	return el.Basic(name)
}

func (r *run) counters(node string) (any, error) {
	counters := r.record(node).Counters
	if counters == nil {
		return nil, fmt.Errorf("the action %s has no counters; only a map-reduce action that has run has them", node)
	}
	groups := map[string]any{}
	for group, counts := range counters {
		values := map[string]any{}
		for name, count := range counts {
			values[name] = count
		}
		groups[group] = values
	}
	groups[recordsGroup] = groups[TaskCounters]
	return groups, nil
}

// hadoopProperty knows only what has a meaning without a cluster.
func (r *run) hadoopProperty(args []string) (any, error) {
	if settings.CurrentName(args[1]) != "fs.defaultFS" {
		return nil, diag.New(diag.Unsupported, "there is no cluster to ask for %s; make it a property of the job, and read it with wf:conf", args[1])
	}
	root, _ := r.files.Start()
	return root, nil
}

func (r *run) ofFile(ifMissing any, describe func(storage.Entry) (any, error)) el.Function {
	return ofString(func(path string) (any, error) {
		entry, err := r.files.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return ifMissing, nil
		}
		if err != nil {
			return nil, err
		}
		return describe(entry)
	})
}

// dirSize adds up the files that lie directly in a folder.
func (r *run) dirSize(dir storage.Entry) (any, error) {
	if !dir.IsDir {
		return -1, nil
	}
	entries, err := r.files.List(dir.URI)
	var size int64
	for _, entry := range entries {
		size += entry.Size
	}
	return size, err
}

func (r *run) blockSize(entry storage.Entry) (any, error) {
	if entry.IsDir {
		return 0, nil
	}
	attributes, err := r.files.Attributes(entry.URI)
	return cmp.Or(attributes.BlockSize, 128<<20), err
}
