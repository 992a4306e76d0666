package hib

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/sengi-project/sengi/internal/javalike"
)

// Pair is an entry of a record's metadata.
type Pair struct{ Key, Value string }

// Metadata is in the order in which HIPI's copy of its HashMap yields it.
type Metadata []Pair

// NewMetadata takes distinct keys, in the order in which they would be put.
func NewMetadata(pairs ...Pair) Metadata {
	key := func(pair Pair) string { return pair.Key }
	return javalike.InHashMapOrderBy(javalike.InHashMapOrderBy(pairs, key, javalike.DefaultHashMapCapacity), key, 4*len(pairs)/3+1)
}

// ParseMetadata reads an object of strings. Null values are left out.
func ParseMetadata(text []byte) (Metadata, error) {
	var values map[string]*string
	if len(text) > 0 && json.Unmarshal(text, &values) != nil {
		return nil, errors.New("its metadata is not a JSON object of strings")
	}
	// The keys are read again for their order, which decides ties in a HashMap.
	var pairs []Pair
	tokens := json.NewDecoder(bytes.NewReader(text))
	for i := 0; len(values) > 0; i++ {
		token, err := tokens.Token()
		if err != nil {
			break
		} else if key, isText := token.(string); isText && i%2 == 1 {
			if value := values[key]; value != nil {
				pairs = append(pairs, Pair{key, *value})
			}
			delete(values, key)
		}
	}
	return NewMetadata(pairs...), nil
}

// Get finds a key's value.
func (m Metadata) Get(key string) (string, bool) {
	for _, pair := range m {
		if pair.Key == key {
			return pair.Value, true
		}
	}
	return "", false
}

// JSON escapes slashes, as json-simple does.
func (m Metadata) JSON() []byte {
	text := []byte{'{'}
	for i, pair := range m {
		if i > 0 {
			text = append(text, ',')
		}
		text = javalike.QuoteAsJackson(append(javalike.QuoteAsJackson(text, []byte(pair.Key)), ':'), []byte(pair.Value))
	}
	return bytes.ReplaceAll(append(text, '}'), []byte("/"), []byte(`\/`))
}
