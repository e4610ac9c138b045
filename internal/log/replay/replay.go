// Package replay reads a log after the fact: it lists the decisions, checks that
// the same facts lead to them again, and reruns them with changes.
//
// A log may come from anywhere, so no record makes these functions panic.
package replay

import (
	"iter"

	"github.com/docket-queue/docket/events"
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
