package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// Admitted work counts as stuck after these times, in milliseconds. A start is
// one write, but pods may have images to pull.
const (
	stuckUnstarted = 60_000
	stuckUnready   = 300_000
)

// describer describes Workloads, and works out only once what holds for a whole line.
type describer struct {
	Reader
	never map[*ledger.Bucket]*events.Reason
}

func (r Reader) describer() *describer { return &describer{r, map[*ledger.Bucket]*events.Reason{}} }

func (d *describer) describe(it subject) query.Workload {
	w := it.Workload
	if w == nil {
		return describeJob(d.State, it.job)
	}
	item := query.Workload{
		Ref: RefOf(w), Workload: w.Name, Created: w.QueuedAt, LocalQueue: w.Spec.Queue, ClusterQueue: QueueOf(w), Priority: w.Priority,
		Requests: d.requests(w), Quota: amounts(w.Uses()), RunSeconds: int64(w.RunSeconds),
	}
	if w.Object != nil {
		item.Created = w.Object.Created
	}
	if w.Charged() {
		item.Nodes = explain.TopologyAssignments(w.Admission)
	}
	if w.Admitted.True {
		until := d.At.Time
		if w.Finished.True {
			until = w.Finished.Since
		}
		item.RunSeconds += int64(max(until-w.Admitted.Since, 0) / 1000)
	}
	item.Status, item.Message = d.status(w)
	return item
}

func describeJob(s *ledger.State, job *ledger.Object) query.Workload {
	item := query.Workload{Ref: query.Ref{Kind: job.Kind, Namespace: job.Namespace, Name: job.Name}, Created: job.Created, Status: query.Held}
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
			uses = append(uses, quota.Use{FlavorResource: quota.FlavorResource{Resource: q.Resource}, Amount: quota.AmountOf(q.Value * int64(w.Count(i)))})
		}
	}
	return amounts(uses)
}

func (d *describer) status(w *ledger.Workload) (query.Status, string) {
	switch {
	case w.Finished.True:
		return query.Finished, explain.Finish(events.FinishReason(w.Finished.Reason), w.Conflict)
	case w.Discarded != "" && w.Charged():
		return query.Stopping, explain.Discard(w.Discarded) + "; " + explain.Draining(w)
	case w.Discarded != "":
		return query.Finished, explain.Discard(w.Discarded)
	case w.Inactive:
		return query.Deactivated, d.sight().Waiting(d.State, w).Message
	case w.Admission == nil:
		return d.waiting(w)
	case w.Evicted.True:
		return query.Stopping, d.sight().Evicted(w) + "; " + explain.Draining(w)
	}
	return d.holding(w)
}

func (d *describer) waiting(w *ledger.Workload) (query.Status, string) {
	wait := d.sight().WaitingNow(d.State, w)
	switch {
	case wait.Reason == explain.Inadmissible, w.Bucket != nil && w.Bucket.Wait != nil && w.Bucket.Wait.Cause == events.WaitNamespace:
		return query.Blocked, wait.Message
	case w.Bucket == nil:
		return query.Held, cmp.Or(wait.Message, "It is about to join its queue")
	case w.QuotaClaim != nil:
		return query.Preempting, wait.Message
	}
	never, known := d.never[w.Bucket]
	if !known {
		never = admit.NeverFits(d.State, w)
		d.never[w.Bucket] = never
	}
	if never != nil {
		return query.NeverFits, explain.Reason(w, never).Message
	}
	return query.Waiting, cmp.Or(wait.Message, "It is about to be tried")
}

func (d *describer) holding(w *ledger.Workload) (query.Status, string) {
	s := d.State
	waitsFor, since := s.Idle(w)
	var message string
	patience := events.Time(stuckUnready)
	switch waitsFor {
	case "":
		return query.Running, d.sight().Reserved(w)
	case ledger.IdleForChecks:
		open := slices.DeleteFunc(s.Checks(w), func(check string) bool { return s.Passed(w, check) })
		return query.QuotaReserved, d.sight().Reserved(w) + "; it waits for AdmissionCheck " + strings.Join(open, ", ")
	case ledger.IdleForNodes:
		return query.QuotaReserved, explain.Unplaced(w.TopologyFailure)
	case ledger.IdleForStart:
		message, patience = "It is admitted, and its job has not been started", stuckUnstarted
	case ledger.IdleForRecovery:
		message = "Some of its pods are no longer ready"
	default:
		message = "Its job is started, and not all its pods are ready"
	}
	if since == 0 || d.At.Time-since < patience {
		return query.Starting, message
	}
	look := "the pods' Events say why; the quota may be more than the nodes have"
	if waitsFor == ledger.IdleForStart {
		look = "the conditions of Workload " + w.Name + " name a write that fails; if none does, check the actuator"
	}
	return query.Stuck, fmt.Sprintf("%s, for %s now; %s", message, time.Duration((d.At.Time-since)/1000)*time.Second, look)
}
