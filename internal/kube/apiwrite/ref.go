package apiwrite

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
)

// Ref names an object in the cluster.
type Ref struct {
	Kind            events.Kind
	Namespace, Name string
}

// KindEvent is the kind of Kubernetes Events, which the log does not hold.
const KindEvent events.Kind = "Event"

// KindPodTemplate is the kind of the templates of ProvisioningRequests, which it does not hold either.
const KindPodTemplate events.Kind = "PodTemplate"

// WaitingEventLabel marks the Events that say why a job waits.
const WaitingEventLabel = "docket-queue.github.io/notice"

// KindJobPod is the kind of the pods that JobPodSelector selects. They are watched
// while the state UsesTopology, has an elastic job, or has given notice. The pods of pod groups have the kind podgroup.Pod.
const KindJobPod events.Kind = "JobPod"

// KindWorkerPod is the kind of all pods that a MultiKueue worker has started. They are watched only for a notice.
const KindWorkerPod events.Kind = "WorkerPod"

// JobPodSelector is a label selector for the pods that other controllers make from started templates.
const JobPodSelector = api.PodSetLabel + "," + api.ManagedKey + "!=true"
