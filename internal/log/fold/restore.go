package fold

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/store"
)

// takeSnapshot replaces the empty state with a snapshot's.
func (f *Fold) takeSnapshot(at store.Position, data []byte) error {
	s, restorer, err := f.decodeSnapshot(data)
	if err != nil {
		return &RecordError{at.Seq, fmt.Errorf("its snapshot: %w", err)}
	}
	state := restorer.State()
	state.RestoreLists(s.Lists)
	if f.State.Changes != nil { // changes are tracked for Save
		state.TakeChanges()
	}
	f.State = state
	f.At = at
	f.LastCycle = s.LastCycle
	f.held = s.Held
	f.Attached = s.Attached
	f.MarkUnsaved()
	f.afterRecord(store.Snapshot)
	return nil
}

// decodeSnapshot returns a snapshot's entries in a Restorer, and its other fields.
func (f *Fold) decodeSnapshot(data []byte) (snapshot, *ledger.Restorer, error) {
	switch {
	case f.At.Seq != 0:
		return snapshot{}, nil, fmt.Errorf("it can only come first, not after record %d", f.At.Seq)
	case len(data) == 0 || data[0] == 0:
		return snapshot{}, nil, errors.New("it is not one of Docket's")
	}
	if err := events.FormatOf(data).Readable(); err != nil {
		return snapshot{}, nil, err
	}
	if s, entries, ok := splitSnapshot(data[1:]); ok {
		if restorer, ok := f.decodeOneByOne(entries); ok {
			return s, restorer, nil
		}
	}
	return decodeAtOnce(data[1:])
}

// splitSnapshot decodes all of a snapshot but its entries, and returns those as
// they are. It gives up unless they come last, as Docket writes them.
func splitSnapshot(data []byte) (s snapshot, entries []byte, ok bool) {
	if len(data) == 0 || data[0] <= cborMap || data[0] > cborMap|(entriesKey+1) {
		return s, nil, false
	}
	otherFields := data[0] - cborMap - 1
	rest := data[1:]
	for range 2 * otherFields {
		var err error
		if rest, err = decoder.UnmarshalFirst(rest, new(cbor.RawMessage)); err != nil {
			return s, nil, false
		}
	}
	if len(rest) < 2 || rest[0] != entriesKey {
		return s, nil, false
	}
	// Without its last key, the map is a snapshot with no entries.
	head := append([]byte{cborMap | otherFields}, data[1:len(data)-len(rest)]...)
	err := decoder.Unmarshal(head, &s)
	return s, rest[1:], err == nil && s.Entries == nil
}

// decodeOneByOne decodes an array of entries without holding them all, which would
// take as much memory as the state. It gives up on anything that Docket does not write.
func (f *Fold) decodeOneByOne(data []byte) (restorer *ledger.Restorer, ok bool) {
	header := data[:1]
	if size := data[0] - cborArray; size >= 24 && size < 28 { // the length follows in 1, 2, 4 or 8 bytes
		header = data[:min(1+1<<(size-24), len(data))]
	}
	data = data[len(header):]
	restorer = ledger.NewRestorer()
	var n uint64
	var e snapshotEntry
	for ; len(data) > 0 && data[0] == cborPair; n++ {
		var err error
		if data, err = decodeSnapshotEntry(data[1:], &e, &f.table); err != nil {
			return nil, false
		}
		restorer.Add(e.load())
	}
	if header[0] == cborOpenArray {
		return restorer, len(data) == 1 && data[0] == cborEnd
	}
	return restorer, len(data) == 0 && bytes.Equal(header, arrayOf(n))
}

// decodeAtOnce decodes any snapshot, or says what is wrong with it.
func decodeAtOnce(data []byte) (snapshot, *ledger.Restorer, error) {
	var s snapshot
	err := decoder.Unmarshal(data, &s)
	if _, unknown := errors.AsType[*cbor.UnknownFieldError](err); unknown {
		err = fmt.Errorf("it has a field that this program does not know: %w", events.ErrNewerFormat)
	}
	if err != nil {
		return snapshot{}, nil, err
	}
	restorer := ledger.NewRestorer()
	for _, e := range s.Entries {
		restorer.Add(e.load())
	}
	s.Entries = nil
	return s, restorer, nil
}
