package jobrules

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
)

func TestAProlongedDeadlineIsWarnedOf(t *testing.T) {
	job := func(limit int32, deadline *int64) jobs.Job {
		j := &batchv1.Job{Spec: batchv1.JobSpec{ActiveDeadlineSeconds: deadline}}
		record := jobs.EncodeStart(&events.Start{Limit: events.TimeLimit{Seconds: limit, Deadline: true}})
		j.Annotations = map[string]string{jobs.RecordAnnotation: jobs.Key{}.Sign("", record)}
		return jobs.Of(j)
	}
	for name, c := range map[string]struct {
		limit    int32
		deadline *int64
		warned   bool
	}{
		"raised":         {60, new(int64(61)), true},
		"removed":        {60, nil, true},
		"lowered":        {60, new(int64(59)), false},
		"left alone":     {60, new(int64(60)), false},
		"with no policy": {0, new(int64(61)), false},
	} {
		if v := GuardDeadline(job(c.limit, c.deadline), job(c.limit, new(int64(60)))); (v.Warnings != nil) != c.warned {
			t.Errorf("%s: the warnings are %q", name, v.Warnings)
		}
	}
}
