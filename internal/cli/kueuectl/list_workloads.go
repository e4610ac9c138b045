package kueuectl

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/query"
)

// statusTimeout is how long a listing waits for Docket, before it makes do
// with the conditions.
const statusTimeout = 15 * time.Second

func workloadHeader(wide bool) []string {
	return widened(
		wide,
		[]string{"NAME", "JOB TYPE", "JOB NAME", "LOCALQUEUE", "CLUSTERQUEUE", "STATUS", "POSITION IN QUEUE", "EXEC TIME", "AGE"},
		"PRIORITY",
		"MESSAGE",
	)
}

func workloadRow(w query.Workload, now time.Time, wide bool) row {
	var jobType, jobName, position, ran string
	if w.Kind != events.KindWorkload {
		jobType, jobName = typeOf(w.Kind), w.Name
	}
	if w.Position != nil {
		position = strconv.Itoa(w.Position.Place())
	}
	if w.RunSeconds > 0 || kueueStatusOf(w) == admitted {
		ran = duration.HumanDuration(time.Duration(w.RunSeconds) * time.Second)
	}
	cells := []string{
		cmp.Or(w.Workload, "<none>"),
		jobType,
		jobName,
		w.LocalQueue,
		w.ClusterQueue,
		string(w.Status),
		position,
		ran,
		age(w.Created, now),
	}
	cells = widened(wide, cells, query.PriorityText(w.Priority, w.Boost), w.Message)
	return row{namespace: w.Namespace, name: w.Workload, cells: cells, job: w.Ref, message: w.Message}
}

// typeOf is a kind as one types it: job, for Job.batch.
func typeOf(kind events.Kind) string {
	name, _, _ := strings.Cut(string(kind), ".")
	return strings.ToLower(name)
}

func (s *Session) loggedWorkloads(ctx context.Context, f Filter, l *listing) error {
	r := query.Request{
		Topic:        query.AboutWorkloads,
		Namespace:    s.scope(Workload, f),
		ClusterQueue: f.ClusterQueue,
		LocalQueue:   f.LocalQueue,
		At:           f.At,
	}
	r.Kind, r.Name, _ = strings.Cut(f.For, "/")
	answer, err := ask[query.Workloads](ctx, s, r)
	if err != nil {
		return err
	}
	now := s.now(f, answer.At)
	l.header = workloadHeader(l.wide())
	fill(l, answer.At, answer.Items, answer.Hidden, func(w query.Workload) (row, bool) {
		return workloadRow(w, now, l.wide()), f.takes(w)
	})
	s.noteHidden(Workload, answer.Hidden)
	return nil
}

func (s *Session) liveWorkloads(ctx context.Context, f Filter, l *listing) error {
	now := time.Now()
	// Not every listing needs these.
	all := sync.OnceValue(func() []query.Workload { return s.knownWorkloads(ctx, f) })
	known := sync.OnceValue(func() map[query.Ref]query.Workload {
		byName := make(map[query.Ref]query.Workload, len(all()))
		for _, w := range all() {
			byName[workloadRef(w.Namespace, w.Workload)] = w
		}
		return byName
	})
	routes := sync.OnceValue(func() map[types.NamespacedName]string { return s.routes(ctx, f) })
	l.header = workloadHeader(l.wide())
	// The other formats print Workload objects, and the selectors are about those.
	withJobs, listed := l.encoder == nil && !l.names() && f.Labels+f.Fields == "", map[query.Ref]bool{}
	err := s.eachWorkload(ctx, f, func(o *object) error {
		listed[workloadRef(o.GetNamespace(), o.GetName())] = true
		fields, err := fieldsOf[workloadFields](o)
		if err != nil || !matches(f.LocalQueue, fields.Spec.QueueName) {
			return err
		}
		if (l.encoder != nil || l.names()) && f.ClusterQueue == "" && len(f.Statuses) == 0 {
			l.add(row{}, o) // no status is shown or asked for
			return nil
		}
		w, found := known()[workloadRef(o.GetNamespace(), o.GetName())]
		if !found {
			w = fromConditions(o, fields, now)
			if w.ClusterQueue == "" {
				w.ClusterQueue = routes()[types.NamespacedName{Namespace: w.Namespace, Name: w.LocalQueue}]
			}
		}
		w.Created = events.TimeOf(o.GetCreationTimestamp().Time)
		if w.Kind == events.KindWorkload {
			w.Ref = ownerOf(o)
		}
		if f.takes(w) {
			l.add(workloadRow(w, now, l.wide()), o)
		}
		return nil
	})
	if err == nil && withJobs {
		l.addJobs(f, all(), listed, now)
	}
	return err
}

// eachWorkload visits those that the selectors and --for let through.
func (s *Session) eachWorkload(ctx context.Context, f Filter, visit func(*object) error) error {
	if f.For == "" {
		return s.each(ctx, Workload, s.scope(Workload, f), f.options(), visit)
	}
	jobs, err := s.named(ctx, f)
	if err != nil {
		return err
	}
	for i := range jobs {
		if err := s.eachWorkloadOf(ctx, &jobs[i], f.options(), visit); err != nil {
			return err
		}
	}
	return nil
}

// knownWorkloads is what the scheduler says.
func (s *Session) knownWorkloads(ctx context.Context, f Filter) []query.Workload {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	answer, err := ask[query.Workloads](
		ctx,
		s,
		query.Request{Topic: query.AboutWorkloads, Namespace: s.scope(Workload, f), LocalQueue: f.LocalQueue},
	)
	if err != nil {
		s.note(
			"Docket does not answer, so statuses are only what the conditions show: no positions, and no NeverFits, Preempting or Stuck. The cause: %v",
			err,
		)
	}
	return answer.Items
}

// routes is the ClusterQueue of each LocalQueue.
func (s *Session) routes(ctx context.Context, f Filter) map[types.NamespacedName]string {
	routes := map[types.NamespacedName]string{}
	err := s.each(ctx, LocalQueue, s.scope(LocalQueue, f), metav1.ListOptions{}, func(o *object) error {
		fields, err := fieldsOf[queueFields](o)
		routes[types.NamespacedName{Namespace: o.GetNamespace(), Name: o.GetName()}] = fields.Spec.ClusterQueue
		return err
	})
	if err != nil {
		s.note("The ClusterQueue of a pending Workload is not known: %v", err)
	}
	return routes
}

func fromConditions(o *object, fields workloadFields, now time.Time) query.Workload {
	w := query.Workload{
		Ref: ownerOf(o), Workload: o.GetName(), LocalQueue: fields.Spec.QueueName, ClusterQueue: fields.Status.Admission.ClusterQueue,
		Priority: fields.Spec.Priority, RunSeconds: fields.runSeconds(now),
	}
	w.Status, w.Message = fields.status()
	return w
}

// ownerOf names a Workload's job as the log would.
func ownerOf(o *object) query.Ref {
	if podGroup, ok := podgroup.KeyOfWorkload(o); ok {
		return query.Ref{Kind: podGroup.Kind, Namespace: o.GetNamespace(), Name: podGroup.Name}
	}
	owners := o.GetOwnerReferences()
	if len(owners) == 0 {
		return query.Ref{Kind: events.KindWorkload, Namespace: o.GetNamespace(), Name: o.GetName()}
	}
	owner := owners[max(0, slices.IndexFunc(owners, func(r metav1.OwnerReference) bool { return r.Controller != nil && *r.Controller }))]
	return query.Ref{
		Kind:      jobs.KindOf(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)),
		Namespace: o.GetNamespace(),
		Name:      owner.Name,
	}
}
