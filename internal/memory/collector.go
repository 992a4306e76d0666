package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// garbageFloor is how much may be allocated between two collections of a small heap. With Go's
	// own 3 MB or so, a run of small queries spends a third of its time collecting.
	garbageFloor = 16 << 20
	// Go's least heap is 4 MB at usualPercent, and grows with the percentage.
	usualPercent, mostPercent = 100, 400
)

// CollectSmallHeapsRarely paces the whole process's collector, until something else sets its percentage.
// A heap above garbageFloor is collected as usual.
func CollectSmallHeapsRarely() {
	debug.SetGCPercent(mostPercent)
	paceAfterCollection(mostPercent)
}

func paceAfterCollection(percent int) {
	// A pointer is never allocated together with other values, so the next collection frees it.
	runtime.AddCleanup(new(*int), func(percent int) {
		now := []metrics.Sample{{Name: "/gc/gogc:percent"}, {Name: "/gc/heap/live:bytes"}}
		if metrics.Read(now); now[0].Value.Uint64() != uint64(percent) {
			return
		}
		next := percentFor(now[1].Value.Uint64())
		if next != percent {
			debug.SetGCPercent(next)
		}
		paceAfterCollection(next)
	}, percent)
}

// percentFor goes in whole steps, since each change stops the world.
func percentFor(live uint64) int {
	return min(max(int(garbageFloor/max(live, 1)), 1)*usualPercent, mostPercent)
}
