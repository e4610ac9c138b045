package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a real scheduler on a log that holds logtest's story.
type rig struct {
	*testing.T
	log *logtest.Log
	js  jetstream.JetStream
}

func start(t *testing.T, retention Retention) rig {
	t.Parallel()
	log, server := logtest.Embedded(t, t.TempDir())
	log.Story()
	nc, err := server.Connect("scheduler")
	check(t, err)
	js, err := jetstream.New(nc)
	check(t, err)
	ended, dir := make(chan error), t.TempDir()
	go func() {
		ended <- Run(t.Context(), service.NewProcess(slog.New(slog.DiscardHandler)).Service("scheduler"), nc, dir, retention)
	}()
	t.Cleanup(func() { check(t, <-ended) })
	return rig{t, log, js}
}

func (r rig) await(what string, done func(store.Usage) bool) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	for ; ; time.Sleep(50 * time.Millisecond) {
		u, err := r.log.Usage(ctx)
		if err != nil {
			r.Fatalf("never happened: %s: %v", what, err)
		}
		if done(u) {
			return
		}
	}
}

// wantStory checks that the log, trimmed or not, still gives the story's Workloads.
func (r rig) wantStory(workloads int) {
	r.Helper()
	count := func(s *projections.State) error { return fmt.Errorf("%d Workloads", len(s.Workloads(""))) }
	if got := projections.Follow(r.Context(), r.log.Log, r.TempDir(), count); got.Error() != fmt.Sprint(workloads, " Workloads") {
		r.Errorf("following the log gives: %v; want %d Workloads", got, workloads)
	}
	_, err := replay.Verify(r.log.Read(r.Context()), replay.Options{})
	check(r.T, err)
}

func TestOldRecordsGoAndALostSnapshotComesBack(t *testing.T) {
	r := start(t, Retention{Age: time.Second})
	r.await(
		"only each subject's last record is left",
		func(u store.Usage) bool { return u.Records == 2 && u.Snapshot > uint64(len(r.log.Records)) },
	)
	r.wantStory(4)

	check(t, r.js.DeleteStream(t.Context(), "OBJ_DOCKET_SNAPSHOTS"))
	r.await("there is a snapshot again", func(u store.Usage) bool { return u.Snapshot > 0 })
	r.wantStory(4)
}

func TestRestartsOfIngestDoNotSwellTheLog(t *testing.T) {
	const limit = 64 << 10
	r := start(t, Retention{Bytes: limit})
	var facts [][]byte
	for _, fact := range []events.Fact{
		{IngestStarted: &events.IngestStarted{Log: r.log.ID().String(), Kinds: []events.Kind{jobs.BatchJob}}},
		{List: &events.List{Kind: jobs.BatchJob, Begin: true}},
		logtest.Succeeded(logtest.Job("first", 4)), logtest.Job("second", 4), logtest.Job("third", 4), logtest.Job("giant", 16),
		{List: &events.List{Kind: jobs.BatchJob, End: true}},
	} {
		facts = append(facts, events.EncodeFact(&fact))
	}
	var last store.Record
	for written := 0; written < 5*limit; written += len(last.Data) {
		last = r.log.Put(store.Facts, events.JoinFacts(facts))
	}
	r.await("the log is within its limit", func(u store.Usage) bool { return u.Bytes <= limit && u.Head > last.Seq })
	r.wantStory(4)
}

func TestFullLogRecovers(t *testing.T) {
	const jobs = 150
	r := start(t, Retention{})
	r.await("the scheduler leads", func(u store.Usage) bool { return u.Head > uint64(len(r.log.Records)) })
	stream, err := r.js.Stream(t.Context(), "DOCKET")
	check(t, err)
	config := stream.CachedInfo().Config
	config.MaxBytes = 16 << 10
	_, err = r.js.UpdateStream(t.Context(), config)
	check(t, err)
	last, err := r.log.Last(t.Context(), store.Facts)
	check(t, err)
	for i := range jobs {
		job := logtest.Job(fmt.Sprint("job-", i), 1)
		r.await("the log takes a record", func(store.Usage) bool {
			at, err := r.log.Append(t.Context(), store.Facts, last, events.JoinFacts([][]byte{events.EncodeFact(&job)}))
			if errors.Is(err, store.ErrFull) {
				return false
			}
			check(t, err)
			last = at.Seq
			return true
		})
	}
	r.await("all the Jobs are queued", func(store.Usage) bool {
		state, err := projections.Read(r.log.Read(t.Context())) // trimming may overtake it
		return err == nil && len(state.Workloads("")) == 4+jobs
	})
}

func TestRetentionFlags(t *testing.T) {
	parse := func(args ...string) (h Retention, err error) {
		var cmd cobra.Command
		h.Register(&cmd)
		err = cmd.ParseFlags(args)
		return h, err
	}
	if got, err := parse("--keep-history=30d", "--keep-history-size=4Gi"); err != nil || got != (Retention{720 * time.Hour, 4 << 30}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{"--keep-history=0", "--keep-history=-1h", "--keep-history=1w", "--keep-history-size=500m", "--keep-history-size=1e30", "--keep-history-size=1GB"} {
		if _, err := parse(bad); err == nil || !strings.Contains(err.Error(), "such as") {
			t.Errorf("%s gives the error %v", bad, err)
		}
	}
}
