package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/store"
)

// ingest moves the real facts as the service does.
type ingest struct {
	process
	log         *log
	last        uint64
	level       events.Format
	sources     []*watch
	queue       [][]byte
	publishing  bool
	nodes       *observe.NodeFeed
	nodeWatches *process // nil unless the feed is wanted

	configured *events.Config
	lapse      lease.Lapse
	held       *lease.Lease // as it last wrote it

	firstWatermark time.Time
	// renewals is what its process remembers of an earlier term, and noted what its facts note.
	renewals, noted      uint64
	empty, paused, holds bool
	unrenewed            bool // the API server has been away since the last renewal
}

func (d *docket) startIngest() { d.newIngest(0) }

func (d *docket) newIngest(renewals uint64) {
	last := d.log.last[store.Facts]
	in := &ingest{
		process: process{docket: d}, log: d.log, last: last, configured: cmp.Or(d.slip, d.config),
		renewals: renewals, noted: d.log.notes[last], empty: last == 0,
	}
	d.ingests = append(d.ingests, in)
	in.takeCluster()
	d.tickLeases()
}

// open begins the term, and reports whether the log has taken that.
func (in *ingest) open(config *events.Config, served lease.Served, diverged events.Divergence) bool {
	opening := observe.Open(in.log.id.String(), config, in.log.level, diverged)
	if !in.append(opening.Facts) {
		return false
	}
	config = opening.Config
	in.holds, in.level = true, in.log.level
	workers := &fleet{process: &in.process, role: observing, kinds: observe.WorkerKinds(config), links: map[events.UID]*link{}}
	workers.sink = func(uid events.UID) linkSink { return in.worker(uid, config) }
	in.nodes = observe.NewNodeFeed(config, in.level)
	podGroups := observe.NewPodGroupFeed(config, in.level).With(signingKey)
	for _, kind := range observe.WatchedAt(config, in.level) {
		feed := observe.NewFeed(kind, config, in.level).With(signingKey, served.Draining[kind])
		in.sources = append(in.sources, in.watch(kind,
			func(items []observe.Seen, version string) {
				in.push(feed.Listed(items, version)...)
				switch kind {
				case events.KindMultiKueueCluster:
					workers.listed(items)
				case events.KindLimitRange, events.KindRuntimeClass:
					in.pushDefaults(podGroups, observe.DefaultsChange{Kind: kind, Items: items, Listed: true})
				case events.KindResourceFlavor:
					in.push(in.nodes.Listed(kind, items, version)...)
					in.followNodes()
				}
			},
			func(item observe.Seen, deleted bool) {
				in.pushChange(feed, item, deleted)
				switch kind {
				case events.KindMultiKueueCluster:
					workers.changed(item, deleted)
				case events.KindLimitRange, events.KindRuntimeClass:
					in.pushDefaults(podGroups, observe.DefaultsChange{Kind: kind, Items: []observe.Seen{item}, Deleted: deleted})
				case events.KindResourceFlavor:
					in.push(in.nodes.Changed(item, deleted)...)
					in.followNodes()
				}
			}))
	}
	if config.Devices.Watched() {
		in.followDevices(podGroups)
	}
	for _, kind := range podgroup.Watched(config.Kinds) {
		in.sources = append(in.sources, in.watch(kind,
			func(items []observe.Seen, version string) {
				if version == "" {
					in.push(podGroups.Unserved(kind)...)
				} else {
					in.push(podGroups.Listed(kind, items)...)
				}
			},
			func(item observe.Seen, deleted bool) { in.push(podGroups.Changed(item, deleted)...) }))
	}
	return true
}

func (in *ingest) followNodes() {
	switch wanted := in.nodes.Wanted(); {
	case wanted && in.nodeWatches == nil:
		in.nodeWatches = &process{docket: in.docket, parent: &in.process}
		for _, kind := range observe.NodeKinds {
			in.sources = append(in.sources, in.nodeWatches.watch(kind,
				func(items []observe.Seen, version string) { in.push(in.nodes.Listed(kind, items, version)...) },
				func(item observe.Seen, deleted bool) { in.push(in.nodes.Changed(item, deleted)...) }))
		}
	case !wanted && in.nodeWatches != nil:
		in.nodeWatches.dead = true
		in.nodeWatches, in.sources = nil, slices.DeleteFunc(in.sources, func(w *watch) bool { return w.ended() })
	}
}

func (in *ingest) worker(uid events.UID, config *events.Config) linkSink {
	feed := observe.NewWorkerFeed(uid, config, in.level)
	return linkSink{
		listed: func(kind events.Kind, items []observe.Seen, version string) {
			in.push(feed.Listed(kind, items, version)...)
		},
		changed: func(item observe.Seen, deleted bool) {
			if fact := feed.Changed(item, deleted); fact != nil {
				in.push(fact)
			}
		},
		linked: func(up bool) {
			link := &events.Connection{Problem: events.ConnectionFailed, Detail: "it is cut off"}
			if up {
				link = &events.Connection{}
			}
			in.push(events.EncodeFact(&events.Fact{Cluster: uid, Connection: link}))
		},
	}
}

func (in *ingest) pushChange(feed *observe.Feed, item observe.Seen, deleted bool) {
	if fact := feed.Changed(item, deleted); fact != nil {
		in.push(fact)
	}
}

func (in *ingest) pushDefaults(feed *observe.PodGroupFeed, change observe.DefaultsChange) {
	if facts := feed.DefaultsChanged(change); facts != nil {
		in.push(facts...)
	}
}

func (in *ingest) push(facts ...[]byte) {
	in.queue = append(in.queue, facts...)
	if len(in.queue) > 0 {
		in.once(&in.publishing, in.Lag(), in.flush)
	}
}

func (in *ingest) flush() {
	size := len(in.queue)
	if in.unrenewed {
		return
	}
	if in.oneIn(4) {
		size = 1 + in.IntN(size)
	}
	if !in.append(in.queue[:size]) {
		return
	}
	if in.crashes() {
		in.stop()
		return
	}
	in.queue = in.queue[size:]
	in.push()
}

// append stops an ingest that the log refuses.
func (in *ingest) append(facts [][]byte) bool {
	at, ok := in.publish(in.log, store.Facts, in.last, in.rehashed(events.JoinFactsAt(in.log.level, facts)))
	if !ok {
		in.stop()
		return false
	}
	in.last, in.log.notes[at.Seq] = at.Seq, in.noted
	return true
}

func (in *ingest) watermark(asked events.Time) {
	if in.holds && !in.now.Before(in.firstWatermark) && !slices.ContainsFunc(in.sources, func(w *watch) bool { return !w.current() }) {
		v := &events.Watermark{Time: asked}
		if in.level > events.Format1 {
			v.Cluster = in.millis() / 1000 * 1000
		}
		in.push(events.EncodeFact(&events.Fact{Watermark: v}))
	}
}

func (in *ingest) stop() {
	in.dead, in.ingests = true, except(in.ingests, in)
	in.restart(func() bool { return len(in.ingests) > 0 }, in.startIngest)
}

// restart starts a service again after a while, unless it runs by then.
func (d *docket) restart(runs func() bool, start func()) {
	d.After(d.upTo(pick(d.clock, 100*time.Millisecond, time.Second, longestFault)), func() {
		if !runs() && !d.down {
			start()
		}
	})
}

func except[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}
