package ledger_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/logtest"
)

// opened returns a state with one Workload, which is pending.
func opened(t *testing.T) (*ledger.State, *ledger.Workload) {
	t.Helper()
	s, job := ledger.New(), logtest.Job("train", 1)
	for _, fact := range append(logtest.Opening("log", 8), job) {
		s.Observe(&fact)
	}
	s.Begin(logtest.Start, 1)
	apply(t, s, events.Decision{Open: &events.Open{Job: job.Object.UID}})
	return s, s.Workloads[1]
}

func apply(t *testing.T, s *ledger.State, decisions ...events.Decision) {
	t.Helper()
	for _, d := range decisions {
		d.Workload = 1
		if err := s.Apply(&d); err != nil {
			t.Fatal(err)
		}
	}
}

var (
	reserve = events.Decision{Reserve: &events.Admission{ClusterQueue: logtest.ClusterQueue, PodSets: []events.PodSetAssignment{
		{Name: "main", Count: 1, Charges: []events.Charge{{Flavor: "a100", Resource: logtest.GPU, Amount: 1}}},
	}}}
	admit   = events.Decision{Admit: &events.Step{}}
	evict   = events.Decision{Evict: &events.Evict{Reason: events.EvictedPreempted}}
	release = events.Decision{Release: &events.Release{Requeue: true}}
	finish  = events.Decision{Finish: &events.Finish{Reason: events.Succeeded}}
)

func TestAStepThatThePhaseDoesNotAllowIsRefused(t *testing.T) {
	for want, steps := range map[string][]events.Decision{
		"Admit needs one of the phases QuotaReserved, and it is Pending":                         {admit},
		"Evict needs one of the phases QuotaReserved, Admitted, Deactivated, and it is Evicting": {reserve, evict, evict},
		"Reserve needs one of the phases Pending, Preempting, and it is Finished":                {finish, reserve},
		"Close needs one of the phases Finished, Discarded, and it is Admitted":                  {reserve, admit, {Close: &events.Step{}}},
	} {
		s, w := opened(t)
		apply(t, s, steps[:len(steps)-1]...)
		before, last := w.Phase(), steps[len(steps)-1]
		last.Workload = w.ID
		if err := s.Apply(&last); err == nil || !strings.Contains(err.Error(), want) || w.Phase() != before {
			t.Errorf("got the phase %s and the error %v, want %s and %q", w.Phase(), err, before, want)
		}
	}
}

func TestAReleaseLeavesNothingOfTheAttempt(t *testing.T) {
	s, w := opened(t)
	apply(t, s, reserve, admit, events.Decision{PodsReady: &events.PodsReady{Ready: true}}, evict, events.Decision{Overdue: &events.Step{}})
	if reserving := s.ClusterQueues[logtest.ClusterQueue].Reserving; w.Phase() != ledger.Evicting || reserving != 1 {
		t.Fatalf("it is %s, and %d Workloads have quota", w.Phase(), reserving)
	}
	apply(t, s, release)
	if !reflect.DeepEqual(w.Status.Attempt, ledger.Attempt{}) || s.ClusterQueues[logtest.ClusterQueue].Reserving != 0 {
		t.Errorf("it keeps %+v, or its quota", w.Status.Attempt)
	}
	if barrier := s.NotQueued(w); barrier != ledger.BarrierReleaseNotShown {
		t.Errorf("its barrier is %d, though its object has yet to show the release", barrier)
	}
}

func TestAWorkloadThatHasOnlyWaitedHasNoStatus(t *testing.T) {
	s, w := opened(t)
	apply(t, s, events.Decision{Wait: &events.Reason{Cause: events.WaitNoFit}}, events.Decision{UpdateSpec: &events.Step{}})
	if w.Status != nil || w.Phase() != ledger.Pending || s.NotQueued(w) != ledger.NoBarrier {
		t.Errorf("it is %s, with the status %+v", w.Phase(), w.Status)
	}
}
