package query

import "github.com/docket-queue/docket/events"

// Budget is how a ClusterQueue stands with its budget.
type Budget struct {
	Policy    string `json:"policy"`
	Period    string `json:"period"`
	TimeZone  string `json:"timeZone"`
	WhenSpent string `json:"whenSpent"`
	// Start and End are those of the present period.
	Start     events.Time      `json:"start"`
	End       events.Time      `json:"end"`
	Resources []BudgetResource `json:"resources"`
}

// BudgetResource has the resource-hours of one resource.
type BudgetResource struct {
	Resource string `json:"resource"`
	// Unit is GiB for memory and storage. Otherwise it is empty, for cores or whole units.
	Unit  string  `json:"unit,omitzero"`
	Hours float64 `json:"hours"`
	Used  float64 `json:"used"`
	Left  float64 `json:"left"`
	Spent bool    `json:"spent,omitzero"`
	// RunsOut is when it is spent at the present rate, if that is within the period.
	RunsOut events.Time `json:"runsOut,omitzero"`
}

// SetBudget is the Setting of a Resource's hours, in the budget of the QueuePolicy that applies to the ClusterQueue.
const SetBudget Setting = "budgetHours"
