package ledger

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
)

// A flavor's nodeLabels and tolerations may be edited while pods have places on its nodes.
// Those places were chosen for the flavor as it was, so all pods of that admission
// get it as it was, also those that come later.

// flavorEdited has the Workloads that are placed in a flavor keep its former fact.
func (s *State) flavorEdited(o *Object, old *events.Object) {
	if s.Format < events.Format2 || old == nil || old.Flavor == nil || old.Flavor.Topology == "" || o.Flavor == nil {
		return
	}
	if slices.Equal(old.Flavor.NodeLabels, o.Flavor.NodeLabels) && reflect.DeepEqual(old.Flavor.Tolerations, o.Flavor.Tolerations) {
		return
	}
	placedThere := func(a events.PodSetAssignment) bool { return a.Topology != nil && a.Topology.Flavor == o.Name }
	for w := range s.assigned {
		if w.Admission() != nil && slices.ContainsFunc(w.Admission().PodSets, placedThere) && w.formerFlavor(o.Name) == nil {
			w.Status.FormerFlavors = append(slices.Clip(w.Status.FormerFlavors), *old)
			s.markWorkload(w)
		}
	}
}

func (w *Workload) formerFlavor(name string) *events.Flavor {
	for i := 0; w.Status != nil && i < len(w.Status.FormerFlavors); i++ {
		if o := &w.Status.FormerFlavors[i]; o.Name == name {
			return o.Flavor
		}
	}
	return nil
}

// FlavorFor returns a flavor as a Workload's pods get it, or nil.
func (s *State) FlavorFor(w *Workload, name string) *events.Flavor {
	if former := cmp.Or(w.Principal().formerFlavor(name), w.formerFlavor(name)); former != nil {
		return former
	}
	return s.Flavor(name)
}

var noPod events.Pod

// StartedPod returns a pod set's template in a job that runs, or an empty one. It has the flavors
// as they were at the start, which a log of format 1, or one that has adopted the job, knows in no other way.
func (s *State) StartedPod(w *Workload, podSet int) *events.Pod {
	w = w.Principal()
	if w.Job == nil || w.PodGroup() != nil || !s.Running(w, w.Job.Job) {
		return &noPod
	}
	job := w.Job.Job
	switch {
	case job.Spec == nil || len(job.Spec.PodSets) != len(w.Spec.PodSets):
		return &noPod
	case len(job.Injected) != len(job.Spec.PodSets):
		return &job.Spec.PodSets[podSet].Pod
	}
	pod, added := job.Spec.PodSets[podSet].Pod, job.Injected[podSet]
	pod.NodeSelector, pod.Tolerations = slices.Concat(pod.NodeSelector, added.Labels), slices.Concat(pod.Tolerations, added.Tolerations)
	return &pod
}
