package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/install"
)

// removeWebhooks takes out all that makes the API server call Docket.
func (u *uninstaller) removeWebhooks(ctx context.Context) error {
	for _, hooks := range []struct {
		kind, name string
		remove     func(context.Context, string, metav1.DeleteOptions) error
	}{
		{"MutatingWebhookConfiguration", install.MutatingName, u.core.AdmissionregistrationV1().MutatingWebhookConfigurations().Delete},
		{"ValidatingWebhookConfiguration", install.ValidatingName, u.core.AdmissionregistrationV1().ValidatingWebhookConfigurations().Delete},
	} {
		if err := hooks.remove(ctx, hooks.name, metav1.DeleteOptions{DryRun: u.dryRun()}); err == nil {
			u.removed("%s %s", hooks.kind, hooks.name)
		} else if !apierrors.IsNotFound(err) {
			return fmt.Errorf("cannot remove %s %s: %w", hooks.kind, hooks.name, err)
		}
	}
	var errs []error
	for _, a := range slices.Backward(install.APIServices) { // the first takes their Service with it
		errs = append(errs, u.remover().APIService(ctx, a))
	}
	for _, shipped := range u.shipped {
		if !conversion.NeedsWebhook(shipped.Spec.Names.Kind) {
			continue
		}
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return u.removeConversion(ctx, shipped.Name) })
		if err != nil {
			errs = append(errs, fmt.Errorf("CustomResourceDefinition %s keeps its conversion webhook: %w", shipped.Name, err))
		}
	}
	return errors.Join(errs...)
}

func (u *uninstaller) remover() install.Remover {
	return install.Remover{
		Core:    u.core,
		Objects: u.objects,
		DryRun:  u.dryRun(),
		Removed: func(kind, name string) { u.removed("%s %s", kind, name) },
	}
}

// removeConversion also stops serving v1beta1. Without a webhook, the API server
// would silently drop the fields whose names differ, such as a queue's cohort.
func (u *uninstaller) removeConversion(ctx context.Context, name string) error {
	live, err := u.crds.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil || !convertsThroughDocket(live) {
		return err
	}
	current := v1beta2.GroupVersion.Version
	if mayStoreOlder(live) {
		if err := u.storeAgain(ctx, live); err != nil {
			return fmt.Errorf("its objects may be stored as v1beta1, and would lose fields without it: %w; "+
				"start Docket, and run docket uninstall --webhooks-only with the right to list and patch them", err)
		}
	}
	live.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	for i := range live.Spec.Versions {
		live.Spec.Versions[i].Served = live.Spec.Versions[i].Name == current
	}
	if _, err := u.crds.Update(ctx, live, metav1.UpdateOptions{DryRun: u.dryRun()}); err != nil {
		return err
	}
	u.removed("the conversion webhook of %s, and with it v1beta1", name)
	return nil
}

func mayStoreOlder(live *crd) bool {
	return slices.ContainsFunc(live.Status.StoredVersions, func(v string) bool { return v != v1beta2.GroupVersion.Version })
}

// storeAgain has the API server store each object in the current version. An
// empty patch does that, and leaves alone one that already is.
func (u *uninstaller) storeAgain(ctx context.Context, of *crd) error {
	client := u.objects.Resource(resourceOf(of))
	return u.each(ctx, resourceOf(of), "", func(o *object) error {
		_, err := client.Namespace(
			o.GetNamespace(),
		).Patch(
			ctx,
			o.GetName(),
			types.MergePatchType,
			[]byte("{}"),
			metav1.PatchOptions{DryRun: u.dryRun()},
		)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
}
