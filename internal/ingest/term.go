package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/observe/devices"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

const (
	// backlog is how many facts may wait for the log before the watches do.
	backlog = 4096
	// batchBytes leaves room in a message for the largest fact.
	batchBytes = 512 << 10
	// checkEvery is how soon an idle ingest notices that the log was replaced.
	checkEvery = 2 * time.Second
	// fullPause is how often a full log is tried again.
	fullPause = 250 * time.Millisecond
)

// term is one stretch of leading, on one log.
type term struct {
	*ingest
	// These two also know the kinds that drain.
	config  *events.Config
	cluster *kube.Client

	level   events.Format // the log's, when the term began
	written events.Format // never falls, so that the last record tells the level
	last    uint64        // the sequence of the last facts
	hold    hold
	raised  chan struct{} // see awaitRaise
	queue   chan []byte
	done    <-chan struct{}
	// unlisted counts the kinds that an observer has yet to list.
	unlisted atomic.Int32
}

func (in *ingest) lead(ctx context.Context, log *store.Log, campaign service.Campaign) error {
	select {
	case <-campaign():
	case <-ctx.Done():
		return ctx.Err()
	}
	last, err := in.lastFacts(ctx, log)
	if err != nil {
		return err
	}
	level, err := in.levelOf(ctx, log)
	if err != nil {
		return err
	}
	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer in.Working("ending its watches")
	t := &term{
		ingest:  in,
		config:  in.config,
		cluster: in.cluster,
		written: level,
		last:    last,
		raised:  make(chan struct{}),
		queue:   make(chan []byte, backlog),
		done:    ctx.Done(),
	}
	acts, begin := !in.config.Observing, t.beginObserving
	if acts {
		begin = t.takeCluster
	}
	if err := begin(ctx, log); err != nil {
		if ctx.Err() == nil {
			in.Obstacle(leaseObstacle, "decides nothing: "+err.Error())
		}
		return err
	}
	if acts && in.leading != nil {
		in.leading()
	}
	t.level = t.written
	key, draining := in.holder.key, t.hold.lease.Draining
	if acts {
		tasks.Go(func() { cancel(t.keepCluster(ctx, log)) })
	}
	nodes := t.newNodes(&tasks)
	sources := slices.Clone(nodes.sources)
	watch := func(kind events.Kind, s *source) {
		if !acts {
			t.awaitList(s)
		}
		sources = append(sources, s)
		tasks.Go(func() { t.cluster.Watch(ctx, kind, s, in.Logger) })
	}
	workers := t.newPool(ctx)
	tasks.Go(workers.Wait)
	unready := &unreadyJobs{term: t}
	podGroups := &podGroups{feed: observe.NewPodGroupFeed(t.config, t.level).With(key).WithUserLabel(t.userLabel)}
	ofDefaults := map[events.Kind]*source{}
	for _, kind := range observe.WatchedAt(t.config, t.level) {
		feed := observe.NewFeed(kind, t.config, t.level).With(key, draining[kind]).WithUserLabel(t.userLabel)
		s := t.source(feed)
		switch {
		case t.ignores(kind):
			s.listed(nil, "0")
			continue
		case kind.IsJob():
			unready.follow(feed, s)
		case kind == events.KindMultiKueueCluster && acts:
			s.thenTo(workers)
		case kind == events.KindResourceFlavor:
			nodes.follow(ctx, s)
		case observe.SetsPodDefaults(kind):
			ofDefaults[kind] = s
			continue // until all the feeds that it tells exist
		}
		watch(kind, s)
	}
	for kind, s := range ofDefaults {
		t.shareDefaults(kind, s, unready, podGroups)
		watch(kind, s)
	}
	for _, kind := range podgroup.Watched(t.config.Kinds) {
		watch(kind, t.podGroupSource(podGroups, kind))
	}
	if t.config.Devices.Watched() {
		feed := t.newDeviceFeed(unready, podGroups, nodes)
		tasks.Go(func() { feed.gather(ctx) })
		for _, kind := range devices.Kinds {
			watch(kind, feed.source(kind))
		}
	}
	if !acts {
		t.oneListed()
	}
	asked := make(chan *nats.Msg, 1)
	sub, err := in.nc.Subscribe(broker.WatermarkSubject, func(m *nats.Msg) {
		select {
		case asked <- m:
		default:
		}
	})
	if err != nil {
		return err
	}
	defer func() { _ = sub.Unsubscribe() }()
	tasks.Go(func() { t.watermark(ctx, asked, sources, unready) })
	tasks.Go(func() { unready.poll(ctx) })
	tasks.Go(func() { unready.pollStopping(ctx) })
	tasks.Go(func() { t.awaitRaise(ctx) })
	in.Logger.Info("watching the cluster", "log", log.ID(), "format", t.level)
	err = t.publish(ctx, log)
	return cmp.Or(context.Cause(ctx), err)
}

func (t *term) push(facts ...[]byte) {
	for _, fact := range facts {
		select {
		case t.queue <- fact:
		case <-t.done:
			return
		}
	}
}

// publish keeps one batch in flight. Whatever arrives meanwhile is the next.
func (t *term) publish(ctx context.Context, log *store.Log) error {
	check := time.NewTicker(checkEvery)
	defer check.Stop()
	batches := newBatcher(t.queue)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-check.C:
			if now, err := t.lastFacts(ctx, log); err != nil || now != t.last {
				return errors.Join(err, fmt.Errorf("the log's last facts are no longer those of record %d", t.last))
			}
			if err := t.checkLevel(ctx, log); err != nil {
				return err
			}
		case <-t.raised:
			return t.raise(ctx, log)
		case fact := <-t.queue:
			batch := batches.after(ctx, fact)
			for t.hold.failing.Load() || t.hold.draining.Load() {
				if err := pause(ctx, retryLease/10); err != nil {
					return err
				}
			}
			if err := t.append(ctx, log, batch); err != nil {
				return err
			}
		}
	}
}

func (in *ingest) lastFacts(ctx context.Context, log *store.Log) (uint64, error) {
	defer in.blocked.begin()()
	in.Awaiting("the log to answer")
	defer in.Idle()
	return log.Last(ctx, store.Facts)
}

// append waits while the log is full. Starting over would only add a list.
func (t *term) append(ctx context.Context, log *store.Log, facts [][]byte) error {
	defer t.blocked.begin()()
	defer t.Idle()
	defer t.Obstacle("full log", "")
	record, note := events.JoinFactsAt(t.written, facts), strconv.FormatUint(t.hold.noted.Load(), 10)
	for reported := false; ; reported = true {
		t.Awaiting("the log to take facts") // anew, since a full log answers, and is as full for a standby
		at, err := log.AppendNoted(ctx, store.Facts, t.last, record, note)
		if err == nil {
			t.last, t.written = at.Seq, events.FormatOf(record)
			t.facts.Add(float64(len(facts)))
		}
		if !errors.Is(err, store.ErrFull) {
			return err
		}
		if !reported {
			t.Obstacle("full log", "logs no facts until the scheduler has trimmed the log; check that it runs")
			t.Logger.Warn("waiting for the scheduler to trim the log", "cause", err)
		}
		if err := pause(ctx, fullPause); err != nil {
			return err
		}
	}
}
