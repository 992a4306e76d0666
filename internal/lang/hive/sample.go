package hive

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// This file gives meaning to what may follow a table's name in FROM: properties and TABLESAMPLE.

// blockBytes is HDFS's block size, by which a job's sample of bytes is rounded up.
const blockBytes = 128 << 20

// requirePlainRef stops at properties or a sample on what is not a table.
func (b *binder) requirePlainRef(node *syntax.TableRef) {
	if node.Sample != nil || node.Properties != nil {
		b.fail(RejectedAtCompiling, node.Name, "%s is a query, and only a table takes TABLESAMPLE or properties", node.Name.Table)
	}
}

// withProperties lays the properties of one use of a table over its SerDe's.
func (b *binder) withProperties(node *syntax.TableRef, table *serde.Table) *serde.Table {
	if node.Properties == nil {
		return table
	}
	changed := table.Clone()
	for key, value := range b.properties(node.Properties) {
		changed.Storage.SerDeProperties[key] = value
	}
	return b.open(node.Name, changed)
}

// sampleRows keeps the rows of a bucket, or the first ones.
func (b *binder) sampleRows(node *syntax.TableRef, table *serde.Table, rows relation) relation {
	switch sample := node.Sample; {
	case sample == nil:
	case sample.OutOf > 0:
		rows.filter(b.inBucket(node, table, rows))
	case sample.Unit != syntax.SampleRows:
		b.samplesBytes = true
		if !b.combinesFiles() {
			b.fail(RejectedAtCompiling, sample, "a sample by size needs hive.input.format to be CombineHiveInputFormat")
		}
	default:
		// Partitions are chosen first, which a limit below the filters would prevent.
		if b.rowSamples++; b.pruned || len(table.Keys) == 0 {
			rows.node = &plan.Limit{Input: rows.node, Count: int64(sample.Amount)}
		}
	}
	return rows
}

// inBucket follows SemanticAnalyzer.genSamplePredicate.
func (b *binder) inBucket(node *syntax.TableRef, table *serde.Table, rows relation) value {
	sample, on := node.Sample, node.Sample.On
	if namesBuckets(sample, table.Buckets) {
		on = nil
		for _, name := range table.Buckets.Columns {
			on = append(on, &syntax.Column{Name: syntax.Name{Span: sample.Span, Text: name}})
		}
	} else if on == nil {
		b.check(SampleNeedsColumns, sample, diag.Errorf("%s has no buckets", table.FullName()).WithHint("Say what to sample by, as in ON rand()."))
	}
	// A view keeps the sample's text as it is.
	expansion := b.expansion
	b.expansion = nil
	rows.columns = slices.Clone(rows.columns)
	keys := b.bindAll(&scope{clause: "TABLESAMPLE", columns: aliased(rows, aliasOf(node)).columns}, on)
	b.expansion = expansion
	return test(hivefn.InBucket, bucketHash(table.Table, keys), literal(types.Int, int32(sample.Bucket-1)), literal(types.Int, int32(sample.OutOf)))
}

func aliasOf(node *syntax.TableRef) string {
	if node.Alias.Text != "" {
		return node.Alias.Text
	}
	return node.Name.Table
}

// namesBuckets reports whether a sample goes by the columns that a table is clustered by, in any order.
func namesBuckets(sample *syntax.Sample, buckets *catalog.Buckets) bool {
	if buckets == nil || sample.On == nil {
		return buckets != nil
	}
	return len(sample.On) == len(buckets.Columns) && !slices.ContainsFunc(sample.On, func(e syntax.Expr) bool {
		c, ok := e.(*syntax.Column)
		return !ok || !slices.Contains(buckets.Columns, c.Text)
	})
}

// BucketOfFile reads a name such as 000002_0_copy_1, and gives -1 for any other.
func BucketOfFile(uri string) int {
	digits, rest, found := strings.Cut(path.Base(uri), "_")
	bucket, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || found && (rest == "" || rest[0] < '0' || rest[0] > '9') {
		return -1
	}
	return int(bucket)
}

// sampleFiles follows SamplePruner, and keeps the files of a folder that may hold a sample's bucket.
// Hive 2 takes the nth file for the nth bucket, which is done here only if there is a file for each.
func (b *binder) sampleFiles(sample *syntax.Sample, table *serde.Table, files []format.Input) []format.Input {
	if sample == nil || sample.OutOf == 0 || !namesBuckets(sample, table.Buckets) || table.Transactional() {
		return files
	}
	count, byName := int64(table.Buckets.Count), b.has(release.SampleByFileName)
	if count%sample.OutOf != 0 && sample.OutOf%count != 0 || byName && table.Kind == catalog.Managed {
		return files
	}
	named := !slices.ContainsFunc(files, func(file format.Input) bool { return BucketOfFile(file.URI) < 0 })
	byPlace := !byName && len(files) == table.Buckets.Count
	if !named && !byPlace {
		return files
	}
	var kept []format.Input
	for bucket, file := range files {
		if !byPlace {
			bucket = BucketOfFile(file.URI)
		}
		if cycle := min(count, sample.OutOf); int64(bucket)%cycle == (sample.Bucket-1)%cycle {
			kept = append(kept, file)
		}
	}
	return kept
}

// splits cuts a scan's files, and keeps those that a sample by size takes.
func (b *binder) splits(sample *syntax.Sample, files []format.Input) []format.Split {
	if sample == nil || sample.Unit != syntax.SamplePercent && sample.Unit != syntax.SampleBytes {
		return format.Splits(files, splitBytes, b.combinesFiles())
	}
	if !b.fetched {
		return b.takeBytes(sample, format.Splits(files, blockBytes, true))
	}
	// FetchOperator samples each folder by itself.
	var kept []format.Split
	for rest := format.Splits(files, math.MaxInt64/2, true); len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].Partition == rest[0].Partition {
			count++
		}
		kept, rest = append(kept, b.takeBytes(sample, rest[:count])...), rest[count:]
	}
	return kept
}

// takeBytes takes splits, from the one that the seed picks, until they are large enough.
// A job reads all of the last one, and a fetch stops inside it.
func (b *binder) takeBytes(sample *syntax.Sample, splits []format.Split) (kept []format.Split) {
	wanted := sample.Amount
	if sample.Unit == syntax.SamplePercent {
		wanted = 0
		for _, split := range splits {
			wanted += float64(split.Length)
		}
		wanted = wanted * sample.Amount / 100
	}
	seed, _ := strconv.ParseUint(b.Settings.Property("hive.sample.seednumber"), 10, 31)
	for left := int64(min(wanted, math.MaxInt64/2)); len(kept) < len(splits) && (left > 0 || len(kept) == 0); {
		split := splits[(int(seed)+len(kept))%len(splits)]
		if split.Task = 0; b.fetched && left > 0 && left < split.Length && !isCompressed(split.File) {
			split.Length = left
		}
		kept, left = append(kept, split), left-split.Length
	}
	return kept
}

func isCompressed(uri string) bool {
	_, compressed := codec.ForName(uri)
	return compressed
}

// isFetched reports whether Hive would print a job's rows without running tasks.
func (b *binder) isFetched(job *Job) bool {
	conversion := strings.ToLower(b.Settings.Property("hive.fetch.task.conversion"))
	return job != nil && job.Files == nil && job.Parts == nil && !b.needsJob && (conversion == "" || conversion == "more")
}
