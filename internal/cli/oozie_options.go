package cli

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/tool/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// oozieSyntax lists a subcommand's options. One that ends in = takes a value. A command line needs one of the verbs, if there are any.
type oozieSyntax struct{ verbs, options, refused string }

// oozieCommonOptions, but for -oozie and -doas, concern a connection that sengi does not make.
const oozieCommonOptions = " oozie= doas= auth= username= password= insecure debug"

func oozieSyntaxes() map[string]oozieSyntax {
	return map[string]oozieSyntax{
		"job": {
			verbs:   "run submit dryrun start= suspend= resume= kill= ignore= change= rerun= info= log= definition= configcontent= poll=",
			options: "config= D= value= action= date= coordinator= refresh nocleanup failed offset= len= filter= order= allruns verbose localtime timezone= timeout= interval=",
			refused: "update diff errorlog auditlog logfilter retries missingdeps sladisable slaenable slachange validatejar submitjar runjar",
		},
		"jobs": {options: "kill suspend resume jobtype= offset= len= filter= verbose localtime timezone=", refused: "bulk"},
		"admin": {
			verbs:   "status version sharelibupdate shareliblist",
			refused: "systemmode queuedump servers configuration osenv javasysprops metrics instrumentation purge",
		},
		"validate": {},
		"version":  {},
	}
}

type oozieOptions struct {
	// verb is the option that says what to do, and id its value.
	verb, id string
	values   map[string]string
	defined  appfile.Conf
	args     []string
}

func parseOozieOptions(command string, syntax oozieSyntax, args []string) (*oozieOptions, error) {
	takesValue := map[string]bool{}
	for word := range strings.FieldsSeq(syntax.verbs + " " + syntax.options + oozieCommonOptions) {
		takesValue[strings.TrimSuffix(word, "=")] = strings.HasSuffix(word, "=")
	}
	o := &oozieOptions{values: map[string]string{}, defined: appfile.Conf{}}
	for ; len(args) > 0; args = args[1:] {
		arg := plainOption(args[0], func(option string) bool { return !strings.HasPrefix(option, "--") })
		if !strings.HasPrefix(arg, "-") {
			o.args = append(o.args, arg)
			continue
		}
		name, value, attached := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if len(arg) > 2 && arg[1] == 'D' {
			name, value, attached = "D", arg[2:], true
		}
		needsValue, known := takesValue[name]
		switch {
		case slices.Contains(strings.Fields(syntax.refused), name):
			return nil, diag.New(diag.Unsupported, "oozie %s -%s", command, name).WithHint("`oozie help` lists what there is.")
		case !known:
			return nil, unknownOozieOption(command, name, slices.Sorted(maps.Keys(takesValue)))
		case needsValue && !attached && len(args) == 1:
			return nil, diag.Errorf("-%s needs a value", name)
		case needsValue && !attached:
			value, args = args[1], args[1:]
		}
		if o.values[name] = value; name == "D" {
			key, text, hasText := strings.Cut(value, "=")
			if o.defined[key] = text; !hasText {
				o.defined[key] = "true"
			}
		}
	}
	return o, o.chooseVerb(command, strings.Fields(strings.ReplaceAll(syntax.verbs, "=", "")))
}

func unknownOozieOption(command, name string, known []string) error {
	err := diag.Errorf("oozie %s has no option -%s", command, name)
	if near := diag.Nearest(name, known); near != "" {
		return err.WithHint("Did you mean -%s?", near)
	}
	return err.WithHint("`oozie help` lists them.")
}

func (o *oozieOptions) chooseVerb(command string, verbs []string) error {
	given := slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool { return !o.has(verb) })
	switch {
	case len(given) == 1:
		o.verb, o.id = given[0], o.values[given[0]]
	case len(verbs) > 0:
		return diag.Errorf("oozie %s needs exactly one of -%s", command, strings.Join(verbs, ", -"))
	}
	if len(o.args) > 0 && (command == "job" || command == "jobs") {
		return diag.Errorf("%q belongs to no option", secret.Hide(o.args[0])).WithHint("Put quotes around a value that holds blanks.")
	}
	return nil
}

func (o *oozieOptions) has(name string) bool {
	_, given := o.values[name]
	return given
}

func (o *oozieOptions) number(name string, usual int) (int, error) {
	if !o.has(name) {
		return usual, nil
	}
	number, err := strconv.ParseInt(o.values[name], 10, 32)
	if err != nil {
		return 0, diag.Errorf("-%s needs a whole number, not %q", name, o.values[name])
	}
	return int(number), nil
}

func (o *oozieOptions) page() (oozie.Page, error) {
	first, firstErr := o.number("offset", 1)
	length, lengthErr := o.number("len", 0)
	return oozie.Page{Filter: o.values["filter"], First: first, Length: length, NewestFirst: o.values["order"] == "desc"}, cmp.Or(firstErr, lengthErr)
}

// scope refuses an empty value, which would otherwise mean the whole job.
func (o *oozieOptions) scope() (jobs.Scope, error) {
	for _, name := range []string{"action", "date"} {
		if o.has(name) && o.values[name] == "" {
			return jobs.Scope{}, diag.Errorf("-%s is empty", name)
		}
	}
	return jobs.Scope{Actions: o.values["action"], Dates: o.values["date"]}, nil
}

// conf is the file of -config, under each -D. As in Oozie's server, an empty value is not set.
func (o *oozieOptions) conf(inv *Invocation) (appfile.Conf, error) {
	conf := appfile.Conf{}
	if o.has("doas") {
		conf[workflow.UserProperty] = o.values["doas"]
	}
	switch name := o.values["config"]; {
	case strings.HasSuffix(name, ".xml"):
		text, err := inv.readXML(name)
		if err != nil {
			return nil, err
		}
		read, err := appfile.ParseConf(name, text)
		if err != nil {
			return nil, err
		}
		maps.Copy(conf, read)
	case o.has("config"):
		properties, err := inv.readProperties(name)
		if err != nil {
			return nil, err
		}
		for _, property := range properties {
			conf[property.Key] = property.Value
		}
	}
	maps.Copy(conf, o.defined)
	maps.DeleteFunc(conf, func(_, value string) bool { return value == "" })
	return conf, nil
}

// readXML takes a local file, or a URI.
func (inv *Invocation) readXML(name string) (string, error) {
	if _, err := os.Stat(inv.Path(name)); err != nil && strings.Contains(name, ":/") {
		return appfile.ReadText(inv.Storage, name)
	}
	return appfile.ReadText(inv.Storage.Local(), inv.Path(name))
}
