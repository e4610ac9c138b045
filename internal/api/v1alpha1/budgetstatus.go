package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BudgetStatus is how a ClusterQueue stands with its budget. A new log takes the hours used from it.
type BudgetStatus struct {
	// PeriodStart is when the period began. The three times are absent while nothing is used.
	PeriodStart *metav1.Time `json:"periodStart,omitempty"`
	// PeriodEnd is when the next period begins.
	PeriodEnd *metav1.Time `json:"periodEnd,omitempty"`
	// CountedUntil is the time of the figures. While work runs, they are renewed every five minutes.
	CountedUntil *metav1.MicroTime `json:"countedUntil,omitempty"`
	// Resources has the figures of each resource.
	// +listType=atomic
	Resources []BudgetHours `json:"resources,omitempty"`
}

// BudgetHours has resource-hours as decimal quantities, such as 12.5, or 12.5Gi for memory.
type BudgetHours struct {
	// Name is the resource's.
	Name string `json:"name"`
	// Used are the hours that the queue has used in the period.
	Used string `json:"used"`
	// Left are those that remain of the budget.
	Left string `json:"left"`
	// Spent means that none remain.
	Spent bool `json:"spent,omitempty"`
}
