package ruby

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/stoppable"
)

// Puts writes values as Ruby's puts does: each item of an array on a line of its own.
func Puts(out io.Writer, values ...Value) {
	if len(values) == 0 {
		fmt.Fprintln(out)
	}
	for _, line := range Flatten(values...) {
		fmt.Fprintln(out, strings.TrimSuffix(Text(line), "\n"))
	}
}

// function makes a call that has no receiver.
func (c *call) function() Value {
	switch c.name {
	case "puts":
		Puts(c.out, c.args...)
	case "print":
		for _, arg := range c.args {
			fmt.Fprint(c.out, Text(arg))
		}
	case "p":
		for _, arg := range c.args {
			fmt.Fprintln(c.out, Inspect(arg))
		}
		if len(c.args) > 1 {
			return &Array{c.args}
		}
		return c.arguments(0, 1)[0]
	case "format", "sprintf", "printf":
		text := format(As[string](c.arguments(1, Many)[0]), c.args[1:])
		if c.name != "printf" {
			return text
		}
		fmt.Fprint(c.out, text)
	case "rand":
		return random(c.arguments(0, 1)[0])
	case "sleep":
		if c.rounds != nil {
			return int64(0)
		}
		return c.sleep(toFloat(c.one(), 0.0))
	case "loop":
		for body := c.block(); ; {
			body()
		}
	case "raise":
		Raise("RuntimeError", "%s", As[string](c.one()))
	case "exit", "quit":
		switch status := c.arguments(0, 1)[0]; status {
		case nil, true:
			Fail(Exit(0))
		case false:
			Fail(Exit(1))
		default:
			Fail(Exit(As[int64](status)))
		}
	default:
		result, known := c.host.Call(c.ctx, c.name, c.args)
		if !known && len(c.args) == 0 {
			Raise("NameError", "undefined local variable or method `%s'", c.name)
		} else if !known {
			Raise("NoMethodError", "undefined method `%s'", c.name)
		}
		return result
	}
	return nil
}

func random(limit Value) Value {
	first, count := int64(0), int64(0)
	if span, ok := limit.(Range); ok {
		first, count = As[int64](span.first), span.size()
	} else if limit != nil {
		count = As[int64](limit)
	}
	if count > 0 {
		return first + rand.Int64N(count)
	} else if limit != nil {
		Refuse("rand(%s)", Inspect(limit))
	}
	return rand.Float64()
}

func (c *call) sleep(seconds float64) Value {
	if !stoppable.Sleep(c.ctx, time.Duration(min(seconds, 1e9)*float64(time.Second))) {
		Fail(c.ctx.Err())
	}
	return int64(seconds + 0.5)
}

func (in *Interpreter) constant(at place, name string) Value {
	in.at = at
	if name == "Time" {
		return clock{}
	} else if slices.Contains(strings.Fields("File IO Dir Kernel Object Math Random Date Array Hash Integer Struct Thread Process STDIN STDOUT STDERR"), name) {
		Refuse("Ruby's %s", name)
	} else if value, known := in.host.Constant(name); known {
		return value
	}
	Raise("NameError", "uninitialized constant %s", name)
	return nil
}

// clock is the class Time, and moment one of its objects.
type (
	clock  struct{}
	moment struct{ time.Time }
)

func (clock) String() string { return "Time" }

func (clock) Call(_ context.Context, method string, args []Value) (Value, bool) {
	if method == "at" {
		return moment{time.UnixMicro(int64(toFloat(Arity(args, 1, 1)[0], 0.0) * 1e6))}, true
	}
	return moment{time.Now()}, method == "now"
}

// TimeText is to_s of a Time.
func TimeText(t time.Time) string {
	if zone, _ := t.Zone(); zone == "UTC" {
		return t.Format(time.DateTime) + " UTC"
	}
	return t.Format(time.DateTime + " -0700")
}

func (m moment) String() string { return TimeText(m.Time) }

func (m moment) Call(_ context.Context, method string, _ []Value) (Value, bool) {
	if method == "to_f" {
		return float64(m.UnixMicro()) / 1e6, true
	}
	return m.Unix(), method == "to_i"
}
