package whatif

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
)

// Waits are those of some jobs. A wait lasts until the first reservation.
type Waits struct {
	Started            int     `json:"started"`
	NeverStarted       int     `json:"neverStarted"`
	MeanWaitSeconds    float64 `json:"meanWaitSeconds"`
	MedianWaitSeconds  float64 `json:"medianWaitSeconds"`
	P95WaitSeconds     float64 `json:"p95WaitSeconds"`
	LongestWaitSeconds float64 `json:"longestWaitSeconds"`
}

// Figures are those of a ClusterQueue, a flavor or the cluster in one run.
type Figures struct {
	Waits
	// Preemptions are those that its own Workloads suffered, and
	// LostSeconds is how long those had held quota, in all.
	Preemptions int     `json:"preemptions"`
	LostSeconds float64 `json:"lostSeconds"`
	Usage       []Usage `json:"usage"`
	// UsageByFlavor is Usage for each flavor apart.
	UsageByFlavor []Usage `json:"usageByFlavor"`
}

// Usage is a resource's averages over the whole time, in cores, bytes or units.
type Usage struct {
	Flavor   string  `json:"flavor,omitzero"` // empty for the sum of all
	Resource string  `json:"resource"`
	Used     float64 `json:"used"`
	Nominal  float64 `json:"nominal"`
	// Utilization is Used by Nominal. Borrowing takes it above 1, and it is 0 with no nominal quota.
	Utilization float64 `json:"utilization"`
	// LostHours is the amount times the hours of the runs that were preempted.
	LostHours float64 `json:"lostHours"`
}

// Run is the figures of one run.
type Run struct {
	total           Figures
	queues, flavors map[string]Figures
	outcomes        []outcome
	troubles        map[query.Ref]string
}

// waitList gathers Waits.
type waitList struct {
	Waits
	list []events.Duration
}

// add takes Unknown for a wait that is not to count.
func (l *waitList) add(started bool, wait events.Duration) {
	if started {
		l.Started++
	} else {
		l.NeverStarted++
	}
	if wait != Unknown {
		l.list = append(l.list, wait)
	}
}

func (l *waitList) waits() Waits {
	slices.Sort(l.list)
	var sum float64
	for _, wait := range l.list {
		sum += seconds(wait)
	}
	w := l.Waits
	w.MeanWaitSeconds, w.LongestWaitSeconds = round(sum/float64(max(len(l.list), 1))), seconds(percentile(l.list, 100))
	w.MedianWaitSeconds, w.P95WaitSeconds = seconds(percentile(l.list, 50)), seconds(percentile(l.list, 95))
	return w
}

// tally gathers Figures.
type tally struct {
	waitList
	preemptions int
	lost        events.Duration
	sums        map[quota.FlavorResource]usageSum
}

type tallies map[string]*tally

func (all tallies) of(name string) *tally {
	if all[name] == nil {
		all[name] = &tally{sums: map[quota.FlavorResource]usageSum{}}
	}
	return all[name]
}

func (all tallies) figures(period events.Duration) map[string]Figures {
	figures := map[string]Figures{}
	for name, t := range all {
		figures[name] = t.figures(period)
	}
	return figures
}

// waitUntil returns a job's wait. One that never started has waited until it left, or until the end.
func (o *outcome) waitUntil(end events.Time) events.Duration {
	return cmp.Or(o.settled, end).Sub(o.arrived)
}

// wait is Unknown for a job that never started.
func (o *outcome) wait() events.Duration {
	if !o.started {
		return Unknown
	}
	return o.settled.Sub(o.arrived)
}

// run adds up what was measured from begin to end, given how to count a job's wait.
func (m *meter) run(begin, end events.Time, wait func(*outcome) events.Duration) Run {
	total, queues, flavors := tallies{}.of(""), tallies{}, tallies{}
	each := func(name nodeName, in []string, count func(*tally)) {
		count(total)
		if !name.cohort {
			count(queues.of(name.name))
		}
		for _, flavor := range in {
			count(flavors.of(flavor))
		}
	}
	// In a fixed order, since the sum of floats depends on it.
	for _, name := range slices.SortedFunc(maps.Keys(m.nodes), byNodeName) {
		for pair, sum := range m.nodes[name].sums {
			each(name, []string{pair.Flavor}, func(t *tally) { t.sums[pair] = t.sums[pair].plus(*sum) })
		}
		for _, p := range m.nodes[name].preemptions {
			each(name, p.flavors, func(t *tally) { t.preemptions, t.lost = t.preemptions+1, t.lost+p.lost })
		}
	}
	for i := range m.outcomes {
		if o := &m.outcomes[i]; !o.running {
			each(nodeName{name: o.queue}, o.flavors, func(t *tally) { t.add(o.started, wait(o)) })
		}
	}
	period := max(end.Sub(begin), 1)
	return Run{total: total.figures(period), queues: queues.figures(period), flavors: flavors.figures(period), outcomes: m.outcomes}
}

func byNodeName(a, b nodeName) int {
	switch {
	case a.cohort == b.cohort:
		return cmp.Compare(a.name, b.name)
	case a.cohort:
		return -1
	}
	return 1
}

func (t *tally) figures(period events.Duration) Figures {
	f := Figures{Waits: t.waits(), Preemptions: t.preemptions, LostSeconds: seconds(t.lost), Usage: []Usage{}, UsageByFlavor: []Usage{}}
	byResource := map[string]usageSum{}
	for _, pair := range slices.SortedFunc(maps.Keys(t.sums), answer.FlavorResourceOrder) {
		byResource[pair.Resource] = byResource[pair.Resource].plus(t.sums[pair])
		f.UsageByFlavor = append(f.UsageByFlavor, t.sums[pair].usage(pair, period))
	}
	for _, name := range slices.Sorted(maps.Keys(byResource)) {
		f.Usage = append(f.Usage, byResource[name].usage(quota.FlavorResource{Resource: name}, period))
	}
	return f
}

func (s usageSum) plus(other usageSum) usageSum {
	return usageSum{s.used + other.used, s.nominal + other.nominal, s.lost + other.lost}
}

func (s usageSum) usage(pair quota.FlavorResource, period events.Duration) Usage {
	per := func(sum float64, d events.Duration) float64 { return round(quota.Units(pair.Resource, sum/float64(d))) }
	u := Usage{
		Flavor: pair.Flavor, Resource: pair.Resource,
		Used: per(s.used, period), Nominal: per(s.nominal, period), LostHours: per(s.lost, events.Hour),
	}
	if s.nominal > 0 {
		u.Utilization = round(s.used / s.nominal)
	}
	return u
}

// round keeps four decimals, so that the order of additions makes no difference.
func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

func seconds(d events.Duration) float64 { return float64(d) / 1000 }

// percentile returns the least of some sorted values that p percent do not exceed, or 0 of none.
func percentile(sorted []events.Duration, p int) events.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*p+99)/100-1]
}
