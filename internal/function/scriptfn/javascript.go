package scriptfn

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/quickjs"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/binstorage"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

//go:embed prelude.js
var prelude string

// maxJavaScriptBytes bounds one interpreter's heap.
const maxJavaScriptBytes = 2 << 30

// javaScript runs a library in this process. A batch crosses as one JSON text each way.
type javaScript struct {
	library *Library
	vm      *quickjs.VM
	ctx     context.Context
	release func() bool
	buffer  []byte
}

func startJavaScript(ctx context.Context, library *Library, stderr io.Writer) (*javaScript, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	js := &javaScript{library: library, vm: vm, ctx: ctx, release: context.AfterFunc(ctx, vm.Interrupt)}
	vm.SetMemoryLimit(maxJavaScriptBytes - 1)
	if err = vm.RegisterFunc("__write", func(text string) { fmt.Fprint(stderr, text) }, false); err == nil {
		_, err = vm.Eval(prelude, quickjs.EvalGlobal)
	}
	if err != nil {
		js.close()
	}
	return js, err
}

func (js *javaScript) close() {
	js.release()
	js.vm.Close()
}

// describe places an exception at the innermost line that its trace names.
func (js *javaScript) describe(err error) error {
	thrown, ok := errors.AsType[*quickjs.Error](err)
	switch {
	case js.ctx.Err() != nil:
		return js.ctx.Err()
	case !ok:
		return err
	}
	line := thrown.LineNumber
	if found := regexp.MustCompile(`<eval>:(\d+)`).FindStringSubmatch(thrown.Stack); found != nil {
		line, _ = strconv.Atoi(found[1])
	}
	return diag.Errorf("%s", thrown.Error()).At(js.library.Line(line))
}

// ask calls a function of the prelude, which answers in JSON.
func (js *javaScript) ask(answer any, function string, args ...any) error {
	if err := js.ctx.Err(); err != nil {
		return err
	}
	text, err := js.vm.Call(function, args...)
	if err != nil {
		return js.describe(err)
	}
	return json.Unmarshal([]byte(fmt.Sprint(text)), answer)
}

func (js *javaScript) load() (functions []Function, err error) {
	if _, err := js.vm.Eval(js.library.Source.Text+"\n;undefined", quickjs.EvalGlobal); err != nil {
		return nil, js.describe(err)
	}
	err = js.ask(&functions, "__functions")
	for i := range functions {
		functions[i].Library = js.library
	}
	return functions, err
}

func (js *javaScript) call(site *Site, rows arguments) (results []any, err error) {
	js.buffer = append(js.buffer[:0], '[')
	for i := range rows.count {
		js.buffer = appendItems(appendComma(js.buffer, i), rows.boxed(i), func(i int) Field { return memberOf(site.Args, i) })
	}
	if err := js.ask(&results, "__call", site.Name, string(append(js.buffer, ']'))); err != nil {
		return nil, err
	}
	for i, result := range results {
		results[i] = fromJSON(result, site.Result)
	}
	return results, nil
}

func memberOf(fields []Field, i int) Field {
	if i < len(fields) {
		return fields[i]
	}
	return Field{}
}

func appendComma(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}

func appendItems(dst []byte, items []any, field func(int) Field) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		dst = appendJSON(appendComma(dst, i), item, field(i))
	}
	return append(dst, ']')
}

// notFinite starts the strings that stand for the numbers that JSON lacks.
const notFinite = "\x00number "

// appendJSON follows JsFunction: a tuple is an object with its fields' names, and a bag is an array.
func appendJSON(dst []byte, value any, field Field) []byte {
	switch v := value.(type) {
	case []any:
		return appendItems(dst, v, func(int) Field { return memberOf(field.Members, 0) })
	case vector.Tuple:
		dst = append(dst, '{')
		for i, item := range v {
			member := memberOf(field.Members, i)
			if member.Name == "" {
				member.Name = strconv.Itoa(i)
			}
			dst = appendJSON(append(appendJSON(appendComma(dst, i), member.Name, Field{}), ':'), item, member)
		}
		return append(dst, '}')
	case []vector.Entry:
		dst = append(dst, '{')
		for i, entry := range v {
			dst = appendJSON(append(appendJSON(appendComma(dst, i), fmt.Sprint(entry.Key), Field{}), ':'), entry.Value, memberOf(field.Members, 0))
		}
		return append(dst, '}')
	case float32:
		return appendJSON(dst, float64(v), field)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			value = notFinite + string(javalike.AppendDouble(nil, v))
		}
	case []byte:
		value = string(v)
	case vector.Zoned:
		value = string(javalike.AppendISO(nil, v.Millis, v.Offset))
	case vector.BigNumber:
		return javalike.BigDecimal(v).Append(dst)
	}
	// What is left is null, a boolean, a finite number or a string, and JSON has them all.
	encoded, _ := json.Marshal(value)
	return append(dst, encoded...)
}

func fromJSON(value any, field Field) any {
	switch v := value.(type) {
	case string:
		if text, ok := strings.CutPrefix(v, notFinite); ok {
			number, _ := strconv.ParseFloat(text, 64)
			return number
		}
	case []any:
		for i, item := range v {
			if v[i] = fromJSON(item, memberOf(field.Members, 0)); vector.KindOf(v[i]) != vector.Struct {
				v[i] = vector.Tuple{v[i]}
			}
		}
	case map[string]any:
		if field.Code == binstorage.Tuple {
			tuple := make(vector.Tuple, len(field.Members))
			for i, member := range field.Members {
				tuple[i] = fromJSON(v[member.Name], member)
			}
			return tuple
		}
		if own, ok := v[field.Name]; ok {
			// JsFunction also takes an object that holds the result under its name.
			return fromJSON(own, field)
		}
		entries := []vector.Entry{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, vector.Entry{Key: key, Value: fromJSON(v[key], memberOf(field.Members, 0))})
		}
		return entries
	}
	return value
}
