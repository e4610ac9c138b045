package sandbox

import (
	"cmp"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A tree's queues share singledOut, but each gets fewestSingledOut.
const singledOut, fewestSingledOut = 256, 16

// running returns a queue's running Workloads. Of very many, it returns only the
// first victims and the first to end, and one more that holds the quota of all
// others and is never evicted. Under a cap, each user has such a one.
func (sc *Scene) running(cq *ledger.ClusterQueue) (kept []*ledger.Workload) {
	n := max(singledOut/len(cq.Root.Queues), fewestSingledOut)
	if len(cq.Running) <= 2*n {
		return cq.Running
	}
	var ends []events.Time
	for _, w := range cq.Running[n:] {
		if end := sc.expectedEnd(w); end != 0 {
			ends = append(ends, end)
		}
	}
	horizon := events.Time(math.MaxInt64)
	slices.Sort(ends)
	if len(ends) > n {
		horizon = ends[n]
		sc.horizon = min(cmp.Or(sc.horizon, horizon), horizon)
	}
	var rest []*ledger.Workload
	unprotected, scavengers := 0, 0
	for i, w := range cq.Running {
		victim := i < n
		if w.ProtectedUntil(cq.Policies.Preemption) <= sc.source.Now {
			unprotected++
			victim = unprotected <= n
		}
		if w.Scavenging() {
			scavengers++
			victim = victim || scavengers <= n
		}
		going := w.ClaimedBy() != 0 || w.UnderNotice()
		if end := sc.expectedEnd(w); victim || going || (end != 0 && end < horizon) || w.DomainAssignments() != nil {
			kept = append(kept, w)
		} else {
			rest = append(rest, w)
		}
	}
	if !cq.CapsUsers() && rest != nil {
		return append(kept, bulk(cq, rest))
	}
	byUser := map[ledger.UserKey][]*ledger.Workload{}
	for _, w := range rest {
		byUser[w.UserKey()] = append(byUser[w.UserKey()], w)
	}
	for _, w := range rest {
		if theirs := byUser[w.UserKey()]; theirs[0] == w {
			kept = append(kept, bulk(cq, theirs))
		}
	}
	return kept
}

func bulk(cq *ledger.ClusterQueue, all []*ledger.Workload) *ledger.Workload {
	var charges []events.Charge
	for _, w := range all {
		for _, u := range w.Uses() {
			i := slices.IndexFunc(charges, func(c events.Charge) bool { return c.Flavor == u.Flavor && c.Resource == u.Resource })
			if i < 0 {
				i, charges = len(charges), append(charges, events.Charge{Flavor: u.Flavor, Resource: u.Resource})
			}
			charges[i].Amount = u.Amount.Add(quota.AmountOf(charges[i].Amount)).Int64()
		}
	}
	one := all[0]
	return &ledger.Workload{
		ID: one.ID, Namespace: one.Namespace, Name: one.Name, Queue: one.Queue, Priority: math.MaxInt32,
		Spec: &events.Spec{Queue: one.Spec.Queue, User: one.User(), PodSets: []events.PodSet{{Count: 1}}},
		Status: &ledger.WorkloadStatus{
			Admitted: events.Condition{True: true},
			Attempt: ledger.Attempt{
				Admission: &events.Admission{ClusterQueue: cq.Name, PodSets: []events.PodSetAssignment{{Count: 1, Charges: charges}}},
				Overdue:   true,
			},
		},
	}
}
