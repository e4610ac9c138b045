package sim

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/reference"
)

// The audit learns run times from the log's decisions by itself, and so knows the order of a queue with backfill.

// lessons is what an audit has learned.
type lessons struct {
	runs reference.Runs
	// running is the subject of the last decision, if it ran until then; and since when.
	running *ledger.Workload
	since   events.Time
}

func sortOf(w *ledger.Workload) reference.Sort {
	limits, serves := declared(w)
	sort := reference.Sort{
		Submitter: reference.Submitter{Queue: w.Queue.ClusterQueue.Name, Namespace: w.Namespace, User: w.User()},
		Declared:  limits.Left(0),
	}
	if serves { // it is like no run that has ended, even if it has a limit
		sort.Declared = -1
	}
	if w.Elastic() == nil {
		sort.Shape = w.Spec.SchedulingHash
	}
	return sort
}

// watchRun sees each decision just before it is applied.
func (a *audit) watchRun(d *events.Decision) {
	a.learn()
	if w := a.fold.State.Workloads[d.Workload]; a.timing != nil && w != nil && w.ShouldRun() && d.Readopt == nil {
		a.running, a.since = w, w.Admitted().Since
	}
}

// learn notes the run that the last decision has ended, if any.
func (a *audit) learn() {
	s, w := a.fold.State, a.running
	a.running = nil
	if w == nil || w.ShouldRun() || w.Replaced() != nil || w.Finished().Reason == events.SliceReplaced || s.Format < events.Format2 {
		return
	}
	_, serves := declared(w)
	unwatched := s.Doubted != 0 || (a.since < s.BackSince && s.Now.Sub(s.BackSince) < 10*events.Second)
	if serves || unwatched || (w.User() == "" && !w.Queue.ClusterQueue.Backfills()) {
		return
	}
	length, first := max(s.Now.Sub(a.since), events.Second), w.RunSeconds() == 0
	if w.Elastic() != nil { // its earlier slices are part of the run
		length, first = length+seconds(w.RunSeconds()), true
	}
	a.runs.Add(sortOf(w), length, first && events.FinishReason(w.Finished().Reason) == events.Succeeded)
}

// knowOrder has a model tell the whole order of queues with backfill, unless the time is in doubt.
func (m *model) knowOrder(s *ledger.State, runs *reference.Runs) *model {
	if s.Doubted != 0 {
		return m
	}
	m.runs, m.surplus = runs, map[*reference.Node]int{}
	for id, w := range s.Workloads {
		if w.KeepsQuota() {
			m.surplus[m.works[id].Queue]++
		} else if w.Bucket != nil {
			m.surplus[m.queue(w.Queue.ClusterQueue.Name)] -= 2
		}
	}
	return m
}

func (m *model) aged(w *reference.Work) bool { return w.Aged != 0 && w.Aged <= m.Now && !m.due(w) }

// ahead reports whether one Workload surely stands before another of its queue, which has backfill.
func (m *model) ahead(a, b *reference.Work) bool {
	switch {
	case a.Scavenges != b.Scavenges:
		return b.Scavenges
	case a.Priority != b.Priority:
		return a.Priority > b.Priority
	case m.due(a) || m.due(b) || m.runs == nil:
		return m.due(a) && (!m.due(b) || a.Queued < b.Queued)
	case m.surplus[a.Queue] >= 0 && (m.aged(a) || m.aged(b)): // the queue is short
		return m.aged(a) && (!m.aged(b) || a.Queued < b.Queued)
	case a.Past != b.Past:
		return a.Past < b.Past
	}
	return m.runs.Before(a, b)
}

// checkLines wants each queue with backfill to be in the reference's order, after a cycle.
func (a *audit) checkLines() {
	s := a.fold.State
	if a.timing == nil || a.replaying || s.Doubted != 0 {
		return
	}
	var m *model
	for _, name := range slices.Sorted(maps.Keys(s.ClusterQueues)) {
		cq := s.ClusterQueues[name]
		if !cq.Backfills() || cq.Queued() < 2 {
			continue
		}
		if m == nil {
			m = modelOf(s, false).knowOrder(s, &a.runs)
		}
		order, line := s.Order(cq), m.queue(name).Waiting
		for _, first := range line {
			for _, second := range line {
				x, y := s.Workloads[first.ID], s.Workloads[second.ID]
				if x.Bucket == nil || y.Bucket == nil || !m.ahead(first, second) {
					continue
				}
				if order(x, y) > 0 {
					a.fail("%s stands behind %s, and should stand before it; they are expected to run for %d s and %d s",
						x.Name, y.Name, a.runs.Expected(first), a.runs.Expected(second))
				}
				if first.Priority == second.Priority && first.Queued > second.Queued && a.runs.Learned(first) {
					a.seen["stand before an older job, by what was learned"]++
				}
			}
		}
	}
}
