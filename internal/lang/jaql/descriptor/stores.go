// Package descriptor turns Jaql's I/O descriptors into scans and writes, and has the builtins that reach files, stores and programs.
//
// A descriptor's type stands for options that name Java classes. Those of Jaql's own library are known by name: see classes.go.
package descriptor

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

type (
	value  = jaqlfn.Value
	record = jaqlfn.Record
)

// Options is what a session lends to its Stores.
type Options struct {
	Settings *settings.Settings
	Storage  *storage.Namespace
	// Host is the environment, working directory and error stream of programs.
	Host   process.Command
	Stdout io.Writer
	// Shell runs hadoop fs.
	Shell func(ctx context.Context, args []string) int
}

// Stores is one session's adapter registry, options and temporary files.
type Stores struct {
	Options

	mutex sync.Mutex
	// registry has a record of inoptions and outoptions for each type.
	registry record
	// options is what setOptions has set.
	options     record
	temporaries []string
	kernels     []function.Kernel
	// serial flags the scans that are not of Hadoop's inputs.
	serial map[*plan.Scan]bool
}

// New returns the stores of a session. The caller closes them.
func New(options Options) *Stores {
	return &Stores{Options: options, registry: defaultRegistry(), options: record{}, serial: map[*plan.Scan]bool{}}
}

// Close removes the temporary files.
func (s *Stores) Close() (err error) {
	for _, name := range s.temporaries {
		if failure := s.Storage.Remove(name); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	s.temporaries = nil
	return err
}

// conversion takes the number of a kernel in Stores.kernels, and then its arguments.
const conversion = "jaql:io_convert"

// Functions returns what the plans of reads and writes call.
func (s *Stores) Functions() function.Set {
	return function.Set{Scalars: append(Conversions().Scalars, function.Scalar{
		Declaration: function.Declaration{Name: conversion}, SeesNulls: true, Fallible: true,
		New: func(call function.Call) (function.Kernel, error) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			kernel := s.kernels[call.Literals[0].(int64)]
			return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
				return kernel(ctx, args[1:], out)
			}, nil
		},
	})}
}

// convert applies a function to each row. Workers share it, so it must keep no state.
func (s *Stores) convert(result *vector.Type, each rowConversion, args ...*expr.Expr) *expr.Expr {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	number := expr.Literal(vector.Of(vector.Int64), int64(len(s.kernels)))
	s.kernels = append(s.kernels, each.all)
	return expr.Call(conversion, result, append([]*expr.Expr{number}, args...)...)
}

// ForOutput turns the shell's option -o into the text of a descriptor.
func ForOutput(option string) string {
	if option == "json" || option == "del" || option == "xml" {
		return "{type: '" + option + "Stream'}"
	}
	return option
}
