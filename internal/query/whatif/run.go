package whatif

import (
	"context"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/plan/policies"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// runner is a World that is measured.
type runner struct {
	*sandbox.World
	meter *meter
	// troubles has, for each QueuePolicy and Reservation, the last reason why it was not in force, or "".
	troubles map[query.Ref]string
	checked  uint64 // the SpecVersion that they are of
}

func newRunner(begin events.Time) runner {
	return runner{World: sandbox.New(begin), meter: newMeter(), troubles: map[query.Ref]string{}}
}

func (r *runner) put(o *events.Object) {
	if o.QueuePolicy != nil { // the run counts its own hours, whatever a manifest's status shows
		o = new(*o)
		o.QueuePolicy = new(*o.QueuePolicy)
		o.QueuePolicy.Readings = nil
	}
	r.Put(o)
	r.meter.requota(r.State, o, r.Now())
}

// settle is Settle, and notes which policies are in force.
func (r *runner) settle() {
	r.Settle()
	if r.checked == r.State.SpecVersion {
		return
	}
	r.checked = r.State.SpecVersion
	for _, o := range slices.Concat(r.State.QueuePolicies(), r.State.Reservations()) {
		_, known := r.troubles[refOf(o.Object)]
		if !known || o.Reservation == nil || o.Reservation.End > r.Now() { // to end is no trouble
			r.troubles[refOf(o.Object)] = policies.Trouble(r.State, o)
		}
	}
}

// runUntil goes from event to event, since a changed configuration may make very many.
func (r *runner) runUntil(ctx context.Context, end events.Time) error {
	for r.Now() < end && ctx.Err() == nil {
		r.settle()
		if next := r.Next(); next != 0 && next < end {
			r.RunUntil(next)
		} else {
			r.RunUntil(end)
		}
	}
	return ctx.Err()
}

func troubleNotes(troubles map[query.Ref]string) (notes []string) {
	for ref, trouble := range troubles {
		if trouble != "" {
			notes = append(notes, fmt.Sprintf("%s %s is not in force as written: %s", ref.Kind, ref.Name, trouble))
		}
	}
	slices.Sort(notes)
	return notes
}
