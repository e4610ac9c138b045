package observe_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/observe"
)

func podSetsOf(t *testing.T, kind, line string) []v1beta2.PodSet {
	switch kind {
	case "Job":
		return jobs.Of(read[batchv1.Job](t, line)).PodSets()
	case "Pod":
		return []v1beta2.PodSet{podgroup.PodSetOf(read[corev1.Pod](t, line), "main")}
	case "StatefulSet":
		return podgroup.ParentOf(read[appsv1.StatefulSet](t, line)).PodSets
	case "LeaderWorkerSet":
		return podgroup.ParentOf(read[podgroup.LeaderWorkerSet](t, line)).PodSets
	}
	for _, k := range framework.Known() {
		if k.GVK.Kind == kind {
			raw, _ := yaml.YAMLToJSON([]byte(expand.Replace(line))) // or else Decode fails
			o, err := k.Decode(raw)
			if err != nil {
				t.Fatal(err)
			}
			return o.PodSets()
		}
	}
	t.Fatalf("there is no kind %s", kind)
	return nil
}

// TestTopology has the commands "request KIND", which shows each pod set's request
// on the Workload and in the fact, and "fact KIND". Both take "off" for the gate.
func TestTopology(t *testing.T) {
	datadriven.RunTest(t, "testdata/topology", func(t *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		fact := func(o metav1.Object) *events.Object {
			return observe.For(&events.Config{NoTopology: d.HasArg("off")}, events.NewestFormat).Object(observe.Seen{Object: o})
		}
		for line := range strings.Lines(d.Input) {
			switch kind := d.CmdArgs[0].Key; {
			case d.Cmd == "request":
				podSets := podSetsOf(t, kind, line)
				for i, p := range fact(&v1beta2.Workload{Spec: v1beta2.WorkloadSpec{PodSets: podSets}}).Workload.Spec.PodSets {
					fmt.Fprintf(
						&out,
						"%s %s\n  %s group=%q selector=%v\n",
						p.Name,
						brief(podSets[i].TopologyRequest),
						brief(p.Topology),
						p.Group,
						p.Pod.NodeSelector,
					)
				}
			case kind == "Topology":
				fmt.Fprintln(&out, brief(fact(read[v1beta2.Topology](t, line))))
			case kind == "ResourceFlavor":
				fmt.Fprintln(&out, brief(fact(read[v1beta2.ResourceFlavor](t, line))))
			case kind == "Affinity":
				fmt.Fprintln(&out, brief(fact(read[v1beta2.Workload](t, line)).Workload.Spec.PodSets[0].Pod.Affinity))
			default:
				fmt.Fprintln(&out, brief(fact(read[v1beta2.Workload](t, line)).Workload.Status))
			}
		}
		return out.String()
	})
}

func TestLargeTopologyAssignmentsInFacts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name        string
		domains     int
		path        func(int) string
		decodeError events.DecodeError
	}{
		{"256 KiB", 13_200, func(int) string { return fmt.Sprintf("%016x", r.Uint64()) }, ""},
		{"beyond a fact", 30_000, func(int) string { return fmt.Sprintf("%016x", r.Uint64()) }, events.ObjectTooLarge},
		{"small only while packed", 20_000, func(i int) string { return fmt.Sprintf("%01000d", i) }, events.ObjectTooLarge},
	} {
		topologyAssignment := &events.TopologyAssignment{Levels: []string{events.HostnameLabel}}
		for i := range c.domains {
			topologyAssignment.Domains = append(topologyAssignment.Domains, events.Domain{Path: c.path(i), Count: 1})
		}
		w := &v1beta2.Workload{Status: v1beta2.WorkloadStatus{
			Conditions: []metav1.Condition{{Type: api.ConditionQuotaReserved, Status: metav1.ConditionTrue}},
			Admission: &v1beta2.Admission{
				PodSetAssignments: []v1beta2.PodSetAssignment{{TopologyAssignment: conversion.TopologyAssignment(topologyAssignment)}},
			},
		}}
		data := observe.Observer{}.Encode(observe.Seen{Kind: events.KindWorkload, Object: w})
		facts, err := events.DecodeFacts(events.JoinFacts([][]byte{data}))
		if err != nil || facts[0].Object.DecodeError != c.decodeError {
			t.Fatalf("%s: got %v, or another flaw than %q", c.name, err, c.decodeError)
		}
		if c.decodeError == "" &&
			(len(data) < 256<<10 || !reflect.DeepEqual(facts[0].Object.Workload.Status.Admission.PodSets[0].Topology, topologyAssignment)) {
			t.Errorf("%s: the fact has %d bytes, or another layout", c.name, len(data))
		}
	}
}
