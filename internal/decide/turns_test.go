package decide_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
)

// starve has jobs wait for a queue that has no quota.
func (f *fixture) starve(queue, cohort string, jobs int) {
	f.queue(queue, cohort, 0)
	for range jobs {
		f.submit(queue, 1, 1, 0)
	}
	f.run()
}

// cyclesUntil returns how many cycles pass until a job is admitted.
func (f *fixture) cyclesUntil(job events.UID) (cycles int) {
	for more := true; f.Objects[job].Bound == nil || !f.Objects[job].Bound.Admitted().True; cycles++ {
		if !more {
			f.Fatalf("%s is never admitted", job)
		}
		more = f.decider.Cycle(f.Now+1, 0).More
	}
	return cycles
}

func TestABacklogDoesNotHoldUpAnotherTeam(t *testing.T) {
	for _, c := range []struct {
		name         string
		floods       int
		theirs, ours string // cohorts
	}{
		{"in another tree", 1, "", ""},
		{"in the same cohort", 1, "lab", "lab"},
		{"beside many queues of the cohort", 10, "lab", "lab"},
		{"beside more trees than a cycle holds", 10, "", ""},
	} {
		for _, fair := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, ", fair sharing ", fair), func(t *testing.T) {
				const jobs = 10_000
				f := newFixture(t, fair)
				for i := range c.floods {
					f.starve(fmt.Sprint("flood-", i), c.theirs, jobs/c.floods)
				}
				for i := range c.floods {
					f.queue(fmt.Sprint("flood-", i), c.theirs, jobs)
				}
				f.queue("zoo", c.ours, 1)
				if cycles := f.cyclesUntil(f.submit("zoo", 1, 1, 0)); cycles != 1 {
					t.Errorf("it was admitted in cycle %d", cycles)
				}
				f.run()
				if f.Unready != jobs+1 {
					t.Errorf("%d were admitted in the end", f.Unready)
				}
			})
		}
	}
}

// Far fewer of these than a Turn would fill a cycle.
func TestABacklogOfPreemptorsDoesNotHoldUpAnotherTeam(t *testing.T) {
	for _, cohort := range []string{"", "lab"} {
		const jobs, victims = admit.Turn + 10, 32
		f := newFixture(t, false)
		f.queue("flood", cohort, jobs*victims)
		f.queue("zoo", cohort, 1)
		for range jobs * victims {
			f.submit("flood", 1, 1, 0)
		}
		f.run()
		meek := *f.ClusterQueues["flood"].Object.Object
		meek.ClusterQueue = new(*meek.ClusterQueue)
		meek.ClusterQueue.Preemption = events.Preemption{}
		f.put(meek)
		for range jobs {
			f.preemptor("flood", victims, 1)
		}
		f.expect(f.run(), 0, 0)
		f.queue("flood", cohort, jobs*victims)
		if cycles := f.cyclesUntil(f.submit("zoo", 1, 1, 0)); cycles != 1 {
			t.Errorf("in cohort %q, it was admitted in cycle %d", cohort, cycles)
		}
	}
}

func TestBacklogsTakeTurns(t *testing.T) {
	const floods, jobs = 10, 6 * admit.Turn
	f := newFixture(t, false)
	for i := range floods + 1 {
		f.starve(fmt.Sprint("q", i+10), "", jobs)
	}
	for i := range floods + 1 {
		f.queue(fmt.Sprint("q", i+10), "", jobs)
	}
	for range 5 {
		f.decider.Cycle(f.Now+1, 0)
	}
	if last := f.ClusterQueues["q20"]; last.Reserving == 0 {
		t.Errorf("the last queue has none of the %d admissions", f.Unready)
	}
}

func TestABorrowerDoesNotPassABacklogThatNeedsItsOwnQuota(t *testing.T) {
	const jobs = 3 * admit.Turn
	f := newFixture(t, false)
	f.starve("flood", "lab", jobs)
	f.starve("borrower", "lab", 1)
	f.queue("flood", "lab", jobs)
	f.expect(f.run(), jobs, 0)
	if f.ClusterQueues["borrower"].Reserving != 0 {
		t.Error("the borrower was admitted")
	}
}

func TestBorrowersKeepTheirOrderBeyondATurn(t *testing.T) {
	const jobs = 3 * admit.Turn
	f := newFixture(t, false)
	f.starve("first", "lab", jobs)
	f.starve("second", "lab", 1)
	f.queue("lender", "lab", jobs)
	f.expect(f.run(), jobs, 0)
	if f.ClusterQueues["second"].Reserving != 0 {
		t.Error("the younger borrower was admitted")
	}
}

// A new Decider lists every tree, so it takes other steps to the same decisions.
func TestANewDeciderTakesTheSameTurns(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		warm, cold := newFixture(t, seed%2 == 0), newFixture(t, seed%2 == 0)
		var running []*ledger.Workload
		for step := range 40 {
			number := random.IntN(12)
			queue, cohort := fmt.Sprint("q", number), []string{"", "", "a", "b"}[number%4]
			quota, jobs, ends := random.Int64N(4*admit.Turn), random.IntN(2)*random.IntN(2*admit.Turn), random.IntN(len(running)/4+1)
			for _, f := range []*fixture{warm, cold} {
				f.queue(queue, cohort, quota*int64(step/15))
				for range jobs {
					f.submit(queue, 1, 1, int32(step%3))
				}
				for _, w := range running[:ends] {
					f.remove(w.JobUID)
				}
			}
			got, want := warm.decider.Cycle(warm.Now+1, 0), decide.New(cold.State).Cycle(cold.Now+1, 0)
			if got.More != want.More || !slices.Equal(events.EncodeCycle(&got.Cycle), events.EncodeCycle(&want.Cycle)) {
				t.Fatalf("seed %d, step %d: the two decide differently", seed, step)
			}
			running = running[ends:]
			for _, d := range got.Cycle.Decisions {
				if d.Admit != nil {
					running = append(running, warm.Workloads[d.Workload])
				}
			}
		}
	}
}

func TestATreeIsLookedAtWhenItHasAskedToBe(t *testing.T) {
	f := newFixture(t, false)
	f.queue("q", "", 0)
	f.submit("q", 1, 1, 0)
	f.expect(f.run(), 0, 0)
	f.queue("q", "", 1)
	f.Begin(f.Now, decide.Policy) // rebuilds the tree
	f.decider.ClearWorklists()    // so that only the wake-up has it looked at
	wake := f.Now.Add(events.Minute)
	f.decider.WakeTreeAt(f.ClusterQueues["q"].Root, wake)

	if early := f.decider.Cycle(wake-1, 0); early.Wake != wake || early.Cycle.Decisions != nil {
		t.Fatalf("just before, it decides %v and wants to be woken at %d, not %d", early.Cycle.Decisions, early.Wake, wake)
	}
	if due := f.decider.Cycle(wake, 0).Cycle.Decisions; len(due) == 0 || due[0].Reserve == nil {
		t.Errorf("when it is due, it decides %v", due)
	}
}
