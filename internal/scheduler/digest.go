package scheduler

import (
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
)

// digestEvery is how often a cycle has a digest of the state, if there are cycles.
const digestEvery = 10 * time.Second

// addDigest gives the last cycle a digest if one is due, as for the first of a term.
func (t *term) addDigest() {
	if time.Since(t.lastDigest) < digestEvery {
		return
	}
	t.lastDigest = time.Now()
	turn := uint64(t.lastDigest.UnixNano() / int64(digestEvery))
	t.fold.AddDigest(&t.last.Cycle, turn, fold.PartEntries)
}
