package totals

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
)

// bookVersion is the first byte of a stored Book. CBOR of a bookV1 follows. These types never change once they are
// released: a later release adds another version, and goes on reading this one.
const bookVersion = 1

type bookV1 struct {
	Log       string          `cbor:"1,keyasint,omitzero"`
	Seq       uint64          `cbor:"2,keyasint,omitzero"`
	Cycle     uint64          `cbor:"3,keyasint,omitzero"`
	Began     events.Time     `cbor:"4,keyasint,omitzero"`
	Through   events.Time     `cbor:"5,keyasint,omitzero"`
	Base      events.Duration `cbor:"6,keyasint,omitzero"`
	Shift     events.Duration `cbor:"7,keyasint,omitzero"`
	Gaps      []intervalV1    `cbor:"8,keyasint,omitzero"`
	Forgotten intervalV1      `cbor:"9,keyasint,omitzero"`
	Days      []byte          `cbor:"10,keyasint,omitzero"`
	Volumes   []volumeV1      `cbor:"11,keyasint,omitzero"`
	Quotas    []quotaV1       `cbor:"12,keyasint,omitzero"`
	Meters    []meterV1       `cbor:"13,keyasint,omitzero"`
	First     events.Time     `cbor:"14,keyasint,omitzero"`
}

type intervalV1 [2]events.Time

type volumeV1 struct {
	Name     string     `cbor:"1,keyasint,omitzero"`
	Interval intervalV1 `cbor:"2,keyasint,omitzero"`
	Data     []byte     `cbor:"3,keyasint,omitzero"`
}

type quotaV1 struct {
	Name          string      `cbor:"1,keyasint,omitzero"`
	IsQueue       bool        `cbor:"2,keyasint,omitzero"`
	Parent        string      `cbor:"3,keyasint,omitzero"`
	Nominal       []byte      `cbor:"4,keyasint,omitzero"`
	LendingLimits []byte      `cbor:"5,keyasint,omitzero"`
	Since         events.Time `cbor:"6,keyasint,omitzero"`
}

type meterV1 struct {
	Workload     events.WorkloadID `cbor:"1,keyasint,omitzero"` // 0 for an orphan
	Name         string            `cbor:"2,keyasint,omitzero"`
	Owner        [6]string         `cbor:"3,keyasint,omitzero"`
	Holding      uint8             `cbor:"4,keyasint,omitzero"`
	Shape        []byte            `cbor:"5,keyasint,omitzero"`
	Since        events.Time       `cbor:"6,keyasint,omitzero"`
	Started      events.Time       `cbor:"7,keyasint,omitzero"`
	Evictions    int64             `cbor:"8,keyasint,omitzero"`
	Pieces       []pieceV1         `cbor:"9,keyasint,omitzero"`
	WaitingSince events.Time       `cbor:"10,keyasint,omitzero"`
	RunSince     events.Time       `cbor:"11,keyasint,omitzero"`
	RunShape     []byte            `cbor:"12,keyasint,omitzero"`
	RanUntil     events.Time       `cbor:"13,keyasint,omitzero"`
	Moved        uint8             `cbor:"14,keyasint,omitzero"`
	Replaces     events.WorkloadID `cbor:"15,keyasint,omitzero"`
	LastHeld     []byte            `cbor:"16,keyasint,omitzero"` // as a shape
}

type pieceV1 struct {
	Shape  []byte          `cbor:"1,keyasint,omitzero"`
	Length events.Duration `cbor:"2,keyasint,omitzero"`
}

var decoder, _ = cbor.DecOptions{ // the options are constant, and valid
	UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32, ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
}.DecMode()

// Encode returns the Book's stored form, with the Data of the Volumes that have it.
func (b *Book) Encode() []byte {
	v := bookV1{
		Log: b.Log, Seq: b.Seq, Cycle: b.cycle, Began: b.began, Through: b.through, Base: b.base, Shift: b.shift,
		First: b.first, Forgotten: intervalV1{b.forgotten.from, b.forgotten.to}, Days: encodeDays(b.days.inOrder()),
	}
	for _, gap := range b.gaps {
		v.Gaps = append(v.Gaps, intervalV1{gap.from, gap.to})
	}
	for _, volume := range b.volumes {
		v.Volumes = append(v.Volumes, volumeV1{volume.Name, intervalV1{volume.from, volume.to}, volume.Data})
	}
	for _, name := range slices.SortedFunc(maps.Keys(b.nodes), nodeOrder) {
		q := b.nodes[name]
		v.Quotas = append(v.Quotas, quotaV1{name.name, name.isQueue, q.parent, []byte(q.nominal), []byte(q.lendingLimits), q.since})
	}
	for _, id := range slices.Sorted(maps.Keys(b.meters)) {
		v.Meters = append(v.Meters, b.meters[id].stored(id))
	}
	byName := func(x, y workloadName) int {
		return cmp.Or(cmp.Compare(x.namespace, y.namespace), cmp.Compare(x.name, y.name))
	}
	for _, name := range slices.SortedFunc(maps.Keys(b.orphans), byName) {
		v.Meters = append(v.Meters, b.orphans[name].stored(0))
	}
	data, err := cbor.Marshal(&v)
	if err != nil {
		panic(err) // the stored types always encode
	}
	return append([]byte{bookVersion}, data...)
}

func (m *meter) stored(id events.WorkloadID) meterV1 {
	v := meterV1{
		Workload: id, Name: m.name, Holding: uint8(m.holding), Shape: []byte(m.shape), Since: m.since,
		Started: m.started, Evictions: m.evictions, WaitingSince: m.waitingSince,
		RunSince: m.runSince, RunShape: []byte(m.runShape), RanUntil: m.ranUntil, Moved: uint8(m.moved), Replaces: m.replaces,
		LastHeld: appendShape(nil, m.lastHeld...),
	}
	for i, field := range m.owner.fields() {
		v.Owner[i] = *field
	}
	for _, p := range m.pieces {
		v.Pieces = append(v.Pieces, pieceV1{[]byte(p.shape), p.length})
	}
	return v
}

func (v *meterV1) meter() *meter {
	m := &meter{
		name: v.Name, holding: min(holding(v.Holding), running), shape: shape(v.Shape), since: v.Since,
		started: v.Started, evictions: v.Evictions, waitingSince: v.WaitingSince,
		replaces: v.Replaces, runs: runs{v.RunSince, shape(v.RunShape), v.RanUntil, columns(v.Moved), shape(v.LastHeld).amounts()},
	}
	for i, field := range m.owner.fields() {
		*field = v.Owner[i]
	}
	for _, p := range v.Pieces {
		m.pieces = append(m.pieces, piece{shape(p.Shape), p.Length})
	}
	return m
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*Book, error) {
	if len(data) == 0 || data[0] == 0 {
		return nil, errDamaged
	}
	if data[0] > bookVersion {
		return nil, ErrNewerFormat
	}
	var v bookV1
	if err := decoder.Unmarshal(data[1:], &v); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	open, err := decodeDays(v.Days)
	if err != nil {
		return nil, err
	}
	b := New()
	b.Log, b.Seq, b.cycle, b.began, b.through, b.base, b.shift = v.Log, v.Seq, v.Cycle, v.Began, v.Through, v.Base, v.Shift
	b.first, b.forgotten = v.First, interval{v.Forgotten[0], v.Forgotten[1]}
	for _, d := range open {
		b.days[d.number] = d
	}
	for _, gap := range v.Gaps {
		b.gaps = append(b.gaps, interval{gap[0], gap[1]})
	}
	for _, stored := range v.Volumes {
		b.volumes = append(b.volumes, Volume{stored.Name, stored.Data, interval{stored.Interval[0], stored.Interval[1]}})
	}
	for _, q := range v.Quotas {
		b.nodes[nodeName{q.Name, q.IsQueue}] = openQuota{
			nodeQuota: nodeQuota{q.Parent, shape(q.Nominal), shape(q.LendingLimits)},
			since:     q.Since,
		}
	}
	for i := range v.Meters {
		if m := v.Meters[i].meter(); v.Meters[i].Workload != 0 {
			b.meters[v.Meters[i].Workload] = m
		} else {
			b.orphans[workloadName{m.owner.namespace, m.name}] = m
		}
	}
	return b, nil
}
