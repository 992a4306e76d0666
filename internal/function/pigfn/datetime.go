package pigfn

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// Wall is the milliseconds that a datetime's own clocks show.
func Wall(t vector.Zoned) int64 { return t.Millis + 1000*int64(t.Offset) }

func dateBuiltins() []*Builtin {
	part := func(name, help, answer string, get func(c javalike.Clock) int) *Builtin {
		return Declare(name, "datetime -> @:int", help, name+"(ToDate('2021-01-02T03:04:05.678Z')) => "+answer,
			Unary(func(t vector.Zoned) int32 { return int32(get(javalike.ClockAt(Wall(t)))) }))
	}
	between := func(unit, answer string, maker Maker) *Builtin {
		return Declare(unit+"Between", "datetime, datetime -> @:long", "The first less the second, in whole "+strings.ToLower(unit)+".",
			unit+"Between(ToDate('2021-03-01'), ToDate('2020-01-31')) => "+answer, maker)
	}
	units := func(millis int64) Maker {
		return Binary(func(a, b vector.Zoned) int64 { return (a.Millis - b.Millis) / millis })
	}
	calendar := func(count func(end, start int64) int64) Maker {
		return func(s *Site) (function.Kernel, error) {
			var zones zoneCache
			return Binary(func(a, b vector.Zoned) int64 { return count(Wall(zones.of(b).At(a.Millis)), Wall(b)) })(s)
		}
	}
	return []*Builtin{
		Declare("ToDate ToDateISO ToDate2ARGS ToDate3ARGS", "long -> @:datetime",
			"Makes a datetime of milliseconds, of ISO 8601 text, or of text in a Joda pattern and an optional zone. Text that does not fit stops the job.",
			"ToDate('2/1/2021 15:04', 'd/M/yyyy HH:mm', '+05:30') => 2021-01-02T15:04:00.000+05:30",
			func(s *Site) (function.Kernel, error) { return Unary(s.Zone().At)(s) }).
			Or("chararray -> datetime", newISODate).Or("chararray, chararray, chararray? -> datetime", newPatternDate).With(Contextual | Fallible),
		Declare("ToString", "datetime, chararray? -> @:chararray", "Prints a datetime in ISO 8601, or in a Joda pattern.",
			"ToString(ToDate('2021-01-02'), 'EEE, MMM d') => Sat, Jan 2", newDateText).With(Fallible),
		Declare("CurrentTime", "-> datetime", "The time at which the script started.", "(GetYear(CurrentTime()) > 2020 ? 1 : 0) => 1", nil),
		Declare("ToUnixTime", "datetime -> @:long", "The seconds since 1970.", "ToUnixTime(ToDate('1970-01-02T00:00Z')) => 86400",
			Unary(func(t vector.Zoned) int64 { return t.Millis / 1000 })),
		Declare("ToMilliSeconds", "datetime -> @:long", "The milliseconds since 1970.", "ToMilliSeconds(ToDate('1970-01-01T00:01Z')) => 60000",
			Unary(func(t vector.Zoned) int64 { return t.Millis })),
		part("GetYear", "The year, in the datetime's own zone.", "2021", func(c javalike.Clock) int { return c.Year }),
		part("GetMonth", "The month, from 1.", "1", func(c javalike.Clock) int { return c.Month }),
		part("GetDay", "The day of the month.", "2", func(c javalike.Clock) int { return c.Day }),
		part("GetHour", "The hour, from 0 to 23.", "3", func(c javalike.Clock) int { return c.Hour }),
		part("GetMinute", "The minute.", "4", func(c javalike.Clock) int { return c.Minute }),
		part("GetSecond", "The second.", "5", func(c javalike.Clock) int { return c.Second }),
		part("GetMilliSecond", "The millisecond.", "678", func(c javalike.Clock) int { return c.Millis }),
		part("GetWeek", "The ISO week.", "53", func(c javalike.Clock) int { _, week := javalike.ISOWeek(c.Days); return week }),
		part("GetWeekYear", "The year that the ISO week belongs to.", "2020", func(c javalike.Clock) int { year, _ := javalike.ISOWeek(c.Days); return year }),
		Declare("AddDuration", "datetime, chararray -> @:datetime", "Adds an ISO 8601 period.",
			"AddDuration(ToDate('2021-01-31T00:00Z'), 'P1MT2H') => 2021-02-28T02:00:00.000Z", newShift(1)).With(Fallible),
		Declare("SubtractDuration", "datetime, chararray -> @:datetime", "Subtracts an ISO 8601 period.",
			"SubtractDuration(ToDate('2021-01-01T00:00Z'), 'P1W') => 2020-12-25T00:00:00.000Z", newShift(-1)).With(Fallible),
		between("Years", "1", calendar(YearsBetween)),
		between("Months", "13", calendar(MonthsBetween)),
		between("Weeks", "56", units(7*javalike.MillisPerDay)),
		between("Days", "395", units(javalike.MillisPerDay)),
		between("Hours", "9480", units(3600_000)),
		between("Minutes", "568800", units(60_000)),
		between("Seconds", "34128000", units(1000)),
		between("MilliSeconds", "34128000000", units(1)),
	}
}

// Now is the present instant in the zone of pig.datetime.default.tz, which may be empty.
func Now(zone string) vector.Zoned { return defaultZone(zone).At(time.Now().UnixMilli()) }

// Compiled returns a function that gives what compile makes of text argument i. A bad constant stops the script before it runs.
func Compiled[T any](s *Site, i int, compile func(string) (T, error)) (func(text []byte) (T, error), error) {
	compiler, err := function.NewCompiler(s.Literals[i], compile)
	return compiler.Of, err
}

// NotISO is the error for text that is no datetime.
func NotISO(text []byte) error {
	return diag.New(diag.BadData, "%q is not an ISO 8601 datetime", text).
		WithHint("Filter out such rows, or give a pattern, as in ToDate(x, 'MM/dd/yyyy HH:mm').")
}

func newISODate(s *Site) (function.Kernel, error) {
	zone := s.Zone()
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		var ok bool
		if vector.Cells[vector.Zoned](out)[row], ok = zone.ParseISO(args[0].Bytes(row)); !ok {
			return NotISO(args[0].Bytes(row))
		}
		return nil
	}), nil
}

// presentOffset follows ToDate3ARGS, which uses the offset that a zone has today, whatever the date.
func presentOffset(id string) (Zone, error) {
	zone := javalike.LoadJodaZone(id)
	if zone == nil {
		return Zone{}, diag.Errorf("there is no time zone called %q", id).WithHint("Write a region such as Europe/Paris, or an offset such as +08:00.")
	}
	return FixedZone(zone.Offset(time.Now().Unix())), nil
}

func newPatternDate(s *Site) (function.Kernel, error) {
	patternOf, err := Compiled(s, 1, javalike.CompileJodaPattern)
	var zoneOf func([]byte) (Zone, error)
	if err == nil && len(s.Args) > 2 {
		zoneOf, err = Compiled(s, 2, presentOffset)
	}
	otherwise := s.Zone()
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		pattern, err := patternOf(args[1].Bytes(row))
		zone := otherwise
		if err == nil && zoneOf != nil {
			zone, err = zoneOf(args[2].Bytes(row))
		}
		if err != nil {
			return err
		}
		date, ok := pattern.Parse(args[0].Bytes(row))
		millis, exists := date.JodaInstant(zone.Zone)
		switch {
		case !ok:
			return diag.New(diag.BadData, "%q does not fit the date pattern %q", args[0].Bytes(row), args[1].Bytes(row)).
				WithHint("Filter out header lines and other such rows before ToDate.")
		case !exists:
			return diag.New(diag.BadData, "the clocks of %s skip the time %q", zone.ID, args[0].Bytes(row))
		case date.Zone != nil && zoneOf == nil:
			zone = NumberZone(date.Zone)
		}
		vector.Cells[vector.Zoned](out)[row] = zone.At(millis)
		return nil
	}), err
}

func newDateText(s *Site) (function.Kernel, error) {
	if len(s.Args) == 1 {
		return appending(new(printer).append), nil
	}
	var zones zoneCache
	patternOf, err := Compiled(s, 1, javalike.CompileJodaPattern)
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		pattern, err := patternOf(args[1].Bytes(row))
		if t := vector.Cells[vector.Zoned](args[0])[row]; err == nil {
			out.SetAppended(row, pattern.Append(out.Data(), t.Millis, zones.of(t).Zone))
		}
		return err
	}), err
}

// Period is a Joda period. Joda adds its parts in turn.
type Period struct{ Years, Months, Weeks, Days, Millis int64 }

var periodSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(`(?i)^P(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#(?:[.,](\d*))?S)?)?$`, "#", `([-+]?\d{1,9})`))
})

// ParsePeriod is new Period(String).
func ParsePeriod(text string) (Period, error) {
	groups := periodSyntax().FindStringSubmatch(text)
	if groups == nil {
		return Period{}, diag.Errorf("%q is not an ISO 8601 period", text).WithHint("Write one such as P1Y2M3D or PT4H30M.")
	}
	groups[8] = (groups[8] + "000")[:3]
	if strings.HasPrefix(groups[7], "-") {
		groups[8] = "-" + groups[8]
	}
	n := moreslices.Map(groups[1:], func(digits string) int64 { value, _ := strconv.ParseInt(digits, 10, 64); return value })
	return Period{n[0], n[1], n[2], n[3], ((n[4]*60+n[5])*60+n[6])*1000 + n[7]}, nil
}

func newShift(sign int64) Maker {
	return func(s *Site) (function.Kernel, error) {
		var zones zoneCache
		periodOf, err := Compiled(s, 1, ParsePeriod)
		return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
			period, err := periodOf(args[1].Bytes(row))
			t := vector.Cells[vector.Zoned](args[0])[row]
			zone := zones.of(t)
			for i, step := range [...]int64{12 * period.Years, period.Months, 7 * period.Weeks, period.Days} {
				if step != 0 && i < 2 {
					t = zone.AtWall(addMonths(Wall(t), sign*step))
				} else if step != 0 {
					t = zone.AtWall(Wall(t) + sign*step*javalike.MillisPerDay)
				}
			}
			vector.Cells[vector.Zoned](out)[row] = zone.At(t.Millis + sign*period.Millis)
			return err
		}), err
	}
}

// addMonths keeps the day of the month, or takes the last if the month is too short.
func addMonths(wall, months int64) int64 {
	c := javalike.ClockAt(wall)
	month := c.Month + int(months)
	days := min(javalike.DaysFromCivil(c.Year, month, c.Day), javalike.DaysFromCivil(c.Year, month+1, 0))
	return wall + (days-c.Days)*javalike.MillisPerDay
}

// MonthsBetween is Joda's count of whole months between two wall-clock times.
func MonthsBetween(end, start int64) int64 {
	if end < start {
		return -MonthsBetween(start, end)
	}
	a, b := javalike.ClockAt(end), javalike.ClockAt(start)
	months := int64(12*(a.Year-b.Year) + a.Month - b.Month)
	if addMonths(start, months) > end {
		months--
	}
	return months
}

// YearsBetween is MonthsBetween for years. As in BasicGJChronology, 29 February counts as the 28th beside a year that has none.
func YearsBetween(end, start int64) int64 {
	if end < start {
		return -YearsBetween(start, end)
	}
	const leapDay = (31 + 28) * javalike.MillisPerDay
	a, b := javalike.ClockAt(end).Year, javalike.ClockAt(start).Year
	end -= javalike.DaysFromCivil(a, 1, 1) * javalike.MillisPerDay
	start -= javalike.DaysFromCivil(b, 1, 1) * javalike.MillisPerDay
	switch {
	case start < leapDay || javalike.IsLeapYear(a) == javalike.IsLeapYear(b):
	case javalike.IsLeapYear(b):
		start -= javalike.MillisPerDay
	case end >= leapDay:
		end -= javalike.MillisPerDay
	}
	if end < start {
		return int64(a - b - 1)
	}
	return int64(a - b)
}
