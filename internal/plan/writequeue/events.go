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
func (q *Queue) record(list ...apiwrite.Event) {
	loaded := q.loaded()
	for _, e := range list {
		if e.Routine && loaded {
			q.DroppedEvents++
			continue
		}
		f := flow{namespace: e.About.Namespace}
		if loaded {
			f.name = e.Reason // so that a rare one does not wait for all the starts'
		}
		q.events.push(f, e)
		if q.events.len() > maxEvents && q.events.shed(f) {
			q.DroppedEvents++
		}
	}
}

func (q *Queue) takeEvent() *Request {
	now, e := q.planner.Now, q.events.pop()
	q.lastEvent = max(q.lastEvent+1, int64(now)*1e6)
	object := reconcile.EventObject(e, now, strconv.FormatInt(q.lastEvent, 16))
	return &Request{Write: &apiwrite.Write{
		Class: apiwrite.ClassEvent, Purpose: apiwrite.ForEvent, Doing: "record an Event", Verb: apiwrite.Create,
		Target: apiwrite.Ref{Kind: apiwrite.KindEvent, Namespace: object.Namespace, Name: object.Name}, Body: object,
	}}
}
