package sim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim/reference"
)

// audit follows a log, and checks each decision as it lands.
type audit struct {
	*world
	fold *fold.Fold
	// starts has each admission of a job by its stamp. It is false once released.
	starts map[start]bool
	// fenced has, for a pod group's admission that was released, a time before which
	// Docket knew of all its pods.
	fenced         map[start]events.Time
	grants         map[grant]int32
	timersRanUntil events.Time
	admitted       map[events.WorkloadID]events.Time // by the true time
	// firstAdmitted has, for a slice that has taken a job over, when the job's first slice was admitted.
	firstAdmitted map[events.WorkloadID]events.Time
	// causes has, for each job, the moment of the last decision that allows a stop.
	causes map[events.UID]int
	// awaitsStop has the jobs whose pods may be live without quota, until Docket has stopped them.
	awaitsStop map[events.UID]bool
	// endedInCluster has the admitted Workloads whose pod groups have ended, whatever the log has seen of that.
	endedInCluster map[events.WorkloadID]bool
	// stale means that the log may not know what runs, and replaying that its records were checked before.
	stale, replaying bool
	// Within the present cycle:
	acted, tookOver bool
	lastDecided     events.WorkloadID
	// unsampled is the model before the last decision, if that was a sample.
	unsampled *model
	timeAudit
	hoursAudit
	lessons
}

type start struct {
	job   events.UID
	cycle uint64
}

func newAudit(w *world) *audit {
	a := &audit{world: w, fold: fold.New(), starts: map[start]bool{}, fenced: map[start]events.Time{}, grants: map[grant]int32{},
		admitted: map[events.WorkloadID]events.Time{}, causes: map[events.UID]int{}, awaitsStop: map[events.UID]bool{},
		endedInCluster: map[events.WorkloadID]bool{}, firstAdmitted: map[events.WorkloadID]events.Time{}, timeAudit: newTimeAudit()}
	a.fold.Hooks.BeforeDecision = a.check
	return a
}

func (a *audit) take(record store.Record) {
	cycle, err := a.fold.Read(record)
	a.must(err)
	if cycle == nil {
		return
	}
	s := a.fold.State
	if len(cycle.Decisions) > 0 && !s.Synced() {
		a.fail("cycle %d decides before every kind was listed", cycle.Number)
	}
	if cycle.Clock != nil {
		a.trace("cycle %d: clock %+v at %s", cycle.Number, *cycle.Clock, cycle.Now.Std().Format(time.DateTime))
		a.excuseAll("a clock is set")
	}
	a.acted, a.tookOver = false, false
	a.passTime(cycle)
	a.must(a.fold.Apply(cycle))
	a.noteRates()
	a.stepWatch.end()
	a.learn()
	a.checkLines()
	a.checkNothingPutOff()
	a.checkPromisesAt(s.Now)
	a.noteAdmission(s.Workloads[a.lastDecided])
	for _, w := range s.Workloads {
		if w.ShouldRun() && w.JobUID != "" {
			a.starts[start{w.JobUID, w.StampCycle}] = true
		}
	}
	if a.racked {
		a.noteGrants(s)
	}
	if len(cycle.Decisions) > 0 && a.told == nil {
		a.recount(s)
		a.checkLivePods()
	}
}

// check sees a decision just before it is applied.
func (a *audit) check(d *events.Decision) {
	s := a.fold.State
	a.watchRun(d)
	if a.replaying {
		return
	}
	told, w := explain.Decision(s, d), s.Workloads[d.Workload]
	a.noteAdmission(s.Workloads[a.lastDecided])
	a.noteFreed(s.Workloads[a.lastDecided])
	a.lastDecided = d.Workload
	a.stepWatch.begin(w, d)
	a.noteCause(w, d)
	if d.Readopt != nil {
		a.seen[string(d.Readopt.Cause)]++
		for _, worker := range a.workers {
			worker.unseen = worker.unseen || !a.fold.State.Worker(worker.name).Connected() && d.Workload != 0
		}
		a.stale = a.stale && w != nil
	}
	if d.Recover != nil {
		a.seen["recover"]++
	}
	if d.AssignWorker != nil {
		a.checkPlace(w, d.AssignWorker)
	}
	if a.told != nil {
		a.told(told)
		return
	}
	a.trace("cycle %d: %s %s #%d %s", s.Cycle, told.Action, told.Subject, d.Workload, told.Detail)
	a.seen[told.Action]++
	a.checkTiming(w, d)
	a.checkLimit(w, d)
	a.checkCap(w, d)
	a.checkBudget(w, d)
	if a.racked {
		a.checkPlaces(w, d)
	}
	unsampled := a.unsampled
	a.unsampled = nil
	switch {
	case d.Sample != nil && s.Config.UsageDecay.HalfLife > 0:
		a.unsampled = modelOf(s, false)
	case d.Reserve != nil:
		a.checkReserve(w, d.Reserve, unsampled)
	case d.Shrink != nil:
		a.checkShrink(w, d.Shrink)
	case d.Grow != nil && d.Grow.Counts != nil:
		a.checkPartialGrowth(w, d.Grow, unsampled)
	case d.Finish != nil && d.Finish.Reason == events.SliceReplaced:
		a.checkHandover(w)
	case d.Grow != nil:
		a.checkGrow(w, d.Grow)
	case d.Preempt != nil:
		a.checkClaim(w, d.Preempt)
	case d.DropQuotaClaim != nil:
		a.acted, a.tookOver = true, d.DropQuotaClaim.By != 0
	case d.Evict != nil:
		a.seen[cmp.Or(string(d.Evict.Rule), string(d.Evict.Reason))]++
		a.checkEviction(w, d.Evict)
	case d.Release != nil:
		a.checkRelease(w)
	case d.Admit != nil:
		a.checkAdmit(w)
	case d.OpenPreemptionGate != nil:
		a.checkGateOpening(w, d.OpenPreemptionGate.Worker)
	case d.SetCheckState != nil:
		a.seen[string(d.SetCheckState.Cause)]++
	}
}

func (a *audit) checkReserve(w *ledger.Workload, r *events.Admission, unsampled *model) {
	s := a.fold.State
	present, promised := modelOf(s, false), modelOf(s, true)
	work := present.works[w.ID]
	if work.Queue == nil || work.Queue.Name != r.ClusterQueue || !slices.Contains(work.Queue.Waiting, work) {
		a.fail("%s is admitted to %s, but does not wait there or may not enter", w.Name, r.ClusterQueue)
	}
	if w.QuotaClaim() != nil {
		promised.works[w.ID].Remove()
		for _, v := range s.Workloads {
			if v.ClaimedBy() == w.ID {
				promised.works[v.ID].Add()
			}
		}
	}
	request := a.checkCharges(work, r)
	if !work.Queue.Fits(request) {
		a.fail("%s is admitted beyond the limits of %s", w.Name, r.ClusterQueue)
	}
	a.checkRoomBesideLivePods(r.ClusterQueue, request)
	if !promised.queue(r.ClusterQueue).Fits(request) {
		a.fail("%s is admitted on quota that a preemptor has claimed", w.Name)
	}
	a.checkKept(promised, w, request, false)
	for _, other := range s.Workloads {
		if policy := s.Config.PodsReady; policy != nil && policy.Block && other.Charged() && !other.PodsReady().True {
			a.fail("%s is admitted under blockAdmission while %s is not ready", w.Name, other.Name)
		}
	}
	if unsampled != nil && s.ByUsage(w.Queue.ClusterQueue) {
		present = unsampled // the entry penalty is the admission's effect, not its cause
	}
	if w.QuotaClaim() == nil {
		a.compare(present, work, r, nil)
	}
	a.acted = true
}

// checkCharges compares a reservation with the requests, and returns its sum.
func (a *audit) checkCharges(w *reference.Work, r *events.Admission) reference.Amounts {
	for i, podSet := range w.PodSets {
		assigned, fewest := r.PodSets[i], min(podSet.Count, podSet.Fewest())
		if w.Replaces != nil {
			fewest = min(fewest, w.Replaces.Pods+1)
		}
		requests := reference.Requests(podSet, assigned.Count)
		wrong := slices.ContainsFunc(assigned.Charges, func(c events.Charge) bool { return requests[c.Resource] != c.Amount })
		lacking := len(assigned.Charges) != len(requests) && assigned.Count > 0 // no pods need no quota
		if wrong || lacking || assigned.Count > podSet.Count || assigned.Count < fewest {
			a.fail("Workload %d is charged %v for %d pods that ask for %v", w.ID, assigned, podSet.Count, requests)
		}
	}
	return usageOf(w, r)
}

func (a *audit) checkClaim(w *ledger.Workload, claim *events.Preempt) {
	s := a.fold.State
	m := modelOf(s, true)
	work := m.works[w.ID]
	request := a.checkCharges(work, &claim.Admission)
	var victims []reference.Victim
	for _, group := range claim.Victims {
		for _, id := range group.IDs {
			v := m.works[id]
			victims = append(victims, reference.Victim{Work: v, Rule: group.Rule})
			if work.Replaces != nil {
				a.seen["preempt for a growth"]++
			}
			switch {
			case work.Gated:
				a.fail("%s preempts while it has a closed preemption gate", w.Name)
			case group.Rule == "" && !v.Evicted:
				a.fail("%s counts on Workload %d, which is not stopping", w.Name, id)
			case group.Rule != "" && !m.Allows(work, v):
				a.fail("%s preempts Workload %d against its queue's policy", w.Name, id)
			case group.Rule != "" && v.Queue != work.Queue && !v.Scavenges && !v.Queue.Borrows(request) && !a.tookOver:
				a.fail("%s preempts Workload %d, whose queue does not borrow", w.Name, id)
			}
		}
	}
	for _, id := range claim.Shrinks { // checkShrink sees to how much they free
		victims = append(victims, reference.Victim{Work: m.works[id]})
	}
	if !a.tookOver {
		a.compare(modelOf(s, false), work, &claim.Admission, victims)
	}
	for _, v := range victims {
		v.Remove()
	}
	if !work.Queue.Fits(request) {
		a.fail("the evictions for %s do not suffice", w.Name)
	}
	a.checkKept(m, w, request, true)
	a.acted, a.tookOver = true, false
}

// compare sets a decision beside the reference's, where neither claims nor quota
// that is held back nor nodes have a say.
func (a *audit) compare(m *model, work *reference.Work, r *events.Admission, victims []reference.Victim) {
	s := a.fold.State
	work = m.works[work.ID]
	queue := work.Queue
	blocks := func(w *reference.Work) bool { return m.Blocks(w) && (w.Replaces == nil || !a.racked) }
	if line := queue.InLine(); m.Strict(queue) && slices.ContainsFunc(line[:slices.Index(line, work)], blocks) {
		a.fail("Workload %d overtakes the head of the StrictFIFO queue %s", work.ID, queue.Name)
	}
	if m.claimsIn(s, queue.Root()) || s.Blocked() || m.holdBack(queue) || a.racked || s.Shrinkable > 0 {
		return
	}
	if !a.acted && m.Backfills(queue) {
		a.checkBackfillOrder(m.knowOrder(s, &a.runs), work)
	}
	if !m.unpromised(work) {
		return
	}
	a.seen["compared"]++
	want := m.Try(work, true)
	if !a.acted && !queue.Spec.Strict && m.timeless(queue.Root()) { // later in a cycle, the losers of a round are not looked at again
		want = m.Next(queue.Root(), true)
	}
	got := &reference.Plan{Work: work, Victims: victims}
	for _, podSet := range r.PodSets {
		flavors := map[string]string{}
		for _, c := range podSet.Charges {
			flavors[c.Resource] = c.Flavor
		}
		got.Counts, got.Flavors = append(got.Counts, podSet.Count), append(got.Flavors, flavors)
	}
	if describe(got) != describe(want) {
		a.fail("Docket decides: %s\nthe reference: %s", describe(got), describe(want))
	}
}

func describe(p *reference.Plan) string {
	if p == nil {
		return "nothing"
	}
	var victims []string
	for _, v := range p.Victims {
		if v.Evicted {
			v.Rule = ""
		}
		victims = append(victims, fmt.Sprint("#", v.ID, " ", v.Rule))
	}
	slices.Sort(victims)
	return fmt.Sprintf("#%d gets %v pods on %v, with victims %q", p.Work.ID, p.Counts, p.Flavors, victims)
}

// recount compares what the ledger derives with a count from nothing.
func (a *audit) recount(s *ledger.State) {
	if a.racked {
		a.recountSeats(s)
	}
	for _, basis := range []quota.Basis{quota.Current, quota.AfterPreemptions} {
		m, view := modelOf(s, basis == quota.AfterPreemptions), quota.View{Basis: basis}
		check := func(n *quota.Node, want *reference.Node) {
			for _, flavor := range a.traits.flavors {
				for _, resource := range a.traits.resources {
					var used, owned int64
					pair := reference.Pair{Flavor: flavor, Resource: string(resource)}
					if account := n.Account(quota.FlavorResource(pair)); account != nil {
						used, owned = view.Used(account).Int64(), account.Quota.Int64()
					}
					if used != want.Used(pair) || owned != want.Quota(pair) {
						a.fail(
							"%s uses %d of %d %v, but a recount gives %d of %d",
							n.Name,
							used,
							owned,
							pair,
							want.Used(pair),
							want.Quota(pair),
						)
					}
				}
			}
		}
		for name, cq := range s.ClusterQueues {
			check(&cq.Node, m.queue(name))
		}
		for name, cohort := range s.Quota.Cohorts {
			if !cyclic(s, name) {
				check(cohort, m.cohort(s, name))
			}
		}
	}
}
