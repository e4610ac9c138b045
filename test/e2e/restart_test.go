package e2e

import (
	"maps"
	"os"
	"testing"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// jobsInEveryState leaves "first" running and "second" waiting, as fullQueue
// does, beside Jobs that are finished, evicted and lost.
func jobsInEveryState(s *story.Story) {
	s.Helper()
	fullQueue(s)
	s.Queue("side", 2, story.StrictFIFO)
	s.Submit("done", "side", 1)
	s.Submit("paused", "side", 1)
	s.Submit("lost", "nowhere", 1)
	s.Succeed("done")
	s.Runs("paused")
	s.Patch(s.Workload("paused"), `{"spec": {"active": false}}`)
	s.Waits("paused", "deactivated")
	s.Submit("head", "side", 3)
	s.Submit("behind", "side", 1)
	s.Waits("behind", "StrictFIFO")
	// Only the log knows the order of arrival within a second.
	s.Patch(s.Workload("head"), `{"spec": {"priority": 1}}`)
	s.Waits("lost", "LocalQueue nowhere does not exist")
	s.CheckInvariants()
}

// quietWrites returns the count of writes once it has stood still for a while.
func quietWrites(s *story.Story) (writes map[string]float64) {
	s.Helper()
	still := 0
	s.Eventually("nobody writes", func() error {
		before := writes
		writes, still = s.Writes(), still+1
		if !maps.Equal(before, writes) || s.Docket.Idle() != nil {
			still = 0
		}
		return story.Want(still >= 8, "the writes go on")
	})
	return writes
}

// restartWritesNothing kills Docket, calls between, and starts it again.
func restartWritesNothing(s *story.Story, between func()) {
	s.Helper()
	before := quietWrites(s)
	s.Docket.Kill()
	between()
	s.Must(s.Docket.Start())
	for labels, count := range quietWrites(s) {
		if count != before[labels] {
			s.Errorf("the restart caused %v writes of %s", count-before[labels], labels)
		}
	}
}

func TestRestartWritesNothing(t *testing.T) {
	s := story.Alone(t, story.Options{})
	jobsInEveryState(s)
	restartWritesNothing(s, func() {})
	// Only the log is needed; the projection is rebuilt from it.
	restartWritesNothing(s, func() { s.Must(os.RemoveAll(s.Docket.DataDir + "/projection")) })

	s.Succeed("first")
	s.Runs("second")
}

func TestLostDataDirectory(t *testing.T) {
	s := story.Alone(t, story.Options{Record: "adoption"})
	jobsInEveryState(s)
	history := s.History()
	// It waits, but would win if the quota were given out again.
	s.Patch(s.Workload("second"), `{"spec": {"priority": 100}}`)
	admitted := s.Workload("first")

	restartWritesNothing(s, func() { s.Must(os.RemoveAll(s.Docket.DataDir)) })
	s.Must(story.Equal("the admitted Workload's version", s.Workload("first").ResourceVersion, admitted.ResourceVersion))
	s.Waits("second")
	s.CheckInvariants()

	// What was adopted can still be stopped, and its quota given to the next.
	s.Patch(admitted, `{"spec": {"active": false}}`)
	s.Runs("second")
	s.Waits("first", "deactivated")
	s.WorkloadWhen("paused", "keeps its count of evictions", func(w *v1beta2.Workload) error {
		return story.Want(
			w.Status.SchedulingStats != nil && w.Status.SchedulingStats.Evictions[0].Count == 1,
			"it has %v",
			w.Status.SchedulingStats,
		)
	})
	s.Must(story.Equal("the number of starts and stops", len(history.Switches()), 2))
}
