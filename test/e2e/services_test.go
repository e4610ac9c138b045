package e2e

import (
	"cmp"
	"testing"

	"github.com/docket-queue/docket/test/e2e/story"
)

func expectHealthy(s *story.Story) {
	s.Helper()
	d := s.Docket
	for metric, p := range map[string]*story.Process{
		"docket_ingest_facts_total":        d.Ingest,
		"docket_scheduler_decisions_total": d.Scheduler,
		"docket_actuator_writes_total":     d.Actuator,
	} {
		_, healthy := p.Get("/healthz")
		_, ready := p.Get("/readyz")
		count, err := p.Metric(metric)
		s.Must(cmp.Or(healthy, ready, err, story.Want(count > 0, "%s is %v", metric, count)))
	}
}

// stopCleanly also requires that stopping is no cause for complaint.
func stopCleanly(s *story.Story, p *story.Process) {
	s.Helper()
	complaints := func() []string { return append(p.Logged("level=WARN"), p.Logged("level=ERROR")...) }
	before := len(complaints())
	s.Must(p.Stop())
	s.Must(story.Want(len(complaints()) == before, "%s complained as it stopped: %q", p.Program, complaints()))
}

func TestRunServesAndStops(t *testing.T) {
	s := story.Alone(t, story.Options{})
	fullQueue(s)
	expectHealthy(s)

	stopCleanly(s, s.Docket.Ingest)
	s.Must(story.Contains(s.ReadLog("replay"), "admit", s.Namespace+"/first"))
	// An outage blocks only the work that Docket would have queued.
	s.Must(story.Want(s.Client.Create(s.Context(), s.NewJob("queued", "q", 1)) != nil, "a Job got past the webhook"))
	plain := s.NewJob("plain", "", 1)
	plain.Labels = nil
	s.Create(plain)

	s.Must(s.Docket.Start())
	s.Succeed("first")
	s.Runs("second")
}

func TestServicesServeAndStop(t *testing.T) {
	s := story.Alone(t, story.Options{Split: true})
	d := s.Docket
	fullQueue(s)
	expectHealthy(s)
	for _, p := range []*story.Process{d.Actuator, d.Scheduler, d.Ingest} {
		stopCleanly(s, p)
	}

	// Without NATS, ingest says so once and still takes Jobs.
	d.NATS.Kill()
	s.Must(d.Ingest.Start())
	s.Must(story.Want(story.Suspended(s.Submit("third", "q", 1)), "the webhook did not suspend the Job"))
	said := func() int { return len(d.Ingest.Logged("cannot connect to NATS", d.NATSURL)) }
	s.Eventually("ingest names the missing server", func() error { return story.Want(said() > 0, "it has not") })

	s.Must(d.Start())
	s.Succeed("first")
	s.Runs("second", "third")
	s.Must(story.Equal("the number of times that ingest said so", said(), 1))

	// Nor does a stop wait for NATS.
	d.NATS.Kill()
	for _, p := range []*story.Process{d.Actuator, d.Scheduler, d.Ingest} {
		s.Must(p.Stop())
	}
	s.Must(d.Start())
}
