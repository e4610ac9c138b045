package jobs

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
)

// ShrunkAnnotation on a Workload has the stamp of the partial preemption whose surplus pods are all stopping.
const ShrunkAnnotation = "docket-queue.github.io/shrunk"

// ShrunkFor reads that annotation.
func ShrunkFor(w metav1.Object) events.Stamp { return parseStamp(w.GetAnnotations()[ShrunkAnnotation]) }

// ShrinkingAnnotation on a job has the stamp of its latest partial preemption, from before any pod is deleted for that.
const ShrinkingAnnotation = "docket-queue.github.io/shrinking"

// ShrinksFor reads that annotation.
func ShrinksFor(job metav1.Object) events.Stamp {
	return parseStamp(job.GetAnnotations()[ShrinkingAnnotation])
}

// MarkShrinking returns the JSON patch that sets it. If that lands late, it replaces no later stamp.
func MarkShrinking(job metav1.Object, stamp events.Stamp) []Op {
	p := Patch{Ops: append(Guards(job), testKey("/metadata/annotations", job.GetAnnotations(), ShrinkingAnnotation))}
	p.annotate(job, map[string]string{ShrinkingAnnotation: FormatStamp(stamp)})
	return p.Ops
}

// ExcessPodsAnnotation on a slice says that pods of its job were ungated by hand, and have got no quota in time.
const ExcessPodsAnnotation = "docket-queue.github.io/excess-pods"

// HasExcessPods reads that annotation.
func HasExcessPods(w metav1.Object) bool { return w.GetAnnotations()[ExcessPodsAnnotation] == "true" }

// MarkedShrinkable reports whether an elastic job would rather lose some pods to a preemptor than stop.
func MarkedShrinkable(o metav1.Object) bool {
	return MarkedElastic(o) && o.GetAnnotations()[api.PartialPreemptionAnnotation] == "true"
}

func (j batchJob) minCounts() []int32 {
	if least, err := strconv.ParseInt(j.Annotations[api.MinParallelismAnnotation], 10, 32); err == nil && least > 0 {
		return []int32{int32(least)}
	}
	return []int32{1}
}
