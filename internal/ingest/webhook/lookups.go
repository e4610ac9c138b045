package webhook

import (
	"context"
	"fmt"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/kube/auth"
)

var (
	localQueues     = v1beta2.GroupVersion.WithResource("localqueues")
	priorityClasses = v1beta2.GroupVersion.WithResource("workloadpriorityclasses")
)

// lookups reads the objects that the rules for jobs depend on. A cache is
// believed only when it has the object, because a manifest often creates a
// queue and, a millisecond later, a Job. Owners are not watched, as that cache
// would hold every job and pod.
type lookups struct {
	client        metadata.Interface
	defaultQueues cache.SharedIndexInformer
	// defaultClass runs only if its feature gate is on.
	defaultClass cache.SharedIndexInformer
	core         kubernetes.Interface
	whole        dynamic.Interface
	// access says what a request's writer may do, and kueueLease is where a running Kueue shows.
	access     accessReviewer
	kueueLease config.LeaderElection
	// managed selects the namespaces whose new work is queued.
	managed labels.Selector
	// These lead from a job to its admission checks.
	localQueues, clusterQueues, checks *links
	// covered maps the controllerKeys lately seen to be queued, or under a queued
	// job, to the topmost such job's UID.
	covered *utilcache.LRUExpireCache
	// inherited maps the controllerKeys of pods to the queue that those inherit, or to "".
	inherited *utilcache.LRUExpireCache
	// users maps controllerKeys to what OwnersUser has found.
	users *utilcache.LRUExpireCache
	// resources maps the GVKs of external frameworks to their *metav1.APIResource.
	resources sync.Map
}

func newLookups(client metadata.Interface, core kubernetes.Interface, whole dynamic.Interface) *lookups {
	return &lookups{
		localQueues:   newLinks(whole, "localqueues"),
		clusterQueues: newLinks(whole, "clusterqueues"),
		checks:        newLinks(whole, "admissionchecks"),
		core:          core,
		whole:         whole,
		inherited:     utilcache.NewLRUExpireCache(maxCovered),
		users:         utilcache.NewLRUExpireCache(maxCovered),
		covered:       utilcache.NewLRUExpireCache(maxCovered),
		client:        client,
		defaultQueues: newInformer(client, localQueues, metav1.NamespaceAll, jobrules.DefaultName),
		defaultClass:  newInformer(client, priorityClasses, metav1.NamespaceAll, jobrules.DefaultName),
	}
}

// configure adds what depends on the options.
func (l *lookups) configure(opts Options) (err error) {
	l.kueueLease = opts.Config.LeaderElection
	l.managed, err = metav1.LabelSelectorAsSelector(opts.Config.ManagedJobsNamespaceSelector)
	if err != nil {
		return fmt.Errorf("managedJobsNamespaceSelector: %w", err)
	}
	l.access, err = auth.New(opts.REST, rightsLast, opts.Logger)
	return err
}

// newInformer follows the metadata of objects with this name, or of all if it is empty.
func newInformer(client metadata.Interface, resource schema.GroupVersionResource, namespace, name string) cache.SharedIndexInformer {
	return metadatainformer.NewFilteredMetadataInformer(client, resource, namespace, 0, nil, func(opts *metav1.ListOptions) {
		if name != "" {
			opts.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
		}
	}).Informer()
}

// defaultQueueNamespaces returns nil while they are not known.
func (l *lookups) defaultQueueNamespaces() []string {
	if !l.defaultQueues.HasSynced() {
		return nil
	}
	namespaces := []string{}
	for _, key := range l.defaultQueues.GetStore().ListKeys() {
		if name, err := cache.ParseObjectName(key); err == nil {
			namespaces = append(namespaces, name.Namespace)
		}
	}
	return namespaces
}

// requestLookups answers for one request.
type requestLookups struct {
	*lookups
	rules     jobrules.Rules
	limiter   *limiter
	ctx       context.Context
	namespace string
	writer    authenticationv1.UserInfo
	// owners, unless it is nil, has those that were read for this request.
	owners map[ownerKey]*metav1.ObjectMeta
}

func (s requestLookups) HasDefaultQueue() (bool, error) {
	return s.hasDefault(s.defaultQueues, localQueues, s.namespace)
}

func (s requestLookups) HasDefaultPriorityClass() (bool, error) {
	return s.hasDefault(s.defaultClass, priorityClasses, "")
}

func (s requestLookups) hasDefault(cached cache.SharedIndexInformer, resource schema.GroupVersionResource, namespace string) (bool, error) {
	if _, found, _ := cached.GetStore().GetByKey(cache.NewObjectName(namespace, jobrules.DefaultName).String()); found {
		return true, nil
	}
	meta, err := s.read(resource, namespace, jobrules.DefaultName)
	return meta != nil, err
}

// read returns nil if there is no such object.
func (s requestLookups) read(resource schema.GroupVersionResource, namespace, name string) (*metav1.ObjectMeta, error) {
	obj, err := s.client.Resource(resource).Namespace(namespace).Get(s.ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read %s %q: %w", resource.Resource, name, err)
	}
	return &obj.ObjectMeta, nil
}
