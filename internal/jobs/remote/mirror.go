package remote

import (
	"reflect"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// Mirror returns the status that a manager's job or pod should be given, or nil
// if it needs none. clone is nil if it runs nowhere.
func Mirror(original Source, clone *Source, now metav1.Time) any {
	if pod, ok := original.Object.(*corev1.Pod); ok {
		return mirrorPod(pod, clone, now)
	}
	job := jobs.Of(original.Object)
	if job == nil || (clone != nil && jobs.Of(clone.Object) == nil) {
		return nil
	}
	here := job.Progress()
	batch, isBatch := original.Object.(*batchv1.Job)
	// The template of a suspended job has to stay editable, for its start or its stop.
	if clone != nil && here.Suspended {
		if there := jobs.Of(clone.Object).Progress(); there.Outcome == "" && (there.Active || !there.Suspended) {
			return nil
		} else if there.Outcome == "" && (isBatch || there.Ready || empty(fieldsOf(*clone)["status"])) {
			clone = nil
		}
	}
	switch {
	case clone == nil && (!here.Suspended || here.Outcome != ""), isBatch && here.Outcome != "":
		return nil
	case here.Outcome != "" && jobs.Of(clone.Object).Progress().Outcome == "":
		return nil // the clone was read before its end
	case clone == nil && isBatch:
		return changed(&batch.Status, idleJob(batch.Status, now))
	case clone == nil && (here.Active || here.Ready) && !empty(fieldsOf(original)["status"]):
		return struct{}{}
	case clone == nil:
		return nil
	case isBatch:
		return changed(&batch.Status, mirrorJob(&batch.Status, clone.Object.(*batchv1.Job)))
	}
	if status := fieldsOf(*clone)["status"]; !empty(status) && !reflect.DeepEqual(status, fieldsOf(original)["status"]) {
		return status
	}
	return nil
}

func empty(status any) bool {
	fields, _ := status.(map[string]any)
	return len(fields) == 0
}

func changed[Status any](have, want *Status) any {
	if equality.Semantic.DeepEqual(have, want) {
		return nil
	}
	return want
}

// mirrorJob leaves out what Kubernetes would not let a later run take back.
func mirrorJob(have *batchv1.JobStatus, clone *batchv1.Job) *batchv1.JobStatus {
	status := clone.Status
	status.Succeeded, status.Failed = max(status.Succeeded, have.Succeeded), max(status.Failed, have.Failed)
	if have.StartTime != nil {
		status.StartTime = have.StartTime
	}
	if status.CompletionTime != nil && status.CompletionTime.Before(status.StartTime) { // two clusters' clocks
		status.CompletionTime = status.StartTime
	}
	if jobs.Of(clone).Progress().Outcome == "" {
		status.Conditions = slices.DeleteFunc(slices.Clone(status.Conditions), func(c batchv1.JobCondition) bool {
			return c.Type == batchv1.JobFailureTarget || c.Type == batchv1.JobSuccessCriteriaMet
		})
	}
	return &status
}

// idleJob says that a Job is suspended, since Kubernetes 1.36 lets only such a
// Job's template change, and no local controller will say it.
func idleJob(status batchv1.JobStatus, now metav1.Time) *batchv1.JobStatus {
	status.Active, status.UncountedTerminatedPods = 0, nil
	if ptr.Deref(status.Ready, 0)+ptr.Deref(status.Terminating, 0) > 0 {
		status.Ready, status.Terminating = new(int32(0)), new(int32(0))
	}
	others := slices.DeleteFunc(slices.Clone(status.Conditions), func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobSuspended && c.Status != corev1.ConditionTrue
	})
	if !slices.ContainsFunc(others, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobSuspended }) {
		others = append(others, batchv1.JobCondition{
			Type: batchv1.JobSuspended, Status: corev1.ConditionTrue, Reason: "JobSuspended", Message: "The Job runs on no worker cluster",
			LastProbeTime: now, LastTransitionTime: now,
		})
		status.Conditions = others
	}
	return &status
}

// mirrorPod keeps the pod's own PodScheduled until its clone is scheduled, or an
// autoscaler here would add a node for it.
func mirrorPod(pod *corev1.Pod, clone *Source, now metav1.Time) any {
	have := &pod.Status
	if pod.DeletionTimestamp != nil || have.Phase == corev1.PodSucceeded || have.Phase == corev1.PodFailed {
		return nil
	}
	scheduled := func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionTrue
	}
	status := corev1.PodStatus{Phase: corev1.PodPending}
	if clone == nil && have.Phase == corev1.PodPending && !slices.ContainsFunc(have.Conditions, scheduled) {
		return nil
	}
	if clone != nil {
		there := clone.Object.(*corev1.Pod)
		if m := podgroup.MemberOf(there); there.DeletionTimestamp != nil || (m != nil && m.MarkedForStop) {
			return nil // how it ends now says nothing of its work
		}
		status = there.Status
	}
	status.QOSClass, status.ObservedGeneration, status.NominatedNodeName = have.QOSClass, have.ObservedGeneration, ""
	status.Conditions = slices.DeleteFunc(slices.Clone(status.Conditions), func(c corev1.PodCondition) bool {
		return c.Type == podgroup.ConditionQueued || (c.Type == corev1.PodScheduled && !scheduled(c))
	})
	for i := range status.Conditions {
		status.Conditions[i].ObservedGeneration = 0
	}
	if !slices.ContainsFunc(status.Conditions, scheduled) {
		gated := corev1.PodCondition{
			Type:               corev1.PodScheduled,
			Status:             corev1.ConditionFalse,
			Reason:             corev1.PodReasonSchedulingGated,
			LastTransitionTime: now,
		}
		if i := slices.IndexFunc(
			have.Conditions,
			func(c corev1.PodCondition) bool { return c.Type == gated.Type && c.Reason == gated.Reason },
		); i >= 0 {
			gated = have.Conditions[i]
		}
		status.Conditions = append(status.Conditions, gated)
	}
	if i := slices.IndexFunc(have.Conditions, func(c corev1.PodCondition) bool { return c.Type == podgroup.ConditionQueued }); i >= 0 {
		status.Conditions = append(status.Conditions, have.Conditions[i]) // that is this cluster's affair
	}
	return changed(have, &status)
}
