package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/cache"
)

// All in milliseconds.
const (
	firstBackoff = 250
	// maxBackoff is how long a job may idle on its quota after the obstacle to
	// its start is gone.
	maxBackoff = 15_000
	// queuePace coalesces a busy queue's status, and loadedQueuePace for as long as the load lasts.
	queuePace, loadedQueuePace = 250, 10_000
	// attemptRetention is how long a write is remembered, to notice someone undoing it.
	attemptRetention = 2 * maxBackoff
)

// freeTries is how often a write may lose a race before it backs off.
const freeTries = 3

type attemptKey struct {
	key     events.UID
	purpose apiwrite.Purpose
}

// attempt is the recent history of one of a unit's writes.
type attempt struct {
	goal             string
	tries, throttled int
	notBefore        events.Time
	failure          *apiwrite.Failure
}

func (d *Queue) attempt(key events.UID, w *apiwrite.Write) *attempt {
	if a := d.attempts[attemptKey{key, w.Purpose}]; a != nil && a.goal == w.Goal {
		return a
	}
	return nil
}

func (d *Queue) failure(key events.UID, w *apiwrite.Write) *apiwrite.Failure {
	if a := d.attempt(key, w); a != nil {
		return a.failure
	}
	return nil
}

func (d *Queue) wouldSend(key events.UID, w *apiwrite.Write) bool {
	return d.attempt(key, w) == nil
}

// due returns a unit's first write that is not backing off, and its class.
func (d *Queue) due(key events.UID) (*apiwrite.Write, apiwrite.Class) {
	for _, w := range d.planner.For(key) {
		switch a := d.attempt(key, w); {
		case a == nil:
			return w, w.Class
		case a.notBefore > d.planner.Now:
		case a.failure != nil:
			return w, max(w.Class, apiwrite.ClassWorkload) // retries must not crowd out new starts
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
	Object *cache.Object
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
func (d *Queue) Done(r *Request, out Outcome, now events.Time) Result {
	return r.sender.done(r, out, now)
}

func (d *Queue) done(r *Request, out Outcome, now events.Time) Result {
	d.planner.Now = now
	if out.Object != nil && !d.planner.Cache.Watches(out.Object) {
		out = Outcome{Gone: true, Err: "an object of that name exists, and is not Docket's; delete or rename it"}
	}
	d.inFlight--
	if r.background {
		d.background--
	}
	result := resultOf(r, out)
	d.window.note(r, result, now)
	if r.Key == "" {
		if result == Throttled {
			d.DroppedEvents++
		}
		return result
	}
	for _, key := range append(d.busyObjects[r.Target], r.Key) {
		d.markDirty(key)
	}
	d.markManagerDirty(r.Key)
	delete(d.busyKeys, r.Key)
	delete(d.busyObjects, r.Target)
	if out.Object != nil {
		d.planner.Cache.Read(out.Object)
		d.markObjectDirty(out.Object) // it may be a new object of that name, and its watch event will be no news
	} else if out.Gone && r.from != nil {
		d.planner.Cache.Gone(r.Target, r.from.UID())
	}
	if result == Took {
		d.record(r.Events...)
	}
	d.remember(r, result, out)
	return result
}

func resultOf(r *Request, out Outcome) Result {
	switch {
	case out.Err == "" && (r.Took == nil || out.Object == nil || r.Took(out.Object.Seen)):
		return Took
	case out.Err == "":
		return Undone
	case out.Throttled:
		return Throttled
	case out.Conflict || (out.Gone && r.from != nil):
		return Late
	case out.Object != nil && r.from != nil && out.Object.UID() != r.from.UID():
		return Late
	case out.Object != nil && r.Guard != nil && r.Guard(out.Object.Seen) != r.Guard(r.from.Seen):
		return Late
	}
	return Refused
}

func (d *Queue) remember(r *Request, result Result, out Outcome) {
	id, now, message := attemptKey{r.Key, r.Purpose}, d.planner.Now, out.Err
	a := d.attempt(r.Key, r.Write)
	if a == nil {
		a = &attempt{goal: r.Goal}
	}
	if result != Throttled {
		a.tries++
	}
	free := 0
	switch result {
	case Refused:
		a.failure = &apiwrite.Failure{Message: message}
	case Undone:
		a.failure = &apiwrite.Failure{Undone: true}
	case Throttled:
		a.throttled++
		if a.throttled > 2*freeTries { // saying so at once would only add to the load
			a.failure = &apiwrite.Failure{Message: message}
		}
	case Late:
		free = freeTries
		if a.tries > 2*freeTries && r.Verb == apiwrite.Create {
			a.failure = &apiwrite.Failure{Message: message} // someone else has the name
		}
	case Took:
		if r.Goal == "" {
			d.pace(id, r)
			return
		}
		// If it has to be sent again and again, someone undoes it afterwards.
		free, a.failure = 1, nil
		if a.tries >= freeTries {
			a.failure = &apiwrite.Failure{Undone: true}
		}
	}
	a.notBefore = now
	if a.tries > free {
		a.notBefore += min(events.Time(firstBackoff)<<min(a.tries-free-1, 16), maxBackoff)
	}
	if result == Throttled {
		a.notBefore = max(a.notBefore, now+pause(out))
	}
	d.keep(id, a)
}

func pause(out Outcome) events.Time {
	return min(max(events.Time(out.RetryAfter), firstBackoff), maxBackoff)
}

func (d *Queue) pace(id attemptKey, r *Request) {
	delete(d.attempts, id)
	switch {
	case r.Class != apiwrite.ClassQueue || !r.Status:
	case d.loaded() && r.Purpose == apiwrite.ForStatus:
		d.slowed[id] = &attempt{notBefore: d.planner.Now + loadedQueuePace}
		d.keep(id, d.slowed[id])
	default:
		d.keep(id, &attempt{notBefore: d.planner.Now + queuePace})
	}
}

// resumeQueueStatuses lets the queues that were slowed catch up, once the load is over.
func (d *Queue) resumeQueueStatuses() {
	if len(d.slowed) == 0 || d.loaded() {
		return
	}
	for id, a := range d.slowed {
		if d.attempts[id] == a {
			delete(d.attempts, id)
			d.markDirty(id.key)
		}
	}
	clear(d.slowed)
}

func (d *Queue) keep(id attemptKey, a *attempt) {
	d.attempts[id] = a
	if a.notBefore > d.planner.Now {
		d.timers.set(a.notBefore, func() { d.markDirty(id.key) })
	}
	notBefore := a.notBefore
	d.timers.set(notBefore+attemptRetention, func() {
		if d.attempts[id] == a && a.notBefore == notBefore {
			delete(d.attempts, id)
		}
	})
}
