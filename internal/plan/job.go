package plan

import (
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
)

const (
	doingStart = "start the job"
	doingStop  = "stop the job"
)

// liveJob is a job as it is now, beside what the log says of it.
type liveJob struct {
	jobs.Work
	// Either the job is one object, or it is a pod group.
	adapter  jobs.Job
	live     *Live
	podGroup *podgroup.Snapshot

	deleting bool
	now      *events.Job
	logged   *ledger.Object
}

func (p *Planner) liveJob(o *ledger.Object) *liveJob {
	if o == nil {
		return nil
	}
	live := p.live(o)
	if live == nil {
		return nil
	}
	job := jobs.Of(live.Object)
	if job == nil {
		return nil
	}
	return &liveJob{Work: job, adapter: job, live: live, deleting: job.GetDeletionTimestamp() != nil, now: p.fact(live).Job, logged: o}
}

// over reports whether the job is gone, going or done, by either account.
func (j *liveJob) over() bool {
	return j == nil || ledger.JobGone(j.logged) || j.deleting || j.now.Outcome != ""
}

// inQueue reports whether the job is still in the queue that the log knows of.
func (j *liveJob) inQueue() bool {
	now, logged := j.now.Spec, j.logged.Job.Spec
	return (now == nil) == (logged == nil) && (now == nil || now.Queue == logged.Queue)
}

// ahead reports whether the job bears a stamp from beyond this state. One that
// the log has already seen cannot be: someone else has put it there.
func (j *liveJob) ahead(want events.Stamp) bool {
	have := j.now.Stamp
	return have.Log == want.Log && have.Cycle > want.Cycle && have != j.logged.Job.Stamp
}

func (j *liveJob) reference() corev1.ObjectReference {
	apiVersion, kind := j.GVK().ToAPIVersionAndKind()
	return corev1.ObjectReference{APIVersion: apiVersion, Kind: kind, Namespace: j.GetNamespace(), Name: j.GetName(), UID: j.GetUID()}
}

// events returns one Event about the job, or none if there is no job.
func (j *liveJob) events(reason, message string) []Event {
	if j == nil {
		return nil
	}
	return []Event{{About: j.reference(), Source: j.Framework() + "-kueue-controller", Reason: reason, Message: message}}
}

func (j *liveJob) write(patch jobs.Patch, stamp events.Stamp, doing string) *Write {
	return &Write{
		Class: ClassStart, Purpose: ForJob, Goal: fmt.Sprint(patch.Step, stamp.Cycle), Doing: doing,
		Verb: JSONPatch, Target: j.live.Ref(), Status: patch.Status, Body: patch.Ops,
		Guard: func(live *Live) string {
			guards, _ := json.Marshal(jobs.Guards(live.Object)) // strings and numbers
			return string(guards)
		},
	}
}

func (j *liveJob) stop(stamp events.Stamp, original []v1beta2.PodSet, reason, why string) *Write {
	patch, needed := j.adapter.Stop(stamp, original)
	if !needed {
		return nil
	}
	if patch.Step == jobs.StepSuspend {
		patch.Unrecord(j.GetAnnotations())
	}
	w := j.write(patch, stamp, doingStop)
	w.Took = func(reply *Live) bool {
		next, needed := jobs.Of(reply.Object).Stop(stamp, original)
		return !needed || next.Step != patch.Step
	}
	if patch.Step == jobs.StepSuspend && !j.now.Suspended {
		w.Events = j.events(reason, why)
	}
	return w
}

func (u *unit) startWith(stamp events.Stamp, additions []jobs.Addition) *Write {
	j := u.job
	patch := j.adapter.Start(stamp, additions)
	if record := u.signed(j.live.UID()); record != "" {
		patch.Record(record)
	}
	w := j.write(patch, stamp, doingStart)
	if patch.Step == jobs.StepPrepare {
		w.Took = func(reply *Live) bool { return jobs.StampOf(reply.Object) == stamp }
		return w
	}
	w.Took = func(reply *Live) bool {
		return !jobs.Of(reply.Object).Progress().Suspended && jobs.StampOf(reply.Object) == stamp
	}
	w.Events = j.events("Started", "Admitted by ClusterQueue "+u.w.Admission.ClusterQueue)
	return w
}

// jobWrite returns the next step in starting or stopping a Workload's job.
func (u *unit) jobWrite(ready bool) *Write {
	s, w, j := u.State, u.w, u.job
	stamp := s.Stamp(w)
	if j.over() || j.ahead(stamp) {
		return nil
	}
	if expiry := u.expiry(); expiry != nil && ledger.CleanlySuspended(j.now) {
		return expiry
	}
	if s.Running(w, j.now) {
		return u.remark()
	}
	if w.ShouldRun() && (s.Started(w, j.now) || ledger.CleanlySuspended(j.now)) {
		return u.start(stamp, ready)
	}
	stamp.Start = false
	owed := w.MustStop && j.now.Stamp != stamp
	ours := w.Charged() || j.now.Stopping || (s.Manages(w.Job) && j.inQueue())
	if !owed && (ledger.CleanlySuspended(j.now) || !ours) {
		return nil
	}
	if !j.now.Suspended && !u.mayStop() {
		return nil
	}
	var original []v1beta2.PodSet
	if u.object != nil && !u.live.Unreadable {
		original = u.object.Spec.PodSets
	}
	return j.stop(stamp, original, "Stopped", u.whyStopped())
}

// expiry deletes a job whose retention has passed, unless it was reactivated
// just now.
func (u *unit) expiry() *Write {
	if !u.w.Expired || u.w.Ended() || u.live == nil || !u.seen.Inactive {
		return nil
	}
	write := deletion(u.job.live, ForJob, "delete the job")
	write.Events = u.job.events("Deleted", "Deleted the job, as the retention after its deactivation has passed")
	return write
}

func (u *unit) whyStopped() string {
	switch w := u.w; {
	case w.Discarded != "":
		return explain.Discard(w.Discarded)
	case w.Finished.True:
		return explain.Finish(events.FinishReason(w.Finished.Reason), w.Conflict)
	case w.Evicted.True && w.Admission != nil:
		return explain.Evicted(w)
	case w.ShouldRun():
		return "The job was resumed before Docket had placed it on its flavors"
	}
	return "The job is not admitted"
}

func (u *unit) start(stamp events.Stamp, ready bool) *Write {
	s, w, j := u.State, u.w, u.job
	if !ready || u.object.DeletionTimestamp != nil || u.seen.Inactive || !u.recordable() {
		return nil
	}
	if !s.Manages(w.Job) || !j.inQueue() || j.now.Paused || !s.Fits(w, j.now) {
		return nil
	}
	if s.Started(w, j.now) {
		return u.startWith(stamp, nil) // someone suspended it
	}
	placements, obstacle := s.Placements(w)
	if obstacle != (ledger.Obstacle{}) || !u.checksAgree() || (w.Generated && !w.Adopted && !ledger.SameRequest(w.Spec, j.now.Spec)) {
		return nil
	}
	additions := make([]jobs.Addition, len(placements))
	for i, placement := range placements {
		additions[i] = u.addition(w.Spec.PodSets[i].Name, placement)
		if topologyAssignmentOf(w, w.Spec.PodSets[i].Name) != nil {
			additions[i].Gates = []corev1.PodSchedulingGate{jobs.TopologyGate}
			maps.Copy(additions[i].Annotations, jobs.PlacedMarks(j.PodSets()[i].Template.Annotations))
		}
	}
	return u.startWith(stamp, additions)
}

func (u *unit) addition(podSet string, placement ledger.Placement) jobs.Addition {
	w, add := u.w, placed(placement)
	add.Labels, add.Annotations = map[string]string{api.PodSetLabel: podSet}, map[string]string{api.WorkloadAnnotation: w.Name}
	if len(validation.IsValidLabelValue(w.Spec.Queue)) == 0 {
		add.Labels[api.LocalQueueLabel] = w.Spec.Queue
	}
	if len(validation.IsDNS1123Label(w.Admission.ClusterQueue)) == 0 {
		add.Labels[api.ClusterQueueLabel] = w.Admission.ClusterQueue
	}
	u.addUpdates(&add, podSet)
	return add
}

func placed(placement ledger.Placement) jobs.Addition {
	add := jobs.Addition{NodeSelector: labelMap(placement.NodeSelector), Count: placement.Count}
	for _, t := range placement.Tolerations {
		add.Tolerations = append(add.Tolerations, corev1.Toleration{
			Key: t.Key, Operator: corev1.TolerationOperator(t.Operator), Value: t.Value,
			Effect: corev1.TaintEffect(t.Effect), TolerationSeconds: t.Seconds,
		})
	}
	return add
}

// heldJob plans for a job that has no Workload.
func (p *Planner) heldJob(o *ledger.Object) []*Write {
	j := p.liveJob(o)
	if o.Hold.Cause == "" || j.over() || !j.inQueue() {
		return nil
	}
	why := explain.Hold(o.Hold)
	stamp := events.Stamp{Log: p.State.Log, Cycle: o.HoldCycle}
	var stop *Write
	switch {
	case j.ahead(stamp) || ledger.CleanlySuspended(j.now):
	case o.Hold.Cause != events.HoldParentWaits && p.State.Recoverable(o, j.now):
	case o.Hold.Cause == events.HoldParentWaits:
		stop = j.stop(stamp, nil, "Suspended", why)
	case o.Hold.Cause != events.HoldNestingTooDeep:
		stop = j.stop(stamp, nil, "Stopped", why)
	}
	news := explain.Wait{Message: why, Stuck: o.Hold.Cause != events.HoldParentWaits}
	if block := p.blockage(o.UID, stop); block.message != "" {
		news = explain.Wait{Message: block.message, Stuck: true}
	} else if o.Hold.Cause == events.HoldStopping {
		news.Stuck = false
	}
	var mirror *Write
	if j.now.Delegated {
		mirror = p.mirror(nil, j.live)
	}
	return writes(stop, mirror, p.notice(j, news))
}
