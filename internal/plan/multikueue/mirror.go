package multikueue

import (
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// MirrorStatus gives a job or pod the status of its remote job, or an idle one if the
// Workload, which may be nil, is on no worker.
func (m *Manager) MirrorStatus(w *ledger.Workload, original *cache.Object) *apiwrite.Write {
	if original == nil {
		return nil
	}
	var remoteJob *remote.Source
	// A job that someone has half stopped is restored and started again, whatever its remote job does.
	job := jobs.Of(original.Object)
	if w != nil && w.Dispatch().Worker != "" && (job == nil || !w.ShouldRun() || !job.Progress().Stopping) {
		there := m.worker(w.Dispatch().Worker)
		if there == nil {
			return nil
		}
		live := there.Cache.Get(original.Ref())
		if live == nil || !m.isRemoteJobOf(w, live, original) {
			return nil
		}
		remoteJob = new(source(live.Seen))
	}
	now := patch.Time(m.Now)
	status := remote.Mirror(source(original.Seen), remoteJob, now)
	if status == nil {
		return nil
	}
	write := patch.JSON(original, []jobs.Op{{Op: "add", Path: "/status", Value: status}})
	write.Class, write.Purpose, write.Doing, write.Status = apiwrite.ClassStart, apiwrite.ForMirror, "show the job's status on its worker", true
	write.Took = func(reply observe.Seen) bool { return remote.Mirror(source(reply), remoteJob, now) == nil }
	return write
}

// JobStatusWrite is MirrorStatus for a job that is one object.
func (d Dispatch) JobStatusWrite() *apiwrite.Write {
	if job := d.State.JobToDispatch(d.Desired); job != nil && job.Job.Delegated {
		return d.manager.MirrorStatus(d.Desired, d.LiveObject(job))
	}
	return nil
}

func source(seen observe.Seen) remote.Source {
	return remote.Source{Object: seen.Object, Raw: seen.Raw}
}
