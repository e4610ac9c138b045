package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
)

func (d *demo) play(ctx context.Context, s scene) error {
	d.screen.heading(s.title)
	if err := d.cluster.create(ctx, s.queues); err != nil {
		return err
	}
	// Kinds reach the log in no common order, and a Job that overtook its
	// queue would first wait for that.
	if err := d.await(ctx, "the queues", func() (bool, error) { return d.narrator.knows(d.cluster.created), nil }); err != nil {
		return err
	}
	var open []string // the scene's Jobs that have not ended
	for _, st := range s.steps {
		for _, j := range st.submit {
			open = append(open, j.name)
		}
		open = slices.DeleteFunc(open, func(name string) bool { return slices.Contains(st.end, name) })
		if err := d.take(ctx, st, open); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) take(ctx context.Context, st step, open []string) error {
	d.screen.pause(ctx)
	d.screen.caption(st.caption)
	for _, j := range st.submit {
		if err := d.cluster.submit(ctx, j); err != nil {
			return err
		}
	}
	for _, name := range st.end {
		if err := d.cluster.end(ctx, name); err != nil {
			return fmt.Errorf("cannot end Job %s: %w", name, err)
		}
	}
	var seen settled
	err := d.await(ctx, strings.Join(st.running, " and ")+" to run and the rest to wait", func() (_ bool, err error) {
		if seen, err = d.count(ctx, open); err != nil {
			return false, err
		}
		return slices.Equal(seen.running, st.running) && len(seen.running)+len(seen.suspended) == len(open), nil
	})
	if err == nil {
		d.screen.aside(seen.String())
	}
	return err
}

// await shows decisions until done. Nothing acts on a decision before the log
// has it, so a last look at the log shows all that led there.
func (d *demo) await(ctx context.Context, what string, done func() (bool, error)) error {
	return d.docket.await(ctx, what, func(ctx context.Context) (bool, error) {
		over, err := done()
		if err != nil {
			return false, err
		}
		return over, d.narrator.catchUp(ctx)
	})
}

// settled is the Jobs that have come to rest, one way or the other.
type settled struct{ running, suspended []string }

func (d *demo) count(ctx context.Context, names []string) (settled, error) {
	jobs, err := d.cluster.list(ctx)
	if err != nil {
		return settled{}, err
	}
	var c settled
	for _, name := range names {
		switch j := jobs[name]; {
		case j == nil:
		case d.cluster.runs(j):
			c.running = append(c.running, name)
		case suspended(j) && d.narrator.hasReason(j.UID):
			c.suspended = append(c.suspended, name)
		}
	}
	return c, nil
}

func suspended(j *batchv1.Job) bool { return j.Spec.Suspend != nil && *j.Spec.Suspend }

func (c settled) String() string {
	text := "Running: " + strings.Join(c.running, ", ") + "."
	if len(c.suspended) > 0 {
		text += " Suspended: " + strings.Join(c.suspended, ", ") + "."
	}
	return text
}
