package hive

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/plan"
)

// This file decides how many files a write leaves, where no buckets do.

// onTez reports whether a script has asked for that engine, whose tasks leave no empty files.
func (b *binder) onTez() bool {
	return strings.EqualFold(b.Settings.Property("hive.execution.engine"), "tez")
}

// combinesFiles reports whether small files share a map task.
func (b *binder) combinesFiles() bool {
	class := b.Settings.Property("hive.input.format")
	return b.onTez() || !strings.HasSuffix(class, ".HiveInputFormat") && !strings.HasSuffix(class, ".BucketizedHiveInputFormat")
}

// mergeSmallFiles gives a small result one task, since Hive's second job would join the files. It reports whether that job would run.
func (b *binder) mergeSmallFiles(result *relation) bool {
	severalTasks, shuffles := false, false
	plan.Walk(&plan.Plan{Sinks: []*plan.Write{{Input: result.node}}}, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Union:
			severalTasks = true
		case *plan.Scan:
			severalTasks = severalTasks || slices.ContainsFunc(node.Splits, func(split format.Split) bool { return split.Task > 0 })
		case *plan.Exchange:
			severalTasks, shuffles = severalTasks || node.Count > 1, true
		case *plan.Aggregate, *plan.Sort, *plan.Limit:
			shuffles = true
		case *plan.Join:
			shuffles = shuffles || strings.EqualFold(b.Settings.Property("hive.auto.convert.join"), "false")
		}
	})
	merges := !strings.EqualFold(b.Settings.Property("hive.merge.mapfiles"), "false")
	if b.onTez() {
		merges = b.flag("hive.merge.tezfiles")
	} else if shuffles {
		merges = b.flag("hive.merge.mapredfiles")
	}
	small, _ := strconv.ParseInt(b.Settings.Property("hive.merge.smallfiles.avgsize"), 10, 64)
	if !merges || result.bytes >= cmp.Or(small, 16_000_000) {
		return false
	}
	if severalTasks {
		result.node = &plan.Limit{Input: result.node, Count: math.MaxInt64}
	}
	reducers, _ := strconv.Atoi(b.Settings.Property(Reducers))
	return severalTasks || shuffles && reducers > 1
}
