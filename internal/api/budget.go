package api

// ConditionBudgetSpent is true on a Workload that has quota, and that its queue's spent budget bears on.
const ConditionBudgetSpent = "BudgetSpent"

// The reasons of ConditionBudgetSpent. A new log reads the first back.
const (
	ReasonScavenging  = "Scavenging"
	ReasonGrowthWaits = "GrowthWaits"
)
