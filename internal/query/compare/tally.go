package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
)

// span is the beginning of something that happens to a Workload.
type span struct {
	job query.Ref
	// from is as the log's clock showed it, and since is steady.
	from, since events.Time
	// amounts are what it holds or else asks for, by resource.
	amounts map[string]float64
}

func (c *Comparer) span(s *ledger.State, w *ledger.Workload) span {
	amounts := map[string]float64{}
	for _, use := range w.Uses() {
		amounts[use.Resource] += use.Amount.Float()
	}
	if w := w.Addition(); !w.Charged() {
		for i, perPod := range s.Demand(w).PerPod {
			for _, q := range perPod {
				amounts[q.Resource] += float64(quota.AmountOf(q.Value).Float() * float64(w.Count(i)))
			}
		}
	}
	return span{answer.RefOf(w), s.Now, c.now, amounts}
}

// hours sums amounts over time, by resource.
type hours map[string]float64

func (h *hours) add(amounts map[string]float64, length events.Duration) {
	if *h == nil {
		*h = hours{}
	}
	for resource, amount := range amounts {
		(*h)[resource] += float64(amount * (float64(length) / float64(events.Hour)))
	}
}

func (h hours) list() []Hours {
	list := []Hours{}
	for _, resource := range slices.Sorted(maps.Keys(h)) {
		unit, size := quota.ShownUnit(resource)
		list = append(list, Hours{resource, unit, h[resource] / size})
	}
	return list
}

// tally is a Cost in the making.
type tally struct {
	count int
	hours hours
	worst []Case
}

func (t *tally) add(s span, length events.Duration, lasts bool) {
	t.count++
	t.hours.add(s.amounts, length)
	t.worst = append(t.worst, Case{s.job, s.from, seconds(length), lasts})
	slices.SortStableFunc(t.worst, func(a, b Case) int { return cmp.Compare(b.Seconds, a.Seconds) })
	t.worst = t.worst[:min(len(t.worst), maxWorst)]
}

func (t *tally) cost() Cost { return Cost{t.count, t.hours.list(), append([]Case{}, t.worst...)} }

// lengths is Gaps in the making.
type lengths struct {
	all   []events.Duration
	hours hours
}

func (l *lengths) add(s span, length events.Duration) {
	l.all = append(l.all, length)
	l.hours.add(s.amounts, length)
}

func (l *lengths) gaps() Gaps {
	gaps := Gaps{Count: len(l.all), Hours: l.hours.list()}
	if n := len(l.all); n > 0 {
		slices.Sort(l.all)
		rank := func(percent int) float64 { return seconds(l.all[(n*percent+99)/100-1]) }
		gaps.MedianSeconds, gaps.P95Seconds, gaps.LongestSeconds = rank(50), rank(95), rank(100)
	}
	return gaps
}
