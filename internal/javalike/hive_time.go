package javalike

import (
	"bytes"
	"strings"

	"github.com/sengi-project/sengi/internal/vector"
)

// This file reads dates and timestamps as Hive 3.1's own Date, Timestamp and TimestampTZUtil do, through java.time.

// mostYears keeps a date's day number inside 32 bits.
const mostYears = 5_000_000

// field reads from least to most digits, after the given text.
func (s *dateScanner) field(after string, least, most int) int {
	s.require(s.accept(after))
	value, count := s.digits(most)
	s.require(count >= least)
	return value
}

// nanos reads an optional point and up to nine digits.
func (s *dateScanner) nanos() int64 {
	if !s.accept(".") {
		return 0
	}
	value, count := s.digits(nanoDigits)
	return int64(value) * int64(wordPowers[nanoDigits-count])
}

// lenientDate reads y-m-d, where a month or a day out of range carries over.
func (s *dateScanner) lenientDate() int64 {
	negative := s.accept("-")
	year := s.field("", 1, 10)
	if s.require(year < mostYears); negative {
		year = -year
	}
	month := s.field("-", 1, 2)
	return DaysFromCivil(year, month, s.field("-", 1, 2))
}

// ParseHiveDate is Date.valueOf, which ignores whatever follows a space.
func ParseHiveDate(text []byte) (vector.Days, bool) {
	if days, ok := plainDate(text); ok && (len(text) == dateLength || text[dateLength] == ' ') {
		return days, true
	}
	s := dateScanner{text: vector.AsString(Trim(text))}
	days := s.lenientDate()
	return vector.Days(days), !s.failed && (s.text == "" || s.text[0] == ' ')
}

// ParseHiveTimestamp is Timestamp.valueOf: a date, a space and a time whose fields may overflow, or else ISO's form with a T.
func ParseHiveTimestamp(text []byte) (vector.Instant, bool) {
	if instant, ok := plainTimestamp(text); ok {
		return instant, true
	}
	text = Trim(text)
	s := dateScanner{text: vector.AsString(text)}
	days := s.lenientDate()
	var hour, minute, second int
	var nanos int64
	if s.accept("T") {
		if hour, minute = s.field("", 2, 2), s.field(":", 2, 2); s.text != "" {
			second, nanos = s.field(":", 2, 2), s.nanos()
		}
		var printed [32]byte
		s.require(hour < 24 && minute < 60 && second < 60 && bytes.HasPrefix(text, AppendSQLDate(printed[:0], vector.Days(days))))
	} else {
		hour, minute, second, nanos = s.field(" ", 1, 2), s.field(":", 1, 2), s.field(":", 1, 2), s.nanos()
	}
	return vector.Instant{Seconds: days*SecondsPerDay + int64(3600*hour+60*minute+second), Nanos: nanos}, !s.failed && s.text == ""
}

// ParseZonedTime is TimestampTZUtil.parse: yyyy-MM-dd, an optional time and an optional zone, which is nil if there is none.
// Places past the ninth are dropped, as Hive's casts drop them.
func ParseZonedTime(text []byte) (wall vector.Instant, zone *Zone, ok bool) {
	s := dateScanner{text: vector.AsString(Trim(text))}
	year, month, day := s.field("", 4, 4), s.field("-", 2, 2), s.field("-", 2, 2)
	if s.failed || month < 1 || month > 12 || day < 1 || day > 31 {
		return wall, nil, false
	}
	wall.Seconds = DaysFromCivil(year, month, min(day, DaysInMonth(year, month))) * SecondsPerDay
	if s.digitAt(1) && s.accept(" ") {
		hour, minute, second := s.field("", 2, 2), s.field(":", 2, 2), s.field(":", 2, 2)
		s.require(minute < 60 && second < 60 && 3600*hour+60*minute+second <= SecondsPerDay)
		wall.Seconds += int64(3600*hour + 60*minute + second)
		if strings.HasPrefix(s.text, ".") {
			wall.Nanos = s.nanos()
			s.text = strings.TrimLeft(s.text, "0123456789")
		}
	}
	if s.accept(" "); s.text != "" && !s.failed {
		zone = LoadZoneID(s.text)
		s.require(zone != nil && (strings.Contains(s.text, ":") || s.text[0] > '9'))
	}
	return wall, zone, !s.failed
}

// CastToHiveTimestamp is how Hive 3.1 casts a string. It may lack the time, or name a zone, which is ignored.
func CastToHiveTimestamp(text []byte) (vector.Instant, bool) {
	if instant, ok := ParseHiveTimestamp(text); ok {
		return instant, true
	}
	if wall, zone, ok := ParseZonedTime(text); ok && zone != nil {
		return wall, true
	}
	if point := bytes.IndexByte(text, '.'); point >= 0 && point+1+nanoDigits < len(text) {
		if instant, ok := ParseHiveTimestamp(text[:point+1+nanoDigits]); ok {
			return instant, true
		}
	}
	days, ok := ParseHiveDate(text)
	return Midnight(days), ok
}

// CastToHiveDate is how Hive 3.1 casts a string, which may also be a timestamp.
func CastToHiveDate(text []byte) (vector.Days, bool) {
	if days, ok := ParseHiveDate(text); ok {
		return days, true
	}
	instant, ok := CastToHiveTimestamp(text)
	return DayOf(instant), ok
}

// AppendZonedTime prints an instant as TimestampTZ does, with at least one place and the zone's id.
func AppendZonedTime(dst []byte, instant vector.Instant, zone *Zone) []byte {
	instant.Seconds = zone.ToWall(instant.Seconds)
	if dst = AppendSQLTimestamp(dst, instant); instant.Nanos == 0 {
		dst = append(dst, ".0"...)
	}
	return append(append(dst, ' '), zone.ID...)
}
