package migrate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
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

var stamp = mark{"the annotation " + jobs.StampAnnotation, func(o *object) map[string]any {
	notes := o.GetAnnotations()
	if notes[jobs.StampAnnotation] == "" && notes[jobs.RecordAnnotation] == "" && notes[jobs.GrowthAnnotation] == "" &&
		notes[jobs.StopAtAnnotation] == "" {
		return nil
	}
	return map[string]any{"annotations": map[string]any{
		jobs.StampAnnotation: nil, jobs.RecordAnnotation: nil, jobs.GrowthAnnotation: nil, jobs.StopAtAnnotation: nil,
	}}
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
		err := u.onLatest(ctx, workloadResource, w, func(w *object) error {
			if !vacant(w) {
				return nil
			}
			if !u.DryRun {
				if err := u.deleteWorkload(ctx, w); err != nil {
					return err
				}
			}
			u.removed("Workload %s, whose pods were all evicted; their replacements queue anew", nameOf(w))
			return nil
		})
		if err != nil {
			return fmt.Errorf("cannot delete Workload %s: %w; run this again once that is mended", nameOf(w), err)
		}
		return nil
	})
}

func vacant(w *object) bool {
	ownerless := len(w.GetOwnerReferences()) == 0 || condition(w, api.ConditionFinished)["reason"] == string(events.OwnerNotFound)
	podGroup, ok := podgroup.KeyOfWorkload(w)
	return ok && podGroup.Kind == podgroup.NamedGroup && ownerless && is(w, api.ConditionEvicted)
}

// shareReplacements gives the condition WaitingForReplacementPods a second field
// manager. Docket applies it as kueue-admission, whose applies leave it out under
// Kueue. If Kueue wrote it first, they would strip it to its type, and all fail.
func (u *uninstaller) shareReplacements(ctx context.Context) error {
	return u.each(ctx, workloadResource, "", func(w *object) error {
		if u.DryRun || is(w, api.ConditionFinished) {
			return nil
		}
		err := u.onLatest(ctx, workloadResource, w, func(w *object) error {
			c := condition(w, api.ConditionWaitingForReplacementPods)
			if c == nil {
				return nil
			}
			same := &object{Object: map[string]any{"status": map[string]any{"conditions": []any{c}}}}
			same.SetGroupVersionKind(workloadResource.GroupVersion().WithKind("Workload"))
			same.SetName(w.GetName())
			same.SetResourceVersion(w.GetResourceVersion())
			_, err := u.objects.Resource(
				workloadResource,
			).Namespace(
				w.GetNamespace(),
			).ApplyStatus(
				ctx,
				w.GetName(),
				same,
				metav1.ApplyOptions{FieldManager: "docket-uninstall"},
			)
			return err
		})
		if err != nil {
			return fmt.Errorf("cannot hand over the conditions of Workload %s: %w; run this again once that is mended", nameOf(w), err)
		}
		return nil
	})
}

func (u *uninstaller) deleteWorkload(ctx context.Context, w *object) error {
	unchanged := &metav1.Preconditions{UID: new(w.GetUID()), ResourceVersion: new(w.GetResourceVersion())}
	err := u.objects.Resource(
		workloadResource,
	).Namespace(
		w.GetNamespace(),
	).Delete(
		ctx,
		w.GetName(),
		metav1.DeleteOptions{Preconditions: unchanged},
	)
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
				return fmt.Errorf(
					"cannot remove %s from %s %s: %w; run this again once that is mended",
					m.name,
					o.GetKind(),
					nameOf(o),
					err,
				)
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
	return u.onLatest(ctx, resource, o, func(o *object) error {
		metadata := m.removal(o)
		if metadata == nil {
			return nil
		}
		patch, _ := json.Marshal(map[string]any{"metadata": metadata}) // only strings
		_, err := u.objects.Resource(
			resource,
		).Namespace(
			o.GetNamespace(),
		).Patch(
			ctx,
			o.GetName(),
			types.MergePatchType,
			patch,
			metav1.PatchOptions{},
		)
		return err
	})
}

// onLatest calls write, and again with a fresh copy after a conflict: a Kueue that
// has just started writes to the same objects. It leaves alone one that has gone.
func (c *Cluster) onLatest(ctx context.Context, resource schema.GroupVersionResource, listed *object, write func(*object) error) error {
	stale := false
	err := retry.RetryOnConflict(wait.Backoff{Steps: 8, Duration: 10 * time.Millisecond, Factor: 2}, func() error {
		if !stale {
			stale = true
			return write(listed)
		}
		latest, err := c.objects.Resource(resource).Namespace(listed.GetNamespace()).Get(ctx, listed.GetName(), metav1.GetOptions{})
		if err != nil || latest.GetUID() != listed.GetUID() {
			return err
		}
		return write(latest)
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
