package workloads

import (
	"fmt"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// regateClusters puts back what was taken off the RayClusters of a running elastic job while the webhook was down.
func (r *Reconciler) regateClusters() *apiwrite.Write {
	j := r.Job
	if j.Gone() || !j.Observed.GatesPods() || !r.State.Running(r.Desired, j.Observed) || jobs.ChainName(j) == "" {
		return nil
	}
	for _, live := range r.Cache.Related(j.Live.UID()) {
		child, isCluster := live.Object.(*framework.ChildCluster)
		if !isCluster || child.Namespace != j.GetNamespace() || child.DeletionTimestamp != nil {
			continue
		}
		podSets := j.PodSets()
		if ops := child.Regate(podSets); ops != nil {
			write := patch.JSON(live, ops)
			write.Class, write.Purpose, write.Goal = apiwrite.ClassStart, apiwrite.ForChildGates, string(live.UID())
			write.Doing = "put the scheduling gate back on the RayCluster " + child.Name
			write.Took = func(reply observe.Seen) bool { return reply.Object.(*framework.ChildCluster).Regate(podSets) == nil }
			return write
		}
	}
	return nil
}

// copyClusterSizes has an elastic RayJob or RayService show the counts of its RayClusters, from
// where they reach the log. It goes before a start, which must not find those of an earlier run.
func (r *Reconciler) copyClusterSizes() *apiwrite.Write {
	j := r.Job
	if j == nil || !r.Cache.Knows(apiwrite.KindChildCluster) {
		return nil
	}
	parent, isFramework := j.Adapter.(*framework.Object)
	if !isFramework {
		return nil
	}
	var children []*framework.ChildCluster
	for _, live := range r.Cache.Related(j.Live.UID()) {
		if child, isCluster := live.Object.(*framework.ChildCluster); isCluster && child.Namespace == parent.Namespace {
			children = append(children, child)
		}
	}
	change, strays, needed := parent.CopySizes(children)
	if !needed {
		return nil
	}
	write := objectPatch(j.Live, change, "copy sizes", "note the size of the job's RayCluster")
	write.Purpose = apiwrite.ForSizes
	write.Took = func(reply observe.Seen) bool {
		parent, isFramework := reply.Object.(*framework.Object)
		if !isFramework {
			return false
		}
		_, _, needed := parent.CopySizes(children)
		return !needed
	}
	for _, group := range strays {
		for _, event := range j.Events("UnknownWorkerGroup", fmt.Sprintf("Its RayCluster has the worker group %q, which this %s lacks, so "+
			"those pods get no quota; remove the group from the RayCluster's spec.workerGroupSpecs", group, j.GVK().Kind)) {
			event.Warning, event.Routine = true, false
			write.Events = append(write.Events, event)
		}
	}
	return write
}
