package reference

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
)

// scavengers returns all that hold quota beyond their budgets in a Workload's tree.
func scavengers(w *Work) (all []*Work) {
	for _, queue := range w.Queue.Root().Queues() {
		all = append(all, slices.DeleteFunc(slices.Clone(queue.Holders), func(v *Work) bool { return !v.Scavenges })...)
	}
	return all
}

// takeScavengers takes those that may be preempted until the request fits, and reports whether it does.
func (s *Scheduler) takeScavengers(h *hunt) bool {
	all := scavengers(h.w)
	slices.SortFunc(all, func(a, b *Work) int { return cmp.Or(first(a.Evicted, b.Evicted), byLoss(a, b)) })
	for _, v := range all {
		if s.Allows(h.w, v) && h.usesContested(v) {
			h.take(v, events.Scavenging)
			if h.w.Queue.Fits(h.request) {
				return true
			}
		}
	}
	return false
}

// fitsWithoutScavengers reports whether a request would fit if none ran.
func fitsWithoutScavengers(w *Work, request Amounts) bool {
	return without(scavengers(w), func() bool { return w.Queue.Fits(request) })
}
