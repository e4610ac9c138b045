package demo

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// narrator follows the log, and shows its decisions.
type narrator struct {
	log      *store.Log
	follower *store.Follower
	fold     *fold.Fold
	entries  *replay.Collector
	screen   *screen
}

// newNarrator follows the log until ctx ends.
func newNarrator(ctx context.Context, log *store.Log, screen *screen) (*narrator, error) {
	follower, err := log.Follow(ctx, store.Position{})
	f := fold.New()
	entries := replay.NewCollector(f, query.Everything, query.Request{})
	return &narrator{log: log, follower: follower, fold: f, entries: entries, screen: screen}, err
}

// catchUp shows the decisions up to the log's present end.
func (n *narrator) catchUp(ctx context.Context) error {
	head, err := n.log.Head(ctx)
	for err == nil && n.fold.At.Seq < head {
		err = n.next()
	}
	return err
}

// next waits for a record, and shows its decisions.
func (n *narrator) next() error {
	record, open := <-n.follower.Records()
	if !open {
		return n.follower.Err()
	}
	err := n.fold.Take(record)
	for _, e := range highlights(n.entries.Drain()) {
		n.screen.decision(e.Action, strings.TrimPrefix(e.Subject, namespace+"/"), e.Detail)
	}
	return err
}

// highlights leaves out a cycle's bookkeeping, and tells a reservation that is
// admitted at once as one decision.
func highlights(entries []replay.Entry) []replay.Entry {
	var shown []replay.Entry
	for _, e := range entries {
		d, last := e.Decision, len(shown)-1
		switch {
		case d.Open != nil || d.Bind != nil || d.Close != nil || d.PodsReady != nil:
		case d.Admit != nil && last >= 0 && shown[last].Decision.Reserve != nil && shown[last].Decision.Workload == d.Workload:
			shown[last].Action = e.Action
		default:
			shown = append(shown, e)
		}
	}
	return shown
}

// knows reports whether the log has told of all the objects.
func (n *narrator) knows(objects []types.UID) bool {
	state := n.fold.State
	return state.Synced() && !slices.ContainsFunc(objects, func(uid types.UID) bool { return state.Objects[events.UID(uid)] == nil })
}

// hasReason reports whether the log says why a job waits.
func (n *narrator) hasReason(job types.UID) bool {
	o := n.fold.State.Objects[events.UID(job)]
	return o != nil && o.Bound != nil && o.Bound.Bucket != nil && explain.Waiting(n.fold.State, o.Bound).Message != ""
}
