package elastic

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// What a job leaves behind after --cascade=orphan is its user's, and nothing would ever ungate it. Its gated pods are
// deleted, as they have never had quota. Its RayCluster first loses the gate, or KubeRay would make such pods again.
// The template of a RayJob's submitter Job cannot change, so the gate is lifted from each pod of that.

const (
	rayClusterLabel = "ray.io/cluster"
	submitterPodSet = "submitter"
)

// isOrphanedSlice reports whether an object is all that is left to tell of such a job.
func (u *Ungater) isOrphanedSlice(o *ledger.Object) bool {
	if o == nil || o.Workload == nil || !o.Workload.Orphaned {
		return false
	}
	live := u.LiveObject(o)
	return live != nil && jobs.MarkedElastic(live.Object)
}

// findOrphans is for a chain that has no job.
func (u *Ungater) findOrphans(c *chain) {
	for _, ps := range c.podSets {
		for _, pods := range []map[*pod]bool{ps.ungated, ps.waiting, ps.chosen} {
			for p := range pods {
				if owner := metav1.GetControllerOfNoCopy(p.object()); owner != nil {
					u.byOwner[events.UID(owner.UID)] = c
				}
				if u.ofOrphanedSubmitter(p) {
					u.submitters[p] = true
				}
				if p.lostItsOwner() || u.orphanedCluster(p) != nil || u.submitters[p] {
					u.due = append(u.due, p.UID())
				}
			}
		}
	}
}

func (u *Ungater) forgetOwners(c *chain) {
	maps.DeleteFunc(u.byOwner, func(_ events.UID, other *chain) bool { return other == c })
}

// lostItsOwner reports whether a pod was made by a controller, and has none now.
func (p *pod) lostItsOwner() bool {
	object := p.object()
	return len(object.OwnerReferences) == 0 && (object.GenerateName != "" || object.Labels[rayClusterLabel] != "")
}

// orphanedCluster returns a pod's RayCluster if that has lost its parent, and does not queue by itself. Else it returns nil.
func (u *Ungater) orphanedCluster(p *pod) *cache.Object {
	owner := metav1.GetControllerOfNoCopy(p.object())
	if owner == nil {
		return nil
	}
	live := u.Cache.Get(apiwrite.Ref{Kind: apiwrite.KindChildCluster, Namespace: p.chain.key.namespace, Name: owner.Name})
	if live == nil || live.UID() != events.UID(owner.UID) || !live.Object.(*framework.ChildCluster).Orphaned() {
		return nil
	}
	if o := u.State.Objects[live.UID()]; o != nil && (o.Bound != nil || u.State.Manages(o)) {
		return nil
	}
	return live
}

// ofOrphanedSubmitter reports whether a pod's Job has lost its RayJob, and either needs no quota or has its own.
func (u *Ungater) ofOrphanedSubmitter(p *pod) bool {
	owner := metav1.GetControllerOfNoCopy(p.object())
	if owner == nil || owner.Kind != "Job" {
		return false
	}
	submits, o := p.object().Labels[api.PodSetLabel] == submitterPodSet, u.State.Objects[events.UID(owner.UID)]
	switch {
	case o == nil || o.Job == nil: // the log need not have Jobs
		return submits && u.isOrphanedSlice(u.State.Named(events.KindWorkload, p.chain.key.namespace, p.chain.key.name))
	case o.Owner != nil:
		return false
	case o.Bound != nil:
		return u.State.Running(o.Bound, o.Job) && o.Job.Spec != nil && o.Job.Elastic == nil && !o.Job.GatesPods()
	}
	return submits && !u.State.Manages(o)
}

// orphanWrite returns the next write for a pod whose chain has no job, or nil.
func (u *Ungater) orphanWrite(p *pod) *apiwrite.Write {
	if !p.podSet.ungated[p] && u.ofOrphanedSubmitter(p) {
		return ungate(p, jobs.Addition{})
	}
	cluster := u.orphanedCluster(p)
	if cluster != nil {
		if ops := cluster.Object.(*framework.ChildCluster).WithoutGates(); ops != nil {
			write := patch.JSON(cluster, ops)
			write.Class, write.Purpose, write.Doing = apiwrite.ClassWorkload, apiwrite.ForElasticGate, "take the gate off an orphaned RayCluster"
			write.Took = func(reply observe.Seen) bool { return reply.Object.(*framework.ChildCluster).WithoutGates() == nil }
			return write
		}
	}
	if p.podSet.ungated[p] || (cluster == nil && !p.lostItsOwner()) {
		return nil
	}
	return patch.Delete(p.Object, apiwrite.ForElasticGate, "delete a gated pod that its elastic job has left behind")
}
