package answer

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// ownerKinds holds the kinds of job that are objects, with their versions.
type ownerKinds map[events.Kind]schema.GroupVersionKind

func newOwnerKinds(config *events.Config) ownerKinds {
	kinds := ownerKinds{}
	for _, gvk := range []schema.GroupVersionKind{batchv1.SchemeGroupVersion.WithKind("Job"), podgroup.PodGVK, podgroup.StatefulSetGVK, podgroup.LWSGVK} {
		kinds[jobs.KindOf(gvk)] = gvk
	}
	recorded, _ := framework.Recorded(config) // a kind that cannot be read shows no owner
	for _, kind := range append(framework.Known(), recorded...) {
		kinds[kind.Name()] = kind.GVK
	}
	return kinds
}

// of returns a Workload's owners. The log has neither a group's pods, nor the
// name of an owner that Docket does not watch.
func (k ownerKinds) of(w *ledger.Workload) []query.Owner {
	if w.Job == nil {
		return nil
	}
	gvk, known := k[w.Job.Kind]
	owner := query.Owner{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind, Name: w.Job.Name, UID: w.Job.UID}
	if podGroup := w.Job.Job.PodGroup; podGroup != nil && podGroup.FromParent {
		owner.UID = podGroup.Parent
	}
	if dash := strings.LastIndexByte(owner.Name, '-'); w.Job.Kind == podgroup.Replica && dash > 0 { // it is named SET-INDEX
		owner.Name = owner.Name[:dash]
	}
	if !known || owner.UID == "" {
		return nil
	}
	return []query.Owner{owner}
}
