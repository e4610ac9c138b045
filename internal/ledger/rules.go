package ledger

import "github.com/docket-queue/docket/events"

// rules are the numbers that evolve depends on. A released row never changes, or
// old logs would give another state: add one, for a new policy version and a new
// format. The same goes for who is queued, in which order, and who is charged,
// where a change has to ask for the state's Policy or Format.
type rules struct {
	since          uint32 // the first policy version that has them
	maxChainLength int32
	maxNamed       int
	// loopStep is more than a step of a loop of preemptions takes, and slowWrite
	// shows that the actuator is far behind.
	loopStep, slowWrite events.Duration
}

// firstPolicy is the only one that a reader of format 1 knows.
const firstPolicy = 1

var allRules = []rules{
	// Four upsets are beyond any chain that comes to an end by itself, other
	// than in a deep tree under constant change.
	{since: firstPolicy, maxChainLength: 4, maxNamed: 100, loopStep: 15 * events.Minute, slowWrite: 20 * events.Second},
}

func (s *State) rules() *rules {
	i := len(allRules) - 1
	for i > 0 && allRules[i].since > s.Policy {
		i--
	}
	return &allRules[i]
}

// LoopStep is longer than a step of a loop takes. A victim that
// ran for longer was not preempted by one.
func (s *State) LoopStep() events.Duration { return s.rules().loopStep }

// follow takes up a cycle's policy version, unless a release that evolves every
// cycle by the first may be following the same log.
func (s *State) follow(policy uint32) {
	if s.Format == events.Format1 {
		return
	}
	before := s.rules()
	s.Policy = policy
	if s.rules() != before {
		for _, w := range s.Workloads {
			s.reindex(w)
		}
	}
}

// Raise notes the format of a record of facts, before they are observed.
func (s *State) Raise(format events.Format) { s.Format = max(s.Format, format) }

// End ends a cycle. Its format counts only from here, since it is not known until
// all is decided.
func (s *State) End(c *events.Cycle) {
	s.Raise(c.Format)
	s.follow(c.Policy)
	s.followTallies()
}
