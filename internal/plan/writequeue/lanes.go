package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
)

// flow is writes that wait in order. Lanes take turns, so one team's flood does
// not hold up another team, nor a team's new jobs its stops.
type flow struct {
	namespace, name string
	step            step
}

type step uint8

const (
	stepOther          step = iota
	stepCreateWorkload      // apart, so that jobs start while later ones still need their Workloads
	stepNoJob               // apart, so that jobs which come for admitted Workloads start while later admissions are shown
	stepRetry               // a start that failed goes among the statuses, but not behind them all
	stepStop
	stepRetryStop // nor does a stop that failed wait behind all the releases
)

// retry returns the step that a unit takes once its write has failed.
func (s step) retry() step {
	if s == stepStop {
		return stepRetryStop
	}
	return stepRetry
}

// overtakes reports whether a unit should leave its lane for one of this step.
func (s step) overtakes(had step) bool { return s >= stepRetry && s > had }

// flowOf returns a unit's lane. w is its next write, if that is known.
func (d *Queue) flowOf(key events.UID, w *apiwrite.Write) (l flow) {
	if w != nil {
		l.namespace = w.Target.Namespace
		if w.Purpose == apiwrite.ForObject {
			l.step = stepCreateWorkload
		}
	}
	if o := d.planner.State.Objects[d.planner.KeyFor(key)]; o != nil && o.Bound != nil {
		l.namespace, l.name = o.Namespace, o.Bound.Queue.ClusterQueue.Name
		if stops(o.Bound) {
			l.step = stepStop
		} else if o.Bound.JobUID == "" {
			l.step = stepNoJob
		}
	}
	return l
}

// stops reports whether a Workload is being stopped, or cannot queue again until
// its release shows. A deactivated or deleted one's quota is given away before its stop.
func stops(w *ledger.Workload) bool {
	freed := w.Admission != nil && !w.Finished.True && (w.Inactive || (w.Discarded != "" && !ledger.JobGone(w.Job)))
	return freed || w.Stopping() || w.Releasing
}

// fairQueue is a queue whose lanes take turns.
type fairQueue[T any] struct {
	waiting map[flow]*fifo[T]
	order   fifo[flow]
	size    int
}

func (q *fairQueue[T]) len() int { return q.size }

func (q *fairQueue[T]) push(l flow, v T) {
	if q.waiting == nil {
		q.waiting = map[flow]*fifo[T]{}
	}
	if q.waiting[l] == nil {
		q.waiting[l] = &fifo[T]{}
		q.order.push(l)
	}
	q.waiting[l].push(v)
	q.size++
}

func (q *fairQueue[T]) pop() T {
	l := q.order.pop()
	items := q.waiting[l]
	if items.len() > 1 {
		q.order.push(l)
	} else {
		delete(q.waiting, l)
	}
	q.size--
	return items.pop()
}

// shed drops the oldest of a lane, unless that is its only one.
func (q *fairQueue[T]) shed(l flow) bool {
	if q.waiting[l].len() == 1 {
		return false
	}
	q.waiting[l].pop()
	q.size--
	return true
}

type fifo[T any] struct{ items []T }

func (q *fifo[T]) len() int { return len(q.items) }
func (q *fifo[T]) push(v T) { q.items = append(q.items, v) }

func (q *fifo[T]) pop() T {
	var zero T
	v := q.items[0]
	q.items[0], q.items = zero, q.items[1:]
	return v
}
