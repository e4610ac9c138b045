package kueuectl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// Filter is the flags of list. Each noun has only some.
type Filter struct {
	AllNamespaces            bool
	Labels, Fields           string
	At                       query.Moment
	ClusterQueue, LocalQueue string
	// For is TYPE/NAME.
	For      string
	Statuses []string
	Active   []bool
}

func (f Filter) check() error {
	if _, err := labels.Parse(f.Labels); err != nil {
		return fmt.Errorf("--selector is %q: %w", f.Labels, err)
	}
	if _, err := fields.ParseSelector(f.Fields); err != nil {
		return fmt.Errorf("--field-selector is %q; write FIELD=VALUE or FIELD!=VALUE, with commas between", f.Fields)
	}
	if kind, name, _ := strings.Cut(f.For, "/"); f.For != "" && (kind == "" || name == "" || strings.Contains(name, "/")) {
		return fmt.Errorf("--for is %q; write TYPE/NAME, such as job/train", f.For)
	}
	if len(f.Active) > 1 {
		return errors.New("give --active once, as true or false")
	}
	return checkStatuses(f.Statuses)
}

func (f Filter) options() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: f.Labels, FieldSelector: f.Fields}
}

// scope is the namespace to list, or empty for all.
func (s *Session) scope(n *Noun, f Filter) string {
	if f.AllNamespaces || !n.Namespaced {
		return ""
	}
	return s.Namespace
}

// listing is what list has found. It has an answer if that came from the log.
type listing struct {
	printer
	header []string
	rows   []row
	answer any
}

type row struct {
	namespace, name string
	cells           []string
	// job and message are those of a Workload. A job that has no Workload has a row with no name.
	job     query.Ref
	message string
	// value is what an encoder prints, and version its resourceVersion if it has one.
	value   any
	version string
}

// add keeps the object only if it will be printed.
func (l *listing) add(r row, o *object) {
	r.namespace, r.name, r.version = o.GetNamespace(), o.GetName(), o.GetResourceVersion()
	if l.encoder != nil {
		r.value = l.content(o)
	}
	l.rows = append(l.rows, r)
}

// List prints the objects of a noun.
func (s *Session) List(ctx context.Context, n *Noun, f Filter, o Output) error {
	p, err := o.printer()
	if err != nil {
		return err
	}
	l, err := s.find(ctx, n, f, p)
	if err != nil {
		return err
	}
	switch namespace := s.scope(n, f); {
	case l.encoder != nil && l.answer != nil:
		return l.encode(s.Out, l.answer)
	case l.encoder != nil:
		items := []any{}
		for _, r := range l.rows {
			items = append(items, r.value)
		}
		return l.encode(
			s.Out,
			map[string]any{"apiVersion": n.version.String(), "kind": n.Kind + "List", "metadata": map[string]any{}, "items": items},
		)
	case len(l.rows) == 0 && namespace != "":
		s.note("No %ss found in namespace %s; -A looks in all.", n.Kind, namespace)
		return nil
	case len(l.rows) == 0:
		s.note("No %ss found.", n.Kind)
		return nil
	}
	withNamespace := n.Namespaced && f.AllNamespaces
	var table [][]string
	for _, r := range l.rows {
		if cells := l.line(n, r, withNamespace); cells != nil {
			table = append(table, cells)
		}
	}
	l.NoHeaders = l.NoHeaders || l.names()
	defer s.noteWithoutWorkload(l, l.rows)
	return l.table(s.Out, l.heading(withNamespace), table)
}

// line is what is printed of a row, or nil.
func (l *listing) line(n *Noun, r row, withNamespace bool) []string {
	switch {
	case l.names() && r.name == "":
		return nil
	case l.names():
		return []string{n.qualified(r.name)}
	case withNamespace:
		return slices.Concat([]string{r.namespace}, r.cells)
	}
	return r.cells
}

func (l *listing) heading(withNamespace bool) []string {
	if withNamespace {
		return slices.Concat([]string{"NAMESPACE"}, l.header)
	}
	return l.header
}

// find asks the Kubernetes API where there is one and it can answer, else the log.
func (s *Session) find(ctx context.Context, n *Noun, f Filter, p printer) (*listing, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	l := &listing{printer: p}
	if !s.Direct && f.At == (query.Moment{}) {
		err := s.fromCluster(ctx, n, f, l)
		if !errors.Is(err, errUnserved) {
			return l, err
		}
		if _, err := ask[query.Namespaces](ctx, s, query.Request{Topic: query.AboutNamespaces}); err != nil {
			return nil, err
		}
	}
	const cure = "a log has none. Ask a cluster about the present: leave out --log, --data-dir, --nats-url, --at, and a --server that is Docket's own"
	switch {
	case n == Pod:
		return nil, errors.New("cannot list pods: " + cure)
	case f.Labels != "":
		return nil, errors.New("--selector needs the objects' labels, and " + cure)
	case f.Fields != "":
		return nil, errors.New("--field-selector needs the objects' fields, and " + cure)
	case n == Workload:
		return l, s.loggedWorkloads(ctx, f, l)
	}
	return l, s.loggedQueues(ctx, n, f, l)
}

func (s *Session) fromCluster(ctx context.Context, n *Noun, f Filter, l *listing) error {
	switch n {
	case Workload:
		return s.liveWorkloads(ctx, f, l)
	case Pod:
		return s.pods(ctx, f, l)
	}
	return s.liveQueues(ctx, n, f, l)
}

// now is what ages count up to. A live log's last record may be old.
func (s *Session) now(f Filter, answered query.Moment) time.Time {
	if s.Direct || f.At != (query.Moment{}) {
		return answered.Time.Std()
	}
	return time.Now()
}

func age(created events.Time, now time.Time) string {
	if created == 0 {
		return "<unknown>"
	}
	return duration.HumanDuration(max(0, now.Sub(created.Std())))
}

// matches reports whether a value passes a flag, which may be unset.
func matches(flag, value string) bool { return flag == "" || flag == value }
