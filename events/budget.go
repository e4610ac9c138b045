package events

import "slices"

// BudgetReading is how much of its budget a ClusterQueue has used. Its times are the API server's.
// As a decision it replaces the queue's last one, and with no End it says that the queue has no budget any more.
type BudgetReading struct {
	ClusterQueue string `cbor:"1,keyasint,omitzero" json:"clusterQueue,omitzero"`
	// Start and End are the period's.
	Start Time `cbor:"2,keyasint,omitzero" json:"start,omitzero"`
	End   Time `cbor:"3,keyasint,omitzero" json:"end,omitzero"`
	At    Time `cbor:"4,keyasint,omitzero" json:"at,omitzero"`
	// Used has the hours of each resource of the budget, as BudgetPolicy.Hours does.
	Used []Quantity `cbor:"5,keyasint,omitzero" json:"used,omitzero"`
	// Spent are the resources that have no hours left. New work that takes one waits, or else it scavenges.
	Spent    []string `cbor:"6,keyasint,omitzero" json:"spent,omitzero"`
	Scavenge bool     `cbor:"7,keyasint,omitzero" json:"scavenge,omitzero"`
	// Adopted means that it is from a policy's status, and corrects what the log has counted.
	Adopted bool `cbor:"8,keyasint,omitzero" json:"adopted,omitzero"`
}

// AnyUsed reports whether some hours are used.
func (r *BudgetReading) AnyUsed() bool {
	return slices.ContainsFunc(r.Used, func(q Quantity) bool { return q.Value != 0 || q.Nanos != 0 })
}

// WaitBudget is the Cause of a Workload that asks for a Resource whose budget is spent. Until is
// the end of the period, or 0 if the budget has no hours at all.
const WaitBudget Cause = "BudgetSpent"

// EvictedBudgetSpent is the reason when a budget runs out while a Workload waits for its admission checks.
const EvictedBudgetSpent EvictReason = "BudgetSpent"

// Scavenging is the rule under which anybody preempts work that was admitted beyond its queue's budget.
const Scavenging Rule = "Scavenging"
