package javalike

import (
	"encoding/binary"
	"strings"

	"github.com/sengi-project/sengi/internal/vector"
)

// The fast paths here take dates whose fields have their full width, which every dialect reads alike.

const (
	dateLength      = len("yyyy-mm-dd")
	timestampLength = len("yyyy-mm-dd hh:mm:ss")
)

// digitPairs checks eight bytes against a form in which 0 stands for a digit, and which has the given separators.
// In the result, each byte is the number that its digit and the next one make.
func digitPairs(text []byte, form, separators uint64) (pairs uint64, ok bool) {
	digits := binary.LittleEndian.Uint64(text) ^ form
	return digits*10 + digits>>8, ((digits+0x7676767676767676)|digits)&0x8080808080808080|digits&separators == 0
}

// plainDate reads yyyy-mm-dd at the start of text, with a month from 1 to 12 and a day from 1 to 31.
func plainDate(text []byte) (vector.Days, bool) {
	if len(text) < dateLength {
		return 0, false
	}
	pairs, ok := digitPairs(text, 0x2d30302d30303030, 0xff0000ff00000000)
	tens, units := text[8]-'0', text[9]-'0'
	year, month, day := uint32(byte(pairs))*100+uint32(byte(pairs>>16)), uint32(byte(pairs>>40)), uint32(10*tens+units)
	// This is DaysFromCivil with no branch and no sign: years start in March, and count from an era before year 0.
	early := (month - 3) >> 31
	years, months := year+400-early, month+12*early-3
	days := years*365 + years/4 - years/100 + years/400 + (153*months+2)/5 + day - 1
	return vector.Days(int64(days) + gregorianMarchOfYear0 - daysPer400Years), ok && tens < 10 && units < 10 && month-1 < 12 && day-1 < 31
}

// plainTimestamp reads all of yyyy-mm-dd hh:mm:ss[.fffffffff].
func plainTimestamp(text []byte) (vector.Instant, bool) {
	if len(text) < timestampLength || text[dateLength] != ' ' {
		return vector.Instant{}, false
	}
	days, okDate := plainDate(text)
	pairs, ok := digitPairs(text[dateLength+1:], 0x30303a30303a3030, 0x0000ff0000ff0000)
	instant := vector.Instant{Seconds: int64(days)*SecondsPerDay + 3600*int64(byte(pairs)) + 60*int64(byte(pairs>>24)) + int64(byte(pairs>>48))}
	if len(text) > timestampLength {
		digits, rest := leadingDigits(text[timestampLength+1:])
		if text[timestampLength] != '.' || len(digits) == 0 || len(digits) > nanoDigits || len(rest) > 0 {
			return instant, false
		}
		instant.Nanos = int64(wordOf(digits) * wordPowers[nanoDigits-len(digits)])
	}
	return instant, ok && okDate
}

// appendTimeOfDay prints a space and hh:mm:ss.
func appendTimeOfDay(dst []byte, seconds uint32) []byte {
	hour, minute, second := byte(seconds/3600), byte(seconds/60%60), byte(seconds%60)
	return append(dst, ' ', '0'+hour/10, '0'+hour%10, ':', '0'+minute/10, '0'+minute%10, ':', '0'+second/10, '0'+second%10)
}

// fixedLetters are the fields of a fixedLayout, in the order in which it keeps them.
const fixedLetters = "yMdHms"

// fixedLayout is a pattern that has only literal text and the fields yyyy, MM, dd, HH, mm and ss, each once at most.
type fixedLayout struct {
	// form is the printed text, with 0 for each digit.
	form string
	// starts has the offset of each of fixedLetters, or -1.
	starts [len(fixedLetters)]int
}

// layoutOf returns nil for any other pattern.
func layoutOf(tokens []dateToken) *fixedLayout {
	layout := &fixedLayout{starts: [...]int{-1, -1, -1, -1, -1, -1}}
	for _, token := range tokens {
		switch field := strings.IndexByte(fixedLetters, token.letter); {
		case token.letter == 0 && !strings.ContainsAny(token.text, "0123456789E"):
			layout.form += token.text
		case field < 0 || layout.starts[field] >= 0 || token.count != 2 && field > 0 || token.count != 4 && field == 0:
			return nil
		default:
			layout.starts[field] = len(layout.form)
			layout.form += "0000"[:token.count]
		}
	}
	return layout
}

// parse gives wall-clock milliseconds in SimpleDateFormat's lenient calendar, or in Joda's strict one.
// A failure only means that the slow path must decide.
func (l *fixedLayout) parse(text []byte, joda bool) (wall int64, ok bool) {
	if len(text) < len(l.form) || len(text) > len(l.form) && text[len(l.form)]-'0' < 10 {
		return 0, false
	}
	for i, c := range text[:len(l.form)] {
		if want := l.form[i]; c != want && (want != '0' || c-'0' > 9) {
			return 0, false
		}
	}
	fields := [len(fixedLetters)]int{1970, 1, 1}
	for field, at := range l.starts {
		if at >= 0 {
			fields[field] = int(10*(text[at]-'0') + text[at+1] - '0')
		}
	}
	if at := l.starts[0]; at >= 0 {
		fields[0] = 100*fields[0] + int(10*(text[at+2]-'0')+text[at+3]-'0')
	}
	// The two calendars agree on the valid dates since the Gregorian reform.
	if year, month, day := fields[0], fields[1], fields[2]; joda && (len(text) > len(l.form) || l.starts[0] < 0 || year <= 1582 ||
		month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month) || fields[3] > 23 || fields[4] > 59 || fields[5] > 59) {
		return 0, false
	}
	return 1000 * (DaysFromHybrid(fields[0], fields[1], fields[2])*SecondsPerDay + int64(3600*fields[3]+60*fields[4]+fields[5])), true
}

// append prints a time whose year has four digits.
func (l *fixedLayout) append(dst []byte, c *Clock) []byte {
	dst = append(dst, l.form...)
	printed := dst[len(dst)-len(l.form):]
	put := func(at, value int) {
		if at >= 0 {
			printed[at], printed[at+1] = '0'+byte(value)/10, '0'+byte(value)%10
		}
	}
	if at := l.starts[0]; at >= 0 {
		put(at, c.Year/100)
		put(at+2, c.Year%100)
	}
	put(l.starts[1], c.Month)
	put(l.starts[2], c.Day)
	put(l.starts[3], c.Hour)
	put(l.starts[4], c.Minute)
	put(l.starts[5], c.Second)
	return dst
}
