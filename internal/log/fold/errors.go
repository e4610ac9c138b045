package fold

import (
	"errors"
	"fmt"

	"github.com/docket-queue/docket/internal/explain"
)

// maxErrorBytes bounds an error's text, which may quote any name in the log.
const maxErrorBytes = 1000

// RecordError is a record that cannot be followed. Reading it again won't help.
type RecordError struct {
	Seq uint64
	Err error
}

func (e *RecordError) Error() string {
	return fmt.Sprintf("cannot read log record %d: %v", e.Seq, e.Err)
}

func (e *RecordError) Unwrap() error { return e.Err }

// Contain is deferred by code that works on the state as of a record. It turns a
// panic into a *RecordError, and makes the names in such an error safe to print.
// The ledger trusts what ingest and the scheduler write, but a file with correct
// checksums can hold anything.
func Contain(seq uint64, err *error) {
	cause := recover()
	if cause != nil {
		*err = &RecordError{Seq: seq, Err: fmt.Errorf(
			"it makes no sense after the records before it (%v); if Docket wrote this log, please report that as a bug", cause)}
	}
	if *err == nil {
		return
	}
	if bad, ok := errors.AsType[*RecordError](*err); ok {
		bad.Err = printable{bad.Err}
	}
}

type printable struct{ error }

func (p printable) Error() string { return explain.Clean(p.error.Error(), maxErrorBytes) }
func (p printable) Unwrap() error { return p.error }
