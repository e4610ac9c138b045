// Package observe turns Kubernetes objects into facts.
//
// A fact holds only what decisions depend on, so most updates of an object give
// the fact that it had before. It never holds env, args, commands, images or
// others' annotations, except those that metrics.customLabels names. No object
// makes it fail: one that cannot be described gets a fact with a flaw.
package observe

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/autoscaling"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// maxFact lets a batch always take one more fact. Only a Workload with a large
// topology assignment comes near it.
const maxFact = 448 << 10

// Seen is an object as it was read.
type Seen struct {
	Kind   events.Kind
	Object metav1.Object
	// Raw is a custom resource as JSON. It is kept only where MultiKueue may have to
	// copy the object or its status.
	Raw []byte
	// Unreadable means that its spec could not be decoded, and is missing.
	Unreadable bool
}

// Observer holds the settings that facts depend on.
type Observer struct {
	// Format is the log's level. What it lacks is left out, wherever it is optional.
	Format events.Format
	// Key verifies the records of starts. Without it, facts have none.
	Key jobs.Key
	// DrainingSince, unless it is 0, is from when on new jobs are not queued.
	DrainingSince events.Time
	// UserLabel, unless it is empty, names the user of work on which no webhook has recorded one.
	UserLabel string

	Observing   bool
	Unlabelled  bool // jobs are queued even without a queue's name
	ShortNames  bool
	IgnoreGates bool
	GroupResize bool
	NoPartial   bool
	NoTopology  bool
	NoElastic   bool
	Topology    events.TopologyPolicy

	PreemptionGates bool
	AutomateQuota   bool

	CustomLabels *events.CustomLabels
	// CopiedKeys are those of labelKeysToCopy, with commas, so that Observers compare.
	CopiedKeys string
}

// Encode returns an object's fact, encoded and small enough for the log.
func (ob Observer) Encode(seen Seen) []byte { return encode(ob.Object(seen)) }

func encode(fact *events.Object) []byte {
	data := events.EncodeFact(&events.Fact{Object: fact})
	if len(data) <= maxFact && !sprawls(fact) {
		return data
	}
	small := &events.Object{
		Kind: fact.Kind, UID: fact.UID, Namespace: fact.Namespace, Name: fact.Name, Created: fact.Created, Deleting: fact.Deleting,
		DecodeError: events.ObjectTooLarge, Owner: fact.Owner,
	}
	small.Job = fact.Job
	if small.Job != nil && small.Job.Spec != nil {
		small.Job.Spec = &events.Spec{Queue: fact.Job.Spec.Queue}
	}
	small.Workload = fact.Workload
	if small.Workload != nil {
		small.Workload.Spec = nil
	}
	data = events.EncodeFact(&events.Fact{Object: small})
	if len(data) <= maxFact && !sprawls(small) {
		return data
	}
	small.Owner = nil
	if small.Job != nil {
		small.Job = &events.Job{Suspended: fact.Job.Suspended, Outcome: fact.Job.Outcome}
	} else if small.Workload != nil {
		small.Workload = &events.Workload{}
	}
	return events.EncodeFact(&events.Fact{Object: small})
}

func header(seen Seen) *events.Object {
	o := seen.Object
	return &events.Object{
		Kind: seen.Kind, UID: events.UID(o.GetUID()), Namespace: o.GetNamespace(), Name: o.GetName(),
		Created: events.TimeOf(o.GetCreationTimestamp().Time), Deleting: o.GetDeletionTimestamp() != nil,
	}
}

// Object returns an object's fact.
func (ob Observer) Object(seen Seen) *events.Object { return ob.Again(seen, nil) }

// Again is Object for a Workload, given the spec that this Observer has found in
// the same generation of it, or nil. That saves hashing its templates.
func (ob Observer) Again(seen Seen, known *events.Spec) *events.Object {
	fact := header(seen)
	fact.Labels = ob.metricLabels(seen.Kind, seen.Object)
	if w, ok := seen.Object.(*v1beta2.Workload); ok {
		fact.Owner, fact.Workload = owner(w), ob.workload(w, seen.Unreadable, known)
		if podGroup, found := podgroup.KeyOfWorkload(w); found {
			fact.Owner, fact.Workload.MultiPod = &events.Owner{Kind: podGroup.Kind, UID: podGroup.UID}, true
			fact.Workload.Parent = events.UID(w.Labels[api.JobUIDLabel])
		}
	}
	if seen.Unreadable {
		fact.DecodeError = events.ObjectUnreadable
		return fact
	}
	if job := jobs.Of(seen.Object); job != nil {
		fact.Owner, fact.Job = owner(job), ob.job(job)
		if fact.Job.Spec != nil {
			fact.Labels = ob.metricLabels(events.KindWorkload, job)
		}
		fact.Deleting = fact.Deleting && (fact.Job.Spec == nil || jobs.Deleting(job))
		if needsWorkload(fact.Job) && jobs.StoredBytes(job.PodSets()...) > jobs.MaxStoredBytes {
			fact.DecodeError = events.ObjectTooLarge
		}
	}
	switch o := seen.Object.(type) {
	case *corev1.Namespace:
		fact.Labels = labels(o.Labels)
	case *Evaluated:
		fact.ClaimTemplate, fact.DeviceClass = o.Template, o.Class
	case *corev1.LimitRange:
		fact.LimitRange = ob.limitRange(o)
	case *nodev1.RuntimeClass:
		fact.RuntimeClass = ob.runtimeClass(o)
	case *schedulingv1.PriorityClass:
		fact.Priority = &events.PriorityClass{Value: o.Value, Default: o.GlobalDefault}
	case *v1beta2.WorkloadPriorityClass:
		fact.Priority = &events.PriorityClass{Value: o.Value}
	case *v1beta2.ResourceFlavor:
		fact.Flavor = flavor(o)
		if ob.NoTopology {
			fact.Flavor.Topology = ""
		}
	case *v1beta2.Topology:
		fact.Topology = topology(o)
	case *corev1.Node:
		fact.Labels, fact.Node = labels(o.Labels), ob.node(o)
	case *v1beta2.AdmissionCheck:
		fact.Check = check(o)
	case *v1beta2.ProvisioningRequestConfig:
		fact.Provisioning = provisioning(o)
	case *autoscaling.ProvisioningRequest:
		fact.Owner, fact.Request = owner(o), request(o)
	case *v1beta2.MultiKueueConfig:
		fact.MultiKueueConfig = &events.MultiKueueConfig{Workers: each(o.Spec.Clusters, text)}
		fact.MultiKueueConfig.Automated = ob.AutomateQuota && o.Spec.QuotaManagement == v1beta2.QuotaManagementAutomated
	case *v1beta2.Cohort:
		fact.Cohort = &events.Cohort{Parent: o.Spec.ParentName, Groups: groups(o.Spec.ResourceGroups), Weight: weight(o.Spec.FairSharing)}
	case *v1beta2.ClusterQueue:
		fact.ClusterQueue = clusterQueue(o)
	case *v1beta2.LocalQueue:
		fact.LocalQueue = localQueue(o)
	case *v1alpha1.QueuePolicy:
		fact.QueuePolicy, fact.DecodeError = queuePolicy(o)
	case *v1alpha1.Reservation:
		fact.Reservation, fact.DecodeError = reservationSpec(o)
	}
	return fact
}

// needsWorkload reports whether a job cannot start unless a Workload is built from it.
func needsWorkload(job *events.Job) bool {
	return job.Spec != nil && job.Suspended && job.Prebuilt == ""
}

func owner(o metav1.Object) *events.Owner {
	ref := metav1.GetControllerOfNoCopy(o)
	if ref == nil {
		return nil
	}
	return &events.Owner{Kind: jobs.KindOf(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)), UID: events.UID(ref.UID)}
}
