package quota

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
)

// A view of a later time has to agree with one that takes out each use that has ended.
func TestViewAtBesideRemoval(t *testing.T) {
	gpu := FlavorResource{"a100", "gpu"}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		groups := func() []events.ResourceGroup {
			q := events.Quota{Resource: "gpu", Nominal: r.Int64N(10)}
			if r.IntN(2) == 0 {
				q.LendingLimit = new(r.Int64N(10))
			}
			flavor := events.FlavorQuota{Flavor: "a100", Quotas: []events.Quota{q}}
			return []events.ResourceGroup{{Resources: []string{"gpu"}, Flavors: []events.FlavorQuota{flavor}}}
		}
		f := NewForest()
		f.SetCohort("team", &events.Cohort{Parent: "lab", Groups: groups()})
		f.SetCohort("lab", &events.Cohort{Parent: "all", Groups: groups()})
		queues := make([]Node, 4)
		for i, cohort := range []string{"team", "team", "lab", "all"} {
			queues[i].InitQueue(string(rune('a'+i)), i)
			f.SetQueue(&queues[i], &events.ClusterQueue{Cohort: cohort, Groups: groups()})
		}
		nodes := f.Rebuild()
		type job struct {
			Charge
			end events.Time
		}
		var jobs []job
		for range 60 {
			j, sign := job{Charge{&queues[r.IntN(4)], []Use{{gpu, AmountOf(1 + r.Int64N(4))}}}, events.Time(1 + r.IntN(20))}, +1
			if len(jobs) > 0 && r.IntN(5) < 2 {
				i := r.IntN(len(jobs))
				j, sign = jobs[i], -1
				jobs = slices.Delete(jobs, i, i+1)
			} else {
				jobs = append(jobs, j)
			}
			j.Queue.Book(AfterPreemptions, j.Uses, sign)
			j.Queue.BookEnd(j.Uses, j.end, sign)

			at, next := events.Time(1+r.IntN(20)), NoEnd
			got, want := View{Basis: AfterPreemptions, At: at}, View{Basis: AfterPreemptions}
			for _, j := range jobs {
				if j.end <= at {
					want.Remove(j.Charge)
				} else {
					next = min(next, j.end)
				}
			}
			for _, n := range nodes {
				if a := n.Account(gpu); got.Used(a) != want.Used(a) {
					t.Fatalf("seed %d: %s uses %v at %d, want %v", seed, n.Key(), got.Used(a), at, want.Used(a))
				}
			}
			if first := queues[0].Account(gpu).FirstEnd(0, NoEnd, func(end events.Time) bool { return end > at }); first != next {
				t.Fatalf("seed %d: the first end after %d is %d, want %d", seed, at, first, next)
			}
		}
	}
}
