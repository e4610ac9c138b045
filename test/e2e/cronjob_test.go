package e2e

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/test/e2e/story"
)

func TestCronJobsJobQueues(t *testing.T) {
	s := story.Shared(t)
	fullQueue(s)
	template := s.NewJob("", "q", 1)
	cron := &batchv1.CronJob{ObjectMeta: s.Meta("yearly"), Spec: batchv1.CronJobSpec{
		Schedule: "@yearly", ConcurrencyPolicy: batchv1.ForbidConcurrent,
		JobTemplate: batchv1.JobTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: template.Labels}, Spec: template.Spec},
	}}
	s.Create(cron)
	// A missed run is made up at once, which saves waiting for the next minute.
	s.PatchStatus(cron, `{"status": {"lastScheduleTime": "`+time.Now().AddDate(-2, 0, 0).Format(time.RFC3339)+`"}}`)

	var name string
	s.Eventually("the CronJob makes a Job", func() error {
		var jobs batchv1.JobList
		s.List(&jobs)
		for _, job := range jobs.Items {
			if metav1.IsControlledBy(&job, cron) {
				name = job.Name
			}
		}
		return story.Want(name != "", "it owns none")
	})
	s.Waits(name, "insufficient unused quota")
	s.Succeed("first")
	s.Runs(name)

	w := s.Workload(name)
	s.Delete(cron)
	s.Gone(w)
	s.Uses("q", 1)
}
