package whatif

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query/answer"
)

// meter measures one run: a recorded one, a rerun or a trace.
type meter struct {
	outcomes []outcome // by the job's index
	nodes    map[nodeName]*nodeMeter
}

// noJob is the index of a Workload whose wait is not measured.
const noJob = -1

type outcome struct {
	queue            string
	flavors          []string    // those that it first got
	arrived, settled events.Time // settled is when it first got quota, or left
	started, running bool        // running means from before the log
}

// nodeName names a ClusterQueue or a cohort.
type nodeName struct {
	name   string
	cohort bool
}

type nodeMeter struct {
	since       events.Time
	quota       []answer.ResourceUsage
	sums        map[quota.FlavorResource]*usageSum
	preemptions []preemption
}

// usageSum has sums of amount times milliseconds.
type usageSum struct{ used, nominal, lost float64 }

type preemption struct {
	flavors []string
	lost    events.Duration
}

func newMeter() *meter { return &meter{nodes: map[nodeName]*nodeMeter{}} }

func (m *meter) arrive(index int, o outcome) {
	m.outcomes = append(m.outcomes, make([]outcome, max(index+1-len(m.outcomes), 0))...)
	m.outcomes[index] = o
}

func (n *nodeMeter) sum(pair quota.FlavorResource) *usageSum {
	if n.sums[pair] == nil {
		n.sums[pair] = &usageSum{}
	}
	return n.sums[pair]
}

// node returns a queue's or cohort's meter, having counted the time up to now.
func (m *meter) node(s *ledger.State, name nodeName, now events.Time) *nodeMeter {
	n := m.nodes[name]
	if n == nil {
		n = &nodeMeter{since: now, sums: map[quota.FlavorResource]*usageSum{}}
		m.nodes[name] = n
	}
	if passed := float64(now - n.since); passed > 0 {
		for _, r := range n.quota {
			n.sum(r.FlavorResource).nominal += float64(passed * r.Nominal.Float())
		}
		if cq := s.ClusterQueues[name.name]; cq != nil && !name.cohort {
			for pair, amount := range cq.Reserved {
				n.sum(pair).used += float64(passed * amount.Float())
			}
		}
		n.since = now
	}
	return n
}

// requota must follow each change of an object.
func (m *meter) requota(s *ledger.State, o *events.Object, now events.Time) {
	if o.Kind != events.KindClusterQueue && o.Kind != events.KindCohort {
		return
	}
	n := m.node(s, nodeName{o.Name, o.Kind == events.KindCohort}, now)
	switch present := s.Named(o.Kind, "", o.Name); {
	case present != nil && present.ClusterQueue != nil:
		n.quota = answer.NominalOf(present.ClusterQueue.Groups)
	case present != nil && present.Cohort != nil:
		n.quota = answer.NominalOf(present.Cohort.Groups)
	default:
		n.quota = nil
	}
}

// decision takes a decision just before it is applied, which is when usage changes.
func (m *meter) decision(s *ledger.State, w *ledger.Workload, d *events.Decision, index int, now events.Time) {
	name := answer.QueueOf(w)
	n := m.node(s, nodeName{name: name}, now)
	if d.Evict != nil && d.Evict.By != 0 {
		lost := now.Sub(w.ReservedAt().Add(-s.Stepped))
		n.preemptions = append(n.preemptions, preemption{flavorsOf(w.Admission()), lost})
		for _, use := range w.Uses() {
			n.sum(use.FlavorResource).lost += float64(float64(lost) * use.Amount.Float())
		}
	}
	if index != noJob && (d.Reserve != nil || d.Finish != nil || d.Discard != nil) {
		if o := &m.outcomes[index]; o.settled == 0 {
			o.queue, o.flavors, o.settled, o.started = name, flavorsOf(d.Reserve), now, d.Reserve != nil
		}
	}
}

func flavorsOf(admission *events.Admission) (names []string) {
	if admission == nil {
		return nil
	}
	for _, podSet := range admission.PodSets {
		for _, c := range podSet.Charges {
			if !slices.Contains(names, c.Flavor) {
				names = append(names, c.Flavor)
			}
		}
	}
	return names
}

func (m *meter) end(s *ledger.State, now events.Time) {
	for name := range m.nodes {
		m.node(s, name, now)
	}
}
