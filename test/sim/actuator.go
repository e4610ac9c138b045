package sim

import (
	"errors"
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/dispatch"
	"github.com/docket-queue/docket/internal/fold"
	"github.com/docket-queue/docket/internal/jobkinds/pods"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// actuator runs the real plan and dispatch as the service does.
type actuator struct {
	process
	log        *log
	fold       *fold.Fold
	dispatcher *dispatch.Dispatcher
	unlisted   map[events.Kind]bool

	reading, writing bool
	stalled          time.Time // until when it hears nothing from the log
	wake             events.Time
}

func (w *world) startActuator() {
	a := &actuator{process: process{world: w}, log: w.log, fold: w.resume(newDisk()), unlisted: map[events.Kind]bool{}}
	a.dispatcher = dispatch.New(a.fold.State, plan.NewCache())
	w.actuators = append(w.actuators, a)
	for _, kind := range slices.Concat(plan.Kinds, pods.Watched(w.config.Kinds), observe.Watched(w.config)[len(observe.Kinds):]) {
		a.unlisted[kind] = true
		a.watch(kind, func(items []observe.Seen, version string) {
			lives := make([]*plan.Live, len(items))
			for i, item := range items {
				lives[i] = plan.NewLive(item)
			}
			delete(a.unlisted, kind)
			a.dispatcher.Listed(kind, lives, version)
			a.poke()
		}, func(item observe.Seen, deleted bool) {
			a.dispatcher.Watched(plan.NewLive(item), deleted)
			a.poke()
		})
	}
}

func (a *actuator) notify() { a.once(&a.reading, a.Lag(), a.read) }

func (a *actuator) read() {
	if a.stalled.After(a.now) {
		a.once(&a.reading, a.stalled.Sub(a.now), a.read)
		return
	}
	for _, record := range a.log.records[a.fold.At.Seq:] {
		a.must(a.fold.Take(record))
	}
	a.poke()
}

func (a *actuator) poke() { a.once(&a.writing, time.Millisecond, a.write) }

func (a *actuator) write() {
	if len(a.unlisted) > 0 || !a.fold.State.Synced() {
		return
	}
	now := a.millis()
	a.dispatcher.Changed(now)
	for r := a.dispatcher.Next(now); r != nil; r = a.dispatcher.Next(now) {
		a.send(r)
	}
	if wake := a.dispatcher.Wake(); wake != 0 && (a.wake <= now || wake < a.wake) {
		a.wake = wake
		a.after(time.Duration(wake-now)*time.Millisecond, a.poke)
	}
	if a.crashes() {
		a.stop()
	}
}

var errTimeout = errors.New("the request timed out")

// send lets a request land even if its sender has died meanwhile.
func (a *actuator) send(r *dispatch.Request) {
	a.sent = append(a.sent, r.Write)
	land := func() (cluster.Object, error) { return a.api.Serve(r.Write) }
	a.After(a.Lag(), func() {
		var reply cluster.Object
		err := errTimeout
		switch a.writeFault() {
		case writeLost:
		case writeLate:
			a.After(a.upTo(longestFault), func() { _, _ = land() })
		case replyLost:
			_, _ = land()
		default:
			reply, err = land()
		}
		a.after(a.Lag(), func() { a.finish(r, reply, err) })
	})
}

func (a *actuator) finish(r *dispatch.Request, reply cluster.Object, err error) {
	var outcome dispatch.Outcome
	if err != nil {
		outcome.Err, outcome.Conflict = err.Error(), errors.Is(err, cluster.ErrConflict)
		reply = a.api.Get(r.Target)
	}
	if outcome.Gone = reply == nil; reply != nil {
		outcome.Object = plan.NewLive(cluster.Seen(r.Target.Kind, reply))
	}
	result := a.dispatcher.Done(r, outcome, a.millis())
	if r.Unit != "" {
		a.trace("actuator: %s %v: %s %s", r.Doing, r.Target, result, outcome.Err)
	}
	a.poke()
}

func (a *actuator) stop() {
	a.dead, a.actuators = true, except(a.actuators, a)
	a.restart(func() bool { return len(a.actuators) > 0 }, a.startActuator)
}
