// Package v1beta1 holds the deprecated version of the kueue.x-k8s.io API. It is
// served, never stored, and Docket itself reads only v1beta2. A type is defined
// here only where its schema differs from that version's.
//
// +kubebuilder:object:generate=true
// +groupName=kueue.x-k8s.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/internal/api"
)

// GroupVersion identifies this version of the API.
var GroupVersion = schema.GroupVersion{Group: api.Group, Version: "v1beta1"}

// AddToScheme registers every kind of this version and its list.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&AdmissionCheck{}, &AdmissionCheckList{},
		&ClusterQueue{}, &ClusterQueueList{},
		&Cohort{}, &CohortList{},
		&LocalQueue{}, &LocalQueueList{},
		&MultiKueueCluster{}, &MultiKueueClusterList{},
		&MultiKueueConfig{}, &MultiKueueConfigList{},
		&ProvisioningRequestConfig{}, &ProvisioningRequestConfigList{},
		&ResourceFlavor{}, &ResourceFlavorList{},
		&Topology{}, &TopologyList{},
		&Workload{}, &WorkloadList{},
		&WorkloadPriorityClass{}, &WorkloadPriorityClassList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
