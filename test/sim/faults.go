package sim

import (
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// longestFault bounds each delay, outage and spell of refusals.
const longestFault = 25 * time.Second

// faults are those of one seed that are not single actions.
type faults struct {
	writes, crashes, skew bool
	refuseUntil           time.Time
	undoUntil             time.Time
}

// frozen marks a Job whose start a policy always refuses.
const frozen = "sim/frozen"

type writeFault int

const (
	writeLands writeFault = iota
	writeLost
	writeLate
	replyLost
)

func (w *world) writeFault() writeFault {
	if w.storming && w.faults.writes && w.oneIn(6) {
		return pick(w.clock, writeLost, writeLate, replyLost)
	}
	return writeLands
}

// crashes reports whether a service dies at this step.
func (w *world) crashes() bool { return w.storming && w.faults.crashes && w.oneIn(150) }

// webhook is other people's policies and webhooks. They act on Docket's starts and stops.
func (w *world) webhook(old, next cluster.Object) error {
	job, isJob := next.(*batchv1.Job)
	stamped := jobs.StampOf(old) != jobs.StampOf(next)
	if !isJob && stamped && w.faults.refuseUntil.After(w.now) {
		return errors.New("a policy denies the request")
	}
	if !isJob || (!stamped && cluster.Suspended(old.(*batchv1.Job)) == cluster.Suspended(job)) {
		return nil
	}
	switch starts := !cluster.Suspended(job); {
	case w.faults.refuseUntil.After(w.now), starts && job.Annotations[frozen] != "":
		return errors.New("a policy denies the request")
	case starts && cluster.Suspended(old.(*batchv1.Job)) && w.faults.undoUntil.After(w.now):
		job.Spec.Suspend = new(true)
	}
	return nil
}

var faultActions = []action{
	{"delay a kind", 6, func(w *world) { w.stall(false) }},
	{"break a watch", 3, func(w *world) { w.stall(true) }},
	{"refuse writes", 1, func(w *world) { w.faults.refuseUntil = w.soon() }},
	{"undo starts", 1, func(w *world) { w.faults.undoUntil = w.soon() }},
	{"crash ingest", 1, func(w *world) { stopAll(w.ingests) }},
	{"crash the scheduler", 2, func(w *world) { stopAll(w.schedulers) }},
	{"crash the actuator", 1, func(w *world) { stopAll(w.actuators) }},
	{"delay the actuator", 2, func(w *world) {
		for _, a := range w.actuators {
			a.stalled = w.soon()
		}
	}},
	{"depose ingest", 1, func(w *world) { depose(w, w.ingests, w.startIngest) }},
	{"depose the scheduler", 1, func(w *world) { depose(w, w.schedulers, w.startScheduler) }},
	{"depose the actuator", 2, (*world).deposeActuators},
	{"set the clock", 2, (*world).setClock},
	{"lose Pebble", 1, func(w *world) {
		stopAll(w.schedulers)
		w.disk = newDisk()
	}},
	{"lose the log", 1, func(w *world) {
		if w.mishapUntil.After(w.now) {
			return
		}
		w.log.lost, w.gone = true, map[string]bool{w.log.id.String(): w.oneIn(2)}
		w.newLog()
		depose(w, w.ingests, w.startIngest)
		depose(w, w.schedulers, w.startScheduler)
		depose(w, w.actuators, w.startActuator)
	}},
}

func (w *world) soon() time.Time { return w.now.Add(w.upTo(longestFault)) }

func (w *world) stall(gap bool) {
	kind := pick(
		w.clock,
		events.KindWorkload,
		pick(w.clock, w.config.Kinds...),
		pick(w.clock, w.config.Kinds...),
		pick(w.clock, observe.Kinds...),
		pick(w.clock, cache.Kinds...),
	)
	w.stallKind(kind, gap)
}

func (w *world) stallKind(kind events.Kind, gap bool) {
	if watches := w.watches[kind]; len(watches) > 0 {
		stalled := pick(w.clock, watches...)
		stalled.stalled = w.soon()
		if gap {
			stalled.next = -1
			stalled.notify()
		}
	}
}

type service interface{ stop() }

func stopAll[S service](leaders []S) {
	for _, leader := range leaders {
		leader.stop()
	}
}

// depose starts a new leader, while the old ones keep going for a time.
func depose[S service](w *world, leaders []S, start func()) {
	if w.down {
		return
	}
	start()
	w.After(w.upTo(longestFault), func() { stopAll(leaders) })
}
