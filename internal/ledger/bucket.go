package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// SchedulingKey is equal for Workloads of a LocalQueue that fit, or fail to fit, alike.
type SchedulingKey struct {
	Hash      events.Hash
	Reclaimed string
	// Alone gives a Workload a bucket of its own, if it has a claim, is Looping, is misshapen or LacksObject.
	Alone events.WorkloadID
}

// BucketKey names a Line.
type BucketKey struct {
	Queue      QueueKey
	Scheduling SchedulingKey
}

// Bucket is the queued Workloads of one shape in one LocalQueue. If its head does
// not fit, none of them does, so they are tried once and share one reason.
type Bucket struct {
	Key   BucketKey
	Queue *LocalQueue
	Wait  *events.Reason // nil until one is recorded
	// members are in queue order.
	members heap.Heap[*Workload]

	demand      *requests.Demand // a cache, good while specVersion is the state's
	specVersion uint64
}

// Head returns the bucket's first Workload.
func (l *Bucket) Head() *Workload { return l.members.Top() }

// Members returns the bucket's Workloads, of which only the first is in its place. The caller must not change the slice.
func (l *Bucket) Members() []*Workload { return l.members.Items() }

// Bucket returns a bucket by its key, or nil.
func (s *State) Bucket(key BucketKey) *Bucket {
	if lq := s.LocalQueues[key.Queue]; lq != nil {
		return lq.Buckets[key.Scheduling]
	}
	return nil
}

// rank is a Workload's place in its queue, as its bucket knows it.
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

// First returns up to n of a bucket's Workloads, from its head.
func (l *Bucket) First(n int) (first []*Workload) {
	// The next in a heap is always a child of one that was taken.
	for open := []*Workload{l.Head()}; len(open) > 0 && len(first) < n; {
		w := open[0]
		first, open = append(first, w), open[1:]
		for _, child := range l.members.Children(w.slot) {
			at, _ := slices.BinarySearchFunc(open, child, QueueOrder)
			open = slices.Insert(open, at, child)
		}
	}
	return first
}

// SchedulingKey returns the shape of the bucket that the Workload is in, or would be.
func (w *Workload) SchedulingKey() SchedulingKey {
	var reclaimed []byte
	for _, n := range w.Reclaimed {
		reclaimed = binary.AppendVarint(reclaimed, int64(n))
	}
	shape := SchedulingKey{Hash: w.Spec.SchedulingHash, Reclaimed: string(reclaimed)}
	if w.QuotaClaim != nil || w.InPreemptionLoop() || w.Spec.InvalidField != "" || w.LacksObject() {
		shape.Alone = w.ID
	}
	return shape
}

// enqueue puts a Workload where it belongs: in the right place of the right
// bucket, or in none.
func (s *State) enqueue(w *Workload, queued bool) {
	if w.Bucket != nil && (!queued || w.Bucket.Queue != w.Queue || w.Bucket.Key.Scheduling != w.SchedulingKey()) {
		s.dequeue(w)
	}
	place := rank{w.Priority, s.queueTime(w) / 1000}
	moved := place != w.rank
	w.rank = place
	switch {
	case !queued:
		return
	case w.Bucket == nil:
		w.Bucket = s.bucket(w.Queue, w.SchedulingKey())
		w.Bucket.members.Push(w)
	case moved:
		w.Bucket.members.Fix(w.slot)
	default:
		return
	}
	if w.Bucket.Head() == w || moved {
		s.markQueue(w.Queue.ClusterQueue)
	}
}

func (s *State) bucket(lq *LocalQueue, shape SchedulingKey) *Bucket {
	bucket := lq.Buckets[shape]
	if bucket == nil {
		bucket = &Bucket{Key: BucketKey{lq.Key, shape}, Queue: lq}
		bucket.members = heap.Indexed(QueueOrder, func(w *Workload, slot int) { w.slot = slot })
		lq.Buckets[shape] = bucket
		lq.ClusterQueue.Buckets.add(bucket)
	}
	return bucket
}

func (s *State) dequeue(w *Workload) {
	bucket := w.Bucket
	if bucket.Head() == w {
		s.markQueue(bucket.Queue.ClusterQueue)
	}
	bucket.members.Remove(w.slot)
	w.Bucket = nil
	if bucket.members.Len() == 0 {
		s.setWait(bucket, nil)
		delete(bucket.Queue.Buckets, bucket.Key.Scheduling)
		delete(bucket.Queue.ClusterQueue.Buckets, bucket)
	}
}

func (s *State) setWait(bucket *Bucket, reason *events.Reason) {
	if bucket.Wait != reason && s.Changes != nil {
		s.Changes.Buckets.add(bucket.Key)
	}
	bucket.Wait = reason
	if s.Listener != nil {
		s.Listener.WaitChanged(bucket)
	}
}
