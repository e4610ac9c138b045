package observe

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// The years of which a fact has a time zone's rules. They do not depend on the present, so that the fact does not.
const firstYear, lastYear = 2000, 2100

// ZoneOffsets returns the rules of a valid time zone, or nil for UTC.
func ZoneOffsets(name string) (offsets []events.ZoneOffset) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.UTC {
		return nil
	}
	for t := time.Date(firstYear, 1, 1, 0, 0, 0, 0, zone); !t.IsZero() && t.Year() < lastYear; {
		_, seconds := t.Zone()
		offset := events.Duration(seconds) * events.Second
		if offsets == nil || offsets[len(offsets)-1].Offset != offset {
			offsets = append(offsets, events.ZoneOffset{From: events.TimeOf(t), Offset: offset})
		}
		_, end := t.ZoneBounds()
		if !end.IsZero() && !end.After(t) { // the library takes a leap year for 365 days
			end = t.Add(24 * time.Hour)
		}
		t = end
	}
	return offsets
}

const (
	// maxReadingBytes keeps a policy's fact within its bound, whatever its status holds.
	maxReadingBytes = 256 << 10
	longestPeriod   = 32 * 24 * events.Hour
)

// readings returns the hours that a policy's status shows. It leaves out what cannot be read.
func readings(o *v1alpha1.QueuePolicy) (all []events.BudgetReading) {
	const perItem = 40
	size := 0
	for _, queue := range o.Status.ClusterQueues {
		b := queue.Budget
		if b == nil || b.PeriodStart == nil || b.PeriodEnd == nil || b.CountedUntil == nil {
			continue
		}
		r := events.BudgetReading{
			ClusterQueue: queue.Name,
			Start:        events.TimeOf(b.PeriodStart.Time), End: events.TimeOf(b.PeriodEnd.Time), At: events.TimeOf(b.CountedUntil.Time),
		}
		size += perItem + len(queue.Name)
		for _, hours := range b.Resources {
			if used, err := resource.ParseQuantity(clip(hours.Used)); err == nil && used.Sign() >= 0 {
				r.Used = append(r.Used, quantity(corev1.ResourceName(hours.Name), used))
				size += perItem/2 + len(hours.Name)
			}
		}
		if size <= maxReadingBytes && 0 < r.Start && r.Start <= r.At && r.At < r.End && r.End.Sub(r.Start) <= longestPeriod {
			all = append(all, r)
		}
	}
	return all
}

// withoutStatus returns an object as far as its changes are worth a fact. The hours in a policy's
// status matter only to a log that lacks them, and that begins with a new Feed.
func withoutStatus(item Seen) (Seen, bool) {
	policy, ok := item.Object.(*v1alpha1.QueuePolicy)
	if ok {
		item.Object = &v1alpha1.QueuePolicy{ObjectMeta: policy.ObjectMeta, Spec: policy.Spec}
	}
	return item, ok
}

// scavenges reports whether a Workload's status shows that for its present reservation.
func scavenges(w *v1beta2.Workload, status *events.Status) bool {
	c := meta.FindStatusCondition(w.Status.Conditions, api.ConditionBudgetSpent)
	return c != nil && c.Reason == api.ReasonScavenging && status.Admission != nil &&
		events.TimeOf(c.LastTransitionTime.Time) >= status.Reserved.Since
}
