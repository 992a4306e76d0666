package hive

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/function/jdk"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/vector"
)

// Surroundings is what builtins can learn of the session.
type Surroundings struct {
	Database, User string
	// Groups lists the user's groups.
	Groups func() []string
	// ReadLocal returns the content of a local file.
	ReadLocal func(name string) ([]byte, error)
}

func sessionBuiltins() []*Builtin {
	return []*Builtin{
		declare("current_database", "-> string", "The database in use.", "current_database() => default",
			func(b *binder, _ *syntax.Call, _ []value) value {
				return literal(types.String, b.Surroundings.Database)
			}),
		declare("current_user", "-> string", "The user: HADOOP_USER_NAME, or else the login.", "current_user() => ann",
			func(b *binder, _ *syntax.Call, _ []value) value { return literal(types.String, b.Surroundings.User) }),
		declare("current_groups", "-> array<string>", "That user's groups on this machine.", "size(current_groups()) >= 0 => true",
			func(b *binder, _ *syntax.Call, _ []value) value {
				groups := []any{}
				for _, group := range b.Surroundings.Groups() {
					groups = append(groups, group)
				}
				return literalOf(types.ArrayOf(types.Of(types.String)), groups)
			}),
		declare("logged_in_user", "-> string", "The user of a server's connection. In the shell it is null.", "logged_in_user() => NULL",
			func(*binder, *syntax.Call, []value) value { return literal(types.String, nil) }),
		declare("version", "-> string", "The version of Hive whose results are given, and rsengi in the place of its revision.", "substr(version(), 1, 5) => 2.3.9",
			func(b *binder, _ *syntax.Call, _ []value) value {
				if b.has(release.Version) {
					return literal(types.String, "3.1.3 rsengi")
				}
				return literal(types.String, "2.3.9 rsengi")
			}),
		declare("uuid", "-> string", "A random UUID.", "length(uuid()) => 36", nil),
		declare("in_file", "text, string -> boolean", "Whether the string is a line of a local file, whose name is a constant.", "in_file('Rex', 'names.txt') => true", (*binder).inFile),
		declare("reflect java_method", "string, string, any...? -> string", "Calls one of [these static Java methods](java-methods.md), by its class and name. Null if it throws.",
			"reflect('java.net.URLDecoder', 'decode', 'a+b%21', 'UTF-8') => a b!", (*binder).reflect),
		declare("reflect2", "any, string, any...? -> the method's type", "Calls one of those methods on a value.", "reflect2('sengi', 'indexOf', 'g') => 3", (*binder).callMethod),
	}
}

// inFile puts the file's lines in the plan. Like GenericUDFInFile, it prefers a file of the same last name in the working directory.
func (b *binder) inFile(node *syntax.Call, args []value) value {
	name := b.constantText(node.Args[1], args[1], "the file's name")
	content, err := b.Surroundings.ReadLocal(filepath.Base(name))
	if err != nil {
		content, err = b.Surroundings.ReadLocal(name)
	}
	if err == nil {
		_, err = textfile.ByteOrderMark(content)
	}
	b.check(RejectedAtCompiling, node.Args[1], err)
	lines := []any{}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return test(hivefn.InFile, b.passed(node.Args[0], padded(args[0]), "text"), literalOf(types.ArrayOf(types.Of(types.String)), lines))
}

func (b *binder) javaArguments(node *syntax.Call, args []value) (all []*vector.Type) {
	for i, arg := range args {
		if !arg.typ.IsPrimitive() {
			b.fail(WrongArgumentType, node.Args[i], "a Java method cannot take %s", arg.typ)
		}
		all = append(all, arg.Type)
	}
	return all
}

// reflect leaves to Java what sengi lacks. Without Java, a missing method of a class that sengi has fails, as in Hive, only if a row reaches it.
func (b *binder) reflect(node *syntax.Call, args []value) value {
	arguments := b.javaArguments(node, args)[2:]
	args[0], args[1] = b.passed(node.Args[0], args[0], "text"), b.passed(node.Args[1], args[1], "text")
	class, isConstant := b.constant(args[0]).(string)
	method, _ := b.constant(args[1]).(string)
	if isConstant && b.Java != nil {
		_, missing := hivefn.FindReflected(class+"."+method, arguments)
		if missing != nil && b.reflectsInJava(class, jdk.Signatures()) || javafn.IsForced(b.Settings.Property(javafn.ForcedClasses), class) {
			b.check(RejectedAtCompiling, node, b.Java.Pool().Check(class))
			return b.javaFunction(node, javafn.HiveScalar, ownFunctions+"generic.GenericUDFReflect", args)
		}
	}
	return b.checked(node, text(hivefn.Reflect, args...))
}

func (b *binder) callMethod(node *syntax.Call, args []value) value {
	name := b.constantText(node.Args[1], args[1], "the method's name")
	if name == "hashCode" {
		b.check(WrongArgumentType, node.Args[1], diag.Errorf("reflect2 does not call hashCode").WithHint("Use hash."))
	}
	parameters := hivefn.JavaTypes(slices.Delete(b.javaArguments(node, args), 1, 2))
	classes := []string{strings.ToUpper(parameters[0][:1]) + parameters[0][1:]}
	switch args[0].typ.Kind {
	case types.Int:
		classes[0] = "Integer"
	case types.Timestamp:
		if classes = []string{jdk.SQLTimestamp, jdk.HiveTimestamp}; b.has(release.ReflectedTimes) {
			slices.Reverse(classes)
		}
	default:
	}
	var missing error
	for _, class := range classes {
		signature := jdk.Signature(class+"."+name, parameters)
		method, err := jdk.Find(signature)
		if err == nil {
			args[0], args[1] = literal(types.String, signature), args[0]
			return b.checked(node, call(hivefn.CallMethod, types.FromVector(vector.Of(method.Gives)), args...))
		}
		missing = cmp.Or(missing, err)
	}
	b.check(WrongArguments, node, missing)
	return value{}
}
