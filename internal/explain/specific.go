package explain

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/ledger"
)

// This file gives the reasons of the gate UnadmittedWorkloadsObservability. It formats
// nothing, since each scrape of the metrics asks about every Workload that waits.

// barrierReasons has a row for each thing that keeps a Workload out of its queue.
var barrierReasons = map[ledger.QueueBarrier]string{
	ledger.BarrierInactive:     api.ReasonDeactivated,
	ledger.BarrierOnHold:       OnHold,
	ledger.BarrierGated:        api.ReasonAdmissionGated,
	ledger.BarrierKindUnserved: api.ReasonMisconfigured,

	ledger.BarrierOverMaxRunTime: api.ReasonMisconfigured,

	ledger.BarrierNotPending:      api.ReasonPendingEvaluation,
	ledger.BarrierSetAside:        api.ReasonPendingEvaluation,
	ledger.BarrierMissingPods:     api.ReasonPendingEvaluation,
	ledger.BarrierBackoff:         api.ReasonPendingEvaluation,
	ledger.BarrierCheck:           api.ReasonPendingEvaluation,
	ledger.BarrierJobNotSeen:      api.ReasonPendingEvaluation,
	ledger.BarrierJobNotStopped:   api.ReasonPendingEvaluation,
	ledger.BarrierReleaseNotShown: api.ReasonPendingEvaluation,
}

// causeReasons has a row for each cause for which a Workload waits in its queue, or cannot have a flavor.
var causeReasons = map[events.Cause]string{
	events.WaitLocalQueueNotFound:   api.ReasonMisconfigured,
	events.WaitClusterQueueNotFound: api.ReasonMisconfigured,
	events.WaitNamespace:            api.ReasonMisconfigured,
	events.WaitUnreadable:           api.ReasonMisconfigured,
	events.WaitInvalidField:         api.ReasonMisconfigured,
	events.WaitNegative:             api.ReasonMisconfigured,
	events.WaitTooLarge:             api.ReasonMisconfigured,
	events.WaitRequestsPods:         api.ReasonMisconfigured,
	events.WaitOverLimit:            api.ReasonMisconfigured,
	events.WaitOverMax:              api.ReasonMisconfigured,
	events.WaitUnderMin:             api.ReasonMisconfigured,
	events.WaitOverRatio:            api.ReasonMisconfigured,
	events.WaitDevices:              api.ReasonMisconfigured,
	events.WaitCannotGrow:           api.ReasonMisconfigured,
	events.WaitSliceSize:            api.ReasonMisconfigured,

	events.WaitLocalQueueStopped: api.ReasonSuspended,
	events.WaitQueueInactive:     api.ReasonSuspended, // as in Kueue, whatever makes it inactive
	events.WaitQueueAside:        api.ReasonSuspended,

	events.WaitPreemptionGate: Gated,
	events.WaitBudget:         api.ReasonWaitingForQuota,

	events.WaitUserAtCap:   api.ReasonWaitingForQuota,
	events.WaitOverUserCap: api.ReasonExceedsMaxQuota,

	events.WaitKueueAdmits:   api.ReasonPendingEvaluation,
	events.WaitKueuePreempts: api.ReasonPendingEvaluation,
	events.WaitKueueReleases: api.ReasonWaitingForPreemptedWorkloads,

	events.WaitPodsReady:  api.ReasonWaitingForPodsReady,
	events.WaitVictims:    api.ReasonWaitingForPreemptedWorkloads,
	events.WaitBehindHead: api.ReasonPendingEvaluation,
	events.WaitObject:     api.ReasonPendingEvaluation,

	events.WaitNoFit:                    api.ReasonNoMatchingFlavor, // unless one of its flavors comes nearer
	events.WaitUncovered:                api.ReasonNoMatchingFlavor,
	events.WaitNoTopology:               api.ReasonNoMatchingFlavor,
	events.RejectedTaint:                api.ReasonNoMatchingFlavor,
	events.RejectedAffinity:             api.ReasonNoMatchingFlavor,
	events.RejectedNoTopology:           api.ReasonNoMatchingFlavor,
	events.RejectedTopologyNotRequested: api.ReasonNoMatchingFlavor,
	events.RejectedSecondTopology:       api.ReasonNoMatchingFlavor,
	events.RejectedLevelNotFound:        api.ReasonNoMatchingFlavor,
	events.RejectedElasticLevel:         api.ReasonNoMatchingFlavor,
	events.RejectedLevelOrder:           api.ReasonNoMatchingFlavor,

	events.RejectedCapacity:  api.ReasonExceedsMaxQuota,
	events.RejectedInUse:     api.ReasonWaitingForQuota,
	events.RejectedClaimed:   api.ReasonWaitingForQuota,
	events.RejectedHeldBack:  api.ReasonWaitingForQuota,
	events.RejectedKeptAhead: api.ReasonWaitingForQuota,
	events.RejectedBooked:    api.ReasonWaitingForQuota,

	events.RejectedForPreemptor:  api.ReasonWaitingForQuota,
	events.RejectedReserved:      api.ReasonWaitingForQuota,
	events.RejectedReservedLater: api.ReasonWaitingForQuota,
	events.RejectedUntilReserved: api.ReasonWaitingForQuota,

	events.RejectedNodesInUse:   api.ReasonTopologyPlacementFailed,
	events.RejectedNodesBooked:  api.ReasonTopologyPlacementFailed,
	events.RejectedExceedsNodes: api.ReasonTopologyPlacementFailed,
	events.WaitAssignmentSize:   api.ReasonTopologyPlacementFailed,
}

// byNearness is in rising order of how near a flavor comes to fitting. Any one flavor would do, so the nearest gives the reason.
var byNearness = []string{
	api.ReasonNoMatchingFlavor, api.ReasonExceedsMaxQuota, api.ReasonWaitingForQuota, api.ReasonTopologyPlacementFailed,
}

// SpecificReason returns the specific reason of QuotaReserved=False, for a Workload without a reservation.
func SpecificReason(s *ledger.State, w *ledger.Workload) string {
	switch barrier := s.NotQueued(w); {
	case barrier == ledger.NoBarrier:
		return BucketReason(w.Bucket)
	case barrier == ledger.BarrierGated && faultOfQueue(s, w) != nil:
		return causeReasons[faultOfQueue(s, w).Cause]
	case barrier == ledger.BarrierBackoff && (w.Queue.Stop() != "" || w.Queue.ClusterQueue.Spec.Stop != ""):
		return api.ReasonSuspended
	default:
		return cmp.Or(barrierReasons[barrier], api.ReasonPendingEvaluation)
	}
}

// faultOfQueue returns what is shown before a Workload's admission gate, or nil: a queue that is missing or inactive.
// One that is set aside does not count, since nothing has the Workload's status written again when that ends.
func faultOfQueue(s *ledger.State, w *ledger.Workload) *events.Reason {
	if !s.Config.SpecificReasons {
		return nil
	}
	if why := w.Queue.Closed(); why != nil && why.Cause != events.WaitQueueAside {
		return why
	}
	return nil
}

// BucketReason is SpecificReason for all the Workloads of a bucket, which may be nil.
func BucketReason(bucket *ledger.Bucket) string {
	if bucket == nil || bucket.Wait == nil {
		return api.ReasonPendingEvaluation
	}
	reason := cmp.Or(causeReasons[bucket.Wait.Cause], api.ReasonPendingEvaluation)
	if bucket.Wait.Cause != events.WaitNoFit {
		return reason
	}
	for _, rejection := range bucket.Wait.Rejections {
		if other := causeReasons[rejection.Cause]; slices.Index(byNearness, other) > slices.Index(byNearness, reason) {
			reason = other
		}
	}
	return reason
}

// UnadmittedReason returns the specific reason of Admitted=False, for a Workload that has a reservation.
func UnadmittedReason(s *ledger.State, w *ledger.Workload) string {
	unpassed := func(check string) bool { return !s.Passed(w, check) }
	if ledger.Delayed(w.Admission()) && !w.Remote() && !slices.ContainsFunc(s.Checks(w), unpassed) {
		return api.ReasonPendingDelayedTopologyRequests
	}
	return api.ReasonUnsatisfiedAdmissionChecks
}

// Unadmitted words the condition Admitted=False.
func Unadmitted(reason string) string {
	switch reason {
	case api.ReasonUnsatisfiedAdmissionChecks:
		return "The Workload has quota, and not all its admission checks are Ready"
	case api.ReasonPendingDelayedTopologyRequests:
		return "The Workload has passed its admission checks, and its pods have yet to be placed on nodes"
	}
	return "The Workload has no reservation"
}
