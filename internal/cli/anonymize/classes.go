package anonymize

import (
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// A class says what becomes of a text, which is never empty. Fields whose texts
// are ever compared must have the same one.
type class func(m *mapper, text string, holder reflect.Value) string

func plain(replace func(*mapper, string) string) class {
	return func(m *mapper, text string, _ reflect.Value) string { return replace(m, text) }
}

// by is the class of a field whose meaning depends on the others of its struct.
// Those that come before it have been replaced already.
func by[T any](choose func(*T) class) class {
	return func(m *mapper, text string, holder reflect.Value) string {
		return choose(holder.Addr().Interface().(*T))(m, text, holder)
	}
}

func valueOf(key string) class {
	return plain(func(m *mapper, text string) string { return m.labelValue(key, text) })
}

func either(first bool, a, b class) class {
	if first {
		return a
	}
	return b
}

var (
	// own is for codes that only Docket writes.
	own      = plain(func(_ *mapper, text string) string { return text })
	name     = plain((*mapper).name)
	uid      = plain(func(m *mapper, text string) string { return m.uids.get(text) })
	podSet   = plain(func(m *mapper, text string) string { return m.podSets.get(text) })
	resource = plain((*mapper).resource)
	prefix   = plain(func(m *mapper, text string) string { return m.resources.stem(text) })
	// key is for the keys of labels, taints and details, and for paths of fields.
	key    = plain((*mapper).key)
	value  = plain((*mapper).value)
	level  = plain((*mapper).level)
	path   = plain((*mapper).path)
	reason = plain((*mapper).reason)
	kind   = plain((*mapper).kind)
	logID  = plain((*mapper).logID)
	// opaque is for texts of which only equality matters.
	opaque = plain((*mapper).opaque)
)

var classOfType = map[reflect.Type]class{
	reflect.TypeFor[events.UID]():          uid,
	reflect.TypeFor[events.Kind]():         kind,
	reflect.TypeFor[events.EvictReason]():  reason, // other controllers write these two as well
	reflect.TypeFor[events.FinishReason](): reason,

	reflect.TypeFor[events.AsideCause]():        own,
	reflect.TypeFor[events.Cause]():             own,
	reflect.TypeFor[events.CheckCause]():        own,
	reflect.TypeFor[events.CheckState]():        own,
	reflect.TypeFor[events.DeviceCause]():       own,
	reflect.TypeFor[events.SelectorOwner]():     own,
	reflect.TypeFor[events.DiscardReason]():     own,
	reflect.TypeFor[events.Divergence]():        own,
	reflect.TypeFor[events.InactiveReason]():    own,
	reflect.TypeFor[events.DecodeError]():       own,
	reflect.TypeFor[events.HoldCause]():         own,
	reflect.TypeFor[events.ConnectionProblem](): own,
	reflect.TypeFor[events.RelocateCause]():     own,
	reflect.TypeFor[events.TopologyMode]():      own,
	reflect.TypeFor[events.Period]():            own,
	reflect.TypeFor[events.Rule]():              own,
	reflect.TypeFor[events.ShrinkOutcome]():     own,
	reflect.TypeFor[events.StopPolicy]():        own,
	reflect.TypeFor[events.Strategy]():          own,
	reflect.TypeFor[events.UnbookReason]():      own,
	reflect.TypeFor[events.Victims]():           own,
}

var classOfField = fields(map[string]class{
	`events.PodSetAssignment.Name events.PodSet.Name events.PodSet.Group events.PodSetLabels.PodSet events.Reason.PodSet events.PodSetCount.Name
	events.PodSetUsage.Name events.Move.PodSet events.PodSetOnNode.PodSet`: podSet,

	`events.Block.ClusterQueue events.Charge.Flavor events.Check.Config events.CheckRule.Name events.CheckRule.Flavors events.Class.Name
	events.ClusterQueue.Cohort events.Cohort.Parent events.RemoteWorkload.Worker events.Deactivate.Check events.Evict.Checks events.Flavor.Topology
	events.FlavorQuota.Flavor events.MultiKueueConfig.Workers events.Job.WorkloadName events.Job.Prebuilt events.Job.Class events.Job.PodClass
	events.Lease.Namespace events.Lease.Name events.LocalQueue.ClusterQueue events.FlavorRejection.Flavor events.FlavorRejection.For events.MultiKueue.Namespace
	events.NominateWorkers.Workers events.Object.Namespace events.AssignWorker.Worker events.AssignWorker.Check events.Pod.RuntimeClass events.Reason.ClusterQueue
	events.Request.Class events.Admission.ClusterQueue events.Spec.Queue events.Status.Nominated events.Status.Worker events.AdmissionCheckState.Check
	events.AdmissionCheckState.Name events.TopologyAssignment.Flavor events.PodSetOnNode.Namespace events.PodSetOnNode.Workload
	ledger.Dispatch.Nominated ledger.Dispatch.Check ledger.Dispatch.Worker ledger.EntryKey.Head ledger.WorkloadRef.Namespace ledger.WorkloadRef.Name
	ledger.WorkloadRef.ClusterQueue ledger.QueueKey.Namespace ledger.QueueKey.Name ledger.Workload.Namespace ledger.Workload.Name
	ledger.WorkloadStatus.RejectedBy ledger.WorkloadStatus.LastFailedWorker events.OpenPreemptionGate.Worker ledger.Attempt.OpenGates
	events.Workload.Replaces events.Open.Name events.Notice.Reservation events.Evict.Reservation events.Protection.Policy`: name,

	`events.QueuePolicy.ClusterQueues events.QueuePolicy.Cohorts events.Reservation.ClusterQueue events.Reservation.Cohort
	events.Reservation.Flavor events.Spec.User ledger.Submitter.ClusterQueue ledger.Submitter.User ledger.Submitter.Namespace
	ledger.SchedulingKey.User`: name,

	`events.Charge.Resource events.Provisioning.Resources events.Quantity.Resource events.Quota.Resource events.ResourceGroup.Resources
	events.ResourceWeight.Resource events.Transformation.Input events.Transformation.MultiplyBy`: resource,
	`events.BudgetReading.Spent ledger.Counter.Resource`:                                resource,
	`events.BudgetReading.ClusterQueue ledger.EntryKey.Meter ledger.EntryKey.PastSlots`: name,
	`events.Config.ExcludedPrefixes`:                                                    prefix,

	`events.DeviceClass.ExtendedResource events.DeviceMapping.Resource`:                                                              resource,
	`events.DeviceFault.Class events.DeviceFault.Template events.DeviceMapping.Classes events.DeviceRequest.Class events.Pod.Claims`: name,

	// The values of a Provisioning's NodeSelector are the keys of a Request's Details.
	`events.Config.LabelsToCopy events.Finish.Name events.Label.Key events.Provisioning.NodeSelector events.Requirement.Key
	events.Spec.InvalidField events.Status.Clash events.Taint.Key events.Toleration.Key ledger.WorkloadStatus.Conflict`: key,
	`events.Taint.Value events.Toleration.Value`:     value,
	`events.CustomLabel.Name events.CustomLabel.Key`: key,
	`events.CustomLabel.Tracked`:                     by(func(l *events.CustomLabel) class { return valueOf(l.Name) }),
	`events.Label.Value`:                             by(func(l *events.Label) class { return valueOf(l.Key) }),
	`events.Requirement.Values`:                      by(func(r *events.Requirement) class { return valueOf(r.Key) }),

	`events.TopologyAssignment.Levels events.Topology.Levels`:                         level,
	`events.Slice.Level events.TopologyRequest.Level`:                                 key,
	`events.Domain.Path events.Evict.Nodes events.Relocate.Nodes events.Reason.Nodes`: path,

	`events.Deactivate.Cause events.Evict.Cause events.EvictionCount.Cause events.Condition.Reason events.Requeue.Reason
	events.Status.Deactivation ledger.WorkloadStatus.DeactivationCause`: reason,

	// A Workload's schema allows any operator and effect.
	`events.Check.Controller events.MultiKueue.Origin events.Requirement.Operator events.Spec.GatedBy events.Taint.Effect
	events.Toleration.Operator events.Toleration.Effect events.PreemptionGate.Name`: opaque,

	`events.IngestStarted.Log events.Readopt.Log events.Stamp.Log ledger.Header.Log`: logID,
	// It names a place. A replay goes by the zone's offsets, which the policy has too.
	`events.BudgetPolicy.TimeZone`: opaque,

	`events.Connection.Detail ledger.SchedulingKey.Reclaimed`: own,
	`events.Config.Described`:                                 plain((*mapper).description),
	`events.MultiKueue.ExternalKinds`:                         plain((*mapper).externalKind),

	`events.Object.Name`: func(m *mapper, text string, holder reflect.Value) string {
		if o := holder.Addr().Interface().(*events.Object); m.sealed && o.Kind == events.KindProvisioningRequest && o.Owner != nil {
			return m.requestName(text, o.Owner.UID)
		}
		return m.name(text)
	},
	`events.PodGroup.Disputed`: by(func(c *events.PodGroup) class { return either(c.Obstacle == events.HoldTooFewPods, own, key) }),
	`events.FlavorRejection.Name`: by(func(m *events.FlavorRejection) class {
		switch m.Cause {
		case events.RejectedTaint,
			events.RejectedAffinity,
			events.RejectedLevelNotFound,
			events.RejectedLevelOrder,
			events.RejectedNodesInUse,
			events.RejectedNodesBooked,
			events.RejectedExceedsNodes:
			return key
		case events.RejectedSecondTopology:
			return name
		}
		return resource
	}),
	`events.Reason.Resource`: by(func(r *events.Reason) class {
		return either(r.Cause == events.WaitCannotGrow, own, either(r.Cause == events.WaitInvalidField, key, resource))
	}),
	`events.InactiveCause.Names`: by(func(f *events.InactiveCause) class {
		return either(f.Reason == events.InactiveInvalid, plain((*mapper).quota), name)
	}),
	`events.JobHold.Name`: by(func(h *events.JobHold) class {
		return either(
			h.Cause == events.HoldTooFewPods || (h.Cause == events.HoldStopping && h.Kind == ""),
			own,
			either(h.Cause == events.HoldPodsDisagree, key, name),
		)
	}),
})

func fields(lists map[string]class) map[string]class {
	classes := map[string]class{}
	for list, c := range lists {
		for field := range strings.FieldsSeq(list) {
			classes[field] = c
		}
	}
	return classes
}

// hooks see a whole struct: before, in the first pass, and after it was changed
// in the second.
var hooks = map[reflect.Type]struct{ before, after func(*mapper, reflect.Value) }{
	reflect.TypeFor[events.Object](): {before: func(m *mapper, v reflect.Value) {
		switch o := v.Addr().Interface().(*events.Object); o.Kind {
		case events.KindWorkload:
			m.workloads[o.UID] = o.Name
		case events.KindAdmissionCheck:
			m.checks[o.Name] = true
		}
	}},
	reflect.TypeFor[ledger.Workload](): {before: func(m *mapper, v reflect.Value) {
		w := v.Addr().Interface().(*ledger.Workload)
		m.workloads[w.ObjectUID] = w.Name
	}},
	// Joined names do not keep their order.
	reflect.TypeFor[events.InactiveCause](): {after: func(_ *mapper, v reflect.Value) {
		if f := v.Addr().Interface().(*events.InactiveCause); f.Reason == events.InactiveInvalid {
			slices.Sort(f.Names)
		}
	}},
}
