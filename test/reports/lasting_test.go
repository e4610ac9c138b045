package reports

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/anonymize"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

// site is a log in NATS whose cycles come at any time, and a scheduler's Follower of it.
type site struct {
	*testing.T
	nc      *nats.Conn
	log     *logtest.Log
	level   events.Format
	fold    *fold.Fold
	decider *decide.Decider

	dataDir  string
	follower *projections.Follower
	stop     func()
}

func at(text string) events.Time {
	t, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return events.TimeOf(t)
}

func newSite(t *testing.T, level events.Format) *site {
	log, server := logtest.Embedded(t, t.TempDir())
	nc, err := server.Connect("test")
	must(t, err)
	s := &site{T: t, nc: nc, level: level, dataDir: t.TempDir(), stop: func() {}}
	s.begin(log, "2026-11-30 00:00")
	t.Cleanup(func() { s.stop() })
	return s
}

func (s *site) begin(log *logtest.Log, when string, more ...events.Fact) {
	s.log, s.fold = log, fold.New()
	s.decider = decide.New(s.fold.State)
	opening := logtest.Opening(log.ID().String(), 8)
	opening[1].Config.LabelsToCopy = []string{"project"}
	s.observe(when, append(opening, more...)...)
}

func (s *site) observe(when string, facts ...events.Fact) {
	for _, fact := range facts {
		if fact.Object != nil && fact.Object.Created == logtest.Start {
			fact.Object.Created = at(when)
		}
	}
	must(s, s.fold.Take(s.log.Put(store.Facts, events.EncodeFactsAt(s.level, facts))))
	must(s, s.fold.Cover(s.fold.At.Seq))
	cycle := s.decider.Cycle(at(when), s.fold.At.Seq).Cycle
	s.fold.TakeOwn(s.log.Put(store.Cycles, events.EncodeCycle(&cycle)).Position)
}

func (s *site) job(name, user string, gpus int64) events.Fact {
	job := logtest.Job(name, gpus)
	if s.level > events.Format1 {
		job.Object.Job.Spec.User, job.Object.Labels = user, []events.Label{{Key: "project", Value: "about-" + user}}
	}
	return job
}

// restart replaces the Follower. With losePebble, that is another replica's.
func (s *site) restart(losePebble bool) {
	s.stop()
	if losePebble {
		s.dataDir = s.TempDir()
	}
	cache, err := projections.OpenCache(s.dataDir)
	must(s, err)
	s.follower, err = projections.Resume(context.Background(), s.log.Log, cache, nil)
	must(s, err)
	s.stop = func() {
		s.stop = func() {}
		must(s, s.follower.Close())
		must(s, cache.Close())
	}
}

// stepWhile has the Follower reach the log's end, and then steps it while a task runs.
func (s *site) stepWhile(task func()) {
	for s.follower.Fold().At.Seq < s.fold.At.Seq {
		_, err := s.follower.Step(nil, nil)
		must(s, err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		task()
	}()
	for event := projections.Saved; event != projections.Woken; {
		var err error
		event, err = s.follower.Step(done, nil)
		must(s, err)
	}
}

func (s *site) snapshotAndTrim() {
	var err error
	s.stepWhile(func() { _, err = s.follower.PutSnapshot(s.Context()) })
	must(s, err)
	must(s, s.log.Trim(s.Context(), 0, 0))
}

// summary has each row's keys, hours and jobs, and then the notes.
func summary(ctx context.Context, a query.Answerer, v query.Viewer, asked query.ReportOptions) string {
	report, err := query.Ask[query.Report](ctx, a, v, query.Request{Topic: query.AboutReport, Report: asked})
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, row := range report.Rows {
		lines = append(lines, fmt.Sprintf("%s=%v/%d", strings.Join(row.Keys, ","), row.Hours, row.Jobs))
	}
	return strings.Join(append(lines, report.Notes...), " ")
}

func (s *site) want(asked query.ReportOptions, want string) {
	s.Helper()
	var live string
	s.stepWhile(func() { live = summary(s.Context(), s.follower.Answerer(nil), query.Everything, asked) })
	stored := summary(s.Context(), projections.NewAnswerer(s.Context(), logsource.Live{Log: s.log.Log}, nil), query.Everything, asked)
	if live != want || stored != want {
		s.Errorf("for %+v\nthe scheduler says %s\nits log says       %s\nwant               %s", asked, live, stored, want)
	}
}

func fileOf(t *testing.T, data []byte) query.Answerer {
	records := func(yield func(store.Record, error) bool) { store.ReadFile(bytes.NewReader(data))(yield) }
	return projections.NewAnswerer(t.Context(), logsource.Ended(iter.Seq2[store.Record, error](records)), nil)
}

func (s *site) export() []byte {
	var file bytes.Buffer
	_, err := store.Export(&file, projections.ForExport(s.Context(), logsource.Live{Log: s.log.Log}))
	must(s, err)
	return file.Bytes()
}

func december(zone string) query.ReportOptions {
	return query.ReportOptions{By: "user", Since: "2026-12-01", Until: "2027-01-01", TimeZone: zone}
}

// story has ann's job hold one GPU across December's beginning in UTC, and bob's two across its end.
func (s *site) story() {
	s.restart(true)
	s.observe("2026-11-30 12:00", s.job("early", "ann", 1))
	s.observe("2026-12-01 10:00", logtest.Succeeded(s.job("early", "ann", 1)))
	s.observe("2026-12-31 12:00", s.job("late", "bob", 2))
	s.snapshotAndTrim()
	s.observe("2027-01-01 12:00", logtest.Succeeded(s.job("late", "bob", 2)))
}

func TestDecemberOutlivesTheLog(t *testing.T) {
	s := newSite(t, events.NewestFormat)
	s.story()
	check := func() {
		t.Helper()
		s.want(december("UTC"), "ann=10/1 bob=24/1")
		s.want(december("Europe/Berlin"), "ann=11/1 bob=22/1")
		s.want(december("Asia/Kolkata"), "ann=15.5/1 bob=13/1")
	}
	check()
	for event := projections.Woken; event != projections.Saved; { // so that Pebble is ahead of the stored totals
		var err error
		event, err = s.follower.Step(nil, nil)
		must(t, err)
	}
	s.stop()
	must(t, os.Remove(filepath.Join(s.dataDir, "totals"))) // as after a crash
	s.restart(false)
	check()
	s.restart(false)
	check()
	s.restart(true)
	check()
	s.observe("2027-12-31 00:00")
	s.snapshotAndTrim()
	s.restart(true)
	check()
	s.want(query.ReportOptions{By: "label:project"}, "about-ann=22/1 about-bob=48/1")

	file := s.export()
	if got := summary(t.Context(), fileOf(t, file), query.Everything, december("Europe/Berlin")); got != "ann=11/1 bob=22/1" {
		t.Errorf("the export says %s", got)
	}
	var public bytes.Buffer
	_, _, err := anonymize.Export(t.Context(), &public, store.ReadFile(bytes.NewReader(file)), func(string, int64, int64) {})
	must(t, err)
	got := summary(t.Context(), fileOf(t, public.Bytes()), query.Everything, december("Europe/Berlin"))
	if !strings.Contains(got, "=11/1 ") || !strings.HasSuffix(got, "=22/1") {
		t.Errorf("the anonymized export says %s", got)
	}
	for record, err := range store.ReadFile(&public) {
		must(t, err)
		for _, name := range []string{"about-", "project", logtest.ClusterQueue, logtest.Flavor, "\x03bob", s.log.ID().String()} {
			if bytes.Contains(record.Data, []byte(name)) {
				t.Errorf("the anonymized export has %q", name)
			}
		}
	}

	s.observe("2028-03-01 00:00")
	s.snapshotAndTrim()
	s.want(december("UTC"), "The totals begin at 2027-01-16T00:00:00Z, which is later than was asked for.")
}

func TestALostDayIsReported(t *testing.T) {
	s := newSite(t, events.NewestFormat)
	s.story()
	s.snapshotAndTrim()
	lost := fmt.Sprint("-", at("2027-01-01 00:00")/events.Time(24*events.Hour))
	must(t, s.log.RemoveAttachments(t.Context(), func(name string) bool { return strings.HasSuffix(name, lost) || name == "totals" }))
	s.restart(true)
	s.want(december("UTC"), "ann=10/1 bob=0/1 The totals of 2026-12-31 in UTC are lost or damaged.")
}

// The bucket outlasts the stream. A job that the new log adopts is counted from where the old one had stopped.
func TestALostLogKeepsItsTotals(t *testing.T) {
	s := newSite(t, events.NewestFormat)
	s.story()
	old := s.fold.State
	s.observe("2027-01-02 00:00", s.job("known", "cy", 1))
	admission := *old.Workloads[old.LastID].Admission()
	s.observe("2027-01-02 05:00")
	s.snapshotAndTrim()
	s.stop()
	js, err := jetstream.New(s.nc)
	must(t, err)
	must(t, js.DeleteStream(t.Context(), "DOCKET"))
	started := func(name, user, when string) events.Fact {
		fact := s.job(name, user, 1)
		job := fact.Object.Job
		job.Suspended, job.Stamp = false, events.Stamp{Log: old.Log, Cycle: old.Cycle, Start: true}
		job.Start = &events.Start{Stamp: job.Stamp, Admission: admission, ReservedAt: at(when), AdmittedAt: at(when)}
		return fact
	}
	s.begin(logtest.On(t, s.nc), "2027-01-02 10:00", started("known", "cy", "2027-01-02 00:00"), started("new", "di", "2027-01-02 07:00"))
	s.restart(false)
	s.observe("2027-01-02 12:00")
	s.want(december("UTC"), "ann=10/1 bob=24/1")
	s.want(query.ReportOptions{By: "user", Since: "2027-01-02"}, "cy=12/1 di=5/1 The log is lost from 2027-01-02T05:00:00Z until "+
		"2027-01-02T10:00:00Z. Only the work that still ran at the end of that time is counted for it.")
}

func TestLevel1StaysReadable(t *testing.T) {
	s := newSite(t, events.Format1)
	s.story()
	s.want(query.ReportOptions{By: "namespace"}, "lab=70/2")
	file := s.export()
	for record, err := range store.ReadFile(bytes.NewReader(file)) {
		must(t, err)
		f := fold.New()
		if record.Subject == store.Snapshot {
			must(t, f.Take(record))
		}
		if events.FormatOf(record.Data) != events.Format1 || f.Attached != nil {
			t.Errorf("the first release cannot read record %d", record.Seq)
		}
	}
	got := summary(t.Context(), fileOf(t, file), query.Everything, query.ReportOptions{By: "namespace", Since: "2026-12-01"})
	if want := "lab=48/1 The totals begin at 2026-12-31T12:00:00Z, which is later than was asked for."; got != want {
		t.Errorf("the export says %s", got)
	}
}
