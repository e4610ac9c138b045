package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

const (
	// maxClassWait is how long a class waits before it gets the next free slot.
	maxClassWait = 500 * events.Millisecond
	// startsGap is the pause that ends a run of starts.
	startsGap = 250 * events.Millisecond
	// fewWrites is how many minor writes wait for a start that is in flight. More
	// than that show that there will be no better moment.
	fewWrites = 8
	// loadThreshold is how many waiting writes count as load.
	loadThreshold = 100
)

// minShare gives each class a share of the writes while earlier ones have work:
// one in this many.
var minShare = [apiwrite.Classes]int{apiwrite.ClassWorkload: 128, apiwrite.ClassQueue: 256, apiwrite.ClassEvent: 256}

// share is how long a class has been passed over.
type share struct {
	writes int
	since  events.Time // 0 while it has nothing to send
}

// nextClass picks the class to send from. That is the most pressing one that has writes and
// does not yield, unless a background class is overdue for its share.
func (q *Queue) nextClass() (apiwrite.Class, bool) {
	const none = apiwrite.Classes
	now := q.planner.Now
	pressing, overdue := none, none
	for class := range apiwrite.Classes {
		waiting, s := q.waitingIn(class), &q.shares[class]
		if waiting == 0 {
			*s = share{}
			continue
		}
		if s.since == 0 {
			s.since = now
		}
		switch {
		case class == apiwrite.ClassStart:
			pressing = class
		case q.background >= q.window.background():
			// No slot is free for it.
		case s.writes >= minShare[class] || now >= s.since.Add(maxClassWait):
			if overdue == none || s.since < q.shares[overdue].since {
				overdue = class
			}
		case pressing != none || overdue != none:
			// Another class goes first.
		case q.yields(class, waiting):
			q.lookAgain(s.since.Add(maxClassWait))
			if q.starting() {
				q.lookAgain(q.lastStart.Add(startsGap))
			}
		default:
			pressing = class
		}
	}
	if overdue != none {
		return overdue, true
	}
	return pressing, pressing != none
}

func (q *Queue) waitingIn(class apiwrite.Class) int {
	if class == apiwrite.ClassEvent {
		return q.queues[class].len() + q.events.len()
	}
	return q.queues[class].len()
}

// yields reports whether a background class leaves the API server to the starts and stops.
func (q *Queue) yields(class apiwrite.Class, waiting int) bool {
	isEvent := class == apiwrite.ClassEvent
	startsInFlight := q.inFlight - q.background
	switch {
	case q.strained() && (isEvent || q.background > 0):
		return true // while starts are slow, one status is written at a time and no Event
	case isEvent && q.starting() && q.loaded() && q.background > 0:
		return true
	case startsInFlight == 0:
		return false
	}
	busy := q.inFlight >= q.window.background()
	canWait := class != apiwrite.ClassWorkload && waiting <= fewWrites
	return busy || canWait
}

func (q *Queue) starting() bool { return q.planner.Now < q.lastStart.Add(startsGap) }

// strained reports whether starts are under way, and slowed by the API server's load.
func (q *Queue) strained() bool { return q.starting() && q.window.strained() }

// loaded reports whether minor writes should be coalesced.
func (q *Queue) loaded() bool { return len(q.queued)+q.events.len() > loadThreshold }

func (q *Queue) lookAgain(at events.Time) {
	if q.retryAt == 0 || at < q.retryAt {
		q.retryAt = at
	}
}

func (q *Queue) send(r *Request, class apiwrite.Class) {
	now := q.planner.Now
	for c := range q.shares {
		q.shares[c].writes++
	}
	q.shares[class] = share{since: now}
	if worker := q.planner.Worker; worker != nil {
		r.Worker = worker.UID
	}
	r.sender = q
	r.sent = now
	r.round = q.window.round
	q.inFlight++
	r.background = class != apiwrite.ClassStart
	if r.background {
		q.background++
	} else {
		q.lastStart = now
	}
	r.filled = 2*q.inFlight > q.window.size || 2*q.background > q.window.background()
	if r.Key != "" {
		q.busyKeys[r.Key] = true
		q.busyObjects[r.Target] = nil
	}
}
