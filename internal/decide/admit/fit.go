package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// fitter is one meaning of "the request fits in this flavor". With alone set the
// flavor is its group's only one, so its grade is compared with no other.
type fitter interface {
	// quota grades the need for one resource. For noFit it also says why.
	quota(a *assigner, need preempt.Need, alone bool) (grade, events.Cause)
	// nodes lowers the grade that a flavor has by its quota to what its nodes allow.
	// The tasks are those of all pod sets that have a flavor so far.
	nodes(a *assigner, g grade, tasks []topology.Task, alone bool) (grade, events.FlavorRejection, placing)
}

// fitAsIs takes only what is free. It notes in the assigner what its answers rest on.
type fitAsIs struct{}

func (fitAsIs) quota(a *assigner, need preempt.Need, _ bool) (grade, events.Cause) {
	if exceedsCapacity(need) {
		return grade{}, events.RejectedCapacity
	}
	cause := shortage(&a.current, a.afterPreemptions, need.Account, need.Amount)
	a.probes = append(a.probes, preempt.Probe{Account: need.Account, Amount: need.Amount, Shortage: cause})
	if cause != "" {
		return grade{}, cause
	}
	return a.gradeFree(need)
}

func (fitAsIs) nodes(a *assigner, g grade, tasks []topology.Task, _ bool) (grade, events.FlavorRejection, placing) {
	assignments, failed := topology.Place(tasks, a.nodeView)
	if len(tasks) == 1 && failed != nil {
		a.unplaced = append(a.unplaced, failed)
	} else {
		a.uncacheable = true // where the first pods go has a say
	}
	if failed != nil {
		return grade{}, topology.Rejection(tasks, failed), placing{}
	}
	assignments, rejection := a.placeAsIs(tasks, assignments)
	if assignments == nil {
		return grade{}, rejection, placing{}
	}
	return g, events.FlavorRejection{}, placing{tasks, assignments}
}

// fitByPreempting also takes what victims could give up. Its rejections are never
// shown, since an attempt with fitAsIs follows any that fails.
type fitByPreempting struct{}

func (fitByPreempting) quota(a *assigner, need preempt.Need, alone bool) (grade, events.Cause) {
	if exceedsCapacity(need) {
		return grade{}, events.RejectedCapacity
	}
	cause := shortage(&a.current, a.afterPreemptions, need.Account, need.Amount)
	if cause == "" {
		return a.gradeFree(need)
	}
	if !a.finder.MayPreempt(a.afterPreemptions, need) && !a.finder.FitsWithoutScavengers(need) {
		return grade{}, cause
	}
	g := grade{noVictims, a.afterPreemptions.Level(need.Account, need.Amount)}
	switch {
	case a.afterPreemptions.Fits(need.Account, need.Amount): // once another's victims have stopped
		if a.awaitsPodsReady {
			break
		}
		if v := preempt.SharedVictim(a.s, a.w, need); v != nil {
			g.outcome = a.outcomeOf([]preempt.Victim{{Workload: v}})
		}
	case alone: // leave it to the search for the whole request
		g.outcome = ownVictims
	default:
		needs := []preempt.Need{need}
		if victims, after := a.finder.FindVictims(a.w, needs, nil); after != nil && a.leavesKeeps(needs, victims, false) {
			g = grade{a.outcomeOf(victims), after.Level(need.Account, need.Amount)}
		}
	}
	return g, cause
}

func (fitByPreempting) nodes(a *assigner, g grade, tasks []topology.Task, alone bool) (grade, events.FlavorRejection, placing) {
	assignments, failed := topology.Place(tasks, a.nodeView)
	if failed != nil {
		if topology.FirstWithoutRoom(tasks, topology.View{Scope: topology.UnmanagedPods}) != nil {
			return grade{}, events.FlavorRejection{}, placing{}
		}
		g.outcome = min(g.outcome, a.outcomeOnNodes(tasks, alone))
		return g, events.FlavorRejection{}, placing{tasks: tasks}
	}
	assignments, _ = a.placeAsIs(tasks, assignments)
	if assignments == nil && g.outcome == fits {
		return grade{}, events.FlavorRejection{}, placing{}
	}
	return g, events.FlavorRejection{}, placing{tasks, assignments}
}

// fitIfIdle supposes that nothing runs. What it rejects can never be admitted.
type fitIfIdle struct{}

func (fitIfIdle) quota(_ *assigner, need preempt.Need, _ bool) (grade, events.Cause) {
	if exceedsCapacity(need) {
		return grade{}, events.RejectedCapacity
	}
	return grade{outcome: fits}, ""
}

func (fitIfIdle) nodes(_ *assigner, g grade, tasks []topology.Task, _ bool) (grade, events.FlavorRejection, placing) {
	if failed := topology.FirstWithoutRoom(tasks, topology.View{Scope: topology.NoPods}); failed != nil {
		return grade{}, topology.Rejection(tasks, failed), placing{}
	}
	return g, events.FlavorRejection{}, placing{tasks: tasks}
}

// fitAlways supposes that there is room, to learn what a request would be charged.
type fitAlways struct{}

func (fitAlways) quota(*assigner, preempt.Need, bool) (grade, events.Cause) {
	return grade{outcome: fits}, ""
}

func (fitAlways) nodes(_ *assigner, g grade, tasks []topology.Task, _ bool) (grade, events.FlavorRejection, placing) {
	return g, events.FlavorRejection{}, placing{tasks: tasks}
}

func exceedsCapacity(need preempt.Need) bool { return need.Account.Capacity.Less(need.Amount) }

// shortage says why an amount does not fit both now and once all claims are
// fulfilled. It is empty if it does.
func shortage(current, afterPreemptions *quota.View, account *quota.Account, amount quota.Amount) events.Cause {
	switch {
	case !current.Fits(account, amount):
		if current.FitsUnreserved(account, amount) {
			return events.RejectedReserved
		}
		return events.RejectedInUse
	case !afterPreemptions.Fits(account, amount):
		return events.RejectedClaimed
	}
	return ""
}

// gradeFree grades a need for which quota is free, unless that is kept for another, or another queue's head holds it back.
func (a *assigner) gradeFree(need preempt.Need) (grade, events.Cause) {
	a.keptBy = a.kept.delayed(need)
	if a.keptBy != nil {
		return grade{}, a.keptBy.cause
	}
	if a.w.QuotaClaim() == nil && !a.held.leavesRoomFor(need) && !a.afterPreemptions.WithinReserved(need.Account, need.Amount) {
		return grade{}, events.RejectedHeldBack
	}
	return grade{fits, a.afterPreemptions.Level(need.Account, need.Amount)}, ""
}

func (a *assigner) outcomeOf(victims []preempt.Victim) outcome {
	for _, v := range victims {
		if cq, _ := v.Usage(); cq == a.cq {
			return ownVictims
		}
	}
	return reclaim
}

// outcomeOnNodes says what it takes to make room for tasks that have none.
func (a *assigner) outcomeOnNodes(tasks []topology.Task, alone bool) outcome {
	tracker := topology.NewFitTracker(a.s, tasks, a.podSets)
	switch {
	case a.awaitsPodsReady || tracker.Fits(): // others' victims have yet to stop
		return noVictims
	case alone:
		return ownVictims
	}
	if victims, after := a.finder.FindVictims(a.w, a.needsSoFar(), tracker); after != nil {
		return a.outcomeOf(victims)
	}
	return noVictims
}

func (a *assigner) needsSoFar() []preempt.Need {
	chosen := slices.Clone(a.podSets)
	for i := range chosen {
		chosen[i].Charges = slices.DeleteFunc(slices.Clone(chosen[i].Charges), func(c events.Charge) bool { return c.Flavor == "" })
	}
	return needsOf(a.cq, a.w.AddedBy(chosen))
}
