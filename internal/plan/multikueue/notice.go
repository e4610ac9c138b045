package multikueue

import (
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/notice"
)

// noticeWrites tells a victim on its worker, which need not run Docket. The remote Workload is
// marked too, since a set is not, and its pods' marks could not be found again otherwise.
func (r *remoteObjects) noticeWrites() []*apiwrite.Write {
	key := Key(r.name.Namespace, r.name.Name)
	if r.remoteWorkload == nil || r.desired == nil || r.desired.Dispatch().Worker != r.worker {
		r.Notices.Forget(key)
		return nil
	}
	if !r.Notices.Concerns(key, r.desired, r.remoteWorkload) {
		return nil
	}
	subject := notice.Subject{Key: key, Workload: r.desired, Namespace: r.name.Namespace, PodsName: r.name.Name}
	for _, remoteJob := range r.remoteJobs {
		if job := jobs.Of(remoteJob.Object); job != nil {
			subject.Jobs, subject.PodsName = append(subject.Jobs, remoteJob), notice.PodsName(r.desired, job)
		} else if remoteJob.Kind == podgroup.Pod {
			subject.Pods, subject.PodsName = append(subject.Pods, remoteJob), ""
		}
	}
	subject.Jobs = append(subject.Jobs, r.remoteWorkload)
	return r.Notices.Follow(subject)
}

// isWorkerPod reports whether an object on a worker is known only in order to be told of a notice.
func isWorkerPod(live *cache.Object) bool { return live.Kind == apiwrite.KindWorkerPod }
