package stored

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// KeyV2 is what format 2 adds to a Key.
type KeyV2 struct {
	History   SubmitterV2 `cbor:"210,keyasint,omitzero"`
	LineUser  string      `cbor:"277,keyasint,omitzero"`
	Meter     string      `cbor:"284,keyasint,omitzero"`
	PastSlots string      `cbor:"285,keyasint,omitzero"`
}

// EntryV2 is what format 2 adds to an Entry.
type EntryV2 struct {
	History   *HistoryV2   `cbor:"210,keyasint,omitzero"`
	Meter     *MeterV2     `cbor:"284,keyasint,omitzero"`
	PastSlots *PastSlotsV2 `cbor:"285,keyasint,omitzero"`
}

// SubmitterV2 is a ledger.Submitter.
type SubmitterV2 struct {
	ClusterQueue string `cbor:"1,keyasint,omitzero"`
	User         string `cbor:"2,keyasint,omitzero"`
	Namespace    string `cbor:"3,keyasint,omitzero"`
}

// HistoryV2 is a ledger.History.
type HistoryV2 struct {
	Cycle    uint64            `cbor:"1,keyasint,omitzero"`
	Workload events.WorkloadID `cbor:"2,keyasint,omitzero"`
	Sorts    []RunTimesV2      `cbor:"3,keyasint,omitzero"`
	Balance  BalanceV2         `cbor:"4,keyasint,omitzero"`
}

// RunTimesV2 is a ledger.RunTimes.
type RunTimesV2 struct {
	Limit   int32       `cbor:"1,keyasint,omitzero"`
	Shape   events.Hash `cbor:"2,keyasint,omitzero"`
	Seconds []int32     `cbor:"3,keyasint,omitzero"`
}

// BalanceV2 is a ledger.Balance.
type BalanceV2 struct {
	Day      int64 `cbor:"1,keyasint,omitzero"`
	Work     int64 `cbor:"2,keyasint,omitzero"`
	Gained   int64 `cbor:"3,keyasint,omitzero"`
	Handicap int32 `cbor:"4,keyasint,omitzero"`
}

func historyV2(h *ledger.History) *HistoryV2 {
	if h == nil {
		return nil
	}
	v := &HistoryV2{Cycle: h.Cycle, Workload: h.Workload, Balance: BalanceV2(h.Balance)}
	for _, sort := range h.Sorts {
		v.Sorts = append(v.Sorts, RunTimesV2(sort))
	}
	return v
}

func (v *HistoryV2) history() *ledger.History {
	if v == nil {
		return nil
	}
	h := &ledger.History{Cycle: v.Cycle, Workload: v.Workload, Balance: ledger.Balance(v.Balance)}
	for _, sort := range v.Sorts {
		h.Sorts = append(h.Sorts, ledger.RunTimes(sort))
	}
	return h
}
