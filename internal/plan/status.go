package plan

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
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// status is the part of a Workload's status that the log owns. Its fields have
// no omitempty, so that a merge patch clears them.
type status struct {
	Conditions   []metav1.Condition       `json:"conditions"`
	Admission    *v1beta2.Admission       `json:"admission"`
	Requests     []v1beta2.PodSetRequest  `json:"resourceRequests"`
	RequeueState *v1beta2.RequeueState    `json:"requeueState"`
	RunSeconds   *int32                   `json:"accumulatedPastExecutionTimeSeconds"`
	Stats        *v1beta2.SchedulingStats `json:"schedulingStats"`
	Checks       []entry                  `json:"admissionChecks"`
	Nominated    []string                 `json:"nominatedClusterNames"`
	Worker       *string                  `json:"clusterName"`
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
	Checks []appliedEntry `json:"admissionChecks,omitempty"`
}

func (u *unit) statusOf(object *v1beta2.Workload) *status {
	s := &object.Status
	have := &status{
		nil, s.Admission, s.ResourceRequests, s.RequeueState, s.AccumulatedPastExecutionTimeSeconds, s.SchedulingStats,
		s.AdmissionChecks, s.NominatedClusterNames, s.ClusterName,
	}
	for _, c := range s.Conditions {
		if u.writesCondition(c) {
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
	s.Checks = inOrder(s.Checks, func(a, b entry) int { return cmp.Compare(a.Name, b.Name) })
	if s.Stats != nil {
		s.Stats = &v1beta2.SchedulingStats{Evictions: slices.SortedFunc(slices.Values(s.Stats.Evictions), func(a, b v1beta2.EvictionCount) int {
			return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.UnderlyingCause, b.UnderlyingCause))
		})}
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

func (u *unit) statusWrite(ready bool, block blockage) *Write {
	if u.live == nil || u.awaitsLog() {
		return nil
	}
	have := u.statusOf(u.object)
	want := u.status(have, ready, block)
	if have.equal(want) {
		return nil
	}
	write := &Write{
		Class: u.statusClass(have, want), Purpose: ForStatus, Doing: "update the Workload's status",
		Verb: Apply, Target: u.live.Ref(), Status: true,
		Took: func(reply *Live) bool {
			return u.statusOf(reply.Object.(*v1beta2.Workload)).equal(want)
		},
		Events: u.statusEvents(have, want),
	}
	metadata := guard(u.object)
	if f := u.Failure(UnitOf(u.w), write); (f != nil && f.Undone) || takesOff(have, want) {
		// An apply cannot take off what another field manager has set.
		all := mergedStatus{status: *want}
		if state := want.RequeueState; state != nil {
			all.RequeueState = &requeueState{state.Count, state.RequeueAt}
		}
		all.Conditions = append(slices.DeleteFunc(slices.Clone(u.object.Status.Conditions), u.writesCondition), want.Conditions...)
		write.Verb, write.Body = MergePatch, patch[none, mergedStatus]{Metadata: metadata, Status: &all}
		return write
	}
	metadata.Name = u.object.Name
	body := &appliedStatus{Checks: u.appliedEntries(have, want), WorkloadStatus: v1beta2.WorkloadStatus{
		Conditions: want.Conditions, Admission: want.Admission, ResourceRequests: want.Requests, RequeueState: want.RequeueState,
		AccumulatedPastExecutionTimeSeconds: want.RunSeconds, SchedulingStats: want.Stats, ClusterName: want.Worker,
	}}
	if !u.State.Config.MultiKueue.ExternalDispatcher || !slices.Equal(have.Nominated, want.Nominated) {
		body.NominatedClusterNames = want.Nominated
	}
	write.Body = patch[none, appliedStatus]{TypeMeta: workloadType, Metadata: metadata, Status: body}
	return write
}

// takesOff reports whether a write removes something that others may have set.
func takesOff(have, want *status) bool {
	target := func(s *status) bool {
		return meta.FindStatusCondition(s.Conditions, api.ConditionDeactivationTarget) != nil
	}
	return (have.Nominated != nil && want.Nominated == nil) || (have.Worker != nil && want.Worker == nil) || (target(have) && !target(want)) ||
		slices.ContainsFunc(have.Checks, func(e entry) bool { return findEntry(want.Checks, e.Name) == nil })
}

// awaitsLog reports whether the object holds an input that the log has yet to
// see, and that a write would wipe out.
func (u *unit) awaitsLog() bool {
	w := u.w
	if w.JobUID == "" && w.Admission != nil && w.Shown && u.seen.Status.Admission == nil {
		return true // its own controller has released it
	}
	if u.ahead() {
		return true
	}
	if w.Finished.True && u.job != nil && w.Job.Job.Outcome != "" && u.job.now.Outcome == "" {
		return true // the job's own words are on their way
	}
	return false
}

// ahead reports whether the object shows an admission or an eviction that neither
// the state nor the logged status has. A later leader may have written it.
func (u *unit) ahead() bool {
	w, live, logged := u.w, &u.seen.Status, &events.Status{}
	if w.Object != nil {
		logged = &w.Object.Workload.Status
	}
	total := ledger.Evictions
	reserved := live.Admission != nil && logged.Admission == nil && w.Admission == nil
	admitted := live.Admitted.True && !logged.Admitted.True && !w.Admitted.True
	return ((reserved || admitted) && !w.Releasing) || total(live.Evictions) > max(total(logged.Evictions), total(w.Evictions))
}

// status returns what the object should show.
func (u *unit) status(have *status, ready bool, block blockage) *status {
	w := u.w
	if w.Discarded != "" { // it is about to go, and only has to say what delays that
		want := *have
		c := &conditions{have: have.Conditions, generation: u.object.Generation}
		c.list = slices.DeleteFunc(slices.Clone(have.Conditions), func(c metav1.Condition) bool { return c.Type == ConditionBlocked })
		if block.message != "" {
			c.set(ConditionBlocked, events.Condition{True: true, Reason: block.reason, Since: u.Now}, block.message)
		} else {
			c.keep(ConditionBlocked)
		}
		if w.Charged() && !w.Evicted.True {
			c.list = slices.DeleteFunc(c.list, func(c metav1.Condition) bool { return c.Type == api.ConditionEvicted })
			c.set(api.ConditionEvicted, events.Condition{True: true, Reason: string(w.Discarded), Since: w.DiscardedAt}, explain.Discard(w.Discarded)+"; "+explain.Draining(w))
		}
		want.Conditions = c.list
		return want.sorted()
	}
	// An admission is put on by an apply, which cannot take an entry off.
	checks := u.State.Checks(w)
	ready = ready && (w.Finished.True || !slices.ContainsFunc(have.Checks, func(e entry) bool { return !slices.Contains(checks, e.Name) }))
	want := &status{RunSeconds: positive(w.RunSeconds), Admission: u.admission(ready)}
	u.entries(have, want)
	if w.RunSeconds == 0 && have.RunSeconds != nil && *have.RunSeconds == 0 {
		want.RunSeconds = have.RunSeconds
	}
	if w.Requeues > 0 || w.RequeueAt != 0 {
		want.RequeueState = &v1beta2.RequeueState{Count: positive(w.Requeues)}
	}
	if w.RequeueAt != 0 {
		want.RequeueState.RequeueAt = new(timeOf(w.RequeueAt))
	}
	if want.Admission == nil {
		want.Requests = u.requests(have)
	}
	want.Conditions = u.conditions(want.Admission != nil, block)
	for _, e := range w.Evictions {
		want.Stats = cmp.Or(want.Stats, &v1beta2.SchedulingStats{})
		want.Stats.Evictions = append(want.Stats.Evictions, v1beta2.EvictionCount{Reason: string(e.Reason), UnderlyingCause: e.Cause, Count: e.Count})
	}
	return want.sorted()
}

// admission returns the admission to show. The API lets one be set or cleared
// but not edited, so an outdated one is cleared first.
func (u *unit) admission(ready bool) *v1beta2.Admission {
	reserve, shown := u.w.Admission, u.seen.Status.Admission
	switch {
	case reserve == nil:
		return nil
	case u.object.Status.Admission == nil && !ready:
		return nil
	case u.live.encoded != nil && u.live.encoded.of == reserve:
	case u.object.Status.Admission == nil:
		u.live.encoded = u.withTopologyAssignments(admissionOf(reserve), nil)
	case shown != nil && ledger.SameAdmission(reserve, shown):
		u.live.encoded = u.withTopologyAssignments(u.object.Status.Admission, shown)
	default:
		return nil
	}
	return u.live.encoded.admission
}

func admissionOf(reserve *events.Admission) *v1beta2.Admission {
	admission := &v1beta2.Admission{ClusterQueue: reserve.ClusterQueue}
	for _, a := range reserve.PodSets {
		assignment := v1beta2.PodSetAssignment{Name: a.Name, Count: new(a.Count), Flavors: v1beta2.FlavorsByResource{}, ResourceUsage: corev1.ResourceList{}}
		for _, c := range a.Charges {
			name := corev1.ResourceName(c.Resource)
			assignment.Flavors[name], assignment.ResourceUsage[name] = c.Flavor, explain.Quantity(c.Resource, quota.AmountOf(c.Amount))
		}
		admission.PodSetAssignments = append(admission.PodSetAssignments, assignment)
	}
	return admission
}

// requests returns what a waiting Workload would be charged.
func (u *unit) requests(have *status) []v1beta2.PodSetRequest {
	w := u.w
	if w.Bucket == nil || w.Bucket.Wait == nil {
		return have.Requests
	}
	demand := u.State.Demand(w)
	if demand.Problem != nil && demand.Problem.Cause != events.WaitOverMax && demand.Problem.Cause != events.WaitUnderMin {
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

func (u *unit) statusClass(have, want *status) Class {
	reworded := slices.EqualFunc(have.Conditions, want.Conditions, func(a, b metav1.Condition) bool {
		return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason
	})
	sameStates := slices.EqualFunc(have.Checks, want.Checks, func(a, b entry) bool { return a.Name == b.Name && a.State == b.State })
	switch {
	case want.Checks != nil && u.w.KeepsQuota() && !u.w.Admitted.True && (!reworded || !sameStates || !slices.Equal(have.Nominated, want.Nominated)):
		return ClassStart // its admission waits for that
	case reworded && sameStates && !u.w.Releasing && (have.Admission == nil || want.Admission == nil || have.Admission == want.Admission):
		return ClassEvent
	case have.Conditions == nil && want.Checks == nil && u.w.Bucket != nil:
		return ClassEvent // it only says why it waits, and under load its admission may come first
	case u.w.JobUID == "" && u.w.Admission != nil:
		return ClassStart // its own controller starts and stops by the status
	}
	return ClassWorkload
}

// reclaimWrite shows how many pods need no more quota. A count must fall before
// the spec shrinks, and may rise only after the spec has grown.
func (u *unit) reclaimWrite(falling bool) *Write {
	w := u.w
	if u.live == nil || u.live.Unreadable || w.JobUID == "" || w.Ended() || slices.Equal(u.seen.Status.Reclaimable, w.Reclaimed) {
		return nil
	}
	falls := false
	for i, n := range u.seen.Status.Reclaimable {
		falls = falls || i >= len(w.Reclaimed) || w.Reclaimed[i] < n
	}
	if falls != falling || (falls && u.seen.Status.Admission != nil) {
		return nil
	}
	type reclaimable struct {
		Pods []v1beta2.ReclaimablePod `json:"reclaimablePods"`
	}
	var want reclaimable
	for i, n := range w.Reclaimed {
		if n > 0 && i < len(w.Spec.PodSets) {
			want.Pods = append(want.Pods, v1beta2.ReclaimablePod{Name: w.Spec.PodSets[i].Name, Count: n})
		}
	}
	reclaimed := w.Reclaimed
	return &Write{
		Class: ClassWorkload, Purpose: ForReclaim, Doing: "update the Workload's reclaimable pods",
		Verb: MergePatch, Target: u.live.Ref(), Status: true, Body: patch[none, reclaimable]{Metadata: guard(u.object), Status: &want},
		Took: func(reply *Live) bool { return slices.Equal(u.fact(reply).Workload.Status.Reclaimable, reclaimed) },
	}
}
