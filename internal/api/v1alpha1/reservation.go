package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Reservation keeps some of a cohort's quota for one ClusterQueue, or empty, for a time.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={resv}
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="ClusterQueue",type=string,JSONPath=`.spec.clusterQueue`
// +kubebuilder:printcolumn:name="Cohort",type=string,JSONPath=`.spec.cohort`
// +kubebuilder:printcolumn:name="Flavor",type=string,JSONPath=`.spec.flavor`
// +kubebuilder:printcolumn:name="Start",type=string,JSONPath=`.spec.start`
// +kubebuilder:printcolumn:name="End",type=string,JSONPath=`.spec.end`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.conditions[?(@.type=='Active')].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=='Active')].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=='Active')].message`
type Reservation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ReservationSpec   `json:"spec"`
	Status ReservationStatus `json:"status,omitempty"`
}

// ReservationList is a list of Reservation objects.
// +kubebuilder:object:root=true
type ReservationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Reservation `json:"items"`
}

// ReservationSpec says what is kept, for whom and when.
// +kubebuilder:validation:XValidation:rule=`!has(self.clusterQueue) || !has(self.cohort)`,message="name either a clusterQueue or a cohort, not both"
// +kubebuilder:validation:XValidation:rule=`self.end > self.start`,message="end must be after start"
type ReservationSpec struct {
	// ClusterQueue is the queue that gets the quota, whatever its nominal quota and borrowing limit.
	ClusterQueue Name `json:"clusterQueue,omitempty"`
	// Cohort, in place of clusterQueue, is a cohort in which the quota is kept empty, as for maintenance.
	Cohort Name `json:"cohort,omitempty"`
	// Flavor is the ResourceFlavor whose quota is kept.
	Flavor Name `json:"flavor"`
	// Resources says how much is kept. It adds no capacity.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=64
	Resources corev1.ResourceList `json:"resources"`
	// Start is when it begins, such as 2027-03-02T08:00:00Z.
	Start metav1.Time `json:"start"`
	// End is when it ends.
	End metav1.Time `json:"end"`
	// Preempt stops, at the start, the work that is in the way and began before the Reservation was made.
	Preempt bool `json:"preempt,omitempty"`
}

// ReservationStatus says whether a Reservation is in force.
type ReservationStatus struct {
	// Conditions has Active, which is true while the Reservation is in force, also before its start.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Phase says whether its time has come or passed.
	Phase string `json:"phase,omitempty"`
	// Shortfall is how much of the quota other work holds into the Reservation's time.
	Shortfall corev1.ResourceList `json:"shortfall,omitempty"`
}
