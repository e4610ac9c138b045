package jobrules

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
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

// workloadKind is for asking whether a writer may update a Workload's status, as Docket, a MultiKueue manager and the
// controller of an external framework may. Such a writer could admit the work too.
var workloadKind = Kind{GVK: schema.GroupVersionKind{Group: api.Group, Kind: "Workload"}, Plural: "workloads"}

// JobArrival judges a batch/v1 Job.
func (r Rules) JobArrival(job *Job, creator Creator) Arrival {
	return r.arrival(&job.Metadata, "", creator)
}

// FrameworkArrival judges an object of a described kind.
func (r Rules) FrameworkArrival(obj *framework.Object, creator Creator) Arrival {
	if !r.asksForQueue(obj) {
		return Arrival{}
	}
	return r.arrival(&obj.ObjectMeta, "", creator)
}

// ServerArrival judges a Deployment, StatefulSet or LeaderWorkerSet.
func (r Rules) ServerArrival(s *Server, creator Creator) Arrival {
	return r.arrival(s.meta, "", creator)
}

// PodArrival judges a pod.
func (r Rules) PodArrival(pod *corev1.Pod, creator Creator) Arrival {
	if !managed(pod) || ofSet(pod) { // a set's pod gets no Workload of its own
		return Arrival{}
	}
	group, _ := groupOf(pod)
	return r.arrival(&pod.ObjectMeta, group, creator)
}

// WorkloadArrival judges a Workload. One that a controller has made for a job is not new.
func WorkloadArrival(workload *metav1.ObjectMeta, queue, user string, writer Writer) Arrival {
	forJob := len(workload.OwnerReferences) > 0 || workload.Labels[api.JobUIDLabel] != "" || fromManager(workload)
	if forJob && writer.WriterControls(workloadKind) {
		return Arrival{}
	}
	return Arrival{New: true, Workload: workload.Name, Queue: queue, User: user}
}

func (r Rules) arrival(obj *metav1.ObjectMeta, group string, creator Creator) Arrival {
	if !r.queued(obj) || r.madeByController(obj, creator) || (fromManager(obj) && creator.WriterControls(workloadKind)) {
		return Arrival{}
	}
	prebuilt, _ := Meta{ObjectMeta: obj}.prebuilt()
	return Arrival{
		New:      true,
		Workload: cmp.Or(group, prebuilt),
		Queue:    obj.Labels[api.QueueLabel],
		User:     obj.Annotations[api.UserAnnotation],
	}
}

// madeByController reports whether an object comes from the controller that it names, since anyone can name one. It does
// not ask whether that is queued. If it is not, as with a ReplicaSet whose pods queue by themselves, it may be replacing a part.
func (r Rules) madeByController(obj *metav1.ObjectMeta, creator Creator) bool {
	kind, ref := r.controller(obj)
	switch {
	case ref == nil:
		return false
	case obj.Annotations[api.AncestorAnnotation] != "" || creator.WriterIsPod(ref.UID):
		return true
	case kind.name() == podgroup.Pod && obj.Labels[podgroup.LWSNameLabel] != "": // a leader's workers
		kind = r.Kind("leaderworkerset.x-k8s.io", "LeaderWorkerSet")
	}
	return creator.WriterControls(kind)
}

// fromManager reports whether an object says that a MultiKueue manager has accepted it, and given it quota.
func fromManager(obj *metav1.ObjectMeta) bool { return obj.Labels[api.OriginLabel] != "" }
