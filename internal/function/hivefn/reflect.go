package hivefn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jdk"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// Reflect takes the name of a class and of a static method, and the method's arguments. It gives the
	// result as a string, and null if the method throws. With the class String, a method of objects is one of "".
	Reflect = "hive.reflect"
	// CallMethod takes a jdk.Signature as a literal, an object and arguments. A method that throws stops the job.
	CallMethod = "hive.call_method"
)

func reflectFunctions() []function.Scalar {
	return []function.Scalar{volatile(seeingNulls(fallible(Reflect, newReflect))), seeingNulls(fallible(CallMethod, newCallMethod))}
}

// JavaTypes names types for a jdk.Signature.
func JavaTypes(types []*vector.Type) (names []string) {
	for _, t := range types {
		names = append(names, cmp.Or(jdk.TypeName(t.Kind), t.String()))
	}
	return names
}

// FindReflected returns what Reflect calls for a class's name, a dot and a method's name.
func FindReflected(name string, arguments []*vector.Type) (jdk.Method, error) {
	signature := jdk.Signature(name, JavaTypes(arguments))
	method, err := jdk.Find(signature)
	if err == nil && !method.Instance {
		return method, nil
	}
	if own, missing := jdk.Find(jdk.Signature(name, append([]string{"string"}, JavaTypes(arguments)...))); missing == nil && own.Instance {
		return jdk.Method{Gives: own.Gives, Body: func(args []any) (any, error) { return own.Body(append([]any{""}, args...)) }}, nil
	}
	return method, cmp.Or[error](err, diag.Errorf("%s is a method of objects", signature).WithHint("Call it with reflect2."))
}

// boxRow takes the literals as they are, since they are boxed already.
func boxRow(values []any, args []*vector.Vector, literals []any, row int) []any {
	for i, arg := range args {
		if values = append(values, literals[i]); literals[i] == nil {
			values[i] = arg.Value(row)
		}
	}
	return values
}

// ofNull is what the few methods that take a null give for one.
func ofNull(name string) any {
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "isBlank", "isEmpty":
		return true
	case "isNotBlank", "isNotEmpty", "parseBoolean", "equals", "equalsIgnoreCase":
		return false
	case "countMatches":
		return int32(0)
	}
	return map[string]any{"java.lang.String.valueOf": "null", "java.lang.Boolean.valueOf": false}[name]
}

func newReflect(call function.Call) (function.Kernel, error) {
	methods := function.Compiler[jdk.Method]{Compile: func(name string) (jdk.Method, error) { return FindReflected(name, call.Args[2:]) }}
	var name []byte
	var values []any
	var result vector.Vector
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		name = append(append(append(name[:0], args[0].Bytes(row)...), '.'), args[1].Bytes(row)...)
		method, err := methods.Of(name)
		if err != nil {
			return err
		}
		var boxed any
		if values = boxRow(values[:0], args[2:], call.Literals[2:], row); !slices.Contains(values, nil) {
			boxed, err = method.Body(values)
		} else if call.Args[2].Kind == vector.String {
			boxed = ofNull(string(name))
		}
		switch text, isText := boxed.(string); {
		case err != nil && diag.From(err).Kind == diag.Unsupported:
			return err
		case err != nil || boxed == nil:
			out.SetNull(row)
		case isText:
			out.SetAppended(row, append(out.Data(), text...))
		default:
			result.Reset(vector.Of(vector.KindOf(boxed)), 1)
			result.SetValue(0, boxed)
			out.SetAppended(row, javalike.AppendScalar(out.Data(), result.Type, &result, 0))
		}
		return nil
	}), nil
}

func newCallMethod(call function.Call) (function.Kernel, error) {
	signature := call.Literals[0].(string)
	method, err := jdk.Find(signature)
	var values []any
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) (err error) {
		var boxed any
		switch values = boxRow(values[:0], args[1:], call.Literals[1:], row); slices.Index(values, nil) {
		case 0:
		case -1:
			boxed, err = method.Body(values)
		default:
			if boxed = ofNull(signature[:strings.IndexByte(signature, '(')]); boxed == nil {
				err = diag.New(diag.BadData, "%s cannot take a null", signature)
			}
		}
		if err == nil {
			out.SetValue(row, boxed)
		}
		return err
	}), err
}
