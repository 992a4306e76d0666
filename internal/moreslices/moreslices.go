// Package moreslices has the operations on slices that the standard library lacks.
package moreslices

// Map converts every item. The result is never nil.
func Map[T, U any](items []T, convert func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}

// Partition parts the items that pass a test from the others, and keeps their order.
func Partition[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}
