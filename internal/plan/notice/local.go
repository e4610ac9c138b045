package notice

import (
	"cmp"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// JobWrite is Follow for a Workload of the local cluster. A pod group has only its pods to mark.
func (m *Marker) JobWrite(wl *reconcile.Workload) *apiwrite.Write {
	w, job := wl.Desired, wl.Job
	if job == nil {
		m.Forget(w.JobUID)
	}
	if job == nil || !m.Concerns(w.JobUID, w, job.Live) {
		return nil
	}
	subject := Subject{Key: w.JobUID, Workload: w, Namespace: w.Namespace}
	if job.PodGroup == nil {
		subject.Jobs = []*cache.Object{job.Live}
		if !w.Remote() {
			subject.PodsName = PodsName(w, job)
		}
	} else {
		for _, member := range job.PodGroup.Members {
			if live := m.LivePod(member); live != nil {
				subject.Pods = append(subject.Pods, live)
			}
		}
	}
	if writes := m.Follow(subject); writes != nil {
		return writes[0]
	}
	return nil
}

// PodsName returns the name that the pods of a Workload's job bear. That of an elastic job is its first slice's.
func PodsName(w *ledger.Workload, job jobs.Work) string {
	if w.Elastic() == nil {
		return w.Name
	}
	return cmp.Or(jobs.ChainName(job), w.Name)
}
