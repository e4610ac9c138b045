package sim

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// signingKey stands in for the Secret.
var signingKey = jobs.Key{1}

// docket is one installation. The world's own is the one that the checks are about.
type docket struct {
	*world
	log        *log
	disk       *disk
	ingests    []*ingest
	schedulers []*scheduler
	actuators  []*actuator
	// slip, if set, is the configuration that a new ingest is given by mistake.
	slip *events.Config
	// down keeps its services from being restarted.
	down bool
	// kueue means that it plays Kueue: it holds that Lease, and knows no other.
	kueue bool
	// gone has the logs that an ingest has seen replaced.
	gone     map[string]bool
	sawKueue bool
}

// leases are the cluster's two Leases.
type leases struct {
	docket  *lease.Lease
	kueue   lease.Kueue
	ticking bool
}

func hashOf(r store.Record) events.Hash {
	sum := sha256.Sum256(r.Data)
	return events.Hash(sum[:])
}

func (w *world) readLeases(l *log) lease.Reading {
	r := lease.Reading{Docket: w.leases.docket, Kueue: w.leases.kueue, At: w.now}
	if found := r.Docket; found != nil && found.Log == l.id.String() {
		r.Own = found.Sequence == 0 || (found.Sequence <= uint64(len(l.records)) && hashOf(l.records[found.Sequence-1]) == found.Hash)
	}
	return r
}

// tickLeases has the Leases read and renewed each second, for as long as that changes anything.
func (w *world) tickLeases() {
	if w.leases.ticking {
		return
	}
	w.leases.ticking = true
	w.After(time.Second, func() {
		w.leases.ticking = false
		due := w.storming
		for _, d := range w.dockets {
			for _, in := range d.ingests {
				in.tendLease()
				due = due || !in.holds || w.leases.docket == nil || w.leases.docket.Sequence != in.log.last[store.Cycles]
			}
			for _, a := range d.actuators {
				a.readLeases()
				due = due || !a.holdsCluster()
			}
		}
		if due {
			w.tickLeases()
		}
	})
}

func (in *ingest) tendLease() {
	switch found := in.leases.docket; {
	case in.dead || (in.kueue && in.holds):
	case !in.holds:
		in.takeCluster()
	case in.leases.kueue.ActedSince(in.held):
		in.sawKueue = true
		in.startOver()
	case found != in.held || in.log.level > in.level:
		in.startOver()
	case in.unrenewed || in.now.Sub(found.Renewed) >= lease.Period:
		in.renew(*found)
	}
}

// startOver begins the next term in the same process.
func (in *ingest) startOver() {
	in.dead, in.ingests = true, except(in.ingests, in)
	if len(in.ingests) == 0 && !in.log.lost {
		in.newIngest(in.held.Renewals)
	} else {
		in.stop()
	}
}

func (in *ingest) takeCluster() {
	id, r := in.log.id.String(), in.readLeases(in.log)
	if in.kueue {
		in.open(in.config, lease.Served{}, "")
		return
	}
	in.sawKueue = in.sawKueue || r.Kueue.Running
	if r.Kueue.Running || (r.Docket != nil && !r.Own && !in.gone[r.Docket.Log] && !in.lapse.Lapsed(r.Docket, in.now)) {
		if !in.paused && in.last != 0 {
			in.paused = in.append([][]byte{observe.Pause()})
		}
		return
	}
	live := &observe.LiveWork{}
	for _, kind := range []events.Kind{events.KindWorkload, "Pod"} {
		for _, o := range cluster.List[cluster.Object](in.api, kind) {
			live.Add(cluster.Seen(kind, o))
		}
	}
	config, served := observe.Serve(in.configured, r.Docket, live, in.millis())
	known := lease.Log{ID: id, Empty: in.empty, Renewals: max(in.log.notes[in.last], in.renewals), SawKueue: in.sawKueue}
	diverged := lease.Judge(known, r)
	for _, worker := range in.workers {
		worker.unseen = worker.unseen || ((in.empty || diverged != "") && worker.cut[observing].After(in.now))
	}
	if !in.open(config, served, diverged) {
		return
	}
	if in.crashes() {
		in.stop()
		return
	}
	in.firstWatermark = lease.FirstWatermark(in.level, r.Docket, in.now)
	next := lease.Lease{Log: id, Term: in.last, Renewals: known.Renewals, Kueue: r.Kueue.Mark, Served: served}
	if r.Docket != nil {
		next.Renewals = max(next.Renewals, r.Docket.Renewals)
	}
	if len(served.Draining) > 0 {
		in.seen["drain a kind"]++
	}
	in.sawKueue = false
	in.renew(next)
	for _, a := range slices.Clone(in.actuators) {
		a.after(in.Lag(), a.readLeases)
	}
}

func (in *ingest) renew(next lease.Lease) {
	next.Renewals++
	next.Renewed, next.Sequence = in.now, in.log.last[store.Cycles]
	if next.Sequence > 0 {
		next.Hash = hashOf(in.log.records[next.Sequence-1])
	}
	in.held, in.leases.docket, in.unrenewed, in.noted = &next, &next, false, next.Renewals
	in.push()
}

func (a *actuator) readLeases() {
	was := a.holdsCluster()
	a.gate.Take(a.world.readLeases(a.log))
	if !was {
		a.poke()
	}
}

func (a *actuator) holdsCluster() bool {
	return a.kueue || a.gate.Closed(a.fold.State.Format, a.fold.Covers) == ""
}
