package reference

import (
	"cmp"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Submitter is whose runs say something about each other.
type Submitter struct{ Queue, Namespace, User string }

// Sort is what jobs that count as alike have in common.
type Sort struct {
	Submitter
	Declared events.Duration // the time limit, or 0
	Shape    events.Hash     // of the requests, or zero if they change
}

type run struct {
	Sort
	length events.Duration
}

// Runs is all runs that have ended, and that Docket should have learned from. It forgets nothing.
type Runs struct {
	counted []run // the oldest first
	total   map[Submitter]events.Duration
}

// Add notes a run. One that is not complete counts only if it was longer than expected.
func (r *Runs) Add(sort Sort, length events.Duration, complete bool) {
	if r.total == nil {
		r.total = map[Submitter]events.Duration{}
	}
	r.total[sort.Submitter] += length
	if complete || length > r.expected(sort, sort.Declared) {
		r.counted = append(r.counted, run{sort, length / events.Second * events.Second})
	}
}

// mean returns that of the last three runs that are most like a sort, or 0.
func (r *Runs) mean(sort Sort) events.Duration {
	for _, alike := range []func(run) bool{
		func(past run) bool { return past.Sort == sort && sort.Shape != events.Hash{} },
		func(past run) bool { return past.Submitter == sort.Submitter && past.Declared == sort.Declared },
	} {
		var sum, n events.Duration
		for _, past := range slices.Backward(r.counted) {
			if n < 3 && alike(past) {
				sum, n = sum+past.length, n+1
			}
		}
		if n > 0 {
			return sum / n
		}
	}
	return 0
}

// expected takes the limit of the next run, or 0. With neither a limit nor a past, a job counts as a week long.
func (r *Runs) expected(sort Sort, limit events.Duration) events.Duration {
	mean := r.mean(sort)
	if mean != 0 && limit != 0 {
		return min(mean, limit)
	}
	return cmp.Or(mean, limit, 7*24*events.Hour)
}

// Expected returns in whole seconds how long a waiting Workload is taken to run.
func (r *Runs) Expected(w *Work) int64 {
	return int64(r.expected(w.Sort, w.Limit) / events.Second)
}

const longestDelay = 72 * 3600

func delay(seconds int64) float64 {
	return min(30*3600*math.Pow(float64(seconds)/3600, 0.25), longestDelay)
}

// mostHandicap bounds a handicap in seconds, as if each run had had the whole queue and the whole head start. Under an hour there is none.
func (r *Runs) mostHandicap(by Submitter) float64 {
	most := longestDelay * float64(r.total[by]) / float64(24*events.Hour)
	if most < 3600 {
		return 0
	}
	return most
}

// Before reports whether one Workload surely stands before another by their delays. It allows for rounding, and for any handicap.
func (r *Runs) Before(a, b *Work) bool {
	x, y := delay(r.Expected(a)), delay(r.Expected(b))
	var doubt float64
	if r.Expected(a) != r.Expected(b) {
		doubt = 2 + max(x, y)/200
	}
	if a.Sort.Submitter != b.Sort.Submitter {
		doubt += r.mostHandicap(a.Sort.Submitter)
	}
	return float64(a.Queued-b.Queued)+doubt < y-x
}

// Learned reports whether past runs make a Workload seem shorter than its limit says.
func (r *Runs) Learned(w *Work) bool { return r.Expected(w) < new(Runs).Expected(w) }
