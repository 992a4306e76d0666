package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheCollectorsPaceFollowsTheHeap(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(usualPercent))
	reaches := func(want uint64) {
		t.Helper()
		now := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 5000 {
			runtime.GC()
			if metrics.Read(now); now[0].Value.Uint64() == want {
				return
			}
			time.Sleep(time.Millisecond)
		}
		t.Fatalf("the percentage is %d, and not %d", now[0].Value.Uint64(), want)
	}
	CollectSmallHeapsRarely()
	large := make([]byte, garbageFloor)
	reaches(usualPercent)
	runtime.KeepAlive(large)
	reaches(mostPercent)
}
