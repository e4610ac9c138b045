package decide_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/store"
)

const jobKind events.Kind = "Job.batch"

// fixture feeds facts to a decider, for scenes too large for a transcript.
type fixture struct {
	testing.TB
	*ledger.State
	decider *decide.Decider
	jobs    int
	// encode has each cycle checked against the size of a message.
	encode bool
}

func newFixture(tb testing.TB, fair bool) *fixture {
	f := &fixture{TB: tb, State: ledger.New()}
	f.decider = decide.New(f.State)
	config := &events.Config{Kinds: []events.Kind{jobKind}, PodsReady: &events.PodsReadyPolicy{Timeout: 1_800_000}}
	if fair {
		config.FairSharing = &events.FairSharing{Strategies: []events.Strategy{events.AtMostFinalShare, events.BelowInitialShare}}
	}
	f.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "log"}})
	f.Observe(&events.Fact{Config: config})
	f.put(events.Object{Kind: events.KindNamespace, Name: "ns"})
	f.put(events.Object{Kind: events.KindResourceFlavor, Name: "a100", Flavor: &events.Flavor{}})
	return f
}

func (f *fixture) put(o events.Object) {
	o.UID, o.Created = events.UID(string(o.Kind)+"/"+o.Name), 1000
	f.Observe(&events.Fact{Object: &o})
}

// queue puts a ClusterQueue that preempts all it can, and its LocalQueue.
func (f *fixture) queue(name, cohort string, gpus int64) {
	f.put(events.Object{Kind: events.KindClusterQueue, Name: name, ClusterQueue: &events.ClusterQueue{
		Cohort: cohort, Weight: 1e9, Namespaces: &events.Selector{},
		Preemption: events.Preemption{WithinQueue: events.LowerPriority, Reclaim: events.AnyPriority},
		Groups: []events.ResourceGroup{{Resources: []string{"gpu", "memory"}, Flavors: []events.FlavorQuota{{
			Flavor: "a100", Quotas: []events.Quota{{Resource: "gpu", Nominal: gpus}, {Resource: "memory", Nominal: 1 << 50}},
		}}}},
	}})
	f.put(events.Object{Kind: events.KindLocalQueue, Namespace: "ns", Name: name, LocalQueue: &events.LocalQueue{ClusterQueue: name}})
}

// submit adds a job. Jobs that differ in memory have different shapes.
func (f *fixture) submit(queue string, gpus, memory int64, priority int32) events.UID {
	f.jobs++
	name, class := fmt.Sprint("job-", f.jobs), fmt.Sprint("p", priority)
	f.put(events.Object{Kind: events.KindWorkloadPriorityClass, Name: class, Priority: &events.PriorityClass{Value: priority}})
	shape := sha256.Sum256(fmt.Append(nil, gpus, memory))
	pod := events.Pod{
		Containers: []events.Container{{Requests: []events.Quantity{{Resource: "gpu", Value: gpus}, {Resource: "memory", Value: memory}}}},
	}
	f.put(events.Object{Kind: jobKind, Namespace: "ns", Name: name, Job: &events.Job{
		WorkloadName: name,
		Suspended:    true,
		Class:        class,
		Spec: &events.Spec{
			Queue:          queue,
			SchedulingHash: events.Hash(shape[:]),
			PodSets:        []events.PodSet{{Name: "main", Count: 1, Pod: pod}},
		},
	}})
	return events.UID(string(jobKind) + "/" + name)
}

// preemptor submits a job together with its Workload's object, without which it would evict nobody.
func (f *fixture) preemptor(queue string, gpus int64, priority int32) (job, object events.UID) {
	job = f.submit(queue, gpus, 1, priority)
	return job, f.createObject(job, priority)
}

func (f *fixture) createObject(job events.UID, priority int32) events.UID {
	o := f.Objects[job]
	f.put(events.Object{
		Kind: events.KindWorkload, Namespace: "ns", Name: o.Name, Owner: &events.Owner{Kind: jobKind, UID: o.UID},
		Workload: &events.Workload{Spec: o.Job.Spec, Priority: priority},
	})
	return events.UID("Workload/" + o.Name)
}

func (f *fixture) editJob(w *ledger.Workload, edit func(*events.Job)) {
	o, job := *w.Job.Object, *w.Job.Job
	edit(&job)
	o.Job = &job
	f.Observe(&events.Fact{Object: &o})
}

// stop has an evicted Workload's job stop.
func (f *fixture) stop(w *ledger.Workload) {
	f.editJob(w, func(job *events.Job) { job.Stamp = f.Stamp(w) })
}

func (f *fixture) remove(job events.UID) { f.Observe(&events.Fact{Deleted: &events.Deleted{UID: job}}) }

// outcome is what some cycles have decided.
type outcome struct {
	cycles            int
	admitted, evicted []*ledger.Workload
}

// run runs cycles until no work is left.
func (f *fixture) run() (out outcome) {
	for more := true; more; out.cycles++ {
		result := f.decider.Cycle(f.Now+1, 0)
		for _, d := range result.Cycle.Decisions {
			if d.Admit != nil {
				out.admitted = append(out.admitted, f.Workloads[d.Workload])
			} else if d.Evict != nil {
				out.evicted = append(out.evicted, f.Workloads[d.Workload])
			}
		}
		more = result.More
		if f.encode && len(events.EncodeCycle(&result.Cycle)) > store.MaxRecord {
			f.Fatalf("cycle %d does not fit in a message", result.Cycle.Number)
		}
	}
	return out
}

func (f *fixture) expect(got outcome, admitted, evicted int) {
	if len(got.admitted) != admitted || len(got.evicted) != evicted {
		f.Helper()
		f.Fatalf("admitted %d and evicted %d, want %d and %d", len(got.admitted), len(got.evicted), admitted, evicted)
	}
}
