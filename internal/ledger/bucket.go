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
	Reclaimed string // the counts, and then any gatedKey
	// Alone gives a Workload a bucket of its own, if it has a quota claim or a booking, is in a
	// preemption loop, has an invalid field, lacks its object or is a replacement.
	Alone events.WorkloadID
	// User is set only in a queue that CapsUsers.
	User string
}

// BucketKey names a Bucket.
type BucketKey struct {
	Queue      QueueKey
	Scheduling SchedulingKey
}

// Bucket is the requests of one LocalQueue that have the same SchedulingKey. They
// ask for the same quota and nodes, and share one reason to wait. They may differ
// in all else, such as priority, time limit and, without a cap, user.
type Bucket struct {
	Key   BucketKey
	Queue *LocalQueue
	Wait  *events.Reason // nil until one is recorded
	User  *UserUsage     // nil unless its queue CapsUsers
	// members are by priority and age, which without backfill is the queue's order.
	members heap.Heap[*Request]
	// lanes is nil until the members have to be told apart: with backfill, or for FirstWithin.
	lanes    map[likeness]*lane
	byLimit  *limitTree
	apart    map[*submitterLanes]*limitTree // see maxSharedLanes
	backfill bool

	demand      *requests.Demand // a cache, good while specVersion is the state's
	specVersion uint64
}

// Head returns the bucket's first request.
func (b *Bucket) Head() *Request {
	if !b.backfill {
		return b.members.Top()
	}
	head := b.byLimit.head()
	for _, tree := range b.apart {
		head = earlier(head, tree.head())
	}
	return head
}

// Members returns the bucket's requests, in no order. The caller must not change the slice.
func (b *Bucket) Members() []*Request { return b.members.Items() }

// First returns the Workloads of a bucket's first n requests, in order.
func (b *Bucket) First(n int) (first []*Workload) {
	if b.backfill {
		for all := heap.Of(slices.Clone(b.Members()), RequestOrder); all.Len() > 0 && len(first) < n; {
			first = append(first, all.Pop().Workload)
		}
		return first
	}
	// The next in a heap is always a child of one that was taken.
	for next := []*Request{b.Head()}; len(next) > 0 && len(first) < n; {
		r := next[0]
		next = next[1:]
		first = append(first, r.Workload)
		for _, child := range b.members.Children(int(r.slot)) {
			at, _ := slices.BinarySearchFunc(next, child, RequestOrder)
			next = slices.Insert(next, at, child)
		}
	}
	return first
}

// Bucket returns a bucket by its key, or nil.
func (s *State) Bucket(key BucketKey) *Bucket {
	if lq := s.LocalQueues[key.Queue]; lq != nil {
		return lq.Buckets[key.Scheduling]
	}
	return nil
}

// SchedulingKey returns the key of the bucket that the Workload is in, or would be.
func (w *Workload) SchedulingKey() SchedulingKey {
	var reclaimed []byte
	for _, n := range w.Reclaimed() {
		reclaimed = binary.AppendVarint(reclaimed, int64(n))
	}
	key := SchedulingKey{Hash: w.Spec.SchedulingHash, Reclaimed: string(reclaimed) + w.gatedKey()}
	if len(w.Spec.PodSets) > 1 { // the nodes that one prefers may be those that the next needs
		key.Hash = cmp.Or(w.Spec.PreferenceHash, key.Hash)
	}
	elastic := w.Replaced() != nil || w.Beside() != nil || w.ElasticWithLevel()
	if w.QuotaClaim() != nil || w.Booking() != nil || w.InPreemptionLoop() || w.Spec.InvalidField != "" || w.LacksObject() || elastic {
		key.Alone = w.ID
	}
	if w.Queue != nil && w.Queue.ClusterQueue.CapsUsers() {
		key.User = w.User()
	}
	return key
}

// enqueue puts a Workload's request for admission where it belongs: in the right
// place of the right bucket, or in none.
func (s *State) enqueue(w *Workload, queued bool) {
	r := &w.Request
	r.Workload = w
	if r.Bucket != nil && (!queued || r.Bucket.Queue != w.Queue || r.Bucket.Key.Scheduling != w.SchedulingKey()) {
		s.dequeue(r)
	}
	second := s.queueTime(w) / events.Time(events.Second)
	moved := r.queuedPriority != w.EffectivePriority() || r.queuedSecond != second
	if moved {
		s.leaveLane(r)
	}
	r.queuedPriority = w.EffectivePriority()
	r.queuedSecond = second
	joins := r.Bucket == nil
	switch {
	case !queued:
		return
	case joins:
		r.Bucket = s.bucket(w.Queue, w.SchedulingKey())
		r.Bucket.members.Push(r)
		w.Queue.ClusterQueue.queued++
	case moved:
		r.Bucket.members.Fix(int(r.slot))
	}
	s.setUser(r.Bucket, r.pendingFor)
	s.followBackfill(r.Bucket)
	s.placeInLane(r)
	if joins {
		s.noteLength(r.Bucket)
	}
	if moved || joins {
		s.markBucket(r.Bucket)
	}
	// A bucket of one had no use for lanes, so none tells that its second member may end in time where the first does not.
	mayPass := r.Bucket.lanes == nil && len(r.Bucket.Members()) == 2 && (s.HasPolicies() || s.HasReservations())
	if moved || (joins && (r.Bucket.Head() == r || mayPass)) {
		s.markQueue(w.Queue.ClusterQueue)
	}
}

func (s *State) bucket(lq *LocalQueue, key SchedulingKey) *Bucket {
	bucket := lq.Buckets[key]
	if bucket == nil {
		bucket = &Bucket{Key: BucketKey{lq.Key, key}, Queue: lq}
		bucket.members = heap.Indexed(arrivalOrder, func(r *Request, slot int) { r.slot = int32(slot) })
		lq.Buckets[key] = bucket
		lq.ClusterQueue.Buckets.add(bucket)
	}
	return bucket
}

func (s *State) dequeue(r *Request) {
	bucket := r.Bucket
	if bucket.Head() == r || (r.Due() && r.leadsLane()) { // quota may have been kept for its limit
		s.markQueue(bucket.Queue.ClusterQueue)
	}
	s.noteLength(bucket)
	s.leaveLane(r)
	bucket.members.Remove(int(r.slot))
	bucket.Queue.ClusterQueue.queued--
	r.Bucket = nil
	s.markBucket(bucket)
	if bucket.members.Len() == 0 {
		s.setWait(bucket, nil)
		s.setUser(bucket, nil)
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
