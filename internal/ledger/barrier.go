package ledger

// QueueBarrier is why a Workload is not in its queue.
type QueueBarrier uint8

// The barriers, in the order in which they are reported.
const (
	NoBarrier              QueueBarrier = iota
	BarrierNotPending                   // it has quota, or has ended
	BarrierSetAside                     // the scheduler has failed on it
	BarrierInactive                     // it is deactivated
	BarrierOnHold                       // its job or its own controller needs no quota for now
	BarrierMissingPods                  // some of its group's pods have to be replaced
	BarrierGated                        // the annotation admission-gated-by
	BarrierOverMaxRunTime               // see [Workload.ExceedsMaxRunTime]
	BarrierBackoff                      // it waits to be requeued after an eviction
	BarrierCheck                        // see [Workload.BlockingCheck]
	BarrierKindUnserved                 // its job's kind cannot be watched
	BarrierJobNotSeen                   // see [State.AwaitsJob]
	BarrierJobNotStopped                // its job is going, or has yet to be suspended and restored
	BarrierReleaseNotShown              // its object has yet to show its last release
)

// NotQueued returns the first thing that keeps a Workload out of its queue, or NoBarrier.
func (s *State) NotQueued(w *Workload) QueueBarrier {
	switch {
	case w.Admission() != nil || w.Ended():
		return BarrierNotPending
	case w.Aside() != "":
		return BarrierSetAside
	case w.Inactive():
		return BarrierInactive
	case w.OnHold():
		return BarrierOnHold
	case w.NeedsReplacementPods():
		return BarrierMissingPods
	case w.Spec.GatedBy != "":
		return BarrierGated
	case w.ExceedsMaxRunTime():
		return BarrierOverMaxRunTime
	case w.AwaitsRequeue():
		return BarrierBackoff
	case w.BlockingCheck() != nil:
		return BarrierCheck
	case s.kindDequeued(w):
		return BarrierKindUnserved
	case s.AwaitsJob(w):
		return BarrierJobNotSeen
	case w.JobUID != "" && (JobGone(w.Job) || (!CleanlySuspended(w.Job.Job) && !s.Config.Observing)): // Kueue does not look
		return BarrierJobNotStopped
	case w.Releasing():
		return BarrierReleaseNotShown
	}
	return NoBarrier
}
