package container

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file reads a stored primitive as another, as ORC's ConvertTreeReaderFactory does. What does not fit is null.

// conversion turns one column into one type.
type conversion struct {
	stored, out *vector.Vector
	orcRules    bool
	// utc is Declared.ORCTimes. A timestamp then meets text and dates as the instant that it would be in UTC.
	utc   bool
	local vector.Vector
	text  []byte
}

// run fills out, which has been Reset with the stored nulls, and reports whether the types go together.
func (c *conversion) run() bool {
	from, to := c.stored.Type.Kind, c.out.Type.Kind
	isNumber := func(kind vector.Kind) bool { return kind >= vector.Bool && kind <= vector.Decimal }
	if c.utc && (from == vector.Timestamp && !isNumber(to) || from == vector.Date && to == vector.String) {
		c.showLocally()
	}
	switch {
	case !isNumber(from) && !from.IsText() && from != vector.Date && from != vector.Timestamp:
		return false
	case to == vector.String:
		c.toText()
	case from == vector.Date && to != vector.Timestamp, to == vector.Date && isNumber(from), from == vector.Bytes && c.orcRules:
		return false
	case to == vector.Date:
		fillWith(c, c.date)
	case to == vector.Timestamp:
		c.toTimestamp(isNumber(from))
	case to == vector.Decimal:
		fillWith(c, c.decimals())
	case to == vector.Bool:
		c.toBool()
	case !isNumber(to):
		return false
	default:
		c.toNumber()
	}
	return true
}

// zone is where timestamps are counted from 1970.
func (c *conversion) zone() *javalike.Zone {
	if c.utc {
		return javalike.FixedZone("UTC", 0)
	}
	return javalike.DefaultZone()
}

// showLocally replaces the stored timestamps or dates with what java.sql's classes print for them.
func (c *conversion) showLocally() {
	stored := c.stored
	c.local.Reset(stored.Type, stored.Len())
	c.local.AddNulls(stored)
	if c.stored = &c.local; stored.Type.Kind == vector.Date {
		shown := vector.Cells[vector.Days](c.stored)
		for row, day := range vector.Cells[vector.Days](stored) {
			shown[row] = vector.Days(javalike.HybridToProleptic(int64(day)))
		}
		return
	}
	zone, shown := javalike.DefaultZone(), vector.Cells[vector.Instant](&c.local)
	for row, instant := range vector.Cells[vector.Instant](stored) {
		instant.Seconds = javalike.HybridTimeToProleptic(zone.ToWall(instant.Seconds))
		shown[row] = instant
	}
}

// toTimestamp gives null after the year 9999, which Hive cannot hand from one task to the next.
func (c *conversion) toTimestamp(fromNumber bool) {
	timestamp, zone, end := c.timestamps(), javalike.DefaultZone(), javalike.DaysFromCivil(10000, 1, 1)*24*60*60
	fillWith(c, func(row int) (vector.Instant, bool) {
		instant, ok := timestamp(row)
		if c.utc && !fromNumber {
			instant.Seconds = zone.FromWall(javalike.ProlepticTimeToHybrid(instant.Seconds))
		}
		return instant, ok && instant.Seconds < end
	})
}

func fillWith[T any](c *conversion, value func(row int) (T, bool)) {
	cells := vector.Cells[T](c.out)
	for row := range cells {
		var ok bool
		if c.out.IsNull(row) {
			continue
		}
		if cells[row], ok = value(row); !ok {
			c.out.SetNull(row)
		}
	}
}

func (c *conversion) toNumber() {
	switch c.out.Type.Kind {
	case vector.Int8:
		toInteger[int8](c)
	case vector.Int16:
		toInteger[int16](c)
	case vector.Int32:
		toInteger[int32](c)
	case vector.Int64:
		toInteger[int64](c)
	case vector.Float32:
		toFloat[float32](c)
	default:
		toFloat[float64](c)
	}
}

func toInteger[T int8 | int16 | int32 | int64](c *conversion) {
	if from := c.stored.Type.Kind; from < c.out.Type.Kind {
		widen[T](c)
		return
	}
	integer := c.integers()
	fillWith(c, func(row int) (T, bool) {
		value, ok := integer(row)
		return T(value), ok && int64(T(value)) == value
	})
}

func toFloat[T float32 | float64](c *conversion) {
	if from := c.stored.Type.Kind; from <= vector.Int64 || from == vector.Float32 && !c.orcRules {
		widen[T](c)
		return
	}
	double := c.doubles()
	fillWith(c, func(row int) (T, bool) {
		value, ok := double(row)
		return T(value), ok
	})
}

type number interface {
	int8 | int16 | int32 | int64 | float32 | float64
}

// widen is the common case, and has no call for each row.
func widen[To number](c *conversion) {
	switch out := vector.Cells[To](c.out); c.stored.Type.Kind {
	case vector.Bool, vector.Int8:
		widenCells(vector.Cells[int8](c.stored), out)
	case vector.Int16:
		widenCells(vector.Cells[int16](c.stored), out)
	case vector.Int32:
		widenCells(vector.Cells[int32](c.stored), out)
	case vector.Int64:
		widenCells(vector.Cells[int64](c.stored), out)
	default:
		widenCells(vector.Cells[float32](c.stored), out)
	}
}

func widenCells[From, To number](values []From, out []To) {
	for i, value := range values {
		out[i] = To(value)
	}
}

func cellsAs[From, To number](v *vector.Vector) func(row int) (To, bool) {
	cells := vector.Cells[From](v)
	return func(row int) (To, bool) { return To(cells[row]), true }
}

func (c *conversion) toBool() {
	integer := c.integers()
	fillWith(c, func(row int) (bool, bool) {
		if c.stored.Type.Kind == vector.Decimal {
			return vector.Cells[vector.Int128](c.stored)[row] != vector.Int128{}, true
		}
		value, ok := integer(row)
		return value != 0, ok
	})
}

// integers drops fractions, but takes text only if it is an integer.
func (c *conversion) integers() func(row int) (int64, bool) {
	switch v := c.stored; v.Type.Kind {
	case vector.Bool, vector.Int8:
		return cellsAs[int8, int64](v)
	case vector.Int16:
		return cellsAs[int16, int64](v)
	case vector.Int32:
		return cellsAs[int32, int64](v)
	case vector.Int64:
		return cellsAs[int64, int64](v)
	case vector.Float32, vector.Float64:
		double := c.exactDoubles()
		return func(row int) (int64, bool) {
			value, _ := double(row)
			return int64(value), value >= math.MinInt64 && value < math.MaxInt64
		}
	case vector.Decimal:
		return func(row int) (int64, bool) {
			return javalike.TruncateDecimal(vector.Cells[vector.Int128](v)[row], int(v.Type.Scale)).Int64()
		}
	case vector.Timestamp:
		zone := c.zone()
		return func(row int) (int64, bool) { return zone.FromWall(vector.Cells[vector.Instant](v)[row].Seconds), true }
	default:
		return func(row int) (int64, bool) {
			value, ok := javalike.ParseLazyLong(v.Bytes(row))
			return value, ok && bytes.IndexByte(v.Bytes(row), '.') < 0
		}
	}
}

// exactDoubles is for the two kinds of float.
func (c *conversion) exactDoubles() func(row int) (float64, bool) {
	if c.stored.Type.Kind == vector.Float32 {
		return cellsAs[float32, float64](c.stored)
	}
	return cellsAs[float64, float64](c.stored)
}

// doubles takes a float through its printed form, so that 1.1 stays 1.1. Integers do not come here.
func (c *conversion) doubles() func(row int) (float64, bool) {
	switch v := c.stored; v.Type.Kind {
	case vector.Float64:
		return c.exactDoubles()
	case vector.Decimal:
		return func(row int) (float64, bool) {
			return javalike.DecimalToDouble(vector.Cells[vector.Int128](v)[row], int(v.Type.Scale)), true
		}
	case vector.Timestamp:
		zone := c.zone()
		return func(row int) (float64, bool) {
			return javalike.TimestampToDouble(vector.Cells[vector.Instant](v)[row], zone), true
		}
	default:
		printed := c.texts()
		return func(row int) (float64, bool) { return javalike.ParseDouble(printed(row)) }
	}
}

func (c *conversion) decimals() func(row int) (vector.Int128, bool) {
	v, to := c.stored, c.out.Type
	switch from := v.Type.Kind; {
	case from == vector.Decimal:
		cells := vector.Cells[vector.Int128](v)
		return func(row int) (vector.Int128, bool) { return javalike.RescaleDecimal(cells[row], int(v.Type.Scale), to) }
	case from <= vector.Int64:
		integer := c.integers()
		return func(row int) (vector.Int128, bool) {
			value, _ := integer(row)
			return javalike.RescaleDecimal(vector.Int128Of(value), 0, to)
		}
	case from == vector.Timestamp:
		double := c.doubles()
		return func(row int) (vector.Int128, bool) {
			value, _ := double(row)
			c.text = javalike.AppendDouble(c.text[:0], value)
			return javalike.ParseDecimal(c.text, to)
		}
	default:
		printed := c.texts()
		return func(row int) (vector.Int128, bool) { return javalike.ParseDecimal(bytes.Trim(printed(row), " "), to) }
	}
}

func (c *conversion) date(row int) (vector.Days, bool) {
	if c.stored.Type.Kind == vector.Timestamp {
		return javalike.DayOf(vector.Cells[vector.Instant](c.stored)[row]), true
	}
	return javalike.ParseSQLDate(c.stored.Bytes(row))
}

// timestamps takes an integer for milliseconds, and any other number for seconds.
func (c *conversion) timestamps() func(row int) (vector.Instant, bool) {
	v, zone := c.stored, c.zone()
	switch from := v.Type.Kind; {
	case from <= vector.Int64:
		integer := c.integers()
		return func(row int) (vector.Instant, bool) {
			millis, _ := integer(row)
			return javalike.TimestampOfSeconds(vector.Int128Of(millis), 3, zone)
		}
	case from.IsFloat():
		double := c.exactDoubles()
		return func(row int) (vector.Instant, bool) {
			seconds, _ := double(row)
			return javalike.TimestampOfDouble(seconds, zone)
		}
	case from == vector.Decimal:
		return func(row int) (vector.Instant, bool) {
			return javalike.TimestampOfSeconds(vector.Cells[vector.Int128](v)[row], int(v.Type.Scale), zone)
		}
	case from == vector.Date:
		return func(row int) (vector.Instant, bool) {
			return javalike.Midnight(vector.Cells[vector.Days](v)[row]), true
		}
	default:
		return func(row int) (vector.Instant, bool) { return javalike.ParseSQLTimestamp(v.Bytes(row)) }
	}
}

func (c *conversion) toText() {
	printed, isFloat := c.texts(), c.stored.Type.Kind.IsFloat()
	for row := range c.out.Len() {
		if c.out.IsNull(row) {
			continue
		}
		if text := printed(row); isFloat && string(text) == "NaN" {
			c.out.SetNull(row)
		} else {
			c.out.SetBytes(row, text)
		}
	}
}

// texts prints as Java's toString does. A result lasts until the next.
func (c *conversion) texts() func(row int) []byte {
	v := c.stored
	if v.Type.Kind == vector.String || v.Type.Kind == vector.Bytes && !c.orcRules {
		return v.Bytes
	}
	return func(row int) []byte {
		switch text := c.text[:0]; v.Type.Kind {
		case vector.Bool:
			c.text = strconv.AppendBool(text, vector.Cells[bool](v)[row])
			for i := 0; c.orcRules && i < len(c.text); i++ {
				c.text[i] -= 'a' - 'A'
			}
		case vector.Bytes:
			for i := range v.Bytes(row) {
				text = append(hex.AppendEncode(text, v.Bytes(row)[i:i+1]), ' ')
			}
			c.text = text[:max(len(text)-1, 0)]
		default:
			c.text = javalike.AppendScalar(text, v.Type, v, row)
		}
		return c.text
	}
}
