package workflow

import (
	"errors"
	"io/fs"
	"maps"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/el"
)

// Properties that say what to run, and for whom.
const (
	AppPathProperty = "oozie.wf.application.path"
	UserProperty    = "user.name"
	LibPathProperty = "oozie.libpath"
)

// Application is a workflow as it was submitted. Its JSON form is stored, so a job outlives changes to its definition.
type Application struct {
	// Name is the workflow's, evaluated.
	Name string
	// File is the definition's URI, and Text its content.
	File, Text string
	// Conf is the job's properties, with their defaults, substituted.
	Conf appfile.Conf
	// Defaults is config-default.xml, which also lies under each action's configuration.
	Defaults appfile.Conf `json:",omitempty"`
}

// Dir is the URI of the application's folder.
func (a *Application) Dir() string { return storage.Parent(a.File) }

// User is who submitted the job.
func (a *Application) User() string { return appfile.Trim(a.Conf[UserProperty]) }

// Path is the application's path as it was given.
func (a *Application) Path() string { return appfile.Trim(a.Conf[AppPathProperty]) }

// UserFiles returns a view in which relative paths start from the job's user's folder.
func UserFiles(files *storage.Namespace, conf appfile.Conf) *storage.Namespace {
	user := appfile.Trim(conf[UserProperty])
	if root, _ := files.Start(); user != "" && !storage.IsLocal(root+"/") {
		return files.WithDir(storage.Join(root+"/user", user))
	}
	return files
}

// Read finds the workflow that a job's properties name, and checks it. It writes nothing, so it is also the dry run.
func Read(files *storage.Namespace, given appfile.Conf) (*Application, error) {
	app, root, err := load(files, given)
	if err != nil {
		return nil, err
	}
	if _, err := build(root, app.Conf); err != nil {
		return nil, err
	}
	if app.Name, err = submitScope(app.Conf).Expand(root.Attr("name")); err != nil {
		return nil, root.Errorf("E0803", "%w", err)
	}
	return app, nil
}

// load reads the definition, and completes the job's properties.
func load(files *storage.Namespace, given appfile.Conf) (*Application, *appfile.Element, error) {
	app := &Application{Conf: maps.Clone(given)}
	files = UserFiles(files, given)
	var err error
	if app.File, err = Locate(files, given, AppPathProperty, "workflow.xml"); err != nil {
		return nil, nil, err
	}
	if app.Text, err = appfile.ReadText(files, app.File); err != nil {
		return nil, nil, err
	}
	if err := app.readDefaults(files); err != nil {
		return nil, nil, err
	}
	root, err := appfile.Parse(app.File, app.Text)
	if err != nil {
		return nil, nil, err
	}
	if err := app.Conf.ApplyParameters(root); err != nil {
		return nil, nil, err
	}
	if app.Conf, err = app.Conf.Resolved(); err != nil {
		return nil, nil, err
	}
	for _, name := range strings.Fields("DAYS HOURS MINUTES KB MB GB TB PB RECORDS MAP_IN MAP_OUT REDUCE_IN REDUCE_OUT GROUPS") {
		if _, set := app.Conf[name]; set {
			return nil, nil, appfile.Errorf("E0808", "a job may not set the property %s, which is one of Oozie's constants", name)
		}
	}
	return app, root, nil
}

// submitScope is what the workflow's name and its retry attributes may use.
func submitScope(conf appfile.Conf) el.Scope {
	return el.Scope{Variable: el.Variables(conf), Function: el.Basic}
}

// Locate returns the URI of the definition that a property names. In a folder, that is the file called fileName.
func Locate(files *storage.Namespace, conf appfile.Conf, property, fileName string) (string, error) {
	path, err := conf.Substitute(conf[property])
	if path = appfile.Trim(path); err != nil {
		return "", err
	}
	if path == "" {
		return "", appfile.Errorf("E0405", "the job does not set %s", property)
	}
	entry, err := files.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		hint := files.LocalHint(path)
		if strings.Contains(path, "${") {
			hint = "Set the property that the path names."
		} else if hint == "" {
			hint = "Copy the application's folder there with hdfs dfs -put, or name a local one with file:///."
		}
		return "", appfile.Errorf("E0504", "the application %s does not exist", path).WithHint("%s", hint)
	}
	if err != nil {
		return "", appfile.Errorf("E0711", "%w", err)
	}
	if entry.IsDir {
		if entry, err = files.Stat(storage.Join(entry.URI, fileName)); err != nil {
			return "", appfile.Errorf("E0505", "the application %s has no %s", path, fileName)
		}
	}
	return entry.URI, nil
}

// readDefaults adds config-default.xml, and the files of oozie.default.configuration.path.
func (a *Application) readDefaults(files *storage.Namespace) error {
	shared, err := a.Conf.Substitute(a.Conf["oozie.default.configuration.path"])
	if err != nil {
		return err
	}
	a.Defaults = appfile.Conf{}
	for _, name := range append(List(shared), storage.Join(a.Dir(), "config-default.xml")) {
		defaults, err := appfile.ReadConf(files, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if _, set := defaults[UserProperty]; set {
			return appfile.Errorf("E0808", "a file of defaults may not set %s", UserProperty).At(diag.Position{File: name})
		}
		a.Conf.AddDefaults(defaults)
		for name, value := range defaults {
			// Actions get the file's own value, not the job's, unless the file alone cannot resolve it.
			if value, err = defaults.Substitute(value); err == nil && strings.Contains(value, "$") {
				value, err = a.Conf.Substitute(a.Conf[name])
			}
			if a.Defaults[name] = value; err != nil {
				return err
			}
		}
	}
	return nil
}

// List cuts a property at its commas, and drops blanks.
func List(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = appfile.Trim(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// IsTrue reads a boolean property.
func IsTrue(text string) bool { return strings.EqualFold(appfile.Trim(text), "true") }

// Validate checks a parsed <workflow-app> without a job's properties.
func Validate(root *appfile.Element) error {
	_, err := build(root, nil)
	return err
}
