package reconcile

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
)

// maxRecord, in bytes, keeps a large topology assignment off each of its pods.
const maxRecord = 2 << 10

// record returns what a start leaves on the job, or nil if nothing can be signed.
// Unless it is whole, the start has to wait until the status shows the rest.
func (wl *Workload) record() (record []byte, whole bool) {
	if wl.SigningKey == (jobs.Key{}) {
		return nil, true
	}
	if wl.recorded != nil {
		return wl.recorded, !wl.clipped
	}
	w := wl.Desired
	start := &events.Start{
		Stamp: wl.State.Stamp(
			w,
		),
		Object:     wl.Live.UID(),
		Admission:  *w.Admission(),
		ReservedAt: w.ReservedAt(),
		AdmittedAt: w.Admitted().Since,
		Evictions:  w.Evictions(),
		RunSeconds: w.RunSeconds(),
		Requeues:   w.Requeues(),
		GrownCycle: w.GrownCycle(),
		Unproven:   w.Status.Unproven,
		RanBefore:  w.Status.RanBefore,
		Limit:      w.Status.Limit,
		Counts:     w.ShrunkCounts(),
	}
	wl.recorded = jobs.EncodeStart(start)
	if len(wl.recorded) > maxRecord {
		start.Admission.PodSets = slices.Clone(start.Admission.PodSets)
		for i := range start.Admission.PodSets {
			a := &start.Admission.PodSets[i]
			wl.clipped = wl.clipped || a.Topology != nil
			a.Topology, a.Delayed = nil, false
		}
		wl.recorded = jobs.EncodeStart(start)
	}
	return wl.recorded, !wl.clipped
}

// recordable reports whether the cluster would hold all of the admission after a start.
func (wl *Workload) recordable() bool {
	_, whole := wl.record()
	return whole || wl.Observed.Status.Admission != nil
}

// SignedRecord returns the annotation for the job or one of its pods, or "".
func (wl *Workload) SignedRecord(object events.UID) string {
	record, _ := wl.record()
	if record == nil {
		return ""
	}
	return wl.SigningKey.Sign(object, record)
}
