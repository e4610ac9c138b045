package service

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets garbage grow as large as the live heap. Beyond maxGarbage that costs
// more memory than it saves time, so the share falls, down to leastPercent.
const maxGarbage, leastPercent = 384 << 20, 20

// TaperGarbage keeps a large heap from doubling between collections, unless GOGC is set.
func TaperGarbage() {
	if os.Getenv("GOGC") == "" {
		taper(struct{}{})
	}
}

func taper(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if percent := int(min(max(100*maxGarbage/max(live[0].Value.Uint64(), 1), leastPercent), 100)); percent != gcPercent {
		gcPercent = percent
		debug.SetGCPercent(percent) // it stops the world
	}
	runtime.AddCleanup(new(*byte), taper, struct{}{}) // after the next collection
}

var gcPercent = 100
