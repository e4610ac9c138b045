// Package jobs holds what differs between kinds of job: how to read pod
// sets and progress, and which patches start and stop one. It does no I/O, and
// never changes the objects it is given.
package jobs

import (
	"crypto/sha1" // names must equal Kueue's, and protect nothing
	"encoding/hex"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// RayCluster is the log's name for KubeRay's clusters, which other kinds own and are owned by.
const RayCluster events.Kind = "RayCluster.ray.io"

// Work is what a Workload is built from.
type Work interface {
	metav1.Object
	GVK() schema.GroupVersionKind
	// Framework is the kind's name in the configuration.
	Framework() string
	// PodSets describes its pods as its templates are now.
	PodSets() []v1beta2.PodSet
	Progress() Progress
}

// Job is Work that is started and stopped by patching one object.
type Job interface {
	Work

	// Start resumes it, adding to each pod set's template. With no additions
	// the templates stay as they are.
	Start(stamp events.Stamp, additions []Addition) Patch
	// Stop returns the next step of a stop, or false if there is none for now.
	// The templates go back to the original pod sets, if those are known.
	Stop(stamp events.Stamp, original []v1beta2.PodSet) (Patch, bool)
}

// Progress is what a job's object says about its run.
type Progress struct {
	Suspended bool
	Stopping  bool
	Active    bool
	Ready     bool
	Outcome   events.FinishReason
	Message   string // the job's own words on its outcome
	Needed    []int32
	// Paused means that it will not run as it is, so it needs no quota for now.
	Paused bool
	// Lingering means that it has ended, and its operator has left pods running. The operator
	// removes them at LingersUntil. If that is zero, only a stop does.
	Lingering    bool
	LingersUntil events.Time
	// PodsIn, if set, is the kind of the child that has its pods, and that can be stopped
	// and seen to stop while its own status stands still.
	PodsIn events.Kind
	// Cleanup means that its owner's deletion waits for it to run.
	Cleanup bool
	// PodClass, if set, outranks the templates' priorityClassName.
	PodClass string
	// InvalidField is the path of a field that is not as the kind's description
	// says. PodSets then returns one placeholder, which is never admitted.
	InvalidField string
	// Detached is the path of a field whose target has no more effect on the pods
	// that run. PodSets then says what the next run would ask for.
	Detached string
	// Injected means that it holds a start's additions, outside the templates of PodSets.
	Injected bool
	// Additions are those, as far as they bear on nodes, for each pod set that has some.
	Additions []Addition
	// Exempt means that it is not queued, whatever its labels say.
	Exempt bool
	// Portable means that its kind has a managedBy field, and Delegated that this
	// names MultiKueue.
	Portable, Delegated bool
	// DeadlineSeconds, unless 0, is how long its controller lets each run last.
	DeadlineSeconds int32
	// Serving means that it has no end.
	Serving bool
	// Elastic is nil unless it may be resized while it runs.
	Elastic *Elastic
}

// PodsAtWork returns how many of a pod set's pods the job can run from now on.
func (p Progress) PodsAtWork(podSet int, count int32) int32 {
	if podSet < len(p.Needed) {
		return min(count, p.Needed[podSet])
	}
	return count
}

// Addition is what a start adds to a pod template.
type Addition struct {
	Labels       map[string]string
	Annotations  map[string]string
	NodeSelector map[string]string
	Tolerations  []corev1.Toleration
	Gates        []corev1.PodSchedulingGate
	// Count is 0 unless the pod set is to run with fewer pods than it asks for.
	Count int32
}

// Of returns the adapter for an object, or nil if it is not a job.
func Of(object metav1.Object) Job {
	if job, ok := object.(*batchv1.Job); ok {
		return batchJob{job}
	}
	job, _ := object.(Job)
	return job
}

// KindOf returns the log's name for a job kind.
func KindOf(gvk schema.GroupVersionKind) events.Kind { return events.Kind(gvk.GroupKind().String()) }

// WorkloadName returns the name that Kueue gives a job's Workload.
func WorkloadName(job Work, short bool) string { return workloadName(job, short) }

func workloadName(job Work, short bool, extra ...string) string {
	gvk, limit := job.GVK(), 247
	if short {
		limit = 57
	}
	prefix := strings.ToLower(gvk.Kind) + "-" + job.GetName()
	sum := sha1.Sum([]byte(strings.Join(append([]string{gvk.Kind, gvk.Group, job.GetName(), string(job.GetUID())}, extra...), "\n")))
	// A name is invalid with a dot before the hyphen.
	return strings.TrimRight(prefix[:min(len(prefix), limit)], ".") + "-" + hex.EncodeToString(sum[:])[:5]
}
