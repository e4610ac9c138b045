package observe

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/ledger"
)

func (ob Observer) slices() bool { return ob.Format >= events.Format2 && !ob.NoElastic }

// addElastic completes the fact of a job that may be resized. Without slices, one that runs keeps the size that it was given.
func (ob Observer) addElastic(fact *events.Job, job jobs.Job, elastic *jobs.Elastic) {
	switch {
	case elastic == nil || (fact.Delegated && !jobs.ResizesOnWorker(jobs.KindOf(job.GVK()))):
	case ob.slices():
		fact.WorkloadName, fact.Elastic = jobs.SliceName(job, elastic, ob.ShortNames), &events.Elastic{Units: elastic.Units}
		fact.Elastic.ShrinksFor = jobs.ShrinksFor(job)
		if service, described := job.(*framework.Object); described {
			fact.Elastic.Upgrades = service.UpgradesBeside()
		}
		if !fact.Ready {
			fact.Elastic.ReadyPods = elastic.ReadyPods
		}
		if jobs.MarkedShrinkable(job) {
			fact.Elastic.MinCounts = elastic.MinCounts
		}
	case !fact.Suspended && !fact.Delegated: // a delegated one queues again at its new size
		fact.Spec.InvalidField = events.FixedSizeField
		fact.Ready = fact.Ready || elastic.ReadyPods > 0 // its gated pods never get ready
		if !hasIdlePods(fact) {
			fact.Needed = nil // a shrink frees nothing, since pods that it adds again may be ungated before the log has seen them
		}
	}
}

// sliceCounts returns the counts of a Workload's pod sets, or nil unless it is a slice.
func sliceCounts(w *v1beta2.Workload) []int32 {
	if !jobs.MarkedElastic(w) {
		return nil
	}
	return each(w.Spec.PodSets, func(p v1beta2.PodSet) int32 { return p.Count })
}

// hasIdlePods reports whether a job has no more work for some of the pods that it asks for.
func hasIdlePods(job *events.Job) bool {
	for i, needed := range job.Needed {
		if i < len(job.Spec.PodSets) && needed < job.Spec.PodSets[i].Count {
			return true
		}
	}
	return false
}

// replacedSlice returns the name of the slice that a Workload is to replace, or "".
func (ob Observer) replacedSlice(w metav1.Object) string {
	name, sameNamespace := strings.CutPrefix(w.GetAnnotations()[api.SliceReplacementForAnnotation], w.GetNamespace()+"/")
	if !sameNamespace || !ob.slices() {
		return ""
	}
	return clip(name)
}

// workloadOf returns the name that a job's pods are found by. An elastic job's bear that of any of its slices.
func workloadOf(job *events.Job) string {
	name := cmp.Or(job.Prebuilt, job.WorkloadName)
	if job.GatesPods() {
		return ledger.NameStem(name)
	}
	return name
}

// workloadOfPod is workloadOf for a job's pod.
func workloadOfPod(pod *corev1.Pod) string {
	if name := pod.Annotations[api.SliceNameAnnotation]; name != "" {
		return ledger.NameStem(name)
	}
	return pod.Annotations[api.WorkloadAnnotation]
}

// PodResources returns what a template asks for, as facts have it.
func PodResources(spec *corev1.PodSpec) *events.Pod { return new(resourcesOf(spec)) }
