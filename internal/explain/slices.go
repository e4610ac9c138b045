package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/ledger"
)

// podCounts lists how many pods each of a Workload's pod sets has.
func podCounts(w *ledger.Workload, count func(podSet int) int32) string {
	parts := make([]string, len(w.Spec.PodSets))
	for i := range parts {
		parts[i] = fmt.Sprintf("%d x %s", count(i), w.Spec.PodSets[i].Name)
	}
	return list(parts, ", ")
}

func resized(w *ledger.Workload, counts []int32) string {
	if len(counts) != len(w.Spec.PodSets) {
		return ""
	}
	return podCounts(w, func(i int) int32 { return counts[i] })
}

func cannotGrow(r *events.Reason) Wait {
	const cure = "; scale the job back, or delete its admitted Workload so that it queues at its new size"
	wait := Wait{Reason: Pending, Stuck: true}
	switch r.Resource {
	case events.GrowthOfPlaced:
		wait.Message = "The job's pods are not placed by the Topology that their flavor has now, so none can be added" + cure
	case events.GrowthOfUnhealthy:
		return Wait{Reason: Pending, Message: "The job grows only once its failed nodes are replaced"}
	case events.GrowthOfRemote:
		wait.Message = "The job was admitted before its ClusterQueue had a MultiKueue check, and so cannot grow" + cure
	case events.GrowthInOtherQueue:
		wait.Message = "The job's LocalQueue now leads to ClusterQueue " + r.ClusterQueue + ", which is not the one that admitted it" + cure
	default:
		return Wait{Reason: Pending, Brief: true, Message: "The job is being stopped"}
	}
	return wait
}

// Growth says why some pods of a running elastic job stay gated. Its Message is empty if none do, or that is about to end.
func (v Visibility) Growth(s *ledger.State, w *ledger.Workload) Wait {
	return v.withShrink(w, v.growth(s, w, recordedFigures))
}

// GrowthNow is Growth for somebody who asks: it also says how much quota is free.
func (v Visibility) GrowthNow(s *ledger.State, w *ledger.Workload) Wait {
	return v.withShrink(w, v.growth(s, w, presentFigures))
}

func (v Visibility) growth(s *ledger.State, w *ledger.Workload, show figures) Wait {
	if w.Job == nil || (!w.Job.Job.GatesPods() && w.Elastic() == nil) || !w.ShouldRun() {
		return Wait{}
	}
	job, next, wait := w.Job.Job, w.Replacement(), Wait{Reason: Pending, Stuck: true}
	switch {
	case job.Elastic != nil && job.Spec.Misshapen():
		wait.Message = "Docket cannot read " + job.Spec.InvalidField + "; correct that field"
	case !s.WantsMorePods(w):
		return Wait{}
	case job.Elastic == nil && s.Format == events.Format1:
		wait.Message = "A log of format 1 cannot hold a growth; " + api.RaiseFormat
	case job.Elastic == nil:
		wait.Message = "The feature gate " + api.ElasticFeature + " is off; turn it on, or scale the job back"
	case s.Config.Observing && next == nil:
		wait = Wait{Reason: Pending, Message: "Kueue has yet to create a Workload for more"}
	case !w.Generated && next == nil:
		wait.Message = "Its Workload is prebuilt, and so keeps its size; scale the job back"
	case next == nil || next.ShouldRun():
		return Wait{}
	case next.KeepsQuota() && next.TopologyFailure() != nil:
		wait.Message = "Workload " + next.Name + " has quota for more. " + TopologyFailure(next.TopologyFailure())
	case next.KeepsQuota() && next.Remote():
		wait = Wait{Reason: Pending, Message: fmt.Sprintf("Workload %s has quota for more, and waits for worker %q; its check %s says why",
			next.Name, next.Dispatch().Worker, next.Dispatch().Check)}
	case next.KeepsQuota():
		wait = Wait{Reason: Pending, Message: "Workload " + next.Name + " has quota for more, and waits for " + list(s.Checks(next), ", ")}
	default:
		wait = v.waiting(s, next, show)
		if wait.Message == "" || wait.Brief {
			return Wait{}
		}
		wait.Message = "Workload " + next.Name + " asks for " + podCounts(next, next.Count) + ". " + wait.Message
	}
	others := ", and its other pods stay gated. "
	if job.Delegated {
		others = ", and its worker runs no more. "
	}
	wait.Message = "The job has quota for " + podCounts(w, w.PodsWithQuota) + others + wait.Message
	return wait
}
