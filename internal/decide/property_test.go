package decide_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/stored"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the property test")
	seeds     = flag.Uint64("seeds", 500, "how many seeds it runs")
)

// site is one seed's small cluster. Quota is never short in it.
type site struct {
	*fixture
	*rand.Rand
	seed     uint64
	levels   []string
	flavors  []string // "any", or the disk that its nodes have
	preempts bool
	machines []*machine
	roles    map[string][]role // by Workload
	named    int
	seen     map[string]int
}

func TestPlacementBesideBruteForce(t *testing.T) {
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := &site{
			fixture: newFixture(t, seed%4 == 0),
			Rand:    rand.New(rand.NewPCG(seed, 0)),
			seed:    seed,
			roles:   map[string][]role{},
			seen:    seen,
		}
		s.build()
		s.decider.Watch = s.checkDecision
		for range 20 {
			s.change()
			if s.IntN(4) > 0 {
				s.cycle()
				s.checkWaiting()
			}
		}
	}
	t.Log(seen)
	for _, what := range []string{
		"pooled", "group", "several", "1 layers", "2 layers", "3 layers", "later flavor", "preferred and close",
		"claim", "victim", "replaced", "replaced a slice", "replaced a group", "not replaceable", "waits",
		"partial slice", "sliced group", "replaced a partial slice", "balanced", "preferred node", "listed", "tainted and kept",
	} {
		if seen[what] == 0 && *seeds >= 500 {
			t.Errorf("no seed brought about: %s", what)
		}
	}
}

func (s *site) failf(format string, args ...any) {
	s.Helper()
	for _, m := range s.machines {
		s.Logf("%+v", *m)
	}
	roles, _ := json.Marshal(s.roles)
	s.Fatalf("%v %v %s\nseed %d: %s", s.levels, s.flavors, roles, s.seed, fmt.Sprintf(format, args...))
}

func oneOf[T any](s *site, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *site) build() {
	if s.seed%2 == 1 {
		config := s.Config
		config.Topology = events.TopologyPolicy{
			Balanced: s.IntN(2) == 0, Preferences: s.IntN(2) == 0, BestFit: s.IntN(3) == 0,
			NoReplace: s.IntN(12) == 0, Retry: s.IntN(2) == 0, RetryMany: s.IntN(2) == 0, NoTaints: s.IntN(3) == 0,
		}
		s.Observe(&events.Fact{Config: &config})
	}
	three := []string{"block", "rack", events.HostnameLabel}
	s.levels = oneOf(s, three, three, three, three[1:], three[2:], three[:2])
	s.flavors, s.preempts = oneOf(s, []string{"any"}, []string{"any"}, []string{"ssd", "any"}, []string{"ssd", "hdd"}), s.IntN(2) == 0
	s.put(events.Object{Kind: events.KindTopology, Name: "dc", Topology: &events.Topology{Levels: s.levels}})
	group := events.ResourceGroup{Resources: []string{"cpu", "gpu"}}
	for _, name := range s.flavors {
		flavor := &events.Flavor{Topology: "dc"}
		if name != "any" {
			flavor.NodeLabels = []events.Label{{Key: "disk", Value: name}}
		}
		s.put(events.Object{Kind: events.KindResourceFlavor, Name: name, Flavor: flavor})
		group.Flavors = append(
			group.Flavors,
			events.FlavorQuota{
				Flavor: name,
				Quotas: []events.Quota{{Resource: "cpu", Nominal: 1 << 40}, {Resource: "gpu", Nominal: 1 << 40}},
			},
		)
	}
	cq := &events.ClusterQueue{Strict: s.IntN(5) == 0, Weight: 1e9, Namespaces: &events.Selector{}, Groups: []events.ResourceGroup{group}}
	if s.preempts {
		cq.Preemption.WithinQueue = events.LowerPriority
	}
	s.put(events.Object{Kind: events.KindClusterQueue, Name: "q", ClusterQueue: cq})
	s.put(events.Object{Kind: events.KindLocalQueue, Namespace: "ns", Name: "q", LocalQueue: &events.LocalQueue{ClusterQueue: "q"}})
	for range 2 + s.IntN(5) {
		s.join()
	}
}

func quantities(a amounts) []events.Quantity {
	return slices.DeleteFunc(
		[]events.Quantity{{Resource: "cpu", Value: a[1] * 1000}, {Resource: "gpu", Value: a[0]}, {Resource: "pods", Value: a[2]}},
		func(q events.Quantity) bool { return q.Value == 0 },
	)
}

func (s *site) join() {
	s.named++
	m := &machine{
		name:    fmt.Sprint("n", s.IntN(10), s.named),
		tainted: s.IntN(8) == 0,
		has:     amounts{s.Int64N(9), 2 + s.Int64N(12), 2 + s.Int64N(8)},
	}
	m.labels = map[string]string{
		"block":              oneOf(s, "b", "b", "b-2"),
		"rack":               oneOf(s, "r1", "r2"),
		"disk":               oneOf(s, "ssd", "ssd", "hdd"),
		events.HostnameLabel: m.name,
	}
	if s.IntN(15) == 0 {
		delete(m.labels, "block")
	}
	s.machines = append(s.machines, m)
	s.show(m)
}

func (s *site) show(m *machine) {
	o := events.Object{
		Kind: events.KindNode,
		Name: m.name,
		Node: &events.Node{Ready: !m.unready, Unschedulable: m.cordoned, Allocatable: quantities(m.has)},
	}
	for _, key := range slices.Sorted(maps.Keys(m.labels)) {
		o.Labels = append(o.Labels, events.Label{Key: key, Value: m.labels[key]})
	}
	if m.tainted {
		o.Node.Taints = []events.Taint{{Key: "repair", Effect: "NoSchedule"}}
	}
	s.put(o)
	s.put(events.Object{Kind: events.KindNodeLoad, Name: m.name, Load: &events.NodeLoad{Taken: quantities(m.foreign)}})
}

func (s *site) change() {
	switch n := s.IntN(20); {
	case n < 8:
		s.ask()
	case n < 11: // those that were evicted stop first
		all := slices.SortedFunc(maps.Values(s.Workloads), func(a, b *ledger.Workload) int { return cmp.Compare(a.ID, b.ID) })
		if i := slices.IndexFunc(all, (*ledger.Workload).Stopping); i >= 0 {
			s.remove(all[i].ObjectUID)
		} else if len(all) > 0 {
			s.remove(oneOf(s, all...).ObjectUID)
		}
	case len(s.machines) == 0 || (n < 13 && len(s.machines) < 7):
		s.join()
	case n < 14:
		i := s.IntN(len(s.machines))
		s.remove(events.UID("Node/" + s.machines[i].name))
		s.machines = slices.Delete(s.machines, i, i+1)
	default:
		m := oneOf(s, s.machines...)
		if flag := oneOf(s, &m.unready, &m.cordoned, &m.tainted, nil, nil); flag != nil {
			*flag = !*flag
		} else {
			m.foreign = amounts{s.Int64N(3), s.Int64N(4), s.Int64N(3)}
		}
		s.show(m)
	}
}

func (s *site) role(name string) role {
	r := role{
		Name: name, Count: 1 + s.Int32N(5), Pod: amounts{oneOf[int64](s, 0, 1, 1, 1, 2), oneOf[int64](s, 1, 1, 2), 1},
		Disk: oneOf(s, "", "", "", "", "ssd"), NotIn: oneOf(s, "", "", "", "", "", "r1"), Tolerates: s.IntN(3) == 0,
		Prefers: oneOf(s, "", "", "ssd", "hdd"),
	}
	if s.Config.Topology.Balanced && s.byNode() && s.IntN(3) == 0 {
		r.Count, r.Prefers = r.Count+3, ""
		r.Request = &events.TopologyRequest{Mode: events.Preferred, Level: events.HostnameLabel}
		return r
	}
	level := s.IntN(len(s.levels))
	switch mode := oneOf(s, events.Required, events.Required, events.Preferred, events.Unconstrained, ""); mode {
	case "":
		level = 0
	case events.Unconstrained:
		level, r.Request = 0, &events.TopologyRequest{Mode: mode}
	default:
		r.Request = &events.TopologyRequest{Mode: mode, Level: s.levels[level]}
	}
	if s.IntN(3) > 0 {
		return r
	}
	r.Request = cmp.Or(r.Request, &events.TopologyRequest{})
	size := oneOf[int32](s, 2, 3, 4, 4, 6)
	for r.Count = size * oneOf(s, 1, 8/size); level < len(s.levels); level++ {
		if s.IntN(3) > 0 || (r.Request.Slices == nil && level == len(s.levels)-1) {
			r.Request.Slices = append(r.Request.Slices, events.Slice{Level: s.levels[level], Size: size})
			if size%2 == 0 && s.IntN(3) > 0 {
				size /= 2
			}
		}
	}
	if len(r.Request.Slices) == 1 && s.IntN(2) == 0 {
		r.Count -= s.Int32N(r.Request.Slices[0].Size)
	}
	return r
}

func (s *site) ask() {
	roles := []role{s.role("a")}
	switch s.IntN(6) {
	case 0:
		roles = append(roles, s.role("b"))
	case 1:
		workers, leader := &roles[0], s.role("b")
		layers, widest := cmp.Or(workers.Request, &events.TopologyRequest{}).Slices, len(s.levels)-1
		if layers != nil {
			widest = slices.Index(s.levels, layers[0].Level)
		}
		mode, level := oneOf(s, events.Required, events.Preferred), oneOf(s, s.levels[:widest+1]...)
		workers.Group, workers.Request = "g", &events.TopologyRequest{Mode: mode, Level: level, Slices: layers}
		leader.Count, leader.Group, leader.Disk, leader.NotIn = 1, "g", workers.Disk, workers.NotIn
		leader.Request = &events.TopologyRequest{Mode: mode, Level: level}
		roles = append(roles, leader)
		if s.IntN(2) == 0 {
			slices.Reverse(roles)
		}
	}
	text, _ := json.Marshal(roles)
	shape := sha256.Sum256(text)
	spec := &events.Spec{Queue: "q", SchedulingHash: events.Hash(shape[:])}
	for _, r := range roles {
		pod := events.Pod{Containers: []events.Container{{Requests: quantities(amounts{r.Pod[0], r.Pod[1]})}}}
		if r.Disk != "" {
			pod.NodeSelector = []events.Label{{Key: "disk", Value: r.Disk}}
		}
		if r.NotIn != "" {
			pod.Affinity = []events.Selector{
				{Requirements: []events.Requirement{{Key: "rack", Operator: "NotIn", Values: []string{r.NotIn}}}},
			}
		}
		if r.Prefers != "" {
			disk := events.Requirement{Key: "disk", Operator: "In", Values: []string{r.Prefers}}
			pod.Preferred = []events.PreferredTerm{{Weight: 1, Term: events.Selector{Requirements: []events.Requirement{disk}}}}
		}
		if r.Tolerates {
			pod.Tolerations = []events.Toleration{{Key: "repair", Operator: "Exists"}}
		}
		spec.PodSets = append(spec.PodSets, events.PodSet{Name: r.Name, Count: r.Count, Group: r.Group, Pod: pod, Topology: r.Request})
	}
	s.named++
	name := fmt.Sprint("w", s.named)
	s.roles[name] = roles
	s.put(
		events.Object{
			Kind:      events.KindWorkload,
			Namespace: "ns",
			Name:      name,
			Workload:  &events.Workload{Priority: s.Int32N(3), Spec: spec},
		},
	)
}

// restored returns a copy of the state that knows only what is stored.
func (f *fixture) restored() *ledger.State {
	var entries []ledger.Stored
	var converter stored.Converter
	for key, entry := range f.Entries(nil) {
		var read stored.Entry
		data, err := cbor.Marshal(converter.Store(entry, f.Format))
		if err != nil || cbor.Unmarshal(data, &read) != nil {
			f.Fatalf("cannot store %+v", key)
		}
		entries = append(entries, ledger.Stored{Key: key, Entry: read.Load()})
	}
	return ledger.Restore(entries)
}

// cycle also has a restored state decide.
func (s *site) cycle() {
	want := decide.New(s.restored()).Cycle(s.Now+1, 0)
	if got := s.decider.Cycle(s.Now+1, 0); got.More || !bytes.Equal(events.EncodeCycle(&got.Cycle), events.EncodeCycle(&want.Cycle)) {
		one, _ := json.Marshal(got.Cycle)
		other, _ := json.Marshal(want.Cycle)
		s.failf("it decides\n%s\nbut a restored state decides\n%s", one, other)
	}
}

// A stake is the places that a Workload counts with, or nil.
type usage func(*ledger.Workload) *events.Admission
