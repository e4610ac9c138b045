package writequeue

import (
	"strconv"

	"github.com/docket-queue/docket/internal/plan"
)

// maxEvents bounds the Events that wait. Beyond it old ones are dropped; the
// conditions say all that they do.
const maxEvents = 20_000

// record queues Events that are sent once.
func (d *Dispatcher) record(list ...plan.Event) {
	loaded := d.loaded()
	for _, e := range list {
		if e.Routine && loaded {
			d.DroppedEvents++
			continue
		}
		l := lane{namespace: e.About.Namespace}
		if loaded {
			l.name = e.Reason // so that a rare one does not wait for all the starts'
		}
		d.events.push(l, e)
		if d.events.len() > maxEvents && d.events.shed(l) {
			d.DroppedEvents++
		}
	}
}

func (d *Dispatcher) takeEvent() *Request {
	now, e := d.planner.Now, d.events.pop()
	d.lastEvent = max(d.lastEvent+1, int64(now)*1e6)
	object := e.Object(now, strconv.FormatInt(d.lastEvent, 16))
	return &Request{Write: &plan.Write{
		Class: plan.ClassEvent, Purpose: plan.ForEvent, Doing: "record an Event", Verb: plan.Create,
		Target: plan.Ref{Kind: plan.KindEvent, Namespace: object.Namespace, Name: object.Name}, Body: object,
	}}
}
