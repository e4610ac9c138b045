// Package preempt finds whom a Workload may and must preempt. It changes nothing.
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

// Probe is an amount that was sought in an account, and why it was not there.
type Probe struct {
	Account  *quota.Account
	Amount   quota.Amount
	Shortage events.Cause // empty if it was there
}

// Victim is a Workload whose reservation or claim has to go.
type Victim struct {
	*ledger.Workload
	Rule events.Rule
}

// Finder searches one state.
type Finder struct {
	State     *ledger.State
	borrowers map[*quota.Node][]borrower
	scratch   quota.View
}

// Forget must be called whenever usage has changed.
func (f *Finder) Forget() { clear(f.borrowers) }

// search is one Workload's search.
type search struct {
	*Finder
	w         *ledger.Workload
	cq        *ledger.ClusterQueue
	needs     []Need
	contested []quota.FlavorResource // the pairs that do not fit
	// view supposes that the victims are gone.
	view  quota.View
	space *topology.Space
	// favoured come first among those that the policy ranks equally.
	favoured map[*ledger.Workload]bool
	victims  []Victim
}

func (f *Finder) search(w *ledger.Workload, needs []Need, space *topology.Space) *search {
	q := &search{Finder: f, w: w, cq: w.Queue.ClusterQueue, needs: needs, space: space, view: quota.View{Basis: quota.AfterPreemptions}}
	for _, n := range needs {
		if !q.view.Fits(n.Account, n.Amount) {
			q.contested = append(q.contested, n.Account.FlavorResource)
		}
	}
	if !space.Fits() {
		q.contested = append(q.contested, space.Pairs...)
		q.favour()
	}
	return q
}

// favour finds the candidates that would clear one domain.
func (q *search) favour() {
	var all []*ledger.Workload
	for _, from := range append(q.others(), source{cq: q.cq}) {
		for c := q.candidates(from, math.MaxInt64); !c.empty(); {
			all = append(all, c.pop())
		}
	}
	q.favoured = map[*ledger.Workload]bool{}
	for _, v := range q.space.Clearing(all) {
		q.favoured[v] = true
	}
}

// order is that in which candidates of one standing are taken.
func (q *search) order(a, b *ledger.Workload) int {
	if len(q.favoured) > 0 && a.Priority == b.Priority && q.favoured[a] != q.favoured[b] {
		return before(q.favoured[a], q.favoured[b])
	}
	return ledger.VictimOrder(a, b)
}

// Find returns victims whose going makes room for needs and in a space, which do
// not both fit, and a view without them. It leaves the space without them too.
// If no set suffices, it returns none.
func (f *Finder) Find(w *ledger.Workload, needs []Need, space *topology.Space) ([]Victim, *quota.View) {
	q := f.search(w, needs, space)
	find := q.classic
	if f.State.Config.FairSharing != nil {
		find = q.fair
	}
	if !find() {
		return nil, nil
	}
	return q.victims, &q.view
}

func (q *search) take(v *ledger.Workload, rule events.Rule) {
	q.view.Remove(v.QuotaCharge())
	q.space.Remove(v)
	q.victims = append(q.victims, Victim{v, rule})
}

// spare gives back each victim that is not needed, the last chosen first.
func (q *search) spare(suffices func() bool) {
	for i := len(q.victims) - 2; i >= 0; i-- {
		v := q.victims[i].Workload
		q.space.Restore(v)
		q.view.Restore(v.QuotaCharge())
		if suffices() {
			q.victims[i].Workload = nil
		} else {
			q.view.Remove(v.QuotaCharge())
			q.space.Remove(v)
		}
	}
	q.victims = slices.DeleteFunc(q.victims, func(v Victim) bool { return v.Workload == nil })
}

// borrows reports whether a node borrows in a contested pair.
func (q *search) borrows(n *quota.Node) bool {
	return slices.ContainsFunc(q.contested, func(pair quota.FlavorResource) bool { return q.view.Borrows(n.Account(pair)) })
}

// Hopeless reports, without a search, that no victims can help a Workload to any
// of the amounts that it found short. It errs towards false.
func (f *Finder) Hopeless(w *ledger.Workload, probes []Probe) bool {
	cq := w.Queue.ClusterQueue
	policy := &cq.Spec.Preemption
	limit := ceiling(policy.WithinQueue, w)
	for _, list := range [...][]*ledger.Workload{cq.Running, cq.Draining, cq.Claimants} {
		if len(list) > 0 && int64(list[0].Priority) <= limit {
			return false
		}
	}
	if policy.Reclaim == "" || cq.Parent == nil {
		return true
	}
	view := quota.View{Basis: quota.AfterPreemptions}
	return !slices.ContainsFunc(probes, func(p Probe) bool {
		switch {
		case p.Shortage == "":
			return false
		case f.State.Config.FairSharing != nil:
			return view.Fits(p.Account, p.Amount) || !f.outranked(Need{p.Account, p.Amount})
		}
		return policy.WhileBorrowing != "" || Entitled(&view, p.Account, p.Amount)
	})
}

// Helpless reports, without a search, that a Workload has no candidates at all. It errs towards false.
func (f *Finder) Helpless(w *ledger.Workload) bool {
	cq := w.Queue.ClusterQueue
	for ours := &cq.Node; ours.Parent != nil && cq.Spec.Preemption.Reclaim != ""; ours = ours.Parent {
		if slices.ContainsFunc(f.borrowersOf(ours.Parent), func(b borrower) bool { return b.Node != ours }) {
			return false
		}
	}
	return f.Hopeless(w, nil)
}

// Cleared returns the nodes without all whose priorities let a Workload preempt
// them. What does not fit there is not helped by any victims.
func Cleared(s *ledger.State, w *ledger.Workload) topology.View {
	view := topology.View{Scope: topology.Promised}
	for cq := range ledger.QueuesIn(w.Queue.ClusterQueue.Root) {
		limit := ceiling(policyFor(w, cq), w)
		for _, list := range [...][]*ledger.Workload{cq.Running, cq.Draining, cq.Claimants} {
			for i := 0; i < len(list) && int64(list[i].Priority) <= limit; i++ {
				if list[i].ClaimedBy == 0 {
					view.Suppose(s, list[i], -1)
				}
			}
		}
	}
	return view
}

// MayPreempt reports whether a need is one that its queue may preempt for at all.
func (f *Finder) MayPreempt(view *quota.View, need Need) bool {
	return !need.Account.Quota.Less(need.Amount) || f.WhileBorrowing(ledger.QueueAt(need.Account.Node)) || Entitled(view, need.Account, need.Amount)
}

// WhileBorrowing reports whether a queue may preempt in order to borrow.
func (f *Finder) WhileBorrowing(cq *ledger.ClusterQueue) bool {
	policy := &cq.Spec.Preemption
	return policy.WhileBorrowing != "" || (f.State.Config.FairSharing != nil && policy.Reclaim != "")
}

// Entitled reports whether a queue, or a cohort above it other than the root,
// has room for an amount in its own quota.
func Entitled(view *quota.View, a *quota.Account, amount quota.Amount) bool {
	holder := view.Holder(a, amount)
	return holder != nil && holder.Parent != nil
}

// Leaver returns a victim of another's claim that holds the pair of a need, and
// that w could have preempted itself; or nil. It entitles w to claim what that
// other claim leaves over.
func Leaver(w *ledger.Workload, need Need) *ledger.Workload {
	own, view := w.Queue.ClusterQueue, quota.View{Basis: quota.AfterPreemptions}
	reclaims := own.Spec.Preemption.Reclaim != "" && view.Holder(need.Account, need.Amount) == &own.Node
	queues, pairs := []*quota.Node{&own.Node}, []quota.FlavorResource{need.Account.FlavorResource}
	if reclaims {
		queues = own.Root.Queues
	}
	for _, n := range queues {
		cq := ledger.QueueAt(n)
		policy := policyFor(w, cq)
		for _, v := range cq.Draining {
			if v.ClaimedBy != 0 && allows(policy, w, v) && holdsAny(v, pairs) {
				return v
			}
		}
	}
	return nil
}
