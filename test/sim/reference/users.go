package reference

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// Caps returns what one user may hold in a queue.
func (s *Scheduler) Caps(queue *Node) []events.Quantity {
	if p, _ := s.Nearest(queue, PerUser); p != nil {
		return p.PerUser.Resources
	}
	return nil
}

// Of sums the amounts of a resource over all flavors.
func (a Amounts) Of(resource string) (sum int64) {
	for p, amount := range a {
		if p.Resource == resource {
			sum += amount
		}
	}
	return sum
}

// OverCap reports whether a request adds more than a Workload's Room.
func (w *Work) OverCap(request Amounts) bool {
	return slices.ContainsFunc(request.sorted(), func(p Pair) bool {
		room, capped := w.Room[p.Resource]
		return capped && request[p] > 0 && request.Of(p.Resource) > room
	})
}
