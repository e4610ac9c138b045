package framework

import (
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/jobs"
)

// readDeadline is for a kind whose operator fails the whole job after activeDeadlineSeconds. A JobSet has
// no such field: each of its Jobs has a clock of its own, and may start late or again.
func (r *reading) readDeadline(parent config.Path) {
	if seconds := typed[int64](r.root.lenient().at(parent).key("activeDeadlineSeconds")); seconds > 0 {
		r.progress.DeadlineSeconds = jobs.DeadlineSeconds(seconds)
	}
}
