package writequeue

import (
	"strconv"

	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// maxEvents bounds the Events that wait. Beyond it old ones are dropped; the
// conditions say all that they do.
const maxEvents = 20_000

// record queues Events that are sent once.
func (d *Queue) record(list ...apiwrite.Event) {
	loaded := d.loaded()
	for _, e := range list {
		if e.Routine && loaded {
			d.DroppedEvents++
			continue
		}
		l := flow{namespace: e.About.Namespace}
		if loaded {
			l.name = e.Reason // so that a rare one does not wait for all the starts'
		}
		d.events.push(l, e)
		if d.events.len() > maxEvents && d.events.shed(l) {
			d.DroppedEvents++
		}
	}
}

func (d *Queue) takeEvent() *Request {
	now, e := d.planner.Now, d.events.pop()
	d.lastEvent = max(d.lastEvent+1, int64(now)*1e6)
	object := reconcile.EventObject(e, now, strconv.FormatInt(d.lastEvent, 16))
	return &Request{Write: &apiwrite.Write{
		Class: apiwrite.ClassEvent, Purpose: apiwrite.ForEvent, Doing: "record an Event", Verb: apiwrite.Create,
		Target: apiwrite.Ref{Kind: apiwrite.KindEvent, Namespace: object.Namespace, Name: object.Name}, Body: object,
	}}
}
