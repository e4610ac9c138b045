package decide_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
)

// fullyBooked returns jobs of some GPUs and ten minutes. One runs at once, and the others take all of a tree's bookings.
func fullyBooked(gpus int64) (jobs []*timedJob) {
	for range 33 {
		jobs = append(jobs, &timedJob{gpus: gpus, limit: 10 * events.Minute})
	}
	return jobs
}

// playToLimits books at once, and has jobs come a second apart and run to their limits.
func playToLimits(t *testing.T, gpus int64, jobs []*timedJob) {
	f := newBackfillFixture(t, gpus)
	f.backfill(new(events.Duration))
	for i, j := range jobs {
		j.submit, j.runs = events.Duration(i)*events.Second, j.limit
	}
	f.play(jobs)
}

func TestALaterJobDelaysNoJobBeyondTheBookings(t *testing.T) {
	const booked = 330 * events.Minute
	for name, c := range map[string]struct {
		quota      int64
		due, later timedJob
		dueStart   events.Duration
		atOnce     bool
	}{
		"too long":       {5, timedJob{gpus: 5, limit: events.Hour}, timedJob{gpus: 1, limit: 6 * events.Hour}, booked, false},
		"ends in time":   {5, timedJob{gpus: 5, limit: events.Hour}, timedJob{gpus: 1, limit: 5 * events.Hour}, booked, true},
		"leaves enough":  {7, timedJob{gpus: 6, limit: events.Hour}, timedJob{gpus: 1, limit: 9 * events.Hour}, booked, true},
		"leaves too few": {7, timedJob{gpus: 6, limit: events.Hour}, timedJob{gpus: 2, limit: 9 * events.Hour}, booked, false},
		"higher priority": {
			5, timedJob{gpus: 5, limit: events.Hour}, timedJob{gpus: 1, limit: 6 * events.Hour, priority: 1},
			6*events.Hour + 34*events.Second, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			playToLimits(t, c.quota, append(fullyBooked(4), &c.due, &c.later))
			if c.due.start != c.dueStart || (c.later.start == c.later.submit) != c.atOnce {
				t.Errorf("the due job starts after %s, and the later one after %s", c.due.start.Std(), c.later.start.Std())
			}
		})
	}
}

// The last job has a size of its own, or it would count among the due jobs that are like it.
func TestAJobThatFillsAGapMovesNoOtherStart(t *testing.T) {
	filled := 0
	for seed := range uint64(40) {
		scene := func() (jobs []*timedJob) {
			rng := rand.New(rand.NewPCG(seed, 2))
			for range 45 {
				jobs = append(jobs, &timedJob{gpus: 4 + 2*rng.Int64N(7), limit: events.Duration(1+rng.IntN(20)) * 10 * events.Minute})
			}
			jobs[44].gpus, jobs[44].limit = 1, events.Duration(1+rng.IntN(100))*events.Hour
			jobs[43].gpus = 17
			return jobs
		}
		with, without := scene(), scene()[:44]
		playToLimits(t, 17, with)
		playToLimits(t, 17, without)
		if with[44].start == with[44].submit {
			filled++
		}
		for i, j := range without {
			if with[i].start > j.start {
				t.Errorf("seed %d: job %d starts after %s, and without the last job after %s", seed, i, with[i].start.Std(), j.start.Std())
			}
		}
	}
	if filled < 5 || filled > 35 {
		t.Errorf("the last job has started at once in %d scenes", filled)
	}
}

func TestWhatIsKeptBeyondTheBookingsFollowsFromTheState(t *testing.T) {
	for seed := range uint64(6) {
		rng, f := rand.New(rand.NewPCG(seed, 3)), newBackfillFixture(t, 17)
		f.backfill(new(events.Duration))
		for step := range 250 {
			now := f.Now.Add(events.Duration(rng.IntN(20)) * events.Second)
			switch running, n := f.ClusterQueues["q"].Running, rng.IntN(10); {
			case n < 5:
				f.offer(&timedJob{gpus: 1 + rng.Int64N(17), limit: events.Duration(1+rng.IntN(30)) * events.Minute}, now)
			case n < 6 && len(running) > 0:
				f.end(running[rng.IntN(len(running))], events.Succeeded)
			}
			want, got := decide.New(restore(t, f.State)).Cycle(now, 0).Cycle, f.decider.Cycle(now, 0).Cycle
			if !bytes.Equal(events.EncodeCycle(&got), events.EncodeCycle(&want)) {
				t.Fatalf("seed %d, step %d: it decides\n%s\nbut a restored state decides\n%s", seed, step, asJSON(got), asJSON(want))
			}
		}
		if waiting := f.ClusterQueues["q"].Queued(); waiting <= len(f.Booked()) {
			t.Errorf("seed %d: all %d that wait are booked", seed, waiting)
		}
	}
}
