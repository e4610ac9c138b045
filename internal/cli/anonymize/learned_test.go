package anonymize

import (
	"bytes"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/store"
)

// Only a snapshot knows that zebra's jobs are short. They go first, in the list too, and also under other names.
func TestLearnedRunTimes(t *testing.T) {
	job := func(name, user string, limit int32) events.Fact {
		job := logtest.Job(name, 8)
		job.Object.Job.Spec.User, job.Object.Job.Spec.MaxSeconds = user, limit
		return job
	}
	policy := &events.QueuePolicy{ClusterQueues: []string{logtest.ClusterQueue}, Backfill: &events.BackfillPolicy{}}
	log := logtest.New(t).Begin()
	log.Observe(events.Fact{Object: &events.Object{Kind: events.KindQueuePolicy, UID: "policy-uid", Name: "nightly", QueuePolicy: policy}})
	log.Observe(job("lesson", "zebra", 9000))
	log.Observe(logtest.Succeeded(job("lesson", "zebra", 9000)), job("running", "walrus", 60))
	cut := len(log.Records)
	log.Observe(job("older", "walrus", 3000), job("newer", "zebra", 9000))

	limitsInLine := func(records []store.Record) (limits []int32) {
		f := fold.New()
		for _, record := range records {
			must(0, f.Take(record))
		}
		reader := answer.Reader{State: f.State, At: query.Moment{Time: f.State.Now}, Viewer: query.Everything}
		for _, item := range must(reader.Workloads(query.Request{Pending: true})).Items {
			limits = append(limits, f.State.Named(item.Kind, item.Namespace, item.Name).Job.Spec.MaxSeconds)
		}
		return limits
	}
	original := trimmed(log.Records, cut)
	renamed := anonymized(t, original)
	for _, records := range [][]store.Record{original, renamed} {
		if got := limitsInLine(records); !slices.Equal(got, []int32{9000, 3000}) {
			t.Errorf("the jobs in line have the limits %v", got)
		}
	}
	if bytes.Contains(renamed[0].Data, []byte("zebra")) {
		t.Error("the snapshot keeps a user's name")
	}
}
