package migrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta1"
	"github.com/docket-queue/docket/internal/kube/install"
)

const (
	injectCAAnnotation    = "cert-manager.io/inject-ca-from"
	helmReleaseAnnotation = "meta.helm.sh/release-name"

	switchDeletes = "docket migrate from-kueue deletes it"
)

var (
	mutatingHooks   = admissionv1.SchemeGroupVersion.WithResource("mutatingwebhookconfigurations")
	validatingHooks = admissionv1.SchemeGroupVersion.WithResource("validatingwebhookconfigurations")
)

// kueueLeases returns a finding for each lease that a running Kueue holds. It
// looks beyond the configured one, which is the only one that Docket heeds.
func (c *Cluster) kueueLeases(ctx context.Context, election config.LeaderElection) (held []Finding, err error) {
	err = c.each(ctx, coordinationv1.SchemeGroupVersion.WithResource("leases"), "", func(o *object) error {
		heeded := o.GetNamespace() == election.ResourceNamespace && o.GetName() == election.ResourceName
		if !heeded && !strings.HasSuffix(o.GetName(), "."+api.Group) {
			return nil
		}
		lease, err := as[coordinationv1.Lease](o)
		if err != nil || !install.KueueRunning(lease, time.Now()) {
			return err
		}
		message := "Kueue is running; docket migrate from-kueue scales its Deployment to 0"
		if !heeded {
			message = fmt.Sprintf(
				"Kueue is running, and Docket would not notice it, since the configuration's leaderElection names %s/%s; "+
					"name this Lease there",
				election.ResourceNamespace,
				election.ResourceName,
			)
		}
		held = append(held, about(o, message)...)
		return nil
	})
	return held, err
}

func (k *checker) leases(ctx context.Context) error {
	election := k.config.LeaderElection
	held, err := k.kueueLeases(ctx, election)
	for _, lease := range held {
		if lease.Namespace == election.ResourceNamespace && lease.Name == election.ResourceName {
			k.taken = append(k.taken, lease)
		} else {
			k.Blockers = append(k.Blockers, lease)
		}
	}
	return err
}

// webhooks knows Kueue's by their paths, since the configurations' names vary.
func (k *checker) webhooks(ctx context.Context) error {
	visit := func(o *object) error {
		hooks, err := as[admissionv1.ValidatingWebhookConfiguration](o) // a mutating one has the same fields
		if err == nil && slices.ContainsFunc(hooks.Webhooks, callsKueue) {
			k.taken = append(k.taken, about(o, "it is Kueue's, and would refuse jobs once Kueue has stopped; "+switchDeletes)...)
		}
		return err
	}
	return cmp.Or(k.each(ctx, mutatingHooks, "", visit), k.each(ctx, validatingHooks, "", visit))
}

func callsKueue(hook admissionv1.ValidatingWebhook) bool {
	address := hook.ClientConfig.URL
	if service := hook.ClientConfig.Service; service != nil {
		address = service.Path
	}
	return address != nil && strings.Contains(*address, "-"+strings.ReplaceAll(api.Group, ".", "-")+"-")
}

func (k *checker) apiServices(ctx context.Context) error {
	return k.each(ctx, install.APIServiceResource, "", func(o *object) error {
		if isKueuesAPIService(o) {
			k.taken = append(
				k.taken,
				about(o, "it is Kueue's, and without Kueue would keep namespaces from being deleted; "+switchDeletes)...)
		}
		return nil
	})
}

func (k *checker) definitions(ctx context.Context) error {
	for _, shipped := range k.shipped {
		live, err := k.crds.Get(ctx, shipped.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return fmt.Errorf("cannot read CustomResourceDefinition %s: %w", shipped.Name, err)
		}
		k.definition(live, shipped)
	}
	return nil
}

func (k *checker) definition(live, shipped *crd) {
	add := func(list *[]Finding, format string, args ...any) {
		*list = append(*list, Finding{Kind: "CustomResourceDefinition", Name: live.Name, Message: fmt.Sprintf(format, args...)})
	}
	for _, stored := range live.Status.StoredVersions {
		if !slices.ContainsFunc(
			shipped.Spec.Versions,
			func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == stored },
		) {
			add(
				&k.Blockers,
				"status.storedVersions: Docket cannot read %s; upgrade to Kueue v0.19 and migrate the stored objects first",
				stored,
			)
		}
	}
	if live.Annotations[injectCAAnnotation] != "" && k.config.InternalCertManagement.Enable {
		add(&k.taken, "cert-manager would replace Docket's CA bundle with Kueue's; docket migrate from-kueue removes the annotation %s",
			injectCAAnnotation)
	}
	if gates := k.config.OnlyOnLater(); live.Spec.Names.Kind == "Workload" && len(gates) > 0 && !hasV1beta1(live) {
		add(&k.Notes, "it has no v1beta1, as under Kueue v0.20. To keep that release's defaults, turn on these featureGates: %s",
			strings.Join(gates, ", "))
	}
	if release := live.Annotations[helmReleaseAnnotation]; release != "" {
		add(&k.Notes, "it belongs to the Helm release %s. Uninstalling that deletes it, and with it every object of its kind", release)
	}
}

// hasV1beta1 ignores whether the version is served, which `docket uninstall` turns off.
func hasV1beta1(c *crd) bool {
	return slices.ContainsFunc(c.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Name == v1beta1.GroupVersion.Version
	})
}
