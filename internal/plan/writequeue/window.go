package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

const (
	// baseWindow hides a near API server's latency without flooding it. Slow
	// replies never bring the window below it, since a few writes that hang in
	// somebody's webhook would then stop all others.
	baseWindow = 32
	// maxWindow is for a distant API server that has room to spare.
	maxWindow = 256
	// jitter covers the clock's resolution.
	jitter = 2 * events.Millisecond
	// strainSpan is about how many starts it takes to change whether the window counts as strained.
	strainSpan = 16
)

// window is how many writes may be in flight. It grows while it is full and
// replies stay quick, falls back when they slow down, and is halved by a 429.
type window struct {
	size int
	// credit counts replies toward regaining one of the slots lost to a 429.
	credit int
	// round counts the cuts, so that the 429s of one round make one cut.
	round int
	// quickest is the best time of each sort of write.
	quickest map[writeType]events.Duration
	// strain rises while more than a third of the starts are slow.
	strain int
}

type writeType struct {
	kind   events.Kind
	verb   apiwrite.Verb
	status bool
}

func newWindow() window { return window{size: baseWindow, quickest: map[writeType]events.Duration{}} }

// background is how much of the window all but starts and stops may fill.
func (w *window) background() int { return max(w.size/4, 1) }

// strained reports whether starts have lately queued inside the API server.
func (w *window) strained() bool { return w.strain > strainSpan/2 }

func (w *window) note(r *Request, result Result, now events.Time) {
	// A cluster may limit Events by themselves.
	if result == Throttled && r.round == w.round && r.Target.Kind != apiwrite.KindEvent {
		w.size = max(w.size/2, 1)
		w.credit = 0
		w.round++
		w.strain = strainSpan
	}
	if result != Took {
		return // a refusal can be quick for having done nothing
	}
	sort, took := writeType{r.Target.Kind, r.Verb, r.Status}, now.Sub(r.sent)
	best, known := w.quickest[sort]
	if !known || took < best {
		best = took
		w.quickest[sort] = took
	}
	quick := took <= 2*best+jitter
	switch {
	case w.size < baseWindow:
		w.credit++
		if w.credit >= w.size {
			w.size++
			w.credit = 0
		}
	case !quick:
		w.size = max(w.size-1, baseWindow)
	case r.filled && known:
		w.size = min(w.size+1, maxWindow)
	}
	switch {
	case r.background:
	case quick:
		w.strain = max(w.strain-1, 0)
	default:
		w.strain = min(w.strain+2, strainSpan)
	}
}
