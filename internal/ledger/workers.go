package ledger

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
)

// RemoteWorkload is the last fact about a Workload on a worker, or about one of its WorkerQueueKinds.
type RemoteWorkload struct {
	*events.Object
	Unnamed bool // a list is under way, and has not named it so far
}

// RemoteWorkloadKey names a RemoteWorkload.
type RemoteWorkloadKey struct {
	Worker events.UID
	Copy   events.UID
}

// copies are those of one worker.
type copies struct {
	byUID  map[events.UID]*RemoteWorkload
	byName map[objectName]*RemoteWorkload
	byJob  map[events.UID]set[*RemoteWorkload] // only slices
}

func copyName(namespace, name string) objectName {
	return objectName{events.KindWorkload, namespace, name}
}

func (c *RemoteWorkload) name() objectName {
	if c.RemoteWorkload != nil {
		return copyName(c.Namespace, c.Name)
	}
	return objectName{c.Kind, c.Namespace, c.Name}
}

// Worker returns a MultiKueueCluster, or nil.
func (s *State) Worker(name string) *Object { return s.Named(events.KindMultiKueueCluster, "", name) }

// Connected reports whether a worker exists and its watches work.
func (o *Object) Connected() bool {
	return o != nil && o.Connection != nil && o.Connection.Problem == ""
}

// Takes reports whether a worker could run a kind of job now.
func (o *Object) Takes(kind events.Kind) bool {
	if kind == kindPodGroup {
		kind = "Pod"
	}
	return o.Connected() && !slices.Contains(o.Connection.Lacks, kind)
}

// kindPodGroup is the one kind of job that is no kind of object.
const kindPodGroup events.Kind = "PodGroup"

// MultiKueueConfig returns the configuration of a MultiKueue check, or nil.
func (s *State) MultiKueueConfig(check string) *events.MultiKueueConfig {
	if o := s.Parameters(check, events.KindMultiKueueConfig); o != nil {
		return o.MultiKueueConfig
	}
	return nil
}

// RemoteWorkloadOn returns what a worker last said of the copy of a Workload's attempt, or nil.
func (s *State) RemoteWorkloadOn(w *Workload, worker string) *events.RemoteWorkload {
	if o := s.Worker(worker); o != nil {
		if c := s.copyOn(w, o.UID); c != nil && !c.Deleting && s.OfAttempt(w, c.RemoteWorkload.Stamp) &&
			cmp.Or(c.RemoteWorkload.Worker, worker) == worker {
			return c.RemoteWorkload
		}
	}
	return nil
}

// observeWorker ignores a worker that is gone. Ingest tells of none before its object.
func (s *State) observeWorker(f *events.Fact) {
	worker := s.Objects[f.Cluster]
	if worker == nil || worker.Kind != events.KindMultiKueueCluster {
		return
	}
	switch {
	case f.Connection != nil:
		if !reflect.DeepEqual(worker.Connection, f.Connection) {
			worker.Connection = f.Connection
			s.markObject(worker)
			s.checksChanged()
		}
		s.noteQueuesListed(worker)
	case f.List != nil:
		s.listCopies(worker.UID, f.List)
	case f.Object != nil && f.Object.UID != "" && (f.Object.RemoteWorkload != nil || slices.Contains(WorkerQueueKinds, f.Object.Kind)):
		c := &RemoteWorkload{Object: f.Object}
		s.removeCopy(worker.UID, s.copies[worker.UID].byUID[c.UID])
		s.removeCopy(worker.UID, s.copies[worker.UID].byName[c.name()])
		s.putCopy(worker.UID, c)
		if c.RemoteWorkload != nil {
			s.adoptSent(worker.UID, c)
		}
	case f.Deleted != nil:
		s.removeCopy(worker.UID, s.copies[worker.UID].byUID[f.Deleted.UID])
	}
}

func (s *State) listCopies(worker events.UID, l *events.List) {
	all := s.copies[worker].byUID
	mark := func(c *RemoteWorkload, unnamed bool) {
		if c != nil {
			c.Unnamed = unnamed
			s.markCopy(worker, c)
		}
	}
	ofKind := func(c *RemoteWorkload) bool {
		return c.name().kind == l.Kind || (c.RemoteWorkload != nil && !slices.Contains(WorkerQueueKinds, l.Kind))
	}
	if l.Begin {
		for _, c := range all {
			if ofKind(c) {
				mark(c, true)
			}
		}
	}
	for _, uid := range l.Unchanged {
		mark(all[uid], false)
	}
	if l.End {
		for _, c := range all {
			if c.Unnamed && ofKind(c) {
				s.removeCopy(worker, c)
			}
		}
	}
}

func (s *State) putCopy(worker events.UID, c *RemoteWorkload) {
	if s.copies[worker].byUID == nil {
		s.copies[worker] = copies{map[events.UID]*RemoteWorkload{}, map[objectName]*RemoteWorkload{}, map[events.UID]set[*RemoteWorkload]{}}
	}
	s.copies[worker].byUID[c.UID], s.copies[worker].byName[c.name()] = c, c
	s.copies[worker].indexSlice(c, true)
	s.markCopy(worker, c)
}

func (s *State) removeCopy(worker events.UID, c *RemoteWorkload) {
	if c != nil {
		delete(s.copies[worker].byUID, c.UID)
		delete(s.copies[worker].byName, c.name())
		s.copies[worker].indexSlice(c, false)
		s.markCopy(worker, c)
	}
}

func (s *State) markCopy(worker events.UID, c *RemoteWorkload) {
	if s.Changes != nil {
		s.Changes.Copies.add(RemoteWorkloadKey{worker, c.UID})
	}
	if c.RemoteWorkload == nil {
		s.SpecVersion++
		return
	}
	if o := s.Named(events.KindWorkload, c.Namespace, c.Name); o != nil && o.Bound != nil {
		s.markWorkload(o.Bound)
	}
	if w := s.workloadOfJob(c.RemoteWorkload.Job); w != nil {
		s.markWorkload(w)
	}
	for w := range s.remote[copyName(c.Namespace, c.Name)] {
		s.markWorkload(w)
	}
}

func (s *State) workerChanged(o *Object) {
	if s.Objects[o.UID] == nil {
		for _, c := range s.copies[o.UID].byUID {
			s.removeCopy(o.UID, c)
		}
		delete(s.copies, o.UID)
	}
	s.checksChanged()
}
