package kueuectl

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// mirror holds the objects of a watched listing, so that a change costs the API server no list.
// Its informer resumes a broken watch, and lists again if it has fallen too far behind.
type mirror struct {
	noun     *Noun
	informer cache.SharedInformer
	changed  chan struct{}
}

func (s *Session) follow(ctx context.Context, n *Noun, f Filter) (*mirror, error) {
	objects, err := s.objects(n, s.scope(n, f))
	if err != nil {
		return nil, err
	}
	broke := func(err error) {
		if err != nil && ctx.Err() == nil {
			s.note("The watch of %ss broke, and will be tried again: %v", n.Kind, failure(err))
		}
	}
	m := &mirror{noun: n, changed: make(chan struct{}, 1)}
	m.informer = cache.NewSharedInformer(cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
			opts.LabelSelector, opts.FieldSelector = f.Labels, f.Fields
			opts.ResourceVersion = "" // a cache's list may be older than what has been printed
			list, err := objects.List(ctx, opts)
			broke(err)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			opts.LabelSelector, opts.FieldSelector = f.Labels, f.Fields
			w, err := objects.Watch(ctx, opts)
			broke(err)
			return w, err
		},
	}, listsFirst{}), &object{}, 0)
	signal := func(any) {
		select {
		case m.changed <- struct{}{}:
		default:
		}
	}
	if err := m.informer.SetWatchErrorHandler(func(*cache.Reflector, error) {}); err != nil { // broke has told
		return nil, err
	}
	_, err = m.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(_, o any) { signal(o) },
	})
	go m.informer.RunWithContext(klog.NewContext(ctx, klog.Logger{}))
	return m, err
}

// listsFirst keeps an informer from asking for a streamed list, whose refusal by an older server would look like a broken watch.
type listsFirst struct{}

func (listsFirst) IsWatchListSemanticsUnSupported() bool { return true }

func (m *mirror) holds(n *Noun) bool { return m != nil && m.noun == n && m.informer.HasSynced() }

// each visits in the API server's order. The mirror has only what the field selector lets through.
func (m *mirror) each(namespace, selector string, visit func(*object) error) error {
	selected, err := labels.Parse(selector)
	if err != nil {
		return err
	}
	store := m.informer.GetStore()
	for _, key := range slices.Sorted(slices.Values(store.ListKeys())) {
		item, _, _ := store.GetByKey(key) // it fails only to find one that has just gone
		o, found := item.(*object)
		if found && (!m.noun.Namespaced || matches(namespace, o.GetNamespace())) && selected.Matches(labels.Set(o.GetLabels())) {
			if err := visit(o); err != nil {
				return err
			}
		}
	}
	return nil
}

// onceEach keeps a watch from repeating the notes of each listing. A note shows again after a minute without it.
type onceEach struct {
	to   io.Writer
	mu   sync.Mutex
	said map[string]time.Time
}

func (o *onceEach) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.said == nil {
		o.said = map[string]time.Time{}
	}
	last := o.said[string(line)]
	o.said[string(line)] = time.Now()
	if time.Since(last) < time.Minute {
		return len(line), nil
	}
	return o.to.Write(line)
}
