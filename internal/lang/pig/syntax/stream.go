package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
)

// Stream is `STREAM Input THROUGH Program AS Schema`. A program that DEFINE named has only its Name.
type Stream struct {
	Span
	Input   Relation
	Name    Word
	Program *Program
	Schema  []Field
}

// Program is a command in backticks, with the clauses that DEFINE may add.
type Program struct {
	Command         Word
	Ship, Cache     []Word
	Inputs, Outputs []Channel
}

// Channel is one of a program's files or, with no File, its standard stream.
type Channel struct {
	File  Word
	Using *Function
}

func (p *parser) stream(keyword Span) *Stream {
	stream := &Stream{Span: keyword, Input: p.input()}
	if p.expect("through"); p.next.is("`") {
		stream.Program = &Program{Command: p.backticks()}
	} else {
		stream.Name = p.name("a command in backticks, or its alias")
	}
	if p.accept("as") {
		stream.Schema = p.schema()
	}
	return stream
}

// backticks reads a command. It has a string's escapes, but a backslash before anything else is dropped.
func (p *parser) backticks() Word {
	start := p.next.Start
	raw, _, closed := strings.Cut(p.script.Text[start+1:], "`")
	if !closed || strings.TrimSpace(raw) == "" {
		p.fail(p.next, diag.Errorf("expected a command between two backticks"))
	}
	var text []byte
	for at := 0; at < len(raw); at++ {
		if raw[at] == '\\' {
			if char, size := unescape(raw[at:]); size > 0 {
				text, at = utf8.AppendRune(text, char), at+size-1
				continue
			}
			if at++; at == len(raw) {
				break
			}
		}
		text = append(text, raw[at])
	}
	p.last = Span{start, start + len(raw) + 2}
	p.next = p.scan(p.last.End)
	return Word{p.last, string(text)}
}

func (p *parser) definedProgram() *Program {
	program := &Program{Command: p.backticks()}
	path := func() Word { return p.quoted("a path") }
	channel := func(standard string) func() Channel {
		return func() Channel {
			if p.accept(standard) {
				return Channel{Using: p.using()}
			}
			return Channel{p.quoted(standard + " or a file's name"), p.using()}
		}
	}
	seen := map[string]bool{}
	for p.next.is("ship", "cache", "input", "output", "stderr") {
		clause := strings.ToUpper(p.take().Text)
		if seen[clause] {
			p.fail(p.last, diag.Errorf("a command takes only one %s clause", clause))
		}
		seen[clause] = true
		switch p.expect("("); clause {
		case "SHIP":
			program.Ship = enclosed(p, path, ")")
		case "CACHE":
			program.Cache = enclosed(p, path, ")")
		case "INPUT":
			program.Inputs = enclosed(p, channel("stdin"), ")")
		case "OUTPUT":
			program.Outputs = enclosed(p, channel("stdout"), ")")
		default:
			// This says where a cluster keeps the program's log, which here is the job's standard error.
			if p.next.kind == stringToken {
				if p.take(); p.accept("limit") {
					p.sum()
				}
			}
			p.expect(")")
		}
	}
	return program
}

// MapReduce runs a jar between a STORE and a LOAD.
type MapReduce struct {
	Span
	Jar, Arguments Word
	Store          *Store
	Load           *Load
}

func (p *parser) mapReduce(keyword Span) *MapReduce {
	node := &MapReduce{Span: keyword, Jar: p.quoted("a jar")}
	if p.accept("(") {
		// Pig ignores these further jars.
		enclosed(p, func() Word { return p.quoted("a jar") }, ")")
	}
	p.expect("store")
	node.Store = &Store{Span: keyword, Input: p.input()}
	p.expect("into")
	node.Store.Path, node.Store.Using = p.quoted("a path"), p.using()
	p.expect("load")
	if node.Load = p.load(keyword); p.next.is("`") {
		node.Arguments = p.backticks()
	}
	return node
}
