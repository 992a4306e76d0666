package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/container/containertest"
	"github.com/sengi-project/sengi/internal/vector"
)

// parseSchema reads fields such as "optional a LIST { repeated b }", whose leaves are INT32.
func parseSchema(text string) list[schemaElement] {
	elements, open := list[schemaElement]{{}}, []int{0}
	for word := range strings.FieldsSeq(text) {
		last := &elements[len(elements)-1]
		switch word {
		case "required", "optional", "repeated":
			parent, repetition := &elements[open[len(open)-1]], map[string]int32{"optional": nullable, "repeated": repeated}[word]
			parent.children = some(parent.children.value + 1)
			elements = append(elements, schemaElement{repetition: some(repetition), physical: some(typeInt32)})
		case "LIST", "MAP", "MAP_KEY_VALUE":
			last.converted = some(map[string]int32{"LIST": convertedList, "MAP": convertedMap, "MAP_KEY_VALUE": convertedMapKeyValue}[word])
		case "{":
			last.physical, open = optional[int32]{}, append(open, len(elements)-1)
		case "}":
			open = open[:len(open)-1]
		default:
			last.name = word
		}
	}
	return elements
}

// laidOut returns a file of one row in which all that may repeat does so twice. Its leaves count from 1, and
// every entry has a page to itself, with levels in the oldest encoding.
func laidOut(t *testing.T, schema string) []byte {
	t.Helper()
	table := &Table{footer: fileMetadata{schema: parseSchema(schema), rows: 1, groups: list[rowGroup]{{rows: 1}}}}
	if err := table.readSchema(); err != nil {
		t.Fatal(err)
	}
	data, value := []byte(magic), uint32(0)
	for _, leaf := range table.leaves {
		chunk := columnMetadata{physical: typeInt32, values: 1 << leaf.depth, dataOffset: int64(len(data))}
		for entry := range int32(1) << leaf.depth {
			var body []byte
			for _, level := range [][2]int32{{max(leaf.depth+1-int32(bitWidth(entry&-entry)), 0) * min(entry, 1), leaf.depth}, {leaf.defined, leaf.defined}} {
				if level[1] > 0 {
					body = append(body, byte(level[0])<<(8-bitWidth(level[1])))
				}
			}
			value++
			header := pageHeader{data: dataHeader{presence{true}, 1, encodingPlain, encodingBitPacked, encodingBitPacked}}
			data = new(chunkEncoder).appendPage(data, &header, binary.LittleEndian.AppendUint32(body, value))
		}
		table.footer.groups[0].columns = append(table.footer.groups[0].columns, columnChunk{columnMetadata: chunk})
	}
	file := bytes.NewBuffer(data)
	if err := (&writer{to: file, footer: table.footer}).Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// The layouts without a declared type are those of the specification's LogicalTypes.md.
func TestListAndMapLayouts(t *testing.T) {
	number := vector.Of(vector.Int32)
	x := vector.StructOf(named("x", number))
	for _, c := range []struct {
		schema      string
		want        *vector.Type
		typ, values string
	}{
		{"repeated a", nil, "list<int32>", "[1 2]"},
		{"repeated a { required x repeated y }", nil, "list<struct<int32,list<int32>>>", "[[1 [3 4]] [2 [5 6]]]"},
		{"required a LIST { repeated list { required element } }", nil, "list<int32>", "[1 2]"},
		{"optional a LIST { repeated bag { optional array_element } }", nil, "list<int32>", "[1 2]"},
		{"optional a LIST { repeated element }", nil, "list<int32>", "[1 2]"},
		{"optional a LIST { repeated element { required x required y } }", nil, "list<struct<int32,int32>>", "[[1 3] [2 4]]"},
		{"optional a LIST { repeated array { required x } }", nil, "list<struct<int32>>", "[[1] [2]]"},
		{"optional a LIST { repeated a_tuple { required x } }", nil, "list<struct<int32>>", "[[1] [2]]"},
		{"optional a LIST { repeated array LIST { repeated array } }", nil, "list<list<int32>>", "[[1 2] [3 4]]"},
		{"optional a MAP { repeated key_value { required key optional value } }", nil, "map<int32,int32>", "[{1 3} {2 4}]"},
		{"optional a MAP_KEY_VALUE { repeated map { required k required v } }", nil, "map<int32,int32>", "[{1 3} {2 4}]"},
		{"optional a MAP { repeated map MAP_KEY_VALUE { required key repeated value } }", nil, "map<int32,list<int32>>", "[{1 [3 4]} {2 [5 6]}]"},
		{"optional a MAP { repeated key_value { required key } }", nil, "list<int32>", "[1 2]"},
		{"optional a { optional none { } required x }", nil, "struct<null,int32>", "[<nil> 1]"},

		{"optional a LIST { repeated array { required x } }", vector.ListOf(number), "list<int32>", "[1 2]"},
		{"optional a LIST { repeated t { optional x } }", vector.ListOf(x), "list<struct<int32>>", "[[1] [2]]"},
		{"optional a LIST { repeated array }", vector.ListOf(x), "list<struct<int32>>", "[[1] [2]]"},
		{"optional a LIST { repeated list { optional element { optional x } } }", vector.ListOf(x), "list<struct<int32>>", "[[1] [2]]"},
		{"optional a LIST { repeated t { optional u { optional x } } }", vector.ListOf(vector.StructOf(named("u", x))), "list<struct<struct<int32>>>", "[[[1]] [[2]]]"},
		{"optional a LIST { repeated array { required k required v } }", vector.MapOf(number, number), "map<int32,int32>", "[{1 3} {2 4}]"},
		{"optional a MAP { repeated map { required k required v } }", vector.ListOf(x), "list<struct<int32,int32>>", "[[1 3] [2 4]]"},
		{"optional a { repeated unread required x }", x, "struct<null,int32>", "[<nil> 3]"},
		{"optional a", vector.Of(vector.Int8), "int8", "1"},
	} {
		query, got := container.Query{Columns: []container.Column{{Want: c.want}}, ByName: true}, ""
		err := containertest.Scan(new(Format), containertest.File(laidOut(t, c.schema)), query, func(batch *vector.Batch) error {
			got += fmt.Sprint(batch.Columns[0].Type, " ", batch.Columns[0].Value(0))
			return nil
		})
		if want := c.typ + " " + c.values; err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", c.schema, got, err, want)
		}
	}
}

func TestPigBagsHaveNoLevelBetweenListAndTuple(t *testing.T) {
	bag := vector.ListOf(vector.StructOf(named("x", vector.Of(vector.Int32))))
	column := []any{[]any{vector.Tuple{int32(1)}, vector.Tuple{nil}}, []any{}, nil}
	data := write(t, &Format{PigBags: true}, vector.StructOf(named("b", bag)), [][]any{column}, 3, 3)
	if path := open(t, data).leaves[0].path(); path != "b.bag.x" {
		t.Errorf("the leaf is %s", path)
	}
	checkColumns(t, "bags", read(t, new(Format), data, container.Query{Columns: []container.Column{{Want: bag}}}), [][]any{column})
}

// LogicalTypes.md gives a repeated key its last value, and Hive's LinkedHashMap its first place.
func TestRepeatedMapKeyHasItsLastValue(t *testing.T) {
	number := vector.Of(vector.Int32)
	pair := func(key, value int) vector.Entry { return vector.Entry{Key: int32(key), Value: int32(value)} }
	var long, longRead []vector.Entry
	for i := range 400 {
		long = append(long, pair(i%200, i))
	}
	for key := range 200 {
		longRead = append(longRead, pair(key, 200+key))
	}
	stored := []any{[]vector.Entry{pair(1, 1), pair(2, 2), pair(1, 3)}, nil, []vector.Entry{pair(1, 4)}, long, []vector.Entry{}}
	want := []any{[]vector.Entry{pair(1, 3), pair(2, 2)}, nil, []vector.Entry{pair(1, 4)}, longRead, []vector.Entry{}}
	data := write(t, new(Format), vector.StructOf(named("m", vector.MapOf(number, number))), [][]any{stored}, 5, 5)
	checkColumns(t, "maps", read(t, new(Format), data, container.Query{Columns: []container.Column{{}}}), [][]any{want})
}
