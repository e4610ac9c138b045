package webhook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/kube/auth"
)

const (
	// coveredFor lets a job's burst of pods share one walk through its owners,
	// and is how long a job that left its queue may still pass for queued.
	coveredFor = 5 * time.Second
	// maxCovered is more controllers than create pods in that time. Those
	// beyond it are read again.
	maxCovered = 4096
)

type controllerKey struct {
	namespace, kind, name string
	uid                   types.UID
}

// QueuedAncestor remembers only a yes: a stale no would gate the pods of a
// job that has just been queued and admitted.
func (s requestLookups) QueuedAncestor(obj *metav1.ObjectMeta) (types.UID, error) {
	ref := metav1.GetControllerOfNoCopy(obj)
	if ref == nil {
		return "", nil
	}
	key := controllerKey{s.namespace, ref.Kind, ref.Name, ref.UID}
	if uid, known := s.covered.Get(key); known {
		return uid.(types.UID), nil
	}
	found, err := s.rules.FindQueuedAncestor(obj, s.readOwner)
	if found != "" {
		s.covered.Add(key, found, coveredFor)
	}
	return found, err
}

// OwnersQueue remembers a no too, since most pods that ask are of serving objects that are not queued.
func (s requestLookups) OwnersQueue(pod *metav1.ObjectMeta) (string, error) {
	ref := metav1.GetControllerOfNoCopy(pod)
	if ref == nil {
		return "", nil
	}
	key := controllerKey{s.namespace, ref.Kind, ref.Name, ref.UID}
	if queue, known := s.inherited.Get(key); known {
		return queue.(string), nil
	}
	queue, err := s.rules.FindOwnersQueue(pod, s.readOwner)
	if err == nil {
		s.inherited.Add(key, queue, coveredFor)
	}
	return queue, err
}

// rightsLast spares all but the first of a controller's children the review of its rights.
var rightsLast = auth.CacheTTL{Allowed: 5 * time.Minute, Refused: time.Second}

type accessReviewer interface {
	May(ctx context.Context, who user.Info, a auth.Action) (bool, error)
}

func (s requestLookups) writerInfo() user.Info {
	who := &user.DefaultInfo{Name: s.writer.Username, UID: s.writer.UID, Groups: s.writer.Groups, Extra: map[string][]string{}}
	for key, values := range s.writer.Extra {
		who.Extra[key] = values
	}
	return who
}

// WriterControls says yes in doubt, since a wrong no would take a child from its operator.
func (s requestLookups) WriterControls(kind jobrules.Kind) bool {
	who := s.writerInfo()
	return slices.ContainsFunc([]string{"update", "patch"}, func(verb string) bool {
		may, err := s.access.May(s.ctx, who, auth.Action{
			Verb: verb, Namespace: s.namespace, APIGroup: kind.GVK.Group, Resource: kind.Plural, Subresource: "status",
		})
		return may || err != nil
	})
}

// disowning answers for a new job. Its defaults are those that it needs once a false
// controller is out of the way. plausible is as in jobrules.Child.
func (s requestLookups) disowning(req *request, meta *metav1.ObjectMeta, plausible bool, defaults defaulter) (*response, error) {
	child := jobrules.Child{Kind: s.rules.Kind(req.Kind.Group, req.Kind.Kind), Meta: meta, Plausible: plausible, New: true}
	disowned, err := s.rules.Disown(child, s, s)
	if err != nil {
		return nil, err
	}
	answer, err := defaults(disowned.Patch)
	if err == nil {
		answer.Warnings = append(answer.Warnings, disowned.Warnings...)
	}
	return answer, err
}

// A defaulter answers with its own patch after the one that it is given.
type defaulter func(jobrules.Patch) (*response, error)

// podLookups finds no ancestor for a new pod that only names a controller.
type podLookups struct{ requestLookups }

func (s podLookups) QueuedAncestor(pod *metav1.ObjectMeta) (types.UID, error) {
	ancestor, err := s.requestLookups.QueuedAncestor(pod)
	child := jobrules.Child{Kind: s.rules.Kind("", "Pod"), Meta: pod, Plausible: pod.Labels[api.PodSetLabel] != ""}
	if ancestor == "" || s.rules.NamesFalseController(child, s) {
		return "", err
	}
	return ancestor, nil
}

func (s requestLookups) readOwner(kind jobrules.Kind, name string) (*metav1.ObjectMeta, error) {
	if name == "" || len(rest.IsValidPathSegmentName(name)) > 0 {
		return nil, nil
	}
	resource := &metav1.APIResource{Name: kind.Plural, Namespaced: true}
	if kind.Plural == "" {
		var err error
		resource, err = s.discover(s.ctx, kind.GVK)
		if resource == nil {
			return nil, err
		}
	}
	namespace := s.namespace
	if !resource.Namespaced {
		namespace = ""
	}
	key := ownerKey{kind.GVK.GroupVersion().WithResource(resource.Name), name}
	if owner, known := s.owners[key]; known {
		return owner, nil
	}
	owner, err := s.read(key.resource, namespace, name)
	if err == nil && s.owners != nil {
		s.owners[key] = owner
	}
	return owner, err
}

type ownerKey struct {
	resource schema.GroupVersionResource
	name     string
}

// discover returns nil while the cluster doesn't serve the kind.
func (l *lookups) discover(ctx context.Context, gvk schema.GroupVersionKind) (*metav1.APIResource, error) {
	if known, ok := l.resources.Load(gvk); ok {
		return known.(*metav1.APIResource), nil
	}
	var list metav1.APIResourceList
	err := l.core.Discovery().RESTClient().Get().AbsPath("apis", gvk.Group, gvk.Version).Do(ctx).Into(&list)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("cannot look up the external framework %s: %w", gvk.GroupKind(), err)
	}
	for _, resource := range list.APIResources {
		if resource.Kind == gvk.Kind && !strings.Contains(resource.Name, "/") {
			l.resources.Store(gvk, &resource)
			return &resource, nil
		}
	}
	return nil, nil
}
