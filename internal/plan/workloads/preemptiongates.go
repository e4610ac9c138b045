package workloads

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/plan/patch"
)

type gateState = v1beta2.PreemptionGateState

func findGate(states []gateState, name string) int {
	return slices.IndexFunc(states, func(state gateState) bool { return state.Name == name })
}

// preemptionGates gives each gate of the spec a state. The positions are their controllers',
// except in the write that shows an eviction, which closes all. A replacement's follow the running slice's too.
func (r *Reconciler) preemptionGates(have []gateState) (want []gateState) {
	if r.Desired.Finished().True {
		return have
	}
	evicts := !slices.Equal(r.Observed.Status.Evictions, r.Desired.Evictions())
	for _, gate := range r.Object.Spec.PreemptionGates {
		closed := gateState{Name: gate.Name, Position: v1beta2.PreemptionGateClosed, LastTransitionTime: patch.Time(r.Now)}
		switch i, inherited := findGate(have, gate.Name), r.inheritedPosition(gate.Name, have); {
		case inherited != nil && !evicts:
			want = append(want, *inherited)
		case i >= 0 && (!evicts || have[i].Position == closed.Position):
			want = append(want, have[i])
		case i >= 0 || r.State.Config.MultiKueue.OrchestratePreemption:
			want = append(want, closed)
		}
	}
	return want
}

// blockedOnGates is true only while it holds, since a manager gives this worker its turn on that word.
func (r *Reconciler) blockedOnGates(c *conditions) {
	const condition = api.ConditionBlockedOnPreemptionGates
	const ended = previously + "The Workload required preemption, but had a closed preemption gate"
	switch w := r.Desired; {
	case w.BlockedOnPreemptionGates():
		c.set(condition, events.Condition{True: true, Reason: "PreemptionGated", Since: r.Now}, explain.PreemptionGated(w))
	case c.find(condition) == nil:
	case w.Bucket != nil && w.Bucket.Wait == nil: // it is about to be tried
		c.keep(condition)
	case w.Evicted().True:
		c.set(condition, events.Condition{Reason: w.Evicted().Reason, Since: r.Now}, ended)
	case w.Admission() != nil:
		c.set(condition, events.Condition{Reason: "QuotaReserved", Since: r.Now}, ended)
	default:
		c.set(condition, events.Condition{Reason: "NotBlocked", Since: r.Now}, ended)
	}
}
