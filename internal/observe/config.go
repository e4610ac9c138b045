package observe

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/jobkinds"
)

// For returns the Observer for a configuration.
func For(c *events.Config) Observer {
	return Observer{Unlabelled: c.Unlabelled, ShortNames: c.ShortNames, IgnoreGates: c.IgnoreGates}
}

// Config returns the fact of a configuration.
func Config(c *config.Configuration) *events.Config {
	fact := &events.Config{
		Unlabelled:       c.ManageJobsWithoutQueueName,
		LabelsToCopy:     each(c.Integrations.LabelKeysToCopy, text),
		NoReclaim:        !c.Gate("ReclaimablePods"),
		ShortNames:       c.Gate("ShortWorkloadNames"),
		IgnoreGates:      !c.Gate("AdmissionGatedBy"),
		ExcludedPrefixes: each(c.Resources.ExcludeResourcePrefixes, text),
		IgnoreUncovered:  c.Resources.QuotaCheckStrategy == config.IgnoreUndeclared,
		Transformations: each(c.Resources.Transformations, func(t config.ResourceTransformation) events.Transformation {
			return events.Transformation{
				Input: string(t.Input), Replace: t.Strategy == config.Replace,
				MultiplyBy: string(t.MultiplyBy), Outputs: quantities(t.Outputs),
			}
		}),
		KueueLease: events.Lease{Namespace: c.LeaderElection.ResourceNamespace, Name: c.LeaderElection.ResourceName},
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
	if c.Manages("batch/job") {
		fact.Kinds = []events.Kind{jobkinds.BatchJob}
	}
	return fact
}
