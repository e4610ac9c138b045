// Package pods plans the writes for a job that is a pod group: a single pod, a named
// group of pods, or the pods of a StatefulSet or of a LeaderWorkerSet's replica.
//
// A pod cannot be suspended. It starts when its admission gate is lifted, and stops by
// being deleted. One pass over the group chooses an action for each pod (actions.go), and
// each pod's write is made when the pod's own key is planned (writes.go). Every write tests
// the pod's resourceVersion, so a later write makes an earlier one fail.
//
// The result of the pass is kept, so the caller must call Forget when anything that it
// depends on has changed. The group's Workload is written by package workloads.
package pods

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/multikueue"
	"github.com/docket-queue/docket/internal/plan/provisioning"
	"github.com/docket-queue/docket/internal/plan/reconcile"
	"github.com/docket-queue/docket/internal/plan/topology"
	"github.com/docket-queue/docket/internal/plan/workloads"
)

// Planner plans for the pod groups of the local cluster.
type Planner struct {
	*reconcile.Env
	workloads  *workloads.Planner
	ungater    *topology.Ungater
	multiKueue *multikueue.Manager

	plans map[events.UID]*groupPlan
}

// NewPlanner returns a Planner.
func NewPlanner(env *reconcile.Env, w *workloads.Planner, ungater *topology.Ungater, manager *multikueue.Manager) *Planner {
	return &Planner{Env: env, workloads: w, ungater: ungater, multiKueue: manager, plans: map[events.UID]*groupPlan{}}
}

// groupPlan is the result of one pass over a pod group. It is kept while the pods are
// written one by one, since the pass looks at every pod.
type groupPlan struct {
	writes []*apiwrite.Write // those under the group's own key
	group  *group            // nil if the pod group is gone
}

// Forget drops what is kept for a pod group's key.
func (p *Planner) Forget(key events.UID) { delete(p.plans, key) }

// ForGroup returns the writes under a pod group's own key: those of its Workload and,
// if the group is a single pod, those of the pod.
func (p *Planner) ForGroup(o *ledger.Object) []*apiwrite.Write { return p.plan(o).writes }

// ForMember returns the writes of one pod of a group of several.
func (p *Planner) ForMember(m *podgroup.Member) []*apiwrite.Write {
	o := p.State.Objects[m.Key.UID]
	if o == nil || o.Job == nil || o.Job.PodGroup == nil {
		return nil
	}
	if g := p.plan(o).group; g != nil {
		return g.podWrites(m)
	}
	return nil
}

// Pending returns the pods that may need a write, if a key is that of a group of several.
func (p *Planner) Pending(key events.UID) []events.UID {
	o := p.State.Objects[key]
	if o == nil || o.Job == nil || o.Job.PodGroup == nil || !o.Job.PodGroup.MultiPod {
		return nil
	}
	if g := p.plan(o).group; g != nil {
		return g.pending
	}
	return nil
}

func (p *Planner) plan(o *ledger.Object) *groupPlan {
	if known := p.plans[o.UID]; known != nil {
		return known
	}
	plan := &groupPlan{}
	job := p.LivePodGroup(o)
	if job == nil {
		if o.Bound != nil {
			plan.writes = p.workloads.For(o.Bound)
		}
		return plan
	}
	g := &group{Planner: p, job: job, snapshot: job.PodGroup, actions: map[events.UID]action{}, waits: map[events.UID]explain.Wait{}}
	plan.group = g
	if o.Bound == nil {
		g.planHeld()
	} else {
		g.wl = p.workloads.Reconciler(o.Bound, job)
		g.Membership = g.wl.Membership()
		plan.writes = g.planWithWorkload()
	}
	if g.snapshot.Kind == podgroup.Pod {
		plan.writes = mergeSinglePod(plan.writes, g.podWrites(g.snapshot.Lead))
	} else if len(g.pending) > 0 {
		p.plans[o.UID] = plan
	}
	return plan
}

// mergeSinglePod puts a pod's action after the creation of its Workload and before the
// Workload's status. The pod's other writes go last.
func mergeSinglePod(workload, pod []*apiwrite.Write) []*apiwrite.Write {
	if len(pod) == 0 || pod[0].Purpose != apiwrite.ForJob {
		return append(workload, pod...)
	}
	at := 0
	for at < len(workload) && workload[at].Purpose == apiwrite.ForObject {
		at++
	}
	return append(slices.Insert(workload, at, pod[0]), pod[1:]...)
}

// group is what has to be done to each of a pod group's pods.
type group struct {
	*Planner
	job      *reconcile.Job
	snapshot *podgroup.Snapshot
	wl       *workloads.Reconciler // nil if the group has no Workload
	reconcile.Membership

	actions map[events.UID]action
	// waits says why pods wait. Only a few of them have an entry.
	waits map[events.UID]explain.Wait
	// pending are the pods that may need a write, the oldest first.
	pending []events.UID
	// placements are what each pod set's pods are given when they are ungated.
	placements []ledger.Placement
}

// planHeld plans for a pod group that has no Workload.
func (g *group) planHeld() {
	g.chooseHeldActions()
	logged, hold := g.job.Logged, g.job.Logged.Hold
	justResolved := hold.Cause == logged.Job.PodGroup.Obstacle && hold.Cause != g.job.Observed.PodGroup.Obstacle
	var wait explain.Wait
	switch block := g.blockage(); {
	case block.Failed():
		wait = explain.Wait{Message: block.Message, Stuck: true}
	case justResolved:
	case hold.Cause != "":
		temporary := hold.Cause == events.HoldStopping || hold.Cause == events.HoldTooFewPods || hold.Cause == events.HoldParentMissing
		wait = explain.Wait{Message: explain.Hold(hold), Stuck: !temporary}
	case g.job.Observed.Paused && g.snapshot.FromParent():
		wait = explain.Wait{Message: explain.ScaledAway}
	}
	g.explainWaits(wait)
}

// planWithWorkload plans for a pod group that has a Workload, and returns the Workload's writes.
func (g *group) planWithWorkload() []*apiwrite.Write {
	wl := g.wl
	objectWrite, ready := wl.ObjectWrite()
	if objectWrite == nil {
		objectWrite = g.ownersWrite()
	}
	g.chooseActions(ready, objectWrite == nil)
	block := g.Blockage(wl.Key(), objectWrite)
	if pods := g.blockage(); !block.Failed() && pods.Outstanding {
		block = pods
	}
	statusWrite, block := wl.StatusWrite(ready, block)
	g.explainWaits(wl.WhyWaiting(block))
	var removal *apiwrite.Write
	if len(g.actions) == 0 { // the actions depend on the owners of the Workload's object
		removal = wl.Removal(statusWrite)
	}
	return slices.Concat(
		apiwrite.List(objectWrite, wl.FewerReclaimablePods(), statusWrite),
		provisioning.For(wl.Workload).Writes(ready),
		apiwrite.List(wl.MoreReclaimablePods(), removal),
	)
}
