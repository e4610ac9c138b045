package projections

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// maxMessage is in bytes, and far beyond any message about sane objects.
const maxMessage = 4000

// ClusterQueue is a ClusterQueue, and what its Workloads hold.
type ClusterQueue struct {
	Name   string
	Cohort string
	// Active means that it may admit. If it is false, Message says why.
	Active  bool
	Message string
	// Pending and Admitted count Workloads, as the queue's status does.
	Pending, Admitted int
	// Quotas are in the order of the queue's spec.
	Quotas []Quota
}

// Quota is one resource in one flavor. Amounts are millicores for cpu, and else
// whole units.
type Quota struct {
	Flavor, Resource string
	Nominal          int64
	// Reserved is what Workloads hold. It can exceed Nominal.
	Reserved int64
}

// ClusterQueues returns the ClusterQueues that exist, by name.
func (s *State) ClusterQueues() []ClusterQueue {
	var queues []ClusterQueue
	for _, o := range s.fold.State.All(events.KindClusterQueue, "") {
		queues = append(queues, clusterQueue(s.fold.State.ClusterQueues[o.Name]))
	}
	return queues
}

func clusterQueue(cq *ledger.ClusterQueue) ClusterQueue {
	queue := ClusterQueue{Name: cq.Name, Cohort: cq.Spec.Cohort, Active: cq.Active(), Pending: cq.Pending(), Admitted: cq.Admitted}
	if !queue.Active {
		queue.Message = explain.Clean(explain.Inactive(cq.Name, cq.InactiveCauses), maxMessage)
	}
	for _, group := range cq.Spec.Groups {
		for _, f := range group.Flavors {
			for _, q := range f.Quotas {
				reserved := cq.Reserved[quota.FlavorResource{Flavor: f.Flavor, Resource: q.Resource}]
				queue.Quotas = append(
					queue.Quotas,
					Quota{Flavor: f.Flavor, Resource: q.Resource, Nominal: q.Nominal, Reserved: reserved.Int64()},
				)
			}
		}
	}
	return queue
}
