package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/uuid"

	"github.com/docket-queue/docket/store"
)

// layout is the version of keys and entries. An index of any other is rebuilt.
const layout = 3

// coverageKey comes before every entry's.
const coverageKey = "\x00coverage"

// coverage says which records of which log are indexed.
type coverage struct {
	_      struct{} `cbor:",toarray"`
	Layout int
	Log    uuid.UUID
	Spans  []span // sorted, and apart
}

// span is the records after one sequence, up to another.
type span struct {
	_              struct{} `cbor:",toarray"`
	After, Through uint64
}

func (c *coverage) add(s span) {
	spans := slices.Concat(c.Spans, []span{s})
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.After, b.After) })
	c.Spans = spans[:1]
	for _, next := range spans[1:] {
		last := &c.Spans[len(c.Spans)-1]
		if next.After <= last.Through {
			last.Through = max(last.Through, next.Through)
		} else {
			c.Spans = append(c.Spans, next)
		}
	}
}

var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode() // the options are constant, and valid

// Index is a Storage in Pebble, and is safe for concurrent use. Any failure
// empties it, and the gap is then filled from the log like any other.
type Index struct {
	mu      sync.Mutex
	disk    *store.Projection
	covered coverage
}

// Open opens or creates an Index.
func Open(dir string) (*Index, error) {
	disk, err := store.OpenProjection(dir)
	if err != nil {
		return nil, err
	}
	x := &Index{disk: disk}
	err = disk.Scan(
		[]byte(coverageKey),
		prefixEnd(coverageKey),
		func(_, value []byte) error { return decoder.Unmarshal(value, &x.covered) },
	)
	if err != nil || (x.covered.Layout != 0 && x.covered.Layout != layout) {
		if err := x.reset(); err != nil {
			return nil, errors.Join(err, disk.Close())
		}
	}
	return x, nil
}

// prefixEnd returns the first key that does not begin with a prefix.
func prefixEnd(prefix string) []byte {
	key := []byte(prefix)
	for key[len(key)-1] == 0xff { // its first byte never is
		key = key[:len(key)-1]
	}
	key[len(key)-1]++
	return key
}

// Close closes the Index.
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.disk.Close()
}

// Reset empties the Index, as it must be when the log has changed its past.
func (x *Index) Reset() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.reset()
}

func (x *Index) reset() error {
	x.covered = coverage{}
	return x.disk.Reset()
}

// Gap returns the last record that is missing before a position, or 0 if none is.
func (x *Index) Gap(at store.Position) uint64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.covered.Spans {
		if x.covered.Log == at.Log && s.After < at.Seq && at.Seq <= s.Through {
			return s.After
		}
	}
	return at.Seq
}

// Trimmed notes that nothing up to a position can be had any more, so that it is no gap.
func (x *Index) Trimmed(at store.Position) error { return x.put(0, at, nil) }

func (x *Index) put(after uint64, through store.Position, rows []row) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.covered.Spans != nil && x.covered.Log != through.Log {
		if err := x.reset(); err != nil {
			return err
		}
	}
	if n := len(x.covered.Spans); n > 0 && after < x.covered.Spans[n-1].Through {
		var err error
		if rows, err = x.dropSuperseded(rows); err != nil {
			return x.resetIfFailed(err)
		}
	}
	x.covered.Layout = layout
	x.covered.Log = through.Log
	x.covered.add(span{After: after, Through: through.Seq})
	return x.resetIfFailed(x.disk.Save(through, func(yield func(key, value []byte) bool) {
		value, _ := cbor.Marshal(&x.covered) // both types always encode
		more := yield([]byte(coverageKey), value)
		for i := 0; more && i < len(rows); i++ {
			value, _ = cbor.Marshal(&rows[i].entry)
			more = yield(rows[i].key(), value)
		}
	}))
}

// dropSuperseded drops the links that a later record has written. Made older, they
// would be pruned while the entries that they lead to remain.
func (x *Index) dropSuperseded(rows []row) (_ []row, err error) {
	rows = slices.DeleteFunc(rows, func(r row) bool {
		var stored entry
		if isLink(r.prefix) && err == nil {
			err = x.disk.Scan(r.key(), append(r.key(), 0), func(_, value []byte) error { return decoder.Unmarshal(value, &stored) })
		}
		return stored.Seq > r.Seq
	})
	return rows, err
}

func (x *Index) resetIfFailed(err error) error {
	if err != nil {
		return errors.Join(err, x.reset())
	}
	return nil
}

func (x *Index) scan(prefix string, visit func(entry)) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.resetIfFailed(x.disk.Scan([]byte(prefix), prefixEnd(prefix), func(_, value []byte) error {
		var e entry
		err := decoder.Unmarshal(value, &e)
		visit(e)
		return err
	}))
}

// keysPerStep is how many keys a long scan takes while it has the index locked.
const keysPerStep = 4096

var errEnough = errors.New("enough for one step")

// Prune drops some of the entries before a sequence, from a key on, so that the
// index is never locked for long. It returns the key to go on from, or nil.
func (x *Index) Prune(first uint64, from []byte) (next []byte, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if from == nil {
		from = prefixEnd(coverageKey)
	}
	var old [][]byte
	seen := 0
	err = x.disk.Scan(from, []byte{0xff}, func(key, value []byte) error {
		seen++
		if seen > keysPerStep {
			next = bytes.Clone(key)
			return errEnough
		}
		var e entry
		err := decoder.Unmarshal(value, &e)
		if e.Seq < first {
			old = append(old, bytes.Clone(key))
		}
		return err
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	if err == nil && old != nil {
		err = x.disk.Save(store.Position{}, func(yield func(key, value []byte) bool) {
			for _, key := range old {
				if !yield(key, nil) {
					return
				}
			}
		})
	}
	return next, x.resetIfFailed(err)
}
