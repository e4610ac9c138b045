package sim

import (
	"maps"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/test/sim/reference"
)

// A booked job starts by its time. Each booking is followed until it ends, and only what is listed
// here excuses a later start. Result.Seen counts how often each excuse was needed.

// promise is a booking that has a time.
type promise struct {
	start events.Time
	// excuse is the first thing since the booking that may put it off.
	excuse string
	terms  terms
	// others has the tree's holders and booked Workloads, as they were last seen.
	others map[events.WorkloadID]standing
}

// terms are what an administrator, or the nodes, can change under a booking.
type terms struct {
	config       events.Config
	flavors      map[string]*events.Flavor
	nodes        []nodeTerms
	reservations []events.Reservation
	machines     []*events.Object
	taken        [][]events.Quantity
}

type nodeTerms struct {
	name, parent, backfill string
	groups                 []events.ResourceGroup
	spec                   *events.ClusterQueue
	active                 bool
}

type standing struct {
	priority int64
	limit    events.Duration
	podSets  []events.PodSet
	end      events.Time
	holds    bool
}

func (m *model) termsOf(s *ledger.State, root *reference.Node) terms {
	t := terms{config: s.Config, flavors: m.Flavors}
	for nodes := []*reference.Node{root}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
		n := nodes[0]
		entry := nodeTerms{name: n.Name, groups: n.Groups, spec: n.Spec, active: n.Active}
		if n.Parent != nil {
			entry.parent = n.Parent.Name
		}
		if _, scope := m.Nearest(n, reference.Backfill); scope != nil {
			entry.backfill = scope.Name
		}
		t.nodes = append(t.nodes, entry)
	}
	for _, o := range s.All(events.KindReservation, "") {
		if m.verdicts[o.Name] == "InForce" || m.verdicts[o.Name] == "Ended" {
			t.reservations = append(t.reservations, *o.Reservation)
		}
	}
	for _, o := range slices.Concat(s.All(events.KindTopology, ""), s.All(events.KindNode, "")) {
		t.machines = append(t.machines, o.Object)
	}
	for _, o := range s.All(events.KindNodeLoad, "") {
		if len(o.Load.Taken) > 0 {
			t.taken = append(t.taken, o.Load.Taken)
		}
	}
	return t
}

func (p *promise) excuseBy(what string) {
	if p.excuse == "" {
		p.excuse = what
	}
}

// followPromises sees each decision about a Workload.
func (a *audit) followPromises(w *ledger.Workload, d *events.Decision) {
	if len(a.promises) == 0 && d.Book == nil {
		return
	}
	s := a.fold.State
	m := a.reviewPromises()
	work, p := m.works[w.ID], a.promises[w.ID]
	putOff := p != nil && (d.Unbook != nil || (d.Book != nil && (d.Book.Start == 0 || d.Book.Start > p.start)))
	switch {
	case putOff:
		a.breakPromise(w, "is put off")
		a.excuseJuniors(m, work, "a booking before it is put off")
	case p != nil && (d.Reserve != nil || d.Preempt != nil) && s.Now > p.start && p.excuse != "":
		a.breakPromise(w, "starts late")
	case p != nil && d.Reserve != nil && p.excuse == "" && s.Now <= p.start:
		a.seen["start by the booked time"]++
	}
	if work.Booking != nil && (d.Reserve != nil || d.Preempt != nil) {
		if start := work.Booking.Start; start != 0 && s.Now > start {
			a.excuseJuniors(m, work, "a job that is booked before it starts late")
			for _, b := range work.Queue.Booked() {
				if p := a.promises[b.ID]; p != nil && b.Priority == work.Priority && work.EndAfter(start) <= p.start &&
					m.standsOn(b, work.Booking.Request, work.EndAfter(s.Now)) {
					p.excuseBy("a job that is booked before it starts late")
				}
			}
		}
		if d.Preempt != nil || len(work.Queue.Spec.Checks) > 0 {
			a.excuseJuniors(m, work, "a job that is booked before it waits for checks or victims")
		}
		delete(a.promises, w.ID)
	}
	// The claimant then takes other quota than its victim's, which is its right if it need not give way.
	if by := claimantOf(s, w); by != nil && (d.Spare != nil || (d.Shrink != nil && d.Shrink.Outcome != events.ShrinkBegun)) {
		claimant := m.works[by.ID]
		a.excuseFor(m, claimant, usageOf(claimant, &by.QuotaClaim().Admission), 0, reference.Never)
	}
	if d.Relocate != nil && ledger.Delayed(w.Admission()) {
		a.excuseAll("a job is placed after its nodes were provisioned")
	}
	if d.Adopt != nil || d.Readopt != nil || d.Recover != nil {
		a.excuseAll("work is adopted")
	}
	if d.Book == nil {
		return
	}
	promised := modelOf(s, true) // a booking is planned without the victims that are stopping
	promised.Now = s.Now
	a.excuseFor(promised, promised.works[w.ID], usageOf(work, &d.Book.Admission), d.Book.Start, reference.Never)
	if d.Book.Start != 0 {
		a.promises[w.ID] = &promise{start: d.Book.Start, terms: m.termsOf(s, work.Queue.Root()), others: map[events.WorkloadID]standing{}}
		a.promises[w.ID].follow(m, work)
	}
}

// claimantOf returns the Workload for whose claim another is under notice, or nil.
func claimantOf(s *ledger.State, v *ledger.Workload) *ledger.Workload {
	by := s.Workloads[v.ClaimedBy()]
	if v.AwaitsShrink() {
		by = s.Workloads[v.Shrink().By]
	}
	if by == nil || by.QuotaClaim() == nil {
		return nil
	}
	return by
}

func (a *audit) breakPromise(w *ledger.Workload, how string) {
	p := a.promises[w.ID]
	if p.excuse == "" {
		a.fail("%s was booked for %s, and %s with no excuse", w.Name, p.start.Std().Format("15:04:05.000"), how)
	}
	a.seen["excuse a booking: "+p.excuse]++
	delete(a.promises, w.ID)
}

func (a *audit) excuseAll(what string) {
	for _, p := range a.promises {
		p.excuseBy(what)
	}
}

func (a *audit) excuseJuniors(m *model, senior *reference.Work, what string) {
	for _, b := range senior.Queue.Booked() {
		if p := a.promises[b.ID]; p != nil && senior.Binds(b) && m.standsOn(b, senior.Booking.Request, reference.Never) {
			p.excuseBy(what)
		}
	}
}

// standsOn reports whether a booking, or one before it, needs some of a request before that ends.
func (m *model) standsOn(booked *reference.Work, request reference.Amounts, end events.Time) bool {
	return slices.ContainsFunc(booked.Queue.Booked(), func(b *reference.Work) bool {
		return (b == booked || b.Binds(booked)) && b.Booking.Start < end && (m.sharesNodes || b.Booking.Request.Meets(request))
	})
}

// excuseFor sees quota go to a Workload, or be booked for it, that need not give way to some bookings.
func (a *audit) excuseFor(m *model, work *reference.Work, request reference.Amounts, from, end events.Time) {
	for id, p := range a.promises {
		b := m.works[id]
		switch {
		case b == work || b == nil || b.Booking == nil || !m.standsOn(b, request, end):
		case b.Queue.Root() != work.Queue.Root():
			if m.sharesNodes {
				p.excuseBy("another tree takes nodes")
			}
		case work.Priority > b.Priority:
			p.excuseBy("a higher priority goes first")
		case m.EntitledAt(from, work.Queue, request, b):
			p.excuseBy("a queue takes its own quota")
		}
	}
}

// reviewPromises looks for what has happened beside the decisions, and returns the model.
func (a *audit) reviewPromises() *model {
	s := a.fold.State
	m := modelOf(s, false)
	m.Now = s.Now // limits go by this, also while it is in doubt
	for id, p := range a.promises {
		work := m.works[id]
		if work == nil || work.Booking == nil {
			delete(a.promises, id) // it has left its queue
			continue
		}
		if p.excuse != "" {
			continue
		}
		switch {
		case !slices.Contains(work.Queue.Waiting, work):
			p.excuseBy("its queue no longer lets it in")
		case work.Scavenges:
			p.excuseBy("its queue's budget is spent")
		case !reflect.DeepEqual(p.terms, m.termsOf(s, work.Queue.Root())):
			p.excuseBy("queues, policies or nodes change")
		case s.Doubted != 0:
			p.excuseBy("a clock is set")
		case s.Blocked() && s.Now >= p.start:
			p.excuseBy("blockAdmission blocks")
		case s.Now >= p.start && podsLinger(s):
			p.excuseBy("pods are slow to leave their nodes")
		case s.Now >= p.start && shrinksIn(s, m, work.Queue.Root()):
			p.excuseBy("a job is slow to stop")
		case s.Now >= p.start && sharesPool(s, s.Workloads[id]):
			p.excuseBy("another flavor's pods are in its pool of nodes")
		}
		p.follow(m, work)
	}
	return m
}

// shrinksIn reports whether a victim in a tree has yet to give up pods that it should.
func shrinksIn(s *ledger.State, m *model, root *reference.Node) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Workloads)), func(v *ledger.Workload) bool {
		return v.Charged() && v.Shrinking() && !v.AwaitsShrink() && m.works[v.ID].Queue.Root() == root
	})
}

// sharesPool reports whether a booking is for a domain above the hostname, in which work of another flavor is placed.
// Each flavor keeps its own account of such a domain, so the booking does not know of that work.
func sharesPool(s *ledger.State, booked *ledger.Workload) bool {
	places, _ := s.PlacesOf(booked, &booked.Booking().Admission)
	return slices.ContainsFunc(s.TopologyAssigned(), func(w *ledger.Workload) bool {
		return slices.ContainsFunc(w.DomainAssignments(), func(held nodes.DomainAssignment) bool {
			return slices.ContainsFunc(places, func(d nodes.DomainAssignment) bool {
				return d.Path() == held.Path() && d.LeafUsage != held.LeafUsage
			})
		})
	})
}

// podsLinger reports whether placed pods are on nodes that they have no place on any more.
func podsLinger(s *ledger.State) bool {
	return slices.ContainsFunc(s.All(events.KindNodeLoad, ""), func(o *ledger.Object) bool {
		return slices.ContainsFunc(o.Load.PodSets, func(p events.PodSetOnNode) bool {
			owns := func(w *ledger.Workload) bool {
				return w.KeepsQuota() && w.Namespace == p.Namespace && ledger.NameStem(w.Name) == ledger.NameStem(p.Workload)
			}
			return p.Terminating > 0 || !slices.ContainsFunc(slices.Collect(maps.Values(s.Workloads)), owns)
		})
	})
}

// follow excuses a promise if somebody does not keep their limit, or if a booked job is edited.
func (p *promise) follow(m *model, booked *reference.Work) {
	for id, work := range m.works {
		if work.Queue == nil || (work.Queue.Root() != booked.Queue.Root() && !m.sharesNodes) {
			continue
		}
		holds := slices.Contains(work.Queue.Holders, work)
		if !holds && work.Booking == nil && work != booked {
			delete(p.others, id)
			continue
		}
		now := standing{work.Priority, work.Limit, work.PodSets, work.EndAfter(reference.Never), holds}
		before, known := p.others[id]
		p.others[id] = now
		switch {
		case holds && now.end < m.Now+1:
			p.excuseBy("a job holds quota past its limit")
		case holds && work.Evicted && m.Now >= p.start:
			p.excuseBy("a job is slow to stop")
		case !known || holds != before.holds:
		case holds && now.end > before.end:
			p.excuseBy("a limit is raised")
		case !holds && !reflect.DeepEqual(now, before):
			p.excuseBy("a booked job is edited")
		}
	}
}

// checkPromisesAt comes after a cycle.
func (a *audit) checkPromisesAt(now events.Time) {
	for _, id := range slices.Sorted(maps.Keys(a.delayed)) {
		if w := a.fold.State.Workloads[id]; w != nil && w.Bucket != nil {
			a.fail("%s has got quota that is booked for %s, and may not end in time", a.delayed[id].by, w.Name)
		}
	}
	clear(a.delayed)
	if len(a.promises) == 0 {
		return
	}
	a.reviewPromises()
	for _, id := range slices.Sorted(maps.Keys(a.promises)) {
		if p := a.promises[id]; now >= p.start && p.excuse == "" {
			a.breakPromise(a.fold.State.Workloads[id], "still waits")
		}
	}
}

// checkBook wants a booking to fit at its time, and a tree's only one to get the earliest that the limits allow.
func (a *audit) checkBook(w *ledger.Workload, b *events.Booking) {
	s := a.fold.State
	m := modelOf(s, true)
	work := m.works[w.ID]
	if work.Queue == nil || !slices.Contains(work.Queue.Waiting, work) || !m.Backfills(work.Queue) {
		a.fail("%s is booked, but does not wait in a queue with backfill", w.Name)
	}
	request := a.checkCharges(work, &b.Admission)
	if b.Start == 0 {
		a.seen["book with no time"]++
	} else if !m.FitsAt(work.Queue, request, b.Start) {
		a.fail("%s is booked for a time at which it would not fit", w.Name)
	}
	others := slices.ContainsFunc(work.Queue.Booked(), func(other *reference.Work) bool { return other != work })
	for _, other := range s.Workloads { // it holds its quota for longer than the model says
		others = others || other.UnderNotice()
	}
	if others || work.Replaces != nil || a.racked || s.Doubted != 0 || (len(work.PodSets) > 1 && len(a.traits.flavors) > 1) {
		return
	}
	a.seen["book the earliest start"]++
	if earliest := m.Earliest(work, true); earliest != reference.Never && (b.Start == 0 || b.Start > earliest) {
		a.fail("%s is booked for %d, though the limits allow %d", w.Name, b.Start, earliest)
	}
}

// checkBooked wants a booking in each idle queue that has a job which has waited bookAfter, and could ever start.
func (w *world) checkBooked(s *ledger.State) {
	if w.racked || s.Blocked() {
		return
	}
	m := w.idleModel(s, true)
	for _, name := range slices.Sorted(maps.Keys(m.queues)) {
		queue := m.queues[name]
		for _, work := range queue.Waiting {
			covered := func(b *reference.Work) bool { return b.Booking != nil && b.Priority >= work.Priority }
			switch {
			case work.Booking != nil && !m.Backfills(queue):
				w.fail("Workload %d stays booked in a queue without backfill", work.ID)
			case work.Scavenges:
			case !m.due(work) || work.Gated || work.Unborn || work.Replaces != nil || len(m.ReservationsIn(queue.Root())) > 0:
			case slices.ContainsFunc(queue.Waiting, covered):
				w.seen["wait with a booking, or behind one"]++
			case m.CouldStart(work) && (len(work.PodSets) == 1 || len(w.traits.flavors) == 1):
				w.fail("Workload %d has waited bookAfter and could start some time, but nobody is booked in %s", work.ID, name)
			}
		}
	}
}
