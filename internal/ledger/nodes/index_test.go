package nodes_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

var levels = []string{"rack", events.HostnameLabel}

func gpus(n int64) []events.Quantity { return []events.Quantity{{Resource: "gpu", Value: n}} }

// node returns a ready node with 8 GPUs. It has no rack label if rack is empty.
func node(name, rack string) *events.Object {
	o := &events.Object{Name: name, Node: &events.Node{Ready: true, Allocatable: gpus(8)}}
	o.Labels = []events.Label{{Key: events.HostnameLabel, Value: name}}
	if rack != "" {
		o.Labels = append(o.Labels, events.Label{Key: "rack", Value: rack})
	}
	return o
}

func load(taken int64, podSets ...events.PodSetOnNode) *events.Object {
	return &events.Object{Load: &events.NodeLoad{Taken: gpus(taken), PodSets: podSets}}
}

// podsOn is a charge for pods of one GPU each.
func podsOn(hostname string, pods int32) nodes.Charge {
	topology := &events.TopologyAssignment{
		Flavor:  "a100",
		Levels:  levels[1:],
		PerPod:  gpus(1),
		Domains: events.Domains{{Path: hostname, Count: pods}},
	}
	return nodes.Charge{Admission: &events.Admission{PodSets: []events.PodSetAssignment{{Topology: topology}}}, Current: true}
}

// describe lists a flavor's leaves, each with its room and usage, and then its unlabelled nodes.
func describe(x *nodes.Index, flavor string) string {
	tree := x.Tree(flavor, nil, levels)
	var leaves, unlabelled []string
	for _, leaf := range tree.ByLevel()[1] {
		has := leaf.Capacity().Amounts[x.Slot("gpu")]
		leaves = append(leaves, fmt.Sprintf("%s room=%d used=%d", strings.Join(leaf.Path(), "/"), has.Room, has.Used[quota.Current]))
	}
	for n := range tree.Unlabelled {
		unlabelled = append(unlabelled, n.Name+" unlabelled")
	}
	slices.Sort(unlabelled)
	return strings.Join(append(leaves, unlabelled...), ", ")
}

func expect(t *testing.T, x *nodes.Index, flavor, want string) {
	t.Helper()
	if got := describe(x, flavor); got != want {
		t.Errorf("%s has %q, want %q", flavor, got, want)
	}
}

func TestATreeHasTheUsableNodesOfItsFlavor(t *testing.T) {
	x := new(nodes.NewIndex())
	cordoned := node("n4", "r1")
	cordoned.Node.Unschedulable = true
	x.Update("n1", node("n1", "r2"), load(3))
	x.Update("n2", node("n2", "r1"), nil)
	x.Update("n3", node("n3", ""), nil)
	x.Update("n4", cordoned, nil)
	x.Update("n5", nil, load(1))
	expect(t, x, "a100", "r1/n2 room=8 used=0, r2/n1 room=5 used=0, n3 unlabelled")

	x.Tree("second-rack", []events.Label{{Key: "rack", Value: "r2"}}, levels)
	expect(t, x, "second-rack", "r2/n1 room=5 used=0")
}

func TestUsageOfAHostnameIsSharedByFlavorsAndOutlastsItsNode(t *testing.T) {
	x := new(nodes.NewIndex())
	assignment := x.Assign(1, podsOn("n1", 3))
	x.Update("n1", node("n1", "r1"), nil)
	expect(t, x, "a100", "r1/n1 room=8 used=3")
	expect(t, x, "spot", "r1/n1 room=8 used=3")

	x.Update("n1", nil, nil)
	expect(t, x, "a100", "")
	x.Update("n1", node("n1", "r2"), nil)
	expect(t, x, "a100", "r2/n1 room=8 used=3")
	x.Unassign(1, assignment)
	expect(t, x, "a100", "r2/n1 room=8 used=0")
}

func TestAnUpdateSaysWhomItConcerns(t *testing.T) {
	x := new(nodes.NewIndex())
	ready, failed := node("n1", "r1"), node("n1", "r1")
	failed.Node.Ready = false
	pods := events.PodSetOnNode{Namespace: "ns", Workload: "train", PodSet: "main", Bound: 1}
	x.Update("n1", ready, nil)
	x.Assign(7, podsOn("n1", 1))
	for _, step := range []struct {
		name                    string
		node, load              *events.Object
		room, assigned, podSets bool
		hasPods                 bool
	}{
		{name: "nothing changes", node: ready},
		{name: "a placed pod starts", node: ready, load: load(0, pods), podSets: true, hasPods: true},
		{name: "another pod starts", node: ready, load: load(2, pods), room: true, hasPods: true},
		{name: "the node fails", node: failed, load: load(2, pods), room: true, assigned: true, podSets: true, hasPods: true},
		{name: "the placed pod leaves", node: failed, load: load(2), assigned: true, podSets: true},
	} {
		change := x.Update("n1", step.node, step.load)
		if change.Room != step.room || slices.Contains(change.Assigned, 7) != step.assigned ||
			slices.Contains(change.PodSets, pods) != step.podSets {
			t.Errorf("%s: the change is %+v", step.name, change)
		}
		if found := x.WithPodsOf("ns", "train"); (len(found) > 0) != step.hasPods {
			t.Errorf("%s: the Workload has pods on %d nodes", step.name, len(found))
		}
	}
}

func TestATreeListsItsChangesUntilTheyAreTooMany(t *testing.T) {
	x := new(nodes.NewIndex())
	n1 := node("n1", "r1")
	x.Update("n1", n1, nil)
	x.Update("n2", node("n2", "r1"), nil)
	tree := x.Tree("a100", nil, levels)
	version := tree.Version()
	x.Update("n1", n1, load(1))
	if leaves, known := tree.Since(version); !known || len(leaves) != 1 || leaves[0].Value != "n1" {
		t.Errorf("the changes are %v, known: %t", leaves, known)
	}
	for i := range int64(2000) {
		x.Update("n1", n1, load(i%2))
	}
	if _, known := tree.Since(version); known {
		t.Error("it claims to know all of 2000 changes")
	}
}

func TestAnIndexThatFollowsChangesEqualsANewOne(t *testing.T) {
	type objects struct{ node, load *events.Object }
	random, x := rand.New(rand.NewPCG(1, 0)), new(nodes.NewIndex())
	cluster, assigned := map[string]objects{}, map[events.WorkloadID]nodes.Assignment{}
	for step := range 3000 {
		name, id := fmt.Sprint("n", random.IntN(6)), events.WorkloadID(random.IntN(6))
		now := cluster[name]
		switch random.IntN(7) {
		case 0, 1:
			now.node = node(name, []string{"", "r1", "r2", "r3"}[random.IntN(4)])
			now.node.Node.Ready = random.IntN(4) > 0
		case 2:
			now = objects{}
		case 3:
			now.load = load(random.Int64N(10))
		case 4:
			x.Unassign(id, assigned[id])
			assigned[id] = x.Assign(id, podsOn(name, 1+random.Int32N(4)))
		case 5:
			x.Unassign(id, assigned[id])
			delete(assigned, id)
		default:
			if random.IntN(10) == 0 {
				x.DropTrees()
			}
		}
		cluster[name] = now
		x.Update(name, now.node, now.load)

		fresh := new(nodes.NewIndex())
		for _, id := range slices.Sorted(maps.Keys(assigned)) {
			fresh.Assign(id, assigned[id].Charge)
		}
		for name, o := range cluster {
			fresh.Update(name, o.node, o.load)
		}
		if got, want := describe(x, "a100"), describe(fresh, "a100"); got != want || x.Len() != fresh.Len() {
			t.Fatalf("after step %d it has %d nodes: %q; want %d: %q", step, x.Len(), got, fresh.Len(), want)
		}
	}
}
