package story

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Recording is every version of a story's objects of one kind, in the API
// server's order. It shows what polling would miss.
type Recording[T client.Object] struct {
	s        *Story
	kind     client.ObjectList
	mu       sync.Mutex
	versions []T
}

// Record begins one, with the objects as they are now. kind is an empty list of T.
func Record[T client.Object](s *Story, kind client.ObjectList) *Recording[T] {
	s.Helper()
	r := &Recording[T]{s: s, kind: kind}
	var since string
	r.versions, since = r.list()
	stream, err := watchtools.NewRetryWatcherWithContext(s.T.Context(), since, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			return s.Client.Watch(ctx, kind, &client.ListOptions{Namespace: s.Namespace, Raw: &opts})
		},
	})
	s.Must(err)
	go func() {
		for event := range stream.ResultChan() {
			if o, ok := event.Object.(T); ok {
				r.mu.Lock()
				r.versions = append(r.versions, o)
				r.mu.Unlock()
			}
		}
	}()
	return r
}

func (r *Recording[T]) list() (objects []T, resourceVersion string) {
	r.s.Helper()
	list := r.kind.DeepCopyObject().(client.ObjectList)
	r.s.List(list)
	r.s.Must(meta.EachListItem(list, func(o runtime.Object) error {
		objects = append(objects, o.(T))
		return nil
	}))
	return objects, list.GetResourceVersion()
}

// Versions returns the recording up to the present.
func (r *Recording[T]) Versions() (versions []T) {
	r.s.Helper()
	present, _ := r.list()
	r.s.Eventually(fmt.Sprintf("the watch of the %T has caught up", r.kind), func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		versions = slices.Clone(r.versions)
		for _, o := range present {
			if !slices.ContainsFunc(versions, func(v T) bool { return v.GetResourceVersion() == o.GetResourceVersion() }) {
				return fmt.Errorf("it lacks version %s of %s", o.GetResourceVersion(), o.GetName())
			}
		}
		return nil
	})
	return versions
}
