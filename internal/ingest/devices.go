package ingest

import (
	"context"
	"sync"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/observe/devices"
)

// slicesEvery is how long changes of ResourceSlices are gathered. Each look at them may give every template
// a new fact, and a driver that restarts publishes a slice on every node.
const slicesEvery = 250 * time.Millisecond

// deviceFeed is the feed that the kinds of resource.k8s.io share. Its facts are pushed under the lock, to keep their order.
type deviceFeed struct {
	*term
	jobs      *unreadyJobs
	podGroups *podGroups
	nodes     *nodes
	// due has a value while slices have changed.
	due chan struct{}

	mu   sync.Mutex
	feed *devices.Feed
}

func (t *term) newDeviceFeed(jobs *unreadyJobs, groups *podGroups, nodes *nodes) *deviceFeed {
	return &deviceFeed{
		term: t, jobs: jobs, podGroups: groups, nodes: nodes, due: make(chan struct{}, 1), feed: devices.NewFeed(t.deviceMappings),
	}
}

func (d *deviceFeed) source(kind events.Kind) *source {
	return &source{
		listed: func(items []observe.Seen, resourceVersion string) {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.feed.Listed(kind, items, resourceVersion)
			d.take()
		},
		changed: func(item observe.Seen, deleted bool) {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.feed.Changed(item, deleted)
			if kind == events.KindClaimTemplate || kind == events.KindDeviceClass { // a job may be just behind
				d.take()
				return
			}
			select {
			case d.due <- struct{}{}:
			default:
			}
		},
	}
}

// gather takes the changes of slices and claims.
func (d *deviceFeed) gather(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.due:
		}
		d.mu.Lock()
		d.take()
		d.mu.Unlock()
		_ = pause(ctx, slicesEvery) // the next round sees the end
	}
}

func (d *deviceFeed) take() {
	change, facts := d.feed.Take()
	d.jobs.eachFeed(func(feed *observe.Feed) { feed.DevicesChanged(change) })
	d.podGroups.Lock()
	d.push(d.podGroups.feed.DevicesChanged(change)...)
	d.podGroups.Unlock()
	d.nodes.mu.Lock()
	d.push(d.nodes.feed.DevicesChanged(change)...)
	d.nodes.mu.Unlock()
	d.push(facts...)
}
