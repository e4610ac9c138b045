// Package plan finds the writes that make the cluster agree with the state.
//
// Writes are planned for one reconcile key at a time. This package only routes a
// key to the package that reconciles it:
//
//	workloads     a Workload's object and status, and the start and stop of its job
//	pods          the pods of a pod group: their admission gates, stops and finalizers
//	topology      ungating the pods of a topology assignment, each into its domain
//	elastic       ungating the pods of an elastic job, as far as it has quota
//	notice        the time at which a victim is stopped, on its job and its pods
//	provisioning  ProvisioningRequests and their PodTemplates
//	multikueue    the objects on worker clusters, and what the manager shows of them
//	recovery      forcing out the pods that are stuck on unreachable nodes
//	queues        the status and finalizers of queues, cohorts, flavors and checks
//	policies      the status of QueuePolicies and Reservations
//
// They share cache (the live objects), reconcile (those beside the state) and
// patch (the bodies of writes). Package writequeue is the caller.
//
// Planning compares levels, not edges, so a restart, a lost write and someone
// else's edit all heal the same way; when cluster and state agree it returns
// nothing. It never decides who runs. Every write is guarded by the live object
// that it was made from, so one that arrives late does no harm. Where a live
// object is ahead of the state, planning waits for the log.
package plan

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/elastic"
	"github.com/docket-queue/docket/internal/plan/multikueue"
	"github.com/docket-queue/docket/internal/plan/notice"
	"github.com/docket-queue/docket/internal/plan/pods"
	"github.com/docket-queue/docket/internal/plan/policies"
	"github.com/docket-queue/docket/internal/plan/provisioning"
	"github.com/docket-queue/docket/internal/plan/queues"
	"github.com/docket-queue/docket/internal/plan/reconcile"
	"github.com/docket-queue/docket/internal/plan/recovery"
	"github.com/docket-queue/docket/internal/plan/topology"
	"github.com/docket-queue/docket/internal/plan/workloads"
)

// Planner plans for one cluster. After a change to the state or the cache, call
// Forget for each key concerned, and then For on those keys, on their PodKeys and
// on PodsToUngate.
type Planner struct {
	reconcile.Env
	// Manager has the connected workers. It is nil in a worker's Planner.
	Manager *multikueue.Manager
	// Worker is nil in the local cluster's Planner.
	Worker *multikueue.Worker

	workloads *workloads.Planner
	pods      *pods.Planner
	ungater   *topology.Ungater
	elastic   *elastic.Ungater
	notices   *notice.Marker
}

// New returns the local cluster's Planner. The cache must still be empty.
func New(env reconcile.Env) *Planner {
	p := &Planner{Env: env}
	p.Manager = multikueue.NewManager(&p.Env)
	p.ungater = topology.NewUngater(&p.Env)
	p.elastic = elastic.NewUngater(&p.Env)
	p.ungater.Chains = p.elastic
	p.notices = notice.NewMarker(&p.Env, false)
	p.notices.Leaves = p.elastic.Leaves
	p.workloads = workloads.NewPlanner(&p.Env, p.ungater, p.elastic, p.notices, p.Manager)
	p.pods = pods.NewPlanner(&p.Env, p.workloads, p.ungater, p.Manager)
	return p
}

// NewWorker returns the Planner of the worker cluster whose MultiKueueCluster has
// a UID. Its keys are those of multikueue.Key, and it serves only For and Concerned.
func (p *Planner) NewWorker(uid events.UID, env reconcile.Env) *Planner {
	worker := &Planner{Env: env}
	worker.Worker = p.Manager.NewWorker(uid, &worker.Env)
	worker.notices = worker.Worker.Notices
	return worker
}

// For returns a key's writes, the most pressing first. Send one, put its reply
// in the cache, and ask again.
func (p *Planner) For(key events.UID) []*apiwrite.Write {
	if notice.IsKey(key) {
		return apiwrite.List(p.notices.PodWrite(key))
	}
	if p.Worker != nil {
		return p.Worker.For(key)
	}
	writes := p.route(key) // first, since planning a pod group gives its pods to the ungater
	if ungating := apiwrite.List(p.elastic.Write(key), p.ungater.Write(key)); ungating != nil {
		return append(ungating, writes...)
	}
	return writes
}

func (p *Planner) route(key events.UID) []*apiwrite.Write {
	o := p.State.Objects[key]
	member := p.Cache.PodGroups.Member(key)
	switch {
	case recovery.IsKey(key):
		return apiwrite.List(recovery.Write(&p.Env, key))
	case policies.IsKey(key):
		return apiwrite.List(policies.Unlogged(&p.Env, key))
	case member != nil && member.Key.UID != key:
		return p.pods.ForMember(member)
	case o == nil || p.KeyFor(key) != key:
		return nil
	case o.Job != nil && o.Job.PodGroup != nil:
		return p.pods.ForGroup(o)
	case o.Bound != nil:
		return p.workloads.For(o.Bound)
	case o.Job != nil:
		return p.workloads.ForHeldJob(o)
	case o.Kind == events.KindClusterQueue:
		return append(p.Manager.QuotaWrites(o), queues.Writes(&p.Env, o)...)
	case policies.Plans(o.Kind):
		return apiwrite.List(policies.Write(&p.Env, o))
	case o.Kind == events.KindMultiKueueCluster:
		return apiwrite.List(p.Manager.ClusterStatus(o))
	}
	return queues.Writes(&p.Env, o)
}

// Concerned returns the keys, or objects, whose writes may depend on a live object.
func (p *Planner) Concerned(live *cache.Object) []events.UID {
	switch {
	case p.Worker != nil:
		return append(p.Cache.ParentsOf(live), p.notices.Concerned(live)...)
	case live.Kind == apiwrite.KindTerminatingPod || live.Kind == apiwrite.KindUnreachableNode:
		return recovery.Concerned(p.Cache, live)
	case policies.Plans(live.Kind):
		return policies.Concerned(live)
	case live.Kind == events.KindProvisioningConfig:
		return provisioning.KeysWithChecks(p.State)
	}
	return append(append(live.Concerns(), p.Cache.ParentsOf(live)...), p.notices.Concerned(live)...)
}

// Forget must be called for a key when anything that its writes depend on has changed.
func (p *Planner) Forget(key events.UID) {
	p.pods.Forget(key)
	p.elastic.Note(key)
	if p.State.Objects[key] == nil {
		p.notices.Forget(key)
	}
}

// PodKeys returns the keys of those pods of a pod group that may need a write. Each
// pod has a key of its own, so that they are written side by side.
func (p *Planner) PodKeys(key events.UID) []events.UID { return p.pods.Pending(key) }

// Lead must be called before the first write is sent. It returns the keys to plan again.
func (p *Planner) Lead() []events.UID { return p.ungater.Lead() }

// IsPodKey reports whether a UID stands for a pod that is a key of its own: one that has
// a topology domain or waits for one, one of an elastic job, one to be told of a notice, or one that may have to be forced out.
// A policy that the log cannot hold is planned in the same way.
func (p *Planner) IsPodKey(uid events.UID) bool {
	return p.ungater.Tracks(uid) || p.elastic.Tracks(uid) || recovery.IsKey(uid) || notice.IsKey(uid) || policies.IsKey(uid)
}

// PodsToUngate returns the keys of the placed or elastic pods that may need a write, after the changes
// to the cache since the last call and to the keys given.
func (p *Planner) PodsToUngate(changed []events.UID) []events.UID {
	withQuota := p.elastic.Refresh() // first, since it finds the jobs of the pods
	return append(p.ungater.Refresh(changed), withQuota...)
}

// NeedsJobPods reports whether the cache has to hold the pods of jobs. Planning may change the answer.
func (p *Planner) NeedsJobPods() bool { return p.State.UsesTopology() || p.elastic.NeedsPods() }

// NoticesNeedPods reports whether it should hold them for a notice, which no other write waits for. It also serves for a worker.
func (p *Planner) NoticesNeedPods() bool { return p.notices.NeedsPods() }
