package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/broker"
	"github.com/docket-queue/docket/internal/jobkinds/pods"
	"github.com/docket-queue/docket/internal/observe"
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
	level   events.Format // the log's, when the term began
	opening [][]byte
	raised  chan struct{} // see awaitRaise
	queue   chan []byte
	done    <-chan struct{}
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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer in.Working("ending its watches")
	t := &term{ingest: in, level: level, raised: make(chan struct{}), queue: make(chan []byte, backlog), done: ctx.Done()}
	t.opening = observe.Opening(log.ID().String(), in.config)
	t.push(t.opening...)
	nodes := t.newNodes(&tasks)
	sources := slices.Clone(nodes.sources)
	watch := func(kind events.Kind, s *source) {
		sources = append(sources, s)
		tasks.Go(func() { in.cluster.Watch(ctx, kind, s, in.Logger) })
	}
	workers := t.newFleet(ctx)
	tasks.Go(workers.Wait)
	for _, kind := range observe.Watched(in.config) {
		s := t.source(observe.NewFeed(kind, in.config, level))
		switch kind {
		case events.KindMultiKueueCluster:
			s.thenTo(workers)
		case events.KindResourceFlavor:
			nodes.follow(ctx, s)
		}
		watch(kind, s)
	}
	crews := &crews{feed: observe.NewCrewFeed(in.config, level)}
	for _, kind := range pods.Watched(in.config.Kinds) {
		watch(kind, t.crewSource(crews, kind))
	}
	asked := make(chan *nats.Msg, 1)
	sub, err := in.nc.Subscribe(broker.VouchSubject, func(m *nats.Msg) {
		select {
		case asked <- m:
		default:
		}
	})
	if err != nil {
		return err
	}
	defer func() { _ = sub.Unsubscribe() }()
	tasks.Go(func() { t.vouch(ctx, asked, sources) })
	tasks.Go(func() { t.awaitRaise(ctx) })
	in.Logger.Info("watching the cluster", "log", log.ID(), "format", level)
	return t.publish(ctx, log, last)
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
func (t *term) publish(ctx context.Context, log *store.Log, last uint64) error {
	check := time.NewTicker(checkEvery)
	defer check.Stop()
	batches := newBatcher(t.queue)
	written := t.level // never falls, so that the last record tells the level
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-check.C:
			if now, err := t.lastFacts(ctx, log); err != nil || now != last {
				return errors.Join(err, fmt.Errorf("the log's last facts are no longer those of record %d", last))
			}
			if err := t.checkLevel(ctx, log); err != nil {
				return err
			}
		case <-t.raised:
			return t.raise(ctx, log, last)
		case fact := <-t.queue:
			batch := batches.after(ctx, fact)
			record := events.JoinFactsAt(written, batch)
			at, err := t.append(ctx, log, last, record)
			if err != nil {
				return err
			}
			last, written = at.Seq, events.FormatOf(record)
			t.facts.Add(float64(len(batch)))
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
func (t *term) append(ctx context.Context, log *store.Log, last uint64, record []byte) (store.Position, error) {
	defer t.blocked.begin()()
	t.Awaiting("the log to take facts")
	defer t.Idle()
	for reported := false; ; reported = true {
		at, err := log.Append(ctx, store.Facts, last, record)
		if !errors.Is(err, store.ErrFull) {
			return at, err
		}
		if !reported {
			t.Logger.Warn("waiting for the scheduler to trim the log", "cause", err)
		}
		select {
		case <-ctx.Done():
			return at, ctx.Err()
		case <-time.After(fullPause):
		}
	}
}
