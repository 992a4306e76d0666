package javalike

import (
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/vector"
)

// LocalInstant is the timestamp of milliseconds since 1970, as the default zone's clocks and java.sql's calendar show them.
func LocalInstant(millis int64) vector.Instant {
	instant := InstantOfTicks(millis, 1e3)
	instant.Seconds = HybridTimeToProleptic(DefaultZone().ToWall(instant.Seconds))
	return instant
}

// TimestampParser is Hive's class of that name, which reads a table's timestamp.formats.
type TimestampParser struct {
	// patterns has a nil for "millis".
	patterns []*DatePattern
	zoneFree bool
}

// NewTimestampParser takes Joda patterns, and the word millis for milliseconds since 1970.
func NewTimestampParser(formats []string) (_ *TimestampParser, err error) {
	p := &TimestampParser{patterns: make([]*DatePattern, len(formats))}
	for i := 0; i < len(formats) && err == nil; i++ {
		if !strings.EqualFold(formats[i], "millis") {
			p.patterns[i], err = CompileJodaPattern(formats[i])
		}
	}
	return p, err
}

// ZoneFree returns the parser of Hive 3.1, which counts in UTC and in the proleptic calendar.
func (p *TimestampParser) ZoneFree() *TimestampParser { return &TimestampParser{p.patterns, true} }

func (p *TimestampParser) zone() *Zone {
	if p.zoneFree {
		return LoadJodaZone("UTC")
	}
	return DefaultZone()
}

func (p *TimestampParser) instant(millis int64) vector.Instant {
	if p.zoneFree {
		return InstantOfTicks(millis, 1e3)
	}
	return LocalInstant(millis)
}

// Parse tries each format, and then Timestamp.valueOf.
func (p *TimestampParser) Parse(text []byte) (vector.Instant, bool) {
	for _, pattern := range p.patterns {
		if pattern != nil {
			if parsed, ok := pattern.Parse(text); ok {
				millis, ok := parsed.JodaInstant(p.zone())
				return p.instant(millis), ok
			}
			continue
		}
		whole, fraction, hasPoint := cutAt(text, '.')
		digits, rest := leadingDigits(fraction)
		if millis, err := strconv.ParseInt(string(whole), 10, 64); err == nil && whole[0] != '+' && len(rest) == 0 && hasPoint == (len(digits) > 0) {
			return p.instant(millis), true
		}
	}
	if p.zoneFree {
		return ParseHiveTimestamp(text)
	}
	return ParseSQLTimestamp(text)
}
