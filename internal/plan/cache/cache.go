// Package cache holds the live objects of one cluster, as the actuator last read them.
//
// It takes watch events, lists and the replies to writes in any order, and keeps the
// newest version of each object. Nobody may change an object that it was given or has
// returned. A Cache is for one goroutine, as even a read may unpack an object.
package cache

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
)

// Cache holds the newest known version of each object, from watches and from
// the replies to writes. A reply stands until the watch has caught up with it.
type Cache struct {
	// PodGroups holds the pods and their parents once more, by pod group.
	PodGroups        *podgroup.Index
	changedPodGroups []events.UID
	// OnPodChange, if set, is told of each change to a pod. live is nil if the pod is gone.
	OnPodChange func(ref apiwrite.Ref, live *Object)

	objects objectStore
	watched map[events.Kind]uint64 // how far each kind's watch has come
	// related has the objects that were made for a Workload: by its UID or, on a
	// worker, by its reconcile key.
	related    map[events.UID]map[apiwrite.Ref]struct{}
	worker     *events.Config // nil for the local cluster
	workerKeys func(*Object) []events.UID
}

// New returns an empty cache.
func New() *Cache {
	return &Cache{
		PodGroups: podgroup.NewIndex(),
		objects:   newObjectStore(), watched: map[events.Kind]uint64{}, related: map[events.UID]map[apiwrite.Ref]struct{}{},
	}
}

// NewForWorker returns an empty cache for a worker cluster. keys returns the reconcile
// keys that an object there is part of.
func NewForWorker(config *events.Config, keys func(*Object) []events.UID) *Cache {
	c := New()
	c.worker = config
	c.workerKeys = keys
	return c
}

// Watches reports whether an object is one that the cache is told about. Any
// other is somebody else's, and is never changed.
func (c *Cache) Watches(live *Object) bool {
	switch labels := live.Object.GetLabels(); {
	case c.worker != nil:
		return labels[api.OriginLabel] == c.worker.MultiKueue.Origin || live.Kind == apiwrite.KindWorkerPod
	case live.Kind == apiwrite.KindPodTemplate || live.Kind == events.KindProvisioningRequest:
		return labels[api.ManagedKey] == "true"
	}
	return true
}

// set replaces what a name stands for. live may be nil.
func (c *Cache) set(ref apiwrite.Ref, live *Object) {
	var old *Object
	if c.worker != nil || !packable(ref.Kind) { // the others have no parents and no pod group
		old = c.objects.get(ref)
	}
	ofPodGroup := c.worker == nil && slices.Contains(podgroup.Kinds, ref.Kind)
	if c.OnPodChange != nil && (ref.Kind == apiwrite.KindJobPod || ref.Kind == podgroup.Pod || ref.Kind == apiwrite.KindWorkerPod) {
		c.OnPodChange(ref, live.unlessGone())
	}
	c.relate(old, false)
	c.relate(live, true)
	c.objects.put(ref, live)
	if ofPodGroup && old != nil && (live == nil || live.UID() != old.UID()) {
		c.changedPodGroups = append(c.changedPodGroups, observe.IndexItem(c.PodGroups, old.Seen, true, true)...)
	}
	if ofPodGroup && live != nil {
		c.changedPodGroups = append(c.changedPodGroups, observe.IndexItem(c.PodGroups, live.Seen, live.gone, true)...)
	}
}

// TakeChangedPodGroups returns the pod groups that may have changed since the last call.
func (c *Cache) TakeChangedPodGroups() []events.UID {
	changed := c.changedPodGroups
	c.changedPodGroups = nil
	return changed
}

// Get returns an object, or nil.
func (c *Cache) Get(ref apiwrite.Ref) *Object {
	return c.objects.get(ref).unlessGone()
}

// Watched takes a watch event, and reports whether it was news.
func (c *Cache) Watched(live *Object, deleted bool) bool {
	ref := live.Ref()
	c.watched[live.Kind] = live.version
	have := c.objects.get(ref)
	switch {
	case deleted && have != nil && (have.UID() == live.UID() || have.version <= live.version):
		c.set(ref, nil)
	case deleted, have != nil && have.version >= live.version:
		return false
	case have != nil && have.gone && have.UID() == live.UID():
		return false
	default:
		c.set(ref, live)
	}
	return true
}

// Listed takes a consistent list of a kind, and returns the objects that were
// in it or have gone.
func (c *Cache) Listed(kind events.Kind, items []*Object, resourceVersion string) []*Object {
	version := parseVersion(resourceVersion)
	concerned := slices.Clip(items)
	// A lower version means that the API server was restored from a backup.
	rewound := version < c.watched[kind]
	listed := make(map[apiwrite.Ref]uint64, len(items))
	for _, live := range items {
		listed[live.Ref()] = live.version
	}
	for ref, have := range c.objects.versions(kind) {
		if have > version && !rewound {
			continue
		}
		if same, found := listed[ref]; !found || same != have || rewound { // else the item stands for it
			concerned = append(concerned, c.objects.get(ref))
		}
		c.set(ref, nil)
	}
	for _, live := range items {
		if !c.objects.has(live.Ref()) {
			c.set(live.Ref(), live)
		}
	}
	c.watched[kind] = version
	return concerned
}

// Knows reports whether a kind was listed, so that an object which the cache lacks is gone.
func (c *Cache) Knows(kind events.Kind) bool { return c.watched[kind] != 0 }

// Reached reports whether a kind's watch has come as far as a resourceVersion.
func (c *Cache) Reached(kind events.Kind, resourceVersion string) bool {
	return c.watched[kind] >= parseVersion(resourceVersion)
}

// Read takes the reply to a write or to a read.
func (c *Cache) Read(live *Object) {
	ref := live.Ref()
	graceful := ptr.Deref(live.Object.GetDeletionGracePeriodSeconds(), 0) > 0
	if live.Object.GetDeletionTimestamp() != nil && len(live.Object.GetFinalizers()) == 0 && !graceful {
		c.Gone(ref, live.UID()) // the write took its last finalizer
		return
	}
	have := c.objects.get(ref)
	if live.version > c.watched[live.Kind] && (have == nil || have.version < live.version) {
		c.set(ref, live)
	}
}

// Gone notes that an object no longer exists, before its watch says so.
func (c *Cache) Gone(ref apiwrite.Ref, uid events.UID) {
	if have := c.objects.get(ref); have != nil && have.UID() == uid {
		c.set(ref, &Object{Seen: have.Seen, version: have.version, gone: true})
	}
}

// Kinds are the kinds that a Cache must hold.
var Kinds = []events.Kind{
	events.KindResourceFlavor, events.KindTopology, events.KindAdmissionCheck, events.KindCohort, events.KindClusterQueue,
	events.KindLocalQueue, events.KindWorkload, jobs.BatchJob, apiwrite.KindEvent,
	events.KindProvisioningConfig, events.KindProvisioningRequest, apiwrite.KindPodTemplate, events.KindMultiKueueCluster,
	events.KindQueuePolicy, events.KindReservation,
}
