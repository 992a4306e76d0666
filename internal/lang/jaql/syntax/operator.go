package syntax

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
)

// operators reads what follows each arrow of a pipe.
func (p *Parser) operators(input Node) Node {
	depth := p.depth
	for p.accept("->") {
		p.deeper()
		input = p.operator(input)
	}
	p.depth = depth
	return input
}

func (p *Parser) operator(input Node) Node {
	p.skipAnnotation()
	at := p.place(p.peek())
	switch {
	case p.acceptKeyword("filter"):
		return &Filter{at, input, p.lambda(p.expression, p.each())}
	case p.acceptKeyword("transform"):
		return &Transform{at, input, p.lambda(p.expression, p.each())}
	case p.acceptKeyword("expand"):
		element := p.each()
		if p.is("->", ";", ",", ")", "]", "}") || p.peek().kind == endOfText {
			return &Expand{at, input, NewFunction(at, []*Variable{element}, nil, &Reference{at, element})}
		}
		return &Expand{at, input, p.lambda(p.expression, element)}
	case p.acceptKeyword("group"):
		return p.group(input)
	case !p.isAt(1, "(") && p.acceptKeyword("sort"):
		return &Sort{at, input, p.order()}
	case p.acceptKeyword("top"):
		last := &Operation{at, "-", []Node{p.expression(), &Literal{at, int64(1)}}}
		if p.isKeyword("each", "by", "using") {
			input = &Sort{at, input, p.order()}
		}
		return &Path{at, input, []Step{{Place: at, Kind: Head, Args: []Node{last}}}}
	case !p.isAt(1, "(") && p.acceptKeyword("aggregate"):
		return &Call{Place: at, Callee: p.aggregate(), Arguments: []Node{input}}
	case p.acceptKeyword("split"):
		return p.split(input)
	case !p.isNameAt(0) && p.peek().kind != qualifiedName && !p.is("("):
		p.unexpected("an operator such as filter, or a call")
	case p.peek().kind == word && !p.isAt(1, "(") && p.find(p.peek().text) == nil:
		problem := diag.Errorf("there is no operator named %s", p.peek().text).At(at.Position())
		problem = problem.Suggest(p.peek().text, []string{"filter", "transform", "expand", "group", "sort", "top", "split", "aggregate"})
		panic(problem)
	}
	return p.calls(p.call(p.basic(), input))
}

// each reads the name of an operator's element.
func (p *Parser) each() *Variable { return p.namedAfter("each") }

// namedAfter gives $ unless the keyword and a name come next.
func (p *Parser) namedAfter(keyword string) *Variable {
	if p.isKeyword(keyword) && p.isNameAt(1) {
		p.take()
		return newVariable(p.name())
	}
	return newVariable("$")
}

func (p *Parser) order() Node {
	if !p.acceptKeyword("using") {
		element := p.each()
		p.expectKeyword("by")
		return p.lambda(p.keys, element)
	}
	if p.is("[") {
		return p.lambda(p.keys, newVariable("$"))
	}
	return p.basic()
}

// comparator reads cmp(x) [...], which is a function, or cmp [...].
func (p *Parser) comparator() Node {
	first := p.take()
	if !p.accept("(") {
		return p.keys()
	}
	element := newVariable(p.name())
	p.expect(")")
	function := p.lambda(p.keys, element)
	function.Place = p.since(first)
	return function
}

func (p *Parser) keys() Node {
	if !p.accept("[") {
		p.unexpected("keys in brackets, as in `sort by [$.name desc]`")
	}
	node := &Comparator{Place: p.place(p.last)}
	p.list("]", func() {
		node.Keys = append(node.Keys, p.expression())
		node.Descending = append(node.Descending, p.acceptKeyword("asc", "desc") && p.last.text == "desc")
	})
	return node
}

func (p *Parser) aggregate() *Function {
	input := p.namedAfter("as")
	if p.isKeyword("initial", "partial", "final") {
		panic(diag.New(diag.Unsupported, "sengi does not run aggregate %s", p.peek().text).At(p.place(p.peek()).Position()).WithHint("Use aggregate into."))
	}
	if !p.acceptKeyword("into", "full") {
		p.unexpected("into")
	}
	return p.lambda(p.expression, input)
}

func (p *Parser) split(input Node) Node {
	node := &Split{Place: p.place(p.last), Input: input}
	element := p.each()
	for p.acceptKeyword("if") {
		node.Tests = append(node.Tests, p.lambda(p.parenthesized, element))
		node.Targets = append(node.Targets, p.expression())
	}
	if p.acceptKeyword("else") {
		node.Tests = append(node.Tests, NewFunction(node.Place, []*Variable{element}, nil, &Literal{node.Place, true}))
		node.Targets = append(node.Targets, p.expression())
	}
	return node
}

// groupKey reads `by name = key`, in which both parts are optional.
func (p *Parser) groupKey(element *Variable) (name *Variable, key *Function) {
	name = new(Variable)
	if !p.acceptKeyword("by") {
		at := p.place(p.last)
		return name, NewFunction(at, []*Variable{element}, nil, &Literal{Place: at})
	}
	if p.isNameBefore("=") {
		name = newVariable(p.name())
		p.take()
	}
	return name, p.lambda(p.expression, element)
}

func (p *Parser) group(input Node) Node {
	at := p.place(p.last)
	name, key := p.groupKey(p.each())
	return &Group{at, []Node{input}, []*Function{key}, p.result([]*Variable{name, p.namedAfter("as")})}
}

func (p *Parser) cogroup() Node {
	node, element := &Group{Place: p.place(p.last)}, newVariable("$")
	if p.isKeyword("each") && p.isKeywordAt(2, "in") {
		element = p.each()
		p.take()
	}
	var variables []*Variable
	for more := true; more; more = p.accept(",") {
		input := p.expression()
		name, key := p.groupKey(element)
		if variables == nil {
			variables = append(variables, name)
		} else if name.Name != "" && !sameName(name, variables[0]) {
			p.failAt(key, "the keys of a group must all have the first one's name")
		}
		var group *Variable
		if reference, ok := input.(*Reference); p.acceptKeyword("as") {
			group = newVariable(p.name())
		} else if ok {
			group = &Variable{Name: reference.Variable.Name, Tag: reference.Variable.Tag}
		} else {
			p.unexpected("`as` and a name for this input's group")
		}
		if slices.ContainsFunc(variables[1:], func(other *Variable) bool { return sameName(group, other) }) {
			p.failAt(p.place(p.last), "two inputs' groups are named %s", group.Name)
		}
		node.Inputs, node.Keys, variables = append(node.Inputs, input), append(node.Keys, key), append(variables, group)
	}
	node.Body = p.result(variables)
	return node
}

func sameName(a, b *Variable) bool { return a.Name == b.Name && a.Tag == b.Tag }

// result reads the end of a group or a join. Their options only tune Hadoop.
func (p *Parser) result(variables []*Variable) *Function {
	if p.acceptKeyword("options") {
		p.within(variables, p.expression)
	}
	if !p.acceptKeyword("into", "expand") {
		p.unexpected("into or expand")
	}
	if p.last.text == "expand" {
		return p.lambda(p.expression, variables...)
	}
	at := p.place(p.last)
	return p.lambda(func() Node { return &Array{at, []Node{p.expression()}} }, variables...)
}
