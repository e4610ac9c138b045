package manifests

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/api/yamlnode"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/observe"
)

// cluster stands in for the one that the files would be applied to.
type cluster struct {
	*report
	budget   *yamlnode.Size
	config   *events.Config
	rules    jobrules.Rules
	observer observe.Observer
	managed  labels.Selector // of namespaces
	kinds    map[schema.GroupKind]*kind
	ordered  []*kind
	mappings []config.DeviceClassMapping

	entries   map[types.UID]*entry
	arrivals  []*entry
	generated map[string]int      // the names made from each prefix
	built     map[types.UID]built // by a Workload's owner
	// queued has the work that has a fact, or that another's fact covers.
	queued    map[types.UID]bool
	podGroups *podgroup.Index
	// occupants are the bound pods that are not queued.
	occupants []*corev1.Pod
	places    map[events.UID]place
}

// built is what a job asked for before it was started.
type built struct {
	podSets []v1beta2.PodSet
	bytes   int64
}

func newCluster(settings *config.Configuration, budget *yamlnode.Size, r *report) *cluster {
	c := &cluster{
		report: r, budget: budget, config: observe.Config(settings), rules: jobrules.For(settings),
		kinds: map[schema.GroupKind]*kind{}, ordered: slices.Concat(fixedKinds, deviceKinds),
		mappings: settings.Resources.DeviceClassMappings,
		entries:  map[types.UID]*entry{}, generated: map[string]int{}, built: map[types.UID]built{},
		queued: map[types.UID]bool{}, podGroups: podgroup.NewIndex(), places: map[events.UID]place{},
	}
	c.observer = observe.For(c.config, events.NewestFormat)
	c.managed, _ = metav1.LabelSelectorAsSelector(settings.ManagedJobsNamespaceSelector) // the parser has checked it
	for _, k := range c.rules.Kinds {
		if k.Enabled && k.Framework != "" {
			c.ordered = append(c.ordered, &kind{GroupVersionKind: k.GVK, schemas: workSchemas[k.GVK]})
		}
	}
	for _, k := range c.ordered {
		c.kinds[k.GroupKind()] = cmp.Or(c.kinds[k.GroupKind()], k)
	}
	return c
}

// admit runs the webhooks and returns the facts. Work goes after the objects
// that its webhooks ask about, and Workloads after the work that may own them.
func (c *cluster) admit() (facts []*events.Object) {
	for _, e := range c.arrivals {
		if e.kind.decode != nil {
			c.decode(e)
		}
	}
	jobs, podGroups, prebuilt := map[*entry]*events.Object{}, map[*entry][]events.UID{}, map[types.UID]bool{}
	for _, e := range c.arrivals {
		if e.kind.decode == nil {
			jobs[e], podGroups[e] = c.work(e)
			name := cmp.Or(e.meta.Annotations[api.PrebuiltWorkloadKey], e.meta.Labels[api.PrebuiltWorkloadKey])
			if name != "" && (jobs[e] != nil || podGroups[e] != nil) {
				prebuilt[uidOf(workloadKind.GroupKind(), e.meta.Namespace, name)] = true
			}
		}
	}
	told := map[events.UID]bool{}
	for _, e := range c.arrivals {
		before := len(facts)
		for _, uid := range podGroups[e] {
			if podGroup := c.podGroups.Group(uid); podGroup != nil && !told[uid] {
				told[uid], facts = true, append(facts, c.observer.PodGroup(podGroup.Snapshot(c.config.LabelsToCopy)))
			}
		}
		switch _, isRuntime := e.object.(*framework.Runtime); {
		case jobs[e] != nil:
			facts = append(facts, jobs[e])
		case e.object == nil || isRuntime || e.ofDevices():
		case e.kind == workloadKind && !prebuilt[e.meta.UID] && c.madeForWork(e):
			c.leaveOut(e.document, ownedByWork)
		default:
			facts = append(facts, c.fact(e))
		}
		for _, fact := range facts[before:] {
			c.places[fact.UID] = placeOf(e)
		}
	}
	return append(c.withDevices(facts), observe.Loads(c.occupants)...)
}

func (c *cluster) decode(e *entry) {
	object, errs := e.kind.decode(e.raw)
	if workload, ok := object.(*v1beta2.Workload); ok {
		errs = c.rules.Workloads.Validate(workload, nil)
	}
	if c.refuseAll(e.document, errs) {
		return
	}
	switch e.object = object; o := object.(type) {
	case *corev1.LimitRange:
		defaultLimitRange(o)
	case *corev1.Node:
		defaultNode(o)
	case *v1beta2.Workload:
		c.warn(e.document, c.rules.Workloads.BoostWarnings(o.Annotations, false)...)
		asked := built{o.Spec.PodSets, int64(len(encode(o.Spec.PodSets)))}
		for _, owner := range e.meta.OwnerReferences {
			c.built[owner.UID] = asked
		}
	}
}

func (c *cluster) madeForWork(workload *entry) bool {
	for _, k := range []schema.GroupVersionKind{podgroup.StatefulSetGVK, podgroup.LWSGVK} {
		notes := workload.meta.Annotations
		if notes[api.OwnerGVKAnnotation] == k.String() &&
			c.queued[uidOf(k.GroupKind(), workload.meta.Namespace, notes[api.OwnerNameAnnotation])] {
			return true
		}
	}
	return slices.ContainsFunc(workload.meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return c.queued[owner.UID] })
}

func (c *cluster) fact(e *entry) *events.Object {
	if object, ok := e.object.(runtime.Object); ok {
		on := &c.config.MultiKueue
		c.warn(e.document, validation.Unhonoured(object, validation.Features{
			PreemptionGates: on.OrchestratePreemption, QuotaAutomation: on.AutomateQuota, ClusterProfiles: on.ClusterProfiles,
		})...)
	}
	fact := c.observe(events.Kind(e.kind.Kind), e.object)
	if fact.Check != nil {
		fact.Check.Active = true // its controller would say so
	}
	return fact
}

// observe goes through the encoding, which is where an object proves too large.
func (c *cluster) observe(kind events.Kind, object metav1.Object) *events.Object {
	facts, _ := events.DecodeFacts(events.JoinFacts([][]byte{c.observer.Encode(observe.Seen{Kind: kind, Object: object})})) // just encoded
	return facts[0].Object
}

// find returns nil unless the files have a sound object of this name.
func find[T any](c *cluster, group, kind, namespace, name string) *T {
	if e := c.entries[uidOf(schema.GroupKind{Group: group, Kind: kind}, namespace, name)]; e != nil {
		return as[*T](e.object)
	}
	return nil
}

func (c *cluster) manages(namespace string) bool {
	if o := find[corev1.Namespace](c, "", "Namespace", "", namespace); o != nil {
		return c.managed.Matches(labels.Set(o.Labels))
	}
	return c.managed.Matches(labels.Set{corev1.LabelMetadataName: namespace})
}

// surroundings answers the webhooks' questions in one namespace, and never fails.
type surroundings struct {
	*cluster
	namespace string
}

func (s surroundings) HasDefaultQueue() (bool, error) {
	return find[v1beta2.LocalQueue](s.cluster, api.Group, "LocalQueue", s.namespace, jobrules.DefaultName) != nil, nil
}

func (s surroundings) HasDefaultPriorityClass() (bool, error) {
	return find[v1beta2.WorkloadPriorityClass](s.cluster, api.Group, "WorkloadPriorityClass", "", jobrules.DefaultName) != nil, nil
}

func (s surroundings) QueuedAncestor(obj *metav1.ObjectMeta) (types.UID, error) {
	return s.rules.FindQueuedAncestor(obj, s.owner)
}

func (s surroundings) OwnersQueue(pod *metav1.ObjectMeta) (string, error) {
	return s.rules.FindOwnersQueue(pod, s.owner)
}

// owner knows a ReplicaSet by its name, which is its Deployment's and a hash.
func (s surroundings) owner(kind jobrules.Kind, name string) (*metav1.ObjectMeta, error) {
	uid := uidOf(kind.GVK.GroupKind(), s.namespace, name)
	if kind.GVK == appsv1.SchemeGroupVersion.WithKind("ReplicaSet") {
		name = deploymentOf(name)
		owner := &metav1.ObjectMeta{Name: name, UID: uidOf(deploymentGVK.GroupKind(), s.namespace, name)}
		return &metav1.ObjectMeta{UID: uid, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, deploymentGVK)}}, nil
	}
	if e := s.entries[uid]; e != nil {
		return e.meta, nil
	}
	return nil, nil
}

func (s surroundings) Dispatches(localQueue string) (bool, error) {
	local := find[v1beta2.LocalQueue](s.cluster, api.Group, "LocalQueue", s.namespace, localQueue)
	if local == nil {
		return false, nil
	}
	queue := find[v1beta2.ClusterQueue](s.cluster, api.Group, "ClusterQueue", "", local.Spec.ClusterQueue)
	if queue == nil || queue.Spec.AdmissionChecksStrategy == nil {
		return false, nil
	}
	return slices.ContainsFunc(queue.Spec.AdmissionChecksStrategy.AdmissionChecks, func(rule v1beta2.AdmissionCheckStrategyRule) bool {
		check := find[v1beta2.AdmissionCheck](s.cluster, api.Group, "AdmissionCheck", "", rule.Name)
		return check != nil && check.Spec.ControllerName == events.MultiKueueController
	}), nil
}
