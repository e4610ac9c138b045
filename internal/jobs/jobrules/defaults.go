package jobrules

import (
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/jobs"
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
	DefaultPriorityClass, AdmissionGatedBy, ElasticJobs, NoTopology, NoReclaim, UpgradeStrategy bool
	DeploymentUID, OrderByShape                                                                 bool
	GroupResize                                                                                 bool
	Workloads                                                                                   validation.WorkloadGates
	Slices                                                                                      SliceRules
	// UserLabel, unless it is empty, names the user of work that a controller creates.
	UserLabel string
	// NoMultiKueue means that no new job is left to MultiKueue.
	NoMultiKueue bool
	// ExcludedPrefixes begin the names of the resources that need no quota.
	ExcludedPrefixes []string
	// AdmitsClaims means that work with resource claims can get quota under the configuration.
	AdmitsClaims bool
	// Format1 means that the log is at format level 1, so that the settings which need a later format have no effect.
	Format1 bool
}

// For returns the rules of a configuration.
func For(c *config.Configuration) Rules {
	return Rules{
		ManageJobsWithoutQueueName: c.ManageJobsWithoutQueueName,
		Kinds:                      knownKinds(c),
		DefaultPriorityClass:       c.Gate("WorkloadPriorityClassDefaulting"),
		AdmissionGatedBy:           c.Gate("AdmissionGatedBy"),
		ElasticJobs:                c.Gate(api.ElasticFeature),
		UpgradeStrategy:            c.Gate("RayServiceValidateUpgradeStrategy"),
		NoTopology:                 !c.Gate(api.TopologyFeature),
		Slices:                     sliceRules(c),
		NoMultiKueue:               !c.Gate("MultiKueue"),
		NoReclaim:                  !c.Gate("ReclaimablePods"),
		DeploymentUID:              c.Gate("DeploymentJobUIDLabel"),
		OrderByShape:               c.Gate("PodGroupSchedulingShapeOrdering"),
		GroupResize:                !c.Gate("LWSImmutableGroupSize"),
		Workloads: validation.WorkloadGates{
			PriorityBoost: c.Gate(api.PriorityBoostGate),
			BadMetadata:   !c.Gate("WorkloadValidationForPodSetMetadata"),
			Negative:      !c.Gate("WorkloadValidateResourcesAreNonNegative"),
		},
		AdmitsClaims:     c.AdmitsClaims(),
		UserLabel:        c.Integrations.UserLabel,
		ExcludedPrefixes: c.Resources.ExcludeResourcePrefixes,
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
	// QueuedAncestor answers as Rules.FindQueuedAncestor does.
	QueuedAncestor(obj *metav1.ObjectMeta) (types.UID, error)
	// OwnersQueue answers as Rules.FindOwnersQueue does.
	OwnersQueue(pod *metav1.ObjectMeta) (string, error)
	// Dispatches reports whether a LocalQueue of the job's namespace leads to a
	// ClusterQueue with a MultiKueue check.
	Dispatches(localQueue string) (bool, error)
}

// Defaults says what to change in a job that is being created.
type Defaults struct {
	// Queue and PriorityClass are the labels to add, unless empty.
	Queue, PriorityClass string
	Suspend              bool
	// Ancestor covers the job, which then gets none of the above.
	Ancestor types.UID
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
	switch ancestor, err := cluster.QueuedAncestor(job.ObjectMeta); {
	case ancestor != "":
		return Defaults{Ancestor: ancestor}, nil
	case err != nil && (d != Defaults{} || r.queued(job.ObjectMeta)): // any other job runs either way
		return Defaults{}, err
	}
	return d, nil
}

// dispatched reports whether MultiKueue is to run a job that has its defaults.
func dispatched(job *metav1.ObjectMeta, d Defaults, cluster Cluster) (bool, error) {
	if queue := job.Labels[api.QueueLabel]; queue != "" && d.Ancestor == "" {
		return cluster.Dispatches(queue)
	}
	return false, nil
}

// DefaultJob returns the patch for a new batch/v1 Job.
func (r Rules) DefaultJob(job *Job, cluster Cluster) (Patch, error) {
	d, err := r.Default(job.Meta(), cluster)
	if err != nil {
		return nil, err
	}
	var p Patch
	meta := p.edit("", &job.Metadata)
	meta.addLabels(d)
	meta.setAncestor(d.Ancestor)
	if d.Suspend {
		p.put("/spec/suspend", true)
	}
	// A later webhook may yet queue it, and a Job that is suspended and labelled looks as if it had its defaults.
	// This has the webhook called again. It leaves no trace, since the API server sets a new Job's generation to 1 anyway.
	if job.Spec.Suspend && d.Queue == "" && d.Ancestor == "" && !r.queued(&job.Metadata) && job.Metadata.Generation == 0 {
		p.put("/metadata/generation", 1)
	}
	// It is made from the head's template, whose place and quota have gone with the cluster's Workload.
	for i, gate := range slices.Backward(job.Spec.Template.Spec.SchedulingGates) {
		if (gate == jobs.TopologyGate || gate == jobs.ElasticGate) && jobs.CleansUpRedis(&job.Metadata) {
			p.remove("/spec/template/spec/schedulingGates/" + strconv.Itoa(i))
		}
	}
	r.gateJob(&p, job, d)
	if manager := job.Spec.ManagedBy; manager != "" && manager != batchv1.JobControllerName {
		return p, nil
	}
	away, err := dispatched(&job.Metadata, d, cluster)
	if away {
		p.put("/spec/managedBy", events.MultiKueueController)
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
