package hivefn

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/xpath"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// JSONTuple and URLTuple take a text and the names of its parts, and give a struct of strings that is never null itself.
const (
	JSONTuple = "hive.json_tuple"
	URLTuple  = "hive.parse_url_tuple"
)

func webFunctions() []function.Scalar {
	scalars := []function.Scalar{
		internal("hive.get_json_object", newGetJSONObject), seeingNulls(internal(JSONTuple, newJSONTuple)),
		fallible("hive.parse_url", newParseURL), seeingNulls(fallible(URLTuple, newURLTuple)),
	}
	for _, suffix := range []string{"", "_string", "_boolean", "_short", "_int", "_long", "_float", "_double"} {
		scalars = append(scalars, fallible("hive.xpath"+suffix, newXPath))
	}
	return scalars
}

// setURLPart follows UDFParseUrl.
func setURLPart(u *javalike.URL, part string, out *vector.Vector, row int) {
	text, present := "", true
	switch part {
	case "HOST":
		text = u.Host
	case "PATH":
		text = u.Path
	case "QUERY":
		text, present = u.Query, u.HasQuery
	case "REF":
		text, present = u.Ref, u.HasRef
	case "PROTOCOL":
		text = u.Protocol
	case "FILE":
		text = u.File
	case "AUTHORITY":
		text, present = u.Authority, u.HasAuthority
	case "USERINFO":
		text, present = u.UserInfo, u.HasUserInfo
	default:
		present = false
	}
	if out.SetAppended(row, append(out.Data(), text...)); !present {
		out.SetNull(row)
	}
}

// queryKey finds a parameter. Hive takes its name for a regular expression, which matters only if it has special characters.
type queryKey struct {
	prefix string
	regex  *javalike.Regex
}

func compileQueryKey(key string) (_ queryKey, err error) {
	if !strings.ContainsAny(key, `\.[]{}()*+?^$|&`) {
		return queryKey{prefix: key + "="}, nil
	}
	regex, err := javalike.CompileRegex("(&|^)" + key + "=([^&]*)")
	return queryKey{regex: regex}, err
}

func setURLParameter(u *javalike.URL, keys *function.Compiler[queryKey], name []byte, out *vector.Vector, row int) error {
	key, err := keys.Of(name)
	if err == nil && key.regex != nil {
		var found bool
		if found, err = key.regex.Find([]byte(u.Query)); found {
			if start, end, ok := key.regex.Group(2); ok {
				out.SetAppended(row, append(out.Data(), u.Query[start:end]...))
				return nil
			}
		}
	} else if err == nil {
		for parameter := range strings.SplitSeq(u.Query, "&") {
			if value, found := strings.CutPrefix(parameter, key.prefix); found {
				out.SetAppended(row, append(out.Data(), value...))
				return nil
			}
		}
	}
	out.SetNull(row)
	return err
}

func newParseURL(function.Call) (function.Kernel, error) {
	keys := function.Compiler[queryKey]{Compile: compileQueryKey}
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		u, ok := javalike.ParseURL(vector.AsString(args[0].Bytes(row)))
		switch part := vector.AsString(args[1].Bytes(row)); {
		case ok && len(args) == 2:
			setURLPart(&u, part, out, row)
		case ok && part == "QUERY":
			return setURLParameter(&u, &keys, args[2].Bytes(row), out, row)
		default:
			out.SetNull(row)
		}
		return nil
	}), nil
}

func newURLTuple(call function.Call) (function.Kernel, error) {
	keys := slices.Repeat([]function.Compiler[queryKey]{{Compile: compileQueryKey}}, len(call.Args))
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		u, ok := javalike.ParseURL(vector.AsString(args[0].Bytes(row)))
		for i, part := range args[1:] {
			if name, isParameter := bytes.CutPrefix(part.Bytes(row), []byte("QUERY:")); !ok || args[0].IsNull(row) || part.IsNull(row) {
				out.Child(i).SetNull(row)
			} else if !isParameter {
				setURLPart(&u, vector.AsString(name), out.Child(i), row)
			} else if err := setURLParameter(&u, &keys[i], name, out.Child(i), row); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

// newXPath serves every result type. As in UDFXPathUtil, an empty text or an invalid path selects nothing, and malformed XML stops the job.
func newXPath(function.Call) (function.Kernel, error) {
	var reader xpath.Reader
	paths := function.Compiler[*xpath.Path]{Compile: xpath.Compile}
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		for row := range out.Len() {
			if out.IsNull(row) {
				continue
			}
			text, source := args[0].Bytes(row), args[1].Bytes(row)
			path, err := paths.Of(source)
			if err != nil && len(source) > 0 {
				ctx.Dirty("invalid XPaths selected nothing", args[1], row)
			}
			if err != nil || len(text) == 0 {
				if out.Type.Kind != vector.List {
					out.SetNull(row)
				}
				continue
			}
			document, err := reader.Read(text)
			if err != nil {
				return diag.New(diag.BadData, "the text %.60q is not XML: %w", text, err)
			}
			if err := setXPathResult(path, document, out, row); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func setXPathResult(path *xpath.Path, document *xpath.Node, out *vector.Vector, row int) (err error) {
	var number float64
	switch out.Type.Kind {
	case vector.List:
		nodes, err := path.Nodes(document)
		for _, node := range nodes {
			if !node.IsElement() && node != document {
				out.Child(0).SetAppended(listBuilder{out}.add(row), append(out.Child(0).Data(), node.Text...))
			}
		}
		return err
	case vector.String:
		text, err := path.String(document)
		out.SetAppended(row, append(out.Data(), text...))
		return err
	case vector.Bool:
		vector.Cells[bool](out)[row], err = path.Boolean(document)
		return err
	default:
		number, err = path.Number(document)
	}
	switch out.Type.Kind {
	case vector.Int16:
		vector.Cells[int16](out)[row] = int16(javalike.Saturate[int32](number))
	case vector.Int32:
		vector.Cells[int32](out)[row] = javalike.Saturate[int32](number)
	case vector.Int64:
		vector.Cells[int64](out)[row] = javalike.Saturate[int64](number)
	case vector.Float32:
		vector.Cells[float32](out)[row] = float32(number)
	default:
		vector.Cells[float64](out)[row] = number
	}
	return err
}
