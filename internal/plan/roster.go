package plan

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

// deed is what has to be done to a pod.
type deed string

const (
	ungate  deed = "start the pod"
	fence   deed = "stamp the pod" // so that an ungating under way fails
	stop    deed = "stop the pod"
	drop    deed = "delete an excess pod"
	release deed = "remove the pod's finalizer"
	letGo   deed = "let the pod go" // it is no longer queued
	remark  deed = "put the pod's annotations back"
)

// maxTold is how many of a pod group's pods get the Events that say the same for all.
const maxTold = 5

// roster is what has to be done to each of a pod group's pods.
type roster struct {
	*Planner
	job      *liveJob
	podGroup *podgroup.Snapshot
	u        *unit // nil if it has no Workload

	deeds map[events.UID]deed
	// news is why pods wait. It is kept for a few of them.
	news map[events.UID]explain.Wait
	// pending are the pods that may need a write, the oldest first.
	pending []events.UID

	owners     map[events.UID]bool // of the live Workload
	kept       []*podgroup.Member  // the live pods that have a place in it
	excess     []*podgroup.Member
	places     map[events.UID]int // the pod set of each pod that is kept
	placements []ledger.Placement
}

func (p *Planner) newRoster(j *liveJob, u *unit) *roster {
	r := &roster{Planner: p, job: j, podGroup: j.podGroup, u: u, deeds: map[events.UID]deed{}, news: map[events.UID]explain.Wait{}}
	if u == nil {
		return r
	}
	r.owners = map[events.UID]bool{}
	if u.object != nil {
		for _, ref := range u.object.OwnerReferences {
			r.owners[events.UID(ref.UID)] = true
		}
	}
	r.seat()
	return r
}

// podSet returns the index of a pod's pod set, or -1.
func (r *roster) podSet(m *podgroup.Member) (i int) {
	w := r.u.w
	if len(w.Spec.PodSets) != 1 || r.podGroup.Kind == podgroup.NamedGroup {
		i = w.PodSet(m.Role)
	}
	if i >= 0 && m.Waiting() && r.outgrown(m, i) {
		return -1
	}
	return i
}

// outgrown reports whether a pod was resized, or bears a role that is not its
// own. A set's pods may differ from their template by what webhooks inject.
func (r *roster) outgrown(m *podgroup.Member, podSet int) bool {
	return podSet >= 0 && !r.podGroup.FromParent() && r.State.Exceeds(r.u.w, podSet, &m.Asks)
}

// seat gives each pod set's places to its pods. Owners go first, so that a pod
// whose ungating is under way cannot lose its place to a newcomer.
func (r *roster) seat() {
	podSets, live := r.u.w.Spec.PodSets, slices.Clone(r.podGroup.Live)
	slices.SortStableFunc(live, func(a, b *podgroup.Member) int {
		return cmp.Or(podgroup.Preference(a, b), cmp.Compare(rankOf(!r.owners[a.UID]), rankOf(!r.owners[b.UID])))
	})
	taken := make([]int32, len(podSets))
	r.places = make(map[events.UID]int, len(live))
	for _, m := range live {
		switch i := r.podSet(m); {
		case i < 0:
		case taken[i] < podSets[i].Count:
			taken[i]++
			r.kept, r.places[m.UID] = append(r.kept, m), i
		default:
			r.excess = append(r.excess, m)
		}
	}
}

func rankOf(later bool) int {
	if later {
		return 1
	}
	return 0
}

// ahead reports whether a pod bears a stamp from beyond this state.
func (r *roster) ahead(m *podgroup.Member) bool {
	return m.Stamp.Log == r.State.Log && m.Stamp.Cycle > r.State.Cycle
}

// orderHeld plans for a pod group that has no Workload.
func (r *roster) orderHeld() {
	s, o := r.State, r.job.logged
	known := s.Named(events.KindNamespace, "", o.Namespace) != nil
	for _, m := range r.podGroup.Members {
		switch {
		case r.ahead(m):
		case known && !s.Manages(o) && r.job.inQueue() && (m.Waiting() || m.Finalized):
			r.deeds[m.UID] = letGo
		case m.Active() && o.Hold.Cause == events.HoldStopping && r.job.inQueue() && !s.Recoverable(o, r.job.now):
			r.deeds[m.UID] = stop
		case m.Waiting() && o.Hold.Cause == events.HoldParentMissing && r.podGroup.Parent == nil && len(m.Pod.OwnerReferences) == 0:
			r.deeds[m.UID] = stop // it was orphaned before it was queued, and nothing would lift its gate
		case m.Finalized && (m.Terminating || (m.Ended() && (ledger.JobGone(o) || (!m.Succeeded && o.Hold.Cause != "")))):
			r.deeds[m.UID] = release
		}
	}
}

// order plans for a pod group that has a Workload. Unless settled is set, the
// Workload's object or its owners have yet to be written.
func (r *roster) order(ready, settled bool) {
	w := r.u.w
	stamp, fencing := r.State.GatedPodStamp(w)
	for _, m := range r.podGroup.Members {
		switch {
		case r.ahead(m):
		case r.mustStop(m):
			r.deeds[m.UID] = stop
		case m.Finalized && r.doneWith(m):
			r.deeds[m.UID] = release
		case m.Waiting() && fencing && m.Stamp != stamp:
			r.deeds[m.UID] = fence
		case m.Active() && w.ShouldRun() && r.u.unmarked(m.Stamp, m.Record != "" && r.job.now.Start != nil) && !r.State.LacksStart(w, r.job.now):
			r.deeds[m.UID] = remark
		}
	}
	if w.Ended() || r.u.live == nil {
		return
	}
	if ready && w.ShouldRun() && !w.Remote() && r.u.checksAgree() && r.u.recordable() {
		r.admit()
		r.usher()
	}
	now := r.job.now
	if outdated := now.PodGroup.Settled && !r.State.SameCharge(w, now.Spec); settled && !outdated && r.podGroup.Kind == podgroup.NamedGroup {
		r.trim()
	}
}

func (r *roster) mustStop(m *podgroup.Member) bool {
	s, w := r.State, r.u.w
	switch {
	case m.Terminating:
		return false
	case w.Discarded == events.DiscardDeleted && !w.Finished.True && r.owners[m.UID]:
		return true
	case !m.Active():
		return false
	case w.ShouldRun():
		return m.MarkedForStop || r.unadmitted(m) || (w.Job.Hold.Name == events.HeldForResize && r.outgrown(m, r.podSet(m)))
	}
	return (w.Charged() || (s.Manages(w.Job) && r.job.inQueue())) && r.u.mayStop()
}

// unadmitted reports whether a pod of an admitted Workload was let run by hand, or
// by an earlier admission that a decision has ended.
func (r *roster) unadmitted(m *podgroup.Member) bool {
	s, w := r.State, r.u.w
	switch {
	case w.Adopted || m.Stamp == s.Stamp(w) || s.LacksStart(w, r.job.now):
		return false
	case m.Stamp.Log == s.Log:
		return true
	}
	return m.Labels[api.PodSetLabel] == "" && m.Pod.Annotations[api.WorkloadAnnotation] == ""
}

// doneWith reports whether a pod has nothing more to tell.
func (r *roster) doneWith(m *podgroup.Member) bool {
	w := r.u.w
	switch {
	case !m.Terminating && !m.Ended():
		reason := events.FinishReason(w.Finished.Reason)
		return m.Gated && w.Discarded == "" && (w.Leftover || reason == events.OutOfSync || reason == events.FailedToStart)
	case w.Finished.True && w.Discarded == "":
		// Until the Workload shows that, a new log could not tell how it ended.
		return r.u.live == nil || r.u.seen.Status.Finished.True || !m.Succeeded || m.Terminating
	case w.Ended():
		return m.Terminating || !m.Succeeded || ledger.JobGone(w.Job) || w.Finished.True
	case r.podGroup.Kind == podgroup.Pod || !m.Terminating || (m.NotRetriable && !m.Gated && r.othersRun(m)):
		return false
	case m.Succeeded:
		return w.Job.Deleting && w.Job.Job.Outcome == ""
	}
	// The last owner to go would take the Workload with it.
	return !m.MarkedForStop || !r.owners[m.UID]
}

// othersRun reports whether a group has yet to end, apart from one pod.
func (r *roster) othersRun(one *podgroup.Member) bool {
	return r.podGroup.Any(func(m *podgroup.Member) bool {
		lingers := m != one && m.Lingering() && m.Overdue > r.Now
		if lingers {
			r.Wake(r.podGroup.UID, m.Overdue)
		}
		return lingers || m.Active()
	})
}

// admit lets pods run, as far as the pods that still do leave room.
func (r *roster) admit() {
	u, now := r.u, r.job.now
	var obstacle ledger.Obstacle
	r.placements, obstacle = r.State.Placements(u.w)
	moved := u.w.Generated && now.Spec.Queue != u.w.Spec.Queue && now.Suspended && now.PodGroup.Obstacle != events.HoldParentMissing
	if obstacle != (ledger.Obstacle{}) || u.object.DeletionTimestamp != nil || u.seen.Inactive || moved || now.Paused || u.w.OnHold() ||
		r.job.over() || (!r.State.Manages(u.w.Job) && !now.Active) || !r.State.Suffices(u.w, now) {
		return
	}
	room := make([]int32, len(r.placements))
	for i := range room {
		room[i] = min(u.w.Count(i), u.w.AdmittedCount(i))
	}
	for _, m := range r.podGroup.Members {
		lingers := m.Lingering() && m.Overdue > r.Now && m.Stamp == r.State.Stamp(u.w)
		if i := r.podSet(m); i >= 0 && (m.Active() || lingers) {
			room[i]--
		}
		if lingers && now.PodGroup.Gated {
			r.Wake(r.podGroup.UID, m.Overdue)
		}
	}
	for _, m := range r.kept {
		if i := r.places[m.UID]; m.Waiting() && room[i] > 0 {
			room[i]--
			if r.deeds[m.UID] == "" && !r.ahead(m) && r.clash(m) == "" && (r.podGroup.FromParent() || r.owners[m.UID]) {
				r.deeds[m.UID] = ungate
			}
		}
	}
}

// trim deletes a group's excess pods, and lets go of failed ones that have been replaced.
func (r *roster) trim() {
	for _, m := range r.excess {
		started := m.Active() && m.Stamp.Start && m.Record != "" // as by two logs at once
		if !m.Terminating && !r.ahead(m) && !started {
			r.deeds[m.UID] = drop
		}
	}
	vacancies := make([]int32, len(r.u.w.Spec.PodSets))
	for i := range vacancies {
		vacancies[i] = r.u.w.Spec.PodSets[i].Count
	}
	for _, i := range r.places {
		vacancies[i]--
	}
	for _, m := range slices.Backward(r.podGroup.Members) {
		if !m.Ended() || m.Live() || m.Terminating || !m.Finalized {
			continue
		}
		if i := r.podSet(m); i >= 0 && vacancies[i] > 0 {
			vacancies[i]--
		} else {
			r.deeds[m.UID] = release
		}
	}
}

// tell gives a few waiting pods the pod group's reason, and others their own.
func (r *roster) tell(news explain.Wait) {
	common, own := 0, 0
	for _, m := range r.podGroup.Members {
		if why := r.misfit(m); why != "" && own < maxTold {
			r.news[m.UID] = explain.Wait{Message: why, Stuck: true, Reason: misfitReason}
			own++
		} else if m.Waiting() && news.Message != "" && common < maxTold {
			r.news[m.UID] = news
			common++
		}
		if r.deeds[m.UID] != "" || r.news[m.UID].Message != "" || complaint(m.Pod) != nil || r.mirrorPod(m) != nil {
			r.pending = append(r.pending, m.UID)
		}
	}
}

// misfit says why a pod will not run even when its pod group does.
func (r *roster) misfit(m *podgroup.Member) string {
	if r.u == nil || !m.Waiting() || r.u.w.Ended() || r.deeds[m.UID] != "" {
		return ""
	}
	if key := r.podGroup.Difference(m, r.State.Config.LabelsToCopy); key != "" {
		return explain.Hold(events.JobHold{Cause: events.HoldPodsDisagree, Name: key})
	}
	if key := r.clash(m); key != "" {
		return explain.Finish(events.FailedToStart, key)
	}
	i := r.podSet(m)
	_, seated := r.places[m.UID]
	switch now := r.job.now; {
	case seated || (i >= 0 && !r.podGroup.FromParent()): // a group's excess pods are deleted
		return ""
	case !r.State.Suffices(r.u.w, now): // its Workload is about to follow it
		return ""
	case i >= 0:
		return explain.Excess(r.u.w, i)
	}
	return explain.NoPlace(r.u.w)
}

// clash returns a key to which a pod and an admission check give two values, or "".
// A pod's labels and annotations are no part of its Workload.
func (r *roster) clash(m *podgroup.Member) string {
	i, seated := r.places[m.UID]
	if !seated || r.u.object == nil || !r.u.w.ShouldRun() || r.u.w.Remote() {
		return ""
	}
	for _, update := range observe.Updates(r.u.object, r.u.w.Spec.PodSets[i].Name) {
		if key := cmp.Or(observe.DifferingKey(m.Pod.Labels, update.Labels), observe.DifferingKey(m.Pod.Annotations, update.Annotations)); key != "" {
			return key
		}
	}
	return ""
}
