package story

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// storyLabel holds the namespace of the story that made an object.
const storyLabel = "docket-queue.github.io/test-story"

// Global returns the story's own name for an object that has no namespace.
func (s *Story) Global(name string) string { return s.Namespace + "-" + name }

// Meta names an object in the story's namespace.
func (s *Story) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: name}
}

// GlobalMeta names an object that has no namespace, and marks it as the story's.
func (s *Story) GlobalMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: s.Global(name), Labels: map[string]string{storyLabel: s.Namespace}}
}

// Create creates objects, in order.
func (s *Story) Create(objects ...client.Object) {
	s.Helper()
	for _, o := range objects {
		s.Must(s.Client.Create(s.Context(), o))
	}
}

// Insist creates an object once the API server serves its kind and reaches its
// webhooks.
func (s *Story) Insist(o client.Object) {
	s.Helper()
	retried := false
	s.Eventually(o.GetName()+" is created", func() error {
		switch err := s.Client.Create(s.Context(), o); {
		case apierrors.IsAlreadyExists(err) && retried: // the answer to an earlier try was lost
			return s.Client.Get(s.Context(), client.ObjectKeyFromObject(o), o)
		case apierrors.IsAlreadyExists(err), apierrors.IsBadRequest(err), apierrors.IsInvalid(err), apierrors.IsForbidden(err):
			return Final(err)
		default:
			retried = true
			return err
		}
	})
}

// StandIn creates a schemaless CRD for a kind whose operator is not there.
func (s *Story) StandIn(gvk schema.GroupVersionKind, plural string) *unstructured.Unstructured {
	s.Helper()
	crd := &unstructured.Unstructured{}
	s.Must(yaml.Unmarshal(fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]s.%[1]s, annotations: {api-approved.kubernetes.io: "unapproved, a stand-in"}}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]s}
  versions:
  - {name: %[2]s, served: true, storage: true, subresources: {status: {}},
     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, gvk.Group, gvk.Version, gvk.Kind, plural), crd))
	s.Insist(crd)
	return crd
}

// Patch applies a JSON merge patch.
func (s *Story) Patch(o client.Object, patch string) {
	s.Helper()
	s.Must(s.Client.Patch(s.Context(), o, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// PatchStatus applies a JSON merge patch to the status.
func (s *Story) PatchStatus(o client.Object, patch string) {
	s.Helper()
	s.Must(s.Client.Status().Patch(s.Context(), o, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// Delete deletes an object as kubectl does, or with another policy.
func (s *Story) Delete(o client.Object, policy ...metav1.DeletionPropagation) {
	s.Helper()
	policy = append(policy, metav1.DeletePropagationBackground)
	s.Must(s.Client.Delete(s.Context(), o, client.PropagationPolicy(policy[0])))
}

// Gone waits until the object no longer exists, or another has its name.
func (s *Story) Gone(o client.Object) {
	s.Helper()
	s.Eventually(o.GetName()+" is gone", func() error {
		now := o.DeepCopyObject().(client.Object)
		err := s.Client.Get(s.Context(), client.ObjectKeyFromObject(o), now)
		if err != nil {
			return Want(apierrors.IsNotFound(err), "%w", err)
		}
		return Want(now.GetUID() != o.GetUID(), "it has the finalizers %q", now.GetFinalizers())
	})
}

// get reads the object that meta names.
func get[T any, P interface {
	*T
	client.Object
}](s *Story, meta metav1.ObjectMeta) P {
	s.Helper()
	o := P(new(T))
	s.Must(s.Client.Get(s.Context(), client.ObjectKey{Namespace: meta.Namespace, Name: meta.Name}, o))
	return o
}

// List fills a list with the story's objects of a namespaced kind.
func (s *Story) List(list client.ObjectList, opts ...client.ListOption) {
	s.Helper()
	s.Must(s.Client.List(s.Context(), list, append(opts, client.InNamespace(s.Namespace))...))
}

// Event waits until kubectl describe would show, for the object, an Event with
// this reason and these words. It returns that Event.
func (s *Story) Event(about client.Object, reason string, words ...string) (event corev1.Event) {
	s.Helper()
	s.Eventually(about.GetName()+" has an Event "+reason, func() error {
		var events corev1.EventList
		s.List(&events, client.MatchingFields{"involvedObject.uid": string(about.GetUID())})
		var others []string
		for _, event = range events.Items {
			if event.Reason == reason && Contains(event.Message, words...) == nil {
				return nil
			}
			others = append(others, event.Reason+": "+event.Message)
		}
		return Want(false, "none has %q among %q", words, others)
	})
	return event
}

// Writes counts, by kind and outcome, the writes that the API server has been
// sent by anyone. Dry runs, reviews and its own housekeeping are left out. That
// includes its notes of whether Docket's APIServices are served.
func (s *Story) Writes() map[string]float64 {
	s.Helper()
	core, err := kubernetes.NewForConfig(s.cluster.Config)
	s.Must(err)
	page, err := core.RESTClient().Get().AbsPath("/metrics").DoRaw(s.Context())
	s.Must(err)
	counts := series(string(page), "apiserver_request_total")
	for labels := range counts {
		has := func(label string, values ...string) bool {
			for _, value := range values {
				if strings.Contains(labels, label+`="`+value+`"`) {
					return true
				}
			}
			return false
		}
		if !has("verb", "POST", "PUT", "PATCH", "APPLY", "DELETE", "DELETECOLLECTION") || has("dry_run", "All") ||
			has("resource", "leases", "configmaps", "services", "servicecidrs", "ipaddresses", "flowschemas", "prioritylevelconfigurations",
				"apiservices", "subjectaccessreviews") {
			delete(counts, labels)
		}
	}
	return counts
}
