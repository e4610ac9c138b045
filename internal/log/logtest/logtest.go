// Package logtest writes logs for tests of the programs that read them.
//
// A test states the facts; the real scheduler's rules decide, and a real NATS
// server stores. So these logs stay true when the rules change.
package logtest

import (
	"bytes"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

// Start is when every log begins. Each cycle comes a second after the last, but for SkipTo.
var Start = events.TimeOf(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))

// Log is a log, and the one writer of both its subjects.
type Log struct {
	*store.Log
	// Records is all that was written.
	Records []store.Record
	// Level is the lowest format in which Observe writes. It is the newest at first.
	Level events.Format

	t       testing.TB
	last    map[store.Subject]uint64
	fold    *fold.Fold
	decider *decide.Decider
	skipped events.Time
}

// Embedded creates a log in a data directory, as docket run does. The server
// stops with the test, unless it is closed before.
func Embedded(t testing.TB, dataDir string) (*Log, *broker.Embedded) {
	t.Helper()
	server, err := broker.Embed(dataDir)
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	nc, err := server.Connect("logtest")
	check(t, err)
	return On(t, nc), server
}

// New creates a log on a server of its own.
func New(t testing.TB) *Log {
	t.Helper()
	log, _ := Embedded(t, t.TempDir())
	return log
}

// On creates a log on a server that has none.
func On(t testing.TB, nc *nats.Conn) *Log {
	t.Helper()
	log, err := store.Create(t.Context(), nc, store.Options{MaxBytes: 64 << 20})
	check(t, err)
	f := fold.New()
	return &Log{Log: log, Level: events.NewestFormat, t: t, last: map[store.Subject]uint64{}, fold: f, decider: decide.New(f.State)}
}

// Observe appends a record of facts, and the cycles that it leads to.
func (l *Log) Observe(facts ...events.Fact) {
	l.t.Helper()
	check(l.t, l.fold.Take(l.Put(store.Facts, events.EncodeFactsAt(l.Level, facts))))
	check(l.t, l.fold.Cover(l.fold.At.Seq))
	for more := true; more; {
		result := l.decider.Cycle(l.next(), l.fold.At.Seq)
		l.fold.TakeOwn(l.Put(store.Cycles, events.EncodeCycle(&result.Cycle)).Position)
		more = result.More
	}
}

// next is the time of the next cycle.
func (l *Log) next() events.Time { return Start + 1000*events.Time(l.fold.State.Cycle) + l.skipped }

// SkipTo sets the time of the next cycle. No timer fires before that.
func (l *Log) SkipTo(now events.Time) { l.skipped += now - l.next() }

// Running marks a Job that was admitted as started, with its pods ready.
func (l *Log) Running(job events.Fact) events.Fact {
	state, j := l.fold.State, job.Object.Job
	j.Suspended, j.Active, j.Ready, j.Stamp = false, true, true, state.Stamp(state.Objects[job.Object.UID].Bound)
	return job
}

// Put appends any bytes. Observe cannot follow a Put of the test's own.
func (l *Log) Put(subject store.Subject, data []byte) store.Record {
	l.t.Helper()
	at, err := l.Append(l.t.Context(), subject, l.last[subject], data)
	check(l.t, err)
	record := store.Record{Position: at, Subject: subject, Data: data}
	l.last[subject], l.Records = at.Seq, append(l.Records, record)
	return record
}

// Cycles decodes the log's cycles.
func (l *Log) Cycles() []events.Cycle {
	l.t.Helper()
	var cycles []events.Cycle
	l.Altered(func(c *events.Cycle) { cycles = append(cycles, *c) })
	return cycles
}

// Altered returns the records, with each cycle as alter has left it.
func (l *Log) Altered(alter func(*events.Cycle)) []store.Record {
	l.t.Helper()
	return Altered(l.t, l.Records, alter)
}

// Altered returns a copy of records, with each cycle as alter has left it.
func Altered(t testing.TB, records []store.Record, alter func(*events.Cycle)) []store.Record {
	t.Helper()
	records = slices.Clone(records)
	for i, record := range records {
		if record.Subject == store.Cycles {
			cycle, err := events.DecodeCycle(record.Data)
			check(t, err)
			cycle.Digest = nil // which would give the change away
			alter(&cycle)
			records[i].Data = events.EncodeCycle(&cycle)
		}
	}
	return records
}

// Each yields records as a log or a file does.
func Each(records []store.Record) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}
}

// File returns the exported file of records.
func File(t testing.TB, records []store.Record) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := store.Export(&file, Each(records))
	check(t, err)
	return file.Bytes()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
