package answer

import (
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// A question holds up the state that it is asked of, so the trials of one are
// bounded. They count objects copied, cycles and decisions, and never time, so
// that one log always gives one answer.
const (
	// effort takes some tens of milliseconds.
	effort = 4400
	// fewestTrials are made whatever they cost, of a scene of up to largestScene.
	fewestTrials = 4
	largestScene = 25_000
	// stepsEach is more than a Workload takes to be evicted, queue again and get
	// quota. Beyond that a trial is going in circles, and is broken off.
	stepsEach = 16
)

// trials runs copies of what bears on one Workload.
type trials struct {
	Reader
	w      *ledger.Workload
	scenes []*sandbox.Scene // each takes four times as many of a bucket
	// Trials begin with the scene first, and the latest ended with the scene last.
	first, last int
	// lastCost is the effort that the latest trial took.
	lastCost int
	left     int
	// gaveUp means that some trial could not be made.
	gaveUp bool
}

// trials returns nil if even the smallest scene is too large.
func (r Reader) trials(w *ledger.Workload) *trials {
	scene := sandbox.SceneOf(r.State, w, 1, largestScene)
	if scene == nil {
		return nil
	}
	return &trials{Reader: r, w: w, scenes: []*sandbox.Scene{scene}, left: max(effort, fewestTrials*scene.Size())}
}

// run has act work on a copy, and again on a deeper one while it empties a bucket.
// It returns nil once the effort is spent.
func (ts *trials) run(act func(*sandbox.Trial)) *sandbox.Trial {
	for level := ts.first; ts.left > 0; level++ {
		if level == len(ts.scenes) {
			scene := sandbox.SceneOf(ts.State, ts.w, 1<<(2*level+1), ts.left)
			if scene == nil {
				break
			}
			ts.scenes = append(ts.scenes, scene)
		}
		t := ts.scenes[level].Try(ts.At.Time)
		t.MaxSteps = effort + stepsEach*ts.scenes[level].Size()
		act(t)
		if t.Spent() {
			ts.left = 0
			break
		}
		ts.lastCost = ts.scenes[level].Size() + t.Steps
		ts.left -= ts.lastCost
		if !t.Shallow {
			ts.last = level
			return t
		}
	}
	ts.gaveUp = true
	return nil
}

// try returns the end of a trial of a remedy, which is nil if it could not be
// made, and whether the Workload has quota by then.
func (ts *trials) try(m remedy) (*sandbox.Trial, bool) {
	t := ts.run(m.apply)
	return t, t != nil && t.Subject.KeepsQuota()
}
