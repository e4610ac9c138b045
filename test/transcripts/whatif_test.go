package transcripts

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/whatif"
)

func (s *story) finishAfter(d time.Duration, job string) {
	s.stage.Pass(d)
	s.run(&datadriven.TestData{Cmd: "finish", CmdArgs: []datadriven.CmdArg{{Key: job}}})
	s.stage.Pass(time.Second)
}

// withPolicy returns the changes that put a QueuePolicy on the ClusterQueue q.
func (s *story) withPolicy(name, sections string) whatif.Changes {
	return s.with("QueuePolicy", name, "clusterQueues: [q], "+sections)
}

func (s *story) with(kind, name, spec string) whatif.Changes {
	text := fmt.Sprintf("{apiVersion: docket-queue.github.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec)
	set, err := manifests.Read([]string{"-"}, strings.NewReader(text), "")
	s.must(err)
	return whatif.Changes{Objects: set.Objects}
}

func (s *story) whatIf(c whatif.Changes) whatif.Report {
	s.Helper()
	report, err := replay.WhatIf(s.Context(), s.stage.Records(), c, func(int, int) {})
	s.must(err)
	return report
}

// slowAndQuick has two users run a job each, and then returns the time before their second jobs come.
// The slow user's comes first. It does not end them.
func (s *story) slowAndQuick() events.Time {
	s.apply("job slow-1 queue=q cpu=1 user=slow")
	s.finishAfter(20*time.Minute, "slow-1")
	s.apply("job quick-1 queue=q cpu=1 user=quick")
	s.finishAfter(time.Minute, "quick-1")
	s.stage.Pass(time.Minute)
	then := events.TimeOf(s.stage.Now())
	s.apply("job busy queue=q cpu=1 user=other")
	s.stage.Pass(time.Minute)
	s.apply("job slow-2 queue=q cpu=1 user=slow")
	s.stage.Pass(time.Minute)
	s.apply("job quick-2 queue=q cpu=1 user=quick")
	s.finishAfter(time.Minute, "busy")
	return then
}

func wantChanged(t *testing.T, r whatif.Report, sooner, later string) {
	t.Helper()
	if r.Sooner != 1 || r.Later != 1 || r.Jobs[0].Name != sooner || r.Jobs[1].Name != later ||
		!strings.HasPrefix(sooner, r.Jobs[0].User+"-") {
		t.Errorf("%s should start sooner and %s later, but got %+v", sooner, later, r.Jobs)
	}
}

func TestWhatIfBackfillKnowsTheUsersAndWhatWasLearned(t *testing.T) {
	s := gated(t, "", "cpu=1")
	then := s.slowAndQuick()
	s.finishAfter(20*time.Minute, "slow-2")
	s.finishAfter(time.Minute, "quick-2")
	changes := s.withPolicy("new", "backfill: {}")
	wantChanged(t, s.whatIf(changes), "quick-2", "slow-2")

	changes.Since = query.Moment{Time: then}
	report := s.whatIf(changes)
	wantChanged(t, report, "quick-2", "slow-2")
	if report.Workloads != 3 || report.From < then || report.Total.Before.Started != 3 || report.Total.Recorded.Started != 3 {
		t.Errorf("since %v: %+v", then, report)
	}
}

func TestWhatIfChangesAndRemovesARecordedPolicy(t *testing.T) {
	s := gated(t, "", "cpu=1")
	s.apply("policy old queues=q {backfill: {}}")
	s.slowAndQuick()
	s.finishAfter(time.Minute, "quick-2")
	s.finishAfter(20*time.Minute, "slow-2")
	for changes, want := range map[*whatif.Changes]string{
		new(s.withPolicy("old", "backfill: {}")):              "QueuePolicy old is as recorded",
		new(s.withPolicy("new", "backfill: {bookAfter: 0s}")): "Overruled: backfill by the older QueuePolicy old",
	} {
		if r := s.whatIf(*changes); r.Differs || !strings.Contains(strings.Join(r.Changes, "\n"), want) {
			t.Errorf("got %q and %+v, want %q", r.Changes, r.Jobs, want)
		}
	}
	wantChanged(t, s.whatIf(s.withPolicy("old", "runTime: {max: 48h}")), "slow-2", "quick-2")
	wantChanged(t, s.whatIf(whatif.Changes{Remove: []query.Ref{{Kind: events.KindQueuePolicy, Name: "old"}}}), "slow-2", "quick-2")
}

func TestWhatIfAddsChangesAndRemovesAReservation(t *testing.T) {
	s := gated(t, "", "cohort=lab cpu=2")
	s.stage.Pass(time.Second)
	begin := s.stage.Now().Truncate(time.Second)
	keep := func(name string, cpu int, until time.Duration) whatif.Changes {
		return s.with("Reservation", name, fmt.Sprintf("cohort: lab, flavor: any, resources: {cpu: %d}, start: %q, end: %q",
			cpu, begin.UTC().Format(time.RFC3339), begin.Add(until).UTC().Format(time.RFC3339)))
	}
	s.apply("reservation repair cohort=lab start=0s end=10m cpu=1")
	s.apply("job wide queue=q cpu=2")
	s.finishAfter(time.Hour, "wide")
	for name, c := range map[string]struct {
		changes whatif.Changes
		minutes float64
	}{
		"as recorded": {keep("repair", 1, 10*time.Minute), 10},
		"changed":     {keep("repair", 1, 5*time.Minute), 5},
		"added":       {keep("more", 1, 20*time.Minute), 20},
		"removed":     {whatif.Changes{Remove: []query.Ref{{Kind: events.KindReservation, Name: "repair"}}}, 0},
	} {
		r := s.whatIf(c.changes)
		if math.Round(r.Total.Before.LongestWaitSeconds/60) != 10 || math.Round(r.Total.After.LongestWaitSeconds/60) != c.minutes ||
			len(r.Changes) != 1 {
			t.Errorf("%s: got %q and %+v", name, r.Changes, r.Total)
		}
	}
	if r := s.whatIf(keep("huge", 3, time.Hour)); r.Differs || !strings.Contains(r.Changes[1], "Reservation huge is not in force") {
		t.Errorf("got %q and %+v", r.Changes, r.Total)
	}
}

func TestWhatIfKnowsAJobsDeadline(t *testing.T) {
	s := gated(t, "", "cpu=1")
	s.apply("job long queue=q cpu=1 deadline=7200")
	s.finishAfter(time.Minute, "long")
	if r := s.whatIf(s.withPolicy("p", "runTime: {max: 1h}")); r.Total.Before.Started != 1 || r.Total.After.NeverStarted != 1 {
		t.Errorf("got %+v", r.Total)
	}
}
