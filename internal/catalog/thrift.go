package catalog

import (
	"encoding/json"
	"errors"
	"reflect"
)

// These types are fields in Thrift's JSON protocol, which wraps each in an object that names its type.
type (
	thriftText struct {
		Value string `json:"str"`
	}
	thriftNumber struct {
		Value int64 `json:"i32"`
	}
	thriftFlag struct {
		Value int `json:"tf"`
	}
	thriftStruct[T any] struct {
		Value T `json:"rec"`
	}
	thriftList[T any] struct {
		Items thriftItems[T] `json:"lst"`
	}
	thriftMap struct {
		Items thriftEntries `json:"map"`
	}
)

// thriftItems is written as the items' type, their count, and the items.
type thriftItems[T any] []T

func (items thriftItems[T]) MarshalJSON() ([]byte, error) {
	all := []any{map[reflect.Kind]string{reflect.String: "str", reflect.Struct: "rec", reflect.Slice: "lst"}[reflect.TypeFor[T]().Kind()], len(items)}
	for _, item := range items {
		all = append(all, item)
	}
	return json.Marshal(all)
}

func (items *thriftItems[T]) UnmarshalJSON(text []byte) error {
	var all []json.RawMessage
	if json.Unmarshal(text, &all) != nil || len(all) < 2 {
		return errors.New("a list lacks its type and count")
	}
	*items = make([]T, len(all)-2)
	for i, item := range all[2:] {
		if err := json.Unmarshal(item, &(*items)[i]); err != nil {
			return err
		}
	}
	return nil
}

// thriftEntries is written as the types of keys and values, their count, and an object.
type thriftEntries map[string]string

func (entries thriftEntries) MarshalJSON() ([]byte, error) {
	if entries == nil {
		entries = thriftEntries{}
	}
	return json.Marshal([]any{"str", "str", len(entries), map[string]string(entries)})
}

func (entries *thriftEntries) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[]any{3: (*map[string]string)(entries)})
}
