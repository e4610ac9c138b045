package ledger

import (
	"cmp"
	"errors"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A victim that shrinks is charged for all its pods now, and for those that it keeps after preemptions. No claim
// names it as its own, so the pods that it keeps remain for other preemptors to take.

// Shrink is a Workload's latest partial preemption. It is replaced, never changed.
type Shrink struct {
	// Counts is how many pods of each pod set keep their quota.
	Counts    []int32
	By        events.WorkloadID
	Preemptor WorkloadRef
	Rule      events.Rule
	// Cycle is the one that has set Counts. Since is when it began, which a lower count does not put off.
	Cycle uint64
	Since events.Time
	Done  bool
	// StopAt, unless it is 0, is the end of its notice, for which it still waits.
	StopAt events.Time
}

// Shrink returns Status.Shrink.
func (w *Workload) Shrink() *Shrink {
	if w.Status == nil {
		return nil
	}
	return w.Status.Shrink
}

// Shrinking reports whether a Workload holds quota for pods that a preemptor has it give up.
func (w *Workload) Shrinking() bool { return w.Shrink() != nil && !w.Shrink().Done }

// PodsKept is PodsWithQuota without the pods that are being given up.
func (w *Workload) PodsKept(podSet int) int32 {
	if w.Shrinking() && podSet < len(w.Shrink().Counts) {
		return min(w.PodsWithQuota(podSet), w.Shrink().Counts[podSet])
	}
	return w.PodsWithQuota(podSet)
}

func (w *Workload) podsGivenUp() (pods int64) {
	for i := range w.Spec.PodSets {
		pods += int64(w.PodsWithQuota(i) - w.PodsKept(i))
	}
	return pods
}

// ShrunkCounts returns the counts of an admitted slice, or nil unless some are below its admission's.
func (w *Workload) ShrunkCounts() []int32 {
	whole := func(i int) bool { return w.Spec.PodSets[i].Count >= w.AdmittedCount(i) }
	if w.Job == nil || !w.Job.Job.GatesPods() || every(len(w.Spec.PodSets), whole) {
		return nil
	}
	return Counts(w.Spec)
}

// Shrinkable reports whether a preemptor may take some of a Workload's pods in place of all.
func (w *Workload) Shrinkable() bool { return w.Status != nil && w.Status.admissionCharge.shrinkable }

// shrinkable leaves out one that is placed, since it would matter which pods go.
func (s *State) shrinkable(w *Workload) bool {
	elastic := w.shrinksAs()
	if elastic == nil || len(elastic.MinCounts) != len(w.Spec.PodSets) || !w.ShouldRun() || w.Remote() || w.Object == nil {
		return false
	}
	if slices.ContainsFunc(w.Admission().PodSets, func(a events.PodSetAssignment) bool { return a.Topology != nil || a.Delayed }) {
		return false
	}
	if w.supposed().Shrinks != nil {
		return true
	}
	if JobGone(w.Job) || !w.Generated {
		return false
	}
	job := w.Job.Job
	return !job.Suspended && s.Resizable(w, job) && SamePodSets(w.Spec, job.Spec) && !job.Spec.Misshapen()
}

func (w *Workload) shrinksAs() *events.Elastic { return cmp.Or(w.Elastic(), w.supposed().Shrinks) }

// SpareUnits returns how many times a Shrinkable Workload can give up how many pods of a pod set.
func (w *Workload) SpareUnits(podSet int) (units, size int32) {
	elastic, size := w.shrinksAs(), 1
	if podSet < len(elastic.Units) {
		size = max(elastic.Units[podSet], 1)
	}
	return max(w.PodsKept(podSet)-max(elastic.MinCounts[podSet], 0), 0) / size, size
}

// ChargeAt returns what a Workload with quota would count for, with no more pods than some counts.
func (w *Workload) ChargeAt(counts []int32) quota.Charge {
	return quota.Charge{Queue: &w.Status.admissionCharge.cq.Node, Uses: w.usesAt(w.Admission(), counts, nil)}
}

// keptUses returns what a Workload counts for after preemptions, or nil if that is all of its charge.
func (w *Workload) keptUses() []quota.Use {
	if !w.Charged() || !w.Shrinking() || w.Overdue() || w.Aside() != "" {
		return nil
	}
	return w.usesAt(w.Admission(), w.Shrink().Counts, nil)
}

func (c *quotaCharge) afterPreemptions() []quota.Use {
	if c.kept != nil {
		return c.kept
	}
	return c.uses
}

func (s *State) shrink(w *Workload, d *events.Shrink) error {
	if d.Outcome == events.ShrinkBegun {
		return s.beginShrink(w)
	}
	if d.Outcome != "" {
		return w.endShrink(d.Outcome)
	}
	by := s.Workloads[d.By]
	if by == nil || by.QuotaClaim() == nil || len(d.Counts) != len(w.Spec.PodSets) {
		return errors.New("a shrink needs a preemptor with a claim, and a count for each pod set")
	}
	next := &Shrink{Counts: d.Counts, By: by.ID, Preemptor: s.refTo(by), Rule: d.Rule, Cycle: s.Cycle, Since: s.Now, StopAt: d.StopAt}
	if w.Shrinking() {
		next.Since, next.StopAt = w.Shrink().Since, max(d.StopAt, w.Shrink().StopAt)
	}
	w.Status.Shrink, w.Status.PreemptionChain = next, s.chainLength(by, w)
	if next.StopAt == 0 {
		s.noteVictim(by, w)
	}
	s.markAdmittingQueue(w)
	return nil
}

func (w *Workload) endShrink(outcome events.ShrinkOutcome) error {
	if !w.Shrinking() {
		return errors.New("there is no shrink to end")
	}
	if outcome != events.Shrunk {
		w.Status.Shrink = nil
		return nil
	}
	d := &events.Resize{Counts: Counts(w.Spec), Reclaimable: slices.Clone(w.Reclaimed())}
	for i := range d.Counts {
		if w.PodsKept(i) < w.PodsWithQuota(i) {
			d.Counts[i] = w.PodsKept(i)
			if i < len(d.Reclaimable) {
				d.Reclaimable[i] = 0
			}
		}
	}
	if !slices.ContainsFunc(d.Reclaimable, func(n int32) bool { return n > 0 }) {
		d.Reclaimable = nil
	}
	done := *w.Shrink()
	done.Done = true
	w.Status.Shrink = &done
	return w.resize(d)
}
