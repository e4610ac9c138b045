package decide_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
)

// A large site has 20 blocks of 20 racks of 25 nodes, with 8 GPUs each.
const largeSite = 10_000

// nodeName is as a cloud would have it, with an end that has no order.
func nodeName(i int) string {
	return fmt.Sprintf("gke-training-a3-pool-%d-%x", i/500, sha256.Sum256(fmt.Append(nil, i)))[:36]
}

func nodePath(i int) string { return fmt.Sprintf("block-%d/rack-%d/%s", i/500, i/25, nodeName(i)) }

func largeDatacenter(tb testing.TB) *fixture {
	f := datacenter(tb)
	for i := range largeSite {
		f.node(nodePath(i), 8)
	}
	f.run()
	return f
}

func load(node string, gpus, cpus int64) events.Object {
	return events.Object{Kind: events.KindNodeLoad, Name: node, Load: &events.NodeLoad{
		Taken: []events.Quantity{{Resource: "cpu", Value: cpus}, {Resource: "gpu", Value: gpus}, {Resource: "pods", Value: 3}},
	}}
}

func TestALayoutOverAllNodesFitsInACycle(t *testing.T) {
	f := largeDatacenter(t)
	f.encode = true
	spread := &events.TopologyRequest{Mode: events.Preferred, Level: "rack"}
	first := f.train(8*largeSite-8, 0, spread)
	f.expect(f.run(), 1, 0)
	f.remove(events.UID("Node/" + f.Objects[first].Bound.DomainAssignments()[0].Path()))
	f.expect(f.run(), 0, 0) // its replacement is recorded whole
	f.node(nodePath(largeSite), 8)

	urgent := f.Objects[f.train(8*largeSite, 1, spread)]
	f.expect(f.run(), 0, 1)
	if urgent.Bound.QuotaClaim() == nil || len(urgent.Bound.DomainAssignments()) != largeSite {
		t.Fatalf("it claims %d nodes", len(urgent.Bound.DomainAssignments()))
	}
	f.remove(first)
	f.expect(f.run(), 1, 0)
	if len(urgent.Bound.Admission().PodSets[0].Topology.Domains) != largeSite {
		t.Errorf("it is on %d nodes", len(urgent.Bound.DomainAssignments()))
	}
}

// A Workload of 1,024 pods arrives and is admitted, among nodes that others' pods have filled unevenly.
func BenchmarkPlacement(b *testing.B) {
	f := largeDatacenter(b)
	for i := range largeSite {
		f.put(load(nodeName(i), int64(i*i/7%9), 1000))
	}
	for _, c := range []struct {
		name    string
		request *events.TopologyRequest
	}{
		{"required", &events.TopologyRequest{Mode: events.Required, Level: "block"}},
		{"preferred", &events.TopologyRequest{Mode: events.Preferred, Level: "rack"}},
		{"unconstrained", &events.TopologyRequest{Mode: events.Unconstrained}},
		{"slices", &events.TopologyRequest{Mode: events.Preferred, Level: "block", Slices: []events.Slice{{Level: "rack", Size: 64}, {Level: events.HostnameLabel, Size: 4}}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var spent time.Duration
			for f.TB = b; b.Loop(); f.run() {
				var uid events.UID
				timed(&spent, func() {
					uid = f.train(1024, 0, c.request)
					f.expect(f.run(), 1, 0)
				})
				f.remove(uid)
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
		})
	}
}

// A node's load changes while a Workload waits that has candidates in each rack, but too few.
func BenchmarkNodeChangeBesideAPreemptor(b *testing.B) {
	f := largeDatacenter(b)
	rack := &events.TopologyRequest{Mode: events.Required, Level: "rack"}
	for i := range largeSite / 25 {
		f.train(24*8, 2, rack)
		f.train(int32(1+i%2), 0, rack)
	}
	f.expect(f.run(), 2*largeSite/25, 0)
	f.train(64, 1, rack)
	for i := 0; b.Loop(); i++ {
		f.put(load(nodeName(0), 0, int64(i+1)))
		f.expect(f.run(), 0, 0)
	}
}

// One fact about a node is evolved, and its cycle run. The nodes are full but for one in each
// rack. The Workloads that wait all differ, and no rack has room for them.
func BenchmarkNodeChange(b *testing.B) {
	for _, waiting := range []int32{0, 10, 100} {
		f := largeDatacenter(b)
		rack := &events.TopologyRequest{Mode: events.Required, Level: "rack"}
		for range largeSite / 25 {
			f.train(24*8, 0, rack)
		}
		f.expect(f.run(), largeSite/25, 0)
		for i := range waiting {
			f.train(64+i, 0, rack)
		}
		f.expect(f.run(), 0, 0)
		// The facts are made beforehand, as ingest would. Each is undone by the one after it.
		put := func(o events.Object) *events.Fact {
			o.UID = events.UID(string(o.Kind) + "/" + o.Name)
			return &events.Fact{Object: &o}
		}
		var loads, joins, taints []*events.Fact
		for i := 0; i < largeSite; i += 7 {
			joining, tolerable := *f.Named(events.KindNode, "", nodeName(i)).Object, *f.Named(events.KindNode, "", nodeName(i)).Object
			loads = append(loads, put(load(joining.Name, 0, 2000)), put(load(joining.Name, 0, 1000)))
			// Its pods run on, so nothing has to be replaced.
			for id := range f.TopologyTree("a100").Find([]string{joining.Labels[0].Value, joining.Labels[2].Value, joining.Name}).Usage.Workloads {
				for _, fact := range loads[len(loads)-2:] {
					fact.Object.Load.PodSets = []events.PodSetOnNode{
						{Namespace: "ns", Workload: f.Workloads[id].Name, PodSet: "main", Bound: 8},
					}
				}
			}
			f.Observe(loads[len(loads)-1])
			tolerable.Node = &events.Node{
				Ready:       true,
				Allocatable: joining.Node.Allocatable,
				Taints:      []events.Taint{{Key: "repair", Effect: "NoSchedule"}},
			}
			taints = append(taints, put(tolerable), put(joining))
			joining.Name += "-new"
			joining.Labels = []events.Label{joining.Labels[0], {Key: events.HostnameLabel, Value: joining.Name}, joining.Labels[2]}
			joins = append(joins, put(joining), &events.Fact{Deleted: &events.Deleted{UID: events.UID("Node/" + joining.Name)}})
		}
		f.run()
		for _, c := range []struct {
			name  string
			facts []*events.Fact
		}{{"load", loads}, {"join", joins}, {"taint", taints}} {
			b.Run(fmt.Sprintf("%s/waiting=%d", c.name, waiting), func(b *testing.B) {
				i := 0
				for f.TB = b; b.Loop(); i++ {
					f.Observe(c.facts[i%len(c.facts)])
					f.expect(f.run(), 0, 0)
				}
				f.Observe(c.facts[(i-1)%len(c.facts)|1])
			})
		}
	}
}
