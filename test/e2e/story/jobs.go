package story

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
)

// Template returns a pod template that requests one CPU.
func Template() corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{Name: "main", Image: "busybox", Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")},
		}}},
	}}
}

// NewJob returns a Job whose pods run side by side. It is not suspended, as
// that is the webhook's task.
func (s *Story) NewJob(name, queue string, pods int32) *batchv1.Job {
	job := &batchv1.Job{
		ObjectMeta: s.Meta(name),
		Spec:       batchv1.JobSpec{Parallelism: &pods, Completions: new(pods), BackoffLimit: new(int32(0)), Template: Template()},
	}
	job.Labels = map[string]string{api.QueueLabel: queue}
	return job
}

// Submit creates a NewJob, after the edits.
func (s *Story) Submit(name, queue string, pods int32, edits ...func(*batchv1.Job)) *batchv1.Job {
	s.Helper()
	job := s.NewJob(name, queue, pods)
	for _, edit := range edits {
		edit(job)
	}
	s.Create(job)
	return job
}

// Label is an edit for Submit.
func Label(key, value string) func(*batchv1.Job) {
	return func(job *batchv1.Job) { job.Labels[key] = value }
}

// Job reads a Job.
func (s *Story) Job(name string) *batchv1.Job {
	s.Helper()
	return get[batchv1.Job](s, s.Meta(name))
}

// Suspended reports whether a Job is.
func Suspended(job *batchv1.Job) bool { return job.Spec.Suspend != nil && *job.Spec.Suspend }

// Ended reports whether a Job has succeeded or failed.
func Ended(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
	})
}

// Pods returns the pods of a Job's name that run and are not being deleted.
func (s *Story) Pods(job string) []corev1.Pod {
	s.Helper()
	var pods corev1.PodList
	s.List(&pods, client.MatchingLabels{batchv1.JobNameLabel: job})
	return slices.DeleteFunc(
		pods.Items,
		func(p corev1.Pod) bool { return p.Status.Phase != corev1.PodRunning || p.DeletionTimestamp != nil },
	)
}

// Runs waits until each Job has all its pods running, and shows its admission.
func (s *Story) Runs(names ...string) {
	s.Helper()
	for _, name := range names {
		s.Eventually("Job "+name+" runs", func() error {
			job := s.Job(name)
			if Suspended(job) {
				return errors.New("it is suspended")
			}
			want := *job.Spec.Parallelism
			if job.Spec.Completions != nil {
				want = min(want, *job.Spec.Completions-job.Status.Succeeded)
			}
			return cmp.Or(Equal("the number of its active pods", job.Status.Active, want),
				Equal("the number of its running pods", len(s.Pods(name)), int(want)))
		})
		s.Shows(name, "Admitted=True")
	}
}

// Waits waits until a Job has no pods and no quota, and both its Workload and
// its Events give a reason with these words.
func (s *Story) Waits(name string, words ...string) {
	s.Helper()
	s.Shows(name, "QuotaReserved=False", words...)
	s.Held(name, words...)
}

// Held is Waits for a Job that may have no Workload, or an admitted one.
func (s *Story) Held(name string, words ...string) {
	s.Helper()
	s.Event(s.Job(name), "Waiting", words...)
	s.Eventually("Job "+name+" is suspended, with no pods", func() error {
		return cmp.Or(Want(Suspended(s.Job(name)), "it is not suspended"), Equal("the number of its pods", len(s.Pods(name)), 0))
	})
}

// EndPods gives some running pods their last phase.
func (s *Story) EndPods(pods []corev1.Pod, phase corev1.PodPhase) {
	s.Helper()
	for _, pod := range pods {
		s.PatchStatus(&pod, fmt.Sprintf(`{"status": {"phase": %q}}`, phase))
	}
}

// Succeed lets a running Job succeed, and waits until its Workload shows that.
func (s *Story) Succeed(name string) {
	s.Helper()
	s.Runs(name)
	s.EndPods(s.Pods(name), corev1.PodSucceeded)
	s.Shows(name, "Finished=True/Succeeded")
}
