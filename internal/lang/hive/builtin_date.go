package hive

import (
	"strings"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

const usualTimePattern = "yyyy-MM-dd HH:mm:ss"

func dateBuiltins() []*Builtin {
	present := func(kind types.Kind) rule {
		return func(b *binder, node *syntax.Call, _ []value) value {
			return literal(kind, b.constant(b.convert(b.now(node), types.Of(kind))))
		}
	}
	all := []*Builtin{
		declare("current_date", "-> date", "The day on which the statement started.", "current_date > DATE '2020-01-01' => true", present(types.Date)),
		declare("current_timestamp", "-> timestamp", "The time at which the statement started.", "current_timestamp = current_timestamp() => true", present(types.Timestamp)),
		declare("unix_timestamp", "time?, string? -> bigint", "As to_unix_timestamp, or with no argument the start of the statement.",
			"unix_timestamp('1970-01-02 00:00:00') => 86400", (*binder).unixTimestamp),
		declare("to_unix_timestamp", "time, string? -> bigint", "The seconds since 1970. A string is read by a SimpleDateFormat pattern, by default "+usualTimePattern+".",
			"to_unix_timestamp('2001/04/31', 'yyyy/MM/dd') => 988675200", (*binder).unixTimestamp),
		declare("from_unixtime", "bigint, string? -> string", "Seconds since 1970, printed by a SimpleDateFormat pattern.", "from_unixtime(86400) => 1970-01-02 00:00:00",
			func(b *binder, node *syntax.Call, args []value) value {
				seconds := b.argument(node.Args[0], args[0], types.Of(types.BigInt))
				return b.checked(node, text(hivefn.FormatPattern, seconds, b.timePattern(node, args, 1, usualTimePattern), textLiteral(b.countingZone())))
			}),
		declare("date_format", "time, string -> string", "The time printed by a constant SimpleDateFormat pattern.", "date_format('2024-02-29', 'EEE d MMM yy') => Thu 29 Feb 24", (*binder).dateFormat),
		declare("to_date", "time -> date", "The date of a time.", "to_date('2024-02-29 10:11:12') => 2024-02-29",
			func(b *binder, node *syntax.Call, args []value) value { return b.dateArgument(node, args) }),
		declare("date_add", "time, int -> date", "The date some days later.", "date_add('2024-02-28', 2) => 2024-03-01", addDays(function.Add)),
		declare("date_sub", "time, int -> date", "The date some days earlier.", "date_sub('2024-03-01', 2) => 2024-02-28", addDays(function.Subtract)),
		declare("datediff", "time, time -> int", "The days from the second date to the first.", "datediff('2024-03-01', '2024-02-28 23:00:00') => 2", (*binder).dateDifference),
		declare("add_months", "time, int, string? -> string", "The date some months later, printed by a constant pattern. A month's last day stays the last.",
			"add_months('2024-02-29', 1) => 2024-03-31", (*binder).addMonths),
		declare("months_between", "time, time, boolean? -> double", "The months from the second time to the first, with 31 days to a part of one. False turns off rounding to eight places.",
			"months_between('2024-03-16', '2024-01-01') => 2.48387097", (*binder).monthsBetween),
		declare("last_day", "time -> string", "The last date of the month.", "last_day('2024-02-03') => 2024-02-29",
			func(b *binder, node *syntax.Call, args []value) value {
				return text(hivefn.Format, call(hivefn.LastDay, types.Of(types.Date), b.dateArgument(node, args)))
			}),
		declare("next_day", "time, string -> string", "The first later date that falls on a weekday, such as MO, MON or MONDAY.", "next_day('2024-02-29', 'TU') => 2024-03-05",
			func(b *binder, node *syntax.Call, args []value) value {
				day := b.inCalendar(b.dateArgument(node, args))
				return text(hivefn.Format, b.fromEpoch(call(hivefn.NextDay, day.typ, day, b.textArgument(node, args, 1))))
			}),
		declare("trunc", "time or number, string or int? -> string or number", "The first date of the MONTH (MON, MM), QUARTER (Q) or YEAR (YYYY, YY), or a number cut to some places.",
			"trunc('2024-02-29', 'MM'), trunc(2.59D, 1) => 2024-02-01 | 2.5", (*binder).trunc),
		declare("from_utc_timestamp", "time, string -> timestamp", "What a zone's clocks show at a time in UTC. An unknown zone is UTC.",
			"from_utc_timestamp('2024-07-01 12:00:00', 'Europe/Rome') => 2024-07-01 14:00:00", changeZone(hivefn.FromUTC)),
		declare("to_utc_timestamp", "time, string -> timestamp", "The time in UTC at which a zone's clocks show a time.",
			"to_utc_timestamp('2024-07-01 12:00:00', 'PST') => 2024-07-01 19:00:00", changeZone(hivefn.ToUTC)),
		declare("to_epoch_milli", "timestamp with local time zone -> bigint", "The milliseconds since 1970.", "to_epoch_milli(TIMESTAMPLOCALTZ '1970-01-01 01:00:02 +01:00') => 2000",
			func(b *binder, node *syntax.Call, args []value) value {
				return call(hivefn.Milliseconds, types.Of(types.BigInt), b.argument(node.Args[0], args[0], types.Of(types.LocalTimestamp)))
			}),
		declare("datetime_legacy_hybrid_calendar", "date or timestamp -> date or timestamp", "The same day as the Julian calendar names it, if it is before 15 October 1582.",
			"datetime_legacy_hybrid_calendar(DATE '0601-03-07') => 0601-03-04", func(b *binder, node *syntax.Call, args []value) value {
				if kind := args[0].typ.Kind; kind != types.Date && kind != types.Timestamp {
					b.fail(WrongArguments, node.Args[0], "this must be a date or a timestamp, but is %s", args[0].typ)
				}
				return call(hivefn.FromHybrid, args[0].typ, args[0])
			}),
		declare("interval_year_month", "string -> interval", "Reads years and months as y-m.", "interval_year_month('1-2') => 1-2", castTo(types.YearMonth)),
		declare("interval_day_time", "string -> interval", "Reads days and time as d h:m:s.", "interval_day_time('1 2:3:4.5') => 1 02:03:04.500000000", castTo(types.DayTime)),
	}
	const sample = "(TIMESTAMP '2024-08-29 10:11:12.5') => "
	for _, field := range [...][3]string{
		{"year", "The year, or an interval's years.", "2024"}, {"quarter", "The quarter, from 1 to 4.", "3"}, {"month", "The month from 1, or an interval's months.", "8"},
		{"weekofyear", "The ISO week, from 1 to 53.", "35"}, {"day dayofmonth", "The day of the month, or an interval's days.", "29"},
		{"dayofweek", "The weekday, from 1 for Sunday.", "5"}, {"hour", "The hour of a time or an interval.", "10"},
		{"minute", "The minute of a time or an interval.", "11"}, {"second", "The whole second of a time or an interval.", "12"},
	} {
		name, _, _ := strings.Cut(field[0], " ")
		all = append(all, declare(field[0], "time -> int", field[1], name+sample+field[2], func(b *binder, node *syntax.Call, args []value) value {
			return b.timeField(node, name, args)
		}))
	}
	for _, floor := range [...][2]string{
		{"year", "01-01 00:00:00"}, {"quarter", "07-01 00:00:00"}, {"month", "08-01 00:00:00"}, {"week", "08-26 00:00:00"},
		{"day", "08-29 00:00:00"}, {"hour", "08-29 10:00:00"}, {"minute", "08-29 10:11:00"}, {"second", "08-29 10:11:12"},
	} {
		unit := floor[0]
		all = append(all, declare("floor_"+unit, "timestamp -> timestamp", "The start of the "+unit+".", "floor_"+unit+sample+"2024-"+floor[1],
			func(b *binder, node *syntax.Call, args []value) value {
				wall := b.convert(b.requireTime(node, args, 0), types.Of(types.Timestamp))
				if wall = call(hivefn.FloorTime, wall.typ, wall, textLiteral(unit)); args[0].typ.Kind == types.LocalTimestamp {
					return b.convert(wall, args[0].typ)
				}
				return wall
			}))
	}
	return all
}

// requireTime returns an argument that is a string, a date, a timestamp or NULL.
func (b *binder) requireTime(node *syntax.Call, args []value, i int) value {
	if t := args[i].typ; !t.IsText() && !t.IsTime() && t.Kind != types.Void {
		b.fail(WrongArgumentType, node.Args[i], "%s needs a string, a date or a timestamp, but this is %s", node.Name.Text, t)
	}
	return args[i]
}

func (b *binder) textArgument(node *syntax.Call, args []value, i int) value {
	if t := args[i].typ; !t.IsText() && t.Kind != types.Void {
		b.fail(WrongArgumentType, node.Args[i], "%s needs a string here, but this is %s", node.Name.Text, t)
	}
	return convert(args[i], types.Of(types.String))
}

// timeArgument converts an argument. A string goes through the function that is named for the release in force.
func (b *binder) timeArgument(v value, kind types.Kind, lenient, strict string) value {
	switch {
	case !v.typ.IsText():
		return b.convert(v, types.Of(kind))
	case b.has(release.TimeParsing):
		return call(strict, types.Of(kind), v)
	default:
		return call(lenient, types.Of(kind), v)
	}
}

// dateArgument is GenericUDF.getDateValue for the first argument.
func (b *binder) dateArgument(node *syntax.Call, args []value) value {
	return b.timeArgument(b.requireTime(node, args, 0), types.Date, hivefn.LenientDate, hivefn.StrictDate)
}

// timestampArgument is GenericUDF.getTimestampValue and, where that gives null, getDateValue.
func (b *binder) timestampArgument(node *syntax.Call, args []value, i int) value {
	return b.timeArgument(b.requireTime(node, args, i), types.Timestamp, hivefn.LenientTimestamp, hivefn.ParseProleptic)
}

func (b *binder) timePattern(node *syntax.Call, args []value, i int, usual string) value {
	if i >= len(args) {
		return textLiteral(usual)
	}
	return b.textArgument(node, args, i)
}

// constantPattern returns the text of a pattern that may not vary, or nil for NULL.
func (b *binder) constantPattern(node *syntax.Call, args []value, i int, usual string) any {
	pattern := b.timePattern(node, args, i, usual)
	if len(expr.Columns(pattern.Expr)) > 0 {
		b.fail(WrongArgumentType, node.Args[i], "the pattern of %s must be a constant", node.Name.Text)
	}
	return b.constant(pattern)
}

func (b *binder) unixTimestamp(node *syntax.Call, args []value) value {
	long := types.Of(types.BigInt)
	switch {
	case len(args) == 0:
		return call(hivefn.ConvertTime, long, b.now(node))
	case b.requireTime(node, args, 0).typ.IsText():
		return b.checked(node, call(hivefn.ParsePattern, long, args[0], b.timePattern(node, args, 1, usualTimePattern), textLiteral(b.countingZone())))
	case args[0].typ.Kind == types.LocalTimestamp:
		return call(hivefn.ConvertTime, long, args[0])
	}
	instant := b.sinceEpoch(convert(args[0], types.Of(types.Timestamp)))
	// VectorUDFUnixTimeStampTimestamp, which Hive 3.1 uses for a column unless told not to, still rounds up.
	vectorized := len(expr.Columns(instant.Expr)) > 0 && !strings.EqualFold(b.Settings.Property("hive.vectorized.execution.enabled"), "false")
	if b.has(release.FlooredSeconds) && !vectorized {
		return convert(instant, long)
	}
	return call(function.Divide, long, call(hivefn.Milliseconds, long, instant), literalOf(long, int64(1000)))
}

// dateFormat gives null for a pattern that is not valid, as GenericUDFDateFormat does.
func (b *binder) dateFormat(node *syntax.Call, args []value) value {
	instant := b.sinceEpoch(b.timestampArgument(node, args, 0))
	pattern, ok := b.constantPattern(node, args, 1, "").(string)
	if _, err := javalike.CompileSimpleDateFormat(pattern); !ok || err != nil {
		return literal(types.String, nil)
	}
	return text(hivefn.FormatPattern, instant, textLiteral(pattern), textLiteral(b.countingZone()))
}

func addDays(operation string) rule {
	return func(b *binder, node *syntax.Call, args []value) value {
		days := retyped(b.sinceEpoch(b.dateArgument(node, args)), types.Int)
		return b.fromEpoch(retyped(call(operation, days.typ, days, b.argument(node.Args[1], args[1], days.typ)), types.Date))
	}
}

func (b *binder) dateDifference(node *syntax.Call, args []value) value {
	for i, arg := range args {
		if b.requireTime(node, args, i); arg.typ.Kind == types.LocalTimestamp {
			// GenericUDFDateDiff takes an instant's date in UTC.
			arg = retyped(arg, types.Timestamp)
		}
		args[i] = retyped(b.sinceEpoch(b.timeArgument(arg, types.Date, hivefn.LenientDate, hivefn.ParseProleptic)), types.Int)
	}
	return call(function.Subtract, types.Of(types.Int), args...)
}

func (b *binder) addMonths(node *syntax.Call, args []value) value {
	start := b.timestampArgument(node, args, 0)
	if len(args) == 2 && !b.has(release.TimeParsing) {
		start = convert(b.dateArgument(node, args), start.typ)
	}
	later := call(hivefn.AddMonths, start.typ, b.inCalendar(start), b.argument(node.Args[1], args[1], types.Of(types.Int)), literal(types.Boolean, true))
	pattern, ok := b.constantPattern(node, args, 2, "yyyy-MM-dd").(string)
	if !ok {
		pattern = "yyyy-MM-dd"
	}
	return b.checked(node, text(hivefn.FormatPattern, later, textLiteral(pattern), textLiteral("UTC")))
}

func (b *binder) monthsBetween(node *syntax.Call, args []value) value {
	rounded := len(args) < 3 || b.constant(b.argument(node.Args[2], args[2], types.Of(types.Boolean))) != false
	return call(hivefn.MonthsBetween, types.Of(types.Double),
		b.inCalendar(b.timestampArgument(node, args, 0)), b.inCalendar(b.timestampArgument(node, args, 1)), literal(types.Boolean, rounded))
}

func (b *binder) trunc(node *syntax.Call, args []value) value {
	if len(args) == 2 && !args[0].typ.IsNumber() {
		day := b.dateArgument(node, args)
		return text(hivefn.Format, call(hivefn.TruncateDate, day.typ, day, b.textArgument(node, args, 1)))
	}
	result, places := args[0].typ, literal(types.Int, int32(0))
	if len(args) == 2 {
		places = coalesce(convert(b.argument(node.Args[1], args[1], types.Of(types.BigInt)), places.typ), places)
	}
	if !result.IsNumber() {
		b.fail(WrongArgumentType, node.Args[0], "trunc needs a number, or a date and a unit, but has only %s", result)
	}
	if result.Kind == types.Decimal {
		// GenericUDFTrunc declares Hive's default decimal, whatever it is given.
		result = types.DecimalOf(types.MaxPrecision, 18)
	}
	return call(hivefn.TruncateNumber, result, args[0], places)
}

func changeZone(name string) rule {
	return func(b *binder, node *syntax.Call, args []value) value {
		timestamp, rules := types.Of(types.Timestamp), hivefn.UtilZones
		if !types.Castable(args[0].typ, timestamp) {
			b.fail(WrongArguments, node.Args[0], "%s cannot be cast to timestamp", args[0].typ)
		}
		if b.has(release.ZoneRules) {
			rules = hivefn.TimeZones
		}
		return call(name, timestamp, b.convert(args[0], timestamp), b.argument(node.Args[1], args[1], types.Of(types.String)), textLiteral(rules))
	}
}

func (b *binder) timeField(node *syntax.Call, name string, args []value) value {
	integer, v := types.Of(types.Int), args[0]
	if v.typ.IsInterval() {
		return b.intervalField(node, name, v)
	}
	if v.typ.IsNumber() {
		// Hive 2's simple UDFs take a number for its printed form.
		args[0] = convert(v, types.Of(types.String))
	}
	switch name {
	case "hour", "minute", "second":
		v = b.timeArgument(b.requireTime(node, args, 0), types.Timestamp, hivefn.LenientClock, hivefn.ParseProleptic)
	case "quarter":
		// GenericUDFQuarter reads the month as it is written, in every release.
		v = call(hivefn.ToHybrid, types.Of(types.Date), b.dateArgument(node, args))
	default:
		v = b.inCalendar(b.dateArgument(node, args))
	}
	return call(hivefn.DateField, integer, v, textLiteral(name))
}

// intervalField gives a field the sign of its interval.
func (b *binder) intervalField(node *syntax.Call, name string, v value) value {
	field := map[string]struct {
		of          types.Kind
		unit, count int64
	}{
		"year": {types.YearMonth, 12, 1 << 62}, "month": {types.YearMonth, 1, 12}, "day": {types.DayTime, javalike.SecondsPerDay, 1 << 62},
		"hour": {types.DayTime, 3600, 24}, "minute": {types.DayTime, 60, 60}, "second": {types.DayTime, 1, 60},
	}[name]
	long := types.Of(types.BigInt)
	if field.of != v.typ.Kind {
		b.fail(WrongArgumentType, node.Args[0], "%s has no %s", v.typ, name)
	}
	total := call(hivefn.WholeSeconds, long, v)
	if field.of == types.YearMonth {
		total = convert(retyped(v, types.Int), long)
	}
	units := call(function.Divide, long, total, literalOf(long, field.unit))
	return convert(call(function.Remainder, long, units, literalOf(long, field.count)), types.Of(types.Int))
}
