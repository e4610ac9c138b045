package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// keep is quota, and any nodes, that are kept for somebody from a time on. Another job may take
// them only if its limit ends by then, or if enough is left at that time. taker.go has the test.
type keep struct {
	root        *quota.Node
	needs       []preempt.Need // in the keeper's accounts
	places      []nodes.DomainAssignment
	from, until events.Time
	// endsBy, unless it is 0, lets a job pass that ends by then, though that is after from.
	endsBy events.Time

	// These are for the FlavorRejection of those who wait for it.
	cause events.Cause
	name  string

	// keeper is the Workload that it is for. Without one it binds every job, and its amounts are already in the views.
	keeper    *ledger.Workload
	admission *events.Admission
	booking   *events.Booking // nil unless it is in the log
	due       bool            // it is a dueKeep
	// scope is the node beneath which it may keep even a queue's own quota.
	scope *quota.Node
	// holders are, for each need of a booking, the lowest node whose quota holds it. They are nil until disregards asks.
	holders []*quota.Node
	// victims are those whom the keeper is to preempt at from, once they have had their minimum run time.
	victims []preempt.Victim
}

// atOnce is the from of a keep that does not wait for any end.
const atOnce events.Time = 1

// deadline is when a job has to end to be free of the keep.
func (k *keep) deadline() events.Time { return cmp.Or(k.endsBy, k.from) }

// need returns what is kept of a FlavorResource, or nil.
func (k *keep) need(fr quota.FlavorResource) *preempt.Need {
	for i := range k.needs {
		if k.needs[i].Account.FlavorResource == fr {
			return &k.needs[i]
		}
	}
	return nil
}

// keepFor returns the keep of an admission that is to begin at a time, which is quota.NoEnd if it has none.
// It returns nil if the queue has lost one of the flavors.
func (p *pass) keepFor(w *ledger.Workload, admission *events.Admission, start events.Time) *keep {
	cq := w.Queue.ClusterQueue
	k := &keep{
		root: cq.Root, needs: needsOf(cq, w.AddedBy(admission.PodSets)), from: start, until: max(w.EndAfter(start), start+1),
		cause: events.RejectedBooked, name: cq.Name, keeper: w, admission: admission, scope: p.scopeOf(cq),
	}
	if slices.ContainsFunc(k.needs, func(n preempt.Need) bool { return n.Account == nil }) {
		return nil
	}
	k.places, _ = p.s.PlacesOf(w, admission)
	return k
}

// scopeOf returns the scope of what is kept for a queue's Workloads.
func (p *pass) scopeOf(cq *ledger.ClusterQueue) *quota.Node {
	return cmp.Or(p.s.Quota.Cohorts[cq.Policies.Backfill.Cohort], &cq.Node)
}

// bookedKeep returns the keep of a Workload's booking. It is nil while a claim has taken its place.
func (p *pass) bookedKeep(w *ledger.Workload, seniors []*keep) *keep {
	b := w.Booking()
	if w.QuotaClaim() != nil {
		return nil
	}
	k := p.keepFor(w, &b.Admission, cmp.Or(b.Start, quota.NoEnd))
	if k == nil {
		return nil
	}
	k.booking = b
	if b.Start != 0 {
		return k
	}
	// It keeps whatever comes free. What its seniors are to get first, short jobs may use until then.
	k.from, k.until = lastToBegin(seniors, k.needs), quota.Forever
	return k
}

// lastToBegin returns when the last of some keeps begins that is for one of some needs, or atOnce.
func lastToBegin(keeps []*keep, needs []preempt.Need) events.Time {
	last := atOnce
	for _, k := range keeps {
		if slices.ContainsFunc(needs, func(n preempt.Need) bool { return k.need(n.Account.FlavorResource) != nil }) {
			last = max(last, k.from)
		}
	}
	return last
}

// bookedIn returns the booked Workloads of a tree, the seniors first.
func bookedIn(s *ledger.State, root *quota.Node) (booked []*ledger.Workload) {
	if !s.HasBookings() {
		return nil
	}
	for cq := range ledger.QueuesIn(root) {
		booked = append(booked, cq.Booked...)
	}
	slices.SortFunc(booked, ledger.BookingOrder)
	return booked
}

// listKeeps returns all that the state keeps in a tree.
func (p *pass) listKeeps(root *quota.Node) (keeps []*keep) {
	for _, w := range bookedIn(p.s, root) {
		if k := p.bookedKeep(w, keeps); k != nil {
			keeps = append(keeps, k)
		}
	}
	return append(keeps, p.reservedKeeps(root)...)
}

// passWithKeeps returns a pass that can only tell what is kept in a tree.
func passWithKeeps(s *ledger.State, root *quota.Node) *pass {
	p := &pass{s: s, noticed: noticedIn(s, []*quota.Node{root})}
	p.loadKeeps(root)
	return p
}

// loadKeeps gives the pass the keeps of some trees, in place of any that it has.
func (p *pass) loadKeeps(roots ...*quota.Node) {
	p.keeps, p.otherPlaces = nil, nil
	for _, root := range roots {
		for _, k := range p.listKeeps(root) {
			p.addKeep(k)
		}
	}
}

// addKeep binds whoever is tried from now on. The keeps stay in the order of their times.
func (p *pass) addKeep(k *keep) {
	at := len(p.keeps)
	for at > 0 && p.keeps[at-1].from > k.from {
		at--
	}
	p.keeps = slices.Insert(p.keeps, at, k)
}

// wakeAt has the trees looked at again at a time, unless that has passed or is none.
func (p *pass) wakeAt(t events.Time) {
	if p.s.Now < t && t < quota.NoEnd && (p.wake == 0 || t < p.wake) {
		p.wake = t
	}
}
