package lifecycle

import "github.com/docket-queue/docket/events"

// keepToBudget takes back quota on which nothing runs yet, once a budget is spent. Otherwise a MultiKueue
// manager, which may have reserved quota for its whole backlog, would go on starting it.
func (e *examination) keepToBudget() *events.Decision {
	if !e.ReservedBeyondBudget() {
		return nil
	}
	return evict(events.EvictedBudgetSpent, "")
}
