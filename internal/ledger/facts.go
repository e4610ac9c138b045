package ledger

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Observe evolves the state by a fact, and keeps parts of it.
func (s *State) Observe(f *events.Fact) {
	if f.Cluster != "" {
		s.observeWorker(f)
		return
	}
	switch {
	case f.IngestStarted != nil:
		s.Log = cmp.Or(s.Log, f.IngestStarted.Log) // a Readopt may have replaced it
		s.beginListing()
		clear(s.listing)
		for _, kind := range f.IngestStarted.Kinds {
			s.listing[kind] = nil
		}
		s.forgetUnwatched()
		s.restartQueueTimeouts()
		s.BackSince = 0
	case f.Config != nil:
		s.configure(f.Config)
	case f.List != nil:
		s.list(f.List)
	case f.Object != nil:
		s.put(f.Object)
	case f.Deleted != nil:
		s.remove(s.Objects[f.Deleted.UID])
	case f.Diverged != nil:
		s.diverge(f.Diverged.Cause)
	case f.Watermark != nil:
		s.watermark(f.Watermark)
	}
}

// forgetUnwatched removes the jobs, claim templates and DeviceClasses of kinds that are no longer watched, as
// nothing would tell of their end.
func (s *State) forgetUnwatched() {
	for _, o := range s.Objects {
		if _, watched := s.listing[o.Kind]; !watched && (o.Job != nil || slices.Contains(events.DeviceKinds, o.Kind)) {
			s.remove(o)
		}
	}
}

func (s *State) configure(c *events.Config) {
	if reflect.DeepEqual(&s.Config, c) {
		return
	}
	if was, is := s.Config.PodsReady, c.PodsReady; was == nil || is == nil || was.Timeout != is.Timeout || was.Recovery != is.Recovery {
		s.PodsWatchedSince = 0
	}
	switchesMultiKueue := s.Config.MultiKueue.Off != c.MultiKueue.Off
	switchesMode := s.Config.Observing != c.Observing
	s.Config = *c
	if switchesMode && s.Cycle > 0 {
		s.diverge(events.KueueActed)
	}
	if switchesMultiKueue || switchesMode {
		s.checksChanged()
	}
	if !c.MultiKueue.AutomateQuota {
		s.forgetWorkerQueues()
	}
	s.SpecVersion++
	for _, w := range s.Workloads {
		s.reindex(w)
	}
	for _, lq := range s.LocalQueues {
		s.weigh(lq)
	}
	s.MarkAllDirty()
}

func (s *State) list(l *events.List) {
	if l.Begin {
		s.beginListing()
		unnamed := set[events.UID]{}
		for o := range s.members[scope{kind: l.Kind}] {
			unnamed.add(o.UID)
		}
		s.listing[l.Kind] = unnamed
	}
	for _, uid := range l.Unchanged {
		delete(s.listing[l.Kind], uid)
	}
	if l.End {
		for _, uid := range slices.Sorted(maps.Keys(s.listing[l.Kind])) {
			s.remove(s.Objects[uid])
		}
		delete(s.listing, l.Kind)
		s.noteServed(l.Kind, !l.Unserved)
		s.dequeueKind(l.Kind, l.Unserved)
	}
}

func (s *State) noteServed(kind events.Kind, served bool) {
	switch i, unserved := slices.BinarySearch(s.Unserved, kind); {
	case served && unserved:
		s.Unserved = append([]events.Kind(nil), slices.Concat(s.Unserved[:i], s.Unserved[i+1:])...)
	case !served && !unserved:
		s.Unserved = slices.Insert(s.Unserved, i, kind)
	default:
		return
	}
	s.checksChanged()
	s.noteTemplatesServed()
	if kind == events.KindNode {
		s.markNodesChanged()
	}
	if slices.Contains(s.Config.Kinds, kind) {
		s.MarkAllDirty() // its jobs, and the Workloads that wait for theirs
	}
}

func (s *State) put(f *events.Object) {
	if !wellFormed(f) {
		return
	}
	s.checkStart(f.Job)
	delete(s.listing[f.Kind], f.UID)
	o := s.Objects[f.UID]
	// Ingest repeats a fact only in a list. Any other repeat of work merely has it looked at again.
	_, listed := s.listing[f.Kind]
	if o != nil && (listed || (f.Job == nil && f.Workload == nil)) && reflect.DeepEqual(o.Object, f) {
		return
	}
	if o != nil && (o.Kind != f.Kind || o.Namespace != f.Namespace || o.Name != f.Name || (o.Job == nil) != (f.Job == nil)) {
		return // a UID never changes its identity
	}
	var old *events.Object
	if o == nil {
		// Within a kind, facts are in order: the name's last bearer is gone.
		s.remove(s.Named(f.Kind, f.Namespace, f.Name))
		s.Arrivals++
		o = &Object{Arrival: s.Arrivals, Fresh: f.Job != nil}
		if f.LocalQueue != nil {
			o.Past = f.LocalQueue.Past
		}
		s.Objects[f.UID] = o
	} else {
		old = o.Object
	}
	moves := old == nil || !sameIndexes(old, f)
	if moves && old != nil {
		s.index(o, false)
	}
	o.Object = withAbandonedPods(f, old)
	if old == nil {
		s.rejoin(o)
	}
	o.Fresh = o.Fresh && f.Job.Spec != nil
	if moves {
		s.index(o, true)
	}
	s.noteMarks(o)
	s.noteQuietStop(o, old)
	if f.Workload != nil && o.Bound != nil {
		s.takeInputs(o.Bound, old.Workload, f.Workload)
	}
	s.changed(o, old)
}

// wellFormed reports whether a fact has what the rest of the code relies on.
// Ingest writes no other, but a log file may come from anywhere.
func wellFormed(f *events.Object) bool {
	switch {
	case f.UID == "":
		return false
	case f.Kind == events.KindWorkload:
		return f.Job == nil && f.Workload != nil
	case f.Kind.IsJob():
		return f.Kind != anyJob && f.Job != nil && f.Workload == nil
	}
	return f.Name != "" && f.Job == nil && f.Workload == nil
}

func (s *State) remove(o *Object) {
	if o == nil {
		return
	}
	delete(s.Objects, o.UID)
	s.index(o, false)
	if w := o.Bound; w != nil && w.Job == o {
		w.Job = nil
		s.awaitJob(w)
	} else if w != nil {
		w.Object = nil
	}
	s.changed(o, o.Object)
}

// sameIndexes reports whether two facts of one object are surely indexed alike.
func sameIndexes(a, b *events.Object) bool {
	sameOwner := a.Owner == b.Owner || (a.Owner != nil && b.Owner != nil && *a.Owner == *b.Owner)
	return sameOwner && (a.Job == nil || (a.Job.PodGroup == nil && b.Job.PodGroup == nil && a.Job.Prebuilt == b.Job.Prebuilt))
}

func (s *State) index(o *Object, present bool) {
	switch home := (scope{o.Kind, o.Namespace}); {
	case !present:
		delete(s.named[home], o.Name)
		if len(s.named[home]) == 0 {
			delete(s.named, home)
		}
	case s.named[home] == nil:
		s.named[home] = map[string]*Object{o.Name: o}
	default:
		s.named[home][o.Name] = o
	}
	s.members.mark(scope{kind: o.Kind}, o, present)
	if o.Kind == events.KindLimitRange {
		s.members.mark(scope{o.Kind, o.Namespace}, o, present)
	}
	if o.Owner != nil {
		s.owned.mark(o.Owner.UID, o, present)
	}
	if o.Job != nil {
		s.members.mark(scope{anyJob, o.Namespace}, o, present)
		if podGroup := o.Job.PodGroup; podGroup != nil && podGroup.Parent != "" {
			s.siblings.mark(podGroup.Parent, o, present)
		}
		if o.Job.Prebuilt != "" {
			s.prebuilt.mark(objectName{events.KindWorkload, o.Namespace, o.Job.Prebuilt}, o, present)
		} else if o.Job.PodGroup != nil && o.Job.PodGroup.MultiPod {
			s.prebuilt.mark(objectName{events.KindWorkload, o.Namespace, o.Job.WorkloadName}, o, present)
		}
	}
}

// changed brings up to date whatever is derived from an object that was put or
// removed, and touches whatever may now be decided differently.
func (s *State) changed(o *Object, old *events.Object) {
	defer s.tryAgain(o)
	s.markObject(o)
	switch o.Kind {
	case events.KindClusterQueue:
		s.clusterQueueChanged(o, old)
	case events.KindLocalQueue:
		s.localQueueChanged(o, old)
	case events.KindNamespace:
		s.SpecVersion++
		for job := range s.members[scope{anyJob, o.Name}] {
			s.markObject(job)
		}
		s.markQueuesOf(o.Name)
	case events.KindLimitRange:
		s.podDefaultsChanged(o)
		s.markQueuesOf(o.Namespace)
	case events.KindRuntimeClass:
		s.podDefaultsChanged(o)
		s.markQueues()
		s.markNodesChanged()
	case events.KindResourceFlavor, events.KindTopology, events.KindAdmissionCheck:
		s.SpecVersion++
		if o.Kind != events.KindAdmissionCheck {
			s.flavorEdited(o, old)
			s.Nodes.DropTrees()
			s.markNodesChanged()
		}
		s.referentChanged(o, old)
	case events.KindClaimTemplate, events.KindDeviceClass:
		s.devicesChanged(o)
	case events.KindNode, events.KindNodeLoad:
		s.nodeChanged(o.Name)
	case events.KindProvisioningConfig, events.KindMultiKueueConfig:
		s.checksChanged()
	case events.KindMultiKueueCluster:
		s.workerChanged(o)
	case events.KindProvisioningRequest:
		s.requestChanged(o)
	case events.KindPriorityClass, events.KindWorkloadPriorityClass:
		s.classChanged(o)
	case events.KindCohort:
		s.cohortChanged(o)
	case events.KindQueuePolicy:
		s.policyChanged()
	case events.KindReservation:
		s.reservationChanged()
	case events.KindWorkload:
		s.workChanged(o)
	default: // a job
		s.workChanged(o)
		if old != nil && old.Job != nil {
			s.markSiblings(old.Job.PodGroup)
		}
	}
}

func (s *State) workChanged(o *Object) {
	if o.Bound != nil {
		s.reindex(o.Bound)
		s.markSiblings(o.Bound.PodGroup())
	}
	s.markRelatives(o)
}

// classChanged looks at every job and Workload, as classes rarely change.
func (s *State) classChanged(class *Object) {
	for _, o := range s.Objects {
		named := o.Job != nil && (o.Job.Class == class.Name || o.Hold.Cause == events.HoldClassNotFound)
		if named || (o.Bound != nil && o.Bound.Class.Name == class.Name) {
			s.markObject(o)
		}
	}
}
