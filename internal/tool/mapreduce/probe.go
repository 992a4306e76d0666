package mapreduce

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// probe watches the records that pass one point of a plan, as a filter that keeps them all.
type probe struct {
	// counter takes the number of records, and title heads their samples. Either may be "".
	counter, title string
	countsBytes    bool
	// groupedBy, for sorted records, are the keys whose distinct values are counted.
	groupedBy []*expr.Expr
	// keys is their number, which a cluster's task knows too.
	keys int

	mutex         sync.Mutex
	bytes, groups int64
	records       map[int]int64
	samples       map[int][]string
	// edges holds the first and last key of each batch, which other batches may share. Groups counts the rest.
	edges map[string]bool
}

// The size of --show-shuffle's samples.
const shownTasks, shownRecords, shownBytes = 3, 8, 60

func (j *Job) watch(r Records, p *probe) Records {
	if p.keys = len(p.groupedBy); !j.ShowShuffle {
		p.title = ""
	}
	args := slices.Clone(p.groupedBy)
	switch {
	case p.title != "":
		args = append(args, r.Key.AsText().Expr, r.Value.AsText().Expr)
		fallthrough
	case p.countsBytes:
		args = append(args, r.Key.Expr, r.Value.Expr)
	}
	j.addProbe(p)
	r.Node = &plan.Filter{Input: r.Node, Condition: Call(probeName(len(j.probes)-1), vector.Bool, args...).Expr}
	return r
}

func (j *Job) addProbe(p *probe) {
	p.records, p.samples, p.edges = map[int]int64{}, map[int][]string{}, map[string]bool{}
	j.probes = append(j.probes, p)
}

func probeName(number int) string { return "mapreduce.probe" + strconv.Itoa(number) }

func (j *Job) probeFunctions() (set function.Set) {
	for number, p := range j.probes {
		set.Scalars = append(set.Scalars, function.Scalar{Declaration: function.Declaration{Name: probeName(number)}, Volatile: true, SeesNulls: true, New: p.newKernel})
	}
	return set
}

func (p *probe) newKernel(function.Call) (function.Kernel, error) {
	var encoder vector.KeyEncoder
	var encoded vector.Vector
	orders := make([]vector.KeyOrder, p.keys)
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		rows, verdicts := out.Len(), vector.Cells[bool](out)
		for row := range verdicts {
			verdicts[row] = true
		}
		var size, changes int64
		if p.countsBytes {
			size = serializedSize(args[len(args)-2]) + serializedSize(args[len(args)-1])
		}
		keys := &encoded
		if len(orders) == 1 && args[0].Type.Kind.IsText() && args[0].Nulls() == nil {
			keys = args[0]
		} else if len(orders) > 0 {
			encoder.Encode(args[:len(orders)], orders, keys)
		}
		for row := 1; len(orders) > 0 && row < rows; row++ {
			if !bytes.Equal(keys.Bytes(row-1), keys.Bytes(row)) {
				changes++
			}
		}
		task, _ := ctx.(function.Placed).Place()
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.records[task], p.bytes, p.groups = p.records[task]+int64(rows), p.bytes+size, p.groups+max(0, changes-1)
		if len(orders) > 0 {
			p.edges[fmt.Sprint(task, " ", string(keys.Bytes(0)))], p.edges[fmt.Sprint(task, " ", string(keys.Bytes(rows-1)))] = true, true
		}
		for row := 0; p.title != "" && row < rows && len(p.samples[task]) < shownRecords; row++ {
			key, value := mapredfn.AppendString(nil, args[len(orders)], row), mapredfn.AppendString(nil, args[len(orders)+1], row)
			p.samples[task] = append(p.samples[task], fmt.Sprintf("%.*q -> %.*q", shownBytes, key, shownBytes, value))
		}
		return nil
	}, nil
}

// serializedSize is what a column of Writables takes in Hadoop's buffer.
func serializedSize(v *vector.Vector) (size int64) {
	switch v.Type.Kind {
	case vector.Null:
	case vector.String, vector.Bytes:
		var scratch [9]byte
		for _, span := range v.Spans() {
			switch size += int64(span.Length); {
			case v.Type.Kind == vector.Bytes:
				size += 4
			case span.Length < 128:
				size++
			default:
				size += int64(len(writable.AppendVLong(scratch[:0], int64(span.Length))))
			}
		}
	default:
		size = int64(v.Len() * v.Type.Kind.Width())
	}
	return size
}

func (p *probe) saw(task int) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.records[task] > 0
}

// settleProbes fills in the counters and prints the samples, once the plan has ended.
func (j *Job) settleProbes() {
	for _, p := range j.probes {
		if p.groupedBy != nil {
			j.Counters.Add(FrameworkCounters, "Reduce input groups", p.groups+int64(len(p.edges)))
		}
		var total int64
		for i, task := range slices.Sorted(maps.Keys(p.records)) {
			if total += p.records[task]; p.title != "" && i < shownTasks {
				fmt.Fprintf(j.Host.Stderr, "%s %d (%d of %d records, as key -> value):\n", p.title, task, len(p.samples[task]), p.records[task])
				for _, sample := range p.samples[task] {
					fmt.Fprintf(j.Host.Stderr, "  %s\n", sample)
				}
			}
		}
		if p.counter != "" {
			j.Counters.Add(FrameworkCounters, p.counter, total)
		}
		if p.countsBytes {
			j.Counters.Add(FrameworkCounters, "Map output bytes", p.bytes)
		}
	}
}
