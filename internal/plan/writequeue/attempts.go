package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/cache"
)

const (
	firstBackoff = 250 * events.Millisecond
	// maxBackoff is how long a job may idle on its quota after the obstacle to
	// its start is gone.
	maxBackoff = 15 * events.Second
	// queuePace coalesces the writes of a busy queue's status.
	queuePace = 250 * events.Millisecond
	// loadedQueuePace takes its place for as long as the load lasts.
	loadedQueuePace = 10 * events.Second
	// attemptRetention is how long a write is remembered, to notice someone undoing it.
	attemptRetention = 2 * maxBackoff
)

// freeTries is how often a write may lose a race before it backs off.
const freeTries = 3

type attemptKey struct {
	key     events.UID
	purpose apiwrite.Purpose
}

// attempt is the recent history of one of a key's writes.
type attempt struct {
	goal             string
	tries, throttled int
	notBefore        events.Time
	failure          *apiwrite.Failure
	putOff           bool // it has waited once for a change that was about to come
}

func (q *Queue) attempt(key events.UID, w *apiwrite.Write) *attempt {
	if a := q.attempts[attemptKey{key, w.Purpose}]; a != nil && a.goal == w.Goal {
		return a
	}
	return nil
}

func (q *Queue) failure(key events.UID, w *apiwrite.Write) *apiwrite.Failure {
	if a := q.attempt(key, w); a != nil {
		return a.failure
	}
	return nil
}

func (q *Queue) wouldSend(key events.UID, w *apiwrite.Write) bool {
	return q.attempt(key, w) == nil
}

// due returns a key's first write that is not backing off, and its class.
func (q *Queue) due(key events.UID) (*apiwrite.Write, apiwrite.Class) {
	for _, w := range q.planner.For(key) {
		switch a := q.attempt(key, w); {
		case a == nil:
			return w, w.Class
		case a.notBefore > q.planner.Now:
		case a.failure != nil:
			return w, max(w.Class, apiwrite.ClassWorkload) // retries must not delay new starts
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
func (q *Queue) Done(r *Request, out Outcome, now events.Time) Result {
	return r.sender.done(r, out, now)
}

func (q *Queue) done(r *Request, out Outcome, now events.Time) Result {
	q.planner.Now = now
	if out.Object != nil && !q.planner.Cache.Watches(out.Object) {
		out = Outcome{Gone: true, Err: "an object of that name exists, and is not Docket's; delete or rename it"}
	}
	q.inFlight--
	if r.background {
		q.background--
	}
	result := resultOf(r, out)
	q.window.note(r, result, now)
	if r.Key == "" {
		if result == Throttled {
			q.DroppedEvents++
		}
		return result
	}
	for _, key := range append(q.busyObjects[r.Target], r.Key) {
		q.markDirty(key)
	}
	q.markManagerDirty(r.Key)
	delete(q.busyKeys, r.Key)
	delete(q.busyObjects, r.Target)
	if out.Object != nil {
		q.planner.Cache.Read(out.Object)
		q.markObjectDirty(out.Object) // it may be a new object of that name, and its watch event will be no news
	} else if out.Gone && r.from != nil {
		q.planner.Cache.Gone(r.Target, r.from.UID())
	}
	if result == Took {
		q.record(r.Events...)
	}
	q.remember(r, result, out)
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

func (q *Queue) remember(r *Request, result Result, out Outcome) {
	id := attemptKey{r.Key, r.Purpose}
	now := q.planner.Now
	a := q.attempt(r.Key, r.Write)
	if a == nil {
		a = &attempt{goal: r.Goal}
	}
	if result != Throttled {
		a.tries++
	}
	free := 0
	switch result {
	case Refused:
		a.failure = &apiwrite.Failure{Message: out.Err}
	case Undone:
		a.failure = &apiwrite.Failure{Undone: true}
	case Throttled:
		a.throttled++
		if a.throttled > 2*freeTries { // saying so at once would only add to the load
			a.failure = &apiwrite.Failure{Message: out.Err}
		}
	case Late:
		free = freeTries
		if a.tries > 2*freeTries && r.Verb == apiwrite.Create {
			a.failure = &apiwrite.Failure{Message: out.Err} // someone else has the name
		}
	case Took:
		if r.Goal == "" {
			q.pace(id, r)
			return
		}
		// If it has to be sent again and again, someone undoes it afterwards.
		free = 1
		a.failure = nil
		if a.tries >= freeTries {
			a.failure = &apiwrite.Failure{Undone: true}
		}
	}
	a.notBefore = now
	if a.tries > free {
		a.notBefore = now.Add(min(firstBackoff<<min(a.tries-free-1, 16), maxBackoff))
	}
	if result == Throttled {
		a.notBefore = max(a.notBefore, now.Add(pause(out)))
	}
	q.keep(id, a)
}

func pause(out Outcome) events.Duration {
	return min(max(out.RetryAfter, firstBackoff), maxBackoff)
}

func (q *Queue) pace(id attemptKey, r *Request) {
	delete(q.attempts, id)
	switch {
	case r.Class != apiwrite.ClassQueue || !r.Status:
	case q.loaded() && r.Purpose == apiwrite.ForStatus:
		q.slowed[id] = &attempt{notBefore: q.planner.Now.Add(loadedQueuePace)}
		q.keep(id, q.slowed[id])
	default:
		q.keep(id, &attempt{notBefore: q.planner.Now.Add(queuePace)})
	}
}

// putOffStatus has a queue's next status wait for one queuePace, unless it waits already or has done so. queue may be nil.
func (q *Queue) putOffStatus(queue *ledger.Object) {
	if queue == nil {
		return
	}
	id, now := attemptKey{queue.UID, apiwrite.ForStatus}, q.planner.Now
	if a := q.attempts[id]; a == nil || (!a.putOff && a.tries == 0 && a.notBefore <= now) {
		q.keep(id, &attempt{notBefore: now.Add(queuePace), putOff: true})
	}
}

// resumeQueueStatuses lets the queues that were slowed catch up, once the load is over.
func (q *Queue) resumeQueueStatuses() {
	if len(q.slowed) == 0 || q.loaded() {
		return
	}
	for id, a := range q.slowed {
		if q.attempts[id] == a {
			delete(q.attempts, id)
			q.markDirty(id.key)
		}
	}
	clear(q.slowed)
}

func (q *Queue) keep(id attemptKey, a *attempt) {
	q.attempts[id] = a
	if a.notBefore > q.planner.Now {
		q.timers.set(a.notBefore, func() { q.markDirty(id.key) })
	}
	notBefore := a.notBefore
	q.timers.set(notBefore.Add(attemptRetention), func() {
		if q.attempts[id] == a && a.notBefore == notBefore {
			delete(q.attempts, id)
		}
	})
}
