package ledger

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
)

// A copy has its Workload's name. But each slice has a name of its own, so a manager that is restored from a backup
// may lack the one that an elastic job runs on. The job's Workload then takes that copy for its own, until it is replaced.

// copyOn returns the copy that stands for a Workload on a worker, from whichever attempt, or nil.
func (s *State) copyOn(w *Workload, worker events.UID) *RemoteWorkload {
	all := s.copies[worker]
	own := all.byName[copyName(w.Namespace, w.Name)]
	if own != nil && !pastSlice(own.RemoteWorkload) {
		// This log may have sent it before it saw the others.
		if c := own.RemoteWorkload; c.Stamp.Log != s.Log || c.HasJob || w.GrownCycle() != 0 {
			return own
		}
	}
	best, bestRank := own, 0
	for c := range all.byJob[w.JobUID] {
		rank := s.sentSliceRank(w, c, worker)
		if rank > 0 && (rank > 1 || own == nil) && (rank > bestRank || (rank == bestRank && admittedLater(c, best))) {
			best, bestRank = c, rank
		}
	}
	return best
}

func pastSlice(c *events.RemoteWorkload) bool {
	return c.Finished == events.SliceReplaced || c.Finished == events.OutOfSync
}

func admittedLater(a, b *RemoteWorkload) bool {
	return cmp.Or(cmp.Compare(a.RemoteWorkload.Admitted, b.RemoteWorkload.Admitted), cmp.Compare(a.Name, b.Name)) > 0
}

// sentSliceRank is higher for the copy that a Workload's job is more likely to run on, and 0 for one that it does not.
func (s *State) sentSliceRank(w *Workload, sent *RemoteWorkload, worker events.UID) int {
	c, next, assigned := sent.RemoteWorkload, w.Replacement(), s.Worker(w.Dispatch().Worker)
	growing := next != nil && next.DispatchWanted()
	switch {
	case c.Stamp.Log == s.Log || sent.Namespace != w.Namespace || (growing && next.Name == sent.Name):
		return 0
	case c.HasJob && !pastSlice(c):
		return 3
	case assigned == nil || assigned.UID != worker:
		return 0
	// A Kueue worker finishes a copy as soon as the next has quota, and before the job names that.
	case c.Reserved && c.Finished == "":
		return 2
	case growing && c.Finished == events.SliceReplaced:
		return 1
	}
	return 0
}

// CopyName returns the name that a Workload has on a worker.
func (s *State) CopyName(w *Workload, worker string) string {
	if o := s.Worker(worker); o != nil {
		if c := s.copyOn(w, o.UID); c != nil {
			return c.Name
		}
	}
	return w.Name
}

// OtherCopyNames returns the names beside its own that a Workload has on the workers.
func (s *State) OtherCopyNames(w *Workload) (names []string) {
	for worker, all := range s.copies {
		if len(all.byJob[w.JobUID]) == 0 {
			continue
		}
		if c := s.copyOn(w, worker); c != nil && c.Name != w.Name {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}

// SentSlice returns the last fact about a worker's copy of a name, or nil, and the Workload that its job has now, or nil.
func (s *State) SentSlice(worker events.UID, namespace, name string) (*events.RemoteWorkload, *Workload) {
	c := s.copies[worker].byName[copyName(namespace, name)]
	if c == nil {
		return nil, nil
	}
	return c.RemoteWorkload, s.workloadOfJob(c.RemoteWorkload.Job)
}

func (s *State) workloadOfJob(uid events.UID) *Workload {
	if job := s.Objects[uid]; job != nil && job.Job != nil {
		return job.Bound
	}
	return nil
}

// ReplacedOnWorker reports whether a replacement is from a backup, and its job has gone on to a later slice since.
func (s *State) ReplacedOnWorker(w *Workload) bool {
	worker := s.Worker(w.Replaced().Dispatch().Worker)
	if worker == nil {
		return false
	}
	c, _ := s.SentSlice(worker.UID, w.Namespace, w.Name)
	return c != nil && c.Job != "" && c.Stamp.Log != s.Log && c.Finished == events.SliceReplaced
}

// sentSliceNamed reports whether a worker has a slice of a job under a name.
func (s *State) sentSliceNamed(job *Object, name string) bool {
	for _, all := range s.copies {
		if c := all.byName[copyName(job.Namespace, name)]; c != nil && c.RemoteWorkload.Job == job.UID {
			return true
		}
	}
	return false
}

func (all copies) indexSlice(c *RemoteWorkload, present bool) {
	if c.RemoteWorkload == nil || c.RemoteWorkload.Job == "" {
		return
	}
	job := c.RemoteWorkload.Job
	if all.byJob[job] == nil {
		all.byJob[job] = set[*RemoteWorkload]{}
	}
	all.byJob[job].add(c)
	if !present {
		delete(all.byJob[job], c)
	}
	if len(all.byJob[job]) == 0 {
		delete(all.byJob, job)
	}
}
