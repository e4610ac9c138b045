package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func failure(cause events.AsideCause) string {
	if cause == events.AsideTooLarge {
		return "a decision about it was too large for the log"
	}
	return "the scheduler failed on it, with an error that is in its log"
}

// Aside says why something, such as "The Workload", is set aside, and what ends that.
func Aside(what string, cause events.AsideCause) string {
	return fmt.Sprintf(
		"%s is set aside, as %s. It is neither started nor stopped, and keeps any quota, until it changes or the scheduler restarts",
		what,
		failure(cause),
	)
}

func aside(s *ledger.State, d *events.Decision) DecisionText {
	text := DecisionText{Action: "retry", Subject: objectName(s.Objects[d.Aside.Object])}
	if w := s.Workloads[d.Workload]; w != nil {
		text.Subject = Name(w)
	}
	if d.Aside.Cause != "" {
		text.Action, text.Detail = "aside", failure(d.Aside.Cause)
	}
	return text
}
