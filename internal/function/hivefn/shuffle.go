package hivefn

import (
	"strings"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// The functions behind SORT BY and TRANSFORM.
const (
	// RandomReducer gives the hash that ReduceSinkOperator makes up for a row, by the row's number, when nothing says how to distribute it.
	RandomReducer = "hive.random_reducer"
	// EscapeForScript and UnescapeFromScript do to a field what HiveUtils.escapeText and unescapeText do to a line.
	EscapeForScript    = "hive.escape_for_script"
	UnescapeFromScript = "hive.unescape_from_script"
)

func taskFunctions() []function.Scalar {
	return []function.Scalar{
		internal(RandomReducer, newRandomReducer),
		internal(EscapeForScript, rewritingBytes(escapeForScript)),
		internal(UnescapeFromScript, rewritingBytes(unescapeFromScript)),
	}
}

func newRandomReducer(function.Call) (function.Kernel, error) {
	const seed = 12345
	random, next := javalike.NewRandom(seed), int64(0)
	return function.Map1(func(row int64) (int32, bool) {
		if row != next {
			*random = *javalike.NewRandom(seed)
			random.Skip(row)
		}
		next = row + 1
		return random.Int(), true
	}), nil
}

func rewritingBytes(body func(dst, field []byte) ([]byte, bool)) func(function.Call) (function.Kernel, error) {
	return func(function.Call) (function.Kernel, error) {
		var scratch []byte
		return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
			var ok bool
			if scratch, ok = body(scratch[:0], args[0].Bytes(row)); ok {
				out.SetBytes(row, scratch)
			} else {
				out.SetNull(row)
			}
			return nil
		}), nil
	}
}

const scriptSpecials, scriptEscapes = "\\\n\r\t", `\nrt`

func escapeForScript(dst, field []byte) ([]byte, bool) {
	for _, c := range field {
		switch i := strings.IndexByte(scriptSpecials, c); {
		case i >= 0:
			dst = append(dst, '\\', scriptEscapes[i])
		case c == 1:
			dst = append(dst, '\t')
		default:
			dst = append(dst, c)
		}
	}
	return dst, true
}

func unescapeFromScript(dst, field []byte) ([]byte, bool) {
	for at := 0; at < len(field); at++ {
		c := field[at]
		if c == '\t' {
			c = 1
		} else if c == '\\' && at+1 < len(field) {
			if i := strings.IndexByte(scriptEscapes, field[at+1]); i >= 0 {
				c, at = scriptSpecials[i], at+1
			}
		}
		dst = append(dst, c)
	}
	return dst, string(dst) != `\N`
}
