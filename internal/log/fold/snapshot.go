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
	start, n := data.Len(), uint64(0)
	var e snapshotEntry
	var converter stored.Converter
	for key, entry := range f.State.Entries(nil) {
		if entry != nil && err == nil {
			e.Key, e.Entry, n = stored.KeyOf(key), *converter.Store(entry, f.State.Format), n+1
			err = snapshotEncoder.MarshalToBuffer(&e, data)
		}
	}
	if err != nil {
		return store.Record{}, fmt.Errorf("cannot encode snapshot %d: %w", f.At.Seq, err)
	}
	return store.Record{Position: f.At, Subject: store.Snapshot, Data: slices.Insert(data.Bytes(), start, arrayOf(n)...)}, nil
}

// CBOR's first bytes, and the key of a snapshot's entries.
const cborArray, cborOpenArray, cborMap, cborEnd, entriesKey = 0x80, 0x9f, 0xa0, 0xff, 4

// arrayOf returns the beginning of an array, which is its length's but for the type.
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
			_, err1 := w.Write([]byte{cborArray | 2})
			_, err2 := w.Write(key)
			_, err3 := w.Write(value)
			return cmp.Or(err1, err2, err3)
		}
		var saved progress
		begun = true
		if string(key) != progressKey || decoder.Unmarshal(value, &saved) != nil || !saved.known() {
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

func (f *Fold) restore(r store.Record) error {
	data := r.Data
	if f.handed != nil {
		data, f.handed = f.handed, nil
	}
	switch {
	case f.At.Seq != 0:
		return fmt.Errorf("it can only come first, not after record %d", f.At.Seq)
	case len(data) == 0 || data[0] == 0:
		return errors.New("it is not one of Docket's")
	}
	if err := events.FormatOf(data).Readable(); err != nil {
		return err
	}
	s, restorer, ok := f.streamed(data[1:])
	if !ok {
		s, restorer = snapshot{}, ledger.NewRestorer()
		err := decoder.Unmarshal(data[1:], &s)
		if _, unknown := errors.AsType[*cbor.UnknownFieldError](err); unknown {
			return fmt.Errorf("it has a field that this program does not know: %w", events.ErrNewerFormat)
		}
		if err != nil {
			return err
		}
		for _, e := range s.Entries {
			restorer.Add(e.load())
		}
	}
	state := restorer.State()
	state.RestoreLists(s.Lists)
	if f.State.Changes != nil {
		state.TakeChanges()
	}
	*f = Fold{State: state, At: r.Position, LastCycle: s.LastCycle, held: s.Held, unsaved: true, table: f.table, Mismatched: f.Mismatched}
	return nil
}

// streamed reads a snapshot as Docket writes it, one entry at a time. It gives up on any other.
func (f *Fold) streamed(data []byte) (s snapshot, r *ledger.Restorer, ok bool) {
	if len(data) == 0 || data[0] <= cborMap || data[0] > cborMap|entriesKey {
		return s, nil, false
	}
	// Without its last key, the map is a snapshot with no entries.
	rest := data[1:]
	for range 2 * (data[0] - cborMap - 1) {
		var err error
		if rest, err = decoder.UnmarshalFirst(rest, new(cbor.RawMessage)); err != nil {
			return s, nil, false
		}
	}
	head := append([]byte{data[0] - 1}, data[1:len(data)-len(rest)]...)
	if len(rest) < 2 || rest[0] != entriesKey || decoder.Unmarshal(head, &s) != nil || s.Entries != nil {
		return s, nil, false
	}
	data, r = rest[1:], ledger.NewRestorer()
	array := data[:1]
	if size := data[0] - cborArray; size >= 24 && size < 28 {
		array = data[:min(1+1<<(size-24), len(data))]
	}
	n := uint64(0)
	var e snapshotEntry
	for data = data[len(array):]; len(data) > 0 && data[0] == cborArray|2; n++ {
		var err error
		data, err = decodeFirst(quickKey, data[1:], &e.Key, &f.table)
		if err == nil {
			data, err = decodeFirst(quickEntry, data, &e.Entry, &f.table)
		}
		if err != nil {
			return s, nil, false
		}
		r.Add(e.load())
	}
	if array[0] == cborOpenArray {
		return s, r, len(data) == 1 && data[0] == cborEnd
	}
	return s, r, len(data) == 0 && bytes.Equal(array, arrayOf(n))
}
