package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

const (
	// maxClassWait, in milliseconds, is how long a class waits before it gets the next free place.
	maxClassWait = 500
	// startsGap is the pause, in milliseconds, that ends a run of starts.
	startsGap = 250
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

// nextClass picks the class to send from.
func (d *Queue) nextClass() (pick apiwrite.Class, found bool) {
	now, owed := d.planner.Now, false
	for class := range apiwrite.Classes {
		waiting, s := d.queues[class].len(), &d.shares[class]
		if class == apiwrite.ClassEvent {
			waiting += d.events.len()
		}
		if waiting == 0 {
			*s = share{}
			continue
		}
		if s.since == 0 {
			s.since = now
		}
		switch {
		case class == apiwrite.ClassStart:
			pick, found = class, true
		case d.background >= d.window.background():
		case s.writes >= minShare[class] || now >= s.since+maxClassWait:
			if !owed || s.since < d.shares[pick].since {
				pick, found, owed = class, true, true
			}
		case found:
		case !d.yields(class, waiting):
			pick, found = class, true
		default:
			d.lookAgain(s.since + maxClassWait)
			if d.starting() {
				d.lookAgain(d.lastStart + startsGap)
			}
		}
	}
	return pick, found
}

// yields reports whether a class leaves the API server to the starts and stops.
func (d *Queue) yields(class apiwrite.Class, waiting int) bool {
	starts := d.inFlight - d.background
	switch {
	case d.strained() && (class == apiwrite.ClassEvent || d.background > 0):
		return true
	case class == apiwrite.ClassEvent && d.starting() && d.loaded() && d.background > 0:
		return true
	case starts == 0:
		return false
	}
	return d.inFlight >= d.window.background() || (class != apiwrite.ClassWorkload && waiting <= fewWrites)
}

func (d *Queue) starting() bool { return d.planner.Now < d.lastStart+startsGap }

// strained reports whether starts are under way, and slowed by the API server's load.
func (d *Queue) strained() bool { return d.starting() && d.window.strained() }

// loaded reports whether minor writes should be coalesced.
func (d *Queue) loaded() bool { return len(d.queued)+d.events.len() > loadThreshold }

func (d *Queue) lookAgain(at events.Time) {
	if d.retryAt == 0 || at < d.retryAt {
		d.retryAt = at
	}
}

func (d *Queue) send(r *Request, class apiwrite.Class) {
	now := d.planner.Now
	for c := range d.shares {
		d.shares[c].writes++
	}
	d.shares[class] = share{since: now}
	if worker := d.planner.Worker; worker != nil {
		r.Worker = worker.UID
	}
	r.sender = d
	r.sent = now
	r.round = d.window.round
	d.inFlight++
	r.background = class != apiwrite.ClassStart
	if r.background {
		d.background++
	} else {
		d.lastStart = now
	}
	r.filled = 2*d.inFlight > d.window.size || 2*d.background > d.window.background()
	if r.Key != "" {
		d.busyKeys[r.Key], d.busyObjects[r.Target] = true, nil
	}
}
