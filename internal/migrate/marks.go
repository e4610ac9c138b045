package migrate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobkinds"
	"github.com/docket-queue/docket/internal/jobkinds/pods"
)

// A mark is something of Docket's in an object's metadata.
type mark struct {
	name string
	// removal returns the merge patch of the metadata, or nil if the mark is absent.
	removal func(*object) map[string]any
}

func finalizer(name string) mark {
	return mark{"the finalizer " + name, func(o *object) map[string]any {
		if !slices.Contains(o.GetFinalizers(), name) {
			return nil
		}
		others := slices.DeleteFunc(o.GetFinalizers(), func(f string) bool { return f == name })
		return map[string]any{"finalizers": others, "resourceVersion": o.GetResourceVersion()}
	}}
}

var stamp = mark{"the annotation " + jobkinds.StampAnnotation, func(o *object) map[string]any {
	if _, stamped := o.GetAnnotations()[jobkinds.StampAnnotation]; !stamped {
		return nil
	}
	return map[string]any{"annotations": map[string]any{jobkinds.StampAnnotation: nil}}
}}

func (u *uninstaller) removeFinalizers(ctx context.Context) error {
	for _, definition := range u.shipped {
		if err := u.unmark(ctx, finalizer(api.InUseFinalizer), resourceOf(definition), ""); err != nil {
			return err
		}
	}
	return u.unmark(ctx, finalizer(api.ManagedKey), podResource, managedPods)
}

// removeStamps is for a later Docket. Kueue starts and stops jobs without
// replacing their stamps, so those would mislead it. A pod is started only once.
func (u *uninstaller) removeStamps(ctx context.Context) error {
	for _, kind := range suspendable(u.rules) {
		if err := u.unmark(ctx, stamp, resourceOfKind(kind), ""); err != nil {
			return err
		}
	}
	return nil
}

// removeVacant deletes the Workloads that Docket keeps for evicted pod groups
// until their pods are replaced. Kueue marks such a Workload finished, and its
// name then keeps the replacements gated for good.
func (u *uninstaller) removeVacant(ctx context.Context) error {
	return u.each(ctx, workloadResource, api.JobUIDLabel, func(w *object) error {
		vacant := len(w.GetOwnerReferences()) == 0 || condition(w, api.ConditionFinished)["reason"] == string(events.OwnerNotFound)
		if crew, ok := pods.CrewOf(w); !ok || crew.Kind != pods.Group || !vacant || !is(w, api.ConditionEvicted) {
			return nil
		}
		if !u.DryRun {
			if err := u.deleteWorkload(ctx, w); err != nil {
				return fmt.Errorf("cannot delete Workload %s: %w; run this again once that is mended", nameOf(w), err)
			}
		}
		u.removed("Workload %s, whose pods were all evicted; their replacements queue anew", nameOf(w))
		return nil
	})
}

// shareReplacements gives the condition WaitingForReplacementPods a second field
// manager. Docket applies it as kueue-admission, whose applies leave it out under
// Kueue. If Kueue wrote it first, they would strip it to its type, and all fail.
func (u *uninstaller) shareReplacements(ctx context.Context) error {
	return u.each(ctx, workloadResource, "", func(w *object) error {
		if u.DryRun || is(w, api.ConditionFinished) {
			return nil
		}
		client := u.objects.Resource(workloadResource).Namespace(w.GetNamespace())
		name := w.GetName()
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
			if w == nil {
				if w, err = client.Get(ctx, name, metav1.GetOptions{}); err != nil {
					return err
				}
			}
			c, version := condition(w, api.ConditionWaitingForReplacementPods), w.GetResourceVersion()
			if w = nil; c == nil {
				return nil
			}
			same := &object{Object: map[string]any{"status": map[string]any{"conditions": []any{c}}}}
			same.SetGroupVersionKind(workloadResource.GroupVersion().WithKind("Workload"))
			same.SetName(name)
			same.SetResourceVersion(version)
			_, err = client.ApplyStatus(ctx, name, same, metav1.ApplyOptions{FieldManager: "docket-uninstall"})
			return err
		})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("cannot hand over the conditions of Workload %s: %w; run this again once that is mended", name, err)
		}
		return nil
	})
}

func (u *uninstaller) deleteWorkload(ctx context.Context, w *object) error {
	unchanged := &metav1.Preconditions{UID: new(w.GetUID()), ResourceVersion: new(w.GetResourceVersion())}
	err := u.objects.Resource(workloadResource).Namespace(w.GetNamespace()).Delete(ctx, w.GetName(), metav1.DeleteOptions{Preconditions: unchanged})
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return u.unmarkOne(ctx, finalizer(api.InUseFinalizer), workloadResource, w)
}

func (u *uninstaller) unmark(ctx context.Context, m mark, resource schema.GroupVersionResource, selector string) error {
	marked, kind := 0, ""
	err := u.each(ctx, resource, selector, func(o *object) error {
		if m.removal(o) == nil {
			return nil
		}
		// Not even as a dry run, which the webhooks that are still there would refuse.
		if !u.DryRun {
			if err := u.unmarkOne(ctx, m, resource, o); err != nil {
				return fmt.Errorf("cannot remove %s from %s %s: %w; run this again once that is mended", m.name, o.GetKind(), nameOf(o), err)
			}
		}
		marked, kind = marked+1, o.GetKind()
		return nil
	})
	if marked > 0 {
		u.removed("%s from %s", m.name, count(marked, kind))
	}
	return err
}

func (u *uninstaller) unmarkOne(ctx context.Context, m mark, resource schema.GroupVersionResource, o *object) error {
	client, name := u.objects.Resource(resource).Namespace(o.GetNamespace()), o.GetName()
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		if o == nil {
			if o, err = client.Get(ctx, name, metav1.GetOptions{}); err != nil {
				return err
			}
		}
		metadata := m.removal(o)
		if o = nil; metadata == nil {
			return nil
		}
		patch, _ := json.Marshal(map[string]any{"metadata": metadata}) // only strings
		_, err = client.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
