package sim

import (
	"fmt"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/store"
)

// An observer is given the facts of a run, in which the simulated Docket stands for Kueue.
// After each cycle, its state must say what the Workloads' statuses do.
func TestAnObserverFollowsAnotherManager(t *testing.T) {
	seen := map[events.DecisionKind]int{}
	for seed := *first; seed < *first+*seeds/4; seed++ {
		if err := observeRun(Run(seed, nil), seen); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
	for _, kind := range []events.DecisionKind{
		events.DecideReserve, events.DecideAdmit, events.DecideEvict, events.DecideRelease, events.DecideRequeue, events.DecideFinish,
		events.DecideDeactivate, events.DecideReactivate, events.DecideReclaimablePods, events.DecideRelocate, events.DecideWait,
	} {
		if seen[kind] == 0 {
			t.Errorf("no seed has an observer take the step %s", kind)
		}
	}
	if seen[events.DecideReadopt]*5 > seen[events.DecideReserve] {
		t.Errorf(
			"%d reservations were retraced, and Workloads were adopted again %d times",
			seen[events.DecideReserve],
			seen[events.DecideReadopt],
		)
	}
	for _, kind := range []events.DecisionKind{events.DecidePreempt, events.DecideShrink, events.DecideExpire, events.DecideAssignWorker} {
		if seen[kind] > 0 {
			t.Errorf("an observer has decided %s", kind)
		}
	}
}

func observeRun(run Result, seen map[events.DecisionKind]int) error {
	s := ledger.New()
	decider := decide.New(s)
	for record, err := range run.log.all() {
		if err != nil {
			return err
		}
		if record.Subject == store.Facts {
			facts, err := events.DecodeFacts(record.Data)
			if err != nil {
				return err
			}
			for i := range facts {
				if f := asObserved(&facts[i]); f != nil {
					s.Observe(f)
				}
			}
			continue
		}
		cycle, err := events.DecodeCycle(record.Data)
		if record.Subject != store.Cycles || err != nil {
			continue
		}
		s.Format = events.NewestFormat
		result := decider.CycleAt(cycle.Now, cycle.Clock, record.Seq)
		if result.More {
			return fmt.Errorf("cycle %d does not end: %+v", cycle.Number, result.Cycle.Decisions[len(result.Cycle.Decisions)-1])
		}
		for i := range result.Cycle.Decisions {
			seen[result.Cycle.Decisions[i].Kind()]++
		}
		if err := followsStatuses(s); err != nil && s.Synced() {
			return fmt.Errorf("after cycle %d, %w", cycle.Number, err)
		}
	}
	return nil
}

// asObserved returns the fact that an observer would have logged, or nil.
func asObserved(f *events.Fact) *events.Fact {
	switch {
	case f.Cluster != "" || f.Diverged != nil || (f.Object != nil && slices.Contains(events.PolicyKinds, f.Object.Kind)):
		return nil
	case f.Config != nil:
		f.Config.Observing = true
	case f.Object != nil && f.Object.Job != nil:
		f.Object.Job.Start = nil // it has no key
	}
	return f
}

func followsStatuses(s *ledger.State) error {
	for _, o := range s.Objects {
		if o.Workload == nil {
			continue
		}
		w, status := o.Bound, &o.Workload.Status
		switch {
		case w == nil:
			return fmt.Errorf("%s has no Workload in the ledger", o.Name)
		case w.Replaced() != nil && !ledger.MayGrow(w.Replaced(), w):
			return fmt.Errorf("%s is to replace a slice that is %s", o.Name, w.Replaced().Phase())
		case w.Finished().True:
		case status.Finished.True:
			return fmt.Errorf("%s has finished, and is %s", o.Name, w.Phase())
		case o.Workload.Inactive:
		case (w.Admission() != nil) != (status.Admission != nil),
			w.Admission() != nil && !ledger.SameAdmission(w.Admission(), status.Admission):
			return fmt.Errorf("%s shows the admission %+v, and has %+v as %s", o.Name, status.Admission, w.Admission(), w.Phase())
		case status.Admission != nil && status.Admitted.True && !status.Evicted.True && !w.ShouldRun():
			return fmt.Errorf("%s shows that it runs, and is %s", o.Name, w.Phase())
		case status.Admission != nil && status.Evicted.True && w.KeepsQuota():
			return fmt.Errorf("%s shows an eviction, and is %s", o.Name, w.Phase())
		}
	}
	for _, w := range s.Workloads {
		if w.Object == nil {
			return fmt.Errorf("%s has no object", w.Name)
		}
	}
	return nil
}
