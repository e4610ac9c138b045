package observe

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// For returns the Observer for a configuration.
func For(c *events.Config, level events.Format) Observer {
	return Observer{
		Format:      level,
		Observing:   c.Observing,
		Unlabelled:  c.Unlabelled,
		ShortNames:  c.ShortNames,
		IgnoreGates: c.IgnoreGates,
		GroupResize: c.Allowed.GroupResize,
		NoPartial:   c.NoPartial,
		NoTopology:  c.NoTopology,
		NoElastic:   c.NoElastic,
		Topology:    c.Topology,

		PreemptionGates: c.MultiKueue.OrchestratePreemption,
		AutomateQuota:   c.MultiKueue.AutomateQuota,

		CustomLabels: c.Metrics.Custom,
		CopiedKeys:   strings.Join(c.LabelsToCopy, ","),
	}
}

// Config returns the fact of a configuration.
func Config(c *config.Configuration) *events.Config {
	fact := &events.Config{
		Unlabelled:       c.ManageJobsWithoutQueueName,
		LabelsToCopy:     each(c.Integrations.LabelKeysToCopy, text),
		NoReclaim:        !c.Gate("ReclaimablePods"),
		ShortNames:       c.Gate("ShortWorkloadNames"),
		IgnoreGates:      !c.Gate("AdmissionGatedBy"),
		NoPartial:        !c.Gate("PartialAdmission"),
		NoTopology:       !c.Gate(api.TopologyFeature),
		NoElastic:        !c.Gate(api.ElasticFeature),
		Topology:         topologyPolicy(c),
		TrustTemplates:   !c.Gate("EnforceProvisioningPodTemplateContents"),
		ExcludedPrefixes: each(c.Resources.ExcludeResourcePrefixes, text),
		IgnoreUncovered:  c.Resources.QuotaCheckStrategy == config.IgnoreUndeclared,
		Transformations: each(c.Resources.Transformations, func(t config.ResourceTransformation) events.Transformation {
			return events.Transformation{
				Input: string(t.Input), Replace: t.Strategy == config.Replace,
				MultiplyBy: string(t.MultiplyBy), Outputs: quantities(t.Outputs),
			}
		}),
		Devices:         deviceConfig(c),
		PodsReady:       podsReady(c.WaitForPodsReady),
		KeepFinished:    retention(c.ObjectRetentionPolicies.Workloads.AfterFinished),
		KeepDeactivated: retention(c.ObjectRetentionPolicies.Workloads.AfterDeactivatedByKueue),
		KueueLease:      events.Lease{Namespace: c.LeaderElection.ResourceNamespace, Name: c.LeaderElection.ResourceName},
		MultiKueue:      multiKueue(c),
		Metrics:         metrics(c),
		SpecificReasons: c.Gate("UnadmittedWorkloadsObservability"),
		ExplicitStatus:  c.Gate("UnadmittedWorkloadsExplicitStatus"),
	}
	if fact.KueueLease.Namespace == "" {
		fact.KueueLease.Namespace = c.Namespace
	}
	if limit := c.ClientConnection; limit != nil && limit.QPS > 0 {
		fact.QPS, fact.Burst = limit.QPS, limit.Burst
	}
	if namespaces := selector(c.ManagedJobsNamespaceSelector); namespaces != nil {
		fact.Namespaces = *namespaces
	}
	if fair := c.FairSharing; fair != nil {
		fact.FairSharing = &events.FairSharing{
			Strategies: each(fair.PreemptionStrategies, func(s config.PreemptionStrategy) events.Strategy { return events.Strategy(s) }),
		}
	}
	if fair := c.AdmissionFairSharing; fair != nil && c.Gate("AdmissionFairSharing") {
		fact.UsageDecay = &events.UsageDecay{
			HalfLife: duration(fair.UsageHalfLifeTime), Interval: duration(fair.UsageSamplingInterval),
			Reserved: c.Gate("AdmissionFairSharingAnchorAtQuotaReservation"),
			Weights: each(slices.Sorted(maps.Keys(fair.ResourceWeights)), func(name corev1.ResourceName) events.ResourceWeight {
				return events.ResourceWeight{Resource: string(name), Weight: fair.ResourceWeights[name]}
			}),
		}
	}
	if c.Manages("batch/job") {
		fact.Kinds = []events.Kind{jobs.BatchJob}
	}
	if c.Manages(api.PodFramework) {
		fact.Kinds = append(fact.Kinds, podgroup.Pod, podgroup.NamedGroup)
	}
	if c.Manages(api.StatefulSetFramework) {
		fact.Kinds = append(fact.Kinds, podgroup.StatefulSet)
	}
	if c.Manages(api.LeaderWorkerSetFramework) {
		fact.Kinds = append(fact.Kinds, podgroup.Replica)
	}
	addGates(c, fact)
	framework.Record(c, fact)
	return fact
}

// Watched returns the kinds that have a Feed of their own under a configuration.
func Watched(c *events.Config) []events.Kind {
	all := slices.Clone(Kinds)
	kinds, _ := framework.Recorded(c) // Config has just written them
	for _, k := range kinds {
		all = append(all, k.Name())
	}
	return all
}

func multiKueue(c *config.Configuration) events.MultiKueue {
	m := &c.MultiKueue
	fact := events.MultiKueue{
		Origin: m.Origin, LostTimeout: duration(m.WorkerLostTimeout), KeepOrphans: m.GCInterval.Duration == 0,
		Namespace: c.Namespace, ConfinePaths: c.Gate("MultiKueueKubeConfigPathValidation"),

		OrchestratePreemption: c.Gate("MultiKueueOrchestratedPreemption"),
		ClusterProfiles:       c.Gate("MultiKueueClusterProfile"),
		AutomateQuota:         c.Gate("MultiKueueManagerQuotaAutomation") && c.Gate("MultiKueue"),
		Off:                   !c.Gate("MultiKueue"),
		NoExternalKinds:       !c.Gate("MultiKueueAdaptersForCustomJobs"),
		NoSpecSync:            !c.Gate("MultiKueueRemoteSpecSync"),
	}
	switch m.DispatcherName {
	case config.AllAtOnceDispatcher:
	case config.IncrementalDispatcher:
		fact.StepSize, fact.ByName = config.DefaultStepSize, !c.Gate("MultiKueueIncrementalDispatcherRespectConfigOrder")
		if c.Gate("MultiKueueIncrementalDispatcherConfig") {
			fact.StepSize = m.IncrementalDispatcherConfig.StepSize
		}
	default:
		fact.ExternalDispatcher = true
	}
	for _, framework := range m.ExternalFrameworks {
		fact.ExternalKinds = append(fact.ExternalKinds, framework.Name)
	}
	return fact
}

func metrics(c *config.Configuration) events.Metrics {
	local := c.Metrics.LocalQueueMetrics
	fact := events.Metrics{
		QueueResources: c.Metrics.EnableClusterQueueResources, NoLocalQueues: !local.Enable || !c.Gate("LocalQueueMetrics"),
		NoCohorts: !c.Gate("MetricsForCohorts"), NoCreationLatency: !c.Gate("MetricForWorkloadCreationLatency"),
		Custom: customLabels(c),
	}
	if queues := selector(local.LocalQueueSelector); queues != nil {
		fact.LocalQueues = *queues
	}
	return fact
}

func podsReady(w *config.WaitForPodsReady) *events.PodsReadyPolicy {
	if w == nil {
		return nil
	}
	strategy := &w.RequeuingStrategy
	return &events.PodsReadyPolicy{
		Timeout:     duration(w.Timeout),
		Recovery:    duration(w.RecoveryTimeout),
		Block:       w.BlockAdmission,
		KeepPlace:   strategy.Timestamp == "Creation",
		MaxRequeues: strategy.BackoffLimitCount,
		BackoffBase: events.Second * events.Duration(
			strategy.BackoffBaseSeconds,
		),
		BackoffMax: events.Second * events.Duration(strategy.BackoffMaxSeconds),
	}
}

func retention(d *metav1.Duration) *events.Duration {
	if d == nil {
		return nil
	}
	return new(duration(*d))
}

// duration keeps a tiny duration above 0, which means "off" in some settings.
func duration(d metav1.Duration) events.Duration {
	return events.Duration(max(d.Milliseconds(), min(int64(d.Duration), 1)))
}
