package v1alpha1

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// QueuePolicy says how ClusterQueues schedule in time. For each section, the nearest policy
// that has it applies: the queue's, then its cohort's, and so on upwards. Of two that are
// equally near, the older applies.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={qp}
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.conditions[?(@.type=='Active')].status`
// +kubebuilder:printcolumn:name="Queues",type=integer,JSONPath=`.status.clusterQueueCount`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=='Active')].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=='Active')].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type QueuePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   QueuePolicySpec   `json:"spec,omitempty"`
	Status QueuePolicyStatus `json:"status,omitempty"`
}

// QueuePolicyList is a list of QueuePolicy objects.
// +kubebuilder:object:root=true
type QueuePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []QueuePolicy `json:"items"`
}

// QueuePolicySpec names queues, and has the sections that apply to them.
type QueuePolicySpec struct {
	// ClusterQueues are queues that the policy applies to.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	ClusterQueues []Name `json:"clusterQueues,omitempty"`
	// Cohorts are cohorts that the policy applies to, with every queue beneath them.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Cohorts []Name `json:"cohorts,omitempty"`
	// RunTime gives jobs a default and a maximum time limit.
	RunTime *RunTime `json:"runTime,omitempty"`
	// Backfill starts short jobs first, and books a start for those that have waited long.
	Backfill *Backfill `json:"backfill,omitempty"`
	// Preemption protects running jobs.
	Preemption *Preemption `json:"preemption,omitempty"`
	// PerUser limits what one user holds, and has waiting, in each queue.
	PerUser *PerUser `json:"perUser,omitempty"`
	// Budget limits the resource-hours that each queue uses in a period.
	Budget *Budget `json:"budget,omitempty"`
}

// Duration is a length of time, such as 90s, 30m or 1h30m.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$')`,message="must be a number with the unit s, m or h, such as 90s or 1h30m; write two days as 48h"
type Duration string

// Parse returns 0 for an absent Duration.
func (d Duration) Parse() (time.Duration, error) {
	if d == "" {
		return 0, nil
	}
	return time.ParseDuration(string(d))
}

// RunTime bounds how long jobs are admitted. Work that already runs keeps the limit that it was admitted with.
// +kubebuilder:validation:XValidation:rule=`!has(self.default) || !has(self.max) || !self.default.matches('[smh]$') || !self.max.matches('[smh]$') || duration(self.default) <= duration(self.max)`,message="default must not be above max"
type RunTime struct {
	// Default is the time limit of a job that declares none. Absent, it is max. Serving kinds get none.
	// +kubebuilder:validation:XValidation:rule=`!self.matches('^0+[smh]$')`,message="must be at least 1s; leave it out for no default"
	Default Duration `json:"default,omitempty"`
	// Max is the longest limit that a job may declare. A job that declares more waits.
	// +kubebuilder:validation:XValidation:rule=`!self.matches('^0+[smh]$')`,message="must be at least 1s; leave it out for no maximum"
	Max Duration `json:"max,omitempty"`
}

// Backfill replaces the order of the queueing strategy.
type Backfill struct {
	// BookAfter is how long a job waits, at most, until it goes ahead of later jobs and is booked a start.
	BookAfter Duration `json:"bookAfter,omitempty"`
}

// Preemption says when a victim may be stopped.
type Preemption struct {
	// MinRunTime is how long a job is admitted before it can be a victim.
	MinRunTime Duration `json:"minRunTime,omitempty"`
	// Notice is how long before its stop a victim is told.
	Notice Duration `json:"notice,omitempty"`
}

// PerUser has the limits for each user of a queue.
type PerUser struct {
	// Resources caps what one user holds in each queue, over all flavors. A job over the cap waits, and blocks nobody.
	// +kubebuilder:validation:MaxProperties=64
	Resources corev1.ResourceList `json:"resources,omitempty"`
	// Waiting is how many jobs one user may have waiting in each queue. Further ones are refused.
	// +kubebuilder:validation:Minimum=1
	Waiting *int32 `json:"waiting,omitempty"`
}

// Budget has the resource-hours that each queue may use in a period, counted from admission to release.
type Budget struct {
	// Period is a day, week or month of the calendar. A week begins on Monday.
	// +kubebuilder:validation:Enum=Day;Week;Month
	Period string `json:"period"`
	// TimeZone, such as Europe/Berlin, says when a period begins. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
	// Hours has the budget of each resource, over all flavors. It may be a fraction, such as 500m.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	Hours corev1.ResourceList `json:"hours"`
	// WhenSpent says what new work does once a budget is spent. With Hold, the default, it waits.
	// With Scavenge it runs only on what no other queue wants, and is anyone's first victim.
	// +kubebuilder:validation:Enum=Hold;Scavenge
	WhenSpent string `json:"whenSpent,omitempty"`
}

// QueuePolicyStatus says where a policy is in force.
type QueuePolicyStatus struct {
	// Conditions has Active, which is true while some section is in force on some queue.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ClusterQueueCount is the number of queues on which some section is in force.
	// +optional
	ClusterQueueCount int32 `json:"clusterQueueCount"`
	// ClusterQueues has the first 1,000 of the queues that the policy covers.
	// +listType=atomic
	ClusterQueues []CoveredQueue `json:"clusterQueues,omitempty"`
}

// CoveredQueue is a ClusterQueue that a policy names, or that is beneath a cohort which it names.
type CoveredQueue struct {
	// Name is the ClusterQueue's.
	Name string `json:"name"`
	// Sections are those of this policy that are in force on the queue.
	// +listType=atomic
	Sections []string `json:"sections,omitempty"`
	// Overruled are the sections that the queue takes from a nearer or older policy.
	// +listType=atomic
	Overruled []OverruledSection `json:"overruled,omitempty"`
	// Budget has the hours that the queue has used and has left, if it takes its budget from this policy.
	Budget *BudgetStatus `json:"budget,omitempty"`
}

// OverruledSection names the policy that a section comes from instead.
type OverruledSection struct {
	// Section is runTime, backfill, preemption, perUser or budget.
	Section string `json:"section"`
	// By is the name of the QueuePolicy that applies.
	By string `json:"by"`
}
