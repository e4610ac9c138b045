package answer

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

const (
	// doublings of a shortfall make room for some thousands who are ahead.
	doublings = 12
	// Behind more than longLine, quota for all of them is no small change, and is not tried.
	longLine = 200
)

// flavors returns those in which more quota might help. "" leaves the choice open.
func (a *adviser) flavors() (names []string) {
	for _, choice := range admit.Choices(a.State, a.w, "") {
		if choice.Best < 0 || len(choice.Fits[choice.Best].Short()) == 0 {
			continue
		}
		for _, fit := range choice.Fits {
			if fit.Obstacle.Cause == "" && len(names) < flavorsTried {
				names = append(names, fit.Flavor)
			}
		}
		return names
	}
	return []string{""}
}

// raiseQuota adds what is still lacking at the end of each trial, as those ahead
// may take it, and then takes back what is not needed.
func (a *adviser) raiseQuota(m remedy, t *sandbox.Trial, flavor string) bool {
	in := t.Subject.KeepsQuota()
	for round := 0; !in; round++ {
		if round == doublings || !m.add(a.w.Queue.ClusterQueue, lacking(t, flavor), round) {
			return false
		}
		t, in = a.try(m)
		if t == nil {
			return false
		}
	}
	for i := len(m.raises) - 1; i >= 0; i-- {
		whole, r := m, m.raises[i]
		lowest := int64(0)
		if len(m.raises) == 1 {
			lowest = 1 // none at all was tried
		}
		m, t = a.least(int(r.by/r.step+1-lowest), t, func(steps int) remedy {
			less := whole
			less.raises = slices.Clone(whole.raises)
			less.raises[i].by = r.by%r.step + (int64(steps)+lowest)*r.step
			if less.raises[i].by == 0 {
				less.raises = slices.Delete(less.raises, i, i+1)
			}
			return less
		})
	}
	a.offer(m, t)
	return true
}

// lacking returns the needs that keep a trial's Workload out: its own, or else
// those of the head that it waits behind, or else all its own, as some are held back.
func lacking(t *sandbox.Trial, flavor string) []admit.Need {
	needs := func(w *ledger.Workload, flavor string) (short, whole []admit.Need) {
		for _, choice := range admit.Choices(t.State, w, flavor) {
			if choice.Best < 0 {
				return nil, nil
			}
			short = append(short, choice.Fits[choice.Best].Short()...)
			for _, n := range choice.Fits[choice.Best].Needs {
				whole = append(whole, admit.Need{Need: n.Need})
			}
		}
		return short, whole
	}
	short, whole := needs(t.Subject, flavor)
	if cq := t.Subject.Queue.ClusterQueue; short == nil && whole != nil && cq.Strict() {
		if head := t.State.Workloads[cq.Head]; head != nil && head.Bucket != nil && head != t.Subject {
			short, whole = needs(head, "")
		}
	}
	if short == nil {
		return whole
	}
	return short
}

// add raises quota by a multiple of what is short, and reports whether it could.
func (m *remedy) add(cq *ledger.ClusterQueue, needs []admit.Need, doublings int) bool {
	m.raises = slices.Clone(m.raises)
	for _, n := range needs {
		q, short := quotaOf(cq.Spec, n.Account.FlavorResource), n.Short().Int64()
		if q == nil || short > math.MaxInt64>>(doublings+2) {
			return false
		}
		if m.borrow &&
			(q.BorrowingLimit == nil || n.Account.Parent == nil || !new(quota.View).Fits(n.Account.Parent, n.Amount.Sub(own(n)))) {
			return false
		}
		i := slices.IndexFunc(m.raises, func(r raise) bool { return r.FlavorResource == n.Account.FlavorResource })
		if i < 0 {
			i = len(m.raises)
			m.raises = append(m.raises, raise{FlavorResource: n.Account.FlavorResource})
		}
		r := &m.raises[i]
		r.by = plus(r.by, short<<doublings)
		r.step = stepOf(r.step, short, n.Amount.Int64())
	}
	return len(needs) > 0
}

// own returns the part of a need that a queue's unlent quota covers.
func own(n admit.Need) quota.Amount { return new(quota.View).Withheld(n.Account) }

// stepOf returns what divides all amounts, so that a search of bytes takes few
// trials and ends on a round number. Small amounts are searched one by one.
func stepOf(amounts ...int64) (step int64) {
	const small = 64
	for _, n := range amounts {
		for n != 0 {
			step, n = n, step%n
		}
	}
	if step <= small {
		return 1
	}
	return step
}
