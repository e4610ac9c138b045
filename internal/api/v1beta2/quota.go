package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// ResourceGroup is a set of resources that a pod set takes from one flavor.
// +kubebuilder:validation:XValidation:rule="self.flavors.all(f, size(f.resources) == size(self.coveredResources))",message="each flavor must list exactly the resources in coveredResources",fieldPath=".flavors"
type ResourceGroup struct {
	// CoveredResources are the group's resources, such as cpu and memory.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	CoveredResources []corev1.ResourceName `json:"coveredResources"`
	// Flavors provide the resources, and are tried in this order.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	Flavors []FlavorQuotas `json:"flavors"`
}

// FlavorQuotas is the quota on one flavor.
type FlavorQuotas struct {
	// Name of the ResourceFlavor.
	Name ObjectName `json:"name"`
	// Resources has a quota for each of coveredResources, in the same order.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	Resources []ResourceQuota `json:"resources"`
}

// ResourceQuota is the quota of one resource on one flavor.
type ResourceQuota struct {
	// Name of the resource.
	Name corev1.ResourceName `json:"name"`
	// NominalQuota is the amount that can be used without borrowing.
	NominalQuota resource.Quantity `json:"nominalQuota"`
	// BorrowingLimit caps what is borrowed from the cohort. Absent means no limit.
	BorrowingLimit *resource.Quantity `json:"borrowingLimit,omitempty"`
	// LendingLimit caps how much unused quota the cohort may borrow. Absent means no limit.
	LendingLimit *resource.Quantity `json:"lendingLimit,omitempty"`
}

// FairSharing sets a share of contended resources.
type FairSharing struct {
	// Weight scales the share: twice the weight earns twice as much. Zero comes last.
	// +kubebuilder:default=1
	Weight *resource.Quantity `json:"weight,omitempty"`
}

// FairSharingStatus is the share in use.
type FairSharingStatus struct {
	// WeightedShare is the largest borrowed part of any lendable resource, in thousandths, divided by the weight.
	WeightedShare int64 `json:"weightedShare"`
}

// StopPolicy says whether a queue admits work, and what becomes of admitted work if not.
// +kubebuilder:validation:Enum=None;Hold;HoldAndDrain
type StopPolicy string

// The values of StopPolicy.
const (
	StopPolicyNone         StopPolicy = "None"
	StopPolicyHold         StopPolicy = "Hold"
	StopPolicyHoldAndDrain StopPolicy = "HoldAndDrain"
)
