// Package admit chooses which Workloads get quota, in which flavors, and at
// whose expense.
//
// It reads the state and changes it only through its Cycle, so a follower that
// applies the same decisions reaches the same state.
package admit

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/fairshare"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Cycle takes decisions, and evolves the state by each at once.
type Cycle interface {
	Decide(events.Decision)
	// Consider says that what follows is about one Workload, or about none, in case it fails.
	Consider(*ledger.Workload)
	Full() bool
	// Used is the share of the cycle's room that is taken, in hundredths.
	Used() int
}

// Turn is how many of a tree's Workloads act in strict order before others get
// a chance. It is a few milliseconds' work, and well worth a cycle's fsync.
const Turn = 256

// turnShare ends a turn of Workloads that have many victims or pod sets, before it fills the cycle.
const turnShare = 40

// Result says when the trees of a Run need another, if nothing changes in them first.
type Result struct {
	// Again means as soon as the cycle allows.
	Again bool
	// Wake, unless it is 0, is the time. The state's present time means the next
	// cycle: the trees have used up their Turn, and get no other in this one.
	Wake events.Time
}

// Run admits and preempts in some trees, whose Workloads all compete. If there
// is nothing to do, it records why.
//
// After doing anything it asks to be run again. Reasons are thus
// recorded only for the usage that remains, and a bucket that failed early gets
// another try, which may succeed: with less quota free, its first pod set may
// take another flavor and leave room for the second.
func Run(s *ledger.State, roots []*quota.Node, c Cycle, cache *FitCache) Result {
	p := &pass{s: s, cycle: c, cache: cache, began: c.Used(), finder: preempt.Finder{State: s}, promised: quota.View{Basis: quota.AfterPreemptions}}
	p.scratch.Basis = quota.AfterPreemptions
	top := p.enter(roots)
	p.reviewClaims()
	if !p.acted {
		p.compete(top)
	}
	if !p.acted {
		p.record()
	}
	result := Result{Again: p.acted || c.Full()}
	if p.spent() {
		result.Wake = s.Now
	}
	return result
}

// spent is never true under blockAdmission, where all trees compete at once.
func (p *pass) spent() bool {
	return (p.served >= Turn || p.served > 0 && p.cycle.Used()-p.began >= turnShare) && !p.s.OneAtATime()
}

// pass goes once through the waiting Workloads.
type pass struct {
	s      *ledger.State
	cycle  Cycle
	cache  *FitCache
	finder preempt.Finder
	// Neither view supposes anything.
	present, promised quota.View
	scratch           quota.View // for the tournament

	seats     []*seat
	claimants []*ledger.Workload
	holds     holds
	waits     []wait

	// epoch rises whenever nominees may have gone stale.
	epoch  int
	acted  bool
	served int // how many were admitted or given a claim
	began  int // what was Used before
	// gated means that a Workload waits only for others' pods. Those after it
	// must not preempt, as they would count on the quota that it is to get.
	gated bool
}

// compete has the winner of the tournament act, until nobody is left. Once the
// turn is spent, a queue that has had none of it may still take one Workload
// within its own quota, so that it does not wait for a neighbour's backlog.
func (p *pass) compete(top *entrant) {
	p.judgeAll(top)
	for top.best != nil && !p.cycle.Full() {
		seat := top.best
		switch n := seat.nominee; {
		case seat.epoch != p.epoch: // only the winner is checked again: the others can only have got worse
			p.nominateNext(seat)
		case p.spent() && n.reason == nil && (seat.served || n.level > 0):
			seat.nominee = nil
		case p.act(seat):
			p.nominateNext(seat)
		default:
			return
		}
		for e := seat.entrant; e != nil; e = e.parent {
			p.judge(e)
		}
	}
}

// act carries out a seat's nomination, and reports whether the pass can go on.
func (p *pass) act(seat *seat) bool {
	n := seat.nominee
	p.epoch++
	p.cycle.Consider(n.w)
	switch {
	case n.reason != nil:
		p.holds.add(n)
		p.refuse(seat, n.reason, nil)
	case n.claims && p.failsToStart(n):
		return false
	case n.claims:
		p.serve(seat)
		if tookOver := p.claim(n); tookOver {
			return false // the losers are back in buckets that the seats may lack
		}
		seat.moved()
		if seat.cq.Spec.Strict {
			seat.blocker = n.w
		}
	case p.s.Blocked():
		p.gated = true
		p.refuse(seat, &events.Reason{Cause: events.WaitPodsReady, ClusterQueue: seat.cq.Name}, nil)
	default:
		p.serve(seat)
		p.admit(n.w, n.reserve)
		seat.moved()
		if p.s.ByUsage(seat.cq) {
			seat.buckets.Rebuild()
		}
		return !p.s.OneAtATime()
	}
	return true
}

func (p *pass) serve(seat *seat) { p.served, seat.served = p.served+1, true }

func (p *pass) admit(w *ledger.Workload, reserve *events.Admission) {
	if sample := fairshare.Entry(p.s, w.Queue, reserve); sample != nil {
		p.decide(*sample)
	}
	p.decide(events.Decision{Workload: w.ID, Reserve: reserve})
	if len(p.s.Checks(w)) == 0 {
		p.decide(events.Decision{Workload: w.ID, Admit: &events.Step{}})
	}
}

// decide makes a decision that changes usage.
func (p *pass) decide(d events.Decision) {
	p.cycle.Decide(d)
	p.acted, p.holds.current = true, false
	p.finder.Forget()
}
