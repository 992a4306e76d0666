package pig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/function/jdk"
	"github.com/sengi-project/sengi/internal/function/pigfn/library"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// javaBuiltins are Pig's own functions that sengi has only in Java.
const javaBuiltins = "GenericInvoker InvokerGenerator HiveUDF HiveUDAF HiveUDTF TrevniStorage"

// java is what the binder knows of users' Java.
type java struct {
	// pool is nil where no Java may run.
	pool *javafn.Pool
	// registered holds the jars as PIG_CLASSPATH and REGISTER name them, and sites counts the uses of classes.
	registered []string
	sites      int
}

func (b *binder) classPath(at syntax.Node) javafn.ClassPath {
	if b.java.pool == nil {
		return javafn.ClassPath{}
	}
	listed := func(key string, separators string) []string {
		return strings.FieldsFunc(b.properties.Get(key), func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	found, err := b.java.pool.FindJars(slices.Concat(listed("pig.additional.jars", ","+string(filepath.ListSeparator)), listed("pig.additional.jars.uris", ","), b.java.registered))
	if err != nil {
		b.fail(at, err)
	}
	return found
}

// findClass follows PigContext.resolveClassName. It gives the class that a name stands for, and whether Java must run that.
// InGo reports whether sengi has a class, which it knows without the package of Pig's builtins.
func (b *binder) findClass(at syntax.Node, name string, inGo func(string) bool) (class string, inJava bool) {
	jars := b.classPath(at)
	packages := slices.Concat([]string{""}, strings.Split(b.properties.Get("udf.import.list"), ":"), []string{builtinPackage})
	qualified := func(prefix string) string { return strings.TrimPrefix(strings.TrimSuffix(prefix, ".")+"."+name, ".") }
	for _, prefix := range packages {
		class = qualified(prefix)
		short := strings.TrimPrefix(class, builtinPackage)
		switch {
		case strings.Contains(class, ".") && inGo(short):
			if b.java.pool != nil && javafn.IsForced(b.properties.Get(javafn.ForcedClasses), class) {
				return class, true
			}
			return short, false
		case b.java.pool == nil:
		case b.java.pool.Has(jars, class), short != class && slices.Contains(strings.Fields(javaBuiltins), short):
			return class, true
		}
	}
	// The jars that come with Java's setup hold the rest of Pig and Piggybank.
	for _, prefix := range packages {
		if class = qualified(prefix); b.java.pool != nil && b.java.pool.InApacheJars(class) {
			return class, true
		}
	}
	return name, false
}

// javaFunction gives the class that Java must run for a call, or else the name that sengi may know.
func (b *binder) javaFunction(e *syntax.Call, name string, options []string) (class string, inJava bool) {
	class, inJava = b.findClass(e, name, func(name string) bool { return library.Find(name) != nil })
	if !inJava && b.java.pool != nil && invokesInJava(class, options) {
		return builtinPackage + class, true
	}
	return class, inJava
}

// invokesInJava reports whether a class is one of the invokers, with a method that sengi lacks.
func invokesInJava(class string, options []string) bool {
	if !strings.HasPrefix(class, "InvokeFor") || library.Find(class) == nil || len(options) == 0 {
		return false
	}
	var parameters []string
	if len(options) > 1 {
		parameters = strings.Fields(strings.ToLower(options[1]))
	}
	_, err := jdk.Find(jdk.Signature(options[0], parameters))
	return err != nil
}

func (b *binder) javaSite(at syntax.Node, role javafn.Role, class string, options []string) *javafn.Site {
	b.java.sites++
	if class == builtinPackage+"HiveUDAF" {
		b.fail(at, diag.New(diag.Unsupported, "sengi does not run HiveUDAF").WithHint("Pig 0.17 built it for Hive 1, and it does not link with later jars."))
	} else if strings.HasPrefix(class, builtinPackage+"HiveUD") {
		check(diag.Locate(b.java.pool.AddHive(class), b.script.Position(at)))
	}
	return &javafn.Site{
		Role: role, Class: class, Jars: b.classPath(at).Jars, Options: options, Properties: b.properties.given,
		Signature: fmt.Sprint("site_", b.java.sites), Position: b.script.Position(at),
	}
}

func (b *binder) describeJava(site *javafn.Site, args ...any) javafn.Answer {
	site.Args = args
	answer, err := b.java.pool.Describe(site)
	check(err)
	return answer
}

// provide gives a class the files that it asks for. Shipped jars are its own, which it has already.
func (b *binder) provide(at syntax.Node, cached, shipped javafn.Answer) {
	for _, file := range cached.Texts() {
		b.settle(b.path(syntax.Word{Text: strings.Split(file, "#")[0] + "*"}), needAll)
		check(diag.Locate(b.java.pool.Place(b.files.WithDir(b.dir), file), b.script.Position(at)))
	}
	for _, file := range shipped.Texts() {
		if !strings.HasSuffix(file, ".jar") {
			check(diag.Locate(b.java.pool.Place(b.files.Local(), file), b.script.Position(at)))
		}
	}
}

// javaCall binds a call of an EvalFunc.
func (b *binder) javaCall(s scope, e *syntax.Call, class string, options []string) value {
	args := b.expand(s, e.Args...)
	grouped := len(args) > 0 && !slices.ContainsFunc(args, func(v value) bool { return !b.isOfGroup(v) })
	site := b.javaSite(e, javafn.PigEval, class, options)
	site.Args = []any{javaFields(args), grouped}
	overloads, err := b.java.pool.Run(site)
	check(err)
	if forms := overloads.At(0).List(); len(forms) > 0 {
		var chosen javafn.Answer
		chosen, args = b.javaOverload(e, forms, overloads.At(1).True(), args)
		if site.Class = chosen.At(0).Text(); b.defines[e.Name] == nil {
			site.Options = chosen.At(1).Texts()
		}
	}
	answer := b.describeJava(site, javaFields(args), grouped)
	b.provide(e, answer.At(2), answer.At(3))
	result := fieldFromJava(answer.At(0))
	// Pig passes on what exec returns, whatever outputSchema has said.
	if returned := kindOfCode(answer.At(1).Int()); returned != bytearray && returned != result.kind {
		result.dataType = bareType(returned)
	}
	call := javafn.Call{Site: site, Zone: b.properties.TimeZone}
	return value{field: result, expr: b.java.pool.Call(call, result.layout(vector.Of(vector.Tagged)), b.pack(e, args).expr)}
}

// javaPartition has the class of a PARTITION BY choose each key's reducer.
func (b *binder) javaPartition(name syntax.Word, key value, reducers int) *expr.Expr {
	class, inJava := b.findClass(name, name.Text, func(string) bool { return false })
	if !inJava {
		b.fail(name, diag.Errorf("there is no partitioner %s", name.Text).WithHint("%s", b.jarHint(name, name.Text)))
	}
	site := b.javaSite(name, javafn.PigPartition, class, nil)
	b.describeJava(site, int32(typeCodes[key.kind]), int32(reducers))
	return b.java.pool.Call(javafn.Call{Site: site}, vector.Of(vector.Int32), b.pack(name, []value{key}).expr)
}

// isOfGroup reports whether a value is a bag of a GROUP, or is made of one, so that Pig would feed it to an Accumulator.
func (b *binder) isOfGroup(v value) bool {
	return v.kind == bag && !v.expr.Contains(javafn.IsCall) && v.expr.Contains(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && b.groupBags[e.Column] })
}

// javaOverload follows TypeCheckingExpVisitor, and casts the arguments for the form that it picks.
func (b *binder) javaOverload(e *syntax.Call, forms []javafn.Answer, repeats bool, args []value) (javafn.Answer, []value) {
	var best javafn.Answer
	var bestKinds []kind
	var takes []string
	bestCost, tied := -1, false
	for _, form := range forms {
		wanted := moreslices.Map(form.At(2).List(), fieldFromJava)
		takes = append(takes, "("+describeFields(wanted)+")")
		for repeats && len(wanted) > 0 && len(wanted) < len(args) {
			wanted = append(wanted, wanted[len(wanted)-1])
		}
		if repeats && len(wanted) == len(args)+1 {
			wanted = wanted[:len(args)]
		}
		switch cost := javaCost(args, wanted); {
		case cost >= 0 && (bestCost < 0 || cost < bestCost):
			best, bestCost, bestKinds, tied = form, cost, moreslices.Map(wanted, func(f field) kind { return f.kind }), false
		case cost >= 0 && cost == bestCost:
			tied = cost > 0
		}
	}
	if bestCost < 0 || tied {
		b.mistyped(e, diag.Errorf("%s has no single meaning for (%s), so it needs a cast", e.Name, describeFields(fieldsOf(args))).
			WithHint("It takes %s.", strings.Join(takes, " or ")))
	}
	args = slices.Clone(args)
	for i, wanted := range bestKinds {
		if !args[i].spread {
			args[i] = b.cast(e, args[i], wanted).named(args[i].name)
		}
	}
	return best, args
}

// javaCost is 0 for an exact match, and otherwise above castCost.
func javaCost(args []value, wanted []field) int {
	if len(args) != len(wanted) {
		return -1
	}
	exact := true
	for i, arg := range args {
		if arg.kind.isNested() && !hasShape(arg.dataType, wanted[i].dataType) {
			return -1
		}
		exact = exact && arg.kind == wanted[i].kind
	}
	cost := castCost(args, moreslices.Map(wanted, func(f field) kind { return f.kind }))
	if exact || cost < 0 {
		return cost
	}
	return 1 + cost
}

// hasShape compares types as far as the wanted one has a schema.
func hasShape(given, wanted dataType) bool {
	return given.kind == wanted.kind && (len(wanted.fields) == 0 ||
		slices.EqualFunc(given.fields, wanted.fields, func(g, w field) bool { return hasShape(g.dataType, w.dataType) }))
}

// javaFields is a row's schema as PigValues.java reads it.
func javaFields(row []value) any {
	if isOpen(row) {
		return nil
	}
	return moreslices.Map(fieldsOf(row), fieldForJava)
}

func fieldForJava(f field) any {
	var members any
	if len(f.fields) > 0 && !f.bare {
		members = moreslices.Map(f.fields, fieldForJava)
	}
	return []any{f.name, int32(typeCodes[f.kind]), members}
}

func kindOfCode(code int) kind { return kind(max(slices.Index(typeCodes[:], code), 0)) }

func fieldFromJava(answer javafn.Answer) field {
	result := field{answer.At(0).Text(), bareType(kindOfCode(answer.At(1).Int()))}
	switch members := moreslices.Map(answer.At(2).List(), fieldFromJava); {
	case len(members) == 0:
		result.bare = result.kind == bag
	case result.kind == mapping:
		result.dataType = mapOf(members[0].dataType)
	case result.kind.isNested():
		result.fields, result.open = members, false
	}
	result.built = result.kind == mapping
	return result
}

// jarHint tells how to provide a class that is nowhere to be found. It is empty for a name that does not look like one from a jar.
func (b *binder) jarHint(at syntax.Node, name string) string {
	switch jars := b.classPath(at); {
	case strings.HasPrefix(name, "org.apache.pig.") && b.java.pool != nil && b.java.pool.Check(name) != nil:
		return "If it is in Pig's or Piggybank's jar, it needs Java: run `sengi java setup pig`."
	case len(jars.Missing) > 0:
		return jars.Hint()
	case len(jars.Jars) > 0:
		return "No registered jar has that class."
	case strings.Contains(name, "."):
		return "If it is a Java class, REGISTER its jar first."
	}
	return ""
}
