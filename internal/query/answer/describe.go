package answer

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

func (d *Describer) describe(it subject) query.Workload {
	w := it.Workload
	if w == nil {
		return describeJob(d.State, it.job)
	}
	item := query.Workload{
		Ref: RefOf(w), Workload: w.Name, Created: w.QueuedAt, LocalQueue: w.Spec.Queue, ClusterQueue: QueueOf(w), Priority: w.Priority,
		Boost: w.Boost(), Requests: d.requests(w), Quota: amounts(w.Uses()), RunSeconds: int64(w.RunSeconds()),
	}
	if w.Object != nil {
		item.Created = w.Object.Created
	}
	if w.Charged() {
		item.Nodes = explain.TopologyAssignments(w.Admission())
	}
	if w.Admitted().True {
		until := d.At.Time
		if w.Finished().True {
			until = w.Finished().Since
		}
		item.RunSeconds += int64(events.Duration(max(until-w.Admitted().Since, 0)) / events.Second)
	}
	item.Status, item.Message = d.Status(w)
	return item
}

func describeJob(s *ledger.State, job *ledger.Object) query.Workload {
	item := query.Workload{
		Ref:     query.Ref{Kind: job.Kind, Namespace: job.Namespace, Name: job.Name},
		Created: job.Created,
		Status:  query.Held,
	}
	if job.Job.Spec != nil {
		item.LocalQueue = job.Job.Spec.Queue
	}
	if lq := s.LocalQueues[ledger.QueueKey{Namespace: job.Namespace, Name: item.LocalQueue}]; lq != nil {
		item.ClusterQueue = lq.ClusterQueue.Name
	}
	switch {
	case job.Job.Outcome != "":
		item.Status, item.Message = query.Finished, explain.Finish(job.Job.Outcome, "")
	case job.Deleting:
		item.Status, item.Message = query.Finished, "The job is being deleted"
	case job.Aside != "":
		item.Message = explain.Aside("The job", job.Aside)
	case job.Hold.Cause != "":
		item.Message = explain.Hold(job.Hold)
	case s.OwnedByQueuedKind(job) || job.Job.Ancestor != "":
		item.Status, item.Message = query.NotQueued, "The job has no Workload of its own; if its owner is queued, ask about that"
	case !s.Manages(job):
		item.Status = query.NotQueued
		item.Message = "The job is not queued: it lacks the label " + api.QueueLabel + ", or managedJobsNamespaceSelector leaves its namespace out"
	case s.Config.Observing:
		item.Message = "Kueue has yet to create a Workload for the job; if that lasts, check that Kueue runs, and the job's Events"
	default:
		item.Message = "The job has no pods to run as it is, or is about to be queued"
	}
	return item
}

func (r Reader) requests(w *ledger.Workload) []query.Amount {
	demand := r.State.Demand(w)
	if demand.Problem != nil {
		return nil
	}
	var uses []quota.Use
	for i, perPod := range demand.PerPod {
		for _, q := range perPod {
			uses = append(
				uses,
				quota.Use{FlavorResource: quota.FlavorResource{Resource: q.Resource}, Amount: quota.AmountOf(q.Value * int64(w.Count(i)))},
			)
		}
	}
	return amounts(uses)
}
