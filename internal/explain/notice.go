package explain

import (
	"fmt"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Spared is what a victim is told whose notice is withdrawn.
const Spared = "The Workload is no longer needed as a victim, and runs on"

func instant(t events.Time) string { return t.Std().Format(time.RFC3339) }

// Notice says when a Workload is to be stopped or shrunk, and under which rule. It is empty unless the Workload is under notice.
func (v Visibility) Notice(w *ledger.Workload) (events.Rule, string) {
	switch notice, shrink := w.Notice(), w.Shrink(); {
	case w.UnderNotice() && notice.Reservation != "":
		return notice.Rule, "Will be preempted at " + instant(notice.StopAt) + " for Reservation " + notice.Reservation
	case w.UnderNotice():
		return notice.Rule, fmt.Sprintf("Will be preempted at %s for %s%s",
			instant(notice.StopAt), v.WorkloadName(notice.Preemptor), rule(notice.Rule))
	case w.AwaitsShrink():
		return shrink.Rule, fmt.Sprintf("Will be shrunk to %s at %s for %s%s",
			resized(w, shrink.Counts), instant(shrink.StopAt), v.WorkloadName(shrink.Preemptor), rule(shrink.Rule))
	}
	return "", ""
}

func (v Visibility) noticeStep(s *ledger.State, d *events.Notice) string {
	if d.Reservation != "" {
		return "stops at " + instant(d.StopAt) + ", for Reservation " + d.Reservation
	}
	return fmt.Sprintf("stops at %s: %s, for %s", instant(d.StopAt), d.Rule, v.nameOf(s, d.By))
}

// awaitedProtection continues the message of a preemptor that a QueuePolicy makes wait. It is empty for any other.
func awaitedProtection(p *events.Protection) string {
	switch {
	case p == nil:
		return ""
	case p.Policy == "":
		return ". Its victims have notice until " + instant(p.Until)
	}
	return fmt.Sprintf(". It can preempt at %s, when its victims have had the minRunTime of QueuePolicy %s", nextSecond(p.Until), p.Policy)
}

// protectionFor is awaitedProtection for any member of a bucket.
func protectionFor(w *ledger.Workload, r *events.Reason) string {
	if r.Protection == nil || w.EffectivePriority() < r.Protection.Priority {
		return ""
	}
	return awaitedProtection(r.Protection)
}

// Protected says until when a Workload that runs is no victim within its own queue. It is empty once that has passed.
func Protected(s *ledger.State, w *ledger.Workload, now events.Time) string {
	cq, _ := w.Usage()
	if cq == nil || w.ProtectedUntil(cq.Policies.Preemption) <= now {
		return ""
	}
	section := cq.Policies.Preemption
	text := fmt.Sprintf("By the minRunTime of QueuePolicy %s it is not preempted before %s",
		section.Policy, nextSecond(w.ProtectedUntil(section)))
	if cq.Parent != nil && s.CohortPolicies(cq.Root).Preemption.Spec != section.Spec {
		text += ". Against other queues, only a policy on a cohort that holds both counts"
	}
	return text
}
