// Package fold applies the log's records to a ledger, and encodes that ledger
// for Pebble and for snapshots.
//
// Facts are held back until a cycle covers them, so every follower passes
// through the states that the scheduler decided on. Histories, replays and
// metrics watch a fold through its [Hooks]. After an error, discard the fold.
package fold

import (
	"fmt"
	"iter"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fastcbor"
	"github.com/docket-queue/docket/store"
)

// Fold is a state, and how far into the log it is.
type Fold struct {
	State     *ledger.State  // a snapshot replaces it
	At        store.Position // the last record read
	LastCycle uint64         // the sequence of the last cycle read
	Hooks     Hooks
	// Mismatched, if set, has each cycle's digest checked. It is given ErrMismatch, and may return nil to go on.
	Mismatched func(error) error
	// Attached is what came with the snapshot of an exported log; see Attach. The fold makes no use of it.
	Attached []byte

	held    []heldFacts
	next    *decoded // see Ahead
	table   fastcbor.Table
	audit   *Audit // nil unless one is under way
	unsaved bool   // the next Save must store the whole state
}

// Hooks are called as a fold takes records. Each may be nil, and none may change the state.
type Hooks struct {
	// BeforeCycle is called once a cycle's facts are evolved, and none of its decisions.
	BeforeCycle func(*events.Cycle)
	// BeforeDecision is called just before a decision is applied.
	BeforeDecision func(*events.Decision)
	// AfterRecord is called once the record at Fold.At has been taken without error.
	AfterRecord func(store.Subject)
}

// heldFacts is a record of facts that no cycle has covered yet.
type heldFacts struct {
	_    struct{} `cbor:",toarray"`
	Seq  uint64
	Data []byte

	facts []events.Fact // nil unless they are decoded already
}

// maxDecoded bounds the memory of facts that came while no scheduler ran.
const maxDecoded = 16

// New returns the fold of an empty log.
func New() *Fold { return &Fold{State: ledger.New()} }

// Take applies the next record, or a snapshot as the first. The record may come
// from anywhere: one that makes the ledger panic gives a *RecordError.
func (f *Fold) Take(r store.Record) error { return f.TakeIf(r, nil) }

// TakeIf is Take, but leaves the fold as it is if the record is a cycle that wanted refuses.
func (f *Fold) TakeIf(r store.Record, wanted func(*events.Cycle) bool) (err error) {
	defer Contain(r.Seq, &err)
	cycle, err := f.read(r, wanted)
	if cycle == nil {
		return err
	}
	return f.Apply(cycle)
}

// TakeAll takes records until they end or one fails.
func (f *Fold) TakeAll(records iter.Seq2[store.Record, error]) error {
	for record, err := range records {
		if err != nil {
			return err
		}
		if err := f.Take(record); err != nil {
			return err
		}
	}
	return nil
}

// TakeOwn takes the record of a cycle that was decided on this very state, and
// is therefore applied already.
func (f *Fold) TakeOwn(at store.Position) {
	f.At = at
	f.LastCycle = at.Seq
	f.afterRecord(store.Cycles)
}

// Read is the first half of Take, and does not contain panics. If the record is a
// cycle, Read evolves the facts that it covers and returns it; the caller must
// then Apply it, or decide it again.
func (f *Fold) Read(r store.Record) (*events.Cycle, error) { return f.read(r, nil) }

func (f *Fold) read(r store.Record, wanted func(*events.Cycle) bool) (*events.Cycle, error) {
	if r.Subject == store.Snapshot {
		return nil, f.takeSnapshot(r.Position, r.Data)
	}
	if r.Seq != f.At.Seq+1 {
		return nil, &RecordError{
			r.Seq,
			fmt.Errorf("record %d should come first; the log's beginning or a part of it is missing", f.At.Seq+1),
		}
	}
	// A new state is at the newest format level, but a log may begin at the first.
	if r.Seq == 1 && f.State.Cycle == 0 && events.FormatOf(r.Data) == events.Format1 {
		f.State.Format = events.Format1
	}
	if r.Subject == store.Facts {
		f.hold(r)
		return nil, nil
	}
	cycle, err := f.cycleOf(r)
	if err != nil {
		return nil, &RecordError{r.Seq, err}
	}
	if wanted != nil && !wanted(cycle) {
		return nil, nil
	}
	f.At = r.Position
	f.LastCycle = r.Seq
	if err := f.Cover(cycle.Through); err != nil {
		return nil, err
	}
	return cycle, nil
}

// hold keeps a record of facts until a cycle covers it.
func (f *Fold) hold(r store.Record) {
	held := heldFacts{Seq: r.Seq, Data: r.Data}
	if len(f.held) < maxDecoded {
		held.facts = f.decodedAhead(r).facts
	}
	f.held = append(f.held, held)
	f.At = r.Position
	f.afterRecord(store.Facts)
}

// cycleOf decodes a cycle, and checks that it follows the last one.
func (f *Fold) cycleOf(r store.Record) (*events.Cycle, error) {
	cycle := f.decodedAhead(r).cycle
	if cycle == nil {
		var err error
		if cycle, err = decodeCycle(r.Data); err != nil {
			return nil, err
		}
	}
	if cycle.Number != f.State.Cycle+1 || cycle.Through >= r.Seq || cycle.Through < f.LastCycle {
		return nil, fmt.Errorf("cycle %d, through record %d, cannot follow cycle %d in record %d; the log is damaged",
			cycle.Number, cycle.Through, f.State.Cycle, f.LastCycle)
	}
	return cycle, nil
}

// Apply evolves a cycle that Read returned.
func (f *Fold) Apply(cycle *events.Cycle) error {
	f.State.SetClock(cycle.Clock, cycle.Now)
	f.State.Begin(cycle.Now, cycle.Policy)
	if f.Hooks.BeforeCycle != nil {
		f.Hooks.BeforeCycle(cycle)
	}
	for i := range cycle.Decisions {
		decision := &cycle.Decisions[i]
		if f.Hooks.BeforeDecision != nil {
			f.Hooks.BeforeDecision(decision)
		}
		if err := f.State.Apply(decision); err != nil {
			return &RecordError{f.LastCycle, fmt.Errorf("decision %d does not follow from the records before it: %w", i+1, err)}
		}
	}
	f.State.End(cycle)
	if err := f.reportMismatch(cycle); err != nil {
		return err
	}
	f.afterRecord(store.Cycles)
	return nil
}

func (f *Fold) afterRecord(subject store.Subject) {
	if f.Hooks.AfterRecord != nil {
		f.Hooks.AfterRecord(subject)
	}
}

// Cover evolves the held facts up to a sequence.
func (f *Fold) Cover(through uint64) error {
	for len(f.held) > 0 && f.held[0].Seq <= through {
		held := &f.held[0]
		facts := held.facts
		if facts == nil {
			var err error
			if facts, err = decodeFacts(held.Data, &f.table); err != nil {
				return &RecordError{held.Seq, err}
			}
		}
		f.State.Raise(events.FormatOf(held.Data))
		for i := range facts {
			f.State.Observe(&facts[i])
		}
		*held = heldFacts{} // frees the record
		f.held = f.held[1:]
	}
	return nil
}

// Uncovered reports whether facts wait for a cycle.
func (f *Fold) Uncovered() bool { return len(f.held) > 0 }

// Covers reports whether the state has the facts of all records up to a sequence.
func (f *Fold) Covers(seq uint64) bool {
	return seq <= f.At.Seq && (len(f.held) == 0 || seq < f.held[0].Seq)
}
