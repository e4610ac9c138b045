package events

import "slices"

// Kind is a kind of object. A job kind is written Kind.group, as in Job.batch.
type Kind string

// The kinds other than jobs.
const (
	KindNamespace             Kind = "Namespace"
	KindLimitRange            Kind = "LimitRange"
	KindRuntimeClass          Kind = "RuntimeClass"
	KindPriorityClass         Kind = "PriorityClass"
	KindWorkloadPriorityClass Kind = "WorkloadPriorityClass"
	KindResourceFlavor        Kind = "ResourceFlavor"
	KindTopology              Kind = "Topology"
	KindAdmissionCheck        Kind = "AdmissionCheck"
	KindCohort                Kind = "Cohort"
	KindClusterQueue          Kind = "ClusterQueue"
	KindLocalQueue            Kind = "LocalQueue"
	KindWorkload              Kind = "Workload"
	KindProvisioningConfig    Kind = "ProvisioningRequestConfig"
	KindProvisioningRequest   Kind = "ProvisioningRequest"
	KindMultiKueueConfig      Kind = "MultiKueueConfig"
	KindMultiKueueCluster     Kind = "MultiKueueCluster"
	// These two are listed as unserved while no flavor has a Topology.
	KindNode     Kind = "Node"
	KindNodeLoad Kind = "NodeLoad"
)

// ObjectKinds are all kinds other than jobs. Any kind that is not among them is one of job.
var ObjectKinds = []Kind{
	KindNamespace, KindLimitRange, KindRuntimeClass, KindPriorityClass, KindWorkloadPriorityClass,
	KindResourceFlavor, KindTopology, KindAdmissionCheck, KindCohort, KindClusterQueue, KindLocalQueue, KindWorkload,
	KindProvisioningConfig, KindProvisioningRequest, KindMultiKueueConfig, KindMultiKueueCluster, KindNode, KindNodeLoad,
}

// IsJob reports whether a kind is one of job.
func (k Kind) IsJob() bool { return !slices.Contains(ObjectKinds, k) }
