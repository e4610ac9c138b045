package ledger

import "github.com/docket-queue/docket/events"

// maxSharedLanes bounds how many lanes a change of a handicap moves. A Submitter's further lanes are in trees of their own,
// whose order no handicap changes. Each such tree is one more to look at for a bucket's head, so few users may have any.
const maxSharedLanes = 512

// submitterLanes are one Submitter's lanes in a queue with backfill.
type submitterLanes struct {
	byDeclared map[int32]set[*lane]
	shared     set[*lane] // those in the same trees as other users' lanes
	handicap   events.Duration
}

// laneIndex has the lanes of all queues with backfill.
type laneIndex map[Submitter]*submitterLanes

func (s *State) indexLane(l *lane) {
	by, limit := l.key.Submitter, l.key.declared
	own := s.lanes[by]
	if own == nil {
		own = &submitterLanes{byDeclared: map[int32]set[*lane]{}, shared: set[*lane]{}, handicap: s.handicap(by)}
		s.lanes[by] = own
	}
	if own.byDeclared[limit] == nil {
		own.byDeclared[limit] = set[*lane]{}
	}
	own.byDeclared[limit].add(l)
	if len(own.shared) < maxSharedLanes {
		own.shared.add(l)
	} else {
		l.apart = own
	}
}

func (x laneIndex) remove(l *lane) {
	own, limit := x[l.key.Submitter], l.key.declared
	if own == nil {
		return
	}
	delete(own.shared, l)
	delete(own.byDeclared[limit], l)
	if len(own.byDeclared[limit]) == 0 {
		delete(own.byDeclared, limit)
	}
	if len(own.byDeclared) == 0 {
		delete(x, l.key.Submitter)
	}
}

// reorderLimit follows a lesson about a Submitter's jobs of one declared limit.
func (s *State) reorderLimit(by Submitter, declared int32) {
	if own := s.lanes[by]; own != nil {
		s.reorder(own.byDeclared[declared])
	}
}

// followHandicap moves a Submitter's requests to where a new handicap puts them.
func (s *State) followHandicap(by Submitter) {
	own := s.lanes[by]
	if own == nil {
		return
	}
	own.handicap = s.handicap(by)
	s.reorder(own.shared)
	s.OrderVersion++
	if cq := s.ClusterQueues[by.ClusterQueue]; cq != nil {
		s.markQueue(cq)
	}
}
