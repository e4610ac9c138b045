package anonymize

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/store"
)

// These logs depend on their names in ways that the simulator's do not.

func decisions(log []store.Record) (all []events.Decision) {
	for _, record := range log {
		if record.Subject == store.Cycles {
			all = append(all, must(events.DecodeCycle(record.Data)).Decisions...)
		}
	}
	return all
}

// wantAdmitted also tries the log from a snapshot.
func wantAdmitted(t *testing.T, log *logtest.Log, n int) []store.Record {
	t.Helper()
	anonymized(t, trimmed(log.Records, len(log.Records)-1))
	renamed := anonymized(t, log.Records)
	if got := actions(renamed)["admit"]; got != n {
		t.Errorf("%d were admitted, want %d", got, n)
	}
	return renamed
}

func jobWith(name string, edit func(*events.Pod)) events.Fact {
	job := logtest.Job(name, 1)
	spec := job.Object.Job.Spec
	copy(spec.SchedulingHash[:], name)
	edit(&spec.PodSets[0].Pod)
	return job
}

func TestExcludedPrefixes(t *testing.T) {
	log := logtest.New(t).Begin()
	log.Observe(
		events.Fact{
			Config: &events.Config{
				Kinds:            []events.Kind{jobs.BatchJob},
				ExcludedPrefixes: []string{"acme.example/", "acme.example/li", "eph"},
			},
		},
	)
	for i, resource := range []string{"acme.example/licence", "acme.example/fpga", "ephemeral-storage", "acme.example.org/fpga", "acme.examplf/x", "hugepages-32Mi"} {
		log.Observe(jobWith(fmt.Sprint("render-", i), func(pod *events.Pod) {
			pod.Containers = append(pod.Containers, events.Container{Requests: []events.Quantity{{Resource: resource, Value: 1}}})
		}))
	}
	wantAdmitted(t, log, 3)
}

func TestNumericLabels(t *testing.T) {
	log := logtest.New(t).Begin()
	flavor := logtest.Opening("", 8)[3]
	flavor.Object.Flavor.NodeLabels = []events.Label{{Key: "acme.example/vram", Value: "40960"}}
	log.Observe(flavor)
	for i, test := range []string{"Gt 8192", "Gt 40960", "Lt 131072", "Lt -40961", "In 040960", "Gt large", "Around 40960"} {
		operator, value, _ := strings.Cut(test, " ")
		log.Observe(jobWith(fmt.Sprint("render-", i), func(pod *events.Pod) {
			pod.Affinity = []events.Selector{
				{Requirements: []events.Requirement{{Key: "acme.example/vram", Operator: operator, Values: []string{value}}}},
			}
		}))
	}
	if after := texts(wantAdmitted(t, log, 2)); after["40960"] || after["8192"] {
		t.Error("the numbers survive")
	}
}

func TestACycleThatIsFullOfBytes(t *testing.T) {
	log := logtest.New(t).Begin()
	facts := []events.Fact{logtest.Queue(1000, "")}
	for i := range 900 {
		job := logtest.Job(fmt.Sprint("render-", i), 1)
		job.Object.Job.Spec.PodSets[0].Name = strings.Repeat("long", 50)
		facts = append(facts, job)
	}
	log.Observe(facts...)
	if cycles := log.Cycles(); len(cycles) < 3 || len(cycles[1].Decisions) >= 4096 {
		t.Fatalf("the jobs took %d cycles, so none was ended by its size", len(cycles)-1)
	}
	wantAdmitted(t, log, 900)
}

func TestFaultsThatJoinNames(t *testing.T) {
	log := logtest.New(t).Begin()
	queue := logtest.Queue(-1, "")
	group := &queue.Object.ClusterQueue.Groups[0]
	group.Flavors = append(group.Flavors, events.FlavorQuota{Flavor: logtest.Flavor + "-spot", Quotas: group.Flavors[0].Quotas})
	log.Observe(queue, logtest.Job("render", 1))
	if all := decisions(wantAdmitted(t, log, 0)); len(all[len(all)-1].Wait.InactiveCauses[0].Names) != 2 {
		t.Errorf("the last decision is %+v", all[len(all)-1].Wait)
	}
}

func TestCustomKindsAndForeignCauses(t *testing.T) {
	const render = "Render.acme.example"
	log := logtest.New(t).Begin()
	log.Observe(events.Fact{Config: &events.Config{
		Kinds: []events.Kind{render}, MultiKueue: events.MultiKueue{ExternalKinds: []string{"Pipeline.v7.acme.example"}},
		Described: []string{`{"apiVersion":"acme.example/v7","kind":"Render","plural":"renders","suspend":"spec.asleep"}`},
	}})
	job, odd := logtest.Job("sunset", 1), logtest.Job("sunrise", 1)
	job.Object.Kind, odd.Object.Kind, odd.Object.Job.Spec.InvalidField = render, render, "spec.frames[secret]"
	workload := &events.Object{
		Kind:      events.KindWorkload,
		UID:       "the-workload",
		Namespace: logtest.Namespace,
		Name:      "manual",
		Workload: &events.Workload{
			Spec: job.Object.Job.Spec, Inactive: true,
			Status: events.Status{
				Evicted: events.Condition{True: true, Reason: "DeactivatedDueToBudgetOfAcme", Since: logtest.Start},
				Evictions: []events.EvictionCount{
					{Reason: "Deactivated", Cause: "BudgetOfAcme", Count: 1},
					{Reason: "FailureAtAcme", Count: 1},
				},
			},
		},
	}
	log.Observe(job, odd, events.Fact{Object: workload})
	log.Observe(
		events.Fact{List: &events.List{Kind: render, End: true, Unserved: true}},
		events.Fact{List: &events.List{Kind: "Alpha.acme.example", End: true, Unserved: true}},
	)
	renamed := wantAdmitted(t, log, 1)
	for text := range texts(renamed) {
		if strings.Contains(strings.ToLower(text), "acme") {
			t.Errorf("%q survives", text)
		}
	}
	config := must(events.DecodeFacts(renamed[2].Data))[0].Config
	kinds := must(framework.Recorded(config))
	state := &ledger.State{Header: ledger.Header{Config: *config}}
	if len(kinds) != 2 || !slices.Contains(config.Kinds, kinds[0].Name()) || !state.External(kinds[1].Name()) {
		t.Errorf("the kinds no longer go together: %+v", config)
	}
}

func TestRequestNamesStayDerived(t *testing.T) {
	for _, name := range []string{"render", strings.Repeat("long", 62)} {
		request := func(workload, check string) string {
			return (&ledger.Workload{Name: workload, Status: &ledger.WorkloadStatus{Retried: []events.AdmissionCheckState{{Check: check, Retries: 2}}}}).RequestName(
				check,
			)
		}
		facts := []events.Object{
			{Kind: events.KindProvisioningRequest, Name: request(name, "capacity"), Owner: &events.Owner{UID: "w"}},
			{Kind: events.KindWorkload, UID: "w", Name: name},
			{Kind: events.KindAdmissionCheck, Name: "capacity"},
		}
		m := newMapper()
		m.walk(&facts)
		must(0, m.seal())
		m.walk(&facts)
		if facts[1].Name == name || facts[0].Name != request(facts[1].Name, facts[2].Name) {
			t.Errorf("the request is %q, for %q and %q", facts[0].Name, facts[1].Name, facts[2].Name)
		}
	}
}

// Ties go to the smaller path, and a number among the values is compared as a text.
func TestPlacementFollowsTheOrderOfPaths(t *testing.T) {
	const rack = "acme.example/rack"
	log := logtest.New(t).Begin()
	var facts []events.Fact
	for i, value := range []string{"west", "9000", "east-2", "10000", "east"} {
		name := fmt.Sprint("acme-host-", 9-i)
		facts = append(facts, events.Fact{Object: &events.Object{
			Kind:   events.KindNode,
			UID:    events.UID("uid-" + name),
			Name:   name,
			Labels: []events.Label{{Key: rack, Value: value}, {Key: events.HostnameLabel, Value: name}},
			Node: &events.Node{
				Ready:       true,
				Allocatable: []events.Quantity{{Resource: "nvidia.com/gpu", Value: 1}, {Resource: "pods", Value: 10}},
			},
		}})
	}
	flavor := logtest.Opening("", 8)[3]
	flavor.Object.Flavor.Topology = "acme-racks"
	log.Observe(append(facts, flavor, events.Fact{Object: &events.Object{
		Kind:     events.KindTopology,
		UID:      "the-topology",
		Name:     "acme-racks",
		Topology: &events.Topology{Levels: []string{rack, events.HostnameLabel}},
	}})...)
	log.Observe(jobWith("pinned", func(pod *events.Pod) {
		pod.Affinity = []events.Selector{
			{Requirements: []events.Requirement{{Key: events.NodeNameField, Operator: "In", Values: []string{"acme-host-7"}}}},
		}
	}))
	for i, level := range []string{rack, rack, rack, "acme.example/hall"} {
		job := jobWith(fmt.Sprint("render-", i), func(*events.Pod) {})
		job.Object.Job.Spec.PodSets[0].Topology = &events.TopologyRequest{Mode: events.Required, Level: level}
		log.Observe(job)
	}
	log.Observe(events.Fact{Deleted: &events.Deleted{UID: "uid-acme-host-6"}})
	var hosts []string
	for _, d := range decisions(log.Records) {
		if d.Reserve != nil {
			hosts = append(hosts, d.Reserve.PodSets[0].Topology.Domains[0].Path)
		}
	}
	if want := []string{"acme-host-7", "acme-host-6", "acme-host-8", "acme-host-5"}; len(hosts) < 4 || !slices.Equal(hosts[:4], want) {
		t.Fatalf("the jobs went to %q, want %q", hosts, want)
	}
	if after := texts(wantAdmitted(t, log, actions(log.Records)["admit"])); !after[events.HostnameLabel] {
		t.Error("the hostname's key was replaced")
	}
}
