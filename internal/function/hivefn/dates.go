package hivefn

import (
	"bytes"
	"math"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// Those of these functions that name Calendar read their dates as java.util.GregorianCalendar does. See ToHybrid.
const (
	// DateField takes a date, or for hour, minute and second a timestamp, and the name of Hive's function for a field of Calendar.
	DateField = "hive.date_field"
	// AddMonths is Calendar.add for a date or a timestamp and an Int32. With a true third argument, a month's last day stays the last.
	AddMonths = "hive.add_months"
	// MonthsBetween takes two timestamps for Calendar, and a Bool literal that rounds the result to eight places.
	MonthsBetween = "hive.months_between"
	// LastDay gives the last date of a date's month.
	LastDay = "hive.last_day"
	// NextDay takes a date and the name of a weekday.
	NextDay = "hive.next_day"
	// TruncateDate takes a date and one of trunc's units.
	TruncateDate = "hive.truncate_date"
	// FloorTime takes a timestamp and a literal unit from year to second.
	FloorTime = "hive.floor_time"

	// AddTime adds an interval of time to another or to a timestamp, and NegateTime turns one round.
	AddTime    = "hive.add_time"
	NegateTime = "hive.negate_time"
	// TimeBetween subtracts one timestamp from another.
	TimeBetween = "hive.time_between"
	// Milliseconds is the Int64 count of a timestamp's whole milliseconds since 1970.
	Milliseconds = "hive.milliseconds"
	// WholeSeconds is the Int64 count of an interval's seconds, toward zero.
	WholeSeconds = "hive.whole_seconds"
)

func dateFunctions() []function.Scalar {
	fixed := func(name string, kernel function.Kernel) function.Scalar {
		return internal(name, function.Always(kernel))
	}
	return []function.Scalar{
		internal(DateField, func(call function.Call) (function.Kernel, error) { return dateField(call.Literals[1].(string)), nil }),
		internal(AddMonths, newAddMonths), internal(TruncateNumber, newTruncateNumber),
		{Declaration: function.Declaration{Name: MakeInterval}, Fallible: true, New: newMakeInterval},
		internal(MonthsBetween, func(call function.Call) (function.Kernel, error) {
			rounded := call.Literals[2].(bool)
			return mapPairs(func(a, b vector.Instant) float64 { return monthsBetween(a, b, rounded) }), nil
		}),
		fixed(LastDay, mapCells(func(days vector.Days) vector.Days {
			year, month, day := javalike.CivilFromDays(int64(days))
			return days + vector.Days(javalike.DaysInMonth(year, month)-day)
		})),
		fixed(NextDay, withWord(weekdayNamed, func(days vector.Days, weekday int) vector.Days {
			return days + vector.Days((weekday-javalike.Weekday(int64(days))+6)%7+1)
		})),
		fixed(TruncateDate, withWord(monthsInUnit, firstOfPeriod)),
		internal(FloorTime, func(call function.Call) (function.Kernel, error) { return floorTime(call.Literals[1].(string)), nil }),
		fixed(AddTime, mapPairs(javalike.AddInstants)),
		fixed(NegateTime, mapCells(javalike.NegateInstant)),
		fixed(TimeBetween, mapPairs(func(a, b vector.Instant) vector.Instant {
			return javalike.AddInstants(secondsTowardZero(a), javalike.NegateInstant(secondsTowardZero(b)))
		})),
		fixed(Milliseconds, mapCells(vector.Instant.Millis)),
		fixed(WholeSeconds, mapCells(func(length vector.Instant) int64 {
			if length.Seconds < 0 && length.Nanos > 0 {
				return length.Seconds + 1
			}
			return length.Seconds
		})),
	}
}

// secondsTowardZero copies DateTimeMath.subtract, which counts the fraction of a time before 1970 twice.
func secondsTowardZero(instant vector.Instant) vector.Instant {
	if instant.Seconds < 0 && instant.Nanos >= 1e6 {
		instant.Seconds++
	}
	return instant
}

func dateField(name string) function.Kernel {
	switch name {
	case "hour":
		return mapCells(func(instant vector.Instant) int32 { return secondOfDay(instant) / 3600 })
	case "minute":
		return mapCells(func(instant vector.Instant) int32 { return secondOfDay(instant) / 60 % 60 })
	case "second":
		return mapCells(func(instant vector.Instant) int32 { return secondOfDay(instant) % 60 })
	case "dayofweek":
		return mapCells(func(days vector.Days) int32 { return int32(javalike.Weekday(int64(days))%7 + 1) })
	case "weekofyear":
		return mapCells(func(days vector.Days) int32 {
			thursday := int64(days) + 4 - int64(javalike.Weekday(int64(days)))
			year, _, _ := javalike.HybridFromDays(thursday)
			return int32(thursday-javalike.DaysFromHybrid(year, 1, 1))/7 + 1
		})
	}
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results, letter := vector.Cells[int32](out), name[0]
		for i, days := range vector.Cells[vector.Days](args[0]) {
			switch year, month, day := javalike.HybridFromDays(int64(days)); letter {
			case 'y':
				results[i] = int32(max(year, 1-year))
			case 'q':
				results[i] = int32(month+2) / 3
			case 'm':
				results[i] = int32(month)
			default:
				results[i] = int32(day)
			}
		}
		return nil
	}
}

func secondOfDay(instant vector.Instant) int32 {
	_, second := javalike.FloorDiv(instant.Seconds, javalike.SecondsPerDay)
	return int32(second)
}

func hybridMonthLength(year, month int) int {
	if month == 2 && year%4 == 0 && year < 1582 {
		return 29
	}
	return javalike.DaysInMonth(year, month)
}

func newAddMonths(call function.Call) (function.Kernel, error) {
	staysLast := call.Literals[2].(bool)
	add := func(days vector.Days, months int32) vector.Days {
		year, month, day := javalike.HybridFromDays(int64(days))
		if staysLast && day == hybridMonthLength(year, month) {
			day = 31
		}
		years, rest := javalike.FloorDiv(int64(month-1)+int64(months), 12)
		year, month = year+int(years), int(rest)+1
		return vector.Days(javalike.DaysFromHybrid(year, month, min(day, hybridMonthLength(year, month))))
	}
	if call.Result.Kind == vector.Date {
		return mapPairs(add), nil
	}
	return mapPairs(func(instant vector.Instant, months int32) vector.Instant {
		days := javalike.DayOf(instant)
		instant.Seconds += (int64(add(days, months)) - int64(days)) * javalike.SecondsPerDay
		return instant
	}), nil
}

// monthsBetween follows GenericUDFMonthsBetween, for which a part of a month is so many 31sts.
func monthsBetween(a, b vector.Instant, rounded bool) float64 {
	const secondsPerMonth = 31 * javalike.SecondsPerDay
	aYear, aMonth, aDay := javalike.HybridFromDays(int64(javalike.DayOf(a)))
	bYear, bMonth, bDay := javalike.HybridFromDays(int64(javalike.DayOf(b)))
	months := float64(12*(aYear-bYear) + aMonth - bMonth)
	if aDay == bDay || aDay == hybridMonthLength(aYear, aMonth) && bDay == hybridMonthLength(bYear, bMonth) {
		return months
	}
	part := float64((aDay-bDay)*javalike.SecondsPerDay+int(secondOfDay(a)-secondOfDay(b))) / secondsPerMonth
	if !rounded {
		return months + part
	}
	// No count of seconds falls near a tie, so rounding the double rounds its printed digits too.
	return (months*1e8 + math.Round(part*1e8)) / 1e8
}

// withWord makes a kernel of a date and a word, which gives null where the word means 0.
func withWord(meaning func(word []byte) int, body func(vector.Days, int) vector.Days) function.Kernel {
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results, meant := vector.Cells[vector.Days](out), 0
		for row, days := range vector.Cells[vector.Days](args[0]) {
			if row == 0 || !args[1].Const {
				meant = meaning(args[1].Bytes(row))
			}
			if meant == 0 {
				out.SetNull(row)
			} else {
				results[row] = body(days, meant)
			}
		}
		return nil
	}
}

// weekdayNamed counts from 1 for Monday, and takes a name, or its first two or three letters.
func weekdayNamed(word []byte) int {
	for i, name := range [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"} {
		if len(word) == 2 || len(word) == 3 {
			name = name[:len(word)]
		}
		if bytes.EqualFold(word, []byte(name)) {
			return i + 1
		}
	}
	return 0
}

func monthsInUnit(word []byte) int {
	switch string(word) {
	case "MONTH", "MON", "MM":
		return 1
	case "QUARTER", "Q":
		return 3
	case "YEAR", "YYYY", "YY":
		return 12
	}
	return 0
}

func firstOfPeriod(days vector.Days, months int) vector.Days {
	year, month, day := javalike.CivilFromDays(int64(days))
	if months == 1 {
		return days - vector.Days(day-1)
	}
	return vector.Days(javalike.DaysFromCivil(year, month-(month-1)%months, 1))
}

func floorTime(unit string) function.Kernel {
	if months := monthsInUnit(bytes.ToUpper([]byte(unit))); months > 0 {
		return mapCells(func(instant vector.Instant) vector.Instant {
			return javalike.Midnight(firstOfPeriod(javalike.DayOf(instant), months))
		})
	}
	seconds := map[string]int64{"week": 7 * javalike.SecondsPerDay, "day": javalike.SecondsPerDay, "hour": 3600, "minute": 60, "second": 1}[unit]
	return mapCells(func(instant vector.Instant) vector.Instant {
		// A week started three days before 1970.
		_, past := javalike.FloorDiv(instant.Seconds+3*javalike.SecondsPerDay, seconds)
		return vector.Instant{Seconds: instant.Seconds - past}
	})
}
