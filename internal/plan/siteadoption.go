package plan

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

// sitePause, in milliseconds, is how often a site looks at what would not lead to it
// by changing, such as a job that has no Workload.
const sitePause = 5_000

// awaitsAdoption reports whether the worker runs a job that another log has sent, and
// that this one has yet to reserve quota for and nominate it.
func (t *site) awaitsAdoption() bool {
	if t.copy == nil {
		return false
	}
	w, sent := t.w, observe.RemoteWorkload(t.copy.Object.(*v1beta2.Workload))
	if !t.State.SentBefore(sent) {
		return false
	}
	if w == nil {
		w = t.State.Unwritten(t.name.Namespace, t.name.Name)
	}
	switch {
	case w == nil:
		return t.awaitsWorkload()
	case w.Ended() || w.Inactive || w.OnHold() || w.Dispatch.Worker == t.worker:
		return false
	case w.Dispatch.Worker != "":
		return t.State.Superseded(w, sent)
	case !w.DispatchWanted() || w.Remote():
		return true
	case !w.Adopted:
		return t.State.SentTo(w) == "" // the log has yet to see it
	}
	return w.Dispatch.Nominated == nil && t.State.DispatchCheck(w) != ""
}

// awaitsWorkload reports whether the manager holds the job back, as it does one that a
// backup has from before it could queue.
func (t *site) awaitsWorkload() bool {
	held := slices.ContainsFunc(t.clones, func(clone *Live) bool {
		uid := events.UID(clone.Object.GetAnnotations()[api.OriginUIDAnnotation])
		job := t.State.Objects[t.Home.Unit(uid)]
		return job != nil && job.Job != nil && !ledger.JobGone(job) && job.Hold.Cause != ""
	})
	if held {
		t.Wake(SiteOf(t.name.Namespace, t.name.Name), t.Now+sitePause)
	}
	return held
}

// placementLost reports whether a clone was made for the present attempt by cycles that
// were cut off the log before the Lease named them. The log is about to place it again.
func (t *site) placementLost(clone *Live) bool {
	w, stamp := t.w, jobs.AttemptOf(clone.Object)
	nominated := w.DispatchWanted() && slices.Contains(w.Dispatch.Nominated, t.worker)
	return nominated && stamp.Log == t.State.Log && stamp.Cycle >= w.ReservedCycle
}
