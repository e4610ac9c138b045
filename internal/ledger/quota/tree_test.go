package quota_test

import (
	"math"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

var gpu = quota.FlavorResource{Flavor: "a100", Resource: "gpu"}

type forest struct{ quota.Forest }

func newForest() *forest { return &forest{quota.NewForest()} }

func groups(q events.Quota) []events.ResourceGroup {
	q.Resource = gpu.Resource
	return []events.ResourceGroup{
		{Resources: []string{gpu.Resource}, Flavors: []events.FlavorQuota{{Flavor: gpu.Flavor, Quotas: []events.Quota{q}}}},
	}
}

func (f *forest) queue(name, cohort string, q events.Quota) *quota.Node {
	n := &quota.Node{}
	n.InitQueue(name, name)
	f.SetQueue(n, &events.ClusterQueue{Cohort: cohort, Groups: groups(q), Weight: 1e9})
	return n
}

func gpus(n int64) []quota.Use { return []quota.Use{{FlavorResource: gpu, Amount: quota.AmountOf(n)}} }

func expectFree(t *testing.T, view *quota.View, n *quota.Node, want int64) {
	t.Helper()
	if got := view.Free(n.Account(gpu)).Int64(); got != want {
		t.Errorf("%s can get %d more, want %d", n.Name, got, want)
	}
}

func TestLimitsBoundWhatAQueueCanGet(t *testing.T) {
	for name, c := range map[string]struct {
		own, other         events.Quota
		ownUses, otherUses int64
		free               int64
	}{
		"idle quota is lent":           {own: events.Quota{Nominal: 2}, other: events.Quota{Nominal: 8}, otherUses: 3, free: 7},
		"a borrowing limit":            {own: events.Quota{Nominal: 2, BorrowingLimit: new(int64(1))}, other: events.Quota{Nominal: 8}, ownUses: 1, free: 2},
		"a lending limit":              {own: events.Quota{Nominal: 2}, other: events.Quota{Nominal: 8, LendingLimit: new(int64(3))}, otherUses: 5, free: 5},
		"the lender uses what it lent": {own: events.Quota{Nominal: 2}, other: events.Quota{Nominal: 8, LendingLimit: new(int64(3))}, otherUses: 7, free: 3},
		"own quota is borrowed":        {own: events.Quota{Nominal: 4}, otherUses: 3, free: 1},
		"kept quota is never borrowed": {own: events.Quota{Nominal: 4, LendingLimit: new(int64(1))}, otherUses: 1, free: 3},
		"quota is lowered below usage": {own: events.Quota{Nominal: 4}, ownUses: 6, free: 0},
		"the sum passes 64 bits":       {own: events.Quota{Nominal: math.MaxInt64}, other: events.Quota{Nominal: math.MaxInt64}, ownUses: math.MaxInt64, otherUses: math.MaxInt64 - 1, free: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newForest()
			own, other := f.queue("own", "lab", c.own), f.queue("other", "lab", c.other)
			f.Rebuild()
			own.Book(quota.Current, gpus(c.ownUses), +1)
			other.Book(quota.Current, gpus(c.otherUses), +1)
			expectFree(t, &quota.View{}, own, c.free)
		})
	}
}

func TestAQueueBorrowsFromTheNearestCohortWithRoom(t *testing.T) {
	f := newForest()
	f.SetCohort("company", &events.Cohort{Groups: groups(events.Quota{Nominal: 10})})
	f.SetCohort("lab", &events.Cohort{Parent: "company", Groups: groups(events.Quota{Nominal: 3})})
	q := f.queue("q", "lab", events.Quota{Nominal: 2})
	f.Rebuild()
	account := q.Account(gpu)
	for amount, want := range map[int64]int{2: 0, 3: 1, 5: 1, 6: 2, 15: 2} {
		if got := new(quota.View).Level(account, quota.AmountOf(amount)); got != want {
			t.Errorf("%d GPUs come from level %d, want %d", amount, got, want)
		}
	}
	if got := account.Capacity.Int64(); got != 15 {
		t.Errorf("the capacity is %d, want 15", got)
	}
}

func TestAViewSupposesWithoutChangingTheAccounts(t *testing.T) {
	f := newForest()
	lender, borrower := f.queue("lender", "lab", events.Quota{Nominal: 8}), f.queue("borrower", "lab", events.Quota{})
	f.Rebuild()
	borrower.Book(quota.Current, gpus(6), +1)
	charge, view := quota.Charge{Queue: borrower, Uses: gpus(6)}, &quota.View{}
	view.Remove(charge)
	fork := view.Fork()
	fork.Restore(charge)

	expectFree(t, view, lender, 8)
	expectFree(t, fork, lender, 2)
	expectFree(t, &quota.View{}, lender, 2)
	expectFree(t, &quota.View{Basis: quota.AfterPreemptions}, lender, 8)
}

func TestAShareIsWhatIsBorrowedOfWhatCanBeLent(t *testing.T) {
	f := newForest()
	lender, borrower := f.queue("lender", "lab", events.Quota{Nominal: 8}), f.queue("borrower", "lab", events.Quota{Nominal: 2})
	f.Rebuild()
	lender.Book(quota.Current, gpus(4), +1)
	borrower.Book(quota.Current, gpus(5), +1)
	view := &quota.View{}
	if lends, borrows := view.Share(lender).Weighted(), view.Share(borrower).Weighted(); lends != 0 || borrows != 300 {
		t.Errorf("the shares are %d and %d, want 0 and 300", lends, borrows)
	}
}

func TestASpecTakesEffectWhenItsTreeIsRebuilt(t *testing.T) {
	f := newForest()
	q := f.queue("q", "lab", events.Quota{Nominal: 2})
	f.queue("stranger", "elsewhere", events.Quota{})
	f.Rebuild()
	f.queue("neighbour", "lab", events.Quota{Nominal: 3})
	expectFree(t, &quota.View{}, q, 2)

	var rebuilt []string
	for _, n := range f.Rebuild() {
		rebuilt = append(rebuilt, n.Key())
	}
	slices.Sort(rebuilt)
	if want := []string{"cohort/lab", "queue/neighbour", "queue/q"}; !slices.Equal(rebuilt, want) {
		t.Errorf("rebuilt %v, want %v", rebuilt, want)
	}
	expectFree(t, &quota.View{}, q, 5)
}

func TestACohortLastsWhileItIsDeclaredOrNamed(t *testing.T) {
	f := newForest()
	f.SetCohort("lab", &events.Cohort{Parent: "company"})
	q := f.queue("q", "lab", events.Quota{})
	f.DeleteCohort("lab")
	if f.Cohorts["lab"] == nil || f.Cohorts["company"] != nil {
		t.Errorf("with the Cohort deleted, there are %v", f.Cohorts)
	}
	f.SetQueue(q, &events.ClusterQueue{})
	if len(f.Cohorts) != 0 {
		t.Errorf("with the queue gone too, there are %v", f.Cohorts)
	}
}

func TestBrokenCohortsAreNamed(t *testing.T) {
	f := newForest()
	f.SetCohort("b", &events.Cohort{Parent: "a"})
	q := f.queue("q", "b", events.Quota{Nominal: 1})
	for _, step := range []struct {
		top    *events.Cohort
		reason events.InactiveReason
		names  []string
	}{
		{&events.Cohort{Parent: "b"}, events.InactiveCohortCycle, []string{"a", "b"}},
		{nil, events.InactiveCohortInvalid, []string{"a"}},
		{&events.Cohort{Groups: groups(events.Quota{Nominal: -1})}, events.InactiveCohortInvalid, []string{"a"}},
		{&events.Cohort{}, "", nil},
	} {
		f.SetCohort("a", step.top)
		f.Rebuild()
		cause, found := q.CohortProblem()
		if found != (step.reason != "") || cause.Reason != step.reason || !slices.Equal(cause.Names, step.names) {
			t.Errorf("got %v, want %s %v", cause, step.reason, step.names)
		}
		if alone := q.Root == q; alone != (step.reason == events.InactiveCohortCycle) {
			t.Errorf("with %q, the queue's root is %s", step.reason, q.Root.Key())
		}
	}
}
