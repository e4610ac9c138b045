package projections

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

// replayed answers as from a file.
func replayed(tb testing.TB, records []store.Record) *answerer {
	return newAnswerer(tb.Context(), logsource.Ended(logtest.Each(records)), nil)
}

// followed answers as a scheduler does: from its state, and from an index in Pebble.
func followed(tb testing.TB, records []store.Record) *answerer {
	index, err := history.Open(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = index.Close() })
	f := fold.New()
	recorder := history.NewRecorder(f, index, "")
	if err := f.TakeAll(logtest.Each(records)); err != nil {
		tb.Fatal(err)
	}
	if err := recorder.Flush(); err != nil {
		tb.Fatal(err)
	}
	a := newAnswerer(tb.Context(), &counting{Log: logsource.Ended(logtest.Each(records))}, nil)
	a.index = index
	a.present = func(_ context.Context, use func(*fold.Fold)) error {
		use(f)
		return nil
	}
	return a
}

func TestSearchFindsLiveAndDeletedJobs(t *testing.T) {
	log := logtest.New(t).Begin()
	old := logtest.Job("pretrain", 1)
	bare := events.Fact{Object: &events.Object{
		Kind: events.KindWorkload, UID: "bare", Namespace: logtest.Namespace, Name: "restraint",
		Workload: &events.Workload{Spec: old.Object.Job.Spec},
	}}
	log.Observe(old, bare)
	log.Observe(events.Fact{Deleted: &events.Deleted{UID: old.Object.UID}}, events.Fact{Deleted: &events.Deleted{UID: "bare"}})
	log.Observe(logtest.Job("train", 16), logtest.Job("train-2", 16), logtest.Job("other", 16))
	const all = "train NeverFits, pretrain Deleted, restraint Deleted, train-2 NeverFits"
	for name, a := range map[string]*answerer{"file": replayed(t, log.Records), "scheduler": followed(t, log.Records)} {
		for _, c := range []struct {
			query.Request
			want string
		}{
			{query.Request{Match: "TRAIN"}, all},
			{query.Request{Match: " la/Train "}, all},
			{query.Request{Match: "train", Offset: 1, Limit: 2}, "pretrain Deleted, restraint Deleted"},
			{query.Request{Match: "train", Offset: 9}, ""},
			{query.Request{Match: "job/train"}, "train NeverFits, pretrain Deleted, train-2 NeverFits"},
			{query.Request{Match: "lab/jobs/n-2"}, "train-2 NeverFits"},
			{query.Request{Match: "job-other"}, "other NeverFits"},
			{query.Request{Match: "wl/oth"}, "other NeverFits"},
			{query.Request{Match: "job"}, ""},
			{query.Request{Match: "rayjob/train"}, ""},
			{query.Request{Match: "job/train", At: query.Moment{Time: logtest.Start + 1000}}, "train Absent, pretrain Starting, train-2 Absent"},
		} {
			c.Topic = query.AboutSearch
			var got []string
			for _, item := range ask[query.Workloads](t, a, c.Request).Items {
				got = append(got, fmt.Sprint(item.Name, " ", item.Status))
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("from a %s, %+v finds %v", name, c.Request, got)
			}
		}
		for _, topic := range []query.Topic{query.AboutSearch, query.AboutWorkloads} {
			stranger := query.Viewer{Namespaces: []string{"other"}}
			got, err := query.Ask[query.Workloads](t.Context(), a, stranger, query.Request{Topic: topic, Match: "train"})
			if err != nil || len(got.Items)+got.Total+got.Hidden > 0 {
				t.Errorf("from a %s, %s confirms a stranger's guess: %+v, %v", name, topic, got, err)
			}
		}
	}
}

func TestPreemptionsAgreeWithTheLog(t *testing.T) {
	file, _ := week(t, 3000)
	var cycles []uint64
	for record, err := range ended(file) {
		must(t, err)
		if record.Subject == store.Cycles {
			cycle, _ := events.DecodeCycle(record.Data) // the answers would fail too
			for _, d := range cycle.Decisions {
				if d.Evict != nil && d.Evict.Reason == events.EvictedPreempted {
					cycles = append(cycles, record.Seq)
				}
			}
		}
	}
	if len(cycles) < 2 {
		t.Fatalf("the week has %d preemptions", len(cycles))
	}
	a := NewAnswerer(t.Context(), logsource.Ended(ended(file)), nil)
	for _, at := range []uint64{cycles[len(cycles)/2], 0, cycles[0], 0} { // going back and forth counts none twice
		var got []uint64
		for _, p := range slices.Backward(ask[query.Preemptions](t, a,
			query.Request{Topic: query.AboutPreemptions, At: query.Moment{Sequence: at}}).Items) {
			got = append(got, p.Sequence)
		}
		if want := slices.DeleteFunc(slices.Clone(cycles), func(seq uint64) bool { return at != 0 && seq > at }); !slices.Equal(got, want) {
			t.Errorf("up to record %d it lists %d of %d", at, len(got), len(want))
		}
	}
	marked := 0
	for _, n := range ask[query.Timeline](t, a, query.Request{Topic: query.AboutTimeline}).Preemptions {
		marked += n
	}
	if marked != len(cycles) {
		t.Errorf("the timeline marks %d of %d", marked, len(cycles))
	}
	var text strings.Builder
	err := a.Answer(t.Context(), query.Viewer{Namespaces: []string{"other"}}, query.Request{Topic: query.AboutPreemptions}, &text)
	if err != nil || strings.Contains(text.String(), "train-") || !strings.Contains(text.String(), "clusterQueue") {
		t.Errorf("a stranger is told %.300s, %v", text.String(), err)
	}
}

func TestWhoLends(t *testing.T) {
	member := func(name, cohort string, gpus int64, lendingLimit *int64) events.Fact {
		f := logtest.Queue(gpus, "")
		f.Object.Name, f.Object.UID, f.Object.ClusterQueue.Cohort = name, events.UID(name), cohort
		f.Object.ClusterQueue.Groups[0].Flavors[0].Quotas[0].LendingLimit = lendingLimit
		return f
	}
	cohort := func(name, parent string, gpus int64) events.Fact {
		return events.Fact{Object: &events.Object{Kind: events.KindCohort, UID: events.UID(name), Name: name,
			Cohort: &events.Cohort{Parent: parent, Groups: logtest.Queue(gpus, "").Object.ClusterQueue.Groups}}}
	}
	borrower := logtest.Queue(8, "")
	borrower.Object.ClusterQueue.Cohort = "lab"
	for gpus, want := range map[int64]string{
		8:  "",
		9:  "a lends 1",
		14: "lab shares 1, a lends 4, b lends 1",
		27: "far lends 5, lab shares 2, a lends 9, b lends 3, c lends 5",
	} {
		log := logtest.New(t)
		log.Observe(append(logtest.Opening(log.ID().String(), 8), borrower, cohort("lab", "all", 2), cohort("far", "all", 0),
			member("a", "lab", 9, nil), member("b", "lab", 50, new(int64(3))), member("c", "far", 10, nil))...)
		log.Observe(logtest.Job("train", gpus))
		queues := ask[query.Queues](t, replayed(t, log.Records), query.Request{Topic: query.AboutQueues})
		var got []string
		note := func(name string, q query.Quota) {
			if !q.Lent.IsZero() {
				got = append(got, name+" lends "+q.Lent.String())
			}
			if !q.Shared.IsZero() {
				got = append(got, name+" shares "+q.Shared.String())
			}
			if holds := name == "all" || name == "lab" || name == logtest.ClusterQueue; holds != (q.Idle.Value() == gpus) {
				t.Errorf("with a job of %d that has not started, %s has %s idle", gpus, name, &q.Idle)
			}
		}
		for _, c := range queues.Cohorts {
			note(c.Name, c.Quotas[0])
		}
		for _, q := range queues.ClusterQueues {
			note(q.Name, q.Quotas[0])
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("for a job of %d, %v", gpus, got)
		}
	}
}

func processTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkDashboard asks a scheduler with 100,000 waiting all that each view of the page asks. The first
// question about the charts reads the whole log, and has a result of its own.
func BenchmarkDashboard(b *testing.B) {
	const waiting, running, pageSize = 100_000, 10_000, 20
	for _, queues := range []int{1, 1000} {
		c := newCluster(queues, int64(running*15/4/queues))
		for c.jobs < running+waiting {
			facts := make([]events.Fact, 1000)
			for i := range facts {
				facts[i] = c.job(1)
			}
			c.observe(facts...)
			c.until(c.now + 1000)
		}
		records, perQueue := c.records, waiting/queues
		a := followed(b, records)
		scope := func(queue, match string, offset int) []query.Request {
			list := query.Request{Topic: query.AboutWorkloads, ClusterQueue: queue, Match: match, Limit: pageSize}
			line := list
			line.Pending, line.Offset = true, offset
			all := []query.Request{
				{Topic: query.AboutQueues}, line, {Topic: query.AboutTimeline, ClusterQueue: queue},
				{Topic: query.AboutPreemptions, ClusterQueue: queue, Match: match, Limit: pageSize},
			}
			for _, list.Stage = range []query.Stage{query.StageHolding, query.StageOutside, query.StageEnded} {
				all = append(all, list)
			}
			return all
		}
		job := query.Request{Topic: query.AboutExplanation, Namespace: logtest.Namespace, Name: "train-60000"}
		life := job
		life.Topic = query.AboutHistory
		search := func(text string) []query.Request {
			return append(scope("", "", 0), query.Request{Topic: query.AboutSearch, Match: text, Limit: pageSize})
		}
		past := scope("q0", "", 0)
		past = slices.Delete(past, 2, 3) // the page keeps its charts
		for i := range past {
			past[i].At.Time = c.now - 2000
		}
		for _, view := range []struct {
			name      string
			questions []query.Request
			cold      bool
		}{
			{"first-charts", []query.Request{{Topic: query.AboutTimeline}}, true},
			{"cluster", scope("", "", 0), false},
			{"cohort", []query.Request{
				{Topic: query.AboutQueues}, {Topic: query.AboutTimeline, Cohort: "c0"}, {Topic: query.AboutPreemptions, Cohort: "c0", Limit: pageSize},
			}, false},
			{"queue", scope("q0", "", 0), false},
			{"late-page", scope("q0", "", perQueue/2), false},
			{"filter", scope("", "Job/N-7", 0), false},
			{"job", append(scope("q0", "", 0), job, life), false},
			{"search-few", search("N-777"), false},
			{"search-all", search("train"), false},
			{"step-back", past, true},
			{"in-the-past", past, false},
		} {
			b.Run(fmt.Sprintf("queues=%d/%s", queues, view.name), func(b *testing.B) {
				show := func(questions []query.Request) {
					for _, q := range questions {
						if err := a.Answer(b.Context(), query.Everything, q, io.Discard); err != nil {
							b.Fatal(err)
						}
					}
				}
				var spent time.Duration
				for b.Loop() {
					b.StopTimer()
					switch {
					case view.name == "first-charts":
						a.forget()
					case view.cold:
						show([]query.Request{{Topic: query.AboutTimeline}})
					default:
						show(view.questions)
					}
					runtime.GC()
					b.StartTimer()
					began := processTime()
					show(view.questions)
					spent += processTime() - began
				}
				b.ReportMetric(spent.Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}
