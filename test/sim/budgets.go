package sim

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// A seed with budgets begins shortly before midnight in this zone.
const (
	budgetZone   = "Pacific/Marquesas"
	budgetsBegin = 28 * time.Minute
)

// budgetChance returns nil if a seed has no budgets.
func budgetChance(seed uint64) *clock {
	if !hasPolicies(seed) || seed%5 > 1 {
		return nil
	}
	return &clock{Rand: rand.New(rand.NewPCG(seed, 284))}
}

// budget returns a section, or with a chance of one in n nil. Its hours last for seconds or minutes.
func (w *world) budget(n int) *v1alpha1.Budget {
	c := w.timing.budgets
	if c == nil || c.oneIn(n) {
		return nil
	}
	section := &v1alpha1.Budget{
		Period: pick(c, "Day", "Day", "Week", "Month"), TimeZone: pick(c, "", budgetZone, budgetZone),
		WhenSpent: pick(c, "Hold", "Scavenge", "Scavenge"), Hours: corev1.ResourceList{},
	}
	for i, name := range w.traits.resources {
		if i == len(w.traits.resources)-1 || c.oneIn(2) {
			section.Hours[name] = resource.MustParse(pick(c, "0", "2m", "5m", "15m", "50m", "300m"))
		}
	}
	return section
}

// spentFor reports whether some pods ask for a resource that a queue covers, and has no hours of.
func spentFor(r *events.BudgetReading, queue *reference.Node, podSets []events.PodSet) bool {
	return r != nil && slices.ContainsFunc(r.Spent, func(name string) bool {
		covers := func(g events.ResourceGroup) bool { return slices.Contains(g.Resources, name) }
		asks := func(podSet events.PodSet) bool { return reference.Requests(podSet, podSet.Count)[name] > 0 }
		return slices.ContainsFunc(queue.Groups, covers) && slices.ContainsFunc(podSets, asks)
	})
}

// addBudgets takes the work that a budget holds out of the line, and marks the scavengers.
func (m *model) addBudgets(s *ledger.State) {
	for id, work := range m.works {
		if work.Queue == nil {
			continue
		}
		w, r := s.Workloads[id], s.Reading(work.Queue.Name)
		if r == nil || r.Spent == nil {
			continue
		}
		held := false
		switch {
		case w.Admission() != nil:
			work.Scavenges = w.Status.Scavenges
		case work.Replaces != nil:
			work.Scavenges = w.Replaced().Status.Scavenges
			held = spentFor(r, work.Queue, work.PodSets) && work.PodSets[0].Count > work.Replaces.Pods && (!work.Scavenges || !r.Scavenge)
		case w.QuotaClaim() == nil && r.Scavenge:
			work.Scavenges = spentFor(r, work.Queue, work.PodSets)
		default:
			held = spentFor(r, work.Queue, work.PodSets)
		}
		if held {
			work.Queue.Waiting = slices.DeleteFunc(work.Queue.Waiting, func(other *reference.Work) bool { return other == work })
		}
	}
}

// hoursAudit counts the hours again, from what each Workload holds after each cycle.
type hoursAudit struct {
	rates map[queueResource]int64
	// sinceReading has the unit-milliseconds since a queue's last reading. It lacks those of which it cannot be sure.
	sinceReading map[queueResource]int64
	// scavengers has, for each Workload that got its quota in this log, whether it should scavenge at first.
	scavengers map[events.WorkloadID]bool
}

type queueResource struct{ queue, resource string }

// passTime comes before a cycle is applied.
func (a *audit) passTime(cycle *events.Cycle) {
	s := a.fold.State
	if a.timing == nil || a.timing.budgets == nil {
		return
	}
	if a.sinceReading == nil || cycle.Clock != nil || s.Diverged != "" {
		a.sinceReading = map[queueResource]int64{}
	}
	for key := range a.sinceReading {
		a.sinceReading[key] += a.rates[key] * int64(max(cycle.Now.Sub(s.Now), 0))
	}
}

// noteRates comes after it.
func (a *audit) noteRates() {
	if a.sinceReading == nil {
		return
	}
	s := a.fold.State
	a.rates = map[queueResource]int64{}
	for name, queue := range modelOf(s, false).queues {
		for _, work := range queue.Holders {
			for pair, amount := range work.Usage {
				if s.Workloads[work.ID].Admitted().True {
					a.rates[queueResource{name, pair.Resource}] += amount
				}
			}
		}
	}
	for id, want := range a.scavengers {
		if w := s.Workloads[id]; w != nil && w.Charged() && w.Scavenging() != want {
			a.fail("%s has got quota, and that it scavenges is %t", w.Name, !want)
		}
	}
	a.scavengers = nil
}

func unitMillis(q events.Quantity) int64 {
	return q.Value*int64(events.Hour) + int64(math.Round(float64(q.Nanos)*float64(events.Hour)/1e9))
}

// checkBudget sees a decision just before it is applied.
func (a *audit) checkBudget(w *ledger.Workload, d *events.Decision) {
	s := a.fold.State
	switch {
	case a.sinceReading == nil:
	case d.Budget != nil:
		a.scavengers = nil
		a.checkReading(d.Budget)
	case d.Reserve != nil:
		if a.scavengers == nil {
			a.scavengers = map[events.WorkloadID]bool{}
		}
		a.scavengers[w.ID] = modelOf(s, false).works[w.ID].Scavenges
		if a.scavengers[w.ID] {
			a.seen["scavenge"]++
		}
	case d.Wait != nil && d.Wait.Cause == events.WaitBudget:
		a.seen["wait for a budget"]++
	case (d.Preempt != nil || d.Book != nil) && modelOf(s, false).works[w.ID].Scavenges:
		a.fail("%s scavenges, and gets a claim or a booking", w.Name)
	case d.Evict != nil && d.Evict.Reason == events.EvictedBudgetSpent && w.Admitted().True:
		a.fail("%s runs, and is evicted for a budget", w.Name)
	case d.Evict != nil && d.Evict.Rule == events.Scavenging && !w.Status.Scavenges && d.Evict.Cause != events.ShrinkTimeout:
		a.fail("%s is preempted as a scavenger, and is none", w.Name)
	}
}

func (a *audit) checkReading(r *events.BudgetReading) {
	s := a.fold.State
	last := s.Reading(r.ClusterQueue)
	if r.Adopted {
		a.seen["adopt hours from a status"]++
	}
	for i, used := range r.Used {
		key := queueResource{r.ClusterQueue, used.Resource}
		since, sure := a.sinceReading[key]
		if sure && !r.Adopted && last != nil && last.Start == r.Start && last.End == r.End && s.Doubted == 0 {
			before := last.Used[slices.IndexFunc(last.Used, func(q events.Quantity) bool { return q.Resource == used.Resource })]
			if got := unitMillis(used) - unitMillis(before); got != since {
				a.fail("%s has used %d more of %s since its last reading, but a recount gives %d", key.queue, got, key.resource, since)
			}
		}
		if !r.Adopted {
			m := modelOf(s, false)
			policy, _ := m.Nearest(m.queue(r.ClusterQueue), reference.Budget)
			if spent := unitMillis(used) >= unitMillis(policy.Budget.Hours[i]); spent != slices.Contains(r.Spent, used.Resource) {
				a.fail("%s has used %v of %v, and is said to have spent %q", key.queue, used, policy.Budget.Hours[i], r.Spent)
			}
		}
	}
	maps.DeleteFunc(a.sinceReading, func(key queueResource, _ int64) bool { return key.queue == r.ClusterQueue })
	for _, used := range r.Used {
		if !r.Adopted && s.Doubted == 0 {
			a.sinceReading[queueResource{r.ClusterQueue, used.Resource}] = 0
		}
	}
}

// checkBudgets wants each budget to have run out, or been renewed, in time; and the status to show the last readings.
func (w *world) checkBudgets(s *ledger.State) {
	m := w.idleModel(s, false)
	for _, o := range s.All(events.KindClusterQueue, "") {
		policy, _ := m.Nearest(m.queues[o.Name], reference.Budget)
		r := s.Reading(o.Name)
		if (policy == nil) != (r == nil) {
			w.fail("%s has the budget %v and the reading %v", o.Name, policy, r)
		}
		if r == nil {
			continue
		}
		if r.AnyUsed() && s.FromCluster(r.End) < m.Now {
			w.fail("the period of %s has ended unnoticed", o.Name)
		}
		for _, of := range s.Budget(s.ClusterQueues[o.Name], m.Now).Resources {
			if of.Spent() != slices.Contains(r.Spent, of.Resource) {
				w.fail("%s has %v left of %s, and is said to have spent %q", o.Name, of.Left(), of.Resource, r.Spent)
			}
		}
	}
	for _, o := range cluster.List[*v1alpha1.QueuePolicy](w.api, events.KindQueuePolicy) {
		for _, queue := range o.Status.ClusterQueues {
			if slices.Contains(queue.Sections, string(reference.Budget)) != (queue.Budget != nil) {
				w.fail("QueuePolicy %s shows %+v", o.Name, queue)
			}
			if queue.Budget != nil {
				w.checkShown(queue.Budget, s.Reading(queue.Name))
			}
		}
	}
}

func (w *world) checkShown(shown *v1alpha1.BudgetStatus, r *events.BudgetReading) {
	for i, hours := range shown.Resources {
		want := float64(unitMillis(r.Used[i])) / float64(events.Hour)
		if hours.Name == "cpu" {
			want /= 1000
		}
		used := resource.MustParse(hours.Used)
		if math.Abs(used.AsApproximateFloat64()-want) > 0.0001 || hours.Spent != slices.Contains(r.Spent, hours.Name) {
			w.fail("a status shows %+v for the reading %+v", hours, r)
		}
	}
}

// withoutHours leaves out what checkBudgets sees to.
func withoutHours(queues []v1alpha1.CoveredQueue) []v1alpha1.CoveredQueue {
	queues = slices.Clone(queues)
	for i := range queues {
		queues[i].Budget = nil
	}
	return queues
}

// growthWaitsForBudget reports whether a Workload runs in a queue that has spent something, and may not scavenge for more.
func growthWaitsForBudget(s *ledger.State, w *ledger.Workload) bool {
	r := s.Reading(w.Admission().ClusterQueue)
	return r != nil && r.Spent != nil && (!r.Scavenge || !w.Status.Scavenges)
}

// lastReading returns when the latest was made.
func lastReading(s *ledger.State) (at events.Time) {
	for name := range s.ClusterQueues {
		if r := s.Reading(name); r != nil {
			at = max(at, r.At)
		}
	}
	return at
}
