package plan

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
)

// KindJobPod is the kind of the pods that JobPods selects. A Cache must hold them
// while the state UsesTopology. Those of pod groups come as podgroup.Pod.
const KindJobPod events.Kind = "JobPod"

// JobPods is a label selector for the pods that other controllers make from started templates.
const JobPods = api.PodSetLabel + "," + api.ManagedKey + "!=true"

// skew, in milliseconds, is how far the API server's clock may be ahead.
const skew = 10_000

type hallKey struct{ namespace, workload, podSet string }

// lobby sorts the pods of placed pod sets into halls.
type lobby struct {
	byRef map[Ref]*guest
	byUID map[events.UID]*guest
	halls map[hallKey]*hall

	changedPods  []Ref
	changedHalls []*hall
}

func newLobby() lobby {
	return lobby{byRef: map[Ref]*guest{}, byUID: map[events.UID]*guest{}, halls: map[hallKey]*hall{}}
}

// note is told of each change to the cache. The lobby looks later, so that a pod
// keeps its offer when a new list takes it out and puts it back.
func (l *lobby) note(ref Ref, live *Live) {
	if ref.Kind != KindJobPod && ref.Kind != podgroup.Pod {
		return
	}
	if _, belongs := hallOf(live); belongs || l.byRef[ref] != nil {
		l.changedPods = append(l.changedPods, ref)
	}
}

// hallOf knows nothing of the pods that wait for admission: their roster brings them.
func hallOf(live *Live) (key hallKey, belongs bool) {
	if live == nil || live.gone {
		return key, false
	}
	pod := live.Object.(*corev1.Pod)
	key = hallKey{pod.Namespace, pod.Annotations[api.WorkloadAnnotation], pod.Labels[api.PodSetLabel]}
	over := pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	placed := live.Kind == KindJobPod || jobs.HasMode(pod.Annotations)
	return key, key.workload != "" && key.podSet != "" && placed && !over && !podgroup.IsGated(pod)
}

// absorb brings the halls up to date with the cache.
func (c *Cache) absorb() {
	l := &c.lobby
	changed := l.changedPods
	l.changedPods = nil
	slices.SortFunc(changed, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	for _, ref := range changed {
		old, live := l.byRef[ref], c.Get(ref)
		if old != nil && live != nil && old.UID() == live.UID() && old.version == live.version {
			continue
		}
		if old != nil {
			l.remove(old)
		}
		if key, belongs := hallOf(live); belongs {
			l.add(key, live)
		}
	}
}

func (l *lobby) add(key hallKey, live *Live) *guest {
	h := l.halls[key]
	if h == nil {
		h = &hall{key: key, guests: map[*guest]struct{}{}}
		l.halls[key] = h
	}
	pod := live.Object.(*corev1.Pod)
	g := &guest{Live: live, pod: pod, gated: podgroup.IsGated(pod) || slices.Contains(pod.Spec.SchedulingGates, jobs.TopologyGate)}
	l.byRef[live.Ref()], l.byUID[live.UID()] = g, g
	l.touch(h)
	h.enter(g)
	return g
}

func (l *lobby) remove(g *guest) {
	delete(l.byRef, g.Ref())
	if l.byUID[g.UID()] == g {
		delete(l.byUID, g.UID())
	}
	l.touch(g.hall)
	g.hall.leave(g)
}

func (l *lobby) touch(h *hall) {
	if n := len(l.changedHalls); n == 0 || l.changedHalls[n-1] != h {
		l.changedHalls = append(l.changedHalls, h)
	}
}

// hallsOf returns those of a Workload.
func (l *lobby) hallsOf(w *ledger.Workload) (halls []*hall) {
	for i := 0; len(l.halls) > 0 && i < len(w.Spec.PodSets); i++ {
		if h := l.halls[hallKey{w.Namespace, w.Name, w.Spec.PodSets[i].Name}]; h != nil {
			halls = append(halls, h)
		}
	}
	return halls
}

// Lead must be called before the first write is sent. Until then no place is
// offered. It returns the units to plan again.
func (p *Planner) Lead() (units []events.UID) {
	if p.leads {
		return nil
	}
	p.leads, p.ledAt, p.ledCycle = true, p.Now, p.State.Cycle
	for _, w := range p.State.TopologyAssigned() {
		units = append(units, UnitOf(w))
	}
	return units
}

// IsGuest reports whether a UID is that of a pod that may be a unit for the sake of its place.
func (p *Planner) IsGuest(uid events.UID) bool { return p.Live.lobby.byUID[uid] != nil }

// Guests returns the units of the pods that may need a write for the sake of their
// places, through the changes to the cache and to these units since the last call.
func (p *Planner) Guests(changed []events.UID) (units []events.UID) {
	l := &p.Live.lobby
	p.Live.absorb()
	for i := 0; len(l.halls) > 0 && i < len(changed); i++ {
		if w := p.State.Objects[changed[i]].Bound; w != nil {
			for _, h := range l.hallsOf(w) {
				h.due, h.stalled = append(h.due, h.stalled...), nil
				l.touch(h)
			}
		}
	}
	for _, h := range l.changedHalls {
		u := p.unitOfHall(h)
		p.settle(h, u)
		for _, g := range h.due {
			if g.hall != nil {
				units = append(units, g.UID())
			}
		}
		h.due = nil
		if h.refused != nil && h.refused.hall == nil {
			h.refused = nil
			if u != nil {
				p.Wake(UnitOf(u.w), p.Now)
			}
		}
		if len(h.guests) == 0 && l.halls[h.key] == h {
			delete(l.halls, h.key)
		}
	}
	l.changedHalls = nil
	return units
}

// unitOfHall returns nil unless the hall's Workload has places for pods.
func (p *Planner) unitOfHall(h *hall) *unit {
	o := p.State.Named(events.KindWorkload, h.key.namespace, h.key.workload)
	var w *ledger.Workload
	if o != nil {
		w = o.Bound
	} else if live := p.Live.Get(Ref{events.KindWorkload, h.key.namespace, h.key.workload}); live != nil {
		if owner := p.fact(live).Owner; owner != nil && p.State.Objects[owner.UID] != nil {
			w = p.State.Objects[owner.UID].Bound // the log has yet to see the object
		}
	}
	if !p.leads || w == nil || !w.ShouldRun() || w.Remote() || topologyAssignmentOf(w, h.key.podSet) == nil {
		return nil
	}
	// Until its job is started, whatever pods there are belong to an earlier start.
	if w.JobUID != "" && w.PodGroup() == nil {
		if j := p.liveJob(w.Job); j.over() || !p.State.Started(w, j.now) {
			return nil
		}
	}
	if u := p.newUnit(w, nil); u.live != nil && u.object.DeletionTimestamp == nil && !u.seen.Inactive {
		return u
	}
	return nil
}

func assignmentOf(w *ledger.Workload, podSet string) *events.PodSetAssignment {
	if i := slices.IndexFunc(w.Admission.PodSets, func(a events.PodSetAssignment) bool { return a.Name == podSet }); i >= 0 {
		return &w.Admission.PodSets[i]
	}
	return &events.PodSetAssignment{}
}

func topologyAssignmentOf(w *ledger.Workload, podSet string) *events.TopologyAssignment {
	return assignmentOf(w, podSet).Topology
}

func (p *Planner) settle(h *hall, u *unit) {
	var t terms
	if u != nil {
		a := assignmentOf(u.w, h.key.podSet)
		t = terms{topologyAssignment: a.Topology, ranking: u.ranking(a), stamp: p.State.Stamp(u.w), flavor: p.State.Flavor(a.Topology.Flavor)}
		t.token = strconv.FormatInt(int64(p.ledAt), 10) + "/"
		if u.w.Adopted || u.w.StampCycle <= p.ledCycle {
			t.inherited = p.ledAt + skew
		}
	}
	switch {
	case t == h.terms:
	case u == nil:
		h.open(t, nil)
	default:
		h.open(t, u.slicingOf(assignmentOf(u.w, h.key.podSet)))
	}
	h.offer()
}

func (u *unit) ranking(a *events.PodSetAssignment) ranking {
	r, group := ranking{pods: int64(a.Count)}, ""
	for i := range u.object.Spec.PodSets {
		if podSet := &u.object.Spec.PodSets[i]; podSet.Name == a.Name && podSet.TopologyRequest != nil {
			request := podSet.TopologyRequest
			r.index, r.subGroup = ptr.Deref(request.PodIndexLabel, ""), ptr.Deref(request.SubGroupIndexLabel, "")
			r.subGroups, group = int64(ptr.Deref(request.SubGroupCount, 0)), ptr.Deref(request.PodSetGroupName, "")
		}
	}
	// Each Job of a JobSet numbers its pods from 0, with or without a leader.
	for i := 0; r.subGroup == "" && i < len(u.w.Spec.PodSets); i++ {
		if other := &u.w.Spec.PodSets[i]; group != "" && other.Group == group && other.Name != a.Name && other.Count < a.Count {
			r.leaders = int64(other.Count)
		}
	}
	return r
}

// usher keeps a pod group's pods gated unless their pod set has a place for them.
func (r *roster) usher() {
	l, w := &r.Live.lobby, r.u.w
	if !slices.ContainsFunc(w.Admission.PodSets, func(a events.PodSetAssignment) bool { return a.Topology != nil }) {
		return
	}
	r.Live.absorb()
	var guests []*guest
	for _, m := range r.kept {
		podSet := w.Spec.PodSets[r.places[m.UID]].Name
		live := r.Live.Get(Ref{podgroup.Pod, m.Pod.Namespace, m.Name})
		if r.deeds[m.UID] != ungate || topologyAssignmentOf(w, podSet) == nil || live == nil {
			continue
		}
		g := l.byRef[live.Ref()]
		if key := (hallKey{w.Namespace, w.Name, podSet}); g == nil {
			g = l.add(key, live)
		} else if g.hall.key != key {
			l.remove(g)
			g = l.add(key, live)
		}
		guests = append(guests, g)
	}
	for _, h := range l.hallsOf(w) {
		r.settle(h, r.unitOfHall(h))
		l.touch(h)
	}
	for _, g := range guests {
		if !g.counted || !g.offered || g.fence || r.u.failed(g) {
			delete(r.deeds, g.UID())
		} else {
			g.sent = true
		}
		if !g.offered && !g.fence {
			l.remove(g) // the next roster may prefer another
		}
	}
}
