package compare

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
)

const jobKind events.Kind = "Job.batch"

// cluster is one queue with 4 GPUs in each of the flavors a and b, in which a test plays Kueue and the jobs.
type cluster struct {
	state    *ledger.State
	decider  *decide.Decider
	comparer *Comparer
	now      events.Time
	jobs     map[string]*events.Job
	objects  map[string]*events.Workload
	created  map[string]events.Time
}

func newCluster() *cluster {
	c := &cluster{
		state: ledger.New(), comparer: New(), now: 1_800_000_000_000,
		jobs: map[string]*events.Job{}, objects: map[string]*events.Workload{}, created: map[string]events.Time{},
	}
	c.decider = decide.New(c.state)
	c.decider.Watch = func(d *events.Decision) { c.comparer.Decision(c.state, d) }
	c.state.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "test"}})
	c.state.Observe(&events.Fact{Config: &events.Config{Observing: true, Kinds: []events.Kind{jobKind}}})
	queue := &events.ClusterQueue{
		Namespaces: &events.Selector{}, Preemption: events.Preemption{WithinQueue: events.LowerPriority},
		Groups: []events.ResourceGroup{{Resources: []string{"gpu"}}},
	}
	for _, flavor := range []string{"a", "b"} {
		c.put(&events.Object{Kind: events.KindResourceFlavor, Name: flavor, Flavor: &events.Flavor{}})
		quota := events.FlavorQuota{Flavor: flavor, Quotas: []events.Quota{{Resource: "gpu", Nominal: 4}}}
		queue.Groups[0].Flavors = append(queue.Groups[0].Flavors, quota)
	}
	c.put(&events.Object{Kind: events.KindNamespace, Name: "team"})
	c.put(&events.Object{Kind: events.KindClusterQueue, Name: "q", ClusterQueue: queue})
	c.put(&events.Object{Kind: events.KindLocalQueue, Namespace: "team", Name: "q", LocalQueue: &events.LocalQueue{ClusterQueue: "q"}})
	c.pass(0)
	return c
}

func uidOf(kind events.Kind, name string) events.UID { return events.UID(string(kind) + "/" + name) }

func (c *cluster) put(o *events.Object) {
	o.UID = uidOf(o.Kind, o.Name)
	c.state.Observe(&events.Fact{Object: o})
}

func (c *cluster) pass(d events.Duration) {
	c.now = c.now.Add(d)
	c.decider.Cycle(c.now, 0)
	c.comparer.End(c.state)
}

// show logs a job and its Workload as they now are, a tenth of a second after the last change.
func (c *cluster) show(name string) {
	job, object := *c.jobs[name], *c.objects[name]
	c.put(&events.Object{Kind: jobKind, Namespace: "team", Name: name, Job: &job})
	c.put(&events.Object{
		Kind: events.KindWorkload, Namespace: "team", Name: name, Created: c.created[name], Workload: &object,
		Owner: &events.Owner{Kind: jobKind, UID: uidOf(jobKind, name)},
	})
	c.pass(events.Second / 10)
}

func (c *cluster) submit(name string, priority int32) {
	pod := events.Pod{Containers: []events.Container{{Requests: []events.Quantity{{Resource: "gpu", Value: 4}}}}}
	spec := &events.Spec{Queue: "q", PodSets: []events.PodSet{{Name: "main", Count: 1, Pod: pod}}}
	copy(spec.SchedulingHash[:], name)
	c.jobs[name] = &events.Job{Spec: spec, WorkloadName: name, Suspended: true}
	c.objects[name], c.created[name] = &events.Workload{Spec: spec, Priority: priority}, c.now
	c.show(name)
}

func (c *cluster) admit(name, flavor string) {
	status, now := &c.objects[name].Status, events.Condition{True: true, Reason: "Yes", Since: c.now}
	charges := []events.Charge{{Resource: "gpu", Flavor: flavor, Amount: 4}}
	status.Admission = &events.Admission{ClusterQueue: "q", PodSets: []events.PodSetAssignment{{Name: "main", Count: 1, Charges: charges}}}
	status.Reserved, status.Admitted = now, now
	c.show(name)
}

func (c *cluster) start(name string) {
	c.jobs[name].Suspended, c.jobs[name].Active, c.jobs[name].Ready = false, true, true
	c.show(name)
}

// runs lets enough time pass for Kueue's next decision to be told from this one.
func (c *cluster) runs(name string, priority int32, flavor string) {
	c.submit(name, priority)
	c.admit(name, flavor)
	c.start(name)
	c.pass(patience)
}

func (c *cluster) end(name string) {
	c.jobs[name].Outcome, c.jobs[name].Active = events.Succeeded, false
	c.show(name)
}

func (c *cluster) finish(name string) {
	c.objects[name].Status.Finished = events.Condition{True: true, Reason: "Succeeded"}
	c.show(name)
}

func (c *cluster) preempt(victim, by string) {
	object := c.objects[victim]
	object.Status.Evicted = events.Condition{True: true, Reason: "Preempted"}
	object.Status.Preempted = events.Condition{True: true, Reason: "InClusterQueue"}
	object.Status.Evictions = []events.EvictionCount{{Reason: events.EvictedPreempted, Count: 1}}
	object.Preemptor = uidOf(events.KindWorkload, by)
	c.show(victim)
}

func (c *cluster) full() {
	c.runs("low", 1, "a")
	c.runs("mid", 2, "b")
}

func TestDifferences(t *testing.T) {
	for name, tc := range map[string]struct {
		play  func(*cluster)
		want  Kind   // or none
		words string // with the intent last
	}{
		"the same admissions": {(*cluster).full, "", ""},
		"another flavor":      {func(c *cluster) { c.runs("one", 0, "b") }, Flavor, "would have admitted it in q: 1 x main gpu=4 (a) []"},
		"writes that overtake each other": {func(c *cluster) {
			c.submit("one", 0)
			c.submit("two", 0)
			c.admit("two", "b")
			c.admit("one", "a")
		}, "", ""},
		"beyond the quota": {func(c *cluster) { c.full(); c.runs("more", 0, "a") }, Admitted, "would have had it wait: Waiting for quota"},
		"out of order": {func(c *cluster) {
			c.runs("high", 9, "a")
			c.submit("older", 0)
			c.submit("newer", 0)
			c.admit("newer", "b")
		}, Order, "would have served job/older of team first []"},
		"a newcomer, while the older is set aside": {func(c *cluster) {
			c.runs("high", 9, "a")
			c.runs("ends", 9, "b")
			c.submit("older", 0)
			c.finish("ends")
			c.submit("newer", 0)
			c.admit("newer", "b")
		}, Order, "job/older of team first [WholeQueue]"},
		"a flavor that is freed after Kueue has decided": {func(c *cluster) {
			c.runs("ends", 0, "a")
			c.submit("one", 0)
			c.finish("ends")
			c.admit("one", "b")
		}, "", ""},
		"a newcomer takes a victim's quota": {func(c *cluster) {
			c.runs("low", 1, "a")
			c.runs("high", 9, "b")
			c.submit("mid", 5)
			c.preempt("low", "mid")
			c.submit("newer", 2)
			c.finish("low")
			c.admit("newer", "a")
		}, Order, "job/mid of team first [Claim]"},
		"more victims in another flavor": {
			func(c *cluster) { c.full(); c.submit("top", 9); c.preempt("low", "top"); c.preempt("mid", "top") },
			Victim, "those that were evicted already [Claim]",
		},
		"only one of the jobs that fit would start": {func(c *cluster) {
			c.runs("high", 9, "a")
			c.submit("first", 0)
			c.submit("second", 0)
			c.pass(events.Minute)
		}, NotAdmitted, "at once []"},
		"the same victim": {func(c *cluster) { c.full(); c.submit("top", 9); c.preempt("low", "top") }, "", ""},
		"another victim": {
			func(c *cluster) { c.full(); c.submit("top", 9); c.preempt("mid", "top") }, Victim, "would have preempted job/low of team []",
		},
		"no preemption": {func(c *cluster) { c.full(); c.submit("top", 9); c.pass(events.Minute) }, NotPreempted, "would have preempted"},
	} {
		c := newCluster()
		tc.play(c)
		c.pass(settle)
		r := c.comparer.Report()
		want := map[Kind]int{tc.want: 1}
		delete(want, "")
		var words string
		for _, d := range r.Differences {
			words += fmt.Sprintf("%s [%s]", d.Docket, d.Intended)
		}
		if !maps.Equal(r.DifferenceCounts, want) || !strings.Contains(words, tc.words) {
			t.Errorf("%s: got %+v, want %s with %q", name, r.Differences, tc.want, tc.words)
		}
	}
}

func TestAnObserversDowntimeCostsKueueNothing(t *testing.T) {
	c := newCluster()
	c.submit("one", 0)
	c.pass(events.Hour) // the scheduler is back before ingest
	c.state.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "test"}})
	c.admit("one", "a")
	if r := c.comparer.Report(); len(r.Differences) > 0 || r.Costs.Unused.Count > 0 {
		t.Errorf("got %+v", r)
	}
}

// says checks what explain says of a job.
func (c *cluster) says(t *testing.T, name, words string) {
	t.Helper()
	reader := answer.Reader{State: c.state, At: query.Moment{Time: c.now}, Viewer: query.Everything}
	e, err := reader.Explain(query.Request{Namespace: "team", Kind: "job", Name: name})
	if got := fmt.Sprintf("%s %+v", e.Message, e.PassedBy); err != nil || !strings.Contains(got, words) {
		t.Errorf("of %s, got %q and %v, want %q", name, got, err, words)
	}
}

func TestAnswersLeaveTheNextStepToKueue(t *testing.T) {
	c := newCluster()
	c.put(&events.Object{Kind: jobKind, Namespace: "team", Name: "new", Job: &events.Job{Spec: &events.Spec{Queue: "q"}, Suspended: true}})
	c.submit("older", 0)
	c.says(t, "new", "Kueue has yet to create a Workload")
	c.runs("one", 0, "a")
	c.submit("two", 0)
	c.admit("two", "b")
	c.pass(events.Hour)
	c.says(t, "older", "2 later jobs have passed it")
	c.says(t, "two", "check that Kueue runs")
}

func TestAGrowthCountsOnlyForWhatItAdds(t *testing.T) {
	c := newCluster()
	c.submit("old", 0)
	c.jobs["old"].Elastic = &events.Elastic{}
	c.admit("old", "a")
	c.start("old")
	grown := &events.Workload{Spec: ledger.WithCounts(c.objects["old"].Spec, []int32{2}), Replaces: "old"}
	c.jobs["old"].Spec = grown.Spec
	c.show("old")
	c.says(t, "old", "Kueue has yet to create a Workload for more")
	showGrown := func() {
		c.put(&events.Object{
			Kind: events.KindWorkload, Namespace: "team", Name: "grown", Workload: new(*grown),
			Owner: &events.Owner{Kind: jobKind, UID: uidOf(jobKind, "old")},
		})
		c.pass(events.Second)
	}
	showGrown()
	c.says(t, "old", "Workload grown asks for")

	now := events.Condition{True: true, Reason: "Yes", Since: c.now}
	podSets := []events.PodSetAssignment{{Name: "main", Count: 2, Charges: []events.Charge{{Resource: "gpu", Flavor: "a", Amount: 8}}}}
	grown.Status = events.Status{Reserved: now, Admitted: now, Admission: &events.Admission{ClusterQueue: "q", PodSets: podSets}}
	showGrown()
	w := c.state.Named(events.KindWorkload, "team", "grown").Bound
	if got := w.Uses()[0].Amount.Int64(); got != 4 {
		t.Errorf("beside the old slice, it is charged %d", got)
	}
	c.objects["old"].Status.Finished = events.Condition{True: true, Reason: string(events.SliceReplaced)}
	c.show("old")
	if got := w.Uses()[0].Amount.Int64(); got != 8 || w.Job == nil {
		t.Errorf("in place of the old slice, it is charged %d, and has the job %v", got, w.Job)
	}
}

func TestAWorkloadIsInKueuesQueueEvenIfItsJobRuns(t *testing.T) {
	c := newCluster()
	c.submit("one", 0)
	c.start("one")
	c.says(t, "one", "Kueue has yet to admit it")
}

func TestCosts(t *testing.T) {
	c := newCluster()
	c.full()
	c.submit("next", 0)
	c.submit("last", 0)
	c.end("low")
	c.pass(events.Hour)
	c.finish("low")
	c.pass(events.Hour / 2) // two jobs fit into the one gap
	c.admit("next", "a")
	c.pass(events.Hour / 4)
	c.start("next")
	c.submit("top", 9)
	c.preempt("next", "top")
	c.pass(2 * events.Hour)

	r := c.comparer.Report()
	for name, tc := range map[string]struct {
		Cost
		want string
	}{
		"held after the end": {r.Costs.HeldAfterEnd, "1: 4.00 gpu, low false"},
		"unused":             {r.Costs.Unused, "1: 2.00 gpu, next false"},
		"never started":      {r.Costs.NeverStarted, "1: 1.00 gpu, next false"},
		"hung":               {r.Costs.HungPreemptions, "1: 8.00 gpu, next true"},
	} {
		if tc.Count == 0 ||
			fmt.Sprintf("%d: %s, %s %t", tc.Count, hoursText(tc.Hours), tc.Worst[0].Job.Name, tc.Worst[0].Lasts) != tc.want {
			t.Errorf("%s: got %+v, want %s", name, tc.Cost, tc.want)
		}
	}
	if gaps := r.Costs.BetweenJobs; gaps.Count != 1 || int(gaps.MedianSeconds) != 6300 {
		t.Errorf("between jobs: got %+v, want 1h45m once", gaps)
	}
	var text strings.Builder
	if err := WriteText(&text, r); err != nil || !strings.Contains(text.String(), "Kueue left it waiting for 30m") {
		t.Errorf("got %v:\n%s", err, &text)
	}
}
