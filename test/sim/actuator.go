package sim

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/metrics"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// actuator runs the real plan and dispatch as the service does.
type actuator struct {
	process
	log      *log
	fold     *fold.Fold
	queue    *writequeue.Queue
	unlisted map[events.Kind]bool
	fleet    *fleet
	recorder *metrics.Recorder
	podWatch *process // nil unless Jobs' pods are watched

	reading, writing bool
	stalled          time.Time     // until when it hears nothing from the log
	podWritesLate    time.Duration // if set, each of its patches of an elastic gate lands that late
	wake             events.Time
	gate             lease.Gate
	stamps           string // the log's name in them
}

func (d *docket) startActuator() {
	a := &actuator{process: process{docket: d}, log: d.log, fold: d.resume(newDisk()), unlisted: map[events.Kind]bool{}}
	objects := cache.New()
	a.queue, a.recorder = writequeue.New(a.fold.State, objects), metrics.NewRecorder(a.fold.State, objects)
	a.fold.Hooks = fold.Hooks{BeforeCycle: a.recorder.Cycle, BeforeDecision: a.recorder.Decision}
	a.stamps = a.fold.State.Log
	a.queue.Sign(signingKey)
	a.after(a.Lag(), a.readLeases)
	d.tickLeases()
	d.actuators = append(d.actuators, a)
	a.fleet = &fleet{process: &a.process, role: acting, sink: a.sink, links: map[events.UID]*link{}}
	config := d.config
	if logged := &a.fold.State.Config; len(logged.Kinds) > len(config.Kinds) { // some drain
		config = logged
	}
	for _, kind := range slices.Concat(cache.Kinds, podgroup.Watched(config.Kinds), observe.Watched(config)[len(observe.Kinds):]) {
		a.follow(&a.process, kind)
	}
	a.followPods()
}

func (a *actuator) follow(p *process, kind events.Kind) {
	a.unlisted[kind] = true
	p.watch(kind, func(items []observe.Seen, version string) {
		delete(a.unlisted, kind)
		a.queue.Listed(kind, livesOf(items), version)
		if kind == events.KindMultiKueueCluster {
			a.fleet.listed(items)
		}
		a.poke()
	}, func(item observe.Seen, deleted bool) {
		a.queue.Watched(cache.NewObject(item), deleted)
		if kind == events.KindMultiKueueCluster {
			a.fleet.changed(item, deleted)
		}
		a.poke()
	})
}

func (a *actuator) followPods() {
	a.followWorkerPods()
	switch wanted := a.queue.NoticesNeedPods() || a.queue.NeedsJobPods(); {
	case wanted && a.podWatch == nil:
		a.podWatch = &process{docket: a.docket, parent: &a.process}
		a.follow(a.podWatch, apiwrite.KindJobPod)
	case !wanted && a.podWatch != nil:
		a.podWatch.dead = true
		a.podWatch = nil
		delete(a.unlisted, apiwrite.KindJobPod)
		a.queue.Listed(apiwrite.KindJobPod, nil, "")
	}
}

// followWorkerPods lists a worker's pods while a notice needs them. Its jobs have none in the model.
func (a *actuator) followWorkerPods() {
	for _, uid := range slices.Sorted(maps.Keys(a.fleet.links)) {
		l := a.fleet.links[uid]
		if l.watching == nil || l.watching.dead {
			continue
		}
		switch wanted := a.queue.Worker(uid).NoticesNeedPods(); {
		case wanted && l.podsListed != l.watching:
			l.podsListed = l.watching
			a.queue.Worker(uid).Listed(apiwrite.KindWorkerPod, nil, l.to.api.Version())
		case !wanted && l.podsListed == l.watching:
			l.podsListed = nil
			a.queue.Worker(uid).Listed(apiwrite.KindWorkerPod, nil, "")
		}
	}
}

func livesOf(items []observe.Seen) []*cache.Object {
	lives := make([]*cache.Object, len(items))
	for i, item := range items {
		lives[i] = cache.NewObject(item)
	}
	return lives
}

func (a *actuator) sink(uid events.UID) linkSink {
	return linkSink{
		listed: func(kind events.Kind, items []observe.Seen, version string) {
			a.queue.Worker(uid).Listed(kind, livesOf(items), version)
		},
		changed: func(item observe.Seen, deleted bool) {
			a.queue.Worker(uid).Watched(cache.NewObject(item), deleted)
			a.poke()
		},
		linked: func(up bool) {
			if up {
				a.queue.Connect(uid)
			} else {
				a.queue.Disconnect(uid)
			}
			a.poke()
		},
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
		if record.Seq%scrapeEvery == 0 {
			a.scrape()
		}
	}
	a.stamps = cmp.Or(a.stamps, a.fold.State.Log)
	if a.stamps != a.fold.State.Log {
		a.startOver()
		return
	}
	a.followPods()
	a.poke()
}

func (a *actuator) poke() { a.once(&a.writing, time.Millisecond, a.write) }

func (a *actuator) write() {
	if len(a.unlisted) > 0 || !a.fold.State.Synced() || a.fold.State.Adopting() || !a.holdsCluster() {
		return
	}
	now := a.millis()
	a.queue.Changed(now)
	for r := a.queue.Next(now); r != nil; r = a.queue.Next(now) {
		a.send(r)
	}
	a.followPods()
	if wake := a.queue.Wake(); wake != 0 && (a.wake <= now || wake < a.wake) {
		a.wake = wake
		a.after(time.Duration(wake-now)*time.Millisecond, a.poke)
	}
	if a.crashes() {
		a.stop()
	}
}

var (
	errTimeout   = errors.New("the request timed out")
	errThrottled = errors.New("too many requests")
)

// send lets a request land even if its sender has died meanwhile.
func (a *actuator) send(r *writequeue.Request) {
	a.sent = append(a.sent, r.Write)
	server, reachable := a.api, func() bool { return true }
	if l := a.fleet.links[r.Worker]; l != nil {
		server, reachable = l.to.api, l.reachable
	}
	restores := a.restores
	land := func() (cluster.Object, error) {
		if !reachable() || a.restores != restores {
			return nil, errUnreachable
		}
		old := server.Get(r.Target)
		a.writer, a.overlapped = a, a.overlapped || a.superseded()
		reply, err := server.Serve(r.Write)
		a.writer = nil
		if err == nil && r.Worker != "" && old != nil && old.GetLabels()[api.OriginLabel] == "" {
			a.fail("Docket changes %v, which is not its own", r.Target)
		}
		return reply, err
	}
	a.After(a.Lag(), func() {
		if !confirmed(server, r.Confirm) {
			a.after(a.Lag(), func() { a.done(r, writequeue.Outcome{Err: "it is not confirmed", Conflict: true}) })
			return
		}
		var reply cluster.Object
		err := errTimeout
		switch fault := a.writeFault(); {
		case a.podWritesLate > 0 && r.LiftsElasticGate != 0:
			a.After(a.podWritesLate, func() { _, _ = land() })
		case fault == writeLost:
			if a.millis()%2 == 0 {
				err = errThrottled
			}
		case fault == writeLate:
			a.After(a.upTo(longestFault), func() { _, _ = land() })
		case fault == replyLost:
			_, _ = land()
		default:
			reply, err = land()
		}
		a.after(a.Lag(), func() { a.finish(r, server, reachable(), reply, err) })
	})
}

func confirmed(server *cluster.Server, c *apiwrite.Confirmation) bool {
	if c == nil {
		return true
	}
	o := server.Get(c.Object)
	return o != nil && c.Holds(cluster.Seen(c.Object.Kind, o).Object)
}

func (a *actuator) finish(r *writequeue.Request, server *cluster.Server, reachable bool, reply cluster.Object, err error) {
	var outcome writequeue.Outcome
	if err != nil {
		outcome.Err, outcome.Conflict = err.Error(), errors.Is(err, cluster.ErrConflict)
		reply = server.Get(r.Target)
	}
	switch {
	case !reachable:
		outcome = writequeue.Outcome{Err: errUnreachable.Error()}
	case errors.Is(err, errThrottled):
		outcome = writequeue.Outcome{Err: err.Error(), Throttled: true, RetryAfter: events.Second}
	default:
		outcome.Gone = reply == nil
		if reply != nil {
			outcome.Object = cache.NewObject(cluster.Seen(r.Target.Kind, reply))
		}
	}
	a.done(r, outcome)
}

func (a *actuator) done(r *writequeue.Request, outcome writequeue.Outcome) {
	result := a.queue.Done(r, outcome, a.millis())
	if result == writequeue.Took {
		a.recorder.Wrote(r, a.millis())
	}
	if r.Key != "" {
		a.trace("actuator: %s %v %s: %s %s", r.Doing, r.Target, r.Worker, result, outcome.Err)
	}
	a.poke()
}

// superseded reports whether the cluster has passed to another log, or to another name of this one.
func (a *actuator) superseded() bool {
	found := a.world.readLeases(a.log)
	if a.kueue {
		return !found.Kueue.Running
	}
	return a.log.lost || found.Kueue.Running || (found.Docket != nil && !found.Own) || a.stamps != a.log.audit.fold.State.Log
}

// startOver begins the next term in the same process.
func (a *actuator) startOver() {
	a.stop()
	if len(a.actuators) == 0 && !a.down {
		a.startActuator()
	}
}

func (a *actuator) stop() {
	a.dead, a.actuators = true, except(a.actuators, a)
	a.restart(func() bool { return len(a.actuators) > 0 }, a.startActuator)
}
