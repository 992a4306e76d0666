package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// report prints each failure as it comes, and counts. It is safe for concurrent use.
type report struct {
	shown  int
	mutex  sync.Mutex
	counts map[string]*count
	// reasons counts files by group and reason.
	reasons map[string]int
}

type count struct{ files, passedFiles, statements, passedStatements int }

func newReport(shown int) *report {
	return &report{shown: shown, reasons: map[string]int{}, counts: map[string]*count{pure: {}, explains: {}, noRows: {}, negative: {}}}
}

func (r *report) exclude(t *test) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if t.group == negative {
		r.reasons["negative, excluded: "+t.exclusion]++
	} else {
		r.reasons["excluded: "+t.exclusion]++
	}
}

// judge returns nil if a step did what Hive did. A negative file's rows are not compared.
func (t *test) judge(s *step, got outcome) *problem {
	switch kind, _, _ := strings.Cut(got.failure, ":"); {
	case kind == "stopped" || kind == "bug" || kind == "panic" || kind == "fatal error" || kind == "internal error":
		return &problem{"sengi crashes or hangs", got.failure}
	case s.fails && got.failure == "":
		return &problem{"sengi accepts what Hive rejects", ""}
	case s.fails:
		return nil
	case kind == "unsupported":
		return &problem{"refused as unsupported", got.failure}
	case got.failure != "":
		return &problem{"sengi rejects what Hive accepts", got.failure}
	case t.group == negative:
		return nil
	}
	return t.compare(s, got.output)
}

// add reports whether the file passed whole.
func (r *report) add(t *test, outcomes []outcome) bool {
	var first *problem
	var details strings.Builder
	failed := 0
	for i, s := range t.steps {
		found := t.judge(s, outcomes[i])
		if found == nil {
			continue
		}
		if failed++; first == nil {
			first = found
		}
		if failed <= r.shown {
			fmt.Fprintf(&details, "  > %.700s\n  %s: %s\n", strings.Join(strings.Fields(s.statement+" "+strings.Join(s.commands, "; ")), " "), found.reason, found.detail)
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	total := r.counts[t.group]
	total.files, total.statements = total.files+1, total.statements+len(t.steps)-1
	total.passedStatements += max(0, len(t.steps)-1-failed)
	if first == nil {
		total.passedFiles++
		return true
	}
	r.reasons[t.group+": "+first.reason]++
	headline, _, _ := strings.Cut(first.detail, "\n")
	fmt.Printf("FAIL %s [%s] %d of %d: %s: %.200s\n%s", t.name, strings.TrimSpace(t.group+" "+t.engine), failed, len(t.steps)-1, first.reason, headline, details.String())
	return false
}

func (r *report) summary() string {
	var text strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(r.reasons)) {
		fmt.Fprintf(&text, "%5d %s\n", r.reasons[reason], reason)
	}
	for _, group := range []string{pure, explains, noRows, negative} {
		if total := r.counts[group]; total.files > 0 {
			fmt.Fprintf(&text, "%s: %d of %d files pass whole (%.1f%%), and %d of %d statements\n", group,
				total.passedFiles, total.files, 100*float64(total.passedFiles)/float64(total.files), total.passedStatements, total.statements)
		}
	}
	return text.String()
}
