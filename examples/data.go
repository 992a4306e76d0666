package examples

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// data gathers the files that a generator makes. Its random numbers are the same on every run.
type data struct {
	*rand.Rand
	files map[string]*bytes.Buffer
}

// Data generates the files of the example's data/ folder.
func (e Example) Data() []File {
	d := &data{rand.New(rand.NewPCG(1, 2)), map[string]*bytes.Buffer{}}
	if e.generate != nil {
		e.generate(d)
	}
	var files []File
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		files = append(files, File{"data/" + name, d.files[name].Bytes()})
	}
	return files
}

// file returns the content of data/NAME so far, to write to.
func (d *data) file(name string) *bytes.Buffer {
	if d.files[name] == nil {
		d.files[name] = &bytes.Buffer{}
	}
	return d.files[name]
}

// line adds a line to data/NAME.
func (d *data) line(name, format string, args ...any) {
	fmt.Fprintf(d.file(name), format+"\n", args...)
}

// pick gives each choice the same chance.
func (d *data) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// favour picks the earlier choices more often.
func (d *data) favour(choices ...string) string {
	return choices[min(d.IntN(len(choices)), d.IntN(len(choices)))]
}
