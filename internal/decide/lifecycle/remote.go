package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// All in milliseconds.
const (
	// recallTimeout is how long a worker gets to stop a job before it is deleted.
	recallTimeout = 10_000
	// mirrorPause is how long a result gets to reach the manager's job, if Docket cannot read that kind's.
	mirrorPause = 2_000
)

// followWorker follows a Workload that has been placed. It goes by the worker's
// own facts and its timeout, never by the mirrored status.
func (l *life) followWorker() *events.Decision {
	p := &l.Dispatch
	if p.Worker == "" || (l.Ended() && ledger.JobGone(l.Job)) {
		return nil
	}
	c := l.s.RemoteWorkloadOn(l.Workload, p.Worker)
	if l.ran(c) {
		return l.bringHome(c.Finished)
	}
	fleet := l.s.MultiKueueConfig(p.Check)
	removed, connected := fleet != nil && !slices.Contains(fleet.Workers, p.Worker), l.s.Worker(p.Worker).Connected()
	switch {
	case connected == (p.LostAt != 0):
		return &events.Decision{WorkerContact: &events.WorkerContact{Lost: !connected}}
	case removed && (l.DispatchWanted() || !connected):
		return l.abandonWorker(events.WorkerRemoved)
	case !connected && l.silentUntil(p.LostAt.Add(l.s.Config.MultiKueue.LostTimeout)):
		return l.abandonWorker(events.WorkerLost)
	case !connected:
		return nil
	case c == nil, l.DispatchWanted() && l.movedOn(fleet):
		return l.abandonWorker(events.RemoteWorkloadGone)
	case l.DispatchWanted():
		return l.followCopy(c)
	case !p.DeleteRequested && (!c.HasJob || !c.Reserved || c.Finished != "" || l.due(max(l.Evicted.Since, l.DiscardedAt, l.Finished.Since, p.AssignedAt)+recallTimeout)):
		return &events.Decision{DeleteRemote: &events.Step{}}
	}
	return nil
}

func (l *life) movedOn(fleet *events.MultiKueueConfig) bool {
	return l.Adopted && fleet != nil && slices.ContainsFunc(fleet.Workers, func(name string) bool {
		return name != l.Dispatch.Worker && l.s.Worker(name).Connected() && l.s.Superseded(l.Workload, l.s.RemoteWorkloadOn(l.Workload, name))
	})
}

// ran reports whether a copy's job has come to its own end. Pods also end when
// an eviction deletes them.
func (l *life) ran(c *events.RemoteWorkload) bool {
	return c != nil && !l.Ended() && !l.Dispatch.DeleteRequested && (c.Finished == events.Succeeded || c.Finished == events.Failed) && (!c.Evicted || l.PodGroup() == nil)
}

// bringHome waits for the job's mirrored status to finish the Workload.
func (l *life) bringHome(reason events.FinishReason) *events.Decision {
	switch ended := l.Dispatch.EndedAt; {
	case ended == 0:
		return &events.Decision{WorkerContact: &events.WorkerContact{Ended: true}}
	case l.Job == nil && l.due(ended+mirrorPause), l.notWrittenSince(ended):
		return finish(reason)
	}
	return nil
}

// abandonWorker ends the attempt and, once that is done, the placement.
func (l *life) abandonWorker(cause events.CheckCause) *events.Decision {
	switch p := &l.Dispatch; {
	case !l.DispatchWanted():
		return &events.Decision{AssignWorker: &events.AssignWorker{}}
	case !l.decided(p.Check):
		return judge(events.AdmissionCheckState{Check: p.Check, State: events.CheckRetry, Cause: cause, Name: p.Worker})
	}
	return nil
}

func (l *life) followCopy(c *events.RemoteWorkload) *events.Decision {
	p := &l.Dispatch
	switch {
	case c.Evicted || (c.Admitted == 0 && c.Finished == ""):
		return l.abandonWorker(events.EvictedOnWorker)
	case c.Finished == events.OutOfSync || c.Finished == events.OwnerNotFound || p.DeleteRequested:
		return l.abandonWorker(events.RemoteWorkloadGone)
	case c.Finished != "":
		return finish(c.Finished)
	case l.s.CheckState(l.Workload, p.Check).State != "":
	case c.HasJob:
		return judge(events.AdmissionCheckState{Check: p.Check, State: events.CheckReady, Cause: events.Dispatched, Name: p.Worker})
	case l.notTaken():
		return l.abandonWorker(events.JobNotCreated)
	}
	return nil
}
