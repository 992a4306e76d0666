package hivefn

import (
	"cmp"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// A timestamp is what a clock shows. Where Hive counts in a zone or in the Julian calendar, the
// binder moves the value there and back with the functions below, so that no other knows of either.
const (
	// ToHybrid renumbers a date or a timestamp so that java.util.GregorianCalendar shows its fields. FromHybrid undoes that.
	ToHybrid   = "hive.to_hybrid"
	FromHybrid = "hive.from_hybrid"
	// ToUTC takes a timestamp, a zone's id and one of the literals below. FromUTC undoes it.
	ToUTC   = "hive.to_utc"
	FromUTC = "hive.from_utc"
	// ParseZoned and FormatZoned take a value and a literal id for java.time, and cast between text and an instant.
	ParseZoned  = "hive.parse_zoned"
	FormatZoned = "hive.format_zoned"
	// ParseProleptic is Parse for a date or a timestamp, by the rules of Hive 3.1.
	ParseProleptic = "hive.parse_proleptic"
	// ParsePattern takes text, a pattern for SimpleDateFormat and a literal zone, and gives Int64 seconds.
	ParsePattern = "hive.parse_pattern"
	// FormatPattern prints a timestamp, or Int64 seconds, by such a pattern and zone.
	FormatPattern = "hive.format_pattern"

	// These read the string that a date function is given. StrictDate is Hive 3.1's Date.valueOf. The others are SimpleDateFormat:
	// LenientDate for yyyy-MM-dd, LenientTimestamp for that if a cast fails, and LenientClock for a time with or without its date.
	StrictDate       = "hive.strict_date"
	LenientDate      = "hive.lenient_date"
	LenientTimestamp = "hive.lenient_timestamp"
	LenientClock     = "hive.lenient_clock"
)

// How ToUTC and FromUTC read a zone's id. An unknown one is GMT.
const (
	// UtilZones are those of java.util.TimeZone, and take the later of two instants at which clocks show the same.
	UtilZones = "util"
	// TimeZones have the same ids, and the rules of java.time: local mean time, and the earlier instant.
	TimeZones = "time"
	// LocalZones also have java.time's ids, such as +01:00.
	LocalZones = "local"
)

func timeFunctions() []function.Scalar {
	patterned := func(name string, kernel func(function.Call, *javalike.Zone) (function.Kernel, error)) function.Scalar {
		scalar := internal(name, func(call function.Call) (function.Kernel, error) {
			zone, _ := javalike.LoadZone(call.Literals[2].(string))
			return kernel(call, zone)
		})
		scalar.Fallible = true
		return scalar
	}
	return []function.Scalar{
		internal(ConvertTime, newConvertTime),
		internal(ToHybrid, function.Always(recount(javalike.ProlepticToHybrid, javalike.ProlepticTimeToHybrid))),
		internal(FromHybrid, function.Always(recount(javalike.HybridToProleptic, javalike.HybridTimeToProleptic))),
		internal(ToUTC, func(call function.Call) (function.Kernel, error) { return shiftZone(call, true), nil }),
		internal(FromUTC, func(call function.Call) (function.Kernel, error) { return shiftZone(call, false), nil }),
		internal(ParseZoned, func(call function.Call) (function.Kernel, error) { return parseZoned(call.Literals[1].(string)), nil }),
		internal(FormatZoned, func(call function.Call) (function.Kernel, error) { return formatZoned(call.Literals[1].(string)), nil }),
		internal(ParseProleptic, func(call function.Call) (function.Kernel, error) {
			if call.Result.Kind == vector.Date {
				return function.Parse(notA("a date"), javalike.CastToHiveDate), nil
			}
			return function.Parse(notA("a timestamp"), javalike.CastToHiveTimestamp), nil
		}),
		patterned(ParsePattern, newParsePattern), patterned(FormatPattern, newFormatPattern),
		internal(StrictDate, func(function.Call) (function.Kernel, error) {
			return function.ParseDate(notA("a date"), javalike.ParseHiveDate), nil
		}),
		internal(LenientDate, func(function.Call) (function.Kernel, error) {
			parse := lenient("yyyy-MM-dd")
			return function.Parse(notA("a date"), func(text []byte) (vector.Days, bool) {
				instant, ok := parse(text)
				return javalike.DayOf(instant), ok
			}), nil
		}),
		internal(LenientTimestamp, func(function.Call) (function.Kernel, error) {
			return parseEither(javalike.CastToTimestamp, lenient("yyyy-MM-dd")), nil
		}),
		internal(LenientClock, func(function.Call) (function.Kernel, error) {
			return parseEither(lenient("yyyy-MM-dd HH:mm:ss"), lenient("HH:mm:ss")), nil
		}),
	}
}

type timeParser func(text []byte) (vector.Instant, bool)

func lenient(pattern string) timeParser {
	compiled, _ := javalike.CompileSimpleDateFormat(pattern) // The patterns are this file's own.
	return func(text []byte) (vector.Instant, bool) {
		parsed, ok := compiled.Parse(text)
		return vector.Instant{Seconds: javalike.HybridTimeToProleptic(parsed.Wall / 1000)}, ok
	}
}

func parseEither(first, second timeParser) function.Kernel {
	return function.Parse(notA("a timestamp"), func(text []byte) (vector.Instant, bool) {
		if instant, ok := first(text); ok {
			return instant, true
		}
		return second(text)
	})
}

// mapCells makes a kernel from a body that is safe for whatever a null row holds, and never gives null.
func mapCells[A, R any](body func(A) R) function.Kernel {
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results := vector.Cells[R](out)
		for i, value := range vector.Cells[A](args[0]) {
			results[i] = body(value)
		}
		return nil
	}
}

// mapPairs is mapCells for two arguments.
func mapPairs[A, B, R any](body func(A, B) R) function.Kernel {
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results, second := vector.Cells[R](out), vector.Cells[B](args[1])
		for i, value := range vector.Cells[A](args[0]) {
			results[i] = body(value, second[i])
		}
		return nil
	}
}

// newConvertTime takes an integer for milliseconds and any other number for seconds, as TimestampUtils does.
func newConvertTime(call function.Call) (function.Kernel, error) {
	utc := javalike.FixedZone("UTC", 0)
	switch from, to := call.Args[0], call.Result; {
	case from.Kind == vector.Date:
		return mapCells(javalike.Midnight), nil
	case to.Kind == vector.Date:
		return mapCells(javalike.DayOf), nil
	case to.Kind == vector.Int64:
		return mapCells(func(instant vector.Instant) int64 { return instant.Seconds }), nil
	case to.Kind == vector.Float64:
		return mapCells(func(instant vector.Instant) float64 { return javalike.TimestampToDouble(instant, utc) }), nil
	case from.Kind == vector.Int64:
		return function.Map1(func(millis int64) (vector.Instant, bool) {
			// A date holds no more.
			const most = 1e17
			return javalike.InstantOfTicks(millis, 1e3), millis > -most && millis < most
		}), nil
	case from.Kind == vector.Decimal:
		return function.Map1(func(value vector.Int128) (vector.Instant, bool) {
			return javalike.TimestampOfSeconds(value, int(from.Scale), utc)
		}), nil
	default:
		return function.Map1(func(seconds float64) (vector.Instant, bool) { return javalike.TimestampOfDouble(seconds, utc) }), nil
	}
}

// recount changes only the rows that lie before the Gregorian calendar, and usually finds none.
func recount(day, second func(int64) int64) function.Kernel {
	days := mapCells(func(value vector.Days) vector.Days { return vector.Days(day(int64(value))) })
	times := mapCells(func(value vector.Instant) vector.Instant {
		return vector.Instant{Seconds: second(value.Seconds), Nanos: value.Nanos}
	})
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		if out.Type.Kind == vector.Date {
			for _, value := range vector.Cells[vector.Days](args[0]) {
				if value < javalike.GregorianCutover {
					return days(ctx, args, out)
				}
			}
		} else {
			for _, value := range vector.Cells[vector.Instant](args[0]) {
				if value.Seconds < javalike.FirstGregorianSecond {
					return times(ctx, args, out)
				}
			}
		}
		return same(ctx, args, out)
	}
}

func shiftZone(call function.Call, toUTC bool) function.Kernel {
	javaTime, local := call.Literals[2] != UtilZones, call.Literals[2] == LocalZones
	// known serves a column of ids. Its bound keeps a column of anything else from filling memory.
	const mostZones = 4096
	known := map[string]*javalike.Zone{}
	find := func(id []byte) *javalike.Zone {
		zone := known[string(id)]
		if zone != nil {
			return zone
		}
		var listed bool
		if zone, listed = javalike.LoadZone(string(id)); javaTime && (listed || local) {
			zone = cmp.Or(javalike.LoadZoneID(string(id)), zone)
		}
		if len(known) < mostZones {
			known[string(id)] = zone
		}
		return zone
	}
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results := vector.Cells[vector.Instant](out)
		var zone *javalike.Zone
		for row, value := range vector.Cells[vector.Instant](args[0]) {
			if zone == nil || !args[1].Const {
				zone = find(args[1].Bytes(row))
			}
			if !toUTC {
				value.Seconds = zone.ToWall(value.Seconds)
			} else if earlier, later, _ := zone.Instants(value.Seconds); javaTime {
				value.Seconds = earlier
			} else {
				value.Seconds = later
			}
			results[row] = value
		}
		return nil
	}
}

// localZone takes an id that java.time knows, or nothing for UTC.
func localZone(id string) *javalike.Zone {
	return cmp.Or(javalike.LoadZoneID(id), javalike.FixedZone("UTC", 0))
}

func parseZoned(id string) function.Kernel {
	local := localZone(id)
	return function.Parse(notA("a timestamp"), func(text []byte) (vector.Instant, bool) {
		instant, zone, ok := javalike.ParseZonedTime(text)
		instant.Seconds, _, _ = cmp.Or(zone, local).Instants(instant.Seconds)
		return instant, ok
	})
}

func formatZoned(id string) function.Kernel {
	zone := localZone(id)
	return function.Format(func(dst []byte, instant vector.Instant) []byte { return javalike.AppendZonedTime(dst, instant, zone) })
}

func newParsePattern(call function.Call, zone *javalike.Zone) (function.Kernel, error) {
	return withPattern(call, javalike.CompileSimpleDateFormat, func(pattern *javalike.DatePattern, args []*vector.Vector, row int, out *vector.Vector) error {
		if parsed, ok := pattern.Parse(args[0].Bytes(row)); ok {
			vector.Cells[int64](out)[row] = parsed.CalendarInstant(zone) / 1000
		} else {
			out.SetNull(row)
		}
		return nil
	})
}

func newFormatPattern(call function.Call, zone *javalike.Zone) (function.Kernel, error) {
	return withPattern(call, javalike.CompileSimpleDateFormat, func(pattern *javalike.DatePattern, args []*vector.Vector, row int, out *vector.Vector) error {
		var instant vector.Instant
		if args[0].Type.Kind == vector.Int64 {
			instant.Seconds = vector.Cells[int64](args[0])[row]
		} else {
			instant = vector.Cells[vector.Instant](args[0])[row]
		}
		out.SetAppended(row, pattern.Append(out.Data(), instant.Millis(), zone))
		return nil
	})
}

// timestampParser follows TimestampParser: the first of the formats that fits, or else the usual form.
func (l *Layout) timestampParser() (timeParser, error) {
	parser, err := javalike.NewTimestampParser(l.TimestampFormats)
	if l.Proleptic {
		parser = parser.ZoneFree()
	}
	return func(text []byte) (vector.Instant, bool) {
		// LazyUtils.isDateMaybe turns shorter text away.
		const shortest = 8
		instant, ok := parser.Parse(text)
		return instant, ok && len(text) >= shortest
	}, err
}
