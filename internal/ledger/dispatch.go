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
	Check           string
	Worker          string
	AssignedAt      events.Time
	AssignedCycle   uint64
	LostAt          events.Time // when the worker was first seen lost
	EndedAt         events.Time // when its copy was first seen finished
	DeleteRequested bool
}

// Remote reports whether the Workload's job runs elsewhere, so that no pod may run here.
func (w *Workload) Remote() bool { return w.Dispatch().Check != "" }

// DispatchWanted reports whether a dispatch is to go on. If a job's admission is taken
// off its status, either an eviction follows or the admission is put back.
func (w *Workload) DispatchWanted() bool {
	return w.KeepsQuota() && (!w.Withdrawn() || w.JobUID != "") && !w.OnHold()
}

// StaysOnWorker reports whether a Workload's objects are to stay on a worker.
func (w *Workload) StaysOnWorker(worker string) bool {
	return w.Dispatch().Worker == worker && !w.Dispatch().DeleteRequested && (!w.Ended() || !JobGone(w.Job))
}

// DispatchCheck returns the MultiKueue check that a reservation has to pass or
// has passed, or "".
func (s *State) DispatchCheck(w *Workload) string {
	if w.Remote() || w.Admission() == nil || w.Admitted().True {
		return w.Dispatch().Check
	}
	return s.multiKueueCheck(w)
}

// UnknownWorkerCheck returns the MultiKueue check of a job that was adopted from the record of its
// start, which names no worker, until some worker has shown the job. Otherwise it returns "".
func (s *State) UnknownWorkerCheck(w *Workload) string {
	if !w.Adopted() || !w.ShouldRun() || w.Remote() || w.Job == nil || !w.Job.Job.Delegated {
		return ""
	}
	return s.multiKueueCheck(w)
}

func (s *State) multiKueueCheck(w *Workload) string {
	checks := s.Checks(w)
	if i := slices.IndexFunc(checks, func(name string) bool { return s.Controller(name) == events.MultiKueueController }); i >= 0 {
		return checks[i]
	}
	return ""
}

// JobToDispatch returns the job that would be sent to a worker, or nil. It may be of a
// kind that another controller queues.
func (s *State) JobToDispatch(w *Workload) *Object {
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

// Siblings returns the Workloads of a set's pod groups, in order of arrival. They all go
// to one worker, since the set is one object.
func (s *State) Siblings(parent events.UID) (siblings []*Workload) {
	for _, o := range slices.SortedFunc(maps.Keys(s.siblings[parent]), byArrival) {
		if o.Bound != nil {
			siblings = append(siblings, o.Bound)
		}
	}
	return siblings
}

func (s *State) markSiblings(podGroup *events.PodGroup) {
	if podGroup == nil || len(s.members[scope{kind: events.KindMultiKueueCluster}]) == 0 {
		return
	}
	for o := range s.siblings[podGroup.Parent] {
		if w := o.Bound; w != nil && w.Admission() != nil && !w.Admitted().True {
			s.markWorkload(w)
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
	s.remote[name].add(w)
	if !w.Remote() {
		delete(s.remote[name], w)
	}
	if len(s.remote[name]) == 0 {
		delete(s.remote, name)
	}
}

func (s *State) dispatch(w *Workload, d *events.Decision) error {
	if w.Admission() == nil {
		return errors.New("there is no admission to dispatch")
	}
	p := &w.Status.Dispatch
	switch {
	case d.NominateWorkers != nil:
		p.Nominated = d.NominateWorkers.Workers
		if d.NominateWorkers.Round {
			p.RoundAt = s.Now
		}
	case d.AssignWorker != nil && d.AssignWorker.Worker == "":
		*p = Dispatch{Check: p.Check}
	case d.AssignWorker != nil:
		*p = Dispatch{Check: d.AssignWorker.Check, Worker: d.AssignWorker.Worker, AssignedAt: s.Now, AssignedCycle: s.Cycle}
	case d.WorkerContact != nil && d.WorkerContact.Ended:
		p.EndedAt = s.Now
	case d.WorkerContact != nil && d.WorkerContact.Lost:
		p.LostAt = s.Now
	case d.WorkerContact != nil:
		p.LostAt = 0
	default:
		p.DeleteRequested = true
	}
	return nil
}

func (s *State) adoptDispatch(w *Workload, check string, status *events.Status) {
	switch {
	case status.Worker != "":
		w.Status.Dispatch = Dispatch{Check: check, Worker: status.Worker, AssignedAt: s.Now, AssignedCycle: s.Cycle}
	case !w.Admitted().True:
		w.Status.Dispatch = Dispatch{Nominated: status.Nominated, RoundAt: s.Now}
	}
}

// HasCopy reports whether a worker has a copy of a Workload, from whichever attempt.
func (s *State) HasCopy(worker string, w *Workload) bool {
	o := s.Worker(worker)
	return o != nil && s.copyOn(w, o.UID) != nil
}
