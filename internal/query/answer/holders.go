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

// stake is what a Workload holds or claims of what is sought.
type stake struct {
	w     *ledger.Workload
	queue string
	uses  []quota.Use
	size  float64 // as a part of the needs
}

// holders lists who has the quota in a queue's tree.
func (r Reader) holders(own *ledger.ClusterQueue, needs []preempt.Need) []query.Holder {
	var stakes []stake
	for cq := range ledger.QueuesIn(own.Root) {
		for _, w := range slices.Concat(cq.Running, cq.Stopping, cq.Claimants) {
			s := stake{w: w, queue: cq.Name}
			_, uses := w.Usage()
			for _, u := range uses {
				if i := slices.IndexFunc(needs, func(n preempt.Need) bool { return n.Account.FlavorResource == u.FlavorResource }); i >= 0 && u.Amount != (quota.Amount{}) {
					s.uses, s.size = append(s.uses, u), s.size+u.Amount.Float()/needs[i].Amount.Float()
				}
			}
			if s.uses != nil {
				stakes = append(stakes, s)
			}
		}
	}
	slices.SortFunc(stakes, largestFirst)
	return r.name(stakes)
}

func largestFirst(a, b stake) int {
	return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.w.ID, b.w.ID))
}

// victims lists those whom a claim waits for.
func (r Reader) victims(w *ledger.Workload) []query.Holder {
	var stakes []stake
	for v := range r.State.Awaited(w) {
		stakes = append(stakes, stake{w: v, queue: QueueOf(v), uses: v.Uses()})
	}
	return r.name(stakes)
}

func (r Reader) name(stakes []stake) (holders []query.Holder) {
	type total struct {
		queue     string
		workloads int
		uses      totals
	}
	var rest []total
	d := r.describer()
	for _, s := range stakes {
		if len(holders) < namedHolders && r.Viewer.Sees(s.w.Namespace) {
			status, _ := d.status(s.w)
			holders = append(holders, query.Holder{
				Job: new(RefOf(s.w)), Workloads: 1, ClusterQueue: s.queue, Quota: amounts(s.uses), Priority: s.w.Priority, Status: status, EndsBy: endsBy(s.w),
			})
			continue
		}
		i := slices.IndexFunc(rest, func(t total) bool { return t.queue == s.queue || t.queue == "" })
		if i < 0 {
			i, rest = len(rest), append(rest, total{})
			if i < namedQueues {
				rest[i].queue = s.queue
			}
		}
		rest[i].workloads++
		rest[i].uses.add(s.uses...)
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
