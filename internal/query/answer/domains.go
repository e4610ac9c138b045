package answer

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// Domains lists the leaves of each flavor that has a Topology, or only of a ClusterQueue's.
func (r Reader) Domains(q query.Request) (query.Domains, error) {
	s, all := r.State, query.Domains{At: r.At, Flavors: []query.TopologyTree{}}
	for _, flavor := range s.All(events.KindResourceFlavor, "") {
		if cq := s.ClusterQueues[q.ClusterQueue]; q.ClusterQueue != "" && (cq == nil || !cq.Refers(flavor)) {
			continue
		}
		if t := s.TopologyTree(flavor.Name); t != nil {
			all.Flavors = append(all.Flavors, r.topologyTree(t))
		}
	}
	return all, nil
}

func (r Reader) topologyTree(t *nodes.Tree) query.TopologyTree {
	item := query.TopologyTree{
		Flavor:     t.Flavor,
		Levels:     t.Levels,
		Resource:   r.scarcest(t.Flavor),
		Leaves:     []query.Leaf{},
		Unlabelled: len(t.Unlabelled),
	}
	slot := r.State.Nodes.Slot(item.Resource)
	units := func(amount int64) float64 { return quota.Units(item.Resource, float64(amount)) }
	for _, leaf := range t.ByLevel()[len(t.Levels)-1] {
		var allocatable, room int64
		for _, node := range leaf.Nodes {
			allocatable += node.Allocatable.At(slot)
			room += node.Room.At(slot)
		}
		item.Leaves = append(item.Leaves, query.Leaf{
			Path: strings.Join(leaf.Path(), "/"), Allocatable: units(allocatable), Unqueued: units(allocatable - room),
			Placed: units(leaf.Usage.Used[quota.Current].At(slot)),
		})
	}
	return item
}

// scarcest returns the resource to draw a flavor by: a device that queues have quota for, or else cpu.
func (r Reader) scarcest(flavor string) string {
	var devices []string
	for _, cq := range r.State.ClusterQueues {
		for _, g := range cq.Spec.Groups {
			if slices.ContainsFunc(g.Flavors, func(f events.FlavorQuota) bool { return f.Flavor == flavor }) {
				devices = append(devices, g.Resources...)
			}
		}
	}
	devices = slices.DeleteFunc(devices, func(name string) bool {
		return name == "cpu" || name == "pods" || quota.InBytes(name) || r.State.Nodes.Slot(name) < 0
	})
	if len(devices) == 0 {
		return "cpu"
	}
	return slices.Min(devices)
}
