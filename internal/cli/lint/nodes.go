package lint

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// checkNodes compares flavors, quota and jobs with the Nodes in the files, if there are any.
func (l *linter) checkNodes() {
	nodes := l.byKind[events.KindNode]
	if nodes == nil {
		return
	}
	elsewhere, nodesOf := l.flavorsElsewhere(), map[string][]*events.Object{}
	for _, o := range l.byKind[events.KindResourceFlavor] {
		own := filter(nodes, func(n *events.Object) bool { return requests.HasAll(o.Flavor.NodeLabels, n.Labels) })
		switch {
		case elsewhere[o.Name]:
		case own == nil:
			l.report(o, "spec.nodeLabels", "its nodeLabels match no Node in the files; correct them, or add its Nodes")
		default:
			nodesOf[o.Name] = own
			l.checkLevels(o, own)
		}
	}
	l.checkCapacity(nodesOf)
	if len(elsewhere) == 0 {
		l.checkPodSelectors(nodes)
	}
}

func filter(objects []*events.Object, keep func(*events.Object) bool) (kept []*events.Object) {
	for _, o := range objects {
		if keep(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

// flavorsElsewhere returns those whose nodes are made on demand, or are in other clusters.
func (l *linter) flavorsElsewhere() map[string]bool {
	flavors := map[string]bool{}
	for _, o := range l.byKind[events.KindClusterQueue] {
		for _, rule := range o.ClusterQueue.Checks {
			check := l.s.Named(events.KindAdmissionCheck, "", rule.Name)
			if check == nil ||
				!slices.Contains([]string{events.ProvisioningController, events.MultiKueueController}, check.Check.Controller) {
				continue
			}
			for _, group := range o.ClusterQueue.Groups {
				for _, f := range group.Flavors {
					if rule.Flavors == nil || slices.Contains(rule.Flavors, f.Flavor) {
						flavors[f.Flavor] = true
					}
				}
			}
		}
	}
	return flavors
}

// checkLevels wants some of a flavor's nodes to have each label of its Topology.
func (l *linter) checkLevels(flavor *events.Object, nodes []*events.Object) {
	topology := l.s.Named(events.KindTopology, "", flavor.Flavor.Topology)
	if topology == nil {
		return
	}
	for i, level := range topology.Topology.Levels {
		nodes = filter(nodes, func(n *events.Object) bool { _, has := requests.Lookup(n.Labels, level); return has })
		if nodes == nil {
			l.report(
				topology.Object,
				fmt.Sprintf("spec.levels[%d]", i),
				"no Node of flavor %s has the label %s, so nothing can be placed there; correct the level, or label the Nodes",
				flavor.Name,
				level,
			)
			return
		}
	}
}

// nominal is the sum of the quotas of one flavor and resource, and where the largest is written.
type nominal struct {
	sum     quota.Amount
	largest int64
	owner   *events.Object
	path    string
}

// nominalQuotas leaves out cpu and memory where GPUs or the like bound the work, since sites then set them very high on purpose.
func (l *linter) nominalQuotas() map[quota.FlavorResource]*nominal {
	sums := map[quota.FlavorResource]*nominal{}
	extended := func(resource string) bool { return strings.Contains(resource, "/") }
	for _, o := range l.withQuota() {
		bounded := slices.ContainsFunc(groupsOf(o), func(g events.ResourceGroup) bool { return slices.ContainsFunc(g.Resources, extended) })
		for g, group := range groupsOf(o) {
			for f, flavor := range group.Flavors {
				for _, q := range flavor.Quotas {
					if q.Nominal <= 0 || (bounded && !extended(q.Resource)) {
						continue
					}
					key := quota.FlavorResource{Flavor: flavor.Flavor, Resource: q.Resource}
					n := cmp.Or(sums[key], &nominal{})
					sums[key], n.sum = n, n.sum.Add(quota.AmountOf(q.Nominal))
					if q.Nominal > n.largest {
						index := slices.Index(group.Resources, q.Resource) // the webhook wants one order in both lists
						n.largest, n.owner, n.path = q.Nominal, o, fmt.Sprintf("%s.resources[%d].nominalQuota", flavorPath(g, f), index)
					}
				}
			}
		}
	}
	return sums
}

// checkCapacity wants no more quota than nodes. A flavor's nodes also serve the flavors that have no others.
func (l *linter) checkCapacity(nodesOf map[string][]*events.Object) {
	sums, reported := l.nominalQuotas(), map[quota.FlavorResource]bool{}
	keys := slices.SortedFunc(maps.Keys(sums), func(a, b quota.FlavorResource) int { // the fewest nodes first
		return cmp.Or(len(nodesOf[a.Flavor])-len(nodesOf[b.Flavor]), cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Resource, b.Resource))
	})
	for _, key := range keys {
		if nodesOf[key.Flavor] == nil || reported[key] || l.isDerived(key.Resource) {
			continue
		}
		labels := l.s.Flavor(key.Flavor).NodeLabels
		outside := func(n *events.Object) bool { return !requests.HasAll(labels, n.Labels) }
		var total quota.Amount
		var flavors []string
		for _, other := range keys {
			if nodes := nodesOf[other.Flavor]; other.Resource == key.Resource && nodes != nil && !reported[other] &&
				!slices.ContainsFunc(nodes, outside) {
				total, flavors = total.Add(sums[other].sum), append(flavors, other.Flavor)
			}
		}
		if have := allocatable(nodesOf[key.Flavor], key.Resource); have.Less(total) {
			for _, flavor := range flavors {
				reported[quota.FlavorResource{Flavor: flavor, Resource: key.Resource}] = true
			}
			l.report(
				sums[key].owner,
				sums[key].path,
				"the nominal quotas of %s in flavor %s come to %s, and its Nodes in the files have %s, "+
					"so some of that quota can never run; lower the quotas, or add the other Nodes",
				key.Resource,
				strings.Join(flavors, " and "),
				new(explain.Quantity(key.Resource, total)),
				new(explain.Quantity(key.Resource, have)),
			)
		}
	}
}

func allocatable(nodes []*events.Object, resource string) (sum quota.Amount) {
	for _, n := range nodes {
		for _, q := range n.Node.Allocatable {
			if q.Resource == resource {
				sum = sum.Add(quota.AmountOf(q.Value))
			}
		}
	}
	return sum
}

// isDerived reports whether a resource may be one that no node lists: the output of a transformation, or devices.
func (l *linter) isDerived(resource string) bool {
	config := &l.s.Config
	return (config.Transformations != nil || l.byKind[events.KindDeviceClass] != nil || config.Devices.Mappings != nil) &&
		allocatable(l.byKind[events.KindNode], resource) == quota.Amount{}
}

// checkPodSelectors wants some node for each pod.
func (l *linter) checkPodSelectors(nodes []*events.Object) {
	var last *events.Pod // jobs that follow each other mostly select alike
	var matched bool
	for _, o := range l.work {
		for _, set := range cmp.Or(specOf(o), &events.Spec{}).PodSets {
			if pod := &set.Pod; last == nil || !slices.Equal(pod.NodeSelector, last.NodeSelector) ||
				!reflect.DeepEqual(pod.Affinity, last.Affinity) {
				last, matched = pod, slices.ContainsFunc(nodes, func(n *events.Object) bool {
					return requests.HasAll(pod.NodeSelector, n.Labels) && requests.MatchesAffinity(pod.Affinity, n.Name, n.Labels)
				})
			}
			if !matched {
				l.reportWork(
					o,
					"the node selector or affinity of pod set "+set.Name+" matches no Node in the files; correct it, or add its Nodes",
				)
			}
		}
	}
}
