package ledger

import "github.com/docket-queue/docket/events"

// PodsNeeded returns how many pods of each pod set a Workload's job can still run, or nil if all can.
//
// On a worker a job starts afresh each time, while the count of its succeeded pods cannot fall on the manager.
// So the copy has to tell. Format 1 lacks that, and believes the manager's job during the first attempt.
func (s *State) PodsNeeded(w *Workload) []int32 {
	job := w.Job.Job
	switch {
	case !job.Delegated || (s.Format == events.Format1 && !w.Tried()):
		return job.Needed
	case s.Format == events.Format1 || !w.Remote():
		return nil
	}
	if c := s.RemoteWorkloadOn(w, w.Dispatch().Worker); c != nil {
		return c.Needed
	}
	if w.Reclaimed() == nil {
		return nil
	}
	known := make([]int32, len(w.Spec.PodSets)) // until the worker has been heard from
	for i := range known {
		known[i] = w.Count(i)
	}
	return known
}

// PodsWanted returns how many pods of a pod set a Workload's job would run if it had the quota.
func (s *State) PodsWanted(w *Workload, podSet int) int32 {
	count := w.Job.Job.Spec.PodSets[podSet].Count
	if needed := s.PodsNeeded(w); podSet < len(needed) && !s.Config.NoReclaim {
		return min(count, needed[podSet])
	}
	return count
}
