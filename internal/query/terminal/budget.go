package terminal

import (
	"strconv"
	"strings"

	"github.com/docket-queue/docket/internal/query"
)

// BudgetHeader goes above BudgetRows.
var BudgetHeader = []string{"BUDGET OF", "RESOURCE", "HOURS", "USED", "LEFT", "RENEWS", "RUNS OUT"}

// BudgetRows has a row for each resource of each queue's budget.
func BudgetRows(queues []query.ClusterQueue) (rows [][]string) {
	for _, cq := range queues {
		if cq.Budget == nil {
			continue
		}
		for _, r := range cq.Budget.Resources {
			hours := func(h float64) string {
				text := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(h, 'f', 3, 64), "0"), ".")
				return strings.TrimSpace(text + " " + r.Unit)
			}
			var runsOut string
			switch {
			case r.Spent && cq.Budget.WhenSpent == "Scavenge":
				runsOut = "spent; new work scavenges"
			case r.Spent:
				runsOut = "spent; new work waits"
			case r.RunsOut != 0:
				runsOut = Time(r.RunsOut)
			}
			rows = append(rows, []string{cq.Name, r.Resource, hours(r.Hours), hours(r.Used), hours(r.Left), Time(cq.Budget.End), runsOut})
		}
	}
	return rows
}
