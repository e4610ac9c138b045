package multikueue

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/cache"
)

// Key returns the reconcile key of a Workload's objects on a worker: its remote Workload, and
// its remote job.
func Key(namespace, workload string) events.UID {
	return events.UID(namespace + "/" + workload)
}

// setKeyPrefix begins the name of the key that a LeaderWorkerSet has beside those of
// its replicas, which it may outlast. No Workload has such a name.
const setKeyPrefix = "set:"

// KeysOf returns the keys that a change of a Workload concerns.
func KeysOf(s *ledger.State, w *ledger.Workload) []events.UID {
	if podGroup := w.PodGroup(); podGroup != nil && podGroup.Parent != "" {
		return []events.UID{Key(w.Namespace, w.Name), Key(w.Namespace, setKeyPrefix+string(podGroup.Parent))}
	}
	keys := []events.UID{Key(w.Namespace, w.Name)}
	for _, name := range s.OtherCopyNames(w) {
		keys = append(keys, Key(w.Namespace, name))
	}
	return keys
}

// WorkloadRef returns the name of a key's Workload.
func WorkloadRef(key events.UID) apiwrite.Ref {
	namespace, name, _ := strings.Cut(string(key), "/")
	return apiwrite.Ref{Kind: events.KindWorkload, Namespace: namespace, Name: name}
}

// keysOfObject returns the keys that an object on a worker is part of. The children
// that an operator gives its parent's labels are part of none.
func keysOfObject(live *cache.Object, shortNames bool) (keys []events.UID) {
	o := live.Object
	if isWorkerPod(live) {
		return nil
	}
	names := []string{o.GetName()}
	if set, ok := o.(*podgroup.LeaderWorkerSet); ok {
		names = append(set.ReplicaWorkloads(shortNames), setKeyPrefix+set.Annotations[api.OriginUIDAnnotation])
	} else if live.Kind != events.KindWorkload {
		names[0] = o.GetAnnotations()[api.PrebuiltWorkloadKey]
		if names[0] == "" {
			names[0] = o.GetLabels()[api.PrebuiltWorkloadKey]
		}
		if names[0] == "" || metav1.GetControllerOfNoCopy(o) != nil {
			return nil
		}
	}
	for _, name := range names {
		keys = append(keys, Key(o.GetNamespace(), name))
	}
	return keys
}
