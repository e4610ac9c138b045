package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/plan"
)

// All in milliseconds.
const (
	firstBackoff = 250
	// maxBackoff is how long a job may idle on its quota after the obstacle to
	// its start is gone.
	maxBackoff = 15_000
	// queuePace coalesces a busy queue's status, and loadedQueuePace for as long as the load lasts.
	queuePace, loadedQueuePace = 250, 10_000
	// memory is how long a write is remembered, to notice someone undoing it.
	memory = 2 * maxBackoff
)

// freeTries is how often a write may lose a race before it backs off.
const freeTries = 3

type attemptKey struct {
	unit    events.UID
	purpose plan.Purpose
}

// attempt is the recent history of one of a unit's writes.
type attempt struct {
	goal             string
	tries, throttled int
	notBefore        events.Time
	failure          *plan.Failure
}

func (d *Dispatcher) attempt(unit events.UID, w *plan.Write) *attempt {
	if a := d.attempts[attemptKey{unit, w.Purpose}]; a != nil && a.goal == w.Goal {
		return a
	}
	return nil
}

func (d *Dispatcher) failure(unit events.UID, w *plan.Write) *plan.Failure {
	if a := d.attempt(unit, w); a != nil {
		return a.failure
	}
	return nil
}

func (d *Dispatcher) goes(unit events.UID, w *plan.Write) bool { return d.attempt(unit, w) == nil }

// due returns a unit's first write that is not backing off, and its class.
func (d *Dispatcher) due(unit events.UID) (*plan.Write, plan.Class) {
	for _, w := range d.planner.For(unit) {
		switch a := d.attempt(unit, w); {
		case a == nil:
			return w, w.Class
		case a.notBefore > d.planner.Now:
		case a.failure != nil:
			return w, max(w.Class, plan.ClassWorkload) // retries must not crowd out new starts
		default:
			return w, w.Class
		}
	}
	return nil, 0
}

// Outcome is how a request went.
type Outcome struct {
	// Object is the reply or, after a failure, the target as it was read again.
	// It is nil if there is neither.
	Object *plan.Live
	// Gone means that the target does not exist, or no longer does.
	Gone bool
	// Err is the API server's answer to a request that failed.
	Err string
	// Conflict means that the answer was Conflict or AlreadyExists.
	Conflict bool
	// Throttled means that it was TooManyRequests, with the wish for a pause of RetryAfter.
	Throttled  bool
	RetryAfter events.Duration
}

// Result says what a request came to.
type Result string

// The results.
const (
	Took      Result = "ok"
	Late      Result = "conflict"
	Refused   Result = "refused"
	Undone    Result = "undone"
	Throttled Result = "throttled"
)

// Done takes the outcome of a request.
func (d *Dispatcher) Done(r *Request, out Outcome, now events.Time) Result {
	return r.sender.done(r, out, now)
}

func (d *Dispatcher) done(r *Request, out Outcome, now events.Time) Result {
	d.planner.Now = now
	if out.Object != nil && !d.planner.Live.Watches(out.Object) {
		out = Outcome{Gone: true, Err: "an object of that name exists, and is not Docket's; delete or rename it"}
	}
	d.inFlight--
	if r.background {
		d.background--
	}
	result := judge(r, out)
	d.window.note(r, result, now)
	if r.Unit == "" {
		if result == Throttled {
			d.DroppedEvents++
		}
		return result
	}
	for _, unit := range append(d.busyObjects[r.Target], r.Unit) {
		d.touch(unit)
	}
	d.tellHome(r.Unit)
	delete(d.busyUnits, r.Unit)
	delete(d.busyObjects, r.Target)
	if out.Object != nil {
		d.planner.Live.Read(out.Object)
		d.touchLive(out.Object) // it may be a new object of that name, and its watch event will be no news
	} else if out.Gone && r.from != nil {
		d.planner.Live.Gone(r.Target, r.from.UID())
	}
	if result == Took {
		d.record(r.Events...)
	}
	d.remember(r, result, out)
	return result
}

func judge(r *Request, out Outcome) Result {
	switch {
	case out.Err == "" && (r.Took == nil || out.Object == nil || r.Took(out.Object)):
		return Took
	case out.Err == "":
		return Undone
	case out.Throttled:
		return Throttled
	case out.Conflict || (out.Gone && r.from != nil):
		return Late
	case out.Object != nil && r.from != nil && out.Object.UID() != r.from.UID():
		return Late
	case out.Object != nil && r.Guard != nil && r.Guard(out.Object) != r.Guard(r.from):
		return Late
	}
	return Refused
}

func (d *Dispatcher) remember(r *Request, result Result, out Outcome) {
	key, now, message := attemptKey{r.Unit, r.Purpose}, d.planner.Now, out.Err
	a := d.attempt(r.Unit, r.Write)
	if a == nil {
		a = &attempt{goal: r.Goal}
	}
	if result != Throttled {
		a.tries++
	}
	free := 0
	switch result {
	case Refused:
		a.failure = &plan.Failure{Message: message}
	case Undone:
		a.failure = &plan.Failure{Undone: true}
	case Throttled:
		a.throttled++
		if a.throttled > 2*freeTries { // saying so at once would only add to the load
			a.failure = &plan.Failure{Message: message}
		}
	case Late:
		free = freeTries
		if a.tries > 2*freeTries && r.Verb == plan.Create {
			a.failure = &plan.Failure{Message: message} // someone else has the name
		}
	case Took:
		if r.Goal == "" {
			d.pace(key, r)
			return
		}
		// If it has to be sent again and again, someone undoes it afterwards.
		free, a.failure = 1, nil
		if a.tries >= freeTries {
			a.failure = &plan.Failure{Undone: true}
		}
	}
	a.notBefore = now
	if a.tries > free {
		a.notBefore += min(events.Time(firstBackoff)<<min(a.tries-free-1, 16), maxBackoff)
	}
	if result == Throttled {
		a.notBefore = max(a.notBefore, now+pause(out))
	}
	d.keep(key, a)
}

func pause(out Outcome) events.Time {
	return min(max(events.Time(out.RetryAfter), firstBackoff), maxBackoff)
}

func (d *Dispatcher) pace(key attemptKey, r *Request) {
	delete(d.attempts, key)
	switch {
	case r.Class != plan.ClassQueue || !r.Status:
	case d.loaded() && r.Purpose == plan.ForStatus:
		d.slowed[key] = &attempt{notBefore: d.planner.Now + loadedQueuePace}
		d.keep(key, d.slowed[key])
	default:
		d.keep(key, &attempt{notBefore: d.planner.Now + queuePace})
	}
}

// ease lets the queues that were slowed catch up, once the load is over.
func (d *Dispatcher) ease() {
	if len(d.slowed) == 0 || d.loaded() {
		return
	}
	for key, a := range d.slowed {
		if d.attempts[key] == a {
			delete(d.attempts, key)
			d.touch(key.unit)
		}
	}
	clear(d.slowed)
}

func (d *Dispatcher) keep(key attemptKey, a *attempt) {
	d.attempts[key] = a
	if a.notBefore > d.planner.Now {
		d.alarms.set(a.notBefore, func() { d.touch(key.unit) })
	}
	notBefore := a.notBefore
	d.alarms.set(notBefore+memory, func() {
		if d.attempts[key] == a && a.notBefore == notBefore {
			delete(d.attempts, key)
		}
	})
}
