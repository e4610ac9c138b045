package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/plan"
)

// staleSlack is how far a standby's queues may outgrow what last was due.
const staleSlack = 1024

// StandBy takes the place of Changed and Next while another replica writes. It
// plans as they do, so that a takeover has little to look at, and forgets the
// writes that the other has made since.
func (d *Dispatcher) StandBy(now events.Time) {
	d.Changed(now)
	for _, each := range append([]*Dispatcher{d}, d.connected()...) {
		each.planner.Now = now
		each.ring(now)
		if len(each.queued) <= 2*each.stillDue+staleSlack {
			each.classifyAll()
			continue
		}
		for unit := range each.queued {
			each.touch(unit)
		}
		each.queues, each.queued = [plan.Classes]lanes[events.UID]{}, map[events.UID]place{}
		each.classifyAll()
		each.stillDue = len(each.queued)
	}
}

func (d *Dispatcher) classifyAll() {
	for more := true; more; more = d.unsifted.len() > 0 {
		d.classify()
		d.sifted = 0
	}
}
