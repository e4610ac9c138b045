package sim

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/store"
)

// log is the stream, with the broker's fence.
type log struct {
	id      uuid.UUID
	records []store.Record
	last    map[store.Subject]uint64
	audit   *audit
	lost    bool
	// level is its format level, and first the one that it began with.
	level, first events.Format
	notes        map[uint64]uint64 // of the records of facts
}

func (d *docket) newLog() {
	d.log = &log{
		last:  map[store.Subject]uint64{},
		audit: newAudit(d.world),
		level: events.NewestFormat,
		first: events.NewestFormat,
		notes: map[uint64]uint64{},
	}
	binary.BigEndian.PutUint32(d.log.id[:], d.Uint32())
	d.logs = append(d.logs, d.log)
}

// publish appends a record, unless its writer has not seen the subject's last.
func (d *docket) publish(l *log, subject store.Subject, last uint64, data []byte) (store.Position, bool) {
	if l.lost || l.last[subject] != last {
		return store.Position{}, false
	}
	record := store.Record{Position: store.Position{Log: l.id, Seq: uint64(len(l.records) + 1)}, Subject: subject, Data: data}
	l.take(record)
	d.tickLeases()
	for _, s := range d.schedulers {
		s.notify()
	}
	for _, a := range d.actuators {
		a.notify()
	}
	return record.Position, true
}

func (l *log) take(record store.Record) {
	l.records, l.last[record.Subject] = append(l.records, record), record.Seq
	l.level = max(l.level, events.FormatOf(record.Data))
	l.audit.take(record)
}

func (l *log) all() iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		for _, record := range l.records {
			if !yield(record, nil) {
				return
			}
		}
	}
}

// disk stands in for Pebble.
type disk struct {
	at      store.Position
	entries map[string][]byte
}

func newDisk() *disk { return &disk{entries: map[string][]byte{}} }

// Load visits all entries.
func (d *disk) Load(visit func(key, value []byte) error) (store.Position, error) {
	for _, key := range slices.Sorted(maps.Keys(d.entries)) {
		if err := visit([]byte(key), d.entries[key]); err != nil {
			return store.Position{}, err
		}
	}
	return d.at, nil
}

// Save writes one batch.
func (d *disk) Save(at store.Position, changes iter.Seq2[[]byte, []byte]) error {
	for key, value := range changes {
		d.entries[string(key)] = slices.Clone(value)
		if value == nil {
			delete(d.entries, string(key))
		}
	}
	d.at = at
	return nil
}
