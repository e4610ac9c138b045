package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// AsideWorkloads returns the Workloads that are set aside, by ID.
func (s *State) AsideWorkloads() []*Workload {
	return slices.SortedFunc(maps.Keys(s.aside), func(a, b *Workload) int { return cmp.Compare(a.ID, b.ID) })
}

// AsideObjects returns the objects that are set aside, in order of arrival. It looks at all.
func (s *State) AsideObjects() (objects []*Object) {
	for _, o := range s.Objects {
		if o.Aside != "" {
			objects = append(objects, o)
		}
	}
	slices.SortFunc(objects, byArrival)
	return objects
}

func (s *State) setAside(d *events.Decision) error {
	switch o, w := s.Objects[d.Aside.Object], s.Workloads[d.Workload]; {
	case o != nil:
		s.setObjectAside(o, d.Aside.Cause)
	case w != nil:
		s.setWorkloadAside(w, d.Aside.Cause)
	default:
		return fmt.Errorf("there is no Workload %d, nor an object with UID %q, to set aside", d.Workload, d.Aside.Object)
	}
	return nil
}

func (s *State) setObjectAside(o *Object, cause events.AsideCause) {
	if o.Aside == cause {
		return
	}
	o.Aside = cause
	s.markObject(o)
	if cq := s.ClusterQueues[o.Name]; cq != nil && cq.Object == o {
		s.SpecVersion++
		s.markQueue(cq)
	}
}

// setWorkloadAside leaves it its quota. No claim counts on that any more, as nothing would release it.
func (s *State) setWorkloadAside(w *Workload, cause events.AsideCause) {
	w.ensureStatus()
	w.Status.Aside, w.Status.ClaimedBy, w.Status.ClaimRule = cause, 0, ""
	s.reindex(w)
	if w.Status.admissionCharge.cq != nil {
		s.SpecVersion++
		s.markQueue(w.Status.admissionCharge.cq)
	}
}

func (s *State) indexAside(w *Workload) {
	if w.Aside() != "" {
		s.aside.add(w)
	} else {
		delete(s.aside, w)
	}
}

// tryAgain takes back what was set aside and depends on an object that has changed.
func (s *State) tryAgain(o *Object) {
	s.setObjectAside(o, "")
	if o.Bound != nil && o.Bound.Aside() != "" {
		s.setWorkloadAside(o.Bound, "")
	}
	if o.Kind != events.KindClusterQueue {
		return
	}
	for _, w := range s.AsideWorkloads() {
		if w.Queue.ClusterQueue.Name == o.Name {
			s.setWorkloadAside(w, "")
		}
	}
}

// awaitObject notes since when a bucket's head has had all that it needs to preempt but its object.
func (s *State) awaitObject(w *Workload, reason *events.Reason) {
	if s.NotesAwaiting(w, reason) {
		w.ensureStatus()
		w.Status.AwaitedAt = s.Now
		s.markWorkload(w)
	}
}

// NotesAwaiting reports whether recording a reason would begin a Workload's wait for its object.
func (s *State) NotesAwaiting(w *Workload, reason *events.Reason) bool {
	return reason.Cause == events.WaitObject && s.Format > events.Format1 && w.ObjectUID == "" && w.AwaitedAt() == 0
}

// LacksObject reports whether a Workload has left its bucket to wait for its object alone.
func (w *Workload) LacksObject() bool { return w.Uncreated() && w.ObjectUID == "" }
