package answer

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// Preemption is what is kept of one, for any viewer.
type Preemption struct {
	// Moment has a steady time.
	query.Moment
	// Lost may have a FlavorResource only once.
	Lost []quota.Use

	victim, preemptor party
	reservation       string
	rule              events.Rule
	partial           bool
	ran               events.Duration
}

// party is a job, and where in the tree it then was.
type party struct {
	job          query.Ref
	clusterQueue string
	cohorts      []string
}

func partyOf(s *ledger.State, w *ledger.Workload) (p party) {
	if w == nil {
		return p
	}
	p.job, p.clusterQueue = RefOf(w.Principal()), QueueOf(w)
	if cq := s.ClusterQueues[p.clusterQueue]; cq != nil {
		for n := cq.Parent; n != nil; n = n.Parent {
			p.cohorts = append(p.cohorts, n.Name)
		}
	}
	return p
}

// PreemptionIn returns the preemption that a decision is about to carry out, or nil. A notice is none yet.
func PreemptionIn(s *ledger.State, d *events.Decision, sequence uint64) *Preemption {
	if d.Evict == nil && d.Shrink == nil {
		return nil
	}
	w := s.Workloads[d.Workload]
	if w == nil || !w.Charged() {
		return nil
	}
	var p Preemption
	var by events.WorkloadID
	var kept []int32
	switch {
	case d.Evict != nil && d.Evict.Reason == events.EvictedPreempted:
		by, p.rule, p.reservation = d.Evict.By, d.Evict.Rule, d.Evict.Reservation
	case d.Shrink != nil && d.Shrink.Outcome == "" && d.Shrink.StopAt == 0 && !w.AwaitsShrink():
		by, p.rule, kept = d.Shrink.By, d.Shrink.Rule, d.Shrink.Counts
	case d.Shrink != nil && d.Shrink.Outcome == events.ShrinkBegun && w.AwaitsShrink():
		by, p.rule, kept = w.Shrink().By, w.Shrink().Rule, w.Shrink().Counts
	default:
		return nil
	}
	var lost totals
	lost.add(w.Uses()...)
	p.partial = kept != nil
	if p.partial {
		for _, use := range w.ChargeAt(kept).Uses {
			lost.add(quota.Use{FlavorResource: use.FlavorResource, Amount: use.Amount.Negated()})
		}
	}
	p.Lost = slices.DeleteFunc(lost, func(use quota.Use) bool { return use.Amount.Positive() == quota.Amount{} })
	p.Moment = query.Moment{Time: s.Steady(), Sequence: sequence}
	p.victim, p.preemptor = partyOf(s, w), partyOf(s, s.Workloads[by])
	if w.Admitted().True {
		p.ran = max(events.Duration(s.Now-w.Admitted().Since), 0)
	}
	return &p
}

// Concerns reports whether the victim or the preemptor was in a ClusterQueue and a cohort. An empty name is any.
func (p *Preemption) Concerns(clusterQueue, cohort string) bool {
	within := func(x *party) bool {
		return selects(clusterQueue, x.clusterQueue) && (cohort == "" || slices.Contains(x.cohorts, cohort))
	}
	return within(&p.victim) || within(&p.preemptor)
}

// Preemptions answers from those up to the request's moment, in the log's order. stepped turns their times into the present clock's.
func Preemptions(all []*Preemption, stepped events.Duration, v query.Viewer, q query.Request) query.Preemptions {
	m := query.NewMatcher(q.Match)
	sees := func(x *party) bool { return x.job.Name != "" && v.Sees(x.job.Namespace) }
	matches := func(x *party) bool { return sees(x) && m.Matches(x.job) }
	named := func(x *party) *query.Ref {
		if sees(x) {
			return &x.job
		}
		return nil
	}
	list := query.Preemptions{Items: []query.Preemption{}}
	for _, p := range slices.Backward(all) {
		if !p.Concerns(q.ClusterQueue, q.Cohort) || (q.Match != "" && !matches(&p.victim) && !matches(&p.preemptor)) {
			continue
		}
		list.Total++
		if list.Total <= q.Offset || (q.Limit > 0 && len(list.Items) == q.Limit) {
			continue
		}
		list.Items = append(list.Items, query.Preemption{
			Moment: query.Moment{Time: p.Time.Add(stepped), Sequence: p.Sequence},
			Job: named(
				&p.victim,
			),
			ClusterQueue:   p.victim.clusterQueue,
			By:             named(&p.preemptor),
			ByClusterQueue: p.preemptor.clusterQueue,
			Reservation:    p.reservation,
			Rule:           p.rule,
			Quota:          amounts(p.Lost),
			Partial:        p.partial,
			RunSeconds:     int64(p.ran / events.Second),
		})
	}
	return list
}
