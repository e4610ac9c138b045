package kueuectl

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/query"
)

// queueTable makes the rows of ClusterQueues, LocalQueues and flavors. Its
// methods report whether the filter lets a row through.
type queueTable struct {
	Filter
	namespace string
	now       time.Time
	wide      bool
}

func (t queueTable) header(n *Noun) []string {
	switch n {
	case ClusterQueue:
		return widened(t.wide, []string{"NAME", "COHORT", "PENDING WORKLOADS", "ADMITTED WORKLOADS", "ACTIVE", "AGE"}, "MESSAGE")
	case LocalQueue:
		return widened(t.wide, []string{"NAME", "CLUSTERQUEUE", "PENDING WORKLOADS", "ADMITTED WORKLOADS", "AGE"}, "STOPPED")
	}
	return []string{"NAME", "NODE LABELS", "AGE"}
}

func widened(wide bool, cells []string, more ...string) []string {
	if wide {
		return append(cells, more...)
	}
	return cells
}

func (t queueTable) clusterQueue(q query.ClusterQueue) (row, bool) {
	cells := []string{
		q.Name,
		q.Cohort,
		strconv.Itoa(q.Pending),
		strconv.Itoa(q.Admitted),
		strconv.FormatBool(q.Active),
		age(q.Created, t.now),
	}
	return row{name: q.Name, cells: widened(t.wide, cells, q.Message)}, !slices.Contains(t.Active, !q.Active)
}

func (t queueTable) localQueue(q query.LocalQueue) (row, bool) {
	cells := []string{q.Name, q.ClusterQueue, strconv.Itoa(q.Pending), strconv.Itoa(q.Admitted), age(q.Created, t.now)}
	return row{namespace: q.Namespace, name: q.Name, cells: widened(t.wide, cells, strconv.FormatBool(q.Stopped))},
		matches(t.namespace, q.Namespace) && matches(t.ClusterQueue, q.ClusterQueue)
}

func (t queueTable) flavor(f query.Flavor) (row, bool) {
	var pairs []string
	for _, label := range f.NodeLabels {
		pairs = append(pairs, label.Key+"="+label.Value)
	}
	return row{name: f.Name, cells: []string{f.Name, strings.Join(pairs, ", "), age(f.Created, t.now)}}, true
}

func (s *Session) loggedQueues(ctx context.Context, n *Noun, f Filter, l *listing) error {
	answer, err := ask[query.Queues](ctx, s, query.Request{Topic: query.AboutQueues, At: f.At})
	if err != nil {
		return err
	}
	t := queueTable{f, s.scope(n, f), s.now(f, answer.At), l.wide()}
	l.header = t.header(n)
	switch n {
	case ClusterQueue:
		fill(l, answer.At, answer.ClusterQueues, 0, t.clusterQueue)
	case Flavor:
		fill(l, answer.At, answer.Flavors, 0, t.flavor)
	default:
		fill(l, answer.At, answer.LocalQueues, answer.HiddenLocalQueues, t.localQueue)
		s.noteHidden(LocalQueue, answer.HiddenLocalQueues)
	}
	return nil
}

// logged is a listing from the log, as -o json prints it.
type logged[T any] struct {
	At     query.Moment `json:"at"`
	Items  []T          `json:"items"`
	Total  int          `json:"total"`
	Hidden int          `json:"hidden,omitzero"`
}

func fill[T any](l *listing, at query.Moment, items []T, hidden int, toRow func(T) (row, bool)) {
	kept := []T{}
	for _, item := range items {
		if r, ok := toRow(item); ok {
			r.value = item
			l.rows, kept = append(l.rows, r), append(kept, item)
		}
	}
	l.answer = logged[T]{at, kept, len(kept), hidden}
}

func (s *Session) noteHidden(n *Noun, count int) {
	if count > 0 {
		s.note("%ss hidden from you: %d, in namespaces where you may not read Workloads.", n.Kind, count)
	}
}

// queueFields is what the tables show of a ClusterQueue, LocalQueue or flavor.
// A quota that cannot be read must not keep its queue out of the list.
type queueFields struct {
	Spec struct {
		CohortName   string             `json:"cohortName"`
		ClusterQueue string             `json:"clusterQueue"`
		StopPolicy   v1beta2.StopPolicy `json:"stopPolicy"`
		NodeLabels   map[string]string  `json:"nodeLabels"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Pending    int                `json:"pendingWorkloads"`
		Admitted   int                `json:"admittedWorkloads"`
	} `json:"status"`
}

func fieldsOf[T any](o *object) (fields T, err error) {
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &fields); err != nil {
		return fields, fmt.Errorf("cannot read %s: %w", qualified(o.GroupVersionKind().GroupKind(), o.GetName()), err)
	}
	return fields, nil
}

func (s *Session) liveQueues(ctx context.Context, n *Noun, f Filter, l *listing) error {
	t := queueTable{f, s.scope(n, f), time.Now(), l.wide()}
	l.header = t.header(n)
	return s.each(ctx, n, t.namespace, f.options(), func(o *object) error {
		fields, err := fieldsOf[queueFields](o)
		if r, ok := t.live(n, o, fields); ok {
			l.add(r, o)
		}
		return err
	})
}

func (t queueTable) live(n *Noun, o *object, q queueFields) (row, bool) {
	created := events.TimeOf(o.GetCreationTimestamp().Time)
	counts := query.Counts{Pending: q.Status.Pending, Admitted: q.Status.Admitted}
	switch n {
	case ClusterQueue:
		cq := query.ClusterQueue{Name: o.GetName(), Cohort: q.Spec.CohortName, Created: created, Counts: counts}
		if c := meta.FindStatusCondition(q.Status.Conditions, api.ConditionActive); c != nil {
			cq.Active = c.Status == metav1.ConditionTrue
			if !cq.Active {
				cq.Message = c.Message
			}
		}
		return t.clusterQueue(cq)
	case LocalQueue:
		return t.localQueue(query.LocalQueue{
			Namespace: o.GetNamespace(), Name: o.GetName(), ClusterQueue: q.Spec.ClusterQueue, Created: created, Counts: counts,
			Stopped: q.Spec.StopPolicy != "" && q.Spec.StopPolicy != v1beta2.StopPolicyNone,
		})
	}
	flavor := query.Flavor{Name: o.GetName(), Created: created}
	for _, key := range slices.Sorted(maps.Keys(q.Spec.NodeLabels)) {
		flavor.NodeLabels = append(flavor.NodeLabels, events.Label{Key: key, Value: q.Spec.NodeLabels[key]})
	}
	return t.flavor(flavor)
}
