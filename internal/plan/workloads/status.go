package workloads

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// maxUnhealthyNodes is the CRD's limit. With more, the whole status would be refused.
const maxUnhealthyNodes = 8

// status is the part of a Workload's status that the log owns. Its fields have
// no omitempty, so that a merge patch clears them.
type status struct {
	Conditions   []metav1.Condition       `json:"conditions"`
	Admission    *v1beta2.Admission       `json:"admission"`
	Requests     []v1beta2.PodSetRequest  `json:"resourceRequests"`
	RequeueState *v1beta2.RequeueState    `json:"requeueState"`
	RunSeconds   *int32                   `json:"accumulatedPastExecutionTimeSeconds"`
	Stats        *v1beta2.SchedulingStats `json:"schedulingStats"`
	Checks       []checkState             `json:"admissionChecks"`
	Nominated    []string                 `json:"nominatedClusterNames"`
	Worker       *string                  `json:"clusterName"`
	Unhealthy    []v1beta2.UnhealthyNode  `json:"unhealthyNodes"`
	Gates        []gateState              `json:"preemptionGates"`
}

// mergedStatus is the body of a merge patch, which clears only the fields that it
// names, also within requeueState.
type mergedStatus struct {
	status
	RequeueState *requeueState `json:"requeueState"`
}

type requeueState struct {
	Count     *int32       `json:"count"`
	RequeueAt *metav1.Time `json:"requeueAt"`
}

// appliedStatus is the body of an apply.
type appliedStatus struct {
	v1beta2.WorkloadStatus
	Checks []appliedCheck `json:"admissionChecks,omitempty"`
}

func (r *Reconciler) statusOf(object *v1beta2.Workload) *status {
	s := &object.Status
	have := &status{
		nil, s.Admission, s.ResourceRequests, s.RequeueState, s.AccumulatedPastExecutionTimeSeconds, s.SchedulingStats,
		s.AdmissionChecks, s.NominatedClusterNames, s.ClusterName, s.UnhealthyNodes, s.PreemptionGates,
	}
	for _, c := range s.Conditions {
		if r.writesCondition(c) {
			have.Conditions = append(have.Conditions, c)
		}
	}
	return have.sorted()
}

// sorted puts lists in one order, since the API server keeps its own.
func (s *status) sorted() *status {
	s.Conditions = inOrder(s.Conditions, func(a, b metav1.Condition) int {
		return cmp.Compare(slices.Index(ownedConditions, a.Type), slices.Index(ownedConditions, b.Type))
	})
	s.Requests = inOrder(s.Requests, func(a, b v1beta2.PodSetRequest) int { return cmp.Compare(a.Name, b.Name) })
	s.Checks = inOrder(s.Checks, func(a, b checkState) int { return cmp.Compare(a.Name, b.Name) })
	s.Gates = inOrder(s.Gates, func(a, b gateState) int { return cmp.Compare(a.Name, b.Name) })
	if s.Stats != nil {
		s.Stats = &v1beta2.SchedulingStats{
			Evictions: slices.SortedFunc(slices.Values(s.Stats.Evictions), func(a, b v1beta2.EvictionCount) int {
				return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.UnderlyingCause, b.UnderlyingCause))
			}),
		}
	}
	return s
}

// inOrder leaves its argument alone, which may be the cache's.
func inOrder[T any](list []T, order func(a, b T) int) []T {
	if len(list) > 0 && slices.IsSortedFunc(list, order) {
		return slices.Clip(list)
	}
	return slices.SortedFunc(slices.Values(list), order)
}

// equal spares reflection the conditions, and an admission that both share.
func (s *status) equal(other *status) bool {
	sameConditions := slices.EqualFunc(s.Conditions, other.Conditions, func(a, b metav1.Condition) bool {
		sameTime := a.LastTransitionTime.Equal(&b.LastTransitionTime)
		a.LastTransitionTime = b.LastTransitionTime
		return sameTime && a == b
	})
	if !sameConditions {
		return false
	}
	a, b := *s, *other
	a.Conditions, b.Conditions = nil, nil
	if a.Admission == b.Admission {
		a.Admission, b.Admission = nil, nil
	}
	return equality.Semantic.DeepEqual(&a, &b)
}

func (r *Reconciler) statusWrite(ready bool, block reconcile.Blockage) *apiwrite.Write {
	if r.Live == nil || r.awaitsLog() {
		return nil
	}
	have := r.statusOf(r.Object)
	want := r.status(have, ready, block)
	if have.equal(want) {
		return nil
	}
	write := &apiwrite.Write{
		Class: r.statusClass(have, want), Purpose: apiwrite.ForStatus, Doing: "update the Workload's status",
		Verb: apiwrite.Apply, Target: r.Live.Ref(), Status: true,
		Took: func(reply observe.Seen) bool {
			return r.statusOf(reply.Object.(*v1beta2.Workload)).equal(want)
		},
		Events: r.statusEvents(have, want),
	}
	metadata := patch.Guard(r.Object)
	if f := r.Failure(r.Key(), write); (f != nil && f.Undone) || takesOff(have, want) {
		// An apply cannot take off what another field manager has set.
		all := mergedStatus{status: *want}
		if state := want.RequeueState; state != nil {
			all.RequeueState = &requeueState{state.Count, state.RequeueAt}
		}
		all.Conditions = append(slices.DeleteFunc(slices.Clone(r.Object.Status.Conditions), r.writesCondition), want.Conditions...)
		write.Verb, write.Body = apiwrite.MergePatch, patch.Status(metadata, &all)
		return write
	}
	metadata.Name = r.Object.Name
	body := &appliedStatus{Checks: r.appliedChecks(have, want), WorkloadStatus: v1beta2.WorkloadStatus{
		Conditions: want.Conditions, Admission: want.Admission, ResourceRequests: want.Requests, RequeueState: want.RequeueState,
		AccumulatedPastExecutionTimeSeconds: want.RunSeconds, SchedulingStats: want.Stats, ClusterName: want.Worker,
		UnhealthyNodes:  want.Unhealthy,
		PreemptionGates: want.Gates,
	}}
	if !r.State.Config.MultiKueue.ExternalDispatcher || !slices.Equal(have.Nominated, want.Nominated) {
		body.NominatedClusterNames = want.Nominated
	}
	write.Body = patch.Body[patch.None, appliedStatus]{TypeMeta: reconcile.WorkloadType, Metadata: metadata, Status: body}
	return write
}

// takesOff reports whether a write removes something that others may have set.
func takesOff(have, want *status) bool {
	target := func(s *status) bool {
		return meta.FindStatusCondition(s.Conditions, api.ConditionDeactivationTarget) != nil
	}
	return (have.Nominated != nil && want.Nominated == nil) || (have.Worker != nil && want.Worker == nil) ||
		(target(have) && !target(want)) || (len(have.Unhealthy) > 0 && want.Unhealthy == nil) ||
		slices.ContainsFunc(have.Gates, func(g gateState) bool { return findGate(want.Gates, g.Name) < 0 }) ||
		slices.ContainsFunc(have.Checks, func(e checkState) bool { return findCheck(want.Checks, e.Name) == nil })
}

// awaitsLog reports whether the object holds an input that the log has yet to
// see, and that a write would wipe out.
func (r *Reconciler) awaitsLog() bool {
	w := r.Desired
	pastSlice := w.Finished().True && r.hasHadJob()
	if w.JobUID == "" && !pastSlice && w.Admission() != nil && w.Shown() && r.Observed.Status.Admission == nil {
		return true // its own controller has released it
	}
	if r.objectAhead() || r.requestsEviction() {
		return true
	}
	if w.Finished().True && r.Job != nil && w.Job.Job.Outcome != "" && r.Job.Observed.Outcome == "" {
		return true // the job's own words are on their way
	}
	return false
}

// objectAhead reports whether the object shows an admission, an eviction or an end that neither
// the state nor the logged status has. A later leader may have written it.
func (r *Reconciler) objectAhead() bool {
	w, live, logged := r.Desired, &r.Observed.Status, &events.Status{}
	if w.Object != nil {
		logged = &w.Object.Workload.Status
	}
	total := ledger.Evictions
	reserved := live.Admission != nil && logged.Admission == nil && w.Admission() == nil
	admitted := live.Admitted.True && !logged.Admitted.True && !w.Admitted().True
	evicted := total(live.Evictions) > max(total(logged.Evictions), total(w.Evictions()))
	finished := live.Finished.True && !logged.Finished.True && !w.Finished().True
	return ((reserved || admitted) && !w.Releasing()) || evicted || finished || attemptAhead(w, live, logged)
}

// status returns what the object should show.
func (r *Reconciler) status(have *status, ready bool, block reconcile.Blockage) *status {
	w := r.Desired
	if w.Discarded() != "" { // it is about to go, and only has to say what delays that
		want := *have
		c := &conditions{have: have.Conditions, generation: r.Object.Generation}
		c.list = slices.DeleteFunc(slices.Clone(have.Conditions), func(c metav1.Condition) bool { return c.Type == ConditionBlocked })
		if block.Failed() {
			c.set(ConditionBlocked, events.Condition{True: true, Reason: block.Reason, Since: r.Now}, block.Message)
		} else {
			c.keep(ConditionBlocked)
		}
		if w.Charged() && !w.Evicted().True {
			c.list = slices.DeleteFunc(c.list, func(c metav1.Condition) bool { return c.Type == api.ConditionEvicted })
			c.set(
				api.ConditionEvicted,
				events.Condition{True: true, Reason: string(w.Discarded()), Since: w.DiscardedAt()},
				explain.Discard(w.Discarded())+"; "+explain.Stopping(w),
			)
		}
		want.Conditions = c.list
		return want.sorted()
	}
	// An admission is put on by an apply, which cannot take an entry off.
	checks := r.State.Checks(w)
	ready = ready &&
		(w.Finished().True || !slices.ContainsFunc(have.Checks, func(e checkState) bool { return !slices.Contains(checks, e.Name) }))
	want := &status{RunSeconds: r.runSeconds(have), RequeueState: r.requeueState(), Admission: r.admission(ready)}
	r.fillChecks(have, want)
	want.Gates = r.preemptionGates(have.Gates)
	if want.Admission == nil {
		want.Requests = r.requests(have)
	} else {
		failed := w.UnhealthyNodes()
		for _, name := range failed[:min(len(failed), maxUnhealthyNodes)] {
			want.Unhealthy = append(want.Unhealthy, v1beta2.UnhealthyNode{Name: name})
		}
	}
	want.Conditions = r.conditions(want.Admission != nil, block)
	for _, e := range w.Evictions() {
		want.Stats = cmp.Or(want.Stats, &v1beta2.SchedulingStats{})
		want.Stats.Evictions = append(
			want.Stats.Evictions,
			v1beta2.EvictionCount{Reason: string(e.Reason), UnderlyingCause: e.Cause, Count: e.Count},
		)
	}
	return want.sorted()
}

// runSeconds is 0 after a run of under a second, and absent before the first run has ended.
func (r *Reconciler) runSeconds(have *status) *int32 {
	w := r.Desired
	ran := w.Admission() == nil && w.Admitted().Reason != "" && (w.Releasing() || have.Admission != nil)
	if w.RunSeconds() > 0 || ran || (have.RunSeconds != nil && *have.RunSeconds == 0) {
		return new(w.RunSeconds())
	}
	return nil
}

// requeueState shows the end of a backoff until that has passed. The log keeps it for as long as the Workload is stopping.
func (r *Reconciler) requeueState() *v1beta2.RequeueState {
	w := r.Desired
	state, at := v1beta2.RequeueState{Count: positive(w.Requeues())}, w.RequeueAt()
	switch {
	case at == 0 || (at <= r.Now && (w.Admission() != nil || r.Observed.Status.RequeueAt == 0)):
	case w.Admission() != nil:
		r.Wake(r.Key(), at)
		fallthrough
	default:
		state.RequeueAt = new(patch.Time(at))
	}
	if state == (v1beta2.RequeueState{}) {
		return nil
	}
	return &state
}

// requests returns what a waiting Workload would be charged.
func (r *Reconciler) requests(have *status) []v1beta2.PodSetRequest {
	w := r.Desired
	if w.Bucket == nil || w.Bucket.Wait == nil {
		return have.Requests
	}
	demand := r.State.Demand(w)
	if demand.Problem != nil && !demand.Problem.Cause.BreaksLimitRange() {
		return nil
	}
	requests := make([]v1beta2.PodSetRequest, len(demand.PerPod))
	for i, perPod := range demand.PerPod {
		requests[i] = v1beta2.PodSetRequest{Name: w.Spec.PodSets[i].Name, Resources: corev1.ResourceList{}}
		for _, q := range perPod {
			requests[i].Resources[corev1.ResourceName(q.Resource)] = explain.Quantity(q.Resource, quota.AmountOf(q.Value*int64(w.Count(i))))
		}
	}
	return requests
}

func (r *Reconciler) statusClass(have, want *status) apiwrite.Class {
	reworded := slices.EqualFunc(have.Conditions, want.Conditions, func(a, b metav1.Condition) bool {
		return a.Type == b.Type && a.Status == b.Status && sameKindOfReason(&a, &b)
	})
	sameStates := slices.EqualFunc(have.Checks, want.Checks, func(a, b checkState) bool { return a.Name == b.Name && a.State == b.State })
	switch {
	case want.Checks != nil && r.Desired.KeepsQuota() && !r.Desired.Admitted().True && (!reworded || !sameStates || !slices.Equal(have.Nominated, want.Nominated)):
		return apiwrite.ClassStart // its admission waits for that
	case r.Desired.UnderNotice() || r.Desired.AwaitsShrink():
		return apiwrite.ClassStart // its time runs
	case reworded && sameStates && !r.Desired.Releasing() && (have.Admission == nil || want.Admission == nil || have.Admission == want.Admission):
		return apiwrite.ClassEvent
	case have.Conditions == nil && want.Checks == nil && r.Desired.Bucket != nil:
		return apiwrite.ClassEvent // it only says why it waits, and under load its admission may come first
	case r.Desired.JobUID == "" && r.Desired.Admission() != nil:
		return apiwrite.ClassStart // its own controller starts and stops by the status
	}
	return apiwrite.ClassWorkload
}
