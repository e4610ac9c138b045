package sandbox

import (
	"cmp"
	"strconv"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// UIDOf returns the UID of the stand-in for a Workload.
func UIDOf(id events.WorkloadID) events.UID {
	return events.UID("stand-in/" + strconv.FormatUint(uint64(id), 10))
}

// StandIn returns the object of a Workload's stand-in, with no status. It knows of any notice at once.
func StandIn(w *ledger.Workload) *events.Object {
	return &events.Object{
		Kind: events.KindWorkload, UID: UIDOf(w.ID), Namespace: w.Namespace, Name: w.Name, Created: w.QueuedAt,
		Workload: &events.Workload{Spec: w.SpecWithoutJob(), Priority: w.Priority, Boost: w.AskedBoost(), Noticed: true},
	}
}

// react does what a job's controllers would after a decision.
func (w *World) react(d *events.Decision) {
	entry := w.State.Workloads[d.Workload]
	switch {
	case entry == nil:
	case d.Finish != nil, d.Deactivate != nil && d.Deactivate.Cause != "": // nobody will bring it back
		w.Delete(entry.ObjectUID)
	case entry.Admission() == nil:
	case d.Reserve != nil, d.Adopt != nil:
		w.run(entry)
	case d.Evict != nil:
		w.during(entry, w.StopsIn, func() { w.release(entry) })
	}
}

// during does something after a time, if the present reservation still stands then.
func (w *World) during(entry *ledger.Workload, after events.Duration, do func()) {
	if cycle := entry.ReservedCycle(); after < Forever {
		w.timers.add(w.now.Add(after), func() {
			if entry.Admission() != nil && entry.ReservedCycle() == cycle {
				do()
			}
		})
	}
}

func (w *World) run(entry *ledger.Workload) {
	behavior := w.behavior[entry.ObjectUID]
	if behavior == nil {
		behavior = &Behavior{Runs: Forever}
	}
	show := func(after events.Duration, edit func(*events.Status)) {
		w.during(entry, after, func() { w.Edit(entry.ObjectUID, func(o *events.Workload) { edit(&o.Status) }) })
	}
	if policy := w.State.Config.PodsReady; policy != nil && policy.Timeout < Forever {
		show(behavior.ReadyIn, func(status *events.Status) { status.Admission, status.PodsReady.True = entry.Admission(), true })
	}
	for _, r := range behavior.GivesBack {
		show(r.After, func(status *events.Status) { status.Reclaimable = r.Pods })
	}
	w.end(entry, behavior, 0)
}

// end has a stand-in finish in its time, of which it has already had some.
func (w *World) end(entry *ledger.Workload, behavior *Behavior, had events.Duration) {
	runs, outcome := behavior.Runs, cmp.Or(behavior.Outcome, events.Succeeded)
	if deadline := events.Duration(entry.Spec.DeadlineSeconds) * events.Second; deadline > 0 && deadline < runs {
		runs, outcome = deadline, events.Failed // Kubernetes ends such a Job, and not the scheduler
	}
	if runs < Forever {
		runs = max(runs-had, 0)
	}
	// It finishes before it goes, so that the scheduler learns from it as from a real job.
	w.during(entry, runs, func() {
		if entry.KeepsQuota() {
			w.Edit(entry.ObjectUID, func(o *events.Workload) {
				o.Status.Finished = events.Condition{True: true, Reason: string(outcome), Since: w.now}
			})
		}
	})
}

// release has a stand-in stop, and give up its quota.
func (w *World) release(entry *ledger.Workload) {
	d := &events.Decision{Workload: entry.ID, Release: &events.Release{Requeue: true}}
	w.watch(d)
	_ = w.State.Apply(d) // it has a reservation, so this cannot fail
	w.news, w.released = true, append(w.released, entry)
}

// showReleases lets the released queue again. As in a cluster, their quota has
// been given to others by then.
func (w *World) showReleases() {
	for _, entry := range w.released {
		w.Edit(entry.ObjectUID, func(o *events.Workload) {
			o.Status = events.Status{Evictions: entry.Evictions()}
			if behavior := w.behavior[entry.ObjectUID]; behavior == nil || len(behavior.GivesBack) == 0 {
				o.Status.Reclaimable = entry.Reclaimed()
			}
		})
	}
	w.released = nil
}
