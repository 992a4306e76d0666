package mapreduce

import (
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// The properties that name a job's partitioner and its order of keys.
const (
	Partitioner = "mapred.partitioner.class"
	Comparator  = "mapreduce.job.output.key.comparator.class"
)

const keyFieldSeparator = "mapreduce.map.output.key.field.separator"

// ReduceTasks is the number of reducers, which may be 0.
func (j *Job) ReduceTasks() int {
	count := j.Number(Reducers, 1, 0)
	if count > maxTasks {
		j.Fail(diag.Errorf("the job asks for %d reducers, and the most is %d", count, maxTasks))
	}
	return count
}

// Mapped counts the mappers' output.
func (j *Job) Mapped(r Records) Records {
	return j.watch(r, &probe{counter: "Map output records", countsBytes: j.ReduceTasks() > 0, title: "Output of mapper"})
}

// CombineAndShuffle runs a combiner once for each reducer's share of each mapper's output, as Hadoop does when that
// fits its buffer. What it gives goes to that reducer, whatever its keys.
func (j *Job) CombineAndShuffle(r Records, combiner Step) Records {
	r = j.computed(r)
	reducers := j.ReduceTasks()
	if reducers*j.MapTasks() > maxTasks {
		j.Fail(diag.Errorf("the combiner would run %d times, and the most is %d", reducers*j.MapTasks(), maxTasks))
	}
	integer := func(name string, args ...*expr.Expr) *expr.Expr { return Call(name, vector.Int32, args...).Expr }
	share := integer(function.Add, integer(function.Multiply, integer(mapredfn.Task, r.Key.Expr), Int(reducers)), integer(mapredfn.Partition, j.partitionHash(r.Key), Int(reducers)))
	r.Node = &plan.Exchange{Input: r.Node, Hash: share, Count: max(1, reducers*j.MapTasks()), Keys: j.sortKeys(r.Key), ReverseTies: true}
	r = combiner(j.watch(r, &probe{counter: "Combine input records"}))
	r = j.watch(r, &probe{counter: "Combine output records", title: "Output of combiner"})
	return j.Shuffle(r, func(key Field) *expr.Expr { return integer(mapredfn.Task, key.Expr) })
}

// Shuffle deals records to the reducers and sorts them. Hash, if not nil, takes the place of the job's partitioner.
// Equal keys come in the reverse of the order that made them, or in a small job where Hadoop's sort leaves them.
func (j *Job) Shuffle(r Records, hash func(key Field) *expr.Expr) Records {
	if r = j.computed(r); hash == nil {
		hash = j.partitionHash
	}
	keys := j.sortKeys(r.Key)
	if exchange := (&plan.Exchange{Input: r.Node, Hash: hash(r.Key), Count: j.ReduceTasks(), Keys: keys, ReverseTies: true}); exchange.Count > 1 {
		r.Node = exchange
	} else {
		r.Node = &plan.Sort{Input: r.Node, Keys: keys, ReverseTies: true, Shuffled: j.MapTasks() == 1}
	}
	j.Counters.Add(JobCounters, launchedReducers, int64(j.ReduceTasks()))
	shuffled := &probe{counter: "Reduce input records", title: "After the shuffle, input of reducer"}
	for _, key := range keys {
		shuffled.groupedBy = append(shuffled.groupedBy, key.Expr)
	}
	return j.watch(r, shuffled)
}

// Sorted puts records in the order of their keys, as a job that comes before this one would.
func (j *Job) Sorted(r Records) Records {
	r.Node = &plan.Sort{Input: r.Node, Keys: j.sortKeys(r.Key)}
	return r
}

// Reduced counts the reducers' output.
func (j *Job) Reduced(r Records) Records {
	return j.watch(r, &probe{counter: "Reduce output records", title: "Output of reducer"})
}

func (j *Job) partitionHash(key Field) (hash *expr.Expr) {
	switch class := j.Get(Partitioner, "HashPartitioner"); ClassName(class) {
	case "HashPartitioner":
		hash = Call(mapredfn.Hash, vector.Int32, key.Expr).Expr
	case "KeyFieldBasedPartitioner":
		options := j.Get("mapreduce.partition.keypartitioner.options", "")
		if fields := j.Number("num.key.fields.for.partition", -1, -1); fields > 0 {
			options = "-k1," + strconv.Itoa(fields)
		} else if fields == 0 {
			options = ""
		}
		_, err := mapredfn.ParseKeySpecs(options)
		j.Fail(err)
		hash = Call(mapredfn.KeyFieldHash, vector.Int32, Call(function.DecodeUTF8, vector.String, key.AsText().Expr).Expr, j.Separator(keyFieldSeparator), Text(options)).Expr
	default:
		j.NeedsJava("partitioner", class)
	}
	if hash == nil || j.ReduceTasks() == 1 {
		return Int(0)
	}
	return hash
}

// Separator reads a property that is a tab by default, and cannot be empty.
func (j *Job) Separator(name string) *expr.Expr {
	separator := j.Get(name, "\t")
	if separator == "" {
		j.Fail(diag.Errorf("%s is empty", name))
	}
	return Text(separator)
}

func (j *Job) sortKeys(key Field) (keys []plan.SortKey) {
	switch class := j.Get(Comparator, ""); ClassName(class) {
	case "", "Text$Comparator", "BytesWritable$Comparator", "LongWritable$Comparator", "IntWritable$Comparator":
	case "LongWritable$DecreasingComparator":
		return []plan.SortKey{{Expr: key.Expr, KeyOrder: vector.KeyOrder{Descending: true}}}
	case "KeyFieldBasedComparator":
		options := j.Get("mapreduce.partition.keycomparator.options", "")
		specs, err := mapredfn.ParseKeySpecs(options)
		if j.Fail(err); key.Type.Kind != vector.String {
			j.Fail(diag.Errorf("KeyFieldBasedComparator needs keys that are text"))
		}
		for i, spec := range specs {
			part := Call(mapredfn.KeyField, vector.Bytes, key.Expr, j.Separator(keyFieldSeparator), Text(options), Int(i))
			keys = append(keys, plan.SortKey{Expr: part.Expr, KeyOrder: vector.KeyOrder{Descending: spec.Reverse, NullsLast: spec.Reverse}})
		}
	default:
		j.NeedsJava("comparator", class)
	}
	if keys == nil {
		keys = []plan.SortKey{{Expr: key.Expr}}
	}
	return keys
}
