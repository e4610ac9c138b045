package workloads

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

func stopJob(j *reconcile.Job, stamp events.Stamp, original []v1beta2.PodSet, reason, why string) *apiwrite.Write {
	change, needed := j.Adapter.Stop(stamp, original)
	if !needed && j.Logged.Hold.Cause == events.HoldParentWaits {
		return nil // a child's size is its parent's to decide
	}
	if !needed {
		return growStopped(j, stamp)
	}
	if change.Step == jobs.StepSuspend {
		change.Unrecord(j.GetAnnotations())
	}
	w := jobPatch(j, change, stamp, "stop the job")
	w.Took = func(reply observe.Seen) bool {
		next, needed := jobs.Of(reply.Object).Stop(stamp, original)
		return !needed || next.Step != change.Step
	}
	if change.Step == jobs.StepSuspend && !j.Observed.Suspended {
		w.Events = j.Events(reason, why)
	}
	return w
}

// restoreMustWait keeps a TrainJob's runtime patch until its quota is released, by when its JobSet is suspended.
// Trainer suspends the JobSet and takes the patch off it in one write, which the API server
// refuses if that empties a template's metadata. The JobSet would then run on.
func (r *Reconciler) restoreMustWait(stamp events.Stamp) bool {
	w := r.Desired
	awaitsRelease := w.Stopping() || (w.Evicted().True && w.Admission() != nil && !w.Ended())
	if !awaitsRelease || r.Job.Adapter.GVK() != framework.TrainJob {
		return false
	}
	next, _ := r.Job.Adapter.Stop(stamp, nil)
	return next.Step == jobs.StepRestore
}

// WhyStopped words why the Workload's job is being stopped.
func (r *Reconciler) WhyStopped() string {
	switch w := r.Desired; {
	case w.Discarded() != "":
		return explain.Discard(w.Discarded())
	case w.Finished().True:
		return explain.Finish(events.FinishReason(w.Finished().Reason), w.Conflict())
	case w.Evicted().True && w.Admission() != nil:
		return r.whyEvicted()
	case w.ShouldRun():
		return "The job was resumed before Docket had placed it on its flavors"
	}
	return "The job is not admitted"
}

// MayStop reports whether a decision calls for stopping what runs of the job. If the
// cluster shows a start or an admission that the state lacks, the log is about to adopt it.
func (r *Reconciler) MayStop() bool {
	if r.State.LacksStart(r.Desired, r.Job.Observed) || (r.Live != nil && r.objectAhead()) {
		return false
	}
	hold := r.Desired.Job.Hold
	onlyExcess := hold.Name == events.HeldForUngating && r.Job.PodGroup == nil
	return (r.Desired.MustStop && !r.Desired.RunsAhead()) || (hold.Cause == events.HoldStopping && !onlyExcess)
}

// expiry deletes a job whose retention has passed, unless it was reactivated
// just now.
func (r *Reconciler) expiry() *apiwrite.Write {
	if !r.Desired.Expired() || r.Desired.Ended() || r.Live == nil || !r.Observed.Inactive {
		return nil
	}
	write := patch.Delete(r.Job.Live, apiwrite.ForJob, "delete the job")
	write.Events = r.Job.Events("Deleted", "Deleted the job, as the retention after its deactivation has passed")
	return write
}

// ForHeldJob plans for a job that has no Workload.
func (p *Planner) ForHeldJob(o *ledger.Object) []*apiwrite.Write {
	j := p.LiveJob(o)
	if o.Hold.Cause == "" || j.Gone() || !j.InQueue() {
		return nil
	}
	why := explain.Hold(o.Hold)
	stamp := events.Stamp{Log: p.State.Log, Cycle: o.HoldCycle}
	var stop *apiwrite.Write
	switch {
	case j.Ahead(stamp) || ledger.CleanlySuspended(j.Observed):
	case o.Hold.Cause != events.HoldParentWaits && p.State.Recoverable(o, j.Observed):
	case o.Hold.Cause == events.HoldParentWaits:
		stop = stopJob(j, stamp, nil, "Suspended", why)
	case o.Hold.Cause != events.HoldNestingTooDeep:
		stop = stopJob(j, stamp, nil, "Stopped", why)
	}
	wait := explain.Wait{Message: why, Stuck: o.Hold.Cause != events.HoldParentWaits}
	if block := p.Blockage(o.UID, stop); block.Failed() {
		wait = explain.Wait{Message: block.Message, Stuck: true}
	} else if o.Hold.Cause == events.HoldStopping {
		wait.Stuck = false
	}
	var mirror *apiwrite.Write
	if j.Observed.Delegated {
		mirror = p.multiKueue.MirrorStatus(nil, j.Live)
	}
	return apiwrite.List(stop, mirror, p.WaitingEvent(j, wait))
}
