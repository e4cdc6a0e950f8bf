package launch

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// softMemoryLimit is where the collector starts to work harder. Few runs come near it.
const softMemoryLimit = 256 << 20

// gcPercent is twice Go's own. The process is short-lived and its heap small, so that costs little memory.
const gcPercent = 200

// paceCollections takes effect after the next collection, which the package warmup has put off.
func paceCollections() {
	if os.Getenv("GOGC") != "" {
		return
	}
	afterCollection(func() { debug.SetGCPercent(gcPercent) })
}

// limitMemory keeps the copies of a large body from piling up as garbage. The limit is set anew
// after each collection: a fixed one would have a run that needs more collect without pause.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") != "" || os.Getenv("GOGC") != "" {
		return
	}
	followLiveHeap()
}

func followLiveHeap() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	live := int64(samples[0].Value.Uint64())
	debug.SetMemoryLimit(max(softMemoryLimit, live+live/4))
	afterCollection(followLiveHeap)
}

func afterCollection(run func()) {
	// The next collection frees this object. It holds a pointer, so it shares its memory with no other.
	runtime.AddCleanup(new(*byte), func(struct{}) { run() }, struct{}{})
}
