package component

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Host is what an agent has of its process.
type Host struct {
	Settings *settings.Settings
	Storage  *storage.Namespace
	// Process has the environment, the working directory, and streams that are safe for concurrent use.
	Process process.Command
	// Agent is the agent's name.
	Agent string
}

// Path makes a local file's name absolute.
func (h *Host) Path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(h.Process.Dir, name)
}

// UserPath names something in ~/.flume.
func (h *Host) UserPath(name string) string {
	return filepath.Join(cmp.Or(h.Process.Env.Get("HOME"), h.Settings.LoginDir), ".flume", name)
}

// Property is one line of an agent's file.
type Property struct {
	Value    string
	Position diag.Position
}

// Properties are those of one agent, with what reading them has shown.
type Properties struct {
	// ByKey has whole keys, such as a1.sinks.k1.type.
	ByKey map[string]Property
	// Err is the first problem.
	Err error
	// Problems has the first of each component, by the name of its log.
	Problems map[string]error

	asked map[string]bool
}

// Unread warns of each property that nothing has asked for. Flume ignores those too.
func (p *Properties) Unread() (warnings []error) {
	asked := slices.Sorted(maps.Keys(p.asked))
	for _, key := range slices.Sorted(maps.Keys(p.ByKey)) {
		if p.asked[key] {
			continue
		}
		warning := diag.New(diag.Warning, "%s has no effect", key).At(p.ByKey[key].Position)
		last := key[strings.LastIndexByte(key, '.'):]
		unset := slices.DeleteFunc(slices.Clone(asked), func(other string) bool {
			_, set := p.ByKey[other]
			return set || !strings.HasPrefix(other, owner(key))
		})
		meant := diag.Nearest(key, unset)
		if at := slices.IndexFunc(unset, func(other string) bool { return strings.HasSuffix(other, last) }); at >= 0 {
			meant = unset[at]
		}
		if meant != "" {
			warning = warning.WithHint("Did you mean %s?", meant)
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// owner cuts a key after its component's name.
func owner(key string) string {
	parts := strings.SplitAfterN(key, ".", 4)
	return strings.Join(parts[:len(parts)-1], "")
}

// Config is the properties under one prefix. A reader that meets a bad value records
// the problem and returns its default, so that a constructor need not check each.
type Config struct {
	*Host
	// Name is the component's.
	Name     string
	Log      Log
	Counters *Counters

	properties *Properties
	prefix     string
}

// NewConfig returns all of the properties, with a log that has a name.
func NewConfig(host *Host, properties *Properties, name string) *Config {
	properties.asked, properties.Problems = map[string]bool{}, map[string]error{}
	return &Config{Host: host, Name: name, Log: Log{host.Process.Stderr, name}, Counters: newCounters(""), properties: properties}
}

// Sub returns the properties under a key.
func (c *Config) Sub(key string) *Config {
	sub := *c
	sub.prefix += key + "."
	return &sub
}

// Component returns the properties of a source, channel, sink or sinkgroup, with a log and counters of its own.
func (c *Config) Component(role, name string) *Config {
	sub := c.Sub(role + "s." + name)
	sub.Name, sub.Log.Name, sub.Counters = name, role+"."+name, newCounters(role)
	return sub
}

// Key is a key in full.
func (c *Config) Key(key string) string { return c.prefix + key }

// Lookup returns the value of the first of some keys that is set.
func (c *Config) Lookup(keys ...string) (value string, found bool) {
	for _, key := range keys {
		c.properties.asked[c.Key(key)] = true
		if property, ok := c.properties.ByKey[c.Key(key)]; ok && !found {
			value, found = property.Value, true
		}
	}
	return value, found
}

// Under returns the properties below a key, by the rest of their names, in order.
func (c *Config) Under(key string) (all Headers) {
	for _, whole := range slices.Sorted(maps.Keys(c.properties.ByKey)) {
		if rest, ok := strings.CutPrefix(whole, c.Key(key)+"."); ok {
			all = append(all, Header{rest, c.String(key+"."+rest, "")})
		}
	}
	return all
}

// Tuning accepts the properties in a list, and any below them, which change no result here.
func (c *Config) Tuning(keys string) {
	for key := range strings.FieldsSeq(keys) {
		c.Lookup(key)
		c.Under(key)
	}
}

// Fail records a problem with a key, unless err is nil.
func (c *Config) Fail(key string, err error) {
	if err == nil || c.properties.Problems[c.Log.Name] != nil {
		return
	}
	for _, place := range []string{key, "type"} {
		if property, ok := c.properties.ByKey[c.Key(place)]; ok {
			err = diag.Locate(err, property.Position)
		}
	}
	c.properties.Err, c.properties.Problems[c.Log.Name] = cmp.Or(c.properties.Err, err), err
}

// Refuse fails if any key in a list is set to something other than false.
func (c *Config) Refuse(keys, feature, hint string) {
	for key := range strings.FieldsSeq(keys) {
		if value, ok := c.Lookup(key); ok && !strings.EqualFold(value, "false") {
			c.Fail(key, diag.New(diag.Unsupported, "%s asks for %s, which sengi's Flume does not have", c.Key(key), feature).WithHint("%s", hint))
		}
	}
}

// Changes fails under a shadow mount, unless the places that a key names may be written. See Settings.MayWrite.
func (c *Config) Changes(key, deed string, places ...string) {
	if c.Settings != nil && c.Settings.HasShadow() && !c.Storage.IsRehearsal() {
		c.Fail(key, c.Settings.MayWrite(deed, places...))
	}
}

// RefuseTLS keeps events that are meant to be encrypted from travelling in the clear.
func (c *Config) RefuseTLS() {
	c.Refuse("ssl enableSSL", "TLS", "Remove it, and let a proxy such as stunnel do the encryption.")
	c.Tuning("keystore keystore-password keystore-type truststore truststore-password truststore-type trust-all-certs exclude-protocols")
}

// String returns a value, or the usual one.
func (c *Config) String(key, usual string) string {
	if value, ok := c.Lookup(key); ok {
		return value
	}
	return usual
}

// Required returns a value that has no default. Further keys are its older names.
func (c *Config) Required(keys ...string) string {
	value, ok := c.Lookup(keys...)
	if !ok {
		problem := diag.Errorf("%s is not set", c.Key(keys[0]))
		var unread []string
		for key := range c.properties.ByKey {
			if rest, own := strings.CutPrefix(key, c.prefix); own && !c.properties.asked[key] {
				unread = append(unread, rest)
			}
		}
		slices.Sort(unread)
		if typed := diag.Nearest(keys[0], unread); typed != "" {
			c.Fail(typed, problem.WithHint("The file has %s instead.", c.Key(typed)))
		}
		c.Fail(keys[0], problem)
	}
	return value
}

// Int returns a whole number that is at least some value.
func (c *Config) Int(key string, usual, least int) int {
	text, ok := c.Lookup(key)
	if !ok {
		return usual
	}
	value, err := strconv.Atoi(text)
	if err == nil && value >= least {
		return value
	}
	problem := diag.Errorf("%s must be a whole number, but is %q", c.Key(key), text)
	if err == nil {
		problem = diag.Errorf("%s must be at least %d, but is %d", c.Key(key), least, value)
	} else if strings.Contains(text, "#") {
		problem = problem.WithHint("A comment needs a line of its own.")
	}
	c.Fail(key, problem)
	return usual
}

// Limit is an Int for which 0 and less mean that there is none, and give 0.
func (c *Config) Limit(key string, usual int) int { return max(c.Int(key, usual, math.MinInt), 0) }

// Duration is a Limit in some unit of time.
func (c *Config) Duration(key string, usual int, unit time.Duration) time.Duration {
	return min(time.Duration(c.Limit(key, usual)), math.MaxInt64/2/unit) * unit
}

// Bool follows Boolean.parseBoolean, for which all but "true" is false.
func (c *Config) Bool(key string, usual bool) bool {
	text := c.String(key, strconv.FormatBool(usual))
	value := strings.EqualFold(text, "true")
	if !value && !strings.EqualFold(text, "false") {
		c.Log.Warn("%s is %q, which counts as false", c.Key(key), text)
	}
	return value
}

// Choice returns the one of some values that a key has, in any letter case. The first is the default.
// A value may be followed by other names for it, after spaces.
func (c *Config) Choice(key string, choices ...string) string {
	text, set := c.Lookup(key)
	var known []string
	for _, choice := range choices {
		names := strings.Fields(choice)
		if !set || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, text) }) {
			return names[0]
		}
		known = append(known, names[0])
	}
	kind := diag.UserError
	if strings.Contains(text, ".") {
		kind = diag.Unsupported
	}
	c.Fail(key, diag.New(kind, "%s cannot be %s", c.Key(key), text).WithHint("Use one of: %s.", strings.Join(known, ", ")))
	return known[0]
}

// Regex compiles a Java pattern. It is nil if the key is not set and there is no usual one.
func (c *Config) Regex(key, usual string) *javalike.Regex {
	pattern := c.String(key, usual)
	if pattern == "" {
		return nil
	}
	regex, err := javalike.CompileRegex(pattern)
	c.Fail(key, err)
	return regex
}

// Charset returns a converter, or nil for UTF-8. Lines are found before it is used, so it must extend ASCII.
func (c *Config) Charset(key string) *javalike.Coder {
	name := c.String(key, "UTF-8")
	if charset, ok := javalike.Charset(name); ok && charset == nil {
		return nil
	}
	coder, err := javalike.NewCoder(name)
	if err == nil {
		if newline, _ := coder.Encode(nil, []byte("\n")); len(newline) != 1 {
			err = diag.New(diag.Unsupported, "sengi's Flume does not read or write %s", name).WithHint("Convert the text to UTF-8 with iconv.")
		}
	}
	c.Fail(key, err)
	return coder
}

// Build makes the component that `type` names. Hints gives the next step for a type that is not there.
func Build[T any](c *Config, role string, kinds []Kind[T], hints map[string]string) (built T) {
	name := c.Required("type")
	var known []string
	for _, kind := range kinds {
		if slices.ContainsFunc(kind.Names, func(other string) bool { return strings.EqualFold(other, name) }) {
			return kind.New(c)
		}
		known = append(known, kind.Names[0])
	}
	hint := cmp.Or(diag.DidYouMean(name, known), fmt.Sprintf("It has these, and runs no Java plugins: %s.", strings.Join(known, ", ")))
	for word, special := range hints {
		if strings.Contains(strings.ToLower(name), word) {
			hint = special
		}
	}
	c.Fail("type", diag.New(diag.Unsupported, "sengi's Flume has no %s of the type %s", role, name).WithHint("%s", hint))
	return built
}
