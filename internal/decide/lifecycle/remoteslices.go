package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// A dispatched elastic job grows on the worker that runs it. The replacement passes its MultiKueue check
// once that worker has admitted its copy, and the job there is resized only after it has taken over.

// joinWorker gives a replacement the worker of the slice that runs, with no nomination.
func (e *examination) joinWorker() *events.Decision {
	running := e.Replaced().Dispatch()
	switch {
	case running.Worker == "" || e.Remote() || !e.DispatchWanted():
		return nil
	case e.ShownCheckStates() == nil || !e.passed(e.s.Checks(e.Workload), running.Check):
		return nil
	}
	return &events.Decision{AssignWorker: &events.AssignWorker{Worker: running.Worker, Check: running.Check}}
}

// followReplacementsCopy leaves a lost worker to the slice that runs, whose eviction ends the growth.
func (e *examination) followReplacementsCopy() *events.Decision {
	p := e.Dispatch()
	if !e.DispatchWanted() || !e.s.Worker(p.Worker).Connected() {
		return nil
	}
	c, ready := e.s.RemoteWorkloadOn(e.Workload, p.Worker), e.s.CheckState(e.Workload, p.Check).State == events.CheckReady
	switch {
	case (c == nil && ready) || (c != nil && c.Finished != ""):
		return e.abandonWorker(events.RemoteWorkloadGone)
	case c == nil:
	case c.Evicted || (ready && c.Admitted == 0):
		return e.abandonWorker(events.EvictedOnWorker)
	case c.Admitted != 0 && !ready && !e.decided(p.Check):
		if d := e.shrinkWithCopy(); d != nil { // the worker had room for only a part
			return d
		}
		return setCheckState(events.AdmissionCheckState{Check: p.Check, State: events.CheckReady, Cause: events.Dispatched, Name: p.Worker})
	}
	return nil
}

// reservedOnWorker reports whether a replacement's copy has quota. A Kueue worker has then
// finished the copy that the job ran on, so the growth has to be completed.
func reservedOnWorker(s *ledger.State, w *ledger.Workload) bool {
	c := s.RemoteWorkloadOn(w, w.Dispatch().Worker)
	return c != nil && c.Reserved && !c.Evicted && c.Finished == ""
}

// growsOnWorker reports whether the job runs on although its slice's copy, which may be nil, is not
// admitted: Kueue ends the slice before early, as a worker and as an earlier manager.
func (e *examination) growsOnWorker(c *events.RemoteWorkload) bool {
	if c == nil || c.Finished == "" {
		return e.RunsAhead() && (c == nil || (c.Admitted == 0 && !c.Evicted))
	}
	return c.Finished == events.SliceReplaced && e.Job != nil && hasSuccessor(e.s, e.Job, e.Workload, (*ledger.Workload).DispatchWanted)
}

// shrinkWithCopy lowers a dispatched slice to its copy's counts. Those fall once the other pods on the worker are going.
func (e *examination) shrinkWithCopy() *events.Decision {
	c := e.s.RemoteWorkloadOn(e.Workload, e.Dispatch().Worker)
	if c == nil || len(c.Counts) != len(e.Spec.PodSets) {
		return nil
	}
	return e.resize(func(i int) (count, pods int32) {
		return min(max(c.Counts[i], 0), e.coveredCount(i)), e.PodsWithQuota(i)
	})
}
