package plan

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
)

// unit is a Workload of the ledger beside its live objects.
type unit struct {
	*Planner
	w   *ledger.Workload
	job *liveJob // nil if it has none, or that is gone

	// All three are nil if the Workload's object does not exist.
	live   *Live
	object *v1beta2.Workload
	seen   *events.Workload

	// The record of its start, once one was made, and whether that lacks the topology assignments.
	recorded []byte
	clipped  bool
}

func (p *Planner) newUnit(w *ledger.Workload, job *liveJob) *unit {
	u := &unit{Planner: p, w: w, job: job}
	if live := p.Live.Get(Ref{events.KindWorkload, w.Namespace, w.Name}); live != nil && u.owns(live) {
		u.live, u.object, u.seen = live, live.Object.(*v1beta2.Workload), p.fact(live).Workload
	}
	return u
}

func (p *Planner) workload(w *ledger.Workload) []*Write {
	u := p.newUnit(w, p.liveJob(w.Job))
	objectWrite := u.objectWrite()
	// The object comes first: no job starts, and no admission is shown, on a
	// spec that the API server would then freeze.
	ready := u.live != nil && objectWrite == nil && u.specAgrees()
	jobWrite := u.jobWrite(ready)
	first := writes(u.reclaimWrite(true), objectWrite, jobWrite)
	if len(first) > 0 && p.Goes != nil && p.Goes(UnitOf(w), first[0]) {
		return first
	}
	mirrorWrite := u.mirrorWrite()
	block := p.blockage(UnitOf(w), jobWrite, objectWrite)
	if mirrorWrite != nil && block.message == "" && p.Failure(UnitOf(w), mirrorWrite) != nil {
		block = p.blockage(UnitOf(w), mirrorWrite)
	}
	if pods := u.guestBlockage(); block.message == "" && pods.message != "" {
		block = pods
	}
	statusWrite := u.statusWrite(ready, block)
	if block.message == "" {
		block = p.blockage(UnitOf(w), statusWrite)
	}
	return slices.Concat(first, writes(mirrorWrite, statusWrite), u.provisioningWrites(ready),
		writes(u.reclaimWrite(false), u.removal(statusWrite), p.notice(u.job, u.news(block))))
}

// events returns one Event about the Workload's object.
func (u *unit) events(warning bool, reason, message string) []Event {
	return []Event{{About: workloadReference(u.object), Source: workloadSource, Warning: warning, Reason: reason, Message: message}}
}

// specAgrees reports whether the object asks for what the Workload was given.
func (u *unit) specAgrees() bool {
	w := u.w
	if w.Admission == nil || w.Ended() || w.Shown && u.seen.Status.Admission != nil {
		return true
	}
	if u.job == nil {
		return ledger.SameRequest(w.Spec, u.seen.Spec)
	}
	return u.State.Describes(w, u.job.now, u.seen.Spec)
}

func (u *unit) owns(live *Live) bool {
	if u.w.ObjectUID != "" {
		return live.UID() == u.w.ObjectUID
	}
	owner := u.fact(live).Owner
	return owner != nil && owner.UID == u.w.JobUID
}

const cannot = "Docket cannot "

// blockage is a write that a Workload waits for.
type blockage struct {
	outstanding     bool
	reason, message string // empty unless it has failed
}

func (p *Planner) blockage(unit events.UID, candidates ...*Write) (b blockage) {
	for _, w := range writes(candidates...) {
		b.outstanding = true
		switch f := p.Failure(unit, w); {
		case f == nil:
		case f.Undone:
			return blockage{true, "Undone", cannot + w.Doing + ": the write is accepted, but " + undone(w) +
				". Look for a mutating webhook or another controller that changes it back. Docket keeps trying"}
		default:
			return blockage{true, "Refused", cannot + w.Doing + ", and keeps trying: " + f.Message}
		}
	}
	return b
}

func undone(w *Write) string {
	if w.Doing == string(ungate) || w.Doing == doingPlace {
		return "the pod stays gated"
	}
	if w.Doing == doingStart {
		return "the job stays suspended"
	}
	return "it has no effect"
}

// news is what a job that does not run should say about that.
func (u *unit) news(block blockage) explain.Wait {
	w := u.w
	switch {
	case block.message != "":
		return explain.Wait{Message: block.message, Stuck: true}
	case w.Discarded != "" || u.job == nil:
		return explain.Wait{}
	case w.Finished.True:
		return explain.Wait{Stuck: true, Message: explain.Finish(events.FinishReason(w.Finished.Reason), w.Conflict) +
			". Workload " + w.Name + " is finished; delete it to queue the job again"}
	case w.KeepsQuota() && w.TopologyFailure != nil:
		return explain.Wait{Message: explain.Unplaced(w.TopologyFailure), Stuck: true}
	case w.KeepsQuota() && !w.Admitted.True:
		return u.checksNews()
	case w.ShouldRun() && !w.Remote() && w.Job.Job.Delegated:
		return explain.Wait{Stuck: true, Message: "The job's managedBy leaves it to MultiKueue, but its ClusterQueue has no MultiKueue check, so nothing runs it; create it again"}
	case w.Admission != nil:
		return explain.Wait{}
	}
	wait := explain.Waiting(u.State, w)
	if wait.Brief {
		return explain.Wait{}
	}
	if class := (events.Class{Kind: events.KindWorkloadPriorityClass, Name: w.Job.Job.Class}); class.Name != "" &&
		class != w.Class && u.State.Class(class) == nil && wait.Message != "" {
		wait.Stuck = true
		wait.Message += ". It keeps its old priority, as " + explain.Hold(events.JobHold{Cause: events.HoldClassNotFound, Kind: class.Kind, Name: class.Name})
	}
	return wait
}
