package compare

import (
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query/answer"
)

// settle is for how long Kueue's writes may overtake each other. It makes them side by side, after it has decided.
const settle = 2 * events.Second

type differences struct{ unconfirmed []unconfirmed }

// unconfirmed is a difference that may only be one in the order of Kueue's writes.
type unconfirmed struct {
	Difference
	at events.Time
	// first is the Workload that Docket would have served first. It is no difference if Kueue serves that one too.
	first events.WorkloadID
	// flavors are those that Docket would have chosen. It is not known whether Kueue could, if it gives some to another.
	flavors []string
}

func (c *Comparer) difference(s *ledger.State, kind Kind, w *ledger.Workload, kueue, docket string) Difference {
	return Difference{s.Now, c.record, kind, answer.RefOf(w), answer.QueueOf(w), kueue, docket}
}

func named(w *ledger.Workload) string {
	ref := answer.RefOf(w)
	return ref.String() + " of " + ref.Namespace
}

// changesFollow reports whether the cycle goes on to change what Kueue had to go by. Its facts came together, in an order that is lost.
func (c *Comparer) changesFollow() bool {
	return slices.ContainsFunc(c.rest, func(d events.Decision) bool {
		return d.Finish != nil || d.Release != nil || d.Discard != nil || d.ReclaimablePods != nil || d.Deactivate != nil ||
			d.UpdateSpec != nil || d.Readopt != nil
	})
}

// stepFor returns the steps that Docket could take in a Workload's tree, and the index of that of its bucket, or -1.
func stepFor(s *ledger.State, w *ledger.Workload) ([]admit.Step, int) {
	steps := admit.Steps(s, w.Queue.ClusterQueue.Root)
	return steps, slices.IndexFunc(steps, func(step admit.Step) bool { return step.Workload.Bucket == w.Bucket })
}

func (c *Comparer) compareAdmission(s *ledger.State, w *ledger.Workload, given *events.Admission) {
	c.excuseFlavors(given)
	if c.changesFollow() || s.AwaitsJob(w) || s.NotQueued(w) == ledger.BarrierJobNotStopped { // jobs have a watch of their own
		c.report.TooClose++
		return
	}
	c.report.Admissions++
	kueue := "admitted it " + explain.Admission(given)
	steps, own := stepFor(s, w)
	suspect := func(kind Kind, docket string) *unconfirmed {
		c.unconfirmed = append(c.unconfirmed, unconfirmed{Difference: c.difference(s, kind, w, kueue, docket), at: c.now})
		return &c.unconfirmed[len(c.unconfirmed)-1]
	}
	first := slices.IndexFunc(steps, func(step admit.Step) bool { return step.Cause != events.WaitKueueReleases })
	switch {
	case first >= 0 && steps[first].Workload != w && (own < 0 || steps[own].Cause == events.WaitKueueAdmits):
		suspect(Order, "would have served "+named(steps[first].Workload)+" first").first = steps[first].Workload.ID
	case own < 0:
		suspect(Admitted, "would have had it wait: "+explain.Visibility(func(string) bool { return true }).Waiting(s, w).Message)
	case steps[own].Cause != events.WaitKueueAdmits:
		suspect(Admitted, "would have preempted for it, to admit it "+explain.Admission(steps[own].Admission))
	case !ledger.SameAdmission(steps[own].Admission, given):
		suspect(Flavor, "would have admitted it "+explain.Admission(steps[own].Admission)).flavors = flavorsOf(steps[own].Admission)
	case !slices.EqualFunc(steps[own].Admission.PodSets, given.PodSets, sameDomains):
		suspect(Nodes, "would have admitted it "+explain.Admission(steps[own].Admission)).flavors = flavorsOf(steps[own].Admission)
	}
}

// sameDomains leaves out the order, which only says which pod goes where.
func sameDomains(a, b events.PodSetAssignment) bool {
	counts := func(t *events.TopologyAssignment) map[string]int32 {
		byPath := map[string]int32{}
		if t != nil {
			for _, d := range t.Domains {
				byPath[d.Path] += d.Count
			}
		}
		return byPath
	}
	return reflect.DeepEqual(counts(a.Topology), counts(b.Topology))
}

func flavorsOf(a *events.Admission) (flavors []string) {
	for _, podSet := range a.PodSets {
		for _, charge := range podSet.Charges {
			flavors = append(flavors, charge.Flavor)
		}
	}
	return flavors
}

// excuseFlavors drops the differences that an admission would explain, had Kueue decided it first.
func (c *Comparer) excuseFlavors(given *events.Admission) {
	taken, before := flavorsOf(given), len(c.unconfirmed)
	c.unconfirmed = slices.DeleteFunc(c.unconfirmed, func(u unconfirmed) bool {
		return c.now.Sub(u.at) < settle && slices.ContainsFunc(u.flavors, func(flavor string) bool { return slices.Contains(taken, flavor) })
	})
	c.report.Admissions -= before - len(c.unconfirmed)
	c.report.TooClose += before - len(c.unconfirmed)
}

func (c *Comparer) comparePreemption(s *ledger.State, victim, by *ledger.Workload) {
	if c.changesFollow() || by.Bucket == nil {
		c.report.TooClose++
		return
	}
	c.report.Preemptions++
	docket := "would not have preempted for that job"
	switch steps, own := stepFor(s, by); {
	case own < 0:
	case slices.Contains(steps[own].Victims, victim):
		return
	case steps[own].Cause == events.WaitKueueAdmits:
		docket = "would have admitted that job with no preemption, " + explain.Admission(steps[own].Admission)
	case steps[own].Victims == nil:
		docket = "would have waited for those that were evicted already"
	default:
		var names []string
		for _, v := range steps[own].Victims[:min(len(steps[own].Victims), maxWorst)] {
			names = append(names, named(v))
		}
		docket = "would have preempted " + strings.Join(names, ", ")
	}
	c.add(c.difference(s, Victim, victim, "preempted it for "+named(by), docket))
}

// confirmDifferences counts those that Kueue's further writes have not explained.
func (c *Comparer) confirmDifferences(s *ledger.State) {
	c.unconfirmed = slices.DeleteFunc(c.unconfirmed, func(u unconfirmed) bool {
		if c.now.Sub(u.at) >= settle {
			c.add(u.Difference)
			return true
		}
		first := s.Workloads[u.first]
		return u.first != 0 && (first == nil || first.Bucket == nil || first.Bucket.Wait != nil && first.Bucket.Wait.Cause == events.WaitKueueReleases)
	})
}
