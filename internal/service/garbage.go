package service

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets garbage grow as large as the live heap. Beyond maxGarbage that costs
// more memory than it saves time, so the share falls. From largeHeap on it is
// leastPercent, which keeps a million Workloads within 2 GiB.
const maxGarbage, largeHeap, leastPercent = 384 << 20, 1 << 30, 15

// TaperGarbage keeps a large heap from doubling between collections, unless GOGC is set.
func TaperGarbage() {
	if os.Getenv("GOGC") == "" {
		taper(struct{}{})
	}
}

func taper(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := leastPercent
	if heap := live[0].Value.Uint64(); heap < largeHeap {
		percent = int(100 * maxGarbage / max(heap, maxGarbage))
	}
	if percent != gcPercent {
		gcPercent = percent
		debug.SetGCPercent(percent) // it stops the world
	}
	runtime.AddCleanup(new(*byte), taper, struct{}{}) // after the next collection
}

var gcPercent = 100
