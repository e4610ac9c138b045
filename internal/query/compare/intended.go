package compare

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Intent names one of the manual's differences from Kueue.
type Intent string

// The intended differences that can be told from a log.
const (
	WholeQueue    Intent = "WholeQueue"
	Claim         Intent = "Claim"
	FirstFlavor   Intent = "FirstFlavor"
	SameSecond    Intent = "SameSecond"
	PodsOnNodes   Intent = "PodsOnNodes"
	MissingPods   Intent = "MissingPods"
	OwnQuota      Intent = "OwnQuota"
	FewestVictims Intent = "FewestVictims"
)

var intentWords = map[Intent]string{
	WholeQueue:    "Docket weighs all waiting jobs at once. Kueue tries one job of each ClusterQueue at a time",
	Claim:         "Docket holds a preemptor to its victims, and keeps their quota for it. Kueue decides afresh at each turn",
	FirstFlavor:   "Docket begins each attempt at the first flavor. Kueue goes on from the one that it tried last",
	SameSecond:    "Docket tells times apart within a second. Kueue breaks such ties by UID",
	PodsOnNodes:   "Docket counts a pod on its node until it has ended. Kueue frees its room along with its quota",
	MissingPods:   "Docket gives an evicted pod group no quota until its pods are back. Kueue does",
	OwnQuota:      "Under fair sharing, Docket takes no victim from a queue that has stopped borrowing. Kueue may",
	FewestVictims: "To make room on nodes, Docket takes the largest victims of a priority. Kueue takes the newest",
}

func sameSecond(a, b events.Time) bool { return max(a, b).Sub(min(a, b)) < events.Second }

// whyPassed returns the intended difference by which Kueue may have admitted a Workload ahead of the first,
// or ahead of one that was first a moment ago.
func (c *Comparer) whyPassed(s *ledger.State, w, first *ledger.Workload) Intent {
	intent := c.whyPassedOne(s, w, first)
	c.agreedLately(w, func(steps []step) bool {
		if then := c.ahead(steps, w); intent == "" && then != nil && then.Bucket != nil && stepOf(steps, first) < 0 {
			intent = c.whyPassedOne(s, w, then)
		}
		return intent != ""
	})
	return intent
}

func (c *Comparer) whyPassedOne(s *ledger.State, w, first *ledger.Workload) Intent {
	cq, order := first.Queue.ClusterQueue, s.Order(first.Queue.ClusterQueue)
	behind := false
	for bucket := range cq.Buckets {
		head := bucket.Head().Workload // Kueue keeps a preemptor at the head
		behind = behind || order(head, first) < 0 || (head != w && c.preemptors[head.ID] != 0)
	}
	// Kueue sets aside what did not fit, and brings it back a second after quota is freed.
	_, unblocked := c.unblocked[first.Bucket]
	setAside := !cq.Strict() && (unblocked || !awaitsKueue(first.Bucket.Wait))
	switch {
	case c.preemptors[first.ID] != 0:
		return Claim
	case w.EffectivePriority() == first.EffectivePriority() && w.QueuedAt == first.QueuedAt:
		return SameSecond
	case behind || setAside || (cq != w.Queue.ClusterQueue && c.now.Sub(c.served[cq.Name]) < patience):
		return WholeQueue
	}
	return ""
}

// whyThatFlavor returns FirstFlavor if Kueue has taken a later flavor, after a turn in which another may have got the earlier one.
func (c *Comparer) whyThatFlavor(s *ledger.State, w *ledger.Workload, given, own *events.Admission) Intent {
	cq, lostTurn := w.Queue.ClusterQueue, false
	for other := range ledger.QueuesIn(cq.Root) {
		lostTurn = lostTurn || c.served[other.Name] > w.QueuedAt.Add(-s.Stepped)
	}
	for _, group := range cq.Spec.Groups {
		place := func(a *events.Admission) int {
			return slices.IndexFunc(group.Flavors, func(f events.FlavorQuota) bool { return slices.Contains(flavorsOf(a), f.Flavor) })
		}
		if lostTurn && place(given) > place(own) {
			return FirstFlavor
		}
	}
	return ""
}

// whyThoseNodes returns PodsOnNodes if pods have outlasted their admission in the places of any of some admissions.
func whyThoseNodes(s *ledger.State, admissions ...*events.Admission) Intent {
	for _, a := range admissions {
		if a != nil && slices.ContainsFunc(a.PodSets, func(p events.PodSetAssignment) bool { return s.Nodes.HasStrays(p.Topology) }) {
			return PodsOnNodes
		}
	}
	return ""
}

// withinOwnQuota reports whether fair sharing takes a victim from another queue that borrows none of what the victim holds.
func withinOwnQuota(s *ledger.State, victim, by *ledger.Workload) bool {
	cq, view := victim.Queue.ClusterQueue, quota.View{Basis: quota.AfterPreemptions}
	for _, w := range cq.Stopping {
		if w.ClaimedBy() == 0 {
			view.Remove(w.QuotaCharge())
		}
	}
	return s.Config.FairSharing != nil && cq != by.Queue.ClusterQueue &&
		!slices.ContainsFunc(victim.Uses(), func(use quota.Use) bool { return view.Borrows(cq.Account(use.FlavorResource)) })
}

// whyThatVictim returns the intended difference by which Kueue may have taken a victim that a step spares.
func (c *Comparer) whyThatVictim(victim *ledger.Workload, own *step) Intent {
	if since := c.preemptors[own.Workload.ID]; since != 0 {
		wanted := flavorsOf(own.Admission)
		shared := slices.ContainsFunc(flavorsOf(victim.Admission()), func(f string) bool { return slices.Contains(wanted, f) })
		if !shared || c.now.Sub(since) >= settle { // or it is of the same preemption
			return Claim
		}
	}
	placed := slices.ContainsFunc(own.Admission.PodSets, func(p events.PodSetAssignment) bool { return p.Topology != nil })
	for _, v := range own.Victims {
		switch {
		case v.EffectivePriority() != victim.EffectivePriority():
		case placed:
			return FewestVictims
		case sameSecond(v.ReservedAt(), victim.ReservedAt()):
			return SameSecond
		}
	}
	return ""
}
