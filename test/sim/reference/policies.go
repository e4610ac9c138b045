package reference

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Policy is a valid QueuePolicy.
type Policy struct {
	Name string
	*events.QueuePolicy
}

// Section names a part of a QueuePolicy.
type Section string

// The sections.
const (
	RunTime    Section = "runTime"
	Backfill   Section = "backfill"
	Preemption Section = "preemption"
	PerUser    Section = "perUser"
	Budget     Section = "budget"
)

// Has reports whether a policy has a section.
func (p *Policy) Has(section Section) bool {
	return (section == RunTime && p.RunTime != nil) || (section == Backfill && p.Backfill != nil) ||
		(section == Preemption && p.Preemption != nil) || (section == PerUser && p.PerUser != nil) ||
		(section == Budget && p.Budget != nil)
}

// Names reports whether a policy names a queue or cohort.
func (p *Policy) Names(n *Node) bool {
	if n.Spec != nil {
		return slices.Contains(p.ClusterQueues, n.Name)
	}
	return slices.Contains(p.Cohorts, n.Name)
}

// Nearest returns the policy whose section applies to a node, and the node that it names. Both may be nil.
func (s *Scheduler) Nearest(n *Node, section Section) (*Policy, *Node) {
	for ; n != nil; n = n.Parent {
		for _, p := range s.Policies {
			if p.Has(section) && p.Names(n) {
				return p, n
			}
		}
	}
	return nil, nil
}

// Backfills reports whether a queue has backfill.
func (s *Scheduler) Backfills(queue *Node) bool {
	p, _ := s.Nearest(queue, Backfill)
	return p != nil
}

// Strict reports whether a queue's head blocks the rest.
func (s *Scheduler) Strict(queue *Node) bool { return queue.Spec.Strict && !s.Backfills(queue) }

// Limits are a job's time limits. Zero is none.
type Limits struct {
	Total  events.Duration // of all its runs
	PerRun events.Duration
}

// Left returns how long a run may last after some earlier ones, or 0.
func (l Limits) Left(ran events.Duration) events.Duration {
	left := max(l.Total-ran, events.Second)
	if l.Total == 0 || (l.PerRun != 0 && l.PerRun < left) {
		return l.PerRun
	}
	return left
}

// Past is what a job's earlier runs come to.
type Past struct {
	Ran       events.Duration
	ByDefault events.Duration // the Total that the last one had from a default, or 0
}

// withDefault leaves a job the whole default, unless it has used a part of one already.
func (p Past) withDefault(byDefault events.Duration) Limits {
	if byDefault == 0 {
		return Limits{}
	}
	left := byDefault
	if p.ByDefault != 0 {
		left = min(left, max(p.ByDefault, byDefault)-p.Ran)
	}
	return Limits{Total: p.Ran + left}
}

// LimitsIn returns the limits that a job gets in a queue, and whether it may enter with those that it declares.
func (s *Scheduler) LimitsIn(queue *Node, declared Limits, serves bool, past Past) (given Limits, allowed bool) {
	p, _ := s.Nearest(queue, RunTime)
	switch {
	case p == nil:
		return declared, true
	case declared == Limits{} && !serves:
		return past.withDefault(cmp.Or(p.RunTime.Default, p.RunTime.Max)), true
	}
	allowed = p.RunTime.Max == 0 || declared.Left(0) <= p.RunTime.Max
	if p.RunTime.Max != 0 {
		declared.PerRun = min(declared.PerRun, p.RunTime.Max)
	}
	return declared, allowed
}

// Protection returns the section that applies to a node. It is zero if there is none.
func (s *Scheduler) Protection(n *Node) events.PreemptionPolicy {
	if p, _ := s.Nearest(n, Preemption); p != nil {
		return *p.Preemption
	}
	return events.PreemptionPolicy{}
}

// MinRunTime returns for how long a queue's jobs are safe from those of a queue, or from a Reservation in a queue or cohort.
func (s *Scheduler) MinRunTime(victims, from *Node) events.Duration {
	return s.Protection(Common(victims, from)).MinRunTime
}

// Common returns the lowest node that holds two others, or nil.
func Common(a, b *Node) *Node {
	for a != nil && !a.contains(b) {
		a = a.Parent
	}
	return a
}

// Protected reports whether a holder has yet to have its minimum run time against a queue or cohort.
func (s *Scheduler) Protected(v *Work, from *Node) bool {
	least := s.MinRunTime(v.Queue, from)
	return v.Began != 0 && least != 0 && s.Now < v.Began.Add(least)
}
