package sandbox

import "testing"

func TestAWorldThatNeverSettlesStopsAtItsLimit(t *testing.T) {
	w := New(1000)
	w.MaxSteps = 50
	var again func()
	again = func() { // there is always more to do, a moment later
		w.news = true
		w.timers.add(w.now+1, again)
	}
	again()
	w.RunUntil(1_000_000)
	if !w.Spent() || w.Steps != w.MaxSteps {
		t.Errorf("it took %d steps", w.Steps)
	}
}
