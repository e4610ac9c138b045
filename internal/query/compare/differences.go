package compare

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query/answer"
)

// settle is for how long Kueue's writes may overtake each other. It makes them side by side, after it has decided.
const settle = 2 * events.Second

type differences struct{ unconfirmed []*unconfirmed }

// unconfirmed is a difference that may only be one in the order of Kueue's writes.
type unconfirmed struct {
	Difference
	at   events.Time
	tree string
	// subject is the Workload that Kueue has admitted, or has preempted for.
	subject events.WorkloadID
	// first is the Workload that Docket would have served first. It is no difference if Kueue serves that one too.
	first events.WorkloadID
	// doubtful means that the admission differs in more than its order, which may come of first's.
	doubtful bool
}

func (c *Comparer) difference(s *ledger.State, kind Kind, w *ledger.Workload, kueue, docket string) Difference {
	return Difference{
		Time: s.Now, Record: c.record, Kind: kind, Job: answer.RefOf(w.Principal()), ClusterQueue: answer.QueueOf(w),
		Kueue: kueue, Docket: docket,
	}
}

func (c *Comparer) suspect(subject *ledger.Workload, d Difference) *unconfirmed {
	u := &unconfirmed{Difference: d, at: c.now, tree: treeOf(subject), subject: subject.ID}
	c.unconfirmed = append(c.unconfirmed, u)
	return u
}

func named(w *ledger.Workload) string {
	ref := answer.RefOf(w.Principal())
	return ref.String() + " of " + ref.Namespace
}

// changesFollow reports whether the cycle goes on to change what Kueue had to go by. Its facts came together, in an order that is lost.
func (c *Comparer) changesFollow() bool {
	return slices.ContainsFunc(c.rest, func(d events.Decision) bool {
		return d.Finish != nil || d.Release != nil || d.Discard != nil || d.ReclaimablePods != nil || d.Deactivate != nil ||
			d.UpdateSpec != nil || d.Readopt != nil
	})
}

// misfit returns how the step of a Workload's bucket differs from an admission, or "".
func misfit(steps []step, w *ledger.Workload, given *events.Admission) Kind {
	switch own := stepOf(steps, w); {
	case own < 0 || steps[own].Cause != events.WaitKueueAdmits:
		return Admitted
	case !ledger.SameAdmission(steps[own].Admission, given):
		return Flavor
	case !slices.EqualFunc(steps[own].Admission.PodSets, given.PodSets, sameDomains):
		return Nodes
	}
	return ""
}

// ahead returns the Workload that Docket would serve before another, or nil. A preemptor would have had its turn already.
func (c *Comparer) ahead(steps []step, w *ledger.Workload) *ledger.Workload {
	first := slices.IndexFunc(steps, func(step step) bool {
		return step.Cause != events.WaitKueueReleases || c.preemptors[step.Workload.ID] != 0
	})
	if first < 0 || steps[first].Workload == w || c.preemptors[w.ID] != 0 {
		return nil
	}
	return steps[first].Workload
}

func (c *Comparer) compareAdmission(s *ledger.State, w *ledger.Workload, given *events.Admission) {
	c.excuse(func(u *unconfirmed) bool { // Kueue may have decided this one first
		return u.tree == treeOf(w) && u.subject != w.ID && u.Intended == "" && c.now.Sub(u.at) < settle &&
			u.Kind != Order && u.Kind != Admitted
	})
	// Jobs and queues have watches of their own.
	if w.Queue.ClusterQueue.Root == nil || s.AwaitsJob(w) || s.NotQueued(w) == ledger.BarrierJobNotStopped {
		c.report.TooClose++
		return
	}
	steps := stepsIn(s, w.Queue.ClusterQueue.Root)
	kind, first := misfit(steps, w, given), c.ahead(steps, w)
	// If it only fitted earlier, the order of that time is past telling.
	agrees := func(steps []step) bool {
		return misfit(steps, w, given) == "" && (kind != "" || c.ahead(steps, w) == nil)
	}
	switch {
	case kind == "" && first == nil:
		c.report.Admissions++
		return
	case c.changesFollow() || c.agreedLately(w, agrees):
		c.report.TooClose++
		return
	}
	c.report.Admissions++
	u := c.suspect(w, c.difference(s, kind, w, "admitted it "+explain.Admission(given), ""))
	own := stepOf(steps, w)
	switch {
	case first != nil && (kind == "" || (own < 0 && w.Queue.ClusterQueue.Strict() && first.Queue.ClusterQueue == w.Queue.ClusterQueue)):
		u.Kind, u.Docket, u.Intended = Order, "would have served "+named(first)+" first", c.whyPassed(s, w, first)
		u.first, u.doubtful = first.ID, kind != ""
	case own < 0:
		u.Docket = "would have had it wait: " + explain.Visibility(func(string) bool { return true }).Waiting(s, w).Message
		u.Intended = whyThoseNodes(s, given)
		if w.NeedsReplacementPods() {
			u.Intended = MissingPods
		}
	case kind == Admitted:
		u.Docket = "would have preempted for it, to admit it " + explain.Admission(steps[own].Admission)
		u.Intended = cmp.Or(whyThoseNodes(s, given), c.whyThatFlavor(s, w, given, steps[own].Admission))
	default:
		u.Docket = "would have admitted it " + explain.Admission(steps[own].Admission)
		u.Intended = cmp.Or(whyThoseNodes(s, given, steps[own].Admission), c.whyThatFlavor(s, w, given, steps[own].Admission))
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

// excuse counts some of the unconfirmed differences as too close to tell.
func (c *Comparer) excuse(these func(*unconfirmed) bool) {
	c.unconfirmed = slices.DeleteFunc(c.unconfirmed, func(u *unconfirmed) bool {
		if !these(u) {
			return false
		}
		if u.Kind == Victim {
			c.report.Preemptions--
		} else {
			c.report.Admissions--
		}
		c.report.TooClose++
		return true
	})
}

func (c *Comparer) comparePreemption(s *ledger.State, victim, by *ledger.Workload) {
	if by.Bucket == nil || by.Queue.ClusterQueue.Root == nil {
		c.report.TooClose++
		return
	}
	steps := stepsIn(s, by.Queue.ClusterQueue.Root)
	agrees := func(steps []step) bool {
		own := stepOf(steps, by)
		return own >= 0 && slices.Contains(steps[own].Victims, victim)
	}
	if !agrees(steps) && (c.changesFollow() || c.agreedLately(by, agrees)) {
		c.report.TooClose++
		return
	}
	c.report.Preemptions++
	if agrees(steps) {
		return
	}
	u := c.suspect(by, c.difference(s, Victim, victim, "preempted it for "+named(by), "would not have preempted for that job"))
	if withinOwnQuota(s, victim, by) { // the earlier victims would not have sufficed without this one
		for _, other := range c.unconfirmed {
			if other.subject == by.ID && other.Kind == Victim {
				other.Intended = OwnQuota
			}
		}
	}
	i := stepOf(steps, by)
	if i < 0 {
		u.Intended = cmp.Or(u.Intended, whyThoseNodes(s, victim.Admission()))
		return
	}
	own := &steps[i]
	u.Intended = cmp.Or(u.Intended, c.whyThatVictim(victim, own), whyThoseNodes(s, victim.Admission(), own.Admission),
		c.whyThatFlavor(s, by, victim.Admission(), own.Admission))
	switch {
	case own.Cause == events.WaitKueueAdmits:
		u.Docket = "would have admitted that job with no preemption, " + explain.Admission(own.Admission)
	case own.Victims == nil:
		u.Docket = "would have waited for those that were evicted already"
	default:
		var names []string
		for _, v := range own.Victims[:min(len(own.Victims), maxWorst)] {
			names = append(names, named(v))
		}
		u.Docket = "would have preempted " + strings.Join(names, ", ")
	}
}

// confirmDifferences counts those that Kueue's further writes have not explained.
func (c *Comparer) confirmDifferences(s *ledger.State) {
	servedToo := func(u *unconfirmed) bool {
		first := s.Workloads[u.first]
		return u.first != 0 && (first == nil || first.Bucket == nil ||
			(first.Bucket.Wait != nil && first.Bucket.Wait.Cause == events.WaitKueueReleases))
	}
	c.excuse(func(u *unconfirmed) bool { return u.doubtful && c.now.Sub(u.at) < settle && servedToo(u) })
	c.unconfirmed = slices.DeleteFunc(c.unconfirmed, func(u *unconfirmed) bool {
		if c.now.Sub(u.at) >= settle {
			c.add(u.Difference)
			return true
		}
		return servedToo(u)
	})
}
