package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// infrastructure plans for a queue, flavor, admission check or Topology.
func (p *Planner) infrastructure(o *ledger.Object, live *Live) []*Write {
	switch object := live.Object.(type) {
	case *v1beta2.LocalQueue:
		return writes(p.localQueue(p.State.LocalQueues[ledger.QueueKey{Namespace: o.Namespace, Name: o.Name}], live, object))
	case *v1beta2.ClusterQueue:
		return writes(p.inUse(o, live), p.clusterQueue(p.State.ClusterQueues[o.Name], live, object))
	case *v1beta2.Cohort:
		return writes(p.cohort(p.State.Quota.Cohorts[o.Name], live))
	case *v1beta2.AdmissionCheck:
		return writes(p.checkStatus(o, live), p.inUse(o, live))
	case *v1beta2.MultiKueueCluster:
		return writes(p.workerStatus(o, live, object))
	case *v1beta2.ResourceFlavor, *v1beta2.Topology:
		return writes(p.inUse(o, live))
	}
	return nil
}

// inUse lets an object go only once the log has its deletion, since nothing is
// admitted to a queue after that.
func (p *Planner) inUse(o *ledger.Object, live *Live) *Write {
	switch {
	case live.Object.GetDeletionTimestamp() == nil:
		return finalize(live, true, ClassQueue)
	case o.Deleting && !p.State.InUse(o):
		return finalize(live, false, ClassQueue)
	}
	return nil
}

// queueStatus is the part of either kind's status that Docket writes. Its lists
// have no omitempty, so that a merge patch clears them.
type queueStatus[Usage, Fair any] struct {
	Conditions  []metav1.Condition `json:"conditions"`
	Pending     int                `json:"pendingWorkloads"`
	Reserving   int                `json:"reservingWorkloads"`
	Admitted    int                `json:"admittedWorkloads"`
	Reservation []Usage            `json:"flavorsReservation"`
	Usage       []Usage            `json:"flavorsUsage"`
	Fair        *Fair              `json:"fairSharing"`
}

type (
	clusterStatus = queueStatus[v1beta2.FlavorUsage, v1beta2.FairSharingStatus]
	localStatus   = queueStatus[v1beta2.LocalQueueFlavorUsage, v1beta2.LocalQueueFairSharingStatus]
)

func writeStatus[Status any](live *Live, want *Status, of func(*Live) *Status) *Write {
	shown := func(l *Live) bool { return equality.Semantic.DeepEqual(of(l), want) }
	if shown(live) {
		return nil
	}
	return &Write{
		Class: ClassQueue, Purpose: ForStatus, Doing: "update the status",
		Verb: MergePatch, Target: live.Ref(), Status: true, Took: shown,
		Body: patch[none, Status]{Metadata: guard(live.Object), Status: want},
	}
}

// apartIfNews keeps a change of a queue's condition from waiting with its counts.
func apartIfNews(write *Write, have, want []metav1.Condition) *Write {
	if write != nil && !equality.Semantic.DeepEqual(have, want) {
		write.Purpose = ForCondition
	}
	return write
}

func (p *Planner) withActive(have []metav1.Condition, generation int64, reason, message string) []metav1.Condition {
	return p.withCondition(have, generation, reason == "Ready", reason, message)
}

func (p *Planner) withCondition(have []metav1.Condition, generation int64, active bool, reason, message string) []metav1.Condition {
	conditions := slices.Clone(have)
	meta.SetStatusCondition(&conditions, metav1.Condition{
		Type: api.ConditionActive, Status: conditionStatus(active), Reason: reason,
		Message: explain.Clean(message, maxMessage), ObservedGeneration: generation, LastTransitionTime: timeOf(p.Now),
	})
	return conditions
}

func (p *Planner) clusterQueue(cq *ledger.ClusterQueue, live *Live, object *v1beta2.ClusterQueue) *Write {
	reason, message := "Ready", "Can admit new Workloads"
	if !cq.Active() {
		reason, message = string(cq.InactiveCauses[0].Reason), explain.Inactive(cq.Name, cq.InactiveCauses)
	}
	want := &clusterStatus{
		Conditions: p.withActive(object.Status.Conditions, cq.Spec.Generation, reason, message),
		Pending:    cq.Pending(), Reserving: cq.Reserving, Admitted: cq.Admitted,
		Reservation: flavorUsage(cq, cq.Reserved), Usage: flavorUsage(cq, cq.InUse), Fair: p.share(&cq.Node),
	}
	write := writeStatus(live, want, func(l *Live) *clusterStatus {
		s := &l.Object.(*v1beta2.ClusterQueue).Status
		return &clusterStatus{
			s.Conditions, int(s.PendingWorkloads), int(s.ReservingWorkloads), int(s.AdmittedWorkloads), s.FlavorsReservation, s.FlavorsUsage, s.FairSharing,
		}
	})
	return apartIfNews(write, object.Status.Conditions, want.Conditions)
}

// maxFlavors is the most that the API lets a status list.
const maxFlavors = 64

// flavorUsage lists the pairs that a queue has quota for, by flavor name.
func flavorUsage(cq *ledger.ClusterQueue, totals map[quota.FlavorResource]quota.Amount) []v1beta2.FlavorUsage {
	byName := map[string]v1beta2.FlavorUsage{}
	for _, group := range cq.Spec.Groups {
		for _, f := range group.Flavors {
			usage := v1beta2.FlavorUsage{Name: f.Flavor}
			for _, q := range f.Quotas {
				total := totals[quota.FlavorResource{Flavor: f.Flavor, Resource: q.Resource}]
				var borrowed quota.Amount
				if cq.Spec.Cohort != "" {
					borrowed = total.Sub(quota.AmountOf(q.Nominal)).Positive()
				}
				usage.Resources = append(usage.Resources, v1beta2.ResourceUsage{
					Name:  corev1.ResourceName(q.Resource),
					Total: explain.Quantity(q.Resource, total), Borrowed: explain.Quantity(q.Resource, borrowed),
				})
			}
			slices.SortFunc(usage.Resources, func(a, b v1beta2.ResourceUsage) int { return cmp.Compare(a.Name, b.Name) })
			byName[f.Flavor] = usage
		}
	}
	var usages []v1beta2.FlavorUsage
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		usages = append(usages, byName[name])
	}
	return usages[:min(len(usages), maxFlavors)]
}

func localUsage(cq *ledger.ClusterQueue, totals map[quota.FlavorResource]quota.Amount) []v1beta2.LocalQueueFlavorUsage {
	var usages []v1beta2.LocalQueueFlavorUsage
	for _, f := range flavorUsage(cq, totals) {
		usage := v1beta2.LocalQueueFlavorUsage{Name: f.Name}
		for _, r := range f.Resources {
			usage.Resources = append(usage.Resources, v1beta2.LocalQueueResourceUsage{Name: r.Name, Total: r.Total})
		}
		usages = append(usages, usage)
	}
	return usages
}

func (p *Planner) localQueue(lq *ledger.LocalQueue, live *Live, object *v1beta2.LocalQueue) *Write {
	cq, pending := lq.ClusterQueue, lq.Pending
	reason, message := "Ready", "Can submit new Workloads to ClusterQueue "+cq.Name
	switch {
	case lq.Stop() != "":
		reason, pending = "Stopped", 0
		message = explain.QueueProblem(lq.Key, &events.Reason{Cause: events.WaitLocalQueueStopped})
	case cq.Object == nil:
		reason = "ClusterQueueDoesNotExist"
		message = explain.QueueProblem(lq.Key, &events.Reason{Cause: events.WaitClusterQueueNotFound, ClusterQueue: cq.Name})
	case !cq.Active():
		reason, message = "ClusterQueueIsInactive", explain.Inactive(cq.Name, cq.InactiveCauses)
	}
	var generation int64
	if spec := lq.Object.LocalQueue; spec != nil {
		generation = spec.Generation
	}
	want := &localStatus{
		Conditions: p.withActive(object.Status.Conditions, generation, reason, message),
		Pending:    pending, Reserving: lq.Reserving, Admitted: lq.Admitted,
		Reservation: localUsage(cq, lq.Reserved), Usage: localUsage(cq, lq.InUse), Fair: p.pastUsage(lq, object),
	}
	write := writeStatus(live, want, func(l *Live) *localStatus {
		s := &l.Object.(*v1beta2.LocalQueue).Status
		return &localStatus{
			s.Conditions, int(s.PendingWorkloads), int(s.ReservingWorkloads), int(s.AdmittedWorkloads), s.FlavorsReservation, s.FlavorsUsage, s.FairSharing,
		}
	})
	return apartIfNews(write, object.Status.Conditions, want.Conditions)
}
