package fold

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/stored"
	"github.com/docket-queue/docket/store"
)

// auditEntries are compared at a time, which takes a few milliseconds. Each time waits for a cycle.
const auditEntries = 2048

// An Audit is a Source that compares each entry with a fold's, and fails with
// ErrMismatch if one differs. Save stores only what the ledger says has changed, so
// a change that it forgets to name would otherwise reach a snapshot, and stay for ever.
//
// The fold may move on meanwhile. Entries that it has changed since are let through.
type Audit struct {
	source  Source
	fold    *Fold
	between func(task func()) error
	entries int
	since   []*ledger.Changes // that Save has taken
	encoder entryEncoder
}

// Audit begins an audit of a source that holds the fold as it is now. Its Load
// may run on another goroutine; between must then run a task on the fold's.
func (f *Fold) Audit(source Source, between func(task func()) error) *Audit {
	f.audit = &Audit{
		source:  source,
		fold:    f,
		between: between,
		entries: f.State.CountEntries(),
		encoder: entryEncoder{format: f.State.Format},
	}
	return f.audit
}

// Load implements Source. Call it once.
func (a *Audit) Load(visit func(key, value []byte) error) (store.Position, error) {
	var b batch
	found := 0
	compare := func() error {
		var differs error
		found += b.entries()
		ended := a.between(func() { differs = a.compare(&b) })
		return cmp.Or(ended, differs)
	}
	at, err := a.source.Load(func(key, value []byte) error {
		if string(key) != progressKey {
			b.put(key, value)
		}
		if b.entries() >= auditEntries {
			if err := compare(); err != nil {
				return err
			}
		}
		return visit(key, value)
	})
	if err == nil {
		err = compare()
	}
	if err == nil && found != a.entries {
		err = fmt.Errorf("%w: Pebble has %d entries in place of %d", ErrMismatch, found, a.entries)
	}
	ended := a.between(func() { a.fold.audit = nil })
	return at, cmp.Or(err, ended)
}

func (a *Audit) compare(b *batch) error {
	var key stored.Key
	for rawKey, value := range b.take() {
		if err := decodeKey(rawKey, &key, nil); err != nil {
			return fmt.Errorf("%w: Pebble has the key %x: %w", ErrMismatch, rawKey, err)
		}
		k := key.Load()
		entry := a.fold.State.Entry(k)
		equal := entry != nil && a.same(entry, value)
		if !equal && !a.changed(k) {
			return fmt.Errorf("%w: Pebble has another entry for %s", ErrMismatch, describe(k))
		}
	}
	return nil
}

func (a *Audit) same(entry *ledger.Entry, value []byte) bool {
	want := a.encoder.entry(entry)
	if bytes.Equal(want, value) {
		return true
	}
	// Another release may have put the same in other bytes.
	var read stored.Entry
	want = bytes.Clone(want)
	return decodeEntry(value, &read, nil) == nil && bytes.Equal(want, a.encoder.encode(&read))
}

func (a *Audit) changed(key ledger.EntryKey) bool {
	has := func(c *ledger.Changes) bool { return c != nil && c.Has(key) }
	return has(a.fold.State.Changes) || slices.ContainsFunc(a.since, has)
}

func describe(key ledger.EntryKey) string {
	switch {
	case key.Workload != 0:
		return fmt.Sprint("Workload ", key.Workload)
	case key.Bucket != nil:
		return "a bucket of LocalQueue " + key.Bucket.Queue.Namespace + "/" + key.Bucket.Queue.Name
	case key.History != ledger.Submitter{}:
		return "the run times of a user of ClusterQueue " + key.History.ClusterQueue
	case key.Meter+key.PastSlots != "":
		return "the hours of ClusterQueue " + key.Meter + key.PastSlots
	case key.Head != "":
		return "the head of ClusterQueue " + key.Head
	}
	if uid := cmp.Or(key.Object, key.Copy.Copy); uid != "" {
		return "the object " + string(uid)
	}
	return "the header"
}

// AuditAgainstLog returns ErrMismatch if stored state is not what the newest snapshot
// and the log give. It builds a second state for that. Any other error means that it cannot tell.
func AuditAgainstLog(ctx context.Context, log *store.Log, view *store.View) error {
	f := New()
	follower, err := f.follow(ctx, log)
	if err != nil {
		return err
	}
	defer follower.Close()
	if err := f.takeThrough(view.At().Seq, follower); err != nil {
		return err
	}
	if f.At != view.At() {
		return errors.New("the newest snapshot is of a later state")
	}
	runHere := func(task func()) error {
		task()
		return ctx.Err()
	}
	_, err = f.Audit(view, runHere).Load(func(_, _ []byte) error { return nil })
	return err
}
