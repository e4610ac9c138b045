package ledger

import (
	"crypto/sha256"
	"slices"

	"github.com/docket-queue/docket/events"
)

// A RayService that is edited gets a second cluster, while the first goes on serving. If that one's pods are
// larger, they need a replacement of their size. It takes over the first cluster's pods as well, at that size.

// Outgrown reports whether a job's later pods ask for more than its running slice's, and need only a replacement for that.
// They must ask for no other resources, whose flavors the start has not put into the templates.
func (s *State) Outgrown(w *Workload, job *events.Job) bool {
	if job.Elastic == nil || !job.Elastic.Upgrades || !w.Generated || !SamePodSets(w.Spec, job.Spec) || job.Spec.Misshapen() {
		return false
	}
	if every(len(w.Spec.PodSets), func(i int) bool { return !s.Exceeds(w, i, &job.Spec.PodSets[i].Pod) }) {
		return false
	}
	own, asked := s.computeDemand(w).PerPod, s.computeDemand(&Workload{Namespace: w.Namespace, Spec: job.Spec}).PerPod
	return len(own) == len(asked) && every(len(own), func(i int) bool {
		return !slices.ContainsFunc(asked[i], func(q events.Quantity) bool { return q.Value > 0 && requested(own[i], q.Resource) <= 0 })
	})
}

// NextSpec returns the spec of a running slice's replacement, but for the counts.
func (s *State) NextSpec(old *Workload) *events.Spec {
	if old.Job == nil || !s.Outgrown(old, old.Job.Job) {
		return old.Spec
	}
	spec, asked := *old.Spec, old.Job.Job.Spec
	spec.PodSets = slices.Clone(spec.PodSets)
	for i := range spec.PodSets { // the job's have what the start has added
		podSet, pod := &spec.PodSets[i], asked.PodSets[i].Pod
		pod.NodeSelector, pod.Tolerations = podSet.Pod.NodeSelector, podSet.Pod.Tolerations
		podSet.Pod, podSet.Content = pod, asked.PodSets[i].Content
	}
	sum := sha256.Sum256(slices.Concat(spec.SchedulingHash[:], asked.SchedulingHash[:]))
	spec.SchedulingHash, spec.PreferenceHash = events.Hash(sum[:]), events.Hash{}
	return &spec
}
