// Package plan finds the writes that make the cluster agree with the state.
//
// It compares levels, not edges, so a restart, a lost write and someone else's
// edit all heal the same way; when the two agree it returns nothing. It holds no
// policy. Every write is guarded by the live object that it was made from, so
// one that arrives late does no harm. Where a live object is ahead of the
// state, plan waits for the log.
package plan

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

// Planner plans for one state and one cache.
type Planner struct {
	State *ledger.State
	Live  *Cache
	Now   events.Time
	// Key signs the records of starts, and verifies them.
	Key jobs.Key
	// Failure returns how the last attempt at a write went wrong, or nil.
	Failure func(unit events.UID, w *Write) *Failure
	// Goes, if set, reports whether a write would be sent now. For may then leave out those after it.
	Goes func(unit events.UID, w *Write) bool
	// Wake asks for a unit to be planned again at a time.
	Wake func(unit events.UID, at events.Time)

	// Workers has, by the UID of its MultiKueueCluster, the planner of each worker
	// that is connected. Such a planner has that UID and Home set, and its units are sites.
	Workers map[events.UID]*Planner
	Worker  events.UID
	Home    *Planner

	podGroups map[events.UID]*podGroupPlan
	// These say whether and when Lead was called.
	leads    bool
	ledAt    events.Time
	ledCycle uint64
}

// Unit returns the UID under which an object's writes are planned: a job and
// its Workload go together, as their writes have an order. So does a pod with
// its pod group, which then names it among its Pods.
func (p *Planner) Unit(uid events.UID) events.UID {
	if m := p.Live.PodGroups.Member(uid); m != nil {
		uid = m.Key.UID
	}
	if o := p.State.Objects[uid]; o != nil && o.Bound != nil {
		return UnitOf(o.Bound)
	}
	return uid
}

// Concerned returns the units, or objects, whose writes may depend on a live object.
func (p *Planner) Concerned(live *Live) []events.UID {
	switch {
	case p.Home != nil:
		return p.Live.parents(live)
	case live.Kind != events.KindProvisioningConfig:
		return append(live.concerns(), p.Live.parents(live)...)
	}
	var units []events.UID
	for _, cq := range p.State.ClusterQueues {
		if len(cq.Spec.Checks) == 0 {
			continue
		}
		for _, w := range cq.Running {
			units = append(units, UnitOf(w))
		}
	}
	return units
}

// UnitOf returns a Workload's unit.
func UnitOf(w *ledger.Workload) events.UID {
	if w.Job != nil {
		return w.JobUID
	}
	return w.ObjectUID
}

// For returns a unit's writes, the most pressing first. Send one, put its reply
// in the cache, and ask again.
func (p *Planner) For(unit events.UID) []*Write {
	if p.Home != nil {
		return p.site(unit)
	}
	list := p.local(unit) // first, since a roster brings guests
	if w := p.guestWrite(unit); w != nil {
		return append([]*Write{w}, list...)
	}
	return list
}

func (p *Planner) local(unit events.UID) []*Write {
	o := p.State.Objects[unit]
	switch m := p.Live.PodGroups.Member(unit); {
	case m != nil && m.Key.UID != unit:
		return p.pod(m)
	case o == nil || p.Unit(unit) != unit:
		return nil
	case o.Job != nil && o.Job.PodGroup != nil:
		return p.podGroup(o).own
	case o.Bound != nil:
		return p.workload(o.Bound)
	case o.Job != nil:
		return p.heldJob(o)
	}
	if live := p.live(o); live != nil {
		return p.infrastructure(o, live)
	}
	return nil
}

// live returns the live object for one of the state's, or nil.
func (p *Planner) live(o *ledger.Object) *Live {
	if live := p.Live.Get(Ref{o.Kind, o.Namespace, o.Name}); live != nil && live.UID() == o.UID {
		return live
	}
	return nil
}

func (p *Planner) observer() observe.Observer {
	observer := observe.For(&p.State.Config, p.State.Format)
	observer.Key = p.Key
	return observer
}

func (p *Planner) fact(live *Live) *events.Object { return live.fact(p.observer()) }

func writes(candidates ...*Write) []*Write {
	var list []*Write
	for _, w := range candidates {
		if w != nil {
			list = append(list, w)
		}
	}
	return list
}
