package projections

import (
	"context"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
)

// maxSamples is about a chart's width in steps. Beyond it, the step doubles.
const maxSamples = 256

// samples are the state at even steps from the log's first cycle.
type samples struct {
	first events.Time
	step  events.Duration
	list  []sample
	seen  uint64 // the last cycle that was looked at
}

// sample has each ClusterQueue and cohort, and under the zero scope all together.
type sample map[scope]answer.Usage

type scope struct{ clusterQueue, cohort string }

func scopeOf(q query.Request) (scope, error) {
	if q.ClusterQueue != "" && q.Cohort != "" {
		return scope{}, query.BadRequest("give a clusterQueue or a cohort, not both")
	}
	return scope{q.ClusterQueue, q.Cohort}, nil
}

func sampleOf(s *ledger.State) sample {
	taken := sample{}
	for n, usage := range answer.UsagesOf(s) {
		switch {
		case n == nil:
			taken[scope{}] = *usage
		case !n.IsQueue():
			taken[scope{cohort: n.Name}] = *usage
		case n.Name != "":
			taken[scope{clusterQueue: n.Name}] = *usage
		}
	}
	return taken
}

// before takes the samples that are due before a cycle, of the state as it is.
func (ss *samples) before(s *ledger.State, next query.Moment) {
	if next.Sequence > ss.seen {
		ss.seen = next.Sequence
		if ss.first == 0 {
			ss.begin(s)
		}
		ss.fill(s, next.Time)
	}
}

func (ss *samples) begin(s *ledger.State) {
	ss.first = s.Steady()
	ss.step = events.Millisecond
}

func (ss *samples) fill(s *ledger.State, until events.Time) {
	if ss.first <= 0 {
		return
	}
	for events.Duration(until-ss.first)/ss.step >= maxSamples {
		ss.list = everyOther(ss.list)
		ss.step *= 2
	}
	var taken sample
	for ss.time(len(ss.list)) < until {
		if taken == nil {
			taken = sampleOf(s)
		}
		ss.list = append(ss.list, taken)
	}
}

func (ss *samples) time(i int) events.Time { return ss.first.Add(events.Duration(i) * ss.step) }

func (a *answerer) timeline(ctx context.Context, q query.Request) (t query.Timeline, err error) {
	key, err := scopeOf(q)
	if err != nil {
		return t, err
	}
	err = a.inThePast(ctx, func(p *past) error {
		p.checkpointing = true // whoever asks for this is about to move through it
		if _, err := p.seek(ctx, query.Moment{}); err != nil {
			return err
		}
		t = p.timeline(key, a.end(p.fold))
		return nil
	})
	return t, err
}

func (p *past) timeline(key scope, end events.Time) query.Timeline {
	t := query.Timeline{
		Times: []events.Time{}, Pending: []int{}, Reserving: []int{}, Blocked: []int{}, Usage: []query.Series{}, Preemptions: []int{},
	}
	if p.fold.LastCycle == 0 {
		return t
	}
	ss := p.samples // a copy, as a cycle may yet come before the end
	ss.list = slices.Clone(ss.list)
	if ss.first == 0 {
		ss.begin(p.fold.State)
	}
	stepped := p.fold.State.Stepped
	ss.fill(p.fold.State, end.Add(-stepped))
	ss.list = append(ss.list, sampleOf(p.fold.State))
	var pairs []quota.FlavorResource
	for i, taken := range ss.list {
		usage := taken[key]
		t.Times = append(t.Times, min(ss.time(i).Add(stepped), end))
		t.Pending = append(t.Pending, usage.Pending)
		t.Reserving = append(t.Reserving, usage.Reserving)
		t.Blocked = append(t.Blocked, usage.Blocked)
		for _, r := range usage.Resources {
			at, found := slices.BinarySearchFunc(pairs, r.FlavorResource, answer.FlavorResourceOrder)
			if !found {
				pairs = slices.Insert(pairs, at, r.FlavorResource)
				t.Usage = slices.Insert(t.Usage, at, query.Series{
					Flavor: r.Flavor, Resource: r.Resource, Nominal: make([]float64, len(ss.list)), Used: make([]float64, len(ss.list)),
					Lent: make([]float64, len(ss.list)),
				})
			}
			t.Usage[at].Nominal[i] = quota.Units(r.Resource, r.Nominal.Float())
			t.Usage[at].Used[i] = quota.Units(r.Resource, r.Used.Float())
			t.Usage[at].Lent[i] = quota.Units(r.Resource, r.Lent.Float())
		}
	}
	p.preemptions.mark(&t, key, stepped)
	return t
}
