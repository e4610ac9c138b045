package e2e

import (
	"cmp"
	"testing"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// The story's own Docket stands for Kueue. The observer knows it only by the Workloads' statuses.
func TestObserverExplainsAnotherManagerAndKeepsThatAfterASwitch(t *testing.T) {
	s := story.Alone(t, story.Options{})
	s.Queue("q", 2, preemptsLower)
	s.Create(&v1beta2.WorkloadPriorityClass{ObjectMeta: s.GlobalMeta("high"), Value: 100})
	s.Submit("sweep", "q", 2)
	s.Runs("sweep")

	observer := s.OtherDocket()
	observer.Ingest.Args = []string{
		"run", "--observe", "--kubeconfig", s.Kubeconfig(), "--data-dir", observer.DataDir, "--http-addr", observer.Ingest.HTTP,
	}
	s.Must(observer.Start())
	says := func(command, job string, words ...string) {
		s.Helper()
		s.Eventually("the running observer's "+command+" has the words", func() error {
			r := story.Run(t, "docket", command, "job/"+job, "-n", s.Namespace, "--data-dir", observer.DataDir)
			return cmp.Or(story.Equal("the error", r.Stderr, ""), story.Contains(r.Stdout, words...))
		})
	}
	s.Submit("urgent", "q", 2, story.Label(api.PriorityClassLabel, s.Global("high")))
	s.Runs("urgent")
	says("history", "sweep", "Evicted", "urgent", "Quota released")
	says("explain", "sweep", "insufficient unused quota", "urgent")
	if lines := observer.Ingest.Logged("an observer sends no"); lines != nil {
		t.Errorf("the observer has tried to write: %q", lines)
	}

	s.Docket.Kill()
	observer.Kill()
	s.Docket.DataDir, s.Docket.Ingest.Args = observer.DataDir, append(s.Docket.Ingest.Args, "--data-dir", observer.DataDir)
	s.Must(s.Docket.Start())
	s.Succeed("urgent")
	s.Runs("sweep")
	says("history", "sweep", "Evicted", "urgent", "Kueue has run the cluster", "Quota reserved")
}

func TestObserverRefusesTheFlagsOfWebhooks(t *testing.T) {
	story.Parallel(t)
	for _, flag := range []string{"--install", "--webhook-addr=127.0.0.1:1", "--max-waiting=1"} {
		expectRefusal(t, "docket", []string{"run", "--observe", flag}, "observe")
	}
}
