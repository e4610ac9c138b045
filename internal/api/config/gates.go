package config

import (
	"maps"
	"slices"
	"strings"
)

// Kueue's feature gates, by their default.
var (
	gatesOn = strings.Fields(`
		AdmissionFairSharing AdmissionGatedBy AssignQueueLabelsForPods CleanupProvisioningRequestsOnEviction
		DeferRayServiceFinalizationForRedisCleanup ElasticJobsViaWorkloadSlices FairSharingPreemptWithinNominal
		FairSharingPrioritizeNonBorrowing FinishOrphanedWorkloads FlavorFungibility
		FlavorFungibilityPreserveScanProgress HierarchicalCohorts KueueDRAIntegration
		KueueDRAIntegrationExtendedResource KueueDRAIntegrationPartitionableDevices
		KueueDRARejectWorkloadsWhenDRADisabled LWSImmutableGroupSize LocalQueueMetrics
		ManagedJobsNamespaceSelectorAlwaysRespected MetricForWorkloadCreationLatency MetricsForCohorts MultiKueue
		MultiKueueAdaptersForCustomJobs MultiKueueIncrementalDispatcherConfig
		MultiKueueIncrementalDispatcherRespectConfigOrder MultiKueueRedoAdmissionOnEvictionInWorker
		MultiKueueRemoteSpecSync MultiKueueWaitForWorkloadAdmitted ObjectRetentionPolicies PartialAdmission
		PodIntegrationValidateGroupOwner PrioritySortingWithinCohort PropagateBatchJobLabelsToWorkload
		QuotaCheckStrategy ReclaimablePods RemoveFinalizersWithStrictPatch SchedulingEquivalenceHashing
		SkipAncestorCheckForDeletedWorkloads SkipFinalizersForPodsSuspendedByParent
		SkipReassignmentForPodOwnedWorkloads TASAssignmentsEncodingByHostnamePrefix TASCacheNodeMatchResults
		TASCachingRemainingResources TASFailedNodeReplacement TASFailedNodeReplacementFailFast
		TASHandleOverlappingFlavors TASMultiLayerTopology TASProfileMixed
		TASRecomputeAssignmentWithinSchedulingCycle TASReplaceNodeOnNodeTaints TASReplaceNodeOnPodTermination
		TASValidateWorkloadSliceSize TLSOptions TopologyAwareScheduling ValidateRayAndSparkJobUpdates
		VectorizedResourceRequests VisibilityOnDemand WorkloadIdentifierAnnotations
		WorkloadValidateResourcesAreNonNegative WorkloadValidationForPodSetMetadata`)
	gatesOff = strings.Fields(`
		ConcurrentAdmission CustomMetricLabels DisableWaitForPodsReady ElasticJobsViaWorkloadSlicesWithTAS
		FailureRecoveryPolicy FastQuotaReleaseInPodIntegration KueueDRAIntegrationConsumableCapacity
		MultiKueueAllowInsecureKubeconfigs MultiKueueClusterProfile MultiKueueKubeConfigPathValidation
		MultiKueueManagerQuotaAutomation MultiKueueOrchestratedPreemption PrioritizePreemptorWorkloads PriorityBoost
		RecomputeAssignmentUponPreemptionTargetsOverlap RejectUpdatesToCQWithInvalidOnFlavors
		SchedulerLibraryIntegration SchedulerLongRequeueInterval SchedulerTimestampPreemptionBuffer
		ShortWorkloadNames SparkApplicationIntegration TASBalancedPlacement TASCacheTopologyTree
		TASReplaceNodeDueToNotReadyOverFixedTime TASRespectNodeAffinityPreferred UnadmittedWorkloadsExplicitStatus
		UnadmittedWorkloadsObservability WorkloadPriorityClassDefaulting WorkloadRequestUseMergePatch`)
	// gatesLocked can't be changed from their default.
	gatesLocked = strings.Fields(`
		HierarchicalCohorts ManagedJobsNamespaceSelectorAlwaysRespected MultiKueueAllowInsecureKubeconfigs
		MultiKueueRedoAdmissionOnEvictionInWorker MultiKueueWaitForWorkloadAdmitted ObjectRetentionPolicies
		PropagateBatchJobLabelsToWorkload SkipFinalizersForPodsSuspendedByParent`)
)

// gateNeeds lists the gates that must be on while another is.
var gateNeeds = map[string][]string{
	"ElasticJobsViaWorkloadSlicesWithTAS":         {"ElasticJobsViaWorkloadSlices", tasGate},
	"KueueDRAIntegrationConsumableCapacity":       {"KueueDRAIntegration"},
	"KueueDRAIntegrationExtendedResource":         {"KueueDRAIntegration"},
	"KueueDRAIntegrationPartitionableDevices":     {"KueueDRAIntegration"},
	"TASBalancedPlacement":                        {tasGate},
	"TASFailedNodeReplacement":                    {tasGate},
	"TASFailedNodeReplacementFailFast":            {tasGate, "TASFailedNodeReplacement"},
	"TASHandleOverlappingFlavors":                 {tasGate},
	"TASMultiLayerTopology":                       {tasGate},
	"TASProfileMixed":                             {tasGate},
	"TASRecomputeAssignmentWithinSchedulingCycle": {tasGate},
	"TASReplaceNodeDueToNotReadyOverFixedTime":    {tasGate, "TASFailedNodeReplacement"},
	"TASReplaceNodeOnNodeTaints":                  {tasGate},
	"TASReplaceNodeOnPodTermination":              {tasGate, "TASFailedNodeReplacement"},
	"TASRespectNodeAffinityPreferred":             {tasGate},
	"UnadmittedWorkloadsExplicitStatus":           {"UnadmittedWorkloadsObservability"},
}

const tasGate = "TopologyAwareScheduling"

// Gate reports whether a feature gate is on, by the file or by default.
func (c *Configuration) Gate(name string) bool {
	if on, set := c.FeatureGates[name]; set {
		return on
	}
	return gateDefault(name)
}

func gateDefault(name string) bool { return slices.Contains(gatesOn, name) }

func (c *Configuration) validateGates(p *problems) {
	known := slices.Concat(gatesOn, gatesOff)
	for _, name := range slices.Sorted(maps.Keys(c.FeatureGates)) {
		path := child("featureGates", name)
		switch near := Nearest(name, known); {
		case near == "":
			p.add(path, "Kueue v0.19 has no such feature gate; remove it")
		case near != name:
			p.add(path, "unknown feature gate; did you mean %s?", near)
		case slices.Contains(gatesLocked, name) && c.Gate(name) != gateDefault(name):
			p.add(path, "this gate is locked to %t; remove it", gateDefault(name))
		}
		var dependents []string
		for _, other := range known {
			if !c.Gate(name) && c.Gate(other) && slices.Contains(gateNeeds[other], name) {
				dependents = append(dependents, other)
			}
		}
		if len(dependents) > 0 {
			p.add(path, "other gates need it; turn it on, or turn off %s too", strings.Join(dependents, ", "))
		}
		for _, need := range gateNeeds[name] {
			if _, set := c.FeatureGates[need]; !set && c.Gate(name) && !c.Gate(need) {
				p.add(path, "needs the gate %s; turn that on too", need)
			}
		}
	}
}
