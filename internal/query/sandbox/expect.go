package sandbox

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Guess says which of the runs that were learned from a job's own is to be like.
type Guess int

// The guesses.
const (
	Mean Guess = iota
	Shortest
	Longest
)

// Learned describes the jobs of a Trial that have ended at a learned run time.
type Learned struct {
	Jobs int
	// FewestRuns is the least that any of those times rests on.
	FewestRuns int
}

// learnedRunTime returns how long the run of a job that declares no limit lasts in all, and how many runs that rests on.
// It returns 0 if nothing is known, or if the job would reach its queue's limit first.
func learnedRunTime(s *ledger.State, w *ledger.Workload, guess Guess, now events.Time) (total events.Duration, runs int) {
	if w.DeclaredLimit() != 0 {
		return 0, 0
	}
	e := s.Expected(w)
	if e.Runs == 0 {
		return 0, 0
	}
	total = [...]events.Duration{Mean: e.RunTime, Shortest: e.Shortest, Longest: e.Longest}[guess]
	switch ran := ranFor(w, now); {
	case ran < total:
	case guess == Shortest:
		total = ran + events.Second
	case ran < e.Longest:
		total = e.Longest
	case guess == Mean: // it is unlike all that are known, and as likely to be past its middle as not
		total, e.Runs = 2*ran, 1
	default:
		return 0, 0
	}
	if limit := w.RunLimit(); limit != 0 && limit <= total {
		return 0, 0
	}
	return total, e.Runs
}

func ranFor(w *ledger.Workload, now events.Time) events.Duration {
	if !w.KeepsQuota() || !w.Admitted().True {
		return 0
	}
	return max(now.Sub(w.RunningSince()), 0)
}

// expectedEnd returns when a running job is expected to end, or 0.
func (sc *Scene) expectedEnd(w *ledger.Workload) events.Time {
	if total, _ := learnedRunTime(sc.source, w, Mean, sc.source.Now); total != 0 {
		return sc.source.Now.Add(total - ranFor(w, sc.source.Now))
	}
	return w.TimeLimit()
}

// Expect has jobs end by themselves: those that declare no limit after a learned run time, and the rest at their limits.
func (t *Trial) Expect(guess Guess) {
	runs := map[events.WorkloadID]int{}
	for _, w := range t.scene.work {
		total, n := learnedRunTime(t.scene.source, w, guess, t.now)
		standIn := t.State.Workloads[w.ID]
		if standIn == nil {
			continue
		}
		if total != 0 {
			runs[w.ID], t.behavior[standIn.ObjectUID] = n, &Behavior{Runs: total}
		}
		if standIn.KeepsQuota() {
			t.end(standIn, cmp.Or(t.behavior[standIn.ObjectUID], &Behavior{Runs: Forever}), ranFor(w, t.now))
		}
	}
	watch := t.Watch
	t.Watch = func(d *events.Decision) {
		if n := runs[d.Workload]; n > 0 && d.Finish != nil && !t.Subject.KeepsQuota() {
			t.Learned = Learned{Jobs: t.Learned.Jobs + 1, FewestRuns: min(cmp.Or(t.Learned.FewestRuns, n), n)}
		}
		watch(d)
	}
}

// AwaitNotice lets time pass while the subject has a claim on victims that were given notice.
func (t *Trial) AwaitNotice() {
	noticed := func(v *ledger.Workload) bool { return v != nil && (v.UnderNotice() || v.AwaitsShrink()) }
	waits := func() bool {
		for v := range t.State.Awaited(t.Subject) {
			if noticed(v) {
				return true
			}
		}
		for _, id := range t.Subject.QuotaClaim().Shrinks {
			if noticed(t.State.Workloads[id]) {
				return true
			}
		}
		return false
	}
	for t.Subject.QuotaClaim() != nil && waits() && t.Next() != 0 && !t.Spent() {
		t.RunUntil(t.Next())
		t.Settle()
	}
}
