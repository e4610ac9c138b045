// Package fold follows the log's records into a ledger.
//
// Facts are held back until a cycle covers them, so every follower passes
// through the states that the scheduler decided on. After an error the state is
// of no use.
package fold

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fastcbor"
	"github.com/docket-queue/docket/store"
)

// Fold is a state, and how far into the log it is.
type Fold struct {
	State     *ledger.State
	At        store.Position // the last record read
	LastCycle uint64         // the sequence of the last cycle read
	Watcher   Watcher        // may be nil
	// Mismatched, if set, has each cycle's digest compared. It is given ErrMismatch, and may return nil to go on.
	Mismatched func(error) error

	audit   *Audit // nil unless one is under way
	loaded  bool
	held    []heldFacts
	next    *decoded // see Ahead
	table   fastcbor.Table
	handed  []byte // the next snapshot's data, which no caller holds, so it is freed once decoded
	unsaved bool   // it came from a snapshot, and Save has stored none of it
}

// Watcher sees each cycle that is applied, and each decision just before it is.
type Watcher interface {
	Cycle(*events.Cycle)
	Decision(*events.Decision)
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

// RecordError is a record that cannot be followed. Reading it again won't help.
type RecordError struct {
	Seq uint64
	Err error
}

func (e *RecordError) Error() string {
	return fmt.Sprintf("cannot read log record %d: %v", e.Seq, e.Err)
}
func (e *RecordError) Unwrap() error { return e.Err }

// Take follows one record.
func (f *Fold) Take(r store.Record) error { return f.TakeIf(r, nil) }

// TakeIf is Take, but leaves the fold as it is if the record is a cycle that wanted refuses.
func (f *Fold) TakeIf(r store.Record, wanted func(*events.Cycle) bool) error {
	cycle, err := f.read(r, wanted)
	if cycle == nil {
		return err
	}
	return f.Apply(cycle, nil)
}

// Read takes the next record, or a snapshot as the first. If it is a cycle, Read evolves the facts that it
// covers and returns it; the caller must then Apply it, or decide it again.
func (f *Fold) Read(r store.Record) (*events.Cycle, error) { return f.read(r, nil) }

func (f *Fold) read(r store.Record, wanted func(*events.Cycle) bool) (*events.Cycle, error) {
	if r.Subject == store.Snapshot {
		if err := f.restore(r); err != nil {
			return nil, &RecordError{r.Seq, fmt.Errorf("its snapshot: %w", err)}
		}
		return nil, nil
	}
	if r.Seq != f.At.Seq+1 {
		return nil, &RecordError{r.Seq, fmt.Errorf("record %d should come first; the log's beginning or a part of it is missing", f.At.Seq+1)}
	}
	if format := events.FormatOf(r.Data); r.Seq == 1 && f.State.Cycle == 0 && format == events.Format1 {
		f.State.Format = format // only an empty log is at the newest level for a start
	}
	if r.Subject == store.Facts {
		held := heldFacts{Seq: r.Seq, Data: r.Data}
		if len(f.held) < maxDecoded {
			held.facts = f.known(r).facts
		}
		f.At, f.held = r.Position, append(f.held, held)
		return nil, nil
	}
	var err error
	cycle := f.known(r).cycle
	if cycle == nil {
		cycle = new(events.Cycle)
		*cycle, err = events.DecodeCycle(r.Data)
	}
	if err == nil && (cycle.Number != f.State.Cycle+1 || cycle.Through >= r.Seq || cycle.Through < f.LastCycle) {
		err = fmt.Errorf("cycle %d, through record %d, cannot follow cycle %d in record %d; the log is damaged",
			cycle.Number, cycle.Through, f.State.Cycle, f.LastCycle)
	}
	if err != nil {
		return nil, &RecordError{r.Seq, err}
	}
	if wanted != nil && !wanted(cycle) {
		return nil, nil
	}
	f.Pass(r.Position)
	if err := f.Cover(cycle.Through); err != nil {
		return nil, err
	}
	return cycle, nil
}

// Apply evolves a cycle that Read returned. If visit is set, it sees each
// decision just before it is applied.
func (f *Fold) Apply(cycle *events.Cycle, visit func(*events.Decision)) error {
	f.State.SetClock(cycle.Clock, cycle.Now)
	f.State.Begin(cycle.Now, cycle.Policy)
	if f.Watcher != nil {
		f.Watcher.Cycle(cycle)
	}
	for i := range cycle.Decisions {
		if f.Watcher != nil {
			f.Watcher.Decision(&cycle.Decisions[i])
		}
		if visit != nil {
			visit(&cycle.Decisions[i])
		}
		if err := f.State.Apply(&cycle.Decisions[i]); err != nil {
			return &RecordError{f.LastCycle, fmt.Errorf("decision %d does not follow from the records before it: %w", i+1, err)}
		}
	}
	f.State.End(cycle)
	if f.Mismatched == nil {
		return nil
	}
	if err := f.Compare(cycle); err != nil {
		return f.Mismatched(err)
	}
	return nil
}

// Cover evolves the held facts up to a sequence.
func (f *Fold) Cover(through uint64) error {
	for len(f.held) > 0 && f.held[0].Seq <= through {
		facts := f.held[0].facts
		if facts == nil {
			var err error
			if facts, err = decodeFacts(f.held[0].Data, &f.table); err != nil {
				return &RecordError{f.held[0].Seq, err}
			}
		}
		f.State.Raise(events.FormatOf(f.held[0].Data))
		for i := range facts {
			f.State.Observe(&facts[i])
		}
		f.held[0], f.held = heldFacts{}, f.held[1:]
	}
	return nil
}

// Uncovered reports whether facts wait for a cycle.
func (f *Fold) Uncovered() bool { return len(f.held) > 0 }

// Covers reports whether the state has the facts of all records up to a sequence.
func (f *Fold) Covers(seq uint64) bool {
	return seq <= f.At.Seq && (len(f.held) == 0 || seq < f.held[0].Seq)
}

// Pass moves past the record of a cycle that was decided on this very state.
func (f *Fold) Pass(own store.Position) { f.At, f.LastCycle = own, own.Seq }
