package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// The precedence here is that of Hive 2.3's IdentifiersParser.g, in which
// IS NULL binds tighter than any binary operator and < tighter than =.

func (p *parser) expression() Expr {
	defer p.restore(p.depth)
	p.deepen()
	return p.logical("or", func() Expr { return p.logical("and", p.negation) })
}

func (p *parser) operator(start Span, symbol string, args ...Expr) Expr {
	return &Operator{p.since(start), symbol, args}
}

func (p *parser) logical(symbol string, operand func() Expr) Expr {
	start, args := p.peek().Span, []Expr{operand()}
	for p.accept(symbol) {
		args = append(args, operand())
	}
	if len(args) == 1 {
		return args[0]
	}
	return p.operator(start, symbol, args...)
}

func (p *parser) acceptNot() bool { return p.accept("not") || p.accept("!") }

func (p *parser) negation() Expr {
	defer p.restore(p.depth)
	if start := p.peek().Span; p.acceptNot() {
		p.deepen()
		return p.operator(start, "not", p.negation())
	}
	start, left := p.peek().Span, p.comparison()
	for {
		symbol, ok := p.acceptSymbol("=", "==", "<=>", "<>", "!=")
		distinct := !ok && p.accept("is distinct from")
		if !ok && !distinct && !p.accept("is not distinct from") {
			return left
		}
		p.deepen()
		if left = p.operator(start, cmp.Or(symbol, "<=>"), left, p.comparison()); distinct {
			left = p.operator(start, "not", left)
		}
	}
}

// acceptSymbol takes one of the symbols, and returns its usual spelling.
func (p *parser) acceptSymbol(symbols ...string) (string, bool) {
	next := p.peek()
	if next.kind != symbolToken && next.kind != wordToken || !slices.Contains(symbols, next.text) {
		return "", false
	}
	switch p.take(); next.text {
	case "==":
		return "=", true
	case "!=":
		return "<>", true
	case "regexp":
		return "rlike", true
	}
	return next.text, true
}

// chain reads operands joined by left-associative operators.
func (p *parser) chain(operand func() Expr, symbols ...string) Expr {
	defer p.restore(p.depth)
	start, left := p.peek().Span, operand()
	for {
		symbol, ok := p.acceptSymbol(symbols...)
		if !ok {
			return left
		}
		p.deepen()
		left = p.operator(start, symbol, left, operand())
	}
}

func (p *parser) comparison() Expr {
	start, left := p.peek().Span, p.bitwise()
	if symbol, ok := p.acceptSymbol("<", "<=", ">", ">="); ok {
		return p.operator(start, symbol, left, p.bitwise())
	}
	negated := p.acceptNot()
	var test Expr
	switch symbol, _ := p.acceptSymbol("like", "rlike", "regexp", "in", "between"); symbol {
	case "between":
		low := p.bitwise()
		p.expect("and")
		test = p.operator(start, symbol, left, low, p.bitwise())
	case "in":
		test = p.inList(start, left)
	case "":
		if negated {
			p.unexpected("LIKE, RLIKE, IN or BETWEEN")
		}
		return left
	default:
		if symbol == "like" && (p.sees("any (") || p.sees("all (")) {
			test = p.operator(start, "like "+p.take().text, append([]Expr{left}, parenthesized(p, p.expression)...)...)
		} else {
			test = p.operator(start, symbol, left, p.bitwise())
		}
	}
	if negated {
		return p.operator(start, "not", test)
	}
	return test
}

func (p *parser) bitwise() Expr       { return p.chain(p.bitwiseAnd, "|") }
func (p *parser) bitwiseAnd() Expr    { return p.chain(p.concatenation, "&") }
func (p *parser) concatenation() Expr { return p.chain(p.sum, "||") }
func (p *parser) sum() Expr           { return p.chain(p.product, "+", "-") }
func (p *parser) product() Expr       { return p.chain(p.bitwiseXor, "*", "/", "%", "div") }
func (p *parser) bitwiseXor() Expr    { return p.chain(p.nullTest, "^") }

func (p *parser) nullTest() Expr {
	start, operand := p.peek().Span, p.signed()
	if p.sees("is distinct") || p.sees("is not distinct") || !p.accept("is") {
		return operand
	}
	negated := p.acceptNot()
	word, ok := p.acceptSymbol("null", "true", "false")
	if !ok {
		p.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	test := p.operator(start, "is "+word, operand)
	if negated {
		return p.operator(start, "not", test)
	}
	return test
}

func (p *parser) signed() Expr {
	defer p.restore(p.depth)
	start := p.peek().Span
	if symbol, ok := p.acceptSymbol("+", "-", "~"); ok {
		p.deepen()
		return p.operator(start, symbol, p.signed())
	}
	for value := p.atom(); ; p.deepen() {
		switch table, isName := value.(*Column); {
		case isName && p.accept(". *"):
			return &Star{p.since(start), table.Name}
		case isQualified(value) && p.accept(". *"):
			return &Star{p.since(start), value.(*Member).Name}
		case p.accept("."):
			name := p.columnName()
			value = &Member{p.since(start), value, name}
		case p.accept("["):
			index := p.expression()
			p.expect("]")
			value = p.operator(start, "[]", value, index)
		default:
			return value
		}
	}
}

func (p *parser) atom() Expr {
	if nested := p.nestedQuery(); nested != nil {
		return nested
	}
	if value := p.timeAtom(); value != nil {
		return value
	}
	if p.sees("transform (") {
		p.refuse(p.peek().Span, "TRANSFORM")
	}
	switch next := p.peek(); {
	case next.kind == numberToken:
		return &Literal{p.take().Span, NumberLiteral, next.text}
	case next.kind == stringToken:
		text := p.text("a string")
		return &Literal{text.Span, StringLiteral, text.Value}
	case p.ahead(1).kind == stringToken && (p.accept("date") || p.accept("timestamp") || p.accept("timestamplocaltz")):
		text := p.text("a string")
		kinds := map[string]LiteralKind{"date": DateLiteral, "timestamp": TimestampLiteral, "timestamplocaltz": LocalTimestampLiteral}
		return &Literal{p.since(next.Span), kinds[next.text], text.Value}
	case next.text == "grouping__id":
		return &Call{Span: p.take().Span, Name: Name{next.Span, next.text}}
	case p.accept("null"):
		return &Literal{Span: next.Span, Kind: NullLiteral}
	case p.accept("true"), p.accept("false"):
		return &Literal{next.Span, BooleanLiteral, next.text}
	case p.accept("*"):
		return &Star{Span: next.Span}
	case p.sees("("):
		items := parenthesized(p, p.expression)
		if len(items) > 1 {
			return &Call{Span: p.since(next.Span), Name: Name{next.Span, "struct"}, Args: items}
		}
		return items[0]
	case p.accept("cast ("):
		value := p.expression()
		p.expect("as")
		target := p.dataType()
		p.expect(")")
		return &Cast{p.since(next.Span), value, target}
	case p.accept("case"):
		return p.caseExpression(next.Span)
	case !p.seesName() && !p.seesReservedFunction() && !p.seesOldName():
		p.unexpected("an expression")
	}
	if p.seesCall() {
		return p.call()
	}
	return &Column{p.columnName()}
}

// seesReservedFunction reports whether a call comes next whose name is also a keyword.
func (p *parser) seesReservedFunction() bool {
	return slices.ContainsFunc([]string{"left (", "right (", "like (", "rlike (", "regexp ("}, p.sees)
}

func (p *parser) call() *Call {
	call := &Call{Name: p.functionName()}
	p.expect("(")
	if call.Distinct = p.accept("distinct"); !call.Distinct {
		p.accept("all")
	}
	if !p.sees(")") {
		call.Args = list(p, p.expression)
	}
	if !p.accept(")") {
		p.unexpected("a comma or )")
	}
	call.Span = p.since(call.Name.Span)
	p.over(call)
	return call
}

func (p *parser) caseExpression(start Span) Expr {
	node := new(Case)
	if !p.sees("when") {
		node.Operand = p.expression()
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		node.When = append(node.When, p.expression())
		p.expect("then")
		node.Then = append(node.Then, p.expression())
	}
	if p.accept("else") {
		node.Else = p.expression()
	}
	p.expect("end")
	node.Span = p.since(start)
	return node
}

func (p *parser) dataType() Type {
	defer p.restore(p.depth)
	p.deepen()
	start := p.peek().Span
	t := types.Of(p.typeKind())
	switch t.Kind {
	case types.Decimal:
		t.Precision = 10
		if p.accept("(") {
			if t.Precision = int(p.integer("a precision")); p.accept(",") {
				t.Scale = int(p.integer("a scale"))
			}
			p.expect(")")
		}
		if t.Precision < 1 || t.Precision > types.MaxPrecision || t.Scale > t.Precision {
			p.fail(p.since(start), "a decimal has a precision from 1 to %d, and a scale no larger", types.MaxPrecision)
		}
	case types.Char, types.Varchar:
		p.expect("(")
		t.Length = int(p.integer("a length"))
		if p.expect(")"); t.Length < 1 || t.Length > types.MaxLength(t.Kind) {
			p.fail(p.since(start), "a %s has a length from 1 to %d", t.Kind, types.MaxLength(t.Kind))
		}
	case types.Array, types.Map, types.Struct, types.Union:
		p.expect("<")
		t.Members = list(p, func() types.Member { return p.typeMember(t.Kind) })
		p.expect(">")
		if t.Kind == types.Array && len(t.Members) != 1 || t.Kind == types.Map && len(t.Members) != 2 {
			p.fail(p.since(start), "an array takes one type, and a map two")
		}
		if t.Kind == types.Map && !t.Members[0].Type.IsPrimitive() {
			p.fail(p.since(start), "a map's key cannot be %s", t.Members[0].Type)
		}
		if t.Kind == types.Union && len(t.Members) > types.MaxAlternatives {
			p.fail(p.since(start), "a union has at most %d types", types.MaxAlternatives)
		}
	default:
	}
	return Type{p.since(start), t}
}

func (p *parser) typeKind() types.Kind {
	switch {
	case p.accept("timestamp with local time zone"), p.accept("timestamplocaltz"):
		return types.LocalTimestamp
	case p.accept("numeric"), p.accept("dec"):
		return types.Decimal
	case p.accept("real"):
		return types.Float
	case p.accept("integer"):
		return types.Int
	case p.accept("double precision"):
		return types.Double
	case p.inCatalog && p.accept("void"):
		return types.Void
	}
	for kind := types.Boolean; kind <= types.Union; kind++ {
		if (p.inCatalog || !types.Of(kind).IsInterval()) && p.accept(kind.String()) {
			return kind
		}
	}
	p.unexpected("a type such as INT, DOUBLE or STRING")
	return types.Void
}

func (p *parser) typeMember(of types.Kind) (member types.Member) {
	if of == types.Struct {
		name := p.name("a field name")
		member.Name = name.Text
		if written := strings.Trim(p.command.Text[name.Start:name.End], "`"); written != name.Text && strings.ToLower(written) == name.Text {
			member.Spelling = written
		}
		p.expect(":")
	}
	member.Type = p.dataType().Type
	p.textAfter("comment")
	return member
}
