package reconcile

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

// Blockage tells of the writes that a Workload or job waits for.
type Blockage struct {
	// Outstanding means that there is such a write.
	Outstanding bool
	// Reason and Message are for the condition WriteBlocked. They are empty unless the write has failed.
	Reason, Message string
}

// Failed reports whether the last attempt at one of the writes went wrong.
func (b Blockage) Failed() bool { return b.Reason != "" }

// Blockage returns the first failure among a key's writes, of which any may be nil.
func (e *Env) Blockage(key events.UID, writes ...*apiwrite.Write) Blockage {
	var b Blockage
	for _, w := range writes {
		if w == nil {
			continue
		}
		b.Outstanding = true
		switch failure := e.Failure(key, w); {
		case failure == nil:
			continue
		case failure.Undone:
			b.Reason = "Undone"
			b.Message = "Docket cannot " + w.Doing + ": the write is accepted, but " + cmp.Or(w.IfUndone, "it has no effect") +
				". Look for a mutating webhook or another controller that changes it back. Docket keeps trying"
		default:
			b.Reason = "Refused"
			b.Message = "Docket cannot " + w.Doing + ", and keeps trying: " + failure.Message
		}
		return b
	}
	return b
}
