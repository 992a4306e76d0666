// Package jdk stands in for the methods of Java's class library, and of Apache Commons, that scripts
// call by name: through Hive's reflect or Pig's invokers.
package jdk

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/vector"
)

// Method stands in for a method of Java. Its values are boxed as in package vector.
type Method struct {
	Gives vector.Kind
	// Instance is set if the first argument is the object.
	Instance bool
	// Body takes no nulls. It returns a diag.BadData error where Java throws.
	Body func(args []any) (any, error)
}

// Signature names a method, such as "String.substring(string int)". A class of java.lang has no package in it.
// The parameters are lower-case names of types, with that of the object first.
func Signature(method string, parameters []string) string {
	return strings.TrimPrefix(method, "java.lang.") + "(" + strings.Join(parameters, " ") + ")"
}

// TypeName is what a Signature calls a kind.
func TypeName(kind vector.Kind) string {
	return map[vector.Kind]string{
		vector.Bool: "boolean", vector.Int8: "byte", vector.Int16: "short", vector.Int32: "int", vector.Int64: "long", vector.Float32: "float",
		vector.Float64: "double", vector.String: "string", vector.Bytes: "byte[]", vector.Timestamp: "timestamp", vector.Date: "date",
	}[kind]
}

// Find returns the method with a signature, or an error that names it.
func Find(signature string) (Method, error) {
	method, ok := methods()[signature]
	if ok {
		return method, nil
	}
	problem := diag.New(diag.Unsupported, "sengi does not have the Java method %s", signature)
	if nearest := diag.Nearest(signature, Signatures()); nearest != "" {
		return method, problem.WithHint("It has %s.", nearest)
	}
	return method, problem.WithHint("docs/java-methods.md lists those that it has.")
}

// Signatures lists every method, in order.
func Signatures() []string { return slices.Sorted(maps.Keys(methods())) }

var methods = sync.OnceValue(func() map[string]Method {
	all := map[string]Method{}
	for _, add := range []func(map[string]Method){addStrings, addNumbers, addMath, addCodecs, addTimes} {
		add(all)
	}
	return all
})

// class adds methods to a table. The functions that do so read their types from their bodies'.
type class struct {
	all      map[string]Method
	name     string
	instance bool
}

// classOf returns a class for its static methods, and for those of its objects.
func classOf(all map[string]Method, name string) (static, object class) {
	return class{all, name, false}, class{all, name, true}
}

// add takes names apart by spaces, and a value of the result's type and of each parameter's.
func (c class) add(names string, body func([]any) (any, error), result any, parameters ...any) {
	var types []string
	for _, parameter := range parameters {
		types = append(types, TypeName(vector.KindOf(parameter)))
	}
	for name := range strings.SplitSeq(names, " ") {
		c.all[Signature(c.name+"."+name, types)] = Method{vector.KindOf(result), c.instance, body}
	}
}

func zero[T any]() (value T) { return value }

func of0[R any](c class, names string, body func() R) {
	c.add(names, func([]any) (any, error) { return body(), nil }, zero[R]())
}

func of1[A, R any](c class, names string, body func(A) R) {
	c.add(names, func(args []any) (any, error) { return body(args[0].(A)), nil }, zero[R](), zero[A]())
}

func of2[A, B, R any](c class, names string, body func(A, B) R) {
	c.add(names, func(args []any) (any, error) { return body(args[0].(A), args[1].(B)), nil }, zero[R](), zero[A](), zero[B]())
}

func throwing1[A, R any](c class, names string, body func(A) (R, error)) {
	c.add(names, func(args []any) (any, error) { return body(args[0].(A)) }, zero[R](), zero[A]())
}

func throwing2[A, B, R any](c class, names string, body func(A, B) (R, error)) {
	c.add(names, func(args []any) (any, error) { return body(args[0].(A), args[1].(B)) }, zero[R](), zero[A](), zero[B]())
}

func throwing3[A, B, C, R any](c class, names string, body func(A, B, C) (R, error)) {
	c.add(names, func(args []any) (any, error) { return body(args[0].(A), args[1].(B), args[2].(C)) }, zero[R](), zero[A](), zero[B](), zero[C]())
}

func thrown(format string, args ...any) error { return diag.New(diag.BadData, format, args...) }
