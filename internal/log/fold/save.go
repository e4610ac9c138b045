package fold

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/stored"
	"github.com/docket-queue/docket/store"
)

// progressKey cannot be an entry's key, as those are CBOR maps.
const progressKey = "\x00progress"

// progress is stored with the entries, under progressKey.
type progress struct {
	_         struct{}      `cbor:",toarray"`
	Layout    events.Format // the state's; a release that does not know it rebuilds the projection
	LastCycle uint64
	Held      []heldFacts
}

var encoder, _ = cbor.EncOptions{}.UserBufferEncMode() // the options are constant, and valid

// partBytes is how much of a whole state goes into one batch. Changes beyond
// maxChangeBytes are stored like one, as when a new configuration touches a large backlog.
const partBytes, maxChangeBytes = 512 << 10, 32 << 20

// Source is stored state: a store.Projection, or a stand-in for one.
type Source interface {
	Load(visit func(key, value []byte) error) (store.Position, error)
}

// Sink is where state is stored. It must copy what it keeps.
type Sink interface {
	Save(at store.Position, changes iter.Seq2[[]byte, []byte]) error
}

// Load returns the fold that was last saved, or that of an empty log. From then
// on its state tracks the changes for Save.
func Load(from Source) (*Fold, error) {
	var saved progress
	var e snapshotEntry
	f := &Fold{}
	restorer := ledger.NewRestorer()
	found := false
	at, err := from.Load(func(key, value []byte) error {
		found = true
		if string(key) == progressKey {
			return decoder.Unmarshal(value, &saved)
		}
		err := errors.Join(decodeKey(key, &e.Key, &f.table), decodeEntry(value, &e.Entry, &f.table))
		if err == nil {
			restorer.Add(e.load())
		}
		return err
	})
	if err == nil && found && at.Seq == 0 {
		err = errors.New("it holds only a part of a state")
	}
	if err != nil {
		return nil, err
	}
	if at.Seq > 0 && !readable(saved.Layout) {
		return nil, fmt.Errorf("it has layout %d, and this release reads up to %d", saved.Layout, events.NewestFormat)
	}
	f.State = restorer.State()
	f.At = at
	f.LastCycle = saved.LastCycle
	f.held = saved.Held
	f.State.TakeChanges()
	return f, nil
}

// MarkUnsaved has the next Save store the whole state, as a sink that was emptied needs.
func (f *Fold) MarkUnsaved() {
	f.unsaved = true
	f.audit = nil
}

// Save stores what has changed since Load or the last Save, with the position.
// Call it only between cycles that the log has acknowledged. While a list is
// under way it stores nothing, and the changes wait for a later call.
func (f *Fold) Save(to Sink) error {
	if !f.State.Synced() {
		return nil
	}
	changes := f.State.TakeChanges()
	whole := f.unsaved
	if f.audit != nil {
		f.audit.since = append(f.audit.since, changes)
	}
	if whole {
		changes = nil
		f.unsaved = false
	}
	b := batch{format: f.State.Format}
	for key, entry := range f.State.Entries(changes) {
		// A whole state is too large for one batch. Until the last, the sink has no position, and Load refuses it.
		b.add(key, entry)
		whole = whole || b.data.Len() >= maxChangeBytes
		if whole && b.data.Len() >= partBytes {
			if err := b.save(to, store.Position{}); err != nil {
				return err
			}
		}
	}
	b.data.WriteString(progressKey)
	b.endItem()
	b.encode(progress{Layout: f.State.Format, LastCycle: f.LastCycle, Held: f.held})
	return b.save(to, f.At)
}

// batch is encoded keys and values, one after the other.
type batch struct {
	data   bytes.Buffer
	ends   []int
	failed error

	format    events.Format
	converter stored.Converter
}

func (b *batch) entries() int { return len(b.ends) / 2 }

// endItem ends a key or a value.
func (b *batch) endItem() { b.ends = append(b.ends, b.data.Len()) }

func (b *batch) encode(v any) {
	b.failed = errors.Join(b.failed, encoder.MarshalToBuffer(v, &b.data))
	b.endItem()
}

func (b *batch) add(key ledger.EntryKey, entry *ledger.Entry) {
	b.encode(new(stored.KeyOf(key)))
	if entry == nil {
		b.endItem()
	} else {
		b.encode(b.converter.Store(entry, b.format))
	}
}

// save empties the batch into a sink.
func (b *batch) save(to Sink, at store.Position) error {
	if b.failed != nil {
		return b.failed
	}
	return to.Save(at, b.take())
}

// put adds what is encoded already.
func (b *batch) put(key, value []byte) {
	b.data.Write(key)
	b.endItem()
	b.data.Write(value)
	b.endItem()
}

// take empties the batch. The keys and values last until more is added.
func (b *batch) take() iter.Seq2[[]byte, []byte] {
	data, ends := b.data.Bytes(), b.ends
	b.data.Reset()
	b.ends = b.ends[:0]
	return func(yield func(key, value []byte) bool) {
		for i, start := 0, 0; i < len(ends); i, start = i+2, ends[i+1] {
			var value []byte
			if ends[i+1] > ends[i] {
				value = data[ends[i]:ends[i+1]]
			}
			if !yield(data[start:ends[i]], value) {
				return
			}
		}
	}
}
