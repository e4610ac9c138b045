package reference

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Never is the end of work with no limit, and the start of what needs its quota.
const Never events.Time = math.MaxInt64

// MostBooked is how many bookings a tree with a short backlog has, before due Workloads wait for theirs.
const MostBooked = 32

// Timing is what the rules of time know of a Workload.
type Timing struct {
	Limit  events.Duration // of its next run, or 0
	Serves bool
	Sort   Sort
	// Due is when it has waited bookAfter, and Aged when a third of that. Aged is 0 if it is due at once.
	Due, Aged events.Time
	Booking   *Booking

	// Began is when a holder's run began. It is 0 for one that has nothing to lose.
	Began events.Time
	// End is when a holder or a replacement has to end, or 0.
	End events.Time
}

// Booking is what was decided for a waiting Workload.
type Booking struct {
	Request Amounts
	Start   events.Time // 0 if it has no time
	Rank    uint64
}

// Promise is quota that a Workload is to have for a time.
type Promise struct {
	Work        *Work
	Request     Amounts
	From, Until events.Time
}

func (a Amounts) sorted() []Pair {
	return slices.SortedFunc(maps.Keys(a), func(p, q Pair) int {
		return cmp.Or(cmp.Compare(p.Flavor, q.Flavor), cmp.Compare(p.Resource, q.Resource))
	})
}

// Meets reports whether two requests have a pair in common.
func (a Amounts) Meets(b Amounts) bool {
	return slices.ContainsFunc(a.sorted(), func(p Pair) bool { return a[p] > 0 && b[p] > 0 })
}

// EndAfter returns when a Workload has to end if it starts at a time.
func (w *Work) EndAfter(start events.Time) events.Time {
	switch {
	case w.Replaces != nil || w.End != 0:
		return cmp.Or(w.End, Never)
	case w.Limit == 0 || start == Never:
		return Never
	}
	return start.Add(w.Limit)
}

// at returns what f does at a time in a node's tree, if all keep their limits and nothing starts. 0 is now.
func at[T any](s *Scheduler, n *Node, t events.Time, f func() T) T {
	var ended []*Work
	for _, queue := range n.Root().Queues() {
		for _, w := range queue.Holders {
			if (w.End != 0 && w.End <= t) || (t == Never && !w.Serves) {
				ended = append(ended, w)
			}
		}
	}
	s.reserveAt(max(t, s.Now))
	defer s.reserveAt(s.Now)
	return without(ended, f)
}

// kept is at, with the promises of that time fulfilled.
func kept[T any](s *Scheduler, n *Node, t events.Time, promises []Promise, f func() T) T {
	for _, p := range promises {
		if p.From <= max(t, s.Now) && max(t, s.Now) < p.Until {
			filler := &Work{Queue: p.Work.Queue, Usage: p.Request}
			filler.Add()
			defer filler.Remove()
		}
	}
	return at(s, n, t, f)
}

// Booked returns the booked Workloads of a node's tree.
func (n *Node) Booked() (booked []*Work) {
	for _, queue := range n.Root().Queues() {
		booked = append(booked, slices.DeleteFunc(slices.Clone(queue.Waiting), func(w *Work) bool { return w.Booking == nil })...)
	}
	return booked
}

// Binds reports whether a Workload's booking goes before another Workload.
func (w *Work) Binds(other *Work) bool {
	if other.Scavenges {
		return true
	}
	if w.Priority != other.Priority || other.Booking == nil {
		return w.Priority >= other.Priority
	}
	return cmp.Or(cmp.Compare(w.Booking.Rank, other.Booking.Rank), cmp.Compare(w.ID, other.ID)) < 0
}

// Promised returns what a Workload's booking promises. One with no time keeps what comes free.
func (w *Work) Promised() Promise {
	p := Promise{Work: w, Request: w.Booking.Request, From: w.Booking.Start, Until: Never}
	if p.From != 0 {
		p.Until = w.EndAfter(p.From)
	}
	return p
}

// entitled reports whether a queue's request of a pair is reserved for it, or is own quota that a Workload's booking may not keep.
func (s *Scheduler) entitled(queue *Node, p Pair, amount int64, booked *Work) bool {
	if queue.reserved[p] > 0 && amount <= queue.idle(p) {
		return true
	}
	if _, scope := s.Nearest(booked.Queue, Backfill); scope != nil && scope.contains(queue) {
		return false
	}
	for n := queue; n != nil && !n.contains(booked.Queue); n = n.Parent {
		if n.holds(queue, Amounts{p: amount}) {
			return true
		}
	}
	return false
}

// EntitledAt reports whether a queue will be entitled to some of a request at a time, which is 0 for now.
func (s *Scheduler) EntitledAt(t events.Time, queue *Node, request Amounts, booked *Work) bool {
	return at(s, queue, t, func() bool {
		return slices.ContainsFunc(request.sorted(), func(p Pair) bool { return s.entitled(queue, p, request[p], booked) })
	})
}

// Delays returns a Workload whose booking binds another, and would be delayed if that ran from now to its limit; or nil.
// It looks at each booking alone, so it finds only those that surely are.
func (s *Scheduler) Delays(w *Work, request Amounts) *Work {
	all := w.Queue.Booked()
	// This comes first, since a look at a later time forgets which Reservations hold while the clock is in doubt.
	yields := map[*Work][]Pair{}
	for _, b := range all {
		yields[b] = slices.DeleteFunc(b.Booking.Request.sorted(), func(p Pair) bool { return s.entitled(w.Queue, p, request[p], b) })
	}
	for _, b := range all {
		follows := slices.ContainsFunc(all, func(senior *Work) bool {
			return senior.Binds(b) && senior.Booking.Request.Meets(b.Booking.Request)
		})
		if own := w.Booking; own != nil && own.Start != 0 && own.Start <= s.Now && w.Priority == b.Priority &&
			w.EndAfter(own.Start) <= b.Booking.Start {
			continue // it is late, and keeps its turn
		}
		planned := w.Booking != nil && w.Booking.Start != 0
		if start := b.Booking.Start; !b.Binds(w) || w.EndAfter(s.Now) <= start || (start == 0 && (follows || planned)) {
			continue
		}
		for _, p := range yields[b] {
			need := b.Booking.Request[p]
			free := func() int64 { return b.Queue.available(p) }
			delayed := func() bool {
				before, after := free(), with(w.Queue, request, free)
				return after < before && after < need && (need <= before || b.Booking.Start == 0)
			}
			if at(s, b.Queue, b.Booking.Start, delayed) {
				return b
			}
		}
	}
	return nil
}

// FitsAt reports whether a queue would have a request at a time, if all kept their limits and nothing started.
func (s *Scheduler) FitsAt(queue *Node, request Amounts, t events.Time) bool {
	return at(s, queue, t, func() bool { return queue.Fits(request) })
}

// leavesPromises reports whether a request surely breaks no Reservation and none of the promises, if it is held from now on.
func (s *Scheduler) leavesPromises(w *Work, request Amounts) bool {
	var times []events.Time
	for _, p := range s.promises {
		times = append(times, p.From)
	}
	for _, r := range s.ReservationsIn(w.Queue.Root()) {
		times = append(times, s.from(r.Start))
	}
	return !slices.ContainsFunc(times, func(t events.Time) bool {
		return t < w.EndAfter(s.Now) && !kept(s, w.Queue, t, s.promises, func() bool { return w.Queue.Fits(request) })
	})
}

// Beside returns how a Workload would start now with no victims, and break no Reservation and none of some promises; or nil.
func (s *Scheduler) Beside(w *Work, promises []Promise) *Plan {
	wary := *s
	wary.heeds, wary.promises = true, promises
	return wary.Try(w, false)
}

// Earliest returns the first time at which a Workload could start, if all kept their limits and nothing else started; or Never.
// It leaves the nodes out. Unless it is to heed them, it may run into Reservations.
func (s *Scheduler) Earliest(w *Work, heed bool) events.Time {
	times := []events.Time{s.Now}
	for _, queue := range w.Queue.Root().Queues() {
		for _, h := range queue.Holders {
			times = append(times, max(h.End, s.Now))
		}
	}
	for _, r := range s.ReservationsIn(w.Queue.Root()) {
		times = append(times, max(r.Start, s.Now), r.End)
	}
	slices.Sort(times)
	for _, t := range slices.Compact(times) {
		later := *s
		later.Now, later.heeds, later.Places = t, heed, nil
		if t < w.EndAfter(t) && at(s, w.Queue, t, func() bool { return later.Try(w, false) != nil }) {
			return t
		}
	}
	return Never
}

// CouldStart reports whether a Workload would start once all but serving work has ended.
func (s *Scheduler) CouldStart(w *Work) bool {
	return at(s, w.Queue, Never, func() bool { return s.Try(w, false) != nil })
}

// Unprotected returns how a Workload would get quota if nobody had a minimum run time, or nil.
func (s *Scheduler) Unprotected(w *Work) *Plan {
	plain := *s
	plain.Policies, plain.Places = nil, nil
	return plain.Try(w, true)
}

// Anywhere returns all that a Workload asks for, in each flavor of its queue.
func (w *Work) Anywhere() Amounts {
	request := Amounts{}
	for _, podSet := range w.PodSets {
		for resource, amount := range Requests(podSet, podSet.Count) {
			for p := range w.Queue.pairs() {
				if p.Resource == resource {
					request[p] += amount
				}
			}
		}
	}
	return request
}

// Everything returns more than a Workload's tree has of each pair that it could ask for.
func (w *Work) Everything() Amounts {
	request := w.Anywhere()
	for p := range request {
		request[p] = w.Queue.Root().total(p) + 1
	}
	return request
}
