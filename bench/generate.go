package main

import (
	"bufio"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/bench/synthetic"
)

// table is one generated input. Line writes line i of it.
type table struct {
	name  string
	lines int
	line  func(w *bufio.Writer, r *rand.Rand, i int)
}

func tables(scale float64) []table {
	scaled := func(count float64) int { return max(int(count*scale), 1) }
	const vocabulary = 200_000
	users, customers := scaled(1e6), scaled(500_000)
	common := func(r *rand.Rand) string { return synthetic.Word(synthetic.Skewed(r, 1.1, vocabulary), 2, 10) }
	sentence := func(words int, draw func(*rand.Rand) string) func(*bufio.Writer, *rand.Rand, int) {
		return func(w *bufio.Writer, r *rand.Rand, _ int) {
			drawn := make([]string, words)
			for i := range drawn {
				drawn[i] = draw(r)
			}
			fmt.Fprintln(w, strings.Join(drawn, " "))
		}
	}
	return append(visitTables(scaled), []table{
		{"words", scaled(5.8e6), sentence(12, common)},
		{"clicks", scaled(10e6), func(w *bufio.Writer, r *rand.Rand, _ int) {
			fmt.Fprintf(w, "%d,www.%s.com,%d,%d,ref-%s\n", r.IntN(users), common(r), 1_500_000_000+r.IntN(100_000_000), r.IntN(100_000), synthetic.Word(r.Uint64N(vocabulary), 2, 10))
		}},
		{"users", users, func(w *bufio.Writer, r *rand.Rand, i int) {
			fmt.Fprintf(w, "%d,%s,%d,%s,%c\n", i, synthetic.Word(r.Uint64(), 2, 10), 5+r.IntN(70), synthetic.Word(r.Uint64N(200), 2, 10), "FM"[r.IntN(2)])
		}},
		{"terms", scaled(2.5e6), sentence(5, func(r *rand.Rand) string { return synthetic.Word(synthetic.Skewed(r, 1.01, 10e6), 20, 60) })},
		{"orders", scaled(2.4e6), func(w *bufio.Writer, r *rand.Rand, i int) { writeOrder(w, r, i, customers) }},
		{"customers", customers, func(w *bufio.Writer, r *rand.Rand, i int) {
			fmt.Fprintf(w, "%s\t%s\t%.2f\n", synthetic.Word(uint64(i), 36, 36), synthetic.Word(r.Uint64N(50), 5, 12), 1e4*r.Float64())
		}},
		{"sales", scaled(5e6), func(w *bufio.Writer, r *rand.Rand, i int) { writeSale(w, r, i, customers, common) }},
		{"quoted", scaled(5e6), func(w *bufio.Writer, r *rand.Rand, _ int) {
			fmt.Fprintf(w, `"%d","www.%s.com","%d","%d","%s"`+"\n", r.IntN(users), common(r), 1_500_000_000+r.IntN(100_000_000), r.IntN(100_000), remark(r, `""`))
		}},
		{"events", scaled(3e6), func(w *bufio.Writer, r *rand.Rand, _ int) {
			fmt.Fprintf(w, `{"user_id":%d,"url":"www.%s.com","moment":%d,"bytes":%d,"remark":"%s","device":{"system":"%s","width":%d}}`+"\n",
				r.IntN(users), common(r), 1_500_000_000+r.IntN(100_000_000), r.IntN(100_000), remark(r, `\"`), synthetic.Word(r.Uint64N(8), 3, 8), 300+r.IntN(2000))
		}},
		{"small", 100, func(w *bufio.Writer, r *rand.Rand, _ int) { fmt.Fprintf(w, "%s,%d\n", common(r), 5+r.IntN(70)) }},
	}...)
}

// remark is text that sometimes has a comma, and now and then quotes, spelled as given.
func remark(r *rand.Rand, quote string) string {
	first, second := synthetic.Word(r.Uint64N(1000), 2, 10), synthetic.Word(r.Uint64N(1000), 2, 10)
	switch chance := r.IntN(20); {
	case chance == 0:
		return first + " " + quote + second + quote
	case chance < 7:
		return first + ", " + second
	default:
		return first + " " + second
	}
}

// writeOrder writes 30 fields, among them a long key that is nearly unique and a double with all its digits.
func writeOrder(w *bufio.Writer, r *rand.Rand, id, customers int) {
	fmt.Fprintf(w, "%d\t%s\thttps://shop.example/%s\t%s\t%.2f\t%.3f\t%d", id, synthetic.Word(r.Uint64N(uint64(customers)), 36, 36),
		synthetic.Word(r.Uint64N(uint64(20*customers)), 20, 50), synthetic.Word(r.Uint64N(40), 2, 2), 1000*r.Float64(), r.Float64(), 1+r.IntN(9))
	for column := 7; column < 29; column++ {
		switch column % 4 {
		case 1:
			fmt.Fprintf(w, "\t%s", synthetic.Word(r.Uint64N(100), 1, 4))
		case 3:
			fmt.Fprintf(w, "\t%.1f", 10*r.Float64())
		default:
			fmt.Fprintf(w, "\t%d", r.IntN(100))
		}
	}
	fmt.Fprintf(w, "\t%v\n", 1+r.ExpFloat64())
}

// writeSale writes a row of a fact table. A tenth of the discounts are null, and notes need quoting in CSV.
func writeSale(w *bufio.Writer, r *rand.Rand, id, customers int, common func(*rand.Rand) string) {
	day, discount := time.Date(2020, 1, 1+r.IntN(4*365), 0, 0, 0, 0, time.UTC), ""
	if r.IntN(10) > 0 {
		discount = fmt.Sprintf("%.4f", r.Float64()/2)
	}
	fmt.Fprintf(w, "%d\t%s\t%s\t%s\t%d\t%.2f\t%s\t%s, %s %s %s\n", id, day.Format(time.DateOnly), synthetic.Word(r.Uint64N(uint64(customers)), 12, 20),
		synthetic.Word(synthetic.Skewed(r, 1.1, 40), 5, 12), 1+r.IntN(9), 1000*r.Float64(), discount, common(r), common(r), common(r), common(r))
}

// generate writes DATA/TABLE/data.txt for each table that is missing, and then the other formats.
func (h *harness) generate(scale float64, chosen []job) error {
	var wanted []table
	needsText := slices.ContainsFunc(chosen, func(j job) bool {
		return j.function == nil && j.set != mapReduceSet && j.set != largeSet && j.set != nestedSet
	})
	if needsText {
		wanted = tables(scale)
	}
	if slices.ContainsFunc(chosen, func(j job) bool { return j.set == mapReduceSet }) {
		wanted = append(wanted, mapReduceTables(scale)...)
	}
	if slices.ContainsFunc(chosen, func(j job) bool { return j.set == largeSet }) {
		wanted = append(wanted, largeTables(scale)...)
	}
	if slices.ContainsFunc(chosen, func(j job) bool { return j.set == nestedSet }) {
		wanted = append(wanted, nestedTables(scale)...)
	}
	for _, t := range wanted {
		path := filepath.Join(h.data, t.name, "data.txt")
		if _, err := os.Stat(path); err == nil {
			continue
		}
		fmt.Fprintln(os.Stderr, "generating", path)
		if err := t.write(path); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(chosen, func(j job) bool { return j.function != nil }) {
		if err := h.generateSamples(scale); err != nil {
			return err
		}
	}
	if !needsText {
		return nil
	}
	return h.generateFormats()
}

func (t table) write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// Jobs skip a name that starts with an underscore, should this be interrupted.
	file, err := os.Create(filepath.Join(filepath.Dir(path), "_unfinished"))
	if err != nil {
		return err
	}
	seed := fnv.New64()
	seed.Write([]byte(t.name))
	w, r := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(seed.Sum64(), 0))
	for i := range t.lines {
		t.line(w, r, i)
	}
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
