package preempt

import (
	"cmp"
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

type section = ledger.Section[events.PreemptionPolicy]

// protections follows the minimum run times that a Finder's searches have met.
type protections struct {
	// at, unless it is 0, is the time that a search supposes.
	at events.Time
	// met are those that have kept a candidate out since BeginAttempt.
	met []*protectedSet
	// next is the first end of any so far.
	next events.Time
	// ofQueues is good until usage changes. All requests share it, so a search costs no more than with no policy.
	ofQueues map[queueUnder]*protectedSet
}

type queueUnder struct {
	cq *ledger.ClusterQueue
	section
}

// protectedSet is some Workloads, of which a policy protects some.
type protectedSet struct {
	policy    string
	workloads []*ledger.Workload
	// until has, for each, the time from which a search may suppose it to be a candidate, or 0.
	until []events.Time
	// first is when the first protection ends, or 0 if there is none.
	first events.Time
	// These are filled when they are needed.
	ends        []events.Time
	unprotected map[events.Time][]*ledger.Workload
}

func (f *Finder) protectedAmong(workloads []*ledger.Workload, under section) *protectedSet {
	set, now := &protectedSet{policy: under.Policy, workloads: workloads, until: make([]events.Time, len(workloads))}, f.State.SureNow()
	for i, v := range workloads {
		if until := v.ProtectedUntil(under); until > now {
			// Without its End, each short job in the gap would seem to put the preemptor off, and let a longer one in.
			set.first, set.until[i] = min(cmp.Or(set.first, until), until), min(until, v.ChargedEnd())
		}
	}
	return set
}

func (set *protectedSet) unprotectedAt(at events.Time) []*ledger.Workload {
	list, known := set.unprotected[at]
	if known {
		return list
	}
	for i, v := range set.workloads {
		if set.until[i] <= at {
			list = append(list, v)
		}
	}
	if set.unprotected == nil {
		set.unprotected = map[events.Time][]*ledger.Workload{}
	}
	set.unprotected[at] = list
	return list
}

// between returns the ends after one time and before another, in order.
func (set *protectedSet) between(after, before events.Time) []events.Time {
	if set.ends == nil {
		set.ends = slices.Clone(set.until)
		slices.Sort(set.ends)
		set.ends = slices.Compact(set.ends)
	}
	from, _ := slices.BinarySearch(set.ends, after+1)
	to, _ := slices.BinarySearch(set.ends, before)
	return set.ends[from:max(from, to)]
}

func (p *protections) meet(set *protectedSet) {
	p.next = min(cmp.Or(p.next, set.first), set.first)
	if !slices.Contains(p.met, set) {
		p.met = append(p.met, set)
	}
}

// withoutProtected takes a queue's Running up to some priority, and leaves out those within their minimum run time.
func (q *search) withoutProtected(cq *ledger.ClusterQueue, running []*ledger.Workload) []*ledger.Workload {
	key := queueUnder{cq, q.State.PreemptionAgainst(cq, q.cq)}
	if key.Spec == nil || key.Spec.MinRunTime == 0 || len(running) == 0 {
		return running
	}
	p := &q.protections
	if p.ofQueues == nil {
		p.ofQueues = map[queueUnder]*protectedSet{}
	}
	if p.ofQueues[key] == nil {
		p.ofQueues[key] = q.protectedAmong(cq.Running, key.section)
	}
	left := upToPriority(p.ofQueues[key].unprotectedAt(p.at), running[len(running)-1].EffectivePriority())
	if len(left) < len(running) {
		p.meet(p.ofQueues[key])
	}
	return left
}

// protected is withoutProtected for one Workload.
func (f *Finder) protected(v *ledger.Workload, under section) bool {
	if v.ProtectedUntil(under) <= f.State.SureNow() {
		return false
	}
	set := f.protectedAmong([]*ledger.Workload{v}, under)
	if set.until[0] <= f.protections.at {
		return false
	}
	f.protections.next = min(cmp.Or(f.protections.next, set.first), set.first)
	f.protections.met = append(f.protections.met, set)
	return true
}

// BeginAttempt forgets which candidates were protected.
func (f *Finder) BeginAttempt() { f.protections.met = nil }

// MetProtection reports whether a candidate was protected since BeginAttempt. The result then changes with the time.
func (f *Finder) MetProtection() bool { return len(f.protections.met) > 0 }

// NextUnprotected returns when a search may first have another candidate, or 0.
func (f *Finder) NextUnprotected() events.Time { return f.protections.next }

// FirstChance follows an attempt that has failed. It returns the protection at whose end the attempt would first succeed
// if nothing else changed, or nil. The last call of attempt that succeeds is that of the result.
func (f *Finder) FirstChance(attempt func() bool) *events.Protection {
	defer func() { f.protections.at = 0 }()
	succeedsAt := func(at events.Time) bool {
		f.protections.at = at
		return attempt()
	}
	var failed events.Time
	for f.MetProtection() { // with more candidates, a search may come to other queues, whose protections last longer
		met, best := f.protections.met, &events.Protection{}
		for _, set := range met {
			if ends := set.between(max(failed, best.Until), quota.Forever); len(ends) > 0 {
				best.Until, best.Policy = ends[len(ends)-1], set.policy
			}
		}
		f.BeginAttempt()
		if !succeedsAt(best.Until) {
			failed = best.Until
			continue
		}
		for _, set := range met {
			ends := set.between(failed, best.Until)
			i := sort.Search(len(ends), func(i int) bool { return succeedsAt(ends[i]) })
			if i < len(ends) {
				best.Until, best.Policy = ends[i], set.policy
			}
			if i > 0 {
				failed = ends[i-1]
			}
		}
		return best
	}
	return nil
}

// MayStop reports whether a preemptor's policy and a victim's protection let it count on a victim that is under notice.
// Either may have changed since, and the notice may have been given for another.
func (f *Finder) MayStop(w, v *ledger.Workload) bool {
	if v.ClaimRule() == events.Scavenging && !v.Scavenging() {
		return false // its queue has hours again
	}
	cq, _ := v.Usage()
	return allows(f.State, policyFor(w, cq), w, v) && !f.protected(v, f.State.PreemptionAgainst(cq, w.Queue.ClusterQueue))
}

// RuleAfterTakeover returns the rule under which a Workload preempts a victim of the claim that it takes over.
func RuleAfterTakeover(w, v *ledger.Workload) events.Rule {
	switch cq, _ := v.Usage(); {
	case !v.UnderNotice():
		return ""
	case v.Scavenging():
		return events.Scavenging
	case cq == w.Queue.ClusterQueue:
		return events.InClusterQueue
	case v.ClaimRule() == events.InClusterQueue:
		return events.InCohortReclamation
	}
	return v.ClaimRule()
}

// shielded reports whether a candidate is left to run beside a Reservation, or has a claim on victims that the preemptor may not stop.
func (c *candidates) shielded(v *ledger.Workload) bool {
	if v.QuotaClaim() == nil {
		return c.leftToRun(v)
	}
	for inherited := range c.q.State.Awaited(v) {
		if inherited.UnderNotice() && !c.q.MayStop(c.q.w, inherited) {
			return true
		}
	}
	return false
}
