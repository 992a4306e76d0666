package javalike

import (
	"cmp"
	"slices"
)

// Hashed is an item of the caller's, by its index, with its hashCode.
type Hashed struct{ Index, Hash int32 }

// DefaultHashMapCapacity is that of new HashMap() and new HashSet().
const DefaultHashMapCapacity = 16

// HashMapOrder sorts distinct keys, given in the order in which they were put, into the order in which a
// HashMap of that initial capacity yields them. It does not follow a bucket that grows into a tree, at 9 keys.
func HashMapOrder(keys []Hashed, capacity int) {
	size := 1
	for size < capacity || size*3/4 < len(keys) {
		size *= 2
	}
	bucket := func(key Hashed) uint32 { return (uint32(key.Hash) ^ uint32(key.Hash)>>16) & uint32(size-1) }
	slices.SortStableFunc(keys, func(a, b Hashed) int { return cmp.Compare(bucket(a), bucket(b)) })
}

// InHashMapOrder returns distinct names in the order in which a default HashMap or HashSet yields them.
func InHashMapOrder(names []string) []string {
	return InHashMapOrderBy(names, func(name string) string { return name }, DefaultHashMapCapacity)
}

// InHashMapOrderBy is InHashMapOrder for items with distinct String keys, in a HashMap of that initial capacity.
func InHashMapOrderBy[T any](items []T, key func(T) string, capacity int) []T {
	keys, ordered := make([]Hashed, len(items)), make([]T, len(items))
	for i, item := range items {
		keys[i] = Hashed{Index: int32(i), Hash: HashString([]byte(key(item)))}
	}
	HashMapOrder(keys, capacity)
	for i, key := range keys {
		ordered[i] = items[key.Index]
	}
	return ordered
}
