package javalike

// SecondsPerDay is the length of a day: Java has no leap seconds.
const SecondsPerDay = 86400

// GregorianCutover is 1582-10-15, the first day on which java.util.GregorianCalendar is not Julian.
const GregorianCutover = -141427

// FirstGregorianSecond is the start of that day.
const FirstGregorianSecond = GregorianCutover * SecondsPerDay

// FloorDiv is Math.floorDiv and Math.floorMod for a positive divisor.
func FloorDiv(value, divisor int64) (quotient, remainder int64) {
	quotient, remainder = value/divisor, value%divisor
	if remainder < 0 {
		return quotient - 1, remainder + divisor
	}
	return quotient, remainder
}

// Both calendars are counted in years that start on 1 March, which puts the leap day last.
const (
	gregorianMarchOfYear0 = -719468
	julianMarchOfYear0    = -719470
	daysPer400Years       = 146097
	daysPer4Years         = 1461
	// erasAgo counts spans of 400 years, and reaches back past any day that 64 bits of seconds can hold.
	erasAgo = 1 << 30
)

// marchYear carries a month outside 1 to 12 into the year.
func marchYear(year, month, day int) (marchYear, dayOfYear int64) {
	carry, monthFromMarch := FloorDiv(int64(month)-3, 12)
	return int64(year) + carry, (153*monthFromMarch+2)/5 + int64(day) - 1
}

func fromMarchYear(marchYear, dayOfYear int64) (year, month, day int) {
	monthFromMarch := (5*dayOfYear + 2) / 153
	day = int(dayOfYear - (153*monthFromMarch+2)/5 + 1)
	if monthFromMarch >= 10 {
		return int(marchYear + 1), int(monthFromMarch - 9), day
	}
	return int(marchYear), int(monthFromMarch + 3), day
}

// DaysFromCivil counts the days from 1970-01-01 to a date of the proleptic Gregorian calendar, which
// java.time and Joda use. Year 0 is 1 BC. A month or day out of range carries over.
func DaysFromCivil(year, month, day int) int64 {
	years, dayOfYear := marchYear(year, month, day)
	era, years := FloorDiv(years, 400)
	return gregorianMarchOfYear0 + era*daysPer400Years + years*365 + years/4 - years/100 + dayOfYear
}

// CivilFromDays is the inverse of DaysFromCivil.
func CivilFromDays(days int64) (year, month, day int) {
	// Counting from long ago keeps every step unsigned. The steps are Neri and Schneider's.
	quarters := 4*uint64(days-gregorianMarchOfYear0+erasAgo*daysPer400Years) + 3
	centuries, inCentury := quarters/daysPer400Years, uint32(quarters%daysPer400Years)|3
	years, dayOfYear := inCentury/daysPer4Years, inCentury%daysPer4Years/4
	monthAndDay := 2141*dayOfYear + 197913
	year, month, day = int(100*centuries)+int(years)-400*erasAgo, int(monthAndDay>>16), int(monthAndDay&0xffff/2141)+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// DaysFromHybrid is DaysFromCivil in the calendar of java.util.Date and java.sql.Date, which is Julian
// before GregorianCutover. The ten days that the cutover skipped are read as Julian.
func DaysFromHybrid(year, month, day int) int64 {
	if days := DaysFromCivil(year, month, day); days >= GregorianCutover {
		return days
	}
	years, dayOfYear := marchYear(year, month, day)
	leapDays, _ := FloorDiv(years, 4)
	return julianMarchOfYear0 + years*365 + leapDays + dayOfYear
}

// HybridFromDays is the inverse of DaysFromHybrid.
func HybridFromDays(days int64) (year, month, day int) {
	if days >= GregorianCutover {
		return CivilFromDays(days)
	}
	cycle, dayOfCycle := FloorDiv(days-julianMarchOfYear0, daysPer4Years)
	years := min(dayOfCycle/365, 3)
	return fromMarchYear(cycle*4+years, dayOfCycle-years*365)
}

// HybridToProleptic turns the day number of a hybrid date into that of the proleptic date with the same
// year, month and day. A 29 February that only the Julian calendar has becomes 1 March.
func HybridToProleptic(days int64) int64 {
	if days >= GregorianCutover {
		return days
	}
	return DaysFromCivil(HybridFromDays(days))
}

// ProlepticToHybrid is the inverse of HybridToProleptic.
func ProlepticToHybrid(days int64) int64 {
	if days >= GregorianCutover {
		return days
	}
	return DaysFromHybrid(CivilFromDays(days))
}

// HybridTimeToProleptic is HybridToProleptic for wall-clock seconds. It keeps the time of day.
func HybridTimeToProleptic(seconds int64) int64 {
	if seconds >= FirstGregorianSecond {
		return seconds
	}
	return changeDay(seconds, HybridToProleptic)
}

// ProlepticTimeToHybrid is the inverse of HybridTimeToProleptic.
func ProlepticTimeToHybrid(seconds int64) int64 {
	if seconds >= FirstGregorianSecond {
		return seconds
	}
	return changeDay(seconds, ProlepticToHybrid)
}

// changeDay is rare, and stays out of line so that its callers are inlined in decoders' loops.
//
//go:noinline
func changeDay(seconds int64, convert func(days int64) int64) int64 {
	days, inDay := FloorDiv(seconds, SecondsPerDay)
	return convert(days)*SecondsPerDay + inDay
}

// IsLeapYear reports whether a proleptic Gregorian year has 366 days.
func IsLeapYear(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

// DaysInMonth is the length of a proleptic Gregorian month, from 1 to 12.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)&1
	case IsLeapYear(year):
		return 29
	}
	return 28
}

// Weekday numbers the days from 1 for Monday to 7 for Sunday.
func Weekday(days int64) int {
	_, weekday := FloorDiv(days+3, 7)
	return int(weekday) + 1
}

// ISOWeek returns the ISO 8601 week of a day, and the year that the week belongs to.
func ISOWeek(days int64) (weekYear, week int) {
	thursday := days + 4 - int64(Weekday(days))
	weekYear, _, _ = CivilFromDays(thursday)
	return weekYear, int(thursday-DaysFromCivil(weekYear, 1, 1))/7 + 1
}
