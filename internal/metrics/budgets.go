package metrics

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

func budgetFamily(name, help string) *Family {
	return family(Gauge, "docket_cluster_queue_budget_"+name, help, queueLabel, "resource")
}

var (
	budgetLimit   = budgetFamily("limit_hours", "The resource-hours that the queue may use in a period.")
	budgetUsed    = budgetFamily("used_hours", "The resource-hours that it has used in this period.")
	budgetRunsOut = budgetFamily("runs_out_seconds", "Time until they are spent at the present rate, if that is within this period.")
	budgetPeriod  = budgetFamily("period_seconds", "The length of the present period.")
	budgetRenews  = budgetFamily("renews_seconds", "Time until the next period begins.")

	scavenging = family(Gauge, "docket_scavenging_workloads", "Workloads that hold quota beyond their queue's budget.", queueLabel)
)

func (s *scrape) budgets(now events.Time) {
	for _, cq := range s.state.ClusterQueues {
		b := s.state.Budget(cq, now)
		if b == nil {
			continue
		}
		s.set(scavenging, float64(cq.Scavenging), cq.Name)
		for _, r := range b.Resources {
			s.set(budgetPeriod, seconds(b.Start, b.End), cq.Name, r.Resource)
			s.set(budgetRenews, seconds(b.At, b.End), cq.Name, r.Resource)
			s.set(budgetLimit, quota.UnitHours(r.Resource, r.Limit), cq.Name, r.Resource)
			s.set(budgetUsed, quota.UnitHours(r.Resource, r.Used), cq.Name, r.Resource)
			if r.RunsOut != 0 {
				s.set(budgetRunsOut, seconds(b.At, r.RunsOut), cq.Name, r.Resource)
			}
		}
	}
}
