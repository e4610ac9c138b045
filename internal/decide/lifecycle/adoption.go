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

// adoptFromCluster comes before every other step, so that nothing is stopped for what the log does not know.
func (e *examination) adoptFromCluster() *events.Decision {
	switch {
	case e.statusAhead() || e.replaced():
		return readopt(events.StatusAhead)
	case e.runsAgain():
		return readopt(events.JobNotEnded)
	case e.Job != nil && e.s.LacksStart(e.Workload, e.Job.Job):
		return new(recovery(e.ID))
	case e.startLost() && !e.s.Adopting():
		return &events.Decision{Adopting: &events.Step{}} // it raises the level, so that ingest logs the job's record
	}
	return nil
}

// startLost reports whether a log of format 1 has started a job by cycles that it no longer has.
func (e *examination) startLost() bool {
	if e.s.Format != events.Format1 || !e.jobRuns() || e.ReservedCycle() != 0 || e.Tried() || e.Ended() {
		return false
	}
	return e.Job.Job.Stamp.Start && e.Job.Job.Stamp.Log == e.s.Log
}

func (e *examination) jobRuns() bool { return !ledger.JobGone(e.Job) && !e.Job.Job.Suspended }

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
func (e *examination) statusAhead() bool {
	justAdopted := e.Adopted() && e.Shown() && e.ReservedCycle() == e.s.Cycle
	if e.Object == nil || e.Object.Deleting || e.Ended() || justAdopted {
		return false
	}
	status := &e.Object.Workload.Status
	shown, known := ledger.Evictions(status.Evictions), ledger.Evictions(e.Evictions())
	if e.Shown() && shown > known {
		return !e.revokedWhileRunning()
	}
	// Any other admission may be this log's own, written late.
	if (e.ReservedCycle() != 0 && !e.Evicted().True) || shown < known || status.Admission == nil || status.Evicted.True ||
		status.Finished.True {
		return false
	}
	onWorker := status.Worker != "" || len(status.Nominated) > 0
	bare := e.JobUID == "" && !e.s.AwaitsJob(e.Workload)
	return (onWorker && e.JobUID != "") || (status.Admitted.True && (e.jobRuns() || bare))
}

// revokedWhileRunning reports whether another controller has removed the admission that the job still runs on.
// Adopting such a status would free the quota before the stop, so it counts as a request for an eviction.
func (e *examination) revokedWhileRunning() bool {
	if !e.Revoked() || !e.Charged() || ledger.JobGone(e.Job) || e.s.LacksStart(e.Workload, e.Job.Job) {
		return false
	}
	return e.jobRuns() || e.Job.Job.Active || e.Evicted().True
}

// replaced reports whether the job runs on another object than the one that the log knew.
func (e *examination) replaced() bool {
	if e.ObjectUID == "" || e.Object != nil || !e.jobRuns() {
		return false
	}
	other := e.s.Named(events.KindWorkload, e.Namespace, e.Name)
	return showsAdmission(other) && ownerOf(e.s, other) == e.Job
}

// runsAgain reports whether a job that the log has seen end runs, with its admission still shown.
func (e *examination) runsAgain() bool {
	reason := events.FinishReason(e.Finished().Reason)
	ended := e.Finished().True && (reason == events.Succeeded || reason == events.Failed)
	return ended && e.Discarded() == "" && e.jobRuns() && !e.Job.Job.Delegated && !e.Remote() && showsAdmission(e.Object)
}

// releaseIdleAdopted gives up an adopted admission under which nothing runs, if what does run
// leaves no room for it. Its status may not show yet that it was preempted.
func (e *examination) releaseIdleAdopted() *events.Decision {
	s := e.s
	adopting := e.ReservedCycle() == s.Cycle || (s.AdoptingCycle != 0 && s.AdoptingCycle+1 == s.Cycle)
	if !adopting || !e.Adopted() || !e.KeepsQuota() || e.Job == nil || !e.Job.Job.Suspended || e.Job.Job.Active ||
		s.DispatchCheck(e.Workload) != "" || !e.Overdrawn() {
		return nil
	}
	return &events.Decision{Release: &events.Release{Requeue: true}}
}

// holdUnadmitted records that a job must stop which somebody else has let run, or
// has resized. The actuator stops nothing without a decision.
func (e *examination) holdUnadmitted() *events.Decision {
	if ledger.JobGone(e.Job) {
		return nil
	}
	var hold events.JobHold
	switch job := e.Job.Job; {
	case !e.jobRuns() || e.MustStop || e.RunsAhead():
	case e.s.Running(e.Workload, job):
		if e.s.Resized(e.Workload, job) {
			hold = events.JobHold{Job: e.JobUID, Cause: events.HoldStopping, Name: events.HeldForResize}
		} else if e.ungatedByHand() {
			hold = events.JobHold{Job: e.JobUID, Cause: events.HoldStopping, Name: events.HeldForUngating}
		}
	case e.Charged() || job.Stopping || e.s.Manages(e.Job):
		hold = events.JobHold{Job: e.JobUID, Cause: events.HoldStopping}
	}
	if hold == e.Job.Hold {
		return nil
	}
	hold.Job = e.JobUID
	return &events.Decision{Hold: &hold}
}

// ungatedByHand reports whether a pod of an admitted group runs that Docket did not start. Those
// of an adopted group may have been started by a Kueue that leaves no marks. Of an elastic job's, only the actuator knows.
func (e *examination) ungatedByHand() bool {
	if e.Job.Job.GatesPods() {
		return e.Object != nil && e.Object.Workload.ExcessPods
	}
	podGroup := e.PodGroup()
	return podGroup != nil && podGroup.Obstacle == "" && podGroup.Disputed != "" && !e.Adopted()
}
