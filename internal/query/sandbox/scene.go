package sandbox

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Scene is the part of a state that bears on one waiting Workload: its cohort
// tree, all who hold quota there, and the front of each line.
//
// Only a line's head is ever tried. So while the last that was taken from a line
// still waits, those behind it would have made no difference.
type Scene struct {
	source   *ledger.State
	subject  *ledger.Workload
	objects  []*ledger.Object
	work     []*ledger.Workload
	frontier map[events.WorkloadID]bool
	places   bool // the nodes are part of it
	// horizon is when the first of the work ends that is not singled out, or 0.
	horizon events.Time
}

// SceneOf takes up to depth Workloads of each line, or returns nil if that makes
// more than limit in all. It is good until the state changes.
func SceneOf(s *ledger.State, subject *ledger.Workload, depth, limit int) *Scene {
	scene := &Scene{source: s, subject: subject, work: []*ledger.Workload{subject}, frontier: map[events.WorkloadID]bool{}}
	root, size := subject.Queue.ClusterQueue.Root, 0
	for cq := range ledger.QueuesIn(root) {
		for _, w := range cq.Unqueued() { // they come back once their queue resumes, or after a backoff
			if w != subject && w.BlockingCheck() == nil && !s.AwaitsJob(w) {
				scene.work = append(scene.work, w)
			}
		}
		scene.work = append(append(scene.work, scene.running(cq)...), cq.Stopping...)
		for line := range cq.Buckets {
			size += min(len(line.Members()), depth)
		}
	}
	scene.places = slices.ContainsFunc(root.Queues, func(n *quota.Node) bool { return ledger.QueueAt(n).Places() })
	if scene.places {
		for _, w := range s.TopologyAssigned() { // nodes are shared beyond a tree
			if cq, _ := w.Usage(); cq.Root != root && w.Charged() {
				scene.work = append(scene.work, w)
			}
		}
		size += 2 * s.Nodes.Len()
	}
	if size+len(scene.work) > limit {
		return nil
	}
	for cq := range ledger.QueuesIn(root) {
		for line := range cq.Buckets {
			first := slices.DeleteFunc(line.First(depth+1), func(w *ledger.Workload) bool { return w == subject })
			if len(line.Members()) > depth+1 {
				scene.frontier[first[len(first)-1].ID] = true
			}
			scene.work = append(scene.work, first...)
		}
	}
	slices.SortFunc(scene.work, func(a, b *ledger.Workload) int { return cmp.Compare(a.ID, b.ID) })
	scene.gather(root)
	return scene
}

// Size is how many objects each World has to copy.
func (sc *Scene) Size() int { return len(sc.work) + len(sc.objects) }

// gather finds the objects that the scheduler reads for this tree and this work.
func (sc *Scene) gather(root *quota.Node) {
	s, seen := sc.source, map[*ledger.Object]bool{nil: true}
	add := func(objects ...*ledger.Object) {
		for _, o := range objects {
			if !seen[o] {
				seen[o], sc.objects = true, append(sc.objects, o)
			}
		}
	}
	for nodes := []*quota.Node{root}; len(nodes) > 0; nodes = nodes[1:] {
		add(s.ObjectAt(nodes[0]))
		nodes = append(nodes, nodes[0].Children...)
	}
	for _, w := range sc.work {
		add(w.Queue.Object)
		for i := range w.Spec.PodSets {
			for _, template := range w.Spec.PodSets[i].Pod.Claims {
				add(s.Named(events.KindClaimTemplate, w.Namespace, template))
			}
		}
		if !seen[s.Named(events.KindNamespace, "", w.Namespace)] {
			add(s.Named(events.KindNamespace, "", w.Namespace))
			add(s.All(events.KindLimitRange, w.Namespace)...)
		}
	}
	for _, kind := range []events.Kind{events.KindResourceFlavor, events.KindTopology, events.KindRuntimeClass, events.KindDeviceClass} {
		add(s.All(kind, "")...)
	}
	add(slices.Concat(s.QueuePolicies(), s.Reservations())...)
	if sc.places {
		add(slices.Concat(s.All(events.KindNode, ""), s.All(events.KindNodeLoad, ""))...)
	}
}

// Trial is a World that began as a Scene.
type Trial struct {
	*World
	Subject *ledger.Workload
	// Slice is, if the subject is a growth, the stand-in for the pods that run.
	Slice events.UID
	// Shallow means that the scene took too few from some line, so that the trial says nothing.
	Shallow bool
	// Horizon, unless 0, is the time from which the trial says nothing.
	Horizon events.Time
	// Evictions counts the preemptions.
	Evictions int
	// Learned is kept up to date after Expect.
	Learned Learned

	scene *Scene
}

// Try returns a copy of the scene, in which all that is stopping is about to have
// stopped, unless it is overdue.
func (sc *Scene) Try(now events.Time) *Trial {
	header := sc.source.Header
	if policy := header.Config.PodsReady; policy != nil {
		header.Config.PodsReady = &events.PodsReadyPolicy{Timeout: Forever, KeepPlace: policy.KeepPlace}
	}
	entries := make([]ledger.Stored, 0, 1+len(sc.objects)+2*len(sc.work))
	put := func(e ledger.Entry) { entries = append(entries, ledger.Stored{Entry: e}) }
	put(ledger.Entry{Header: &header})
	for _, o := range sc.objects {
		put(ledger.Entry{Object: &ledger.Object{Object: sc.plain(o), Arrival: o.Arrival, Past: o.Past}})
	}
	for _, w := range sc.work {
		supposed := w.ToSuppose()
		w = w.Addition()
		o := StandIn(w)
		o.Name = string(o.UID) // two may have one name, if one's object is gone
		o.Workload.Inactive, o.Workload.Status.Reclaimable = w.Inactive(), w.Reclaimed()
		for _, name := range w.ClosedPreemptionGates() {
			o.Workload.PreemptionGates = append(o.Workload.PreemptionGates, events.PreemptionGate{Name: name})
		}
		put(ledger.Entry{Object: &ledger.Object{Object: o, Supposed: supposed}})
		put(ledger.Entry{Workload: detach(w, o.UID)})
	}
	entries = append(entries, sc.source.HistoryEntries(sc.work)...)
	for cq := range ledger.QueuesIn(sc.subject.Queue.ClusterQueue.Root) {
		if cq.Policies.Budget.Spec != nil {
			entries = append(entries, sc.source.MeterEntries(cq.Name)...)
		}
	}
	t := &Trial{World: on(ledger.Restore(entries), max(now, header.Now)), Horizon: sc.horizon, scene: sc}
	if old := sc.subject.Replaced(); old != nil {
		t.Slice = UIDOf(old.ID)
	}
	t.Subject, t.Watch = t.State.Workloads[sc.subject.ID], func(d *events.Decision) {
		t.Shallow = t.Shallow || ((d.Reserve != nil || d.Preempt != nil) && sc.frontier[d.Workload])
		if (d.Evict != nil && d.Evict.By != 0) || (d.Shrink != nil && d.Shrink.By != 0) {
			t.Evictions++
		}
	}
	for _, w := range sc.work {
		switch {
		case w.Shrinking() && w.KeepsQuota():
			t.shrink(t.State.Workloads[w.ID])
		case !w.Stopping() || w.Overdue():
		case w.Discarded() != "":
			t.release(t.State.Workloads[w.ID])
			t.Delete(UIDOf(w.ID))
		default:
			t.release(t.State.Workloads[w.ID])
		}
	}
	return t
}

// plain keeps a queue inactive that would not be without its checks.
func (sc *Scene) plain(o *ledger.Object) *events.Object {
	if o.Load != nil {
		return WithoutPlacedPods(o.Object)
	}
	plain := unchecked(o.Object)
	if plain != o.Object && !sc.source.ClusterQueues[o.Name].Active() && plain.ClusterQueue.Stop == "" {
		plain.ClusterQueue.Stop = events.Hold
	}
	return plain
}

// detach cuts a Workload loose from its job, its checks and its worker.
func detach(w *ledger.Workload, standIn events.UID) *ledger.Workload {
	c := w.Detached()
	c.Spec = w.SpecWithoutJob()
	c.JobUID, c.ObjectUID, c.Generated, c.MultiPod, c.FromParent = "", standIn, false, false, false
	c.Class, c.ClassValue, c.Status.Reprioritized, c.Status.Deactivating = events.Class{}, nil, false, false
	c.Status.Shown, c.Status.Withdrawn, c.Status.Releasing, c.MustStop = false, false, false, false
	c.Status.Revoked, c.Status.Replaces = false, 0
	c.Status.CheckStates, c.Status.Retried, c.Status.Dispatch, c.Status.PodsReady = nil, nil, ledger.Dispatch{}, events.Condition{}
	if w.KeepsQuota() && w.DomainAssignments() != nil && !c.Admitted().True { // its queue may be of another tree, and missing
		c.Status.Admitted = events.Condition{True: true, Since: c.ReservedAt()}
	}
	if c.Freed() {
		c.Status.Admission, c.Status.Freed, c.Status.Admitted = nil, false, events.Condition{}
	}
	return c
}
