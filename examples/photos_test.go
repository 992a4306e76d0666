package examples

import (
	"bytes"
	"fmt"
	"image/png"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestPhotos(t *testing.T) {
	c := copyOut(t, "photos")
	blues := map[string]int{}
	for _, file := range c.example.Data() {
		picture, err := png.Decode(bytes.NewReader(file.Content))
		if c.check(err); picture.Bounds().Dx() > 64 {
			continue
		}
		sum := 0.0
		for i := range 64 * 64 {
			_, _, blue, _ := picture.At(i%64, i/64).RGBA()
			sum += float64(blue >> 8)
		}
		blues[path.Base(file.Path)] = int(math.Round(sum / (64 * 64)))
	}
	names := slices.Sorted(maps.Keys(blues))
	slices.SortStableFunc(names, func(a, b string) int { return blues[b] - blues[a] })
	var want strings.Builder
	for _, name := range names[:3] {
		fmt.Fprintf(&want, "(%s,%d)\n", name, blues[name])
	}
	// The generator made these two pairs, and drew all else at random.
	const copies = "1 mosaic05.png\n1 poster05.png\n2 mosaic10.png\n2 poster10.png\n"
	for range 2 {
		c.same(c.job(), "The bluest:\n"+want.String()+"Copies:\n"+copies)
	}
}
