package stored

import "github.com/docket-queue/docket/internal/ledger"

func headerV1(h *ledger.Header) HeaderV1 {
	return HeaderV1{
		Log:      h.Log,
		Cycle:    h.Cycle,
		Now:      h.Now,
		Vouched:  h.Vouched,
		LastID:   h.LastID,
		Arrivals: h.Arrivals,
		Config:   h.Config,
		Unserved: h.Unserved,
		Lagged:   h.Lagged,
	}
}

func (h *HeaderV1) header() *ledger.Header {
	return &ledger.Header{
		Log:      h.Log,
		Cycle:    h.Cycle,
		Now:      h.Now,
		Vouched:  h.Vouched,
		LastID:   h.LastID,
		Arrivals: h.Arrivals,
		Config:   h.Config,
		Unserved: h.Unserved,
		Lagged:   h.Lagged,
	}
}

func objectV1(o *ledger.Object) ObjectV1 {
	return ObjectV1{
		Object:    o.Object,
		Arrival:   o.Arrival,
		Fresh:     o.Fresh,
		Known:     o.Known,
		Hold:      o.Hold,
		HoldCycle: o.HoldCycle,
		Past:      o.Past,
		Link:      o.Link,
		Lagged:    o.Lagged,
	}
}

func (o *ObjectV1) object() *ledger.Object {
	return &ledger.Object{
		Object:    o.Object,
		Arrival:   o.Arrival,
		Fresh:     o.Fresh,
		Known:     o.Known,
		Hold:      o.Hold,
		HoldCycle: o.HoldCycle,
		Past:      o.Past,
		Link:      o.Link,
		Lagged:    o.Lagged,
	}
}

func workloadV1(w *ledger.Workload) WorkloadV1 {
	return WorkloadV1{
		ID:         w.ID,
		Namespace:  w.Namespace,
		Name:       w.Name,
		JobUID:     w.JobUID,
		ObjectUID:  w.ObjectUID,
		Generated:  w.Generated,
		Shared:     w.Shared,
		Sized:      w.Sized,
		Leftover:   w.Leftover,
		Spec:       w.Spec,
		QueuedAt:   w.QueuedAt,
		Priority:   w.Priority,
		Class:      w.Class,
		ClassValue: w.ClassValue,
		StampCycle: w.StampCycle,
		MustStop:   w.MustStop,
	}
}

func (w *WorkloadV1) workload() *ledger.Workload {
	return &ledger.Workload{
		ID:         w.ID,
		Namespace:  w.Namespace,
		Name:       w.Name,
		JobUID:     w.JobUID,
		ObjectUID:  w.ObjectUID,
		Generated:  w.Generated,
		Shared:     w.Shared,
		Sized:      w.Sized,
		Leftover:   w.Leftover,
		Spec:       w.Spec,
		QueuedAt:   w.QueuedAt,
		Priority:   w.Priority,
		Class:      w.Class,
		ClassValue: w.ClassValue,
		StampCycle: w.StampCycle,
		MustStop:   w.MustStop,
	}
}

func courseV1(c *ledger.Course) CourseV1 {
	return CourseV1{
		Reclaimed:      c.Reclaimed,
		Reprioritized:  c.Reprioritized,
		Inactive:       c.Inactive,
		InactiveCause:  c.InactiveCause,
		Reservation:    c.Reservation,
		ReservedAt:     c.ReservedAt,
		Adopted:        c.Adopted,
		Shown:          c.Shown,
		Withdrawn:      c.Withdrawn,
		Freed:          c.Freed,
		Releasing:      c.Releasing,
		Admitted:       c.Admitted,
		Evicted:        c.Evicted,
		Requeued:       c.Requeued,
		Finished:       c.Finished,
		Eviction:       c.Eviction,
		Conflict:       c.Conflict,
		Discarded:      c.Discarded,
		DiscardedAt:    c.DiscardedAt,
		Evictions:      c.Evictions,
		RunSeconds:     c.RunSeconds,
		PodsReady:      c.PodsReady,
		Requeues:       c.Requeues,
		RequeueAt:      c.RequeueAt,
		Deactivating:   c.Deactivating,
		Expired:        c.Expired,
		TimeUp:         c.TimeUp,
		Claim:          c.Claim,
		Outbid:         c.Outbid,
		Victims:        each(c.Victims, partyV1),
		ClaimedBy:      c.ClaimedBy,
		ClaimRule:      c.ClaimRule,
		Overdue:        c.Overdue,
		Preempted:      c.Preempted,
		Preemptor:      partyV1(c.Preemptor),
		PreemptedUnder: c.PreemptedUnder,
		Upsets:         c.Upsets,
		ReservedCycle:  c.ReservedCycle,
		Tried:          c.Tried,
		Verdicts:       c.Verdicts,
		Retried:        c.Retried,
		Rejector:       c.Rejector,
		Dispatch:       DispatchV1(c.Dispatch),
		Shunned:        c.Shunned,
		Unplaced:       c.Unplaced,
	}
}

func (c *CourseV1) course() *ledger.Course {
	return &ledger.Course{
		Reclaimed:      c.Reclaimed,
		Reprioritized:  c.Reprioritized,
		Inactive:       c.Inactive,
		InactiveCause:  c.InactiveCause,
		Reservation:    c.Reservation,
		ReservedAt:     c.ReservedAt,
		Adopted:        c.Adopted,
		Shown:          c.Shown,
		Withdrawn:      c.Withdrawn,
		Freed:          c.Freed,
		Releasing:      c.Releasing,
		Admitted:       c.Admitted,
		Evicted:        c.Evicted,
		Requeued:       c.Requeued,
		Finished:       c.Finished,
		Eviction:       c.Eviction,
		Conflict:       c.Conflict,
		Discarded:      c.Discarded,
		DiscardedAt:    c.DiscardedAt,
		Evictions:      c.Evictions,
		RunSeconds:     c.RunSeconds,
		PodsReady:      c.PodsReady,
		Requeues:       c.Requeues,
		RequeueAt:      c.RequeueAt,
		Deactivating:   c.Deactivating,
		Expired:        c.Expired,
		TimeUp:         c.TimeUp,
		Claim:          c.Claim,
		Outbid:         c.Outbid,
		Victims:        each(c.Victims, PartyV1.party),
		ClaimedBy:      c.ClaimedBy,
		ClaimRule:      c.ClaimRule,
		Overdue:        c.Overdue,
		Preempted:      c.Preempted,
		Preemptor:      c.Preemptor.party(),
		PreemptedUnder: c.PreemptedUnder,
		Upsets:         c.Upsets,
		ReservedCycle:  c.ReservedCycle,
		Tried:          c.Tried,
		Verdicts:       c.Verdicts,
		Retried:        c.Retried,
		Rejector:       c.Rejector,
		Dispatch:       ledger.Dispatch(c.Dispatch),
		Shunned:        c.Shunned,
		Unplaced:       c.Unplaced,
	}
}

func partyV1(p ledger.Party) PartyV1 {
	return PartyV1{Namespace: p.Namespace, Name: p.Name, ClusterQueue: p.ClusterQueue}
}

func (p PartyV1) party() ledger.Party {
	return ledger.Party{Namespace: p.Namespace, Name: p.Name, ClusterQueue: p.ClusterQueue}
}

func each[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
