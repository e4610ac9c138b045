package plan

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
)

// maxRecord, in bytes, keeps a large topology assignment off each of its pods.
const maxRecord = 2 << 10

// record returns what a start leaves on the job, or nil if nothing can be signed.
// Unless it is whole, the start has to wait until the status shows the rest.
func (u *unit) record() (record []byte, whole bool) {
	if u.Key == (jobs.Key{}) {
		return nil, true
	}
	if u.recorded != nil {
		return u.recorded, !u.clipped
	}
	w := u.w
	start := &events.Start{
		Stamp: u.State.Stamp(w), Object: u.live.UID(), Admission: *w.Admission, ReservedAt: w.ReservedAt, AdmittedAt: w.Admitted.Since,
		Evictions: w.Evictions, RunSeconds: w.RunSeconds, Requeues: w.Requeues,
	}
	u.recorded = jobs.EncodeStart(start)
	if len(u.recorded) > maxRecord {
		start.Admission.PodSets = slices.Clone(start.Admission.PodSets)
		for i := range start.Admission.PodSets {
			a := &start.Admission.PodSets[i]
			u.clipped = u.clipped || a.Topology != nil
			a.Topology, a.Delayed = nil, false
		}
		u.recorded = jobs.EncodeStart(start)
	}
	return u.recorded, !u.clipped
}

// recordable reports whether the cluster would hold all of the admission after a start.
func (u *unit) recordable() bool {
	_, whole := u.record()
	return whole || u.seen.Status.Admission != nil
}

// signed returns the annotation for the job or one of its pods, or "".
func (u *unit) signed(object events.UID) string {
	record, _ := u.record()
	if record == nil {
		return ""
	}
	return u.Key.Sign(object, record)
}

// unmarked reports whether running work has lost its stamp or its record. Work that
// Kueue has started never had them. That of a release which left no records gets one
// only once the log can hold it, so that an upgrade writes nothing.
func (u *unit) unmarked(stamp events.Stamp, recorded bool) bool {
	if u.live == nil {
		return false
	}
	if !u.w.Adopted && stamp != u.State.Stamp(u.w) {
		return true
	}
	return !recorded && ((stamp.Start && stamp != ledger.Unstamped) || u.w.Job.Recorded) && u.Key != (jobs.Key{}) && u.State.Format >= events.Format2
}

// remark puts a running job's stamp and record back.
func (u *unit) remark() *Write {
	j, stamp := u.job, u.State.Stamp(u.w)
	if !u.unmarked(j.now.Stamp, j.now.Start != nil) {
		return nil
	}
	patch, record := jobs.Patch{Step: jobs.StepMark, Ops: jobs.Guards(j)}, u.signed(j.live.UID())
	patch.Stamp(j, stamp)
	if record != "" {
		patch.Record(record)
	}
	write := j.write(patch, stamp, "put the job's annotations back")
	write.Class = ClassWorkload
	write.Took = func(reply *Live) bool { return marked(reply, stamp, record) }
	return write
}

func marked(reply *Live, stamp events.Stamp, record string) bool {
	return jobs.StampOf(reply.Object) == stamp && (record == "" || reply.Object.GetAnnotations()[jobs.RecordAnnotation] == record)
}

// mayStop reports whether a decision calls for stopping what runs of the job. If the
// cluster shows a start or an admission that the state lacks, the log is about to adopt it.
func (u *unit) mayStop() bool {
	if u.State.LacksStart(u.w, u.job.now) || (u.live != nil && u.ahead()) {
		return false
	}
	return u.w.MustStop || u.w.Job.Hold.Cause == events.HoldStopping
}
