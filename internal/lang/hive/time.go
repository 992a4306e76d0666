package hive

import (
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file casts dates, timestamps and intervals, and does arithmetic on them.

// The properties that this file follows.
const (
	// IntegersAreSeconds changes the unit of an integer that is cast to a timestamp.
	IntegersAreSeconds = "hive.int.timestamp.conversion.in.seconds"
	testTimestamp      = "hive.test.currenttimestamp"
)

func textLiteral(written string) value { return literal(types.String, written) }

// retyped views a value as another type of the same layout.
func retyped(v value, kind types.Kind) value { return call(function.Retype, types.Of(kind), v) }

// countingZone is the zone in which a timestamp becomes a number.
func (b *binder) countingZone() string {
	if b.has(release.ZoneFreeTimes) {
		return "UTC"
	}
	return javalike.DefaultZoneID()
}

// inCalendar gives a date or a timestamp the number that Hive's own value hands to a java.util.Calendar in UTC.
func (b *binder) inCalendar(v value) value {
	if b.has(release.ProlepticCalendar) {
		return v
	}
	return call(hivefn.ToHybrid, v.typ, v)
}

// sinceEpoch is a date as Hive's count of days from 1970, or a timestamp as its count of time. fromEpoch undoes it.
func (b *binder) sinceEpoch(v value) value { return b.shifted(hivefn.ToUTC, b.inCalendar(v)) }

func (b *binder) fromEpoch(v value) value {
	if v = b.shifted(hivefn.FromUTC, v); b.has(release.ProlepticCalendar) {
		return v
	}
	return call(hivefn.FromHybrid, v.typ, v)
}

func (b *binder) shifted(name string, v value) value {
	if v.typ.Kind == types.Date {
		return v
	}
	zone, _ := javalike.LoadZone(b.countingZone())
	if offset, fixed := zone.Fixed(); fixed && offset == 0 {
		return v
	}
	return call(name, v.typ, v, textLiteral(zone.ID), textLiteral(hivefn.UtilZones))
}

func (b *binder) localZone() value { return textLiteral(serde.LocalZone(b.Settings)) }

// convertLocal converts to or from a timestamp with local time zone.
func (b *binder) convertLocal(v value, to types.Type) value {
	timestamp, rules := types.Of(types.Timestamp), textLiteral(hivefn.LocalZones)
	switch {
	case v.typ.IsText():
		return call(hivefn.ParseZoned, to, v, b.localZone())
	case to.IsText():
		return convert(text(hivefn.FormatZoned, v, b.localZone()), to)
	case to.Kind == types.LocalTimestamp:
		return call(hivefn.ToUTC, to, convert(v, timestamp), b.localZone(), rules)
	default:
		return convert(call(hivefn.FromUTC, timestamp, v, b.localZone(), rules), to)
	}
}

// timeLiteral reads DATE '...' and its like, which take less than a cast does.
func (b *binder) timeLiteral(node *syntax.Literal) value {
	written := []byte(node.Text)
	parseDate, parseTimestamp := javalike.ParseSQLDate, javalike.ParseSQLTimestamp
	if b.has(release.TimeParsing) {
		parseDate, parseTimestamp = javalike.ParseHiveDate, javalike.ParseHiveTimestamp
	}
	switch node.Kind {
	case syntax.DateLiteral:
		days, ok := parseDate(written)
		if !ok {
			b.fail(RejectedAtCompiling, node, "a date is written as 'yyyy-mm-dd'")
		}
		return literal(types.Date, days)
	case syntax.TimestampLiteral:
		instant, ok := parseTimestamp(written)
		if !ok {
			b.fail(RejectedAtCompiling, node, "a timestamp is written as 'yyyy-mm-dd hh:mm:ss', with up to 9 places")
		}
		return literal(types.Timestamp, instant)
	default:
		if _, zone, ok := javalike.ParseZonedTime(written); !ok || zone == nil {
			b.fail(RejectedAtCompiling, node, "a timestamp with local time zone is written as 'yyyy-mm-dd hh:mm:ss zone'")
		}
		return b.convert(textLiteral(node.Text), types.Of(types.LocalTimestamp))
	}
}

// now is the start of the statement, as a timestamp with local time zone.
func (b *binder) now(at syntax.Node) value {
	if fixed := b.Settings.Property(testTimestamp); fixed != "" {
		return b.convert(b.timeLiteral(&syntax.Literal{Span: at.Place(), Kind: syntax.TimestampLiteral, Text: fixed}), types.Of(types.LocalTimestamp))
	}
	return literal(types.LocalTimestamp, javalike.InstantOfTicks(b.Started.UnixMilli(), 1e3))
}

// interval follows GenericUDFInternalInterval, which reads the printed form of its amount.
func (b *binder) interval(node *syntax.Operator, amount value) value {
	unit := strings.TrimPrefix(node.Symbol, syntax.IntervalOperator)
	if !amount.typ.IsText() && !amount.typ.IsNumber() && amount.typ.Kind != types.Void || amount.typ.IsFloat() {
		b.fail(WrongArgumentType, node.Args[0], "an interval needs a string, an integer or a decimal, but has %s", amount.typ)
	}
	result := types.Of(types.DayTime)
	if strings.HasPrefix(unit, "year") || unit == "month" {
		result = types.Of(types.YearMonth)
	}
	if amount.typ.IsInteger() && amount.typ.Kind != types.BigInt {
		amount = convert(amount, types.Of(types.Int))
	} else {
		amount = convert(amount, types.Of(types.String))
	}
	v := call(hivefn.MakeInterval, result, amount, textLiteral(unit))
	if b.constant(amount) != nil {
		_, err := b.evaluate(v.Expr, nil, &vector.Batch{Rows: 1})
		b.check(RejectedAtCompiling, node, err)
		return literalOf(result, b.constant(v))
	}
	return b.checked(node, v)
}

func negateInterval(v value) value {
	if v.typ.Kind == types.YearMonth {
		return call(function.Negate, v.typ, v)
	}
	return call(hivefn.NegateTime, v.typ, v)
}

// timeArithmetic follows GenericUDFOPDTIPlus and GenericUDFOPDTIMinus.
func (b *binder) timeArithmetic(node *syntax.Operator, left, right value) value {
	timestamp, subtracts := types.Of(types.Timestamp), node.Symbol == "-"
	isPoint := func(v value) bool { return v.typ.Kind == types.Date || v.typ.Kind == types.Timestamp }
	if subtracts && isPoint(left) && isPoint(right) {
		return call(hivefn.TimeBetween, types.Of(types.DayTime), b.sinceEpoch(convert(left, timestamp)), b.sinceEpoch(convert(right, timestamp)))
	}
	point, length := left, right
	if !subtracts && isPoint(right) {
		point, length = right, left
	}
	if !subtracts && node.Symbol != "+" || !length.typ.IsInterval() || !isPoint(point) && point.typ.Kind != length.typ.Kind {
		b.check(WrongArguments, node, diag.Errorf("%s cannot take %s and %s", strings.ToUpper(node.Symbol), left.typ, right.typ).
			WithHint("Add an interval to a date or a timestamp, as in day + INTERVAL '1' DAY, or use date_add."))
	}
	if subtracts {
		length = negateInterval(length)
	}
	switch {
	case point.typ.Kind == types.YearMonth:
		return call(function.Add, point.typ, point, length)
	case point.typ.Kind == types.DayTime:
		return call(hivefn.AddTime, point.typ, point, length)
	case length.typ.Kind == types.YearMonth:
		return b.fromEpoch(call(hivefn.AddMonths, point.typ, b.sinceEpoch(point), length, literal(types.Boolean, false)))
	default:
		return b.fromEpoch(call(hivefn.AddTime, timestamp, b.sinceEpoch(convert(point, timestamp)), length))
	}
}
