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

// snapshotFormat is a snapshot's first byte, and CBOR follows. The records behind
// a snapshot are gone, so unlike a projection it cannot be rebuilt: each release
// must read all earlier formats, and with them the ledger's entries as they were.
const snapshotFormat = 1

type snapshot struct {
	LastCycle uint64                       `cbor:"1,keyasint,omitzero"`
	Held      []heldFacts                  `cbor:"2,keyasint,omitempty"`
	Lists     map[events.Kind][]events.UID `cbor:"3,keyasint,omitempty"`
	Entries   []snapshotEntry              `cbor:"4,keyasint,omitempty"`
}

type snapshotEntry struct {
	_     struct{} `cbor:",toarray"`
	Key   ledger.EntryKey
	Entry ledger.Entry
}

var snapshotEncoder, _ = cbor.EncOptions{Sort: cbor.SortCanonical}.UserBufferEncMode() // the options are constant, and valid

// Snapshot returns a record that stands for all that the fold has read. Call it
// only between cycles that the log has acknowledged. Equal folds give equal bytes.
func (f *Fold) Snapshot() (store.Record, error) {
	s := snapshot{LastCycle: f.LastCycle, Held: f.held, Lists: f.State.Lists()}
	for key, entry := range f.State.Entries(nil) {
		if entry != nil {
			s.Entries = append(s.Entries, snapshotEntry{Key: key, Entry: *entry})
		}
	}
	data := bytes.NewBuffer([]byte{snapshotFormat})
	if err := snapshotEncoder.MarshalToBuffer(&s, data); err != nil {
		return store.Record{}, fmt.Errorf("cannot encode snapshot %d: %w", f.At.Seq, err)
	}
	return store.Record{Position: f.At, Subject: store.Snapshot, Data: data.Bytes()}, nil
}

func (f *Fold) restore(r store.Record) error {
	switch {
	case f.At.Seq != 0:
		return fmt.Errorf("it can only come first, not after record %d", f.At.Seq)
	case len(r.Data) == 0 || r.Data[0] == 0:
		return errors.New("it is not one of Docket's")
	case r.Data[0] > snapshotFormat:
		return fmt.Errorf("it has format %d and this program reads up to %d: %w", r.Data[0], snapshotFormat, events.ErrNewerFormat)
	}
	var s snapshot
	err := decoder.Unmarshal(r.Data[1:], &s)
	if _, unknown := errors.AsType[*cbor.UnknownFieldError](err); unknown {
		return fmt.Errorf("it has a field that this program does not know: %w", events.ErrNewerFormat)
	}
	if err != nil {
		return err
	}
	entries := make([]ledger.Stored, len(s.Entries))
	for i, e := range s.Entries {
		entries[i] = ledger.Stored{Key: e.Key, Entry: e.Entry}
	}
	state := ledger.Restore(entries)
	if state.RestoreLists(s.Lists); f.State.Changes != nil {
		state.TakeChanges()
	}
	*f = Fold{State: state, At: r.Position, LastCycle: s.LastCycle, held: s.Held, unsaved: true}
	return nil
}
