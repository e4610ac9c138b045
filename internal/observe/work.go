package observe

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
)

func (ob Observer) job(job jobs.Job) *events.Job {
	progress, jobLabels, annotations := job.Progress(), job.GetLabels(), job.GetAnnotations()
	fact := &events.Job{Suspended: progress.Suspended, Outcome: progress.Outcome, Stamp: jobs.StampOf(job), Delegated: progress.Delegated}
	fact.Portable = progress.Portable
	fact.Cleanup = progress.Cleanup && ob.Format >= events.Format2
	queue := jobLabels[api.QueueLabel]
	if !progress.Suspended && progress.Outcome == "" {
		fact.Start = ob.Key.Verify(events.UID(job.GetUID()), annotations[jobs.RecordAnnotation])
	}
	// Its age is known to the second. In doubt, one that the webhook has suspended is taken.
	created := events.TimeOf(job.GetCreationTimestamp().Time)
	late := ob.DrainingSince != 0 && (created >= ob.DrainingSince || (!progress.Suspended && created.Add(events.Second) > ob.DrainingSince))
	marked := fact.Start != nil || fact.Stamp != (events.Stamp{}) || annotations[api.StoppingAnnotation] != ""
	if (progress.Exempt || late || (queue == "" && !ob.Unlabelled)) && !marked {
		return fact
	}
	if progress.Injected && !progress.Suspended && fact.Stamp == (events.Stamp{}) {
		fact.Stamp = ledger.Unstamped
	}
	podSets := job.PodSets()
	fact.Spec = ob.spec(job, queue, podSets, maxSeconds(jobLabels))
	fact.Spec.InvalidField = clip(cmp.Or(progress.InvalidField, progress.Detached, fact.Spec.InvalidField))
	ob.addTimeFields(fact.Spec, progress.DeadlineSeconds, progress.Serving)
	fact.Paused, fact.PodClass = progress.Paused, progress.PodClass
	fact.WorkloadName = jobs.WorkloadName(job, ob.ShortNames)
	fact.Prebuilt = clip(cmp.Or(annotations[api.PrebuiltWorkloadKey], jobLabels[api.PrebuiltWorkloadKey]))
	fact.Class = jobLabels[api.PriorityClassLabel]
	fact.Ancestor = events.UID(clip(annotations[api.AncestorAnnotation]))
	for i := range podSets {
		fact.PodClass = cmp.Or(fact.PodClass, podSets[i].Template.Spec.PriorityClassName)
	}
	fact.Stopping, fact.Active, fact.Ready, fact.Needed = progress.Stopping, progress.Active &&
		!progress.Delegated, progress.Ready, progress.Needed
	if ob.Format >= events.Format2 {
		fact.Lingering, fact.LingersUntil, fact.PodsIn = progress.Lingering, progress.LingersUntil, progress.PodsIn
		fact.Injected = injected(progress.Additions)
	}
	ob.addGrowth(fact, job)
	ob.addElastic(fact, job, progress.Elastic)
	return fact
}

func maxSeconds(labels map[string]string) int32 {
	seconds, err := strconv.ParseInt(labels[api.MaxExecTimeLabel], 10, 32)
	if err != nil {
		return 0
	}
	return int32(max(seconds, 0))
}

// clip bounds a text, and leaves one that is too long for a name still too long.
func clip(text string) string {
	const maxName = 253
	return text[:min(len(text), maxName+1)]
}

func (ob Observer) workload(w *v1beta2.Workload, unreadable bool, known *events.Spec) *events.Workload {
	_, forJob := w.Labels[api.JobUIDLabel]
	fact := &events.Workload{
		Priority: ptr.Deref(w.Spec.Priority, 0),
		Inactive: !ptr.Deref(w.Spec.Active, true),
		Orphaned: forJob && len(w.OwnerReferences) == 0,
		Status:   status(w),
		Replaces: ob.replacedSlice(w),
	}
	if ob.Format >= events.Format2 {
		fact.Boost, _ = api.PriorityBoost(w.Annotations)
		fact.Status.Limit = timeLimit(w, &fact.Status)
		fact.Status.Scavenges = scavenges(w, &fact.Status)
		fact.ShrunkFor, fact.ExcessPods = jobs.ShrunkFor(w), jobs.HasExcessPods(w)
		fact.Noticed = meta.IsStatusConditionTrue(w.Status.Conditions, api.ConditionNotice)
		fact.TakesPart = fact.Replaces != "" && jobs.AttemptOf(w) != events.Stamp{} // only Docket stamps its copies
	}
	if ob.Observing {
		fact.Preemptor = preemptor(w)
	}
	if ob.NoTopology && fact.Status.Admission != nil {
		unplace(fact.Status.Admission)
	}
	fact.PreemptionGates = ob.preemptionGates(w)
	if ref := w.Spec.PriorityClassRef; ref != nil {
		fact.Class = events.Class{Kind: events.Kind(ref.Kind), Name: ref.Name}
	}
	switch {
	case unreadable:
	case known != nil && known.GatedBy == ob.gates(w) && known.User == ob.user(w.Annotations[api.UserAnnotation], w.Labels):
		// An annotation is no part of a generation.
		fact.Spec = known
	default:
		fact.Spec = ob.spec(w, w.Spec.QueueName, w.Spec.PodSets, ptr.Deref(w.Spec.MaximumExecutionTimeSeconds, 0))
	}
	return fact
}

func status(w *v1beta2.Workload) events.Status {
	mark := func(conditionType string) events.Condition {
		c := meta.FindStatusCondition(w.Status.Conditions, conditionType)
		if c == nil {
			return events.Condition{}
		}
		return events.Condition{True: c.Status == metav1.ConditionTrue, Reason: c.Reason, Since: events.TimeOf(c.LastTransitionTime.Time)}
	}
	fact := events.Status{
		Reserved: mark(api.ConditionQuotaReserved), Admitted: mark(api.ConditionAdmitted),
		Evicted: mark(api.ConditionEvicted), Preempted: mark(api.ConditionPreempted),
		Requeued: mark(api.ConditionRequeued), PodsReady: mark(api.ConditionPodsReady),
		Finished:    mark(api.ConditionFinished),
		Reclaimable: reclaimable(w),
		RunSeconds:  ptr.Deref(w.Status.AccumulatedPastExecutionTimeSeconds, 0),
	}
	if !fact.Requeued.True && forClaims(fact.Requeued.Reason) {
		fact.Requeued = events.Condition{}
	}
	fact.Checks = checkStates(w)
	if fact.Checks != nil {
		fact.Clash, fact.Nominated, fact.Worker = clash(w), each(w.Status.NominatedClusterNames, text), ptr.Deref(w.Status.ClusterName, "")
	}
	if target := mark(api.ConditionDeactivationTarget); target.True {
		fact.Deactivation = clip(target.Reason)
	}
	if onlyWaits(w, &fact) {
		fact.Admitted = events.Condition{}
	}
	if fact.Reserved.True && w.Status.Admission != nil {
		fact.Admission = reservation(w)
	} else if fact.Reserved.Reason != "OnHold" {
		fact.Reserved = events.Condition{} // a reason for waiting is Docket's own output
	}
	if stats := w.Status.SchedulingStats; stats != nil {
		fact.Evictions = each(stats.Evictions, func(e v1beta2.EvictionCount) events.EvictionCount {
			return events.EvictionCount{Reason: events.EvictReason(e.Reason), Cause: e.UnderlyingCause, Count: e.Count}
		})
		slices.SortFunc(fact.Evictions, ledger.EvictionOrder)
	}
	if state := w.Status.RequeueState; state != nil {
		fact.Requeues, fact.RequeueAt = ptr.Deref(state.Count, 0), events.TimeOf(ptr.Deref(state.RequeueAt, metav1.Time{}).Time)
	}
	return fact
}

// onlyWaits reports whether Admitted=False is there just for the gate UnadmittedWorkloadsObservability, Docket's
// or Kueue's. Without that gate the condition tells of a past admission, and the state takes it so.
// Both record the time run in the write that ends an admission, even if it is 0.
func onlyWaits(w *v1beta2.Workload, status *events.Status) bool {
	waitsFor := status.Reserved.Reason
	return !status.Admitted.True && w.Status.AccumulatedPastExecutionTimeSeconds == nil &&
		(api.AwaitsAdmission(status.Admitted.Reason) || api.GeneralReason(waitsFor) != waitsFor || waitsFor == api.ReasonAdmissionGated)
}

func reservation(w *v1beta2.Workload) *events.Admission {
	assignment := func(a v1beta2.PodSetAssignment) events.PodSetAssignment {
		var count int32
		if i := podSetIndex(w, a.Name); i >= 0 {
			count = w.Spec.PodSets[i].Count
		}
		return events.PodSetAssignment{
			Name: a.Name, Count: ptr.Deref(a.Count, count),
			Topology: conversion.ReadTopologyAssignment(a.TopologyAssignment), Delayed: a.DelayedTopologyRequest != "",
			Charges: each(slices.Sorted(maps.Keys(a.Flavors)), func(name corev1.ResourceName) events.Charge {
				return events.Charge{Resource: string(name), Flavor: a.Flavors[name], Amount: amount(name, a.ResourceUsage[name])}
			}),
		}
	}
	return &events.Admission{ClusterQueue: w.Status.Admission.ClusterQueue, PodSets: each(w.Status.Admission.PodSetAssignments, assignment)}
}

func reclaimable(w *v1beta2.Workload) []int32 {
	var pods []int32
	for _, r := range w.Status.ReclaimablePods {
		if i := podSetIndex(w, r.Name); i >= 0 && r.Count > 0 {
			if pods == nil {
				pods = make([]int32, len(w.Spec.PodSets))
			}
			pods[i] = r.Count
		}
	}
	return pods
}

func podSetIndex(w *v1beta2.Workload, name string) int {
	for i := range w.Spec.PodSets {
		if w.Spec.PodSets[i].Name == name {
			return i
		}
	}
	return -1
}
