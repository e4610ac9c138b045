package explain

import (
	"fmt"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/ledger"
)

// The reasons of QuotaReserved=False.
const (
	Pending      = "Pending"
	Inadmissible = "Inadmissible"
	Gated        = "AdmissionGated"
	Blocked      = "Waiting"
	OnHold       = "OnHold"
)

// Wait is why a Workload has no quota.
type Wait struct {
	Reason  string // of the condition QuotaReserved=False; empty if not known yet
	Message string
	// Stuck means that waiting will not help: someone has to change something.
	Stuck bool
	// Brief means that it is not worth a write if an earlier reason is shown.
	Brief bool
}

// Waiting says why a Workload without a reservation has none.
// The message stays the same while usage changes.
func (v Visibility) Waiting(s *ledger.State, w *ledger.Workload) Wait {
	return v.waiting(s, w, recordedFigures)
}

// WaitingNow is Waiting for somebody who asks: it also says how much quota is free.
func (v Visibility) WaitingNow(s *ledger.State, w *ledger.Workload) Wait {
	return v.waiting(s, w, presentFigures)
}

func (v Visibility) waiting(s *ledger.State, w *ledger.Workload, show figures) Wait {
	switch barrier := s.NotQueued(w); barrier {
	case ledger.NoBarrier:
		return withBooking(w, v.queued(s, w, show))
	case ledger.BarrierNotPending:
	case ledger.BarrierSetAside:
		return Wait{Reason: Pending, Message: Aside("The Workload", w.Aside()), Stuck: true}
	case ledger.BarrierInactive:
		return Wait{Reason: Pending, Message: Deactivated(w)}
	case ledger.BarrierOnHold:
		return onHold(w)
	case ledger.BarrierMissingPods:
		return Wait{Reason: Pending, Message: Replacements(true)}
	case ledger.BarrierGated:
		gate := fmt.Sprintf(
			"Admission is held back by %s, until that is removed from the annotation %s", w.Spec.GatedBy, api.AdmissionGatedByAnnotation)
		if fault := faultOfQueue(s, w); fault != nil {
			wait := v.reason(s, w, fault, show)
			wait.Message += ". " + gate
			return wait
		}
		return Wait{Reason: Gated, Message: gate}
	case ledger.BarrierOverMaxRunTime:
		return overMaxRunTime(w)
	case ledger.BarrierBackoff:
		return v.awaitingRequeue(s, w)
	case ledger.BarrierCheck:
		check := w.BlockingCheck()
		return Wait{
			Reason: Pending,
			Message: fmt.Sprintf(
				"AdmissionCheck %s says %s; the Workload queues once its controller changes that",
				check.Check,
				check.State,
			),
		}
	case ledger.BarrierKindUnserved, ledger.BarrierJobNotSeen, ledger.BarrierJobNotStopped, ledger.BarrierReleaseNotShown:
		return awaitingJob(s, w, barrier)
	}
	return Wait{}
}

// Deactivated says why a Workload is deactivated, and how to undo that.
func Deactivated(w *ledger.Workload) string {
	return fmt.Sprintf("%s; set spec.active to true on Workload %s to queue it again", Deactivation(w, w.DeactivationCause()), w.Name)
}

func onHold(w *ledger.Workload) Wait {
	if w.Job == nil {
		return Wait{} // its own controller has written the condition
	}
	if group := w.PodGroup(); group != nil && group.Gated && w.FromParent {
		return Wait{Reason: OnHold, Message: ScaledAway}
	}
	return Wait{Reason: OnHold, Message: "The job has no pods to run as it is, so it needs no quota"}
}

func (v Visibility) awaitingRequeue(s *ledger.State, w *ledger.Workload) Wait {
	cq := w.Queue.ClusterQueue
	switch {
	case w.Queue.Stop() != "":
		return v.reason(s, w, &events.Reason{Cause: events.WaitLocalQueueStopped}, recordedFigures)
	case cq.Spec.Stop != "":
		return v.reason(
			s,
			w,
			&events.Reason{Cause: events.WaitQueueInactive, ClusterQueue: cq.Name, InactiveCauses: cq.InactiveCauses},
			recordedFigures,
		)
	case w.RequeueAt() != 0:
		return Wait{Reason: Pending, Message: v.Evicted(w) + "; it queues again at " + w.RequeueAt().Std().Format(time.RFC3339)}
	}
	return Wait{Reason: Pending, Message: "The Workload is about to queue again after an eviction"}
}

// awaitingJob is for the barriers that end once Docket sees something in the cluster.
func awaitingJob(s *ledger.State, w *ledger.Workload, barrier ledger.QueueBarrier) Wait {
	switch {
	case w.Job != nil && s.KindUnserved(w.Job.Kind): // at format level 1 this is no barrier, but it keeps the others from ending
		return Wait{
			Reason: Pending,
			Stuck:  true,
			Message: fmt.Sprintf(
				"Docket cannot watch the kind %s; check that the cluster serves it, and that Docket may list it",
				w.Job.Kind,
			),
		}
	case barrier == ledger.BarrierJobNotSeen:
		return Wait{
			Reason:  Pending,
			Message: "The job that owns the Workload has not been seen; if it is gone, Kubernetes will delete the Workload",
		}
	case w.Job != nil && w.Job.Job.Active:
		return Wait{Message: Hold(events.JobHold{Cause: events.HoldStopping})}
	}
	return Wait{}
}

// queued gives the reason of a Workload's bucket, or says whom the Workload waits behind.
func (v Visibility) queued(s *ledger.State, w *ledger.Workload, show figures) Wait {
	if w.Bucket == nil || w.Bucket.Wait == nil {
		return Wait{}
	}
	if w.Bucket.Wait.Cause == events.WaitObject {
		if w.Bucket.Head().Workload != w {
			return Wait{
				Reason:  Pending,
				Brief:   true,
				Message: "Waiting behind an equal job of its LocalQueue, which is about to preempt once its Workload is created",
			}
		}
		if w.ObjectUID != "" {
			return Wait{} // it is about to be tried again
		}
	}
	cq := w.Queue.ClusterQueue
	head := s.Workloads[cq.Head]
	if !waitsBehind(w, head) {
		return v.reason(s, w, w.Bucket.Wait, show)
	}
	name := "a Workload of another namespace" // as RBAC would hide its name
	if head.Namespace == w.Namespace {
		name = "Workload " + head.Name
	}
	return Wait{
		Reason:  Pending,
		Message: fmt.Sprintf("Waiting behind %s, which is first in the StrictFIFO ClusterQueue %s and is not admitted yet", name, cq.Name),
	}
}

// waitsBehind reports whether the head of a StrictFIFO queue is what keeps a Workload waiting.
func waitsBehind(w, head *ledger.Workload) bool {
	if !w.Queue.ClusterQueue.Strict() || head == nil || head.ID == w.ID || head.Bucket == nil {
		return false
	}
	cause := w.Bucket.Wait.Cause
	if head.Bucket != w.Bucket {
		return cause == events.WaitBehindHead
	}
	switch cause { // the bucket's reason is the head's
	case events.WaitNoFit, events.WaitUncovered, events.WaitNoTopology, events.WaitAssignmentSize, events.WaitPreemptionGate:
		return true
	}
	return cause.BreaksLimitRange()
}

func (v Visibility) reason(s *ledger.State, w *ledger.Workload, r *events.Reason, show figures) Wait {
	if message := QueueProblem(w.Queue.Key, r); message != "" {
		return Wait{Reason: Inadmissible, Message: message, Stuck: true}
	}
	switch r.Cause {
	case events.WaitBehindHead:
		return Wait{Reason: Pending, Message: "Waiting behind the first Workload of the StrictFIFO ClusterQueue " + r.ClusterQueue}
	case events.WaitQueueAside:
		return Wait{Reason: Pending, Stuck: true, Message: "ClusterQueue " + r.ClusterQueue +
			" is set aside, as the scheduler failed on its cohort. It admits nothing until it changes or the scheduler restarts"}
	case events.WaitObject:
		if w.LacksObject() {
			return Wait{
				Reason:  Pending,
				Stuck:   true,
				Message: "Its Workload has not been created, and it cannot preempt without one; the job's Events say why",
			}
		}
		return Wait{
			Reason:  Pending,
			Message: "Is about to preempt in ClusterQueue " + r.ClusterQueue + ", once the Workload's object exists",
		}
	case events.WaitInvalidField:
		if r.Resource == events.ClaimsField {
			return Wait{Reason: Inadmissible, Message: ClaimsDevices, Stuck: true}
		}
	case events.WaitPreemptionGate:
		return Wait{Reason: Pending, Message: PreemptionGated(w)}
	case events.WaitDevices:
		return Wait{Reason: Inadmissible, Message: deviceProblem(w, r), Stuck: true}
	case events.WaitUserAtCap, events.WaitOverUserCap:
		return userCap(w, r)
	case events.WaitKueueAdmits, events.WaitKueuePreempts, events.WaitKueueReleases:
		return awaitsKueue(r)
	case events.WaitBudget:
		return heldByBudget(w, r)
	case events.WaitCannotGrow:
		return cannotGrow(r)
	case events.WaitVictims:
		return Wait{Reason: Pending, Message: v.claiming(w, r.ClusterQueue) + awaitedProtection(r.Protection)}
	case events.WaitPodsReady:
		return Wait{
			Reason:  Blocked,
			Message: "Fits in ClusterQueue " + r.ClusterQueue + ", and waits until all admitted Workloads have ready pods (waitForPodsReady.blockAdmission)",
		}
	case events.WaitNoFit:
		wait := v.noFit(s, w, r, show)
		wait.Message += protectionFor(w, r) + scavengingNote(r)
		if w.InPreemptionLoop() && !wait.Stuck {
			wait.Message += ". It was caught in a loop of preemptions, so for a while, of the others in such a loop, it preempts only those of lower priority"
		}
		return wait
	}
	return Wait{Reason: Pending, Message: requestProblem(w, r), Stuck: true}
}

// QueueProblem words a reason that lies in a queue, and is empty for others.
func QueueProblem(queue ledger.QueueKey, r *events.Reason) string {
	switch r.Cause {
	case events.WaitLocalQueueNotFound:
		if queue.Name == "" {
			return "No LocalQueue is named; set the label " + api.QueueLabel + " on the job, or spec.queueName on a Workload that has none"
		}
		return fmt.Sprintf("LocalQueue %s does not exist in namespace %s; create it, or name another", queue.Name, queue.Namespace)
	case events.WaitLocalQueueStopped:
		return fmt.Sprintf("LocalQueue %s is stopped; set its spec.stopPolicy to None to resume it", queue.Name)
	case events.WaitClusterQueueNotFound:
		if r.ClusterQueue == "" {
			return fmt.Sprintf("LocalQueue %s names no ClusterQueue; set its spec.clusterQueue", queue.Name)
		}
		return fmt.Sprintf("ClusterQueue %s, which LocalQueue %s feeds, does not exist; create it", r.ClusterQueue, queue.Name)
	case events.WaitQueueInactive:
		return Inactive(r.ClusterQueue, r.InactiveCauses)
	}
	return ""
}

func requestProblem(w *ledger.Workload, r *events.Reason) string {
	limit := amount(r.Resource, r.Limit)
	switch r.Cause {
	case events.WaitNamespace:
		return fmt.Sprintf(
			"Namespace %s does not match the namespaceSelector of ClusterQueue %s (an absent selector matches none, {} matches all)",
			w.Namespace,
			r.ClusterQueue,
		)
	case events.WaitUnreadable:
		return "The Workload has no pod sets that Docket can read: spec.podSets is empty, too large, or holds a malformed value; correct it or delete the Workload"
	case events.WaitInvalidField:
		return fmt.Sprintf(
			"The job's %s is missing, refers to something that is, or is not as the description of its kind says; correct it",
			r.Resource,
		)
	case events.WaitNegative:
		return fmt.Sprintf("Pod set %s asks for a negative amount of %s; correct the request", r.PodSet, r.Resource)
	case events.WaitTooLarge:
		return fmt.Sprintf("Pod set %s asks for more %s than 64 bits can count; lower the request", r.PodSet, r.Resource)
	case events.WaitRequestsPods:
		return fmt.Sprintf("Pod set %s requests the resource pods, which is counted from its size; remove the request", r.PodSet)
	case events.WaitOverLimit:
		return fmt.Sprintf(
			"Pod set %s requests more %s than its limit of %s, which may be a LimitRange's default; raise the limit",
			r.PodSet,
			r.Resource,
			limit,
		)
	case events.WaitOverMax:
		return fmt.Sprintf(
			"Pod set %s is above the maximum of %s %s that a LimitRange in namespace %s sets, or has no limit for it",
			r.PodSet,
			limit,
			r.Resource,
			w.Namespace,
		)
	case events.WaitOverRatio:
		return fmt.Sprintf(
			"Pod set %s needs a request for %s and a limit of at most %g times that, "+
				"by the maxLimitRequestRatio of a LimitRange in namespace %s",
			r.PodSet,
			r.Resource,
			float64(r.Limit)/1000,
			w.Namespace,
		)
	case events.WaitUnderMin:
		return fmt.Sprintf(
			"Pod set %s is below the minimum of %s %s that a LimitRange in namespace %s sets",
			r.PodSet,
			limit,
			r.Resource,
			w.Namespace,
		)
	case events.WaitSliceSize:
		return fmt.Sprintf(
			"Pod set %s has slices of %d pods, which does not divide its count or its wider slices; change the slice size or the count",
			r.PodSet,
			r.Limit,
		)
	case events.WaitAssignmentSize:
		return "The names of the nodes that the Workload would run on take over 256 KiB, which Docket's log has no room for; split the job"
	case events.WaitNoTopology:
		return fmt.Sprintf(
			"Pod set %s asks to be placed by topology, but takes nothing from a flavor of ClusterQueue %s that has a topologyName; request such a resource, or drop the topology annotations",
			r.PodSet,
			r.ClusterQueue,
		)
	case events.WaitUncovered:
		return fmt.Sprintf(
			"Pod set %s requests %s, for which ClusterQueue %s has no quota; add it to coveredResources, or drop the request",
			r.PodSet,
			r.Resource,
			r.ClusterQueue,
		)
	}
	return string(r.Cause)
}
