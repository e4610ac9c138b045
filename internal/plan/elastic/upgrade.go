package elastic

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// tooLarge reports whether a pod is of a RayService's second cluster, and larger than the running slice has quota for.
// It goes by that cluster's template, since a pod also has what KubeRay and other webhooks have added.
func (u *Ungater) tooLarge(wl *reconcile.Workload, podSet string, p *pod) bool {
	w := wl.Desired
	if elastic := w.Elastic(); elastic == nil || !elastic.Upgrades {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(p.object())
	if owner == nil {
		return true
	}
	cluster := u.Cache.Get(apiwrite.Ref{Kind: apiwrite.KindChildCluster, Namespace: w.Namespace, Name: owner.Name})
	return cluster == nil || !slices.ContainsFunc(cluster.Object.(*framework.ChildCluster).PodSets(), func(set v1beta2.PodSet) bool {
		return set.Name == podSet && !u.State.Exceeds(w, w.PodSet(podSet), observe.PodResources(&set.Template.Spec))
	})
}
