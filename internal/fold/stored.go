package fold

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/store"
)

// layout is the version of what Save writes. A projection of any other is
// rebuilt from the log, so raise it whenever the ledger's entries change.
const layout = 1

// progressKey cannot be an entry's key, as those are CBOR maps.
const progressKey = "\x00progress"

type progress struct {
	_         struct{} `cbor:",toarray"`
	Layout    int
	LastCycle uint64
	Held      []heldFacts
}

var decoder, _ = cbor.DecOptions{ // the options are constant, and valid
	UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32, ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
}.DecMode()

// Source is stored state: a store.Projection, or a stand-in for one.
type Source interface {
	Load(visit func(key, value []byte) error) (store.Position, error)
}

// Sink is where state is stored.
type Sink interface {
	Save(at store.Position, changes iter.Seq2[[]byte, []byte]) error
}

// Load returns the fold that was last saved, or that of an empty log. From then
// on its state tracks the changes for Save.
func Load(from Source) (*Fold, error) {
	var saved progress
	var entries []ledger.Stored
	at, err := from.Load(func(key, value []byte) error {
		if string(key) == progressKey {
			return decoder.Unmarshal(value, &saved)
		}
		var e ledger.Stored
		err := errors.Join(decoder.Unmarshal(key, &e.Key), decoder.Unmarshal(value, &e.Entry))
		entries = append(entries, e)
		return err
	})
	if err != nil {
		return nil, err
	}
	if at.Seq > 0 && saved.Layout != layout {
		return nil, fmt.Errorf("it has layout %d, and this release has %d", saved.Layout, layout)
	}
	f := &Fold{State: ledger.Restore(entries), At: at, LastCycle: saved.LastCycle, held: saved.Held}
	f.State.TakeChanges()
	return f, nil
}

// Save stores what has changed since Load or the last Save, with the position.
// Call it only between cycles that the log has acknowledged. While a list is
// under way it stores nothing, and the changes wait for a later call.
func (f *Fold) Save(to Sink) error {
	if !f.State.Synced() {
		return nil
	}
	var failed error
	encode := func(v any) []byte {
		data, err := cbor.Marshal(v)
		failed = errors.Join(failed, err)
		return data
	}
	changes := f.State.TakeChanges()
	if f.unsaved {
		changes, f.unsaved = nil, false
	}
	err := to.Save(f.At, func(yield func(key, value []byte) bool) {
		if !yield([]byte(progressKey), encode(progress{Layout: layout, LastCycle: f.LastCycle, Held: f.held})) {
			return
		}
		for key, entry := range f.State.Entries(changes) {
			var value []byte
			if entry != nil {
				value = encode(entry)
			}
			if !yield(encode(key), value) {
				return
			}
		}
	})
	return errors.Join(err, failed)
}
