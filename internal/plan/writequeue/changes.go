package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// rewordingPace, for each Workload, is how long a reasonGroup keeps
// its wording. A StrictFIFO queue's head changes with each admission, and would
// otherwise cost a write for everyone behind it each time.
const rewordingPace = 50 * events.Millisecond

// reasonGroup is Workloads that share a reason for waiting: those of a bucket, or all
// who wait in a StrictFIFO ClusterQueue.
type reasonGroup struct {
	bucket ledger.BucketKey
	strict string
}

// rewordPause exists while a reasonGroup keeps its wording.
type rewordPause struct{ outdated bool }

// Changed looks again at whatever has changed in the state since the last call.
func (q *Queue) Changed(now events.Time) {
	s := q.planner.State
	q.planner.Now = now
	changes := s.TakeChanges()
	for uid := range changes.Objects {
		q.markDirty(uid)
		if q.planner.Manager.Workers[uid] != nil {
			q.Connect(uid) // the state may have lacked it until now
		}
	}
	for id := range changes.Workloads {
		q.markWorkloadDirty(s.Workloads[id])
		if s.Workloads[id] == nil {
			q.closed(id)
		} else if w := s.Workloads[id]; w.Replaced() != nil && w.ShouldRun() {
			// Its queues count both slices for a moment, which is not worth a write.
			q.putOffStatus(w.Queue.Object)
			q.putOffStatus(s.Named(events.KindClusterQueue, "", w.Admission().ClusterQueue))
		}
	}
	for name := range changes.ClusterQueues {
		if cq := s.ClusterQueues[name]; cq != nil && cq.Object != nil {
			q.markDirty(cq.Object.UID)
		}
	}
	for name := range changes.Cohorts {
		if cohort := s.Named(events.KindCohort, "", name); cohort != nil {
			q.markDirty(cohort.UID)
		}
	}
	for id := range changes.LocalQueues {
		if lq := s.LocalQueues[id]; lq != nil && lq.Object != nil {
			q.markDirty(lq.Object.UID)
		}
	}
	for id := range changes.Buckets {
		q.reword(reasonGroup{bucket: id})
	}
	for name := range changes.Heads {
		if cq := s.ClusterQueues[name]; cq != nil {
			q.markWorkloadDirty(s.Workloads[cq.Head])
			q.reword(reasonGroup{strict: name})
		}
	}
}

func (q *Queue) markWorkloadDirty(w *ledger.Workload) {
	if w != nil {
		q.markDirty(reconcile.KeyOf(w))
	}
}

func (q *Queue) reword(group reasonGroup) {
	if p := q.rewording[group]; p != nil {
		p.outdated = true
		return
	}
	size := 0
	for _, bucket := range q.buckets(group) {
		size += len(bucket.Members())
		for _, r := range bucket.Members() {
			q.markWorkloadDirty(r.Workload)
		}
	}
	if size == 0 {
		return
	}
	p := &rewordPause{}
	q.rewording[group] = p
	q.timers.set(q.planner.Now.Add(events.Duration(size)*rewordingPace), func() {
		delete(q.rewording, group)
		if p.outdated {
			q.reword(group)
		}
	})
}

func (q *Queue) buckets(group reasonGroup) (buckets []*ledger.Bucket) {
	s := q.planner.State
	if cq := s.ClusterQueues[group.strict]; cq != nil && group.strict != "" {
		for bucket := range cq.Buckets {
			buckets = append(buckets, bucket)
		}
	} else if bucket := s.Bucket(group.bucket); bucket != nil {
		buckets = append(buckets, bucket)
	}
	return buckets
}
