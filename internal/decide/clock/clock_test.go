package clock_test

import (
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/decide/clock"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/whatif"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

const (
	minute events.Duration = 60_000
	hour                   = 60 * minute
	limit                  = hour
)

// site is a scheduler and an ingest.
type site struct {
	*testing.T
	fold    *fold.Fold
	decider *decide.Decider
	anchor  clock.Anchor
	records []store.Record
	level   events.Format
	now     events.Time // the true time
	// own and cluster are how far the scheduler's and the API server's clocks are ahead.
	own, cluster events.Duration
	silent       bool // ingest does not vouch for now
}

func newSite(t *testing.T, level events.Format, own events.Duration) *site {
	s := &site{T: t, fold: fold.New(), level: level, now: logtest.Start, own: own}
	s.decider = decide.New(s.fold.State)
	s.observe(logtest.Opening("log", 8)...)
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) add(subject store.Subject, data []byte) store.Record {
	r := store.Record{Position: store.Position{Seq: uint64(len(s.records) + 1)}, Subject: subject, Data: data}
	s.records, s.level = append(s.records, r), max(s.level, events.FormatOf(data))
	return r
}

func (s *site) observe(facts ...events.Fact) {
	if len(facts) > 0 {
		s.must(s.fold.Take(s.add(store.Facts, events.EncodeFactsAt(s.level, facts))))
		s.must(s.fold.Cover(s.fold.At.Seq))
	}
	now, set, anchor := s.anchor.Next(s.fold.State, clock.Reading{Wall: s.now.Add(s.own), Uptime: events.Duration(s.now)})
	result := s.decider.CycleAt(now, set, s.fold.At.Seq)
	s.fold.TakeOwn(s.add(store.Cycles, events.EncodeCycle(&result.Cycle)).Position)
	s.anchor = anchor
	if !s.silent && result.Watermark != 0 && result.Watermark <= result.Cycle.Now {
		v := &events.Watermark{Time: result.Cycle.Now}
		if s.level > events.Format1 {
			v.Cluster = s.now.Add(s.cluster)
		}
		s.observe(events.Fact{Watermark: v})
	}
}

func (s *site) pass(d events.Duration) {
	s.now = s.now.Add(d)
	s.observe()
}

// failOver has a scheduler on another machine take over after some downtime.
func (s *site) failOver(down, own events.Duration) {
	s.anchor, s.own, s.decider = clock.Anchor{}, own, decide.New(s.fold.State)
	s.pass(down)
}

func (s *site) set(own, cluster events.Duration) {
	s.own, s.cluster = own, cluster
	s.observe()
}

// submit adds a bare Workload with a time limit.
func (s *site) submit(name string, status events.Status) *ledger.Workload {
	spec := logtest.Job(name, 1).Object.Job.Spec
	spec.MaxSeconds = int32(limit / 1000)
	o := &events.Object{
		Kind: events.KindWorkload, UID: events.UID(name), Namespace: logtest.Namespace, Name: name, Created: s.now.Add(s.cluster),
		Workload: &events.Workload{Spec: spec, Status: status},
	}
	s.observe(events.Fact{Object: o})
	return s.fold.State.Objects[o.UID].Bound
}

// expectLimit wants a Workload to be stopped at a true time, and the log to verify.
func (s *site) expectLimit(w *ledger.Workload, at events.Time) {
	s.Helper()
	s.pass(events.Duration(at-s.now) - minute)
	if !w.ShouldRun() {
		s.Fatalf("%s is stopped early", w.Name)
	}
	s.pass(2 * minute)
	if w.DeactivationCause() != events.ExecutionTimeExceeded {
		s.Fatalf("%s runs on, and its limit is %d ms away", w.Name, w.TimeLimit()-s.fold.State.Now)
	}
	for _, cold := range []bool{false, true} {
		_, err := replay.Verify(logtest.Each(s.records), replay.Options{Cold: cold})
		s.must(err)
	}
}

func TestALimitFiresAfterItsTrueTime(t *testing.T) {
	for name, set := range map[string]func(*site, events.Duration){
		"the clock is set":                 func(s *site, by events.Duration) { s.pass(5 * minute); s.set(by, 0) },
		"all clocks are set":               func(s *site, by events.Duration) { s.pass(5 * minute); s.set(by, by) },
		"all are set during a restart":     func(s *site, by events.Duration) { s.own, s.cluster = by, by; s.pass(5 * minute) },
		"only the API server's is set":     func(s *site, by events.Duration) { s.cluster = by; s.failOver(5*minute, 0) },
		"another machine's clock is wrong": func(s *site, by events.Duration) { s.failOver(5*minute, by) },
	} {
		for direction, by := range map[string]events.Duration{"ahead": 12 * hour, "behind": -12 * hour} {
			t.Run(name+"/"+direction, func(t *testing.T) {
				s := newSite(t, events.NewestFormat, 0)
				before, began := s.submit("before", events.Status{}), s.now
				set(s, by)
				during, middle := s.submit("during", events.Status{}), s.now
				s.pass(5 * minute)
				set(s, 0)
				s.expectLimit(before, began.Add(limit))
				s.expectLimit(during, middle.Add(limit))

				// The past is asked for by the clock as it is now.
				past := projections.NewAnswerer(t.Context(), logsource.Ended(logtest.Each(s.records)), nil)
				for at, want := range map[events.Time]int{began.Add(minute): 1, middle.Add(minute): 2} {
					got, err := query.Ask[query.Workloads](
						t.Context(),
						past,
						query.Everything,
						query.Request{Topic: query.AboutWorkloads, At: query.Moment{Time: at}},
					)
					s.must(err)
					if len(got.Items) != want {
						t.Errorf("%d ms in, there were %d Workloads, want %d", at-began, len(got.Items), want)
					}
				}
				report, err := replay.WhatIf(t.Context(), logtest.Each(s.records), whatif.Changes{}, func(int, int) {})
				s.must(err)
				if report.From < began.Add(-minute) || report.To > s.now.Add(minute) || report.Workloads != 2 {
					t.Errorf("what-if has %d Workloads, from %d to %d", report.Workloads, report.From-began, report.To-began)
				}
				bucket, err := query.Ask[query.Timeline](t.Context(), past, query.Everything, query.Request{Topic: query.AboutTimeline})
				s.must(err)
				if bucket.Times[0] < began.Add(-minute) || bucket.Times[len(bucket.Times)-1] > s.now.Add(minute) {
					t.Errorf("the timeline runs from %d to %d", bucket.Times[0]-began, bucket.Times[len(bucket.Times)-1]-began)
				}
			})
		}
	}
}

func TestALimitFiresWhileTheClockIsWrong(t *testing.T) {
	for _, level := range []events.Format{events.Format1, events.NewestFormat} {
		for _, by := range []events.Duration{12 * hour, -12 * hour} {
			s := newSite(t, level, 0)
			w, began := s.submit("w", events.Status{}), s.now
			s.set(by, 0)
			s.expectLimit(w, began.Add(limit))
			if by < 0 && s.level != level {
				t.Error("the format level rose, though no work was at risk")
			}
		}
	}
}

func TestAWrongClockThatLeadsOnlyUntilTheNextFailover(t *testing.T) {
	for _, by := range []events.Duration{12 * hour, -12 * hour} {
		s := newSite(t, events.NewestFormat, 0)
		w, began := s.submit("w", events.Status{}), s.now
		s.silent = true
		s.failOver(0, by)
		s.silent = false
		s.failOver(0, 0)
		s.expectLimit(w, began.Add(limit))
	}
}

func TestDowntimeCounts(t *testing.T) {
	s := newSite(t, events.NewestFormat, 0)
	w := s.submit("w", events.Status{})
	s.failOver(2*limit, 0)
	if !w.Inactive() {
		t.Error("it runs on")
	}
}

func TestALogThatBeganUnderAWrongClock(t *testing.T) {
	for _, level := range []events.Format{events.Format1, events.NewestFormat} {
		s := newSite(t, level, 12*hour)
		s.failOver(minute, 0)
		s.expectLimit(s.submit("w", events.Status{}), s.now.Add(limit))
	}
}

func TestAdoptedTimesAreMended(t *testing.T) {
	admitted := func(at events.Time) events.Status {
		mark := events.Condition{True: true, Reason: "Admitted", Since: at}
		return events.Status{Reserved: mark, Admitted: mark, Admission: &events.Admission{
			ClusterQueue: logtest.ClusterQueue, PodSets: []events.PodSetAssignment{{Name: "main", Count: 1}},
		}}
	}
	s := newSite(t, events.NewestFormat, 0)
	s.expectLimit(s.submit("in the future", admitted(s.now.Add(12*hour))), s.now.Add(limit))
	s = newSite(t, events.NewestFormat, 12*hour)
	s.expectLimit(s.submit("by a clock that is ahead", admitted(s.now.Add(-10*minute))), s.now.Add(limit-10*minute))
}
