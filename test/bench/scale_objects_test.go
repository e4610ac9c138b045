//go:build linux

package bench

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/observe"
)

// site is a made-up cluster. Each process makes the same objects from it.
// Queues are in cohorts of ten, and each cohort has a namespace.
type site struct {
	Size, Queues int
	// Running is how many Workloads each queue has quota for.
	Running int
	// Jobs makes the work Jobs, each with its Workload, and not bare Workloads.
	Jobs bool
	// Distinct gives each its own arguments. Otherwise a queue has four templates.
	Distinct bool
	Created  time.Time
}

const gpu corev1.ResourceName = "nvidia.com/gpu"

var siteConfig = &events.Config{Kinds: []events.Kind{jobs.BatchJob}}

func uidOf(kind events.Kind, name string) types.UID {
	sum := sha256.Sum256([]byte(string(kind) + "/" + name))
	return types.UID(uuid.UUID(sum[:16]).String())
}

func (s *site) meta(kind events.Kind, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:         namespace,
		Name:              name,
		UID:               uidOf(kind, name),
		ResourceVersion:   "1",
		Generation:        1,
		CreationTimestamp: metav1.NewTime(s.Created),
	}
}

func teamOf(queue int) string { return "team-" + strconv.Itoa(queue/10) }

// setting returns all but the work.
func (s *site) setting() (all []observe.Seen) {
	add := func(kind events.Kind, o metav1.Object) { all = append(all, observe.Seen{Kind: kind, Object: o}) }
	add(events.KindResourceFlavor, &v1beta2.ResourceFlavor{ObjectMeta: s.meta(events.KindResourceFlavor, "", "a100")})
	for q := range s.Queues {
		name := "queue-" + strconv.Itoa(q)
		if q%10 == 0 {
			add(events.KindNamespace, &corev1.Namespace{ObjectMeta: s.meta(events.KindNamespace, "", teamOf(q))})
		}
		add(
			events.KindClusterQueue,
			&v1beta2.ClusterQueue{ObjectMeta: s.meta(events.KindClusterQueue, "", name), Spec: v1beta2.ClusterQueueSpec{
				CohortName: teamOf(q), NamespaceSelector: &metav1.LabelSelector{}, QueueingStrategy: v1beta2.BestEffortFIFO,
				ResourceGroups: []v1beta2.ResourceGroup{{
					CoveredResources: []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, gpu},
					Flavors: []v1beta2.FlavorQuotas{{Name: "a100", Resources: []v1beta2.ResourceQuota{
						{Name: corev1.ResourceCPU, NominalQuota: resource.MustParse("1M")},
						{Name: corev1.ResourceMemory, NominalQuota: resource.MustParse("1Pi")},
						{Name: gpu, NominalQuota: *resource.NewQuantity(int64(s.Running), resource.DecimalSI)},
					}}},
				}},
			}},
		)
		add(
			events.KindLocalQueue,
			&v1beta2.LocalQueue{
				ObjectMeta: s.meta(events.KindLocalQueue, teamOf(q), name),
				Spec:       v1beta2.LocalQueueSpec{ClusterQueue: name},
			},
		)
	}
	return all
}

func (s *site) template(i int) corev1.PodTemplateSpec {
	shape, seed := int64(i/s.Queues%4+1), 0
	if s.Distinct {
		seed = i
	}
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{
			Name: "trainer", Image: "example.com/research/trainer:v2.14.1", Command: []string{"python", "-m", "trainer.main"},
			Args: []string{"--config=/etc/trainer/config.yaml", "--seed=" + strconv.Itoa(seed)},
			Env:  []corev1.EnvVar{{Name: "DATASET", Value: "/data/corpus"}, {Name: "LOG_LEVEL", Value: "info"}},
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
				corev1.ResourceCPU:    *resource.NewQuantity(shape, resource.DecimalSI),
				corev1.ResourceMemory: *resource.NewQuantity(shape<<32, resource.BinarySI),
				gpu:                   *resource.NewQuantity(1, resource.DecimalSI),
			}},
		}},
	}}
}

// work returns the Job or the bare Workload that arrives in place i.
func (s *site) work(i int) observe.Seen {
	team, queue, name := teamOf(i%s.Queues), "queue-"+strconv.Itoa(i%s.Queues), fmt.Sprintf("train-%07d", i)
	if !s.Jobs {
		return observe.Seen{Kind: events.KindWorkload, Object: &v1beta2.Workload{
			ObjectMeta: s.meta(events.KindWorkload, team, name),
			Spec: v1beta2.WorkloadSpec{
				QueueName: queue,
				Priority:  new(int32(0)),
				Active:    new(true),
				PodSets:   []v1beta2.PodSet{{Name: "main", Count: 1, Template: s.template(i)}},
			},
		}}
	}
	job := &batchv1.Job{
		ObjectMeta: s.meta(jobs.BatchJob, team, name),
		Spec:       batchv1.JobSpec{Suspend: new(true), Parallelism: new(int32(1)), Completions: new(int32(1)), Template: s.template(i)},
	}
	uid := string(job.UID)
	job.Labels = map[string]string{api.QueueLabel: queue}
	job.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{batchv1.ControllerUidLabel: uid}}
	job.Spec.Template.Labels = map[string]string{
		batchv1.ControllerUidLabel: uid,
		"controller-uid":           uid,
		batchv1.JobNameLabel:       name,
		"job-name":                 name,
	}
	return observe.Seen{Kind: jobs.BatchJob, Object: job}
}

// workloadOf returns, for its fact, the Workload that the actuator creates for a Job.
func (s *site) workloadOf(i int) observe.Seen {
	job := jobs.Of(s.work(i).Object)
	w := &v1beta2.Workload{
		ObjectMeta: s.meta(events.KindWorkload, job.GetNamespace(), jobs.WorkloadName(job, false)),
		Spec:       v1beta2.WorkloadSpec{QueueName: job.GetLabels()[api.QueueLabel], PodSets: job.PodSets()},
	}
	w.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, job.GVK())}
	return observe.Seen{Kind: events.KindWorkload, Object: w}
}
