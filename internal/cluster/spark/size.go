package spark

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// conf has the settings that driver.py describes, without "spark.", and under "cores" those that the executors have now.
type conf map[string]string

const (
	megabyte = 1 << 20
	// leastOverhead is Spark's floor under an overhead that a factor gives.
	leastOverhead = 384 * megabyte
	leastBudget   = 64 * megabyte
	// budgetShare leaves the rest of a task's part of the overhead to the JVM, the Python worker and Go's collector.
	budgetShare = 0.7
	// unboundedExecutors is how many are planned for where dynamic allocation has no limit.
	unboundedExecutors = 50
)

func (c conf) number(name string, fallback int) int {
	if number, err := strconv.Atoi(strings.TrimSpace(c[name])); err == nil && number > 0 {
		return number
	}
	return fallback
}

// bytes reads a size, which is in MiB unless it has a unit. It gives 0 for none.
func (c conf) bytes(name string) float64 {
	text := strings.ToLower(strings.TrimSpace(c[name]))
	digits := strings.TrimRight(text, "bkmgtp")
	size, _ := strconv.ParseFloat(digits, 64)
	for range strings.IndexByte("bkmgtp", cmp.Or(text[len(digits):], "m")[0]) {
		size *= 1024
	}
	return size
}

// onOneMachine reports whether a master's executors see this machine's files.
func onOneMachine(master string) bool {
	return master == "local" || strings.HasPrefix(master, "local[") || strings.HasPrefix(master, "local-cluster[")
}

func (c conf) threads() int { return c.number("task.cpus", 1) }

// slots counts on the executors that have been asked for, since they may not have come yet.
func (c conf) slots() int {
	if tasks := c.number("default.parallelism", 0); tasks > 0 {
		return tasks
	}
	executors, cores := c.number("executor.instances", 0), c.number("executor.cores", 1)
	if strings.EqualFold(c["dynamicAllocation.enabled"], "true") {
		executors = c.number("dynamicAllocation.maxExecutors", unboundedExecutors)
	}
	if onOneMachine(c["master"]) {
		if _, err := fmt.Sscanf(strings.ReplaceAll(c["master"], " ", ""), "local-cluster[%d,%d,", &executors, &cores); err != nil {
			executors = 0
		}
	}
	return max(1, max(c.number("cores", 1), c.number("cores.max", 0), executors*cores)/c.threads())
}

// budget is the memory of one task. Tasks that run inside the driver's JVM share this machine's budget.
func (c conf) budget(local int64) int64 {
	if onOneMachine(c["master"]) && !strings.HasPrefix(c["master"], "local-cluster") {
		return max(leastBudget, local/int64(c.slots()))
	}
	overhead := c.bytes("executor.memoryOverhead")
	if overhead == 0 {
		factor, _ := strconv.ParseFloat(c["executor.memoryOverheadFactor"], 64)
		overhead = max(leastOverhead, factor*cmp.Or(c.bytes("executor.memory"), 1024*megabyte))
	}
	tasks := max(1, c.number("executor.cores", 1)/c.threads())
	return max(leastBudget, int64(budgetShare*overhead)/int64(tasks))
}
