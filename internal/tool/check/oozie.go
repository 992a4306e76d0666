package check

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/action"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/calendar"
	"github.com/sengi-project/sengi/internal/tool/oozie/coordinator"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// application describes a kind of definition: the property that names one, and its usual file.
func application(k kind) (property, usual string) {
	switch k {
	case oozieBundle:
		return coordinator.BundlePathProperty, "bundle.xml"
	case oozieCoordinator:
		return coordinator.AppPathProperty, "coordinator.xml"
	}
	return workflow.AppPathProperty, "workflow.xml"
}

func (v *visit) oozieProperties(source *diag.Source) { v.oozieJobOver(source, nil) }

func (v *visit) oozieJobOver(source *diag.Source, defined appfile.Conf) {
	conf := appfile.Conf{}
	if suffixOf(source.Name) == ".xml" {
		read, err := appfile.ParseConf(source.Name, source.Text)
		v.fail(err)
		maps.Copy(conf, read)
	} else {
		properties, err := settings.ParseProperties(source)
		v.fail(err)
		for _, property := range properties {
			if conf[property.Key] = property.Value; strings.HasSuffix(property.Key, ".application.path") && source.Name == v.Path {
				v.line = property.At.Line
			}
		}
	}
	maps.Copy(conf, defined)
	v.dir = path.Dir(v.Path)
	v.oozieJob(conf)
}

func (v *visit) oozieJob(conf appfile.Conf) {
	maps.DeleteFunc(conf, func(_, value string) bool { return value == "" })
	for _, k := range []kind{oozieBundle, oozieCoordinator, oozieWorkflow} {
		if property, _ := application(k); conf[property] != "" {
			v.submit(k, conf)
			return
		}
	}
	v.here().add(Mistake, "the job names no application", "Set "+workflow.AppPathProperty+".")
}

// completed returns a copy of a job's properties with those that every job has, and those of the check's own command line.
func (v *visit) completed(given appfile.Conf) appfile.Conf {
	conf := appfile.Conf{}
	maps.Copy(conf, given)
	conf.AddDefaults(v.Parameters)
	conf.AddDefaults(appfile.Conf{workflow.UserProperty: v.Settings.User})
	return conf
}

// submit finds in the repository the definition that some properties name.
func (v *visit) submit(k kind, given appfile.Conf) {
	conf := v.completed(given)
	property, usual := application(k)
	written, err := conf.Substitute(conf[property])
	if written = strings.TrimSuffix(appfile.Trim(written), "/"); suffixOf(written) != ".xml" {
		written += "/" + usual
	}
	// Nearly every application has a file of the usual name, so that name alone finds only a neighbour.
	if f := v.find(v.dir, written); f != nil && path.Base(written) == usual && path.Base(path.Dir(f.path)) != path.Base(path.Dir(written)) &&
		(f == v.file || path.Dir(f.path) != v.dir && len(v.named[usual]) > 1) {
		err = cmp.Or(err, error(missingFile(written)))
	}
	var callee *visit
	if err == nil {
		callee, err = v.call(written, k)
	}
	if v.fail(err); err == nil {
		callee.dir = path.Dir(callee.Path)
		callee.guard(func() { callee.oozieDefinition(k, conf) })
	}
}

func (v *visit) oozieDefinition(k kind, given appfile.Conf) {
	text, err := v.readStart(v.file, maxFileBytes)
	if err == nil {
		text, err = appfile.Decode(v.Path, []byte(text))
	}
	var root *appfile.Element
	if err == nil {
		root, err = appfile.Parse(v.Path, text)
	}
	if v.fail(err); err != nil {
		return
	}
	v.hostsInFile(text)
	conf, files := v.completed(given), v.storageFrom(v.dir)
	property, _ := application(k)
	conf[property] = storage.LocalURI(v.onHost(v.Path))
	if k == oozieWorkflow && path.Base(v.Path) == "workflow.xml" {
		// Workflows build paths from wf:appPath.
		conf[property] = storage.Parent(conf[property])
	}
	a := &audience{visit: v}
	for _, parameter := range root.Child("parameters").All("property") {
		if name := parameter.Child("name").Value(); conf[name] == "" && parameter.Child("value") == nil {
			v.line = parameter.Position.Line
			conf[name] = a.Unknown(name, false)
		}
	}
	switch v.line = 0; k {
	case oozieWorkflow:
		workflow.Rehearse(files, conf, a)
	case oozieCoordinator:
		a.failInSchedule(root, v.coordinator(files, conf, root))
	default:
		bundle, err := coordinator.ReadBundle(files, conf)
		if a.failInSchedule(root, err); err == nil {
			for _, member := range bundle.Members {
				at := slices.IndexFunc(root.Children, func(child *appfile.Element) bool { return child.Attr("name") == member.Name })
				v.line = root.Children[max(at, 0)].Position.Line
				v.submit(oozieCoordinator, member.Conf)
			}
		}
	}
}

// coordinator follows the first action into its workflow.
func (v *visit) coordinator(files *storage.Namespace, conf appfile.Conf, root *appfile.Element) error {
	now := calendar.Of(time.Now())
	c, err := coordinator.Read(files, conf, now)
	if err != nil {
		return err
	}
	first, err := c.FirstAction(now)
	if err != nil {
		return err
	}
	v.line = root.Child("action").Child("workflow").Child("app-path").Position.Line
	v.submit(oozieWorkflow, c.WorkflowConf(first))
	return nil
}

// audience is the check of one definition.
type audience struct {
	*visit
	// vague says that the node under way has a value that is not known.
	vague bool
}

// failInSchedule still checks the form of a definition that lacks a property.
func (a *audience) failInSchedule(root *appfile.Element, err error) {
	if err == nil {
		return
	}
	if form := coordinator.Validate(root); form != nil {
		a.fail(form)
	} else if problem := diag.From(err); strings.Contains(problem.Message, "cannot be resolved") || a.vague {
		a.at(problem.Position).add(Unknown, problem.Message, "Give it one with --param NAME=VALUE.")
	} else {
		a.fail(err)
	}
}

// Node, Unknown, Problem, SubWorkflow and Action are for workflow.Audience.
func (a *audience) Node(element *appfile.Element) { a.line, a.vague = element.Position.Line, false }

func (a *audience) Unknown(name string, atRunTime bool) string {
	if a.vague = true; atRunTime {
		// Only an action's own arguments can change whether it runs, and Action looks at those.
		return unknownText
	}
	a.here().noValue("the property " + name)
	return unknownText
}

func (a *audience) Problem(err error) {
	if problem := diag.From(err); errors.Is(err, appfile.Code("E0723")) && problem.Kind == diag.UserError {
		// A site may have added the action.
		a.at(problem.Position).add(Unsupported, problem.Message, "")
		return
	}
	a.failUnless(a.vague, err)
}

func (a *audience) SubWorkflow(conf appfile.Conf) { a.submit(oozieWorkflow, conf) }

func (a *audience) Action(call *workflow.Call) {
	element, p := call.Element, a.here()
	preview, err := action.PreviewOf(call)
	a.failUnless(a.vague, err)
	if a.fail(preview.Unread); preview.OwnLauncher {
		p.unknown("a class replaces Oozie's launcher, and sengi runs the action only if that class is empty")
	}
	for _, class := range preview.Classes {
		p.java(class)
	}
	for _, item := range workflow.List(strings.Join(slices.Concat(element.Values("file"), element.Values("archive")), ",")) {
		if name, _, _ := strings.Cut(item, "#"); a.find(a.dir, name) == nil && !isUnknown(name) && suffixOf(name) != ".jar" {
			p.unknown("%s", missingFile(name))
		}
	}
	a.hostsIn(element.Child("name-node").Value())
	for _, step := range slices.Concat(element.Children, childrenOf(element.Child("prepare"))) {
		p.path(cmp.Or(step.Attr("path"), step.Attr("source")))
	}
	if slices.ContainsFunc(preview.Command, isUnknown) && !slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Verdict == Unknown }) {
		p.unknown("an argument of this action is known only when the workflow runs")
	}
	switch element.Name {
	case "email":
		a.need("a mail server, in the setting smtp")
	case "ssh":
		a.addHosts("ssh://", element.Child("host").Value())
		a.need("the setting ssh_hosts")
		p.tool("ssh")
	case "spark":
		p.tool("spark-submit")
	case "shell":
		a.shellAction(element)
	}
	if query := element.Child("query"); query != nil {
		text := diag.NewSource(a.Path, query.Value())
		text.LinesBefore, a.made = query.Position.Line-1, map[string]*diag.Source{"query.hql": text}
	}
	if preview.Command != nil {
		p.command(preview.Command[0], preview.Command[1:])
	}
}

func childrenOf(element *appfile.Element) []*appfile.Element {
	if element == nil {
		return nil
	}
	return element.Children
}

func (a *audience) shellAction(element *appfile.Element) {
	s, program := a.newShell(nil), element.Child("exec").Value()
	for _, pair := range element.Values("env-var") {
		name, value, _ := strings.Cut(pair, "=")
		s.set(name, value, nil)
	}
	// What is shipped is on the PATH.
	if f := a.find(a.dir, program); f != nil {
		program = a.onHost(f.path)
	}
	s.simple(&call{words: append([]string{program}, element.Values("argument")...)})
}
