package fold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/stored"
	"github.com/docket-queue/docket/store"
)

// snapshot is the CBOR that follows the first byte, which is the state's Format.
// The records behind a snapshot are gone, so unlike a projection it cannot be
// rebuilt: each release must read all earlier formats.
type snapshot struct {
	LastCycle uint64                       `cbor:"1,keyasint,omitzero"`
	Held      []heldFacts                  `cbor:"2,keyasint,omitempty"`
	Lists     map[events.Kind][]events.UID `cbor:"3,keyasint,omitempty"`
	Entries   []snapshotEntry              `cbor:"4,keyasint,omitempty"`
	Attached  []byte                       `cbor:"297,keyasint,omitempty"`
}

type snapshotEntry struct {
	_     struct{} `cbor:",toarray"`
	Key   stored.Key
	Entry stored.Entry
}

func (e *snapshotEntry) load() ledger.Stored {
	return ledger.Stored{Key: e.Key.Load(), Entry: e.Entry.Load()}
}

var snapshotEncoder, _ = cbor.EncOptions{Sort: cbor.SortCanonical}.UserBufferEncMode() // the options are constant, and valid

// Snapshot returns a record that stands for all that the fold has read. Call it
// only between cycles that the log has acknowledged. Equal folds give equal bytes.
func (f *Fold) Snapshot() (store.Record, error) {
	// Entries are encoded one by one, as a list of them would be as large as the state.
	data := &bytes.Buffer{}
	err := begin(data, f.State.Format, &snapshot{LastCycle: f.LastCycle, Held: f.held, Lists: f.State.Lists()})
	start := data.Len()
	var n uint64
	var e snapshotEntry
	var converter stored.Converter
	for key, entry := range f.State.Entries(nil) {
		if entry != nil && err == nil {
			e.Key = stored.KeyOf(key)
			e.Entry = *converter.Store(entry, f.State.Format)
			n++
			err = snapshotEncoder.MarshalToBuffer(&e, data)
		}
	}
	if err != nil {
		return store.Record{}, fmt.Errorf("cannot encode snapshot %d: %w", f.At.Seq, err)
	}
	return store.Record{Position: f.At, Subject: store.Snapshot, Data: slices.Insert(data.Bytes(), start, arrayOf(n)...)}, nil
}

// The first bytes of CBOR items. A small length is added to cborArray and cborMap.
const (
	cborArray     = 0x80
	cborPair      = cborArray | 2
	cborOpenArray = 0x9f // has no length, and ends with cborEnd
	cborMap       = 0xa0
	cborEnd       = 0xff
)

// entriesKey is the key of snapshot.Entries, which comes last.
const entriesKey = 4

// arrayOf returns the header of an array. That is encoded like its length, except for the type.
func arrayOf(n uint64) []byte {
	head, _ := cbor.Marshal(n) // a number always encodes
	head[0] |= cborArray
	return head
}

// begin writes a snapshot that has no entries to an empty buffer, up to where their array comes.
func begin(data *bytes.Buffer, format events.Format, s *snapshot) error {
	data.WriteByte(byte(format))
	if err := snapshotEncoder.MarshalToBuffer(s, data); err != nil {
		return err
	}
	data.Bytes()[1]++ // the number of keys
	return data.WriteByte(entriesKey)
}

// WriteSnapshot writes the data of a snapshot of what Save has stored. It needs
// neither the fold nor memory, so it can run beside the cycles. The entries are
// in the source's order, so the bytes differ from Snapshot's.
func WriteSnapshot(w io.Writer, from Source) error {
	begun := false
	_, err := from.Load(func(key, value []byte) error {
		if begun {
			_, err1 := w.Write([]byte{cborPair})
			_, err2 := w.Write(key)
			_, err3 := w.Write(value)
			return cmp.Or(err1, err2, err3)
		}
		var saved progress
		begun = true
		if string(key) != progressKey || decoder.Unmarshal(value, &saved) != nil || !readable(saved.Layout) {
			return errNotStored
		}
		var data bytes.Buffer
		if err := begin(&data, saved.Layout, &snapshot{LastCycle: saved.LastCycle, Held: saved.Held}); err != nil {
			return err
		}
		_, err := w.Write(append(data.Bytes(), cborOpenArray))
		return err
	})
	if err == nil && !begun {
		return errNotStored
	}
	if err == nil {
		_, err = w.Write([]byte{cborEnd})
	}
	return err
}

var errNotStored = errors.New("the projection does not hold a state of this release")
