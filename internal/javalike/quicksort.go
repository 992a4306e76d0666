package javalike

import (
	"cmp"
	"math/bits"
	"slices"
)

// Ranked is an item of the caller's, by its index, with the rank of its key.
type Ranked struct{ Index, Rank int32 }

// ShuffleSort orders items by rank, and leaves ties where Hadoop's QuickSort
// does when it sorts a map task's output. It does not follow that class into its heap sort.
func ShuffleSort(items []Ranked) { quicksort(items, 4*bits.Len(uint(len(items)-1))) }

func quicksort(items []Ranked, depth int) {
	const shortest = 13
	swap := func(i, j int) { items[i], items[j] = items[j], items[i] }
	for ; len(items) >= shortest && depth > 0; depth-- {
		middle, last := len(items)/2, len(items)-1
		for _, pair := range [...][2]int{{middle, 0}, {middle, last}, {0, last}} {
			if items[pair[0]].Rank > items[pair[1]].Rank {
				swap(pair[0], pair[1])
			}
		}
		// Items equal to the pivot gather in [0, left] and from right on, and then move to the middle.
		pivot, low, high, left, right := items[0].Rank, 0, len(items), 0, len(items)
		for {
			for low++; low < high && items[low].Rank <= pivot; low++ {
				if items[low].Rank == pivot {
					left++
					swap(left, low)
				}
			}
			for high--; high > low && items[high].Rank >= pivot; high-- {
				if items[high].Rank == pivot {
					right--
					swap(right, high)
				}
			}
			if low >= high {
				break
			}
			swap(low, high)
		}
		for high = low; left >= 0; left-- {
			low--
			swap(left, low)
		}
		for ; right < len(items); right, high = right+1, high+1 {
			swap(right, high)
		}
		quicksort(items[:low], depth-1)
		items = items[high:]
	}
	slices.SortStableFunc(items, func(a, b Ranked) int { return cmp.Compare(a.Rank, b.Rank) })
}
