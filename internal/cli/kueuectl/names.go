package kueuectl

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// Names returns a noun's objects, for completion. A failure gives none.
func (s *Session) Names(ctx context.Context, n *Noun) (names []string) {
	if n == Namespace {
		return s.namespaces(ctx)
	}
	if l, err := s.find(ctx, n, Filter{}, printer{Output: NewOutput("name")}); err == nil {
		for _, r := range l.rows {
			names = append(names, r.name)
		}
	}
	return names
}

// TreeNames returns the cohorts and ClusterQueues, for completion.
func (s *Session) TreeNames(ctx context.Context) (names []string) {
	answer, _ := ask[query.Queues](ctx, s, query.Request{Topic: query.AboutQueues}) // a failure gives none
	for _, c := range answer.Cohorts {
		names = append(names, c.Name)
	}
	for _, q := range answer.ClusterQueues {
		names = append(names, q.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// namespaces asks Docket for a user who may not list them.
func (s *Session) namespaces(ctx context.Context) (names []string) {
	if !s.Direct && s.each(ctx, Namespace, "", metav1.ListOptions{}, func(o *object) error {
		names = append(names, o.GetName())
		return nil
	}) == nil {
		return names
	}
	answer, _ := ask[query.Namespaces](ctx, s, query.Request{Topic: query.AboutNamespaces}) // a failure gives none
	return answer.Items
}

// Jobs returns the namespace's jobs as TYPE/NAME, for completion. If typed has
// its slash, they have its spelling of the type.
func (s *Session) Jobs(ctx context.Context, typed string, at query.Moment) (names []string) {
	answer, err := ask[query.Workloads](ctx, s, query.Request{Topic: query.AboutWorkloads, Namespace: s.Namespace, At: at})
	if err != nil && !s.Direct {
		_ = s.each(ctx, Workload, s.Namespace, metav1.ListOptions{}, func(o *object) error { // a failure gives none
			answer.Items = append(answer.Items, query.Workload{Ref: ownerOf(o), Workload: o.GetName()})
			return nil
		})
	}
	word, _, chosen := strings.Cut(typed, "/")
	for _, w := range answer.Items {
		switch {
		case !chosen:
			names = append(names, typeOf(w.Kind)+"/"+w.Name)
		case Workload.Is(word) && w.Workload != "":
			names = append(names, word+"/"+w.Workload)
		case spells(word, w.Kind):
			names = append(names, word+"/"+w.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func spells(word string, kind events.Kind) bool {
	name, group, _ := strings.Cut(strings.ToLower(word), ".")
	return strings.TrimSuffix(name, "s") == typeOf(kind) && strings.Contains(string(kind), group)
}
