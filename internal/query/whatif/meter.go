package whatif

import (
	"maps"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query/answer"
)

// Figures are one ClusterQueue's in one run. A wait lasts until the first
// reservation; for work that got none, until it left or the log ended.
type Figures struct {
	Started           int     `json:"started"`
	NeverStarted      int     `json:"neverStarted"`
	MedianWaitSeconds float64 `json:"medianWaitSeconds"`
	P95WaitSeconds    float64 `json:"p95WaitSeconds"`
	// Preemptions are those that the queue's own Workloads suffered, and
	// LostSeconds is how long those had held quota, in all.
	Preemptions int     `json:"preemptions"`
	LostSeconds float64 `json:"lostSeconds"`
	Usage       []Usage `json:"usage"`
}

// Usage is a resource's averages over the whole time, in all flavors, and in cores, bytes or units.
type Usage struct {
	Resource string  `json:"resource"`
	Used     float64 `json:"used"`
	Nominal  float64 `json:"nominal"`
	// Utilization is Used by Nominal. Borrowing takes it above 1, and it is 0 with no nominal quota.
	Utilization float64 `json:"utilization"`
}

// meter measures one run, the recorded one or a rerun.
type meter struct {
	outcomes []outcome // by the job's index
	queues   map[string]*queueMeter
}

type outcome struct {
	queue            string
	arrived, settled events.Time // settled is when it first got quota, or left
	started, running bool        // running means from before the log
}

type queueMeter struct {
	preemptions int
	lost        events.Duration
	since       events.Time
	quota       []answer.ResourceUsage
	// The sums of amount times time, by pair.
	used, nominal map[quota.FlavorResource]float64
}

func newMeter() *meter { return &meter{queues: map[string]*queueMeter{}} }

func (m *meter) arrive(j *job, now events.Time) {
	m.outcomes = append(m.outcomes, make([]outcome, max(j.index+1-len(m.outcomes), 0))...)
	m.outcomes[j.index] = outcome{queue: j.queue, arrived: now, running: j.standIn.Workload.Status.Admission != nil}
}

// queue returns a queue's meter, having counted the time up to now.
func (m *meter) queue(s *ledger.State, name string, now events.Time) *queueMeter {
	q := m.queues[name]
	if q == nil {
		q = &queueMeter{since: now, used: map[quota.FlavorResource]float64{}, nominal: map[quota.FlavorResource]float64{}}
		m.queues[name] = q
	}
	if passed := float64(now - q.since); passed > 0 {
		for _, r := range q.quota {
			q.nominal[r.FlavorResource] += float64(passed * r.Nominal.Float())
		}
		if cq := s.ClusterQueues[name]; cq != nil {
			for pair, amount := range cq.Reserved {
				q.used[pair] += float64(passed * amount.Float())
			}
		}
		q.since = now
	}
	return q
}

// requota must follow each change of an object.
func (m *meter) requota(s *ledger.State, o *events.Object, now events.Time) {
	if o.Kind == events.KindClusterQueue {
		q := m.queue(s, o.Name, now)
		q.quota = nil
		if s.ClusterQueues[o.Name] != nil {
			q.quota = answer.UsageOf(&s.ClusterQueues[o.Name].Node).Resources
		}
	}
}

// decision takes a decision just before it is applied, which is when usage changes. j may be nil.
func (m *meter) decision(s *ledger.State, w *ledger.Workload, d *events.Decision, j *job, now events.Time) {
	name := answer.QueueOf(w)
	q := m.queue(s, name, now)
	if d.Evict != nil && d.Evict.By != 0 {
		q.preemptions++
		q.lost += events.Duration(now - w.ReservedAt())
	}
	if j != nil && (d.Reserve != nil || d.Finish != nil || d.Discard != nil) {
		if o := &m.outcomes[j.index]; o.settled == 0 {
			o.queue, o.settled, o.started = name, now, d.Reserve != nil
		}
	}
}

func (m *meter) end(s *ledger.State, now events.Time) {
	for name := range m.queues {
		m.queue(s, name, now)
	}
}

func (m *meter) figures(begin, end events.Time) map[string]Figures {
	all, waits := map[string]Figures{}, map[string][]events.Duration{}
	for name, q := range m.queues {
		all[name] = Figures{Preemptions: q.preemptions, LostSeconds: seconds(q.lost), Usage: q.usage(float64(max(end-begin, 1)))}
	}
	for _, o := range m.outcomes {
		f := all[o.queue]
		switch {
		case o.running:
			continue
		case o.started:
			f.Started++
		case o.settled == 0:
			o.settled = end
			fallthrough
		default:
			f.NeverStarted++
		}
		all[o.queue], waits[o.queue] = f, append(waits[o.queue], events.Duration(o.settled-o.arrived))
	}
	for name, list := range waits {
		f := all[name]
		slices.Sort(list)
		f.MedianWaitSeconds, f.P95WaitSeconds = seconds(percentile(list, 50)), seconds(percentile(list, 95))
		all[name] = f
	}
	return all
}

func (q *queueMeter) usage(period float64) []Usage {
	byResource := map[string]Usage{}
	pairs := slices.AppendSeq(slices.Collect(maps.Keys(q.used)), maps.Keys(q.nominal))
	slices.SortFunc(pairs, answer.FlavorResourceOrder)
	for _, pair := range slices.Compact(pairs) {
		u := byResource[pair.Resource]
		u.Used, u.Nominal = u.Used+q.used[pair], u.Nominal+q.nominal[pair]
		byResource[pair.Resource] = u
	}
	list := []Usage{}
	for _, name := range slices.Sorted(maps.Keys(byResource)) {
		sums := byResource[name]
		u := Usage{Resource: name, Used: round(quota.Units(name, sums.Used/period)), Nominal: round(quota.Units(name, sums.Nominal/period))}
		if sums.Nominal > 0 {
			u.Utilization = round(sums.Used / sums.Nominal)
		}
		list = append(list, u)
	}
	return list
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
