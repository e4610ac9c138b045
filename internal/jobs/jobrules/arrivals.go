package jobrules

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/framework"
)

// An Arrival says what an object that is being created, and has its defaults and its user,
// adds to the queues.
type Arrival struct {
	// New is false if it is not queued, or is plainly a part of work that exists.
	New bool
	// Workload is set if it is, or names, a Workload that other objects may name
	// too. It is new only if it is the first of them.
	Workload string
	// Queue is its LocalQueue, and User its user, if it is new.
	Queue, User string
}

// JobArrival judges a batch/v1 Job.
func (r Rules) JobArrival(job *Job) Arrival { return r.arrival(&job.Metadata, "") }

// FrameworkArrival judges an object of a described kind.
func (r Rules) FrameworkArrival(obj *framework.Object) Arrival {
	if !r.asksForQueue(obj) {
		return Arrival{}
	}
	return r.arrival(&obj.ObjectMeta, "")
}

// ServerArrival judges a Deployment, StatefulSet or LeaderWorkerSet.
func (r Rules) ServerArrival(s *Server) Arrival { return r.arrival(s.meta, "") }

// PodArrival judges a pod.
func (r Rules) PodArrival(pod *corev1.Pod) Arrival {
	if !managed(pod) || pod.Annotations[api.SuspendingParentAnnotation] != "" {
		return Arrival{}
	}
	group, _ := groupOf(pod)
	return r.arrival(&pod.ObjectMeta, group)
}

// WorkloadArrival judges a Workload. One that was made for a job is not new.
func WorkloadArrival(workload *metav1.ObjectMeta, queue, user string) Arrival {
	if len(workload.OwnerReferences) > 0 || workload.Labels[api.JobUIDLabel] != "" || fromManager(workload) {
		return Arrival{}
	}
	return Arrival{New: true, Workload: workload.Name, Queue: queue, User: user}
}

// arrival does not ask whether a known controller is queued. If it is not, as
// with a ReplicaSet whose pods queue by themselves, it may be replacing a part.
func (r Rules) arrival(obj *metav1.ObjectMeta, group string) Arrival {
	if _, controller := r.controller(obj); controller != nil || !r.queued(obj) || fromManager(obj) {
		return Arrival{}
	}
	prebuilt, _ := Meta{ObjectMeta: obj}.prebuilt()
	return Arrival{New: true, Workload: cmp.Or(group, prebuilt), Queue: obj.Labels[api.QueueLabel], User: obj.Annotations[api.UserAnnotation]}
}

// fromManager reports whether a MultiKueue manager has accepted the work, and given it quota.
func fromManager(obj *metav1.ObjectMeta) bool { return obj.Labels[api.OriginLabel] != "" }
