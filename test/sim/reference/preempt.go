package reference

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Victim is a holder, and the rule that lets it be preempted.
type Victim struct {
	*Work
	Rule events.Rule
}

func works(victims []Victim) (list []*Work) {
	for _, v := range victims {
		list = append(list, v.Work)
	}
	return list
}

// Allows reports whether w's queue's policy lets it preempt v.
func (s *Scheduler) Allows(w, v *Work) bool {
	policy := w.Queue.Spec.Preemption.Reclaim
	if v.Queue == w.Queue {
		policy = w.Queue.Spec.Preemption.WithinQueue
	}
	switch {
	case w.Scavenges || v.Queue.Root() != w.Queue.Root() || v.Overdue || (w.Replaces != nil && w.Replaces.ID == v.ID) ||
		s.Protected(v, w.Queue):
		return false
	case v.Scavenges:
		return true
	case !v.Queue.Active || policy == "" || (w.Looping && v.Looping && v.Priority >= w.Priority):
		return false
	}
	var margin int64
	if s.Config.NewerByMargin {
		margin = 300
	}
	return policy == events.AnyPriority || v.Priority < w.Priority ||
		(policy == events.LowerOrNewerEqualPriority && v.Priority == w.Priority && v.Queued-w.Queued > margin)
}

// hunt is one search for victims.
type hunt struct {
	w                  *Work
	request, contested Amounts
	candidates         []*Work
	victims            []Victim // they are off their queues
}

func (s *Scheduler) victims(w *Work, request Amounts) []Victim {
	h := &hunt{w: w, request: request, contested: Amounts{}}
	for p, r := range request {
		if !w.Queue.Fits(Amounts{p: r}) {
			h.contested[p] = r
		}
	}
	some := scavengers(w) != nil
	if s.takeScavengers(h) {
		return h.end(func() bool { return w.Queue.Fits(request) })
	}
	for p, r := range request {
		if some && !w.Queue.Fits(Amounts{p: r}) && !s.mayPreemptFor(w.Queue, p, r) {
			return h.end(func() bool { return false })
		}
	}
	for _, queue := range w.Queue.Root().Queues() {
		for _, v := range queue.Holders {
			if s.Allows(w, v) && h.usesContested(v) && (queue == w.Queue || queue.Borrows(h.contested)) {
				h.candidates = append(h.candidates, v)
			}
		}
	}
	if s.Config.FairSharing != nil {
		return h.fair(s.Config.FairSharing)
	}
	return h.classic()
}

func (h *hunt) usesContested(v *Work) bool {
	for p := range h.contested {
		if v.Usage[p] > 0 {
			return true
		}
	}
	return false
}

func (h *hunt) take(v *Work, rule events.Rule) {
	v.Remove()
	h.victims = append(h.victims, Victim{v, rule})
}

// end spares whom it can, puts all back, and returns the victims if they suffice.
func (h *hunt) end(suffices func() bool) []Victim {
	found := suffices()
	for i := len(h.victims) - 2; found && i >= 0; i-- {
		h.victims[i].Add()
		if suffices() {
			h.victims = slices.Delete(h.victims, i, i+1)
		} else {
			h.victims[i].Remove()
		}
	}
	victims := h.victims
	for _, v := range victims {
		v.Add()
	}
	h.victims = nil
	if !found {
		return nil
	}
	return victims
}

// sides returns the children of the lowest common ancestor.
func sides(ours, theirs *Node) (a, b *Node) {
	for a = ours; !a.Parent.contains(theirs); {
		a = a.Parent
	}
	for b = theirs; b.Parent != a.Parent; {
		b = b.Parent
	}
	return a, b
}

func byLoss(a, b *Work) int {
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.Reserved, a.Reserved), cmp.Compare(b.ID, a.ID))
}

func withinQueue(a, b *Work) int {
	return cmp.Or(first(a.Evicted, b.Evicted), cmp.Compare(b.Past, a.Past), byLoss(a, b))
}

// next returns the candidate that goes first, among those that go first in their queues.
func next(candidates []*Work, order func(a, b *Work) int) *Work {
	return slices.MinFunc(slices.DeleteFunc(slices.Clone(candidates), func(v *Work) bool {
		return slices.ContainsFunc(candidates, func(o *Work) bool { return o.Queue == v.Queue && withinQueue(o, v) < 0 })
	}), order)
}

func except(list []*Work, v *Work) []*Work {
	return slices.DeleteFunc(slices.Clone(list), func(o *Work) bool { return o == v })
}

func (h *hunt) reclaimable(v *Work) bool {
	for n := v.Queue; !n.contains(h.w.Queue); n = n.Parent {
		if !n.Borrows(h.contested) {
			return false
		}
	}
	return true
}

func (h *hunt) class(v *Work) byte {
	queue := h.w.Queue
	for n := queue; !n.contains(v.Queue); n = n.Parent {
		if n.holds(queue, h.request) {
			return 'H'
		}
	}
	switch policy := queue.Spec.Preemption; {
	case v.Queue == queue:
		return 'S'
	case policy.WhileBorrowing != "" && v.Priority < h.w.Priority && (policy.Threshold == nil || v.Priority <= int64(*policy.Threshold)):
		return 'B'
	}
	return 'N'
}

var (
	classRanks = map[byte]int{'H': 0, 'B': 1, 'N': 1, 'S': 2}
	classRules = map[byte]events.Rule{
		'H': events.InCohortReclamation,
		'B': events.InCohortReclaimWhileBorrowing,
		'N': events.InCohortReclamation,
		'S': events.InClusterQueue,
	}
)

func (h *hunt) classic() []Victim {
	queue, classes, has := h.w.Queue, map[*Work]byte{}, map[byte]bool{}
	h.candidates = slices.DeleteFunc(h.candidates, func(v *Work) bool { return !h.reclaimable(v) })
	for _, v := range h.candidates {
		classes[v] = h.class(v)
		has[classes[v]] = true
	}
	atQuota, never := false, queue.Spec.Preemption.WhileBorrowing == ""
	for p := range h.contested {
		atQuota = atQuota || queue.Used(p) >= queue.Quota(p)
	}
	searches := []bool{true, false} // whether each may borrow
	if (!has['H'] && !has['B'] && !has['N']) || (never && atQuota) {
		searches = []bool{true}
	} else if never && !has['H'] {
		searches = []bool{false, true}
	}
	scavengers := slices.Clone(h.victims)
	for _, borrowing := range searches {
		for _, v := range scavengers[len(h.victims):] { // the last search has put them back
			h.take(v.Work, v.Rule)
		}
		suffices := func() bool { return queue.Fits(h.request) && (borrowing || queue.holds(queue, h.request)) }
		left := slices.DeleteFunc(slices.Clone(h.candidates), func(v *Work) bool { return borrowing && classes[v] == 'N' })
		for len(left) > 0 && !suffices() {
			v := next(left, func(a, b *Work) int {
				return cmp.Or(first(a.Evicted, b.Evicted), cmp.Compare(classRanks[classes[a]], classRanks[classes[b]]), byLoss(a, b))
			})
			left = except(left, v)
			if h.reclaimable(v) {
				h.take(v, classRules[classes[v]])
			}
		}
		if victims := h.end(suffices); victims != nil {
			return victims
		}
	}
	return nil
}

func (h *hunt) fair(fair *events.FairSharing) []Victim {
	suffices := func() bool { return h.w.Queue.Fits(h.request) }
	for i, strategy := range fair.Strategies {
		reclaims := i == 0 && !fair.PreemptByShare && !with(h.w.Queue, h.request, func() bool { return h.w.Queue.Borrows(h.contested) })
		var aside []*Work
		for !suffices() {
			queue := with(h.w.Queue, h.request, func() *Node { return h.target(h.w.Queue.Root()) })
			if queue == nil {
				break
			}
			for _, v := range h.of(queue) {
				h.candidates = except(h.candidates, v)
				if queue != h.w.Queue && !queue.Borrows(h.contested) {
					continue
				}
				if rule := with(h.w.Queue, h.request, func() events.Rule { return h.rule(v, strategy, reclaims) }); rule != "" {
					h.take(v, rule)
					break
				}
				aside = append(aside, v)
			}
		}
		h.candidates = aside
	}
	return h.end(suffices)
}

// of returns a queue's remaining candidates in order.
func (h *hunt) of(queue *Node) []*Work {
	list := slices.DeleteFunc(slices.Clone(h.candidates), func(v *Work) bool { return v.Queue != queue })
	slices.SortFunc(list, withinQueue)
	return list
}

func (h *hunt) rule(v *Work, strategy events.Strategy, reclaims bool) events.Rule {
	if v.Queue == h.w.Queue {
		return events.InClusterQueue
	}
	if reclaims {
		return events.InCohortReclamation
	}
	ours, theirs := sides(h.w.Queue, v.Queue)
	if (strategy == events.BelowInitialShare && ours.Share().compare(theirs.Share()) < 0) ||
		(strategy == events.AtMostFinalShare && ours.Share().compare(without([]*Work{v}, theirs.Share)) <= 0) {
		return events.InCohortFairSharing
	}
	return ""
}

// target descends to the queue that gives the next victim, or returns nil.
func (h *hunt) target(n *Node) *Node {
	if !n.contains(h.w.Queue) && !n.Borrows(n.pairs()) {
		return nil
	}
	if len(h.of(n)) > 0 {
		return n
	}
	open := slices.DeleteFunc(slices.Clone(n.Children), func(c *Node) bool { return h.target(c) == nil })
	if len(open) == 0 {
		return nil
	}
	return h.target(slices.MinFunc(open, func(a, b *Node) int {
		order := cmp.Or(b.Share().compare(a.Share()), first(a.Spec == nil, b.Spec == nil))
		if order != 0 || a.Spec == nil {
			return cmp.Or(order, cmp.Compare(a.Name, b.Name))
		}
		x, y := h.of(a)[0], h.of(b)[0]
		return cmp.Or(first(x.Evicted, y.Evicted), first(a != h.w.Queue, b != h.w.Queue), byLoss(x, y))
	}))
}

// Fairer reports whether the shares would be more even if a queue had a request in
// place of what a holder of another queue has.
func Fairer(queue *Node, request Amounts, holder *Work) bool {
	ours, theirs := sides(queue, holder.Queue)
	return with(queue, request, func() bool {
		for n := holder.Queue; n != theirs.Parent; n = n.Parent {
			if !n.Borrows(request) {
				return false
			}
		}
		return ours.Share().compare(theirs.Share()) < 0
	})
}
