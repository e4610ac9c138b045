package ledger

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// MaxNesting bounds the walk from a job to its ancestors.
const MaxNesting = 10

// Listener is told at once of each part of the state about which a decision may
// now be due. It may be told more than once, in any order, and must neither
// read nor change the state meanwhile.
type Listener interface {
	// ObjectChanged is for a job or Workload object that is bound to no Workload.
	ObjectChanged(*Object)
	WorkloadChanged(*Workload)
	// LocalQueueChanged is for one whose past usage may be due for a sample.
	LocalQueueChanged(*Object)
	// TreeChanged is for a cohort tree whose waiting Workloads may now fare differently.
	TreeChanged(root *quota.Node)
	// WaitChanged is for a bucket that has a new reason to wait, asks for something else, or is gone.
	WaitChanged(*Bucket)
	// BudgetChanged is for a ClusterQueue whose budget may be due for a reading, or at another time.
	BudgetChanged(queue string)
	// BucketChanged is for a bucket of a queue that has gained, lost or moved a member, and has so many now.
	BucketChanged(cq *ClusterQueue, bucket *Bucket, members int)
}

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
	Histories     set[Submitter]
	Meters        set[string] // by ClusterQueue
	PastSlots     set[string]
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
		Copies: set[RemoteWorkloadKey]{}, Histories: set[Submitter]{}, Meters: set[string]{}, PastSlots: set[string]{},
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
	s.markBudgets()
}

func (s *State) markObject(o *Object) {
	if s.Changes != nil {
		s.Changes.Objects.add(o.UID)
	}
	switch {
	case o.Bound != nil:
		s.markWorkload(o.Bound)
	case s.Listener == nil:
	case o.Job != nil || o.Workload != nil:
		s.Listener.ObjectChanged(o)
	case o.Kind == events.KindLocalQueue:
		s.Listener.LocalQueueChanged(o)
	}
}

func (s *State) markWorkload(w *Workload) {
	if s.Changes != nil {
		s.Changes.Workloads.add(w.ID)
	}
	if s.Listener != nil {
		s.Listener.WorkloadChanged(w)
	}
}

// markRelatives marks the objects that depend on a job or on a
// Workload object, other than those of its own Workload.
func (s *State) markRelatives(o *Object) {
	if o.Job != nil {
		s.markOwned(o, o.Bound, MaxNesting+1)
		s.markOwnerOfPods(o)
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
		if o.Bound == nil || (o.Bound != except && o.Bound.Finished().Reason != events.SliceReplaced) {
			s.markObject(o)
		}
		if depth > 1 {
			s.markOwned(o, nil, depth-1)
		}
	}
}

func (s *State) markBucket(b *Bucket) {
	if s.Listener != nil {
		s.Listener.BucketChanged(b.Queue.ClusterQueue, b, b.members.Len())
	}
}

// markQueue has the waiting Workloads of a ClusterQueue's tree looked at again.
func (s *State) markQueue(cq *ClusterQueue) {
	for w := range cq.growing {
		s.markWorkload(w)
	}
	if s.Changes != nil {
		s.Changes.ClusterQueues.add(cq.Name)
	}
	if s.Listener != nil {
		s.Listener.TreeChanged(cq.Root)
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
