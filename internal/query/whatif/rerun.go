package whatif

import (
	"context"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

type rerun struct {
	runner
	config  *events.Config
	changed map[query.Ref]*events.Object
	removed []query.Ref
	jobs    map[events.UID]*job
}

// Rerun plays an ended tape under some changes, and tells progress how many of
// its steps are done. Several may play one tape at a time.
func (t *Tape) Rerun(ctx context.Context, c Changes, progress func(done, total int)) (Run, error) {
	c = c.earlier(t.stepped)
	r := &rerun{
		runner: newRunner(t.begin), jobs: map[events.UID]*job{},
		config: c.Config, changed: c.byName(), removed: c.Remove,
	}
	r.State.LearnFrom(t.learned)
	r.State.MeterFrom(t.learned)
	r.StopsIn = t.stopTime()
	r.Watch = func(d *events.Decision) {
		if w := r.State.Workloads[d.Workload]; w != nil {
			r.meter.decision(r.State, w, d, r.jobs[w.ObjectUID].measured(), r.Now())
		}
		if d.Close != nil {
			delete(r.jobs, r.State.Workloads[d.Workload].ObjectUID)
		}
	}
	for _, o := range t.newAmong(c) {
		if o.QueuePolicy != nil { // as if it were applied today, an older policy that is as near wins
			o = new(*o)
			o.Created = t.end
		} else if o.Reservation != nil {
			o = new(*o)
			o.Created = t.begin
		}
		r.put(o)
	}
	for i := range t.steps {
		if err := r.runUntil(ctx, t.steps[i].at); err != nil {
			return Run{}, err
		}
		r.take(&t.steps[i])
		if i%1024 == 0 {
			progress(i, len(t.steps))
		}
	}
	if err := r.runUntil(ctx, t.end); err != nil {
		return Run{}, err
	}
	r.settle()
	for _, w := range r.State.Workloads {
		if sandbox.IsRegrowth(w) {
			continue
		}
		if o := &r.meter.outcomes[r.jobs[w.ObjectUID].index]; o.settled == 0 {
			o.queue = answer.QueueOf(w)
		}
	}
	r.meter.end(r.State, t.end)
	run := t.figures(r.meter)
	run.troubles = r.troubles
	return run, nil
}

// figures counts the waits of work that never got quota too, or a job that starves would not show.
func (t *Tape) figures(m *meter) Run {
	return m.run(t.begin, t.end, func(o *outcome) events.Duration { return o.waitUntil(t.end) })
}

func (t *Tape) stopTime() events.Duration {
	return percentile(slices.Sorted(slices.Values(t.stops)), 50)
}

// newAmong returns the changed objects that the log never had.
func (t *Tape) newAmong(c Changes) []*events.Object {
	recorded := map[query.Ref]bool{}
	for _, s := range t.steps {
		if s.put != nil {
			recorded[refOf(s.put)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Objects), func(o *events.Object) bool { return !bears(o.Kind) || recorded[refOf(o)] })
}

func (r *rerun) take(s *step) {
	switch {
	case s.config != nil && r.config != nil:
		r.Configure(*r.config)
	case s.config != nil:
		r.Configure(*s.config)
	case s.put != nil && slices.Contains(r.removed, refOf(s.put)):
	case s.put != nil && r.changed[refOf(s.put)] != nil:
		r.put(replace(s.put, r.changed[refOf(s.put)]))
	case s.put != nil:
		r.put(s.put)
	case s.remove != nil:
		r.Delete(s.remove.UID)
		r.meter.requota(r.State, s.remove, r.Now())
	case s.submit != nil:
		j := s.submit
		o, workload := *j.standIn, *j.standIn.Workload
		r.follow(&workload, j.first)
		o.Workload, r.jobs[o.UID] = &workload, j
		r.meter.arrive(j.index, j.arrival(r.Now()))
		r.Submit(&o, &j.behavior)
	case s.edit != nil:
		r.Edit(s.edit.standIn.UID, func(w *events.Workload) { r.follow(w, s.intent) })
	}
}

func (r *rerun) follow(w *events.Workload, in intent) {
	w.Spec, w.Priority, w.Boost, w.Inactive = in.spec, in.priority, in.boost, in.aside
	if class := r.changed[query.Ref{Kind: in.class.Kind, Name: in.class.Name}]; class != nil && class.Priority != nil {
		w.Priority = class.Priority.Value
	}
}
