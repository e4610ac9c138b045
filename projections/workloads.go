package projections

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Phase is where a Workload is in its life.
type Phase string

// The phases. A Workload that has stopped after an eviction is Pending again.
const (
	Pending  Phase = "Pending"  // it has no quota
	Reserved Phase = "Reserved" // it has quota, but may not start yet
	Admitted Phase = "Admitted" // its job is to run
	Stopping Phase = "Stopping" // its job is to stop
	Finished Phase = "Finished" // it will never run again
)

// Workload is one claim on quota.
type Workload struct {
	Namespace, Name string
	// Job is the name of its job, or empty if it has none or that is gone.
	Job        string
	LocalQueue string
	// ClusterQueue is where it has quota, or else where its LocalQueue leads.
	ClusterQueue string
	Priority     int32
	Phase        Phase
	// Message says why it is Pending, Stopping or Finished, once that is known.
	Message string
	// Charges is the quota that it holds now, by flavor and resource.
	Charges []events.Charge
}

// Workloads returns a namespace's Workloads, or all if that is empty, in order
// of arrival. A finished one stays until it is deleted from the cluster.
func (s *State) Workloads(namespace string) []Workload {
	state := s.fold.State
	var workloads []Workload
	for _, id := range slices.Sorted(maps.Keys(state.Workloads)) {
		if w := state.Workloads[id]; namespace == "" || w.Namespace == namespace {
			workloads = append(workloads, workload(state, w))
		}
	}
	return workloads
}

func workload(s *ledger.State, w *ledger.Workload) Workload {
	phase, message := phaseOf(s, w)
	view := Workload{
		Namespace: w.Namespace, Name: w.Name, LocalQueue: w.Spec.Queue, ClusterQueue: w.Queue.ClusterQueue.Name,
		Priority: w.Priority, Phase: phase, Message: explain.Clean(message, maxMessage), Charges: charges(w),
	}
	if w.Job != nil {
		view.Job = w.Job.Name
	}
	if w.Admission != nil {
		view.ClusterQueue = w.Admission.ClusterQueue
	}
	return view
}

func phaseOf(s *ledger.State, w *ledger.Workload) (Phase, string) {
	switch {
	case w.Finished.True:
		return Finished, explain.Finish(events.FinishReason(w.Finished.Reason), w.Conflict)
	case w.Discarded != "" && w.Charged():
		return Stopping, explain.Discard(w.Discarded)
	case w.Discarded != "":
		return Finished, explain.Discard(w.Discarded)
	case w.Admission == nil:
		return Pending, explain.Visibility(nil).Waiting(s, w).Message
	case w.Evicted.True:
		return Stopping, explain.Visibility(nil).Evicted(w)
	case w.Admitted.True:
		return Admitted, ""
	}
	return Reserved, ""
}

// charges sums over the pod sets.
func charges(w *ledger.Workload) []events.Charge {
	totals := map[quota.FlavorResource]quota.Amount{}
	for _, use := range w.Uses() {
		totals[use.FlavorResource] = totals[use.FlavorResource].Add(use.Amount)
	}
	var charges []events.Charge
	for pair, total := range totals {
		charges = append(charges, events.Charge{Flavor: pair.Flavor, Resource: pair.Resource, Amount: total.Int64()})
	}
	slices.SortFunc(charges, func(a, b events.Charge) int {
		return cmp.Or(cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Resource, b.Resource))
	})
	return charges
}
