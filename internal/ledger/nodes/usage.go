package nodes

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// LeafUsage is what is assigned to one hostname, which all flavors share, or else
// to one leaf of one flavor's tree.
type LeafUsage struct {
	Used      [2]Vector // by quota.Basis
	Workloads map[events.WorkloadID]struct{}
	Leaves    []*Domain // in the trees that are built

	key leafKey
}

// leafKey has no flavor if the path is a hostname.
type leafKey struct{ flavor, path string }

// Path returns the leaf's path, as a topology assignment has it.
func (u *LeafUsage) Path() string { return u.key.path }

// DomainAssignment is a Workload's pods of one pod set on one leaf.
type DomainAssignment struct {
	*LeafUsage
	Pods     int32
	Topology *events.TopologyAssignment
}

// Charge is what one Workload takes of the nodes. The zero value takes nothing.
type Charge struct {
	Admission *events.Admission
	// These say under which quota.Basis it counts.
	Current, AfterPreemptions bool
}

// Assignment is a Charge that an Index has booked.
type Assignment struct {
	Charge
	Domains []DomainAssignment
}

// ByHostname reports whether a topology assignment names nodes.
func ByHostname(t *events.TopologyAssignment) bool {
	return t != nil && len(t.Levels) == 1 && t.Levels[0] == events.HostnameLabel
}

// Assign books the topology assignments of a Workload. Their nodes need not exist.
func (x *Index) Assign(id events.WorkloadID, charge Charge) Assignment {
	a := Assignment{Charge: charge}
	if charge.Admission == nil {
		return a
	}
	for _, podSet := range charge.Admission.PodSets {
		if podSet.Topology == nil {
			continue
		}
		flavor := podSet.Topology.Flavor
		if ByHostname(podSet.Topology) {
			flavor = ""
		}
		for _, d := range podSet.Topology.Domains {
			usage := x.leafUsage(leafKey{flavor, d.Path})
			if usage.Workloads == nil {
				usage.Workloads = map[events.WorkloadID]struct{}{}
			}
			usage.Workloads[id] = struct{}{}
			a.Domains = append(a.Domains, DomainAssignment{usage, d.Count, podSet.Topology})
		}
	}
	x.book(a, +1)
	return a
}

// Unassign undoes Assign.
func (x *Index) Unassign(id events.WorkloadID, a Assignment) {
	x.book(a, -1)
	for _, d := range a.Domains {
		delete(d.Workloads, id)
		x.pruneLeafUsage(d.LeafUsage)
	}
}

func (x *Index) book(a Assignment, sign int64) {
	for _, d := range a.Domains {
		pods := sign * int64(d.Pods)
		if a.Current {
			x.addAll(&d.Used[quota.Current], d.Topology.PerPod, pods)
		}
		if a.AfterPreemptions {
			x.addAll(&d.Used[quota.AfterPreemptions], d.Topology.PerPod, pods)
		}
		noteChanged(d.Leaves...)
	}
}

func (x *Index) leafUsage(key leafKey) *LeafUsage {
	usage := x.leafUsages[key]
	if usage == nil {
		usage = &LeafUsage{key: key}
		x.leafUsages[key] = usage
	}
	return usage
}

func (x *Index) pruneLeafUsage(usage *LeafUsage) {
	if len(usage.Workloads)+len(usage.Leaves) == 0 {
		delete(x.leafUsages, usage.key)
	}
}
