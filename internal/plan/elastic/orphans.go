package elastic

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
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

const rayClusterLabel = "ray.io/cluster"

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
				if owner := metav1.GetControllerOfNoCopy(p.object()); owner != nil && owner.Kind == "RayCluster" {
					u.byCluster[events.UID(owner.UID)] = c
				}
				if p.lostItsOwner() || u.orphanedCluster(p) != nil {
					u.due = append(u.due, p.UID())
				}
			}
		}
	}
}

func (u *Ungater) forgetClusters(c *chain) {
	maps.DeleteFunc(u.byCluster, func(_ events.UID, other *chain) bool { return other == c })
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

// orphanWrite returns the next write for a pod whose chain has no job, or nil.
func (u *Ungater) orphanWrite(p *pod) *apiwrite.Write {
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
