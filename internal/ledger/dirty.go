package ledger

import (
	"cmp"
	"container/heap"

	"github.com/docket-queue/docket/events"
)

// MaxNesting bounds the walk from a job to its ancestors.
const MaxNesting = 10

// Dirty holds what may be decided differently since decide last looked. It is
// only a cache: whatever it lacks would decide nothing.
type Dirty struct {
	Objects     Worklist[uint64, *Object] // jobs and Workload objects without an Entry
	Workloads   Worklist[events.WorkloadID, *Workload]
	LocalQueues Worklist[uint64, *Object]    // whose past usage may be due for a sample
	Trees       Worklist[string, *QuotaNode] // by their roots
}

// AddTree has a tree's waiting Workloads looked at again.
func (t *Dirty) AddTree(root *QuotaNode) { t.Trees.Add(root.key, root) }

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
	delete(l.items, key)
	if len(l.keys) == 0 && cap(l.keys) > keptRoom {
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
	Buckets       set[BucketKey] // whose reason changed
	Heads         set[string]    // ClusterQueues whose blocking head changed
	ClusterQueues set[string]
	LocalQueues   set[QueueKey]
	Cohorts       set[string]
	Copies        set[RemoteWorkloadKey]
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
		Objects: set[events.UID]{}, Workloads: set[events.WorkloadID]{}, Buckets: set[BucketKey]{},
		Heads: set[string]{}, ClusterQueues: set[string]{}, LocalQueues: set[QueueKey]{}, Cohorts: set[string]{},
		Copies: set[RemoteWorkloadKey]{},
	}
}

// MarkAllDirty marks everything as worth a look.
func (s *State) MarkAllDirty() {
	for _, o := range s.Objects {
		s.markObject(o)
	}
	for _, w := range s.Workloads {
		s.markWorkload(w)
	}
	s.markQueues()
}

func (s *State) markObject(o *Object) {
	if s.Changes != nil {
		s.Changes.Objects.add(o.UID)
	}
	switch {
	case o.Bound != nil:
		s.markWorkload(o.Bound)
	case s.Dirty == nil:
	case o.Job != nil || o.Workload != nil:
		s.Dirty.Objects.Add(o.Arrival, o)
	case o.Kind == events.KindLocalQueue:
		s.Dirty.LocalQueues.Add(o.Arrival, o)
	}
}

func (s *State) markWorkload(w *Workload) {
	if s.Changes != nil {
		s.Changes.Workloads.add(w.ID)
	}
	if s.Dirty != nil {
		s.Dirty.Workloads.Add(w.ID, w)
	}
}

// markRelatives touches the objects whose lot depends on a job or on a
// Workload object, other than those of its own Workload.
func (s *State) markRelatives(o *Object) {
	if o.Job != nil {
		s.markOwned(o, o.Bound, MaxNesting+1)
		return
	}
	if o.Owner != nil {
		if job := s.Objects[o.Owner.UID]; job != nil && job.Bound == nil {
			s.markObject(job)
		}
	}
	for job := range s.prebuilt[objectName{o.Kind, o.Namespace, o.Name}] {
		s.markObject(job)
	}
}

func (s *State) markOwned(owner *Object, except *Workload, depth int) {
	for o := range s.owned[owner.UID] {
		if o.Bound == nil || o.Bound != except {
			s.markObject(o)
		}
		if depth > 1 {
			s.markOwned(o, nil, depth-1)
		}
	}
}

// markQueue has the waiting Workloads of a ClusterQueue's tree looked at again.
func (s *State) markQueue(cq *ClusterQueue) {
	if s.Changes != nil {
		s.Changes.ClusterQueues.add(cq.Name)
	}
	if s.Dirty != nil {
		s.Dirty.AddTree(cq.Root)
		if len(s.unplaced) > 0 {
			s.nodeRoomChanged() // they may preempt, as those that wait do, and keep room from other trees
		}
	}
}

func (s *State) markQueues() {
	for _, cq := range s.ClusterQueues {
		s.markQueue(cq)
	}
}

func (s *State) markQueuesOf(namespace string) {
	for key, lq := range s.LocalQueues {
		if key.Namespace == namespace && len(lq.Buckets) > 0 {
			s.markQueue(lq.ClusterQueue)
		}
	}
}

// markCounts notes that a LocalQueue's status may have changed.
func (s *State) markCounts(lq *LocalQueue) {
	if s.Changes != nil {
		s.Changes.LocalQueues.add(lq.Key)
		s.Changes.ClusterQueues.add(lq.ClusterQueue.Name)
	}
}
