package kube

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/observe"
)

// sharedWatches has the busy kinds, which are watched and decoded once for all
// the services of a process. Their sinks must not change the objects.
func sharedWatches() map[events.Kind]*shared {
	return map[events.Kind]*shared{events.KindWorkload: {}, jobs.BatchJob: {}, podgroup.Pod: {}}
}

// shared is one watch for several sinks. The slowest sets its pace.
type shared struct {
	mu      sync.Mutex
	members members
	stop    context.CancelFunc
	done    chan struct{} // closed once the last watch that was begun has ended
	version atomic.Uint64 // up to which all members have been told
}

// join feeds a sink until ctx ends. The watch begins again for all, since the
// newcomer needs a list from after its arrival, and a list harms nobody.
func (s *shared) join(ctx context.Context, sink Sink, follow func(context.Context, Sink)) {
	m := &member{sink: sink}
	s.mu.Lock()
	s.members = append(slices.Clone(s.members), m)
	if s.stop != nil {
		s.stop()
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	all, earlier, done := s.members, s.done, make(chan struct{})
	s.stop, s.done = stop, done
	s.mu.Unlock()
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		follow(watching, all)
	}()

	<-ctx.Done()
	m.tell(func(sink Sink) {
		sink.Connected(false)
		m.sink = nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members = slices.DeleteFunc(slices.Clone(s.members), func(other *member) bool { return other == m })
	if len(s.members) == 0 {
		s.stop()
	}
}

type member struct {
	mu   sync.Mutex
	sink Sink // nil once it has left
}

func (m *member) tell(news func(Sink)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sink != nil {
		news(m.sink)
	}
}

type members []*member

func (all members) Listed(items []observe.Seen, resourceVersion string) {
	for _, m := range all {
		m.tell(func(sink Sink) { sink.Listed(slices.Clone(items), resourceVersion) })
	}
}

func (all members) Changed(item observe.Seen, deleted bool) {
	for _, m := range all {
		m.tell(func(sink Sink) { sink.Changed(item, deleted) })
	}
}

func (all members) Connected(open bool) {
	for _, m := range all {
		m.tell(func(sink Sink) { sink.Connected(open) })
	}
}
