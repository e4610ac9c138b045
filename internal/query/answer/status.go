package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// Admitted work counts as stuck after these times. A start is one write, but pods may have images to pull.
const (
	stuckUnstarted = events.Minute
	stuckUnready   = 5 * events.Minute
)

// Describer describes Workloads, and works out only once what holds for a whole bucket.
type Describer struct {
	Reader
	neverFits map[*ledger.Bucket]*events.Reason
}

// Describer returns a Describer, which is good until the state changes.
func (r Reader) Describer() *Describer { return &Describer{r, map[*ledger.Bucket]*events.Reason{}} }

// Status refines a Workload's phase into the status that users see, and says why.
// The commands, the dashboard and package projections all take it from here.
func (d *Describer) Status(w *ledger.Workload) (status query.Status, message string) {
	phase := w.Phase()
	if w.Inactive() && !w.Ended() { // also while it still holds quota
		phase = ledger.Deactivated
	}
	switch phase {
	case ledger.Pending, ledger.Preempting:
		return d.waiting(w)
	case ledger.QuotaReserved, ledger.Admitted:
		return d.holding(w)
	case ledger.Evicting:
		return query.Stopping, d.visibility().Evicted(w) + "; " + explain.Stopping(w)
	case ledger.Deactivated:
		return query.Deactivated, cmp.Or(d.visibility().Waiting(d.State, w).Message, explain.Deactivated(w))
	case ledger.Finished, ledger.Discarded:
	}
	return ended(w)
}

func ended(w *ledger.Workload) (query.Status, string) {
	switch {
	case w.Finished().True:
		return query.Finished, explain.Finish(events.FinishReason(w.Finished().Reason), w.Conflict())
	case w.Charged():
		return query.Stopping, explain.Discard(w.Discarded()) + "; " + explain.Stopping(w)
	}
	return query.Finished, explain.Discard(w.Discarded())
}

func (d *Describer) waiting(w *ledger.Workload) (query.Status, string) {
	wait := d.visibility().WaitingNow(d.State, w)
	wrongNamespace := w.Bucket != nil && w.Bucket.Wait != nil && w.Bucket.Wait.Cause == events.WaitNamespace
	switch {
	case wait.Reason == explain.Inadmissible && !heldForDevices(w), wrongNamespace:
		return query.Blocked, wait.Message
	case w.Bucket == nil:
		return query.Held, cmp.Or(wait.Message, "It is about to join its queue")
	case w.Phase() == ledger.Preempting:
		return query.Preempting, wait.Message
	}
	never, known := d.neverFits[w.Bucket]
	if !known {
		never = admit.NeverFits(d.State, w)
		d.neverFits[w.Bucket] = never
	}
	if never != nil && !awaitsReservation(never) {
		return query.NeverFits, explain.Reason(d.State, w, never).Message
	}
	return query.Waiting, cmp.Or(wait.Message, "It is about to be tried")
}

func (d *Describer) holding(w *ledger.Workload) (query.Status, string) {
	s := d.State
	if w.UnhealthyNodes() != nil {
		return query.Stuck, explain.TopologyFailure(w.TopologyFailure())
	}
	waitsFor, since := s.Idle(w)
	if _, notice := d.visibility().Notice(w); notice != "" {
		return query.Running, notice
	}
	var message string
	patience := stuckUnready
	switch waitsFor {
	case "":
		if growth := d.visibility().GrowthNow(s, w); growth.Message != "" {
			return query.Running, growth.Message
		}
		return query.Running, d.visibility().Reserved(w)
	case ledger.IdleForChecks:
		unpassed := slices.DeleteFunc(s.Checks(w), func(check string) bool { return s.Passed(w, check) })
		return query.QuotaReserved, d.visibility().Reserved(w) + "; it waits for AdmissionCheck " + strings.Join(unpassed, ", ")
	case ledger.IdleForNodes:
		return query.QuotaReserved, explain.TopologyFailure(w.TopologyFailure())
	case ledger.IdleForStart:
		message, patience = "It is admitted, and its job has not been started", stuckUnstarted
	case ledger.IdleForRecovery:
		message = "Some of its pods are no longer ready"
	default:
		message = "Its job is started, and not all its pods are ready"
	}
	idle := events.Duration(d.At.Time - since)
	if since == 0 || idle < patience {
		return query.Starting, message
	}
	look := "the cause is in the pods' statuses or Events"
	if waitsFor == ledger.IdleForStart && s.Config.Observing {
		look = "starting it is up to Kueue; check that Kueue runs, and its log"
	} else if waitsFor == ledger.IdleForStart {
		look = "the conditions of Workload " + w.Name + " name a write that fails; if none does, check the actuator"
	}
	return query.Stuck, fmt.Sprintf("%s, for %s now; %s", message, time.Duration(idle/events.Second)*time.Second, look)
}

// heldForDevices reports whether what keeps a Workload waiting lies in its claims, and not in its queue.
func heldForDevices(w *ledger.Workload) bool {
	return w.Spec.InvalidField == events.ClaimsField || explain.WaitsForDevices(w)
}
