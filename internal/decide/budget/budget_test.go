package budget_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/stored"
	"github.com/docket-queue/docket/internal/observe"
)

// cluster has one queue, and remembers what that held when. Its true time is what a right clock shows.
type cluster struct {
	*testing.T
	state   *ledger.State
	decider *decide.Decider
	now     events.Time
	// ahead is how wrong the scheduler's clock is.
	ahead    events.Duration
	wake     events.Time
	readings int
	held     []change
}

type change struct {
	at   events.Time
	gpus *big.Int
}

func newCluster(t *testing.T, begin time.Time) *cluster {
	c := &cluster{T: t, state: ledger.New(), now: events.TimeOf(begin)}
	c.decider = decide.New(c.state)
	c.observe(logtest.Opening("log", math.MaxInt64-1)...)
	c.cycle(&events.Clock{Compared: true})
	return c
}

func (c *cluster) observe(facts ...events.Fact) {
	for _, fact := range facts {
		c.state.Observe(&fact)
	}
	c.cycle(nil)
}

func (c *cluster) cycle(clock *events.Clock) {
	result := c.decider.CycleAt(c.now.Add(c.ahead), clock, 0)
	c.wake = result.Wake
	for _, d := range result.Cycle.Decisions {
		if d.Budget != nil {
			c.readings++
		}
	}
	gpus := new(big.Int)
	for _, w := range c.state.Workloads {
		if w.Charged() && w.Admitted().True {
			gpus.Add(gpus, big.NewInt(int64(w.Count(0))*w.Spec.PodSets[0].Pod.Containers[0].Requests[0].Value))
		}
	}
	if len(c.held) == 0 || c.held[len(c.held)-1].gpus.Cmp(gpus) != 0 {
		c.held = append(c.held, change{c.now, gpus})
	}
}

// pass runs only the cycles that the timers ask for.
func (c *cluster) pass(d events.Duration) {
	end := c.now.Add(d)
	for c.wake != 0 && c.wake.Add(-c.ahead) <= end {
		c.now = c.wake.Add(-c.ahead)
		c.cycle(nil)
	}
	c.now = end
}

// failOver goes on from the stored entries.
func (c *cluster) failOver() {
	var entries []ledger.Stored
	for key, entry := range c.state.Entries(nil) {
		entries = append(entries, ledger.Stored{Key: key, Entry: new(stored.Converter).Store(entry, events.NewestFormat).Load()})
	}
	c.state = ledger.Restore(entries)
	c.decider = decide.New(c.state)
}

// setClock sets the scheduler's, and with both the API server's too.
func (c *cluster) setClock(by events.Duration, both bool) {
	c.ahead += by
	skew := c.state.Skew
	if !both {
		skew += by
	}
	c.cycle(&events.Clock{Step: by})
	c.cycle(&events.Clock{Compared: true, Skew: skew})
}

// outage lets time pass with no scheduler. The next one's clock is ahead by some more.
func (c *cluster) outage(d, wrongBy events.Duration) {
	c.now, c.ahead = c.now.Add(d), c.ahead+wrongBy
	c.failOver()
	c.cycle(&events.Clock{Doubt: true, Gap: c.now.Add(c.ahead).Sub(c.state.Now)})
}

// job is a bare Workload, which gives back the quota of some pods.
func job(n int, gpus int64, pods, done int32) events.Fact {
	spec := logtest.Job("", gpus).Object.Job.Spec
	spec.PodSets[0].Count, spec.SchedulingHash[0] = pods, byte(pods)
	return events.Fact{Object: &events.Object{
		Kind: events.KindWorkload, UID: events.UID(fmt.Sprint(n)), Namespace: logtest.Namespace, Name: fmt.Sprint("w", n),
		Workload: &events.Workload{Spec: spec, Status: events.Status{Reclaimable: []int32{done}}},
	}}
}

func gone(uid any) events.Fact {
	return events.Fact{Deleted: &events.Deleted{UID: events.UID(fmt.Sprint(uid))}}
}

func policy(period events.Period, zone string, hours int64) events.Fact {
	budget := &events.BudgetPolicy{
		Period: period, TimeZone: zone, Offsets: observe.ZoneOffsets(zone), Hours: []events.Quantity{{Resource: logtest.GPU, Value: hours}},
	}
	return events.Fact{Object: &events.Object{
		Kind: events.KindQueuePolicy, UID: "policy", Name: "policy",
		QueuePolicy: &events.QueuePolicy{ClusterQueues: []string{logtest.ClusterQueue}, Budget: budget},
	}}
}

func (c *cluster) budget() *ledger.Budget {
	return c.state.Budget(c.state.ClusterQueues[logtest.ClusterQueue], c.now.Add(c.ahead))
}

// bound walks from a time, by quarters of an hour, until the calendar of Go's own library shows another period.
func bound(period events.Period, zone *time.Location, from events.Time, step time.Duration) events.Time {
	name := func(t time.Time) [2]int {
		switch t = t.In(zone); period {
		case events.PeriodWeek:
			year, week := t.ISOWeek()
			return [2]int{year, week}
		case events.PeriodMonth:
			return [2]int{t.Year(), int(t.Month())}
		case events.PeriodDay:
		}
		return [2]int{t.Year(), t.YearDay()}
	}
	t := from.Std().Truncate(step.Abs())
	for name(t.Add(step)) == name(from.Std()) {
		t = t.Add(step)
	}
	return events.TimeOf(t.Add(max(step, 0)))
}

func (c *cluster) wantRecount(period events.Period, zoneName string) {
	c.Helper()
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		c.Fatal(err)
	}
	start, end, want := bound(period, zone, c.now, -15*time.Minute), bound(period, zone, c.now, 15*time.Minute), new(big.Int)
	for i, h := range c.held {
		until := c.now
		if i+1 < len(c.held) {
			until = c.held[i+1].at
		}
		want.Add(want, new(big.Int).Mul(h.gpus, big.NewInt(int64(max(until.Sub(max(h.at, start)), 0)))))
	}
	if b := c.budget(); b.Start != start || b.End != end || b.Resources[0].Used.Big().Cmp(want) != 0 {
		c.Fatalf("at %v, the %s in %s is from %v to %v and has %v used, but a recount gives %v, %v and %v",
			c.now.Std(), period, zoneName, b.Start.Std(), b.End.Std(), b.Resources[0].Used.Big(), start.Std(), end.Std(), want)
	}
}

// These have the greatest offsets, odd ones, and changes of half an hour and at midnight.
var zones = []string{
	"", "Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Asia/Beirut", "Asia/Kathmandu",
	"Australia/Lord_Howe", "Pacific/Chatham", "Pacific/Kiritimati", "Etc/GMT+12",
}

var periods = []events.Period{events.PeriodDay, events.PeriodWeek, events.PeriodMonth}

func TestHoursEqualARecount(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			month := []time.Month{2, 3, 8, 9, 10, 12}[seed%6] // the clocks or the year change soon after
			c := newCluster(t, time.Date(2027+r.IntN(50), month, 1+r.IntN(28), r.IntN(24), 0, 0, 0, time.UTC))
			some := func() events.Duration {
				most := []events.Duration{events.Second, events.Hour, 8 * events.Hour, 72 * events.Hour}[r.IntN(4)]
				return events.Duration(r.Int64N(int64(most)))
			}
			gpus := func(n int) int64 { return []int64{1, 8, 1 << 57}[n%3] }
			for range 400 {
				switch n := r.IntN(8); r.IntN(12) {
				case 0, 1, 2:
					if c.state.Objects[events.UID(fmt.Sprint(n))] == nil {
						c.observe(job(n, gpus(n), 4, 0))
					} else {
						c.observe(job(n, gpus(n), 4, 2))
					}
				case 3:
					c.observe(gone(n))
				case 4:
					c.failOver()
					c.cycle(nil)
				case 5:
					wrongBy := []events.Duration{0, 12 * events.Hour}[r.IntN(2)]
					c.outage(events.Minute+some(), wrongBy)
					c.cycle(&events.Clock{Compared: true, Skew: wrongBy, Excess: wrongBy})
					c.setClock(-wrongBy, false)
				case 6:
					by := some() + events.Minute
					c.setClock(by, false)
					c.pass(some())
					c.setClock(-by, false)
				default:
					period, zone := periods[r.IntN(3)], zones[r.IntN(len(zones))]
					c.observe(policy(period, zone, r.Int64N(2)*math.MaxInt64))
					c.wantRecount(period, zone)
					c.pass(some() / 16)
					c.wantRecount(period, zone)
					c.observe(gone("policy"))
				}
				c.pass(some())
			}
			for _, e := range c.state.MeterEntries(logtest.ClusterQueue) {
				if past := e.Entry.PastSlots; past != nil && len(past.OfCounters[0]) > 600 {
					t.Errorf("the meter keeps %d slots", len(past.OfCounters[0]))
				}
			}
		})
	}
}

var midMonth = time.Date(2027, 3, 15, 12, 0, 0, 0, time.UTC)

func TestAClockThatWasWrongNeitherRefillsNorBurns(t *testing.T) {
	for _, by := range []events.Duration{40 * 24 * events.Hour, -40 * 24 * events.Hour, 9000 * 24 * events.Hour, 13 * events.Hour} {
		c := newCluster(t, midMonth)
		c.observe(job(1, 8, 1, 0), policy(events.PeriodMonth, "Europe/Berlin", 10_000))
		c.pass(48 * events.Hour)
		c.setClock(by, true)
		c.pass(72 * events.Hour)
		c.setClock(-by, true)
		c.wantRecount(events.PeriodMonth, "Europe/Berlin")
		c.pass(20 * 24 * events.Hour)
		c.wantRecount(events.PeriodMonth, "Europe/Berlin")
	}
}

func TestNoPeriodEndsWhileAGapIsInDoubt(t *testing.T) {
	c := newCluster(t, midMonth)
	c.observe(job(1, 8, 1, 0), policy(events.PeriodDay, "", 4))
	c.pass(events.Hour)
	c.outage(events.Minute, 24*events.Hour)
	c.observe(gone(1), job(2, 1, 1, 0))
	if w := c.state.Objects["2"].Bound; w.Charged() {
		t.Error("a wrong clock has renewed the budget")
	}
	c.cycle(&events.Clock{Compared: true, Skew: 24 * events.Hour, Excess: 24 * events.Hour})
	c.wantRecount(events.PeriodDay, "")
}

func TestItIsSpentOnTheMillisecond(t *testing.T) {
	c := newCluster(t, midMonth)
	c.observe(job(1, 7, 1, 0), policy(events.PeriodWeek, "", 10))
	c.pass(10 * events.Hour / 7)
	before := c.state.Reading(logtest.ClusterQueue).Spent
	c.pass(events.Millisecond)
	if after := c.state.Reading(logtest.ClusterQueue).Spent; before != nil || !slices.Equal(after, []string{logtest.GPU}) {
		t.Errorf("%q is spent just before, and %q just after", before, after)
	}
}

func TestAReadingBetweenTwoEqualJobsIsFollowedByNoOther(t *testing.T) {
	c := newCluster(t, midMonth)
	c.observe(policy(events.PeriodDay, "", 1000))
	c.pass(24 * events.Hour)
	c.observe(job(1, 1, 1, 0))
	c.pass(events.Second)
	c.observe(gone(1), job(2, 1, 1, 0))
	c.pass(events.Second)
	before := c.readings
	c.failOver()
	c.cycle(nil)
	if c.readings != before {
		t.Error("a new scheduler reads the budget sooner than the last would have")
	}
}

func TestReadingsAreRare(t *testing.T) {
	c := newCluster(t, midMonth)
	c.observe(job(0, 1, 1, 0), policy(events.PeriodDay, "", 1000))
	for n := 1; n <= 360; n++ {
		c.pass(10 * events.Second)
		c.observe(gone(n-1), job(n, int64(1+n%2), 1, 0))
	}
	if c.readings != 1+12 {
		t.Errorf("an hour of short jobs has %d readings", c.readings)
	}
	c.pass(events.Second)
	c.observe(gone(360))
	c.readings = 0
	c.pass(100 * 24 * events.Hour)
	if c.readings != 2 || c.wake != 0 { // of the last job, and of the next day
		t.Errorf("an idle queue has %d readings, and the next cycle at %v", c.readings, c.wake)
	}
}
