package answer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// listing pages through the Workloads that a request selects.
type listing struct {
	*Describer
	query.Workloads
	request query.Request
	matcher *query.Matcher // nil unless the request has a Match
}

// Workloads lists Workloads, and the jobs that are kept from having one.
func (r Reader) Workloads(q query.Request) (query.Workloads, error) {
	if err := r.Viewer.MayAskAbout(q.Namespace); err != nil {
		return query.Workloads{}, err
	}
	if q.Namespace == "" && !r.Viewer.All && q.Name+q.LocalQueue != "" { // the count of hidden ones would confirm a guess
		return query.Workloads{}, query.BadRequest("a name or a LocalQueue needs a namespace, since you may not read them all")
	}
	queues, err := r.queuesFor(q)
	if err != nil {
		return query.Workloads{}, err
	}
	l := &listing{Describer: r.Describer(), Workloads: query.Workloads{At: r.At, Items: []query.Workload{}}, request: q}
	if q.Match != "" {
		l.matcher = query.NewMatcher(q.Match)
	}
	if q.Stage != "" {
		return l.stage()
	}
	if !q.Pending {
		l.addAll((*ledger.Workload).Charged)
		l.Reserving = l.Total
	}
	var owners ownerKinds
	if q.Pending {
		owners = newOwnerKinds(&r.State.Config)
	}
	for _, cq := range queues {
		ahead := map[*ledger.LocalQueue]int{}
		line := slices.Collect(cq.Waiting())
		if l.reaches(len(line)) {
			slices.SortFunc(line, r.State.Order(cq))
		}
		for i, w := range line {
			if item := l.add(w); item != nil {
				item.Position = &query.Position{InClusterQueue: i, InLocalQueue: ahead[w.Queue]}
				item.Owners = owners.of(w)
			}
			ahead[w.Queue]++
		}
	}
	if !q.Pending {
		l.addAll(func(w *ledger.Workload) bool { return !w.Charged() && !inLine(w) })
		l.addHeldJobs()
	}
	return l.Workloads, nil
}

func (l *listing) stage() (query.Workloads, error) {
	if l.request.Pending {
		return query.Workloads{}, query.BadRequest("give pending or a stage, not both")
	}
	switch l.request.Stage {
	case query.StageHolding:
		l.addAll((*ledger.Workload).Charged)
		l.Reserving = l.Total
	case query.StageIdle:
		l.addAll(func(w *ledger.Workload) bool { return idle(l.State, w) })
		l.Reserving = l.Total
	case query.StageOutside:
		l.addAll(func(w *ledger.Workload) bool { return !w.Charged() && !inLine(w) && !w.Ended() })
		l.addHeldJobs()
	case query.StageEnded:
		l.addAll(func(w *ledger.Workload) bool { return !w.Charged() && w.Ended() })
	}
	return l.Workloads, nil
}

// reaches reports whether any of the next so many could be on the page. If not, their order does not matter.
func (l *listing) reaches(next int) bool {
	return l.Total+next > l.request.Offset && (l.request.Limit == 0 || len(l.Items) < l.request.Limit)
}

func inLine(w *ledger.Workload) bool { return w.Pending() && feedsLine(w.Queue) }

// queuesFor returns the ClusterQueues that may hold what a request selects.
func (r Reader) queuesFor(q query.Request) (queues []*ledger.ClusterQueue, err error) {
	s, only := r.State, q.ClusterQueue
	if q.Pending && only != "" && s.Named(events.KindClusterQueue, "", only) == nil {
		return nil, query.NotFound("there is no ClusterQueue %q", only)
	}
	if q.Namespace != "" && q.LocalQueue != "" {
		if lq := s.LocalQueues[ledger.QueueKey{Namespace: q.Namespace, Name: q.LocalQueue}]; lq != nil && lq.Object != nil {
			only = lq.ClusterQueue.Name
		} else if q.Pending {
			return nil, query.NotFound("there is no LocalQueue %q in namespace %q", q.LocalQueue, q.Namespace)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.ClusterQueues)) {
		if cq := s.ClusterQueues[name]; cq.Object != nil && selects(only, name) {
			queues = append(queues, cq)
		}
	}
	return queues, nil
}

func selects(wanted, name string) bool { return wanted == "" || wanted == name }

// Selects reports whether a request's namespace, queues, kind and name all match a Workload.
func Selects(q *query.Request, w *ledger.Workload) bool {
	if !selects(q.Namespace, w.Namespace) || !selects(q.LocalQueue, w.Spec.Queue) || !selects(q.ClusterQueue, QueueOf(w)) {
		return false
	}
	return (w.Job != nil && selects(q.Name, w.Job.Name) && query.Means(q.Kind, w.Job.Kind)) ||
		(selects(q.Name, w.Name) && query.Means(q.Kind, events.KindWorkload))
}

// SelectsObject is Selects for a job, a Workload's object or a LocalQueue.
func SelectsObject(q *query.Request, s *ledger.State, o *ledger.Object) bool {
	var local, cluster string
	named := selects(q.Name, o.Name) && query.Means(q.Kind, o.Kind)
	switch {
	case o.Job != nil && o.Job.Spec != nil:
		local, named = o.Job.Spec.Queue, named || (selects(q.Name, o.Job.WorkloadName) && query.Means(q.Kind, events.KindWorkload))
	case o.Workload != nil && o.Workload.Spec != nil:
		local = o.Workload.Spec.Queue
	case o.Kind == events.KindLocalQueue:
		local, named = o.Name, q.Kind+q.Name == ""
	}
	if lq := s.LocalQueues[ledger.QueueKey{Namespace: o.Namespace, Name: local}]; lq != nil {
		cluster = lq.ClusterQueue.Name
	}
	return named && selects(q.Namespace, o.Namespace) && selects(q.LocalQueue, local) && selects(q.ClusterQueue, cluster)
}

func (l *listing) addAll(belongs func(*ledger.Workload) bool) {
	var found []*ledger.Workload
	for _, w := range l.State.Workloads {
		if belongs(w) && Selects(&l.request, w) {
			found = append(found, w)
		}
	}
	slices.SortFunc(found, func(a, b *ledger.Workload) int { return cmp.Compare(a.ID, b.ID) })
	for _, w := range found {
		l.add(w)
	}
}

// awaitsWorkload reports whether an object is a job that is kept from having a Workload.
func awaitsWorkload(o *ledger.Object) bool {
	return o.Bound == nil && (o.Hold.Cause != "" || (o.Aside != "" && o.Job != nil && o.Job.Outcome == ""))
}

func (l *listing) addHeldJobs() {
	var found []*ledger.Object
	for _, o := range l.State.Objects {
		if awaitsWorkload(o) && SelectsObject(&l.request, l.State, o) && (l.matcher == nil || l.matchesJob(l.matcher, o)) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *ledger.Object) int { return cmp.Compare(a.Arrival, b.Arrival) })
	for _, job := range found {
		l.count(job.Namespace, subject{job: job})
	}
}

// add returns the Workload's item, if it is on the page.
func (l *listing) add(w *ledger.Workload) *query.Workload {
	if !Selects(&l.request, w) || (l.matcher != nil && !l.matches(l.matcher, w)) {
		return nil
	}
	return l.count(w.Namespace, subject{Workload: w})
}

func (l *listing) count(namespace string, it subject) *query.Workload {
	if !l.Viewer.Sees(namespace) {
		l.Hidden++
		return nil
	}
	l.Total++
	if l.Total <= l.request.Offset || (l.request.Limit > 0 && len(l.Items) == l.request.Limit) {
		return nil
	}
	l.Items = append(l.Items, l.describe(it))
	return &l.Items[len(l.Items)-1]
}

// position counts without sorting, as only one place is needed.
func (r Reader) position(w *ledger.Workload) (p query.Position, waiting int) {
	cq := w.Queue.ClusterQueue
	order := r.State.Order(cq)
	for other := range cq.Waiting() {
		waiting++
		if order(other, w) < 0 {
			p.InClusterQueue++
			if other.Queue == w.Queue {
				p.InLocalQueue++
			}
		}
	}
	return p, waiting
}
