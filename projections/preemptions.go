package projections

import (
	"context"
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
)

// maxPreemptions keeps the list at some tens of megabytes. Beyond it, the older half is dropped.
const maxPreemptions = 100_000

// preemptions are those of the cycles that the past has been through, in the log's order.
type preemptions struct {
	list    []*answer.Preemption
	trimmed bool
	seen    uint64 // the last cycle that was looked at
}

// watch notes the preemptions of the cycle that a fold is about to take, unless it has before.
func (ps *preemptions) watch(f *fold.Fold, sequence uint64) {
	f.Hooks.BeforeDecision = nil
	if sequence <= ps.seen {
		return
	}
	ps.seen = sequence
	f.Hooks.BeforeDecision = func(d *events.Decision) {
		p := answer.PreemptionIn(f.State, d, sequence)
		if p == nil {
			return
		}
		if len(ps.list) == maxPreemptions {
			ps.list, ps.trimmed = slices.Delete(ps.list, 0, maxPreemptions/2), true
		}
		ps.list = append(ps.list, p)
	}
}

func (a *answerer) preemptions(ctx context.Context, v query.Viewer, q query.Request) (result query.Preemptions, err error) {
	if _, err := scopeOf(q); err != nil {
		return result, err
	}
	err = a.inThePast(ctx, func(p *past) error {
		if _, err := a.seekTime(ctx, p, q.At); err != nil {
			return err
		}
		all := p.preemptions.list
		through := sort.Search(len(all), func(i int) bool { return all[i].Sequence > p.fold.LastCycle })
		stepped := p.fold.State.Stepped
		if q.At.Time != 0 {
			stepped = p.stepped
		}
		result = answer.Preemptions(all[:through], stepped, v, q)
		result.Trimmed = p.preemptions.trimmed
		return nil
	})
	return result, err
}

// mark counts each preemption of a scope at the first of a timeline's samples that shows its effect.
func (ps *preemptions) mark(t *query.Timeline, key scope, stepped events.Duration) {
	t.Preemptions = make([]int, len(t.Times))
	for i := range t.Usage {
		t.Usage[i].Preemptions = make([]int, len(t.Times))
	}
	for _, p := range ps.list {
		if !p.Concerns(key.clusterQueue, key.cohort) {
			continue
		}
		at, _ := slices.BinarySearch(t.Times, p.Time.Add(stepped))
		at = min(at, len(t.Times)-1)
		t.Preemptions[at]++
		for _, lost := range p.Lost {
			for _, series := range t.Usage {
				if series.Flavor == lost.Flavor && series.Resource == lost.Resource {
					series.Preemptions[at]++
				}
			}
		}
	}
}
