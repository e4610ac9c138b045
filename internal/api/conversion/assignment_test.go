package conversion_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

func wire(t *testing.T, l *events.TopologyAssignment) []byte {
	t.Helper()
	data, err := json.Marshal(conversion.TopologyAssignment(l))
	var back v1beta2.TopologyAssignment
	if err != nil || json.Unmarshal(data, &back) != nil {
		t.Fatal(err)
	}
	if len(back.Slices) > 1000 || !reflect.DeepEqual(conversion.ReadTopologyAssignment(&back), l) {
		t.Fatalf("%d slices, or another layout: %.300s", len(back.Slices), data)
	}
	return data
}

func TestTopologyAssignmentAsWritten(t *testing.T) {
	hosts := []string{events.HostnameLabel}
	for want, domains := range map[string]events.Domains{
		`[]`: nil,
		`[{"domainCount":1,"valuesPerLevel":[{"universal":"n1"}],"podCounts":{"universal":4}}]`:                                    {{Path: "n1", Count: 4}},
		`[{"domainCount":2,"valuesPerLevel":[{"individual":{"prefix":"n","roots":["1","3"]}}],"podCounts":{"individual":[4,3]}}]`:  {{Path: "n1", Count: 4}, {Path: "n3", Count: 3}},
		`[{"domainCount":2,"valuesPerLevel":[{"individual":{"prefix":"aa","roots":["","a"]}}],"podCounts":{"universal":1}}]`:       {{Path: "aa", Count: 1}, {Path: "aaa", Count: 1}},
		`[{"domainCount":2,"valuesPerLevel":[{"individual":{"suffix":".x","roots":["é","è"]}}],"podCounts":{"individual":[1,2]}}]`: {{Path: "é.x", Count: 1}, {Path: "è.x", Count: 2}},
	} {
		if got := string(
			wire(t, &events.TopologyAssignment{Levels: hosts, Domains: domains}),
		); got != `{"levels":["kubernetes.io/hostname"],"slices":`+want+`}` {
			t.Errorf("got %s, want the slices %s", got, want)
		}
	}
}

func TestLargeTopologyAssignments(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name   string
		levels []string
		kib    int
		path   func(i int) string
	}{
		{"EKS", nil, 170, func(int) string {
			return fmt.Sprintf("ip-10-%d-%d-%d.us-west-2.compute.internal", r.IntN(256), r.IntN(256), r.IntN(256))
		}},
		{"GKE", nil, 120, func(i int) string {
			return fmt.Sprintf("gke-training-cluster-pool-%d-%08x-%04x", i/64, uint32(i/64)*2654435761, r.IntN(1<<16))
		}},
		{"GKE, pools mixed", nil, 250, func(i int) string {
			return fmt.Sprintf("gke-training-cluster-pool-%d-%08x-%04x", i/3%50, uint32(i/3%50)*2654435761, r.IntN(1<<16))
		}},
		{"more runs than slices", nil, 560, func(i int) string {
			return fmt.Sprintf("%016x%016[1]x%016[1]x-%d", uint64(i/5)*0x9e3779b97f4a7c15, i%5)
		}},
		{"random", nil, 380, func(int) string { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }},
		{"racks", []string{"block", "rack"}, 100, func(i int) string { return fmt.Sprintf("block-%d/rack-%d", i/100, i%100) }},
	} {
		l := &events.TopologyAssignment{Levels: c.levels}
		if c.levels == nil {
			l.Levels = []string{events.HostnameLabel}
		}
		for i := range 10_000 {
			l.Domains = append(l.Domains, events.Domain{Path: c.path(i), Count: 1 + r.Int32N(8)})
		}
		kib := len(wire(t, l)) >> 10
		t.Logf("%s: %d KiB", c.name, kib)
		if kib > c.kib {
			t.Errorf("%s: want at most %d KiB", c.name, c.kib)
		}
	}
}

func TestRepeatedDomainIsNotExpanded(t *testing.T) {
	l := conversion.ReadTopologyAssignment(&v1beta2.TopologyAssignment{Slices: []v1beta2.TopologyAssignmentSlice{
		{
			DomainCount:    math.MaxInt32,
			ValuesPerLevel: []v1beta2.TopologyLevelValues{{Universal: new("n")}},
			PodCounts:      v1beta2.TopologyPodCounts{Universal: new(int32(2))},
		},
	}})
	if want := (events.Domains{{Path: "n", Count: math.MaxInt32}}); !reflect.DeepEqual(l.Domains, want) {
		t.Errorf("got %v", l.Domains)
	}
}
