package observe

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/ledger"
)

// WorkerKinds returns the kinds of a worker's objects that have facts. Its jobs have
// none: a copy says whether it has its job, and how that has ended.
func WorkerKinds(config *events.Config) []events.Kind {
	kinds := []events.Kind{events.KindWorkload}
	if config.MultiKueue.AutomateQuota {
		kinds = append(kinds, ledger.WorkerQueueKinds...)
	}
	return kinds
}

// WorkerFeed is a Feed for all that is watched on one worker.
type WorkerFeed map[events.Kind]*Feed

// NewWorkerFeed takes the UID of the worker's MultiKueueCluster.
func NewWorkerFeed(worker events.UID, config *events.Config, level events.Format) WorkerFeed {
	feeds := WorkerFeed{}
	for _, kind := range WorkerKinds(config) {
		feeds[kind] = &Feed{
			worker: worker, kind: kind, last: map[events.UID]events.Hash{},
			observer: Observer{Format: level, PreemptionGates: config.MultiKueue.OrchestratePreemption},
		}
	}
	return feeds
}

// Listed returns the facts of a list. A kind that the worker lacks is unknown, not empty, so it has none.
func (w WorkerFeed) Listed(kind events.Kind, items []Seen, resourceVersion string) [][]byte {
	if w[kind] == nil || (resourceVersion == "" && kind != events.KindWorkload) {
		return nil
	}
	return w[kind].Listed(items, resourceVersion)
}

// Changed returns the fact of a watch event, or nil if nothing relevant changed.
func (w WorkerFeed) Changed(item Seen, deleted bool) []byte {
	if w[item.Kind] == nil {
		return nil
	}
	return w[item.Kind].Changed(item, deleted)
}

// encodeRemote keeps of a worker's queues only what their quota depends on.
func (f *Feed) encodeRemote(item Seen) []byte {
	fact := header(item)
	switch o := item.Object.(type) {
	case *v1beta2.Workload:
		fact.RemoteWorkload = RemoteWorkload(o)
		if f.observer.PreemptionGates {
			fact.RemoteWorkload.Gate = RemoteGate(o)
		}
		if f.observer.Format >= events.Format2 {
			fact.RemoteWorkload.EvictedFor = evictedFor(o)
			fact.RemoteWorkload.Counts, fact.RemoteWorkload.Needed = admittedCounts(o), neededPods(o)
			fact.RemoteWorkload.Job = SliceJob(o)
		}
	case *v1beta2.LocalQueue:
		fact.LocalQueue = &events.LocalQueue{ClusterQueue: clip(o.Spec.ClusterQueue)}
	case *v1beta2.ClusterQueue:
		fact.ClusterQueue = &events.ClusterQueue{Groups: groups(o.Spec.ResourceGroups), Cohort: clip(o.Spec.CohortName)}
	case *v1beta2.Cohort:
		fact.Cohort = &events.Cohort{Groups: groups(o.Spec.ResourceGroups), Parent: clip(o.Spec.ParentName)}
	}
	data := events.EncodeFact(&events.Fact{Cluster: f.worker, Object: fact})
	if len(data) > maxFact {
		fact = header(item)
		fact.DecodeError = events.ObjectTooLarge
		data = events.EncodeFact(&events.Fact{Cluster: f.worker, Object: fact})
	}
	return data
}

func evictedFor(w *v1beta2.Workload) events.EvictReason {
	if c := meta.FindStatusCondition(w.Status.Conditions, api.ConditionEvicted); c != nil && c.Status == metav1.ConditionTrue {
		return events.EvictReason(clip(c.Reason))
	}
	if !ptr.Deref(w.Spec.Active, true) {
		return events.EvictedDeactivated
	}
	return ""
}

// admittedCounts is sliceCounts for a copy, which its worker may have admitted in part.
func admittedCounts(w *v1beta2.Workload) []int32 {
	counts := sliceCounts(w)
	for i := range counts {
		for _, a := range ptr.Deref(w.Status.Admission, v1beta2.Admission{}).PodSetAssignments {
			if a.Name == w.Spec.PodSets[i].Name && a.Count != nil {
				counts[i] = min(counts[i], *a.Count)
			}
		}
	}
	return counts
}

// SliceJob returns the manager's elastic job that a copy was sent for. It is empty for any other copy.
func SliceJob(w *v1beta2.Workload) events.UID {
	return events.UID(clip(w.Annotations[api.OriginUIDAnnotation]))
}

// neededPods returns the counts of a copy's pod sets without their reclaimable pods, or nil if there are none.
func neededPods(w *v1beta2.Workload) []int32 {
	if len(w.Status.ReclaimablePods) == 0 {
		return nil
	}
	return each(w.Spec.PodSets, func(p v1beta2.PodSet) int32 {
		for _, r := range w.Status.ReclaimablePods {
			if r.Name == p.Name {
				return max(p.Count-max(r.Count, 0), 0)
			}
		}
		return p.Count
	})
}
