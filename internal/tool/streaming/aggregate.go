package streaming

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format/typedbytes"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/vector"
)

// aggregator is one of Hadoop's ValueAggregators, for one key.
type aggregator struct {
	add    func(value []byte) error
	report func() string
}

// chooser gives the aggregator for a key, and the key that its report goes under.
type chooser func(key string) (name string, _ aggregator, _ error)

// aggregate is the reducer of that name: a key such as LongValueSum:word says what to do with its values.
func (j *job) aggregate(r mapreduce.Records) mapreduce.Records { return j.reduceWith(r, recipe{}) }

// longSum is LongSumReducer.
func (j *job) longSum(r mapreduce.Records) mapreduce.Records {
	return j.reduceWith(r, recipe{SumsLongs: true})
}

func chooseByKey(key string) (string, aggregator, error) {
	kind, name, _ := strings.Cut(key, ":")
	if made := newAggregator(kind); made.add != nil && kind != key {
		return name, made, nil
	}
	return "", aggregator{}, diag.New(diag.BadData, "the key %.100q names no aggregator", key).WithHint("A key is KIND:NAME. The kinds are " +
		"LongValueSum, LongValueMax, LongValueMin, DoubleValueSum, StringValueMax, StringValueMin, UniqValueCount and ValueHistogram.")
}

func (r recipe) choose(key string) (string, aggregator, error) {
	if r.SumsLongs {
		return key, newAggregator("LongValueSum"), nil
	}
	return chooseByKey(key)
}

func (r recipe) reducer() session.Runner {
	return func(ctx context.Context, task session.Task) error { return reduceLines(ctx, task, r.choose) }
}

// reduceWith gives keys to its runner in hexadecimal, since they may hold tabs.
func (j *job) reduceWith(r mapreduce.Records, kind recipe) mapreduce.Records {
	fields := []*expr.Expr{mapreduce.Call(mapredfn.ToHex, vector.String, r.Key.AsText().Expr).Expr, r.Value.AsText().Expr}
	node, line := j.Through(r.Node, fields, nil, kind.reducer(), kind)
	r = mapreduce.Cut(node, line, mapreduce.Text("\t"), 1)
	r.Key = mapreduce.Call(mapredfn.FromHex, vector.String, r.Key.Expr)
	return r
}

func reduceLines(ctx context.Context, task session.Task, choose chooser) error {
	lines, out := bufio.NewScanner(task.Input()), bufio.NewWriter(task.Output)
	lines.Buffer(nil, typedbytes.MaxBytes)
	var digits []byte
	var name string
	var current aggregator
	finish := func() {
		if current.add != nil {
			fmt.Fprintf(out, "%x\t%s\n", name, current.report())
		}
	}
	for lines.Scan() {
		key, value := mapredfn.Cut(lines.Bytes(), []byte{'\t'}, 1)
		var err error
		if current.add == nil || !bytes.Equal(key, digits) {
			finish()
			digits = append(digits[:0], key...)
			if name, current, err = choose(string(mapredfn.AppendFromHex(nil, key))); err != nil || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), err)
			}
		}
		if err = current.add(value); err != nil {
			return diag.New(diag.BadData, "the value %.100q of the key %.100q is not a number that its aggregator takes", value, mapredfn.AppendFromHex(nil, key))
		}
	}
	finish()
	return cmp.Or(lines.Err(), out.Flush())
}

// newAggregator gives one with no functions for an unknown kind.
func newAggregator(kind string) aggregator {
	switch strings.ToLower(kind) {
	case "longvaluesum":
		return foldLongs(0, func(a, b int64) int64 { return a + b })
	case "longvaluemax":
		return foldLongs(math.MinInt64, func(a, b int64) int64 { return max(a, b) })
	case "longvaluemin":
		return foldLongs(math.MaxInt64, func(a, b int64) int64 { return min(a, b) })
	case "doublevaluesum":
		var sum float64
		return aggregator{func(value []byte) error {
			number, ok := javalike.ParseDouble(value)
			if sum += number; !ok {
				return strconv.ErrSyntax
			}
			return nil
		}, func() string { return string(javalike.AppendDouble(nil, sum)) }}
	case "stringvaluemax":
		return extremeString(1)
	case "stringvaluemin":
		return extremeString(-1)
	case "uniqvaluecount":
		seen := map[string]bool{}
		return aggregator{func(value []byte) error { seen[string(value)] = true; return nil }, func() string { return strconv.Itoa(len(seen)) }}
	case "valuehistogram":
		return histogram()
	default:
		return aggregator{}
	}
}

func foldLongs(result int64, fold func(a, b int64) int64) aggregator {
	return aggregator{func(value []byte) error {
		number, err := strconv.ParseInt(string(value), 10, 64)
		result = fold(result, number)
		return err
	}, func() string { return strconv.FormatInt(result, 10) }}
}

func extremeString(direction int) aggregator {
	var best []byte
	return aggregator{func(value []byte) error {
		if best == nil || javalike.CompareStrings(value, best)*direction > 0 {
			best = append([]byte{}, value...)
		}
		return nil
	}, func() string { return string(best) }}
}

// histogram reports on how often each value came: the number of values, and the least, median, greatest, mean and deviation of their counts.
func histogram() aggregator {
	counts := map[string]int64{}
	return aggregator{func(value []byte) (err error) {
		count := int64(1)
		if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
			count, err = strconv.ParseInt(string(value[tab+1:]), 10, 64)
			value = value[:tab]
		}
		counts[string(value)] += count
		return err
	}, func() string {
		sorted := slices.Sorted(maps.Values(counts))
		var total int64
		for _, count := range sorted {
			total += count
		}
		mean, squares := float64(total)/float64(len(sorted)), 0.0
		for _, count := range sorted {
			// The conversion keeps the product from being fused with the sum.
			squares += float64((float64(count) - mean) * (float64(count) - mean))
		}
		return fmt.Sprintf("%d\t%d\t%d\t%d\t%s\t%s", len(sorted), sorted[0], sorted[len(sorted)/2], sorted[len(sorted)-1],
			javalike.AppendDouble(nil, mean), javalike.AppendDouble(nil, math.Sqrt(squares/float64(len(sorted)))))
	}}
}
