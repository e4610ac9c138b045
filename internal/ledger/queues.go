package ledger

import (
	"iter"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// QueueKey names a LocalQueue.
type QueueKey struct {
	Namespace string
	Name      string
}

// LocalQueue is a LocalQueue that exists, or that a Workload names.
type LocalQueue struct {
	Key          QueueKey
	Object       *Object // nil if it does not exist
	ClusterQueue *ClusterQueue
	Buckets      map[SchedulingKey]*Bucket
	Pending      int
	// Usage is its past usage by weight, for admission fair sharing.
	Usage float64
	quota.Tally

	members set[*Workload]
}

// Stop returns the queue's stop policy.
func (lq *LocalQueue) Stop() events.StopPolicy {
	if lq.Object == nil || lq.Object.LocalQueue == nil {
		return ""
	}
	return lq.Object.LocalQueue.Stop
}

// Closed says why the queue admits nothing, whatever is asked for. It is nil if the queue is open.
func (lq *LocalQueue) Closed() *events.Reason {
	switch cq := lq.ClusterQueue; {
	case lq.Object == nil:
		return &events.Reason{Cause: events.WaitLocalQueueNotFound}
	case lq.Stop() != "":
		return &events.Reason{Cause: events.WaitLocalQueueStopped}
	case cq.Object == nil:
		return &events.Reason{Cause: events.WaitClusterQueueNotFound, ClusterQueue: cq.Name}
	case cq.Object.Aside != "":
		return &events.Reason{Cause: events.WaitQueueAside, ClusterQueue: cq.Name}
	case !cq.Active():
		return &events.Reason{Cause: events.WaitQueueInactive, ClusterQueue: cq.Name, InactiveCauses: cq.InactiveCauses}
	}
	return nil
}

// ClusterQueue is a ClusterQueue that exists, or that something names. The one
// with no name has the LocalQueues that name none.
type ClusterQueue struct {
	quota.Node
	Object         *Object                // nil if it does not exist
	Spec           *events.ClusterQueue   // never nil
	InactiveCauses []events.InactiveCause // why it is inactive
	Buckets        set[*Bucket]
	// Each Workload that counts against it is in Running or in Stopping. All
	// three lists are in VictimOrder.
	Running, Stopping, Claimants []*Workload
	// Noticed are those of Running that are to be stopped or shrunk once their notice ends.
	Noticed []*Workload
	// Booked are those of its waiting Workloads that have a booking, in BookingOrder.
	Booked []*Workload
	// Head is the Workload that last blocked the queue. It means something
	// only while a bucket waits behind it.
	Head    events.WorkloadID
	Placing Placing
	// Policies has the sections of QueuePolicies that apply to it.
	Policies Policies
	// Scavenging counts those of Running and Stopping that are.
	Scavenging int
	quota.Tally

	locals   set[*LocalQueue]
	users    map[UserKey]*UserUsage
	growing  set[*Workload]
	queued   int
	arrivals *arrivalCounts
	room     []*Workload // the free part of Running's array, just before it
	// spent is the last reading of its budget, if that has some resource spent.
	spent *events.BudgetReading
}

// Active reports whether the queue may admit.
func (cq *ClusterQueue) Active() bool { return cq.Object != nil && len(cq.InactiveCauses) == 0 }

// Pending counts the Workloads that wait in LocalQueues that are not stopped.
func (cq *ClusterQueue) Pending() int {
	n := 0
	for lq := range cq.locals {
		if lq.Stop() == "" {
			n += lq.Pending
		}
	}
	return n
}

// Waiting yields the Workloads that Pending counts, in no order.
func (cq *ClusterQueue) Waiting() iter.Seq[*Workload] {
	return func(yield func(*Workload) bool) {
		for lq := range cq.locals {
			if lq.Stop() != "" {
				continue
			}
			for w := range lq.members {
				if w.pending && !yield(w) {
					return
				}
			}
		}
	}
}

// Unqueued returns the pending Workloads that are in no bucket, in no order.
func (cq *ClusterQueue) Unqueued() (unqueued []*Workload) {
	for lq := range cq.locals {
		queued := 0
		for _, bucket := range lq.Buckets {
			queued += len(bucket.Members())
		}
		if queued == lq.Pending {
			continue
		}
		for w := range lq.members {
			if w.pending && w.Bucket == nil {
				unqueued = append(unqueued, w)
			}
		}
	}
	return unqueued
}

// Refers reports whether the queue's spec names a flavor or an admission check.
func (cq *ClusterQueue) Refers(o *Object) bool {
	if o.Kind == events.KindAdmissionCheck {
		return slices.Contains(checksOf(cq.Spec), o.Name)
	}
	return slices.Contains(flavorsOf(cq.Spec), o.Name)
}

// InUse reports whether a ClusterQueue, flavor, admission check or Topology
// must outlive its deletion.
func (s *State) InUse(o *Object) bool {
	switch o.Kind {
	case events.KindClusterQueue:
		return s.ClusterQueues[o.Name].Reserving > 0
	case events.KindTopology:
		return slices.ContainsFunc(s.All(events.KindResourceFlavor, ""), func(flavor *Object) bool {
			return flavor.Flavor != nil && flavor.Flavor.Topology == o.Name
		})
	}
	for _, cq := range s.ClusterQueues {
		if cq.Refers(o) {
			return true
		}
	}
	return false
}

func flavorsOf(spec *events.ClusterQueue) []string {
	var names []string
	for _, g := range spec.Groups {
		for _, f := range g.Flavors {
			names = append(names, f.Flavor)
		}
	}
	return names
}

func checksOf(spec *events.ClusterQueue) []string {
	var names []string
	for _, rule := range spec.Checks {
		names = append(names, rule.Name)
	}
	return names
}

func (s *State) clusterQueue(name string) *ClusterQueue {
	cq := s.ClusterQueues[name]
	if cq == nil {
		cq = &ClusterQueue{Spec: &events.ClusterQueue{}, Buckets: set[*Bucket]{}, locals: set[*LocalQueue]{}}
		cq.InitQueue(name, cq)
		cq.spent = spentIn(s.Reading(name))
		s.ClusterQueues[name] = cq
	}
	return cq
}

func (s *State) localQueue(key QueueKey) *LocalQueue {
	lq := s.LocalQueues[key]
	if lq == nil {
		lq = &LocalQueue{Key: key, ClusterQueue: s.clusterQueue(""), Buckets: map[SchedulingKey]*Bucket{}, members: set[*Workload]{}}
		lq.ClusterQueue.locals.add(lq)
		s.LocalQueues[key] = lq
	}
	return lq
}

func (s *State) pruneClusterQueue(cq *ClusterQueue) {
	if cq.Object == nil && len(cq.locals) == 0 && cq.Reserving == 0 && len(cq.Claimants) == 0 {
		s.setHead(cq, 0)
		delete(s.ClusterQueues, cq.Name)
	}
}

func (s *State) pruneLocalQueue(lq *LocalQueue) {
	if lq.Object == nil && len(lq.members) == 0 {
		delete(s.LocalQueues, lq.Key)
		delete(lq.ClusterQueue.locals, lq)
		s.pruneClusterQueue(lq.ClusterQueue)
	}
}

func (s *State) setHead(cq *ClusterQueue, head events.WorkloadID) {
	if cq.Head != head && s.Changes != nil {
		s.Changes.Heads.add(cq.Name)
	}
	cq.Head = head
}

func (s *State) clusterQueueChanged(o *Object, old *events.Object) {
	cq := s.clusterQueue(o.Name)
	before := cq.Spec
	cq.Object = s.Objects[o.UID]
	cq.Spec = &events.ClusterQueue{}
	if cq.Object != nil && o.ClusterQueue != nil {
		cq.Spec = o.ClusterQueue
	}
	s.SpecVersion++
	s.Quota.SetQueue(&cq.Node, cq.Spec)
	s.markBudget(o.Name)
	s.markNamed(events.KindResourceFlavor, flavorsOf(before)...)
	s.markNamed(events.KindAdmissionCheck, checksOf(before)...)
	s.recheck(cq)
	if old == nil || before.Stop != cq.Spec.Stop || (cq.Object == nil && s.Config.SpecificReasons) {
		for lq := range cq.locals {
			s.markUnqueued(lq)
		}
	}
	if !sameChecks(before, cq.Spec) {
		for lq := range cq.locals {
			s.markMembers(lq)
		}
	}
	if before.Strict != cq.Spec.Strict && s.Changes != nil {
		s.Changes.Heads.add(cq.Name) // those behind it name it no more
	}
	s.pruneClusterQueue(cq)
}

// sameChecks reports whether two specs give every Workload the same admission checks.
func sameChecks(a, b *events.ClusterQueue) bool {
	if len(a.Checks)+len(b.Checks) == 0 {
		return true
	}
	return reflect.DeepEqual(a.Checks, b.Checks) && slices.Equal(flavorsOf(a), flavorsOf(b))
}

// recheck derives anew whether a queue is active.
func (s *State) recheck(cq *ClusterQueue) {
	before := cq.InactiveCauses
	cq.InactiveCauses = s.inactiveCauses(cq)
	s.notePlacing(cq)
	s.markQueue(cq)
	for _, w := range slices.Concat(cq.Running, cq.Stopping) {
		s.markWorkload(w)
	}
	for lq := range cq.locals {
		s.markCounts(lq)
		if (cq.Spec.Stop != "" || s.Config.SpecificReasons) && !reflect.DeepEqual(before, cq.InactiveCauses) {
			s.markUnqueued(lq) // they show the causes too
		}
	}
}

// markUnqueued marks the Workloads that are in no bucket, as they may wait for the queue to resume.
func (s *State) markUnqueued(lq *LocalQueue) {
	for w := range lq.members {
		if w.Bucket == nil && !w.Finished().True {
			s.markWorkload(w)
		}
	}
}

// markMembers marks all Workloads of a queue, whose admission checks have changed.
func (s *State) markMembers(lq *LocalQueue) {
	for w := range lq.members {
		s.markWorkload(w)
	}
}

func (s *State) markNamed(kind events.Kind, names ...string) {
	for _, name := range names {
		if o := s.Named(kind, "", name); o != nil {
			s.markObject(o)
		}
	}
}

func (s *State) localQueueChanged(o *Object, old *events.Object) {
	lq := s.localQueue(QueueKey{o.Namespace, o.Name})
	lq.Object = s.Objects[o.UID]
	s.weigh(lq)
	if old != nil && lq.Object != nil && sameLocalQueueSpec(old.LocalQueue, o.LocalQueue) {
		return // Docket's own status write came back
	}
	s.SpecVersion++
	name := ""
	if lq.Object != nil && o.LocalQueue != nil {
		name = o.LocalQueue.ClusterQueue
	}
	s.markCounts(lq)
	s.markQueue(lq.ClusterQueue)
	if from := lq.ClusterQueue; from.Name != name {
		to := s.clusterQueue(name)
		lq.ClusterQueue = to
		delete(from.locals, lq)
		to.locals.add(lq)
		for _, bucket := range lq.Buckets {
			delete(from.Buckets, bucket)
			to.Buckets.add(bucket)
			from.queued -= len(bucket.Members())
			to.queued += len(bucket.Members())
		}
		for _, w := range slices.Clone(from.Booked) {
			s.reindex(w)
		}
		s.markQueue(to)
		if len(from.Spec.Checks)+len(to.Spec.Checks) > 0 {
			s.markMembers(lq)
		}
		if from.Policies != to.Policies || to.Backfills() || to.Policies.PerUser.Spec != nil { // histories and users are by queue
			s.reindexMembers(lq)
		}
		s.pruneClusterQueue(from)
	}
	s.markUnqueued(lq)
	s.pruneLocalQueue(lq)
}

func sameLocalQueueSpec(a, b *events.LocalQueue) bool {
	return a != nil && b != nil && a.Generation == b.Generation && a.Stop == b.Stop && a.ClusterQueue == b.ClusterQueue
}

// referentChanged handles a flavor, Topology or admission check.
func (s *State) referentChanged(o *Object, old *events.Object) {
	if old != nil && old.Flavor != nil {
		s.markNamed(events.KindTopology, old.Flavor.Topology)
	}
	for _, cq := range s.ClusterQueues {
		// A Workload may hold a flavor that its queue no longer lists.
		if o.Kind == events.KindTopology || cq.Refers(o) || cq.Reserving > 0 {
			s.recheck(cq)
		}
	}
}
