package observe

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/lease"
)

// A kind that leaves the configuration drains: no new job of it is taken, and it is
// watched and served for as long as it has live work.

// Dropped returns the kinds that were served and are not configured. With no Lease
// to tell, those are all that Docket knows.
func Dropped(c *events.Config, before *lease.Lease) []events.Kind {
	kinds := append([]events.Kind{jobs.BatchJob}, podgroup.Kinds...)
	for _, k := range framework.Known() {
		kinds = append(kinds, k.Name())
	}
	if before != nil {
		kinds = slices.Clone(before.Kinds)
	}
	return slices.DeleteFunc(kinds, func(kind events.Kind) bool { return slices.Contains(c.Kinds, kind) })
}

// Moved reports whether the configuration's origin is not the one that was served.
func Moved(c *events.Config, before *lease.Lease) bool {
	return before != nil && before.Origin != "" && before.Origin != c.MultiKueue.Origin
}

// LiveWork is what has yet to end in a cluster.
type LiveWork struct {
	kinds      []events.Kind
	dispatched bool
}

// Add takes a Workload or a queued pod.
func (l *LiveWork) Add(item Seen) {
	if kind := liveKind(item); kind != "" && !l.has(kind) {
		l.kinds = append(l.kinds, kind)
	}
	if w, isWorkload := item.Object.(*v1beta2.Workload); isWorkload && !l.dispatched {
		s := status(w)
		l.dispatched = !s.Finished.True && (s.Worker != "" || len(s.Nominated) > 0)
	}
}

func (l *LiveWork) has(kind events.Kind) bool { return slices.Contains(l.kinds, kind) }

func liveKind(item Seen) events.Kind {
	switch o := item.Object.(type) {
	case *corev1.Pod:
		if m := podgroup.MemberOf(o); m != nil && (m.Finalized || !m.Ended()) {
			return m.Key.Kind
		}
	case *v1beta2.Workload:
		if status(o).Finished.True && !slices.Contains(o.Finalizers, api.InUseFinalizer) {
			return ""
		}
		if podGroup, found := podgroup.KeyOfWorkload(o); found {
			return podGroup.Kind
		}
		if controller := owner(o); controller != nil {
			return controller.Kind
		}
	}
	return ""
}

// Serve returns the configuration with the dropped kinds that are still live, and
// what the Lease has to keep of that. No job that is created from now on is taken.
func Serve(c *events.Config, before *lease.Lease, live *LiveWork, now events.Time) (*events.Config, lease.Served) {
	wider := *c
	if Moved(c, before) && live.dispatched { // under another origin, those jobs would count as gone
		wider.MultiKueue.Origin = before.Origin
	}
	before, dropped := cmp.Or(before, &lease.Lease{}), Dropped(c, before)
	served := lease.Served{
		Kinds:     slices.Clone(c.Kinds),
		Described: slices.Clone(c.Described),
		Draining:  map[events.Kind]events.Time{},
		Origin:    wider.MultiKueue.Origin,
	}
	anyPods := slices.ContainsFunc(podgroup.Kinds, live.has)
	for _, kind := range dropped {
		if live.has(kind) || (anyPods && (kind == podgroup.Pod || kind == podgroup.NamedGroup)) {
			served.Kinds = append(served.Kinds, kind)
			served.Draining[kind] = cmp.Or(before.Draining[kind], now)
		}
	}
	for _, text := range before.Described {
		var d config.KindDescription
		if json.Unmarshal([]byte(text), &d) == nil && served.Draining[jobs.KindOf(d.GVK())] != 0 {
			served.Described = append(served.Described, text)
		}
	}
	wider.Kinds, wider.Described = served.Kinds, served.Described
	return &wider, served
}
