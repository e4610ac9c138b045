package observe

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/api/validation"
)

// WatchedAt is Watched with Docket's own kinds, if a log of this level can hold them.
func WatchedAt(c *events.Config, level events.Format) []events.Kind {
	if level < events.Format2 {
		return Watched(c)
	}
	return slices.Concat(Watched(c), events.PolicyKinds)
}

func queuePolicy(o *v1alpha1.QueuePolicy) (*events.QueuePolicy, events.DecodeError) {
	if validation.QueuePolicy(o) != nil {
		return nil, events.ObjectUnreadable
	}
	read := func(text v1alpha1.Duration, unit time.Duration) events.Duration {
		d, _ := text.Parse() // it was validated
		return events.DurationOf(d.Truncate(unit))
	}
	fact := &events.QueuePolicy{
		Generation: o.Generation, ClusterQueues: each(o.Spec.ClusterQueues, text), Cohorts: each(o.Spec.Cohorts, text),
	}
	if s := o.Spec.RunTime; s != nil {
		fact.RunTime = &events.RunTimePolicy{Default: read(s.Default, time.Second), Max: read(s.Max, time.Second)}
	}
	if s := o.Spec.Backfill; s != nil {
		fact.Backfill = &events.BackfillPolicy{}
		if s.BookAfter != "" {
			fact.Backfill.BookAfter = new(read(s.BookAfter, time.Millisecond))
		}
	}
	if s := o.Spec.Preemption; s != nil {
		fact.Preemption = &events.PreemptionPolicy{
			MinRunTime: read(s.MinRunTime, time.Millisecond), Notice: read(s.Notice, time.Millisecond),
		}
	}
	if s := o.Spec.PerUser; s != nil {
		fact.PerUser = &events.PerUserPolicy{Resources: quantities(s.Resources)}
		for i := range fact.PerUser.Resources {
			fact.PerUser.Resources[i].Nanos = 0 // nobody can hold a part of a unit
		}
		if s.Waiting != nil {
			fact.PerUser.Waiting = *s.Waiting
		}
	}
	if s := o.Spec.Budget; s != nil {
		fact.Budget = &events.BudgetPolicy{
			Period: events.Period(s.Period), TimeZone: s.TimeZone,
			Hours: quantities(s.Hours), Scavenge: s.WhenSpent == "Scavenge", Offsets: ZoneOffsets(s.TimeZone),
		}
		fact.Readings = readings(o)
	}
	return fact, ""
}

func reservationSpec(o *v1alpha1.Reservation) (*events.Reservation, events.DecodeError) {
	if validation.Reservation(o) != nil {
		return nil, events.ObjectUnreadable
	}
	spec := &o.Spec
	return &events.Reservation{
		Generation: o.Generation, ClusterQueue: spec.ClusterQueue, Cohort: spec.Cohort, Flavor: spec.Flavor,
		Start: events.TimeOf(spec.Start.Time), End: events.TimeOf(spec.End.Time), Preempt: spec.Preempt,
		Resources: each(slices.Sorted(maps.Keys(spec.Resources)), func(name corev1.ResourceName) events.Quantity {
			return events.Quantity{Resource: string(name), Value: amount(name, spec.Resources[name])}
		}),
	}, ""
}

// user returns the user of a fact, given the object's annotation and labels.
func (ob Observer) user(annotation string, labels map[string]string) string {
	if ob.Format < events.Format2 {
		return ""
	}
	if annotation == "" {
		return clip(labels[ob.UserLabel])
	}
	return clip(annotation)
}

// addTimeFields adds to a job's spec what the policies go by.
func (ob Observer) addTimeFields(spec *events.Spec, deadlineSeconds int32, serving bool) {
	if ob.Format >= events.Format2 {
		spec.DeadlineSeconds, spec.Serving = deadlineSeconds, serving
	}
}

// timeLimit returns the limit that a Workload's status shows for its present reservation.
func timeLimit(w *v1beta2.Workload, status *events.Status) events.TimeLimit {
	c := meta.FindStatusCondition(w.Status.Conditions, api.ConditionTimeLimited)
	// Kueue may have left the condition of an earlier reservation.
	if c == nil || status.Admission == nil || events.TimeOf(c.LastTransitionTime.Time) < status.Reserved.Since {
		return events.TimeLimit{}
	}
	seconds := api.TimeLimitSeconds(c)
	return events.TimeLimit{Seconds: seconds, Deadline: seconds > 0 && c.Reason == api.ReasonActiveDeadline}
}
