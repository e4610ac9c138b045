package answer

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// Queues lists the cohorts, queues and flavors.
func (r Reader) Queues() query.Queues {
	s := r.State
	usages := UsagesOf(s)
	usages.addIdle(s)
	all := query.Queues{
		Blocked:       usages[nil].Blocked,
		At:            r.At,
		Cohorts:       []query.Cohort{},
		ClusterQueues: []query.ClusterQueue{},
		LocalQueues:   []query.LocalQueue{},
		Flavors:       []query.Flavor{},
		Schedule:      r.schedule(),
	}
	for _, name := range slices.Sorted(maps.Keys(s.Quota.Cohorts)) {
		n := s.Quota.Cohorts[name]
		usage := usages[n]
		cohort := query.Cohort{Name: name, Quotas: usage.quotas(n), Counts: usage.Counts}
		if n.Parent != nil {
			cohort.Parent = n.Parent.Name
		}
		all.Cohorts = append(all.Cohorts, cohort)
	}
	for _, o := range s.All(events.KindClusterQueue, "") {
		cq := s.ClusterQueues[o.Name]
		usage := usages[&cq.Node]
		item := query.ClusterQueue{
			Name:    o.Name,
			Cohort:  cq.Spec.Cohort,
			Created: o.Created,
			Active:  cq.Active(),
			Quotas:  usage.quotas(&cq.Node),
			Counts:  usage.Counts,
		}
		item.Budget = r.Budget(cq)
		if !item.Active {
			item.Message = explain.Inactive(o.Name, cq.InactiveCauses)
		}
		all.ClusterQueues = append(all.ClusterQueues, item)
	}
	for _, o := range s.All(events.KindLocalQueue, "") {
		if lq := s.LocalQueues[ledger.QueueKey{Namespace: o.Namespace, Name: o.Name}]; r.Viewer.Sees(o.Namespace) {
			all.LocalQueues = append(all.LocalQueues, query.LocalQueue{
				Namespace: o.Namespace, Name: o.Name, ClusterQueue: lq.ClusterQueue.Name, Created: o.Created, Stopped: lq.Stop() != "",
				Counts: query.Counts{Pending: lq.Pending, Reserving: lq.Reserving, Admitted: lq.Admitted},
			})
		} else {
			all.HiddenLocalQueues++
		}
	}
	for _, o := range s.All(events.KindResourceFlavor, "") {
		flavor := query.Flavor{Name: o.Name, Created: o.Created}
		if o.Flavor != nil {
			flavor.NodeLabels, flavor.Topology = o.Flavor.NodeLabels, o.Flavor.Topology
		}
		all.Flavors = append(all.Flavors, flavor)
	}
	return all
}

// Namespaces lists those that have a LocalQueue or a Workload.
func (r Reader) Namespaces() query.Namespaces {
	names := []string{}
	for key := range r.State.LocalQueues {
		if r.Viewer.Sees(key.Namespace) {
			names = append(names, key.Namespace)
		}
	}
	slices.Sort(names)
	return query.Namespaces{Items: slices.Compact(names)}
}

// Backlog takes at most two passes over the LocalQueues, as every ingest keeps asking for it.
func (r Reader) Backlog(q query.Request) (query.Backlog, error) {
	if q.Name != "" {
		return query.Backlog{Expected: r.State.Expects(q.Namespace, q.Name)}, r.Viewer.MayAskAbout(q.Namespace)
	}
	if q.LocalQueue != "" {
		return query.Backlog{User: r.userBacklog(q)}, r.Viewer.MayAskAbout(q.Namespace)
	}
	backlog := query.Backlog{LimitsUsers: r.State.LimitsWaiting()}
	for _, lq := range r.State.LocalQueues {
		backlog.Waiting += lq.Pending
	}
	if q.Limit == 0 || backlog.Waiting < q.Limit {
		return backlog, nil
	}
	backlog.Namespaces = map[string]int{}
	for key, lq := range r.State.LocalQueues {
		if lq.Pending > 0 && r.Viewer.Sees(key.Namespace) {
			backlog.Namespaces[key.Namespace] += lq.Pending
		}
	}
	return backlog, nil
}
