package hivesession

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/storage"
)

// variables holds Hive's four name spaces.
type variables struct {
	hiveconf, hivevar, system, metaconf map[string]string
	// initial is hiveconf as the command line left it, for RESET.
	initial map[string]string
	env     process.Env
	// tell passes a property on to the file systems.
	tell func(name, value string)
	release.Release
	// isGuarded is set in a read-only session.
	isGuarded bool
}

func newVariables(config Config) variables {
	return variables{
		hiveconf: map[string]string{}, hivevar: map[string]string{}, initial: map[string]string{}, env: config.Host.Env,
		metaconf: map[string]string{}, isGuarded: config.ReadOnly, tell: config.Storage.Configure,
		Release: release.Release(config.Settings.HiveVersion),
		system: map[string]string{
			"user.name": config.Settings.Login, "user.home": config.Settings.LoginDir, "user.dir": config.Host.Dir, "java.io.tmpdir": "/tmp",
			"file.separator": "/", "path.separator": ":", "file.encoding": "UTF-8",
		},
	}
}

// Define sets a variable, as --hivevar does.
func (s *Session) Define(name, value string) { s.hivevar[name] = value }

// Configure sets a property, as --hiveconf does.
func (s *Session) Configure(key, value string) error {
	if err := s.setProperty(key, value); err != nil {
		return err
	}
	if s.initial[currentName(key)] = value; !s.hides(key) {
		s.system[key] = value
	}
	return nil
}

func (v *variables) setProperty(key, value string) error {
	key = currentName(key)
	if allowed, fixed := fixedProperty(key); fixed && !strings.EqualFold(value, allowed) {
		return syntax.Refusal("the setting " + key + "=" + value).WithHint("It would change results, so it cannot be ignored.")
	}
	if initial, _ := followedProperty(key); isBoolean(initial) && !isBoolean(value) {
		return diag.Errorf("%s must be true or false, but is %q", key, value)
	}
	if key == serde.LocalTimeZone && !serde.NamesOwnZone(value) && javalike.LoadZoneID(value) == nil {
		return diag.Errorf("there is no time zone %q", value).WithHint("Name a region such as Europe/Rome, an offset such as +01:00, or LOCAL.")
	}
	v.hiveconf[key] = value
	v.tell(key, value)
	return nil
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func (v *variables) property(key string) (string, bool) {
	if value, ok := v.hiveconf[currentName(key)]; ok {
		return value, true
	}
	if value, _ := fixedProperty(currentName(key)); value != "" {
		return value, true
	}
	return followedProperty(currentName(key))
}

func (v *variables) flag(key string) bool {
	value, _ := v.property(key)
	return strings.EqualFold(value, "true")
}

// warehouse stays in the sandbox whatever the default file system is, unless the property moves it.
func (v *variables) warehouse() string {
	if moved, ok := v.hiveconf[warehouseDir]; ok {
		return moved
	}
	folder, _ := followedProperty(warehouseDir)
	return storage.SandboxRoot + folder
}

// lookUp finds the value of ${name}.
func (v *variables) lookUp(name string) (value string, ok bool) {
	switch space, key, _ := strings.Cut(name, ":"); space + ":" {
	case "env:":
		return v.env.Get(key), slices.ContainsFunc(v.env, func(pair string) bool { return strings.HasPrefix(pair, key+"=") })
	case "hiveconf:":
		return v.shown(key)
	case "metaconf:":
		if value, ok = v.metaconf[key]; !ok {
			return v.shown(key)
		}
	case "system:":
		value, ok = v.system[key]
	default:
		value, ok = v.hivevar[strings.TrimPrefix(name, "hivevar:")]
	}
	return value, ok
}

// set follows SetProcessor.
func (s *Session) set(text string) error {
	if words := strings.Fields(text); len(words) > 2 && strings.EqualFold(words[0]+" "+words[1], "time zone") {
		text = serde.LocalTimeZone + "=" + strings.Trim(strings.Join(words[2:], " "), `'"`)
	} else if len(words) == 2 && strings.EqualFold(words[0], "role") && !strings.Contains(text, "=") {
		return syntax.Refusal("SET ROLE")
	}
	name, value, assigns := strings.Cut(text, "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !assigns {
		return s.showVariable(name)
	}
	if s.ReadOnly && !strings.HasPrefix(name, "hivevar:") && !isHarmless(strings.TrimPrefix(name, "hiveconf:")) {
		return hive.Failed(hive.RejectedAtCompiling, diag.Position{}, errReadOnly("set "+name))
	}
	if strings.Contains(value, "\n") {
		diag.Print(s.Stderr, diag.New(diag.Warning, "the value of %s runs over several lines", name).WithHint("A SET ends only at a semicolon."))
	}
	switch space, key, qualified := strings.Cut(name, ":"); {
	case name == "silent":
		s.Silent = value == "true" || value == "on"
	case qualified && space == "env":
		return diag.Errorf("env: variables cannot be set")
	case qualified && space == "system":
		s.system[key] = value
	case qualified && space == "hivevar":
		s.hivevar[key] = value
	case qualified && space == "metaconf":
		s.metaconf[key] = value
	default:
		key = strings.TrimPrefix(name, "hiveconf:")
		if err := s.validate(key, value); err != nil {
			return err
		}
		return s.setProperty(key, value)
	}
	return nil
}

func (s *Session) showVariable(name string) error {
	if name == "" || name == "-v" {
		return s.printCommandLines("set", s.listing(name == "-v"))
	}
	value, ok := s.shown(name)
	if !ok {
		value, ok = s.lookUp(name)
	}
	line := name + "=" + value
	switch {
	case name == "silent":
		line = fmt.Sprint("silent=", s.Silent)
	case !ok && strings.Contains(name, ":"):
		return diag.Errorf("%s is undefined", name)
	case !ok:
		line = name + " is undefined"
	case secret.IsName(name) && (strings.HasPrefix(name, "env:") || strings.HasPrefix(name, "system:") || strings.Contains(name, ".")):
		line = name + " is a hidden config"
	}
	return s.printCommandLines("set", []string{line})
}

// listing follows SetProcessor.dumpOptions.
func (s *Session) listing(withDefaults bool) (lines []string) {
	properties, environment := maps.Clone(s.hiveconf), map[string]string{}
	if withDefaults {
		properties = s.allProperties()
	}
	maps.DeleteFunc(properties, func(key, _ string) bool { return s.hides(key) })
	properties["silent"] = map[bool]string{true: "on", false: "off"}[s.Silent]
	for name, value := range s.hivevar {
		properties["hivevar:"+name] = value
	}
	for _, pair := range s.env {
		name, value, _ := strings.Cut(pair, "=")
		environment[name] = value
	}
	for i, space := range []map[string]string{properties, environment, s.system} {
		for _, key := range slices.Sorted(maps.Keys(space)) {
			if !secret.IsName(key) {
				lines = append(lines, []string{"", "env:", "system:"}[i]+key+"="+secret.Hide(space[key]))
			}
		}
	}
	return lines
}

// reset undoes SET for the given properties, or for all. With -d it undoes the command line too.
func (v *variables) reset(words []string) error {
	keys := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "-d" })
	toDefault := len(keys) < len(words)
	if len(words) == 0 {
		keys = slices.Collect(maps.Keys(v.hiveconf))
	} else if len(keys) == 0 {
		return diag.Errorf("RESET -d needs the names of properties")
	}
	for _, key := range keys {
		if meta, ok := strings.CutPrefix(key, "metaconf:"); ok {
			delete(v.metaconf, meta)
			continue
		}
		key = currentName(strings.TrimPrefix(key, "hiveconf:"))
		if initial, ok := v.initial[key]; ok && !toDefault {
			v.hiveconf[key] = initial
		} else {
			delete(v.hiveconf, key)
		}
		v.tell(key, v.hiveconf[key])
	}
	return nil
}
