package pods

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// ownersWrite makes a group's new pods owners of its Workload. It takes off those
// that an eviction deletes, so that the Workload outlasts them.
func (g *group) ownersWrite() *apiwrite.Write {
	wl, podGroup := g.wl, g.snapshot
	if wl.Live == nil || wl.Desired.Ended() || wl.Object.DeletionTimestamp != nil || podGroup.Kind == podgroup.Pod {
		return nil
	}
	refs := slices.Clone(wl.Object.OwnerReferences)
	jobUID, annotations := podGroup.Marks()
	_, marked := podgroup.KeyOfWorkload(wl.Object)
	if podGroup.FromParent() {
		if podGroup.Parent == nil || podGroup.Parent.DeletionTimestamp != nil || len(refs) > 0 ||
			podGroup.Parent.UID != types.UID(wl.Desired.Job.Job.PodGroup.Parent) {
			return nil
		}
		refs, marked = append(refs, g.job.ParentReference()), false
	} else {
		refs = g.groupOwners(refs)
	}
	if marked && slices.Equal(refs, wl.Object.OwnerReferences) {
		return nil
	}
	metadata := patch.Guard(wl.Object)
	metadata.OwnerReferences, metadata.Labels, metadata.Annotations = &refs, map[string]string{
		api.JobUIDLabel: jobUID,
	}, map[string]*string{}
	for key, value := range annotations {
		metadata.Annotations[key] = &value
	}
	write := wl.Edit("update the Workload's owners", patch.Metadata(metadata), nil)
	write.Class = apiwrite.ClassStart
	write.Took = func(reply observe.Seen) bool { return len(reply.Object.GetOwnerReferences()) == len(refs) }
	return write
}

func (g *group) groupOwners(refs []metav1.OwnerReference) []metav1.OwnerReference {
	w := g.wl.Desired
	leaving := func(m *podgroup.Member) bool {
		return m != nil && (m.MarkedForStop || (m.Active() && !g.ahead(m) && !w.ShouldRun()))
	}
	refs = slices.DeleteFunc(refs, func(ref metav1.OwnerReference) bool {
		m := g.Cache.PodGroups.Member(events.UID(ref.UID))
		return m != nil && m.Key == g.snapshot.Key && leaving(m)
	})
	for _, m := range g.Kept {
		if !g.Owners[m.UID] && !m.Terminating && !leaving(m) {
			refs = append(refs, reconcile.PodReference(m))
		}
	}
	return refs
}
