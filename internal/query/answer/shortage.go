package answer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// shortage says what a waiting Workload lacks, who has it, and why it gets it
// neither by borrowing nor by preemption.
func (r Reader) shortage(e *query.Explanation, w *ledger.Workload) {
	var short []admit.Need
	for _, choice := range admit.Choices(r.State, w, "") {
		for _, fit := range choice.Fits {
			e.Flavors = append(e.Flavors, fitOf(choice.PodSet, fit))
			if fit.Obstacle.Cause == "" && len(choice.Fits[choice.Best].Short()) > 0 {
				short = append(short, fit.Short()...)
			}
		}
	}
	var pairs []quota.FlavorResource
	var attainable []preempt.Need
	for _, need := range short {
		if slices.Contains(pairs, need.Account.FlavorResource) {
			continue
		}
		pairs = append(pairs, need.Account.FlavorResource)
		if why := cmp.Or(r.reserved(need), noBorrowing(need)); !slices.Contains(e.Borrowing, why) {
			e.Borrowing = append(e.Borrowing, why)
		}
		if !need.Account.Capacity.Less(need.Amount) {
			attainable = append(attainable, need.Need)
		}
	}
	if len(attainable) > 0 {
		e.Holders = r.holders(w.Queue.ClusterQueue, attainable)
	}
	if e.Status == query.Waiting {
		e.PassedBy = r.passing(w, attainable)
		r.noteBooking(e, w, attainable)
	}
	space := r.placements(e, w)
	if (len(attainable) > 0 || space != nil) && (e.Status == query.Waiting || w.Replaced() != nil) {
		e.Preemption = r.noPreemption(w, attainable, space)
	}
}

func fitOf(podSet string, fit admit.Fit) query.Fit {
	f := query.Fit{PodSet: podSet, Flavor: fit.Flavor}
	fit.Obstacle.Flavor = fit.Flavor
	if fit.Obstacle.Cause != "" {
		f.Obstacle = explain.Rejection(fit.Obstacle)
	}
	for _, n := range fit.Needs {
		name := n.Account.Resource
		f.Needs = append(f.Needs, query.Need{
			Resource: name, Needed: quantity(name, n.Amount), Free: quantity(name, n.Free),
			Short: quantity(name, n.Short()), Most: quantity(name, n.Account.Capacity),
		})
	}
	return f
}

// noBorrowing says why a queue's cohort does not make up what it is short of.
func noBorrowing(need admit.Need) string {
	own, view := need.Account, &quota.View{}
	if own.Parent == nil {
		return fmt.Sprintf("ClusterQueue %s is in no cohort, so it has nobody to borrow from", own.Node.Name)
	}
	what := fmt.Sprintf("%s in flavor %s", own.Resource, own.Flavor)
	say := func(amount quota.Amount) string { return words(own.Resource, amount) }
	root := own
	for ; root.Parent != nil; root = root.Parent {
		ceiling, limited := root.Ceiling()
		if limited && view.Free(root).Less(need.Amount) && ceiling.Less(view.Used(root).Add(need.Amount)) {
			return fmt.Sprintf("%s has a borrowingLimit of %s for %s, so it may use %s; it uses %s, and %s more is needed",
				title(root.Node), say(ceiling.Sub(root.Quota)), what, say(ceiling), say(view.Used(root)), say(need.Amount))
		}
	}
	why := fmt.Sprintf("%s has %s %s unused, of %s that is shared", title(root.Node), say(view.Free(root)), what, say(root.Quota))
	if view.Fits(own, need.Amount) {
		why += ", but a preemptor has claimed some of it"
	}
	if withheld := withheldFrom(own, root.Node); withheld != (quota.Amount{}) {
		why += fmt.Sprintf("; a lendingLimit of others keeps back %s more", say(withheld))
	}
	return why
}

// withheldFrom sums the unused quota that nodes off an account's path do not lend.
func withheldFrom(own *quota.Account, root *quota.Node) (sum quota.Amount) {
	var path []*quota.Node
	for n := own.Node; n != nil; n = n.Parent {
		path = append(path, n)
	}
	for nodes := []*quota.Node{root}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
		if a := nodes[0].Account(own.FlavorResource); a != nil && !slices.Contains(path, nodes[0]) {
			sum = sum.Add(new(quota.View).Withheld(a))
		}
	}
	return sum
}

func title(n *quota.Node) string {
	if n.IsQueue() {
		return "ClusterQueue " + n.Name
	}
	return "Cohort " + n.Name
}

func (r Reader) noPreemption(w *ledger.Workload, needs []preempt.Need, space *topology.FitTracker) (reasons []string) {
	cq := w.Queue.ClusterQueue
	if r.spentFor(w) {
		return []string{"Work beyond its queue's budget preempts nobody"}
	}
	if head := r.State.Workloads[cq.Head]; cq.Strict() && head != nil && head != w && head.Bucket != nil {
		return []string{"Only the first in a StrictFIFO queue may preempt"}
	}
	if w.BlockedOnPreemptionGates() {
		return []string{"It has victims, but " + explain.ClosedGates(w)}
	}
	survey, policy := (&preempt.Finder{State: r.State}).Survey(w, needs, space), cq.Spec.Preemption
	say := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	switch own := survey.Own; {
	case own.Holders == 0:
	case policy.WithinQueue == "":
		say("In its own queue: withinClusterQueue is Never")
	case own.Protected > 0:
		say("In its own queue: %s", stillProtected(own))
	case own.Allowed == 0:
		say(
			"In its own queue: at priority %d, withinClusterQueue: %s allows it none of %s%s",
			w.EffectivePriority(),
			policy.WithinQueue,
			withThatQuota(own.Holders),
			newerMargin(r.State, policy.WithinQueue),
		)
	case survey.Oversized:
		say("In its own queue: it asks for more than the nominal quota, and borrowWithinCohort is Never")
	default:
		say("In its own queue: it may preempt %d of %s, and that would not free enough", own.Allowed, withThatQuota(own.Holders))
	}
	switch others := survey.Borrowers; {
	case cq.Parent == nil:
	case others.Holders == 0:
		say("In other queues: none borrows what it needs, and nominal quota is never taken away")
	case policy.Reclaim == "":
		say("In other queues: reclaimWithinCohort is Never, though some borrow what it needs")
	case others.Protected > 0:
		say("In queues that borrow: %s", stillProtected(others))
	case others.Allowed == 0:
		say(
			"In queues that borrow: at priority %d, reclaimWithinCohort: %s allows it none of %s%s",
			w.EffectivePriority(),
			policy.Reclaim,
			withThatQuota(others.Holders),
			newerMargin(r.State, policy.Reclaim),
		)
	case survey.WouldBorrow:
		say("In queues that borrow: it would have to borrow too, and %s", whileBorrowing(r.State, policy))
	case r.State.Config.FairSharing != nil && r.State.Config.FairSharing.PreemptByShare:
		say("In queues that borrow: FairSharingPreemptWithinNominal is off, so %s", whileBorrowing(r.State, policy))
	default:
		say(
			"In queues that borrow: it may preempt %d of %s, and only while they borrow, which would not free enough",
			others.Allowed,
			withThatQuota(others.Holders),
		)
	}
	return reasons
}

func withThatQuota(n int) string { return fmt.Sprintf("the %d with that quota", n) }

func newerMargin(s *ledger.State, policy events.Victims) string {
	if !s.Config.NewerByMargin || policy != events.LowerOrNewerEqualPriority {
		return ""
	}
	return "; one of equal priority must be over 5 minutes newer"
}

func whileBorrowing(s *ledger.State, policy events.Preemption) string {
	switch {
	case s.Config.FairSharing != nil:
		return "fair sharing lets it take only from a side whose share stays above its own, which would not free enough"
	case policy.WhileBorrowing == "":
		return "borrowWithinCohort is Never"
	case policy.Threshold != nil:
		return fmt.Sprintf("borrowWithinCohort allows it only lower priorities up to %d, which would not free enough", *policy.Threshold)
	}
	return "borrowWithinCohort allows it only lower priorities, which would not free enough"
}
