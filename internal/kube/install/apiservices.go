package install

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/query"
)

// APIService is a group and version that the API server passes on to Docket.
type APIService schema.GroupVersion

// APIServices are all that Docket may register, each group's preferred one first.
var APIServices = []APIService{
	{Group: query.Group, Version: query.Version},
	{Group: api.VisibilityGroup, Version: "v1beta2"},
	{Group: api.VisibilityGroup, Version: "v1beta1"},
}

// APIServiceResource has no typed client here, since that would bring in the aggregator.
var APIServiceResource = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

// Name is the object's.
func (a APIService) Name() string { return a.Version + "." + a.Group }

const (
	// aliasName is the ExternalName Service that leads to webhooks at a URL.
	aliasName = "docket-api"
	// serviceAnnotation repeats the Service that Docket wrote. A mere mark would
	// outlast Kueue's manifests being applied over the object.
	serviceAnnotation = "docket-queue.github.io/service"
	touchAnnotation   = "docket-queue.github.io/touched"
)

// ErrForeign means that an APIService, or the Service for it, is someone else's.
var ErrForeign = errors.New("it is not Docket's")

type object = unstructured.Unstructured

func serviceOf(o *object) (namespace, name string) {
	namespace, _, _ = unstructured.NestedString(o.Object, "spec", "service", "namespace")
	name, _, _ = unstructured.NestedString(o.Object, "spec", "service", "name")
	return namespace, name
}

// OwnsAPIService reports whether an APIService is Docket's, and not Kueue's of the same name.
func OwnsAPIService(o *object) bool {
	namespace, name := serviceOf(o)
	return o.GetAnnotations()[serviceAnnotation] == namespace+"/"+name
}

func annotate(o *object, key, value string) {
	_ = unstructured.SetNestedField(o.Object, value, "metadata", "annotations", key) // metadata is a map
}

// APIHost returns the name that the API server expects in the certificate when
// it passes a request on. It is a Service's, even for webhooks at a URL.
func (in *Installer) APIHost() string {
	namespace, name := in.backend()
	return name + "." + namespace + ".svc"
}

func (in *Installer) backend() (namespace, name string) {
	return cmp.Or(in.Endpoint.namespace, in.Config.Namespace), cmp.Or(in.Endpoint.service, aliasName)
}

// Alias names the Service that Docket makes for its APIServices, if it needs one.
func (in *Installer) Alias() (name string, needed bool) { return aliasName, !in.Endpoint.IsService() }

// ApplyAPIService creates or updates one. It never takes over another's.
func (in *Installer) ApplyAPIService(ctx context.Context, a APIService, caBundle []byte) error {
	return in.applyAPIService(ctx, a, caBundle, createOwn)
}

// RepairAPIService is ApplyAPIService for one that was Docket's a moment ago,
// so it takes that back from whoever has changed it.
func (in *Installer) RepairAPIService(ctx context.Context, a APIService, caBundle []byte) error {
	return in.applyAPIService(ctx, a, caBundle, takeBack)
}

// editScope is which APIServices an edit applies to.
type editScope int

const (
	onlyOwn editScope = iota
	createOwn
	takeBack
)

func (in *Installer) applyAPIService(ctx context.Context, a APIService, caBundle []byte, r editScope) error {
	if err := in.applyAlias(ctx); err != nil {
		return err
	}
	namespace, name := in.backend()
	spec := map[string]any{
		"group": a.Group, "version": a.Version,
		// Below the 1000 of CRDs, so that "workloads" and "clusterqueues" keep their meaning in kubectl.
		"groupPriorityMinimum": int64(100), "versionPriority": int64(100),
		"service": map[string]any{"namespace": namespace, "name": name, "port": int64(in.Endpoint.port)},
	}
	if len(caBundle) > 0 {
		spec["caBundle"] = base64.StdEncoding.EncodeToString(caBundle)
	}
	return in.editAPIService(ctx, a, r, func(live *object) {
		if !equality.Semantic.DeepEqual(withoutBundle(live.Object["spec"]), withoutBundle(spec)) {
			in.repaired.Store(true)
		}
		live.Object["spec"] = spec
		annotate(live, serviceAnnotation, namespace+"/"+name)
	})
}

func withoutBundle(spec any) map[string]any {
	fields, _ := spec.(map[string]any)
	fields = maps.Clone(fields)
	delete(fields, "caBundle")
	return fields
}

// PublishToAPIService sets the CA bundle. It returns NotFound or ErrForeign
// unless Docket's APIService is there.
func (in *Installer) PublishToAPIService(ctx context.Context, a APIService, caBundle []byte) error {
	return in.editAPIService(ctx, a, onlyOwn, func(live *object) {
		if len(caBundle) > 0 {
			_ = unstructured.SetNestedField(live.Object, base64.StdEncoding.EncodeToString(caBundle), "spec", "caBundle") // spec is a map
		}
	})
}

// TouchAPIService has the API server look again at once. By itself it takes up
// to 30 seconds to find a server back, and a minute to mend its discovery.
func (in *Installer) TouchAPIService(ctx context.Context, a APIService) error {
	return in.editAPIService(
		ctx,
		a,
		onlyOwn,
		func(live *object) { annotate(live, touchAnnotation, time.Now().UTC().Format(time.RFC3339Nano)) },
	)
}

func (in *Installer) editAPIService(ctx context.Context, a APIService, r editScope, change func(*object)) error {
	client := in.Objects.Resource(APIServiceResource)
	err := retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		live, err := client.Get(ctx, a.Name(), metav1.GetOptions{})
		missing := apierrors.IsNotFound(err) && r != onlyOwn
		switch {
		case missing:
			live = &object{}
			live.SetGroupVersionKind(APIServiceResource.GroupVersion().WithKind("APIService"))
			live.SetName(a.Name())
		case err != nil:
			return err
		case !OwnsAPIService(live) && r != takeBack:
			return ErrForeign
		}
		was := live.DeepCopy()
		change(live)
		if equality.Semantic.DeepEqual(was, live) {
			return nil
		}
		if err := in.Permitted(ctx); err != nil {
			return err
		}
		if missing {
			_, err = client.Create(ctx, live, metav1.CreateOptions{})
		} else {
			_, err = client.Update(ctx, live, metav1.UpdateOptions{})
		}
		if err == nil {
			in.Logger.Info("installed", "kind", "APIService", "name", a.Name())
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("APIService %s: %w", a.Name(), err)
	}
	return nil
}

// WithdrawAPIServices removes those that lead to this endpoint, and no other Docket's.
func (in *Installer) WithdrawAPIServices(ctx context.Context) error {
	namespace, name := in.backend()
	if !in.Endpoint.IsService() {
		alias, err := in.Core.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("cannot read the Service %s/%s: %w", namespace, name, err)
		}
		if err == nil && !strings.EqualFold(alias.Spec.ExternalName, in.Endpoint.host) {
			return nil
		}
	}
	remover := in.Remover()
	remover.only = func(live *object) bool {
		liveNamespace, liveName := serviceOf(live)
		port, _, _ := unstructured.NestedInt64(live.Object, "spec", "service", "port")
		return liveNamespace == namespace && liveName == name && port == int64(in.Endpoint.port)
	}
	var errs []error
	for _, a := range slices.Backward(APIServices) { // the first takes their Service with it
		errs = append(errs, remover.APIService(ctx, a))
	}
	return errors.Join(errs...)
}

func (in *Installer) applyAlias(ctx context.Context) error {
	if in.Endpoint.IsService() {
		return nil
	}
	host := strings.ToLower(in.Endpoint.host)
	live, err := edit[corev1.Service]{
		client: in.Core.CoreV1().Services(in.Config.Namespace), kind: "Service", name: aliasName,
		blank: func() *corev1.Service { return &corev1.Service{ObjectMeta: ownMeta(aliasName)} },
		change: func(live *corev1.Service) bool {
			changed := isOwn(live) && (live.Spec.ExternalName != host || live.Spec.Type != corev1.ServiceTypeExternalName)
			live.Spec.Type, live.Spec.ExternalName = corev1.ServiceTypeExternalName, host
			return changed
		},
	}.run(ctx, in)
	if err == nil && !isOwn(live) {
		return fmt.Errorf("the Service %s/%s: %w", live.Namespace, aliasName, ErrForeign)
	}
	return err
}

// APIServiceFault says why the API server does not offer one, or returns "".
func (in *Installer) APIServiceFault(ctx context.Context, a APIService) (string, error) {
	live, err := in.Objects.Resource(APIServiceResource).Get(ctx, a.Name(), metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions")
	fault := "the API server has not looked at it yet"
	for _, item := range conditions {
		if c, _ := item.(map[string]any); c["type"] == "Available" && c["status"] == string(metav1.ConditionTrue) {
			return in.discoveryFault(ctx, a)
		} else if c["type"] == "Available" {
			fault = fmt.Sprint(c["message"])
		}
	}
	return fault, nil
}

func (in *Installer) discoveryFault(ctx context.Context, a APIService) (string, error) {
	body, err := in.Core.Discovery().RESTClient().Get().AbsPath(
		"/apis",
	).SetHeader(
		"Accept",
		discovery.AcceptV2+","+discovery.AcceptV1,
	).DoRaw(
		ctx,
	)
	var groups apidiscoveryv2.APIGroupDiscoveryList // empty from a server that aggregates nothing
	if err == nil {
		err = json.Unmarshal(body, &groups)
	}
	if err != nil || len(groups.Items) == 0 {
		return "", err
	}
	for _, group := range groups.Items {
		for _, version := range group.Versions {
			if group.Name == a.Group && version.Version == a.Version && version.Freshness != apidiscoveryv2.DiscoveryFreshnessStale {
				return "", nil
			}
		}
	}
	return "the API server cannot read its discovery document", nil
}
