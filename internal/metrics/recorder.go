package metrics

import (
	"slices"
	"strconv"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

// Recorder follows one state. Only the state's owner may call it.
type Recorder struct {
	state   *ledger.State
	objects *cache.Cache

	sets map[owner]*seriesSet
	kept int // how many sets the last pruning left
	// lastSize is how many samples the last scrape had.
	lastSize int
	// awaitingObject holds the Workloads of new jobs until their objects are seen.
	awaitingObject map[events.WorkloadID]bool
	// cohortObjects is as of the state's specVersion.
	cohortObjects map[string]cohortObject
	specVersion   uint64
	custom        customLabels
}

// NewRecorder counts from 0. The cache has the labels of LocalQueues, which the
// log lacks.
func NewRecorder(state *ledger.State, live *cache.Cache) *Recorder {
	r := &Recorder{
		state: state, objects: live, sets: map[owner]*seriesSet{},
		awaitingObject: map[events.WorkloadID]bool{}, cohortObjects: map[string]cohortObject{},
	}
	r.noteDeletedCohorts()
	for _, result := range []string{success, inadmissible} {
		r.seriesOf(owner{}).sample(attempts, []string{result})
	}
	return r
}

const success, inadmissible = "success", "inadmissible"

// Attempt returns the result of a cycle as an attempt to admit, or "" if it
// shows none.
func Attempt(c *events.Cycle) (result string) {
	for i := range c.Decisions {
		switch d := &c.Decisions[i]; {
		case d.Reserve != nil:
			return success
		case d.Wait != nil, d.Preempt != nil:
			result = inadmissible
		}
	}
	return result
}

// Cycle counts a cycle.
func (r *Recorder) Cycle(c *events.Cycle) {
	r.noteDeletedCohorts()
	if result := Attempt(c); result != "" {
		r.seriesOf(owner{}).count(attempts, result)
	}
}

// Decision counts a decision, just before it is applied.
func (r *Recorder) Decision(d *events.Decision) {
	s := r.state
	r.followCustomLabels()
	if d.Open != nil {
		if job := s.Objects[d.Open.Job]; job != nil && job.Fresh {
			r.awaitingObject[d.Workload] = true
		}
		return
	}
	w := s.Workloads[d.Workload]
	switch {
	case d.Readopt != nil && w == nil:
		clear(r.awaitingObject)
	case w == nil:
	case d.Close != nil, d.Readopt != nil:
		delete(r.awaitingObject, w.ID)
	case d.Bind != nil && d.Bind.Object != "":
		r.objectCreated(w, s.Objects[d.Bind.Object])
	case d.Reserve != nil:
		b := r.queueSeries(s.ClusterQueues[d.Reserve.ClusterQueue], w.Queue)
		b.count(reservedTotal, w.Class.Name)
		b.observe(reservedWait, queuedAt(w), s.Now, w.Class.Name)
	case d.Finish != nil && !w.Finished().True:
		r.finish(w, d.Finish.Reason)
	case d.Book != nil, d.Unbook != nil:
		r.book(w, d.Book)
	case w.Admission() == nil:
	case d.Admit != nil:
		r.admit(w)
	case d.PodsReady != nil && d.PodsReady.Ready:
		r.podsReady(w)
	case d.Shrink != nil:
		r.notice(w, d)
		r.shrink(w, d.Shrink)
	case d.Notify != nil, d.Spare != nil:
		r.notice(w, d)
	case d.Evict != nil:
		r.evict(w, d.Evict)
	case d.Release != nil && w.Evicted().True:
		r.clusterQueueSeries(r.queueOf(w)).observe(evictionLatency, w.Evicted().Since, s.Now, w.Evicted().Reason)
	case d.SetCheckState != nil && d.SetCheckState.Cause == events.EvictedOnWorker:
		r.evictOnWorker(w, d.SetCheckState.Name)
	case d.AssignWorker != nil && d.AssignWorker.Worker != "":
		r.clusterQueueSeries(r.queueOf(w)).count(placed, d.AssignWorker.Worker)
	}
}

func (r *Recorder) queueOf(w *ledger.Workload) *ledger.ClusterQueue {
	if w.Admission() != nil {
		return r.state.ClusterQueues[w.Admission().ClusterQueue]
	}
	return w.Queue.ClusterQueue
}

func queuedAt(w *ledger.Workload) events.Time { return max(w.QueuedAt, w.Requeued().Since) }

func (r *Recorder) objectCreated(w *ledger.Workload, object *ledger.Object) {
	if r.awaitingObject[w.ID] && w.Job != nil && object != nil && !r.state.Config.Metrics.NoCreationLatency {
		kind := w.Job.Kind
		if kind == podgroup.NamedGroup {
			kind = podgroup.Pod
		}
		name, _, _ := strings.Cut(string(kind), ".")
		values := appendValues([]string{name}, r.custom.bySource[events.KindLocalQueue], labelsOf(w.Queue.Object))
		r.seriesOf(owner{}).observe(creationLatency, w.Job.Created, object.Created, values...)
	}
	delete(r.awaitingObject, w.ID)
}

func (r *Recorder) admit(w *ledger.Workload) {
	s, cq, class := r.state, r.queueOf(w), w.Class.Name
	b := r.queueSeries(cq, w.Queue)
	b.cluster.count(admittedTotal.cluster, class)
	b.cluster.observe(admissionWait.cluster, queuedAt(w), s.Now, class)
	local := appendValues([]string{class}, r.custom.workload, w.MetricLabelValues())
	b.local.count(admittedTotal.local, local...)
	b.local.observe(admissionWait.local, queuedAt(w), s.Now, local...)
	if len(s.Checks(w)) > 0 {
		b.observe(checksWait, w.ReservedAt(), s.Now, class)
	}
	if cq == nil || s.Config.Metrics.NoCohorts {
		return
	}
	for n := cq.Parent; n != nil; n = n.Parent {
		if r.cohortObjects[n.Name] == deleted {
			r.cohortObjects[n.Name] = neverCreated
		}
		r.seriesOf(owner{cohort: n.Name}, n.Name).count(cohortAdmittedTotal, class)
	}
}

func (r *Recorder) podsReady(w *ledger.Workload) {
	b, now := r.queueSeries(r.queueOf(w), w.Queue), r.state.Now
	if was := w.PodsReady(); was.Reason == events.WaitForRecovery {
		b.observe(recoveryWait, was.Since, now, w.Class.Name)
		return
	}
	b.observe(readyWait, queuedAt(w), now, w.Class.Name)
	b.observe(startWait, w.Admitted().Since, now, w.Class.Name)
}

func (r *Recorder) finish(w *ledger.Workload, reason events.FinishReason) {
	b, now := r.queueSeries(r.queueOf(w), w.Queue), r.state.Now
	b.count(finishedTotal, w.Class.Name)
	switch {
	case reason == events.SliceReplaced: // its time counts with the last slice's
		b.cluster.count(replacedSlices)
	case w.Admitted().True && w.Replaced() == nil:
		earlier := events.Duration(w.RunSeconds()) * events.Second
		b.observe(executionTime, w.Admitted().Since.Add(-earlier), now, w.Class.Name)
	}
}

func (r *Recorder) evict(w *ledger.Workload, e *events.Evict) {
	b, reason := r.queueSeries(r.queueOf(w), w.Queue), string(e.Reason)
	b.count(evictedTotal, reason, e.Cause, w.Class.Name)
	if !slices.ContainsFunc(w.Evictions(), func(c events.EvictionCount) bool { return c.Reason == e.Reason && c.Cause == e.Cause }) {
		b.cluster.count(evictedOnce, reason, e.Cause, w.Class.Name)
	}
	if w.PodsReady().True {
		b.cluster.observe(readyToEvicted, w.PodsReady().Since, r.state.Now, reason, e.Cause)
	}
	if by := r.state.Workloads[e.By]; by != nil {
		r.clusterQueueSeries(r.queueOf(by)).count(preempted, string(e.Rule))
	}
}

// Wrote counts a write that took effect.
func (r *Recorder) Wrote(w *writequeue.Request, now events.Time) {
	s := r.state
	if placed := s.Workloads[w.AssignsDomain]; placed != nil && placed.ShouldRun() {
		r.clusterQueueSeries(
			r.queueOf(placed),
		).observe(
			gateRemoval,
			placed.Admitted().Since,
			now,
			api.TopologyGate,
			strconv.FormatBool(placed.MultiPod),
		)
	}
	if slice := s.Workloads[w.LiftsElasticGate]; slice != nil && slice.ShouldRun() {
		r.clusterQueueSeries(r.queueOf(slice)).observe(gateRemoval, slice.Admitted().Since, now, api.ElasticGate, "false")
	}
	switch {
	case w.Worker != "" && w.Verb == apiwrite.Create && w.Target.Kind == events.KindWorkload:
		original, worker := s.Named(events.KindWorkload, w.Target.Namespace, w.Target.Name), s.Objects[w.Worker]
		if original != nil && original.Bound != nil && worker != nil {
			r.clusterQueueSeries(r.queueOf(original.Bound)).count(dispatched, worker.Name)
		}
	case w.Ungates != "":
		if podGroup := s.Objects[w.Ungates]; podGroup != nil && podGroup.Bound != nil && podGroup.Bound.ShouldRun() {
			r.clusterQueueSeries(r.queueOf(podGroup.Bound)).observe(gateRemoval, podGroup.Bound.Admitted().Since, now,
				api.AdmissionGate, strconv.FormatBool(podGroup.Kind != podgroup.Pod))
		}
	}
}
