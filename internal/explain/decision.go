package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// DecisionText is a decision in words.
type DecisionText struct {
	Action  string // one word
	Subject string // namespace/name of the job, or else of the Workload
	Detail  string
}

// Decision words a decision, given the state just before it.
func Decision(s *ledger.State, d *events.Decision) DecisionText {
	return Visibility(nil).Decision(s, d)
}

// Decision words a decision, and names others only where they may be seen.
func (v Visibility) Decision(s *ledger.State, d *events.Decision) DecisionText {
	w := s.Workloads[d.Workload]
	var text DecisionText
	switch {
	case d.Hold != nil && d.Hold.Cause == "":
		text = DecisionText{"unhold", objectName(s.Objects[d.Hold.Job]), ""}
	case d.Hold != nil:
		text = DecisionText{"hold", objectName(s.Objects[d.Hold.Job]), Hold(*d.Hold)}
	case d.Open != nil && s.Workloads[d.Open.Replaces] != nil:
		old := s.Workloads[d.Open.Replaces]
		text = DecisionText{"open", Name(old), fmt.Sprintf("priority %d, to replace Workload %s", d.Open.Priority.Value, old.Name)}
	case d.Open != nil && d.Open.Job != "":
		text = DecisionText{"open", objectName(s.Objects[d.Open.Job]), fmt.Sprintf("priority %d", d.Open.Priority.Value)}
	case d.Open != nil:
		text = DecisionText{"open", objectName(s.Objects[d.Open.Object]), fmt.Sprintf("priority %d", d.Open.Priority.Value)}
	case d.Sample != nil:
		text = DecisionText{"sample", objectName(s.Objects[d.Sample.LocalQueue]), consumed(d.Sample)}
	case d.Budget != nil:
		text = readingText(s, d.Budget)
	case d.Readopt != nil && w == nil:
		text = DecisionText{"readopt", "cluster", Divergence(d.Readopt.Cause)}
	case d.Adopting != nil:
		text = DecisionText{"adopting", "cluster", "the next cycle adopts more"}
	case d.Aside != nil:
		text = aside(s, d)
	case w == nil:
		text = DecisionText{"unknown", fmt.Sprintf("#%d", d.Workload), ""}
	default:
		text.Subject = Name(w)
		text.Action, text.Detail = v.step(s, w, d)
		if w.Replaced() != nil {
			text.Detail = strings.TrimSpace("(growth) " + text.Detail)
		}
	}
	const limit = 2000
	return DecisionText{text.Action, Clean(text.Subject, limit), Clean(text.Detail, limit)}
}

// Name returns namespace/name of a Workload's job, or else of the Workload.
func Name(w *ledger.Workload) string {
	if job := w.Principal().Job; job != nil {
		return objectName(job)
	}
	return w.Namespace + "/" + w.Name
}

func (v Visibility) claimedFrom(s *ledger.State, claim *events.Preempt) string {
	var names []string
	for _, group := range claim.Victims {
		for _, id := range group.IDs {
			names = append(names, v.nameOf(s, id))
		}
	}
	for _, id := range claim.Shrinks {
		names = append(names, "some pods of "+v.nameOf(s, id))
	}
	if len(names) == 0 {
		return ", from what other claims leave over"
	}
	return ", from " + list(names, ", ")
}

func growth(w *ledger.Workload, d *events.Grow) string {
	if d.LargerPods {
		return Admission(&d.Admission) + ", since a LimitRange, RuntimeClass or claim template has made its pods larger"
	}
	if d.Counts != nil {
		return "to " + resized(w, d.Counts) + ", which is all that is free"
	}
	if d.Reclaimable == nil {
		return Admission(&d.Admission)
	}
	var needed []string
	for _, a := range d.Admission.PodSets {
		if i := w.PodSet(a.Name); i >= 0 && i < len(d.Reclaimable) {
			needed = append(needed, fmt.Sprintf("%d x %s", a.Count-d.Reclaimable[i], a.Name))
		}
	}
	return Admission(&d.Admission) + ", of which it needs " + list(needed, ", ")
}

func consumed(sample *events.Sample) string {
	if len(sample.Consumed) == 0 {
		return "consumed nothing"
	}
	amounts := make([]string, len(sample.Consumed))
	for i, q := range sample.Consumed {
		quantity := Average(q)
		amounts[i] = q.Resource + "=" + quantity.String()
	}
	return "consumed " + list(amounts, " ")
}

func objectName(o *ledger.Object) string {
	if o == nil {
		return "?"
	}
	return o.Namespace + "/" + o.Name
}

func (v Visibility) step(s *ledger.State, w *ledger.Workload, d *events.Decision) (action, detail string) {
	switch {
	case d.Wait != nil:
		return "wait", v.reason(s, w, d.Wait, recordedFigures).Message
	case d.Block != nil:
		return "block", "first in the StrictFIFO ClusterQueue " + d.Block.ClusterQueue
	case d.Reserve != nil:
		return "reserve", reserveText(s, w, d.Reserve)
	case d.Book != nil, d.Unbook != nil, d.EndBy != nil:
		return bookingStep(w, d)
	case d.Grow != nil:
		return "grow", growth(w, d.Grow)
	case d.Resize != nil:
		return "resize", "to " + resized(w, d.Resize.Counts)
	case d.Shrink != nil:
		return v.shrinkStep(s, w, d.Shrink)
	case d.Admit != nil:
		return "admit", ""
	case d.Preempt != nil:
		return "claim", Admission(&d.Preempt.Admission) + v.claimedFrom(s, d.Preempt)
	case d.DropQuotaClaim != nil && d.DropQuotaClaim.By != 0:
		return "unclaim", "taken over by " + v.nameOf(s, d.DropQuotaClaim.By)
	case d.DropQuotaClaim != nil:
		return "unclaim", "the claim no longer suffices, or its queue has a new head"
	case d.Notify != nil:
		return "notice", v.noticeStep(s, d.Notify)
	case d.Spare != nil:
		return "spare", "it is no longer needed as a victim"
	case d.Evict != nil && d.Evict.Reservation != "":
		return "evict", "for Reservation " + d.Evict.Reservation
	case d.Evict != nil && d.Evict.Cause == events.ShrinkTimeout:
		return "evict", fmt.Sprintf("%s, for %s", d.Evict.Rule, v.nameOf(s, d.Evict.By)) + notShrunk
	case d.Evict != nil && d.Evict.By != 0:
		return "evict", fmt.Sprintf("%s, for %s", d.Evict.Rule, v.nameOf(s, d.Evict.By))
	case d.Evict != nil && d.Evict.RequeueAt != 0:
		return "evict", eviction(w, d.Evict) + "; backs off until " + d.Evict.RequeueAt.Std().Format(time.TimeOnly)
	case d.Evict != nil:
		return "evict", eviction(w, d.Evict)
	case d.Relocate != nil:
		return "relocate", relocation(d.Relocate)
	case d.TopologyFailure != nil:
		return "unplaced", TopologyFailure(d.TopologyFailure)
	case d.Uncreated != nil:
		return "uncreated", "its Workload has not been created in time, so others no longer wait behind it"
	case d.ResetPreemptionChain != nil:
		return "calm", "it has run long enough to be preempted like any other"
	case d.Overdue != nil:
		return "overdue", "it has not stopped, so no claim counts on it"
	case d.Release != nil && w.Admission() != nil:
		return "release", Admission(w.Admission())
	case d.Requeue != nil:
		return "requeue", d.Requeue.Reason
	case d.Finish != nil && w.Replaced() != nil:
		return "finish", "The job no longer waits to grow"
	case d.Finish != nil:
		return "finish", Finish(d.Finish.Reason, d.Finish.Name)
	case d.Discard != nil:
		return "discard", Discard(d.Discard.Reason)
	}
	return edit(w, d)
}

func edit(w *ledger.Workload, d *events.Decision) (action, detail string) {
	switch {
	case d.Adopt != nil && w.Object != nil && w.Object.Workload.Status.Evicted.True && w.Object.Workload.Status.Admission != nil:
		return "adopt", "from the Workload's status, which shows an eviction with the reason " + w.Object.Workload.Status.Evicted.Reason
	case d.Adopt != nil:
		return "adopt", "from the Workload's status"
	case d.Recover != nil && w.Job != nil && w.Job.Job.Start != nil:
		return "adopt", "from the record of its start, " + Admission(&w.Job.Job.Start.Admission)
	case d.Readopt != nil:
		return "readopt", Divergence(d.Readopt.Cause)
	case d.Bind != nil && *d.Bind == events.Bind{}:
		return "unbind", "from Workload " + w.Name
	case d.Bind != nil && d.Bind.Replaces != 0:
		return "bind", "to the slice that it is to replace"
	case d.Bind != nil && d.Bind.Job != "":
		return "bind", "to its job"
	case d.Bind != nil:
		return "bind", "to Workload " + w.Name
	case d.UpdateSpec != nil && w.Rehashed() && w.Source().HashVersion == w.Spec.HashVersion:
		return "update", "the feature gate TASRespectNodeAffinityPreferred has changed"
	case d.UpdateSpec != nil && w.Rehashed():
		return "update", "this release hashes its spec in another way"
	case d.UpdateSpec != nil:
		return "update", "its spec was edited"
	case d.Prioritize != nil:
		return "prioritize", fmt.Sprintf("%d, from %s %s", d.Prioritize.Value, d.Prioritize.Class.Kind, d.Prioritize.Class.Name)
	case d.ReclaimablePods != nil:
		return "reclaim", reclaimablePods(w, d.ReclaimablePods.Pods)
	case d.Deactivate != nil:
		return "deactivate", strings.TrimSpace(d.Deactivate.Cause + " " + d.Deactivate.Check)
	case d.Reactivate != nil:
		return "reactivate", ""
	case d.PodsReady != nil && d.PodsReady.Ready:
		return "ready", ""
	case d.PodsReady != nil:
		return "unready", ""
	case d.Expire != nil:
		return "expire", "the job's retention has passed"
	case d.Close != nil:
		return "close", ""
	}
	return dispatchStep(d)
}

// reclaimablePods takes a count for each pod set.
func reclaimablePods(w *ledger.Workload, counts []int32) string {
	var parts []string
	for i, count := range counts[:min(len(counts), len(w.Spec.PodSets))] {
		if count > 0 {
			podSet := &w.Spec.PodSets[i]
			parts = append(parts, fmt.Sprintf("%d of the %d pods of pod set %s", count, podSet.Count, podSet.Name))
		}
	}
	if len(parts) == 0 {
		return "all its pods need quota"
	}
	return "quota is no longer needed for " + list(parts, ", ")
}

// Admission lists an admission's amounts and flavors.
func Admission(r *events.Admission) string {
	podSets := make([]string, len(r.PodSets))
	for i, a := range r.PodSets {
		text := fmt.Sprintf("%d x %s", a.Count, a.Name)
		for j, c := range a.Charges {
			text += fmt.Sprintf(" %s=%s", c.Resource, amount(c.Resource, c.Amount))
			if j+1 == len(a.Charges) || a.Charges[j+1].Flavor != c.Flavor {
				text += " (" + c.Flavor + ")"
			}
		}
		podSets[i] = text + onDomains(&a)
	}
	return "in " + r.ClusterQueue + ": " + strings.Join(podSets, ", ")
}
