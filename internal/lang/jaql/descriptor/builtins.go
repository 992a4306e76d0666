package descriptor

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
)

type body = func(*jaqlfn.Call, []value) (value, error)

// Builtins declares the functions that make descriptors, and those that reach files, stores and programs.
func (s *Stores) Builtins() []jaqlfn.Builtin {
	const located = "location, options=null"
	all := []jaqlfn.Builtin{
		{Name: "hdfs", Parameters: located, Body: constructor("hdfs", "options")},
		{Name: "file", Parameters: located, Body: constructor("local", "options")},
		{Name: "del", Parameters: located, Body: constructor("del", reading, writing)},
		{Name: "lines", Parameters: located, Body: constructor("lines", reading)},
		{Name: "seq", Parameters: located, Body: constructor("hdfs", "options")},
		{Name: "http", Parameters: "url, args=null, options=null", Body: httpDescriptor},
		{Name: "jaqltemp", Parameters: "location, fileSchema", Body: func(call *jaqlfn.Call, args []value) (value, error) {
			return constructor("jaqltemp", "options")(call, []value{args[0], record{{Name: "schema", Value: args[1]}}})
		}},
		{Name: "HadoopTemp", Parameters: "schema=schema any", Body: s.hadoopTemp, Effect: true},
		{Name: "expandFD", Parameters: "descriptor, options=null", Body: s.expandFD, Effect: true},
		{Name: "jsonToDel", Parameters: "input, options=null", Body: jsonToDel, Piecewise: true},

		{Name: "inputSplits", Parameters: "descriptor", Body: s.inputSplits, Effect: true},
		{Name: "makeFileSplit", Parameters: "file, start, length, hosts", Body: makeFileSplit},
		{Name: "fileSplitToRecord", Parameters: "split", Body: fileSplitToRecord},
		{Name: "ls", Parameters: "glob", Body: s.ls, Effect: true},
		{Name: "hdfsShell", Parameters: "command", Body: s.hdfsShell, Effect: true},
		{Name: "getHdfsPath", Parameters: "path", Body: s.getHdfsPath, Effect: true},

		{Name: "registerAdapter", Parameters: "adapter", Body: s.registerAdapter, Effect: true},
		{Name: "unregisterAdapter", Parameters: "name", Body: s.unregisterAdapter, Effect: true},
		{Name: "readAdapterRegistry", Parameters: "file", Body: s.readRegistry, Effect: true},
		{Name: "writeAdapterRegistry", Parameters: "file", Body: s.writeRegistry, Effect: true},
		{Name: "setOptions", Parameters: "options", Body: s.setOptions, Effect: true},
		{Name: "getOptions", Body: s.getOptions, Effect: true},
		{Name: "readConf", Parameters: "name, otherwise=null", Body: s.readConf, Volatile: true},

		{Name: "hbaseFetch", Parameters: "table, keys, columns=null, options=null", Body: s.hbaseFetch, Effect: true},
		{Name: "hbaseDelete", Parameters: "table, keys, columns", Body: s.hbaseDelete, Effect: true},
		{Name: "exec", Parameters: "input, command", Body: s.exec, Effect: true},
		{Name: "externalfn", Parameters: "options", Body: externalfn},
		{Name: externalCall, Parameters: "options, arg=null", Body: s.callExternal, Effect: true},
	}
	for _, name := range []string{"jsonLines", "jsonSeq", "jsonText", "jsonTextFile", "xml"} {
		all = append(all, jaqlfn.Builtin{Name: name, Parameters: located, Body: constructor(name, "options")})
	}
	return all
}

// Prelude has, by name, the functions that are written in Jaql over read and write.
func (*Stores) Prelude() map[string]string {
	return map[string]string{
		"arrayRead":  "fn(elements) read({type: 'array', location: '', inoptions: {array: elements}})",
		"readSplit":  "fn(descriptor, split) if (isnull split) [] else read({descriptor.*, split})",
		"hbaseRead":  "fn(table, inoptions=null) read({type: 'hbase', location: table, inoptions})",
		"hbaseWrite": "fn(rows, table, outoptions=null) write(rows, {type: 'hbase', location: table, outoptions?: outoptions})",
		"httpGet":    "fn(url, args=null, inoptions=null) read(http(url, args, inoptions))",
		"jaqlGet":    "fn(url, args=null) singleton(read(http(url, args)))",
		"jdbc":       "fn(args) read({type: 'jdbc', location: args.url, inoptions: args})",
	}
}

// constructor makes the descriptors of a type, with their options in some fields.
func constructor(typeName string, optionFields ...string) body {
	return func(_ *jaqlfn.Call, args []value) (value, error) {
		descriptor := record{{Name: "type", Value: typeName}, {Name: "location", Value: args[0]}}
		for _, name := range optionFields {
			descriptor = append(descriptor, fields(name, args[1])...)
		}
		_, err := as[record]("a descriptor's options", args[1])
		return descriptor, err
	}
}

func httpDescriptor(call *jaqlfn.Call, args []value) (value, error) {
	options := args[2]
	if r, err := as[record]("a descriptor's options", options); err != nil {
		return nil, err
	} else if args[1] != nil {
		options = with(r, "args", args[1])
	}
	return constructor("uri", reading)(call, []value{args[0], options})
}

// register takes a record of inoptions, outoptions or both.
func (s *Stores) register(name, sides value) error {
	typeName, nameErr := required[string]("an adapter's type", name)
	given, err := required[record]("an adapter", sides)
	_, inErr := as[record](reading, get(given, reading))
	_, outErr := as[record](writing, get(given, writing))
	entry := fields(reading, get(given, reading), writing, get(given, writing))
	if err = cmp.Or(err, nameErr, inErr, outErr); err != nil {
		return err
	} else if len(entry) == 0 {
		return diag.Errorf("an adapter needs inoptions, outoptions or both")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.registry = with(s.registry, typeName, entry)
	return nil
}

func (s *Stores) registerAdapter(_ *jaqlfn.Call, args []value) (value, error) {
	adapter, _ := args[0].(record)
	return args[0], s.register(get(adapter, "type"), args[0])
}

func (s *Stores) unregisterAdapter(_ *jaqlfn.Call, args []value) (value, error) {
	name, err := required[string]("an adapter's type", args[0])
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.registry = without(s.registry, name)
	return name, err
}

func (s *Stores) readRegistry(_ *jaqlfn.Call, args []value) (value, error) {
	name, err := required[string]("the registry's file", args[0])
	if err != nil {
		return nil, err
	}
	entry, err := s.Storage.Local().Stat(name)
	if err != nil {
		return nil, err
	}
	return name, s.withContent(format.Input{URI: entry.URI, Size: entry.Size}, func(content io.Reader) error {
		return s.readStream(&use{options: fields("format", jsonStreamInput)}, content, entry.URI, func(row value) error {
			r, _ := row.(record)
			return s.register(get(r, "key"), get(r, "val"))
		})
	})
}

func (s *Stores) writeRegistry(_ *jaqlfn.Call, args []value) (value, error) {
	name, err := required[string]("the registry's file", args[0])
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	entries := []value{}
	for _, entry := range s.registry {
		entries = append(entries, fields("key", entry.Name, "val", entry.Value))
	}
	return name, s.Storage.Local().Put(name, bytes.NewReader(jaqlfn.AppendPretty(nil, entries, nil, 0)), true)
}

func (s *Stores) setOptions(_ *jaqlfn.Call, args []value) (value, error) {
	options, err := required[record]("the options", args[0])
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.options = merged(s.options, options)
	conf, _ := get(options, "conf").(record)
	for _, property := range conf {
		if text, ok := property.Value.(string); ok {
			s.Storage.Configure(property.Name, text)
		}
	}
	return true, err
}

// merged follows JsonUtil.mergeRecordDeep.
func merged(old, changes record) record {
	for _, change := range changes {
		if inner, isRecord := change.Value.(record); isRecord {
			before, _ := get(old, change.Name).(record)
			change.Value = merged(append(record{}, before...), inner)
		}
		old = with(old, change.Name, change.Value)
	}
	return old
}

func (s *Stores) getOptions(*jaqlfn.Call, []value) (value, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.options, nil
}

// readConf knows what setOptions has set, and a few of Hadoop's defaults.
func (s *Stores) readConf(_ *jaqlfn.Call, args []value) (value, error) {
	name, err := required[string]("the property's name", args[0])
	ofTasks := []string{"map.input.", "mapred.task.id", "mapred.task.partition", "mapred.task.is.map", "mapred.tip.id", "mapred.job.id", "mapred.work.output.dir"}
	if slices.ContainsFunc(ofTasks, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		return nil, diag.New(diag.Unsupported, "readConf of %s, which only a MapReduce task has", name)
	}
	root, _ := s.Storage.Start()
	defaults := fields("fs.default.name", root, "mapred.job.tracker", "local", "mapred.map.tasks", "2", "mapred.reduce.tasks", "1",
		"mapred.tasktracker.map.tasks.maximum", "2", "mapred.tasktracker.reduce.tasks.maximum", "2")
	s.mutex.Lock()
	defer s.mutex.Unlock()
	set, _ := get(s.options, "conf").(record)
	if found := (&use{conf: slices.Concat(set, defaults)}).property(name); found != "" {
		return found, err
	}
	return args[1], err
}
