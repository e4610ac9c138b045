package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
)

// crewPlan is a crew's writes. It is kept while the crew's pods take their
// turns, since making it takes a look at each of them.
type crewPlan struct {
	own    []*Write // those that are not for a pod of a Shared crew
	roster *roster  // nil if the crew is gone
}

// Forget must be called for a unit when anything that its writes depend on has changed.
func (p *Planner) Forget(unit events.UID) { delete(p.crews, unit) }

// Pods returns the units of those of a crew's pods that may need a write. They
// are written side by side.
func (p *Planner) Pods(unit events.UID) []events.UID {
	if o := p.State.Objects[unit]; o != nil && o.Job != nil && o.Job.Crew != nil && o.Job.Crew.Shared {
		if r := p.crew(o).roster; r != nil {
			return r.pending
		}
	}
	return nil
}

// pod returns the writes of one pod of a Shared crew.
func (p *Planner) pod(m *podgroup.Member) []*Write {
	if o := p.State.Objects[m.Key.UID]; o != nil && o.Job != nil && o.Job.Crew != nil {
		if r := p.crew(o).roster; r != nil {
			return r.podWrites(m)
		}
	}
	return nil
}

func (p *Planner) crew(o *ledger.Object) *crewPlan {
	if known := p.crews[o.UID]; known != nil {
		return known
	}
	plan := &crewPlan{}
	switch j := p.liveCrew(o); {
	case j == nil && o.Entry != nil:
		plan.own = p.workload(o.Entry)
	case j == nil:
	case o.Entry != nil:
		plan.own, plan.roster = p.newUnit(o.Entry, j).crewWrites()
	default:
		plan.roster = p.heldCrew(j)
	}
	if r := plan.roster; r != nil && r.crew.Kind == podgroup.Pod {
		// The pod's deed goes after the object's creation, and before its status.
		at := slices.IndexFunc(append(plan.own, nil), func(w *Write) bool { return w == nil || w.Purpose != ForObject })
		own := r.podWrites(r.crew.Lead)
		if len(own) > 0 && own[0].Purpose == ForJob {
			plan.own, own = slices.Insert(plan.own, at, own[0]), own[1:]
		}
		plan.own = append(plan.own, own...)
	} else if r != nil && len(r.pending) > 0 {
		if p.crews == nil {
			p.crews = map[events.UID]*crewPlan{}
		}
		p.crews[o.UID] = plan
	}
	return plan
}

func (p *Planner) liveCrew(o *ledger.Object) *liveJob {
	crew := p.Live.Crews.Crew(o.UID)
	if crew == nil {
		return nil
	}
	census := crew.Census(p.State.Config.LabelsToCopy)
	fact := p.observer().Crew(census)
	return &liveJob{Work: census.Work(), now: fact.Job, logged: o, deleting: fact.Deleting, crew: census}
}

func (p *Planner) heldCrew(j *liveJob) *roster {
	r, hold := p.newRoster(j, nil), j.logged.Hold
	r.orderHeld()
	var news explain.Wait
	switch block := r.blocked(); {
	case block.message != "":
		news = explain.Wait{Message: block.message, Stuck: true}
	case hold.Cause == j.logged.Job.Crew.Obstacle && hold.Cause != j.now.Crew.Obstacle: // it has just passed
	case hold.Cause != "":
		passing := hold.Cause == events.HoldStopping || hold.Cause == events.HoldTooFewPods || hold.Cause == events.HoldParentMissing
		news = explain.Wait{Message: explain.Hold(hold), Stuck: !passing}
	case j.now.Paused && j.crew.Sized():
		news = explain.Wait{Message: explain.ScaledAway}
	}
	r.tell(news)
	return r
}

func (u *unit) crewWrites() ([]*Write, *roster) {
	r := u.newRoster(u.job, u)
	objectWrite := u.objectWrite()
	ready := u.live != nil && objectWrite == nil && u.specAgrees()
	if objectWrite == nil {
		objectWrite = r.ownersWrite()
	}
	r.order(ready, objectWrite == nil)
	block := u.blockage(UnitOf(u.w), objectWrite)
	if pods := r.blocked(); block.message == "" && pods.outstanding {
		block = pods
	}
	if pods := u.guestBlockage(); block.message == "" && pods.message != "" {
		block = pods
	}
	statusWrite := u.statusWrite(ready, block)
	if block.message == "" {
		block = u.blockage(UnitOf(u.w), statusWrite)
	}
	r.tell(u.news(block))
	var removal *Write
	if len(r.deeds) == 0 { // they depend on the object's owners
		removal = u.removal(statusWrite)
	}
	return slices.Concat(writes(objectWrite, u.reclaimWrite(true), statusWrite), u.provisioningWrites(ready), writes(u.reclaimWrite(false), removal)), r
}

func podReference(m *podgroup.Member) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "v1", Kind: podgroup.PodGVK.Kind, Name: m.Name, UID: types.UID(m.UID)}
}

func (j *liveJob) parentReference() metav1.OwnerReference {
	apiVersion, kind := j.GVK().ToAPIVersionAndKind()
	return metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: j.GetName(), UID: j.GetUID()}
}

// mark ties a new Workload to a Shared crew.
func (j *liveJob) mark(object *metav1.ObjectMeta) {
	jobUID, annotations := j.crew.Marks()
	object.Labels[api.JobUIDLabel], object.OwnerReferences = jobUID, nil
	for key, value := range annotations {
		object.Annotations[key] = value
	}
	if j.crew.Sized() {
		object.OwnerReferences = []metav1.OwnerReference{j.parentReference()}
		return
	}
	_, owners, _ := j.crew.Muster()
	for _, m := range owners {
		object.OwnerReferences = append(object.OwnerReferences, podReference(m))
	}
}

// ownersWrite makes a group's new pods owners of its Workload. It takes off those
// that an eviction deletes, so that the Workload outlasts them.
func (r *roster) ownersWrite() *Write {
	u, crew := r.u, r.crew
	if u.live == nil || u.w.Ended() || u.object.DeletionTimestamp != nil || crew.Kind == podgroup.Pod {
		return nil
	}
	refs := slices.Clone(u.object.OwnerReferences)
	jobUID, annotations := crew.Marks()
	_, marked := podgroup.CrewOf(u.object)
	if crew.Sized() {
		if crew.Parent == nil || crew.Parent.DeletionTimestamp != nil || len(refs) > 0 || crew.Parent.UID != types.UID(u.w.Job.Job.Crew.Parent) {
			return nil
		}
		refs, marked = append(refs, r.job.parentReference()), false
	} else {
		refs = r.groupOwners(refs)
	}
	if marked && slices.Equal(refs, u.object.OwnerReferences) {
		return nil
	}
	metadata := guard(u.object)
	metadata.OwnerReferences, metadata.Labels, metadata.Annotations = &refs, map[string]string{api.JobUIDLabel: jobUID}, map[string]*string{}
	for key, value := range annotations {
		metadata.Annotations[key] = &value
	}
	write := u.edit("update the Workload's owners", patch[none, none]{Metadata: metadata}, nil)
	write.Class = ClassStart
	write.Took = func(reply *Live) bool { return len(reply.Object.GetOwnerReferences()) == len(refs) }
	return write
}

func (r *roster) groupOwners(refs []metav1.OwnerReference) []metav1.OwnerReference {
	w := r.u.w
	leaving := func(m *podgroup.Member) bool {
		return m != nil && (m.Told || (m.Active() && !r.ahead(m) && !w.ShouldRun()))
	}
	refs = slices.DeleteFunc(refs, func(ref metav1.OwnerReference) bool {
		m := r.Live.Crews.Member(events.UID(ref.UID))
		return m != nil && m.Key == r.crew.Key && leaving(m)
	})
	for _, m := range r.kept {
		if !r.owners[m.UID] && !m.Terminating && !leaving(m) {
			refs = append(refs, podReference(m))
		}
	}
	return refs
}
