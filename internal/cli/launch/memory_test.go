package launch

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheMemoryLimitFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	awaitLimit := func(what string, holds func(limit int64) bool) {
		t.Helper()
		for range 500 {
			runtime.GC()
			if holds(debug.SetMemoryLimit(-1)) {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("the limit is %d, and not %s", debug.SetMemoryLimit(-1), what)
	}
	limitMemory()
	// Pages that are never written take no real memory.
	held := make([]byte, 2*softMemoryLimit)
	awaitLimit("above the live heap", func(limit int64) bool { return limit > 2*softMemoryLimit && limit < 3*softMemoryLimit })
	runtime.KeepAlive(held)
	awaitLimit("back at its least", func(limit int64) bool { return limit == softMemoryLimit })
}

func TestThePaceOfALaunchEndsWithTheFirstCollection(t *testing.T) {
	t.Setenv("GOGC", "")
	before := debug.SetGCPercent(800)
	t.Cleanup(func() { debug.SetGCPercent(before) })
	paceCollections()
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for range 500 {
		runtime.GC()
		metrics.Read(percent)
		if percent[0].Value.Uint64() == gcPercent {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("the pace is still %d%%", percent[0].Value.Uint64())
}
