package preempt

import (
	"cmp"
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// protections follows the minimum run times that a Finder's searches have met.
type protections struct {
	// at, unless it is 0, is the time that a search supposes.
	at events.Time
	// passed are those that have kept a candidate out since BeginAttempt.
	passed []events.Protection
	// next is the first end of any so far.
	next events.Time
}

// protected reports whether a Workload has yet to have its minimum run time, and notes that.
func (f *Finder) protected(v *ledger.Workload, section ledger.Section[events.PreemptionPolicy]) bool {
	until := v.ProtectedUntil(section)
	if until == 0 || until <= f.State.SureNow() {
		return false
	}
	f.protections.next = min(cmp.Or(f.protections.next, until), until)
	until = min(until, v.End()) // or each short job in the gap would seem to put the preemptor off, and let a longer one in
	if until <= f.protections.at {
		return false
	}
	f.protections.passed = append(f.protections.passed, events.Protection{Until: until, Policy: section.Policy})
	return true
}

// BeginAttempt forgets which candidates were protected.
func (f *Finder) BeginAttempt() { f.protections.passed = f.protections.passed[:0] }

// MetProtection reports whether a candidate was protected since BeginAttempt. The result then changes with the time.
func (f *Finder) MetProtection() bool { return len(f.protections.passed) > 0 }

// NextUnprotected returns when the first candidate that was protected no longer is, or 0.
func (f *Finder) NextUnprotected() events.Time { return f.protections.next }

// FirstChance follows an attempt that has failed. It returns the protection at whose end the attempt would first succeed
// if nothing else changed, or nil. The last call of attempt that succeeds is that of the result.
func (f *Finder) FirstChance(attempt func() bool) *events.Protection {
	defer func() { f.protections.at = 0 }()
	succeedsAt := func(p events.Protection) bool {
		f.protections.at = p.Until
		return attempt()
	}
	for f.MetProtection() { // with more candidates, a search may come to others that are protected for longer
		ends := slices.SortedFunc(slices.Values(f.protections.passed), func(a, b events.Protection) int {
			return cmp.Or(cmp.Compare(a.Until, b.Until), cmp.Compare(a.Policy, b.Policy))
		})
		ends = slices.Compact(ends)
		f.BeginAttempt()
		if last := len(ends) - 1; succeedsAt(ends[last]) {
			return &ends[sort.Search(last, func(i int) bool { return succeedsAt(ends[i]) })]
		}
	}
	return nil
}

// MayStop reports whether a preemptor's policy and a victim's protection let it count on a victim that is under notice.
// Either may have changed since, and the notice may have been given for another.
func (f *Finder) MayStop(w, v *ledger.Workload) bool {
	cq, _ := v.Usage()
	return allows(f.State, policyFor(w, cq), w, v) && !f.protected(v, f.State.PreemptionAgainst(cq, w.Queue.ClusterQueue))
}

// RuleAfterTakeover returns the rule under which a Workload preempts a victim of the claim that it takes over.
func RuleAfterTakeover(w, v *ledger.Workload) events.Rule {
	switch cq, _ := v.Usage(); {
	case !v.UnderNotice():
		return ""
	case cq == w.Queue.ClusterQueue:
		return events.InClusterQueue
	case v.ClaimRule() == events.InClusterQueue:
		return events.InCohortReclamation
	}
	return v.ClaimRule()
}

// shielded reports whether a QueuePolicy or a Reservation keeps a candidate from being preempted.
func (c *candidates) shielded(v *ledger.Workload) bool {
	if v.QuotaClaim() == nil {
		return c.leftToRun(v) || c.q.protected(v, c.protection)
	}
	for inherited := range c.q.State.Awaited(v) {
		if inherited.UnderNotice() && !c.q.MayStop(c.q.w, inherited) {
			return true
		}
	}
	return false
}
