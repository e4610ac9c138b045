package decide_test

import (
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
)

// The rules themselves are tested in test/transcripts and test/sim.

func TestABacklogGoesOnInTheNextCycleInOrder(t *testing.T) {
	const jobs = 5000
	f := newFixture(t, false)
	f.encode = true
	queue := strings.Repeat("q", 253)
	f.queue(queue, "", jobs-1)
	for i := range jobs {
		f.submit(queue, 1, int64(i%7), 0)
	}
	got := f.run()
	f.expect(got, jobs-1, 0)
	if got.cycles < 3 {
		t.Errorf("it took only %d cycles", got.cycles)
	}
	for i, w := range got.admitted {
		if w.ID != events.WorkloadID(i+1) {
			t.Fatalf("admission %d went to Workload %d", i+1, w.ID)
		}
	}
}

func TestEvictionsGoOnInTheNextCycle(t *testing.T) {
	const victims = 6000
	f := newFixture(t, false)
	f.encode = true
	f.queue("q", "", victims)
	for range victims {
		f.submit("q", 1, 1, 0)
	}
	f.expect(f.run(), victims, 0)

	f.preemptor("q", victims, 1)
	got := f.run()
	f.expect(got, 0, victims)
	if got.cycles < 2 {
		t.Error("all evictions were in one cycle")
	}
	for _, w := range got.evicted[1:] {
		f.stop(w)
	}
	f.expect(f.run(), 0, 0)
	f.stop(got.evicted[0])
	f.expect(f.run(), 1, 0)
}

func TestAClaimThatCouldNotBeRecordedEvictsNobody(t *testing.T) {
	const victims = 16_385
	f := newFixture(t, false)
	f.encode = true
	f.queue("q", "", victims)
	for range victims {
		f.submit("q", 1, 1, 0)
	}
	f.expect(f.run(), victims, 0)
	f.preemptor("q", victims, 2)
	f.expect(f.run(), 0, 0)
	f.preemptor("q", victims-1, 1)
	f.expect(f.run(), 0, victims-1)
}

func TestNobodyIsEvictedForAWorkloadThatDoesNotExist(t *testing.T) {
	f := newFixture(t, false)
	f.queue("q", "", 1)
	f.submit("q", 1, 1, 0)
	f.expect(f.run(), 1, 0)
	f.submit("q", 1, 1, 1)
	f.expect(f.run(), 0, 0)
}

func TestTheEmptyCycleAfterAFullOneIsLikeAnyOther(t *testing.T) {
	f := newFixture(t, false)
	f.queue("q", "", 10_000)
	for range 3000 {
		f.submit("q", 1, 1, 0)
	}
	if !f.decider.Cycle(f.Now+1, 0).More {
		t.Fatal("the cycle was not full")
	}
	f.decider.ClearWorklists() // as if it had done the last of the work
	if got := f.decider.Cycle(f.Now+1, 0).Cycle.Decisions; got != nil {
		t.Errorf("the next has the decisions %#v", got)
	}
}

func TestAnOverdueVictimWakesThoseWhoCountedOnIt(t *testing.T) {
	f := newFixture(t, false)
	f.queue("q", "", 1)
	f.submit("q", 1, 1, 0)
	victim := f.run().admitted[0]
	f.editJob(victim, func(job *events.Job) { job.Suspended, job.Active = false, true })
	gone, _ := f.preemptor("q", 1, 1)
	f.expect(f.run(), 0, 1)
	f.remove(gone)
	f.decider.Cycle(f.Now+590_000, 0)
	waiter := f.submit("q", 1, 1, 1)
	f.run()
	bucket := f.Objects[waiter].Bound.Bucket
	if bucket.Wait.Cause != events.WaitObject {
		t.Fatalf("at first it waits for %s", bucket.Wait.Cause)
	}
	later := f.Now + 11_000
	f.Observe(&events.Fact{Watermark: &events.Watermark{Time: later}})
	f.run()
	f.decider.Cycle(later, 0)
	if !victim.Overdue() || bucket.Wait.Cause == events.WaitObject {
		t.Errorf("overdue is %t, and it waits for %s", victim.Overdue(), bucket.Wait.Cause)
	}
}
