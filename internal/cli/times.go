package cli

import (
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// momentFlag is a moment in the log: a time, an age, or a record's sequence.
type momentFlag struct{ *query.Moment }

func (f momentFlag) Set(text string) (err error) {
	*f.Moment, err = query.ParseMoment(text, time.Now().UTC())
	return err
}

func (momentFlag) Type() string { return "TIME|AGE|SEQUENCE" }

// timeFlag is a time or an age.
type timeFlag struct{ Time events.Time }

func (f *timeFlag) Set(text string) (err error) {
	f.Time, err = query.ParseTime(text, time.Now().UTC())
	return err
}

func (f *timeFlag) String() string { return (&query.Moment{Time: f.Time}).String() }

func (*timeFlag) Type() string { return "TIME|AGE" }
