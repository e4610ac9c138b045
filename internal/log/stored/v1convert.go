package stored

import "github.com/docket-queue/docket/internal/ledger"

func headerV1(h *ledger.Header) HeaderV1 {
	return HeaderV1{
		Log:      h.Log,
		Cycle:    h.Cycle,
		Now:      h.Now,
		Vouched:  h.Watermark,
		LastID:   h.LastID,
		Arrivals: h.Arrivals,
		Config:   h.Config,
		Unserved: h.Unserved,
		Lagged:   h.Lagged,
	}
}

func (h *HeaderV1) header() *ledger.Header {
	return &ledger.Header{
		Log:       h.Log,
		Cycle:     h.Cycle,
		Now:       h.Now,
		Watermark: h.Vouched,
		LastID:    h.LastID,
		Arrivals:  h.Arrivals,
		Config:    h.Config,
		Unserved:  h.Unserved,
		Lagged:    h.Lagged,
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
		Link:      o.Connection,
		Lagged:    o.Lagged,
	}
}

func (o *ObjectV1) object() *ledger.Object {
	return &ledger.Object{
		Object:     o.Object,
		Arrival:    o.Arrival,
		Fresh:      o.Fresh,
		Known:      o.Known,
		Hold:       o.Hold,
		HoldCycle:  o.HoldCycle,
		Past:       o.Past,
		Connection: o.Link,
		Lagged:     o.Lagged,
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
		Shared:     w.MultiPod,
		Sized:      w.FromParent,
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
		MultiPod:   w.Shared,
		FromParent: w.Sized,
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

func courseV1(c *ledger.WorkloadStatus) CourseV1 {
	return CourseV1{
		Reclaimed:      c.Reclaimed,
		Reprioritized:  c.Reprioritized,
		Inactive:       c.Inactive,
		InactiveCause:  c.DeactivationCause,
		Reservation:    c.Admission,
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
		Claim:          c.QuotaClaim,
		Outbid:         c.LostQuotaClaim,
		Victims:        each(c.Victims, partyV1),
		ClaimedBy:      c.ClaimedBy,
		ClaimRule:      c.ClaimRule,
		Overdue:        c.Overdue,
		Preempted:      c.Preempted,
		Preemptor:      partyV1(c.Preemptor),
		PreemptedUnder: c.PreemptedUnder,
		Upsets:         c.PreemptionChain,
		ReservedCycle:  c.ReservedCycle,
		Tried:          c.Tried,
		Verdicts:       c.CheckStates,
		Retried:        c.Retried,
		Rejector:       c.RejectedBy,
		Dispatch:       dispatchV1(&c.Dispatch),
		Shunned:        c.LastFailedWorker,
		Unplaced:       c.TopologyFailure,
	}
}

func (c *CourseV1) course() *ledger.WorkloadStatus {
	return &ledger.WorkloadStatus{
		Attempt: ledger.Attempt{
			Admission:       c.Reservation,
			ReservedAt:      c.ReservedAt,
			Adopted:         c.Adopted,
			Shown:           c.Shown,
			Withdrawn:       c.Withdrawn,
			Freed:           c.Freed,
			PodsReady:       c.PodsReady,
			TimeUp:          c.TimeUp,
			Victims:         each(c.Victims, PartyV1.party),
			ClaimedBy:       c.ClaimedBy,
			ClaimRule:       c.ClaimRule,
			Overdue:         c.Overdue,
			Dispatch:        c.Dispatch.dispatch(),
			TopologyFailure: c.Unplaced,
		},
		Reclaimed:         c.Reclaimed,
		Reprioritized:     c.Reprioritized,
		Inactive:          c.Inactive,
		DeactivationCause: c.InactiveCause,
		Releasing:         c.Releasing,
		Admitted:          c.Admitted,
		Evicted:           c.Evicted,
		Requeued:          c.Requeued,
		Finished:          c.Finished,
		Eviction:          c.Eviction,
		Conflict:          c.Conflict,
		Discarded:         c.Discarded,
		DiscardedAt:       c.DiscardedAt,
		Evictions:         c.Evictions,
		RunSeconds:        c.RunSeconds,
		Requeues:          c.Requeues,
		RequeueAt:         c.RequeueAt,
		Deactivating:      c.Deactivating,
		Expired:           c.Expired,
		QuotaClaim:        c.Claim,
		LostQuotaClaim:    c.Outbid,
		Preempted:         c.Preempted,
		Preemptor:         c.Preemptor.party(),
		PreemptedUnder:    c.PreemptedUnder,
		PreemptionChain:   c.Upsets,
		ReservedCycle:     c.ReservedCycle,
		Tried:             c.Tried,
		CheckStates:       c.Verdicts,
		Retried:           c.Retried,
		RejectedBy:        c.Rejector,
		LastFailedWorker:  c.Shunned,
	}
}

func partyV1(p ledger.WorkloadRef) PartyV1 {
	return PartyV1{Namespace: p.Namespace, Name: p.Name, ClusterQueue: p.ClusterQueue}
}

func (p PartyV1) party() ledger.WorkloadRef {
	return ledger.WorkloadRef{Namespace: p.Namespace, Name: p.Name, ClusterQueue: p.ClusterQueue}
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

func dispatchV1(d *ledger.Dispatch) DispatchV1 {
	return DispatchV1{
		Nominated: d.Nominated, RoundAt: d.RoundAt, Check: d.Check, Worker: d.Worker, PlacedAt: d.AssignedAt,
		PlacedCycle: d.AssignedCycle, LostAt: d.LostAt, EndedAt: d.EndedAt, Recalled: d.DeleteRequested,
	}
}

func (d *DispatchV1) dispatch() ledger.Dispatch {
	return ledger.Dispatch{
		Nominated: d.Nominated, RoundAt: d.RoundAt, Check: d.Check, Worker: d.Worker, AssignedAt: d.PlacedAt,
		AssignedCycle: d.PlacedCycle, LostAt: d.LostAt, EndedAt: d.EndedAt, DeleteRequested: d.Recalled,
	}
}
