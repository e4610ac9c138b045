// Package kube lists, watches and writes the kinds that Docket knows.
package kube

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/autoscaling"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
)

// KindLease is the kind of coordination Leases.
const KindLease events.Kind = "Lease"

const kindSecret events.Kind = "Secret"

type resource struct {
	version  schema.GroupVersion
	plural   string
	selector string
	fields   string // a field selector
	optional bool   // a cluster may not serve it
	// ofJobs marks the kinds that jobs are read from. They count as unserved while they are forbidden,
	// as after they have left a chart's configuration.
	ofJobs bool
	// forNodes marks the kinds of a NodeFeed. They are slimmed page by page, and
	// count as unserved while they are forbidden, so that other queues go on.
	forNodes bool
	// only, if set, is a selector that the API server cannot apply. Such a kind counts as unserved while it is forbidden.
	only func(metav1.Object) bool
	// forDevices marks the kinds of resource.k8s.io. While they are forbidden, only work with claims waits.
	forDevices bool
	// ofPolicies marks the kinds that Kueue lacks. Queueing goes on while they are missing or forbidden.
	ofPolicies bool
	// fromJSON is set for custom resources. Their items are decoded one by
	// one, since the API server stores values that their Go types refuse.
	fromJSON func([]byte) (object metav1.Object, unreadable bool, err error)
	// keepRaw, if set, picks the objects whose JSON is handed on as well.
	keepRaw func([]byte) bool
	// discovered is set in place of plural if only the cluster knows that.
	discovered *discovered
}

var resources = map[events.Kind]resource{
	events.KindNamespace:     {version: corev1.SchemeGroupVersion, plural: "namespaces"},
	events.KindLimitRange:    {version: corev1.SchemeGroupVersion, plural: "limitranges"},
	events.KindRuntimeClass:  {version: nodev1.SchemeGroupVersion, plural: "runtimeclasses", optional: true},
	events.KindPriorityClass: {version: schedulingv1.SchemeGroupVersion, plural: "priorityclasses"},
	jobs.BatchJob:            {version: batchv1.SchemeGroupVersion, plural: "jobs", ofJobs: true},
	podgroup.Pod:             {version: corev1.SchemeGroupVersion, plural: "pods", selector: api.ManagedKey + "=true", ofJobs: true},
	podgroup.StatefulSet:     {version: appsv1.SchemeGroupVersion, plural: "statefulsets", ofJobs: true},
	podgroup.Replica:         leaderWorkerSets(),
	apiwrite.KindJobPod:      {version: corev1.SchemeGroupVersion, plural: "pods", selector: apiwrite.JobPodSelector},
	apiwrite.KindWorkerPod:   {version: corev1.SchemeGroupVersion, plural: "pods", selector: api.PodSetLabel},
	apiwrite.KindEvent:       {version: corev1.SchemeGroupVersion, plural: "events", selector: apiwrite.WaitingEventLabel},
	apiwrite.KindPodTemplate: {version: corev1.SchemeGroupVersion, plural: "podtemplates", selector: api.ManagedKey + "=true"},
	KindLease:                {version: coordinationv1.SchemeGroupVersion, plural: "leases"},
	kindSecret:               {version: corev1.SchemeGroupVersion, plural: "secrets"},
	events.KindNode:          {version: corev1.SchemeGroupVersion, plural: "nodes", forNodes: true},
	observe.AnyPod: {
		version:  corev1.SchemeGroupVersion,
		plural:   "pods",
		forNodes: true,
		fields:   "status.phase!=Succeeded,status.phase!=Failed",
	},

	apiwrite.KindUnreachableNode: {version: corev1.SchemeGroupVersion, plural: "nodes", only: apiwrite.IsUnreachableNode},
	apiwrite.KindTerminatingPod:  {version: corev1.SchemeGroupVersion, plural: "pods", only: apiwrite.IsTerminatingPod},

	events.KindClaimTemplate: ofDevices("resourceclaimtemplates"),
	events.KindDeviceClass:   ofDevices("deviceclasses"),
	observe.ResourceSlice:    ofDevices("resourceslices"),
	observe.ResourceClaim:    ofDevices("resourceclaims"),

	events.KindWorkloadPriorityClass: custom[v1beta2.WorkloadPriorityClass]("workloadpriorityclasses"),
	events.KindResourceFlavor:        custom[v1beta2.ResourceFlavor]("resourceflavors"),
	events.KindTopology:              custom[v1beta2.Topology]("topologies"),
	events.KindAdmissionCheck:        custom[v1beta2.AdmissionCheck]("admissionchecks"),
	events.KindCohort:                custom[v1beta2.Cohort]("cohorts"),
	events.KindClusterQueue:          custom[v1beta2.ClusterQueue]("clusterqueues"),
	events.KindLocalQueue:            custom[v1beta2.LocalQueue]("localqueues"),
	events.KindWorkload:              custom[v1beta2.Workload]("workloads"),
	events.KindProvisioningConfig:    custom[v1beta2.ProvisioningRequestConfig]("provisioningrequestconfigs"),
	events.KindMultiKueueConfig:      custom[v1beta2.MultiKueueConfig]("multikueueconfigs"),
	events.KindMultiKueueCluster:     custom[v1beta2.MultiKueueCluster]("multikueueclusters"),
	events.KindProvisioningRequest:   provisioningRequests(),
	kindClusterProfile:               clusterProfiles(),

	events.KindQueuePolicy: ofPolicies(custom[v1alpha1.QueuePolicy]("queuepolicies")),
	events.KindReservation: ofPolicies(custom[v1alpha1.Reservation]("reservations")),
}

func (r resource) leavesOut(o metav1.Object) bool { return r.only != nil && !r.only(o) }

func ofDevices(plural string) resource {
	return resource{version: resourcev1.SchemeGroupVersion, plural: plural, optional: true, forDevices: true}
}

func ofPolicies(r resource) resource {
	r.version, r.optional, r.ofPolicies = v1alpha1.GroupVersion, true, true
	return r
}

func leaderWorkerSets() resource {
	r := custom[podgroup.LeaderWorkerSet]("leaderworkersets")
	r.version, r.optional, r.ofJobs = podgroup.LWSGVK.GroupVersion(), true, true
	r.keepRaw = func([]byte) bool { return true } // it has no managedBy to tell by
	return r
}

func provisioningRequests() resource {
	r := custom[autoscaling.ProvisioningRequest]("provisioningrequests")
	r.version, r.optional, r.selector = autoscaling.GroupVersion, true, api.ManagedKey+"=true"
	return r
}

func custom[T any, P interface {
	*T
	metav1.Object
}](plural string) resource {
	return resource{version: v1beta2.GroupVersion, plural: plural, fromJSON: func(raw []byte) (metav1.Object, bool, error) {
		object, fault := decode.JSON[T](raw)
		if fault == nil {
			return P(object), false, nil
		}
		var whole sections
		if err := json.Unmarshal(raw, &whole); err != nil {
			return nil, false, err
		}
		// Keep as much as can be read. The metadata always can be.
		for _, part := range []sections{{whole.Metadata, whole.Spec, nil}, {whole.Metadata, nil, whole.Status}, {whole.Metadata, nil, nil}} {
			raw, _ = json.Marshal(part) // the parts were just parsed
			object, fault = decode.JSON[T](raw)
			if fault == nil {
				return P(object), part.Spec == nil, nil
			}
		}
		return nil, false, fmt.Errorf("cannot read one of the %s: %w", plural, fault)
	}}
}

type sections struct {
	Metadata json.RawMessage `json:"metadata"`
	Spec     json.RawMessage `json:"spec,omitempty"`
	Status   json.RawMessage `json:"status,omitempty"`
}

func withoutManagedFields(raw []byte) (_ []byte, err error) {
	var object, metadata map[string]json.RawMessage
	if err := json.Unmarshal(raw, &object); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(object["metadata"], &metadata); err != nil {
		return nil, err
	}
	delete(metadata, "managedFields")
	if object["metadata"], err = json.Marshal(metadata); err != nil {
		return nil, err
	}
	return json.Marshal(object)
}

func seen(kind events.Kind, object metav1.Object, unreadable bool) observe.Seen {
	object.SetManagedFields(nil) // often half of an object's memory
	return observe.Seen{Kind: kind, Object: object, Unreadable: unreadable}
}
