package hivefn

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// Hive 2's bitmap indexes hold JavaEWAH's serialized form as a list of Int64: the size in bits, the number of words, the
// capacity of Java's buffer, the words, and the place of the last marker. A marker word tells of a run of words whose bits
// all equal its lowest, and then of the literal words that follow it.

const bitmapHeader, markerRunBits = 3, 32

func bitmapFunctions() []function.Scalar {
	return []function.Scalar{
		fallible("hive.ewah_bitmap_and", combineBitmaps(func(a, b int64) int64 { return a & b }, func(a, b int) int { return max(a, b) })),
		fallible("hive.ewah_bitmap_or", combineBitmaps(func(a, b int64) int64 { return a | b }, func(a, b int) int { return a + b })),
		fallible("hive.ewah_bitmap_empty", rowwise(func(args []*vector.Vector, row int, out *vector.Vector) error {
			r, err := readBitmap(args[0], row)
			word, count := r.peek()
			for ; count > 0 && word == 0; word, count = r.peek() {
				r.skip(count)
			}
			vector.Cells[bool](out)[row] = count == 0
			return err
		})),
	}
}

type bitmapReader struct {
	bits, fill, run, literals int64
	words                     []int64
}

func readBitmap(lists *vector.Vector, row int) (bitmapReader, error) {
	span := lists.Spans()[row]
	all := vector.Cells[int64](lists.Child(0))[span.Offset:span.End()]
	if len(all) <= bitmapHeader || all[1] != int64(len(all)-bitmapHeader-1) {
		return bitmapReader{}, diag.New(diag.BadData, "this array of %d numbers is not an EWAH bitmap", len(all))
	}
	return bitmapReader{bits: all[0], words: all[bitmapHeader : len(all)-1]}, nil
}

// peek returns the next word and how often it repeats, which is 0 at the end.
func (r *bitmapReader) peek() (word, count int64) {
	for ; r.run == 0 && len(r.words) > 0; r.words = r.words[1:] {
		marker := r.words[0]
		if r.literals > 0 {
			r.fill, r.run, r.literals = marker, 1, r.literals-1
		} else {
			r.fill, r.run, r.literals = -(marker & 1), int64(uint32(marker>>1)), int64(uint64(marker)>>(markerRunBits+1))
		}
	}
	return r.fill * min(r.run, 1), r.run
}

func (r *bitmapReader) skip(count int64) { r.run = max(r.run-count, 0) }

// combineBitmaps takes the bitmap that ends first to go on with zeros. Reserve gives Java's first capacity, from the two numbers of words.
func combineBitmaps(combine func(a, b int64) int64, reserve func(a, b int) int) maker {
	return rowwise(func(args []*vector.Vector, row int, out *vector.Vector) error {
		a, err := readBitmap(args[0], row)
		b, otherErr := readBitmap(args[1], row)
		capacity, words, marker := max(reserve(len(a.words), len(b.words)), 4), []int64{0}, 0
		for {
			x, first := a.peek()
			y, second := b.peek()
			word, count := combine(x, y), cmp.Or(min(first, second), first, second)
			if count == 0 {
				break
			}
			a.skip(count)
			b.skip(count)
			switch run := words[marker] >> 1; {
			case word != 0 && word != -1:
				words[marker] += 1 << (markerRunBits + 1)
				words = append(words, word)
			case run == 0 || run+count < 1<<markerRunBits && words[marker]&1 == word&1:
				words[marker] = (run+count)<<1 | word&1
			default:
				words, marker = append(words, count<<1|word&1), len(words)
			}
		}
		for capacity < len(words) {
			capacity *= 2
		}
		for _, number := range slices.Concat([]int64{max(a.bits, b.bits), int64(len(words)), int64(capacity)}, words, []int64{int64(marker)}) {
			at := listBuilder{out}.add(row)
			vector.Cells[int64](out.Child(0))[at] = number
		}
		return cmp.Or(err, otherErr)
	})
}
