package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// rewordingPace, in milliseconds for each Workload, is how long a crowd keeps
// its wording. A StrictFIFO queue's head changes with each admission, and would
// otherwise cost a write for everyone behind it each time.
const rewordingPace = 50

// reasonGroup is Workloads that share a reason for waiting: those of a line, or all
// who wait in a StrictFIFO ClusterQueue.
type reasonGroup struct {
	bucket ledger.BucketKey
	strict string
}

// rewordPause exists while a crowd keeps its wording.
type rewordPause struct{ outdated bool }

// Changed looks again at whatever has changed in the state since the last call.
func (d *Queue) Changed(now events.Time) {
	s := d.planner.State
	d.planner.Now = now
	changes := s.TakeChanges()
	for uid := range changes.Objects {
		d.markDirty(uid)
		if d.planner.Manager.Workers[uid] != nil {
			d.Connect(uid) // the state may have lacked it until now
		}
	}
	for id := range changes.Workloads {
		d.markWorkloadDirty(s.Workloads[id])
		if s.Workloads[id] == nil {
			d.closed(id)
		}
	}
	for name := range changes.ClusterQueues {
		if cq := s.ClusterQueues[name]; cq != nil && cq.Object != nil {
			d.markDirty(cq.Object.UID)
		}
	}
	for name := range changes.Cohorts {
		if cohort := s.Named(events.KindCohort, "", name); cohort != nil {
			d.markDirty(cohort.UID)
		}
	}
	for id := range changes.LocalQueues {
		if lq := s.LocalQueues[id]; lq != nil && lq.Object != nil {
			d.markDirty(lq.Object.UID)
		}
	}
	for id := range changes.Buckets {
		d.reword(reasonGroup{bucket: id})
	}
	for name := range changes.Heads {
		if cq := s.ClusterQueues[name]; cq != nil {
			d.markWorkloadDirty(s.Workloads[cq.Head])
			d.reword(reasonGroup{strict: name})
		}
	}
}

func (d *Queue) markWorkloadDirty(w *ledger.Workload) {
	if w != nil {
		d.markDirty(reconcile.KeyOf(w))
	}
}

func (d *Queue) reword(c reasonGroup) {
	if p := d.rewording[c]; p != nil {
		p.outdated = true
		return
	}
	size := 0
	for _, bucket := range d.buckets(c) {
		size += len(bucket.Members())
		for _, r := range bucket.Members() {
			d.markWorkloadDirty(r.Workload)
		}
	}
	if size == 0 {
		return
	}
	p := &rewordPause{}
	d.rewording[c] = p
	d.timers.set(d.planner.Now+events.Time(size*rewordingPace), func() {
		delete(d.rewording, c)
		if p.outdated {
			d.reword(c)
		}
	})
}

func (d *Queue) buckets(c reasonGroup) (buckets []*ledger.Bucket) {
	s := d.planner.State
	if cq := s.ClusterQueues[c.strict]; cq != nil && c.strict != "" {
		for bucket := range cq.Buckets {
			buckets = append(buckets, bucket)
		}
	} else if bucket := s.Bucket(c.bucket); bucket != nil {
		buckets = append(buckets, bucket)
	}
	return buckets
}
