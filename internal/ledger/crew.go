package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// Crew returns the crew of a Workload's job, or nil.
func (w *Workload) Crew() *events.Crew {
	if w.Job == nil {
		return nil
	}
	return w.Job.Job.Crew
}

// Replaceable reports whether it is up to a user to replace the pods that fail
// or are evicted.
func (w *Workload) Replaceable() bool { return w.Shared && !w.Sized }

// Short reports whether a Workload waits for pods to be replaced.
func (w *Workload) Short() bool {
	crew := w.Crew()
	if !w.Replaceable() || crew == nil {
		return w.Replaceable()
	}
	for i := range w.Spec.PodSets {
		podSet := &w.Spec.PodSets[i]
		if live := RoleOf(crew, podSet.Name).Live; live < podSet.Count && (live == 0 || !crew.Fast) {
			return true
		}
	}
	return false
}

// RoleOf returns the counts of a pod set's pods.
func RoleOf(crew *events.Crew, podSet string) events.Role {
	if i := slices.IndexFunc(crew.Roles, func(r events.Role) bool { return r.Name == podSet }); i >= 0 {
		return crew.Roles[i]
	}
	return events.Role{}
}

// SameCharge reports whether a spec asks for as many pods as a Workload's, and
// each for the same amounts. Pod sets are matched by name if there are several.
func (s *State) SameCharge(w *Workload, spec *events.Spec) bool {
	if spec.Shape == w.Spec.Shape || len(spec.PodSets) != len(w.Spec.PodSets) {
		return spec.Shape == w.Spec.Shape
	}
	own, other := s.demand(w), s.demand(&Workload{Course: s.blank, Namespace: w.Namespace, Spec: spec})
	for j := range other.PerPod {
		i := w.PodSet(spec.PodSets[j].Name)
		if !w.Shared {
			i = j
		}
		if i < 0 || i >= len(own.PerPod) || w.Spec.PodSets[i].Count != spec.PodSets[j].Count || !slices.Equal(own.PerPod[i], other.PerPod[j]) {
			return false
		}
	}
	return true
}

// Exceeds reports whether a pod asks for more of something than its pod set's do.
func (s *State) Exceeds(w *Workload, podSet int, pod *events.Pod) bool {
	own := &w.Spec.PodSets[podSet].Pod
	same := func(a, b events.Container) bool {
		return slices.Equal(a.Requests, b.Requests) && slices.Equal(a.Limits, b.Limits)
	}
	if slices.EqualFunc(own.Containers, pod.Containers, same) && slices.EqualFunc(own.InitContainers, pod.InitContainers, same) && pod.Resources == nil {
		return false
	}
	both := s.demand(&Workload{Course: s.blank, Namespace: w.Namespace, Spec: &events.Spec{PodSets: []events.PodSet{{Pod: *own}, {Pod: *pod}}}}).PerPod
	return slices.ContainsFunc(both[1], func(asked events.Quantity) bool {
		return asked.Value > 0 && !slices.ContainsFunc(both[0], func(q events.Quantity) bool { return q.Resource == asked.Resource && q.Value >= asked.Value })
	})
}

// hasStrays reports whether some of a Workload's pods have a role that it lacks.
func (w *Workload) hasStrays() bool {
	crew := w.Crew()
	return crew != nil && crew.Gated && slices.ContainsFunc(crew.Roles, func(r events.Role) bool { return w.PodSet(r.Name) < 0 })
}

// crewHalted needs the stop's stamp only while quota waits for it. A pod that
// is let run late after that is deleted when it is seen.
func (s *State) crewHalted(w *Workload, job *events.Job) bool {
	if !w.Charged() {
		return !job.Active || !s.Manages(w.Job)
	}
	return !job.Active && (!w.MustStop || !job.Crew.Gated || job.Stamp == s.Stamp(w))
}

// Fence returns the stamp that a crew's gated pods need before its quota can go,
// so that an ungating that is under way fails. All holds of one admission share it, since
// the start's stamp may not be older; a pod that slips past a later hold is deleted when seen.
func (s *State) Fence(w *Workload) (stamp events.Stamp, needed bool) {
	return events.Stamp{Log: s.Log, Cycle: w.StampCycle}, w.Charged() && (w.MustStop || w.OnHold())
}

// Fenced reports whether a Workload has no gated pod that may yet be let run.
func (s *State) Fenced(w *Workload) bool {
	stamp, needed := s.Fence(w)
	return !needed || w.Crew() == nil || !w.Crew().Gated || w.Job.Job.Stamp == stamp
}

// rejoin gives a job that has come back the Workload that it had.
func (s *State) rejoin(job *Object) {
	if w := s.bereft[job.UID]; w != nil && job.Job != nil {
		delete(s.bereft, job.UID)
		w.Job, job.Entry, job.Known, job.Fresh = job, w, true, false
	}
}

// leaveBereft notes that a Workload's job has gone and may come back.
func (s *State) leaveBereft(w *Workload) {
	if w.Shared && w.Job == nil && w.JobUID != "" {
		s.bereft[w.JobUID] = w
	}
}

func (s *State) forgetBereft(w *Workload) {
	if s.bereft[w.JobUID] == w {
		delete(s.bereft, w.JobUID)
	}
}
