package hivefn

import (
	"github.com/sengi-project/sengi/internal/format/json"
	"github.com/sengi-project/sengi/internal/vector"
)

// jsonFinder takes the values under some keys from documents in strict JSON, and lists no tokens for the rest.
type jsonFinder struct {
	*json.PathFinder
	// slots has, for each path, those of the document and of the value under each key.
	slots [][]int
	found []json.Token
	line  []byte
}

func newJSONFinder(paths [][]string, portable bool) *jsonFinder {
	f := &jsonFinder{PathFinder: json.NewPathFinder(json.MaxDepth, portable)}
	for _, keys := range paths {
		f.slots = append(f.slots, f.Want(keys))
	}
	f.found = make([]json.Token, f.Width())
	return f
}

// find reports whether text is an object in which no path meets a key twice, or an array before its end. The receiver may be nil.
func (f *jsonFinder) find(text []byte) bool {
	if f == nil {
		return false
	}
	f.line = append(append(append(f.line[:0], text...), '\n'), make([]byte, vector.Padding)...)[:len(text)+1]
	f.Load(f.line, 0)
	clear(f.found)
	if _, ok := f.Find(0, len(text), f.found); !ok || f.found[0].Kind != json.Object {
		return false
	}
	for _, slots := range f.slots {
		for _, slot := range slots[:len(slots)-1] {
			if f.found[slot].Kind == json.Array {
				return false
			}
		}
	}
	return true
}

// take makes the value of a path that find has passed all of a document, unless it is null or missing.
func (f *jsonFinder) take(path int, d *jsonDocument) (ok bool) {
	token := f.found[f.slots[path][len(f.slots[path])-1]]
	if d.data, d.Tokens = f.line, d.Tokens[:0]; token.Kind == json.Object || token.Kind == json.Array {
		_, ok = d.Scan(d.data, int(token.From))
		return ok
	}
	d.Tokens = append(d.Tokens, token)
	return token.Kind != json.Null
}
