// Package preempt chooses victims: whom a Workload may and must preempt. It changes nothing.
//
// [Finder.FindVictims] takes candidates (candidates.go) that the queue's policy
// allows (policy.go) until the request fits, and then spares those that it turns
// out not to need. The order is by priority and nominal quota (classic.go), or by
// share under fair sharing (fair.go). An elastic victim may only have to shrink (shrink.go).
// Work beyond its budget goes before all that (scavengers.go).
//
// It counts usage as if every claim were fulfilled. So nobody is evicted twice
// for the same quota, and a claimant is a candidate like any running Workload.
package preempt

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Need is an amount, above zero, that a Workload asks of its queue.
type Need struct {
	Account *quota.Account
	Amount  quota.Amount
}

// Victim is a Workload whose quota or quota claim has to go.
type Victim struct {
	*ledger.Workload
	Rule events.Rule
	// Keeps is nil unless it only shrinks, to these counts.
	Keeps []int32
}

// RemoveFrom has a view suppose that the victim has given up what it is to.
func (v Victim) RemoveFrom(view *quota.View) {
	view.Remove(v.QuotaCharge())
	if v.Keeps != nil {
		view.Restore(v.ChargeAt(v.Keeps))
	}
}

func (v Victim) restoreTo(view *quota.View) {
	view.Restore(v.QuotaCharge())
	if v.Keeps != nil {
		view.Remove(v.ChargeAt(v.Keeps))
	}
}

// Finder searches one state.
type Finder struct {
	State       *ledger.State
	borrowers   map[*quota.Node][]borrower
	ties        map[tie]bool
	scratch     quota.View
	protections protections
	// unscavenged has, by their roots, the trees without their scavengers.
	unscavenged map[*quota.Node]*quota.View
}

// Forget must be called whenever usage has changed.
func (f *Finder) Forget() {
	clear(f.borrowers)
	clear(f.unscavenged)
	clear(f.ties)
	clear(f.protections.ofQueues)
}

// search is one Workload's search.
type search struct {
	*Finder
	w         *ledger.Workload
	cq        *ledger.ClusterQueue
	needs     []Need
	contested []quota.FlavorResource // those that do not fit
	// view supposes that the victims are gone.
	view    quota.View
	tracker *topology.FitTracker
	// preferred come first among those that the policy ranks equally.
	preferred map[*ledger.Workload]bool
	victims   []Victim
	// shrinksOnly means that it stops nobody. Any limits are the highest priorities that it may shrink.
	shrinksOnly bool
	limits      map[*ledger.ClusterQueue]int64
	// reservedAt, unless it is 0, is when the Reservation was made that entitles it to its needs.
	reservedAt events.Time
}

func (f *Finder) search(w *ledger.Workload, needs []Need, tracker *topology.FitTracker) *search {
	q := &search{Finder: f, w: w, cq: w.Queue.ClusterQueue, needs: needs, tracker: tracker, view: quota.View{Basis: quota.AfterPreemptions}}
	for _, n := range needs {
		if !q.view.Fits(n.Account, n.Amount) {
			q.contested = append(q.contested, n.Account.FlavorResource)
		}
	}
	q.reservedAt = q.entitlingReservation()
	if !tracker.Fits() {
		q.contested = append(q.contested, tracker.FlavorResources...)
		q.preferOneDomain()
	}
	return q
}

// preferOneDomain finds the candidates that would clear one domain.
func (q *search) preferOneDomain() {
	var all []*ledger.Workload
	for _, from := range append(q.otherQueues(), source{cq: q.cq}) {
		for c := q.candidates(from, math.MaxInt64); !c.empty(); {
			all = append(all, c.pop())
		}
	}
	q.preferred = map[*ledger.Workload]bool{}
	for _, v := range q.tracker.VictimsInOneDomain(all) {
		q.preferred[v] = true
	}
}

// order is the order in which candidates of the same harm and class are taken.
func (q *search) order(a, b *ledger.Workload) int {
	if len(q.preferred) > 0 && a.EffectivePriority() == b.EffectivePriority() && q.preferred[a] != q.preferred[b] {
		return trueFirst(q.preferred[a], q.preferred[b])
	}
	return ledger.VictimOrder(a, b)
}

// FindVictims chooses victims for a Workload whose needs do not fit its quota, or whose
// pods, which the tracker follows, do not fit the nodes. It also returns a view of the
// quota without the victims, and leaves the tracker without them. If no set of
// victims suffices, both results are nil.
func (f *Finder) FindVictims(w *ledger.Workload, needs []Need, tracker *topology.FitTracker) ([]Victim, *quota.View) {
	if tracker == nil && f.State.Config.FairSharing != nil && slices.ContainsFunc(needs, func(n Need) bool {
		return f.NoVictimsHelp(w, []Probe{{n.Account, n.Amount, events.RejectedInUse}})
	}) {
		return nil, nil // the search would go through all borrowers
	}
	q := f.search(w, needs, tracker)
	found := q.find()
	if gentler := q.shrinkInstead(found); gentler != nil {
		return gentler.victims, &gentler.view
	}
	if !found {
		return nil, nil
	}
	return q.victims, &q.view
}

func (q *search) find() bool {
	switch scavengers := q.HasScavengers(q.cq); {
	case q.State.Scavenges(q.w):
		return false
	case scavengers && q.takeScavengers():
		return true
	case scavengers && !q.mayPreemptOthers():
		return false
	case q.State.Config.FairSharing != nil:
		return q.searchFair()
	}
	return q.searchClassic()
}

func (q *search) take(v *ledger.Workload, rule events.Rule) {
	victim := q.victim(v)
	victim.Rule = rule
	victim.RemoveFrom(&q.view)
	q.tracker.Remove(v)
	q.victims = append(q.victims, victim)
}

// spareUnneeded gives back each victim that is not needed, or else its pods that are not, the last chosen first.
func (q *search) spareUnneeded(suffices func() bool) {
	shrinks := 0
	for i, v := range slices.Backward(q.victims) {
		if i < len(q.victims)-1 && q.spare(v, suffices) {
			q.victims[i].Workload = nil
		} else if v.Shrinkable() && shrinks < maxShrinks {
			q.victims[i] = q.leaveMost(v, suffices)
			shrinks++
		}
	}
	q.victims = slices.DeleteFunc(q.victims, func(v Victim) bool { return v.Workload == nil })
}

// spare gives a victim back, unless it is needed.
func (q *search) spare(v Victim, suffices func() bool) bool {
	q.tracker.Restore(v.Workload)
	v.restoreTo(&q.view)
	if suffices() {
		return true
	}
	v.RemoveFrom(&q.view)
	q.tracker.Remove(v.Workload)
	return false
}

// borrows reports whether a node borrows in a contested FlavorResource.
func (q *search) borrows(n *quota.Node) bool {
	return slices.ContainsFunc(q.contested, func(fr quota.FlavorResource) bool { return q.view.Borrows(n.Account(fr)) })
}
