package plan

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
)

// ConditionUnplaced is true on a Workload whose delayed placement fails.
const ConditionUnplaced = "WaitingForPlacement"

const unplacedReason = "SecondPassFailed"

// encoded is the admission that one version of a Workload's object should show for a
// reservation. It is kept, since a topology assignment may have 10,000 nodes.
type encoded struct {
	of        *events.Admission
	admission *v1beta2.Admission
	news      []Event
}

// withTopologyAssignments returns an admission with the reservation's topology assignments. That is the same
// admission if it has them, in whatever encoding.
func (u *unit) withTopologyAssignments(admission *v1beta2.Admission, shown *events.Admission) *encoded {
	e := &encoded{of: u.w.Admission, admission: admission}
	for i := range u.w.Admission.PodSets {
		a, have := &u.w.Admission.PodSets[i], admission.PodSetAssignments[i]
		want, old := have, &events.TopologyAssignment{}
		if shown != nil && shown.PodSets[i].Topology != nil {
			old = shown.PodSets[i].Topology
		}
		switch {
		case a.Topology == nil && u.w.Adopted:
			continue
		case a.Topology == nil || len(a.Topology.Domains) == 0:
			want.TopologyAssignment = nil
		case !slices.Equal(old.Levels, a.Topology.Levels) || !slices.Equal(old.Domains, a.Topology.Domains):
			want.TopologyAssignment = conversion.TopologyAssignment(a.Topology)
			e.news = append(e.news, u.replaced(a, old)...)
		}
		switch {
		case a.Delayed && a.Topology == nil:
			want.DelayedTopologyRequest = v1beta2.DelayedTopologyRequestPending
		case a.Delayed:
			want.DelayedTopologyRequest = v1beta2.DelayedTopologyRequestReady
		case !u.w.Adopted:
			want.DelayedTopologyRequest = ""
		}
		if want.TopologyAssignment == have.TopologyAssignment && want.DelayedTopologyRequest == have.DelayedTopologyRequest {
			continue
		}
		if e.admission == admission {
			e.admission = &v1beta2.Admission{ClusterQueue: admission.ClusterQueue, PodSetAssignments: slices.Clone(admission.PodSetAssignments)}
		}
		e.admission.PodSetAssignments[i] = want
	}
	return e
}

// replaced tells of places that have moved. Those that were only given back are no news.
func (u *unit) replaced(a *events.PodSetAssignment, old *events.TopologyAssignment) []Event {
	if len(old.Domains) == 0 {
		return nil
	}
	lost, gained := beyond(old.Domains, a.Topology.Domains), beyond(a.Topology.Domains, old.Domains)
	if lost == nil || gained == nil {
		return nil
	}
	return u.events(false, "NodeReplaced", "Pod set "+a.Name+" has lost "+explain.Places(lost)+" to a node failure, and gets "+explain.Places(gained)+" instead")
}

// beyond returns the places of a that b lacks.
func beyond(a, b events.Domains) (more events.Domains) {
	counts := make(map[string]int32, len(b))
	for _, d := range b {
		counts[d.Path] = d.Count
	}
	for _, d := range a {
		d.Count -= counts[d.Path]
		if d.Count > 0 {
			more = append(more, d)
		}
	}
	return more
}
