package migrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/install"
)

// The kinds of the objects that a switch takes from Kueue.
const (
	mutatingKind   = "MutatingWebhookConfiguration"
	validatingKind = "ValidatingWebhookConfiguration"
	apiServiceKind = "APIService"
	crdKind        = "CustomResourceDefinition"
)

var crdResource = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

func (c *Cluster) clientFor(o *object) dynamic.ResourceInterface {
	return c.objects.Resource(map[string]schema.GroupVersionResource{
		mutatingKind: mutatingHooks, validatingKind: validatingHooks, apiServiceKind: install.APIServiceResource, crdKind: crdResource,
	}[o.GetKind()])
}

// kueueRegistrations returns Kueue's webhook configurations and APIServices.
func (c *Cluster) kueueRegistrations(ctx context.Context, namespace string) (found []*object, err error) {
	// Other controllers have webhooks for Kueue's kinds too, at the same paths.
	isKueues := func(hook admissionv1.ValidatingWebhook) bool {
		service := hook.ClientConfig.Service
		return callsKueue(hook) && strings.HasSuffix(hook.Name, "resourceflavor.kb.io") &&
			(service == nil || service.Namespace == namespace)
	}
	visit := func(o *object) error {
		hooks, err := as[admissionv1.ValidatingWebhookConfiguration](o) // a mutating one has the same fields
		if err == nil && slices.ContainsFunc(hooks.Webhooks, isKueues) {
			found = append(found, o)
		}
		return err
	}
	err = cmp.Or(c.each(ctx, mutatingHooks, "", visit), c.each(ctx, validatingHooks, "", visit),
		c.each(ctx, install.APIServiceResource, "", func(o *object) error {
			if isKueuesAPIService(o) {
				found = append(found, o)
			}
			return nil
		}))
	return found, err
}

func isKueuesAPIService(o *object) bool {
	return strings.HasSuffix(o.GetName(), "."+api.VisibilityGroup) && !install.OwnsAPIService(o)
}

// sharedDefinitions returns the CRDs that both managers have.
func (c *Cluster) sharedDefinitions(ctx context.Context) (found []*object, err error) {
	for _, shipped := range c.shipped {
		live, err := c.objects.Resource(crdResource).Get(ctx, shipped.Name, metav1.GetOptions{})
		if err == nil {
			found = append(found, live)
		} else if !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("cannot read CustomResourceDefinition %s: %w", shipped.Name, err)
		}
	}
	return found, nil
}

// edit writes an object if change reports that it has changed it. A missing one is an error.
func (c *Cluster) edit(ctx context.Context, named *object, change func(live *object) bool) (wrote bool, err error) {
	client := c.clientFor(named)
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live, err := client.Get(ctx, named.GetName(), metav1.GetOptions{})
		if wrote = err == nil && change(live); wrote {
			_, err = client.Update(ctx, live, metav1.UpdateOptions{})
		}
		return err
	})
	if err != nil {
		return false, fmt.Errorf("cannot write %s %s: %w", named.GetKind(), named.GetName(), err)
	}
	return wrote, nil
}

// restore creates a saved object if it is missing, and else lets change edit it.
func (c *Cluster) restore(ctx context.Context, saved *object, change func(live *object) bool) error {
	wrote, err := c.edit(ctx, saved, change)
	if apierrors.IsNotFound(err) {
		wrote = true
		if _, err = c.clientFor(saved).Create(ctx, saved, metav1.CreateOptions{}); err != nil {
			err = fmt.Errorf("cannot create %s %s: %w", saved.GetKind(), saved.GetName(), err)
		}
	}
	if err != nil || !wrote || len(saved.GetManagedFields()) == 0 {
		return err
	}
	// The write has made the fields Docket's, and the next server-side apply of Kueue's manifests would conflict.
	_, err = c.edit(ctx, saved, func(live *object) bool {
		live.SetManagedFields(saved.GetManagedFields())
		return true
	})
	return err
}

// probeLabel is on the only objects for which Kueue's webhooks are called until they are known to work.
const probeLabel = "docket-queue.github.io/probe"

func webhooksOf(configuration *object) (hooks []map[string]any) {
	list, _ := configuration.Object["webhooks"].([]any)
	for _, item := range list {
		if hook, ok := item.(map[string]any); ok {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

func forProbesOnly(configuration *object) *object {
	narrowed := configuration.DeepCopy()
	for _, hook := range webhooksOf(narrowed) {
		hook["objectSelector"] = map[string]any{"matchLabels": map[string]any{probeLabel: "true"}}
	}
	return narrowed
}

func isForProbesOnly(configuration *object) bool {
	return slices.ContainsFunc(webhooksOf(configuration), func(hook map[string]any) bool {
		selector, _ := hook["objectSelector"].(map[string]any)
		labels, _ := selector["matchLabels"].(map[string]any)
		return labels[probeLabel] != nil
	})
}

// widen takes back forProbesOnly. It keeps the CA bundles, which Kueue may have renewed.
func widen(live, saved *object) (changed bool) {
	if !isForProbesOnly(live) {
		return false
	}
	for _, hook := range webhooksOf(live) {
		delete(hook, "objectSelector")
		for _, was := range webhooksOf(saved) {
			if was["name"] == hook["name"] {
				hook["objectSelector"] = was["objectSelector"]
			}
		}
	}
	return true
}

// isDockets reports whether Docket has written a CRD, and whether it converts through Docket.
func isDockets(definition *object) (marked, converts bool) {
	typed, err := as[crd](definition)
	return err == nil && install.Unmark(typed), err == nil && convertsThroughDocket(typed)
}
