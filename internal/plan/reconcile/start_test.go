package reconcile_test

import (
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/reconcile"
	"github.com/docket-queue/docket/test/plantest"
)

// Each case changes a live object after the log has admitted the job, and before the log sees the change.
func TestMayStart(t *testing.T) {
	job := func(edit func(*batchv1.Job)) func(*plantest.Cluster) {
		return func(c *plantest.Cluster) { plantest.Edit(c, jobs.BatchJob, edit) }
	}
	workload := func(edit func(*v1beta2.Workload)) func(*plantest.Cluster) {
		return func(c *plantest.Cluster) { plantest.Edit(c, events.KindWorkload, edit) }
	}
	for _, test := range []struct {
		rule   string
		change func(*plantest.Cluster)
		want   bool
	}{
		{"an admitted job starts", func(*plantest.Cluster) {}, true},
		{"a job that has grown does not", job(func(j *batchv1.Job) { j.Spec.Parallelism = new(int32(2)) }), false},
		{"a job that has changed its queue does not", job(func(j *batchv1.Job) { j.Labels[api.QueueLabel] = "other" }), false},
		{"the job of a deactivated Workload does not", workload(func(w *v1beta2.Workload) { w.Spec.Active = new(false) }), false},
		{"the job of a deleted Workload does not", func(c *plantest.Cluster) { c.Delete(events.KindWorkload) }, false},
		{"a deleted job does not", func(c *plantest.Cluster) { c.Delete(jobs.BatchJob) }, false},
	} {
		t.Run(test.rule, func(t *testing.T) {
			c := plantest.New(t)
			c.Create(jobs.BatchJob, plantest.Job(1))
			c.Sync()
			c.Send("create the job's Workload")
			c.Sync()
			test.change(c)
			w := c.Workload()
			if _, may := c.Planner.NewWorkload(w, c.Planner.LiveJob(w.Job)).MayStart(true); may != test.want {
				t.Errorf("MayStart is %v", may)
			}
		})
	}
}

func TestBlockage(t *testing.T) {
	start := &apiwrite.Write{Doing: "start the job", IfUndone: "the job stays suspended"}
	for _, test := range []struct {
		rule          string
		write         *apiwrite.Write
		failure       *apiwrite.Failure
		reason, words string
	}{
		{"no write blocks nothing", nil, nil, "", ""},
		{"a write that has not failed is only outstanding", start, nil, "", ""},
		{"a refusal is quoted", start, &apiwrite.Failure{Message: "denied"}, "Refused", "cannot start the job, and keeps trying: denied"},
		{"an undone write says what stays", start, &apiwrite.Failure{Undone: true}, "Undone", "but the job stays suspended"},
		{"or else that it has no effect", &apiwrite.Write{}, &apiwrite.Failure{Undone: true}, "Undone", "but it has no effect"},
	} {
		env := reconcile.Env{Failure: func(events.UID, *apiwrite.Write) *apiwrite.Failure { return test.failure }}
		got := env.Blockage("job", test.write)
		if got.Outstanding != (test.write != nil) || got.Reason != test.reason || !strings.Contains(got.Message, test.words) {
			t.Errorf("%s: got %+v", test.rule, got)
		}
	}
}
