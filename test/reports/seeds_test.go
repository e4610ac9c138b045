// Package reports holds the totals to a naive recount, and to what a log goes through.
package reports

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/totals"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim"
)

var (
	seeds = flag.Uint64("seeds", 30, "how many of the simulator's logs to recount")
	first = flag.Uint64("first", 0, "the first seed")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Lord Howe moves its clocks by half an hour, and Santiago at midnight.
var zones = []string{"UTC", "Europe/Berlin", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"}

var groupings = []string{"", "clusterqueue", "cohort,flavor", "user", "namespace,localqueue,flavor", "day,clusterqueue", "user,day"}

// The simulator's logs have evictions, resizes, workers, wrong clocks, and logs that were lost or cut short. Most are
// stretched here from minutes to weeks around changes of daylight saving.
func TestTotalsEqualARecount(t *testing.T) {
	seen := map[string]bool{}
	for seed := *first; seed < *first+*seeds; seed++ {
		chance := rand.New(rand.NewPCG(seed, 19))
		log := simulated(t, seed)
		if seed%4 != 0 {
			starts := []time.Time{time.Date(2026, 3, 27, 5, 0, 0, 0, time.UTC), time.Date(2026, 9, 4, 5, 0, 0, 0, time.UTC)}
			log = stretched(t, log, events.TimeOf(starts[seed%2]), 2000)
		}
		want := recountOf(t, log)
		report := countedWithFailovers(t, log, chance)
		whole := report(query.ReportOptions{})
		for i := range 8 {
			asked := query.ReportOptions{By: groupings[chance.IntN(len(groupings))], TimeZone: zones[chance.IntN(len(zones))]}
			if length := int64(whole.Until - whole.Since); i > 1 && length > 0 {
				asked.Since, asked.Until = somePeriod(chance, whole.Since, length, asked.TimeZone)
			}
			for _, problem := range differences(t, report(asked), asked, want, seen) {
				t.Errorf("seed %d, %+v: %s", seed, asked, problem)
			}
		}
	}
	for _, figure := range []string{"hours", "borrowed", "lent", "preempted", "idle", "waits", "waiting"} {
		if !seen[figure] && *seeds >= 30 {
			t.Errorf("no seed had any %s", figure)
		}
	}
}

func simulated(t *testing.T, seed uint64) (log []store.Record) {
	var file bytes.Buffer
	must(t, sim.Run(seed, nil).Export(&file))
	for record, err := range store.ReadFile(&file) {
		must(t, err)
		log = append(log, record)
	}
	return log
}

func somePeriod(chance *rand.Rand, start events.Time, length int64, zoneName string) (since, until string) {
	zone, _ := time.LoadLocation(zoneName)
	from := start + events.Time(chance.Int64N(length)/2)
	to := from + 1 + events.Time(chance.Int64N(length))
	if to.Sub(from) > 72*events.Hour && chance.IntN(2) == 0 {
		return from.Std().In(zone).Format(time.DateOnly), to.Std().In(zone).Format(time.DateOnly)
	}
	return from.Std().Format(time.RFC3339Nano), to.Std().Format(time.RFC3339Nano)
}

// stretched returns a log that begins at another time, and in which all takes so many times as long.
func stretched(t *testing.T, log []store.Record, start events.Time, times int64) []store.Record {
	origin := events.TimeOf(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	// A clock that is wrong by days stays so, or its times would be out of all range.
	scale := func(d int64) int64 {
		near := min(max(d, -int64(2*events.Hour)), int64(2*events.Hour))
		return near*times + d - near
	}
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		switch {
		case v.Type() == reflect.TypeFor[events.Time]() && v.Int() != 0:
			v.SetInt(int64(start) + scale(v.Int()-int64(origin)))
		case v.Type() == reflect.TypeFor[events.Duration]():
			v.SetInt(scale(v.Int()))
		case v.Kind() == reflect.Pointer && !v.IsNil():
			walk(v.Elem())
		case v.Kind() == reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case v.Kind() == reflect.Struct:
			for _, field := range v.Fields() {
				walk(field)
			}
		}
	}
	result := slices.Clone(log)
	for i, record := range result {
		if record.Subject == store.Facts {
			facts, err := events.DecodeFacts(record.Data)
			must(t, err)
			walk(reflect.ValueOf(facts))
			result[i].Data = events.EncodeFactsAt(events.FormatOf(record.Data), facts)
			continue
		}
		cycle, err := events.DecodeCycle(record.Data)
		must(t, err)
		if c := cycle.Clock; c != nil && max(c.Step, -c.Step, c.Gap, -c.Gap, c.Excess, -c.Excess, c.Skew, -c.Skew) > events.Hour {
			return log
		}
		walk(reflect.ValueOf(&cycle))
		result[i].Data = events.EncodeCycle(&cycle)
	}
	return result
}

// countedWithFailovers now and then goes on from nothing but a snapshot and the stored totals, as after a trim.
func countedWithFailovers(t *testing.T, log []store.Record, chance *rand.Rand) func(query.ReportOptions) *query.Report {
	f, book, volumes := fold.New(), totals.New(), map[string][]byte{}
	for _, record := range log {
		must(t, f.Take(record))
		switch {
		case record.Subject != store.Cycles:
			continue
		case book.Empty():
			book.Restart(f.State, "log")
		default:
			book.EndCycle(f.State)
		}
		if chance.IntN(30) > 0 {
			continue
		}
		for _, v := range book.Unstored() {
			volumes[v.Name] = v.Data
			book.Stored(v.Name)
		}
		snapshot, err := f.Snapshot()
		must(t, err)
		f = fold.New()
		must(t, f.Take(snapshot))
		book, err = totals.Decode(book.Encode())
		must(t, err)
		if !book.IsAt(f.State) {
			t.Fatal("the stored totals are not those of the snapshot")
		}
		book.Follow(f.State)
	}
	return func(asked query.ReportOptions) *query.Report {
		report, err := book.View(f.State, f.State.Now, true).Report(
			query.Everything, query.Request{Report: asked}, func(name string) ([]byte, error) { return volumes[name], nil })
		must(t, err)
		return report
	}
}

func differences(t *testing.T, got *query.Report, asked query.ReportOptions, r *recount, seen map[string]bool) (problems []string) {
	zone, err := asked.Zone()
	must(t, err)
	end := r.now.Add(r.stepped)
	since, until, err := asked.Period(end.Std())
	must(t, err)
	if until == 0 || until > end {
		until = end + 1
	}
	if since > got.Since || got.Until != min(until, end) || (since != 0 && since < got.Since && len(got.Notes) == 0) {
		problems = append(problems, fmt.Sprintf("the bounds are %v and %v, with the notes %q", got.Since.Std(), got.Until.Std(), got.Notes))
	}
	want := r.lines(got.By, got.Since, until, zone)
	var borrowed, lent float64
	rows := map[string]query.ReportRow{}
	for _, row := range got.Rows {
		key := strings.Join(append(row.Keys, row.Resource), ",")
		rows[key] = row
		if want[key] == nil {
			want[key] = &line{}
		}
		if row.LentHours != nil {
			borrowed, lent = borrowed+*row.BorrowedHours, lent+*row.LentHours
		}
	}
	if math.Abs(borrowed-lent) > 1e-3 {
		problems = append(problems, fmt.Sprintf("%v hours are borrowed, and %v lent", borrowed, lent))
	}
	for key, l := range want {
		for _, problem := range l.differences(rows[key], key[strings.LastIndex(key, ",")+1:], !r.clockWasWrong, seen) {
			problems = append(problems, key+": "+problem)
		}
	}
	slices.Sort(problems)
	return problems[:min(len(problems), 3)]
}

func (l *line) differences(row query.ReportRow, resource string, withWaits bool, seen map[string]bool) (problems []string) {
	compare := func(name string, got *float64, sum float64) {
		want := quota.Units(resource, sum) / float64(events.Hour)
		if quota.InBytes(resource) {
			want /= 1 << 30
		}
		seen[name] = seen[name] || (got != nil && want > 0)
		if got != nil && math.Abs(*got-want) > 2e-6+want*1e-9 { // that is 7 ms of one core
			problems = append(problems, fmt.Sprintf("%s is %v, and not %v", name, *got, want))
		}
	}
	compare("hours", &row.Hours, l.hours)
	compare("idle", &row.IdleHours, l.idle)
	compare("preempted", &row.PreemptedHours, l.preempted)
	compare("borrowed", row.BorrowedHours, l.borrowed)
	compare("lent", row.LentHours, l.lent)
	if row.Jobs != int64(len(l.jobs)) {
		problems = append(problems, fmt.Sprintf("it has %d jobs, and not %d", row.Jobs, len(l.jobs)))
	}
	if !withWaits {
		return problems
	}
	got, want := []int64{row.Waiting}, []int64{l.waiting}
	if row.MedianWaitSeconds != nil {
		got = append(got, *row.MedianWaitSeconds, *row.P95WaitSeconds, *row.LongestWaitSeconds)
	}
	if n := len(l.waits); n > 0 {
		slices.Sort(l.waits)
		want = append(want, l.waits[(n+1)/2-1], l.waits[(n*95+99)/100-1], l.waits[n-1])
	}
	seen["waits"], seen["waiting"] = seen["waits"] || len(l.waits) > 0, seen["waiting"] || l.waiting > 0
	if !slices.Equal(got, want) {
		problems = append(problems, fmt.Sprintf("waiting, median, p95 and longest are %v, and not %v", got, want))
	}
	return problems
}
