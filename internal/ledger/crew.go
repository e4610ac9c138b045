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
	own, other := s.demand(w), s.demand(&Workload{Namespace: w.Namespace, Spec: spec})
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

// crewHalted needs the stop's stamp only while quota waits for it. A pod that
// is let run late after that is deleted when it is seen.
func (s *State) crewHalted(w *Workload, job *events.Job) bool {
	if !w.Charged() {
		return !job.Active || !s.Manages(w.Job)
	}
	return !job.Active && (!w.MustStop || !job.Crew.Gated || job.Stamp == s.Stamp(w))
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
