package ledger

import (
	"slices"
	"strconv"

	"github.com/docket-queue/docket/events"
)

// ClosedPreemptionGates returns the gates that keep a Workload from preempting, or nil.
// An eviction closes them all, also before the Workload's object shows that.
func (w *Workload) ClosedPreemptionGates() (names []string) {
	if w.Object == nil {
		return nil
	}
	o := w.Object.Workload
	for _, gate := range o.PreemptionGates {
		if !gate.Open || Evictions(w.Evictions()) > Evictions(o.Status.Evictions) {
			names = append(names, gate.Name)
		}
	}
	return names
}

// BlockedOnPreemptionGates reports whether a Workload was last found to have victims, and a closed gate.
func (w *Workload) BlockedOnPreemptionGates() bool {
	reason := w.TopologyFailure()
	if !w.KeepsQuota() {
		if w.Bucket == nil || (w.Queue.ClusterQueue.Strict() && w.Bucket.Head().Workload != w) {
			return false
		}
		reason = w.Bucket.Wait
	}
	return reason != nil && reason.Cause == events.WaitPreemptionGate
}

// gatedKey keeps Workloads with a closed gate in buckets of their own, so that equal ones without still
// preempt. Each priority has one, since a manager opens a gate on the word that there are victims.
func (w *Workload) gatedKey() string {
	if w.ClosedPreemptionGates() == nil {
		return ""
	}
	return "/gated at " + strconv.FormatInt(w.EffectivePriority(), 10)
}

// MayPreemptOn reports whether the gate of a Workload's copy on a worker is to be open.
func (w *Workload) MayPreemptOn(worker string) bool {
	return w.Status != nil && slices.Contains(w.Status.OpenGates, worker)
}

func (s *State) openPreemptionGate(w *Workload, d *events.OpenPreemptionGate) {
	w.Status.OpenGates = append(slices.Clip(w.Status.OpenGates), d.Worker)
	w.Status.GateOpenedAt = s.Now
}
