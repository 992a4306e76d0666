package javalike

import (
	"strings"

	"github.com/sengi-project/sengi/internal/vector"
)

// ParsedDate is what a text says, before a zone is chosen for it.
type ParsedDate struct {
	// Wall is the wall-clock time, in milliseconds.
	Wall int64
	// Offset is in seconds, and counts only with HasOffset. Zone is nil unless the text names one.
	Offset    int32
	HasOffset bool
	Zone      *Zone
}

// JodaInstant gives the milliseconds that the text means, by its own offset or zone or else in the given one.
// It reports false for a time that the clocks skip.
func (d ParsedDate) JodaInstant(zone *Zone) (int64, bool) {
	if d.HasOffset {
		return d.Wall - 1000*int64(d.Offset), true
	}
	if d.Zone != nil {
		zone = d.Zone
	}
	seconds, millis := FloorDiv(d.Wall, 1000)
	instant, _, exists := zone.Instants(seconds)
	return instant*1000 + millis, exists
}

// dateScanner reads fields from the front of text. Once a step has failed, the others' results mean nothing.
type dateScanner struct {
	text   string
	failed bool
	date   ParsedDate
}

func (s *dateScanner) require(condition bool) { s.failed = s.failed || !condition }

func (s *dateScanner) digitAt(at int) bool { return at < len(s.text) && s.text[at]-'0' < 10 }

// accept skips a word in any letter case.
func (s *dateScanner) accept(word string) bool {
	found := len(s.text) >= len(word) && strings.EqualFold(s.text[:len(word)], word)
	if found {
		s.text = s.text[len(word):]
	}
	return found
}

// digits reads from one to most digits, and returns how many.
func (s *dateScanner) digits(most int) (value, count int) {
	for ; count < most && s.digitAt(count); count++ {
		value = min(value*10+int(s.text[count]-'0'), 1<<40)
	}
	s.require(count > 0)
	s.text = s.text[count:]
	return value, count
}

func (s *dateScanner) between(low, high, mostDigits int) int {
	value, _ := s.digits(mostDigits)
	s.require(value >= low && value <= high)
	return value
}

// signed is digits with an optional sign, for which the count is 0.
func (s *dateScanner) signed(most int) (value, count int) {
	switch {
	case s.accept("-"):
		value, _ = s.digits(most)
		return -value, 0
	case s.accept("+"):
		value, _ = s.digits(most)
		return value, 0
	}
	return s.digits(most)
}

// fraction reads the digits after a point, as a part of a unit of milliseconds.
func (s *dateScanner) fraction(unit, most int) (millis int) {
	s.require(s.digitAt(0))
	for ; most > 0 && s.digitAt(0); most-- {
		millis, s.text, unit = millis+int(s.text[0]-'0')*unit, s.text[1:], unit/10
	}
	return millis / 10
}

// name reads one of the names, or its first three letters. Joda takes no other mix of cases than the name's own.
func (s *dateScanner) name(names []string, anyCase bool) int {
	for i, name := range names {
		for _, size := range [...]int{len(name), min(len(name), 3)} {
			word := s.text[:min(size, len(s.text))]
			if strings.EqualFold(word, name[:size]) && (anyCase || word == name[:size] || word == strings.ToLower(word) || word == strings.ToUpper(word)) {
				s.text = s.text[size:]
				return i
			}
		}
	}
	s.failed = true
	return 0
}

// offset reads Z, or a sign, hours and optional minutes and seconds.
func (s *dateScanner) offset() {
	if s.date.Offset, s.date.HasOffset = 0, true; s.accept("Z") {
		return
	}
	negative := s.accept("-")
	s.require((negative || s.accept("+")) && s.digitAt(1))
	seconds := 3600 * s.between(0, 23, 2)
	colons := strings.HasPrefix(s.text, ":")
	for unit := 60; unit > 0 && (colons && s.accept(":") || !colons && s.digitAt(0)); unit /= 60 {
		s.require(s.digitAt(1))
		seconds += unit * s.between(0, 59, 2)
	}
	if s.date.Offset = int32(seconds); negative {
		s.date.Offset = -s.date.Offset
	}
}

// zoneID reads the longest id of a region.
func (s *dateScanner) zoneID() {
	const longestID = 32
	word, _, _ := strings.Cut(s.text, " ")
	for size := min(len(word), longestID); size >= 2; size-- {
		if zone := LoadJodaZone(s.text[:size]); zone != nil && s.text[0] >= 'A' {
			s.date.Zone, s.text = zone, s.text[size:]
			return
		}
	}
	s.failed = true
}

// maxJodaYear is the last year whose milliseconds fit a long.
const maxJodaYear = 292278993

func (s *dateScanner) calendarDay(year, month, day int) int64 {
	s.require(max(year, -year) <= maxJodaYear && month >= 1 && month <= 12 && day >= 1 && day <= DaysInMonth(year, month))
	return DaysFromCivil(year, month, day)
}

func (s *dateScanner) ordinalDay(year, day int) int64 {
	days := s.calendarDay(year, 1, 1) + int64(day) - 1
	s.require(day >= 1 && days < DaysFromCivil(year+1, 1, 1))
	return days
}

// mondayOfWeek gives the first day of an ISO week.
func (s *dateScanner) mondayOfWeek(weekYear, week int) int64 {
	fourth := s.calendarDay(weekYear, 1, 4)
	monday := fourth + int64(1-Weekday(fourth)+7*(week-1))
	found, _ := ISOWeek(monday)
	s.require(found == weekYear)
	return monday
}

// ParseISO is Joda's ISODateTimeFormat.dateOptionalTimeParser. With spaced, a space at index 10 stands for the T.
func ParseISO(text []byte, spaced bool) (ParsedDate, bool) {
	s := dateScanner{text: vector.AsString(text)}
	s.date.Wall = s.isoDate() * MillisPerDay
	if s.accept("T") || spaced && len(text)-len(s.text) == 10 && s.accept(" ") {
		if s.digitAt(0) {
			s.date.Wall += int64(s.isoTime())
		}
		if s.text != "" {
			s.offset()
		}
	}
	return s.date, !s.failed && s.text == ""
}

func (s *dateScanner) isoDate() int64 {
	year, _ := s.signed(9)
	month, day := 1, 1
	switch {
	case s.accept("-W"):
		monday := s.mondayOfWeek(year, s.between(1, 53, 2))
		if s.accept("-") {
			day = s.between(1, 7, 1)
		}
		return monday + int64(day-1)
	case s.accept("-"):
		var count int
		if month, count = s.digits(3); count == 3 {
			return s.ordinalDay(year, month)
		}
		if s.accept("-") {
			day, _ = s.digits(2)
		}
	}
	return s.calendarDay(year, month, day)
}

func (s *dateScanner) isoTime() int {
	unit := 3600000
	millis := unit * s.between(0, 23, 2)
	for unit > 1000 && s.accept(":") {
		unit /= 60
		millis += unit * s.between(0, 59, 2)
	}
	if s.accept(".") || s.accept(",") {
		millis += s.fraction(unit, 9)
	}
	return millis
}

// dateFields holds the last value read for each pattern letter.
type dateFields struct {
	values [64]int
	seen   uint64
}

func (f *dateFields) set(letter byte, value int) {
	f.values[letter&63] = value
	f.seen |= 1 << (letter & 63)
}

func (f *dateFields) has(letter byte) bool { return f.seen>>(letter&63)&1 != 0 }

func (f *dateFields) get(letter byte, otherwise int) int {
	if f.has(letter) {
		return f.values[letter&63]
	}
	return otherwise
}

// Parse reads a date. Joda's patterns must match all of the text, with every field in range. SimpleDateFormat's
// may leave text over, and carry a field that is out of range into the next.
func (p *DatePattern) Parse(text []byte) (ParsedDate, bool) {
	if p.fixed != nil {
		if wall, ok := p.fixed.parse(text, p.joda); ok {
			return ParsedDate{Wall: wall}, true
		}
	}
	return p.scan(text)
}

func (p *DatePattern) scan(text []byte) (ParsedDate, bool) {
	s, fields := dateScanner{text: vector.AsString(text)}, dateFields{}
	for i := 0; i < len(p.tokens) && !s.failed; i++ {
		if p.joda {
			p.scanJoda(&s, p.tokens[i], &fields)
		} else {
			p.scanLenient(&s, p.tokens[i], &fields)
		}
	}
	if p.joda {
		hour := fields.get('H', 12*fields.get('a', 0))
		s.date.Wall = s.jodaDay(&fields)*MillisPerDay + fields.timeOfDay(hour/12*12+fields.get('K', hour%12))
		s.require(s.text == "")
	} else {
		s.date.Wall = lenientDay(&fields)*MillisPerDay + fields.timeOfDay(fields.get('H', 12*fields.get('a', 0)+fields.get('K', 0)))
	}
	return s.date, !s.failed
}

func (f *dateFields) timeOfDay(hour int) int64 {
	return int64(((hour*60+f.get('m', 0))*60+f.get('s', 0))*1000 + f.get('S', 0))
}

// nearYear puts a year of two digits in the century that starts 80 years ago.
func (p *DatePattern) nearYear(year int) int {
	first := p.thisYear - 80
	return first + (year-first%100+100)%100
}

func (p *DatePattern) scanJoda(s *dateScanner, token dateToken, fields *dateFields) {
	ranged := func(low, high, digits int) int { return s.between(low, high, max(digits, token.count)) }
	letter, value := token.letter, 0
	switch letter {
	case 0:
		s.require(s.accept(token.text))
		return
	case 'y', 'Y', 'x':
		most, count := 9, 0
		if token.abuts {
			most = token.count
		}
		if value, count = s.signed(max(most, token.count)); token.count == 2 && count == 2 {
			value = p.nearYear(value)
		}
		s.require(token.count != 2 || !token.abuts || count == 2)
		if letter == 'Y' {
			s.require(token.count == 2 || count > 0 && value > 0)
			letter = 'y'
		}
	case 'C':
		value, _ = s.signed(token.count)
	case 'G':
		value = s.name(eraNames, false)
	case 'a':
		value = s.name(halfDayNames, false)
	case 'E':
		letter, value = 'e', s.name(weekdayNames, false)+1
	case 'M':
		if token.isNumber() {
			value = ranged(1, 12, 2)
		} else {
			value = s.name(monthNames, false) + 1
		}
	case 'e':
		value = ranged(1, 7, 1)
	case 'd', 'w':
		value = ranged(1, 53, 2)
	case 'D':
		value = ranged(1, 366, 3)
	case 'H':
		value = ranged(0, 23, 2)
	case 'k':
		letter, value = 'H', ranged(1, 24, 2)%24
	case 'K':
		value = ranged(0, 11, 2)
	case 'h':
		letter, value = 'K', ranged(1, 12, 2)%12
	case 'm', 's':
		value = ranged(0, 59, 2)
	case 'S':
		value = s.fraction(1000, token.count)
	default:
		s.jodaZone(token)
	}
	fields.set(letter, value)
}

func (s *dateScanner) jodaZone(token dateToken) {
	switch {
	case token.letter == 'Z' && token.count < 3:
		s.offset()
	case token.letter == 'Z':
		s.zoneID()
	default:
		for _, named := range namedZones {
			if rest, ok := strings.CutPrefix(s.text, named.short); ok && token.count < 4 {
				s.date.Zone, s.text = LoadJodaZone(named.region), rest
				return
			}
		}
		s.failed = true
	}
}

// jodaDay sets the fields from the largest to the smallest, as DateTimeParserBucket does.
func (s *dateScanner) jodaDay(f *dateFields) int64 {
	year := 1970
	if f.has('M') || f.has('d') || f.has('D') || f.has('w') || f.has('e') {
		year = 2000
	}
	if year = f.get('y', f.get('x', f.get('C', year/100)*100+year%100)); f.get('G', 1) == 0 && year > 0 {
		year = 1 - year
	}
	var days int64
	switch {
	case f.has('w') && !f.has('x'):
		// The week is set from 1 January, which may be in the last week year, and then both fields are set again.
		weekYear, _ := ISOWeek(DaysFromCivil(year, 1, 1))
		_, month, day := CivilFromDays(s.mondayOfWeek(weekYear, f.get('w', 1)))
		days = DaysFromCivil(year, month, min(day, DaysInMonth(year, month)))
		weekYear, _ = ISOWeek(days)
		weekday := Weekday(days)
		if days = s.mondayOfWeek(weekYear, f.get('w', 1)); f.has('H') || f.has('K') {
			days += int64(weekday - 1)
		}
	case f.has('w'), f.has('x') && !f.has('M') && !f.has('D'):
		days = s.mondayOfWeek(year, f.get('w', 1))
	case f.has('D'):
		days = s.ordinalDay(year, f.get('D', 1))
	default:
		days = s.calendarDay(year, f.get('M', 1), f.get('d', 1))
	}
	if f.has('d') && (f.has('w') || f.has('D')) {
		year, month, _ := CivilFromDays(days)
		days = s.calendarDay(year, month, f.get('d', 1))
	}
	return days + int64(f.get('e', Weekday(days))-Weekday(days))
}
