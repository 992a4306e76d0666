package action

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/history"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
	"github.com/sengi-project/sengi/internal/tool/streaming"
)

func (l *launch) mapReduce() error {
	conf := l.toolConf()
	if conf["mapred.job.name"] == "" {
		conf.AddDefaults(appfile.Conf{mapreduce.JobName: fmt.Sprintf("oozie:action:T=map-reduce:W=%s:A=%s:ID=%s", l.App.Name, l.Node, l.JobID)})
	}
	if l.Element.Child("streaming") != nil {
		return l.streaming(conf)
	}
	if uber := l.conf["oozie.mapreduce.uber.jar"]; uber != "" {
		if err := l.shipNamed(uber, false); err != nil {
			return err
		}
	}
	if err := l.useCache(conf); err != nil {
		return err
	}
	report, err := l.runJava("the map-reduce action "+l.Node, conf, []string{"sengi.oozie.MapReduce", l.text("config-class")})
	l.outcome.Counters = report.Counters
	return err
}

// useCache lists the shipped files in the distributed cache, where tasks ask for them.
func (l *launch) useCache(conf appfile.Conf) error {
	for _, file := range l.shipped {
		kind := "files"
		if file.isJar() {
			continue
		} else if file.isArchive {
			// Hadoop unpacks it again, and links it under this name.
			if err := os.RemoveAll(filepath.Join(l.Host.Dir, file.name)); err != nil {
				return err
			}
			kind = "archives"
		}
		root, path := storage.Split(file.uri)
		property, oldName := "mapreduce.job.cache."+kind, "mapred.cache."+kind
		conf[property] = strings.Join(append(workflow.List(take(conf, property, oldName)), root+(&url.URL{Path: path, Fragment: file.name}).String()), ",")
	}
	return nil
}

// take removes a property under all its names, and returns the first value.
func take(conf appfile.Conf, names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, appfile.Trim(conf[name]))
		delete(conf, name)
	}
	return value
}

// streamingCommand gives the arguments of Streaming, but for the shipped files.
func (l *launch) streamingCommand(conf appfile.Conf) ([]string, error) {
	if l.text("config-class") != "" {
		return nil, l.Element.Child("config-class").Errorf(codeInvalid, "sengi does not run a <config-class> for a Streaming job")
	}
	args, err := streamingArgs(l.Element.Child("streaming"), conf)
	return append(asOptions("-D", conf), args...), err
}

func (l *launch) streaming(conf appfile.Conf) error {
	args, err := l.streamingCommand(conf)
	if err != nil {
		return err
	}
	for _, file := range l.shipped {
		args = append(args, "-file", "./"+file.name)
	}
	l.Succeeded = func(id history.ID, counters history.Counters) {
		l.outcome.ExternalID, l.outcome.Counters = id.Job(), byClassNames(counters)
	}
	_, err = streaming.Run(l.Environment, args)
	return coded(codeFailed, err)
}

// streamingArgs takes from conf the properties that Streaming has options for. As in Oozie, they override the element.
func streamingArgs(job *appfile.Element, conf appfile.Conf) (args []string, err error) {
	add := func(option, value string) {
		if value != "" {
			args = append(args, option, value)
		}
	}
	for _, stage := range [][2]string{{"mapper", "map"}, {"reducer", "reduce"}} {
		// Oozie does not encode the command, and Hadoop decodes it all the same.
		command, err := url.QueryUnescape(cmp.Or(take(conf, "stream."+stage[1]+".streamprocessor"), job.Child(stage[0]).Value()))
		if err != nil {
			return nil, job.Errorf(codeFailed, "the %s is read as a URL's text, and has an %w", stage[0], err).WithHint("Write %% as %%25, and + as %%2B.")
		}
		if class := take(conf, "mapred."+stage[0]+".class"); class != "" && !strings.HasPrefix(mapreduce.ClassName(class), "Pipe") {
			command = class
		}
		// Here NONE passes records through the shuffle, where Streaming's own option would drop that.
		if command != "NONE" {
			add("-"+stage[0], command)
		}
	}
	input := take(conf, "mapreduce.input.fileinputformat.inputdir", "mapred.input.dir")
	output := take(conf, "mapreduce.output.fileoutputformat.outputdir", "mapred.output.dir")
	if input == "" || output == "" {
		return nil, job.Errorf(codeFailed, "a Streaming job needs the properties mapred.input.dir and mapred.output.dir")
	}
	for _, path := range storage.SplitList(input) {
		add("-input", appfile.Trim(path))
	}
	add("-output", output)
	if format := take(conf, "mapred.input.format.class"); mapreduce.ClassName(format) == "StreamInputFormat" {
		reader := cmp.Or(take(conf, "stream.recordreader.class"), job.Child("record-reader").Value())
		add("-inputreader", strings.Replace(mapreduce.ClassName(reader), mapreduce.XMLInput, "StreamXmlRecord", 1))
	} else {
		add("-inputformat", format)
	}
	for _, mapping := range job.Values("record-reader-mapping") {
		name, value, _ := strings.Cut(mapping, "=")
		conf.AddDefaults(appfile.Conf{"stream.recordreader." + name: value})
	}
	add("-outputformat", take(conf, "mapred.output.format.class"))
	add("-partitioner", take(conf, "mapred.partitioner.class"))
	add("-combiner", take(conf, "mapred.combiner.class"))
	return append(args, flagged("-cmdenv", slices.Concat(strings.Fields(take(conf, "stream.addenvironment")), job.Values("env")))...), nil
}

// byClassNames files the built-in counters under the names that programs know, and not those that are printed.
func byClassNames(counters history.Counters) map[string]map[string]int64 {
	groups := map[string]map[string]int64{}
	for _, counter := range counters {
		group, name := mapreduce.ProgramNames(counter)
		if groups[group] == nil {
			groups[group] = map[string]int64{}
		}
		groups[group][name] = counter.Value
	}
	return groups
}
