package stored

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// ShrinkV2 is a ledger.Shrink. The names are its preemptor's.
type ShrinkV2 struct {
	Counts        []int32           `cbor:"1,keyasint,omitzero"`
	By            events.WorkloadID `cbor:"2,keyasint,omitzero"`
	Namespace     string            `cbor:"3,keyasint,omitzero"`
	Name          string            `cbor:"9,keyasint,omitzero"`
	ClusterQueue  string            `cbor:"10,keyasint,omitzero"`
	PreemptorUIDs UIDsV2            `cbor:"4,keyasint,omitzero"`
	Rule          events.Rule       `cbor:"5,keyasint,omitzero"`
	Cycle         uint64            `cbor:"6,keyasint,omitzero"`
	Since         events.Time       `cbor:"7,keyasint,omitzero"`
	Done          bool              `cbor:"8,keyasint,omitzero"`
	StopAt        events.Time       `cbor:"11,keyasint,omitzero"`
}

func shrinkV2(s *ledger.Shrink) *ShrinkV2 {
	if s == nil {
		return nil
	}
	return &ShrinkV2{
		Counts: s.Counts, By: s.By, PreemptorUIDs: uidsV2(s.Preemptor),
		Namespace: s.Preemptor.Namespace, Name: s.Preemptor.Name, ClusterQueue: s.Preemptor.ClusterQueue,
		Rule: s.Rule, Cycle: s.Cycle, Since: s.Since, Done: s.Done, StopAt: s.StopAt,
	}
}

func (v *ShrinkV2) shrink() *ledger.Shrink {
	if v == nil {
		return nil
	}
	by := ledger.WorkloadRef{Namespace: v.Namespace, Name: v.Name, ClusterQueue: v.ClusterQueue}
	by.UID, by.JobUID = v.PreemptorUIDs.UID, v.PreemptorUIDs.JobUID
	return &ledger.Shrink{
		Counts: v.Counts, By: v.By, Preemptor: by, Rule: v.Rule, Cycle: v.Cycle, Since: v.Since, Done: v.Done, StopAt: v.StopAt,
	}
}
