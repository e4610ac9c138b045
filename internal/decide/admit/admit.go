// Package admit chooses which Workloads get quota, in which flavors, and at
// whose expense.
//
// One [Run] is a pass over the waiting requests of a cohort tree:
//
//  1. The quota claims of preemptors are checked, and fulfilled if their victims
//     have stopped (quotaclaims.go). Victims that are no longer needed are spared (notices.go),
//     and Reservations get theirs (reservations.go).
//     Then the bookings are checked (book.go). What they keep binds all that follows (keep.go).
//  2. Each ClusterQueue tries its buckets in order (queue.go), and proposes the
//     first request that it finds flavors for (propose.go, assign.go). Package
//     preempt chooses any victims, and package topology any nodes. With backfill, the first that
//     lack quota keep some from those behind them (provisional.go).
//  3. The proposals compete up the tree (tournament.go). The winner is admitted, or
//     claims its quota and has its victims evicted. Then its queue proposes again.
//  4. If nobody could act, the reasons are recorded (reasons.go).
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
	p := &pass{
		s:                s,
		cycle:            c,
		cache:            cache,
		began:            c.Used(),
		finder:           preempt.Finder{State: s},
		afterPreemptions: quota.View{Basis: quota.AfterPreemptions},
	}
	p.scratch.Basis = quota.AfterPreemptions
	top := p.buildTournament(roots)
	p.noticed = noticedIn(s, roots)
	p.reviewClaims()
	if !p.acted {
		p.loadKeeps(roots...)
		p.spareUnneeded()
	}
	for _, root := range roots {
		if !p.acted {
			p.preemptForReservations(root)
			p.wakeAtNextEnd(root)
		}
	}
	if !p.acted {
		p.reviewBookings(roots)
	}
	if !p.acted {
		p.compete(top)
	}
	if !p.acted {
		p.spareUnclaimed()
	}
	if !p.acted {
		p.record()
	}
	p.wakeAt(p.finder.NextUnprotected())
	result := Result{Again: p.acted || c.Full(), Wake: p.wake}
	if p.spent() {
		result.Wake = s.Now
	}
	return result
}

// spent reports whether the pass has used up its Turn. That is never so under
// blockAdmission, where all trees compete at once.
func (p *pass) spent() bool {
	fillsCycle := p.served > 0 && p.cycle.Used()-p.began >= turnShare
	return (p.served >= Turn || fillsCycle) && !p.s.OneAtATime()
}

// pass goes once through the waiting Workloads.
type pass struct {
	s      *ledger.State
	cycle  Cycle
	cache  *FitCache
	finder preempt.Finder
	// Neither view supposes anything.
	current, afterPreemptions quota.View
	scratch                   quota.View // for the tournament

	queues    []*queueState
	claimants []*ledger.Workload
	held      heldQuota
	waits     []wait

	// noticed have been under notice since the pass began. inReservations are those whom a Reservation counts on.
	noticed        []*ledger.Workload
	inReservations map[*ledger.Workload]bool

	// keeps are in the order of their times. otherPlaces is nil until bookedPlaces fills it.
	keeps, otherPlaces []*keep
	// shorter is the longest limit with which the last request might have fared better, or 0.
	shorter events.Duration
	wake    events.Time
	// These are scratch space for a taker.
	later         quota.View
	keepsOfNeed   []*keep
	listedVictims map[*ledger.Workload]bool

	// epoch rises whenever proposals may have gone stale.
	epoch  int
	acted  bool
	served int // how many were admitted or given a claim
	began  int // the cycle's Used when the pass began
	// awaitsPodsReady means that a Workload waits only for others' pods. Those after it
	// must not preempt, as they would count on the quota that it is to get.
	awaitsPodsReady bool
}

// compete has the winner of the tournament act, until nobody is left. Once the
// turn is spent, a queue that has had none of it may still take one Workload
// within its own quota, so that it does not wait for a neighbour's backlog.
func (p *pass) compete(top *contender) {
	p.pickAll(top)
	for top.best != nil && !p.cycle.Full() {
		q := top.best
		switch proposed := q.proposal; {
		case q.epoch != p.epoch: // only the winner is checked again: the others can only have got worse
			p.proposeNext(q)
		case p.spent() && proposed.reason == nil && (q.served || proposed.level > 0 || proposed.scavenges):
			q.proposal = nil
		case p.act(q):
			p.proposeNext(q)
		default:
			return
		}
		for e := q.contender; e != nil; e = e.parent {
			p.pickBest(e)
		}
	}
}

// act carries out a queue's proposal, and reports whether the pass can go on.
func (p *pass) act(q *queueState) bool {
	proposed := q.proposal
	p.epoch++
	p.cycle.Consider(proposed.w)
	// When a booking begins or ends, its Workload changes buckets and the others' keeps are stale.
	booked, endBy := proposed.w.Booking() != nil || passesOwnBooking(proposed.w), p.endByFor(proposed)
	switch {
	case proposed.books != nil:
		p.decide(events.Decision{Workload: proposed.w.ID, Book: proposed.books})
		return false
	case proposed.reason != nil:
		p.held.add(proposed)
		p.refuse(q, proposed.reason, nil, 0)
	case p.s.Config.Observing && (proposed.claims || !p.s.Blocked()):
		p.leaveToKueue(q)
	case proposed.claims && p.failsToStart(proposed):
		return false
	case proposed.claims:
		p.serve(q)
		order := p.s.OrderVersion
		tookOver := p.claim(proposed)
		p.setEndBy(proposed.w, endBy)
		if tookOver || booked {
			return false // the losers are back in buckets that the queues may lack
		}
		if p.s.OrderVersion != order {
			return false // something was learned from the victims' runs
		}
		p.candidateLeft(q)
		q.blockIfStrict(proposed.w)
	case p.s.Blocked():
		p.awaitsPodsReady = true
		p.refuse(q, &events.Reason{Cause: events.WaitPodsReady, ClusterQueue: q.cq.Name}, nil, 0)
	default:
		p.serve(q)
		if !p.growInPlace(proposed) {
			p.admit(proposed.w, proposed.admission)
			p.setEndBy(proposed.w, endBy)
		}
		if booked {
			return false
		}
		p.candidateLeft(q)
		if p.s.ByUsage(q.cq) {
			q.candidates.Rebuild()
		}
		return !p.s.OneAtATime()
	}
	return true
}

func (p *pass) serve(q *queueState) {
	p.served++
	q.served = true
}

func (p *pass) admit(w *ledger.Workload, admission *events.Admission) {
	p.sampleEntry(w, admission)
	p.decide(events.Decision{Workload: w.ID, Reserve: admission})
	if len(p.s.Checks(w)) == 0 {
		p.decide(events.Decision{Workload: w.ID, Admit: &events.Step{}})
	}
}

func (p *pass) sampleEntry(w *ledger.Workload, admission *events.Admission) {
	if sample := fairshare.Entry(p.s, w.Queue, &events.Admission{PodSets: w.AddedBy(admission.PodSets)}); sample != nil {
		p.decide(*sample)
	}
}

// decide makes a decision that changes usage.
func (p *pass) decide(d events.Decision) {
	p.cycle.Decide(d)
	p.acted = true
	p.held.fresh = false
	p.finder.Forget()
}
