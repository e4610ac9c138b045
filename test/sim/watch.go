package sim

import (
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// watch is one process's list and watch of one kind. Each has its own delays,
// so kinds arrive in no common order.
type watch struct {
	*process
	server  *cluster.Server
	label   string // if set, only objects that have it are seen
	kind    events.Kind
	listed  func(items []observe.Seen, version string)
	changed func(item observe.Seen, deleted bool)

	next      int // in the kind's history; -1 if it has to list
	scheduled bool
	stalled   time.Time // until when
}

func (p *process) watch(kind events.Kind, listed func([]observe.Seen, string), changed func(observe.Seen, bool)) *watch {
	w := &watch{process: p, server: p.api, kind: kind, listed: listed, changed: changed, next: -1}
	p.watches[kind] = append(p.watches[kind], w)
	w.notify()
	return w
}

func (w *watch) notify() { w.once(&w.scheduled, w.Lag(), w.deliver) }

func notify(watches map[events.Kind][]*watch, kind events.Kind) {
	watches[kind] = slices.DeleteFunc(watches[kind], func(w *watch) bool { return w.ended() })
	for _, watch := range watches[kind] {
		watch.notify()
	}
}

func (w *watch) sees(o cluster.Object) bool { return w.label == "" || o.GetLabels()[w.label] != "" }

func (w *watch) current() bool { return w.next == len(w.server.History[w.kind]) }

func (w *watch) deliver() {
	history := w.server.History[w.kind]
	switch {
	case w.stalled.After(w.now):
		w.once(&w.scheduled, w.stalled.Sub(w.now), w.deliver)
	case w.kind == w.unserved && w.server == w.api:
		if w.next < 0 {
			w.listed(nil, "")
		}
		w.next = len(history)
	case w.next < 0:
		var items []observe.Seen
		for _, o := range cluster.List[cluster.Object](w.server, w.kind) {
			if w.sees(o) {
				items = append(items, cluster.Seen(w.kind, o))
			}
		}
		w.next = len(history)
		w.listed(items, w.server.Version())
	default:
		if w.oneIn(2) {
			history = history[:max(len(history)-1, 0)]
		}
		for ; w.next < len(history); w.next++ {
			if c := history[w.next]; w.sees(c.New) {
				w.changed(cluster.Seen(w.kind, c.New), c.Deleted)
			}
		}
		if !w.current() {
			w.notify()
		}
	}
}
