package manifests

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/deploy/crds"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/api/yamlnode"
	"github.com/docket-queue/docket/internal/jobs/framework"
)

// A kind is a kind of object that is read.
type kind struct {
	schema.GroupVersionKind
	clusterWide bool
	// schemas is nil for a kind whose CRD is not Docket's.
	schemas schemaVersions
	// decode is nil for work, which its own webhook has to see.
	decode func(raw []byte) (metav1.Object, field.ErrorList)
}

const (
	clusterWide = true
	namespaced  = false
)

// workloadKind has no rules here, since they depend on the configuration.
var workloadKind = custom[v1beta2.Workload]("workloads", namespaced, nil)

var fixedKinds = []*kind{
	custom[v1beta2.AdmissionCheck]("admissionchecks", clusterWide, nil),
	custom("clusterqueues", clusterWide, validation.ClusterQueue),
	custom("cohorts", clusterWide, validation.CohortUpdate),
	custom[v1beta2.LocalQueue]("localqueues", namespaced, nil),
	custom[v1beta2.MultiKueueCluster]("multikueueclusters", clusterWide, nil),
	custom[v1beta2.MultiKueueConfig]("multikueueconfigs", clusterWide, nil),
	custom[v1beta2.ProvisioningRequestConfig]("provisioningrequestconfigs", clusterWide, nil),
	custom("resourceflavors", clusterWide, validation.ResourceFlavorUpdate),
	custom[v1beta2.Topology]("topologies", clusterWide, nil),
	custom[v1beta2.WorkloadPriorityClass]("workloadpriorityclasses", clusterWide, nil),
	workloadKind,
	customIn(v1alpha1.GroupVersion, "queuepolicies", clusterWide, onCreation(validation.QueuePolicy)),
	customIn(v1alpha1.GroupVersion, "reservations", clusterWide, onCreation(validation.Reservation)),
	nodeKind,
	builtIn[corev1.Namespace](corev1.SchemeGroupVersion, clusterWide),
	builtIn[corev1.LimitRange](corev1.SchemeGroupVersion, namespaced),
	builtIn[nodev1.RuntimeClass](nodev1.SchemeGroupVersion, clusterWide),
	builtIn[schedulingv1.PriorityClass](schedulingv1.SchemeGroupVersion, clusterWide),
	{GroupVersionKind: framework.TrainingRuntime, decode: decodeRuntime},
	{GroupVersionKind: framework.ClusterTrainingRuntime, decode: decodeRuntime, clusterWide: true},
}

// workSchemas are those of the frameworks that are part of Kubernetes.
var workSchemas = map[schema.GroupVersionKind]schemaVersions{
	batchv1.SchemeGroupVersion.WithKind("Job"):        schemasOf[batchv1.Job](),
	corev1.SchemeGroupVersion.WithKind("Pod"):         schemasOf[corev1.Pod](),
	appsv1.SchemeGroupVersion.WithKind("Deployment"):  schemasOf[appsv1.Deployment](),
	appsv1.SchemeGroupVersion.WithKind("StatefulSet"): schemasOf[appsv1.StatefulSet](),
}

// metadataSchema is for an object that has only its metadata.
var metadataSchema = schemasOf[metav1.PartialObjectMetadata]()()["v1"]

// schemaVersions returns a kind's schema for each of its versions.
type schemaVersions func() map[string]lazySchema

func schemasOf[T any]() schemaVersions {
	versions := map[string]lazySchema{"v1": newLazySchema(func() *openAPI { return new(schemaOf(reflect.TypeFor[T]())) })}
	return func() map[string]lazySchema { return versions }
}

func builtIn[T any](version schema.GroupVersion, wide bool) *kind {
	return &kind{version.WithKind(reflect.TypeFor[T]().Name()), wide, schemasOf[T](), decoder[T](nil)}
}

func custom[T any](plural string, wide bool, rules func(obj, old *T) field.ErrorList) *kind {
	return customIn(v1beta2.GroupVersion, plural, wide, rules)
}

func onCreation[T any](rules func(*T) field.ErrorList) func(obj, old *T) field.ErrorList {
	return func(obj, _ *T) field.ErrorList { return rules(obj) }
}

// customIn reads the CRD only once it is needed, as that of Workloads is large.
func customIn[T any](stored schema.GroupVersion, plural string, wide bool, rules func(obj, old *T) field.ErrorList) *kind {
	schemas := sync.OnceValue(func() map[string]lazySchema {
		crd, err := crds.Named(plural + "." + stored.Group)
		if err != nil {
			panic(err) // it is part of the program
		}
		versions := map[string]lazySchema{}
		for _, version := range crd.Spec.Versions {
			versions[version.Name] = newLazySchema(func() *openAPI { return version.Schema.OpenAPIV3Schema })
		}
		return versions
	})
	return &kind{stored.WithKind(reflect.TypeFor[T]().Name()), wide, schemas, decoder(rules)}
}

func decoder[T any](rules func(obj, old *T) field.ErrorList) func([]byte) (metav1.Object, field.ErrorList) {
	return func(raw []byte) (_ metav1.Object, errs field.ErrorList) {
		obj, fault := decode.JSON[T](raw)
		if fault != nil {
			return nil, field.ErrorList{fault}
		}
		if rules != nil {
			errs = rules(obj, nil)
		}
		return any(obj).(metav1.Object), errs
	}
}

func decodeRuntime(raw []byte) (metav1.Object, field.ErrorList) {
	runtime, err := framework.DecodeRuntime(raw)
	if err != nil {
		return nil, field.ErrorList{decode.Unreadable(err)}
	}
	return runtime, nil
}

func (k *kind) schema(version string) *objectSchema { return k.schemas()[version]() }

func (k *kind) serves(version string) bool {
	return version == k.Version || k.schemas != nil && k.schemas()[version] != nil
}

// kindOf returns nil for a document that is left out or refused.
func (c *cluster) kindOf(doc *document) *kind {
	k := c.kinds[doc.gvk.GroupKind()]
	if k != nil && k.serves(doc.gvk.Version) {
		return k
	}
	if doc.isBoundPod() {
		return boundPodKind
	}
	known := c.rules.Kind(doc.gvk.Group, doc.gvk.Kind)
	framework := known.Framework
	if _, podsQueue := c.rules.Integration(api.PodFramework); podsQueue && known.GVK == doc.gvk && queuesItsPods(doc, framework) {
		return &kind{GroupVersionKind: doc.gvk, schemas: workSchemas[doc.gvk]} // its pods need no integration but their own
	}
	if k == nil {
		k = c.resembled(doc.gvk)
	}
	switch {
	case k != nil && k.Kind == doc.gvk.Kind:
		c.refuse(doc, "apiVersion", "found %.80q; write %s", yamlnode.Text(doc.root, "apiVersion"), k.GroupVersion())
	case k != nil:
		c.refuse(doc, "kind", "is unknown; did you mean %s?", k.Kind)
	case api.AlphaKindWarning(doc.gvk.Group, doc.gvk.Kind) != "":
		c.ignore(doc, api.AlphaKindWarning(doc.gvk.Group, doc.gvk.Kind))
	case doc.gvk.Group == api.Group || doc.gvk.Group == v1alpha1.GroupVersion.Group:
		var names []string
		for _, k := range fixedKinds {
			if k.Group == doc.gvk.Group {
				names = append(names, k.Kind)
			}
		}
		c.refuse(doc, "kind", "is unknown; %s", suggestion(doc.gvk.Kind, names, "check the apiVersion"))
	case configurationIn(doc) != nil:
	case framework != "" && yamlnode.Text(doc.root, "metadata", "labels", api.QueueLabel) != "":
		c.ignore(doc, fmt.Sprintf("the Configuration does not turn on the framework %s", framework))
	case yamlnode.Text(doc.root, "metadata", "labels", api.QueueLabel) != "":
		c.ignore(doc, "Docket does not know how to queue this kind; describe it under integrations.customKinds in a Configuration")
	default:
		c.leaveOut(doc, "not a kind that is queued, or that queueing depends on")
	}
	return nil
}

// resembled returns the kind that a header is a slip for, or nil. Another
// project may use a name again, but only in a group with a dot.
func (c *cluster) resembled(gvk schema.GroupVersionKind) *kind {
	for _, k := range c.ordered {
		sameGroup := gvk.Group == k.Group || !strings.Contains(gvk.Group, ".") ||
			(k.Group == api.Group || k.Group == v1alpha1.GroupVersion.Group) && (strings.HasPrefix(gvk.Group, "kueue.") ||
				strings.HasPrefix(gvk.Group, "docket"))
		if sameGroup && strings.EqualFold(gvk.Kind, k.Kind) {
			return k
		}
	}
	return nil
}
