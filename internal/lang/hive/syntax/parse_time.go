package syntax

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/javalike"
)

// IntervalOperator followed by a unit, such as "day" or "year to month", is the symbol of an interval's Operator.
const IntervalOperator = "interval "

// unitAt returns the unit of time that stands n tokens ahead, in the singular, if it is one of those wanted.
func (p *parser) unitAt(n int, wanted ...string) string {
	next := p.ahead(n)
	if unit := strings.TrimSuffix(next.text, "s"); next.kind == wordToken && slices.Contains(wanted, unit) {
		return unit
	}
	return ""
}

func (p *parser) intervalUnitAt(n int) string {
	return p.unitAt(n, "year", "month", "day", "hour", "minute", "second")
}

// timeAtom reads an interval, EXTRACT, FLOOR(x TO unit) or a word for the present. It returns nil if none comes next.
func (p *parser) timeAtom() Expr {
	start := p.peek()
	named := func(name string, args ...Expr) Expr {
		return &Call{Span: p.since(start.Span), Name: Name{start.Span, name}, Args: args}
	}
	switch {
	case p.seesBareInterval():
		return p.interval(start.Span, p.intervalAmount())
	case p.sees("(") && p.ahead(2).text == ")" && p.isAmount(1) && p.intervalUnitAt(3) != "":
		return p.interval(start.Span, p.intervalAmount())
	case p.sees("interval") && (p.isAmount(1) || p.sees("interval (")):
		p.take()
		return p.interval(start.Span, p.intervalAmount())
	case (p.sees("current_date") || p.sees("current_timestamp")) && p.ahead(1).text != "(":
		return named(p.take().text)
	case p.sees("extract (") && p.ahead(3).text == "from":
		p.expect("extract (")
		name := p.timeUnit("dayofweek")
		p.expect("from")
		value := p.expression()
		if p.expect(")"); name == "week" {
			name = "weekofyear"
		}
		return named(name, value)
	case p.sees("floor ("):
		p.expect("floor (")
		name, values := "floor", list(p, p.expression)
		if p.accept("to") {
			name += "_" + p.timeUnit()
		}
		p.expect(")")
		return named(name, values...)
	}
	return nil
}

func (p *parser) timeUnit(others ...string) string {
	unit := p.unitAt(0, append(others, "year", "quarter", "month", "week", "day", "hour", "minute", "second")...)
	if unit == "" {
		p.unexpected("a unit of time such as YEAR, DAY or SECOND")
	}
	p.take()
	return unit
}

func (p *parser) isAmount(n int) bool {
	return p.ahead(n).kind == numberToken || p.ahead(n).kind == stringToken
}

// seesBareInterval reports whether 30 DAYS or the like comes next. After a string that is no number, the unit is an alias, as before Hive 2.2.
func (p *parser) seesBareInterval() bool {
	if !p.isAmount(0) || p.intervalUnitAt(1) == "" {
		return false
	}
	_, _, _, rest, isNumber := javalike.CutNumber([]byte(p.peek().text))
	return isNumber && len(rest) == 0 || p.ahead(2).text == "to"
}

func (p *parser) intervalAmount() Expr {
	switch next := p.take(); next.kind {
	case numberToken:
		return &Literal{next.Span, NumberLiteral, next.text}
	case stringToken:
		return &Literal{next.Span, StringLiteral, next.text}
	default:
		amount := p.expression()
		p.expect(")")
		return amount
	}
}

func (p *parser) interval(start Span, amount Expr) Expr {
	unit := p.intervalUnitAt(0)
	if unit == "" {
		p.unexpected("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND")
	}
	p.take()
	if last := map[string]string{"year": "month", "day": "second"}[unit]; last != "" && p.sees("to") && p.unitAt(1, last) != "" {
		p.take()
		p.take()
		unit += " to " + last
	}
	return p.operator(start, IntervalOperator+unit, amount)
}
