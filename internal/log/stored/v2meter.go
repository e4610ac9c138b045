package stored

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// MeterV2 is a ledger.Meter.
type MeterV2 struct {
	Through     events.Time           `cbor:"1,keyasint,omitzero"`
	Counters    []CounterV2           `cbor:"2,keyasint,omitzero"`
	Reading     *events.BudgetReading `cbor:"3,keyasint,omitzero"`
	UnreadSince events.Time           `cbor:"4,keyasint,omitzero"`
	Trust       uint8                 `cbor:"5,keyasint,omitzero"`
}

// CounterV2 is a ledger.Counter.
type CounterV2 struct {
	Resource string   `cbor:"1,keyasint,omitzero"`
	Rate     AmountV2 `cbor:"2,keyasint,omitzero"`
	GapRate  AmountV2 `cbor:"3,keyasint,omitzero"`
	Last     SlotV2   `cbor:"4,keyasint,omitzero"`
}

// AmountV2 is a quota.Amount.
type AmountV2 struct {
	High int64  `cbor:"1,keyasint,omitzero"`
	Low  uint64 `cbor:"2,keyasint,omitzero"`
}

// SlotV2 is a ledger.Slot.
type SlotV2 struct {
	Start events.Time `cbor:"1,keyasint,omitzero"`
	Used  AmountV2    `cbor:"2,keyasint,omitzero"`
	Leapt bool        `cbor:"3,keyasint,omitzero"`
}

// PastSlotsV2 is a ledger.PastSlots.
type PastSlotsV2 struct {
	OfCounters []SlotsV2 `cbor:"1,keyasint,omitzero"`
}

// SlotsV2 are those of one counter.
type SlotsV2 struct {
	Slots []SlotV2 `cbor:"1,keyasint,omitzero"`
}

func amountV2(a quota.Amount) AmountV2 {
	high, low := a.Words()
	return AmountV2{high, low}
}

func (v AmountV2) amount() quota.Amount { return quota.FromWords(v.High, v.Low) }

func slotV2(s ledger.Slot) SlotV2 { return SlotV2{s.Start, amountV2(s.Used), s.Leapt} }

func (v SlotV2) slot() ledger.Slot {
	return ledger.Slot{Start: v.Start, Used: v.Used.amount(), Leapt: v.Leapt}
}

func meterV2(m *ledger.Meter) *MeterV2 {
	if m == nil {
		return nil
	}
	v := &MeterV2{Through: m.Through, Reading: m.Reading, UnreadSince: m.UnreadSince, Trust: uint8(m.Trust)}
	for _, c := range m.Counters {
		v.Counters = append(v.Counters, CounterV2{c.Resource, amountV2(c.Rate), amountV2(c.GapRate), slotV2(c.Last)})
	}
	return v
}

func (v *MeterV2) meter() *ledger.Meter {
	if v == nil {
		return nil
	}
	m := &ledger.Meter{Through: v.Through, Reading: v.Reading, UnreadSince: v.UnreadSince, Trust: ledger.Trust(v.Trust)}
	for _, c := range v.Counters {
		counter := ledger.Counter{Resource: c.Resource, Rate: c.Rate.amount(), GapRate: c.GapRate.amount(), Last: c.Last.slot()}
		m.Counters = append(m.Counters, counter)
	}
	return m
}

func pastSlotsV2(p *ledger.PastSlots) *PastSlotsV2 {
	if p == nil {
		return nil
	}
	v := &PastSlotsV2{OfCounters: make([]SlotsV2, len(p.OfCounters))}
	for i, slots := range p.OfCounters {
		for _, slot := range slots {
			v.OfCounters[i].Slots = append(v.OfCounters[i].Slots, slotV2(slot))
		}
	}
	return v
}

func (v *PastSlotsV2) pastSlots() *ledger.PastSlots {
	if v == nil {
		return nil
	}
	p := &ledger.PastSlots{OfCounters: make([][]ledger.Slot, len(v.OfCounters))}
	for i, of := range v.OfCounters {
		for _, slot := range of.Slots {
			p.OfCounters[i] = append(p.OfCounters[i], slot.slot())
		}
	}
	return p
}
