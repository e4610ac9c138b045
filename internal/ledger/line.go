package ledger

import (
	"cmp"
	"container/heap"
	"encoding/binary"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Shape is equal for Workloads of a LocalQueue that fit, or fail to fit, alike.
type Shape struct {
	Hash      events.Hash
	Reclaimed string
	// Alone gives a Workload a line of its own, if it has a claim, is Looping, is misshapen or LacksObject.
	Alone events.WorkloadID
}

// LineKey names a Line.
type LineKey struct {
	Queue QueueKey
	Shape Shape
}

// Line is the queued Workloads of one shape in one LocalQueue. If its head does
// not fit, none of them does, so they are tried once and share one reason.
type Line struct {
	Key   LineKey
	Queue *LocalQueue
	Wait  *events.Reason // nil until one is recorded
	// Members is a heap in queue order: only the first is in its place.
	Members members

	// Verdict is decide's cache. It is no part of the state.
	Verdict Verdict

	demand *Demand // a cache, good while terms is the state's
	terms  uint64
}

// Verdict remembers why a line's recorded reason held: while Terms is the
// state's and each probe gives the same answer, it still does.
type Verdict struct {
	Terms  uint64
	Probes []Probe
	// Nodes has a function for each placement that failed. It reports whether that still would, for the same reason.
	Nodes []func() bool
	// Unless Stakes is 0, they fail even without all whom this priority may preempt, while that is the state's.
	Stakes   uint64
	Priority int32
}

// Probe is an amount that was sought in an account, and why it was not there.
type Probe struct {
	Account  *Account
	Amount   Amount
	Shortage events.Cause // empty if it was there
}

// Head returns the line's first Workload.
func (l *Line) Head() *Workload { return l.Members[0] }

// Line returns a line by its key, or nil.
func (s *State) Line(key LineKey) *Line {
	if lq := s.LocalQueues[key.Queue]; lq != nil {
		return lq.Lines[key.Shape]
	}
	return nil
}

// rank is a Workload's place in its queue, as its line knows it.
type rank struct {
	priority int32
	second   events.Time
}

// QueueOrder compares queued Workloads: by priority, by age in whole seconds
// as the API shows it, then by arrival.
func QueueOrder(a, b *Workload) int {
	return cmp.Or(
		cmp.Compare(b.rank.priority, a.rank.priority),
		cmp.Compare(a.rank.second, b.rank.second),
		cmp.Compare(a.ID, b.ID))
}

// Newer reports whether a's queue timestamp is in a later second than b's.
func Newer(a, b *Workload) bool { return a.rank.second > b.rank.second }

// queueTime sends work that failed to start to the back, so that it cannot
// keep the rest out by failing again and again.
func (s *State) queueTime(w *Workload) events.Time {
	keepsPlace := s.Config.PodsReady != nil && s.Config.PodsReady.KeepPlace
	if reason := w.Eviction.Reason; w.Evicted.True && (reason == "AdmissionCheck" || (reason == events.EvictedPodsReadyTimeout && !keepsPlace)) {
		return w.Evicted.Since
	}
	return w.QueuedAt
}

// First returns up to n of a line's Workloads, from its head.
func (l *Line) First(n int) (first []*Workload) {
	// The next in a heap is always a child of one that was taken.
	for open := []*Workload{l.Head()}; len(open) > 0 && len(first) < n; {
		w := open[0]
		first, open = append(first, w), open[1:]
		for _, child := range l.Members[min(2*w.slot+1, len(l.Members)):min(2*w.slot+3, len(l.Members))] {
			at, _ := slices.BinarySearchFunc(open, child, QueueOrder)
			open = slices.Insert(open, at, child)
		}
	}
	return first
}

type members []*Workload

func (m members) Len() int           { return len(m) }
func (m members) Less(i, j int) bool { return QueueOrder(m[i], m[j]) < 0 }
func (m members) Swap(i, j int)      { m[i], m[j] = m[j], m[i]; m[i].slot, m[j].slot = i, j }
func (m *members) Push(w any)        { w.(*Workload).slot = len(*m); *m = append(*m, w.(*Workload)) }
func (m *members) Pop() any {
	last := len(*m) - 1
	(*m)[last], *m = nil, (*m)[:last]
	return nil
}

// Shape returns the shape of the line that the Workload is in, or would be.
func (w *Workload) Shape() Shape {
	var reclaimed []byte
	for _, n := range w.Reclaimed {
		reclaimed = binary.AppendVarint(reclaimed, int64(n))
	}
	shape := Shape{Hash: w.Spec.Shape, Reclaimed: string(reclaimed)}
	if w.Claim != nil || w.Looping() || w.Spec.Misshapen != "" || w.LacksObject() {
		shape.Alone = w.ID
	}
	return shape
}

// enqueue puts a Workload where it belongs: in the right place of the right
// line, or in none.
func (s *State) enqueue(w *Workload, queued bool) {
	if w.Line != nil && (!queued || w.Line.Queue != w.Queue || w.Line.Key.Shape != w.Shape()) {
		s.dequeue(w)
	}
	place := rank{w.Priority, s.queueTime(w) / 1000}
	moved := place != w.rank
	w.rank = place
	switch {
	case !queued:
		return
	case w.Line == nil:
		w.Line = s.line(w.Queue, w.Shape())
		heap.Push(&w.Line.Members, w)
	case moved:
		heap.Fix(&w.Line.Members, w.slot)
	default:
		return
	}
	if w.Line.Head() == w || moved {
		s.touchQueue(w.Queue.ClusterQueue)
	}
}

func (s *State) line(lq *LocalQueue, shape Shape) *Line {
	line := lq.Lines[shape]
	if line == nil {
		line = &Line{Key: LineKey{lq.Key, shape}, Queue: lq}
		lq.Lines[shape] = line
		lq.ClusterQueue.Lines.add(line)
	}
	return line
}

func (s *State) dequeue(w *Workload) {
	line := w.Line
	if line.Head() == w {
		s.touchQueue(line.Queue.ClusterQueue)
	}
	heap.Remove(&line.Members, w.slot)
	w.Line = nil
	if len(line.Members) == 0 {
		s.setWait(line, nil)
		delete(line.Queue.Lines, line.Key.Shape)
		delete(line.Queue.ClusterQueue.Lines, line)
	}
}

func (s *State) setWait(line *Line, reason *events.Reason) {
	if line.Wait != reason && s.Changes != nil {
		s.Changes.Lines.add(line.Key)
	}
	line.Wait, line.Verdict = reason, Verdict{}
}
