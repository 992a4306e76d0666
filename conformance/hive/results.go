package main

import (
	"regexp"
	"slices"
	"strings"
)

// The suite's harness replaces each run of lines that hold a path, an owner or a time with maskLine.
const maskLine = "#### A masked pattern was here ####"

// block is what the harness's hooks printed for one statement, and what followed them.
type block struct {
	// query is "" if its first line was masked. Its other lines then end the output of the block before.
	query, kind string
	finished    bool
	output      []string
}

// cutBlocks gives first a block that holds only what came before any statement.
func cutBlocks(results string) []*block {
	current := &block{finished: true}
	blocks := []*block{current}
	for _, line := range splitLines(results) {
		switch kind, starts := strings.CutPrefix(line, "PREHOOK: type: "); {
		case starts:
			next := &block{kind: kind}
			if at := slices.IndexFunc(current.output, func(line string) bool { return strings.Contains(line, "PREHOOK: query: ") }); at >= 0 {
				// Output with no final newline shares the hook's line.
				unended, query, _ := strings.Cut(strings.Join(current.output[at:], "\n"), "PREHOOK: query: ")
				next.query, current.output = query, append(current.output[:at], splitLines(unended)...)
			}
			current, blocks = next, append(blocks, next)
		case strings.HasPrefix(line, "POSTHOOK: ") && !strings.HasPrefix(line, "POSTHOOK: query: "):
			current.finished, current.output = true, nil
		default:
			current.output = append(current.output, line)
		}
	}
	return blocks
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n"), "\n")
}

var (
	notWords = regexp.MustCompile(`(?m)--.*$|(?s:/\*.*?\*/)|\W`)
	unknown  = regexp.MustCompile(`(?s)(\$\{|#### A masked|###).*`)
)

// records reports whether a block may be that of a statement, as far as masks and variables let it be told.
func (b *block) records(statement string) bool {
	known := func(text string) string { return notWords.ReplaceAllString(unknown.ReplaceAllString(text, ""), "") }
	recorded, written := known(b.query), known(statement)
	return strings.HasPrefix(recorded, written) || strings.HasPrefix(written, recorded)
}

// extraBlocks is how many blocks a statement may print beside its own, as EXPLAIN ANALYZE and source do.
const extraBlocks = 2

// align gives each step its output. A statement with no finished block is one that Hive failed.
func (t *test) align(blocks []*block) {
	previous := t.steps[0]
	previous.want, blocks = blocks[0].output, blocks[1:]
	for _, s := range t.steps[1:] {
		at := slices.IndexFunc(blocks[:min(len(blocks), 1+extraBlocks)], func(b *block) bool {
			return b.records(s.statement) && (b.query != "" || b == blocks[0]) && (b.finished || b == blocks[len(blocks)-1] || t.goesOn())
		})
		if s.fails = at < 0; s.fails {
			continue
		}
		own := blocks[at]
		if own.query == "" {
			previous.dropEchoOf(s.statement)
		}
		s.want, s.fails, s.selects = own.output, !own.finished, own.kind == "QUERY" && !isExplain.MatchString(s.statement)
		previous, blocks = s, blocks[at+1:]
	}
}

func (t *test) goesOn() bool { return strings.Contains(t.script, "hive.cli.errors.ignore") }

// dropEchoOf removes from the end of a step's output the lines of the next statement, whose first line was masked.
func (s *step) dropEchoOf(next string) {
	for i, line := range slices.Backward(s.want) {
		if line == maskLine {
			s.want = s.want[:i]
		} else if !strings.Contains(next, strings.TrimSpace(line)) && !strings.Contains(line, "###") {
			return
		}
	}
}
