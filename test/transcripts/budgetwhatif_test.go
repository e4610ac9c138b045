package transcripts

import (
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

func TestWhatIfABudgetCountsTheHoursBeforeItsRun(t *testing.T) {
	s := gated(t, "", "cpu=4")
	s.apply("job spender queue=q cpu=4")
	s.finishAfter(time.Hour, "spender")
	s.stage.Pass(time.Minute)
	then := events.TimeOf(s.stage.Now())
	s.apply("job early queue=q cpu=1")
	s.stage.Pass(time.Minute)
	s.apply("job late queue=q cpu=1")
	s.finishAfter(time.Hour, "late")
	for hours, later := range map[string]int{"4010m": 1, "5": 0} {
		for _, since := range []events.Time{0, then} {
			changes := s.withPolicy("new", "budget: {period: Day, hours: {cpu: "+hours+"}}")
			changes.Since = query.Moment{Time: since}
			if r := s.whatIf(changes); r.Total.Before.Started-r.Total.After.Started != later {
				t.Errorf("with %s hours, since %v: %+v", hours, since, r.Total)
			}
		}
	}
}
