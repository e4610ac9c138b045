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
	// These two are listed only while the configuration maps a DeviceClass.
	KindClaimTemplate Kind = "ResourceClaimTemplate"
	KindDeviceClass   Kind = "DeviceClass"
	// These two are listed only in a log of format 2.
	KindQueuePolicy Kind = "QueuePolicy"
	KindReservation Kind = "Reservation"
)

// PolicyKinds are Docket's own kinds, which Kueue lacks.
var PolicyKinds = []Kind{KindQueuePolicy, KindReservation}

// DeviceKinds are the kinds that say what claimed devices are charged.
var DeviceKinds = []Kind{KindClaimTemplate, KindDeviceClass}

// ObjectKinds are all other kinds but jobs. Any kind that is in none of the lists is one of job.
var ObjectKinds = []Kind{
	KindNamespace, KindLimitRange, KindRuntimeClass, KindPriorityClass, KindWorkloadPriorityClass,
	KindResourceFlavor, KindTopology, KindAdmissionCheck, KindCohort, KindClusterQueue, KindLocalQueue, KindWorkload,
	KindProvisioningConfig, KindProvisioningRequest, KindMultiKueueConfig, KindMultiKueueCluster, KindNode, KindNodeLoad,
}

// IsJob reports whether a kind is one of job.
func (k Kind) IsJob() bool {
	return !slices.Contains(ObjectKinds, k) && !slices.Contains(DeviceKinds, k) && !slices.Contains(PolicyKinds, k)
}
