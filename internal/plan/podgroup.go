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

// podGroupPlan is a pod group's writes. It is kept while the pod group's pods take their
// turns, since making it takes a look at each of them.
type podGroupPlan struct {
	own    []*Write // those that are not for a pod of a Shared pod group
	roster *roster  // nil if the pod group is gone
}

// Forget must be called for a unit when anything that its writes depend on has changed.
func (p *Planner) Forget(unit events.UID) { delete(p.podGroups, unit) }

// Pods returns the units of those of a pod group's pods that may need a write. They
// are written side by side.
func (p *Planner) Pods(unit events.UID) []events.UID {
	if o := p.State.Objects[unit]; o != nil && o.Job != nil && o.Job.PodGroup != nil && o.Job.PodGroup.MultiPod {
		if r := p.podGroup(o).roster; r != nil {
			return r.pending
		}
	}
	return nil
}

// pod returns the writes of one pod of a Shared pod group.
func (p *Planner) pod(m *podgroup.Member) []*Write {
	if o := p.State.Objects[m.Key.UID]; o != nil && o.Job != nil && o.Job.PodGroup != nil {
		if r := p.podGroup(o).roster; r != nil {
			return r.podWrites(m)
		}
	}
	return nil
}

func (p *Planner) podGroup(o *ledger.Object) *podGroupPlan {
	if known := p.podGroups[o.UID]; known != nil {
		return known
	}
	plan := &podGroupPlan{}
	switch j := p.livePodGroup(o); {
	case j == nil && o.Bound != nil:
		plan.own = p.workload(o.Bound)
	case j == nil:
	case o.Bound != nil:
		plan.own, plan.roster = p.newUnit(o.Bound, j).podGroupWrites()
	default:
		plan.roster = p.heldPodGroup(j)
	}
	if r := plan.roster; r != nil && r.podGroup.Kind == podgroup.Pod {
		// The pod's deed goes after the object's creation, and before its status.
		at := slices.IndexFunc(append(plan.own, nil), func(w *Write) bool { return w == nil || w.Purpose != ForObject })
		own := r.podWrites(r.podGroup.Lead)
		if len(own) > 0 && own[0].Purpose == ForJob {
			plan.own, own = slices.Insert(plan.own, at, own[0]), own[1:]
		}
		plan.own = append(plan.own, own...)
	} else if r != nil && len(r.pending) > 0 {
		if p.podGroups == nil {
			p.podGroups = map[events.UID]*podGroupPlan{}
		}
		p.podGroups[o.UID] = plan
	}
	return plan
}

func (p *Planner) livePodGroup(o *ledger.Object) *liveJob {
	podGroup := p.Live.PodGroups.Group(o.UID)
	if podGroup == nil {
		return nil
	}
	census := podGroup.Snapshot(p.State.Config.LabelsToCopy)
	fact := p.observer().PodGroup(census)
	return &liveJob{Work: census.Work(), now: fact.Job, logged: o, deleting: fact.Deleting, podGroup: census}
}

func (p *Planner) heldPodGroup(j *liveJob) *roster {
	r, hold := p.newRoster(j, nil), j.logged.Hold
	r.orderHeld()
	var news explain.Wait
	switch block := r.blocked(); {
	case block.message != "":
		news = explain.Wait{Message: block.message, Stuck: true}
	case hold.Cause == j.logged.Job.PodGroup.Obstacle && hold.Cause != j.now.PodGroup.Obstacle: // it has just passed
	case hold.Cause != "":
		passing := hold.Cause == events.HoldStopping || hold.Cause == events.HoldTooFewPods || hold.Cause == events.HoldParentMissing
		news = explain.Wait{Message: explain.Hold(hold), Stuck: !passing}
	case j.now.Paused && j.podGroup.FromParent():
		news = explain.Wait{Message: explain.ScaledAway}
	}
	r.tell(news)
	return r
}

func (u *unit) podGroupWrites() ([]*Write, *roster) {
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

// mark ties a new Workload to a Shared pod group.
func (j *liveJob) mark(object *metav1.ObjectMeta) {
	jobUID, annotations := j.podGroup.Marks()
	object.Labels[api.JobUIDLabel], object.OwnerReferences = jobUID, nil
	for key, value := range annotations {
		object.Annotations[key] = value
	}
	if j.podGroup.FromParent() {
		object.OwnerReferences = []metav1.OwnerReference{j.parentReference()}
		return
	}
	_, owners, _ := j.podGroup.Assemble()
	for _, m := range owners {
		object.OwnerReferences = append(object.OwnerReferences, podReference(m))
	}
}

// ownersWrite makes a group's new pods owners of its Workload. It takes off those
// that an eviction deletes, so that the Workload outlasts them.
func (r *roster) ownersWrite() *Write {
	u, podGroup := r.u, r.podGroup
	if u.live == nil || u.w.Ended() || u.object.DeletionTimestamp != nil || podGroup.Kind == podgroup.Pod {
		return nil
	}
	refs := slices.Clone(u.object.OwnerReferences)
	jobUID, annotations := podGroup.Marks()
	_, marked := podgroup.KeyOfWorkload(u.object)
	if podGroup.FromParent() {
		if podGroup.Parent == nil || podGroup.Parent.DeletionTimestamp != nil || len(refs) > 0 || podGroup.Parent.UID != types.UID(u.w.Job.Job.PodGroup.Parent) {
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
		return m != nil && (m.MarkedForStop || (m.Active() && !r.ahead(m) && !w.ShouldRun()))
	}
	refs = slices.DeleteFunc(refs, func(ref metav1.OwnerReference) bool {
		m := r.Live.PodGroups.Member(events.UID(ref.UID))
		return m != nil && m.Key == r.podGroup.Key && leaving(m)
	})
	for _, m := range r.kept {
		if !r.owners[m.UID] && !m.Terminating && !leaving(m) {
			refs = append(refs, podReference(m))
		}
	}
	return refs
}
