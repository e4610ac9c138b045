package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// figures says which amounts a message may hold.
type figures int

const (
	// recordedFigures are those of the reason in the log. Conditions and Events
	// hold no others, or each admission would rewrite every waiting Workload.
	recordedFigures figures = iota
	// presentFigures add how much quota is free now.
	presentFigures
)

// noFit says why a pod set gets none of its flavors.
func (v Visibility) noFit(s *ledger.State, w *ledger.Workload, r *events.Reason, show figures) Wait {
	var parts []string
	var lacksQuota, lacksNodes bool
	for _, rejection := range r.Rejections {
		text := Rejection(rejection)
		switch rejection.Cause {
		case events.RejectedInUse, events.RejectedClaimed:
			lacksQuota = true
			if show == presentFigures {
				text = shortageNow(w.Queue.ClusterQueue, rejection)
			}
		case events.RejectedForPreemptor, events.RejectedReserved, events.RejectedReservedLater, events.RejectedUntilReserved:
			lacksQuota = true
		case events.RejectedHeldBack:
			lacksQuota = true
		case events.RejectedNodesInUse:
			lacksNodes = true
		case events.RejectedKeptAhead:
			lacksQuota, text = true, v.keptAhead(s, rejection)
		case events.RejectedBooked:
			lacksQuota, text = true, v.keptFor(s, rejection)
		case events.RejectedNodesBooked:
			lacksNodes, text = true, v.keptFor(s, rejection)
		}
		parts = append(parts, text)
	}
	summary := "Cannot fit as things are configured"
	if lacksQuota {
		summary = "Waiting for quota"
	} else if lacksNodes {
		summary = "Waiting for room on nodes"
	}
	return Wait{
		Reason:  Pending,
		Stuck:   !lacksQuota && !lacksNodes,
		Message: fmt.Sprintf("%s in ClusterQueue %s, for pod set %s: %s", summary, r.ClusterQueue, r.PodSet, list(parts, "; ")),
	}
}

// Rejection says why a pod set cannot have a flavor.
func Rejection(r events.FlavorRejection) string {
	need, limit := amount(r.Name, r.Need), amount(r.Name, r.Limit)
	switch r.Cause {
	case events.RejectedTaint:
		return fmt.Sprintf("flavor %s has the untolerated taint %s", r.Flavor, r.Name)
	case events.RejectedAffinity:
		return otherNodes(r)
	case events.RejectedCapacity:
		return fmt.Sprintf("flavor %s allows at most %s %s, and %s is needed", r.Flavor, limit, r.Name, need)
	}
	if text := timedRejection(r); text != "" {
		return text
	}
	if text := topologyRejection(r); text != "" {
		return "flavor " + r.Flavor + " " + text
	}
	return shortage(r, "but less is free")
}

// otherNodes says why the pods cannot run on nodes with a flavor's labels.
func otherNodes(r events.FlavorRejection) string {
	switch {
	case r.For != "":
		return fmt.Sprintf("flavor %s has another value for the node label %s than the pod set's flavor %s", r.Flavor, r.Name, r.For)
	case r.Name == "":
		return fmt.Sprintf("flavor %s has no node for pods whose nodeSelectorTerms are all empty", r.Flavor)
	}
	return fmt.Sprintf("flavor %s does not match the pods' node selector or affinity on %s", r.Flavor, r.Name)
}

// keptAhead is also true while the quota is in use, since a bucket may keep this reason then.
func (v Visibility) keptAhead(s *ledger.State, r events.FlavorRejection) string {
	whom := "jobs ahead in ClusterQueue " + r.For
	if s.Workloads[r.Booked] != nil {
		whom = v.nameOf(s, r.Booked) + ", which is ahead in line"
	}
	return fmt.Sprintf("flavor %s has insufficient unused quota for %s beside what is kept for %s (%s needed)",
		r.Flavor, r.Name, whom, amount(r.Name, r.Need))
}

// shortage says that a flavor's quota is taken. The limit is the most that the queue could get.
func shortage(r events.FlavorRejection, free string) string {
	cause := "has insufficient unused quota for " + r.Name // Kueue's phrase, which users search for
	switch r.Cause {
	case events.RejectedInUse:
		if r.For != "" {
			cause += fmt.Sprintf(", of which Reservation %s keeps some until %s", r.For, instant(r.Time))
		}
	case events.RejectedClaimed:
		cause = fmt.Sprintf("has %s unused that a preemptor has claimed", r.Name)
	case events.RejectedHeldBack:
		cause = fmt.Sprintf("has %s unused that is kept for the head of the StrictFIFO ClusterQueue %s", r.Name, r.For)
	}
	return fmt.Sprintf(
		"flavor %s %s (%s needed, %s; the limit is %s)",
		r.Flavor,
		cause,
		amount(r.Name, r.Need),
		free,
		amount(r.Name, r.Limit),
	)
}

// shortageNow is Rejection with the amount that is neither in use nor claimed.
func shortageNow(cq *ledger.ClusterQueue, r events.FlavorRejection) string {
	account := cq.Account(quota.FlavorResource{Flavor: r.Flavor, Resource: r.Name})
	if account == nil {
		return Rejection(r)
	}
	current, afterPreemptions := quota.View{}, quota.View{Basis: quota.AfterPreemptions}
	free := min(current.Free(account).Int64(), afterPreemptions.Free(account).Int64())
	switch {
	case free <= 0:
		return shortage(r, "but none is free")
	case free < r.Need:
		return shortage(r, fmt.Sprintf("but only %s is free", amount(r.Name, free)))
	}
	// The Workload has not been tried since.
	return shortage(r, fmt.Sprintf("and %s has become free", amount(r.Name, free)))
}
