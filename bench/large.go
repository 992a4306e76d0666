package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/bench/synthetic"
)

// largeSet is the set of jobs whose rows do not fit in the memory that they are given.
const largeSet = "large"

// memoryCap is in megabytes.
const memoryCap = 512

// largeTables is 5 GB of entries. Each has its own id, names another as its parent, and is in one of a million accounts.
func largeTables(scale float64) []table {
	rows := max(int(50e6*scale), 1)
	words := make([]string, 100_000)
	for i := range words {
		words[i] = synthetic.Word(uint64(i), 4, 12)
	}
	// A prime multiplier scatters the ids, and keeps them distinct.
	id := func(row int) int64 { return int64(row) * 2_654_435_761 % (1 << 40) }
	return []table{{"ledger", rows, func(w *bufio.Writer, r *rand.Rand, i int) {
		line := w.AvailableBuffer()
		for _, number := range []int64{id(i), id(r.IntN(rows)), r.Int64N(1e6), 1_500_000_000 + r.Int64N(1e8), r.Int64N(100_000)} {
			line = append(strconv.AppendInt(line, number, 10), '\t')
		}
		for range 5 {
			line = append(append(line, words[r.IntN(len(words))]...), ' ')
		}
		// The error comes with Flush.
		_, _ = w.Write(append(append(line, words[r.IntN(1000)][:4]...), '\n'))
	}}}
}

// largeContenders has DuckDB and sengi under the cap, and then sengi with no cap, on all threads and on one.
func (h *harness) largeContenders(j job) []contender {
	peer := h.duckDB(fmt.Sprintf("SET memory_limit = '%dMiB'; SET temp_directory = '%s';\n%s%s",
		memoryCap, filepath.Join(h.scratch, "spill"), script("ledger.sql"), j.script(".sql")))
	own := h.hive(j.script(".hql"))
	if pig := j.script(".pig"); pig != "" {
		own = h.pig(script("ledger.pig") + pig)
	}
	variant := func(name string, env ...string) contender {
		return contender{name: own.name + ", " + name, own: true, once: true, command: slices.Concat([]string{"env"}, env, own.command)}
	}
	peer.once = true
	return []contender{peer, variant(fmt.Sprint(memoryCap, " MB"), fmt.Sprintf("SENGI_MEMORY=%dMB", memoryCap)), variant("no cap"), variant("one thread", "SENGI_THREADS=1")}
}
