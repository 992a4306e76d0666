package hivesession

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// variables holds Hive's four name spaces.
type variables struct {
	hiveconf, hivevar, system map[string]string
	// initial is hiveconf as the command line left it, for RESET.
	initial map[string]string
	env     func(string) (string, bool)
	release.Release
}

func newVariables(config Config) variables {
	return variables{
		hiveconf: map[string]string{}, hivevar: map[string]string{}, initial: map[string]string{}, env: config.LookupEnv,
		Release: release.Release(config.Settings.HiveVersion),
		system:  map[string]string{"user.name": config.Settings.Login, "user.home": config.Settings.LoginDir, "java.io.tmpdir": "/tmp"},
	}
}

// Define sets a variable, as --hivevar does.
func (s *Session) Define(name, value string) { s.hivevar[name] = value }

// Configure sets a property, as --hiveconf does.
func (s *Session) Configure(key, value string) error {
	if err := s.setProperty(key, value); err != nil {
		return err
	}
	s.initial[currentName(key)], s.system[key] = value, value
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
		return v.env(key)
	case "hiveconf:":
		return v.property(key)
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
	}
	name, value, assigns := strings.Cut(text, "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !assigns {
		return s.showVariable(name)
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
	default:
		return s.setProperty(strings.TrimPrefix(name, "hiveconf:"), value)
	}
	return nil
}

func (s *Session) showVariable(name string) error {
	if name == "" || name == "-v" {
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(s.hiveconf)) {
			lines = append(lines, key+"="+s.hiveconf[key])
		}
		return s.printLines(lines)
	}
	value, ok := s.property(name)
	if !ok {
		value, ok = s.lookUp(name)
	}
	switch {
	case ok:
		return s.printLines([]string{name + "=" + value})
	case strings.Contains(name, ":"):
		return diag.Errorf("%s is undefined", name)
	default:
		return s.printLines([]string{name + " is undefined"})
	}
}

// reset undoes SET for the given properties, or for all.
func (v *variables) reset(keys []string) {
	maps.DeleteFunc(v.hiveconf, func(key, _ string) bool {
		return len(keys) == 0 || slices.ContainsFunc(keys, func(given string) bool { return currentName(given) == key })
	})
	for key, value := range v.initial {
		if _, stillSet := v.hiveconf[key]; !stillSet {
			v.hiveconf[key] = value
		}
	}
}

func (s *Session) printLines(lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(s.Stdout, strings.Join(lines, "\n"))
	return err
}
