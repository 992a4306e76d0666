package hive

import (
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// maxExpressionNodes bounds a bound expression. IN, BETWEEN and CASE repeat
// their operand, so that nesting them doubles the size at each level.
const maxExpressionNodes = 200_000

func (b *binder) bind(s *scope, node syntax.Expr) value {
	v, size := b.bindForm(s, node), 0
	if v.Contains(func(*expr.Expr) bool { size++; return size > maxExpressionNodes }) {
		b.refuse(node, "expressions of more than %d operations", maxExpressionNodes)
	}
	if _, isCall := node.(*syntax.Call); isCall && !b.callsVolatile {
		b.callsVolatile = b.isVolatile(v.Expr)
	}
	if b.callsVolatile {
		v.Expr = b.sharingOperands(v.Expr)
	}
	return v
}

func (b *binder) bindForm(s *scope, node syntax.Expr) value {
	if b.isOuter(s, node) {
		return b.bindOuter(node)
	}
	switch node := node.(type) {
	case *syntax.NestedQuery:
		return b.bindNestedQuery(s, node)
	case *syntax.Literal:
		return b.bindLiteral(node)
	case *syntax.Column:
		return b.lookUp(s, syntax.Name{}, node.Name, node)
	case *syntax.Member:
		node = b.withoutDatabase(s, node)
		table := s.qualifier(node)
		if table.Text == "" {
			return b.member(b.bind(s, node.Of), node.Name)
		}
		b.requireTable(UnknownName, s.columns, table)
		return b.lookUp(s, table, node.Name, node)
	case *syntax.Operator:
		return b.bindOperator(node, b.checkComparable(node, b.bindOperands(s, node)))
	case *syntax.Call:
		return b.bindCall(s, b.withStarsExpanded(s, node))
	case *syntax.Cast:
		return b.cast(node, b.bind(s, node.Value), node.Type.Type)
	case *syntax.Case:
		return b.bindCase(s, node)
	default:
		b.fail(RejectedAtCompiling, node, "* can stand only in the select list, or in count(*)")
		return value{}
	}
}

func (b *binder) cast(at syntax.Node, v value, to types.Type) value {
	result, ok := b.tryCast(v, to)
	if !ok {
		b.fail(WrongArguments, at, "%s cannot be cast to %s", v.typ, to)
	}
	return result
}

func (b *binder) bindAll(s *scope, nodes []syntax.Expr) []value {
	values := make([]value, len(nodes))
	for i, node := range nodes {
		values[i] = b.bind(s, node)
	}
	return values
}

func (b *binder) bindCondition(s *scope, node syntax.Expr) value {
	v := b.bind(s, node)
	if s.clause == "WHERE" && v.Op == expr.OpColumn && v.typ.IsPrimitive() && b.flag("hive.vectorized.execution.enabled") {
		// VectorizationContext casts a column that stands alone. Without vectors, Hive fails.
		v = b.cast(node, v, types.Of(types.Boolean))
	}
	return b.boolean(node, v)
}

func (b *binder) boolean(at syntax.Node, v value) value {
	if v.typ.Kind != types.Boolean && v.typ.Kind != types.Void {
		b.check(WrongArguments, at, diag.Errorf("a condition must be boolean, but this is %s", v.typ).WithHint("Compare it with something, as in x <> 0."))
	}
	return convert(v, types.Of(types.Boolean))
}

func (b *binder) bindLiteral(node *syntax.Literal) value {
	switch node.Kind {
	case syntax.BooleanLiteral:
		return literal(types.Boolean, node.Text == "true")
	case syntax.StringLiteral:
		return literal(types.String, strings.ToValidUTF8(node.Text, "\ufffd"))
	case syntax.NumberLiteral:
		number, ok := b.number(strings.ToUpper(node.Text))
		if !ok {
			b.fail(RejectedAtCompiling, node, "%s does not fit the type that its suffix names", node.Text)
		}
		return number
	case syntax.DateLiteral, syntax.TimestampLiteral, syntax.LocalTimestampLiteral:
		return b.timeLiteral(node)
	default:
		return literal(types.Void, nil)
	}
}

// number follows NumExprProcessor: without a suffix or an exponent, a number is
// the first of int, bigint, decimal and double that holds it.
func (b *binder) number(written string) (value, bool) {
	digits := strings.TrimRight(written, "LSYBD")
	suffix := written[len(digits):]
	switch suffix {
	case "Y":
		return integerLiteral(digits, types.TinyInt)
	case "S":
		return integerLiteral(digits, types.SmallInt)
	case "L":
		return integerLiteral(digits, types.BigInt)
	case "":
		for _, kind := range []types.Kind{types.Int, types.BigInt} {
			if v, ok := integerLiteral(digits, kind); ok {
				return v, true
			}
		}
	}
	if suffix == "BD" {
		return b.bigDecimalLiteral(digits), true
	}
	if suffix != "D" && !strings.Contains(digits, "E") {
		if v, ok := b.decimalLiteral(digits); ok {
			return v, true
		}
	}
	double, ok := javalike.ParseDouble([]byte(digits))
	return literal(types.Double, double), ok
}

func integerLiteral(digits string, kind types.Kind) (value, bool) {
	n, err := strconv.ParseInt(digits, 10, 8<<(kind-types.TinyInt))
	return literal(kind, []any{int8(n), int16(n), int32(n), n}[kind-types.TinyInt]), err == nil
}

// bigDecimalLiteral takes an exponent too, and is null for what is no number or needs more than 38 digits.
func (b *binder) bigDecimalLiteral(written string) value {
	for scale := types.MaxPrecision; scale >= 0; scale-- {
		if unscaled, ok := javalike.ParseDecimal([]byte(written), types.DecimalOf(types.MaxPrecision, scale).Vector()); ok {
			v, _ := b.decimalLiteral(string(javalike.AppendDecimal(nil, unscaled, scale)))
			return v
		}
	}
	return literalOf(types.DecimalOf(1, 0), nil)
}

// decimalLiteral gives digits the narrowest type, so 1.50 is a decimal(2,1).
func (b *binder) decimalLiteral(digits string) (value, bool) {
	whole, fraction, _ := strings.Cut(digits, ".")
	wholeDigits := len(strings.TrimLeft(whole, "-0"))
	if wholeDigits > types.MaxPrecision {
		return value{}, false
	}
	scale := min(len(strings.TrimRight(fraction, "0")), types.MaxPrecision-wholeDigits)
	t := types.DecimalOf(max(wholeDigits+scale, 1), scale)
	boxed := b.constant(call(hivefn.Parse, t, literal(types.String, digits)))
	return literalOf(t, boxed), boxed != nil
}

// narrowed types a constant integer or decimal by its digits, as Hive's constant
// object inspectors do. That sets the scale of what is computed from it.
func (b *binder) narrowed(v value) value {
	printed := b.constant(text(hivefn.Format, v))
	if digits, ok := printed.(string); ok {
		v, _ = b.decimalLiteral(digits)
	}
	return convert(v, v.typ.AsDecimal())
}

func (b *binder) bindCase(s *scope, node *syntax.Case) value {
	var conditions []value
	if node.Operand == nil {
		for _, when := range node.When {
			conditions = append(conditions, b.bindCondition(s, when))
		}
	} else {
		compared := append([]value{b.bind(s, node.Operand)}, b.bindAll(s, node.When)...)
		b.unify(node, "the values that CASE compares", compared)
		for _, when := range compared[1:] {
			conditions = append(conditions, test(function.Equal, compared[0], when))
		}
	}
	results := append(b.bindAll(s, node.Then), literal(types.Void, nil))
	if node.Else != nil {
		results[len(results)-1] = b.bind(s, node.Else)
	}
	b.unify(node, "the results of CASE", results)
	var args []value
	for i, condition := range conditions {
		args = append(args, condition, results[i])
	}
	return choice(append(args, results[len(conditions)])...)
}
