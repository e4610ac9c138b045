package jobrules

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
)

// DefaultName is the name of the LocalQueue, and of the WorkloadPriorityClass,
// that a job gets when it names none.
const DefaultName = "default"

// maxDepth bounds the walk through owners, which may form a cycle.
const maxDepth = 10

// Rules holds the settings that the rules depend on. They are for jobs of an
// enabled kind in a managed namespace; the caller shows them no others.
type Rules struct {
	ManageJobsWithoutQueueName bool
	// Feature gates.
	DefaultPriorityClass, AdmissionGatedBy, ElasticJobs bool
}

// For returns the rules of a configuration.
func For(c *config.Configuration) Rules {
	return Rules{
		ManageJobsWithoutQueueName: c.ManageJobsWithoutQueueName,
		DefaultPriorityClass:       c.Gate("WorkloadPriorityClassDefaulting"),
		AdmissionGatedBy:           c.Gate("AdmissionGatedBy"),
		ElasticJobs:                c.Gate("ElasticJobsViaWorkloadSlices"),
	}
}

// Cluster answers questions about a job's surroundings.
type Cluster interface {
	// HasDefaultQueue reports whether the job's namespace has a LocalQueue DefaultName.
	HasDefaultQueue() (bool, error)
	// HasDefaultPriorityClass reports whether a WorkloadPriorityClass DefaultName exists.
	HasDefaultPriorityClass() (bool, error)
	// Job returns the metadata of a batch/v1 Job in that namespace, or nil.
	Job(name string) (*metav1.ObjectMeta, error)
}

// Defaults says what to change in a job that is being created.
type Defaults struct {
	// Queue and PriorityClass are the labels to add, unless empty.
	Queue, PriorityClass string
	Suspend              bool
}

// Default returns the changes for a new job.
func (r Rules) Default(job Meta, cluster Cluster) (Defaults, error) {
	var d Defaults
	var err error
	if ownerJob(job.ObjectMeta) == nil {
		if d, err = r.defaultLabels(job, cluster); err != nil {
			return Defaults{}, err
		}
	}
	if job.Suspended || (d.Queue == "" && !r.queued(job.ObjectMeta)) {
		return d, nil
	}
	child, err := r.hasQueuedAncestor(job.ObjectMeta, cluster)
	d.Suspend = !child
	return d, err
}

func (r Rules) defaultLabels(job Meta, cluster Cluster) (Defaults, error) {
	var d Defaults
	if job.Labels[api.QueueLabel] == "" {
		if exists, err := cluster.HasDefaultQueue(); err != nil {
			return d, err
		} else if exists {
			d.Queue = DefaultName
		}
	}
	if r.DefaultPriorityClass && job.Labels[api.PriorityClassLabel] == "" {
		if exists, err := cluster.HasDefaultPriorityClass(); err != nil {
			return d, err
		} else if exists {
			d.PriorityClass = DefaultName
		}
	}
	return d, nil
}

func (r Rules) queued(job *metav1.ObjectMeta) bool {
	return r.ManageJobsWithoutQueueName || job.Labels[api.QueueLabel] != ""
}

// hasQueuedAncestor reports whether another job's Workload covers this one.
// A broken chain covers nothing: suspending too much is the safe mistake.
func (r Rules) hasQueuedAncestor(job *metav1.ObjectMeta, cluster Cluster) (bool, error) {
	for range maxDepth {
		ref := ownerJob(job)
		if ref == nil {
			break
		}
		owner, err := cluster.Job(ref.Name)
		if err != nil || owner == nil || owner.UID != ref.UID {
			return false, err
		}
		if r.queued(owner) {
			return true, nil
		}
		job = owner
	}
	return false, nil
}

// ownerJob returns the controller reference if it is to a batch/v1 Job. A
// CronJob is not queued itself, so its Jobs are top-level.
func ownerJob(job *metav1.ObjectMeta) *metav1.OwnerReference {
	if ref := metav1.GetControllerOfNoCopy(job); ref != nil && ref.APIVersion == "batch/v1" && ref.Kind == "Job" {
		return ref
	}
	return nil
}
