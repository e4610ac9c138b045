package answer

import (
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// mostCapSteps is for how many of a user's jobs a suggestion raises the cap, to reach one that waits behind them.
const mostCapSteps = 8

func waitsForCap(w *ledger.Workload) bool { return w.Bucket != nil && w.Bucket.WaitsForCap() }

// capShortage says how much of the cap a Workload's user has taken, and with which work.
func (r Reader) capShortage(e *query.Explanation, w *ledger.Workload) {
	cq := w.Queue.ClusterQueue
	short := admit.CapShortages(r.State, w)
	if short == nil || w.Bucket.Wait.Cause == events.WaitOverUserCap {
		return
	}
	for _, c := range short {
		say, held := func(amount quota.Amount) string { return words(c.Resource, amount) }, cq.User(w.UserKey()).Held(c.Resource)
		booked := ""
		if held.Less(c.Taken) {
			booked = fmt.Sprintf(", has %s more booked for jobs ahead of it", say(c.Taken.Sub(held)))
		}
		e.Notes = append(e.Notes, fmt.Sprintf("Its user holds %s of the cap of %s %s%s, and it needs %s",
			say(held), say(c.Cap), c.Resource, booked, say(c.Needs)))
	}
	var holdings []holding
	for _, other := range slices.Concat(cq.Running, cq.Stopping, cq.Claimants) {
		if other.UserKey() != w.UserKey() {
			continue
		}
		h := holding{w: other, queue: cq.Name}
		_, uses := other.Usage()
		for _, u := range uses {
			i := slices.IndexFunc(short, func(c admit.CapShortage) bool { return c.Resource == u.Resource })
			if i >= 0 && u.Amount != (quota.Amount{}) {
				h.uses, h.size = append(h.uses, u), h.size+u.Amount.Float()/short[i].Needs.Float()
			}
		}
		if h.uses != nil {
			holdings = append(holdings, h)
		}
	}
	slices.SortFunc(holdings, largestFirst)
	e.Holders = r.nameOrSum(holdings)
	if policy := cq.Spec.Preemption; policy.WithinQueue != "" || policy.Reclaim != "" {
		e.Preemption = []string{
			"Nobody is preempted to bring a user under the cap, not even that user's own jobs; suspend or delete one of those",
		}
	}
}

// raiseCap tries the caps that leave room for the Workload, and for some equal ones ahead of it.
func (a *adviser) raiseCap() {
	short := admit.CapShortages(a.State, a.w)
	if short == nil {
		return
	}
	for steps := int64(1); steps <= mostCapSteps; steps++ {
		var m remedy
		for i, c := range short {
			short[i].Taken = c.Taken.Add(c.Needs)
			m.caps = append(m.caps, events.Quantity{Resource: c.Resource, Value: plus(c.Taken.Int64(), c.Needs.Int64())})
		}
		if a.offerLeast(1, func(int) remedy { return m }) || a.gaveUp {
			return
		}
	}
}

// setCaps edits the QueuePolicy that caps the users of a trial's subject.
func setCaps(t *sandbox.Trial, caps []events.Quantity) {
	o := *t.State.Named(events.KindQueuePolicy, "", t.Subject.Queue.ClusterQueue.Policies.PerUser.Policy).Object
	policy, section := *o.QueuePolicy, *o.QueuePolicy.PerUser
	section.Resources = slices.Clone(section.Resources)
	for _, c := range caps {
		section.Resources[capOf(section.Resources, c.Resource)] = c
	}
	o.QueuePolicy, policy.PerUser = &policy, &section
	t.Put(&o)
	t.Settle()
}

func capOf(caps []events.Quantity, resource string) int {
	return slices.IndexFunc(caps, func(c events.Quantity) bool { return c.Resource == resource })
}

// userBacklog returns nil unless a LocalQueue feeds a ClusterQueue that limits how many Workloads a user has waiting.
func (r Reader) userBacklog(q query.Request) *query.UserBacklog {
	lq := r.State.LocalQueues[ledger.QueueKey{Namespace: q.Namespace, Name: q.LocalQueue}]
	if lq == nil {
		return nil
	}
	cq, key := lq.ClusterQueue, ledger.UserKeyOf(q.User, q.Namespace)
	section := cq.Policies.PerUser
	if section.Spec == nil || section.Spec.Waiting == 0 {
		return nil
	}
	backlog := &query.UserBacklog{ClusterQueue: cq.Name, Policy: section.Policy, Limit: int(section.Spec.Waiting)}
	backlog.Arrivals = cq.Arrivals(key)
	if user := cq.User(key); user != nil {
		backlog.Waiting = user.Pending
	}
	return backlog
}
