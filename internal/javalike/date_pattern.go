package javalike

import (
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// MillisPerDay is the length of a day.
const MillisPerDay = 1000 * SecondsPerDay

// DatePattern prints and reads dates as Joda's DateTimeFormat or as java.text.SimpleDateFormat does, with
// English names. It is immutable.
type DatePattern struct {
	joda   bool
	tokens []dateToken
	// thisYear places years that have two digits.
	thisYear int
	// fixed is nil unless every field has a fixed place.
	fixed *fixedLayout
}

// dateToken is a run of one letter or, if letter is 0, literal text.
type dateToken struct {
	letter byte
	count  int
	text   string
	// abuts is set if a number (for SimpleDateFormat, any field) comes next, so that this one cannot take every digit.
	abuts bool
}

func (t dateToken) isNumber() bool {
	return strings.IndexByte("CxyYdhHmsSeDFwWkKu", t.letter) >= 0 || (t.letter == 'M' || t.letter == 'L') && t.count <= 2
}

// CompileJodaPattern is DateTimeFormat.forPattern.
func CompileJodaPattern(pattern string) (*DatePattern, error) {
	if pattern == "" {
		return nil, diag.Errorf("the date pattern is empty")
	}
	return compileDatePattern(pattern, "GCYxweEyDMdaKhHkmsSzZ", true)
}

// CompileSimpleDateFormat is new SimpleDateFormat(pattern).
func CompileSimpleDateFormat(pattern string) (*DatePattern, error) {
	return compileDatePattern(pattern, "GyYMLwWDdFEuaHkKhmsSzZX", false)
}

func compileDatePattern(pattern, letters string, joda bool) (*DatePattern, error) {
	p := &DatePattern{joda: joda, thisYear: time.Now().Year()}
	quoted := false
	for at := 0; at < len(pattern); at++ {
		c, last := pattern[at], len(p.tokens)-1
		isLetter := !quoted && (c|0x20)-'a' < 26
		switch {
		case c == '\'' && !strings.HasPrefix(pattern[at:], "''"):
			quoted = !quoted
		case isLetter && strings.IndexByte(letters, c) < 0:
			return nil, diag.Errorf("the letter %c means nothing in the date pattern %q", c, pattern).
				WithHint("Put literal text in single quotes, as in yyyy-MM-dd'T'HH:mm:ss.")
		case isLetter && at > 0 && pattern[at-1] == c:
			p.tokens[last].count++
		case isLetter:
			p.tokens = append(p.tokens, dateToken{letter: c, count: 1})
		case last >= 0 && p.tokens[last].letter == 0:
			p.tokens[last].text += pattern[at : at+1]
		default:
			p.tokens = append(p.tokens, dateToken{text: pattern[at : at+1]})
		}
		if strings.HasPrefix(pattern[at:], "''") {
			at++
		}
	}
	if quoted && !joda {
		return nil, diag.Errorf("a quote in the date pattern %q is not closed", pattern)
	}
	for i := 1; i < len(p.tokens); i++ {
		p.tokens[i-1].abuts = p.tokens[i].isNumber() || !joda && p.tokens[i].letter != 0
	}
	p.fixed = layoutOf(p.tokens)
	return p, nil
}

// Clock is a wall-clock time taken apart.
type Clock struct {
	// Days counts from 1970-01-01.
	Days                                           int64
	Year, Month, Day, Hour, Minute, Second, Millis int
}

// ClockAt takes apart wall-clock milliseconds in the proleptic calendar.
func ClockAt(wall int64) Clock {
	days, rest := FloorDiv(wall, MillisPerDay)
	millis := int(rest)
	c := Clock{Days: days, Hour: millis / 3600000, Minute: millis / 60000 % 60, Second: millis / 1000 % 60, Millis: millis % 1000}
	c.Year, c.Month, c.Day = CivilFromDays(days)
	return c
}

// Append prints an instant, in milliseconds, as the clocks of a zone show it.
func (p *DatePattern) Append(dst []byte, millis int64, zone *Zone) []byte {
	instant, _ := FloorDiv(millis, 1000)
	offset := zone.Offset(instant)
	c := ClockAt(millis + 1000*int64(offset))
	if !p.joda && c.Days < GregorianCutover {
		c.Year, c.Month, c.Day = HybridFromDays(c.Days)
	}
	if p.fixed != nil && c.Year > 0 && c.Year <= 9999 {
		return p.fixed.append(dst, &c)
	}
	for _, token := range p.tokens {
		switch token.letter {
		case 0:
			dst = append(dst, token.text...)
		case 'G':
			dst = append(dst, eraNames[min(max(c.Year, 0), 1)]...)
		case 'a':
			dst = append(dst, halfDayNames[c.Hour/12]...)
		case 'E':
			dst = appendName(dst, weekdayNames[Weekday(c.Days)-1], token.count)
		case 'z', 'Z', 'X':
			dst = p.appendZone(dst, token, zone, instant)
		case 'S':
			if !p.joda {
				dst = AppendPadded(dst, c.Millis, token.count)
				break
			}
			end := len(dst) + token.count
			for dst = AppendPadded(dst, c.Millis, 3); len(dst) < end; {
				dst = append(dst, '0')
			}
			dst = dst[:end]
		default:
			if token.isNumber() {
				dst = AppendPadded(dst, p.number(token, &c), token.count)
			} else {
				dst = appendName(dst, monthNames[c.Month-1], token.count)
			}
		}
	}
	return dst
}

var (
	eraNames     = []string{"BC", "AD"}
	halfDayNames = []string{"AM", "PM"}
	weekdayNames = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
	monthNames   = []string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
)

func appendName(dst []byte, name string, count int) []byte {
	if count < 4 {
		name = name[:3]
	}
	return append(dst, name...)
}

// AppendPadded prints a number with at least that many digits.
func AppendPadded(dst []byte, value, digits int) []byte {
	if value < 0 {
		dst, value = append(dst, '-'), -value
	}
	if digits == 2 && value < 100 {
		return append(dst, byte('0'+value/10), byte('0'+value%10))
	}
	for rest := value / 10; digits > 1; rest, digits = rest/10, digits-1 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(value), 10)
}

func (p *DatePattern) number(token dateToken, c *Clock) int {
	switch token.letter {
	case 'y', 'Y', 'x':
		year := c.Year
		if token.letter == 'x' || token.letter == 'Y' && !p.joda {
			year, _ = p.week(c)
		}
		if year <= 0 && (!p.joda || token.letter == 'Y' && token.count != 2) {
			year = 1 - year
		}
		if token.count == 2 {
			return max(year, -year) % 100
		}
		return year
	case 'C':
		return max(c.Year, -c.Year) / 100
	case 'M', 'L':
		return c.Month
	case 'd':
		return c.Day
	case 'D':
		return int(c.Days-p.days(c.Year, 1, 1)) + 1
	case 'w':
		_, week := p.week(c)
		return week
	case 'W':
		return (c.Day+5-Weekday(c.Days)%7)/7 + 1
	case 'F':
		return (c.Day + 6) / 7
	case 'e', 'u':
		return Weekday(c.Days)
	case 'H':
		return c.Hour
	case 'k':
		return (c.Hour+23)%24 + 1
	case 'K':
		return c.Hour % 12
	case 'h':
		return (c.Hour+11)%12 + 1
	case 'm':
		return c.Minute
	}
	return c.Second
}

func (p *DatePattern) days(year, month, day int) int64 {
	if p.joda {
		return DaysFromCivil(year, month, day)
	}
	return DaysFromHybrid(year, month, day)
}

// week is ISO's for Joda. In Java's American calendar, weeks start on Sunday and the first holds 1 January.
func (p *DatePattern) week(c *Clock) (weekYear, week int) {
	if p.joda {
		return ISOWeek(c.Days)
	}
	saturday := c.Days + int64(6-Weekday(c.Days)%7)
	weekYear, _, _ = HybridFromDays(saturday)
	return weekYear, int(saturday-DaysFromHybrid(weekYear, 1, 1))/7 + 1
}

// namedZones are the zones that are read by a short name, and printed with a long one.
var namedZones = []struct {
	short, long, region string
	hours               int32
}{
	{"UTC", "Coordinated Universal Time", "UTC", 0}, {"GMT", "Greenwich Mean Time", "UTC", 0}, {"UT", "", "UTC", 0},
	{"EST", "Eastern Standard Time", "America/New_York", -5}, {"EDT", "Eastern Daylight Time", "America/New_York", -4},
	{"CST", "Central Standard Time", "America/Chicago", -6}, {"CDT", "Central Daylight Time", "America/Chicago", -5},
	{"MST", "Mountain Standard Time", "America/Denver", -7}, {"MDT", "Mountain Daylight Time", "America/Denver", -6},
	{"PST", "Pacific Standard Time", "America/Los_Angeles", -8}, {"PDT", "Pacific Daylight Time", "America/Los_Angeles", -7},
}

func (p *DatePattern) appendZone(dst []byte, token dateToken, zone *Zone, instant int64) []byte {
	offset := zone.Offset(instant)
	switch {
	case token.letter == 'z':
		name := zone.Abbreviation(instant)
		for _, named := range namedZones {
			if token.count >= 4 && named.short == name && named.hours*3600 == offset {
				name = named.long
			}
		}
		if p.joda && len(name) > 3 {
			name = strings.TrimPrefix(name, "GMT")
		}
		return append(dst, name...)
	case p.joda && token.count >= 3:
		return append(dst, zone.ID...)
	case token.letter == 'X' && offset == 0:
		return append(dst, 'Z')
	case token.letter == 'X' && token.count == 1:
		return appendOffset(dst, offset, false)[:len(dst)+3]
	}
	return appendOffset(dst, offset, p.joda && token.count == 2 || token.letter == 'X' && token.count == 3)
}

func appendOffset(dst []byte, offset int32, colon bool) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	if dst = AppendPadded(append(dst, sign), int(offset/3600), 2); colon {
		dst = append(dst, ':')
	}
	return AppendPadded(dst, int(offset/60%60), 2)
}

// AppendISO is Joda's DateTime.toString, such as 2020-01-02T03:04:05.000Z. The offset is in seconds.
func AppendISO(dst []byte, millis int64, offset int32) []byte {
	c := ClockAt(millis + 1000*int64(offset))
	dst = AppendPadded(dst, c.Year, 4)
	for i, field := range [...]int{c.Month, c.Day, c.Hour, c.Minute, c.Second} {
		dst = AppendPadded(append(dst, "--T::"[i]), field, 2)
	}
	if dst = AppendPadded(append(dst, '.'), c.Millis, 3); offset == 0 {
		return append(dst, 'Z')
	}
	if dst = appendOffset(dst, offset, true); offset%60 != 0 {
		dst = AppendPadded(append(dst, ':'), int(max(offset, -offset)%60), 2)
	}
	return dst
}
