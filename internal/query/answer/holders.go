package answer

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// Beyond these, holders are summed by queue, and then queues into one total.
const namedHolders, namedQueues = 10, 10

// holding is what a Workload holds or claims of what is sought.
type holding struct {
	w     *ledger.Workload
	queue string
	uses  []quota.Use
	size  float64 // as a part of the needs
}

// holders lists who has the quota in a queue's tree.
func (r Reader) holders(own *ledger.ClusterQueue, needs []preempt.Need) []query.Holder {
	var holdings []holding
	for cq := range ledger.QueuesIn(own.Root) {
		for _, w := range slices.Concat(cq.Running, cq.Stopping, cq.Claimants) {
			h := holding{w: w, queue: cq.Name}
			_, uses := w.Usage()
			for _, u := range uses {
				if i := sought(needs, u); i >= 0 {
					h.uses = append(h.uses, u)
					h.size += u.Amount.Float() / needs[i].Amount.Float()
				}
			}
			if h.uses != nil {
				holdings = append(holdings, h)
			}
		}
	}
	slices.SortFunc(holdings, largestFirst)
	return r.nameOrSum(holdings)
}

// sought returns the index of the need that a use takes from, or -1.
func sought(needs []preempt.Need, u quota.Use) int {
	return slices.IndexFunc(needs, func(n preempt.Need) bool {
		return n.Account.FlavorResource == u.FlavorResource && u.Amount != (quota.Amount{})
	})
}

func largestFirst(a, b holding) int {
	return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.w.ID, b.w.ID))
}

// victims lists those whom a claim waits for.
func (r Reader) victims(w *ledger.Workload) []query.Holder {
	var holdings []holding
	for v := range r.State.Awaited(w) {
		holdings = append(holdings, holding{w: v, queue: QueueOf(v), uses: v.Uses()})
	}
	for _, id := range w.QuotaClaim().Shrinks {
		if v := r.State.Workloads[id]; v != nil && v.Shrinking() && v.Charged() && v.ClaimedBy() != w.ID {
			holdings = append(holdings, holding{w: v, queue: QueueOf(v), uses: v.Uses()})
		}
	}
	return r.nameOrSum(holdings)
}

// nameOrSum names the first holders that the viewer may see, and sums up the others by ClusterQueue.
func (r Reader) nameOrSum(holdings []holding) (holders []query.Holder) {
	type total struct {
		queue     string
		workloads int
		uses      totals
	}
	var rest []total
	d := r.Describer()
	for _, h := range holdings {
		if len(holders) < namedHolders && r.Viewer.Sees(h.w.Namespace) {
			status, _ := d.Status(h.w)
			holders = append(holders, query.Holder{
				Job: new(
					RefOf(h.w),
				),
				Workloads:    1,
				ClusterQueue: h.queue,
				Quota:        amounts(h.uses),
				Priority:     h.w.Priority,
				Boost:        h.w.Boost(),
				Status:       status,
				EndsBy:       endsBy(h.w),
			})
			continue
		}
		i := slices.IndexFunc(rest, func(t total) bool { return t.queue == h.queue || t.queue == "" })
		if i < 0 {
			i = len(rest)
			rest = append(rest, total{})
			if i < namedQueues {
				rest[i].queue = h.queue
			}
		}
		rest[i].workloads++
		rest[i].uses.add(h.uses...)
	}
	for _, t := range rest {
		holders = append(holders, query.Holder{Workloads: t.workloads, ClusterQueue: t.queue, Quota: amounts(t.uses)})
	}
	return holders
}

func endsBy(w *ledger.Workload) events.Time {
	if !w.ShouldRun() {
		return 0
	}
	return w.TimeLimit()
}
