package compare

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// history is what Docket would have done lately. Kueue decides from a snapshot of its cache, and writes later.
type history struct {
	// earlier has, by a tree's key, its choices that held within patience, the oldest first.
	earlier map[string][]choice
	// touched are the keys of the trees that this cycle has changed. touchedAll means that it may have changed any.
	touched    map[string]bool
	touchedAll bool
	// served has when each ClusterQueue last had an admission.
	served map[string]events.Time
	// preemptors wait, and have had victims evicted since these times. Under Docket they would have a claim.
	preemptors map[events.WorkloadID]events.Time
	// unblocked has the buckets that could not be served until these times, within patience.
	unblocked map[*ledger.Bucket]events.Time
}

func newHistory() history {
	return history{
		earlier: map[string][]choice{}, touched: map[string]bool{},
		served: map[string]events.Time{}, preemptors: map[events.WorkloadID]events.Time{}, unblocked: map[*ledger.Bucket]events.Time{},
	}
}

// choice is the steps that could be taken in a tree, until a time. That is 0 while they still can.
type choice struct {
	steps []step
	until events.Time
}

type step struct {
	admit.Step
	bucket *ledger.Bucket // its Workload's at the time
}

func stepsIn(s *ledger.State, root *quota.Node) (steps []step) {
	for _, found := range admit.Steps(s, root) {
		steps = append(steps, step{found, found.Workload.Bucket})
	}
	return steps
}

// stepOf returns the index of the step of a Workload's bucket, or -1.
func stepOf(steps []step, w *ledger.Workload) int {
	return slices.IndexFunc(steps, func(step step) bool { return step.bucket == w.Bucket })
}

// awaitsKueue reports whether a bucket's reason leaves nothing in its head's way. A new bucket has none yet.
func awaitsKueue(r *events.Reason) bool {
	return r == nil || r.Cause == events.WaitKueueAdmits || r.Cause == events.WaitKueuePreempts || r.Cause == events.WaitKueueReleases
}

func treeOf(w *ledger.Workload) string { return w.Queue.ClusterQueue.Root.Key() }

func (c *Comparer) touch(w *ledger.Workload) {
	if root := w.Queue.ClusterQueue.Root; root != nil {
		c.touched[root.Key()] = true
	}
}

// remember takes the state after a cycle. Only a tree in which somebody could be served is worth a pass.
func (c *Comparer) remember(s *ledger.State) {
	could := map[string]*quota.Node{}
	for bucket, w := range c.waits.open {
		could[w.tree] = bucket.Queue.ClusterQueue.Root
	}
	for tree, choices := range c.earlier {
		if last := &choices[len(choices)-1]; last.until == 0 && (c.touchedAll || c.touched[tree]) {
			last.until = c.now
		}
		c.earlier[tree] = slices.DeleteFunc(choices, func(old choice) bool { return !c.recent(old) })
		if len(c.earlier[tree]) == 0 {
			delete(c.earlier, tree)
		}
	}
	for tree, root := range could {
		if c.touchedAll || c.touched[tree] {
			steps := stepsIn(s, root)
			c.earlier[tree] = append(c.earlier[tree], choice{steps: steps})
			c.chooseLeads(s, steps)
		}
	}
	clear(c.touched)
	c.touchedAll = false
	maps.DeleteFunc(c.unblocked, func(_ *ledger.Bucket, at events.Time) bool { return c.now.Sub(at) >= patience })
	maps.DeleteFunc(c.preemptors, func(id events.WorkloadID, _ events.Time) bool {
		return s.Workloads[id] == nil || s.Workloads[id].Bucket == nil
	})
}

func (c *Comparer) recent(old choice) bool { return old.until == 0 || c.now.Sub(old.until) < patience }

// agreedLately reports whether Docket would have agreed with a decision in some state that Kueue may have had.
func (c *Comparer) agreedLately(w *ledger.Workload, agrees func([]step) bool) bool {
	return slices.ContainsFunc(c.earlier[treeOf(w)], func(old choice) bool { return c.recent(old) && agrees(old.steps) })
}
