// Package replay reads a log after the fact: it tells the decisions, and checks
// that the same facts lead to them again.
//
// A log may come from anywhere, so no record makes these functions panic.
package replay

import (
	"errors"
	"fmt"
	"iter"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// Entry is one decision, with its place in the log and its wording.
type Entry struct {
	Sequence uint64 // of the cycle's record
	Cycle    uint64
	Time     events.Time
	Action   string
	Subject  string
	Detail   string
	Decision *events.Decision
}

// Entries yields a log's decisions in order. An error is the last thing it yields.
func Entries(records iter.Seq2[store.Record, error]) iter.Seq2[Entry, error] {
	return Select(records, query.Everything, query.Request{})
}

// Tell follows one record, and returns its decisions if it is a cycle.
func Tell(f *fold.Fold, record store.Record) ([]Entry, error) {
	return (&selection{fold: f, viewer: query.Everything}).take(record)
}

// Watch follows one record. If it is a cycle, visit sees each decision just before it is applied.
func Watch(f *fold.Fold, record store.Record, visit func(*events.Cycle, *events.Decision)) (cycle *events.Cycle, err error) {
	defer contain(record.Seq, &err)
	cycle, err = f.Read(record)
	if cycle == nil {
		return nil, err
	}
	return cycle, f.Apply(cycle, func(d *events.Decision) { visit(cycle, d) })
}

// Contained runs something on the state as of a record, and turns a panic into an error.
func Contained(seq uint64, run func() error) (err error) {
	defer contain(seq, &err)
	return run()
}

// Take follows one record, with the care that a log from anywhere needs.
func Take(f *fold.Fold, record store.Record) (err error) {
	defer contain(record.Seq, &err)
	return f.Take(record)
}

// contain turns a panic into an error, and makes the names in an error safe to
// print. The ledger trusts what ingest and the scheduler write, but a file with
// correct checksums can hold anything.
func contain(seq uint64, err *error) {
	if cause := recover(); cause != nil {
		*err = &fold.RecordError{Seq: seq, Err: fmt.Errorf(
			"it makes no sense after the records before it (%v); if Docket wrote this log, please report that as a bug", cause)}
	}
	if bad, ok := errors.AsType[*fold.RecordError](*err); ok {
		bad.Err = printable{bad.Err}
	}
}

type printable struct{ error }

func (p printable) Error() string { return explain.Clean(p.error.Error(), 1000) }
func (p printable) Unwrap() error { return p.error }
