package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A limit counts from the admission. So a Workload that is let into a gap, and then waits for
// admission checks or for victims, has to start in time or give up what it has got.

// stopAllowance is how long victims are expected to take to stop. Nobody is evicted for a job that would then miss its gap.
const stopAllowance = events.Minute

// afterVictims returns the taker for a job that starts once some victims have stopped.
func (a *assigner) afterVictims(victims []preempt.Victim) *taker {
	t := a.kept.without(victims)
	if t.end >= quota.NoEnd || a.w.Replaced() != nil {
		return t
	}
	var notice events.Duration
	for _, v := range victims {
		notice = max(notice, ledger.NoticeOf(v.Workload))
	}
	t.end = t.end.Add(notice + stopAllowance)
	return t
}

// keptRejection is a flavor in which a Workload has victims, and would delay a keep.
type keptRejection struct {
	events.FlavorRejection
	// whole means that the victims suffice for all of the request, and not just for this need.
	whole bool
}

// leavesKeeps reports whether some needs delay no keep once their victims are gone. If they do, it notes why.
func (a *assigner) leavesKeeps(needs []preempt.Need, victims []preempt.Victim, whole bool) bool {
	if len(a.kept.keeps) == 0 {
		return true
	}
	t := a.afterVictims(victims)
	defer func() { a.kept.slack = t.slack }()
	for _, need := range needs {
		if k := t.delayed(need); k != nil {
			rejection := events.FlavorRejection{
				Flavor: need.Account.Flavor, Cause: k.cause, Name: need.Account.Resource,
				Need: need.Amount.Int64(), Limit: need.Account.Capacity.Int64(),
			}
			a.refusedBy(t, k, &rejection)
			a.keptFromPreempting = append(a.keptFromPreempting, keptRejection{rejection, whole})
			return false
		}
	}
	return true
}

// placeAfterVictims places a preemptor's pods, and reports whether it could without delaying a keep.
func (a *assigner) placeAfterVictims(tracker *topology.FitTracker, victims []preempt.Victim) bool {
	t := a.afterVictims(victims)
	assignments, rejection := a.placeBesideKeeps(t, a.placing.tasks, tracker.Place(), tracker.PlaceBeside)
	a.placing.assignments, a.kept.slack = assignments, t.slack
	if rejection.Cause != "" {
		a.keptFromPreempting = append(a.keptFromPreempting, keptRejection{rejection, true})
	}
	return rejection.Cause == ""
}

// blameKeeps has a reason name the keeps for whose sake the Workload does not preempt. A keep takes the place only of a
// shortage that the victims would have ended. Any other would be untrue, and the FitCache would not know when it changes.
func (a *assigner) blameKeeps(reason *events.Reason) {
	for _, kept := range a.keptFromPreempting {
		i := slices.IndexFunc(reason.Rejections, func(r events.FlavorRejection) bool {
			return r.Flavor == kept.Flavor && passes(r) && (kept.whole || (r.Name == kept.Name && r.Need == kept.Need))
		})
		if i >= 0 {
			reason.Rejections[i] = kept.FlavorRejection
		}
	}
	a.keptFromPreempting = nil
}

// latestEnd returns when the first keep begins, from a time on, that needs what an admission takes. It is 0 if none does.
func (t *taker) latestEnd(admission *events.Admission, since events.Time) events.Time {
	if len(t.keeps) == 0 || t.w.Replaced() != nil {
		return 0
	}
	if cq, _ := t.w.Usage(); cq != nil && t.w.ClaimedBy() == 0 {
		t = t.without([]preempt.Victim{{Workload: t.w}})
	}
	needs := needsOf(t.cq, admission.PodSets)
	places, _ := t.p.s.PlacesOf(t.w, admission)
	onNodes := t.keepsOnNodes(0, needs)
	for _, k := range t.keeps {
		if k.from < since || (k.keeper != nil && k.booking == nil) {
			continue
		}
		harms := func(need preempt.Need) bool {
			keeps := t.keepsOf(need)
			return slices.Contains(keeps, k) && t.harms(k, need, keeps)
		}
		if slices.ContainsFunc(needs, harms) || (slices.Contains(onNodes, k) && topology.ShareLeaf(places, k.places)) {
			return k.from
		}
	}
	return 0
}

// endByFor returns the time by which a proposal has to end, or 0. It must be asked before the proposal is carried out.
func (p *pass) endByFor(proposed *proposal) events.Time {
	if len(p.keeps) == 0 || (!proposed.claims && len(proposed.w.Queue.ClusterQueue.Spec.Checks) == 0) {
		return 0
	}
	t := p.taker(proposed.w, noJuniors)
	return t.without(proposed.victims).latestEnd(proposed.admission, t.end)
}

// setEndBy records the result of endByFor, unless the Workload has started.
func (p *pass) setEndBy(w *ledger.Workload, end events.Time) {
	if end != w.EndsBy() && !w.Admitted().True && (w.Admission() != nil || w.QuotaClaim() != nil) {
		p.decide(events.Decision{Workload: w.ID, EndBy: &events.EndBy{Time: end}})
	}
}

// LatestEnd returns the time by which a Workload with an EndsBy has to end as things are now, or 0 if there is none any more.
func LatestEnd(s *ledger.State, w *ledger.Workload) events.Time {
	cq, _ := w.Usage()
	if cq == nil || (w.Admission() == nil && cq != w.Queue.ClusterQueue) {
		return 0
	}
	p := passWithKeeps(s, cq.Root)
	t := p.taker(w, noJuniors)
	admission := w.Admission()
	if admission == nil {
		admission = &w.QuotaClaim().Admission
	}
	return t.latestEnd(admission, w.EndsBy())
}
