package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// Preview is what an action would start.
type Preview struct {
	// Command is one of sengi's, with its arguments. If the action has a <query>, that stands for the script that it names.
	Command []string
	// Classes are those that Java would run.
	Classes []string
	// OwnLauncher says that a class replaces Oozie's launcher, which works only if it adds nothing.
	OwnLauncher bool
	// Unread says why a <job-xml> could not be read.
	Unread error
}

// PreviewOf takes a call whose Files are a rehearsal's. It gives nothing for the actions that use none of sengi's commands, and no Java.
func PreviewOf(call *workflow.Call) (preview Preview, err error) {
	element, copied := *call.Element, *call
	element.Children = slices.DeleteFunc(slices.Clone(element.Children), func(child *appfile.Element) bool { return child.Name == "query" })
	copied.Element = &element
	l := &launch{attempt: &attempt{Call: &copied, tools: recorder{&preview}}}
	script, _, _ := strings.Cut(cmp.Or(l.text("script"), "query.hql"), "#")
	l.Storage, l.shipped = call.Files, []shipped{{name: script}}
	if preview.Unread = l.readConf(); preview.Unread != nil {
		l.conf = call.Conf
	}
	if start := map[string]func() error{"pig": l.pig, "hive": l.hive, "hive2": l.hive2, "sqoop": l.sqoop, "distcp": l.distcp}[element.Name]; start != nil {
		err = start()
	}
	switch conf := l.toolConf(); {
	case element.Name == "java":
		preview.Classes = []string{l.text("main-class")}
	case element.Child("streaming") != nil:
		var args []string
		if args, err = l.streamingCommand(conf); err == nil {
			preview.Command = append([]string{"mapred", "streaming"}, args...)
		}
	case element.Name == "map-reduce":
		preview.Classes = element.Values("config-class")
		for _, name := range conf.Names() {
			if class := conf[name]; strings.HasSuffix(name, ".class") && !strings.HasPrefix(class, "org.apache.hadoop.") {
				preview.Classes = append(preview.Classes, class)
			}
		}
		if preview.Classes == nil {
			preview.Classes = []string{"org.apache.hadoop.mapred.JobClient"}
		}
	}
	preview.OwnLauncher = l.checkLauncherClass() != nil
	return preview, err
}

// recorder notes a command in place of running it.
type recorder struct{ *Preview }

func (recorder) Env() (process.Env, error) { return nil, nil }

func (r recorder) Run(_ mapreduce.Environment, name string, args []string) int {
	r.Command = append([]string{name}, args...)
	return 0
}
