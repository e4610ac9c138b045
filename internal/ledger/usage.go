package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// quotaCharge is what a Workload's admission, or its quota claim, counts for at present.
type quotaCharge struct {
	chargeKey
	uses []quota.Use
	kept []quota.Use // what a shrink will leave of uses, or nil
	end  events.Time // when the accounts have it end, or 0
}

// chargeKey is all of a charge but its amounts. It is comparable.
type chargeKey struct {
	cq    *ClusterQueue // nil if it counts for nothing
	lq    *LocalQueue
	user  *UserUsage
	order victimRank

	admitted, ready bool
	stopping        bool
	claimed         bool // another's quota claim counts on its going
	shrinkable      bool
	noticed         bool // it runs on until its notice ends
	scavenging      bool
}

// Uses returns what the Workload counts for. A FlavorResource may appear once for each pod set.
func (w *Workload) Uses() []quota.Use {
	if w.Status == nil {
		return nil
	}
	return w.Status.admissionCharge.uses
}

// Usage returns the ClusterQueue and amounts of a Workload's quota claim, or else of
// its admission.
func (w *Workload) Usage() (*ClusterQueue, []quota.Use) {
	if w.Status == nil {
		return nil, nil
	}
	c := w.charge()
	return c.cq, c.uses
}

// QuotaCharge is what the Workload counts for once any shrink is done, in the form that a [quota.View] takes.
func (w *Workload) QuotaCharge() quota.Charge {
	cq, _ := w.Usage()
	if cq == nil {
		return quota.Charge{}
	}
	return quota.Charge{Queue: &cq.Node, Uses: w.charge().afterPreemptions()}
}

func (w *Workload) charge() *quotaCharge {
	if w.Status.claimCharge.cq != nil {
		return &w.Status.claimCharge
	}
	return &w.Status.admissionCharge
}

// uses derives a Workload's usage from an admission: the recorded charges,
// scaled down if fewer pods are needed than were admitted. It appends to uses.
func (w *Workload) uses(admission *events.Admission, uses []quota.Use) []quota.Use {
	return w.usesAt(admission, nil, uses)
}

// usesAt is uses for no more pods than some counts, which may be nil.
func (w *Workload) usesAt(admission *events.Admission, counts []int32, uses []quota.Use) []quota.Use {
	for _, a := range admission.PodSets {
		needed := a.Count
		if i := w.PodSet(a.Name); i >= 0 {
			needed = min(needed, w.Count(i))
			if i < len(counts) {
				needed = min(needed, counts[i])
			}
		}
		for _, c := range a.Charges {
			c.Amount = quota.Prorate(max(c.Amount, 0), max(needed, 0), a.Count)
			amount := w.Added(a.Name, c)
			uses = append(
				uses,
				quota.Use{FlavorResource: quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource}, Amount: quota.AmountOf(amount)},
			)
		}
	}
	return uses
}

// charge makes the tallies and accounts agree with a Workload. Nothing else
// changes them, so quota cannot leak through a transition that forgets to give
// it back.
func (s *State) charge(w *Workload) {
	var admission, claim chargeKey
	var uses []quota.Use
	var buffer [8]quota.Use // spares an allocation if nothing has changed
	if w.Charged() {
		admission = chargeKey{
			cq:         s.clusterQueue(w.Admission().ClusterQueue),
			lq:         w.Queue,
			order:      victimRank{w.EffectivePriority(), w.ReservedAt(), w.ID},
			admitted:   w.Admitted().True,
			ready:      w.PodsReady().True,
			stopping:   w.Stopping(),
			claimed:    w.ClaimedBy() != 0,
			shrinkable: s.shrinkable(w),
			noticed:    w.UnderNotice() || w.AwaitsShrink(),
		}
		admission.scavenging = w.Status.Scavenges && admission.cq.spent != nil
		admission.user = admission.cq.userOf(w)
		uses = w.uses(w.Admission(), buffer[:0])
	} else {
		w.Status.ClaimedBy, w.Status.ClaimRule = 0, ""
		if w.QuotaClaim() != nil {
			claim = chargeKey{
				cq:    s.clusterQueue(w.QuotaClaim().Admission.ClusterQueue),
				order: victimRank{w.EffectivePriority(), w.queuedSecond, w.ID},
			}
			claim.user = claim.cq.userOf(w)
			uses = w.uses(&w.QuotaClaim().Admission, buffer[:0])
		}
	}
	wasBlocked := s.Blocked()
	old, kept := w.charge(), w.keptUses()
	sameQuota := claim == w.Status.claimCharge.chargeKey && admission.sameButForProgress(w.Status.admissionCharge.chargeKey) &&
		slices.Equal(uses, old.uses) && slices.Equal(kept, old.kept)
	if sameQuota {
		s.progress(old, admission.admitted, admission.ready)
		s.moveEnd(w)
	} else {
		oldQueue := old.cq
		s.count(w, -1)
		w.Status.admissionCharge = quotaCharge{chargeKey: admission, kept: kept}
		w.Status.claimCharge = quotaCharge{chargeKey: claim}
		w.charge().uses = append([]quota.Use(nil), uses...)
		if c := w.charge(); c.cq != nil {
			c.end = s.trackedEnd(w)
		}
		s.count(w, +1)
		if oldQueue != nil {
			s.pruneClusterQueue(oldQueue)
		}
	}
	if s.Blocked() != wasBlocked {
		s.markQueues()
	}
}

func (k chargeKey) sameButForProgress(other chargeKey) bool {
	k.admitted, k.ready = other.admitted, other.ready
	return k == other
}

// progress changes whether a charge is admitted and ready. Neither moves any
// quota, so no queue needs another look.
func (s *State) progress(c *quotaCharge, admitted, ready bool) {
	if c.admitted != admitted {
		c.admitted = admitted
		c.cq.CountAdmitted(c.uses, signOf(admitted))
		c.lq.CountAdmitted(c.uses, signOf(admitted))
		s.markUsage(c)
	}
	if c.ready != ready {
		c.ready = ready
		s.Unready -= signOf(ready)
	}
}

func signOf(rises bool) int {
	if rises {
		return +1
	}
	return -1
}

// count enters a Workload's charge in its queues, or takes it out if sign is -1.
func (s *State) count(w *Workload, sign int) {
	c := w.charge()
	cq := c.cq
	if cq == nil {
		return
	}
	cq.book(w, sign)
	c.user.hold(c.uses, sign)
	s.UsageVersion++
	s.markQueue(cq)
	s.markReservationsIn(cq.Root)
	switch {
	case c == &w.Status.claimCharge:
		cq.Claimants = updateSorted(cq.Claimants, w, sign)
		return
	case c.stopping:
		cq.Stopping = updateSorted(cq.Stopping, w, sign)
	default:
		cq.updateRunning(w, sign)
	}
	if !c.ready {
		s.Unready += sign
	}
	if c.noticed {
		cq.Noticed = updateSorted(cq.Noticed, w, sign)
		s.Noticed += sign
	}
	if c.shrinkable {
		s.Shrinkable += sign
	}
	if c.scavenging {
		cq.Scavenging += sign
		s.Scavenging += sign
	}
	cq.CountReserved(c.uses, sign)
	c.lq.CountReserved(c.uses, sign)
	if c.admitted {
		cq.CountAdmitted(c.uses, sign)
		c.lq.CountAdmitted(c.uses, sign)
	}
	s.markShares(&cq.Node)
	s.markUsage(c)
}

func (s *State) markUsage(c *quotaCharge) {
	s.markCounts(c.lq)
	s.markMeter(c.cq)
	if s.Changes != nil {
		s.Changes.ClusterQueues.add(c.cq.Name)
	}
	if s.Listener != nil && s.Config.UsageDecay != nil && c.lq.Object != nil {
		s.Listener.LocalQueueChanged(c.lq.Object)
	}
}

// book enters a Workload's charge in the queue's accounts, or takes it out.
func (cq *ClusterQueue) book(w *Workload, sign int) {
	c := w.charge()
	if c == &w.Status.admissionCharge {
		cq.Book(quota.Current, c.uses, sign)
	}
	if !c.claimed {
		cq.Book(quota.AfterPreemptions, c.afterPreemptions(), sign)
	}
	c.bookEnd(sign)
}
