package check

import (
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/tool/flume"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// flume checks an agent or, with no name, each that the first file has.
func (v *visit) flume(agent string, defines map[string]string, sources ...*diag.Source) {
	properties, err := settings.ParseProperties(sources[0])
	v.fail(err)
	agents := []string{agent}
	for _, property := range properties {
		if name, ok := strings.CutSuffix(property.Key, ".channels"); ok && agent == "" && !strings.Contains(name, ".") && !slices.Contains(agents, name) {
			agents = append(agents, name)
		}
		if agent != "" && !strings.HasPrefix(property.Key, agent+".") {
			continue
		}
		v.at(property.At).flumeNeeds(property.Key, strings.TrimSpace(property.Value))
		if _, variable, ok := strings.Cut(property.Value, "${env:"); ok && !strings.Contains(variable, ":-") {
			if name, _, _ := strings.Cut(variable, "}"); v.Parameters[name] == "" {
				v.at(property.At).noValue("the variable " + name)
			}
		}
	}
	if agent == "" {
		if agents = agents[1:]; len(agents) == 0 {
			v.here().unknown("this lists no agent's channels, so it is only a part of a configuration")
		}
	}
	host := process.Command{Dir: v.onHost(v.dir), Stdout: io.Discard, Stderr: io.Discard}
	for name, value := range v.Parameters {
		host.Env = host.Env.With(name + "=" + value)
	}
	for _, name := range agents {
		if len(sources) == 1 {
			values := flumeValues(name, properties)
			v.flumeTimestamps(name, properties, values)
			v.flumeFolders(name, properties, values)
		}
		checked := &flume.Agent{
			Host:    component.Host{Settings: v.Settings, Storage: v.storageFrom(v.dir), Process: host, Agent: name},
			Defines: defines, ReadFiles: func() ([]*diag.Source, error) { return sources, nil },
		}
		for _, err := range checked.Problems() {
			v.failUnless(strings.Contains(diag.From(err).Position.Text, "${env:") || isUnknown(name), err)
		}
	}
}

// flumeNeeds notes what an agent looks for only once it starts.
func (p place) flumeNeeds(key, value string) {
	parts := strings.SplitN(key, ".", 4)
	if len(parts) < 4 {
		return
	}
	switch setting := parts[1] + " " + parts[3]; {
	case setting == "sinks hdfs.path":
		p.path(value)
	case setting == "sinks hive.table":
		p.need("the Hive table " + value)
	case setting == "sinks table":
		p.need("the HBase table " + value)
	case setting == "sources spoolDir":
		p.need("the folder " + value)
	case strings.HasPrefix(setting, "sources filegroups."):
		p.need("the folder " + path.Dir(value))
	case setting == "sources command":
		if program, _, _ := strings.Cut(value, " "); !strings.Contains(program, "=") {
			p.need("the program " + program)
		}
	}
}

// flumeValues has an agent's properties, without its name.
func flumeValues(agent string, properties []settings.Property) map[string]string {
	values := map[string]string{}
	for _, property := range properties {
		if key, ok := strings.CutPrefix(property.Key, agent+"."); ok {
			values[key] = strings.TrimSpace(property.Value)
		}
	}
	return values
}

// flumeFolders finds the file channels that would lock each other out.
func (v *visit) flumeFolders(agent string, properties []settings.Property, values map[string]string) {
	owners := map[string]string{}
	for channel := range strings.FieldsSeq(values["channels"]) {
		if !strings.EqualFold(values["channels."+channel+".type"], "file") {
			continue
		}
		folder, _, _ := strings.Cut(values["channels."+channel+".dataDirs"], ",")
		if owner := owners[folder]; owner != "" && owner != channel {
			at := slices.IndexFunc(properties, func(p settings.Property) bool { return p.Key == agent+".channels."+channel+".type" })
			v.at(properties[at].At).add(Mistake, "the file channels "+owner+" and "+channel+" have the same folder", "Give each dataDirs of its own.")
		}
		owners[folder] = channel
	}
}

// flumeTimestamps finds the hdfs sinks that start, and then fail at every event of some source for lack of its time.
func (v *visit) flumeTimestamps(agent string, properties []settings.Property, values map[string]string) {
	stamped := map[string]bool{}
	for key, value := range values {
		if parts := strings.Split(key, "."); len(parts) > 2 && parts[0] == "sources" && strings.Contains(strings.ToLower(key+" "+value), "timestamp") {
			stamped[parts[1]] = true
		}
	}
	timeEscape := regexp.MustCompile(`%[a-zA-Z]`)
	for _, property := range properties {
		sink, setting, _ := strings.Cut(strings.TrimPrefix(property.Key, agent+".sinks."), ".")
		if setting != "hdfs.path" && setting != "hdfs.filePrefix" || !slices.Contains(strings.Fields(values["sinks"]), sink) ||
			!timeEscape.MatchString(strings.ReplaceAll(values["sinks."+sink+"."+setting], "%%", "")) {
			continue
		}
		local := values["sinks."+sink+".hdfs.useLocalTimeStamp"]
		for source := range strings.FieldsSeq(values["sources"]) {
			kind, channels := strings.ToLower(values["sources."+source+".type"]), strings.Fields(values["sources."+source+".channels"])
			if (local == "" || strings.EqualFold(local, "false")) && !stamped[source] && slices.Contains(channels, values["sinks."+sink+".channel"]) &&
				slices.Contains([]string{"exec", "netcat", "netcatudp", "seq", "spooldir", "taildir"}, kind) {
				v.at(property.At).add(Mistake, "this needs each event's time, and the source "+source+" gives none",
					"Set hdfs.useLocalTimeStamp = true, or give the source a timestamp interceptor.")
			}
		}
	}
}
