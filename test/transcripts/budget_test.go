package transcripts

import (
	"time"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
)

func (s *story) showBudget(b *v1alpha1.BudgetStatus) {
	if b == nil {
		return
	}
	if b.CountedUntil != nil {
		in := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
		s.say("    from %s to %s, as of %s", in(b.PeriodStart.Time), in(b.PeriodEnd.Time), in(b.CountedUntil.Time))
	}
	for _, hours := range b.Resources {
		s.say("    %s: %s used, %s left", hours.Name, hours.Used, hours.Left)
	}
}
