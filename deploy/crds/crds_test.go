package crds_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/deploy/crds"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/localcluster"
)

func load(t *testing.T) []*apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	all, err := crds.All()
	if err != nil || len(all) != 13 {
		t.Fatalf("got %d CRDs and error %v, want 13", len(all), err)
	}
	return all
}

func TestEveryKindOfKueuesServesBothVersionsAndFitsKubectlApply(t *testing.T) {
	for _, crd := range load(t) {
		if crd.Spec.Group != api.Group {
			continue
		}
		if len(crd.Spec.Versions) != 2 {
			t.Errorf("%s has %d versions", crd.Name, len(crd.Spec.Versions))
		}
		for _, v := range crd.Spec.Versions {
			deprecated := v.Name == "v1beta1" && crd.Spec.Names.Kind != "MultiKueueConfig"
			if !v.Served || v.Storage != (v.Name == "v1beta2") || v.Deprecated != deprecated {
				t.Errorf("%s %s: served=%t storage=%t deprecated=%t", crd.Name, v.Name, v.Served, v.Storage, v.Deprecated)
			}
		}
		// kubectl apply keeps a copy of the object in an annotation.
		if data, err := json.Marshal(crd); err != nil || len(data) > apivalidation.TotalAnnotationSizeLimitB {
			t.Errorf("%s takes %d bytes, error %v", crd.Name, len(data), err)
		}
	}
}

// TestSchemas runs testdata against a real API server, without webhooks:
//
//	create|patch|apply KIND NAME [status] [version=v1beta1] [manager=NAME] [show=PATH]
//
// The input is the object, or a merge patch. The output is what the server
// refused, or else the field at PATH, or "ok".
func TestSchemas(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	plane, err := localcluster.Start(t.Context(), localcluster.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := plane.Stop(); err != nil {
			t.Error(err)
		}
	})
	ctrllog.SetLogger(ctrllog.Log.WithSink(ctrllog.NullLogSink{})) // or envtest prints a stack trace
	if _, err := envtest.InstallCRDs(plane.Config, envtest.CRDInstallOptions{CRDs: load(t), MaxTime: installTimeout}); err != nil {
		t.Fatal(err)
	}
	config := rest.CopyConfig(plane.Config)
	config.WarningHandler, config.QPS = rest.NoWarnings{}, -1
	s := server{client: dynamic.NewForConfigOrDie(config), crds: load(t)}
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) { datadriven.RunTest(t, path, s.run) })
}

// installTimeout leaves room for a busy machine.
const installTimeout = 2 * time.Minute

type server struct {
	client dynamic.Interface
	crds   []*apiextensionsv1.CustomResourceDefinition
}

func (s server) run(t *testing.T, d *datadriven.TestData) string {
	reply, err := s.send(t, d)
	if err != nil {
		return refusal(t, err)
	}
	var show string
	if !d.MaybeScanArgs(t, "show", &show) {
		return "ok"
	}
	value, _, _ := unstructured.NestedFieldNoCopy(reply.Object, strings.Split(show, ".")...)
	out, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func (s server) send(t *testing.T, d *datadriven.TestData) (*unstructured.Unstructured, error) {
	kind, name, version, manager := d.CmdArgs[0].Key, d.CmdArgs[1].Key, "v1beta2", "test"
	d.MaybeScanArgs(t, "version", &version)
	d.MaybeScanArgs(t, "manager", &manager)
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(d.Input), &obj.Object); err != nil {
		t.Fatal(err)
	}
	obj.SetGroupVersionKind(schema.GroupVersionKind{Group: s.definition(kind).Spec.Group, Version: version, Kind: kind})
	obj.SetName(name)
	client := s.resource(kind, version)
	if d.Cmd == "create" {
		return client.Create(t.Context(), obj, metav1.CreateOptions{FieldValidation: "Strict"})
	}
	patch, err := obj.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	var subresource []string
	if d.HasArg("status") {
		subresource = []string{"status"}
	}
	patchType := map[string]types.PatchType{"patch": types.MergePatchType, "apply": types.ApplyPatchType}[d.Cmd]
	return client.Patch(
		t.Context(),
		name,
		patchType,
		patch,
		metav1.PatchOptions{FieldManager: manager, FieldValidation: "Strict"},
		subresource...)
}

func (s server) definition(kind string) *apiextensionsv1.CustomResourceDefinition {
	return s.crds[slices.IndexFunc(s.crds, func(c *apiextensionsv1.CustomResourceDefinition) bool { return c.Spec.Names.Kind == kind })]
}

func (s server) resource(kind, version string) dynamic.ResourceInterface {
	crd := s.definition(kind)
	client := s.client.Resource(schema.GroupVersionResource{Group: crd.Spec.Group, Version: version, Resource: crd.Spec.Names.Plural})
	if crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
		return client.Namespace(metav1.NamespaceDefault)
	}
	return client
}

// refusal lists the refused fields. It leaves out the server's own wording,
// which differs between Kubernetes versions.
func refusal(t *testing.T, err error) string {
	var status *apierrors.StatusError
	if !errors.As(err, &status) || !apierrors.IsInvalid(err) {
		t.Fatal(err)
	}
	var lines []string
	for _, cause := range status.ErrStatus.Details.Causes {
		if !strings.Contains(cause.Message, "some validation rules were not checked") {
			lines = append(lines, "refused "+cause.Field)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
