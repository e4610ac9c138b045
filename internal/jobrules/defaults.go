package jobrules

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
)

// DefaultName is the name of the LocalQueue, and of the WorkloadPriorityClass,
// that a job gets when it names none.
const DefaultName = "default"

// Rules holds the settings that the rules depend on. They are for jobs of an
// enabled kind in a managed namespace; the caller shows them no others.
type Rules struct {
	ManageJobsWithoutQueueName bool
	Kinds                      []Kind
	// Feature gates.
	DefaultPriorityClass, AdmissionGatedBy, ElasticJobs bool
}

// For returns the rules of a configuration.
func For(c *config.Configuration) Rules {
	return Rules{
		ManageJobsWithoutQueueName: c.ManageJobsWithoutQueueName,
		Kinds:                      knownKinds(c),
		DefaultPriorityClass:       c.Gate("WorkloadPriorityClassDefaulting"),
		AdmissionGatedBy:           c.Gate("AdmissionGatedBy"),
		ElasticJobs:                c.Gate("ElasticJobsViaWorkloadSlices"),
	}
}

// Queues answers the one question that validation has.
type Queues interface {
	// HasDefaultQueue reports whether the job's namespace has a LocalQueue DefaultName.
	HasDefaultQueue() (bool, error)
}

// Cluster answers questions about a job's surroundings.
type Cluster interface {
	Queues
	// HasDefaultPriorityClass reports whether a WorkloadPriorityClass DefaultName exists.
	HasDefaultPriorityClass() (bool, error)
	// HasQueuedAncestor answers as Rules.FindQueuedAncestor does.
	HasQueuedAncestor(obj *metav1.ObjectMeta) (bool, error)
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
	if owner, _ := r.controller(job.ObjectMeta); !owner.Enabled {
		if d, err = r.defaultLabels(job, cluster); err != nil {
			return Defaults{}, err
		}
	}
	d.Suspend = !job.Suspended && (d.Queue != "" || r.queued(job.ObjectMeta))
	if d == (Defaults{}) {
		return d, nil
	}
	if child, err := cluster.HasQueuedAncestor(job.ObjectMeta); child || err != nil {
		return Defaults{}, err
	}
	return d, nil
}

// DefaultJob returns the patch for a new batch/v1 Job.
func (r Rules) DefaultJob(job Meta, cluster Cluster) (Patch, error) {
	var p Patch
	d, err := r.Default(job, cluster)
	p.edit("", job.ObjectMeta).addLabels(d)
	if d.Suspend {
		p.put("/spec/suspend", true)
	}
	return p, err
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
