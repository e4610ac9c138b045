package totals

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

var record = flag.Bool("record", false, "write testdata anew, which must never be done for a released version")

var monday = events.TimeOf(time.Date(2026, 12, 7, 0, 0, 0, 0, time.UTC))

func hour(n int) events.Time { return monday.Add(events.Duration(n) * events.Hour) }

func gpus(n int64) shape {
	return shapeOf(amount{quota.FlavorResource{Flavor: "a100", Resource: "gpu"}, n})
}

func begun() *Book {
	b := New()
	b.first, b.began, b.through = monday, monday, monday
	return b
}

func (b *Book) ran(o owner, s shape, from, to events.Time) {
	b.days.addHolding(&o, s, weightsOf[running], from, to)
	b.days.addMark(&o, s, from, mark{kind: waited, length: 1000 * events.Second})
	b.days.addMark(&o, s, to, mark{kind: ranFirst, length: to.Sub(from)})
}

func (b *Book) endDay() {
	b.seal(dayOf(b.through) + 1)
	b.through = (dayOf(b.through) + 1).start()
}

func report(t *testing.T, b *Book, v query.Viewer, o query.ReportOptions) *query.Report {
	t.Helper()
	r, err := b.View(nil, 0, false).Report(v, query.Request{Report: o}, func(string) ([]byte, error) { return nil, nil })
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// lab has a cohort in which vision borrows 4 GPUs for 2 hours. Speech lends 3 times as much as ads, which has a lending limit.
func lab() *Book {
	b := begun()
	b.nodes[nodeName{name: "lab"}] = openQuota{since: monday}
	b.nodes[nodeName{"vision", true}] = openQuota{nodeQuota: nodeQuota{"lab", gpus(4), ""}, since: monday}
	b.nodes[nodeName{"speech", true}] = openQuota{nodeQuota: nodeQuota{"lab", gpus(6), ""}, since: monday}
	b.nodes[nodeName{"ads", true}] = openQuota{nodeQuota: nodeQuota{"lab", gpus(10), gpus(2)}, since: monday}
	ann, bob := owner{"lab", "vision", "north", "main", "ann", "team=red"}, owner{"lab", "vision", "south", "main", "bob", ""}
	b.ran(ann, gpus(4), hour(1), hour(2))
	b.ran(ann, gpus(2), hour(3), hour(5))
	b.ran(bob, gpus(6), hour(3), hour(5))
	b.days.addMark(&bob, gpus(6), hour(5), mark{kind: preempted, length: 2 * events.Hour})
	b.endDay()
	run := runs{runSince: hour(24), runShape: gpus(1)}
	b.meters[7] = &meter{name: "job", owner: bob, holding: idle, shape: gpus(1), since: hour(24), runs: run}
	b.through = hour(25)
	return b
}

func csvOf(t *testing.T, r *query.Report) string {
	var text strings.Builder
	if err := r.WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	_, rows, _ := strings.Cut(text.String(), "\n")
	return strings.ReplaceAll(rows, ",,2026-12-07T00:00:00.000Z,2026-12-08T01:00:00.000Z", "")
}

const labByQueue = `ads,gpu,0,0,2,0,0,250,0,0,0,,,
speech,gpu,0,0,6,0,0,150,0,0,0,,,
vision,gpu,21,8,0,12,1,100,0.21,4,0,1000,1000,1000
`

func TestBorrowingAndLending(t *testing.T) {
	for by, want := range map[string]string{
		"clusterqueue": labByQueue,
		"user":         "ann,gpu,8,2,,0,0,500,0.016,2,0,1000,1000,1000\nbob,gpu,13,6,,12,1,500,0.026,2,0,1000,1000,1000\n",
	} {
		if got := csvOf(t, report(t, lab(), query.Everything, query.ReportOptions{By: by})); got != want {
			t.Errorf("by %s:\n%swant:\n%s", by, got, want)
		}
	}
}

// From what ann's jobs have borrowed, or what anybody has lent, she could work out what bob holds.
func TestOtherNamespacesLeaveNoTrace(t *testing.T) {
	ann := query.Viewer{Namespaces: []string{"north"}}
	for by, want := range map[string]string{
		"":             "gpu,8,,,0,0,500,0.016,2,0,1000,1000,1000\n",
		"clusterqueue": "vision,gpu,8,,,0,0,100,0.08,2,0,1000,1000,1000\n",
		"user":         "ann,gpu,8,,,0,0,500,0.016,2,0,1000,1000,1000\n",
	} {
		if got := csvOf(t, report(t, lab(), ann, query.ReportOptions{By: by})); got != want {
			t.Errorf("by %q:\n%swant:\n%s", by, got, want)
		}
	}
	_, err := lab().View(nil, 0, false).Report(ann, query.Request{Namespace: "south"}, nil)
	if refusal, ok := errors.AsType[*query.Error](err); !ok || refusal.Code != 403 {
		t.Errorf("asking about another namespace gave %v", err)
	}
}

func TestBadQuestions(t *testing.T) {
	for want, o := range map[string]query.ReportOptions{
		`by "team"`: {By: "team"}, `by "label:"`: {By: "label:"}, "twice": {By: "user,User"}, "no time zone": {TimeZone: "Mars/Olympus"},
		"since is": {Since: "yesterday"}, "is empty": {Since: "2026-12-07", Until: "2026-12-07"}, "no format": {Format: "xls"},
	} {
		_, err := lab().View(nil, 0, false).Report(query.Everything, query.Request{Report: o}, nil)
		if refusal, ok := errors.AsType[*query.Error](err); !ok || refusal.Code != 400 || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", o, err)
		}
	}
}

// busyDay has jobs that each have a label's value and a size of their own. It returns their hours and number from a time on.
func busyDay(b *Book, jobs int, since events.Time) (hours float64, count int64) {
	chance := rand.New(rand.NewPCG(1, 2))
	for i := range jobs {
		from := monday + events.Time(int64(i)*int64(23*events.Hour)/int64(jobs))
		to, size := from+events.Time(chance.Int64N(int64(events.Hour))), 1+chance.Int64N(5000)
		b.ran(owner{"", "q", "ns", "main", "ann", fmt.Sprintf("run=%d,team=t%d", i, i%3)}, gpus(size), from, to)
		if to > since {
			hours, count = hours+float64(size)*float64(to-max(from, since))/float64(events.Hour), count+1
		}
		if d := b.days[dayOf(monday)]; d.tooLarge() {
			b.days[d.number] = d.shrunk(floorToGrain(from.Sub(monday)) - grain)
		}
	}
	b.endDay()
	return hours, count
}

func TestABusyDayIsBoundedAndExactByQuarterHours(t *testing.T) {
	b, midnightInKolkata := begun(), hour(18).Add(30*events.Minute)
	hours, jobs := busyDay(b, 150_000, midnightInKolkata)
	if size := len(b.volumes[0].Data); size > 1<<20 {
		t.Errorf("the day takes %d bytes", size)
	}
	for since, moved := range map[string]bool{"2026-12-08": false, "2026-12-08 00:07": true} {
		r := report(t, b, query.Everything, query.ReportOptions{Since: since, TimeZone: "Asia/Kolkata"})
		row, notes := r.Rows[0], strings.Join(r.Notes, " ")
		if math.Abs(row.Hours-hours) > 1e-3 || row.Jobs != jobs || *row.MedianWaitSeconds < 970 || *row.MedianWaitSeconds > 1000 {
			t.Errorf("got %v hours of %d jobs that waited %d s, want %v of %d", row.Hours, row.Jobs, *row.MedianWaitSeconds, hours, jobs)
		}
		if r.Since != midnightInKolkata || strings.Contains(notes, "from 2026-12-08T00:00:00+05:30") != moved {
			t.Errorf("since %s gave %v, and the notes: %s", since, r.Since.Std(), notes)
		}
	}
	teams := report(t, b, query.Everything, query.ReportOptions{By: "label:team"}).Rows
	if len(teams) != 3 || teams[0].Jobs != 50_000 {
		t.Errorf("one label's many values have cost another its own: %+v", teams)
	}
	runs := report(t, b, query.Everything, query.ReportOptions{By: "label:run"})
	if len(runs.Rows) > maxValues+1 || runs.Rows[0].Keys[0] != other || !strings.Contains(strings.Join(runs.Notes, " "), other) {
		t.Errorf("%d values are kept, with the notes %q", len(runs.Rows), runs.Notes)
	}
}

const storedV1 = "testdata/totals-v1"

func TestVersion1StaysReadable(t *testing.T) {
	if *record {
		if err := os.WriteFile(storedV1, lab().Encode(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(storedV1)
	if err != nil {
		t.Fatal(err)
	}
	b, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	if got := csvOf(t, report(t, b, query.Everything, query.ReportOptions{By: "clusterqueue"})); got != labByQueue {
		t.Errorf("it gives:\n%s", got)
	}
	data[0]++
	if _, err := Decode(data); !errors.Is(err, ErrNewerFormat) {
		t.Errorf("a later version gave %v", err)
	}
}

// A file may come from anywhere.
func TestDamagedDaysGiveAReportOrAnError(t *testing.T) {
	for i := range lab().volumes[0].Data {
		for _, flip := range []byte{1, 0x80, 0xff} {
			b := lab()
			b.volumes[0].Data = slices.Clone(b.volumes[0].Data)
			b.volumes[0].Data[i] ^= flip
			r, err := b.View(nil, 0, false).Report(query.Everything, query.Request{Report: query.ReportOptions{By: "day,cohort"}}, nil)
			if err == nil {
				_, err = json.Marshal(r)
			}
			if err != nil && !errors.Is(err, ErrNewerFormat) {
				t.Errorf("with byte %d changed: %v", i, err)
			}
		}
	}
}
