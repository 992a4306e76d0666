package javalike

import (
	"math"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/vector"
)

// An interval of years and months is a count of months. One of days and time is held as the instant that long after 1970.

// AddInstants adds two lengths of time, or a length to an instant.
func AddInstants(a, b vector.Instant) vector.Instant {
	sum := vector.Instant{Seconds: a.Seconds + b.Seconds, Nanos: a.Nanos + b.Nanos}
	if sum.Nanos >= 1e9 {
		return vector.Instant{Seconds: sum.Seconds + 1, Nanos: sum.Nanos - 1e9}
	}
	return sum
}

// NegateInstant turns a length of time round.
func NegateInstant(a vector.Instant) vector.Instant {
	return AddInstants(vector.Instant{Seconds: -a.Seconds - 1}, vector.Instant{Nanos: 1e9 - a.Nanos})
}

func (s *dateScanner) negative() bool { return !s.accept("+") && s.accept("-") }

// ParseYearMonth is HiveIntervalYearMonth.valueOf, which reads [-]y-m.
func ParseYearMonth(text []byte) (months int32, ok bool) {
	s := dateScanner{text: vector.AsString(text)}
	negative, years := s.negative(), s.between(0, math.MaxInt32, len(text))
	s.require(s.accept("-"))
	if months = int32(12*years + s.between(0, 11, len(text))); negative {
		months = -months
	}
	return months, !s.failed && s.text == ""
}

// ParseDayTime is HiveIntervalDayTime.valueOf, which reads [-]d h:m:s[.f].
func ParseDayTime(text []byte) (length vector.Instant, ok bool) {
	s := dateScanner{text: vector.AsString(text)}
	negative := s.negative()
	for _, part := range [...]struct {
		after         string
		most, seconds int
	}{{"", math.MaxInt32, SecondsPerDay}, {" ", 23, 3600}, {":", 59, 60}, {":", math.MaxInt32, 1}} {
		s.require(s.accept(part.after))
		length.Seconds += int64(part.seconds) * int64(s.between(0, part.most, len(text)))
	}
	if length.Nanos = s.nanos(); negative {
		length = NegateInstant(length)
	}
	return length, !s.failed && strings.TrimLeft(s.text, "0123456789") == ""
}

// AppendYearMonth prints [-]y-m.
func AppendYearMonth(dst []byte, months int32) []byte {
	count := int64(months)
	if count < 0 {
		dst, count = append(dst, '-'), -count
	}
	return strconv.AppendInt(append(strconv.AppendInt(dst, count/12, 10), '-'), count%12, 10)
}

// AppendDayTime prints [-]d hh:mm:ss.fffffffff.
func AppendDayTime(dst []byte, length vector.Instant) []byte {
	if length.Seconds < 0 {
		dst, length = append(dst, '-'), NegateInstant(length)
	}
	dst = appendTimeOfDay(strconv.AppendInt(dst, length.Seconds/SecondsPerDay, 10), uint32(uint64(length.Seconds)%SecondsPerDay))
	return appendZeroPadded(append(dst, '.'), uint64(length.Nanos), nanoDigits)
}
