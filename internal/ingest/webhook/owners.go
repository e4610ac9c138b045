package webhook

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/jobs/jobrules"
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
	return s.read(kind.GVK.GroupVersion().WithResource(resource.Name), namespace, name)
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
