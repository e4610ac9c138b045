package decide

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// worklists hold what may be decided differently since the Decider last looked.
// They are only a cache: whatever they lack would decide nothing. The state fills
// them, as its [ledger.Listener].
type worklists struct {
	objects     worklist[uint64, *ledger.Object] // by arrival
	workloads   worklist[events.WorkloadID, *ledger.Workload]
	localQueues worklist[uint64, *ledger.Object] // by arrival
	budgets     worklist[string, string]         // by ClusterQueue
	trees       worklist[string, *quota.Node]    // by their roots' keys
	// fits spares the buckets of a listed tree that would only wait as before.
	fits admit.FitCache
}

func (l *worklists) ObjectChanged(o *ledger.Object)     { l.objects.add(o.Arrival, o) }
func (l *worklists) WorkloadChanged(w *ledger.Workload) { l.workloads.add(w.ID, w) }
func (l *worklists) LocalQueueChanged(o *ledger.Object) { l.localQueues.add(o.Arrival, o) }
func (l *worklists) TreeChanged(root *quota.Node)       { l.trees.add(root.Key(), root) }
func (l *worklists) WaitChanged(b *ledger.Bucket)       { l.fits.Forget(b) }
func (l *worklists) BudgetChanged(queue string)         { l.budgets.add(queue, queue) }

func (l *worklists) BucketChanged(cq *ledger.ClusterQueue, b *ledger.Bucket, members int) {
	l.fits.BucketChanged(cq, b, members)
}

// worklist is a set that gives up its items by rising key, so the order in
// which they were added, which may be a map's, does not matter.
type worklist[K cmp.Ordered, V any] struct {
	keys  heap.Heap[K]
	items map[K]V
}

// keptRoom is for how many items an empty worklist keeps its memory.
const keptRoom = 1 << 14

func (l *worklist[K, V]) len() int { return l.keys.Len() }

func (l *worklist[K, V]) has(key K) bool {
	_, listed := l.items[key]
	return listed
}

// add lists an item, in place of any other with its key.
func (l *worklist[K, V]) add(key K, item V) {
	if l.items == nil {
		l.items = map[K]V{}
		l.keys = heap.Of(nil, cmp.Compare[K])
	}
	if !l.has(key) {
		l.keys.Push(key)
	}
	l.items[key] = item
}

// pop removes and returns the item with the lowest key.
func (l *worklist[K, V]) pop() V {
	key := l.keys.Pop()
	item := l.items[key]
	delete(l.items, key)
	if l.len() == 0 && cap(l.keys.Items()) > keptRoom {
		*l = worklist[K, V]{} // a map never shrinks
	}
	return item
}
