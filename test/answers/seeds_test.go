package answers

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/whatif"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim"
)

// The simulator's logs have every kind of job, checks, workers and faults.
func eachLog(t *testing.T, check func(t *testing.T, log []store.Record)) {
	for seed := range *seeds {
		result := sim.Run(seed, nil)
		must(t, result.Err)
		var file bytes.Buffer
		must(t, result.Export(&file))
		check(t, read(t, &file))
		if t.Failed() {
			t.Fatalf("that was seed %d", seed)
		}
	}
}

func read(t *testing.T, file io.Reader) (log []store.Record) {
	for record, err := range store.ReadFile(file) {
		must(t, err)
		log = append(log, record)
	}
	return log
}

func over(t *testing.T, log []store.Record) query.Answerer {
	return projections.NewAnswerer(t.Context(), logsource.Ended(logtest.Each(log)), nil)
}

func raw(t *testing.T, a query.Answerer, v query.Viewer, q query.Request) string {
	t.Helper()
	var out strings.Builder
	if err := a.Answer(t.Context(), v, q, &out); err != nil {
		t.Fatalf("%+v: %v", q, err)
	}
	return out.String()
}

func ask[T any](t *testing.T, a query.Answerer, v query.Viewer, q query.Request) (answer T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(raw(t, a, v, q)), &answer))
	return answer
}

// moments returns some of a log's cycles, out of order.
func moments(log []store.Record) (some []query.Moment) {
	cycles := slices.DeleteFunc(slices.Clone(log), func(r store.Record) bool { return r.Subject != store.Cycles })
	for _, tenths := range []int{6, 2, 4} {
		some = append(some, query.Moment{Sequence: cycles[len(cycles)*tenths/10].Seq})
	}
	return some
}

func about(topic query.Topic, ref query.Ref, at query.Moment) query.Request {
	return query.Request{Topic: topic, Namespace: ref.Namespace, Kind: string(ref.Kind), Name: ref.Name, At: at}
}

func TestAnswersAboutThePast(t *testing.T) {
	red, redacted := query.Viewer{Namespaces: []string{"red"}}, 0
	eachLog(t, func(t *testing.T, log []store.Record) {
		a := over(t, log)
		seen := raw(t, a, red, query.Request{Topic: query.AboutDecisions}) + raw(t, a, red, query.Request{Topic: query.AboutNamespaces})
		for _, at := range moments(log) {
			// The past is what a log that ended then would have said.
			then := over(t, log[:at.Sequence])
			for _, topic := range []query.Topic{query.AboutWorkloads, query.AboutQueues} {
				if diff := cmp.Diff(
					raw(t, then, query.Everything, query.Request{Topic: topic}),
					raw(t, a, query.Everything, query.Request{Topic: topic, At: at}),
				); diff != "" {
					t.Errorf("%s at %s: %s", topic, &at, diff)
				}
				seen += raw(t, a, red, query.Request{Topic: topic, At: at})
			}
			all := ask[query.Workloads](t, a, query.Everything, query.Request{Topic: query.AboutWorkloads, At: at})
			own := ask[query.Workloads](t, a, red, query.Request{Topic: query.AboutWorkloads, At: at})
			if own.Total+own.Hidden != len(all.Items) {
				t.Errorf("at %s red sees %d and %d hidden, of %d", &at, own.Total, own.Hidden, len(all.Items))
			}
			for _, item := range own.Items[:min(len(own.Items), 3)] {
				seen += checkExplanation(t, a, red, item, at)
			}
		}
		if i := strings.Index(seen, "blue"); i >= 0 {
			t.Errorf("red was told of blue: %s", seen[max(i-300, 0):min(i+100, len(seen))])
		}
		redacted += strings.Count(seen, "a Workload of ClusterQueue")
	})
	if redacted == 0 {
		t.Error("no preemption crossed namespaces")
	}
}

func checkExplanation(t *testing.T, a query.Answerer, v query.Viewer, item query.Workload, at query.Moment) (seen string) {
	var out strings.Builder
	err := a.Answer(t.Context(), v, about(query.AboutExplanation, item.Ref, at), &out)
	if refusal, ok := errors.AsType[*query.Error](err); ok && refusal.Code == http.StatusNotFound && item.Kind == events.KindWorkload {
		return "" // neither its job nor its object exists
	}
	must(t, err)
	var e query.Explanation
	must(t, json.Unmarshal([]byte(out.String()), &e))
	grows := item.Quota != nil && e.InLine > 0 // the explanation's place is then that of the growth
	if e.Workload.Workload == item.Workload && (e.Status != item.Status || (!grows && !cmp.Equal(e.Position, item.Position))) {
		t.Errorf("%s at %s is listed as %s, %v, and explained as %s, %v", item.Ref, &at, item.Status, item.Position, e.Status, e.Position)
	}
	return out.String() + raw(t, a, v, about(query.AboutHistory, item.Ref, query.Moment{}))
}

// The scheduler lends its own state to questions.
func TestAskingChangesNothing(t *testing.T) {
	suggestions := 0
	eachLog(t, func(t *testing.T, log []store.Record) {
		f := fold.New()
		for _, record := range log[:moments(log)[0].Sequence] {
			must(t, f.Take(record))
		}
		before, err := f.Snapshot()
		must(t, err)
		r := answer.Reader{State: f.State, At: query.Moment{Time: f.State.Now}, Viewer: query.Everything}
		listed, err := r.Workloads(query.Request{})
		must(t, err)
		for _, item := range listed.Items {
			e, _ := r.Explain(about(query.AboutExplanation, item.Ref, query.Moment{}))
			suggestions += len(e.Suggestions)
		}
		after, err := f.Snapshot()
		must(t, err)
		if !bytes.Equal(before.Data, after.Data) {
			t.Error("the state has changed")
		}
	})
	if suggestions == 0 {
		t.Error("nothing was tried")
	}
}

// unedited returns the queues and flavors that have one version in a log.
func unedited(t *testing.T, log []store.Record) (objects []*events.Object) {
	versions := map[query.Ref][]*events.Object{}
	for _, record := range log {
		if record.Subject != store.Facts {
			continue
		}
		facts, err := events.DecodeFacts(record.Data)
		must(t, err)
		for _, f := range facts {
			if o := f.Object; o != nil && f.Cluster == "" && (o.ClusterQueue != nil || o.Flavor != nil || o.Cohort != nil) && !o.Deleting {
				ref := query.Ref{Kind: o.Kind, Name: o.Name}
				versions[ref] = append(versions[ref], o)
			}
		}
	}
	for _, list := range versions {
		if !slices.ContainsFunc(list, func(o *events.Object) bool { return !cmp.Equal(o, list[0]) }) {
			objects = append(objects, list[0])
		}
	}
	return objects
}

func TestNoChangeMakesNoDifference(t *testing.T) {
	started, given := 0, 0
	eachLog(t, func(t *testing.T, log []store.Record) {
		objects := unedited(t, log)
		report, err := replay.WhatIf(t.Context(), logtest.Each(log), whatif.Changes{Objects: objects}, func(int, int) {})
		must(t, err)
		given += len(objects)
		if report.Differs {
			t.Errorf("it differs: %+v", report)
		}
		for _, q := range report.ClusterQueues {
			started += q.After.Started
		}
	})
	if started == 0 || given == 0 {
		t.Errorf("%d started under %d objects", started, given)
	}
}
