package sqoop

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// split holds the conditions whose rows one task reads in turn.
type split []string

const maxSplits = 10_000

// extent is the range of a split column. low and high are empty if they are null.
type extent struct {
	class     jdbc.Class
	low, high string
	// noNulls is set if there are known to be none.
	noNulls bool
}

// splits cuts where Sqoop's splitters do. Unless a boundary query sets the range, the last
// takes the nulls too, so that every row is in exactly one.
func (t *transfer) splits() ([]split, error) {
	whole := []split{{"1 = 1"}}
	limit, _ := strconv.ParseInt(t.get("split-limit"), 10, 64)
	bounded := t.has("boundary-query")
	if t.mappers() == 1 && !bounded && limit <= 0 {
		return whole, nil
	}
	column, isKey := t.splitColumn()
	switch {
	case column == "" && bounded:
		return nil, diag.Errorf("--boundary-query needs --split-by")
	case column == "":
		if !t.has("autoreset-to-one-mapper") {
			t.warnf("%s has no primary key, so one task reads it; --split-by names a column to cut it by", t.Table)
		}
		return whole, nil
	}
	found, err := t.bounds(column)
	class, low, high := found.class, found.low, found.high
	switch {
	case err != nil:
		return nil, err
	case (low == "" || high == "") && bounded:
		return []split{{column + " IS NULL"}}, nil
	case !class.IsNumber() && !class.IsTemporal() && bounded:
		return nil, diag.New(diag.Unsupported, "a --boundary-query that gives values of the class %s", class)
	case low == "" || high == "" || !class.IsNumber() && !class.IsTemporal():
		return whole, nil
	}
	points, err := cutPoints(class, low, high, int64(t.mappers()), limit)
	for i := 0; err == nil && i < len(points); i++ {
		points[i], err = t.conn.Literal(class, points[i])
	}
	switch {
	case err != nil && !bounded && limit <= 0:
		// The range has an end such as NaN.
		return whole, nil
	case err != nil:
		return nil, diag.Errorf("cannot split %s from %s to %s: %w", column, low, high, err)
	case len(points) == 2 && !bounded:
		return whole, nil
	}
	// A float's printed ends may fall short of its values. A query's must hold, since it may have a LIMIT.
	splits := ranges(t.conn.Comparable(class, column), points, bounded || t.Table == "" && class != jdbc.Float && class != jdbc.Double)
	if last := &splits[len(splits)-1]; !bounded && !isKey && !found.noNulls {
		*last = append(*last, column+" IS NULL")
	}
	return splits, nil
}

func ranges(column string, points []string, closed bool) (splits []split) {
	for i, last := 0, len(points)-2; i <= last; i++ {
		var limits []string
		if i > 0 || closed {
			limits = append(limits, column+" >= "+points[i])
		}
		if i < last {
			limits = append(limits, column+" < "+points[i+1])
		} else if closed {
			limits = append(limits, column+" <= "+points[i+1])
		}
		splits = append(splits, split{strings.Join(limits, " AND ")})
	}
	return splits
}

// splitColumn is in SQL. It may be any expression, or empty. isKey says that it is never null.
func (t *transfer) splitColumn() (column string, isKey bool) {
	if column = t.get("split-by"); column == "" && len(t.keys) > 0 {
		column = t.keys[0]
	}
	if i := jdbc.Find(t.all, column); i >= 0 && t.Table != "" {
		// SQLite lets a key be null.
		return t.conn.QuoteName(t.all[i].Name), slices.Contains(t.keys, t.all[i].Name) && t.conn.Product != jdbc.SQLite
	}
	return column, false
}

func (t *transfer) bounds(column string) (e extent, err error) {
	declared := jdbc.Find(t.all, strings.Trim(column[strings.LastIndex(column, ".")+1:], "`\"[]"))
	switch {
	case t.has("boundary-query"):
	case declared >= 0 && !t.all[declared].Class.IsNumber() && !t.all[declared].Class.IsTemporal():
		return extent{}, nil
	case declared >= 0 && t.Table == "":
		column = t.conn.QuoteName(t.all[declared].Name)
	}
	compared := column
	if declared >= 0 {
		compared = t.conn.Comparable(t.all[declared].Class, column)
	}
	expressions := "MIN(" + compared + "), MAX(" + compared + ")"
	if t.Table == "" {
		expressions += ", COUNT(*) - COUNT(" + column + ")"
	}
	query := strings.ReplaceAll(t.getOr("boundary-query", t.selectFrom(expressions, "1 = 1")), conditions, "(1 = 1)")
	err = t.conn.Query(t.ctx, query, func(found []jdbc.Column) error {
		if len(found) < 2 {
			return diag.Errorf("the boundary query must give two columns, the least value and the greatest")
		}
		if e.class = found[0].Class; e.class == jdbc.String && declared >= 0 {
			e.class = t.all[declared].Class
		}
		if e.class == jdbc.Integer {
			e.class = jdbc.Long
		}
		if t.conn.Product == jdbc.SQLite && e.class == jdbc.Long && found[1].Class == jdbc.Double {
			// Each of its values has a type of its own.
			e.class = jdbc.Double
		}
		for i := range 2 {
			found[i].Class = e.class
			found[i].Offsets = found[i].HasZone()
		}
		return nil
	}, func(batch *vector.Batch) error {
		e.low, e.high = string(batch.Columns[0].Bytes(0)), string(batch.Columns[1].Bytes(0))
		e.noNulls = len(batch.Columns) > 2 && string(batch.Columns[2].Bytes(0)) == "0"
		return nil
	})
	return e, err
}

// cutPoints gives at least two values that never fall, from low to high.
func cutPoints(class jdbc.Class, low, high string, count, limit int64) (points []string, err error) {
	if class.IsTemporal() {
		return cutTimes(class, low, high, count, limit)
	}
	from, isNumber := javalike.ParseBigDecimal([]byte(low))
	to, alsoNumber := javalike.ParseBigDecimal([]byte(high))
	switch {
	case !isNumber || !alsoNumber:
		return nil, diag.Errorf("an end is no number")
	case from.Compare(to) >= 0:
		return []string{low, high}, nil
	case class == jdbc.Long:
		cuts, err := cutIntegers(from.Integer(), to.Integer(), count, limit)
		for _, cut := range cuts {
			points = append(points, cut.String())
		}
		return points, err
	case limit > 0:
		return nil, diag.Errorf("--split-limit is only for integers and times")
	}
	// BigDecimalSplitter divides exactly if it can, and otherwise rounds up.
	span, parts := to.Add(from.Negate()), javalike.BigFromLong(count)
	step, _ := span.Divide(parts, span.Scale+16, javalike.RoundUp)
	if step.Multiply(parts).Compare(span) != 0 {
		step, _ = span.Divide(parts, span.Scale, javalike.RoundUp)
	}
	for at := from; at.Compare(to) < 0; at = at.Add(step) {
		points = append(points, string(at.AppendPlain(nil)))
	}
	return append(points, high), nil
}

// cutIntegers follows IntegerSplitter.
func cutIntegers(low, high *big.Int, count, limit int64) (points []*big.Int, err error) {
	span := new(big.Int).Sub(high, low)
	if limit > 0 {
		needed := new(big.Int).Div(new(big.Int).Add(span, big.NewInt(limit-1)), big.NewInt(limit))
		if needed.Cmp(big.NewInt(maxSplits)) > 0 {
			return nil, diag.Errorf("--split-limit asks for more than %d parts", maxSplits)
		}
		count = max(count, needed.Int64())
	}
	size, remainder := new(big.Int).DivMod(span, big.NewInt(count), new(big.Int))
	for at, i := low, int64(0); at.Cmp(high) < 0; i++ {
		if points, at = append(points, at), new(big.Int).Add(at, size); i < remainder.Int64() {
			at.Add(at, big.NewInt(1))
		}
	}
	if points = append(points, high); span.Cmp(big.NewInt(count)) <= 0 {
		points = append(points, high)
	}
	return points, nil
}

// cutTimes counts in milliseconds of the clock's face, so that the points never fall where the clocks go back.
func cutTimes(class jdbc.Class, low, high string, count, limit int64) ([]string, error) {
	millis := func(value string) *big.Int {
		wall, _ := class.Wall([]byte(value))
		return big.NewInt(wall.Millis())
	}
	points := []string{low}
	if low >= high || millis(low).Cmp(millis(high)) >= 0 {
		return append(points, high), nil
	}
	cuts, err := cutIntegers(millis(low), millis(high), count, 1000*min(limit, 1<<40))
	for i := 1; i < len(cuts)-1; i++ {
		wall := javalike.InstantOfTicks(cuts[i].Int64(), 1000)
		if _, _, exists := javalike.DefaultZone().Instants(wall.Seconds); exists {
			points = append(points, string(class.AppendWall(nil, wall)))
		}
	}
	return append(points, high), err
}
