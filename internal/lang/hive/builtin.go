package hive

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// Builtin is all that is known about a function that scripts call by name.
type Builtin struct {
	// Names are apart by spaces. The first is the usual one.
	Names string
	// Takes lists the parameters, apart by ", ", and sets how many arguments a call may have: one that ends in ?
	// may be left out, one in ... may repeat, and one in ...? both. Gives is the result. Both are for people to
	// read, unless the builtin is plain.
	Takes, Gives string
	Help         string
	// Example follows SELECT. It may read the table pets (name string, age int), which holds Rex, 3 and Tom, 5.
	// Answer is what Hive prints, with " | " between columns and "; " between rows.
	Example, Answer string

	// bind gets the bound arguments. Nil makes the builtin plain: Takes and Gives are type names, the arguments are
	// converted as for one of Hive's simple UDFs, and the kernel is the one that hivefn calls "hive." + Name().
	// A parameter may also be "text", which takes no other type for a string, or "string or binary".
	bind rule
	// bindSyntax, if set, takes the place of bind, and checks the number of arguments itself.
	bindSyntax func(b *binder, s *scope, node *syntax.Call) value
	// aggregates marks an aggregate function, and windows one that needs a window. tabulates marks a table function in Java.
	aggregates, windows, tabulates bool
}

type rule func(b *binder, node *syntax.Call, args []value) value

// declare makes a builtin. The signature is "Takes -> Gives", and the example "Example => Answer".
func declare(names, signature, help, example string, bind rule) *Builtin {
	f := &Builtin{Names: names, Help: help, bind: bind}
	f.Takes, f.Gives, _ = strings.Cut(signature, "-> ")
	f.Takes = strings.TrimSpace(f.Takes)
	f.Example, f.Answer, _ = strings.Cut(example, " => ")
	return f
}

// declareSpecial makes a builtin that binds its own arguments, as an aggregate does.
func declareSpecial(names, signature, help, example string, bind func(*binder, *scope, *syntax.Call) value) *Builtin {
	f := declare(names, signature, help, example, nil)
	f.bindSyntax = bind
	return f
}

// Name is the usual name.
func (f *Builtin) Name() string {
	name, _, _ := strings.Cut(f.Names, " ")
	return name
}

func (f *Builtin) params() []string {
	if f.Takes == "" {
		return nil
	}
	return strings.Split(f.Takes, ", ")
}

const unlimited = 1 << 30

func (f *Builtin) arity() (least, most int) {
	for _, param := range f.params() {
		if most++; strings.Contains(param, "...") {
			most = unlimited
		}
		if !strings.HasSuffix(param, "?") {
			least++
		}
	}
	return least, most
}

// Describe is what DESCRIBE FUNCTION prints for one of the builtin's names.
func (f *Builtin) Describe(name string, extended bool) []string {
	lines := []string{name + "(" + f.Takes + ") - " + f.Help}
	if !extended {
		return lines
	}
	if others := slices.DeleteFunc(strings.Fields(f.Names), func(own string) bool { return own == name }); len(others) > 0 {
		lines = append(lines, "Synonyms: "+strings.Join(others, ", "))
	}
	return append(lines, "Result: "+f.Gives, "Example:", "  > SELECT "+f.Example+";", "  "+f.Answer, "Function type:BUILTIN")
}

// Chapter is a family of builtins, and a section of docs/hive-functions.md.
type Chapter struct {
	Title    string
	Builtins func() []*Builtin
}

// Chapters lists every family, one to a line.
func Chapters() []Chapter {
	return []Chapter{
		{"Aggregates", aggregateBuiltins},
		{"Conditions", conditionBuiltins},
		{"Strings", stringBuiltins},
		{"Numbers", numberBuiltins},
		{"Dates, times and intervals", dateBuiltins},
		{"Arrays, maps, structs and unions", nestedBuiltins},
		{"Window functions", windowBuiltins},
		{"JSON, URLs and XML", webBuiltins},
		{"Encodings", encodingBuiltins},
		{"Hashes, encryption and masks", hashBuiltins},
		{"The session, files and Java", sessionBuiltins},
		{"Statistics", statisticsBuiltins},
		{"Distributions", distributionBuiltins},
		{"Table functions", tableBuiltins},
		{"Operators and casts", operatorBuiltins},
		{"Spatial data", geometryBuiltins},
	}
}

// builtinIndex is filled, a chapter at a time, only as far as the names asked for require.
var builtinIndex struct {
	sync.Mutex
	byName   map[string]*Builtin
	chapters int
}

// FindBuiltin returns the builtin with a name in lower case, or nil.
func FindBuiltin(name string) *Builtin {
	index := &builtinIndex
	index.Lock()
	defer index.Unlock()
	if index.byName == nil {
		index.byName = map[string]*Builtin{}
	}
	for chapters := Chapters(); index.byName[name] == nil && index.chapters < len(chapters); index.chapters++ {
		for _, f := range chapters[index.chapters].Builtins() {
			for own := range strings.SplitSeq(f.Names, " ") {
				index.byName[own] = f
			}
		}
	}
	return index.byName[name]
}

// BuiltinNames lists every builtin's names, in order.
func BuiltinNames() []string {
	// No builtin has this name, so the search indexes them all.
	FindBuiltin("")
	return slices.Sorted(maps.Keys(builtinIndex.byName))
}

// TableFunctionNames lists the names of the builtins that give rows.
func TableFunctionNames() (names []string) {
	for _, f := range tableBuiltins() {
		names = append(names, strings.Fields(f.Names)...)
	}
	return names
}
