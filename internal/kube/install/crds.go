package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/docket-queue/docket/deploy/crds"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// establishTimeout allows for the 5 seconds that a cluster with several API
// servers waits on purpose, many times over.
const establishTimeout = time.Minute

type crd = apiextensionsv1.CustomResourceDefinition

// eachCRD calls do for the CRDs at once, and returns the first error.
// ClusterQueue waits for the rest: an API server loads changes in order, so
// one that converts ClusterQueues has caught up with the other kinds too.
func eachCRD(do func(name string) error) error {
	all := crds.Names()
	errs := make([]error, len(all))
	var calls sync.WaitGroup
	last := slices.Index(all, "clusterqueues."+api.Group)
	for i := range all {
		if i != last {
			calls.Go(func() { errs[i] = do(all[i]) })
		}
	}
	calls.Wait()
	errs[last] = do(all[last])
	return cmp.Or(errs...)
}

func (in *Installer) editCRD(name string, change func(*crd) bool) edit[crd] {
	return edit[crd]{client: in.CRDs, kind: "CustomResourceDefinition", name: name, change: change}
}

// KeepCRDs repairs the CRDs, and publishes the CA bundle. They are large, so one
// is not read if cached, which may be nil, has a version that was found right.
func (in *Installer) KeepCRDs(ctx context.Context, caBundle []byte, cached func(name string) metav1.Object) error {
	return eachCRD(func(name string) error {
		if cached != nil {
			if o := cached(name); o != nil && o.GetDeletionTimestamp() == nil && in.marks.accepts(o) {
				return nil
			}
		}
		want, err := crds.Named(name) // the schemas take megabytes, and are seldom needed, so they are not kept
		if err != nil {
			return err
		}
		e := in.editCRD(name, func(live *crd) bool {
			return in.settle(live, func() bool { return publishTo(live, caBundle) }, func() bool {
				spec := in.specOf(want, in.bundleFor(caBundle, conversionBundle(live)))
				changed := !equality.Semantic.DeepEqual(live.Spec, spec)
				live.Spec = spec
				return changed
			})
		})
		if in.Owns {
			e.blank = func() *crd {
				return &crd{
					ObjectMeta: metav1.ObjectMeta{
						Name:        want.Name,
						Labels:      maps.Clone(want.Labels),
						Annotations: maps.Clone(want.Annotations),
					},
				}
			}
		}
		live, err := e.run(ctx, in)
		if dispensable(name, err) {
			return nil
		}
		if err == nil {
			err = in.checkCRD(ctx, live)
		}
		if err == nil {
			in.marks.accept(live)
		}
		return err
	})
}

// specOf returns a CRD's spec as the API server would store it.
func (in *Installer) specOf(want *crd, caBundle []byte) apiextensionsv1.CustomResourceDefinitionSpec {
	spec := want.Spec
	spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	if conversion.NeedsWebhook(spec.Names.Kind) {
		client := in.Endpoint.conversion()
		client.CABundle = caBundle
		spec.Conversion = &apiextensionsv1.CustomResourceConversion{
			Strategy: apiextensionsv1.WebhookConverter,
			Webhook:  &apiextensionsv1.WebhookConversion{ClientConfig: client, ConversionReviewVersions: []string{"v1"}},
		}
	}
	apiextensionsv1.SetDefaults_CustomResourceDefinitionSpec(&spec)
	return spec
}

func (in *Installer) awaitEstablished(ctx context.Context, live *crd) error {
	name := live.Name
	if live.DeletionTimestamp != nil {
		return fmt.Errorf(
			"CustomResourceDefinition %s is being deleted; remove the finalizers of its objects, wait until it is gone and try again",
			name,
		)
	}
	err := wait.PollUntilContextTimeout(
		ctx,
		100*time.Millisecond,
		establishTimeout,
		true,
		func(ctx context.Context) (done bool, err error) {
			if !apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established) {
				if live, err = in.CRDs.Get(ctx, name, metav1.GetOptions{}); err != nil {
					return false, err
				}
			}
			if apihelpers.IsCRDConditionFalse(live, apiextensionsv1.NamesAccepted) {
				return false, fmt.Errorf(
					"another CRD has one of its names: %s",
					apihelpers.FindCRDCondition(live, apiextensionsv1.NamesAccepted).Message,
				)
			}
			return apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established), nil
		},
	)
	if err != nil {
		return fmt.Errorf("CustomResourceDefinition %s was not established: %w", name, err)
	}
	return nil
}

func (in *Installer) checkCRDs(ctx context.Context) error {
	return eachCRD(func(name string) error {
		live, err := in.editCRD(name, unchanged).run(ctx, in)
		if dispensable(name, err) {
			in.Logger.Warn("a kind of Docket's own cannot be used yet", "crd", name, "cause", err)
			return nil
		}
		if err != nil {
			return err
		}
		return in.checkCRD(ctx, live)
	})
}

// dispensable reports whether an error says that one of Docket's own kinds is missing or out of
// reach, as after an upgrade that left the CRDs or the RBAC rules alone. Queueing goes on without it.
func dispensable(name string, err error) bool {
	return !strings.HasSuffix(name, "."+api.Group) && (errors.As(err, new(missingError)) || apierrors.IsForbidden(err))
}

func (in *Installer) checkCRD(ctx context.Context, live *crd) error {
	if live.Spec.Group != api.Group {
		return in.awaitEstablished(ctx, live)
	}
	served := slices.ContainsFunc(live.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Served && v.Name == v1beta2.GroupVersion.Version
	})
	if !served || (conversion.NeedsWebhook(live.Spec.Names.Kind) && ownConversion(live) == nil) {
		return fmt.Errorf(
			"CustomResourceDefinition %s is not Docket's: it must serve v1beta2 and convert through Docket's webhook; %s",
			live.Name,
			runInstall,
		)
	}
	return in.awaitEstablished(ctx, live)
}

// publishTo sets the CA bundle, unless the CRD converts through another's webhook.
func publishTo(live *crd, caBundle []byte) (changed bool) {
	client := ownConversion(live)
	if len(caBundle) == 0 || client == nil || bytes.Equal(client.CABundle, caBundle) {
		return false
	}
	client.CABundle = caBundle
	return true
}

// ownConversion returns the conversion webhook if it is Docket's.
func ownConversion(c *crd) *apiextensionsv1.WebhookClientConfig {
	if c.Spec.Conversion == nil || c.Spec.Conversion.Webhook == nil || c.Spec.Conversion.Webhook.ClientConfig == nil {
		return nil
	}
	client := c.Spec.Conversion.Webhook.ClientConfig
	address := client.URL
	if client.Service != nil {
		address = client.Service.Path
	}
	if address == nil || !strings.HasSuffix(*address, ConvertPath) {
		return nil
	}
	return client
}

func conversionBundle(c *crd) []byte {
	if client := ownConversion(c); client != nil {
		return client.CABundle
	}
	return nil
}
