package lease

import coordinationv1 "k8s.io/api/coordination/v1"

// StageAnnotation holds the Stage. It is on Kueue's Lease, which Docket reads before it acts anyway.
const StageAnnotation = "docket-queue.github.io/switch"

// Stage is what `docket migrate` lets Docket do. It is empty outside a switch.
type Stage string

// The way from Kueue is Standby, Joining and none. The way back is Draining and Yielded.
const (
	// Standby lets Docket install one webhook, which only shows that the API server reaches it.
	Standby Stage = "Standby"
	// Joining lets Docket install its webhooks beside Kueue, and take over once Kueue's Lease is free.
	Joining Stage = "Joining"
	// Draining has Docket log no new facts, so that the actuator can finish its writes.
	Draining Stage = "Draining"
	// Yielded lets Docket do nothing but answer the calls of its webhooks.
	Yielded Stage = "Yielded"
)

// StageOf takes nil for a Lease that is absent.
func StageOf(kueue *coordinationv1.Lease) Stage {
	if kueue == nil {
		return ""
	}
	return Stage(kueue.Annotations[StageAnnotation])
}

// KeepsForKueue reports whether the cluster is Kueue's even while Kueue does not run, as during its restart.
func (s Stage) KeepsForKueue() bool { return s == Standby || s == Yielded }
