package anonymize

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/observe"
)

// These words are not replaced. They are Docket's, Kueue's and Kubernetes' own,
// or found in most clusters.

const hugePages = corev1.ResourceHugePagesPrefix

var (
	// specialResources have a meaning in the ledger, so no other may become one.
	specialResources = []string{"cpu", "memory", "pods", hugePages}
	knownResources   = []string{
		"ephemeral-storage",
		hugePages + "2Mi",
		hugePages + "1Gi",
		"nvidia.com/gpu",
		"amd.com/gpu",
		"google.com/tpu",
	}

	knownKeys = []string{
		corev1.LabelMetadataName, api.QueueLabel, api.GroupTotalAnnotation, events.HostnameLabel, events.NodeNameField, events.ClaimsField,
		events.FixedSizeField,
	}

	knownWords = append(strings.Fields("In NotIn Exists DoesNotExist Gt Lt Equal NoSchedule PreferNoSchedule NoExecute"),
		events.ProvisioningController, events.MultiKueueController)

	knownReasons = strings.Fields(`
		Admitted AdmissionCheck BackoffFinished ClusterQueueRestarted ClusterQueueStopped Deactivated Failed FailedToStart FlavorNotFound
		InClusterQueue InCohortFairSharing InCohortReclaimWhileBorrowing InCohortReclamation LocalQueueRestarted LocalQueueStopped
		MaximumExecutionTimeExceeded NodeFailures NoReservation NoReservationUnsatisfiedChecks OnHold OutOfSync OwnerNotFound Pending
		PodsReady PodsReadyTimeout Preempted QuotaReserved Reactivated Recovered RequeuingLimitExceeded Started Succeeded UnsatisfiedChecks
		JobChanged PodDefaultsChanged AdmissionRemoved ExternalRequest WaitForRecovery WaitForStart WorkloadNotCreated
		BackfillGapMissed PendingDelayedTopologyRequests UnsatisfiedAdmissionChecks WorkloadSliceReplaced`)

	knownKinds = func() []events.Kind {
		kinds := slices.Concat(
			observe.Kinds,
			events.DeviceKinds,
			events.PolicyKinds,
			podgroup.Kinds,
			[]events.Kind{events.KindNode, events.KindNodeLoad, "*", "CronJob.batch", "Deployment.apps", "ReplicaSet.apps"},
		)
		for _, k := range framework.Known() {
			kinds = append(kinds, k.Name())
		}
		return kinds
	}()
)
