package lifecycle

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// While Docket only observes, Kueue decides. These rules replace all others: they take the steps that a
// Workload's status shows, so that the log reads as if Docket had taken them. What they cannot retrace is adopted.

const (
	// retraceFor is how old a reservation may be, and still be logged as made now.
	retraceFor = 10 * events.Second
	// maxRetracedDomains keeps a reservation within one record.
	maxRetracedDomains = 2000
)

var observingRules = []rule{
	(*examination).seeDeletion,
	(*examination).seeEnd,
	(*examination).seeSpec,
	(*examination).seeGrowth,
	(*examination).seeEviction,
	(*examination).seeRelease,
	(*examination).seeActive,
	(*examination).seeRequeue,
	(*examination).seeReservation,
	(*examination).seeAdmission,
	(*examination).seeReclaimablePods,
	(*examination).followPods,
	(*examination).seeNextGrowth,
}

var observingRulesAfterEnd = []rule{(*examination).seeDeletion, (*examination).seeNextSlice}

// shown is the status of the Workload's object, which seeDeletion has made sure of.
func (e *examination) shown() *events.Status { return &e.Object.Workload.Status }

func (e *examination) seeDeletion() *events.Decision {
	switch {
	case e.Discarded() != "":
		return &events.Decision{Close: &events.Step{}}
	case e.Object == nil:
		return discard(events.DiscardDeleted)
	}
	return nil
}

func (e *examination) seeEnd() *events.Decision {
	finished := e.shown().Finished
	if !finished.True {
		return nil
	}
	if next := e.Replacement(); next != nil && next.Object != nil { // Kueue has admitted that before it ended this one
		other := &examination{Workload: next, s: e.s}
		if d := cmp.Or(other.seeSpec(), other.seeRelease(), other.seeReservation(), other.seeAdmission()); d != nil {
			d.Workload = next.ID
			return d
		}
	}
	return finish(events.FinishReason(finished.Reason))
}

// seeGrowth makes a slice the replacement of the one that it names, so that it counts only for what it adds.
func (e *examination) seeGrowth() *events.Decision {
	replaces := e.Object.Workload.Replaces
	if replaces == "" || !e.s.AwaitsJob(e.Workload) {
		return nil
	}
	o := e.s.Named(events.KindWorkload, e.Namespace, replaces)
	if o == nil || o.Bound == nil || !ledger.MayGrow(o.Bound, e.Workload) || o.Bound.Replacement() != nil ||
		o.Bound.JobUID != e.Object.Owner.UID {
		return nil
	}
	return &events.Decision{Bind: &events.Bind{Replaces: o.Bound.ID}}
}

// seeNextGrowth is seeGrowth for a slice that could not be replaced when its successor came.
func (e *examination) seeNextGrowth() *events.Decision {
	if e.Job == nil || e.Job.Job.Elastic == nil || e.Replacement() != nil {
		return nil
	}
	for _, o := range e.s.Owned(e.JobUID) {
		if next := o.Bound; o.Workload != nil && next != nil && !next.Ended() {
			if d := (&examination{Workload: next, s: e.s}).seeGrowth(); d != nil {
				d.Workload = next.ID
				return d
			}
		}
	}
	return nil
}

// seeNextSlice frees an elastic job to be bound to the slice that has replaced this one.
func (e *examination) seeNextSlice() *events.Decision {
	if ledger.JobGone(e.Job) || e.Job.Job.Elastic == nil || !superseded(e.Workload) {
		return nil
	}
	return &events.Decision{Bind: &events.Bind{}}
}

func (e *examination) seeSpec() *events.Decision {
	if spec := e.Object.Workload.Spec; spec != nil && spec != e.Spec && !reflect.DeepEqual(spec, e.Spec) {
		return updateSpec()
	}
	return nil
}

func (e *examination) seeEviction() *events.Decision {
	status := e.shown()
	var missed []events.EvictionCount
	for _, count := range status.Evictions {
		i := slices.IndexFunc(e.Evictions(), func(known events.EvictionCount) bool { return ledger.EvictionOrder(known, count) == 0 })
		if i >= 0 {
			count.Count -= e.Evictions()[i].Count
		}
		if count.Count > 0 {
			missed = append(missed, count)
		}
	}
	var d *events.Decision
	switch uncounted := status.Evicted.True && e.KeepsQuota(); {
	case missed == nil && !uncounted:
		return nil
	case missed == nil: // by another controller
		reason, cause, _ := strings.Cut(status.Evicted.Reason, "DueTo")
		d = evict(events.EvictReason(reason), cause)
	case missed[0].Reason == events.EvictedDeactivated && e.Object.Workload.Inactive && !e.Inactive():
		return deactivate(missed[0].Cause)
	case ledger.Evictions(missed) > 1 || !e.Phase().Allows(events.DecideEvict):
		return readopt(events.StatusAhead)
	default:
		d = evict(missed[0].Reason, missed[0].Cause)
	}
	if by := e.s.Objects[e.Object.Workload.Preemptor]; d.Evict.Reason == events.EvictedPreempted && by != nil && by.Bound != nil {
		d.Evict.By, d.Evict.Rule = by.Bound.ID, events.Rule(status.Preempted.Reason)
	}
	return d
}

func (e *examination) seeRelease() *events.Decision {
	status := e.shown()
	reservedAgain := e.Evicted().True && !status.Evicted.True
	if e.Admission() == nil || (status.Admission != nil && !reservedAgain) {
		return nil
	}
	return &events.Decision{Release: &events.Release{Requeue: !awaitsRequeue(status)}}
}

func awaitsRequeue(status *events.Status) bool {
	return status.Admission == nil && status.Requeued.Reason != "" && !status.Requeued.True
}

// seeActive leaves a Workload its quota until Kueue has evicted it.
func (e *examination) seeActive() *events.Decision {
	switch inactive := e.Object.Workload.Inactive; {
	case inactive == e.Inactive():
	case inactive && !e.KeepsQuota() && (e.Admission() != nil || e.shown().Admission == nil):
		_, cause, _ := strings.Cut(e.shown().Evicted.Reason, "DueTo")
		return deactivate(cause)
	case !inactive && e.Phase().Allows(events.DecideReactivate):
		return &events.Decision{Reactivate: &events.Step{}}
	}
	return nil
}

func (e *examination) seeRequeue() *events.Decision {
	if e.Phase() != ledger.Pending || !e.AwaitsRequeue() || awaitsRequeue(e.shown()) {
		return nil
	}
	return &events.Decision{Requeue: &events.Requeue{Reason: cmp.Or(e.shown().Requeued.Reason, "BackoffFinished")}}
}

// retraceable reports whether a status shows a reservation that can be logged as a step.
func retraceable(s *ledger.State, status *events.Status) bool {
	if status.Admission == nil || s.Now.Sub(s.FromCluster(status.Reserved.Since)) > retraceFor {
		return false
	}
	domains := 0
	for _, a := range status.Admission.PodSets {
		if a.Topology != nil {
			domains += len(a.Topology.Domains)
		}
	}
	return domains <= maxRetracedDomains
}

func (e *examination) seeReservation() *events.Decision {
	status := e.shown()
	switch {
	case status.Admission == nil || e.Phase() == ledger.Deactivated || e.Stopping():
		return nil
	case e.Admission() == nil && retraceable(e.s, status):
		return &events.Decision{Reserve: e.s.AdoptedAdmission(e.Workload, status.Admission)}
	case e.Admission() == nil || !ledger.SameAdmission(e.Admission(), status.Admission):
		return readopt(events.StatusAhead)
	}
	return e.seePlaces(status.Admission)
}

// seePlaces follows a delayed placement, or the replacement of a failed node.
func (e *examination) seePlaces(shown *events.Admission) *events.Decision {
	moves := &events.Relocate{Cause: events.NodesFailed}
	for i, a := range shown.PodSets {
		known := e.Admission().PodSets[i]
		switch {
		case a.Topology == nil || (known.Topology != nil && slices.Equal(known.Topology.Domains, a.Topology.Domains)):
			continue
		case len(a.Topology.Domains) > maxRetracedDomains:
			return readopt(events.StatusAhead)
		case known.Topology == nil:
			moves.Cause = events.NodesProvisioned
		}
		moves.PodSets = append(
			moves.PodSets,
			events.Move{PodSet: a.Name, Topology: e.s.AdoptedAdmission(e.Workload, shown).PodSets[i].Topology},
		)
	}
	if moves.PodSets == nil {
		return nil
	}
	return &events.Decision{Relocate: moves}
}

func (e *examination) seeAdmission() *events.Decision {
	if e.Phase() == ledger.QuotaReserved && e.shown().Admitted.True {
		return &events.Decision{Admit: &events.Step{}}
	}
	return nil
}

func (e *examination) seeReclaimablePods() *events.Decision {
	if pods := e.shown().Reclaimable; !e.s.Config.NoReclaim && !slices.Equal(pods, e.Reclaimed()) {
		return &events.Decision{ReclaimablePods: &events.ReclaimablePods{Pods: pods}}
	}
	return nil
}

// awaitWorkload says why Kueue would give a job no Workload. It binds a prebuilt one.
func awaitWorkload(s *ledger.State, job *ledger.Object) ([]events.Decision, events.JobHold) {
	if hold := podGroupHold(s, job); hold.Cause != "" || job.Job.Paused {
		return nil, hold
	}
	if job.Job.Prebuilt != "" {
		return takePrebuilt(s, job)
	}
	if priority, found := priorityOf(s, job.Job); !found {
		return nil, events.JobHold{Cause: events.HoldClassNotFound, Kind: priority.Class.Kind, Name: priority.Class.Name}
	}
	return nil, events.JobHold{}
}

// adoptsObserved reports whether a Workload that is first seen has more of a past than one recent reservation.
func adoptsObserved(s *ledger.State, status *events.Status) bool {
	first := len(status.Evictions) == 0 && !status.Evicted.True && !status.Finished.True
	return hasHistory(status) && (!first || !retraceable(s, status))
}
