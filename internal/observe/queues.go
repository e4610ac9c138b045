package observe

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

func flavor(o *v1beta2.ResourceFlavor) *events.Flavor {
	return &events.Flavor{
		NodeLabels: labels(o.Spec.NodeLabels),
		Taints: each(o.Spec.NodeTaints, func(t corev1.Taint) events.Taint {
			return events.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)}
		}),
		Tolerations: each(o.Spec.Tolerations, toleration),
		Topology:    o.Spec.TopologyName,
	}
}

func localQueue(o *v1beta2.LocalQueue) *events.LocalQueue {
	fact := &events.LocalQueue{
		Generation: o.Generation, ClusterQueue: o.Spec.ClusterQueue,
		Stop: stopPolicy(o.Spec.StopPolicy), Weight: weight(o.Spec.FairSharing),
	}
	if fair := o.Status.FairSharing; fair != nil && fair.AdmissionFairSharingStatus != nil {
		past := fair.AdmissionFairSharingStatus
		fact.Past = events.PastUsage{Consumed: quantities(past.ConsumedResources), At: events.TimeOf(past.LastUpdate.Time)}
	}
	return fact
}

func clusterQueue(o *v1beta2.ClusterQueue) *events.ClusterQueue {
	spec := &o.Spec
	fact := &events.ClusterQueue{
		Generation: o.Generation,
		Groups:     groups(spec.ResourceGroups),
		Strict:     spec.QueueingStrategy == v1beta2.StrictFIFO,
		Namespaces: selector(spec.NamespaceSelector),
		Stop:       stopPolicy(spec.StopPolicy),
		Cohort:     spec.CohortName,
		Weight:     weight(spec.FairSharing),
		ByUsage:    spec.AdmissionScope != nil && spec.AdmissionScope.AdmissionMode == v1beta2.UsageBasedAdmissionFairSharing,
	}
	if checks := spec.AdmissionChecksStrategy; checks != nil {
		fact.Checks = each(checks.AdmissionChecks, func(rule v1beta2.AdmissionCheckStrategyRule) events.CheckRule {
			return events.CheckRule{Name: rule.Name, Flavors: each(rule.OnFlavors, text)}
		})
	}
	if f := spec.FlavorFungibility; f != nil {
		fact.Fungibility = events.Fungibility{
			ScanPastBorrowing: f.WhenCanBorrow == v1beta2.TryNextFlavor,
			StopAtPreemption:  f.WhenCanPreempt == v1beta2.MayStopSearch,
			PreferPreemption:  f.Preference == v1beta2.PreemptionOverBorrowing,
		}
	}
	if p := spec.Preemption; p != nil {
		fact.Preemption = events.Preemption{WithinQueue: victims(p.WithinClusterQueue), Reclaim: victims(p.ReclaimWithinCohort)}
		if b := p.BorrowWithinCohort; b != nil {
			fact.Preemption.WhileBorrowing, fact.Preemption.Threshold = victims(b.Policy), b.MaxPriorityThreshold
		}
	}
	return fact
}

func victims(policy v1beta2.PreemptionPolicy) events.Victims {
	if policy == v1beta2.PreemptionPolicyNever {
		return ""
	}
	return events.Victims(policy)
}

func stopPolicy(policy v1beta2.StopPolicy) events.StopPolicy {
	if policy == v1beta2.StopPolicyNone {
		return ""
	}
	return events.StopPolicy(policy)
}

func weight(f *v1beta2.FairSharing) events.Weight {
	if f == nil || f.Weight == nil {
		return billion
	}
	billionths, _ := scaled(*f.Weight, 9)
	return events.Weight(max(billionths, 0))
}

func groups(list []v1beta2.ResourceGroup) []events.ResourceGroup {
	return each(list, func(g v1beta2.ResourceGroup) events.ResourceGroup {
		return events.ResourceGroup{
			Resources: each(g.CoveredResources, text),
			Flavors: each(g.Flavors, func(f v1beta2.FlavorQuotas) events.FlavorQuota {
				return events.FlavorQuota{Flavor: f.Name, Quotas: each(f.Resources, quota)}
			}),
		}
	})
}

func quota(q v1beta2.ResourceQuota) events.Quota {
	limit := func(value *resource.Quantity) *int64 {
		if value == nil {
			return nil
		}
		return new(amount(q.Name, *value))
	}
	return events.Quota{
		Resource: string(q.Name), Nominal: amount(q.Name, q.NominalQuota),
		BorrowingLimit: limit(q.BorrowingLimit), LendingLimit: limit(q.LendingLimit),
	}
}
