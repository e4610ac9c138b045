package cache

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
)

// Object is an object as it was last read. What was read is never changed.
type Object struct {
	observe.Seen
	version  uint64
	gone     bool
	observer observe.Observer
	observed *events.Object
	spec     *events.Spec // what observer has found in this generation of a Workload, or nil
	// Admission is kept here by the reconciler of a Workload, or is nil.
	Admission *EncodedAdmission
}

// NewObject wraps an object that was read.
func NewObject(seen observe.Seen) *Object {
	return &Object{Seen: seen, version: parseVersion(seen.Object.GetResourceVersion())}
}

// parseVersion relies on resourceVersions of one kind being rising integers,
// which Kubernetes' conformance tests require.
func parseVersion(text string) uint64 {
	version, _ := strconv.ParseUint(text, 10, 64)
	return version
}

// Ref returns the object's name.
func (o *Object) Ref() apiwrite.Ref {
	return apiwrite.Ref{Kind: o.Kind, Namespace: o.Object.GetNamespace(), Name: o.Object.GetName()}
}

// UID returns the object's UID.
func (o *Object) UID() events.UID { return events.UID(o.Object.GetUID()) }

// Version returns the object's resourceVersion.
func (o *Object) Version() uint64 { return o.version }

// unlessGone returns nil for an object whose deletion the watch has yet to report.
func (o *Object) unlessGone() *Object {
	if o == nil || o.gone {
		return nil
	}
	return o
}

// Concerns returns the UIDs of the object and of the job that it is about, if any.
func (o *Object) Concerns() []events.UID {
	if event, ok := o.Object.(*corev1.Event); ok {
		return []events.UID{events.UID(event.InvolvedObject.UID)}
	}
	if o.Kind != events.KindWorkload {
		return []events.UID{o.UID()}
	}
	if podGroup, found := podgroup.KeyOfWorkload(o.Object); found {
		return []events.UID{o.UID(), podGroup.UID}
	}
	if owner := metav1.GetControllerOfNoCopy(o.Object); owner != nil {
		return []events.UID{o.UID(), events.UID(owner.UID)}
	}
	return []events.UID{o.UID()}
}

// Observe returns the fact that an observer makes of the object. It is computed once.
func (o *Object) Observe(observer observe.Observer) *events.Object {
	if o.observer != observer {
		o.observer = observer
		o.observed, o.spec = nil, nil
	}
	if o.observed == nil {
		o.observed = observer.Again(o.Seen, o.spec)
		if o.observed.Workload != nil {
			o.spec = o.observed.Workload.Spec
		}
	}
	return o.observed
}

// inherit keeps what is known of a Workload's spec through a change of its status.
func (o *Object) inherit(old *Object) {
	if old == nil || old.spec == nil || o.observed != nil {
		return
	}
	generation := o.Object.GetGeneration()
	sameSpec := generation > 0 && generation == old.Object.GetGeneration() && o.UID() == old.UID()
	if sameSpec && o.version > old.version {
		o.observer, o.spec = old.observer, old.spec
	}
}

// EncodedAdmission is what one version of a Workload's object should show for an
// admission. It is kept, since a topology assignment may have 10,000 nodes.
type EncodedAdmission struct {
	Of      *events.Admission
	Encoded *v1beta2.Admission
	// Events tell of the nodes that were replaced.
	Events []apiwrite.Event
}
