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

	key      leafKey
	assigned map[DomainAssignment]struct{} // only if the leaf is above the hostname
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
	PodSet   *PodSet // nil unless it is booked
}

// Charge is what one Workload takes of the nodes. The zero value takes nothing.
type Charge struct {
	Admission *events.Admission
	// Beside, if set, has places that are left out, since another Workload is charged for them.
	Beside *events.Admission
	// These are the Workload's, by which its pods name it. Name may be a result of AnySlice.
	Namespace, Name string
	// Spec, if set, says which nodes of a leaf the pods may be bound to.
	Spec *events.Spec
	// These say under which quota.Basis it counts.
	Current, AfterPreemptions bool
	// Stopping means that no pod will take the place of one that terminates.
	Stopping bool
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
		booked := &PodSet{Charge: charge, id: id, name: podSetName{workloadName{charge.Namespace, charge.Name}, podSet.Name}}
		booked.noteNodeChoice(podSet.Name)
		x.addAll(&booked.PerPod, podSet.Topology.PerPod, 1)
		domains := Without(podSet.Topology.Domains, DomainsOf(PlacesOf(charge.Beside, podSet.Name)))
		if len(domains) > 0 {
			x.podSets.add(booked)
		}
		for _, d := range domains {
			usage := x.leafUsage(keyOf(podSet.Topology, d.Path))
			if usage.Workloads == nil {
				usage.Workloads = map[events.WorkloadID]struct{}{}
			}
			usage.Workloads[id] = struct{}{}
			assigned := DomainAssignment{usage, d.Count, podSet.Topology, booked}
			a.Domains = append(a.Domains, assigned)
			if !ByHostname(podSet.Topology) {
				if usage.assigned == nil {
					usage.assigned = map[DomainAssignment]struct{}{}
				}
				usage.assigned[assigned] = struct{}{}
			}
		}
	}
	x.book(a, +1)
	return a
}

// Unassign undoes Assign.
func (x *Index) Unassign(id events.WorkloadID, a Assignment) {
	x.book(a, -1)
	for i, d := range a.Domains {
		if i == 0 || d.PodSet != a.Domains[i-1].PodSet {
			x.podSets.remove(d.PodSet)
		}
		delete(d.Workloads, id)
		delete(d.assigned, d)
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

// UsageOf returns the usage of a domain of a topology assignment, or nil if it has neither a leaf nor pods.
func (x *Index) UsageOf(t *events.TopologyAssignment, path string) *LeafUsage {
	return x.leafUsages[keyOf(t, path)]
}

func keyOf(t *events.TopologyAssignment, path string) leafKey {
	if ByHostname(t) {
		return leafKey{"", path}
	}
	return leafKey{t.Flavor, path}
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
