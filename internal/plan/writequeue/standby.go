package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

// staleSlack is how far a standby's queues may outgrow what last was due.
const staleSlack = 1024

// StandBy takes the place of Changed and Next while another replica writes. It
// plans as they do, so that a takeover has little to look at, and forgets the
// writes that the other has made since.
func (q *Queue) StandBy(now events.Time) {
	q.Changed(now)
	for _, each := range append([]*Queue{q}, q.connected()...) {
		each.planner.Now = now
		each.fireTimers(now)
		if len(each.queued) <= 2*each.stillDue+staleSlack {
			each.classifyAll()
			continue
		}
		for key := range each.queued {
			each.markDirty(key)
		}
		each.queues, each.queued = [apiwrite.Classes]fairQueue[events.UID]{}, map[events.UID]position{}
		each.classifyAll()
		each.stillDue = len(each.queued)
	}
}

func (q *Queue) classifyAll() {
	for more := true; more; more = q.unplanned.len() > 0 {
		q.classify()
		q.planned = 0
	}
}
