package podgroup

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
)

// The kinds of pod group. All but Group are also the kinds of the objects to watch.
const (
	Pod         events.Kind = "Pod"
	NamedGroup  events.Kind = "PodGroup"
	StatefulSet events.Kind = "StatefulSet.apps"
	Replica     events.Kind = "LeaderWorkerSet.leaderworkerset.x-k8s.io"
)

// Kinds are all kinds of pod group.
var Kinds = []events.Kind{Pod, NamedGroup, StatefulSet, Replica}

// The kinds as the API names them.
var (
	PodGVK         = corev1.SchemeGroupVersion.WithKind("Pod")
	StatefulSetGVK = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	LWSGVK         = schema.GroupVersionKind{Group: "leaderworkerset.x-k8s.io", Version: "v1", Kind: "LeaderWorkerSet"}
)

// Watched returns the kinds to watch for the pod groups among some kinds of job.
func Watched(kinds []events.Kind) []events.Kind {
	return slices.DeleteFunc(
		slices.Clone(kinds),
		func(kind events.Kind) bool { return kind == NamedGroup || !slices.Contains(Kinds, kind) },
	)
}

// Key names a pod group. Only a single pod's has the UID of an object; the others
// have one made from their name.
type Key struct {
	Kind            events.Kind
	Namespace, Name string
	UID             events.UID

	parent string
	index  int32
}

// FromParent reports whether a parent says how many pods the pod group has.
func (k Key) FromParent() bool { return k.Kind == StatefulSet || k.Kind == Replica }

func named(kind events.Kind, prefix, namespace, name string) Key {
	return Key{Kind: kind, Namespace: namespace, Name: name, UID: events.UID(prefix + "/" + namespace + "/" + name)}
}

func groupKey(namespace, name string) Key { return named(NamedGroup, "group", namespace, name) }

func setKey(namespace, name string) Key {
	key := named(StatefulSet, "set", namespace, name)
	key.parent = name
	return key
}

func replicaKey(namespace, name string, index int32) Key {
	key := named(Replica, "replica", namespace, fmt.Sprint(name, "-", index))
	key.parent, key.index = name, index
	return key
}

// KeyOfWorkload returns the pod group that a Workload was made for, unless that is a single
// pod, which is its controller. A prebuilt Workload has none until it is taken.
func KeyOfWorkload(workload metav1.Object) (Key, bool) {
	notes, namespace := workload.GetAnnotations(), workload.GetNamespace()
	_, taken := workload.GetLabels()[api.JobUIDLabel]
	awaitsJob := workload.GetLabels()[api.OriginLabel] != "" && !taken && len(workload.GetOwnerReferences()) == 0
	if notes[api.GroupWorkloadAnnotation] != "true" || awaitsJob {
		return Key{}, false
	}
	parent := notes[api.OwnerNameAnnotation]
	switch notes[api.OwnerGVKAnnotation] {
	case StatefulSetGVK.String():
		return setKey(namespace, parent), true
	case LWSGVK.String():
		index, err := strconv.ParseUint(notes[api.ComponentIndexAnnotation], 10, 31)
		return replicaKey(namespace, parent, int32(index)), err == nil
	}
	for _, ref := range workload.GetOwnerReferences() {
		if ref.Kind == StatefulSetGVK.Kind {
			return setKey(namespace, ref.Name), true
		}
		taken = taken || ref.Kind == PodGVK.Kind
	}
	return groupKey(namespace, workload.GetName()), taken
}
