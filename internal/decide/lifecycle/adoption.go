package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func readopt(cause events.Divergence) *events.Decision {
	return &events.Decision{Readopt: &events.Readopt{Cause: cause}}
}

func recovery(id events.WorkloadID) events.Decision {
	return events.Decision{Workload: id, Recover: &events.Step{}}
}

// giveWay comes before every other step, so that nothing is stopped for what the log does not know.
func (l *life) giveWay() *events.Decision {
	switch {
	case l.statusAhead() || l.replaced():
		return readopt(events.StatusAhead)
	case l.runsAgain():
		return readopt(events.JobNotEnded)
	case l.Job != nil && l.s.LacksStart(l.Workload, l.Job.Job):
		return new(recovery(l.ID))
	case l.startLost() && !l.s.Adopting():
		return &events.Decision{Adopting: &events.Step{}} // it raises the level, so that ingest logs the job's record
	}
	return nil
}

// startLost reports whether a log of format 1 has started a job by cycles that it no longer has.
func (l *life) startLost() bool {
	if l.s.Format != events.Format1 || !l.jobRuns() || l.ReservedCycle != 0 || l.Tried || l.Ended() {
		return false
	}
	return l.Job.Job.Stamp.Start && l.Job.Job.Stamp.Log == l.s.Log
}

func (l *life) jobRuns() bool { return !ledger.JobGone(l.Job) && !l.Job.Job.Suspended }

// showsAdmission reports whether a Workload's object tells its work to run.
func showsAdmission(o *ledger.Object) bool {
	if o == nil || o.Deleting {
		return false
	}
	status := &o.Workload.Status
	return status.Admission != nil && status.Admitted.True && !status.Evicted.True && !status.Finished.True
}

// statusAhead reports whether another manager, or a part of the log that is lost,
// has evicted or admitted the Workload.
func (l *life) statusAhead() bool {
	justAdopted := l.Adopted && l.Shown && l.ReservedCycle == l.s.Cycle
	if l.Object == nil || l.Object.Deleting || l.Ended() || justAdopted {
		return false
	}
	status := &l.Object.Workload.Status
	shown, known := ledger.Evictions(status.Evictions), ledger.Evictions(l.Evictions)
	if l.Shown && (shown > known || (l.JobUID != "" && l.KeepsQuota() && status.Evicted.True && l.Current(status))) {
		return true
	}
	// Any other admission may be this log's own, written late.
	if (l.ReservedCycle != 0 && !l.Evicted.True) || shown < known || status.Admission == nil || status.Evicted.True || status.Finished.True {
		return false
	}
	onWorker := status.Worker != "" || len(status.Nominated) > 0
	bare := l.JobUID == "" && !l.s.AwaitsJob(l.Workload)
	return (onWorker && l.JobUID != "") || (status.Admitted.True && (l.jobRuns() || bare))
}

// replaced reports whether the job runs on another object than the one that the log knew.
func (l *life) replaced() bool {
	if l.ObjectUID == "" || l.Object != nil || !l.jobRuns() {
		return false
	}
	other := l.s.Named(events.KindWorkload, l.Namespace, l.Name)
	return showsAdmission(other) && ownerOf(l.s, other) == l.Job
}

// runsAgain reports whether a job that the log has seen end runs, with its admission still shown.
func (l *life) runsAgain() bool {
	reason := events.FinishReason(l.Finished.Reason)
	ended := l.Finished.True && (reason == events.Succeeded || reason == events.Failed)
	return ended && l.Discarded == "" && l.jobRuns() && !l.Job.Job.Delegated && !l.Remote() && showsAdmission(l.Object)
}

// yield gives up an adopted admission under which nothing runs, if what does run
// leaves no room for it. Its status may not show yet that it was preempted.
func (l *life) yield() *events.Decision {
	s := l.s
	adopting := l.ReservedCycle == s.Cycle || (s.AdoptingCycle != 0 && s.AdoptingCycle+1 == s.Cycle)
	if !adopting || !l.Adopted || !l.KeepsQuota() || l.Job == nil || !l.Job.Job.Suspended || s.DispatchCheck(l.Workload) != "" || !l.Overdrawn() {
		return nil
	}
	return &events.Decision{Release: &events.Release{Requeue: true}}
}

// holdUnadmitted records that a job must stop which somebody else has let run, or
// has resized. The actuator stops nothing without a decision.
func (l *life) holdUnadmitted() *events.Decision {
	if ledger.JobGone(l.Job) {
		return nil
	}
	var hold events.JobHold
	switch job := l.Job.Job; {
	case !l.jobRuns() || l.MustStop:
	case l.s.Running(l.Workload, job):
		if l.s.Resized(l.Workload, job) {
			hold = events.JobHold{Job: l.JobUID, Cause: events.HoldStopping, Name: events.HeldForResize}
		}
	case l.Charged() || job.Stopping || l.s.Manages(l.Job):
		hold = events.JobHold{Job: l.JobUID, Cause: events.HoldStopping}
	}
	if hold == l.Job.Hold {
		return nil
	}
	hold.Job = l.JobUID
	return &events.Decision{Hold: &hold}
}
