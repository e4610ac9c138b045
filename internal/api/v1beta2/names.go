package v1beta2

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
)

// These are aliases, so that Go code sees plain strings while the schema of
// each kind of name is stated once.

// ObjectName is a DNS subdomain.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName = string

// DNSLabel is a DNS label.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type DNSLabel = string

// LabelKey is the key of a Kubernetes label.
// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
type LabelKey = string

// FlavorsByResource names the flavor of each resource.
// +kubebuilder:object:generate=false
type FlavorsByResource map[corev1.ResourceName]ObjectName

// DeepCopy returns a copy. controller-gen cannot write it for a map of aliases.
func (in FlavorsByResource) DeepCopy() FlavorsByResource { return maps.Clone(in) }
