// Package v1alpha1 holds Docket's own kinds, which Kueue lacks.
//
// The CRDs are generated from these types, so the comments on fields are what
// `kubectl explain` shows. Run `go generate ./...` after any change.
//
// +kubebuilder:object:generate=true
// +groupName=docket-queue.github.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "docket-queue.github.io", Version: "v1alpha1"}

// AddToScheme registers every kind of this version and its list.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &QueuePolicy{}, &QueuePolicyList{}, &Reservation{}, &ReservationList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}

// Name is the name of a ClusterQueue, cohort or ResourceFlavor.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type Name = string
