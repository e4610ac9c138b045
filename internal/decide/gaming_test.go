package decide_test

import (
	"math/rand/v2"
	"testing"

	"github.com/docket-queue/docket/events"
)

const (
	week = 7 * 24 * events.Hour
	// All jobs have one size, so there are no gaps, and only the order decides who waits.
	slotGPUs, slots = 4, 8
	taskTime        = 8 * events.Hour
)

// A tactic turns one task of a user's into jobs. The task's number is i.
type tactic func(task timedJob, i int) []timedJob

func inPieces(n events.Duration) tactic {
	return func(task timedJob, _ int) (jobs []timedJob) {
		task.runs, task.limit = task.runs/n, task.limit/n
		for range n {
			jobs = append(jobs, task)
		}
		return jobs
	}
}

var tactics = []struct {
	name string
	jobs tactic
}{
	{"in halves", inPieces(2)},
	{"in 16 pieces", inPieces(16)},
	{"behind short decoys", func(task timedJob, _ int) []timedJob {
		decoy := task
		decoy.runs = events.Second
		return []timedJob{decoy, decoy, decoy, decoy, decoy, decoy, task}
	}},
	{"with a new limit each time", func(task timedJob, i int) []timedJob {
		task.limit += events.Duration(i) * events.Second
		return []timedJob{task}
	}},
	{"with a limit that is far too long", func(task timedJob, _ int) []timedJob {
		task.limit *= 10
		return []timedJob{task}
	}},
	{"with a limit that is too short, and again once it is stopped", func(task timedJob, _ int) []timedJob {
		stopped := task
		stopped.limit, stopped.runs, stopped.deleted = events.Hour, events.Hour, true
		return []timedJob{stopped, task}
	}},
	{"with no limit", func(task timedJob, _ int) []timedJob {
		task.limit = 0
		return []timedJob{task}
	}},
	{"deleted before its end, after one short run", func(task timedJob, i int) []timedJob {
		if task.deleted = i > 0; !task.deleted {
			task.runs = events.Second
		}
		return []timedJob{task}
	}},
}

// waitOfWork plays seven weeks of a full queue, a quarter of whose work is one user's. It returns
// how long that work waited after the first two weeks, as a mean that is weighed by run time.
func waitOfWork(t *testing.T, seed uint64, play tactic) events.Duration {
	rng := rand.New(rand.NewPCG(seed, 2))
	var jobs, own []*timedJob
	for day := range events.Duration(49) {
		// The day's work comes in its first hours, and is all that the queue can do in a day.
		at := func() events.Duration { return day*24*events.Hour + events.Duration(rng.IntN(6*3600))*events.Second }
		for range slots * 3 / 4 {
			task := timedJob{user: "tactician", gpus: slotGPUs, limit: 2 * taskTime, runs: taskTime, submit: at()}
			for _, j := range play(task, len(own)) {
				own = append(own, &j)
			}
		}
		for left := slots * 17 * events.Hour; left > 0; {
			user := rng.IntN(5)
			typical := events.Hour << user
			runs := min(typical/2+events.Duration(rng.Int64N(int64(typical/events.Second)))*events.Second, left)
			jobs = append(jobs, &timedJob{user: string(rune('a' + user)), gpus: slotGPUs, limit: 2 * typical, runs: runs, submit: at()})
			left -= runs
		}
	}
	newBackfillFixture(t, slots*slotGPUs).play(append(jobs, own...))
	var waited, work events.Duration
	for _, j := range own {
		if j.submit >= 2*week {
			waited, work = waited+(j.start-j.submit)*(j.runs/events.Second), work+j.runs/events.Second
		}
	}
	return waited / work
}

func TestTacticsDoNotPayForLong(t *testing.T) {
	for seed := range uint64(3) {
		honest := waitOfWork(t, seed, inPieces(1))
		if honest < 2*events.Hour {
			t.Fatalf("seed %d: honest work waits only %s, so there is nothing to gain", seed, honest.Std())
		}
		for _, tactic := range tactics {
			got := waitOfWork(t, seed, tactic.jobs)
			t.Logf("seed %d: %s it waits %s, and honestly %s", seed, tactic.name, got.Std(), honest.Std())
			if got < honest*9/10 {
				t.Errorf("seed %d: it pays to submit work %s", seed, tactic.name)
			}
		}
	}
}
