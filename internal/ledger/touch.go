package ledger

import (
	"cmp"
	"container/heap"

	"github.com/docket-queue/docket/events"
)

// MaxNesting bounds the walk from a job to its ancestors.
const MaxNesting = 10

// Todo holds what may be decided differently since decide last looked. It is
// only a cache: whatever it lacks would decide nothing.
type Todo struct {
	Objects     Worklist[uint64, *Object] // jobs and Workload objects without an Entry
	Workloads   Worklist[events.WorkloadID, *Workload]
	LocalQueues Worklist[uint64, *Object] // whose past usage may be due for a sample
	Trees       Worklist[string, *Node]   // by their roots
}

// AddTree has a tree's waiting Workloads looked at again.
func (t *Todo) AddTree(root *Node) { t.Trees.Add(root.key, root) }

// Worklist is a set that gives up its items by rising key, so the order in
// which they were added, which may be a map's, does not matter.
type Worklist[K cmp.Ordered, V any] struct {
	keys  keyHeap[K]
	items map[K]V
}

// keptRoom is for how many items an empty Worklist keeps its memory.
const keptRoom = 1 << 14

// Add puts an item on the list.
func (l *Worklist[K, V]) Add(key K, item V) {
	if l.items == nil {
		l.items = map[K]V{}
	}
	if _, listed := l.items[key]; !listed {
		l.keys = append(l.keys, key)
		heap.Fix(&l.keys, len(l.keys)-1)
	}
	l.items[key] = item
}

// Len is the number of items.
func (l *Worklist[K, V]) Len() int { return len(l.keys) }

// Pop removes and returns the item with the lowest key.
func (l *Worklist[K, V]) Pop() V {
	key := l.keys[0]
	item := l.items[key]
	heap.Pop(&l.keys)
	if delete(l.items, key); len(l.keys) == 0 && cap(l.keys) > keptRoom {
		*l = Worklist[K, V]{} // a map never shrinks
	}
	return item
}

type keyHeap[K cmp.Ordered] []K

func (h keyHeap[K]) Len() int           { return len(h) }
func (h keyHeap[K]) Less(i, j int) bool { return h[i] < h[j] }
func (h keyHeap[K]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *keyHeap[K]) Push(key any)      { *h = append(*h, key.(K)) }
func (h *keyHeap[K]) Pop() any          { *h = (*h)[:len(*h)-1]; return nil }

// Changes names the parts of the state that were changed or removed, or whose
// status in the cluster may have to change.
type Changes struct {
	Objects       set[events.UID]
	Workloads     set[events.WorkloadID]
	Lines         set[LineKey] // whose reason changed
	Heads         set[string]  // ClusterQueues whose blocking head changed
	ClusterQueues set[string]
	LocalQueues   set[QueueKey]
	Cohorts       set[string]
	Copies        set[CopyKey]
}

// TakeChanges returns what has changed since the last call. The first call
// begins the tracking, and returns nil.
func (s *State) TakeChanges() *Changes {
	taken := s.Changes
	s.Changes = newChanges()
	return taken
}

func newChanges() *Changes {
	return &Changes{
		Objects: set[events.UID]{}, Workloads: set[events.WorkloadID]{}, Lines: set[LineKey]{},
		Heads: set[string]{}, ClusterQueues: set[string]{}, LocalQueues: set[QueueKey]{}, Cohorts: set[string]{},
		Copies: set[CopyKey]{},
	}
}

// TouchAll marks everything as worth a look.
func (s *State) TouchAll() {
	for _, o := range s.Objects {
		s.touchObject(o)
	}
	for _, w := range s.Workloads {
		s.touchWorkload(w)
	}
	s.touchQueues()
}

func (s *State) touchObject(o *Object) {
	if s.Changes != nil {
		s.Changes.Objects.add(o.UID)
	}
	switch {
	case o.Entry != nil:
		s.touchWorkload(o.Entry)
	case s.Todo == nil:
	case o.Job != nil || o.Workload != nil:
		s.Todo.Objects.Add(o.Arrival, o)
	case o.Kind == events.KindLocalQueue:
		s.Todo.LocalQueues.Add(o.Arrival, o)
	}
}

func (s *State) touchWorkload(w *Workload) {
	if s.Changes != nil {
		s.Changes.Workloads.add(w.ID)
	}
	if s.Todo != nil {
		s.Todo.Workloads.Add(w.ID, w)
	}
}

// touchRelatives touches the objects whose lot depends on a job or on a
// Workload object, other than those of its own Workload.
func (s *State) touchRelatives(o *Object) {
	if o.Job != nil {
		s.touchOwned(o, o.Entry, MaxNesting+1)
		return
	}
	if o.Owner != nil {
		if job := s.Objects[o.Owner.UID]; job != nil && job.Entry == nil {
			s.touchObject(job)
		}
	}
	for job := range s.prebuilt[objectName{o.Kind, o.Namespace, o.Name}] {
		s.touchObject(job)
	}
}

func (s *State) touchOwned(owner *Object, except *Workload, depth int) {
	for o := range s.owned[owner.UID] {
		if o.Entry == nil || o.Entry != except {
			s.touchObject(o)
		}
		if depth > 1 {
			s.touchOwned(o, nil, depth-1)
		}
	}
}

// touchQueue has the waiting Workloads of a ClusterQueue's tree looked at again.
func (s *State) touchQueue(cq *ClusterQueue) {
	if s.Changes != nil {
		s.Changes.ClusterQueues.add(cq.Name)
	}
	if s.Todo != nil {
		if s.Todo.AddTree(cq.Root); len(s.unplaced) > 0 {
			s.groundChanged() // they may preempt, as those that wait do, and keep room from other trees
		}
	}
}

func (s *State) touchQueues() {
	for _, cq := range s.ClusterQueues {
		s.touchQueue(cq)
	}
}

func (s *State) touchQueuesOf(namespace string) {
	for key, lq := range s.LocalQueues {
		if key.Namespace == namespace && len(lq.Lines) > 0 {
			s.touchQueue(lq.ClusterQueue)
		}
	}
}

// touchCounts notes that a LocalQueue's status may have changed.
func (s *State) touchCounts(lq *LocalQueue) {
	if s.Changes != nil {
		s.Changes.LocalQueues.add(lq.Key)
		s.Changes.ClusterQueues.add(lq.ClusterQueue.Name)
	}
}
