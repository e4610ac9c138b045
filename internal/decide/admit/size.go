package admit

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/topology"
)

// These two let any one step fit in what a full cycle leaves of a message.
const (
	// maxReserveBytes is reached only by thousands of resources with very long names.
	maxReserveBytes = 192 << 10
	// maxVictims bounds one claim. A Workload that needs more waits.
	maxVictims = 16_384
)

const perItem, perName, perID = 48, 320, 9

// Size returns an upper bound on a decision's encoded size. It does not ask the
// encoder, whose output may change while the policy stays the same.
func Size(d *events.Decision) int {
	size := perItem
	switch {
	case d.Reserve != nil:
		size += reserveSize(d.Reserve.ClusterQueue, d.Reserve.PodSets) + layoutsSize(d.Reserve.PodSets)
	case d.Preempt != nil:
		size += reserveSize(d.Preempt.Reserve.ClusterQueue, d.Preempt.Reserve.PodSets) + layoutsSize(d.Preempt.Reserve.PodSets)
		size += len(d.Preempt.Victims)*perItem + victimCount(d.Preempt)*perID
	case d.Wait != nil:
		size += len(d.Wait.ClusterQueue) + len(d.Wait.PodSet) + len(d.Wait.Resource) + perItem
		for _, m := range d.Wait.Misfits {
			size += perItem + len(m.Flavor) + len(m.Name) + len(m.For)
		}
		for _, f := range d.Wait.Faults {
			size += perItem + len(f.Names)*perName
		}
	case d.Hold != nil:
		size += 2*perItem + len(d.Hold.Job) + len(d.Hold.Kind) + len(d.Hold.Name)
	case d.Sample != nil:
		size += len(d.Sample.LocalQueue)
		for _, q := range d.Sample.Consumed {
			size += perItem + len(q.Resource)
		}
	case d.Evict != nil:
		size += len(d.Evict.Reason) + len(d.Evict.Cause) + len(d.Evict.Rule) + (len(d.Evict.Checks)+len(d.Evict.Nodes))*perName
	case d.Relocate != nil:
		size += len(d.Relocate.Nodes) * perName
		for _, move := range d.Relocate.PodSets {
			size += perName + layoutSize(move.Layout) + layoutSize(&events.Layout{Domains: move.Vacate})
		}
	case d.Unplaced != nil:
		size += 6 * perName
	case d.Nominate != nil:
		size += len(d.Nominate.Workers) * perName
	case d.Judge != nil:
		size += 2 * perName
		for _, selector := range d.Judge.NodeSelectors {
			size += len(selector.Labels) * 2 * perName
		}
	case d.Place != nil, d.Deactivate != nil:
		size += 4 * perName
	case d.Admit == nil && d.Unclaim == nil:
		size += perName
	}
	return size
}

func reserveSize(clusterQueue string, podSets []events.Assignment) int {
	size := len(clusterQueue)
	for _, a := range podSets {
		size += perItem + len(a.Name)
		for _, c := range a.Charges {
			size += perItem + len(c.Flavor) + len(c.Resource)
		}
	}
	return size
}

// layoutSize does not count on packing, which depends on how names are spelled.
func layoutSize(l *events.Layout) (size int) {
	if l == nil {
		return 0
	}
	for _, d := range l.Domains {
		size += len(d.Path) + perID
	}
	return size + (2+len(l.Levels)+len(l.PerPod))*perName
}

func layoutsSize(podSets []events.Assignment) (size int) {
	for _, a := range podSets {
		size += layoutSize(a.Layout)
	}
	return size
}

// recordableLayouts reports whether a reservation is within its bound with its layouts, too.
func recordableLayouts(podSets []events.Assignment) bool {
	if size := layoutsSize(podSets); size == 0 || size+reserveSize("", podSets) <= maxReserveBytes {
		return true
	}
	layouts := make([]*events.Layout, len(podSets))
	for i, a := range podSets {
		layouts[i] = a.Layout
	}
	return reserveSize("", podSets) <= maxReserveBytes/32 && topology.Recordable(layouts...)
}

func victimCount(claim *events.Preempt) (n int) {
	for _, group := range claim.Victims {
		n += len(group.IDs)
	}
	return n
}
