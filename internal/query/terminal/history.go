package terminal

import (
	"fmt"
	"io"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

// History prints a job's life.
func History(w io.Writer, h query.History) error {
	var p Page
	viaPod(&p, h.ViaPod, h.Ref)
	p.Line("%s in namespace %s", h.Ref, h.Namespace)
	if h.Trimmed {
		p.Line("What came before is no longer kept.")
	}
	p.Row()
	p.Row("TIME", "AFTER", "RECORD", "EVENT", "DETAILS")
	for i, e := range h.Events {
		var after string
		if i > 0 && e.Time > h.Events[i-1].Time {
			after = Span(events.Duration(e.Time - h.Events[i-1].Time))
		}
		p.Row(Time(e.Time), after, fmt.Sprint(e.Sequence), explain.ActionLabel(e.Action), e.Message)
	}
	return p.Print(w)
}
