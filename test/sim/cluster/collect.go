package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

// JobKinds are the kinds that can own others.
var JobKinds = []events.Kind{jobs.BatchJob, TrainingKind, podgroup.StatefulSet, podgroup.Replica, podgroup.Pod}

// Owner returns the object that a reference names, or nil.
func (s *Server) Owner(namespace string, ref *metav1.OwnerReference) Object {
	if ref == nil {
		return nil
	}
	kind := jobs.KindOf(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	if slices.Contains([]events.Kind{events.KindWorkload, events.KindProvisioningRequest}, events.Kind(ref.Kind)) {
		kind = events.Kind(ref.Kind)
	}
	if o := s.Get(apiwrite.Ref{Kind: kind, Namespace: namespace, Name: ref.Name}); o != nil && o.GetUID() == ref.UID {
		return o
	}
	return nil
}

func collectorWaits(o Object) bool {
	return slices.ContainsFunc(o.GetFinalizers(), isCollectors)
}

func isCollectors(finalizer string) bool {
	return finalizer == metav1.FinalizerOrphanDependents || finalizer == metav1.FinalizerDeleteDependents
}

func (s *Server) wakeCollector(c Change) {
	o := c.New
	due := (c.Deleted && c.Kind != apiwrite.KindEvent) || collectorWaits(o) ||
		slices.ContainsFunc(o.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
			owner := s.Owner(o.GetNamespace(), &ref)
			return owner == nil || collectorWaits(owner)
		})
	if due && !s.collecting {
		s.collecting = true
		s.clock.After(s.clock.Lag(), s.collect)
	}
}

// collect is the garbage collector.
func (s *Server) collect() {
	s.collecting = false
	awaited := map[types.UID]bool{}
	for _, kind := range []events.Kind{podgroup.Pod, events.KindWorkload, events.KindProvisioningRequest, apiwrite.KindPodTemplate} {
		for _, o := range List[Object](s, kind) {
			s.collectOne(kind, o, awaited)
		}
	}
	for _, kind := range JobKinds {
		for _, o := range List[Object](s, kind) {
			if collectorWaits(o) && !awaited[o.GetUID()] {
				must(Edit(s, kind, o, func(o Object) { o.SetFinalizers(slices.DeleteFunc(o.GetFinalizers(), isCollectors)) }))
			}
		}
	}
}

func (s *Server) collectOne(kind events.Kind, o Object, awaited map[types.UID]bool) {
	var solid, lost []metav1.OwnerReference
	for _, ref := range o.GetOwnerReferences() {
		switch owner := s.Owner(o.GetNamespace(), &ref); {
		case owner != nil && !collectorWaits(owner):
			solid = append(solid, ref)
		case owner == nil || !slices.Contains(owner.GetFinalizers(), metav1.FinalizerOrphanDependents):
			lost = append(lost, ref)
		}
	}
	switch {
	case len(solid) == len(o.GetOwnerReferences()):
	case len(solid) > 0 || len(lost) == 0:
		must(Edit(s, kind, o, func(o Object) { o.SetOwnerReferences(solid) }))
	default:
		for _, ref := range lost {
			awaited[ref.UID] = awaited[ref.UID] || ptr.Deref(ref.BlockOwnerDeletion, false)
		}
		s.Delete(kind, o, metav1.DeletePropagationBackground)
	}
}
