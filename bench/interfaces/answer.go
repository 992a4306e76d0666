package main

import (
	"strings"

	"github.com/zeebo/xxh3"
)

// answer stands for some rows, in any order.
type answer struct {
	rows int
	sum  uint64
}

// answerOf takes rows as any of the interfaces prints them. They spell null as nothing, NULL or \N, and some drop a decimal's last zeros.
func answerOf(printed string) (a answer) {
	for line := range strings.Lines(printed) {
		var fields []string
		for field := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("()|,\t\x01", r) }) {
			if field = strings.TrimSpace(field); strings.Contains(field, ".") {
				field = strings.TrimSuffix(strings.TrimRight(field, "0"), ".")
			}
			if field != "" && field != "NULL" && field != `\N` {
				fields = append(fields, field)
			}
		}
		// The rules of a table have one field.
		if len(fields) > 1 {
			a.rows++
			a.sum += xxh3.HashString(strings.Join(fields, "\t"))
		}
	}
	return a
}
