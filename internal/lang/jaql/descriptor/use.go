package descriptor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/settings"
)

// The fields of a descriptor that hold its options for each direction.
const reading, writing = "inoptions", "outoptions"

// use is a descriptor in one direction. Its methods that give no error keep the first in err, and then give harmless values.
type use struct {
	descriptor record
	// options are the descriptor's own, and then those of its type.
	options   record
	direction string
	// conf holds Hadoop's properties.
	conf record
	err  error
}

func get(r record, name string) value {
	found, _ := r.Get(name)
	return found
}

// with returns a copy of a record in which a field is set.
func with(r record, name string, to value) record {
	return append(without(r, name), jaqlfn.Field{Name: name, Value: to})
}

func without(r record, name string) record {
	return slices.DeleteFunc(append(record{}, r...), func(field jaqlfn.Field) bool { return field.Name == name })
}

// as takes a value of one type, or null as that type's zero.
func as[T any](what string, given value) (T, error) {
	typed, ok := given.(T)
	if !ok && given != nil {
		return typed, diag.Errorf("%s must be of the type %s, and is %s", what, jaqlfn.TypeName(typed), brief(given))
	}
	return typed, nil
}

// required is as for a value that may not be null.
func required[T any](what string, given value) (typed T, err error) {
	if given == nil {
		return typed, diag.Errorf("%s is missing", what)
	}
	return as[T](what, given)
}

func brief(v value) string {
	text := jaqlfn.AppendCompact(nil, v)
	if len(text) > 80 {
		return fmt.Sprintf("%.60s...", text)
	}
	return string(text)
}

func (s *Stores) resolve(descriptor value, direction string) (*use, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	u, err := resolve(s.registry, descriptor, direction)
	if err == nil {
		shared, _ := get(s.options, "conf").(record)
		u.conf, err = slices.Concat(option[record](u, "conf"), shared), u.err
	}
	return u, err
}

// resolve follows AdapterStore.
func resolve(registry record, descriptor value, direction string) (*use, error) {
	given, ok := descriptor.(record)
	if !ok {
		return nil, diag.Errorf("a descriptor is a record, and this is %s", brief(descriptor)).WithHint("Make one with a function such as hdfs, del, lines, jsonLines or file.")
	}
	own := get(given, direction)
	if own == nil {
		own = get(given, "options")
	}
	options, err := as[record]("a descriptor's options", own)
	if err != nil {
		return nil, err
	}
	name, _ := get(given, "type").(string)
	registered, _ := get(registry, name).(record)
	defaults, _ := get(registered, direction).(record)
	u := &use{descriptor: given, options: slices.Concat(options, defaults), direction: direction}
	if get(u.options, "adapter") != nil {
		return u, nil
	}
	var types []string
	for _, entry := range registry {
		if get(entry.Value.(record), direction) != nil {
			types = append(types, entry.Name)
		}
	}
	return nil, diag.Errorf("there is no adapter for %s a descriptor of the type %q", u.verb(), name).WithHint("The types are %s.", strings.Join(types, ", "))
}

func (u *use) verb() string {
	if u.direction == reading {
		return "reading"
	}
	return "writing"
}

func (u *use) fail(err error) { u.err = cmp.Or(u.err, err) }

// option gives the zero value for one that is not set.
func option[T any](u *use, name string) T {
	typed, err := as[T]("the option "+name, get(u.options, name))
	u.fail(err)
	return typed
}

// flag is an option that is true unless it is given, and that may not be null.
func (u *use) flag(name string) bool {
	given, present := u.options.Get(name)
	set, err := required[bool]("the value of the option "+name, given)
	if present {
		u.fail(err)
	}
	return set || !present
}

// class gives the class that an option names, which must be one of those allowed. The empty name allows none.
func (u *use) class(role string, allowed ...string) string {
	name := option[string](u, role)
	switch {
	case slices.Contains(allowed, name):
		return name
	case name == "":
		u.fail(diag.Errorf("%s this descriptor needs the option %s", u.verb(), role).WithHint("For example: %s", allowed[len(allowed)-1]))
	case strings.HasPrefix(name, "com.ibm.jaql.io.") && !strings.Contains(name, "Db2"),
		name == textInput, name == textOutput, name == sequenceInput, name == sequenceOutput:
		known := strings.Join(slices.DeleteFunc(allowed, func(name string) bool { return name == "" }), "\n")
		u.fail(diag.Errorf("%s cannot be the %s for %s this descriptor", name, role, u.verb()).WithHint("These can:\n%s", cmp.Or(known, "none")))
	default:
		u.fail(diag.New(diag.Unsupported, "the Java class %s as a descriptor's %s", name, role))
	}
	return ""
}

func (u *use) location() string {
	location, err := required[string]("the descriptor's location", get(u.descriptor, "location"))
	if u.fail(err); location == "" {
		u.fail(diag.Errorf("the descriptor's location is empty"))
	}
	return location
}

// property gives a Hadoop property that has any of some names.
func (u *use) property(name string) string {
	for _, field := range u.conf {
		if (field.Name == name || field.Name == settings.OldName(name)) && field.Value != nil {
			return string(jaqlfn.AppendText(nil, field.Value))
		}
	}
	return ""
}

// Schema describes what read gives for a descriptor of one of the default types. It is nil if nothing is known.
func Schema(descriptor jaqlfn.Value) *jaqlfn.Schema {
	u, err := resolve(defaultRegistry(), descriptor, reading)
	if err != nil {
		return nil
	}
	element, _ := get(u.options, "schema").(*jaqlfn.Schema)
	switch converter := get(u.options, "converter"); {
	case element == nil && converter == fromDel:
		element = jaqlfn.TypeSchema(jaqlfn.ArrayType)
	case element == nil && converter == fromLines:
		element = jaqlfn.TypeSchema(jaqlfn.StringType, jaqlfn.NullType)
	case element != nil && converter == fromLongKey && get(u.options, "value_converter") == fromDel:
		element = jaqlfn.ArraySchema([]*jaqlfn.Schema{jaqlfn.TypeSchema(jaqlfn.LongType), element}, nil)
	case element == nil, converter != fromDel && converter != fromLines && get(u.options, "adapter") != tempInput:
		return nil
	}
	return jaqlfn.ArraySchema(nil, element)
}
