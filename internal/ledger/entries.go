package ledger

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// EntryKey names a part of the state that is stored by itself. At most one
// field is set; with none it names the Header.
type EntryKey struct {
	Object   events.UID
	Workload events.WorkloadID
	Bucket   *BucketKey
	Head     string
	Copy     RemoteWorkloadKey
	History  Submitter
	// These two name a ClusterQueue.
	Meter     string
	PastSlots string
}

// Entry is a stored part of the state. All else is derived from the entries.
type Entry struct {
	Header   *Header
	Object   *Object
	Workload *Workload
	Wait     *events.Reason
	Head     events.WorkloadID
	Copy     *RemoteWorkload
	History  *History

	Meter     *Meter
	PastSlots *PastSlots
}

// Entries yields the entries that changes names, with nil for one that is gone,
// or all of them in a fixed order if changes is nil. Lists that are under way
// are not among them.
func (s *State) Entries(changes *Changes) iter.Seq2[EntryKey, *Entry] {
	if changes == nil {
		changes = s.everything()
	}
	return func(yield func(EntryKey, *Entry) bool) {
		emit := func(key EntryKey) bool { return yield(key, s.entry(key)) }
		_ = emit(EntryKey{}) &&
			each(changes.Objects, cmp.Compare, func(uid events.UID) bool { return emit(EntryKey{Object: uid}) }) &&
			each(changes.Workloads, cmp.Compare, func(id events.WorkloadID) bool { return emit(EntryKey{Workload: id}) }) &&
			each(changes.Buckets, bucketOrder, func(bucket BucketKey) bool { return emit(EntryKey{Bucket: &bucket}) }) &&
			each(changes.Heads, cmp.Compare, func(name string) bool { return emit(EntryKey{Head: name}) }) &&
			each(changes.Copies, copyOrder, func(key RemoteWorkloadKey) bool { return emit(EntryKey{Copy: key}) }) &&
			each(changes.Histories, submitterOrder, func(by Submitter) bool { return emit(EntryKey{History: by}) }) &&
			each(changes.Meters, cmp.Compare, func(name string) bool { return emit(EntryKey{Meter: name}) }) &&
			each(changes.PastSlots, cmp.Compare, func(name string) bool { return emit(EntryKey{PastSlots: name}) })
	}
}

// each visits a set in order, and reports whether every visit returned true.
func each[T comparable](items set[T], order func(a, b T) int, visit func(T) bool) bool {
	sorted := slices.AppendSeq(make([]T, 0, len(items)), maps.Keys(items))
	slices.SortFunc(sorted, order)
	return !slices.ContainsFunc(sorted, func(item T) bool { return !visit(item) })
}

func copyOrder(a, b RemoteWorkloadKey) int {
	return cmp.Or(cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Copy, b.Copy))
}

func bucketOrder(a, b BucketKey) int {
	return cmp.Or(cmp.Compare(a.Queue.Namespace, b.Queue.Namespace), cmp.Compare(a.Queue.Name, b.Queue.Name),
		slices.Compare(a.Scheduling.Hash[:], b.Scheduling.Hash[:]), cmp.Compare(a.Scheduling.Reclaimed, b.Scheduling.Reclaimed),
		cmp.Compare(a.Scheduling.Alone, b.Scheduling.Alone), cmp.Compare(a.Scheduling.User, b.Scheduling.User))
}

func (s *State) everything() *Changes {
	all := newChanges()
	for uid := range s.Objects {
		all.Objects.add(uid)
	}
	for id := range s.Workloads {
		all.Workloads.add(id)
	}
	for worker, its := range s.copies {
		for uid := range its.byUID {
			all.Copies.add(RemoteWorkloadKey{worker, uid})
		}
	}
	for by := range s.histories {
		all.Histories.add(by)
	}
	for name := range s.meters.present {
		all.Meters.add(name)
	}
	for name := range s.meters.past {
		all.PastSlots.add(name)
	}
	for name, cq := range s.ClusterQueues {
		if cq.Head != 0 {
			all.Heads.add(name)
		}
		for bucket := range cq.Buckets {
			if bucket.Wait != nil {
				all.Buckets.add(bucket.Key)
			}
		}
	}
	return all
}

func (s *State) entry(key EntryKey) *Entry {
	var e Entry
	switch {
	case key.Object != "":
		e.Object = s.Objects[key.Object]
	case key.Workload != 0:
		e.Workload = s.Workloads[key.Workload]
	case key.Bucket != nil:
		if bucket := s.Bucket(*key.Bucket); bucket != nil {
			e.Wait = bucket.Wait
		}
	case key.Copy != RemoteWorkloadKey{}:
		e.Copy = s.copies[key.Copy.Worker].byUID[key.Copy.Copy]
	case key.History != Submitter{}:
		e.History = s.histories[key.History]
	case key.Meter != "":
		e.Meter = s.meters.present[key.Meter]
	case key.PastSlots != "":
		e.PastSlots = s.meters.past[key.PastSlots]
	case key.Head != "":
		if cq := s.ClusterQueues[key.Head]; cq != nil {
			e.Head = cq.Head
		}
	default:
		e.Header = &s.Header
	}
	if e == (Entry{}) {
		return nil
	}
	return &e
}

// Lists returns, for each kind whose list has not ended, the objects that it has
// not named so far. With all entries, they are the whole of a state that is not Synced.
func (s *State) Lists() map[events.Kind][]events.UID {
	lists := map[events.Kind][]events.UID{}
	for kind, unnamed := range s.listing {
		lists[kind] = slices.Sorted(maps.Keys(unnamed))
	}
	return lists
}

// RestoreLists gives a restored state what Lists returned.
func (s *State) RestoreLists(lists map[events.Kind][]events.UID) {
	for kind, unnamed := range lists {
		s.listing[kind] = set[events.UID]{}
		for _, uid := range unnamed {
			s.listing[kind].add(uid)
		}
	}
}

// Stored is an entry with its key.
type Stored struct {
	Key   EntryKey
	Entry Entry
}

// Detached returns a copy of a Workload as it would be stored, for another state.
func (w *Workload) Detached() *Workload {
	c := w.Clone()
	c.Job, c.Object, c.Queue = nil, nil, nil
	c.Request = Request{}
	c.Status.admissionCharge, c.Status.claimCharge, c.pending = quotaCharge{}, quotaCharge{}, false
	c.Status.nodeCharge, c.Status.replaced, c.Status.replacement = nodes.Assignment{}, nil, nil
	c.Status.Victims = slices.Clone(c.Victims()) // the other lists are replaced, never changed
	return c
}

// Restore rebuilds a state from its entries, in any order.
func Restore(entries []Stored) *State {
	r := NewRestorer()
	for _, e := range entries {
		r.Add(e)
	}
	return r.State()
}

// Restorer is Restore for entries that come one by one.
type Restorer struct {
	state     *State
	workloads []*Workload
	waits     []Stored
}

// NewRestorer returns a Restorer that has no entries.
func NewRestorer() *Restorer { return &Restorer{state: New()} }

// Add takes an entry, and keeps what it refers to.
func (r *Restorer) Add(e Stored) {
	s := r.state
	if e.Entry.Header != nil {
		s.Header = *e.Entry.Header
	}
	if o := e.Entry.Object; o != nil {
		s.Objects[o.UID] = o
		s.index(o, true)
	}
	if c := e.Entry.Copy; c != nil {
		s.putCopy(e.Key.Copy.Worker, c)
	}
	if h := e.Entry.History; h != nil {
		s.histories[e.Key.History] = h
	}
	s.meters.restore(e)
	if w := e.Entry.Workload; w != nil {
		r.workloads = append(r.workloads, w)
	}
	if e.Key.Bucket != nil || e.Entry.Head != 0 {
		r.waits = append(r.waits, e)
	}
}

// State derives the rest, and ends the Restorer's use.
func (r *Restorer) State() *State {
	s := r.state
	s.due.through = s.clusterNow()
	for _, o := range s.All(events.KindClusterQueue, "") {
		s.clusterQueueChanged(o, nil)
	}
	for _, o := range s.All(events.KindCohort, "") {
		s.cohortChanged(o)
	}
	for _, o := range s.All(events.KindLocalQueue, "") {
		s.localQueueChanged(o, nil)
	}
	s.policyChanged()
	s.reservationChanged()
	s.rebuildTrees()
	for _, kind := range []events.Kind{events.KindLimitRange, events.KindRuntimeClass} {
		for o := range s.members[scope{kind: kind}] {
			s.podDefaultsChanged(o)
		}
	}
	s.restoreDevices()
	for _, kind := range []events.Kind{events.KindNode, events.KindNodeLoad} {
		for o := range s.members[scope{kind: kind}] {
			s.nodeChanged(o.Name)
		}
	}
	var replacements []*Workload
	for _, w := range r.workloads {
		s.Workloads[w.ID] = w
		w.Job, w.Object = s.Objects[w.JobUID], s.Objects[w.ObjectUID]
		if w.Job != nil {
			w.Job.Bound, w.JobUID = w, w.Job.UID // equal, but now one copy of the text
		}
		if w.Object != nil {
			w.Object.Bound, w.ObjectUID = w, w.Object.UID
			if w.Name == w.Object.Name {
				w.Name = w.Object.Name // so that the decoded copy can be freed
			}
		}
		if source := w.Source(); source != w.Spec && reflect.DeepEqual(source, w.Spec) {
			w.Spec = source
		}
		if w.Status != nil && w.Status.Replaces != 0 {
			replacements = append(replacements, w) // without its slice it would seem to await its job, and lose its claim
			continue
		}
		s.awaitJob(w)
		s.reindex(w)
	}
	for _, w := range replacements {
		s.relink(w)
		s.awaitJob(w)
		s.reindex(w)
	}
	for _, e := range r.waits {
		if e.Key.Bucket != nil && s.Bucket(*e.Key.Bucket) != nil {
			s.Bucket(*e.Key.Bucket).Wait = e.Entry.Wait
		}
		if cq := s.ClusterQueues[e.Key.Head]; cq != nil && e.Entry.Head != 0 {
			cq.Head = e.Entry.Head
		}
	}
	return s
}
