package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/plan"
)

const (
	// patience, in milliseconds, is how long a class waits before it gets the next free place.
	patience = 500
	// lull is the pause, in milliseconds, that ends a run of starts.
	lull = 250
	// handful is how many minor writes wait for a start that is in flight. More
	// than that show that there will be no better moment.
	handful = 8
	// crowded is how many waiting writes count as load.
	crowded = 100
)

// turns gives each class a share of the writes while earlier ones have work:
// one in this many.
var turns = [plan.Classes]int{plan.ClassWorkload: 128, plan.ClassQueue: 256, plan.ClassEvent: 256}

// share is how long a class has been passed over.
type share struct {
	writes int
	since  events.Time // 0 while it has nothing to send
}

// turn picks the class to send from.
func (d *Dispatcher) turn() (pick plan.Class, found bool) {
	now, owed := d.planner.Now, false
	for class := range plan.Classes {
		waiting, s := d.queues[class].len(), &d.shares[class]
		if class == plan.ClassEvent {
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
		case class == plan.ClassStart:
			pick, found = class, true
		case d.background >= d.window.background():
		case s.writes >= turns[class] || now >= s.since+patience:
			if !owed || s.since < d.shares[pick].since {
				pick, found, owed = class, true, true
			}
		case found:
		case !d.yields(class, waiting):
			pick, found = class, true
		default:
			d.lookAgain(s.since + patience)
			if d.starting() {
				d.lookAgain(d.lastStart + lull)
			}
		}
	}
	return pick, found
}

// yields reports whether a class leaves the API server to the starts and stops.
func (d *Dispatcher) yields(class plan.Class, waiting int) bool {
	starts := d.inFlight - d.background
	switch {
	case d.strained() && (class == plan.ClassEvent || d.background > 0):
		return true
	case class == plan.ClassEvent && d.starting() && d.loaded() && d.background > 0:
		return true
	case starts == 0:
		return false
	}
	return d.inFlight >= d.window.background() || (class != plan.ClassWorkload && waiting <= handful)
}

func (d *Dispatcher) starting() bool { return d.planner.Now < d.lastStart+lull }

// strained reports whether starts are under way, and slowed by the API server's load.
func (d *Dispatcher) strained() bool { return d.starting() && d.window.strained() }

// loaded reports whether minor writes should be coalesced.
func (d *Dispatcher) loaded() bool { return len(d.queued)+d.events.len() > crowded }

func (d *Dispatcher) lookAgain(at events.Time) {
	if d.again == 0 || at < d.again {
		d.again = at
	}
}

func (d *Dispatcher) send(r *Request, class plan.Class) {
	now := d.planner.Now
	for c := range d.shares {
		d.shares[c].writes++
	}
	d.shares[class] = share{since: now}
	r.Worker, r.sender, r.sent, r.round = d.planner.Worker, d, now, d.window.round
	d.inFlight++
	r.background = class != plan.ClassStart
	if r.background {
		d.background++
	} else {
		d.lastStart = now
	}
	r.filled = 2*d.inFlight > d.window.size || 2*d.background > d.window.background()
	if r.Unit != "" {
		d.busyUnits[r.Unit], d.busyObjects[r.Target] = true, nil
	}
}
