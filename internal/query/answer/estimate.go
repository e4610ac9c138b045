package answer

import (
	"fmt"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// enoughRuns is how many runs a learned time must rest on to be trusted.
const enoughRuns = 3

func (a *adviser) estimateStart() {
	note := func(text string) { a.e.Notes = append(a.e.Notes, text) }
	if a.unchanged != nil && a.unchanged.Subject.KeepsQuota() && a.unchanged.Now() <= max(a.At.Time, a.State.Now) {
		note("Nothing needs to change: it gets quota once the work that is stopping or starting has done so")
		return
	}
	start, learned := a.startIf(sandbox.Mean)
	switch {
	case start != 0:
		a.e.EstimatedStart, a.e.Estimate = start, a.judge(start, learned)
	case a.gaveUp:
		note("No estimate of its start: too much work comes before it")
	default:
		note("No estimate of its start: it would still wait once all work with a time limit or a learned run time has ended")
	}
}

// startIf returns when the Workload gets quota if only time passes, or 0, and the learned run times that this rests on.
func (ts *trials) startIf(guess sandbox.Guess) (events.Time, sandbox.Learned) {
	ts.left, ts.gaveUp = effort/2, false
	t := ts.run(func(t *sandbox.Trial) {
		t.Expect(guess)
		for t.Settle(); !t.Subject.KeepsQuota() && !t.Shallow && t.Next() != 0 && t.Steps < ts.left && !t.Spent(); t.Settle() {
			if t.Horizon != 0 && t.Next() >= t.Horizon {
				ts.gaveUp = true
				return
			}
			t.RunUntil(t.Next())
		}
	})
	if t == nil || !t.Subject.KeepsQuota() {
		ts.gaveUp = ts.gaveUp || ts.left <= 0
		return 0, sandbox.Learned{}
	}
	return t.Now(), t.Learned
}

// judge says how sure a start is, by trying the extremes of the learned run times.
func (a *adviser) judge(start events.Time, learned sandbox.Learned) *query.Estimate {
	e := &query.Estimate{Confidence: query.High, Learned: learned.Jobs, Message: "if nothing comes before it and jobs use all their time"}
	switch {
	case learned.Jobs == 0:
	case 2*a.lastCost > effort/2: // the two extremes get no more effort than the mean
		e.Confidence = query.Low
		e.Message = "if nothing comes before it and " + asBefore(learned.Jobs) +
			"; too much work is involved to try shorter and longer runs"
	default:
		a.first = a.last // a scene that was too small for the mean is likely so again
		e.Earliest, _ = a.startIf(sandbox.Shortest)
		e.Latest, _ = a.startIf(sandbox.Longest)
		// A job that ends sooner can let in one that delays this one.
		if e.Earliest = min(e.Earliest, start); e.Latest != 0 {
			e.Latest = max(e.Latest, start)
		}
		e.Confidence = query.Low
		if e.Earliest != 0 && e.Latest != 0 && learned.FewestRuns >= enoughRuns && e.Latest-e.Earliest <= start-a.At.Time {
			e.Confidence = query.Medium
		}
		e.Message = "if nothing comes before it and " + asBefore(learned.Jobs) + a.spread(e, learned)
	}
	if a.e.PassedBy != nil {
		e.Confidence = query.Low
		e.Message += "; later jobs can put it off"
	}
	return e
}

func asBefore(jobs int) string {
	if jobs == 1 {
		return "a job that declares no time limit runs as long as its user's recent jobs"
	}
	return fmt.Sprintf("%d jobs that declare no time limit run as long as their users' recent jobs", jobs)
}

func (a *adviser) spread(e *query.Estimate, learned sandbox.Learned) string {
	in := func(t events.Time) time.Duration { return time.Duration(t.Sub(a.At.Time)/events.Second) * time.Second }
	switch {
	case e.Latest == 0:
		return "; it may be much later, as those do not show when all of that work ends"
	case learned.FewestRuns < enoughRuns:
		return ", of which few are known"
	case e.Earliest == 0 || e.Earliest == e.Latest:
		return ""
	}
	return fmt.Sprintf("; by the shortest and the longest of those, it starts in %s to %s", in(e.Earliest), in(e.Latest))
}
