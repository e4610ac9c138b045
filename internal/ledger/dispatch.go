package ledger

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
)

// Dispatch is how far a reservation has come on its way to a worker cluster.
type Dispatch struct {
	Nominated []string
	RoundAt   events.Time
	// Check is set with the first Worker, and stays until the release.
	Check       string
	Worker      string
	PlacedAt    events.Time
	PlacedCycle uint64
	LostAt      events.Time // when the worker was first seen lost
	EndedAt     events.Time // when its copy was first seen finished
	Recalled    bool
}

// Remote reports whether the Workload's job runs elsewhere, so that no pod may run here.
func (w *Workload) Remote() bool { return w.Dispatch.Check != "" }

// Wanted reports whether a dispatch is to go on.
func (w *Workload) Wanted() bool { return w.Holds() && !w.Withdrawn && !w.OnHold() }

// Resides reports whether a Workload's objects are to stay on a worker.
func (w *Workload) Resides(worker string) bool {
	return w.Dispatch.Worker == worker && !w.Dispatch.Recalled && (!w.Ended() || !Over(w.Job))
}

// DispatchCheck returns the MultiKueue check that a reservation has to pass or
// has passed, or "".
func (s *State) DispatchCheck(w *Workload) string {
	if w.Remote() || w.Reservation == nil || w.Admitted.True {
		return w.Dispatch.Check
	}
	checks := s.Checks(w)
	if i := slices.IndexFunc(checks, func(name string) bool { return s.Controller(name) == events.MultiKueueController }); i >= 0 {
		return checks[i]
	}
	return ""
}

// Cargo returns the job that would be sent to a worker, or nil. It may be of a
// kind that another controller queues.
func (s *State) Cargo(w *Workload) *Object {
	if w.JobUID != "" || w.Object == nil || w.Object.Owner == nil {
		return w.Job
	}
	if o := s.Objects[w.Object.Owner.UID]; o != nil && o.Job != nil && o.Namespace == w.Namespace && s.External(o.Kind) {
		return o
	}
	return nil
}

// External reports whether a kind is among multiKueue.externalFrameworks.
func (s *State) External(kind events.Kind) bool {
	return slices.ContainsFunc(s.Config.MultiKueue.ExternalKinds, func(name string) bool {
		parts := strings.SplitN(name, ".", 3)
		return len(parts) == 3 && events.Kind(parts[0]+"."+parts[2]) == kind
	})
}

// Brood returns the Workloads of a set's crews, in order of arrival. They all go
// to one worker, since the set is one object.
func (s *State) Brood(parent events.UID) (brood []*Workload) {
	for _, o := range slices.SortedFunc(maps.Keys(s.broods[parent]), byArrival) {
		if o.Entry != nil {
			brood = append(brood, o.Entry)
		}
	}
	return brood
}

func (s *State) touchBrood(crew *events.Crew) {
	if crew == nil || len(s.members[scope{kind: events.KindMultiKueueCluster}]) == 0 {
		return
	}
	for o := range s.broods[crew.Parent] {
		if w := o.Entry; w != nil && w.Reservation != nil && !w.Admitted.True {
			s.touchWorkload(w)
		}
	}
}

func (s *State) indexRemote(w *Workload) {
	if !w.Remote() && len(s.remote) == 0 {
		return
	}
	name := copyName(w.Namespace, w.Name)
	if s.remote[name] == nil {
		s.remote[name] = set[*Workload]{}
	}
	if s.remote[name].add(w); !w.Remote() {
		delete(s.remote[name], w)
	}
	if len(s.remote[name]) == 0 {
		delete(s.remote, name)
	}
}

func (s *State) dispatch(w *Workload, d *events.Decision) error {
	if w.Reservation == nil {
		return errors.New("there is no reservation to check or dispatch")
	}
	p := &w.Dispatch
	switch {
	case d.Judge != nil:
		w.Verdicts = replaced(w.Verdicts, *d.Judge, true)
		switch d.Judge.Cause {
		case events.JobNotCreated:
			w.Shunned = d.Judge.Name
		case events.Dispatched:
			s.landedOn(p.Worker, p.PlacedAt)
		}
	case d.Nominate != nil:
		if p.Nominated = d.Nominate.Workers; d.Nominate.Round {
			p.RoundAt = s.Now
		}
	case d.Place != nil && d.Place.Worker == "":
		*p = Dispatch{Check: p.Check}
	case d.Place != nil:
		*p = Dispatch{Check: d.Place.Check, Worker: d.Place.Worker, PlacedAt: s.Now, PlacedCycle: s.Cycle}
	case d.Contact != nil && d.Contact.Ended:
		p.EndedAt = s.Now
	case d.Contact != nil && d.Contact.Lost:
		p.LostAt = s.Now
	case d.Contact != nil:
		p.LostAt = 0
	default:
		p.Recalled = true
	}
	return nil
}

func (s *State) adoptDispatch(w *Workload, check string, status *events.Status) {
	switch {
	case status.Worker != "":
		w.Dispatch = Dispatch{Check: check, Worker: status.Worker, PlacedAt: s.Now, PlacedCycle: s.Cycle}
	case !w.Admitted.True:
		w.Dispatch = Dispatch{Nominated: status.Nominated, RoundAt: s.Now}
	}
}
