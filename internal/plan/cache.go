package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/observe"
)

// KindEvent is the kind of Kubernetes Events, which the log does not hold.
const KindEvent events.Kind = "Event"

// KindPodTemplate is the kind of the templates of ProvisioningRequests, which it does not hold either.
const KindPodTemplate events.Kind = "PodTemplate"

// Ref names an object in the cluster.
type Ref struct {
	Kind            events.Kind
	Namespace, Name string
}

// Live is an object as it was last read. It is never changed.
type Live struct {
	observe.Seen
	version  uint64
	gone     bool
	observer observe.Observer
	observed *events.Object
	spec     *events.Spec // what observer has found in this generation of a Workload, or nil
	encoded  *encoded
}

// NewLive wraps an object that was read.
func NewLive(seen observe.Seen) *Live {
	return &Live{Seen: seen, version: parseVersion(seen.Object.GetResourceVersion())}
}

// parseVersion relies on resourceVersions of one kind being rising integers,
// which Kubernetes' conformance tests require.
func parseVersion(text string) uint64 {
	version, _ := strconv.ParseUint(text, 10, 64)
	return version
}

// Ref returns the object's name.
func (l *Live) Ref() Ref { return Ref{l.Kind, l.Object.GetNamespace(), l.Object.GetName()} }

// UID returns the object's UID.
func (l *Live) UID() events.UID { return events.UID(l.Object.GetUID()) }

func (l *Live) concerns() []events.UID {
	if event, ok := l.Object.(*corev1.Event); ok {
		return []events.UID{events.UID(event.InvolvedObject.UID)}
	}
	if l.Kind != events.KindWorkload {
		return []events.UID{l.UID()}
	}
	if podGroup, found := podgroup.KeyOfWorkload(l.Object); found {
		return []events.UID{l.UID(), podGroup.UID}
	}
	if owner := metav1.GetControllerOfNoCopy(l.Object); owner != nil {
		return []events.UID{l.UID(), events.UID(owner.UID)}
	}
	return []events.UID{l.UID()}
}

func (l *Live) fact(observer observe.Observer) *events.Object {
	if l.observer != observer {
		l.observer, l.observed, l.spec = observer, nil, nil
	}
	if l.observed == nil {
		l.observed = observer.Again(l.Seen, l.spec)
		if l.observed.Workload != nil {
			l.spec = l.observed.Workload.Spec
		}
	}
	return l.observed
}

// inherit keeps what is known of a Workload's spec through a change of its status.
func (l *Live) inherit(old *Live) {
	if old == nil || old.spec == nil || l.observed != nil {
		return
	}
	if generation := l.Object.GetGeneration(); generation > 0 && generation == old.Object.GetGeneration() && l.UID() == old.UID() && l.version > old.version {
		l.observer, l.spec = old.observer, old.spec
	}
}

// Cache holds the newest known version of each object, from watches and from
// the replies to writes. A reply stands until the watch has caught up with it.
type Cache struct {
	// PodGroups holds the pods and their parents once more, by pod group.
	PodGroups        *podgroup.Index
	changedPodGroups []events.UID
	lobby            lobby

	objects shelves
	watched map[events.Kind]uint64 // how far each kind's watch has come
	// related has the objects that were made for a Workload: by its UID or, on a
	// worker, by its site.
	related map[events.UID]map[Ref]struct{}
	worker  *events.Config // nil for the local cluster
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	return &Cache{
		PodGroups: podgroup.NewIndex(), lobby: newLobby(),
		objects: newShelves(), watched: map[events.Kind]uint64{}, related: map[events.UID]map[Ref]struct{}{},
	}
}

// NewWorkerCache returns an empty cache for a worker cluster.
func NewWorkerCache(config *events.Config) *Cache {
	c := NewCache()
	c.worker = config
	return c
}

// Watches reports whether an object is one that the cache is told about. Any
// other is somebody else's, and is never changed.
func (c *Cache) Watches(live *Live) bool {
	switch labels := live.Object.GetLabels(); {
	case c.worker != nil:
		return labels[api.OriginLabel] == c.worker.MultiKueue.Origin
	case live.Kind == KindPodTemplate || live.Kind == events.KindProvisioningRequest:
		return labels[api.ManagedKey] == "true"
	}
	return true
}

func (c *Cache) parents(live *Live) []events.UID {
	switch o := live.Object; {
	case c.worker != nil:
		return sitesOf(live, c.worker.ShortNames)
	case live.Kind != KindPodTemplate && live.Kind != events.KindProvisioningRequest:
	case o.GetAnnotations()[madeForAnnotation] != "":
		return []events.UID{events.UID(o.GetAnnotations()[madeForAnnotation])}
	case metav1.GetControllerOfNoCopy(o) != nil:
		return []events.UID{events.UID(metav1.GetControllerOfNoCopy(o).UID)}
	}
	return nil
}

// Related returns, by kind and name, the objects that were made for a Workload.
func (c *Cache) Related(parent events.UID) (list []*Live) {
	for ref := range c.related[parent] {
		list = append(list, c.objects.get(ref))
	}
	slices.SortFunc(list, func(a, b *Live) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Object.GetName(), b.Object.GetName())) // requests before their templates
	})
	return list
}

// Parents returns all that Related has objects for.
func (c *Cache) Parents() []events.UID { return slices.Sorted(maps.Keys(c.related)) }

func (c *Cache) relate(live *Live, present bool) {
	if live == nil || live.gone {
		return
	}
	for _, parent := range c.parents(live) {
		if c.related[parent] == nil {
			c.related[parent] = map[Ref]struct{}{}
		}
		c.related[parent][live.Ref()] = struct{}{}
		if !present {
			delete(c.related[parent], live.Ref())
		}
		if len(c.related[parent]) == 0 {
			delete(c.related, parent)
		}
	}
}

// set replaces what a name stands for. live may be nil.
func (c *Cache) set(ref Ref, live *Live) {
	var old *Live
	if c.worker != nil || !packable(ref.Kind) { // the others have no parents and no pod group
		old = c.objects.get(ref)
	}
	ofPodGroup := c.worker == nil && slices.Contains(podgroup.Kinds, ref.Kind)
	if c.worker == nil {
		c.lobby.note(ref, live)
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
func (c *Cache) Get(ref Ref) *Live {
	if live := c.objects.get(ref); live != nil && !live.gone {
		return live
	}
	return nil
}

// Watched takes a watch event, and reports whether it was news.
func (c *Cache) Watched(live *Live, deleted bool) bool {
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
func (c *Cache) Listed(kind events.Kind, items []*Live, resourceVersion string) []*Live {
	version, concerned := parseVersion(resourceVersion), items[:len(items):len(items)]
	// A lower version means that the API server was restored from a backup.
	rewound := version < c.watched[kind]
	listed := make(map[Ref]uint64, len(items))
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

// knows reports whether an object of a kind is gone if the cache lacks it.
func (c *Cache) knows(kind events.Kind) bool { return c.watched[kind] != 0 }

// Read takes the reply to a write or to a read.
func (c *Cache) Read(live *Live) {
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
func (c *Cache) Gone(ref Ref, uid events.UID) {
	if have := c.objects.get(ref); have != nil && have.UID() == uid {
		c.set(ref, &Live{Seen: have.Seen, version: have.version, gone: true})
	}
}

// Kinds are the kinds that a Cache must hold.
var Kinds = []events.Kind{
	events.KindResourceFlavor, events.KindTopology, events.KindAdmissionCheck, events.KindCohort, events.KindClusterQueue,
	events.KindLocalQueue, events.KindWorkload, jobs.BatchJob, KindEvent,
	events.KindProvisioningConfig, events.KindProvisioningRequest, KindPodTemplate, events.KindMultiKueueCluster,
}
