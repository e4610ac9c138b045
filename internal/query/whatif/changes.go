package whatif

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// Changes stand in for recorded objects of the same kind and name, for all of a log.
type Changes struct {
	Config  *events.Config // nil to keep the recorded one
	Objects []*events.Object
	// Remove names recorded objects that are to be left out.
	Remove []query.Ref
	// Since, if it is set, is where in the log both reruns begin.
	Since query.Moment
}

// earlier moves the times of the Reservations back by how far a log's clock was stepped.
func (c Changes) earlier(by events.Duration) Changes {
	c.Objects = slices.Clone(c.Objects)
	for i, o := range c.Objects {
		c.Objects[i] = reservedLater(o, -by)
	}
	return c
}

// Check refuses changes that cannot be made to a tape.
func (t *Tape) Check(c Changes) error {
	named := c.byName()
	for _, ref := range c.Remove {
		if named[ref] != nil {
			return fmt.Errorf("%s %s is both in the files and to be removed; leave out one", ref.Kind, ref.Name)
		}
		if !slices.ContainsFunc(t.steps, func(s step) bool { return s.put != nil && refOf(s.put) == ref }) {
			return fmt.Errorf("there is no %s %q to remove in this part of the log; check the name", ref.Kind, ref.Name)
		}
	}
	return nil
}

func refOf(o *events.Object) query.Ref {
	return query.Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

func (c Changes) byName() map[query.Ref]*events.Object {
	named := map[query.Ref]*events.Object{}
	for _, o := range c.Objects {
		named[refOf(o)] = o
	}
	return named
}

func isClass(kind events.Kind) bool {
	return kind == events.KindPriorityClass || kind == events.KindWorkloadPriorityClass
}

// replace gives a recorded object a changed spec. A queue is still stopped when
// it was, since a manifest says nothing of that.
func replace(recorded, changed *events.Object) *events.Object {
	o := *changed
	o.UID, o.Created, o.Deleting = recorded.UID, recorded.Created, recorded.Deleting
	if o.ClusterQueue != nil && recorded.ClusterQueue != nil && o.ClusterQueue.Stop == "" {
		o.ClusterQueue = new(*o.ClusterQueue)
		o.ClusterQueue.Stop = recorded.ClusterQueue.Stop
	}
	if o.LocalQueue != nil && recorded.LocalQueue != nil {
		o.LocalQueue = new(*o.LocalQueue)
		o.LocalQueue.Past = recorded.LocalQueue.Past
		if o.LocalQueue.Stop == "" {
			o.LocalQueue.Stop = recorded.LocalQueue.Stop
		}
	}
	return &o
}

// same compares as the log would, to which an empty list is an absent one.
func same(a, b *events.Config) bool {
	return bytes.Equal(events.EncodeFact(&events.Fact{Config: a}), events.EncodeFact(&events.Fact{Config: b}))
}

// sameSpec compares what a user has written.
func sameSpec(a, b *events.Object) bool {
	spec := func(o events.Object) []byte {
		o.UID, o.Created, o.Deleting = "", 0, false
		if o.ClusterQueue != nil {
			o.ClusterQueue = new(*o.ClusterQueue)
			o.ClusterQueue.Generation = 0
		}
		if o.QueuePolicy != nil {
			o.QueuePolicy = new(*o.QueuePolicy)
			o.QueuePolicy.Generation, o.QueuePolicy.Readings = 0, nil
		}
		if o.Reservation != nil {
			o.Reservation = new(*o.Reservation)
			o.Reservation.Generation = 0
		}
		if lq := o.LocalQueue; lq != nil {
			o.LocalQueue = &events.LocalQueue{ClusterQueue: lq.ClusterQueue, Stop: lq.Stop, Weight: lq.Weight}
		}
		return events.EncodeFact(&events.Fact{Object: sandbox.WithoutPlacedPods(&o)})
	}
	return bytes.Equal(spec(*a), spec(*b))
}

// describe says what becomes of each change.
func (t *Tape) describe(c Changes) (lines []string) {
	type versions struct{ same, other int }
	named, seen := c.earlier(t.stepped).byName(), map[query.Ref]versions{}
	var configs versions
	count := func(v versions, same bool) versions {
		if same {
			return versions{v.same + 1, v.other}
		}
		return versions{v.same, v.other + 1}
	}
	for _, s := range t.steps {
		if s.config != nil && c.Config != nil {
			configs = count(configs, same(s.config, c.Config))
		} else if s.put != nil && named[refOf(s.put)] != nil {
			seen[refOf(s.put)] = count(seen[refOf(s.put)], sameSpec(s.put, replace(s.put, named[refOf(s.put)])))
		}
	}
	say := func(what string, v versions) {
		switch {
		case v == versions{}:
			lines = append(lines, what+" is new, and exists from the beginning")
		case v.other == 0:
			lines = append(lines, what+" is as recorded")
		case v.same+v.other > 1:
			lines = append(lines, what+" was edited during the log; the file's version stands for all of that time")
		default:
			lines = append(lines, what+" is changed")
		}
	}
	if c.Config != nil {
		say("The Configuration", configs)
	}
	ignored := 0
	for _, o := range c.Objects {
		what := fmt.Sprintf("%s %s", o.Kind, o.Name)
		if o.Namespace != "" {
			what += " in namespace " + o.Namespace
		}
		switch {
		case bears(o.Kind):
			say(what, seen[refOf(o)])
		case isClass(o.Kind) && o.Priority != nil:
			lines = append(lines, fmt.Sprintf("%s gives its Workloads priority %d", what, o.Priority.Value))
		case o.Job != nil || o.Workload != nil:
			ignored++
		default:
			lines = append(lines, what+" has no effect on a rerun, in which admission checks pass at once")
		}
	}
	for _, ref := range c.Remove {
		lines = append(lines, fmt.Sprintf("%s %s is removed", ref.Kind, ref.Name))
	}
	if ignored > 0 {
		lines = append(
			lines,
			fmt.Sprintf(
				"Jobs and Workloads in the files (%d) are left out, as the work comes from the log; try those with docket simulate",
				ignored,
			),
		)
	}
	return lines
}
