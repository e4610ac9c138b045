package sim

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// jobHistory is what really became of a Job, whatever Docket has seen.
type jobHistory struct {
	readySince events.Time // 0 while it is not ready
	// meddled means that a user resumed it, or that the leaders of two logs
	// wrote to it. Docket can only put that right afterwards.
	meddled bool
	// bereft means that it has lost a Workload, which a stop restores it from.
	bereft bool
}

// checkChange checks each start and stop as it reaches the cluster.
func (w *world) checkChange(c cluster.Change) {
	if wl, isWorkload := c.New.(*v1beta2.Workload); isWorkload && c.Old != nil && !c.Deleted {
		w.followAttempts(c.Old.(*v1beta2.Workload), wl)
	} else if owner := metav1.GetControllerOfNoCopy(c.New); isWorkload && c.Deleted && owner != nil && w.jobs[events.UID(owner.UID)] != nil {
		w.jobs[events.UID(owner.UID)].bereft = true
	}
	if request, isRequest := c.New.(*cluster.Request); isRequest && c.Old == nil && !w.steady {
		w.runAutoscaler(request)
	}
	if pod, isPod := c.New.(*corev1.Pod); isPod && !c.Deleted {
		old, _ := c.Old.(*corev1.Pod)
		w.checkPodChange(old, pod)
		if w.racked {
			w.checkUngating(old, pod)
		}
	}
	job, isJob := c.New.(*batchv1.Job)
	if !isJob || c.Deleted {
		return
	}
	uid := events.UID(job.UID)
	if c.Old == nil {
		w.jobs[uid] = &jobHistory{}
		return
	}
	history, was, stamp := w.jobs[uid], jobs.StampOf(c.Old), jobs.StampOf(job)
	if ready := ptr.Deref(
		job.Status.Ready,
		0,
	); cluster.Suspended(job) || stamp != was ||
		ready+job.Status.Succeeded < min(*job.Spec.Parallelism, *job.Spec.Completions) {
		history.readySince = 0
	} else if history.readySince == 0 {
		history.readySince = w.millis()
	}
	resumed := cluster.Suspended(c.Old.(*batchv1.Job)) && !cluster.Suspended(job)
	history.meddled = history.meddled || (resumed && w.writer == nil) || (w.overlapped && was.Log != stamp.Log)
	if stamp == was {
		return
	}
	if stamp.Log == was.Log && stamp.Cycle < was.Cycle && !history.meddled && w.writer != nil &&
		(stamp.Start || !w.writer.log.audit.stale) {
		w.fail("Job %s had the stamp %v, and got the older %v", job.Name, was, stamp)
	}
	if !stamp.Start || w.writer == nil {
		return
	}
	if held, admitted := w.writer.log.audit.starts[start{uid, stamp.Cycle}]; !admitted {
		w.fail("Job %s was started without an admission", job.Name)
	} else if !held && !history.meddled && resumed {
		w.fail("Job %s was started after its quota was released", job.Name)
	}
}

func (w *world) realJob(o *ledger.Object) *batchv1.Job {
	if o != nil && o.Kind == jobs.BatchJob {
		if job := w.api.Get(
			apiwrite.Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name},
		); job != nil &&
			events.UID(job.GetUID()) == o.UID {
			return job.(*batchv1.Job)
		}
	}
	return nil
}

// unsure reports whether the cluster may have what the log cannot know of yet.
func (a *audit) unsure() bool {
	found := a.leases.docket
	return a.overlapped || a.stale || a != a.log.audit || a.leases.kueue.Running || found == nil || found.Log != a.log.id.String()
}

// checkRelease wants no pods to run on quota that is given back.
func (a *audit) checkRelease(w *ledger.Workload) {
	if w.Discarded() == events.DiscardDeleted && w.Job != nil && a.fold.State.KindUnserved(w.Job.Kind) {
		a.awaitsStop[w.JobUID] = true // the job may have gone with its CRD, and nothing would ever say so
		return
	}
	if w.PodGroup() != nil {
		a.checkPodGroupRelease(w)
	}
	for s := range a.starts {
		if s.job == w.JobUID {
			a.starts[s] = ledger.JobGone(w.Job)
		}
	}
	job := a.realJob(w.Job)
	if job == nil || ledger.JobGone(w.Job) || a.jobs[w.JobUID].meddled || a.unsure() {
		return
	}
	// The status of an eviction names no worker, so a log that adopts one cannot wait for that.
	// A job that has moved since a backup runs on, and queues to be adopted there.
	places := slices.DeleteFunc(a.runsOn(cluster.RefOf(jobs.BatchJob, job), string(job.UID)), func(worker string) bool {
		return a.restores > 0 && w.Adopted() &&
			(a.unseen(worker) || !a.fold.State.Worker(worker).Connected() || a.fold.State.SentTo(w) == worker)
	})
	if len(places) > 0 && !a.troubled() && (!w.Adopted() || w.Remote()) {
		a.fail("the quota of Job %s is released while it runs on %v", job.Name, places)
	}
	if !cluster.Suspended(job) || (job.Status.Active > 0 && !cluster.Delegated(job)) {
		a.fail("the quota of Job %s is released while it runs", job.Name)
	}
}

func (a *audit) checkEviction(w *ledger.Workload, e *events.Evict) {
	s := a.fold.State
	if e.Cause == events.ExternalRequest {
		a.seen[events.ExternalRequest]++
		return
	}
	if by := s.Workloads[e.By]; by != nil && by.KeepsQuota() && ledger.Delayed(by.Admission()) {
		a.seen["preempt for a delayed placement"]++
		if m := modelOf(s, false); !m.Allows(m.works[by.ID], m.works[w.ID]) {
			a.fail("%s preempts %s against its queue's policy", by.Name, w.Name)
		}
	} else if e.Reason == events.EvictedPreempted && e.Cause != events.ShrinkTimeout && e.Reservation == "" &&
		(w.ClaimedBy() != e.By || e.By == 0) {
		a.fail("%s is preempted without a claim", w.Name)
	}
	if e.Cause != events.WaitForStart {
		return
	}
	deadline := w.AwaitsPodsSince().Add(s.Config.PodsReady.Timeout)
	if s.Now < deadline {
		a.fail("%s is evicted before its timeout", w.Name)
	}
	if job := a.realJob(w.Job); job != nil && !a.unsure() && jobs.StampOf(job) == s.Stamp(w) {
		if since := a.jobs[w.JobUID].readySince; since != 0 && since < deadline && !a.machine.wasSet {
			a.fail("%s is evicted for its pods, which were ready in time", w.Name)
		}
	}
}
