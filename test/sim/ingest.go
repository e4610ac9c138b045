package sim

import (
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobkinds/pods"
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
}

func (w *world) startIngest() {
	in := &ingest{process: process{world: w}, log: w.log, last: w.log.last[store.Facts], level: w.log.level}
	w.ingests = append(w.ingests, in)
	in.push(observe.Opening(w.log.id.String(), w.config)...)
	workers := &fleet{process: &in.process, role: observing, sink: in.worker, links: map[events.UID]*link{}}
	in.nodes = observe.NewNodeFeed(w.config)
	for _, kind := range observe.Watched(w.config) {
		feed := observe.NewFeed(kind, w.config, in.level)
		in.sources = append(in.sources, in.watch(kind,
			func(items []observe.Seen, version string) {
				if in.push(feed.Listed(items, version)...); kind == events.KindMultiKueueCluster {
					workers.listed(items)
				} else if kind == events.KindResourceFlavor {
					in.push(in.nodes.Listed(kind, items, version)...)
					in.followNodes()
				}
			},
			func(item observe.Seen, deleted bool) {
				if in.pushChange(feed, item, deleted); kind == events.KindMultiKueueCluster {
					workers.changed(item, deleted)
				} else if kind == events.KindResourceFlavor {
					in.push(in.nodes.Changed(item, deleted)...)
					in.followNodes()
				}
			}))
	}
	crews := observe.NewCrewFeed(w.config, in.level)
	for _, kind := range pods.Watched(w.config.Kinds) {
		in.sources = append(in.sources, in.watch(kind,
			func(items []observe.Seen, _ string) { in.push(crews.Listed(kind, items)...) },
			func(item observe.Seen, deleted bool) { in.push(crews.Changed(item, deleted)...) }))
	}
}

func (in *ingest) followNodes() {
	switch wanted := in.nodes.Wanted(); {
	case wanted && in.nodeWatches == nil:
		in.nodeWatches = &process{world: in.world, parent: &in.process}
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

func (in *ingest) worker(uid events.UID) linkSink {
	feed := observe.NewCopyFeed(uid)
	return linkSink{
		listed:  func(_ events.Kind, items []observe.Seen, version string) { in.push(feed.Listed(items, version)...) },
		changed: func(item observe.Seen, deleted bool) { in.pushChange(feed, item, deleted) },
		linked: func(up bool) {
			link := &events.Link{Problem: events.ConnectionFailed, Detail: "it is cut off"}
			if up {
				link = &events.Link{}
			}
			in.push(events.EncodeFact(&events.Fact{Cluster: uid, Link: link}))
		},
	}
}

func (in *ingest) pushChange(feed *observe.Feed, item observe.Seen, deleted bool) {
	if fact := feed.Changed(item, deleted); fact != nil {
		in.push(fact)
	}
}

func (in *ingest) push(facts ...[]byte) {
	if in.queue = append(in.queue, facts...); len(in.queue) > 0 {
		in.once(&in.publishing, in.Lag(), in.flush)
	}
}

func (in *ingest) flush() {
	size := len(in.queue)
	if in.oneIn(4) {
		size = 1 + in.IntN(size)
	}
	at, ok := in.publish(in.log, store.Facts, in.last, in.rehashed(events.JoinFactsAt(in.log.level, in.queue[:size])))
	if !ok || in.crashes() {
		in.stop()
		return
	}
	in.last, in.queue = at.Seq, in.queue[size:]
	in.push()
}

func (in *ingest) vouch(asked events.Time) {
	if !slices.ContainsFunc(in.sources, func(w *watch) bool { return !w.current() }) {
		v := &events.Vouch{Time: asked}
		if in.level > events.Format1 {
			v.Cluster = in.millis() / 1000 * 1000
		}
		in.push(events.EncodeFact(&events.Fact{Vouch: v}))
	}
}

func (in *ingest) stop() {
	in.dead, in.ingests = true, except(in.ingests, in)
	in.restart(func() bool { return len(in.ingests) > 0 }, in.startIngest)
}

// restart starts a service again after a while, unless it runs by then.
func (w *world) restart(runs func() bool, start func()) {
	w.After(w.upTo(pick(w.clock, 100*time.Millisecond, time.Second, longestFault)), func() {
		if !runs() {
			start()
		}
	})
}

func except[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}
